/* Games keep a jump or a fall in place, and move the figure themselves, so its feet may hang under the floor all
 * through the clip. That floor is nothing to stand on or to keep out of. Such a take is solved and measured well above
 * it, and the result is put back down. */
#include "contact/performance.h"
#include "humanoid/rig.h"

/* Lengths are for an adult, and scale with the performer. */
#define LEAST_DEPTH_M 0.015
#define CLEARANCE_M 0.3
#define UPRIGHT_PELVIS_M 0.45
#define UPRIGHT_TILT_RAD (60 * SNW_DEGREE)
#define STANDING_TILT_RAD (20 * SNW_DEGREE)

/* How far the lower foot hangs under the floor; 0 where it does not, or may as well stand there. */
static double hanging_depth(const snw_performance *take, int frame) {
    body_frame now;
    clip_read_bones(take->take, frame, SNW_BODY_BONE_COUNT, now.bones);
    performance_place_ends(&take->body, &now);
    double depths[2];
    for (int side = 0; side < 2; side++)
        depths[side] = -min_of(now.heels[side].y, now.ends[side].y - take->body.feet[side].toe_height);
    int lower = depths[1] > depths[0];
    bool hangs = depths[lower] > LEAST_DEPTH_M * take->body.size &&
                 snw_rotate(now.bones[SNW_BONE_LEFT_FOOT + lower].rotation, VEC3_UP).y < cos(STANDING_TILT_RAD) &&
                 snw_rotate(now.bones[SNW_BONE_HIPS].rotation, VEC3_UP).y > cos(UPRIGHT_TILT_RAD) &&
                 pelvis_of(now.bones).y + depths[lower] > UPRIGHT_PELVIS_M * take->body.size;
    return hangs ? depths[lower] : 0;
}

bool performance_lift_if_airborne(snw_performance *take) {
    double deepest = 0;
    for (int frame = 0; frame < take->frame_count; frame++) {
        double depth = take->has_props ? 0 : hanging_depth(take, frame);
        if (depth == 0)
            return true;
        deepest = max_of(deepest, depth);
    }
    take->lift_m = deepest + CLEARANCE_M * take->body.size;
    take->take = take->lifted = clip_copy_raised(take->take, take->lift_m);
    return take->lifted != NULL;
}

double performance_lift_for(const snw_performance *take, const snw_rig *body) {
    return take->lift_m * body->info.leg_length_m / take->body.rig->leg_length_m;
}
