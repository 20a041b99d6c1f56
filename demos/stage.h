/* A world with a scene in it, as the programs, tests and benchmarks set one up. */
#ifndef SINEW_SCENES_STAGE_H
#define SINEW_SCENES_STAGE_H

#include "sinew/save.h"
#include "sinew/scene_file.h"

#ifdef __cplusplus
extern "C" {
#endif

/* `name` is "floor", "playground" or a path; NULL is "floor". `log` may be NULL. */
snw_status stage_load_scene(const char *name, const snw_log *log, snw_scene_file **out_file, snw_error *error);

typedef struct stage {
    snw_world *world;
    snw_scene_file *file;
    const snw_scene_def *def;
    snw_scene_id scene;
} stage;

/* Makes a world from `settings` (NULL for the defaults), with the scene's gravity and kill height, and adds the
 * scene. On failure the stage is all zero. */
snw_status stage_open(stage *self, const char *name, const snw_world_def *settings, snw_error *error);
/* The same from scene JSON in memory, for which `name` stands; NULL `text` is as stage_open. */
snw_status stage_open_text(stage *self, const char *name, const char *text, const snw_world_def *settings,
                           snw_error *error);
/* The JSON of a built-in scene; NULL for any other name. */
const char *stage_built_in_text(const char *name);
/* What a run may switch on beyond its scene's own tuning of the player. */
typedef struct stage_aids {
    bool fists;      /* a hand grabs only as it closes, and lets go at 0.4 m from its tracker */
    bool pulls;      /* from 5 m */
    bool solid_body; /* arms and held things collide with it */
    bool maps_reach;
    bool solid_legs;
} stage_aids;

/* Gives a player the scene's tuning, and these. */
snw_status stage_tune_player(const stage *self, snw_player_id player, stage_aids aids, snw_error *error);
/* Makes a player, and tunes it. */
snw_status stage_add_player(const stage *self, const snw_player_def *def, stage_aids aids, snw_player_id *out_player,
                            snw_error *error);
/* Before each tick. The playground's pistol fires if this player holds it, and its magazine is in. */
void stage_work_pistol(const stage *self, snw_player_id player, bool pulls_trigger);
/* Puts the props back. */
snw_status stage_reset(stage *self, snw_error *error);
/* False where the scene has no such place. */
bool stage_find_place(const stage *self, const char *name, snw_pose *out_pose);
/* Replaces its world by one that was stored from the same scene, unless that fails. `settings` and the players' `rig`
 * may be NULL. */
snw_status stage_load_world(stage *self, const void *bytes, size_t size, const snw_world_def *settings,
                            const snw_rig *rig, snw_error *error);
void stage_close(stage *self);

#ifdef __cplusplus
}
#endif
#endif
