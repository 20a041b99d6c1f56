/* Scripted trackers among a few obstacles: one scenario for each thing that the player can do. The tests, `sinew play`
 * and the sandbox share them. They are written for 1.75 m and 60 kg, and scale with stature. */
#ifndef SINEW_SCENES_SCENARIO_H
#define SINEW_SCENES_SCENARIO_H

#include "sinew/player.h"
#include "stage.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef enum scenario_channel {
    MOVE_END,
    MOVE_HEAD, /* position */
    MOVE_LOOK, /* pitch down, and yaw to the left */
    MOVE_LEFT, /* position */
    MOVE_RIGHT,
    MOVE_HANDS,  /* the right's position, mirrored for the left */
    MOVE_GRIPS,  /* left, right */
    MOVE_STICK,  /* right, forward, turn */
    MOVE_PALMS,  /* roll from facing each other toward facing down or back */
    MOVE_WRISTS, /* the left's and the right's pitch, beyond lying along the forearm */
    MOVE_LEGS,   /* jump, sprint, crouch */
} scenario_channel;

/* Eases one channel to a value. A channel's moves must not overlap. */
typedef struct scenario_move {
    double start_s, duration_s;
    scenario_channel channel;
    snw_vec3 to;
    int repeats; /* beyond the first time */
    double period_s;
} scenario_move;

typedef enum obstacle_kind { OBSTACLE_END, OBSTACLE_BOX, OBSTACLE_BAR, OBSTACLE_BALL, OBSTACLE_WATER } obstacle_kind;

typedef struct obstacle {
    obstacle_kind kind;
    const char *name;
    snw_vec3 size_m, centre_m; /* a bar lies along X */
    double mass_kg;            /* 0 is static */
    double pitch_rad;          /* about X: above 0, it rises ahead */
    snw_vec3 velocity_m_s;     /* makes a static one kinematic */
    int repeats;
    snw_vec3 spacing_m;
} obstacle;

typedef struct scenario {
    const char *name, *about;
    double duration_s;
    const scenario_move *moves; /* up to MOVE_END */
    const obstacle *obstacles;  /* up to OBSTACLE_END, or NULL; on the floor scene */
    const char *place;          /* instead of obstacles, a place in the playground; it is not scaled */
    bool seated;
    bool level_hands;  /* they point straight ahead wherever they are, and not along the forearm */
    double fires_at_s; /* when the pistol's trigger is pulled; 0 for never */
    stage_aids aids;
    /* Instead of all the above: other scenarios' names, up to NULL, played in turn in the playground. */
    const char *const *legs;
} scenario;

/* NULL past the last, or for an unknown name. */
const scenario *scenario_at(size_t index);
const scenario *scenario_find(const char *name);
double scenario_duration_s(const scenario *self);
/* The built-in scene that it plays in. */
const char *scenario_scene(const scenario *self);

/* Adds its obstacles to a stage. */
snw_status scenario_furnish(const scenario *self, const stage *scene, double stature_m, snw_error *error);
snw_player_input scenario_input(const scenario *self, double stature_m, double time_s);
/* Before the tick that ends at `time_s`: teleports the player where a leg, or the whole, starts in that tick, and
 * pulls the trigger where that is due. */
void scenario_place_player(const scenario *self, const stage *scene, snw_player_id player, double time_s,
                           double step_s);

/* In the scenario tables. */
extern const scenario HAND_SCENARIOS[], GROUND_SCENARIOS[], COURSE_SCENARIOS[], GAME_SCENARIOS[], MACHINE_SCENARIOS[];

#ifdef __cplusplus
}
#endif
#endif
