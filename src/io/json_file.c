#include "io/json_file.h"

#include "base/geometry.h"
#include "base/memory.h"
#include "io/file.h"
#include "sinew/io.h"

#include <stdarg.h>
#include <string.h>
#include <strings.h>

enum { MESSAGE_SIZE = sizeof((snw_error *)NULL)->message, LONGEST_KEY = 40, MOST_TYPOS = 2 };

snw_status json_file_parse(const char *name, const char *text, size_t size, json_place *out_root, snw_error *error) {
    json_error_t fault;
    *out_root =
        (json_place){.value = json_loadb(text, size, JSON_REJECT_DUPLICATES | JSON_DECODE_ANY, &fault), .key = name};
    if (json_is_object(out_root->value))
        return SNW_OK;
    if (!out_root->value)
        return error_set(error, SNW_BAD_FILE, "%s: line %d, column %d: not valid JSON: %s", name, fault.line,
                         fault.column, size ? fault.text : "the file is empty");
    json_decref(out_root->value);
    out_root->value = NULL;
    return error_set(error, SNW_BAD_FILE, "%s: expected one JSON object, in { }", name);
}

snw_status json_file_read(const char *path, const snw_input_def *input, json_place *out_root, snw_error *error) {
    *out_root = (json_place){.key = path};
    file_data data;
    RETURN_IF_FAILED(input_fetch(input, path, &data, error));
    snw_status status = error_prefix(error, file_decode_text(&data, &input->allocator, error), "%s", path);
    if (status == SNW_OK)
        status = json_file_parse(path, data.bytes, data.size, out_root, error);
    memory_release(&input->allocator, data.bytes);
    return status;
}

snw_status json_file_check_version(const json_place *root, int newest, snw_error *error) {
    json_place version = json_member(root, "version");
    double number = json_number_value(version.value);
    if (number < 1 || number != floor(number))
        return json_fail(&version, error, "%s the file's format version, such as %d",
                         version.value ? "expected" : "is missing: give", newest);
    if (number > newest)
        return error_set(error, SNW_UNSUPPORTED,
                         "%s: its version is %.0f, and this Sinew reads up to version %d: use a newer release",
                         root->key, number, newest);
    return SNW_OK;
}

static int append_piece(const char *text, size_t size, void *output) {
    output_bytes(output, text, size);
    return 0;
}

bool json_append(snw_output *output, const json_t *value, size_t flags) {
    return value && json_dump_callback(value, append_piece, output, flags) == 0;
}

snw_status json_file_write(snw_output *output, const json_t *root, size_t flags, snw_error *error) {
    if (!json_append(output, root, flags))
        return error_no_memory(error, output_path(output));
    output_byte(output, '\n');
    return snw_flush_output(output, error);
}

json_place json_member(const json_place *object, const char *key) {
    json_t *value = json_object_get(object->value, key);
    return (json_place){.value = json_is_null(value) ? NULL : value, .parent = object, .key = key};
}

json_place json_item(const json_place *array, size_t index) {
    return (json_place){.value = json_array_get(array->value, index), .parent = array, .index = index};
}

static void describe_place(const json_place *place, char text[MESSAGE_SIZE]) {
    text[0] = '\0';
    if (place->parent)
        describe_place(place->parent, text);
    size_t length = strlen(text);
    const char *joint = !place->parent ? "" : place->parent->parent ? "." : ": ";
    const char *name = json_string_value(json_object_get(place->value, "name"));
    if (place->key)
        snprintf(text + length, MESSAGE_SIZE - length, "%s%s", joint, place->key);
    else if (name)
        snprintf(text + length, MESSAGE_SIZE - length, "[%zu](\"%.60s\")", place->index, name);
    else
        snprintf(text + length, MESSAGE_SIZE - length, "[%zu]", place->index);
}

snw_status json_fail(const json_place *place, snw_error *error, const char *format, ...) {
    char where[MESSAGE_SIZE], cause[MESSAGE_SIZE];
    describe_place(place, where);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);
    return error_set(error, SNW_BAD_FILE, "%s: %s", where, cause);
}

static const char *describe_type(json_type type) {
    static const char *const names[] = {
        [JSON_OBJECT] = "an object", [JSON_ARRAY] = "a list", [JSON_STRING] = "text", [JSON_INTEGER] = "a number",
        [JSON_REAL] = "a number",    [JSON_TRUE] = "true",    [JSON_FALSE] = "false", [JSON_NULL] = "null"};
    return names[type];
}

static snw_status fail_type(const json_place *place, const char *expected, snw_error *error) {
    if (!place->value)
        return json_fail(place, error, "is missing: expected %s", expected);
    if (json_is_string(place->value))
        return json_fail(place, error, "expected %s, not the text \"%.60s\"", expected,
                         json_string_value(place->value));
    return json_fail(place, error, "expected %s, not %s", expected, describe_type(json_typeof(place->value)));
}

snw_status json_expect(const json_place *place, json_type type, snw_error *error) {
    return place->value && json_typeof(place->value) == type ? SNW_OK : fail_type(place, describe_type(type), error);
}

snw_status json_require(const json_place *object, const char *const *keys, snw_error *error) {
    RETURN_IF_FAILED(json_expect(object, JSON_OBJECT, error));
    for (; *keys; keys++)
        if (!json_member(object, *keys).value)
            return json_fail(object, error, "\"%s\" is missing", *keys);
    return SNW_OK;
}

