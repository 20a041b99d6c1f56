#include "batch_plan.h"

#include "motion_input.h"
#include "platform/platform.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { LONGEST_STEM = 100 };

static bool is_motion_file(const char *path) {
    static const char *const extensions[] = {".bvh", ".fbx", ".glb", ".gltf", ".vrm", ".vrma"};
    for (size_t i = 0; i < sizeof extensions / sizeof extensions[0]; i++)
        if (strcasecmp(extension_of(path), extensions[i]) == 0)
            return true;
    return false;
}

static int add_file(batch_files *files, const char *path) {
    char *copy = strdup(path);
    batch_file *items = copy ? realloc(files->items, (size_t)(files->count + 1) * sizeof *items) : NULL;
    if (!items) {
        free(copy);
        return cli_fail("out of memory for the list of files");
    }
    files->items = items;
    items[files->count++] = (batch_file){.path = copy};
    return CLI_CONTINUE;
}

typedef struct folder_search {
    batch_files *files;
    const char *folder;
    path_facts skipped;
    int status;
} folder_search;

static int add_folder(batch_files *files, const char *folder, path_facts skipped);

static void add_entry(void *context, const char *name, bool is_folder) {
    folder_search *search = context;
    char path[BATCH_PATH_SIZE];
    snprintf(path, sizeof path, "%s%s%s", search->folder, *path_file_name(search->folder) ? "/" : "", name);
    if (name[0] == '.' || search->status != CLI_CONTINUE)
        return;
    if (!is_folder && is_motion_file(path))
        search->status = add_file(search->files, path);
    else if (is_folder && !path_facts_match(platform_examine(path), search->skipped))
        search->status = add_folder(search->files, path, search->skipped);
}

static int add_folder(batch_files *files, const char *folder, path_facts skipped) {
    folder_search search = {files, folder, skipped, CLI_CONTINUE};
    if (!platform_list_folder(folder, add_entry, &search))
        return cli_fail("%s: the folder cannot be read: %s", folder, strerror(errno));
    return search.status;
}

static int compare_files(const void *left, const void *right) {
    const batch_file *a = left, *b = right;
    int by_name = strcasecmp(a->name, b->name);
    return by_name ? by_name : strcmp(a->path, b->path);
}

/* Files that share a stem are told apart by a number: "walk", "walk~2". */
static void name_files(batch_files *files) {
    for (batch_file *file = files->items; file < files->items + files->count; file++) {
        const char *name = file_name_of(file->path);
        size_t length = strlen(name) - strlen(extension_of(name));
        if (length > LONGEST_STEM)
            for (length = LONGEST_STEM; length > 1 && (name[length] & 0xC0) == 0x80;)
                length--;
        for (size_t i = 0; i < length; i++)
            file->name[i] = name[i] == '~' || name[i] == '@' ? '_' : name[i];
    }
    qsort(files->items, (size_t)files->count, sizeof *files->items, compare_files);
    for (int i = 1, first = 0; i < files->count; i++) {
        char *name = files->items[i].name;
        if (strcasecmp(name, files->items[first].name) == 0)
            snprintf(name + strlen(name), sizeof files->items[i].name - strlen(name), "~%d", i - first + 1);
        else
            first = i;
    }
}

int batch_files_gather(const cli_list *operands, const char *skipped_folder, batch_files *out) {
    *out = (batch_files){0};
    path_facts skipped = platform_examine(skipped_folder);
    for (int i = 0; i < operands->count; i++) {
        const char *path = operands->items[i];
        int before = out->count;
        path_facts found = platform_examine(path);
        bool is_folder = found.kind == PATH_FOLDER;
        if (is_folder && path_facts_match(found, skipped))
            return cli_fail("%s: it is also the output folder, whose results would be read back as inputs", path);
        if ((is_folder ? add_folder(out, path, skipped) : add_file(out, path)) != CLI_CONTINUE)
            return CLI_BAD_INPUT;
        if (out->count == before)
            return cli_fail("%s: the folder holds no BVH, FBX, glTF or VRM file", path);
    }
    if (out->count)
        name_files(out);
    return CLI_CONTINUE;
}

void batch_files_free(batch_files *files) {
    for (int i = 0; i < files->count; i++)
        free(files->items[i].path);
    free(files->items);
}

/* Always quoted, and led by an apostrophe where a spreadsheet would run it as a formula. */
static void write_text_cell(FILE *file, const json_t *value) {
    const char *text = json_is_string(value) ? json_string_value(value) : "";
    fputs(text[0] && strchr("=+-@\t\r", text[0]) ? "\"'" : "\"", file);
    for (; *text; text++) {
        if (*text == '"')
            fputc('"', file);
        fputc(*text, file);
    }
    fputc('"', file);
}

static void write_number_cell(FILE *file, const json_t *value) {
    if (json_is_number(value))
        fprintf(file, "%.10g", json_number_value(value));
    fputc(',', file);
}

static void write_row(FILE *file, const json_t *result, json_t *columns) {
    static const char *const texts[] = {"take", "body", "output"};
    const json_t *error = json_object_get(result, "error"), *gates = json_object_get(result, "gates");
    for (size_t i = 0; i < sizeof texts / sizeof texts[0]; i++) {
        write_text_cell(file, json_object_get(result, texts[i]));
        fputc(',', file);
    }
    fputs(error ? "error," : json_is_true(json_object_get(result, "ok")) ? "ok," : "failed,", file);
    write_number_cell(file, json_object_get(result, "frames"));
    write_number_cell(file, json_object_get(json_object_get(result, "audit"), "failures"));
    const char *name, *separator = "";
    json_t *column;
    json_object_foreach(columns, name, column)
        write_number_cell(file, json_object_get(json_object_get(gates, name), "value"));
    json_object_foreach(columns, name, column) {
        if (!json_is_false(json_object_get(json_object_get(gates, name), "ok")))
            continue;
        fprintf(file, "%s%s", separator, name);
        separator = " ";
    }
    fputc(',', file);
    write_text_cell(file, error);
    fputc('\n', file);
}

static void write_summary(FILE *file, const void *results) {
    json_t *columns = NULL, *column;
    for (size_t i = 0; !columns && i < json_array_size(results); i++)
        columns = json_object_get(json_array_get(results, i), "gates");
    fputs("take,body,output,status,frames,audit_failures,", file);
    const char *name;
    json_object_foreach(columns, name, column) fprintf(file, "%s,", name);
    fputs("failed_gates,error\n", file);
    for (size_t i = 0; i < json_array_size(results); i++)
        write_row(file, json_array_get(results, i), columns);
}

int batch_write_summary(const char *path, const json_t *results) {
    return cli_write_file(path, write_summary, results);
}
