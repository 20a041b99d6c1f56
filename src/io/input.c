/* Where a file's bytes come from: the caller's memory, its hook, or the disk. */
#include "base/def.h"
#include "base/error.h"
#include "base/memory.h"
#include "base/progress.h"
#include "io/file.h"
#include "platform/platform.h"

void snw_init_input_def(snw_input_def *def, size_t size) {
    def_init(def, size, &(snw_input_def){0}, sizeof *def);
}

snw_status input_read_def(const snw_input_def *given, snw_input_def *out, snw_error *error) {
    snw_init_input_def(out, sizeof *out);
    return given ? def_read(out, sizeof *out, given, "input_def", error) : SNW_OK;
}

snw_status input_ask_to_start(const snw_input_def *def, snw_error *error) {
    progress meter = progress_start(def->progress, "load");
    progress_at(&meter, 0);
    return progress_status(&meter, SNW_OK, error);
}

snw_input_def input_from_disk(const snw_allocator *allocator, const snw_log *log) {
    return (snw_input_def){.struct_size = sizeof(snw_input_def),
                           .allocator = allocator ? *allocator : (snw_allocator){0},
                           .log = log ? *log : (snw_log){0}};
}

static bool ask_for(const snw_files *files, const char *path, const void **out_bytes, size_t *out_size) {
    *out_bytes = NULL;
    *out_size = 0;
    return files->read(files->context, path, out_bytes, out_size) && (*out_bytes || !*out_size);
}

bool file_is_held(const snw_files *files, const char *path) {
    const void *bytes;
    size_t size;
    return files->read ? ask_for(files, path, &bytes, &size) : platform_exists(path);
}

snw_status file_fetch(const snw_files *files, const char *path, const snw_allocator *allocator, file_data *out,
                      snw_error *error) {
    if (!files->read || !path)
        return file_read(path, allocator, out, error);
    const void *bytes;
    size_t size;
    *out = (file_data){0};
    if (!ask_for(files, path, &bytes, &size))
        return error_set(error, SNW_IO_FAILED, "%s: cannot open it: it is not among the files that were given", path);
    return file_copy(path, size ? bytes : "", size, allocator, out, error);
}

snw_status file_fetch_linked(const snw_files *files, const char *path, const snw_allocator *allocator, file_data *out,
                             snw_error *error) {
    if (!files->read)
        return file_read(path, allocator, out, error);
    char *tidy = memory_copy_text(allocator, path);
    *out = (file_data){0};
    snw_status status = tidy ? file_fetch(files, path_tidy(tidy), allocator, out, error) : error_no_memory(error, path);
    memory_release(allocator, tidy);
    return status;
}

snw_status input_fetch(const snw_input_def *def, const char *path, file_data *out, snw_error *error) {
    return def->bytes ? file_copy(path, def->bytes, def->size, &def->allocator, out, error)
                      : file_fetch(&def->files, path, &def->allocator, out, error);
}
