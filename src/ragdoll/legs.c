/* Feet on the ground, and the legs that put them there. */
#include "ragdoll/figure.h"

#include "humanoid/limb_ik.h"

static const double STEEPEST_GROUND_COSINE = 0.64, MOST_KNEE_BEND_RAD = 148 * SNW_DEGREE;
/* A knee turns without bound as its leg comes straight, so the last of the reach is only approached. */
static const double KNEE_SOFTNESS = 0.003;

/* From the footprint's centre to the centre of the end that the foot rolls on, before the yaw. */
static snw_vec3 rolling_end(const leg_build *leg, const footprint *print) {
    snw_vec3 half = snw_scale(snw_sub(leg->tip, leg->heel), print->pitch > 0 ? 0.5 : -0.5);
    return snw_add_scaled(half, snw_v3(-print->roll, 1, -print->pitch), leg->radius_m);
}

footprint read_footprint(const leg_build *leg, snw_pose foot) {
    snw_vec3 up = snw_unrotate(foot.rotation, VEC3_UP);
    footprint print = {
        .yaw = heading_of(foot.rotation), .roll = asin(snw_clamp(up.x, -1, 1)), .pitch = atan2(up.z, up.y)};
    print.centre = snw_sub(snw_transform(foot, print.pitch > 0 ? leg->tip : leg->heel),
                           snw_rotate(quat_from_yaw(print.yaw), rolling_end(leg, &print)));
    return print;
}

snw_pose place_foot(const leg_build *leg, footprint print, snw_vec3 ground_normal) {
    snw_quat flat = snw_quat_mul(quat_from_to(VEC3_UP, ground_normal), quat_from_yaw(print.yaw));
    snw_quat rotation = snw_quat_mul(snw_quat_mul(flat, snw_quat_from_axis(snw_v3(0, 0, 1), print.roll)),
                                     snw_quat_from_axis(VEC3_RIGHT, -print.pitch));
    snw_vec3 end = snw_add(print.centre, snw_rotate(flat, rolling_end(leg, &print)));
    return snw_make_pose(snw_sub(end, snw_rotate(rotation, print.pitch > 0 ? leg->tip : leg->heel)), rotation);
}

static snw_quat aim_leg_bone(snw_vec3 from, snw_vec3 to, snw_vec3 right) {
    snw_vec3 up = snw_normalize_or(snw_sub(from, to), VEC3_UP);
    return quat_from_axes(right, up, snw_cross(right, up));
}

void reach_with_leg(const leg_build *leg, snw_pose foot, snw_quat turn, snw_pose *bodies) {
    snw_vec3 hip = bodies[leg->thigh].position;
    snw_vec3 right = snw_rotate(turn, snw_rotate(bodies[leg->thigh].rotation, VEC3_RIGHT));
    limb_ik_result limb = limb_ik_solve(&(limb_ik_goal){.root = hip,
                                                        .target = foot.position,
                                                        .bend_toward = snw_cross(right, snw_sub(foot.position, hip)),
                                                        .upper_length = leg->thigh_m,
                                                        .lower_length = leg->shin_m,
                                                        .softness = KNEE_SOFTNESS,
                                                        .max_bend = MOST_KNEE_BEND_RAD});
    right = snw_scale(limb.hinge_axis, -1);
    bodies[leg->thigh].rotation = aim_leg_bone(hip, limb.middle, right);
    bodies[leg->shin] = snw_make_pose(limb.middle, aim_leg_bone(limb.middle, limb.end, right));
    bodies[leg->foot] = snw_make_pose(limb.end, foot.rotation);
}

bool probe_ground(const snw_world *world, snw_body_id foot, snw_vec3 point, double top_m, double bottom_m,
                  snw_hit *out_hit) {
    snw_filter filter = {.flags = SNW_SKIP_BONES | SNW_SKIP_WALKERS | SNW_SKIP_IGNORED, .skip_body = foot};
    return snw_cast_ray(world, snw_v3(point.x, top_m, point.z), snw_v3(0, bottom_m - top_m, 0), &filter, out_hit) &&
           out_hit->distance_m > 0 && out_hit->normal.y > STEEPEST_GROUND_COSINE;
}
