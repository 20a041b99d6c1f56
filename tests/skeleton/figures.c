#include "figures.h"

snw_world *make_world(double tick_hz, uint32_t thread_count) {
    snw_world_def def;
    snw_init_world_def(&def, sizeof def);
    def.tick_hz = tick_hz;
    def.thread_count = thread_count;
    snw_world *world;
    snw_error error;
    assert_ok(snw_create_world(&def, &world, &error));
    return world;
}

void finish(snw_world *world) {
    assert_int_equal(snw_count_recoveries(world), 0);
    snw_destroy_world(world);
}

static void describe_box(snw_shape_def *shape, snw_body_def *body, snw_vec3 centre, snw_vec3 size, double mass_kg) {
    snw_init_shape_def(shape, sizeof *shape);
    shape->size_m = size;
    snw_init_body_def(body, sizeof *body);
    body->shape = shape;
    body->pose.position = centre;
    body->mass_kg = mass_kg;
    body->friction = 0.8;
    body->motion = mass_kg > 0 ? SNW_DYNAMIC : SNW_STATIC;
}

snw_body_id add_box(snw_world *world, snw_vec3 centre, snw_vec3 size, double mass_kg) {
    snw_shape_def shape;
    snw_body_def def;
    describe_box(&shape, &def, centre, size, mass_kg);
    def.restitution = mass_kg > 0 ? 0 : 0.8;
    snw_body_id body;
    snw_error error;
    assert_ok(snw_create_body(world, &def, &body, &error));
    return body;
}

snw_body_id add_floor(snw_world *world, double thickness_m) {
    return add_box(world, snw_v3(0, -thickness_m / 2, 0), snw_v3(120, thickness_m, 120), 0);
}

int add_link(figure *made, int parent, snw_vec3 pivot, snw_vec3 centre, snw_vec3 half_size, double mass_kg) {
    int link = made->link_count++;
    describe_box(&made->shapes[link], &made->links[link], centre, snw_scale(half_size, 2), mass_kg);
    if (parent >= 0) {
        snw_quat frame = quat_from_to(VEC3_RIGHT, snw_normalize_or(snw_sub(centre, pivot), VEC3_RIGHT));
        made->joints[made->joint_count++] =
            (skeleton_joint_def){.parent = parent,
                                 .child = link,
                                 .in_parent = {snw_sub(pivot, made->links[parent].pose.position), frame},
                                 .in_child = {snw_sub(pivot, centre), frame}};
    }
    return link;
}

void make_arm(figure *made, double torque_n_m) {
    *made = (figure){0};
    add_link(made, -1, VEC3_ZERO, snw_v3(0, 1.3, 0), snw_v3(0.15, 0.15, 0.1), 0);
    add_link(made, 0, snw_v3(0, 1.45, 0), snw_v3(0, 1.5, 0), snw_v3(0.035, 0.05, 0.035), 0.6);
    add_link(made, 1, snw_v3(0, 1.55, 0), snw_v3(0, 1.65, 0.02), snw_v3(0.08, 0.1, 0.09), 4.9);
    add_link(made, 0, snw_v3(0.03, 1.42, 0), snw_v3(0.105, 1.42, 0), snw_v3(0.075, 0.025, 0.025), 0.8);
    add_link(made, 3, snw_v3(0.18, 1.42, 0), snw_v3(0.18, 1.27, 0), snw_v3(0.04, 0.15, 0.04), 1.7);
    add_link(made, 4, snw_v3(0.18, 1.12, 0), snw_v3(0.18, 0.99, 0), snw_v3(0.03, 0.13, 0.03), 1);
    add_link(made, 5, snw_v3(0.18, 0.86, 0), snw_v3(0.18, 0.79, 0), snw_v3(0.015, 0.07, 0.04), 0.36);
    for (int link = 1; link < made->link_count; link++)
        made->torques_n_m[link] = torque_n_m;
}

typedef struct man_part {
    int parent; /* in a limb, -1 is the part before */
    snw_vec3 pivot, centre, half_size;
    double mass_kg, strength, cone_rad;
} man_part;

static const man_part TRUNK[] = {
    {-1, {0, 0, 0}, {0, 0.98, 0}, {0.15, 0.08, 0.1}, 9, 0, 0},
    {0, {0, 1.06, 0}, {0, 1.13, 0}, {0.13, 0.07, 0.09}, 8, 1, 0.5},
    {1, {0, 1.2, 0}, {0, 1.33, 0}, {0.15, 0.13, 0.1}, 13, 1, 0.5},
    {2, {0, 1.48, 0}, {0, 1.62, 0}, {0.08, 0.11, 0.09}, 4.9, 0.25, 0.7},
};
static const man_part RIGHT_SIDE[] = {
    {2, {0.2, 1.42, 0}, {0.2, 1.27, 0}, {0.04, 0.15, 0.04}, 1.7, 0.25, 1.5},
    {-1, {0.2, 1.12, 0}, {0.2, 0.99, 0}, {0.03, 0.13, 0.03}, 1, 0.25, 1.2},
    {-1, {0.2, 0.86, 0}, {0.2, 0.79, 0}, {0.02, 0.07, 0.04}, 0.36, 0.1, 1.2},
    {0, {0.1, 0.92, 0}, {0.1, 0.71, 0}, {0.06, 0.21, 0.06}, 6, 1, 1.2},
    {-1, {0.1, 0.5, 0}, {0.1, 0.29, 0}, {0.045, 0.21, 0.045}, 2.8, 1, 1.2},
    {-1, {0.1, 0.08, 0}, {0.1, 0.035, 0.04}, {0.045, 0.035, 0.13}, 0.9, 1, 0.7},
};

