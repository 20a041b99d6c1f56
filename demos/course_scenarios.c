/* A course through the playground, and its legs. Each leg starts and ends standing at rest. */
#include "scenario_tables.h"

/* clang-format off */
#define WALK(pace, until) AT(0.3, 0, STICK, 0, pace, 0), AT(until, 0, STICK, 0, 0, 0)
#define STAND_AT(time) AT(time, 0.8, HEAD, 0, 1.638, 0), AT(time, 0.8, HANDS, 0.23, 0.9, -0.08), AT(time, 0.8, LOOK, 0, 0, 0)

const scenario COURSE_SCENARIOS[] = {
    {"course", "a tour of the playground: all of the following",
     .legs = (const char *const[]){"course-table", "course-bar", "course-ledge", "course-stairs", "course-bridge",
                                   "course-seesaw", "course-tunnel", "course-pool", NULL}},
    {"course-table", "picks a brick off the table and throws it", 5, .place = "table",
     MOVES(AT(0.2, 0.5, HANDS, 0.2, 1.1, -0.2), AT(0.5, 0.8, HEAD, -0.05, 1.35, -0.25), AT(0.5, 0.8, LOOK, 0.6, 0, 0),
           AT(0.7, 0.7, LEFT, -0.17, 0.85, -0.42), AT(1.5, 0, GRIPS, 1, 0, 0), AT(1.7, 0.8, HEAD, 0, 1.638, 0),
           AT(1.7, 0.8, LOOK, 0, 0, 0), AT(1.7, 0.8, LEFT, -0.3, 1.35, 0), AT(2.8, 0.3, LEFT, -0.22, 1.65, -0.45),
           AT(2.96, 0, GRIPS, 0, 0, 0), STAND_AT(3.8))},
    {"course-bar", "does a pull-up", 6.5, .place = "pull_up_bar",
     MOVES(AT(0.1, 0.4, HANDS, 0.25, 1.5, -0.2), AT(0.5, 0.5, HANDS, 0.25, 2.0, -0.11), AT(1.2, 0, GRIPS, 1, 1, 0),
           AT(1.4, 1.2, HANDS, 0.3, 1.42, -0.16), AT(3.2, 1.2, HANDS, 0.25, 2.0, -0.11), AT(4.7, 0, GRIPS, 0, 0, 0),
           AT(4.8, 0.4, HANDS, 0.25, 1.5, -0.2), STAND_AT(5.3))},
    {"course-ledge", "mantles the ledge of 0.9 m", 6.5, .place = "ledge_90",
     MOVES(AT(0.1, 0.4, HANDS, 0.22, 1.15, -0.2), AT(0.1, 0.4, PALMS, 1.4, 0, 0), AT(0.5, 0.7, HEAD, 0, 1.42, -0.47),
           AT(0.5, 0.7, LOOK, 0.4, 0, 0), AT(0.5, 0.7, HANDS, 0.22, 0.925, -0.52), AT(1.4, 0, GRIPS, 1, 1, 0),
           AT(1.6, 1, HEAD, 0, 1.638, -0.47), AT(1.6, 1, HANDS, 0.22, 0.75, -0.42), AT(2.4, 0, STICK, 0, 0.6, 0),
           AT(3.6, 0, GRIPS, 0, 0, 0), AT(3.6, 0.5, HANDS, 0.23, 0.95, -0.55), AT(4.2, 0, STICK, 0, 0, 0),
           AT(4.2, 0.5, PALMS, 0, 0, 0), STAND_AT(5))},
    {"course-stairs", "climbs the stairs", 3.5, .place = "stairs", MOVES(WALK(0.7, 2.3))},
    {"course-bridge", "crosses the bridge", 7, .place = "bridge", MOVES(WALK(0.6, 6))},
    {"course-seesaw", "walks over the seesaw", 7, .place = "seesaw", MOVES(WALK(0.35, 6.3))},
    {"course-tunnel", "crawls through the tunnel", 8, .place = "tunnel",
     MOVES(AT(0.2, 1.2, HEAD, 0, 0.42, -0.4), AT(0.2, 1.2, LOOK, 0.3, 0, 0), AT(0.2, 1.2, HANDS, 0.25, 0.1, -0.6),
           AT(1.6, 0, STICK, 0, 0.5, 0), AT(5.6, 0, STICK, 0, 0, 0), AT(6, 1.4, HEAD, 0, 1.638, 0),
           AT(6, 1.4, HANDS, 0.23, 0.9, -0.08), AT(6, 1.4, LOOK, 0, 0, 0))},
    {"course-pool", "steps into the pool and swims", 11, .place = "pool",
     MOVES(WALK(0.6, 1.6), EVERY(1.6, 4, 3.5, 1.1, HANDS, 0.15, 1.2, -0.45), EVERY(1.6, 4, 3.5, 0.2, PALMS, 0, 0, 0),
           EVERY(1.6, 4, 4.6, 0.4, HANDS, 0.35, 0.98, 0.2), EVERY(1.6, 4, 4.5, 0.15, PALMS, 1.5, 0, 0), STAND_AT(10))},
    {0}};
/* clang-format on */
