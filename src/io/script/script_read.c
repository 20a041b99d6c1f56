#include "io/script/script_format.h"

#include "base/def.h"
#include "base/memory.h"
#include "io/file.h"
#include "io/json_file.h"

#include <string.h>

#define LONGEST_TIME_S 1e6
#define LEAST_WIDTH_M 0.001
#define MOST_WIDTH_M 100
enum { MOST_SPANS = 100000, MOST_NAMES = 32 };

typedef struct loaded_script {
    snw_script_file file;
    snw_allocator allocator;
    snw_script *script;
    const snw_log *log;
    const snw_files *files; /* while it is read */
    double *numbers;        /* the list that was read last */
    size_t number_capacity;
    const char *figure;
} loaded_script;

void snw_init_script_file(snw_script_file *file, size_t size) {
    def_init(file, size, &(snw_script_file){0}, sizeof *file);
}

static snw_status read_list(loaded_script *self, const json_place *owner, const char *key, double unit,
                            int32_t *out_count, snw_error *error) {
    json_place list = json_member(owner, key);
    *out_count = 0;
    if (!list.value)
        return SNW_OK;
    RETURN_IF_FAILED(json_expect(&list, JSON_ARRAY, error));
    size_t count = json_array_size(list.value);
    if (!RESERVE(&self->allocator, self->numbers, self->number_capacity, count + 1))
        return error_no_memory(error, key);
    RETURN_IF_FAILED(json_read_numbers(owner, key, count, self->numbers, error));
    for (size_t i = 0; i < count; i++)
        self->numbers[i] *= unit;
    *out_count = (int32_t)count;
    return SNW_OK;
}

static snw_status read_corridor(loaded_script *self, const json_place *item, snw_span *span, snw_error *error) {
    json_place corridor = json_member(item, "corridor");
    if (!corridor.value)
        return SNW_OK;
    RETURN_IF_FAILED(json_require(&corridor, (const char *[]){"azimuths", NULL}, error));
    json_warn_unknown(&corridor, (const char *[]){"azimuths", "half_width", NULL}, self->log);
    double half_width = span->corridor_half_width_rad / SNW_DEGREE;
    RETURN_IF_FAILED(json_read_number(&corridor, "half_width", 0.1, 180, &half_width, error));
    RETURN_IF_FAILED(read_list(self, &corridor, "azimuths", SNW_DEGREE, &span->azimuth_count, error));
    span->corridor_half_width_rad = half_width * SNW_DEGREE;
    span->azimuths_rad = self->numbers;
    return SNW_OK;
}

static snw_status read_kinds(const json_place *item, snw_span *span, snw_error *error) {
    const char *limbs[MOST_NAMES], *types[MOST_NAMES];
    for (int i = 0; i < MOST_NAMES; i++) {
        limbs[i] = snw_get_limb_name(i);
        types[i] = snw_get_span_type_name(i);
    }
    int limb = 0, type = 0, pivot = 0, winding = 0;
    RETURN_IF_FAILED(json_read_choice(item, "limb", limbs, &limb, error));
    RETURN_IF_FAILED(json_read_choice(item, "type", types, &type, error));
    RETURN_IF_FAILED(json_read_choice(item, "pivot", script_pivots, &pivot, error));
    RETURN_IF_FAILED(json_read_choice(item, "winding", script_windings, &winding, error));
    int on = 0;
    if (type == SNW_SPAN_TOUCH) {
        RETURN_IF_FAILED(json_require(item, (const char *[]){"on", NULL}, error));
        RETURN_IF_FAILED(json_read_choice(item, "on", limbs, &on, error));
        RETURN_IF_FAILED(json_read_bool(item, "partner", &span->on_partner, error));
    }
    if (type == SNW_SPAN_CARRY)
        RETURN_IF_FAILED(json_read_number(item, "width", LEAST_WIDTH_M, MOST_WIDTH_M, &span->width_m, error));
    span->on = on;
    span->limb = limb;
    span->type = type;
    span->pivot = pivot;
    span->winding = winding;
    return SNW_OK;
}

