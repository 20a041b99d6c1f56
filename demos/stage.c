#include "demos/stage.h"

#include "floor_scene.h"
#include "playground_scene.h"

#include <stdio.h>
#include <string.h>

#define BREAK_DISTANCE_M 0.4
#define PULL_RANGE_M 5.0

const char *stage_built_in_text(const char *name) {
    if (!name || strcmp(name, "floor") == 0)
        return (const char *)floor_scene;
    return strcmp(name, "playground") == 0 ? (const char *)playground_scene : NULL;
}

static snw_status load_scene(const char *name, const char *text, const snw_log *log, snw_scene_file **out_file,
                             snw_error *error) {
    text = text ? text : stage_built_in_text(name);
    return text ? snw_parse_scene(name ? name : "floor", text, strlen(text), NULL, log, out_file, error)
                : snw_load_scene(name, NULL, log, out_file, error);
}

snw_status stage_load_scene(const char *name, const snw_log *log, snw_scene_file **out_file, snw_error *error) {
    return load_scene(name, NULL, log, out_file, error);
}

static snw_status fill(stage *self, const char *name, snw_world_def def, snw_error *error) {
    const size_t spare_bodies = 32768;
    self->def = snw_get_scene_def(self->file);
    def.gravity_m_s2 = self->def->gravity_m_s2;
    def.kill_height_m = self->def->kill_height_m;
    if (def.max_bodies < self->def->object_count + spare_bodies)
        def.max_bodies = (uint32_t)(self->def->object_count + spare_bodies);
    snw_status status = snw_create_world(&def, &self->world, error);
    if (status != SNW_OK)
        return status;
    snw_error cause;
    status = snw_add_scene(self->world, self->def, &self->scene, &cause);
    if (status != SNW_OK && error) {
        error->status = status;
        snprintf(error->message, sizeof error->message, "%s: %s", name, cause.message);
    }
    return status;
}

snw_status stage_open(stage *self, const char *name, const snw_world_def *settings, snw_error *error) {
    return stage_open_text(self, name, NULL, settings, error);
}

snw_status stage_open_text(stage *self, const char *name, const char *text, const snw_world_def *settings,
                           snw_error *error) {
    snw_world_def def;
    snw_init_world_def(&def, sizeof def);
    if (settings)
        def = *settings;
    *self = (stage){0};
    snw_status status = load_scene(name, text, &def.log, &self->file, error);
    if (status == SNW_OK)
        status = fill(self, name ? name : "floor", def, error);
    if (status != SNW_OK)
        stage_close(self);
    return status;
}

snw_status stage_tune_player(const stage *self, snw_player_id player, stage_aids aids, snw_error *error) {
    snw_player_tuning tuning;
    snw_init_player_tuning(&tuning, sizeof tuning);
    if (self->def->player_tuning)
        tuning = *self->def->player_tuning;
    tuning.grabs_only_when_closing |= aids.fists;
    tuning.arms_collide |= aids.solid_body;
    tuning.held_things_collide |= aids.solid_body;
    tuning.maps_reach |= aids.maps_reach;
    tuning.solid_legs |= aids.solid_legs;
    if (aids.fists && tuning.break_distance_m == 0)
        tuning.break_distance_m = BREAK_DISTANCE_M;
    if (aids.pulls && tuning.pull_range_m == 0)
        tuning.pull_range_m = PULL_RANGE_M;
    return snw_tune_player(self->world, player, &tuning, error);
}

snw_status stage_add_player(const stage *self, const snw_player_def *def, stage_aids aids, snw_player_id *out_player,
                            snw_error *error) {
    snw_status status = snw_create_player(self->world, def, out_player, error);
    return status == SNW_OK ? stage_tune_player(self, *out_player, aids, error) : status;
}

snw_status stage_reset(stage *self, snw_error *error) {
    return snw_reset_scene(self->world, self->scene, self->def, error);
}

bool stage_find_place(const stage *self, const char *name, snw_pose *out_pose) {
    for (size_t i = 0; i < self->def->place_count; i++)
        if (strcmp(self->def->places[i].name, name) == 0) {
            *out_pose = self->def->places[i].pose;
            return true;
        }
    return false;
}

typedef struct borrowed {
    const snw_scene_def *scene;
    const snw_rig *rig;
} borrowed;

static const snw_rig *find_rig(void *context, snw_player_id player, const char *name) {
    (void)player, (void)name;
    return ((const borrowed *)context)->rig;
}

static const snw_clip *find_clip(void *context, snw_ragdoll_id ragdoll, const char *name) {
    (void)ragdoll;
    const snw_scene_def *scene = ((const borrowed *)context)->scene;
    for (size_t i = 0; i < scene->ragdoll_count; i++)
        if (scene->ragdolls[i]->name && strcmp(scene->ragdolls[i]->name, name) == 0)
            return scene->ragdolls[i]->clip;
    return NULL;
}

snw_status stage_load_world(stage *self, const void *bytes, size_t size, const snw_world_def *settings,
                            const snw_rig *rig, snw_error *error) {
    snw_stored_world_def source = {
        sizeof source, bytes, size, settings, find_rig, find_clip, &(borrowed){self->def, rig}};
    snw_world *loaded = NULL;
    snw_status status = snw_load_world(&source, &loaded, error);
    if (status == SNW_OK) {
        snw_destroy_world(self->world);
        self->world = loaded;
    }
    return status;
}

void stage_close(stage *self) {
    snw_destroy_world(self->world);
    snw_destroy_scene_file(self->file);
    *self = (stage){0};
}
