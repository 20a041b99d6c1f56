/* The playground's jointed things: a pistol, a holster, a dagger, a bow, a door and a rope. */
#include "scenario_tables.h"

/* clang-format off */
#define READY AT(0, 0, HANDS, 0.2, 1.25, -0.2)
#define TAKE_THE_PISTOL READY, AT(0.2, 0.4, RIGHT, 0.23, 1.06, -0.44), AT(0.7, 0, GRIPS, 0, 1, 0)
/* One hand lets go, goes round the other to a higher hold, and then both pull down. */
#define CLIMB(time, free, held, x, z, last_z, left_grip)                                                               \
    AT(time, 0, GRIPS, left_grip, 1 - (left_grip), 0), AT((time) + 0.1, 0.2, free, 3 * (x), 1.6, last_z),              \
    AT((time) + 0.3, 0.4, free, x, 1.94, z), AT((time) + 0.8, 0, GRIPS, 1, 1, 0),                                      \
    AT((time) + 1, 0.7, free, x, 1.69, z), AT((time) + 1, 0.7, held, -(x), 1.44, last_z)

const scenario MACHINE_SCENARIOS[] = {
    {"pistol", "racks a pistol's slide, takes its magazine out and puts it back, and fires", 7, .place = "pistol",
     .level_hands = true, .fires_at_s = 6,
     MOVES(TAKE_THE_PISTOL, AT(1, 0.4, RIGHT, 0.08, 1.35, -0.32), AT(1.4, 0.4, LEFT, 0.04, 1.45, -0.33),
           AT(1.9, 0, GRIPS, 1, 1, 0), AT(2.2, 0.3, LEFT, 0.04, 1.45, -0.23), AT(2.5, 0, GRIPS, 0, 1, 0),
           AT(2.7, 0.3, LEFT, -0.11, 1.35, -0.23), AT(3, 0.4, LEFT, 0.05, 1.26, -0.32), AT(3.5, 0, GRIPS, 1, 1, 0),
           AT(3.8, 0.4, LEFT, -0.05, 1.11, -0.27), AT(4.3, 0.4, LEFT, 0.04, 1.23, -0.32), AT(4.8, 0, GRIPS, 0, 1, 0),
           AT(5.1, 0.4, LEFT, -0.16, 1.23, -0.32))},
    {"holster", "puts the pistol into the holster at its hip, walks, and draws it", 6, .place = "pistol",
     .level_hands = true,
     MOVES(TAKE_THE_PISTOL, AT(1, 0.3, RIGHT, 0.23, 1.21, -0.25), AT(1.4, 0.4, RIGHT, 0.26, 0.96, 0.02),
           AT(1.9, 0, GRIPS, 0, 0, 0), AT(2.2, 0.4, RIGHT, 0.26, 1.21, -0.13), AT(2.6, 0, STICK, 0, -0.7, 0),
           AT(3.6, 0, STICK, 0, 0, 0), AT(4.2, 0.4, RIGHT, 0.27, 0.96, 0.15), AT(4.7, 0, GRIPS, 0, 1, 0),
           AT(5, 0.5, RIGHT, 0.2, 1.35, -0.35))},
    {"dagger", "stabs a figure, lets go of the dagger, and pulls it out", 5.5, .place = "dagger", .level_hands = true,
     MOVES(READY, AT(0.2, 0.4, RIGHT, 0.47, 1.055, -0.23), AT(0.7, 0, GRIPS, 0, 1, 0), AT(1, 0.3, RIGHT, 0.47, 1.25, -0.13),
           AT(1.3, 0.4, RIGHT, 0.05, 1.25, -0.1), AT(2, 0.2, RIGHT, 0.05, 1.25, -0.46), AT(2.3, 0, GRIPS, 0, 0, 0),
           AT(2.6, 0.3, RIGHT, 0.15, 1.25, -0.31), AT(3.6, 0.4, RIGHT, 0.05, 1.24, -0.36), AT(4.1, 0, GRIPS, 0, 1, 0),
           AT(4.4, 0.6, RIGHT, 0.05, 1.24, -0.06))},
    {"bow", "draws a bow, and shoots an arrow into the target", 4, .place = "bow", .level_hands = true,
     MOVES(READY, AT(0.2, 0.4, LEFT, -0.04, 1.46, -0.53), AT(0.7, 0, GRIPS, 1, 0, 0), AT(1, 0.4, RIGHT, 0.04, 1.51, -0.36),
           AT(1.5, 0, GRIPS, 1, 1, 0), AT(1.8, 0.8, RIGHT, 0.04, 1.51, -0.04), AT(2.9, 0, GRIPS, 1, 0, 0))},
    {"door", "pushes at a latched door, and then opens it by its handle", 4, .place = "door", .level_hands = true,
     MOVES(READY, AT(0.2, 0.4, LEFT, -0.05, 1.3, -0.6), AT(0.9, 0.3, LEFT, -0.15, 1.3, -0.2),
           AT(1.2, 0.4, RIGHT, 0.21, 1.13, -0.55), AT(1.7, 0, GRIPS, 0, 1, 0), AT(2, 0.3, RIGHT, 0.23, 1.03, -0.55),
           AT(2.3, 0, STICK, 0, 0.25, 0), AT(3.1, 0, STICK, 0, 0, 0), AT(3.2, 0, GRIPS, 0, 0, 0))},
    {"rope", "climbs a rope, hand over hand", 9.5, .place = "rope", .level_hands = true,
     MOVES(READY, AT(0.2, 0.6, HANDS, 0.05, 1.94, -0.3), AT(1, 0, GRIPS, 1, 1, 0), AT(1.3, 0.7, HANDS, 0.05, 1.69, -0.3),
           CLIMB(2.1, LEFT, RIGHT, -0.04, -0.26, -0.3, 0), CLIMB(3.9, RIGHT, LEFT, 0.04, -0.23, -0.26, 1),
           CLIMB(5.7, LEFT, RIGHT, -0.04, -0.19, -0.23, 0), CLIMB(7.5, RIGHT, LEFT, 0.04, -0.15, -0.19, 1))},
    {0}};
/* clang-format on */
