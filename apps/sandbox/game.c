#include "game.h"

#include "apps/cli/play_mounts.h"
#include "mesh.h"
#include "platform/platform.h"
#include "demos/recording_rig.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

/* After a stall the world runs slow, rather than spend still longer catching up. */
#define LONGEST_FRAME_S 0.1
/* A larger move in one tick is a teleport or a snap turn, which is not blended. */
#define LONGEST_BLEND_M 0.5
#define WIDEST_BLEND_RAD 0.1
enum { MOST_EVENTS = 64 };

static void look_at_bodies(game *self) {
    const snw_world *world = self->scene.world;
    self->id_count = snw_list_bodies(world, NULL, 0);
    self->ids = grow(self->ids, &self->id_capacity, self->id_count, sizeof *self->ids);
    snw_list_bodies(world, self->ids, self->id_count);
    for (size_t i = 0; i < self->id_count; i++) {
        snw_body_id id = self->ids[i];
        snw_body_info info;
        snw_get_body(world, id, &info, sizeof info, NULL);
        self->bodies = grow(self->bodies, &self->body_capacity, (size_t)id.slot + 1, sizeof *self->bodies);
        seen_body *seen = &self->bodies[id.slot];
        *seen = (seen_body){id, seen->id.generation == id.generation ? seen->now : info.pose, info.pose};
    }
}

static void look_at_player(game *self) {
    self->before = self->now;
    snw_get_player(self->scene.world, self->player, &self->now.state, sizeof self->now.state, NULL);
    snw_get_player_pose(self->scene.world, self->player, &self->now.pose, NULL);
    snw_pose before = self->before.state.origin, now = self->now.state.origin;
    if (self->tick_count <= 1 || snw_distance(before.position, now.position) > LONGEST_BLEND_M ||
        snw_length(snw_rotation_between(before.rotation, now.rotation)) > WIDEST_BLEND_RAD)
        self->before = self->now;
}

static int open_world(game *self) {
    const run_setup *setup = &self->setup;
    snw_error error;
    snw_world_def settings;
    snw_init_world_def(&settings, sizeof settings);
    settings.tick_hz = setup->tick_hz;
    settings.log = cli_log();
    snw_init_player_def(&self->def, sizeof self->def);
    run_settings_apply(&setup->settings, &self->def);
    self->def.rig = self->recorded_rig ? self->recorded_rig : setup->rig ? setup->rig : self->mannequin;
    if (stage_open_text(&self->scene, setup->scene, setup->scene_text, &settings, &error) != SNW_OK ||
        (self->source.script &&
         scenario_furnish(self->source.script, &self->scene, self->def.stature_m, &error) != SNW_OK) ||
        (!self->source.take &&
         stage_add_player(&self->scene, &self->def, setup->settings.aids, &self->player, &error) != SNW_OK))
        return cli_fail_with(&error);
    if (play_source_calibrate(&self->source, &self->def, NULL) != CLI_CONTINUE)
        return CLI_BAD_INPUT;
    self->pending = (run_step){.settings = setup->settings};
    self->aids = setup->settings.aids;
    self->tick_count = 0;
    self->ahead_s = 0;
    look_at_player(self);
    look_at_bodies(self);
    return CLI_CONTINUE;
}

/* A retargeted file has its new clip last. */
static int show_last_clip(game *self) {
    const snw_asset_info *info = snw_get_asset_info(self->source.take);
    snw_load_def def;
    snw_error error;
    char index[16];
    if (info->clip_count < 2 || cli_load_def(&self->options->take_flags, &def) != CLI_CONTINUE || def.clip)
        return CLI_CONTINUE;
    snprintf(index, sizeof index, "%d", info->clip_count - 1);
    def.clip = index;
    snw_destroy_asset(self->source.take);
    if (snw_load_take(self->source.name, &def, &self->source.take, &error) != SNW_OK)
        return cli_fail_with(&error);
    self->source.end_s = snw_get_clip_info(snw_get_asset_info(self->source.take)->clip)->duration_s;
    return CLI_CONTINUE;
}