/* A script of the first release may have had these keys too, so they are no error. */
static void warn_of_idle_keys(const json_place *item, snw_span_type type, const snw_log *log) {
    static const struct {
        const char *key, *warning;
        snw_span_type type;
    } keys[] = {
        {"on", "only a touch is on another limb, so this is ignored; a prop is named by \"prop\"", SNW_SPAN_TOUCH},
        {"partner", "only a touch is on a partner, so this is ignored", SNW_SPAN_TOUCH},
        {"width", "only a carry has a width, so this is ignored", SNW_SPAN_CARRY}};
    for (size_t i = 0; i < sizeof keys / sizeof *keys; i++) {
        json_place member = json_member(item, keys[i].key);
        if (member.value && type != keys[i].type)
            json_warn(&member, log, keys[i].warning);
    }
}

static snw_status read_span(loaded_script *self, const json_place *item, snw_error *error) {
    RETURN_IF_FAILED(json_require(item, (const char *[]){"limb", "type", "start", "end", NULL}, error));
    json_warn_unknown(item,
                      (const char *[]){"limb", "type", "start", "end", "prop", "pivot", "anchor", "heading", "band",
                                       "winding", "corridor", "on", "partner", "width", NULL},
                      self->log);
    snw_span span;
    snw_init_span(&span, sizeof span);
    RETURN_IF_FAILED(read_kinds(item, &span, error));
    warn_of_idle_keys(item, span.type, self->log);
    RETURN_IF_FAILED(json_read_number(item, "start", -LONGEST_TIME_S, LONGEST_TIME_S, &span.start_s, error));
    RETURN_IF_FAILED(json_read_number(item, "end", -LONGEST_TIME_S, LONGEST_TIME_S, &span.end_s, error));
    RETURN_IF_FAILED(json_read_text(item, "prop", &span.prop, error));
    RETURN_IF_FAILED(json_read_vec3(item, "anchor", &span.anchor_m, error));
    RETURN_IF_FAILED(json_read_numbers(item, "heading", 2, span.heading_rad, error));
    RETURN_IF_FAILED(json_read_numbers(item, "band", 2, span.band_m, error));
    RETURN_IF_FAILED(read_corridor(self, item, &span, error));
    span.heading_rad[0] *= SNW_DEGREE;
    span.heading_rad[1] *= SNW_DEGREE;
    snw_error cause;
    snw_status status = snw_add_span(self->script, &span, &cause);
    if (status == SNW_BAD_ARGUMENT)
        return json_fail(item, error, "%s", cause.message);
    return status == SNW_OK ? SNW_OK : error_no_memory(error, "a span");
}

static snw_status read_style(loaded_script *self, const json_place *root, snw_error *error) {
    json_place curves = json_member(root, "style");
    if (!curves.value)
        return SNW_OK;
    RETURN_IF_FAILED(json_expect(&curves, JSON_OBJECT, error));
    json_warn_unknown(&curves, script_styles, self->log);
    for (snw_style style = 0; script_styles[style]; style++) {
        int32_t count;
        RETURN_IF_FAILED(read_list(self, &curves, script_styles[style], script_style_unit(style), &count, error));
        snw_status status = snw_set_style_curve(self->script, style, self->numbers, count, error);
        if (status == SNW_BAD_ARGUMENT)
            return json_fail(&curves, error, "\"%s\" holds a value far out of range", script_styles[style]);
        RETURN_IF_FAILED(status);
    }
    return SNW_OK;
}

/* A word with no dot or slash, which is no file beside the script, is a name and stays as it is. */
static snw_status read_path(loaded_script *self, const json_place *root, const char *key, const char **out,
                            snw_error *error) {
    const char *text = NULL;
    RETURN_IF_FAILED(json_read_text(root, key, &text, error));
    if (!text || !text[0])
        return SNW_OK;
    char *path = path_beside(&self->allocator, root->key, text);
    if (path && self->files->read)
        path_tidy(path);
    if (path && (strchr(path, '\\') || !strpbrk(text, "./")) && !file_is_held(self->files, path)) {
        for (char *slash = strchr(path, '\\'); slash; slash = strchr(slash, '\\'))
            *slash = '/';
        if (!strpbrk(text, "./\\"))
            memcpy(path, text, strlen(text) + 1);
        else if (self->files->read)
            path_tidy(path);
    }
    *out = path;
    return path ? SNW_OK : error_no_memory(error, "a path");
}

