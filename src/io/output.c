/* Files that appear whole or not at all, and outputs that stay in memory. */
#include "sinew/io.h"

#include "base/error.h"
#include "base/memory.h"
#include "io/file.h"
#include "platform/platform.h"

#include <errno.h>
#include <stdarg.h>

enum { TEMPORARY_NAME_SIZE = 64, MOST_ATTEMPTS = 100, BUFFER_BYTES = 1 << 16 };

struct snw_output {
    FILE *stream;
    char *bytes; /* of one in memory, which has no stream */
    size_t size, capacity;
    bool lacks_memory;
    char *given_path;
    char *path;           /* what is replaced: through a symbolic link, its target. NULL for a device or a pipe. */
    char *temporary_path; /* it starts with the folder of `path` */
    bool has_name;        /* there is a file at temporary_path */
    char buffer[BUFFER_BYTES];
};

static snw_status cannot_write(const char *path, int cause, snw_error *error) {
    return error_set(error, SNW_IO_FAILED, "%s: cannot write it: %s", path,
                     cause == EBUSY ? "another program has it open" : strerror(cause));
}

/* Creates the temporary file or, where it is open already, names it. The clock only makes a clash unlikely. */
static bool name_temporary(snw_output *output) {
    char *name = output->temporary_path + (path_file_name(output->path) - output->path);
    errno = EEXIST;
    for (int attempt = 0; !output->has_name && errno == EEXIST && attempt < MOST_ATTEMPTS; attempt++) {
        snprintf(name, TEMPORARY_NAME_SIZE, ".sinew-%.0f-%d.part", 1e6 * platform_clock_s(), attempt);
        output->has_name = output->stream ? platform_give_name(output->stream, output->temporary_path)
                                          : (output->stream = platform_open(output->temporary_path, OPEN_NEW)) != NULL;
    }
    return output->has_name;
}

/* Whether `path` could take a file's place now. */
static bool is_replaceable(const char *path) {
    path_kind kind = platform_examine(path).kind;
    if (kind == PATH_FOLDER)
        errno = EISDIR;
    return kind == PATH_ABSENT ? errno == ENOENT : kind != PATH_FOLDER && platform_is_writable(path);
}

static bool open_stream(snw_output *output, const char *path) {
    path_kind kind = platform_examine(path).kind;
    if (kind == PATH_DEVICE)
        return (output->stream = platform_open(path, OPEN_TO_WRITE)) != NULL;
    output->path = kind == PATH_FILE ? platform_full_path(path) : memory_copy_text(NULL, path);
    if (!output->path || !is_replaceable(path))
        return false;
    size_t folder = (size_t)(path_file_name(output->path) - output->path);
    if (!(output->temporary_path = calloc(folder + TEMPORARY_NAME_SIZE, 1)))
        return false;
    memcpy(output->temporary_path, output->path, folder);
    output->stream = platform_open_nameless(folder ? output->temporary_path : ".");
    return output->stream || name_temporary(output);
}

snw_status snw_open_output(const char *path, snw_output **out_output, snw_error *error) {
    if (!path || !*path || !out_output)
        return error_set(error, SNW_BAD_ARGUMENT, "the output has no path");
    *out_output = NULL;
    snw_output *output = calloc(1, sizeof *output);
    if (!output)
        return error_no_memory(error, "an output file");
    if (!(output->given_path = memory_copy_text(NULL, path)) || !open_stream(output, path)) {
        snw_status status = cannot_write(path, errno, error);
        snw_discard_output(output);
        return status;
    }
    setvbuf(output->stream, output->buffer, _IOFBF, sizeof output->buffer);
    *out_output = output;
    return SNW_OK;
}

snw_status snw_open_memory_output(const char *path, snw_output **out_output, snw_error *error) {
    if (!path || !*path || !out_output)
        return error_set(error, SNW_BAD_ARGUMENT, "the output has no path");
    snw_output *output = *out_output = calloc(1, sizeof *output);
    if (output && (output->given_path = memory_copy_text(NULL, path)) &&
        RESERVE(NULL, output->bytes, output->capacity, 1))
        return SNW_OK;
    snw_discard_output(output);
    *out_output = NULL;
    return error_no_memory(error, "an output");
}

const void *snw_get_output_bytes(const snw_output *output, size_t *out_size) {
    bool is_whole = output && output->bytes && !output->lacks_memory;
    if (out_size)
        *out_size = is_whole ? output->size : 0;
    return is_whole ? output->bytes : NULL;
}

