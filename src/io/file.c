#include "io/file.h"

#include "base/error.h"
#include "base/memory.h"
#include "platform/platform.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

enum { PIPE_CHUNK_BYTES = 1 << 16 };

static snw_status refuse_size(snw_error *error) {
    return error_set(error, SNW_FULL, "it is larger than the limit of %zu MB", FILE_MAX_BYTES >> 20);
}

static snw_status read_stream(FILE *stream, path_facts facts, const snw_allocator *allocator, file_data *data,
                              snw_error *error) {
    if (facts.size > (int64_t)FILE_MAX_BYTES)
        return refuse_size(error);
    size_t capacity = 0, expected = facts.kind == PATH_FILE ? (size_t)facts.size : PIPE_CHUNK_BYTES;
    while (!feof(stream)) {
        if (expected > FILE_MAX_BYTES)
            return refuse_size(error);
        /* One byte for the terminator, and one so that the read meets the end. */
        if (!RESERVE(allocator, data->bytes, capacity, expected + 2))
            return error_no_memory(error, "its content");
        data->size += fread(data->bytes + data->size, 1, capacity - 1 - data->size, stream);
        if (ferror(stream))
            return error_set(error, SNW_IO_FAILED, "cannot read it: %s", strerror(errno));
        expected = data->size + PIPE_CHUNK_BYTES;
    }
    return SNW_OK;
}

static snw_status abandon_if_failed(snw_status status, const char *path, const snw_allocator *allocator,
                                    file_data *data, snw_error *error) {
    if (status != SNW_OK) {
        memory_release(allocator, data->bytes);
        *data = (file_data){0};
    }
    return error_prefix(error, status, "%s", path);
}

snw_status file_read(const char *path, const snw_allocator *allocator, file_data *out, snw_error *error) {
    *out = (file_data){0};
    if (!path)
        return error_set(error, SNW_BAD_ARGUMENT, "the path is NULL");
    path_facts facts = platform_examine(path);
    if (facts.kind == PATH_FOLDER)
        return error_set(error, SNW_IO_FAILED, "%s: it is a folder, not a file", path);
    FILE *stream = platform_open(path, OPEN_TO_READ);
    if (!stream)
        return error_set(error, SNW_IO_FAILED, "%s: cannot open it: %s", path, strerror(errno));
    snw_status status = read_stream(stream, facts, allocator, out, error);
    fclose(stream);
    return abandon_if_failed(status, path, allocator, out, error);
}

snw_status file_copy(const char *path, const void *bytes, size_t size, const snw_allocator *allocator, file_data *out,
                     snw_error *error) {
    *out = (file_data){size <= FILE_MAX_BYTES ? ALLOCATE(allocator, char, size + 1) : NULL, size};
    if (out->bytes)
        memcpy(out->bytes, bytes, size);
    snw_status status = out->bytes              ? SNW_OK
                        : size > FILE_MAX_BYTES ? refuse_size(error)
                                                : error_no_memory(error, "its content");
    return abandon_if_failed(status, path, allocator, out, error);
}

snw_status file_read_text(const char *path, const snw_allocator *allocator, file_data *out, snw_error *error) {
    RETURN_IF_FAILED(file_read(path, allocator, out, error));
    return abandon_if_failed(file_decode_text(out, allocator, error), path, allocator, out, error);
}

char *path_beside(const snw_allocator *allocator, const char *file, const char *relative) {
    bool is_whole = path_is_absolute(relative) || strstr(relative, "://");
    size_t folder = is_whole ? 0 : (size_t)(path_file_name(file) - file), size = strlen(relative) + 1;
    char *path = ALLOCATE(allocator, char, folder + size);
    if (path) {
        memcpy(path, file, folder);
        memcpy(path + folder, relative, size);
    }
    return path;
}

char *path_tidy(char *path) {
    char *end = path, *fixed = path; /* no ".." takes back what lies before `fixed` */
    for (const char *part = path; *part;) {
        size_t length = strcspn(part, PATH_SEPARATORS);
        bool is_up = strncmp(part, "../", 3) == 0, is_root = !length || (part[length] && part[length - 1] == ':');
        length += part[length] != '\0';
        if (is_up && end > fixed) {
            for (end--; end > fixed && !strchr(PATH_SEPARATORS, end[-1]);)
                end--;
        } else if (strncmp(part, "./", 2) != 0) {
            end = (char *)memmove(end, part, length) + length;
            fixed = is_up || is_root ? end : fixed;
        }
        part += length;
    }
    *end = '\0';
    return path;
}

bool path_has_extension(const char *path, const char *extension) {
    const char *dot = strrchr(path, '.');
    return dot && strcasecmp(dot, extension) == 0;
}
