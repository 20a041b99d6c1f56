/* Saved games: a whole world as bytes, which load into a new world on any platform, in this release or a later one.
 *
 * Every body, joint, mechanism, water, ragdoll, walker, player and scene keeps its id. Callbacks and the last frame's
 * events are not stored. For rollback within one run, snw_save_world is faster, and exact. */
#ifndef SINEW_SAVE_H
#define SINEW_SAVE_H

#include "sinew/player.h"
#include "sinew/ragdoll.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Sets `out_size` to the size of the save, and writes it where that fits `capacity`. Otherwise it returns SNW_FULL,
 * unless `out_bytes` is NULL, which only asks for the size. The world does not change. */
SNW_API snw_status snw_store_world(snw_world *world, void *out_bytes, size_t capacity, size_t *out_size,
                                   snw_error *error);

typedef struct snw_stored_world_def {
    uint32_t struct_size;
    const void *bytes;
    size_t size;
    /* NULL for the defaults. The save replaces its tick rate, gravity, kill height and top speeds. */
    const snw_world_def *world;
    /* A save does not hold what the world only borrowed. These are asked for the rig of each player that was given
     * one, and for the clip of each ragdoll that has one. Its clips for getting up are asked for as
     * "NAME.get_up_from_front" and "NAME.get_up_from_back". Without an answer the load fails. */
    const snw_rig *(*find_rig)(void *context, snw_player_id player, const char *name);
    const snw_clip *(*find_clip)(void *context, snw_ragdoll_id ragdoll, const char *name);
    void *context;
} snw_stored_world_def;

SNW_API void snw_init_stored_world_def(snw_stored_world_def *def, size_t size);
/* Makes a new world. A save that is damaged is SNW_BAD_FILE, and one from a later format is SNW_UNSUPPORTED. */
SNW_API snw_status snw_load_world(const snw_stored_world_def *def, snw_world **out_world, snw_error *error);

#ifdef __cplusplus
}
#endif
#endif
