/* Setting a take on the ground: its calibration frame, motion in place, and its floor. */
#include "analysis/ground.h"

#include "base/memory.h"
#include "base/statistics.h"
#include "humanoid/rig.h"

#define SAMPLE_RATE_HZ 30.0
#define CALIBRATION_JUMP_M 0.02 /* the mean over the bones */
#define CALIBRATION_JUMP_RATIO 6.0
#define CALIBRATION_BLEND_S 0.075
#define CALIBRATION_BEND (35 * SNW_DEGREE)
#define KNEE_FLESH_M 0.04
#define WRIST_FLESH_M 0.015
#define SLOWEST_TREADMILL_M_S 0.25
#define LIFTED_FOOT_M 0.1
#define LOW_PELVIS_M 0.45
#define STANDING_FOOT_TILT (20 * SNW_DEGREE)

static double mean_shift(const snw_clip *clip, int frame) {
    snw_pose before[SNW_BONE_COUNT], after[SNW_BONE_COUNT];
    snw_get_clip_pose(clip, frame, NULL, before);
    snw_get_clip_pose(clip, frame + 1, NULL, after);
    double sum = 0;
    for (int bone = 0; bone < SNW_BODY_BONE_COUNT; bone++)
        sum += snw_distance(before[bone].position, after[bone].position);
    return sum / SNW_BODY_BONE_COUNT;
}

static bool has_straight_limbs(const snw_clip *clip) {
    snw_body_pose pose;
    snw_get_clip_pose(clip, 0, &pose, NULL);
    static const snw_bone hinged[] = {SNW_BONE_LEFT_LOWER_LEG, SNW_BONE_RIGHT_LOWER_LEG, SNW_BONE_LEFT_LOWER_ARM,
                                      SNW_BONE_RIGHT_LOWER_ARM};
    double bend = 0;
    for (size_t i = 0; i < COUNT_OF(hinged); i++)
        bend = max_of(bend, snw_length(snw_rotation_between(pose.rotations[snw_get_bone_parent(hinged[i])],
                                                            pose.rotations[hinged[i]])));
    return bend < CALIBRATION_BEND;
}

/* The frames that a calibration pose spoils: one, or a few where an exporter has blended it into the motion. */
static int count_calibration_frames(const snw_clip *clip, double size) {
    const snw_clip_info *info = snw_get_clip_info(clip);
    int longest = (int)snw_clamp(CALIBRATION_BLEND_S * info->frame_rate_hz, 1, info->frame_count), count = 0;
    double jump = mean_shift(clip, 0), usual = max_of(mean_shift(clip, longest), mean_shift(clip, longest + 1));
    if (info->frame_count <= 3 || jump < CALIBRATION_JUMP_M * size)
        return 0;
    if (jump > CALIBRATION_JUMP_RATIO * usual && has_straight_limbs(clip))
        while (count < longest && mean_shift(clip, count) > 3 * usual + CALIBRATION_JUMP_M * size / 4)
            count++;
    return count ? count : jump > CALIBRATION_JUMP_RATIO * min_of(mean_shift(clip, 1), mean_shift(clip, 2));
}

static snw_vec3 velocity_of(const ground *site, const snw_pose *now, const snw_pose *next, int bone, snw_vec3 local) {
    return snw_scale(snw_sub(snw_transform(next[bone], local), snw_transform(now[bone], local)), 1 / site->interval_s);
}

static footing read_footing(const ground *site, const snw_rig_info *rig, const snw_pose *now, const snw_pose *next) {
    footing found = {.height_m = INFINITY, .limb_height_m = INFINITY};
    for (int side = 0; side < 2; side++) {
        int foot = SNW_BONE_LEFT_FOOT + side;
        const snw_sole *sole = &rig->soles[side];
        double heel = snw_transform(now[foot], sole->heel_m).y, ball = snw_transform(now[foot], sole->ball_m).y;
        double tilt = vec3_angle(snw_rotate(now[foot].rotation, VEC3_UP), VEC3_UP);
        /* With no skin, a slight tilt is the capture's error, and the ankle tells the height better than either end. */
        double height = mix(min_of(heel, ball), now[foot].position.y + sole->heel_m.y,
                            rig->skin.vertex_count ? 0 : foot_tilt_doubt(tilt));
        if (height >= found.height_m)
            continue;
        snw_vec3 moves[] = {velocity_of(site, now, next, foot, sole->heel_m),
                            velocity_of(site, now, next, foot, sole->ball_m)};
        found.height_m = height;
        found.velocity = moves[ball < heel];
        found.side = side;
        found.ankle_m = now[foot].position;
        found.is_flat = tilt < STANDING_FOOT_TILT;
    }
    for (int side = 0; side < 2; side++)
        found.ankle_heights_m[side] = now[SNW_BONE_LEFT_FOOT + side].position.y;
    found.pelvis_height_m = now[SNW_BONE_HIPS].position.y;
    double next_lowest = INFINITY;
    for (int k = 0; k < 4; k++) {
        int bone = (k < 2 ? SNW_BONE_LEFT_LOWER_LEG : SNW_BONE_LEFT_HAND) + k % 2;
        double height = now[bone].position.y - (k < 2 ? KNEE_FLESH_M : WRIST_FLESH_M) * site->size;
        next_lowest = min_of(next_lowest, max_of(height, found.limb_height_m));
        if (height < found.limb_height_m) {
            found.limb_height_m = height;
            found.limb_velocity = velocity_of(site, now, next, bone, VEC3_ZERO);
        }
    }
    /* A capture often has one limb in the floor, and a body on the ground rests on more than one. */
    found.limb_height_m = min_of(next_lowest, found.limb_height_m + FLOOR_BAND_M * site->size);
    found.is_alone =
        fabs(now[SNW_BONE_LEFT_FOOT].position.y - now[SNW_BONE_RIGHT_FOOT].position.y) > LIFTED_FOOT_M * site->size;
    found.is_down =
        now[SNW_BONE_HIPS].position.y - min_of(found.height_m, found.limb_height_m) < LOW_PELVIS_M * site->size;
    return found;
}

