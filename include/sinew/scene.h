/* A scene: the defs of a set of things, added to a world, reset and removed as one. Build one in code, or read one
 * with sinew/scene_file.h. */
#ifndef SINEW_SCENE_H
#define SINEW_SCENE_H

#include "sinew/hand.h"
#include "sinew/mechanism.h"
#include "sinew/ragdoll.h"
#include "sinew/walker.h"
#include "sinew/water.h"

#ifdef __cplusplus
extern "C" {
#endif

/* A named spot for scripts to use. It adds nothing to the world. */
typedef struct snw_place {
    const char *name;
    snw_pose pose;
} snw_place;

/* How an object moves in a level's animation. Retargeting follows it, and a world leaves the object as it stands. */
typedef struct snw_object_path {
    size_t object; /* its index */
    double rate_hz;
    const snw_pose *poses; /* in metres with Y up, from time 0, in place of the object's own. The last one holds. */
    size_t pose_count;
} snw_object_path;

/* Plain data. The lists hold pointers, so that they stay readable as the defs grow. */
typedef struct snw_scene_def {
    uint32_t struct_size;
    const snw_body_def *const *objects;
    size_t object_count;
    const snw_water_def *const *waters;
    size_t water_count;
    const snw_ragdoll_def *const *ragdolls;
    size_t ragdoll_count;
    const snw_walker_def *const *walkers;
    size_t walker_count;
    const snw_place *places;
    size_t place_count;
    /* What it asks of the snw_world_def; adding it to a world changes neither. The defaults are the world's. */
    snw_vec3 gravity_m_s2;
    double kill_height_m;
    const snw_item_def *const *items;       /* NULL, or one for each object: NULL where that is a plain body */
    const snw_player_tuning *player_tuning; /* NULL, or what it asks of players: give it to snw_tune_player */
    const snw_joint_def *const *joints;     /* their `parent` and `child` are indices of objects */
    size_t joint_count;
    const snw_mechanism_def *const *mechanisms;
    size_t mechanism_count;
    const snw_object_path *paths;
    size_t path_count;
} snw_scene_def;

typedef struct snw_scene_id {
    uint32_t slot, generation;
} snw_scene_id;

SNW_API void snw_init_scene_def(snw_scene_def *def, size_t size);
/* A refused object is counted and logged, and the rest goes in. Any other failure adds nothing. Only the clips of its
 * ragdolls must outlive it; to reset it, so must the def. `out_scene` may be NULL. */
SNW_API snw_status snw_add_scene(snw_world *world, const snw_scene_def *def, snw_scene_id *out_scene, snw_error *error);
/* Puts its objects and walkers back as they started, with the same ids, and makes its ragdolls, joints and mechanisms
 * anew. `def` is the one that it was added with. */
SNW_API snw_status snw_reset_scene(snw_world *world, snw_scene_id scene_id, const snw_scene_def *def, snw_error *error);
/* Destroys everything that the scene added. */
SNW_API snw_status snw_remove_scene(snw_world *world, snw_scene_id scene_id, snw_error *error);

#ifdef __cplusplus
}
#endif
#endif
