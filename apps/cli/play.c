/* sinew play: a physical body follows recorded or scripted trackers. */
#include "commands.h"

#include "platform/platform.h"
#include "play_mounts.h"
#include "play_report.h"
#include "sinew/math.h"
#include "trace.h"

#define DEFAULT_TICK_HZ 144.0
#define DEFAULT_EXPORT_HZ 60.0
#define LEAST_DEFAULT_EXPORT_HZ 15.0
#define MOST_DEFAULT_FRAMES 60000
#define MOST_TICKS 2e8

static const char *const TRACED_POSES[] = {"origin", "view", "eye", "chest", "pelvis", "left", "right"};

typedef struct options {
    const char *input, *scene, *body, *trace_path, *clip_path, *report_path, *trackers_path, *calibrate;
    double hz, height_m, mass_kg, strength, threads, export_hz, points;
    bool seated, smooth_turn, solid_legs, json, list;
    cli_load take_flags, body_flags;
} options;

/* All that a run owns. */
typedef struct play_run {
    play_source source;
    snw_asset *avatar;
    snw_rig *mannequin;
    stage scene;
    snw_player_def def;
    snw_player_id player;
    size_t tick_count;
    play_log log;
    trace *rows;
    play_replay *replay;
    snw_clip *clip;
    snw_body_pose last_pose;
    int32_t frames_written;
    snw_output *trackers, *trace_file, *clip_file;
    bool has_diverged;
} play_run;

static snw_status set_stage(play_run *run, const options *asked, snw_error *error) {
    const scenario *script = run->source.script;
    snw_world_def settings;
    snw_init_world_def(&settings, sizeof settings);
    settings.tick_hz = asked->hz;
    settings.thread_count = (uint32_t)asked->threads;
    settings.log = cli_log();
    snw_player_def *def = &run->def;
    snw_init_player_def(def, sizeof *def);
    def->stature_m = asked->height_m > 0 ? asked->height_m : run->source.stature_m;
    def->mass_kg = asked->mass_kg;
    def->strength = asked->strength;
    def->seated = asked->seated || (script && script->seated);
    def->smooth_turn = asked->smooth_turn;
    const run_setup *recorded = &run->source.run.setup;
    if (recorded->scene)
        run_settings_apply(&recorded->settings, def);
    const char *scene = asked->scene ? asked->scene : script ? scenario_scene(script) : recorded->scene;
    snw_status status =
        stage_open_text(&run->scene, scene, asked->scene ? NULL : recorded->scene_text, &settings, error);
    if (status == SNW_OK && script)
        status = scenario_furnish(script, &run->scene, def->stature_m, error);
    /* At the person's own size, so that the exported motion is in the world's metres. */
    if (status == SNW_OK && !run->avatar)
        status = snw_create_mannequin("adult", def->stature_m, NULL, &run->mannequin, error);
    def->rig = run->avatar ? snw_get_asset_info(run->avatar)->rig : recorded->rig ? recorded->rig : run->mannequin;
    stage_aids aids = script ? script->aids : recorded->settings.aids;
    aids.solid_legs |= asked->solid_legs;
    return status == SNW_OK ? stage_add_player(&run->scene, def, aids, &run->player, error) : status;
}

/* The whole motion is held in memory, so a long one gets fewer frames unless more are asked for. */
static double export_rate_for(double duration_s) {
    double rate_hz = DEFAULT_EXPORT_HZ;
    while (rate_hz * duration_s > MOST_DEFAULT_FRAMES && rate_hz > LEAST_DEFAULT_EXPORT_HZ)
        rate_hz /= 2;
    if (rate_hz < DEFAULT_EXPORT_HZ)
        fprintf(stderr, "sinew: the motion is long, so it is written at %g frames/s; --fps sets another rate\n",
                rate_hz);
    return rate_hz;
}