static void choose_setup(game *self) {
    const game_options *asked = self->options;
    const scenario *script = self->source.script;
    double stature_m = asked->stature_m > 0 ? asked->stature_m : asked->input ? self->source.stature_m : 1.75;
    self->setup = (run_setup){
        asked->tick_hz,
        script         ? scenario_scene(script)
        : asked->input ? "floor"
                       : "playground",
        .settings = {.stature_m = stature_m, .strength = 1, .seated = asked->seated || (script && script->seated)}};
    if (script)
        self->setup.settings.aids = script->aids;
    if (self->source.run.step_count)
        self->setup = self->source.run.setup;
    if (asked->scene) {
        self->setup.scene = asked->scene;
        self->setup.scene_text = NULL;
    }
    if (asked->body) {
        self->setup.body = asked->body;
        self->setup.rig = NULL;
    }
}

static int choose_body(game *self) {
    snw_error error;
    if (self->setup.body && !self->setup.rig) {
        self->avatar = cli_load_body(&self->options->body_flags, self->setup.body);
        if (!self->avatar)
            return CLI_BAD_INPUT;
        self->setup.rig = snw_get_asset_info(self->avatar)->rig;
    }
    const snw_asset_info *avatar = self->avatar ? snw_get_asset_info(self->avatar) : NULL;
    bool is_told_by_name = !avatar || (strcmp(avatar->format, "mannequin") == 0 && avatar->metres_per_unit == 1);
    if ((self->options->record_path && !is_told_by_name &&
         recording_copy_rig(self->setup.rig, &self->recorded_rig, &error) != SNW_OK) ||
        snw_create_mannequin("adult", self->setup.settings.stature_m, NULL, &self->mannequin, &error) != SNW_OK)
        return cli_fail_with(&error);
    return CLI_CONTINUE;
}

/* The text of a JSON scene in UTF-8, which a recording carries; NULL for any other file. */
static char *read_scene_text(const char *path) {
    json_t *scene = cli_read_json(path);
    char *text = json_object_get(scene, "version") ? json_dumps(scene, JSON_COMPACT) : NULL;
    json_decref(scene);
    return text;
}

static int start_recording(game *self) {
    const char *path = self->options->record_path;
    run_setup setup = self->setup;
    setup.rig = self->recorded_rig ? setup.rig : NULL;
    setup.scene_text = stage_built_in_text(setup.scene);
    if (!setup.scene_text)
        setup.scene_text = self->scene_text = read_scene_text(setup.scene);
    if (!setup.scene_text)
        fprintf(stderr, "sinew: warning: %s is not plain scene JSON, so the recording holds only its path\n",
                setup.scene);
    self->record = platform_open(path, OPEN_NEW);
    if (!self->record || !recording_write_setup(self->record, &setup))
        return cli_fail("%s: cannot start the recording: %s", path, strerror(errno));
    return CLI_CONTINUE;
}

int game_open(game *self, const game_options *options) {
    *self = (game){.options = options};
    if (options->input &&
        (play_source_open(&self->source, options->input, &options->take_flags, options->seated) != CLI_CONTINUE ||
         (self->source.take && show_last_clip(self) != CLI_CONTINUE)))
        return CLI_BAD_INPUT;
    choose_setup(self);
    if (choose_body(self) != CLI_CONTINUE || open_world(self) != CLI_CONTINUE)
        return CLI_BAD_INPUT;
    if (options->place && !game_go_to_place(self, options->place))
        return cli_fail("%s has no place \"%s\"", self->setup.scene, options->place);
    return options->record_path ? start_recording(self) : CLI_CONTINUE;
}

bool game_go_to_place(game *self, const char *name) {
    snw_pose place = snw_pose_identity();
    bool found = stage_find_place(&self->scene, name, &place);
    snw_vec3 forward = snw_rotate(place.rotation, snw_v3(0, 0, -1));
    self->pending.moves_origin = true;
    self->pending.origin_m = place.position;
    self->pending.origin_yaw_rad = atan2(-forward.x, -forward.z);
    return found;
}

