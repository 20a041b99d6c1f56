/* Lifting, throwing and climbing. */
#include "scenario_tables.h"

/* clang-format off */
#define STAND(z) BOX("stand", {0.1, 0.96, 0.1}, .centre_m = {0.2, 0.48, z})
#define WEIGHT(z) BOX("weight", {0.1, 0.1, 0.1}, .centre_m = {0.2, 1.01, z}, .mass_kg = 12)
#define TAKE_WEIGHT AT(0, 0, RIGHT, 0.28, 1.03, -0.3), AT(0.3, 0, GRIPS, 0, 1, 0)
#define TABLE BOX("table", {1.2, 0.05, 0.7}, .centre_m = {0, 0.725, -0.55})
#define ANVIL(z) BOX("anvil", {0.3, 0.16, 0.14}, .centre_m = {0, 0.83, z}, .mass_kg = 50)
#define BAR {OBSTACLE_BAR, "bar", {1.4, 0.036, 0.036}, .centre_m = {0, 2.08, -0.14}}
#define LEDGE BOX("ledge", {2, 0.9, 3}, .centre_m = {0, 0.45, -1.68})
#define LEAN_OVER_LEDGE AT(0, 0, HANDS, 0.22, 1.05, -0.25), AT(0, 0, PALMS, 1.4, 0, 0), \
    AT(0.2, 0.6, HEAD, 0, 1.42, -0.25), AT(0.2, 0.6, LOOK, 0.4, 0, 0), AT(0.2, 0.6, HANDS, 0.22, 0.925, -0.3)

/* One hand draws back while the other dips under the bars, and comes up closed, so that it catches the next. */
#define SWING(start, holding, sign, reaching, left_grip, right_grip) \
    EVERY(2.4, 3, start, 0, GRIPS, left_grip, right_grip, 0), EVERY(2.4, 3, start, 0.8, holding, (sign) * 0.12, 1.7, 0.15), \
    EVERY(2.4, 3, start, 0.25, reaching, (sign) * -0.12, 1.55, 0.05), EVERY(2.4, 3, (start) + 0.25, 0.3, reaching, (sign) * -0.12, 1.6, -0.1), \
    EVERY(2.4, 3, (start) + 0.55, 0.3, reaching, (sign) * -0.12, 1.78, -0.1), EVERY(2.4, 3, (start) + 0.6, 0, GRIPS, 1, 1, 0)
#define REACH_UP(start, hand, sign, left_grip, right_grip) \
    EVERY(2, 4, start, 0, GRIPS, left_grip, right_grip, 0), EVERY(2, 4, start, 0.17, hand, (sign) * 0.2, 1.75, -0.19), \
    EVERY(2, 4, (start) + 0.17, 0.18, hand, (sign) * 0.2, 2, -0.29), EVERY(2, 4, (start) + 0.35, 0, GRIPS, 1, 1, 0)

