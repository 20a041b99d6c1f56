#include "sinew/tracker_file.h"

#include "base/def.h"
#include "base/error.h"
#include "base/geometry.h"
#include "base/memory.h"
#include "io/tracker/csv.h"
#include "io/file.h"

#include <string.h>
#include <strings.h>

enum {
    POSE_COLUMNS = 7,
    TIME_COLUMN = 0,
    FIRST_POSE_COLUMN = 1,
    REQUIRED_COLUMNS = 22,
    FIRST_BODY_COLUMN = 30,
    COLUMN_COUNT = FIRST_BODY_COLUMN + 3 * POSE_COLUMNS,
    ABSENT = -1
};
enum { MOST_TITLE_ROWS = 100, MOST_TITLE_FIELDS = 3 };
/* Clocks jitter, so a row a little early counts as a repeat. */
#define MOST_BACKWARD_S 0.05
#define MOST_GAP_S 3600.0
#define MOST_TIME_S 1e11
/* Rounding keeps a real quaternion's length well within this. */
#define QUATERNION_LENGTH_TOLERANCE 0.25

static const char *const COLUMN_NAMES[COLUMN_COUNT] = {
    "time",          "head_x",       "head_y",       "head_z",       "head_qx",      "head_qy",       "head_qz",
    "head_qw",       "left_x",       "left_y",       "left_z",       "left_qx",      "left_qy",       "left_qz",
    "left_qw",       "right_x",      "right_y",      "right_z",      "right_qx",     "right_qy",      "right_qz",
    "right_qw",      "left_grip",    "right_grip",   "move_x",       "move_y",       "turn",          "jump",
    "sprint",        "crouch",       "hips_x",       "hips_y",       "hips_z",       "hips_qx",       "hips_qy",
    "hips_qz",       "hips_qw",      "left_foot_x",  "left_foot_y",  "left_foot_z",  "left_foot_qx",  "left_foot_qy",
    "left_foot_qz",  "left_foot_qw", "right_foot_x", "right_foot_y", "right_foot_z", "right_foot_qx", "right_foot_qy",
    "right_foot_qz", "right_foot_qw"};

struct snw_tracker_file {
    snw_allocator allocator;
    char *path;
    csv_reader csv;
    int places[COLUMN_COUNT]; /* each column's place in a row */
    int header_count;
    double last_time_s;
    bool has_time;
};

static bool names_match(const char *field, const char *name) {
    for (; *field && *name; field++, name++) {
        char letter = *field >= 'A' && *field <= 'Z' ? (char)(*field - 'A' + 'a') : *field;
        if (letter != *name && !(*name == '_' && strchr(" .-", letter)))
            return false;
    }
    return *field == *name;
}

static bool is_a_title(const csv_reader *csv) {
    int filled = 0;
    bool names_time = false;
    for (int place = 0; place < csv->field_count; place++) {
        filled += csv->fields[place][0] != '\0';
        names_time |= names_match(csv->fields[place], COLUMN_NAMES[TIME_COLUMN]);
    }
    return filled <= MOST_TITLE_FIELDS || (csv->is_comment && !names_time);
}

/* The first release passed over such columns, so a part of a pose is no error. */
static void pass_over_partial_poses(snw_tracker_file *file, const snw_log *log) {
    for (int first = FIRST_BODY_COLUMN; first < COLUMN_COUNT; first += POSE_COLUMNS) {
        int missing = ABSENT, present = ABSENT;
        for (int column = first + POSE_COLUMNS - 1; column >= first; column--)
            *(file->places[column] == ABSENT ? &missing : &present) = column;
        if (missing == ABSENT || present == ABSENT)
            continue;
        log_write(log, SNW_LOG_WARNING, "%s: line %zu: the header has '%s' but no '%s', so that tracker is left out",
                  file->path, file->csv.line, COLUMN_NAMES[present], COLUMN_NAMES[missing]);
        for (int column = first; column < first + POSE_COLUMNS; column++)
            file->places[column] = ABSENT;
    }
}