static int start_clip(play_run *run, const options *asked) {
    const snw_asset *take = run->source.take;
    snw_clip_def def;
    snw_init_clip_def(&def, sizeof def);
    def.rig = run->def.rig;
    def.frame_rate_hz = asked->export_hz > 0 ? asked->export_hz
                        : take               ? snw_get_clip_info(snw_get_asset_info(take)->clip)->frame_rate_hz
                                             : export_rate_for(run->source.end_s - run->source.start_s);
    double duration_s = run->source.end_s - run->source.start_s;
    if (cli_check_frame_count(asked->clip_path, def.rig, duration_s, def.frame_rate_hz) != CLI_CONTINUE)
        return CLI_BAD_INPUT;
    def.frame_count = (int32_t)floor(duration_s * def.frame_rate_hz + 1e-6) + 1;
    snw_error error;
    return snw_create_clip(&def, &run->clip, &error) == SNW_OK ? CLI_CONTINUE : cli_fail_with(&error);
}

/* A recording brings its own rate, settings and avatar. Only the scene and the avatar's file can be given anew. */
static int follow_recording(const run_setup *recorded, options *asked) {
    if ((asked->hz != DEFAULT_TICK_HZ && asked->hz != recorded->tick_hz) || asked->height_m > 0 || asked->mass_kg > 0 ||
        asked->strength != 1 || asked->seated || asked->smooth_turn || asked->solid_legs || asked->points > 0)
        return cli_fail(
            "%s: a recording holds its own rate and settings: to try others, export it with --trackers and play that",
            asked->input);
    asked->hz = recorded->tick_hz;
    asked->body = asked->body || recorded->rig ? asked->body : recorded->body;
    return CLI_CONTINUE;
}

static int choose_points(play_source *source, double points) {
    if (points == 0)
        return CLI_CONTINUE;
    if (points != 3 && points != 4 && points != 6)
        return cli_fail("--points is %g: it must be 3 (head and hands), 4 (the hips too) or 6 (the feet as well)",
                        points);
    if (points > 3 && !source->has_body_trackers)
        return cli_fail("%s: --points %g needs a take, or a tracker CSV with hips_ or foot columns", source->name,
                        points);
    source->points = (int)points;
    return CLI_CONTINUE;
}

static bool uses_body_trackers(const play_source *source) {
    return source->has_body_trackers && source->points > 3;
}

static int prepare(play_run *run, options *asked) {
    snw_error error;
    snw_player_info state;

    if (play_source_open(&run->source, asked->input, &asked->take_flags, asked->seated) != CLI_CONTINUE)
        return CLI_BAD_INPUT;
    if (run->source.run.step_count && follow_recording(&run->source.run.setup, asked) != CLI_CONTINUE)
        return CLI_BAD_INPUT;
    if (choose_points(&run->source, asked->points) != CLI_CONTINUE ||
        cli_refuse_overwriting(
            (cli_paths){{asked->trace_path, asked->clip_path, asked->report_path, asked->trackers_path},
                        {asked->input, asked->scene, asked->body}}) != CLI_CONTINUE)
        return CLI_BAD_INPUT;
    if (asked->body && !(run->avatar = cli_load_body(&asked->body_flags, asked->body)))
        return CLI_BAD_INPUT;
    double ticks = floor((run->source.end_s - run->source.start_s) * asked->hz + 1e-3) + 1;
    if (ticks > MOST_TICKS)
        return cli_fail("%s: it lasts %g s, which is too long: time is in seconds", asked->input, ticks / asked->hz);
    run->tick_count = (size_t)ticks;
    if ((asked->trace_path && !(run->trace_file = cli_open_output(asked->trace_path))) ||
        (asked->trackers_path && !(run->trackers = cli_open_output(asked->trackers_path))) ||
        (asked->clip_path && !(run->clip_file = cli_open_output(asked->clip_path))))
        return CLI_BAD_INPUT;
    if ((asked->clip_path && snw_check_clip_path(run->avatar, asked->clip_path, &error) != SNW_OK) ||
        set_stage(run, asked, &error) != SNW_OK ||
        snw_get_player(run->scene.world, run->player, &state, sizeof state, &error) != SNW_OK ||
        trace_open(run->trace_file, run->scene.world, TRACED_POSES, sizeof TRACED_POSES / sizeof *TRACED_POSES,
                   state.character, &run->rows, &error) != SNW_OK)
        return cli_fail_with(&error);
    if (play_source_calibrate(&run->source, &run->def, asked->calibrate) != CLI_CONTINUE ||
        cli_protect_scene_inputs(run->scene.file) != CLI_CONTINUE ||
        (asked->clip_path && start_clip(run, asked) != CLI_CONTINUE))
        return CLI_BAD_INPUT;
    if (run->trackers)
        trackers_write_header(snw_get_output_stream(run->trackers), uses_body_trackers(&run->source));
    if (asked->report_path)
        run->replay = play_replay_start(run->scene.world, run->player, run->tick_count, asked->hz);
    if (!play_log_start(&run->log, run->tick_count, asked->hz, run->def.stature_m) ||
        (asked->report_path && !run->replay))
        return cli_fail("%s: out of memory for %zu ticks", asked->input, run->tick_count);
    return CLI_CONTINUE;
}

