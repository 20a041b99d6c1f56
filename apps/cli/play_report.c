#include "play_report.h"

#include "report/report.h"
#include "sinew/diagnostics.h"
#include "sinew/math.h"

#include <stdlib.h>

#define REPLAY_HZ 36.0
/* A long run or a crowded scene gets fewer frames, to keep the page within this many poses. */
#define MOST_POSES 3e6
#define GHOST_RADIUS_M 0.045
#define WATER_COLOUR 0x4A90D9
/* A static box this wide is ground, which the page's own grid shows better. */
#define GROUND_WIDTH_M 25.0

/* A frame's poses: the body's bones, the three trackers, then every body that can move. */
enum { FIRST_GHOST = SNW_BODY_BONE_COUNT, FIRST_MOVER = FIRST_GHOST + 3 };

struct play_replay {
    const snw_world *world;
    snw_player_id player;
    snw_body_id *bodies; /* the movers first */
    size_t body_count, mover_count;
    snw_pose *frames;
    size_t frame_count, ticks_a_frame, tick_count;
};

static snw_body_info info_of(const snw_world *world, snw_body_id body) {
    snw_body_info info = {0};
    snw_get_body(world, body, &info, sizeof info, NULL);
    return info;
}

static void sort_bodies(play_replay *replay, uint32_t own_character) {
    size_t listed = replay->body_count;
    replay->body_count = 0;
    for (size_t k = 0; k < listed; k++) {
        snw_body_id body = replay->bodies[k];
        snw_body_info info = info_of(replay->world, body);
        if (info.character == own_character || info.sensor)
            continue;
        size_t place = info.motion == SNW_STATIC ? replay->body_count : replay->mover_count++;
        replay->bodies[replay->body_count++] = replay->bodies[place];
        replay->bodies[place] = body;
    }
}

play_replay *play_replay_start(const snw_world *world, snw_player_id player, size_t tick_count, double tick_hz) {
    play_replay *replay = calloc(1, sizeof *replay);
    snw_player_info state;
    if (!replay)
        return NULL;
    *replay = (play_replay){.world = world, .player = player, .body_count = snw_list_bodies(world, NULL, 0)};
    replay->bodies = calloc(replay->body_count, sizeof *replay->bodies);
    if (replay->bodies && snw_get_player(world, player, &state, sizeof state, NULL) == SNW_OK) {
        snw_list_bodies(world, replay->bodies, replay->body_count);
        sort_bodies(replay, state.character);
        size_t width = FIRST_MOVER + replay->mover_count;
        replay->ticks_a_frame = (size_t)ceil(fmax(tick_hz / REPLAY_HZ, (double)(tick_count * width) / MOST_POSES));
        replay->frames = calloc((tick_count / replay->ticks_a_frame + 1) * width, sizeof *replay->frames);
    }
    if (replay->frames)
        return replay;
    play_replay_free(replay);
    return NULL;
}

void play_replay_tick(play_replay *replay, const snw_player_info *state) {
    if (replay->tick_count++ % replay->ticks_a_frame != 0)
        return;
    snw_pose *frame = replay->frames + replay->frame_count++ * (FIRST_MOVER + replay->mover_count),
             bones[SNW_BONE_COUNT];
    snw_body_pose pose;
    bool has_body = snw_get_player_pose(replay->world, replay->player, &pose, NULL) == SNW_OK;
    if (has_body)
        snw_place_bones(state->rig, &pose, bones);
    for (int bone = 0; bone < SNW_BODY_BONE_COUNT; bone++)
        frame[bone] = has_body ? snw_make_pose(snw_lerp(pose.pelvis_m, bones[bone].position, state->rig_scale),
                                               bones[bone].rotation)
                               : state->view;
    frame[FIRST_GHOST] = state->view;
    for (int side = 0; side < 2; side++)
        frame[FIRST_GHOST + 1 + side] = state->hands[side].tracked;
    for (size_t k = 0; k < replay->mover_count; k++)
        frame[FIRST_MOVER + k] = info_of(replay->world, replay->bodies[k]).pose;
}