static snw_status read_header(snw_tracker_file *file, snw_error *error) {
    const csv_reader *csv = &file->csv;
    /* A title may stand above the header. */
    for (int row = 0; row == 0 || (row < MOST_TITLE_ROWS && is_a_title(csv)); row++) {
        RETURN_IF_FAILED(csv_read_row(&file->csv, error));
        if (csv->field_count == 0)
            return error_set(error, SNW_BAD_FILE,
                             row == 0 ? "it is empty" : "no row names the columns: time, head_x and so on");
    }
    file->csv.is_separator_settled = true;
    file->header_count = csv->field_count;
    for (int column = 0; column < COLUMN_COUNT; column++) {
        file->places[column] = ABSENT;
        for (int place = 0; place < csv->field_count; place++) {
            if (!names_match(csv->fields[place], COLUMN_NAMES[column]))
                continue;
            if (file->places[column] != ABSENT)
                return error_set(error, SNW_BAD_FILE, "line %zu, column %d: '%s' is named twice", csv->line, place + 1,
                                 COLUMN_NAMES[column]);
            file->places[column] = place;
        }
        if (column < REQUIRED_COLUMNS && file->places[column] == ABSENT)
            return error_set(error, SNW_BAD_FILE,
                             "line %zu: the header has no column '%s' (a tracker CSV needs time, and x y z qx qy qz qw "
                             "for head_, left_ and right_)",
                             csv->line, COLUMN_NAMES[column]);
    }
    return SNW_OK;
}

snw_status snw_open_tracker_file(const char *path, const snw_allocator *allocator, snw_tracker_file **out_file,
                                 snw_error *error) {
    snw_input_def def = input_from_disk(allocator, NULL);
    return snw_open_tracker_file_from(path, &def, out_file, error);
}

snw_status snw_open_tracker_file_from(const char *path, const snw_input_def *given, snw_tracker_file **out_file,
                                      snw_error *error) {
    if (!path || !out_file)
        return error_set(error, SNW_BAD_ARGUMENT, "%s is NULL", path ? "out_file" : "path");
    *out_file = NULL;
    snw_input_def def;
    RETURN_IF_FAILED(input_read_def(given, &def, error));
    RETURN_IF_FAILED(input_ask_to_start(&def, error));
    const snw_allocator *allocator = &def.allocator;
    snw_tracker_file *file = *out_file = ALLOCATE(allocator, snw_tracker_file, 1);
    if (!file)
        return error_no_memory(error, "a tracker file");
    file->allocator = def.allocator;
    file->path = memory_copy_text(allocator, path);
    snw_status status = file->path ? csv_open(&file->csv, path, &def, error) : error_no_memory(error, "a tracker file");
    if (status == SNW_OK)
        status = read_header(file, error);
    if (status == SNW_OK) {
        pass_over_partial_poses(file, &def.log);
        return SNW_OK;
    }
    snw_close_tracker_file(file);
    *out_file = NULL;
    return error_prefix(error, status, "%s", path);
}

void snw_close_tracker_file(snw_tracker_file *file) {
    if (!file)
        return;
    snw_allocator allocator = file->allocator;
    csv_close(&file->csv, &allocator);
    memory_release(&allocator, file->path);
    memory_release(&allocator, file);
}

/* As C, Python, R and spreadsheets write a missing number. */
static bool is_no_number(const char *text) {
    const char *const spellings[] = {"", "nan", "nan(ind)", "inf", "infinity", "na", "#n/a", "#num!"};
    text += *text == '-' || *text == '+' ? text[1] != '\0' : 0;
    for (size_t k = 0; k < COUNT_OF(spellings); k++)
        if (strcasecmp(text, spellings[k]) == 0)
            return true;
    return false;
}

static snw_status refuse_field(const snw_tracker_file *file, int column, const char *cause, snw_error *error) {
    const csv_reader *csv = &file->csv;
    int place = file->places[column];
    char *text = text_copy_as_utf8(&file->allocator, csv->fields[place], strcspn(csv->fields[place], "\r\n"));
    error_set(error, SNW_BAD_FILE, "line %zu, column %d (%s): '%.40s' %s", csv->line, place + 1, COLUMN_NAMES[column],
              text ? text : "", cause);
    memory_release(&file->allocator, text);
    return SNW_BAD_FILE;
}