const scenario HAND_SCENARIOS[] = {
    {"hold-close", "holds 12 kg close to the body", 4,
     MOVES(TAKE_WEIGHT, AT(0.5, 1, RIGHT, 0.26, 1.2, -0.2)), OBSTACLES(STAND(-0.3), WEIGHT(-0.3))},
    {"hold-out", "holds 12 kg at arm's length, where it sags", 5,
     MOVES(TAKE_WEIGHT, AT(0.5, 0.8, RIGHT, 0.26, 1.3, -0.2), AT(1.3, 1, RIGHT, 0.2, 1.42, -0.53)),
     OBSTACLES(STAND(-0.3), WEIGHT(-0.3))},
    {"carry", "walks and snap-turns with a brick in its hand", 6,
     MOVES(TAKE_WEIGHT, AT(0.5, 0.6, RIGHT, 0.24, 1.25, -0.25), AT(1.2, 0, STICK, -1, 0, 0), AT(3.5, 0, STICK, -1, 0, 1),
           AT(3.7, 0, STICK, -1, 0, 0), AT(5, 0, STICK, 0, 0, 0)),
     OBSTACLES(STAND(-0.3), BOX("brick", {0.1, 0.1, 0.1}, .centre_m = {0.2, 1.01, -0.3}, .mass_kg = 2.5))},
    {"throw", "throws a ball", 3,
     MOVES(TAKE_WEIGHT, AT(0.5, 0.7, RIGHT, 0.32, 1.3, 0), AT(1.4, 0.25, RIGHT, 0.25, 1.6, -0.45), AT(1.52, 0, GRIPS, 0, 0, 0)),
     OBSTACLES(STAND(-0.3), {OBSTACLE_BALL, "ball", {0.1, 0.1, 0.1}, {0.215, 1.01, -0.3}, .mass_kg = 0.4})},
    {"anvil-one-hand", "fails to lift a 50 kg anvil with one outstretched hand", 4,
     MOVES(AT(0, 0, HEAD, 0, 1.45, -0.1), AT(0, 0, HANDS, 0.2, 1.1, -0.3), AT(0.1, 0.5, RIGHT, 0.05, 0.94, -0.48),
           AT(0.8, 0, GRIPS, 0, 1, 0), AT(1, 1, RIGHT, 0.1, 1.3, -0.58)), OBSTACLES(TABLE, ANVIL(-0.52))},
    {"anvil-two-hands", "pulls at the anvil with both hands, calmly", 5,
     MOVES(AT(0, 0, HEAD, 0, 1.45, -0.1), AT(0, 0, HANDS, 0.25, 1.1, -0.3), AT(0.1, 0.5, HANDS, 0.18, 0.87, -0.4),
           AT(0.8, 0, GRIPS, 1, 1, 0), AT(1, 1, HANDS, 0.18, 1.15, -0.4)), OBSTACLES(TABLE, ANVIL(-0.42))},
    {"plank", "stands on a plank and pulls it up, and does not fly", 6,
     MOVES(AT(0, 0, HEAD, 0, 1.678, 0), AT(0.3, 1, HEAD, 0, 0.55, -0.45), AT(0.3, 1, HANDS, 0.12, 0.03, -0.4),
           AT(1.6, 0, GRIPS, 1, 1, 0), AT(1.8, 1, HANDS, 0.15, 0.5, -0.35)),
     OBSTACLES(BOX("plank", {0.4, 0.04, 2}, .centre_m = {0, 0.02, 0}, .mass_kg = 8))},
    {"pull-up", "pulls up on a bar with both hands", 5,
     MOVES(AT(0, 0, HANDS, 0.25, 1.8, -0.14), AT(0.1, 0.4, HANDS, 0.25, 2.06, -0.14), AT(0.6, 0, GRIPS, 1, 1, 0),
           AT(0.8, 1.5, HANDS, 0.25, 1.38, -0.14)), OBSTACLES(BAR)},
    {"pull-up-one-hand", "fails to pull up with one hand", 5,
     MOVES(AT(0, 0, RIGHT, 0.25, 1.8, -0.14), AT(0.1, 0.4, RIGHT, 0.25, 2.06, -0.14), AT(0.6, 0, GRIPS, 0, 1, 0),
           AT(0.8, 1.5, RIGHT, 0.25, 1.38, -0.14)), OBSTACLES(BAR)},
    {"snatch-one-hand", "fails to snatch itself up on one straight arm", 3,
     MOVES(AT(0, 0, RIGHT, 0.2, 1.8, -0.1), AT(0.1, 0.4, RIGHT, 0.2, 2.12, -0.1), AT(0.6, 0, GRIPS, 0, 1, 0),
           AT(0.8, 0.3, RIGHT, 0.2, 1.37, -0.1)),
     OBSTACLES({OBSTACLE_BAR, "bar", {1.4, 0.036, 0.036}, .centre_m = {0, 2.14, -0.1}})},
    {"mantle", "presses down on a 0.9 m ledge with both hands, and stands on it", 6,
     MOVES(LEAN_OVER_LEDGE, AT(1, 0, GRIPS, 1, 1, 0), AT(1.2, 1, HEAD, 0, 1.638, -0.25), AT(1.2, 1, HANDS, 0.22, 0.75, -0.2),
           AT(2, 0, STICK, 0, 0.6, 0), AT(3.2, 0, GRIPS, 0, 0, 0), AT(3.2, 0.5, HANDS, 0.23, 0.95, -0.35), AT(3.8, 0, STICK, 0, 0, 0)),
     OBSTACLES(LEDGE)},
    {"mantle-in-one-stroke", "mantles by sweeping both hands down and back to its sides, with no stick", 6,
     MOVES(LEAN_OVER_LEDGE, AT(1, 0, GRIPS, 1, 1, 0), AT(1.2, 1.2, HEAD, 0, 1.5, -0.25), AT(1.2, 1.2, HANDS, 0.22, 0.7, -0.05),
           AT(3.2, 0, GRIPS, 0, 0, 0), AT(3.2, 0.8, HANDS, 0.23, 1.05, -0.4), AT(3.2, 1, HEAD, 0, 1.638, -0.25)),
     OBSTACLES(LEDGE)},
    {"lock-off", "pulls up a little, lets go with one hand, and holds on with the other", 6,
     MOVES(AT(0, 0, HANDS, 0.15, 1.8, -0.14), AT(0.1, 0.4, HANDS, 0.15, 2.08, -0.1), AT(0.6, 0, GRIPS, 1, 1, 0),
           AT(0.7, 0.9, HEAD, 0, 1.3, 0), AT(0.7, 0.9, HANDS, 0.15, 1.55, -0.05), AT(2.5, 0, GRIPS, 1, 0, 0)),
     OBSTACLES({OBSTACLE_BAR, "bar", {1.6, 0.036, 0.036}, .centre_m = {0, 2.08, -0.1}})},
    {"mantle-one-hand", "fails to mantle with one hand", 6,
     MOVES(LEAN_OVER_LEDGE, AT(0.8, 0.3, LEFT, -0.25, 1.25, -0.3), AT(1, 0, GRIPS, 0, 1, 0), AT(1.2, 1, HEAD, 0, 1.638, -0.25),
           AT(1.2, 1, RIGHT, 0.22, 0.75, -0.2), AT(2, 0, STICK, 0, 0.6, 0), AT(3.2, 0, GRIPS, 0, 0, 0),
           AT(3.2, 0.5, RIGHT, 0.23, 1.2, -0.35), AT(3.8, 0, STICK, 0, 0, 0)), OBSTACLES(LEDGE)},
    {"monkey-bars", "goes hand over hand along monkey bars", 9,
     MOVES(AT(0, 0, HANDS, 0.12, 1.8, -0.14), AT(0.1, 0.4, HANDS, 0.12, 2.08, -0.1), AT(0.6, 0, GRIPS, 1, 1, 0),
           AT(0.7, 0.7, HEAD, 0, 1.3, 0), AT(0.7, 0.7, HANDS, 0.12, 1.7, -0.05),
           SWING(1.6, LEFT, -1, RIGHT, 1, 0), SWING(2.8, RIGHT, 1, LEFT, 0, 1)),
     OBSTACLES({OBSTACLE_BAR, "bars", {1.6, 0.036, 0.036}, {0, 2.08, -0.1}, .repeats = 9, .spacing_m = {0, 0, -0.25}})},
    {"wall-climb", "climbs a wall hand over hand", 9,
     MOVES(AT(0, 0, HANDS, 0.2, 2, -0.15), AT(0.1, 0.3, HANDS, 0.2, 2, -0.29), AT(0.5, 0, GRIPS, 1, 1, 0),
           EVERY(2, 4, 0.7, 0.9, HANDS, 0.2, 1.5, -0.29), REACH_UP(1.7, RIGHT, 1, 1, 0), REACH_UP(2.2, LEFT, -1, 0, 1)),
     OBSTACLES(BOX("wall", {3, 6, 0.5}, .centre_m = {0, 3, -0.55}))},
    {"shove", "shoves a wall, and is moved back", 3,
     MOVES(AT(0, 0, HANDS, 0.2, 1.35, -0.15), AT(0.3, 0.8, HANDS, 0.2, 1.35, -0.52)),
     OBSTACLES(BOX("wall", {3, 3, 0.5}, .centre_m = {0, 1.5, -0.52}))},
    {"reach-over", "leans over a ledge that holds its hips back, and still reaches", 3,
     MOVES(AT(0, 0, HANDS, 0.2, 1.2, -0.15), AT(0.3, 1, HEAD, 0, 1.638, -0.28), AT(0.3, 1, HANDS, 0.2, 1.2, -0.56)), OBSTACLES(LEDGE)},
    {"seated-table", "sits with its chest in a table, and pulls at the anvil with both hands", 7, .seated = true,
     MOVES(AT(0, 0, HEAD, 0, 1.01, -0.05), AT(0, 0, HANDS, 0.25, 0.88, -0.3), AT(0.3, 1, HEAD, 0, 1.01, -0.3),
           AT(2, 0.5, HANDS, 0.18, 0.85, -0.48), AT(2.7, 0, GRIPS, 1, 1, 0), AT(3, 1, HANDS, 0.18, 1.05, -0.48)),
     OBSTACLES(TABLE, ANVIL(-0.5), BOX("mug", {0.08, 0.1, 0.08}, .centre_m = {0.45, 0.8, -0.75}, .mass_kg = 0.3))},
    {"swim", "floats, and swims by its hands", 12,
     MOVES(AT(0, 0, HANDS, 0.15, 1.2, -0.2), EVERY(1.6, 5, 4, 1.1, HANDS, 0.15, 1.2, -0.45), EVERY(1.6, 5, 4, 0.2, PALMS, 0, 0, 0),
           EVERY(1.6, 5, 5.1, 0.4, HANDS, 0.35, 0.98, 0.2), EVERY(1.6, 5, 5, 0.15, PALMS, 1.5, 0, 0)),
     OBSTACLES({OBSTACLE_WATER, "pool", {8, 2.2, 24}, .centre_m = {0, 1.1, -9}})},
    {0}};
/* clang-format on */
