/* Following a remote player, whose own world has already decided how its body is borne. */
#include "player/modes/modes.h"

mode_plan plan_following(mode_state *state, const ground_state *ground, snw_player_mode mode) {
    *state = (mode_state){.mode = mode};
    bool is_down = mode == SNW_PLAYER_STANDING || mode == SNW_PLAYER_CRAWLING || mode == SNW_PLAYER_SEATED;
    return (mode_plan){.mode = mode,
                       .stands = is_down && ground->is_grounded,
                       .is_carried = true,
                       .legs_back = mode == SNW_PLAYER_MANTLING,
                       .hand_freedoms = {1, 1},
                       .hands_slide = true};
}