static void gather_footings(ground *site, const snw_clip *clip) {
    snw_pose bones[2][SNW_BODY_BONE_COUNT];
    clip_read_bones(clip, site->first_frame, SNW_BODY_BONE_COUNT, bones[0]);
    for (int i = 0; i < site->count; i++) {
        clip_read_bones(clip, site->first_frame + (i + 1) * site->step, SNW_BODY_BONE_COUNT, bones[~i & 1]);
        site->footings[i] = read_footing(site, &snw_get_clip_info(clip)->rig->info, bones[i & 1], bones[~i & 1]);
    }
}

/* On a treadmill the foot that bears weight keeps moving one way, while the hips go nowhere. */
static bool find_belt(ground *site, const snw_clip *clip, snw_choice given) {
    for (int i = 0; i < site->count; i++)
        site->scratch[i] = site->footings[i].height_m;
    double low = percentile_of(site->scratch, site->count, 0.1) + FLOOR_BAND_M * site->size;
    double *x = site->scratch, *z = x + site->count;
    int count = 0, agreeing = 0;
    for (int i = 0; i < site->count; i++)
        if (site->footings[i].height_m < low) {
            x[count] = site->footings[i].velocity.x;
            z[count++] = site->footings[i].velocity.z;
        }
    snw_vec3 belt = snw_v3(percentile_of(x, count, 0.5), 0, percentile_of(z, count, 0.5));
    for (int i = 0; i < site->count; i++)
        agreeing += site->footings[i].height_m < low &&
                    snw_distance(vec3_horizontal(site->footings[i].velocity), belt) < 0.5 * snw_length(belt);
    snw_body_pose first, last;
    snw_get_clip_pose(clip, site->first_frame, &first, NULL);
    snw_get_clip_pose(clip, site->first_frame + site->count * site->step, &last, NULL);
    double travel = snw_length(vec3_horizontal(snw_sub(last.pelvis_m, first.pelvis_m))), speed = snw_length(belt);
    bool found = speed > SLOWEST_TREADMILL_M_S * site->size && agreeing >= 3 && agreeing >= 0.55 * count &&
                 travel < 0.25 * speed * site->count * site->interval_s;
    found = given ? given == SNW_YES : found;
    site->belt = found ? belt : VEC3_ZERO;
    return found;
}

static void settle(raw_take *take, ground *site, snw_clip *clip) {
    snw_analysis *found = &take->found;
    const snw_clip_info *info = snw_get_clip_info(clip);
    gather_footings(site, clip);
    found->in_place = find_belt(site, clip, take->def->in_place);
    found->ground_velocity_m_s = snw_sub(VEC3_ZERO, site->belt);
    bool given = isfinite(take->def->floor);
    found->floor = take->def->floor;
    found->floor_source = "given";
    if (!given)
        floor_find(site, take->def->floor_drifts, found);
    for (int frame = 0; frame < info->frame_count; frame++) {
        snw_vec3 shift = snw_scale(found->ground_velocity_m_s, frame / info->frame_rate_hz);
        shift.y = -(found->floor_drift_m > 0 ? floor_level_at(site, frame) : found->floor * found->metres_per_unit);
        snw_get_clip_joints(clip, frame, take->world);
        for (int j = 0; j < take->joint_count; j++)
            if (take->joints[j].parent < 0)
                take->world[j].position = snw_add(take->world[j].position, shift);
        snw_set_clip_joints(clip, frame, take->world);
    }
}

snw_status ground_clip(raw_take *take, snw_clip *motion, snw_error *error) {
    const snw_allocator *allocator = &take->skeleton.allocator;
    const snw_clip_info *clip = snw_get_clip_info(motion);
    ground site = {.log = &take->def->log,
                   .is_capture = !take->skeleton.skin.vertex_count && take->def->stated_metres_per_unit == 0,
                   .has_skin = take->skeleton.skin.vertex_count > 0,
                   .size = snw_get_rig_info(clip->rig)->leg_length_m / REFERENCE_LEG_M};
    snw_choice given = take->def->calibration;
    int spoiled = given == SNW_NO ? 0 : count_calibration_frames(motion, site.size);
    spoiled += !spoiled && given == SNW_YES;
    take->found.calibration = spoiled > 0;
    snw_get_clip_joints(motion, spoiled, take->world);
    for (int frame = 0; frame < spoiled; frame++)
        snw_set_clip_joints(motion, frame, take->world);
    site.step = (int)snw_clamp(round(clip->frame_rate_hz / SAMPLE_RATE_HZ), 1, clip->frame_count);
    site.count = (int)max_of((clip->frame_count - 1.0) / site.step, 1);
    site.first_frame = (int)max_of(clip->frame_count - 1.0 - site.count * site.step, 0);
    site.interval_s = site.step / clip->frame_rate_hz;
    site.footings = ALLOCATE(allocator, footing, site.count);
    site.scratch = ALLOCATE(allocator, double, 3 * (size_t)site.count);
    bool allocated = site.footings && site.scratch;
    if (allocated) {
        site.levels = site.scratch + 2 * (size_t)site.count;
        settle(take, &site, motion);
    }
    memory_release(allocator, site.footings);
    memory_release(allocator, site.scratch);
    return allocated ? SNW_OK : error_no_memory(error, "finding the floor");
}