/* Writes the frames that fall up to this tick; after the last tick, all that are left. */
static void export_frames(play_run *run, size_t tick, double rig_scale) {
    const snw_clip_info *clip = snw_get_clip_info(run->clip);
    snw_body_pose pose = run->last_pose, blended;
    snw_get_player_pose(run->scene.world, run->player, &pose, NULL);
    for (; run->frames_written < clip->frame_count; run->frames_written++) {
        double back = (double)tick - run->frames_written * run->log.tick_hz / clip->frame_rate_hz;
        if (back < 0 && tick + 1 < run->tick_count)
            break;
        back = fmax(back, 0);
        blended.pelvis_m = snw_scale(snw_lerp(pose.pelvis_m, run->last_pose.pelvis_m, back), 1 / rig_scale);
        for (int bone = 0; bone < SNW_BONE_COUNT; bone++)
            blended.rotations[bone] = snw_slerp(pose.rotations[bone], run->last_pose.rotations[bone], back);
        snw_set_clip_pose(run->clip, run->frames_written, &blended);
    }
    run->last_pose = pose;
}

static snw_status play_tick(play_run *run, size_t tick, snw_error *error) {
    snw_world *world = run->scene.world;
    double time_s = run->source.start_s + (double)tick / run->log.tick_hz;
    run_step step;
    snw_player_info state;
    snw_status status = play_source_sample(&run->source, time_s, run->def.stature_m, &step, error);
    if (status != SNW_OK)
        return status;
    if (run->source.script)
        scenario_place_player(run->source.script, &run->scene, run->player, time_s, 1 / run->log.tick_hz);
    status = run_step_apply(&step, &run->scene, run->player, &run->def, error);
    if (status != SNW_OK)
        return status;
    if (run->trackers)
        trackers_write_row(snw_get_output_stream(run->trackers), time_s, &step.input, uses_body_trackers(&run->source));
    double start_s = platform_clock_s();
    snw_tick_world(world);
    double step_time_s = platform_clock_s() - start_s;
    snw_get_player(world, run->player, &state, sizeof state, NULL);
    if (!run->has_diverged && !run_step_agrees(&step, &state)) {
        fprintf(stderr,
                "sinew: warning: %s: by %.2f s the run differs from the recorded one: the release, the avatar or the "
                "scene is another\n",
                run->source.name, time_s);
        run->has_diverged = true;
    }
    play_log_tick(&run->log, &state, step_time_s);
    trace_write_row(run->rows, time_s,
                    (const snw_pose[]){state.origin, state.view, state.eye, state.chest, state.pelvis,
                                       state.hands[SNW_LEFT].palm, state.hands[SNW_RIGHT].palm});
    if (run->replay)
        play_replay_tick(run->replay, &state);
    if (run->clip)
        export_frames(run, tick, state.rig_scale);
    return SNW_OK;
}

static int play(play_run *run, const options *asked) {
    snw_error error;
    for (size_t tick = 0; tick < run->tick_count; tick++)
        if (play_tick(run, tick, &error) != SNW_OK)
            return cli_fail_with(&error);
    if (run->clip && snw_write_clip(run->clip, run->avatar, "play", run->clip_file, &error) != SNW_OK)
        return cli_fail_with(&error);
    if (run->replay && play_report_write(run->replay, &run->log, &run->source, asked->report_path) != CLI_DONE)
        return CLI_BAD_INPUT;
    if ((run->trackers && snw_flush_output(run->trackers, &error) != SNW_OK) ||
        (run->trace_file && snw_flush_output(run->trace_file, &error) != SNW_OK))
        return cli_fail_with(&error);
    play_log_print(&run->log, &run->source, run->scene.world, asked->json);
    if (asked->report_path && !asked->json)
        printf("  report        %s\n", asked->report_path);
    return CLI_DONE;
}

