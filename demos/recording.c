#include "demos/recording.h"

#include "platform/platform.h"
#include "demos/recording_rig.h"
#include "sinew/math.h"

#include <errno.h>
#include <jansson.h>
#include <stdlib.h>
#include <string.h>

#define FORMAT_NAME "sinew recording"
#define STEPS_IN_A_UNIT 1e6
#define LARGEST_VALUE 1e6
#define CHECK_TOLERANCE_M 2e-6
enum {
    RECORDING_VERSION = 2,
    POSE_NUMBERS = 7,
    CONTROL_NUMBERS = 8,
    /* A tick with no body tracker stops after the controls. */
    SHORT_INPUT_NUMBERS = 3 * POSE_NUMBERS + CONTROL_NUMBERS,
    INPUT_NUMBERS = SHORT_INPUT_NUMBERS + 3 * POSE_NUMBERS
};
/* Version 1 had no jump, sprint or crouch. */
enum { FIRST_INPUT_NUMBERS = 26 };

/* The head, the hands, the hips and the feet. The controls lie between the hands and the hips. */
static int first_number_of(int pose) {
    return pose * POSE_NUMBERS + (pose < 3 ? 0 : CONTROL_NUMBERS);
}

/* In the order of the tracker CSV's columns. */
static void list_numbers(snw_player_input *input, double *numbers[INPUT_NUMBERS]) {
    for (int k = 0; k < 6; k++) {
        snw_pose *pose = k == 0 ? &input->head : k < 3 ? &input->hands[k - 1] : &input->body_trackers[k - 3];
        snw_vec3 *p = &pose->position;
        snw_quat *q = &pose->rotation;
        memcpy(numbers + first_number_of(k), (double *[]){&p->x, &p->y, &p->z, &q->x, &q->y, &q->z, &q->w},
               POSE_NUMBERS * sizeof *numbers);
    }
    memcpy(numbers + SHORT_INPUT_NUMBERS - CONTROL_NUMBERS,
           (double *[]){&input->grips[SNW_LEFT], &input->grips[SNW_RIGHT], &input->move_x, &input->move_y, &input->turn,
                        &input->jump, &input->sprint, &input->crouch},
           CONTROL_NUMBERS * sizeof *numbers);
}

bool has_body_trackers(const snw_player_input *input) {
    for (int k = 0; k <= SNW_TRACKER_RIGHT_FOOT; k++)
        if (snw_quat_dot(input->body_trackers[k].rotation, input->body_trackers[k].rotation) > 0)
            return true;
    return false;
}

static double rounded(double value) {
    /* Adding zero turns -0 into 0, which text would not keep apart. */
    return fabs(value) < LARGEST_VALUE ? round(value * STEPS_IN_A_UNIT) / STEPS_IN_A_UNIT + 0.0 : 0;
}

void run_step_round(run_step *step) {
    double *numbers[INPUT_NUMBERS];
    list_numbers(&step->input, numbers);
    for (int pose = 0; pose < 6; pose++) {
        int first = first_number_of(pose);
        bool usable = true;
        for (int k = 0; k < POSE_NUMBERS; k++)
            usable &= fabs(*numbers[first + k]) < LARGEST_VALUE;
        for (int k = 0; k < POSE_NUMBERS && !usable; k++)
            *numbers[first + k] = 0;
    }
    for (int k = 0; k < INPUT_NUMBERS; k++)
        *numbers[k] = rounded(*numbers[k]);
}

void run_settings_apply(const run_settings *settings, snw_player_def *def) {
    def->stature_m = settings->stature_m;
    def->strength = settings->strength;
    def->seated = settings->seated;
    def->smooth_turn = settings->smooth_turn;
    def->spectator = settings->spectator;
}

