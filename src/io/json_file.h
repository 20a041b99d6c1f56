/* Reading and writing Sinew's JSON files, with errors that name the place: "scene.json: objects[2].mass: ...". */
#ifndef SINEW_IO_JSON_FILE_H
#define SINEW_IO_JSON_FILE_H

#include "base/error.h"
#include "sinew/io.h"

#include <jansson.h>

/* A value, and where it stands. It points at its parent, which must outlive it. */
typedef struct json_place {
    json_t *value; /* NULL where the key is absent */
    const struct json_place *parent;
    const char *key; /* at the root, the file's path; NULL for an item of an array */
    size_t index;
} json_place;

/* Reads a file that holds one object, in any text encoding. Release out_root->value with json_decref. */
snw_status json_file_read(const char *path, const snw_input_def *input, json_place *out_root, snw_error *error);
/* The same from UTF-8 in memory; `name` stands for the path. */
snw_status json_file_parse(const char *name, const char *text, size_t size, json_place *out_root, snw_error *error);
/* Requires "version", from 1 to `newest`. */
snw_status json_file_check_version(const json_place *root, int newest, snw_error *error);
/* `flags` are jansson's, such as JSON_INDENT(1) | JSON_REAL_PRECISION(9). */
snw_status json_file_write(snw_output *output, const json_t *root, size_t flags, snw_error *error);
/* A value alone. False when memory is out. */
bool json_append(snw_output *output, const json_t *value, size_t flags);

json_place json_member(const json_place *object, const char *key);
json_place json_item(const json_place *array, size_t index);
/* Puts the place before the message, and returns SNW_BAD_FILE. */
snw_status json_fail(const json_place *place, snw_error *error, const char *format, ...) PRINTF_LIKE(3);
/* Fails unless the place holds this type: JSON_OBJECT, JSON_ARRAY or JSON_STRING. */
snw_status json_expect(const json_place *place, json_type type, snw_error *error);
/* Fails where one of `keys`, which end with NULL, is absent. */
snw_status json_require(const json_place *object, const char *const *keys, snw_error *error);
/* Warns of each key that is not in `known`, which ends with NULL, and suggests the nearest. */
void json_warn_unknown(const json_place *object, const char *const *known, const snw_log *log);
void json_warn(const json_place *place, const snw_log *log, const char *text);

/* Each reads one member, and leaves *out as it is where the member is absent or null. */
snw_status json_read_number(const json_place *object, const char *key, double least, double most, double *out,
                            snw_error *error);
snw_status json_read_bool(const json_place *object, const char *key, bool *out, snw_error *error);
/* The text belongs to the document. */
snw_status json_read_text(const json_place *object, const char *key, const char **out, snw_error *error);
/* The index of the member's text in `names`, which end with NULL. Letter case is ignored. */
snw_status json_read_choice(const json_place *object, const char *key, const char *const *names, int *out,
                            snw_error *error);
/* An array of exactly `count` numbers. */
snw_status json_read_numbers(const json_place *object, const char *key, size_t count, double *out, snw_error *error);
snw_status json_read_vec3(const json_place *object, const char *key, snw_vec3 *out, snw_error *error);
/* Normalises it, and refuses one of no length. */
snw_status json_read_quat(const json_place *object, const char *key, snw_quat *out, snw_error *error);

#endif