static snw_status read_script(loaded_script *self, const json_place *root, snw_error *error) {
    RETURN_IF_FAILED(json_file_check_version(root, SCRIPT_VERSION, error));
    RETURN_IF_FAILED(json_require(root, (const char *[]){"spans", NULL}, error));
    json_warn_unknown(root,
                      (const char *[]){"version", "take", "clip", "figure", "scene", "loop", "spans", "style", NULL},
                      self->log);
    RETURN_IF_FAILED(json_read_bool(root, "loop", &self->file.loop, error));
    RETURN_IF_FAILED(read_path(self, root, "take", &self->file.take_path, error));
    RETURN_IF_FAILED(read_path(self, root, "scene", &self->file.scene_path, error));
    const char *clip = NULL;
    RETURN_IF_FAILED(json_read_text(root, "clip", &clip, error));
    if (clip && !(self->file.clip = memory_copy_text(&self->allocator, clip)))
        return error_no_memory(error, "a clip's name");
    const char *figure = NULL;
    RETURN_IF_FAILED(json_read_text(root, "figure", &figure, error));
    if (figure && !(self->figure = memory_copy_text(&self->allocator, figure)))
        return error_no_memory(error, "a figure's name");
    json_place spans = json_member(root, "spans");
    RETURN_IF_FAILED(json_expect(&spans, JSON_ARRAY, error));
    if (json_array_size(spans.value) > MOST_SPANS)
        return json_fail(&spans, error, "there are %zu, and a script holds up to %d", json_array_size(spans.value),
                         MOST_SPANS);
    RETURN_IF_FAILED(snw_create_script(&self->allocator, &self->script, error));
    self->file.script = self->script;
    for (size_t i = 0; i < json_array_size(spans.value); i++) {
        json_place item = json_item(&spans, i);
        RETURN_IF_FAILED(read_span(self, &item, error));
    }
    return read_style(self, root, error);
}

snw_status snw_load_script(const char *path, const snw_allocator *allocator, const snw_log *log,
                           snw_script_file **out_file, snw_error *error) {
    snw_input_def def = input_from_disk(allocator, log);
    return snw_load_script_from(path, &def, out_file, error);
}

snw_status snw_load_script_from(const char *path, const snw_input_def *given, snw_script_file **out_file,
                                snw_error *error) {
    if (!path || !out_file)
        return error_set(error, SNW_BAD_ARGUMENT, "loading a script needs a path and a place for it");
    *out_file = NULL;
    json_place root;
    snw_input_def def;
    RETURN_IF_FAILED(input_read_def(given, &def, error));
    RETURN_IF_FAILED(input_ask_to_start(&def, error));
    RETURN_IF_FAILED(json_file_read(path, &def, &root, error));
    loaded_script *self = ALLOCATE(&def.allocator, loaded_script, 1);
    if (self)
        *self = (loaded_script){
            .file.struct_size = sizeof self->file, .allocator = def.allocator, .log = &def.log, .files = &def.files};
    snw_status status = self ? read_script(self, &root, error) : error_no_memory(error, path);
    json_decref(root.value);
    if (status == SNW_OK)
        *out_file = &self->file;
    else if (self)
        snw_destroy_script_file(&self->file);
    return status;
}

const char *snw_get_script_figure(const snw_script_file *file) {
    return file ? ((const loaded_script *)file)->figure : NULL;
}

void snw_destroy_script_file(snw_script_file *file) {
    if (!file)
        return;
    loaded_script self = *(loaded_script *)file;
    snw_destroy_script(self.script);
    const void *buffers[] = {file->take_path, file->scene_path, file->clip, self.figure, self.numbers, file};
    for (size_t i = 0; i < sizeof buffers / sizeof buffers[0]; i++)
        memory_release(&self.allocator, (void *)buffers[i]);
}
