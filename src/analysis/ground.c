/* Setting a take on the ground: its calibration frame, motion in place, and a floor that is offset or drifts.
 * Lengths and speeds here are for a leg of 0.85 m, and scale with the performer's. */
#include "base/memory.h"
#include "base/statistics.h"
#include "analysis/raw_take.h"

#define REFERENCE_LEG_M 0.85
#define SAMPLE_RATE_HZ 30.0
#define CALIBRATION_JUMP_M 0.02 /* the mean over the bones */
#define CALIBRATION_JUMP_RATIO 6.0
#define CALIBRATION_BLEND_S 0.075
#define CALIBRATION_BEND (35 * SNW_DEGREE)
#define KNEE_FLESH_M 0.04
#define WRIST_FLESH_M 0.015
#define STILL_SPEED_M_S 0.25
#define SLOWEST_TREADMILL_M_S 0.25
#define FLOOR_BAND_M 0.04
/* A floor is taken to drift where it wanders this far, with no step in it. Past the upper figure it is terrain. */
#define LEAST_DRIFT_M 0.035
#define MOST_DRIFT_M 0.3
#define LEAST_STEP_M 0.075
#define DRIFT_WINDOW_S 0.5
#define DRIFT_SMOOTHING_S 0.6
/* A floor that jumps is followed from footfall to footfall, and bends no more sharply than this between them. */
#define FLOOR_BEND_M_S2 0.6
#define LONGEST_FLIGHT_S 1.0
#define SAME_PLACE_M 0.12 /* between ankles: nearer than a foot beside a step can be to one on it */
#define LIFTED_FOOT_M 0.1
enum { FEWEST_RAISED_FOOTFALLS = 6, MOST_PLACES_COMPARED = 600 };

/* The lowest point of either sole at one moment. */
typedef struct footing {
    double height_m;
    snw_vec3 velocity;
    double limb_height_m; /* of the lowest knee or wrist, which bear the weight in a crawl */
    int side;
    snw_vec3 ankle_m;
    bool is_alone; /* the other foot is lifted */
} footing;

typedef struct ground {
    snw_clip *clip;
    snw_analysis *found;
    double size; /* the leg, over the reference */
    int step, count;
    double interval_s, smoothing_s;
    footing *footings;
    double *scratch;
    double *levels; /* the floor in each window of time */
    int level_count;
} ground;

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

static void gather_footings(ground *site) {
    const snw_sole *soles = snw_get_rig_info(snw_get_clip_info(site->clip)->rig)->soles;
    snw_pose bones[2][SNW_BONE_COUNT];
    snw_get_clip_pose(site->clip, 0, NULL, bones[0]);
    for (int i = 0; i < site->count; i++) {
        const snw_pose *now = bones[i & 1], *next = bones[~i & 1];
        snw_get_clip_pose(site->clip, (i + 1) * site->step, NULL, bones[~i & 1]);
        site->footings[i].height_m = INFINITY;
        for (int k = 0; k < 4; k++) {
            int foot = SNW_BONE_LEFT_FOOT + k / 2;
            snw_vec3 local = k & 1 ? soles[k / 2].ball_m : soles[k / 2].heel_m, point = snw_transform(now[foot], local);
            if (point.y < site->footings[i].height_m)
                site->footings[i] = (footing){
                    point.y, snw_scale(snw_sub(snw_transform(next[foot], local), point), 1 / site->interval_s),
                    .side = k / 2, .ankle_m = now[foot].position};
        }
        site->footings[i].is_alone =
            fabs(now[SNW_BONE_LEFT_FOOT].position.y - now[SNW_BONE_RIGHT_FOOT].position.y) > LIFTED_FOOT_M * site->size;
        double knee = min_of(now[SNW_BONE_LEFT_LOWER_LEG].position.y, now[SNW_BONE_RIGHT_LOWER_LEG].position.y);
        double wrist = min_of(now[SNW_BONE_LEFT_HAND].position.y, now[SNW_BONE_RIGHT_HAND].position.y);
        site->footings[i].limb_height_m = min_of(knee - KNEE_FLESH_M * site->size, wrist - WRIST_FLESH_M * site->size);
    }
}

/* On a treadmill the foot that bears weight keeps moving one way, while the hips go nowhere. */
static snw_vec3 find_belt_velocity(ground *site, snw_choice given) {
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
    snw_get_clip_pose(site->clip, 0, &first, NULL);
    snw_get_clip_pose(site->clip, site->count * site->step, &last, NULL);
    double travel = snw_length(vec3_horizontal(snw_sub(last.pelvis_m, first.pelvis_m))), speed = snw_length(belt);
    bool found = speed > SLOWEST_TREADMILL_M_S * site->size && agreeing >= 3 && agreeing >= 0.55 * count &&
                 travel < 0.25 * speed * site->count * site->interval_s;
    site->found->in_place = given ? given == SNW_YES : found;
    return site->found->in_place ? belt : VEC3_ZERO;
}

