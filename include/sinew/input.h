/* libsinew_io: reading from memory, as from a game's own archive or a browser's upload. To write into memory, see
 * snw_open_memory_output. */
#ifndef SINEW_INPUT_H
#define SINEW_INPUT_H

#include "sinew/base.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Files that the program holds. With `read` set, a reader never looks at the disk; all zero means the disk.
 *
 * `read` gives the whole content of `path`, or returns false where there is no such file, which need not be an error.
 * The path is the one that was given to Sinew or, for a file that another refers to, the link joined to the folder of
 * that one, with no "." or ".." that can be left out. The bytes are copied at once, so they need only last until the
 * next `read`, or until the call into Sinew returns. */
typedef struct snw_files {
    bool (*read)(void *context, const char *path, const void **out_bytes, size_t *out_size);
    void *context;
} snw_files;

/* Where a scene, a script or a tracker recording comes from. snw_load_def has the same fields for takes and bodies. */
typedef struct snw_input_def {
    uint32_t struct_size;
    /* The file's content, which is copied, or NULL to read it. The path then only names it: in messages, for its
     * format, and for the files that it refers to. */
    const void *bytes;
    size_t size;
    snw_files files;
    snw_allocator allocator;
    snw_log log;
    snw_progress progress; /* the task is "load" */
} snw_input_def;

SNW_API void snw_init_input_def(snw_input_def *def, size_t size);

#ifdef __cplusplus
}
#endif
#endif
