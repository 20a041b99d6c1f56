/* What a game adds, at the playground's stations: items with grips, fists, pulling from afar, and jumps. */
#include "scenario_tables.h"

/* clang-format off */
const scenario GAME_SCENARIOS[] = {
    {"sword", "takes a sword by its grip from 7 cm away, and swings it", 4, .place = "sword",
     MOVES(AT(0, 0, RIGHT, 0.26, 1.13, -0.33), AT(0.5, 0, GRIPS, 0, 1, 0), AT(1.2, 0.5, RIGHT, 0.25, 1.6, -0.25),
           AT(2, 0.35, RIGHT, -0.05, 1.3, -0.45), AT(2.6, 0.6, RIGHT, 0.25, 1.3, -0.35))},
    {"spear", "takes a spear in both hands, and thrusts it through the front one", 5, .place = "spear",
     MOVES(AT(0, 0, RIGHT, 0.2, 1.05, 0.05), AT(0, 0, LEFT, 0.14, 1.08, -0.36), AT(0, 0, WRISTS, -0.7, 0, 0), AT(0.3, 0, GRIPS, 0, 1, 0),
           AT(0.7, 0, GRIPS, 1, 1, 0), AT(1.1, 0.6, RIGHT, 0.22, 1.12, 0.08), AT(1.1, 0.6, LEFT, 0.05, 1.22, -0.38),
           AT(2.2, 0.7, RIGHT, 0.123, 1.177, -0.182), AT(3.5, 0.7, RIGHT, 0.22, 1.12, 0.08))},
    {"pull", "points at the sword from 2 m, and closes its hand", 3, .place = "pull", .aids.pulls = true,
     MOVES(AT(0, 0, RIGHT, 0.2, 1.22, -0.35), AT(0.5, 0, GRIPS, 0, 1, 0))},
    {"punch", "punches a figure with a closed fist", 3, .place = "punch", .aids.fists = true,
     MOVES(AT(0, 0, HANDS, 0.15, 1.35, -0.12), AT(0.2, 0, GRIPS, 1, 1, 0), AT(1, 0.15, RIGHT, 0.05, 1.35, -0.56),
           AT(1.4, 0.4, RIGHT, 0.15, 1.35, -0.12))},
    {"jump", "jumps on the spot, and then onto a ledge of 0.3 m at a walk", 5, .place = "jump",
     MOVES(AT(0.5, 0, LEGS, 1, 0, 0), AT(0.7, 0, LEGS, 0, 0, 0), AT(2, 0, STICK, 0, 1, 0), AT(2.7, 0, LEGS, 1, 0, 0),
           AT(2.9, 0, LEGS, 0, 0, 0), AT(3.3, 0, STICK, 0, 0, 0))},
    {"sprint", "sprints, stops, and crouches by its control", 6,
     MOVES(AT(0.3, 0, STICK, 0, 1, 0), AT(0.3, 0, LEGS, 0, 1, 0), AT(2.3, 0, STICK, 0, 0, 0), AT(3.3, 0, LEGS, 0, 0, 1),
           AT(4.8, 0, LEGS, 0, 0, 0))},
    {"hang", "pulls up on the bar, and hangs from one bent arm", 12, .place = "pull_up_bar",
     MOVES(AT(0.1, 0.4, HANDS, 0.15, 1.5, -0.2), AT(0.5, 0.5, HANDS, 0.15, 2.0, -0.11), AT(1.2, 0, GRIPS, 1, 1, 0),
           AT(1.4, 1, HANDS, 0.15, 1.65, -0.11), AT(3, 0, GRIPS, 0, 1, 0))},
    {0}};
/* clang-format on */