static void clean_up(play_run *run) {
    trace_free(run->rows);
    play_replay_free(run->replay);
    play_log_free(&run->log);
    snw_destroy_clip(run->clip);
    stage_close(&run->scene);
    snw_destroy_rig(run->mannequin);
    snw_destroy_asset(run->avatar);
    play_source_close(&run->source);
}

static int list_scenarios(void) {
    for (size_t k = 0; scenario_at(k); k++)
        printf("%-18s %s\n", scenario_at(k)->name, scenario_at(k)->about);
    return CLI_DONE;
}

int command_play(int argc, char **argv) {
    options asked = {.hz = DEFAULT_TICK_HZ, .strength = 1, .threads = 1};
    const cli_usage usage = {
        "play INPUT [flags]",
        "Simulates a body with muscles that follows a head, two hands, and any hip and foot trackers. INPUT is a\n"
        "tracker CSV, a take (whose parts serve as the trackers), a sandbox recording, or a built-in scenario.",
        "sinew play course --trace course.csv --report course.html", 0, 1};
    const cli_flag flags[] = {
        {"--scene", NULL, "SCENE", "a scene file, 'floor' (the default) or 'playground'", .text = &asked.scene},
        {"--hz", NULL, "RATE", "ticks a second (144)", .number = &asked.hz, .least = 30, .most = 2000},
        {"--height", NULL, "M", "the player's stature (estimated from the input)", .number = &asked.height_m,
         .least = 0.8, .most = 2.5},
        {"--mass", NULL, "KG", "the body's mass (60 at 1.75 m)", .number = &asked.mass_kg, .least = 10, .most = 300},
        {"--strength", NULL, "TIMES", "scales every muscle (1)", .number = &asked.strength, .least = 0.25, .most = 3},
        {"--seated", NULL, NULL, "the player sits: the eye stays low, and the arms keep their length",
         .on = &asked.seated},
        {"--smooth-turn", NULL, NULL, "the turn stick turns smoothly, and does not snap", .on = &asked.smooth_turn},
        {"--points", NULL, "N", "use 3 trackers, 4 with the hips, or 6 with the feet (3 of a take; all of a CSV)",
         .number = &asked.points, .least = 3, .most = 6},
        {"--calibrate", NULL, "S", "when in a CSV the person stands upright, for its body trackers; or 'none' (found)",
         .text = &asked.calibrate},
        {"--solid-legs", NULL, NULL, "the legs push and kick things, and stop at walls", .on = &asked.solid_legs},
        {"--body", NULL, "RIG", "an avatar, for its proportions and its bones", .text = &asked.body},
        {"--threads", NULL, "N", "threads; results do not depend on it (1)", .number = &asked.threads, .least = 1,
         .most = 64},
        {"--trace", NULL, "OUT.csv", "write the body's and the named objects' poses, a row a tick",
         .text = &asked.trace_path},
        {"--trackers", NULL, "OUT.csv", "write the input as a tracker CSV, a row a tick", .text = &asked.trackers_path},
        {"--output", "-o", "OUT", "write the whole body's motion, as .bvh, .fbx, .glb or .vrma",
         .text = &asked.clip_path},
        {"--fps", NULL, "RATE", "that motion's frames a second (a take's own, or 60; fewer past 16 minutes)",
         .number = &asked.export_hz, .least = 1, .most = 1000},
        {"--report", NULL, "OUT.html", "write a replay with plots", .text = &asked.report_path},
        {"--json", NULL, NULL, "print the summary as JSON", .on = &asked.json},
        {"--list", NULL, NULL, "list the built-in scenarios", .on = &asked.list},
        CLI_GROUP(cli_take_flags(&asked.take_flags)),
        CLI_GROUP(cli_body_flags(&asked.body_flags)),
        {0}};
    cli_list operands;
    int status = cli_parse(argc, argv, &usage, flags, &operands);
    if (status != CLI_CONTINUE)
        return status;
    if (asked.list)
        return list_scenarios();
    if (operands.count == 0)
        return cli_fail("play needs an input, as in: %s", usage.example);
    asked.input = operands.items[0];
    play_run run = {0};
    status = prepare(&run, &asked);
    if (status == CLI_CONTINUE)
        status = play(&run, &asked);
    clean_up(&run);
    return status;
}
