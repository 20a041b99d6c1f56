/* A balanced figure's muscles, and the grip of its soles. */
#include "ragdoll/balance/balance.h"

#include "humanoid/strength.h"

/* What is left of the strength of a limb that has just been struck. */
static const double WEAK_ARM_SHARE = 0.03, WEAK_LEG_SHARE = 0.3, WEAK_NECK_SHARE = 0.15, WEAK_TRUNK_SHARE = 0.35;
/* Soles grip better than the rest of the body: with the default frictions, at 0.85. */
static const double SOLE_FRICTION_SHARE = 2;
/* A rigid foot would catch on its tip, where a person's toes bend and slide. */
static const double DRAGGED_FRICTION_SHARE = 0.01;
static const double ECCENTRIC_SPEED_RAD_S = 1.3, FOREARM_M = 0.26;

static double share_of_strength(const balance_state *balance, snw_bone bone, int body, muscle_tone tone) {
    double weakness = balance->state <= SNW_BALANCE_STAGGERING ? smoothstep(0, 0.7, balance->sense.weakness[body]) : 0;
    if (is_arm_bone(bone))
        return tone.arms * mix(1, WEAK_ARM_SHARE, weakness);
    if (is_leg_bone(bone))
        return tone.legs * mix(1, WEAK_LEG_SHARE, weakness);
    return tone.trunk * mix(1, bone >= SNW_BONE_NECK ? WEAK_NECK_SHARE : WEAK_TRUNK_SHARE, weakness);
}

/* The muscles that span shoulder and elbow push along the arm, on a lever that grows as the elbow bends. */
static double strength_of_joint(snw_bone bone, snw_quat local, double speed_rad_s) {
    double torque_n_m = muscle_strength(muscles_of_joint(bone), 0, speed_rad_s);
    if (bone_on_left(bone) == SNW_BONE_LEFT_LOWER_ARM)
        torque_n_m += muscle_strength(MUSCLES_ARM_PUSHING, 0, speed_rad_s) * FOREARM_M * fabs(local.y);
    return torque_n_m;
}

double friction_of_body(const figure_tick *tick, const balance_state *balance, int body) {
    snw_bone bone = tick->map->bones[body];
    double friction = world_body_at(tick->world, tick->ids[body].slot)->friction;
    if (bone / 2 != SNW_BONE_LEFT_FOOT / 2 || balance->state == SNW_BALANCE_NONE)
        return friction;
    bool is_dragged =
        balance->state == SNW_BALANCE_GETTING_UP && !balance->get_up.is_rising && balance->get_up.drags_foot[bone % 2];
    return friction * (is_dragged ? DRAGGED_FRICTION_SHARE : SOLE_FRICTION_SHARE);
}

void set_soles(const figure_tick *tick, ragdoll *self) {
    for (const leg_build *leg = tick->build->legs; leg < tick->build->legs + 2; leg++)
        skeleton_set_link_friction(self->frame, leg->foot, friction_of_body(tick, &self->balance, leg->foot));
}

void drive_muscles(const figure_tick *tick, ragdoll *self, const snw_quat *locals, muscle_tone tone) {
    const balance_state *balance = &self->balance;
    set_soles(tick, self);
    for (int k = 0; k < self->joint_count; k++) {
        int body = self->joints[k].child;
        snw_bone bone = self->map.bones[body];
        snw_vec3 spin =
            vec3_limit(snw_scale(snw_rotation_between(balance->target[body], locals[body]), 1 / tick->step_s),
                       tone.top_speed_rad_s);
        double strength = strength_of_joint(bone, locals[body], snw_length(spin)) * tick->build->torque_scale *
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
