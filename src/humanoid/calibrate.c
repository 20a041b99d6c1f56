/* Correcting a T-pose from motion. It looks at angles more than at places, so that a take and the same rotations on
 * other proportions are corrected alike. */
#include "base/error.h"
#include "base/memory.h"
#include "base/statistics.h"
#include "humanoid/rig.h"

enum { MOST_SAMPLES = 4000, FEWEST_STANDING_SAMPLES = 3, FOOT_PARTS = 4 };

#define STANDING_SHIN_TILT (25 * SNW_DEGREE)
#define STANDING_FOOT_TILT (35 * SNW_DEGREE)
#define STANDING_SPIN_RAD_S (40 * SNW_DEGREE)
#define LEAST_FOOT_SLOPE (12 * SNW_DEGREE)
/* A foot that rests with its ball this far below its ankle was drawn standing. */
#define LEAST_DRAWN_SLOPE (6 * SNW_DEGREE)
/* No flat foot slopes more than this from ankle to ball, unless it rests so too. */
#define MOST_FOOT_SLOPE (45 * SNW_DEGREE)
#define RAISED_HEEL_TILT (12 * SNW_DEGREE)
#define LEVEL_TOES_TILT (6 * SNW_DEGREE)
/* To overrule a rest pose, feet must stand this far from it, and for this long. */
#define OVERRULING_PITCH (18 * SNW_DEGREE)
#define OVERRULING_ROLL (25 * SNW_DEGREE)
#define OVERRULING_S 0.3
#define SPIN_WINDOW_S 0.05
/* Of the leg's length: a foot this much higher than the other is in the air. */
#define STANDING_HEIGHT_SHARE 0.06
/* A heel can rise but not sink, so the flat foot is found below the median of the pitches. */
#define FLAT_PITCH_PERCENTILE 0.35
/* The mean of sin² of the bend, below which a limb has not shown its hinge. */
#define LEAST_HINGE_EVIDENCE 0.02

static const int limb_roots[] = {SNW_BONE_LEFT_UPPER_LEG, SNW_BONE_RIGHT_UPPER_LEG, SNW_BONE_LEFT_UPPER_ARM,
                                 SNW_BONE_RIGHT_UPPER_ARM};

typedef struct evidence {
    snw_vec3 bends[COUNT_OF(limb_roots)]; /* where the lower bone goes, in the upper one's space */
    struct {
        double up_x[MOST_SAMPLES], up_back[MOST_SAMPLES]; /* the world's up, in the bone's space */
        size_t count;
    } feet[FOOT_PARTS];
    double sample_s;
} evidence;

static snw_vec3 limb_axis(const snw_rig *rig, int upper) {
    return snw_normalize_or(rig->links[upper + NEXT_BONE].offset_m, VEC3_UP);
}

static void gather_bends(const snw_rig *rig, const snw_pose *bones, evidence *found) {
    for (size_t limb = 0; limb < COUNT_OF(limb_roots); limb++) {
        int upper = limb_roots[limb];
        snw_vec3 lower = snw_sub(bones[upper + 2 * NEXT_BONE].position, bones[upper + NEXT_BONE].position);
        lower = snw_unrotate(bones[upper].rotation, snw_normalize_or(lower, VEC3_ZERO));
        snw_vec3 bend = vec3_reject(lower, limb_axis(rig, upper));
        found->bends[limb] = snw_add_scaled(found->bends[limb], bend, snw_length(bend));
    }
}

static double slope_of(snw_vec3 instep) {
    return atan2(-instep.y, -instep.z);
}

static snw_vec3 resting_instep(const snw_rig *rig, int foot) {
    return snw_sub(rig->bones[foot + NEXT_BONE].position_m, rig->bones[foot].position_m);
}

/* On tiptoe the toes lie level under a pitched foot, or the foot is steeper than any flat one. */
static bool is_on_tiptoe(const snw_rig *rig, const snw_pose *bones, int foot) {
    double pitch = -asin(snw_clamp(snw_rotate(bones[foot].rotation, VEC3_FORWARD).y, -1, 1));
    double slope = slope_of(resting_instep(rig, foot));
    bool has_level_toes = vec3_angle(snw_rotate(bones[foot + NEXT_BONE].rotation, VEC3_UP), VEC3_UP) < LEVEL_TOES_TILT;
    return pitch > RAISED_HEEL_TILT &&
           ((has_level_toes && slope > LEAST_DRAWN_SLOPE) || slope + pitch > MOST_FOOT_SLOPE);
}

static void gather_foot(const snw_rig *rig, const snw_pose *bones, const snw_pose *later, double interval_s, int side,
                        evidence *found) {
    int foot = SNW_BONE_LEFT_FOOT + side;
    snw_vec3 shin = snw_sub(bones[foot - NEXT_BONE].position, bones[foot].position);
    double above_other = bones[foot].position.y - bones[SNW_BONE_RIGHT_FOOT - side].position.y;
    if (vec3_angle(shin, VEC3_UP) > STANDING_SHIN_TILT || is_on_tiptoe(rig, bones, foot) ||
        above_other > STANDING_HEIGHT_SHARE * rig->info.leg_length_m ||
        snw_length(snw_rotation_between(bones[foot].rotation, later[foot].rotation)) > STANDING_SPIN_RAD_S * interval_s)
        return;
    for (int bone = foot; bone <= SNW_BONE_RIGHT_TOES; bone += NEXT_BONE) {
        snw_vec3 up = snw_unrotate(bones[bone].rotation, VEC3_UP);
        if (vec3_angle(up, VEC3_UP) > STANDING_FOOT_TILT)
            return;
        int part = bone - SNW_BONE_LEFT_FOOT;
        found->feet[part].up_x[found->feet[part].count] = up.x;
        found->feet[part].up_back[found->feet[part].count++] = up.z;
    }
}

