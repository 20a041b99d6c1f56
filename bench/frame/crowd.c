#include "frame/crowd.h"

#include "base/geometry.h"
#include "skeleton/skeleton.h"

#include <stdlib.h>

enum { TRUNK_LINKS = 4, SIDE_LINKS = 6 };
static const double SQUAT_HZ = 1.5, FLOOR_CELL_M = 0.5;

/* The trunk, then the left arm and leg. */
static const man_link LINKS[TRUNK_LINKS + SIDE_LINKS] = {
    {-1, {0, 0, 0}, {0, 0.98, 0}, {0.15, 0.08, 0.1}, 9, 0, 0, 0, 0},
    {0, {0, 1.06, 0}, {0, 1.13, 0}, {0.13, 0.07, 0.09}, 8, 200, 0.5, 0, 0},
    {1, {0, 1.2, 0}, {0, 1.33, 0}, {0.15, 0.13, 0.1}, 13, 200, 0.5, 0, 0},
    {2, {0, 1.48, 0}, {0, 1.62, 0}, {0.08, 0.11, 0.09}, 4.9, 50, 0.7, 0, 0},
    {2, {-0.2, 1.42, 0}, {-0.2, 1.27, 0}, {0.04, 0.15, 0.04}, 1.7, 50, 1.5, 0, 0.4},
    {4, {-0.2, 1.12, 0}, {-0.2, 0.99, 0}, {0.03, 0.13, 0.03}, 1, 50, 1.2, 0, 0.4},
    {5, {-0.2, 0.86, 0}, {-0.2, 0.79, 0}, {0.02, 0.07, 0.04}, 0.36, 20, 1.2, 0, 0},
    {0, {-0.1, 0.92, 0}, {-0.1, 0.71, 0}, {0.06, 0.21, 0.06}, 6, 200, 1.2, -0.3, -0.1},
    {7, {-0.1, 0.5, 0}, {-0.1, 0.29, 0}, {0.045, 0.21, 0.045}, 2.8, 200, 1.2, 0.6, 0.2},
    {8, {-0.1, 0.08, 0}, {-0.1, 0.035, 0.04}, {0.045, 0.035, 0.13}, 0.9, 200, 0.7, -0.3, -0.1},
};

man_link man_link_at(int link) {
    if (link < TRUNK_LINKS + SIDE_LINKS)
        return LINKS[link];
    man_link mirrored = LINKS[link - SIDE_LINKS];
    mirrored.pivot.x = -mirrored.pivot.x;
    mirrored.centre.x = -mirrored.centre.x;
    mirrored.parent += mirrored.parent >= TRUNK_LINKS ? SIDE_LINKS : 0;
    return mirrored;
}

snw_quat man_joint_frame(int link) {
    man_link part = man_link_at(link);
    return quat_from_to(VEC3_RIGHT, snw_normalize_or(snw_sub(part.centre, part.pivot), VEC3_RIGHT));
}

snw_quat man_squat(int link, double time_s) {
    man_link part = man_link_at(link);
    double angle = part.bend_rad + part.swing_rad * sin(2 * SNW_PI * SQUAT_HZ * time_s);
    return snw_quat_from_axis(VEC3_RIGHT, angle * smoothstep(0, 1, time_s));
}

static snw_vec3 squat_spin(int link, double time_s) {
    return snw_scale(snw_rotation_between(man_squat(link, time_s), man_squat(link, time_s + MAN_STEP_S)),
                     1 / MAN_STEP_S);
}

snw_vec3 man_muscle_spin(int link, double time_s, snw_quat parent, snw_quat child) {
    snw_vec3 error = snw_rotation_between(snw_quat_mul(snw_quat_inverse(parent), child), man_squat(link, time_s));
    return vec3_limit(snw_add_scaled(squat_spin(link, time_s), error, MAN_GAIN_PER_S), MAN_TOP_SPEED_RAD_S);
}

snw_vec3 floor_point(uint32_t point) {
    uint32_t column = point % (FLOOR_CELLS + 1), row = point / (FLOOR_CELLS + 1);
    return snw_scale(snw_v3(column - FLOOR_CELLS / 2.0, 0, row - FLOOR_CELLS / 2.0), FLOOR_CELL_M);
}

uint32_t floor_corner(uint32_t triangle, int corner) {
    static const uint32_t STEPS[2][3] = {{0, FLOOR_CELLS + 1, 1}, {1, FLOOR_CELLS + 1, FLOOR_CELLS + 2}};
    uint32_t cell = triangle / 2;
    return cell + cell / FLOOR_CELLS + STEPS[triangle % 2][corner];
}

double crowd_joint_gap_m(const crowd_engine *engine, void *crowd, int man) {
    double widest = 0;
    for (int link = 1; link < MAN_LINKS; link++) {
        man_link part = man_link_at(link);
        snw_vec3 on_child = snw_transform(engine->get_pose(crowd, man, link), snw_sub(part.pivot, part.centre));
        snw_vec3 on_parent = snw_transform(engine->get_pose(crowd, man, part.parent),
                                           snw_sub(part.pivot, man_link_at(part.parent).centre));
        widest = max_of(widest, snw_distance(on_child, on_parent));
    }
    return widest;
}

/* ---- Sinew: whole ticks of a world, with the skeletons that ragdolls and players are made of ---- */

typedef struct sinew_crowd {
    snw_world *world;
    skeleton **men;
    crowd_def def;
} sinew_crowd;

