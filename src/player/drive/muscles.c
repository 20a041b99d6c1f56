/* Muscles, which turn the joints toward the pose. */
#include "player/drive/drive.h"

#define MUSCLE_TOP_SPEED_RAD_S 60.0
#define RELAXED_SLIP_RAD_S 1.0
/* At these speeds a muscle resists with all of its eccentric share. A climber locks an arm off, and barely sinks. */
#define ECCENTRIC_SPEED_RAD_S 1.3
#define LOCK_OFF_SPEED_RAD_S 0.003

static snw_quat within(snw_pose parent, snw_pose child) {
    return snw_quat_mul(snw_quat_inverse(parent.rotation), child.rotation);
}

void set_muscle(const player_body *body, int link, pose_span parent, pose_span child, muscle_setting setting) {
    snw_quat start = within(parent.start, child.start), end = within(parent.end, child.end);
    skeleton_muscle muscle = {.rotation = start,
                              .spin_rad_s = snw_scale(snw_rotation_between(start, end), 1 / body->step_s),
                              .gain_per_s = MUSCLE_GAIN_PER_S,
                              .top_speed_rad_s = MUSCLE_TOP_SPEED_RAD_S * setting.speed_share,
                              .torque_n_m = setting.torque_n_m,
                              .slip_rad_s = setting.is_relaxed ? RELAXED_SLIP_RAD_S : 0,
                              .eccentric_share = ECCENTRIC_SHARE,
                              .eccentric_speed_rad_s =
                                  setting.is_locked ? LOCK_OFF_SPEED_RAD_S : ECCENTRIC_SPEED_RAD_S};
    skeleton_set_muscle(body->skeleton, link - 1, &muscle);
}

/* The trunk turns too slowly for its speed to matter. */
static double trunk_strength(const player_body *body, int link) {
    return muscle_strength((muscle_group)(MUSCLES_LOWER_SPINE + link - LINK_SPINE), 0, 0) * body->torque_scale;
}

void drive_trunk(const player_body *body, const pose_span links[TRUNK_LINK_COUNT]) {
    for (int link = LINK_SPINE; link < TRUNK_LINK_COUNT; link++)
        set_muscle(body, link, links[link - 1], links[link],
                   (muscle_setting){.torque_n_m = trunk_strength(body, link), .speed_share = UNHURRIED_SPEED_SHARE});
}

static double effort_of(const player_body *body, int link, double strength_n_m) {
    return strength_n_m > 0 ? min_of(skeleton_muscle_torque(body->skeleton, link - 1) / strength_n_m, 1) : 0;
}

double trunk_effort(const player_body *body) {
    double most = 0;
    for (int link = LINK_SPINE; link < TRUNK_LINK_COUNT; link++)
        most = max_of(most, effort_of(body, link, trunk_strength(body, link)));
    return most;
}

double arm_effort(const player_body *body, const arm_state *arm, int side) {
    return max_of(effort_of(body, LINK_UPPER_ARM + side, arm->strengths_n_m[ARM_UPPER]),
                  effort_of(body, LINK_FOREARM + side, arm->strengths_n_m[ARM_FORE]));
}
