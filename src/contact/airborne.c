/* Games keep a jump or a fall in place, and move the figure themselves, so its feet may hang under the floor
 * without ever standing on it. That floor is nothing to stand on or to keep out of. Such a take is solved and measured
 * well above it, and the result is put back down. */
#include "contact/performance.h"
#include "humanoid/rig.h"

/* Lengths are for an adult, and scale with the performer. */
#define TOUCHING_M 0.03
/* A foot that hangs throughout need only be this far under the floor, and one that swings must once be that far. */
#define HANGING_DEPTH_M 0.015
#define SWINGING_DEPTH_M 0.1
#define STILL_M_S 0.25
#define PASSING_M_S 1.0
#define SOMERSAULT_SHARE 0.85
#define CLEARANCE_M 0.3
#define UPRIGHT_TILT_RAD (60 * SNW_DEGREE)
#define STANDING_TILT_RAD (20 * SNW_DEGREE)

static bool is_within(snw_quat rotation, double tilt_rad) {
    return snw_rotate(rotation, VEC3_UP).y > cos(tilt_rad);
}

/* How far the feet reach under the floor; 0 where they do not, or the body may ever rest on it. */
static double find_hanging_depth(const snw_performance *take) {
    double size = take->body.size, deepest = 0, shallowest = INFINITY;
    bool pauses_at_floor = false;
    body_frame now, before;
    for (int frame = 0; frame < take->frame_count; frame++, before = now) {
        clip_read_bones(take->take, frame, SNW_BODY_BONE_COUNT, now.bones);
        performance_place_ends(&take->body, &now);
        double lower = -INFINITY;
        for (int side = 0; side < 2; side++) {
            double depth = -min_of(now.heels[side].y, now.ends[side].y - take->body.feet[side].toe_height);
            double speed = frame > 0 ? snw_distance(now.ends[side], before.ends[side]) * take->rate_hz / size
                           : take->frame_count > 1 ? INFINITY
                                                   : 0;
            if (depth > -TOUCHING_M * size && speed < PASSING_M_S &&
                is_within(now.bones[leg_bone(side, LINK_END)].rotation, STANDING_TILT_RAD))
                return 0;
            pauses_at_floor |= fabs(depth) < TOUCHING_M * size && speed < STILL_M_S;
            lower = max_of(lower, depth);
        }
        /* It lies, unless it turns over at about its standing height. */
        if (!is_within(now.bones[SNW_BONE_HIPS].rotation, UPRIGHT_TILT_RAD) &&
            pelvis_of(now.bones).y < SOMERSAULT_SHARE * take->body.rig->pelvis_height_m)
            return 0;
        deepest = max_of(deepest, lower);
        shallowest = min_of(shallowest, lower);
    }
    return shallowest > HANGING_DEPTH_M * size || (deepest > SWINGING_DEPTH_M * size && !pauses_at_floor) ? deepest : 0;
}

bool performance_lift_if_airborne(snw_performance *take) {
    double deepest = take->has_props ? 0 : find_hanging_depth(take);
    if (deepest == 0)
        return true;
    take->lift_m = deepest + CLEARANCE_M * take->body.size;
    take->take = take->lifted = clip_copy_raised(take->take, take->lift_m);
    return take->lifted != NULL;
}

double performance_lift_for(const snw_performance *take, const snw_rig *body) {
    return take->lift_m * body->info.leg_length_m / take->body.rig->leg_length_m;
}
