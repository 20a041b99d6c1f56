/* Taking hold: a weld from the palm, solved with the body, so that weight and reaction are honest. */
#include "humanoid/anthropometry.h"
#include "player/player.h"

#define GRAB_REACH_M 0.05
#define SQUEEZE_AT 0.55
#define RELEASE_AT 0.4
/* The share of its error that a weld closes in a tick, and the fastest that it may. */
#define WELD_SHARE 0.5
#define WELD_TOP_SPEED 3.0
/* Several times what an arm can give, yet finite: a hand that is welded and also pushed out of a wall must yield. */
#define GRIP_FORCE_N 3000.0
#define WELD_DAMPING_N_S_M 1e6
/* Round something immovable the hand slips at this torque, above the guide's, before the wrist would lock the arm. */
#define ANCHORED_TORQUE_N_M 30.0
#define SLIP_AFTER_RAD 0.01
/* A hold this far from the palm was teleported away. */
#define TORN_AT_M 0.25
enum { MOST_NEARBY = 8 };

/* What is carried passes through its carrier, who could otherwise fight himself with it. */
static uint64_t links_passing_through(const player *self, int side) {
    return self->hands[side].is_anchored ? UINT64_C(1) << (LINK_HAND + side) : UINT64_MAX;
}

static bool accept_grabbable(void *world, snw_body_id body, uint64_t user_data) {
    (void)user_data;
    return world_body_at(world, body.slot)->grabbable;
}

/* A prop in reach wins over the table that it lies on. */
static void take_hold(player *self, int side) {
    hand_state *hand = &self->hands[side];
    snw_pose palm = physical_palm(self, side);
    snw_filter filter = world_probe_filter(self->character, SNW_SKIP_WALKERS);
    filter.accept = accept_grabbable;
    filter.context = self->world;
    snw_hit hits[MOST_NEARBY];
    size_t count = snw_find_near(self->world, palm.position, GRAB_REACH_M, &filter, hits, MOST_NEARBY);
    for (size_t k = 0; k < count; k++) {
        bool is_anchor = is_immovable(self, hits[k].body);
        if (is_a_body(hand->held) && (is_anchor || !hand->is_anchored))
            continue;
        hand->held = hits[k].body;
        hand->is_anchored = is_anchor;
        hand->grip = snw_pose_mul(snw_pose_inverse(world_body_pose(self->world, hand->held.slot)), palm);
        skeleton_ignore_body(self->skeleton, side, hand->held, links_passing_through(self, side));
    }
}

void release_grip(player *self, int side) {
    hand_state *hand = &self->hands[side];
    if (world_find_body(self->world, hand->held) && !hand->is_anchored)
        let_pass_through(self, hand->held);
    hand->held = (snw_body_id){0};
    hand->is_anchored = false;
    skeleton_ignore_body(self->skeleton, side, hand->held, 0);
    skeleton_set_drive(self->skeleton, DRIVE_GRIP + side, NULL);
    skeleton_set_drive(self->skeleton, DRIVE_GRIP_TURN + side, NULL);
}

static bool keep_hold(player *self, int side) {
    hand_state *hand = &self->hands[side];
    if (!world_find_body(self->world, hand->held))
        return false;
    snw_pose held = world_body_pose(self->world, hand->held.slot), palm = physical_palm(self, side);
    snw_pose hold = snw_pose_mul(held, hand->grip);
    snw_vec3 gap = snw_sub(hold.position, palm.position), turn = snw_rotation_between(palm.rotation, hold.rotation);
    if (snw_length(gap) > TORN_AT_M)
        return false;
    if (hand->is_anchored && snw_length(turn) > SLIP_AFTER_RAD) {
        turn = vec3_limit(turn, SLIP_AFTER_RAD);
        hand->grip.rotation =
            snw_quat_mul(snw_quat_inverse(held.rotation), snw_quat_mul(snw_quat_from_vector(turn), palm.rotation));
    }
    skeleton_drive weld = {.link = LINK_HAND + side,
                           .other = hand->held,
                           .point = palm.position,
                           .other_point = palm.position,
                           .velocity = vec3_limit(snw_scale(gap, WELD_SHARE / self->step_s), WELD_TOP_SPEED),
                           .lateral_most = GRIP_FORCE_N * max_of(self->force_scale, self->mass_kg / REFERENCE_MASS_KG),
                           .lateral_damping = WELD_DAMPING_N_S_M};
    skeleton_set_drive(self->skeleton, DRIVE_GRIP + side, &weld);
    weld.is_angular = true;
    weld.lateral_damping = 0;
    weld.velocity = vec3_limit(snw_scale(turn, WELD_SHARE / self->step_s), WELD_TOP_SPEED);
    weld.lateral_most = hand->is_anchored ? ANCHORED_TORQUE_N_M * self->torque_scale : INFINITY;
    skeleton_set_drive(self->skeleton, DRIVE_GRIP_TURN + side, &weld);
    return true;
}

void update_grip(player *self, int side) {
    hand_state *hand = &self->hands[side];
    hand->is_squeezing = self->input.grips[side] > (hand->is_squeezing ? RELEASE_AT : SQUEEZE_AT);
    if (hand->is_squeezing && !is_a_body(hand->held))
        take_hold(self, side);
    if (is_a_body(hand->held) && !(hand->is_squeezing && keep_hold(self, side)))
        release_grip(self, side);
}
