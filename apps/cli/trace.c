#include "trace.h"

#include "platform/decimal.h"
#include "sinew/io.h"

#include <stdlib.h>
#include <string.h>

enum { POSE_FIELDS = 7, POSE_DECIMALS = 7, TIME_DECIMALS = 9 };

struct trace {
    snw_output *output;
    const snw_world *world;
    size_t pose_count, body_count;
    snw_body_id *bodies;
    char *row;
};

/* A spreadsheet would run a field that starts like a formula. */
static void write_column(FILE *file, const char *name, const char *suffix) {
    bool quoted = strpbrk(name, ",;\"\r\n") != NULL;
    fputs(quoted ? ",\"" : ",", file);
    if (strchr("=+-@\t\r", name[0]))
        fputc('\'', file);
    for (; *name; name++) {
        if (*name == '"')
            fputc('"', file);
        fputc(*name, file);
    }
    fprintf(file, "_%s%s", suffix, quoted ? "\"" : "");
}

static void write_columns(FILE *file, const char *name) {
    static const char *const SUFFIXES[POSE_FIELDS] = {"x", "y", "z", "qx", "qy", "qz", "qw"};
    for (int i = 0; i < POSE_FIELDS; i++)
        write_column(file, name, SUFFIXES[i]);
}

static void write_header(trace *self, const char *const *pose_names, uint32_t skip_character) {
    FILE *file = snw_get_output_stream(self->output);
    fputs("time", file);
    for (size_t i = 0; i < self->pose_count; i++)
        write_columns(file, pose_names[i]);
    size_t count = snw_list_bodies(self->world, self->bodies, self->body_count);
    self->body_count = 0;
    for (size_t i = 0; i < count; i++) {
        snw_body_info body;
        snw_get_body(self->world, self->bodies[i], &body, sizeof body, NULL);
        if (!*body.name || body.motion == SNW_STATIC || (skip_character && body.character == skip_character))
            continue;
        write_columns(file, body.name);
        self->bodies[self->body_count++] = self->bodies[i];
    }
    fputc('\n', file);
}

snw_status trace_open(snw_output *output, const snw_world *world, const char *const *pose_names, size_t pose_count,
                      uint32_t skip_character, trace **out_trace, snw_error *error) {
    *out_trace = NULL;
    if (!output)
        return SNW_OK;
    size_t body_count = snw_list_bodies(world, NULL, 0);
    trace *self = malloc(sizeof *self);
    if (self)
        *self = (trace){.output = output,
                        .world = world,
                        .pose_count = pose_count,
                        .body_count = body_count,
                        .bodies = calloc(body_count + 1, sizeof(snw_body_id)),
                        .row = malloc((pose_count + body_count + 1) * POSE_FIELDS * NUMBER_TEXT_SIZE)};
    if (!self || !self->bodies || !self->row) {
        trace_free(self);
        *error = (snw_error){SNW_NO_MEMORY, "out of memory for the trace"};
        return SNW_NO_MEMORY;
    }
    write_header(self, pose_names, skip_character);
    *out_trace = self;
    return SNW_OK;
}

static char *put_pose(char *out, const snw_pose *pose) {
    if (!pose)
        return (char *)memset(out, ',', POSE_FIELDS) + POSE_FIELDS;
    const double fields[POSE_FIELDS] = {pose->position.x, pose->position.y, pose->position.z, pose->rotation.x,
                                        pose->rotation.y, pose->rotation.z, pose->rotation.w};
    for (int i = 0; i < POSE_FIELDS; i++) {
        *out++ = ',';
        out += number_format(out, fields[i], POSE_DECIMALS);
    }
    return out;
}

void trace_write_row(trace *self, double time_s, const snw_pose *poses) {
    if (!self)
        return;
    char *end = self->row + number_format(self->row, time_s, TIME_DECIMALS);
    for (size_t i = 0; i < self->pose_count; i++)
        end = put_pose(end, &poses[i]);
    for (size_t i = 0; i < self->body_count; i++) {
        snw_body_info body;
        bool lives = snw_get_body(self->world, self->bodies[i], &body, sizeof body, NULL) == SNW_OK;
        end = put_pose(end, lives ? &body.pose : NULL);
    }
    *end++ = '\n';
    fwrite(self->row, 1, (size_t)(end - self->row), snw_get_output_stream(self->output));
}

void trace_free(trace *self) {
    if (!self)
        return;
    free(self->bodies);
    free(self->row);
    free(self);
}