static void add_part(figure *made, man_part part, double side, double torque_n_m, double mass_kg) {
    part.pivot.x *= side;
    part.centre.x *= side;
    int link = add_link(made, part.parent < 0 ? made->link_count - 1 : part.parent, part.pivot, part.centre,
                        part.half_size, mass_kg);
    made->torques_n_m[link] = torque_n_m * part.strength;
    if (link == 0)
        return;
    skeleton_joint_def *joint = &made->joints[link - 1];
    joint->cone_rad = part.cone_rad;
    joint->limited = true;
    joint->least = -0.5;
    joint->most = 0.5;
}

void make_man(figure *made, double torque_n_m, double hand_ratio) {
    const size_t hand = 2;
    *made = (figure){0};
    for (size_t k = 0; k < COUNT_OF(TRUNK); k++)
        add_part(made, TRUNK[k], 1, torque_n_m, hand_ratio > 0 ? 0.5 : TRUNK[k].mass_kg);
    for (int side = -1; side <= 1; side += 2)
        for (size_t k = 0; k < COUNT_OF(RIGHT_SIDE); k++)
            add_part(made, RIGHT_SIDE[k], side, torque_n_m,
                     hand_ratio > 0 ? 0.5 * (k == hand ? hand_ratio : 1) : RIGHT_SIDE[k].mass_kg);
}

void move_figure(figure *made, snw_pose change, snw_vec3 velocity) {
    for (int link = 0; link < made->link_count; link++) {
        made->links[link].pose = snw_pose_mul(change, made->links[link].pose);
        made->links[link].velocity_m_s = velocity;
    }
}

void hold_joint(const figure *made, int link, snw_quat rotation) {
    skeleton_set_muscle(
        made->built, link - 1,
        &(skeleton_muscle){
            .rotation = rotation, .gain_per_s = 30, .top_speed_rad_s = 15, .torque_n_m = made->torques_n_m[link]});
}

skeleton *build_figure(snw_world *world, figure *made) {
    skeleton_def def = {.name = "figure", .links = made->links, .joints = made->joints};
    def.link_count = made->link_count;
    def.joint_count = made->joint_count;
    def.drive_count = made->drive_count;
    def.self_collision = made->self_collision;
    def.may_collide = made->may_collide;
    def.character = world_new_character(world);
    for (int link = 0; link < made->link_count; link++)
        def.never_limp = def.never_sleeps |= made->torques_n_m[link] > 0;
    snw_error error;
    assert_ok(skeleton_create(world, &def, &made->built, &error));
    for (int link = 1; link < made->link_count && link <= made->joint_count; link++)
        hold_joint(made, link, snw_quat_identity());
    return made->built;
}

static void raise_to(double *worst, double value) {
    if (!(value <= *worst) && !isnan(*worst))
        *worst = value;
}

void watch_figure(const figure *made, worst_figures *worst) {
    for (int joint = 0; joint < made->joint_count; joint++) {
        skeleton_joint_state state = skeleton_get_joint(made->built, joint);
        raise_to(&worst->gap_m, state.gap_m);
        raise_to(&worst->overshoot_rad, state.overshoot_rad);
    }
    for (int link = 0; link < made->link_count; link++) {
        backend_motion motion = skeleton_link_motion(made->built, link);
        snw_vec3 up = snw_unrotate(motion.pose.rotation, VEC3_UP), size = made->shapes[link].size_m;
        double half_height = (fabs(up.x) * size.x + fabs(up.y) * size.y + fabs(up.z) * size.z) / 2;
        raise_to(&worst->sink_m, half_height - motion.pose.position.y);
        raise_to(&worst->speed_m_s, snw_length(motion.velocity));
        raise_to(&worst->spin_rad_s, snw_length(motion.spin));
    }
}

worst_figures run_figure(snw_world *world, const figure *made, double seconds) {
    worst_figures worst = {0};
    for (double end = snw_get_world_time(world) + seconds; snw_get_world_time(world) < end - 1e-9;) {
        snw_tick_world(world);
        watch_figure(made, &worst);
        if (!skeleton_is_awake(made->built))
            break;
    }
    return worst;
}