/* The edit distance, with letter case ignored. */
static size_t count_typos(const char *typed, const char *meant) {
    size_t length = strlen(meant), row[LONGEST_KEY + 1];
    if (length > LONGEST_KEY || strlen(typed) > LONGEST_KEY)
        return LONGEST_KEY;
    for (size_t j = 0; j <= length; j++)
        row[j] = j;
    for (; *typed; typed++) {
        size_t diagonal = row[0]++;
        for (size_t j = 1; j <= length; j++) {
            size_t replaced = diagonal + (strncasecmp(typed, meant + j - 1, 1) != 0);
            size_t shifted = (row[j] < row[j - 1] ? row[j] : row[j - 1]) + 1;
            diagonal = row[j];
            row[j] = replaced < shifted ? replaced : shifted;
        }
    }
    return row[length];
}

static void warn_if_unknown(const json_place *object, const char *key, const char *const *known, const snw_log *log) {
    const char *nearest = NULL;
    size_t fewest = MOST_TYPOS + 1;
    for (; *known; known++) {
        if (strcmp(key, *known) == 0)
            return;
        size_t typos = count_typos(key, *known);
        if (typos < fewest) {
            fewest = typos;
            nearest = *known;
        }
    }
    char where[MESSAGE_SIZE];
    describe_place(object, where);
    if (nearest)
        log_write(log, SNW_LOG_WARNING, "%s: unknown key \"%s\" is ignored; did you mean \"%s\"?", where, key, nearest);
    else
        log_write(log, SNW_LOG_WARNING, "%s: unknown key \"%s\" is ignored", where, key);
}

void json_warn(const json_place *place, const snw_log *log, const char *text) {
    char where[MESSAGE_SIZE];
    describe_place(place, where);
    log_write(log, SNW_LOG_WARNING, "%s: %s", where, text);
}

void json_warn_unknown(const json_place *object, const char *const *known, const snw_log *log) {
    for (void *at = json_object_iter(object->value); at; at = json_object_iter_next(object->value, at))
        warn_if_unknown(object, json_object_iter_key(at), known, log);
}

snw_status json_read_number(const json_place *object, const char *key, double least, double most, double *out,
                            snw_error *error) {
    json_place member = json_member(object, key);
    if (!member.value)
        return SNW_OK;
    if (!json_is_number(member.value))
        return fail_type(&member, "a number", error);
    double number = json_number_value(member.value);
    if (number < least || number > most)
        return json_fail(&member, error, "%g is out of range: expected %g to %g", number, least, most);
    *out = number;
    return SNW_OK;
}

snw_status json_read_bool(const json_place *object, const char *key, bool *out, snw_error *error) {
    json_place member = json_member(object, key);
    if (!member.value)
        return SNW_OK;
    if (!json_is_boolean(member.value))
        return fail_type(&member, "true or false", error);
    *out = json_is_true(member.value);
    return SNW_OK;
}

snw_status json_read_text(const json_place *object, const char *key, const char **out, snw_error *error) {
    json_place member = json_member(object, key);
    if (!member.value)
        return SNW_OK;
    RETURN_IF_FAILED(json_expect(&member, JSON_STRING, error));
    *out = json_string_value(member.value);
    return SNW_OK;
}

snw_status json_read_choice(const json_place *object, const char *key, const char *const *names, int *out,
                            snw_error *error) {
    const char *text = NULL;
    RETURN_IF_FAILED(json_read_text(object, key, &text, error));
    if (!text)
        return SNW_OK;
    char choices[MESSAGE_SIZE] = "";
    for (int i = 0; names[i]; i++) {
        if (strcasecmp(text, names[i]) == 0) {
            *out = i;
            return SNW_OK;
        }
        size_t length = strlen(choices);
        snprintf(choices + length, sizeof choices - length, "%s%s", i ? ", " : "", names[i]);
    }
    json_place member = json_member(object, key);
    return json_fail(&member, error, "\"%.60s\" is not one of: %s", text, choices);
}

snw_status json_read_numbers(const json_place *object, const char *key, size_t count, double *out, snw_error *error) {
    json_place member = json_member(object, key);
    if (!member.value)
        return SNW_OK;
    if (!json_is_array(member.value) || json_array_size(member.value) != count)
        return json_fail(&member, error, "expected a list of %zu numbers", count);
    for (size_t i = 0; i < count; i++) {
        json_place item = json_item(&member, i);
        if (!json_is_number(item.value))
            return fail_type(&item, "a number", error);
        out[i] = json_number_value(item.value);
    }
    return SNW_OK;
}

snw_status json_read_vec3(const json_place *object, const char *key, snw_vec3 *out, snw_error *error) {
    double parts[3] = {out->x, out->y, out->z};
    RETURN_IF_FAILED(json_read_numbers(object, key, COUNT_OF(parts), parts, error));
    *out = snw_v3(parts[0], parts[1], parts[2]);
    return SNW_OK;
}

snw_status json_read_quat(const json_place *object, const char *key, snw_quat *out, snw_error *error) {
    json_place member = json_member(object, key);
    double parts[4] = {0};
    if (!member.value)
        return SNW_OK;
    RETURN_IF_FAILED(json_read_numbers(object, key, COUNT_OF(parts), parts, error));
    snw_quat rotation = {parts[0], parts[1], parts[2], parts[3]};
    if (!quat_is_usable(rotation))
        return json_fail(&member, error, "is no rotation: expected a quaternion [x, y, z, w] of length 1");
    *out = snw_quat_normalize(rotation);
    return SNW_OK;
}