static void turn_bone(snw_rig *rig, int bone, snw_quat turn) {
    rig->links[bone].to_t_pose = snw_quat_mul(turn, rig->links[bone].to_t_pose);
}

static void correct_hinge(snw_rig *rig, int upper, snw_vec3 mean_bend) {
    snw_vec3 axis = limb_axis(rig, upper), goal = snw_v3(0, 0, upper < SNW_BONE_LEFT_FOOT ? 1 : -1);
    double angle = atan2(snw_dot(snw_cross(mean_bend, goal), axis), snw_dot(mean_bend, goal));
    if (snw_length(mean_bend) < LEAST_HINGE_EVIDENCE || fabs(angle) > 120 * SNW_DEGREE)
        return;
    turn_bone(rig, upper, snw_quat_from_axis(axis, angle));
    turn_bone(rig, upper + NEXT_BONE, snw_quat_from_axis(axis, angle));
}

/* However a capture holds a foot, the ball of a flat one lies below its ankle, unless it was drawn level at rest. */
static snw_quat keep_ball_down(const snw_rig *rig, int foot, snw_quat turn) {
    snw_vec3 resting = resting_instep(rig, foot);
    snw_vec3 ball = snw_rotate(turn, resting);
    double lacking = ball.z < 0 ? snw_clamp(slope_of(resting), 0, LEAST_FOOT_SLOPE) - slope_of(ball) : 0;
    return snw_quat_mul(snw_quat_from_axis(VEC3_RIGHT, -max_of(lacking, 0)), turn);
}

static void correct_feet(snw_rig *rig, evidence *found, bool trusts_rest) {
    snw_quat turns[FOOT_PARTS];
    for (int part = 0; part < FOOT_PARTS; part++) {
        size_t count = found->feet[part].count;
        turns[part] = part < NEXT_BONE ? snw_quat_identity() : turns[part - NEXT_BONE];
        if (count >= FEWEST_STANDING_SAMPLES) {
            double x = percentile_of(found->feet[part].up_x, count, 0.5);
            double z = percentile_of(found->feet[part].up_back, count, part < NEXT_BONE ? FLAT_PITCH_PERCENTILE : 0.5);
            turns[part] = quat_from_to(snw_v3(x, sqrt(1 - x * x - z * z), z), VEC3_UP);
        }
        if (part < NEXT_BONE)
            turns[part] = keep_ball_down(rig, SNW_BONE_LEFT_FOOT + part, turns[part]);
    }
    for (int side = 0; side < 2; side++) {
        int foot = SNW_BONE_LEFT_FOOT + side;
        snw_vec3 turn = snw_quat_to_vector(turns[side]);
        bool overruled = (double)found->feet[side].count * found->sample_s > OVERRULING_S &&
                         (fabs(turn.x) > OVERRULING_PITCH || fabs(turn.z) > OVERRULING_ROLL);
        if (trusts_rest && !overruled && slope_of(resting_instep(rig, foot)) > LEAST_DRAWN_SLOPE)
            continue;
        turn_bone(rig, foot, turns[side]);
        turn_bone(rig, foot + NEXT_BONE, turns[side + NEXT_BONE]);
    }
}

snw_status rig_calibrate(snw_rig *rig, const snw_clip *clip, bool trusts_rest, snw_error *error) {
    if (!rig || !clip || snw_get_clip_info(clip)->rig != rig)
        return error_set(error, SNW_BAD_ARGUMENT, "calibrating needs a rig and a clip of that rig");
    evidence *found = ALLOCATE(&rig->allocator, evidence, 1);
    if (!found)
        return error_no_memory(error, "calibrating a rig");
    const snw_clip_info *info = snw_get_clip_info(clip);
    /* 29.97 frames a second count as 30. */
    int window = (int)snw_clamp(round(SPIN_WINDOW_S * round(info->frame_rate_hz)), 1, info->frame_count);
    int span = info->frame_count - window, samples = span < MOST_SAMPLES ? span : MOST_SAMPLES;
    found->sample_s = samples ? span / info->frame_rate_hz / samples : 0;
    for (int i = 0; i < samples; i++) {
        int frame = (int)((int64_t)i * span / samples);
        snw_pose bones[SNW_BONE_COUNT], later[SNW_BONE_COUNT];
        snw_get_clip_pose(clip, frame, NULL, bones);
        snw_get_clip_pose(clip, frame + window, NULL, later);
        gather_bends(rig, bones, found);
        for (int side = 0; side < 2; side++)
            gather_foot(rig, bones, later, window / info->frame_rate_hz, side, found);
    }
    for (size_t limb = 0; samples && limb < COUNT_OF(limb_roots); limb++)
        correct_hinge(rig, limb_roots[limb], snw_scale(found->bends[limb], 1.0 / samples));
    correct_feet(rig, found, trusts_rest);
    memory_release(&rig->allocator, found);
    return rig_measure(rig, error);
}

snw_status snw_calibrate_rig(snw_rig *rig, const snw_clip *clip, snw_error *error) {
    return rig_calibrate(rig, clip, false, error);
}
