/* Files that appear whole or not at all. */
#define _XOPEN_SOURCE 700 /* NOLINT(bugprone-reserved-identifier): for realpath */
#include "sinew/io.h"

#include "base/error.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { TEMPORARY_NAME_SIZE = 64, MOST_ATTEMPTS = 10000, BUFFER_BYTES = 1 << 16 };

struct snw_output {
    FILE *stream;
    char *path;
    char *temporary_path; /* NULL where the path is written directly */
    char buffer[BUFFER_BYTES];
};

static snw_status cannot_write(const char *path, int cause, snw_error *error) {
    return error_set(error, SNW_IO_FAILED, "%s: cannot write it: %s", path, strerror(cause));
}

/* Returns a descriptor, or -1 with errno set. */
static int create_temporary(snw_output *output) {
    const char *slash = strrchr(output->path, '/');
    size_t folder = slash ? (size_t)(slash - output->path) + 1 : 0;
    char *name = malloc(folder + TEMPORARY_NAME_SIZE);
    if (!name)
        return -1;
    memcpy(name, output->path, folder);
    int descriptor = -1;
    errno = EEXIST;
    for (int attempt = 0; descriptor < 0 && errno == EEXIST && attempt < MOST_ATTEMPTS; attempt++) {
        snprintf(name + folder, TEMPORARY_NAME_SIZE, ".sinew-%ld-%d.part", (long)getpid(), attempt);
        descriptor = open(name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    }
    if (descriptor < 0)
        free(name);
    else
        output->temporary_path = name;
    return descriptor;
}

/* Returns 0, or the cause as errno gives it. */
static int open_stream(snw_output *output, const char *path) {
    struct stat about;
    bool exists = stat(path, &about) == 0, direct = exists && !S_ISREG(about.st_mode);
    /* Through a symbolic link it is the target that is replaced. */
    output->path = exists && !direct ? realpath(path, NULL) : strdup(path);
    if (!output->path || (exists && access(path, W_OK) != 0))
        return errno;
    int descriptor = direct ? open(path, O_WRONLY | O_CLOEXEC) : create_temporary(output);
    if (descriptor < 0)
        return errno;
    if (exists && !direct)
        fchmod(descriptor, about.st_mode & 0777);
    output->stream = fdopen(descriptor, "wb");
    if (!output->stream) {
        close(descriptor);
        return ENOMEM;
    }
    setvbuf(output->stream, output->buffer, _IOFBF, sizeof output->buffer);
    return 0;
}

snw_status snw_open_output(const char *path, snw_output **out_output, snw_error *error) {
    if (!path || !*path || !out_output)
        return error_set(error, SNW_BAD_ARGUMENT, "the output has no path");
    *out_output = NULL;
    snw_output *output = calloc(1, sizeof *output);
    if (!output)
        return error_no_memory(error, "an output file");
    int cause = open_stream(output, path);
    if (cause) {
        snw_discard_output(output);
        return cannot_write(path, cause, error);
    }
    *out_output = output;
    return SNW_OK;
}

FILE *snw_get_output_stream(snw_output *output) {
    return output->stream;
}

static int finish(snw_output *output) {
    int cause = fflush(output->stream) != 0 ? errno : ferror(output->stream) ? EIO : 0;
    if (fclose(output->stream) != 0 && !cause)
        cause = errno;
    output->stream = NULL;
    if (cause || !output->temporary_path)
        return cause;
    if (rename(output->temporary_path, output->path) != 0)
        return errno;
    free(output->temporary_path);
    output->temporary_path = NULL;
    return 0;
}

snw_status snw_commit_output(snw_output *output, snw_error *error) {
    if (!output)
        return error_set(error, SNW_BAD_ARGUMENT, "the output is NULL");
    int cause = finish(output);
    snw_status status = cause ? cannot_write(output->path, cause, error) : SNW_OK;
    snw_discard_output(output);
    return status;
}

void snw_discard_output(snw_output *output) {
    if (!output)
        return;
    if (output->stream)
        fclose(output->stream);
    if (output->temporary_path)
        unlink(output->temporary_path);
    free(output->temporary_path);
    free(output->path);
    free(output);
}
