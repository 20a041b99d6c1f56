/* The measures of a ragdoll that was made from a rig, and its pose as local rotations. */
#include "ragdoll/figure.h"

#include "humanoid/anthropometry.h"
#include "humanoid/rig.h"

static const double ADULT_HEAD_HEIGHT_M = 1.575;
/* A foot's capsule is a little narrower than the sole that it stands for. */
static const double SOLE_WIDTH_IN_RADII = 2.35;

static leg_build measure_leg(const snw_world *world, const rig_map *map, const snw_body_id *ids, int side) {
    leg_build leg = {.thigh = map->bone_bodies[SNW_BONE_LEFT_UPPER_LEG + side],
                     .shin = map->bone_bodies[SNW_BONE_LEFT_LOWER_LEG + side],
                     .foot = map->bone_bodies[SNW_BONE_LEFT_FOOT + side]};
    leg.thigh_m = max_of(snw_length(map->offsets[leg.shin]), SNW_MIN_EXTENT_M);
    leg.shin_m = max_of(snw_length(map->offsets[leg.foot]), SNW_MIN_EXTENT_M);
    snw_shape_part part = {.pose.rotation.w = 1};
    snw_get_body_part(world, ids[leg.foot], 0, &part, sizeof part, NULL);
    snw_vec3 half = snw_rotate(part.pose.rotation, snw_v3(0, max_of(part.height_m / 2 - part.radius_m, 0), 0));
    leg.heel = snw_sub(part.pose.position, half);
    leg.tip = snw_add(part.pose.position, half);
    leg.radius_m = part.radius_m;
    return leg;
}

void figure_measure(const snw_world *world, const rig_map *map, const snw_body_id *ids, figure_build *out_build) {
    figure_build build = {.legs = {measure_leg(world, map, ids, SNW_LEFT), measure_leg(world, map, ids, SNW_RIGHT)}};
    for (int i = 0; i < map->body_count; i++) {
        backend_mass mass = world_body_mass(world, ids[i].slot);
        build.mass_kg += build.mass_shares[i] = mass.mass_kg;
        build.centres[i] = mass.centre;
        snw_shape_part part = {0};
        snw_get_body_part(world, ids[i], 0, &part, sizeof part, NULL);
        /* A trunk is round, and is given no more than a sole, which is flat. */
        build.patches_m[i] = min_of(part.radius_m, build.legs[SNW_LEFT].radius_m);
    }
    for (int i = 0; i < map->body_count; i++)
        build.mass_shares[i] /= build.mass_kg;
    const leg_build *leg = &build.legs[SNW_LEFT];
    build.leg_m = leg->thigh_m + leg->shin_m;
    build.sole_length_m = snw_distance(leg->heel, leg->tip) + 2 * leg->radius_m;
    build.sole_width_m = SOLE_WIDTH_IN_RADII * leg->radius_m;
    build.size = build.leg_m / REFERENCE_LEG_M;
    build.time_scale = sqrt(build.size);
    double head_height_m = map->pelvis_height_m;
    for (int i = map->bone_bodies[SNW_BONE_HEAD]; i >= 0; i = i > 0 ? map->parents[i] : -1)
        head_height_m += map->offsets[i].y;
    build.torque_scale = build.mass_kg / REFERENCE_MASS_KG * max_of(head_height_m / ADULT_HEAD_HEIGHT_M, build.size);
    *out_build = build;
}

snw_vec3 figure_centre_of_mass(const rig_map *map, const figure_build *build, const snw_pose *bodies) {
    snw_vec3 sum = VEC3_ZERO;
    for (int i = 0; i < map->body_count; i++)
        sum = snw_add_scaled(sum, snw_transform(bodies[i], build->centres[i]), build->mass_shares[i]);
    return sum;
}

void figure_read_locals(const rig_map *map, const snw_pose *bodies, snw_quat *out_locals) {
    out_locals[0] = bodies[0].rotation;
    for (int i = 1; i < map->body_count; i++)
        out_locals[i] = snw_quat_mul(snw_quat_inverse(bodies[map->parents[i]].rotation), bodies[i].rotation);
}

void figure_place_locals(const rig_map *map, const snw_quat *locals, snw_vec3 hips, snw_pose *out_bodies) {
    out_bodies[0] = snw_make_pose(hips, locals[0]);
    for (int i = 1; i < map->body_count; i++)
        out_bodies[i] = snw_pose_mul(out_bodies[map->parents[i]], snw_make_pose(map->offsets[i], locals[i]));
}

double heading_of(snw_quat rotation) {
    return yaw_of(snw_cross(VEC3_UP, snw_rotate(rotation, VEC3_RIGHT)));
}