snw_status run_step_apply(const run_step *step, stage *scene, snw_player_id player, snw_player_def *def,
                          snw_error *error) {
    snw_status status = SNW_OK;
    if (step->changes_settings) {
        run_settings_apply(&step->settings, def);
        status = snw_configure_player(scene->world, player, def, error);
    }
    if (status == SNW_OK && step->changes_settings)
        status = stage_tune_player(scene, player, step->settings.aids, error);
    if (status == SNW_OK && step->resets_props)
        status = stage_reset(scene, error);
    if (status == SNW_OK && step->moves_origin)
        status = snw_move_player(scene->world, player, step->origin_m, step->origin_yaw_rad, error);
    if (status == SNW_OK)
        stage_work_pistol(scene, player, step->fires);
    /* The player then stays, and the run goes on. The world counts and logs the refusal. */
    if (status == SNW_NO_ROOM)
        status = SNW_OK;
    return status == SNW_OK ? snw_set_player_input(scene->world, player, &step->input, error) : status;
}

bool run_step_agrees(const run_step *step, const snw_player_info *state) {
    return !step->has_check || snw_distance(step->pelvis_m, state->pelvis.position) < CHECK_TOLERANCE_M;
}

static json_t *pack_settings(const run_settings *settings) {
    return json_pack("{s:f, s:f, s:b, s:b, s:b, s:b, s:b, s:b, s:b, s:b}", "stature", settings->stature_m, "strength",
                     settings->strength, "seated", settings->seated, "smooth_turn", settings->smooth_turn, "spectator",
                     settings->spectator, "fists", settings->aids.fists, "pulls", settings->aids.pulls, "solid_body",
                     settings->aids.solid_body, "maps_reach", settings->aids.maps_reach, "solid_legs",
                     settings->aids.solid_legs);
}

static bool write_line(FILE *file, json_t *line) {
    bool written = line && json_dumpf(line, file, JSON_COMPACT) == 0 && fputc('\n', file) != EOF;
    json_decref(line);
    return written;
}

bool recording_write_setup(FILE *file, const run_setup *setup) {
    bool written = write_line(file, json_pack("{s:s, s:i, s:s, s:f, s:s, s:s*, s:o, s:s*}", "format", FORMAT_NAME,
                                              "version", RECORDING_VERSION, "sinew", snw_get_version_string(), "hz",
                                              setup->tick_hz, "scene", setup->scene, "body", setup->body, "settings",
                                              pack_settings(&setup->settings), "scene_text", setup->scene_text));
    if (setup->rig)
        recording_write_rig(file, setup->rig);
    return written;
}

static void write_numbers(FILE *file, snw_player_input input, bool with_body) {
    double *numbers[INPUT_NUMBERS];
    list_numbers(&input, numbers);
    for (int k = 0; k < (with_body ? INPUT_NUMBERS : SHORT_INPUT_NUMBERS); k++)
        fprintf(file, k ? ",%.13g" : "%.13g", *numbers[k]);
}

void recording_write_step(FILE *file, const run_step *step) {
    snw_vec3 origin = step->origin_m, pelvis = step->pelvis_m;
    if (step->changes_settings)
        write_line(file, json_pack("{s:o}", "settings", pack_settings(&step->settings)));
    if (step->resets_props)
        write_line(file, json_pack("{s:b}", "reset_props", true));
    if (step->moves_origin)
        write_line(file, json_pack("{s:[ffff]}", "origin", origin.x, origin.y, origin.z, step->origin_yaw_rad));
    if (step->fires)
        write_line(file, json_pack("{s:b}", "fire", true));
    if (step->has_check)
        write_line(file, json_pack("{s:[fff]}", "pelvis", pelvis.x, pelvis.y, pelvis.z));
    fputc('[', file);
    write_numbers(file, step->input, has_body_trackers(&step->input));
    fputs("]\n", file);
}

void trackers_write_header(FILE *file, bool with_body) {
    static const char *const poses[] = {"head", "left", "right", "hips", "left_foot", "right_foot"};
    static const char *const parts[] = {"x", "y", "z", "qx", "qy", "qz", "qw"};
    fputs("time", file);
    for (int pose = 0; pose < (with_body ? 6 : 3); pose++) {
        for (int k = 0; k < POSE_NUMBERS; k++)
            fprintf(file, ",%s_%s", poses[pose], parts[k]);
        if (pose == 2)
            fputs(",left_grip,right_grip,move_x,move_y,turn,jump,sprint,crouch", file);
    }
    fputc('\n', file);
}