void game_save(game *self) {
    saved_game *saved = &self->saved;
    snw_error error;
    size_t size;
    if (snw_store_world(self->scene.world, NULL, 0, &size, &error) != SNW_OK) {
        cli_fail_with(&error);
        return;
    }
    saved->bytes = grow(saved->bytes, &saved->capacity, size, 1);
    saved->def = self->def;
    saved->settings = self->pending.settings;
    if (snw_store_world(self->scene.world, saved->bytes, size, &saved->size, &error) != SNW_OK)
        cli_fail_with(&error);
}

void game_load(game *self) {
    const saved_game *saved = &self->saved;
    snw_world_def settings;
    snw_error error;
    snw_init_world_def(&settings, sizeof settings);
    settings.log = cli_log();
    if (stage_load_world(&self->scene, saved->bytes, saved->size, &settings, saved->def.rig, &error) != SNW_OK) {
        cli_fail_with(&error);
        return;
    }
    self->def = saved->def;
    self->aids = saved->settings.aids;
    self->pending = (run_step){.settings = saved->settings};
    /* Twice, so that nothing is drawn on its way from where it was. */
    for (int look = 0; look < 2; look++) {
        look_at_player(self);
        look_at_bodies(self);
    }
}

static void feel_impacts(game *self) {
    snw_event events[MOST_EVENTS];
    size_t count = snw_get_events(self->scene.world, events, MOST_EVENTS, sizeof *events);
    for (size_t i = 0; i < count && i < MOST_EVENTS; i++)
        for (int side = 0; side < 2 && events[i].kind == SNW_EVENT_IMPACT; side++) {
            snw_body_id hand = self->now.state.hands[side].body;
            if (memcmp(&events[i].body, &hand, sizeof hand) == 0 || memcmp(&events[i].other, &hand, sizeof hand) == 0)
                self->impacts_n[side] = fmax(self->impacts_n[side], events[i].value);
        }
}

static int run_tick(game *self, run_step *step) {
    snw_error error;
    if (self->source.script)
        scenario_place_player(self->source.script, &self->scene, self->player,
                              (double)self->tick_count / self->setup.tick_hz, 1 / self->setup.tick_hz);
    if (step->changes_settings)
        self->aids = step->settings.aids;
    if (!self->source.take && run_step_apply(step, &self->scene, self->player, &self->def, &error) != SNW_OK)
        return cli_fail_with(&error);
    double start_s = platform_clock_s();
    snw_tick_world(self->scene.world);
    self->tick_cost_s += 0.02 * (platform_clock_s() - start_s - self->tick_cost_s);
    self->tick_count++;
    look_at_player(self);
    feel_impacts(self);
    self->has_diverged |= !run_step_agrees(step, &self->now.state);
    return CLI_CONTINUE;
}

static int run_live_tick(game *self, snw_player_input input) {
    run_step step = self->pending;
    self->pending = (run_step){.settings = step.settings};
    step.input = input;
    run_step_round(&step);
    if (run_tick(self, &step) != CLI_CONTINUE)
        return CLI_BAD_INPUT;
    step.has_check = self->tick_count % (size_t)self->setup.tick_hz == 0;
    step.pelvis_m = self->now.state.pelvis.position;
    if (self->record)
        recording_write_step(self->record, &step);
    if (self->record && step.has_check && fflush(self->record) != 0)
        return cli_fail("%s: cannot write it: %s", self->options->record_path, strerror(errno));
    return CLI_CONTINUE;
}

static int run_replay_tick(game *self) {
    run_step step = {0};
    snw_error error;
    double time_s = self->source.start_s + (double)self->tick_count / self->setup.tick_hz;
    if (!self->source.take && play_source_sample(&self->source, time_s, self->def.stature_m, &step, &error) != SNW_OK)
        return cli_fail_with(&error);
    return run_tick(self, &step);
}