static report_samples track_of(const play_replay *replay, size_t index, double tick_hz) {
    return (report_samples){replay->frames + index, replay->frame_count,
                            (FIRST_MOVER + replay->mover_count) * sizeof(snw_pose),
                            (double)replay->ticks_a_frame / tick_hz};
}

static void add_player(report *page, const play_replay *replay, const play_log *log) {
    const snw_bone_info *bones = snw_get_rig_info(log->last.rig)->bones;
    for (size_t bone = 0; bone < SNW_BODY_BONE_COUNT; bone++) {
        bool is_leg = bone >= SNW_BONE_LEFT_UPPER_LEG && bone <= SNW_BONE_RIGHT_TOES;
        report_shape shape = report_bone(&bones[bone], log->last.rig_scale, is_leg ? REPORT_TEAL : REPORT_BLUE);
        shape.followed = bone == SNW_BONE_HIPS;
        report_add_moving(page, &shape, track_of(replay, bone, log->tick_hz));
    }
    report_shape ghost = {
        .kind = REPORT_SPHERE, .radius_m = GHOST_RADIUS_M, .colour = REPORT_ORANGE, .transparency = 0.45};
    for (size_t k = FIRST_GHOST; k < FIRST_MOVER; k++)
        report_add_moving(page, &ghost, track_of(replay, k, log->tick_hz));
}

/* Returns the memory behind a mesh, to free. */
static void *describe_part(const snw_world *world, snw_body_id body, uint32_t index, report_shape *shape) {
    snw_shape_part part = {0};
    snw_get_body_part(world, body, index, &part, sizeof part, NULL);
    *shape = (report_shape){
        .radius_m = part.radius_m, .length_m = part.height_m, .size_m = part.size_m, .offset = part.pose};
    shape->kind = part.kind == SNW_SHAPE_SPHERE     ? REPORT_SPHERE
                  : part.kind == SNW_SHAPE_BOX      ? REPORT_BOX
                  : part.kind == SNW_SHAPE_CAPSULE  ? REPORT_CAPSULE
                  : part.kind == SNW_SHAPE_CYLINDER ? REPORT_CYLINDER
                                                    : REPORT_MESH;
    if (shape->kind == REPORT_CAPSULE)
        shape->length_m -= 2 * part.radius_m;
    size_t corner_count = shape->kind == REPORT_MESH ? 3 * snw_get_body_triangles(world, body, index, NULL, 0) : 0;
    snw_vec3 *corners = corner_count ? calloc(corner_count, sizeof(snw_vec3) + sizeof(uint32_t)) : NULL;
    if (!corners)
        return NULL;
    uint32_t *indices = (uint32_t *)(corners + corner_count);
    snw_get_body_triangles(world, body, index, corners, corner_count / 3);
    for (uint32_t k = 0; k < corner_count; k++)
        indices[k] = k;
    *shape = (report_shape){REPORT_MESH, .vertices = corners, .indices = indices, .vertex_count = corner_count,
                            .index_count = corner_count};
    return corners;
}

static bool is_ground(const snw_body_info *info) {
    snw_vec3 size = snw_sub(info->bounds_max_m, info->bounds_min_m);
    return info->motion == SNW_STATIC && fmax(size.x, size.z) >= GROUND_WIDTH_M && fabs(info->bounds_max_m.y) < 0.01;
}

static void add_scene(report *page, const play_replay *replay, double tick_hz) {
    for (size_t k = 0; k < replay->body_count; k++) {
        snw_body_info info = info_of(replay->world, replay->bodies[k]);
        for (uint32_t part = 0; part < info.part_count && !is_ground(&info); part++) {
            report_shape shape;
            void *mesh = describe_part(replay->world, replay->bodies[k], part, &shape);
            shape.colour = info.colour;
            if (k < replay->mover_count)
                report_add_moving(page, &shape, track_of(replay, FIRST_MOVER + k, tick_hz));
            else
                report_add_static(page, &shape, info.pose);
            free(mesh);
        }
    }
}

