/* When a hold begins and ends. */
#include "player/sense/surroundings.h"

#define SQUEEZE_AT 0.55
#define RELEASE_AT 0.4
#define LOOSE_BELOW 0.8
/* People close the hand a little before it gets there. */
#define CLOSING_S 0.15
/* What has not come by then is stuck. */
#define LONGEST_DRAW_S 3.0

static uint64_t arm_bits(int side) {
    uint64_t bits = 0;
    for (arm_part part = 0; part < ARM_PART_COUNT; part++)
        bits |= UINT64_C(1) << arm_link(part, side);
    return bits;
}

/* Unless the tuning says otherwise, what is carried passes through its carrier, who could fight against it. */
static void set_passage(const player_body *body, const hold *held, int side) {
    uint64_t bits = held->is_anchored ? UINT64_C(1) << (LINK_HAND + side)
                    : held->is_solid  ? arm_bits(side) | UINT64_C(1) << SKELETON_SIDE_COLLIDER_BIT
                                      : UINT64_MAX;
    skeleton_ignore_body(body->skeleton, side, held->body, bits);
}

/* Made solid while it overlaps the body, a thing would be fired out of it. */
static void update_passage(const player_body *body, grasp_state *grasp, int side, bool collides) {
    hold *held = &grasp->hands[side].held;
    uint64_t holding = arm_bits(side) | (holds_with_both_hands(grasp) ? arm_bits(1 - side) : 0);
    held->is_solid = collides && !held->is_anchored && !held->is_drawing_in &&
                     (held->is_solid || !touches_links(body, held->body, ~holding));
    set_passage(body, held, side);
    if (held->is_solid)
        stop_passing_through(body, grasp, held->body);
}

static void raise_hand_event(const player_body *body, snw_event_kind kind, int side, snw_body_id thing, double value) {
    world_raise_event(body->world, (snw_event){.kind = kind,
                                               .body = skeleton_link_body(body->skeleton, LINK_HAND + side),
                                               .other = thing,
                                               .point_m = physical_palm(body, side).position,
                                               .value = value});
}

void begin_hold(const player_body *body, grasp_state *grasp, int side, const hold *chosen) {
    hold *held = &grasp->hands[side].held;
    *held = *chosen;
    held->is_second = holds_with_both_hands(grasp);
    world_count_holders(body->world, held->body.slot, 1);
    set_passage(body, held, side);
    raise_hand_event(body, SNW_EVENT_GRAB, side, held->body, held->grip_index);
}

void end_hold(const player_body *body, grasp_state *grasp, int side, snw_release_cause cause) {
    hold *held = &grasp->hands[side].held;
    if (!is_a_body(held->body))
        return;
    bool lives = world_find_body(body->world, held->body) != NULL;
    if (lives)
        world_count_holders(body->world, held->body.slot, -1);
    if (lives && !held->is_anchored)
        let_pass_through(body, grasp, held->body);
    raise_hand_event(body, SNW_EVENT_RELEASE, side, held->body, cause);
    *held = (hold){0};
    grasp->hands[1 - side].held.is_second = grasp->hands[1 - side].held.is_solid = false;
    grasp->hands[side].must_open = cause == SNW_RELEASE_BY_CODE || cause == SNW_RELEASE_BROKE;
    skeleton_ignore_body(body->skeleton, side, held->body, 0);
    switch_weld_off(body, side);
}

/* Of two hands that could both slide, the first stays, or the thing would fall through them. */
static bool may_slide(const grasp_state *grasp, int side, double squeeze) {
    const hold *held = &grasp->hands[side].held, *other = &grasp->hands[1 - side].held;
    bool is_kept_by_other =
        holds_with_both_hands(grasp) && !held->is_anchored && (held->is_second || !other->grip.slides);
    return held->grip.slides && (is_kept_by_other || (grasp->hands[side].is_squeezing && squeeze < LOOSE_BELOW));
}

void note_denied_walk(grasp_state *grasp, snw_vec3 wanted_m_s, snw_vec3 actual_m_s, double step_s) {
    snw_vec3 way = snw_normalize_or(wanted_m_s, VEC3_ZERO);
    double speed = snw_length(wanted_m_s), short_by = snw_clamp(speed - snw_dot(actual_m_s, way), -speed, speed);
    for (int side = 0; side < 2; side++) {
        hold *held = &grasp->hands[side].held;
        held->denied_m = held->is_anchored ? snw_add_scaled(held->denied_m, way, short_by * step_s) : VEC3_ZERO;
    }
}

static bool has_broken(const player_body *body, const hold *held, int side, snw_vec3 tracked, double most_m) {
    double off_m = max_of(snw_distance(physical_palm(body, side).position, tracked), snw_length(held->denied_m));
    return !held->is_locked &&
           ((held->is_drawing_in && held->age_s > LONGEST_DRAW_S) || (most_m > 0 && off_m > most_m));
}

void update_hand(const player_body *body, grasp_state *grasp, const grab_rules *rules, int side, double squeeze,
                 snw_vec3 tracked) {
    hand_state *hand = &grasp->hands[side];
    hold *held = &hand->held;
    hand->is_squeezing = squeeze > (hand->is_squeezing ? RELEASE_AT : SQUEEZE_AT);
    hand->closed_s = hand->is_squeezing ? hand->closed_s + body->step_s : 0;
    hand->must_open &= hand->is_squeezing;
    bool is_closing = hand->closed_s <= max_of(CLOSING_S, body->step_s);
    if (hand->is_squeezing && !hand->must_open && !is_a_body(held->body) &&
        (is_closing || !rules->tuning->grabs_only_when_closing)) {
        hold chosen = choose_hold(body, grasp, rules, side, is_closing);
        if (is_a_body(chosen.body))
            begin_hold(body, grasp, side, &chosen);
    }
    if (!is_a_body(held->body))
        return;
    held->age_s += body->step_s;
    /* A dagger is a hold on the wall for just as long as it sticks in it. */
    if (world_find_body(body->world, held->body))
        held->is_anchored = is_immovable(body, held->body);
    held->awaits_squeeze &= !hand->is_squeezing;
    if (!hand->is_squeezing && !held->is_locked && !held->awaits_squeeze)
        end_hold(body, grasp, side, SNW_RELEASE_OPENED);
    else if (has_broken(body, held, side, tracked, rules->tuning->break_distance_m))
        end_hold(body, grasp, side, SNW_RELEASE_BROKE);
    else if (!world_find_body(body->world, held->body) || !weld_hold(body, held, side, may_slide(grasp, side, squeeze)))
        end_hold(body, grasp, side, SNW_RELEASE_LOST);
    else
        update_passage(body, grasp, side, rules->tuning->held_things_collide);
}
