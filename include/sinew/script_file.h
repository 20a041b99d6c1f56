/* libsinew_io: contact script files. docs/formats.md gives the format. */
#ifndef SINEW_SCRIPT_FILE_H
#define SINEW_SCRIPT_FILE_H

#include "sinew/contact.h"
#include "sinew/input.h"

#ifdef __cplusplus
extern "C" {
#endif

/* What a script file holds. The library hands it out, so it is fixed for good, despite its struct_size.
 * Its paths are as this program would open them; in the file they are relative to it. */
typedef struct snw_script_file {
    uint32_t struct_size;
    bool loop;
    const snw_script *script;
    const char *take_path;  /* NULL where it names none */
    const char *scene_path; /* likewise; a built-in scene's name stays as it is */
    const char *clip;       /* which of the take's clips, or NULL */
} snw_script_file;

SNW_API void snw_init_script_file(snw_script_file *file, size_t size);
/* Unknown keys are logged as warnings. `allocator` and `log` may be NULL. */
SNW_API snw_status snw_load_script(const char *path, const snw_allocator *allocator, const snw_log *log,
                                   snw_script_file **out_file, snw_error *error);
/* The same from memory, or through the program's own files. `def` may be NULL. */
SNW_API snw_status snw_load_script_from(const char *path, const snw_input_def *def, snw_script_file **out_file,
                                        snw_error *error);
/* For a file that was loaded: which of the take's humanoids it is about, as in snw_load_def.figure, or NULL. */
SNW_API const char *snw_get_script_figure(const snw_script_file *file);
/* For a file that was loaded: frees its script too. NULL is allowed. */
SNW_API void snw_destroy_script_file(snw_script_file *file);
/* Whole or not at all, with one span a line. */
SNW_API snw_status snw_save_script(const snw_script_file *file, const char *path, snw_error *error);

#ifdef __cplusplus
}
#endif
#endif