void trackers_write_row(FILE *file, double time_s, const snw_player_input *input, bool with_body) {
    run_step step = {.input = *input};
    run_step_round(&step);
    fprintf(file, "%.9f,", time_s);
    write_numbers(file, step.input, with_body);
    fputc('\n', file);
}

bool is_recording(const char *path) {
    char start[256] = "";
    FILE *file = platform_open(path, OPEN_TO_READ);
    bool found = file && fread(start, 1, sizeof start - 1, file) && strstr(start, "\"" FORMAT_NAME "\"");
    if (file)
        fclose(file);
    const char *dot = strrchr(path, '.');
    return found || (dot && strcmp(dot, RECORDING_EXTENSION) == 0);
}

/* The reading functions return NULL, or the cause of a fault. */
static const char *read_settings(json_t *value, run_settings *out) {
    int seated, smooth_turn, spectator;
    if (json_unpack(value, "{s:F, s:F, s:b, s:b, s:b}", "stature", &out->stature_m, "strength", &out->strength,
                    "seated", &seated, "smooth_turn", &smooth_turn, "spectator", &spectator) != 0)
        return "settings need stature, strength, seated, smooth_turn and spectator";
    stage_aids aids = {.fists = json_is_true(json_object_get(value, "fists")),
                       .pulls = json_is_true(json_object_get(value, "pulls")),
                       .solid_body = json_is_true(json_object_get(value, "solid_body")),
                       .maps_reach = json_is_true(json_object_get(value, "maps_reach")),
                       .solid_legs = json_is_true(json_object_get(value, "solid_legs"))};
    *out = (run_settings){out->stature_m, out->strength, seated, smooth_turn, spectator, aids};
    return NULL;
}

static const char *read_setup(json_t *line, run_setup *out) {
    const char *format = json_string_value(json_object_get(line, "format"));
    double version = json_number_value(json_object_get(line, "version"));
    json_t *settings;
    if (!format || strcmp(format, FORMAT_NAME) != 0 || version < 1)
        return "it is not a recording: the first line has no format and version";
    if (version > RECORDING_VERSION)
        return "its version is newer than this Sinew reads: use a newer release";
    if (json_unpack(line, "{s:F, s:s, s?s, s?s, s:o}", "hz", &out->tick_hz, "scene", &out->scene, "scene_text",
                    &out->scene_text, "body", &out->body, "settings", &settings) != 0 ||
        !(out->tick_hz >= 30 && out->tick_hz <= 2000))
        return "the first line needs a scene, settings, and hz from 30 to 2000";
    return read_settings(settings, &out->settings);
}

static const char *read_events(json_t *line, run_step *step) {
    json_t *settings = json_object_get(line, "settings"), *origin = json_object_get(line, "origin"),
           *pelvis = json_object_get(line, "pelvis");
    step->changes_settings |= settings != NULL;
    step->resets_props |= json_is_true(json_object_get(line, "reset_props"));
    step->fires |= json_is_true(json_object_get(line, "fire"));
    step->moves_origin |= origin != NULL;
    step->has_check |= pelvis != NULL;
    if (origin && json_unpack(origin, "[FFFF!]", &step->origin_m.x, &step->origin_m.y, &step->origin_m.z,
                              &step->origin_yaw_rad) != 0)
        return "an origin is four numbers: x, y, z and yaw";
    if (pelvis && json_unpack(pelvis, "[FFF!]", &step->pelvis_m.x, &step->pelvis_m.y, &step->pelvis_m.z) != 0)
        return "a pelvis is three numbers";
    return settings ? read_settings(settings, &step->settings) : NULL;
}

