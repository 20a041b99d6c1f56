#include "io/script/script_format.h"

#include "base/def.h"
#include "base/error.h"
#include "base/memory.h"
#include "io/file.h"
#include "io/json_file.h"
#include "platform/platform.h"
#include "sinew/io.h"

#include <jansson.h>
#include <stdlib.h>
#include <string.h>

enum { TIME_DECIMALS = 6, LENGTH_DECIMALS = 4, ANGLE_DECIMALS = 1 };

static bool write_text(snw_output *output, const char *before, const char *text) {
    char *utf8 = text ? text_copy_as_utf8(NULL, text, strlen(text)) : NULL;
    json_t *string = utf8 ? json_string(utf8) : NULL;
    if (string) {
        output_text(output, before);
        json_append(output, string, JSON_ENCODE_ANY);
    }
    json_decref(string);
    memory_release(NULL, utf8);
    return !text || string;
}

static void write_number(snw_output *output, const char *before, double value, int decimals) {
    char text[NUMBER_TEXT_SIZE];
    number_format(text, value, decimals);
    output_format(output, "%s%s", before, text);
}

/* Nothing for a list that is absent. */
static void write_list(snw_output *output, const char *before, const double *values, int count, double unit) {
    if (!count || isnan(values[0]))
        return;
    output_text(output, before);
    for (int i = 0; i < count; i++)
        write_number(output, i ? ", " : "[", values[i] / unit, unit == 1 ? LENGTH_DECIMALS : ANGLE_DECIMALS);
    output_byte(output, ']');
}

/* Also of a file that has yet to be committed, in a folder that exists. NULL for a bare name that is no file. */
static char *full_path_of(const char *path) {
    char *full = platform_full_path(path);
    const char *name = path_file_name(path);
    if (full || name == path)
        return full;
    char *folder = path_beside(NULL, path, "."), *full_folder = folder ? platform_full_path(folder) : NULL;
    size_t size = full_folder ? strlen(full_folder) + strlen(name) + sizeof "/" : 0;
    if (size && (full = malloc(size)))
        snprintf(full, size, "%s%s%s", full_folder, *path_file_name(full_folder) ? "/" : "", name);
    free(full_folder);
    memory_release(NULL, folder);
    return full;
}

/* On Windows no relative path leads to another drive or server, which a full path names before its first lone slash. */
static bool share_a_root(const char *a, const char *b) {
    size_t start = strncmp(a, "//", 2) == 0 ? 2 : 0;
    return strncmp(a, b, start + strcspn(a + start, "/") + 1) == 0 && (start || strncmp(b, "//", 2) != 0);
}

/* A path of the program's own files, which no disk knows, as if it were a full one. */
static char *pretend_full_path(const char *path) {
    size_t size = strlen(path) + sizeof "/";
    char *full = malloc(size);
    if (full)
        snprintf(full, size, "/%s", path);
    return full ? path_tidy(full) : NULL;
}

/* As res://a and res://b are, or two relative paths. */
static bool are_in_one_tree(const char *a, const char *b) {
    const char *scheme_end = strstr(a, "://");
    return scheme_end ? strncmp(a, b, (size_t)(scheme_end - a) + 1) == 0
                      : !strstr(b, "://") && path_is_absolute(a) == path_is_absolute(b);
}

/* The way from the folder of `from` to `path`. What is no file, such as a built-in scene's name, stays as it is. */
static bool write_path(snw_output *output, const char *before, const char *path, const char *from) {
    char *folder = path_beside(NULL, from, ".");
    char *origin = folder ? platform_full_path(folder) : NULL, *target = path ? full_path_of(path) : NULL;
    bool is_pretended = folder && path && !(origin && target) && snw_get_output_bytes(output, NULL) &&
                        strpbrk(path, "./") && are_in_one_tree(path, from);
    if (is_pretended) {
        free(origin);
        free(target);
        origin = pretend_full_path(folder);
        target = pretend_full_path(path);
        if (origin)
            *strrchr(origin, '/') = '\0';
    }
    char *relative = origin && target && (is_pretended || share_a_root(origin, target))
                         ? malloc(3 * strlen(origin) + strlen(target) + 1)
                         : NULL;
    if (relative) {
        size_t shared = 0, length = 0;
        for (size_t i = 0; i == 0 || (origin[i - 1] && origin[i - 1] == target[i - 1]); i++)
            if (target[i] == '/' && (origin[i] == '/' || !origin[i]))
                shared = i;
        for (const char *rest = origin + shared; *rest; rest++)
            if (rest[0] == '/' && rest[1])
                length += (size_t)snprintf(relative + length, sizeof "../", "../");
        memcpy(relative + length, target + shared + 1, strlen(target + shared));
    }
    bool done = write_text(output, before, relative ? relative : target ? target : path);
    free(relative);
    free(origin);
    free(target);
    memory_release(NULL, folder);
    return done;
}

