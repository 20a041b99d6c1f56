/* What the game asks of a player's hands, between frames. */
#include "base/def.h"
#include "player/player.h"

static snw_status find_hand(const snw_world *world, snw_player_id id, snw_side side, player **out_player,
                            snw_error *error) {
    RETURN_IF_FAILED(find_player(world, id, out_player, error));
    return side == SNW_LEFT || side == SNW_RIGHT
               ? SNW_OK
               : error_set(error, SNW_BAD_ARGUMENT, "the side is neither left nor right");
}

snw_status snw_grab(snw_world *world, snw_player_id id, snw_side side, snw_body_id thing, int32_t grip, uint32_t flags,
                    snw_error *error) {
    player *self;
    RETURN_IF_FAILED(find_hand(world, id, side, &self, error));
    const player_body *body = &self->body;
    grasp_state *grasp = &self->state.grasp;
    const world_body *found = world_find_body(world, thing);
    if (!found)
        return error_set(error, SNW_STALE_ID, "the body's id is stale or zero");
    if (!body->skeleton)
        return error_set(error, SNW_BAD_ARGUMENT, "'%s' is a spectator, and has no hands", self->name);
    if (flags & ~(uint32_t)(SNW_GRAB_AT_ONCE | SNW_GRAB_LOCKED))
        return error_set(error, SNW_BAD_ARGUMENT, "flags is %u, which has bits that this release does not know", flags);
    const char *name = world_body_name(world, thing.slot);
    if (found->character == body->character || (found->is_link && found->owner != WORLD_SYSTEM_SKELETON))
        return error_set(error, SNW_BAD_ARGUMENT, "'%s' is a walker or the player's own, and cannot be held", name);
    hold chosen = hold_on(body, grasp, self->items, side, thing, grip);
    if (!is_a_body(chosen.body))
        return error_set(error, SNW_BAD_ARGUMENT, "'%s' has no grip %d", name, grip);
    end_hold(body, grasp, side, SNW_RELEASE_BY_CODE);
    chosen.is_locked = flags & SNW_GRAB_LOCKED;
    chosen.awaits_squeeze = true;
    /* Otherwise a host's next report would put it back where it was. */
    if (found->motion == SNW_DYNAMIC)
        world_note_adopted(world, thing.slot);
    begin_hold(body, grasp, side, &chosen);
    if (flags & SNW_GRAB_AT_ONCE && !holds_with_both_hands(grasp))
        bring_to_hand(self, side);
    return SNW_OK;
}

snw_status snw_release(snw_world *world, snw_player_id id, snw_side side, snw_error *error) {
    player *self;
    RETURN_IF_FAILED(find_hand(world, id, side, &self, error));
    end_hold(&self->body, &self->state.grasp, side, SNW_RELEASE_BY_CODE);
    return SNW_OK;
}

snw_status snw_set_grab_filter(snw_world *world, snw_player_id id, snw_grab_filter *filter, void *context,
                               snw_error *error) {
    player *self;
    RETURN_IF_FAILED(find_player(world, id, &self, error));
    self->grab_filter = filter;
    self->grab_context = context;
    return SNW_OK;
}

snw_status snw_get_player_hand(const snw_world *world, snw_player_id id, snw_side side, snw_hand_state *out_state,
                               size_t size, snw_error *error) {
    player *self;
    snw_player_info whole;
    RETURN_IF_FAILED(find_hand(world, id, side, &self, error));
    if (!out_state)
        return error_set(error, SNW_BAD_ARGUMENT, "out_state is NULL");
    snw_get_player(world, id, &whole, sizeof whole, NULL);
    const grasp_state *grasp = &self->state.grasp;
    const hold *held = &grasp->hands[side].held;
    snw_hand_state state = {.info = whole.hands[side],
                            .grip = is_a_body(held->body) ? held->grip_index : SNW_NO_GRIP,
                            .drawing_in = held->is_drawing_in};
    if (self->body.skeleton) {
        grab_rules rules = grab_rules_of(self);
        state.velocity_m_s = skeleton_link_motion(self->body.skeleton, LINK_HAND + (int)side).velocity;
        if (!is_a_body(held->body))
            state.in_reach = choose_hold(&self->body, grasp, &rules, side, true).body;
    }
    def_write_result(out_state, size, &state, sizeof state);
    return SNW_OK;
}