static snw_status read_values(const snw_tracker_file *file, double values[COLUMN_COUNT], snw_error *error) {
    const csv_reader *csv = &file->csv;
    for (int place = file->header_count; place < csv->field_count; place++)
        if (csv->fields[place][0])
            return error_set(error, SNW_BAD_FILE, "line %zu, column %d: the header has only %d columns%s", csv->line,
                             place + 1, file->header_count,
                             csv->separator == ',' ? "; with decimal commas, separate by semicolons" : "");
    for (int column = 0; column < COLUMN_COUNT; column++) {
        int place = file->places[column];
        values[column] = NAN;
        if (place >= csv->field_count && column < REQUIRED_COLUMNS)
            return error_set(error, SNW_BAD_FILE, "line %zu, column %d (%s): %s after %d of %d columns", csv->line,
                             place + 1, COLUMN_NAMES[column], csv->is_cut ? "the file is cut short" : "the row ends",
                             csv->field_count, file->header_count);
        if (place == ABSENT || place >= csv->field_count)
            continue;
        const char *end = number_parse(csv->fields[place], true, &values[column]);
        if (end && *end == '\0')
            continue;
        values[column] = NAN;
        if (!is_no_number(csv->fields[place]))
            return refuse_field(file, column, "is not a number", error);
    }
    return SNW_OK;
}

static snw_status take_time(snw_tracker_file *file, double time_s, snw_error *error) {
    if (!(fabs(time_s) < MOST_TIME_S))
        return refuse_field(file, TIME_COLUMN, "is not a time in seconds", error);
    if (file->has_time && time_s < file->last_time_s - MOST_BACKWARD_S)
        return refuse_field(file, TIME_COLUMN, "is earlier than the row before: rows must be in order of time", error);
    if (file->has_time && time_s > file->last_time_s + MOST_GAP_S)
        return refuse_field(file, TIME_COLUMN, "is over an hour after the row before: time is in seconds", error);
    file->last_time_s = file->has_time ? max_of(time_s, file->last_time_s) : time_s;
    file->has_time = true;
    return SNW_OK;
}

static snw_pose pose_of(const double *values) {
    snw_pose pose = {{values[0], values[1], values[2]}, {values[3], values[4], values[5], values[6]}};
    double length = sqrt(snw_quat_dot(pose.rotation, pose.rotation));
    return vec3_is_finite(pose.position) && fabs(length - 1) <= QUATERNION_LENGTH_TOLERANCE ? pose : (snw_pose){0};
}

static double control_of(double value) {
    return isnan(value) ? 0 : value;
}

snw_status snw_read_tracker_row(snw_tracker_file *file, double *out_time_s, snw_player_input *input, bool *out_has_row,
                                snw_error *error) {
    if (!file || !out_time_s || !input || !out_has_row)
        return error_set(error, SNW_BAD_ARGUMENT, "an argument of snw_read_tracker_row is NULL");
    double values[COLUMN_COUNT] = {0};
    *out_has_row = false;
    snw_status status = csv_read_row(&file->csv, error);
    if (status == SNW_OK && file->csv.field_count == 0)
        return SNW_OK;
    if (status == SNW_OK)
        status = read_values(file, values, error);
    if (status == SNW_OK)
        status = take_time(file, values[TIME_COLUMN], error);
    if (status != SNW_OK)
        return error_prefix(error, status, "%s", file->path);
    const double *poses = values + FIRST_POSE_COLUMN, *controls = values + REQUIRED_COLUMNS;
    snw_player_input row = {.struct_size = input->struct_size,
                            .head = pose_of(poses),
                            .hands = {pose_of(poses + POSE_COLUMNS), pose_of(poses + 2 * POSE_COLUMNS)},
                            .grips = {control_of(controls[0]), control_of(controls[1])},
                            .move_x = control_of(controls[2]),
                            .move_y = control_of(controls[3]),
                            .turn = control_of(controls[4]),
                            .jump = control_of(controls[5]),
                            .sprint = control_of(controls[6]),
                            .crouch = control_of(controls[7])};
    for (size_t k = 0; k <= SNW_TRACKER_RIGHT_FOOT; k++)
        row.body_trackers[k] = pose_of(values + FIRST_BODY_COLUMN + k * POSE_COLUMNS);
    def_write_result(input, input->struct_size, &row, sizeof row);
    *out_time_s = file->last_time_s;
    *out_has_row = true;
    return SNW_OK;
}