static void add_water_triangle(void *page, const snw_vec3 corners[3], uint32_t colour) {
    (void)colour;
    const uint32_t indices[3] = {0, 1, 2};
    report_shape shape = {REPORT_MESH,      .vertices = corners,    .indices = indices, .vertex_count = 3,
                          .index_count = 3, .colour = WATER_COLOUR, .transparency = 0.7};
    report_add_static(page, &shape, snw_pose_identity());
}

static void add_series(report *page, const play_log *log, int series, const char *name, uint32_t colour,
                       double *scratch) {
    for (size_t tick = 0; tick < log->tick_count; tick++)
        scratch[tick] = log->series[series][tick];
    report_add_series(page, name, colour, (report_samples){scratch, log->tick_count, 0, 1 / log->tick_hz});
}

static void add_plots(report *page, const play_log *log, double *scratch) {
    report_add_plot(page, "Tracking error", "mm", NULL);
    add_series(page, log, SERIES_PALM_ERROR_MM + SNW_LEFT, "left palm", REPORT_GREEN, scratch);
    add_series(page, log, SERIES_PALM_ERROR_MM + SNW_RIGHT, "right palm", REPORT_ORANGE, scratch);
    add_series(page, log, SERIES_EYE_ERROR_MM, "eye", REPORT_BLUE, scratch);
    report_add_plot(page, "Muscle effort", "% of strength", NULL);
    add_series(page, log, SERIES_ARM_EFFORT_PERCENT + SNW_LEFT, "left arm", REPORT_GREEN, scratch);
    add_series(page, log, SERIES_ARM_EFFORT_PERCENT + SNW_RIGHT, "right arm", REPORT_ORANGE, scratch);
    add_series(page, log, SERIES_TRUNK_EFFORT_PERCENT, "spine and neck", REPORT_BLUE, scratch);
    report_add_plot(page, "Step time", "microseconds", NULL);
    add_series(page, log, SERIES_STEP_TIME_US, "whole world", REPORT_PURPLE, scratch);
}

static void add_spread(report *page, const char *name, spread values) {
    report_add_row(page, false, "%s\t%.1f\t%.1f\t%.1f\t%.1f", name, values.median, values.p90, values.p99, values.most);
}

int play_report_write(const play_replay *replay, const play_log *log, const play_source *source, const char *path) {
    char subtitle[256];
    snprintf(subtitle, sizeof subtitle,
             "%.2f m, %.0f kg, %g Hz. %u resets; %zu rows with a lost tracker; out of reach %.1f%% of the time. "
             "Orange balls are the trackers.",
             log->stature_m, log->last.mass_kg, log->tick_hz, log->last.reset_count, source->lost_rows,
             100.0 * (double)log->out_of_reach_ticks / (double)log->tick_count);
    double *scratch = calloc(log->tick_count, sizeof *scratch);
    if (!scratch)
        return cli_fail("%s: out of memory for the report", path);
    report *page = report_create(source->name, subtitle, (double)(log->tick_count - 1) / log->tick_hz);
    report_add_panel(page, "Replay", true);
    add_player(page, replay, log);
    add_scene(page, replay, log->tick_hz);
    snw_draw_world(replay->world,
                   &(snw_debug_draw){.triangle = add_water_triangle, .context = page, .flags = SNW_DRAW_WATER});
    add_plots(page, log, scratch);
    free(scratch);
    report_add_table(page, "Summary", "\tmedian\t90th percentile\t99th percentile\tmost");
    add_spread(page, "palm error, mm", play_log_spread(log, SERIES_PALM_ERROR_MM, 2));
    add_spread(page, "eye error, mm", play_log_spread(log, SERIES_EYE_ERROR_MM, 1));
    add_spread(page, "step time, microseconds", play_log_spread(log, SERIES_STEP_TIME_US, 1));
    snw_output *output = cli_open_output(path);
    snw_error error;
    int status = !output                                        ? CLI_BAD_INPUT
                 : report_write(page, output, &error) == SNW_OK ? CLI_DONE
                                                                : cli_fail_with(&error);
    report_destroy(page);
    return status;
}

void play_replay_free(play_replay *replay) {
    if (!replay)
        return;
    free(replay->bodies);
    free(replay->frames);
    free(replay);
}