static bool write_span(snw_output *output, const snw_span *span) {
    output_format(output, "  {\"limb\": \"%s\", \"type\": \"%s\"", snw_get_limb_name(span->limb),
                  snw_get_span_type_name(span->type));
    if (span->type == SNW_SPAN_TOUCH)
        output_format(output, ", \"on\": \"%s\"%s", snw_get_limb_name(span->on),
                      span->on_partner ? ", \"partner\": true" : "");
    write_number(output, ", \"start\": ", span->start_s, TIME_DECIMALS);
    write_number(output, ", \"end\": ", span->end_s, TIME_DECIMALS);
    bool done = write_text(output, ", \"prop\": ", span->prop);
    if (!isnan(span->width_m))
        write_number(output, ", \"width\": ", span->width_m, LENGTH_DECIMALS);
    if (span->pivot)
        output_format(output, ", \"pivot\": \"%s\"", script_pivots[span->pivot]);
    if (span->winding)
        output_format(output, ", \"winding\": \"%s\"", script_windings[span->winding]);
    write_list(output, ", \"anchor\": ", (double[]){span->anchor_m.x, span->anchor_m.y, span->anchor_m.z}, 3, 1);
    write_list(output, ", \"heading\": ", span->heading_rad, 2, SNW_DEGREE);
    write_list(output, ", \"band\": ", span->band_m, 2, 1);
    if (span->azimuth_count) {
        write_number(output, ", \"corridor\": {\"half_width\": ", span->corridor_half_width_rad / SNW_DEGREE,
                     ANGLE_DECIMALS);
        write_list(output, ", \"azimuths\": ", span->azimuths_rad, span->azimuth_count, SNW_DEGREE);
        output_byte(output, '}');
    }
    output_byte(output, '}');
    return done;
}

static void write_style(snw_output *output, const snw_script *script) {
    bool started = false;
    for (snw_style style = 0; script_styles[style]; style++) {
        int32_t count;
        const double *values = snw_get_style_curve(script, style, &count);
        if (!count)
            continue;
        output_format(output, "%s\n  \"%s\": ", started ? "," : ",\n \"style\": {", script_styles[style]);
        write_list(output, "", values, count, script_style_unit(style));
        started = true;
    }
    output_text(output, started ? "\n }" : "");
}

snw_status snw_write_script(const snw_script_file *file, snw_output *output, snw_error *error) {
    return snw_write_figure_script(file, NULL, output, error);
}

snw_status snw_write_figure_script(const snw_script_file *given, const char *figure, snw_output *output,
                                   snw_error *error) {
    const char *path = output_path(output);
    snw_script_file file = {0};
    RETURN_IF_FAILED(def_read(&file, sizeof file, given, "script_file", error));
    if (!file.script || !path)
        return error_set(error, SNW_BAD_ARGUMENT, "saving needs a script and a path");
    output_format(output, "{\n \"version\": %d", SCRIPT_VERSION);
    bool done = write_path(output, ",\n \"take\": ", file.take_path, path) &&
                write_text(output, ",\n \"clip\": ", file.clip) && write_text(output, ",\n \"figure\": ", figure) &&
                write_path(output, ",\n \"scene\": ", file.scene_path, path);
    output_format(output, ",\n \"loop\": %s,\n \"spans\": [", file.loop ? "true" : "false");
    for (int32_t i = 0; done && i < snw_get_span_count(file.script); i++) {
        output_text(output, i ? ",\n" : "\n");
        done = write_span(output, snw_get_span(file.script, i));
    }
    output_text(output, "\n ]");
    write_style(output, file.script);
    output_text(output, "\n}\n");
    return done ? snw_flush_output(output, error) : error_no_memory(error, path);
}

snw_status snw_save_script(const snw_script_file *file, const char *path, snw_error *error) {
    snw_output *output;
    RETURN_IF_FAILED(snw_open_output(path, &output, error));
    return output_finish(output, snw_write_script(file, output, error), error);
}
