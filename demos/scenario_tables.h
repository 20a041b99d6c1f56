/* Shorthand for the tables of scenarios. */
#ifndef SINEW_SCENES_SCENARIO_TABLES_H
#define SINEW_SCENES_SCENARIO_TABLES_H

#include "scenario.h"
#include "sinew/math.h"

#define MOVES(...) .moves = ((const scenario_move[]){__VA_ARGS__, {.channel = MOVE_END}})
#define OBSTACLES(...) .obstacles = ((const obstacle[]){__VA_ARGS__, {.kind = OBSTACLE_END}})
/* From a time, for a time, a channel goes to a value; and the same again and again. */
#define AT(start, duration, what, x, y, z)                                                                             \
    {                                                                                                                  \
        .start_s = (start), .duration_s = (duration), .channel = MOVE_##what, .to = { x, y, z }                        \
    }
#define EVERY(period, times, start, duration, what, x, y, z)                                                           \
    { start, duration, MOVE_##what, {x, y, z}, (times)-1, period }
#define BOX(label, ...)                                                                                                \
    { .kind = OBSTACLE_BOX, .name = (label), .size_m = __VA_ARGS__ }

#endif
