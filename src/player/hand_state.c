#include "sinew/player.h"

#include "base/def.h"
#include "base/error.h"

snw_status snw_get_player_hand(const snw_world *world, snw_player_id player, snw_side side, snw_hand_state *out_state,
                               size_t size, snw_error *error) {
    snw_player_info whole;
    RETURN_IF_FAILED(snw_get_player(world, player, &whole, sizeof whole, error));
    if (!out_state || (side != SNW_LEFT && side != SNW_RIGHT))
        return error_set(error, SNW_BAD_ARGUMENT, "out_state is NULL, or the side is neither left nor right");
    snw_hand_state state = {.info = whole.hands[side]};
    snw_body_info bone; /* a spectator has none */
    if (snw_get_body(world, state.info.body, &bone, sizeof bone, NULL) == SNW_OK)
        state.velocity_m_s = bone.velocity_m_s;
    def_write_result(out_state, size, &state, sizeof state);
    return SNW_OK;
}