static int run_for(game *self, double duration_s, input_source read_input, void *context) {
    double tick_s = 1 / self->setup.tick_hz;
    for (self->ahead_s -= duration_s; self->ahead_s < -1e-9 || !self->tick_count;) {
        self->ahead_s += self->tick_count ? tick_s : 0;
        double share = duration_s > 0 ? snw_clamp(1 + self->ahead_s / duration_s, 0, 1) : 1;
        if ((game_is_live(self) ? run_live_tick(self, read_input(context, self, share)) : run_replay_tick(self)) !=
            CLI_CONTINUE)
            return CLI_BAD_INPUT;
        if (self->ahead_s > -tick_s - 1e-9)
            look_at_bodies(self);
    }
    return CLI_CONTINUE;
}

int game_advance(game *self, double frame_s, input_source read_input, void *context) {
    self->impacts_n[SNW_LEFT] = self->impacts_n[SNW_RIGHT] = 0;
    frame_s = self->is_paused ? 0 : snw_clamp(frame_s, 0, LONGEST_FRAME_S);
    if (!game_is_live(self))
        frame_s = snw_clamp(game_duration_s(self) - game_time_s(self), 0, frame_s);
    return run_for(self, frame_s, read_input, context);
}

int game_seek(game *self, double time_s) {
    time_s = snw_clamp(time_s, 0, game_duration_s(self));
    if (time_s < game_time_s(self)) {
        stage_close(&self->scene);
        if (self->source.file) {
            play_source_close(&self->source);
            if (play_source_open(&self->source, self->options->input, &self->options->take_flags,
                                 self->options->seated) != CLI_CONTINUE)
                return CLI_BAD_INPUT;
        }
        if (open_world(self) != CLI_CONTINUE)
            return CLI_BAD_INPUT;
    }
    return run_for(self, time_s - game_time_s(self), NULL, NULL);
}

int game_close(game *self) {
    bool written = !self->record || !ferror(self->record);
    written &= !self->record || fclose(self->record) == 0;
    stage_close(&self->scene);
    snw_destroy_rig(self->recorded_rig);
    snw_destroy_rig(self->mannequin);
    snw_destroy_asset(self->avatar);
    play_source_close(&self->source);
    free(self->saved.bytes);
    free(self->scene_text);
    free(self->bodies);
    free(self->ids);
    return written ? CLI_CONTINUE : cli_fail("%s: cannot write it: %s", self->options->record_path, strerror(errno));
}

double game_time_s(const game *self) {
    return fmax(((double)self->tick_count - 1) / self->setup.tick_hz - self->ahead_s, 0);
}

double game_duration_s(const game *self) {
    return self->source.end_s - self->source.start_s;
}

static double blend_of(const game *self) {
    return snw_clamp(1 - self->ahead_s * self->setup.tick_hz, 0, 1);
}

snw_pose game_body_pose(const game *self, snw_body_id body) {
    const seen_body *seen = &self->bodies[body.slot];
    bool jumped = snw_distance(seen->before.position, seen->now.position) > LONGEST_BLEND_M;
    return jumped ? seen->now : snw_pose_lerp(seen->before, seen->now, blend_of(self));
}

snw_pose game_origin(const game *self) {
    return self->source.take ? snw_pose_identity()
                             : snw_pose_lerp(self->before.state.origin, self->now.state.origin, blend_of(self));
}

const snw_rig *game_figure(const game *self, snw_body_pose *out_pose, double *out_scale) {
    if (self->source.take) {
        const snw_asset_info *take = snw_get_asset_info(self->source.take);
        snw_sample_clip(take->clip, game_time_s(self), out_pose, NULL);
        *out_scale = 1;
        return take->rig;
    }
    out_pose->pelvis_m = snw_lerp(self->before.pose.pelvis_m, self->now.pose.pelvis_m, blend_of(self));
    for (int bone = 0; bone < SNW_BONE_COUNT; bone++)
        out_pose->rotations[bone] =
            snw_slerp(self->before.pose.rotations[bone], self->now.pose.rotations[bone], blend_of(self));
    *out_scale = self->now.state.rig_scale;
    return self->now.state.rig;
}