static void describe_box(snw_body_def *body, snw_shape_def *shape, snw_pose pose, snw_vec3 half_size, double mass_kg) {
    snw_init_shape_def(shape, sizeof *shape);
    shape->size_m = snw_scale(half_size, 2);
    snw_init_body_def(body, sizeof *body);
    body->motion = mass_kg > 0 ? SNW_DYNAMIC : SNW_STATIC;
    body->shape = shape;
    body->pose = pose;
    body->mass_kg = mass_kg;
    body->friction = MAN_FRICTION;
    body->linear_damping_per_s = body->angular_damping_per_s;
}

static skeleton *add_man(snw_world *world, snw_pose place, const crowd_def *crowd) {
    snw_shape_def shapes[MAN_LINKS];
    snw_body_def links[MAN_LINKS];
    skeleton_joint_def joints[MAN_LINKS - 1];
    for (int link = 0; link < MAN_LINKS; link++) {
        man_link part = man_link_at(link);
        describe_box(&links[link], &shapes[link], snw_make_pose(snw_transform(place, part.centre), place.rotation),
                     part.half_size, part.mass_kg);
        if (link > 0)
            joints[link - 1] = (skeleton_joint_def){
                .parent = part.parent,
                .child = link,
                .in_parent = {snw_sub(part.pivot, man_link_at(part.parent).centre), man_joint_frame(link)},
                .in_child = {snw_sub(part.pivot, part.centre), man_joint_frame(link)},
                .limited = true,
                .least = -MAN_TWIST_RAD,
                .most = MAN_TWIST_RAD,
                .cone_rad = part.cone_rad};
    }
    skeleton_def def = {.name = "man",
                        .links = links,
                        .joints = joints,
                        .link_count = MAN_LINKS,
                        .joint_count = MAN_LINKS - 1,
                        .character = world_new_character(world),
                        .self_collision = crowd->self_collision,
                        .never_sleeps = !crowd->limp,
                        .never_limp = !crowd->limp};
    skeleton *man = NULL;
    snw_error error;
    bench_check(skeleton_create(world, &def, &man, &error), &error);
    return man;
}

static void add_floor(snw_world *world, bool is_mesh) {
    static snw_vec3 points[FLOOR_POINTS];
    static uint32_t indices[3 * FLOOR_TRIANGLES];
    snw_shape_def shape;
    snw_body_def floor;
    describe_box(&floor, &shape, snw_make_pose(snw_v3(0, is_mesh ? 0 : -1, 0), snw_quat_identity()), snw_v3(60, 1, 60),
                 0);
    if (is_mesh) {
        for (uint32_t i = 0; i < COUNT_OF(points); i++)
            points[i] = floor_point(i);
        for (uint32_t i = 0; i < COUNT_OF(indices); i++)
            indices[i] = floor_corner(i / 3, (int)(i % 3));
        shape.kind = SNW_SHAPE_MESH;
        shape.points_m = points;
        shape.point_count = FLOOR_POINTS;
        shape.indices = indices;
        shape.triangle_count = FLOOR_TRIANGLES;
    }
    snw_error error;
    bench_check(snw_create_body(world, &floor, NULL, &error), &error);
}

static void *create_crowd(const crowd_def *def) {
    sinew_crowd *crowd = bench_allocate(1, sizeof *crowd);
    snw_world_def settings;
    snw_init_world_def(&settings, sizeof settings);
    settings.tick_hz = 1 / MAN_STEP_S;
    settings.thread_count = (uint32_t)def->thread_count;
    snw_error error;
    bench_check(snw_create_world(&settings, &crowd->world, &error), &error);
    add_floor(crowd->world, def->on_mesh);
    crowd->def = *def;
    crowd->men = bench_allocate((size_t)def->count, sizeof *crowd->men);
    for (int man = 0; man < def->count; man++)
        crowd->men[man] = add_man(crowd->world, def->places[man], def);
    return crowd;
}

static void control_crowd(void *context, double time_s) {
    sinew_crowd *crowd = context;
    for (int link = 1; link < MAN_LINKS; link++) {
        skeleton_muscle muscle = {.rotation = man_squat(link, time_s),
                                  .spin_rad_s = squat_spin(link, time_s),
                                  .gain_per_s = MAN_GAIN_PER_S,
                                  .top_speed_rad_s = MAN_TOP_SPEED_RAD_S,
                                  .torque_n_m = man_link_at(link).strength_n_m};
        for (int man = 0; man < crowd->def.count; man++)
            skeleton_set_muscle(crowd->men[man], link - 1, &muscle);
    }
}

snw_world *sinew_crowd_world(void *crowd) {
    return ((sinew_crowd *)crowd)->world;
}

static void step_crowd(void *context) {
    snw_tick_world(sinew_crowd_world(context));
}

static snw_pose get_link_pose(void *context, int man, int link) {
    return skeleton_link_pose(((sinew_crowd *)context)->men[man], link);
}

static bool is_crowd_awake(void *context) {
    return snw_get_counter(((sinew_crowd *)context)->world, SNW_BONES_AWAKE) > 0;
}

static void destroy_crowd(void *context) {
    sinew_crowd *crowd = context;
    if (snw_count_recoveries(crowd->world))
        bench_check(SNW_FULL, &(snw_error){SNW_FULL, "Sinew lost contacts or had to recover, so its figures are void"});
    snw_destroy_world(crowd->world);
    free(crowd->men);
    free(crowd);
}

const crowd_engine SINEW_CROWD = {create_crowd,  control_crowd,  step_crowd,
                                  get_link_pose, is_crowd_awake, destroy_crowd};