/* Where `size` more bytes go, with room for a terminator; or NULL. */
static char *extend(snw_output *output, size_t size) {
    output->lacks_memory = output->lacks_memory || size >= SIZE_MAX - output->size ||
                           !RESERVE(NULL, output->bytes, output->capacity, output->size + size + 1);
    if (output->lacks_memory)
        return NULL;
    output->size += size;
    return output->bytes + output->size - size;
}

static bool append(snw_output *output, const void *bytes, size_t size) {
    if (!size || output->stream)
        return !size || fwrite(bytes, 1, size, output->stream) == size;
    char *end = extend(output, size);
    return end && memcpy(end, bytes, size);
}

void output_bytes(snw_output *output, const void *bytes, size_t size) {
    append(output, bytes, size);
}

void output_text(snw_output *output, const char *text) {
    append(output, text, strlen(text));
}

void output_byte(snw_output *output, int byte) {
    append(output, &(uint8_t){(uint8_t)byte}, 1);
}

void output_format(snw_output *output, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    int length = output->stream ? vfprintf(output->stream, format, arguments) : vsnprintf(NULL, 0, format, arguments);
    va_end(arguments);
    char *end = output->stream ? NULL : extend(output, (size_t)length);
    va_start(arguments, format);
    if (end)
        vsnprintf(end, (size_t)length + 1, format, arguments);
    va_end(arguments);
}

FILE *snw_get_output_stream(snw_output *output) {
    return output->stream;
}

const char *snw_get_output_temporary_path(const snw_output *output) {
    return output && output->has_name ? output->temporary_path : NULL;
}

const char *output_path(const snw_output *output) {
    return output ? output->given_path : NULL;
}

snw_status snw_write_output(snw_output *output, const void *bytes, size_t size, snw_error *error) {
    if (!output || (size && !bytes))
        return error_set(error, SNW_BAD_ARGUMENT, "the output or its bytes are NULL");
    if (append(output, bytes, size))
        return SNW_OK;
    return output->stream ? cannot_write(output->given_path, errno, error) : snw_flush_output(output, error);
}

snw_status snw_flush_output(snw_output *output, snw_error *error) {
    if (!output)
        return error_set(error, SNW_BAD_ARGUMENT, "the output is NULL");
    if (!output->stream)
        return output->lacks_memory ? error_no_memory(error, output->given_path) : SNW_OK;
    int cause = fflush(output->stream) != 0 ? errno : ferror(output->stream) ? EIO : 0;
    return cause ? cannot_write(output->given_path, cause, error) : SNW_OK;
}

/* Does all that is likely to fail, and leaves only the renaming. */
static snw_status prepare(snw_output *output, snw_error *error) {
    RETURN_IF_FAILED(snw_flush_output(output, error));
    if (!output->stream)
        return error_set(error, SNW_BAD_ARGUMENT,
                         "%s: an output in memory is not committed: read it with snw_get_output_bytes",
                         output->given_path);
    if (output->path && !(is_replaceable(output->path) && name_temporary(output)))
        return cannot_write(output->given_path, errno, error);
    FILE *stream = output->stream;
    output->stream = NULL;
    return fclose(stream) == 0 ? SNW_OK : cannot_write(output->given_path, errno, error);
}

static snw_status put_in_place(snw_output *output, snw_error *error) {
    if (output->path && !platform_replace(output->temporary_path, output->path))
        return cannot_write(output->given_path, errno, error);
    output->has_name = false;
    return SNW_OK;
}

snw_status snw_commit_outputs(snw_output *const *outputs, size_t count, snw_error *error) {
    if (count && !outputs)
        return error_set(error, SNW_BAD_ARGUMENT, "the outputs are NULL");
    snw_status status = SNW_OK;
    for (size_t i = 0; i < count && status == SNW_OK; i++)
        status = prepare(outputs[i], error);
    for (size_t i = 0; i < count && status == SNW_OK; i++)
        status = put_in_place(outputs[i], error);
    for (size_t i = 0; i < count; i++)
        snw_discard_output(outputs[i]);
    return status;
}

snw_status snw_commit_output(snw_output *output, snw_error *error) {
    return snw_commit_outputs(&output, 1, error);
}

snw_status output_finish(snw_output *output, snw_status status, snw_error *error) {
    if (status == SNW_OK)
        return snw_commit_output(output, error);
    snw_discard_output(output);
    return status;
}

void snw_discard_output(snw_output *output) {
    if (!output)
        return;
    if (output->stream)
        fclose(output->stream);
    if (output->has_name)
        platform_remove(output->temporary_path);
    memory_release(NULL, output->bytes);
    free(output->temporary_path);
    free(output->path);
    free(output->given_path);
    free(output);
}