static const char *read_tick(const json_t *line, run_step *step, recording *out, size_t *capacity) {
    double *numbers[INPUT_NUMBERS];
    snw_init_player_input(&step->input, sizeof step->input);
    list_numbers(&step->input, numbers);
    bool is_first_version = json_number_value(json_object_get(out->header, "version")) < 2;
    size_t count = json_array_size(line) > SHORT_INPUT_NUMBERS ? INPUT_NUMBERS : SHORT_INPUT_NUMBERS;
    for (size_t k = 0; k < (is_first_version ? FIRST_INPUT_NUMBERS : count); k++) {
        if (!json_is_number(json_array_get(line, k)))
            return is_first_version ? "a tick is a list of 26 numbers"
                                    : "a tick is a list of 29 numbers, or of 50 with body trackers";
        *numbers[k] = json_number_value(json_array_get(line, k));
    }
    if (out->step_count == *capacity) {
        run_step *grown = realloc(out->steps, (*capacity = 2 * *capacity + 1024) * sizeof *grown);
        if (!grown)
            return "out of memory for its ticks";
        out->steps = grown;
    }
    out->steps[out->step_count++] = *step;
    *step = (run_step){0};
    return NULL;
}

/* Reads a line, with its end, into a buffer that grows. Returns its length: 0 at the file's end or on a fault. */
static size_t read_line(FILE *file, char **text, size_t *capacity, const char **out_fault) {
    size_t length = 0;
    for (int byte = 0; byte != '\n' && (byte = platform_read_byte(file)) != EOF; (*text)[length] = '\0') {
        char *grown = length + 2 > *capacity ? realloc(*text, *capacity = 2 * *capacity + 1024) : *text;
        if (!grown) {
            *out_fault = "out of memory for a line";
            return 0;
        }
        *text = grown;
        grown[length++] = (char)byte;
    }
    return length;
}

/* Leaves `line_number` at the fault. */
static const char *read_lines(FILE *file, recording *out, size_t *line_number, bool *is_cut, snw_error *scratch) {
    char *text = NULL;
    size_t text_capacity = 0, step_capacity = 0;
    const char *fault = NULL;
    run_step step = {0};
    for (size_t length; !fault && (length = read_line(file, &text, &text_capacity, &fault));) {
        const char *start = text + strspn(text, "\xEF\xBB\xBF \t\r\n");
        json_t *line = json_loads(start, JSON_DECODE_INT_AS_REAL, NULL);
        ++*line_number;
        *is_cut = !line && *start && text[length - 1] != '\n';
        if (!line)
            fault = *start && !(*is_cut && out->header) ? "it is not valid JSON" : NULL;
        else if (!out->header)
            fault = read_setup(out->header = json_incref(line), &out->setup);
        else if (json_object_get(line, "rig") && !out->rig)
            fault = recording_read_rig(json_object_get(line, "rig"), &out->rig, scratch);
        else
            fault = json_is_object(line) ? read_events(line, &step) : read_tick(line, &step, out, &step_capacity);
        json_decref(line);
    }
    free(text);
    return fault             ? fault
           : ferror(file)    ? strerror(errno)
           : out->step_count ? NULL
                             : "the file ends before its first tick";
}

snw_status recording_read(const char *path, const snw_log *log, recording *out, snw_error *error) {
    *out = (recording){0};
    FILE *file = platform_open(path, OPEN_TO_READ);
    if (!file) {
        snprintf(error->message, sizeof error->message, "%s: cannot open it: %s", path, strerror(errno));
        return error->status = SNW_IO_FAILED;
    }
    size_t line = 0;
    bool is_cut = false;
    snw_error scratch;
    const char *fault = read_lines(file, out, &line, &is_cut, &scratch);
    out->setup.rig = out->rig;
    fclose(file);
    snprintf(error->message, sizeof error->message, "%s: line %zu: %s", path, line,
             fault ? fault : "it is cut short, and is left out");
    if (fault)
        recording_free(out);
    else if (is_cut && log && log->write)
        log->write(log->context, SNW_LOG_WARNING, error->message);
    return error->status = fault ? SNW_BAD_FILE : SNW_OK;
}

void recording_free(recording *self) {
    snw_destroy_rig(self->rig);
    json_decref(self->header);
    free(self->steps);
    *self = (recording){0};
}
