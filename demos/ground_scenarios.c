/* Walking, crawling and meeting walls. */
#include "scenario_tables.h"

/* clang-format off */
#define WALK(until) AT(0.3, 0, STICK, 0, 1, 0), AT(until, 0, STICK, 0, 0, 0)
#define BLOCK(height) BOX("block", {3, height, 6}, .centre_m = {0, (height) / 2, -4.5})
/* Ten metres long, with its top surface leaving the floor at z = -1.5. */
#define RAMP(degrees, sine, cosine) BOX("ramp", {3, 0.2, 10}, .pitch_rad = (degrees) * SNW_DEGREE, \
    .centre_m = {0, 5 * (sine) - 0.1 * (cosine), -1.5 - 5 * (cosine) - 0.1 * (sine)})
#define GET_DOWN AT(0.2, 1.2, HEAD, 0, 0.42, -0.4), AT(0.2, 1.2, LOOK, 0.3, 0, 0), AT(0.2, 1.2, HANDS, 0.25, 0.1, -0.6)

const scenario GROUND_SCENARIOS[] = {
    {"walk", "walks by stick, then stops", 4, MOVES(WALK(2.8))},
    {"turn", "snap-turns twice", 3,
     MOVES(AT(0, 0, HANDS, 0.2, 1.3, -0.4), EVERY(1, 2, 0.5, 0, STICK, 0, 0, 1), EVERY(1, 2, 1, 0, STICK, 0, 0, 0))},
    {"step", "walks up a step of 0.35 m", 3.5, MOVES(WALK(2.3)), OBSTACLES(BLOCK(0.35))},
    {"knee-block", "is stopped by something knee high", 3.5, MOVES(WALK(2.3)), OBSTACLES(BLOCK(0.45))},
    {"table-block", "is stopped by a table", 3.5, MOVES(WALK(2.3)),
     OBSTACLES(BOX("table", {3, 0.04, 2}, .centre_m = {0, 0.73, -2.5}))},
    {"stairs", "climbs stairs to 1 m, and walks off the far end", 6, MOVES(WALK(4)),
     OBSTACLES(BOX("stairs", {2, 0.2, 2.5}, .centre_m = {0, 0.1, -2.75}, .repeats = 4, .spacing_m = {0, 0.2, -0.3}))},
    {"ramp", "walks up a slope of 35 degrees", 4.5, MOVES(WALK(3)), OBSTACLES(RAMP(35, 0.573576, 0.819152))},
    {"steep-ramp", "fails to walk up a slope of 40 degrees", 6, MOVES(WALK(4)), OBSTACLES(RAMP(40, 0.642788, 0.766044))},
    {"crate", "stands on a crate of 2 kg", 4, MOVES(AT(0, 0, HANDS, 0.2, 1.2, -0.3)),
     OBSTACLES(BOX("crate", {0.5, 0.3, 0.5}, .centre_m = {0, 0.15, 0.05}, .mass_kg = 2))},
    {"platform", "is carried by a moving platform", 4, MOVES(AT(0, 0, HANDS, 0.2, 1.2, -0.3)),
     OBSTACLES(BOX("platform", {2, 0.1, 2}, .centre_m = {0, 0.06, 0}, .velocity_m_s = {0.8, 0.3, 0}))},
    {"tunnel", "crawls through a tunnel 0.6 m high", 8, MOVES(GET_DOWN, AT(1.6, 0, STICK, 0, 0.5, 0), AT(6.5, 0, STICK, 0, 0, 0)),
     OBSTACLES(BOX("roof", {1.2, 0.1, 2}, .centre_m = {0, 0.65, -2.5}),
               BOX("walls", {0.1, 0.6, 2}, .centre_m = {-0.55, 0.3, -2.5}, .repeats = 1, .spacing_m = {1.1, 0, 0}))},
    {"under-table", "stands up under a table, crawls on, and rises beyond it", 10,
     MOVES(GET_DOWN, AT(1.6, 0, STICK, 0, 0.5, 0), AT(3, 0, STICK, 0, 0, 0), AT(3.3, 1.2, HEAD, 0, 1.638, -0.4),
           AT(3.3, 1.2, HANDS, 0.22, 0.92, -0.45), AT(5, 0, STICK, 0, 0.5, 0), AT(8.5, 0, STICK, 0, 0, 0)),
     OBSTACLES(BOX("table", {1.6, 0.04, 1.6}, .centre_m = {0, 0.745, -1.8}))},
    {"wall-stick", "walks into a wall by stick", 3.5, MOVES(WALK(2.8)), OBSTACLES(BOX("wall", {6, 3, 0.05}, .centre_m = {0, 1.5, -2.025}))},
    {"wall-walk", "really walks through where a wall is", 4,
     MOVES(AT(0.3, 2.5, HEAD, 0, 1.638, -1.5), AT(0.3, 2.5, HANDS, 0.23, 0.9, -1.45)),
     OBSTACLES(BOX("wall", {6, 3, 0.05}, .centre_m = {0, 1.5, -0.625}))},
    {0}};
/* clang-format on */