/* The heights at which a foot stands still, within these samples. */
static int gather_still_heights(ground *site, int first, int end, snw_vec3 belt) {
    int count = 0;
    for (int i = first; i < end && i < site->count; i++)
        if (snw_distance(site->footings[i].velocity, belt) < STILL_SPEED_M_S * site->size + 0.2 * snw_length(belt))
            site->scratch[count++] = site->footings[i].height_m;
    return count;
}

/* The middle of the lowest cluster of standing heights; with none, about the lowest that a foot gets. */
static double find_floor(ground *site, snw_vec3 belt) {
    int count = gather_still_heights(site, 0, site->count, belt), low_count = 0;
    double lowest = percentile_of(site->scratch, count, 0.03), band = FLOOR_BAND_M * site->size;
    for (int i = 0; i < count; i++)
        if (site->scratch[i] < lowest + band)
            site->scratch[low_count++] = site->scratch[i];
    double standing = percentile_of(site->scratch, low_count, 0.5);
    for (int i = 0; i < site->count; i++)
        site->scratch[i] = site->footings[i].height_m;
    double touched = percentile_of(site->scratch, site->count, 0.08);
    for (int i = 0; i < site->count; i++)
        site->scratch[i] = site->footings[i].limb_height_m;
    return min_of(count && standing < touched + 2 * band ? standing : touched,
                  percentile_of(site->scratch, site->count, 0.5));
}

/* Fills `levels`, NaN where no foot stands, and returns how far they wander; 0 where that is no drift. */
static double find_drift(ground *site, snw_vec3 belt, snw_choice given) {
    int window = (int)ceil(DRIFT_WINDOW_S / site->interval_s), known = 0;
    double previous = NAN, *sorted = site->scratch + site->count, largest_step = 0;
    site->level_count = (site->count + window - 1) / window;
    for (int w = 0; w < site->level_count; w++) {
        int count = gather_still_heights(site, w * window, (w + 1) * window, belt);
        site->levels[w] = count >= 2 ? percentile_of(site->scratch, count, 0.3) : NAN;
        if (count < 2)
            continue;
        largest_step = max_of(fabs(site->levels[w] - previous), largest_step);
        previous = sorted[known++] = site->levels[w];
    }
    double wander = percentile_of(sorted, known, 0.95) - percentile_of(sorted, known, 0.05);
    bool found = 2 * known > site->level_count && wander > LEAST_DRIFT_M * site->size &&
                 wander < MOST_DRIFT_M * site->size && largest_step < LEAST_STEP_M * site->size;
    site->interval_s *= window;
    site->smoothing_s = DRIFT_SMOOTHING_S;
    return (given ? given == SNW_YES : found) ? wander : 0;
}

/* Fills `levels` with the highest floor that stays under the feet and bends gently: what a parabola traces as it is
 * pushed up against them. */
static void trace_footfalls(ground *site) {
    int reach = (int)snw_clamp(LONGEST_FLIGHT_S / site->interval_s, 1, site->count);
    double drop = FLOOR_BEND_M_S2 * site->size * site->interval_s * site->interval_s / 2, *peaks = site->scratch;
    for (int i = 0; i < site->count; i++) {
        peaks[i] = INFINITY;
        site->levels[i] = -INFINITY;
    }
    for (int pass = 0; pass < 2; pass++)
        for (int i = 0; i < site->count; i++)
            for (int k = i > reach ? i - reach : 0; k <= i + reach && k < site->count; k++) {
                if (pass == 0)
                    peaks[i] = min_of(peaks[i], site->footings[k].height_m + drop * (k - i) * (k - i));
                else
                    site->levels[i] = max_of(site->levels[i], peaks[k] - drop * (k - i) * (k - i));
            }
    site->level_count = site->count;
}

static bool stood_lower_there(const ground *site, const footing *raised) {
    for (int i = 0; i < site->count; i += site->count / MOST_PLACES_COMPARED + 1) {
        const footing *other = &site->footings[i];
        if (other->height_m < raised->height_m - LEAST_STEP_M * site->size &&
            snw_length(vec3_horizontal(snw_sub(other->ankle_m, raised->ankle_m))) < SAME_PLACE_M * site->size)
            return true;
    }
    return false;
}

/* An inertial capture may lose its floor at a stroke. Real ground has one height in one place, so the floor has jumped
 * where the feet keep stepping in turn above a place that one of them stood in. Returns how far; 0 where it has not. */
