/* All that acts on a balanced figure: its muscles, and one torque that helps it.
 *
 * The help turns its hips against what it stands on. It is no more than the load on its contacts could give on a lever
 * within them, so there is none in the air. No force helps it: only real contacts move its centre of mass. */
#include "ragdoll/balance/balance.h"

#include "humanoid/strength.h"

static const double HELP_GAIN_PER_S = 20, HELP_TOP_SPEED_RAD_S = 4, MOST_LOAD_IN_WEIGHTS = 1.5;
/* What is left of the strength of a limb that has just been struck. */
static const double WEAK_ARM_SHARE = 0.03, WEAK_LEG_SHARE = 0.3, WEAK_NECK_SHARE = 0.15, WEAK_TRUNK_SHARE = 0.35;
/* Soles grip better than the rest of the body: with the default frictions, at 0.85. */
static const double SOLE_FRICTION_SHARE = 2;
/* A rigid foot would catch on its tip, where a person's toes bend and slide. */
static const double DRAGGED_FRICTION_SHARE = 0.01;
static const double ECCENTRIC_SPEED_RAD_S = 1.3;
/* A contact that flickers still counts for this long. */
static const double CONTACT_MEMORY_S = 0.15, LOADING_S = 0.1;
enum { DRIVE_HELP = DRIVE_ROTATION };

static double share_of_strength(const balance_state *balance, snw_bone bone, int body, muscle_tone tone) {
    double weakness = balance->state <= SNW_BALANCE_STAGGERING ? smoothstep(0, 0.7, balance->sense.weakness[body]) : 0;
    if (is_arm_bone(bone))
        return tone.arms * mix(1, WEAK_ARM_SHARE, weakness);
    if (is_leg_bone(bone))
        return tone.legs * mix(1, WEAK_LEG_SHARE, weakness);
    return tone.trunk * mix(1, bone >= SNW_BONE_NECK ? WEAK_NECK_SHARE : WEAK_TRUNK_SHARE, weakness);
}

void set_sole(const figure_tick *tick, ragdoll *self, int side, double friction_share) {
    int foot = tick->build->legs[side].foot;
    skeleton_set_link_friction(self->frame, foot,
                               friction_share * world_body_at(tick->world, tick->ids[foot].slot)->friction);
}

void drive_muscles(const figure_tick *tick, ragdoll *self, const snw_quat *locals, muscle_tone tone) {
    const balance_state *balance = &self->balance;
    for (int side = 0; side < 2; side++) {
        bool is_dragged =
            balance->state == SNW_BALANCE_GETTING_UP && !balance->get_up.is_rising && balance->get_up.drags_foot[side];
        set_sole(tick, self, side, is_dragged ? DRAGGED_FRICTION_SHARE : SOLE_FRICTION_SHARE);
    }
    for (int k = 0; k < self->joint_count; k++) {
        int body = self->joints[k].child;
        snw_bone bone = self->map.bones[body];
        snw_vec3 spin =
            vec3_limit(snw_scale(snw_rotation_between(balance->target[body], locals[body]), 1 / tick->step_s),
                       tone.top_speed_rad_s);
        double strength = muscle_strength(muscles_of_joint(bone), 0, snw_length(spin)) * tick->build->torque_scale *
                          self->bodies[body].strength;
        skeleton_set_muscle(self->frame, k,
                            &(skeleton_muscle){.rotation = balance->target[body],
                                               .spin_rad_s = spin,
                                               .gain_per_s = min_of(tone.gain_per_s, 0.7 / tick->step_s),
                                               .top_speed_rad_s = tone.top_speed_rad_s,
                                               .torque_n_m = strength * share_of_strength(balance, bone, body, tone),
                                               .eccentric_share = ECCENTRIC_SHARE,
                                               .eccentric_speed_rad_s = ECCENTRIC_SPEED_RAD_S});
    }
}

void end_help(ragdoll *self) {
    skeleton_set_drive(self->frame, DRIVE_HELP, NULL);
    self->balance.help_limit_n_m = 0;
}

/* The contacts reach `length_m` each way along `axis`, and `width_m` each way across it. */
static void set_help(const figure_tick *tick, ragdoll *self, const body_sense *body, snw_quat hips, snw_body_id ground,
                     snw_vec3 axis, double length_m, double width_m) {
    balance_state *balance = &self->balance;
    double load_n = min_of(max_of(body->load_n, balance->sense.load_n),
                           MOST_LOAD_IN_WEIGHTS * tick->build->mass_kg * tick->gravity_m_s2) *
                    min_of(self->bodies[0].strength, 1);
    if (body->load_n == 0 || load_n * length_m == 0) {
        end_help(self);
        return;
    }
    snw_vec3 error = snw_rotation_between(body->bodies[0].rotation, balance->target[0]);
    snw_vec3 spin = snw_add_scaled(vec3_limit(snw_scale(error, HELP_GAIN_PER_S), HELP_TOP_SPEED_RAD_S),
                                   snw_rotation_between(balance->target[0], hips), 1 / tick->step_s);
    const world_body *under = world_find_body(tick->world, ground);
    /* The drive's spin is against that body's. */
    if (under && under->motion != SNW_STATIC)
        spin = snw_sub(spin, world_body_motion(tick->world, ground.slot).spin);
    skeleton_set_drive(self->frame, DRIVE_HELP,
                       &(skeleton_drive){.other = ground,
                                         .is_angular = true,
                                         .velocity = spin,
                                         .axis = axis,
                                         .axial_least = -load_n * width_m,
                                         .axial_most = load_n * width_m,
                                         .lateral_most = load_n * length_m});
    balance->help_limit_n_m = load_n * hypot(length_m, width_m);
}

/* The box about the planted soles, along the line between them. */
typedef struct support_box {
    snw_vec3 axis;
    double length_m, width_m; /* each way from its middle */
} support_box;

static support_box box_of_feet(const figure_tick *tick, const foot_state feet[2]) {
    const figure_build *build = tick->build;
    int side = !feet[SNW_LEFT].is_planted;
    snw_vec3 forward = snw_rotate(quat_from_yaw(feet[side].print.yaw), VEC3_FORWARD), apart = VEC3_ZERO;
    if (feet[SNW_LEFT].is_planted && feet[SNW_RIGHT].is_planted)
        apart = vec3_horizontal(snw_sub(feet[0].print.centre, feet[1].print.centre));
    snw_vec3 axis = snw_normalize_or(apart, forward);
    /* A foot that has just landed bears little yet. */
    apart = snw_scale(apart, smoothstep(0, LOADING_S, min_of(feet[0].phase_s, feet[1].phase_s)));
    /* A foot's capsule has no width to stand on, so the help gives the sole's own half as well. */
    double along = snw_dot(axis, forward), length_m = build->sole_length_m / 2, width_m = build->sole_width_m;
    double help = tick->tuning->help;
    return (support_box){axis, help * (snw_length(apart) / 2 + mix(width_m, length_m, along * along)),
                         help * mix(length_m, width_m, along * along)};
}

double help_lever_m(const figure_tick *tick, const foot_state feet[2], snw_vec3 direction) {
    support_box box = box_of_feet(tick, feet);
    double along = snw_dot(direction, box.axis);
    return mix(box.width_m, box.length_m, along * along);
}

void help_on_feet(const figure_tick *tick, ragdoll *self, const body_sense *body, snw_quat hips) {
    support_box box = box_of_feet(tick, self->balance.feet);
    int side = body->foot_loads_n[SNW_RIGHT] > body->foot_loads_n[SNW_LEFT];
    set_help(tick, self, body, hips, self->balance.feet[side].ground, box.axis, box.length_m, box.width_m);
}

void help_on_ground(const figure_tick *tick, ragdoll *self, const body_sense *body, snw_quat hips) {
    const figure_build *build = tick->build;
    snw_quat frame = quat_from_yaw(heading_of(hips));
    snw_vec3 low = {INFINITY, 0, INFINITY}, high = snw_scale(low, -1);
    for (int i = 0; i < tick->map->body_count; i++) {
        if (self->balance.sense.untouched_s[i] > CONTACT_MEMORY_S)
            continue;
        snw_vec3 at = snw_unrotate(frame, body->bodies[i].position);
        low = snw_v3(min_of(low.x, at.x), 0, min_of(low.z, at.z));
        high = snw_v3(max_of(high.x, at.x), 0, max_of(high.z, at.z));
    }
    double share = tick->tuning->help / 2, limb_m = build->sole_length_m;
    set_help(tick, self, body, hips, self->balance.feet[SNW_LEFT].ground, snw_rotate(frame, VEC3_FORWARD),
             share * (max_of(high.z - low.z, 0) + limb_m), share * (max_of(high.x - low.x, 0) + limb_m));
}