static double find_floor_jump(ground *site, double floor_m) {
    trace_footfalls(site);
    int footfalls = 0, side = -1;
    double highest = 0;
    bool contradicted = false;
    for (int i = 0; i < site->count; i++) {
        const footing *foot = &site->footings[i];
        highest = max_of(highest, site->levels[i] - floor_m);
        if (!foot->is_alone || foot->height_m > site->levels[i] + FLOOR_BAND_M * site->size / 4 ||
            foot->height_m < floor_m + LEAST_STEP_M * site->size)
            continue;
        footfalls += foot->side != side;
        side = foot->side;
        contradicted = contradicted || stood_lower_there(site, foot);
    }
    return contradicted && footfalls >= FEWEST_RAISED_FOOTFALLS && highest < MOST_DRIFT_M * site->size ? highest : 0;
}

/* Spreads the known levels over the gaps between them, so that every window has one. */
static void fill_levels(ground *site) {
    for (int w = 0, known = -1; w <= site->level_count; w++) {
        if (w < site->level_count && isnan(site->levels[w]))
            continue;
        double from = site->levels[known < 0 ? w : known], to = w < site->level_count ? site->levels[w] : from;
        for (int gap = known + 1; gap < w; gap++)
            site->levels[gap] = mix(from, to, (double)(gap - known) / (w - known));
        known = w;
    }
}

static double level_at(const ground *site, double time_s) {
    int middle = (int)(time_s / site->interval_s), reach = (int)ceil(5 * site->smoothing_s / site->interval_s) + 1;
    double sum = 0, total = 0;
    for (int w = middle - reach; w <= middle + reach; w++) {
        double away = ((w + 0.5) * site->interval_s - time_s) / max_of(site->smoothing_s, site->interval_s),
               weight = exp(-away * away / 2);
        sum += weight * site->levels[w < 0 ? 0 : w < site->level_count ? w : site->level_count - 1];
        total += weight;
    }
    return sum / total;
}

static void settle(raw_take *take, ground *site) {
    snw_analysis *info = site->found;
    const snw_clip_info *clip = snw_get_clip_info(site->clip);
    gather_footings(site);
    snw_vec3 belt = find_belt_velocity(site, take->def->in_place);
    bool given = isfinite(take->def->floor);
    double floor_m = given ? take->def->floor * info->metres_per_unit : find_floor(site, belt);
    info->ground_velocity_m_s = snw_sub(VEC3_ZERO, belt);
    info->floor_source = given ? "given" : "motion";
    info->floor = floor_m / info->metres_per_unit;
    if (!given && take->def->floor_drifts != SNW_NO && !info->in_place)
        info->floor_drift_m = find_floor_jump(site, floor_m);
    if (!given && info->floor_drift_m == 0)
        info->floor_drift_m = find_drift(site, belt, take->def->floor_drifts);
    if (info->floor_drift_m > 0)
        fill_levels(site);
    for (int frame = 0; frame < clip->frame_count; frame++) {
        double time_s = frame / clip->frame_rate_hz;
        snw_vec3 shift = snw_scale(info->ground_velocity_m_s, time_s);
        shift.y = -(info->floor_drift_m > 0 ? level_at(site, time_s) : floor_m);
        snw_get_clip_joints(site->clip, frame, take->world);
        for (int j = 0; j < take->joint_count; j++)
            if (take->joints[j].parent < 0)
                take->world[j].position = snw_add(take->world[j].position, shift);
        snw_set_clip_joints(site->clip, frame, take->world);
    }
}

snw_status ground_clip(raw_take *take, snw_clip *motion, snw_error *error) {
    const snw_allocator *allocator = &take->skeleton.allocator;
    const snw_clip_info *clip = snw_get_clip_info(motion);
    ground site = {
        .clip = motion, .found = &take->found, .size = snw_get_rig_info(clip->rig)->leg_length_m / REFERENCE_LEG_M};
    snw_choice given = take->def->calibration;
    int spoiled = given == SNW_NO ? 0 : count_calibration_frames(motion, site.size);
    spoiled += !spoiled && given == SNW_YES;
    take->found.calibration = spoiled > 0;
    snw_get_clip_joints(motion, spoiled, take->world);
    for (int frame = 0; frame < spoiled; frame++)
        snw_set_clip_joints(motion, frame, take->world);
    site.step = (int)snw_clamp(round(clip->frame_rate_hz / SAMPLE_RATE_HZ), 1, clip->frame_count);
    site.count = (int)max_of((clip->frame_count - 1.0) / site.step, 1);
    site.interval_s = site.step / clip->frame_rate_hz;
    site.footings = ALLOCATE(allocator, footing, site.count);
    site.scratch = ALLOCATE(allocator, double, 3 * (size_t)site.count);
    bool allocated = site.footings && site.scratch;
    if (allocated) {
        site.levels = site.scratch + 2 * (size_t)site.count;
        settle(take, &site);
    }
    memory_release(allocator, site.footings);
    memory_release(allocator, site.scratch);
    return allocated ? SNW_OK : error_no_memory(error, "finding the floor");
}
