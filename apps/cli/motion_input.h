/* A take, its scene and its script, as the contact and retarget commands load them. */
#ifndef SINEW_CLI_MOTION_INPUT_H
#define SINEW_CLI_MOTION_INPUT_H

#include "cli.h"
#include "sinew/io.h"
#include "sinew/scene_file.h"

/* Whatever is left unset is taken from the script. */
typedef struct motion_request {
    const char *take_path, *scene_path;
    const char *script_path; /* NULL extracts one */
    bool loop;
    snw_load_def load;
    const char *partner_path, *partner_figure, *partner_script_path; /* each may be NULL */
} motion_request;

typedef struct motion_input {
    snw_script_file source; /* the script in use, and the take and scene that go with it */
    const char *figure;     /* which of the take's humanoids, or NULL */
    snw_asset *asset;
    snw_script_file *loaded;
    snw_scene_file *scene;
    struct motion_input *partner;     /* or NULL */
    const snw_rig *body, *rooted_rig; /* to solve for: set them before motion_input_run, or leave them NULL */
    snw_job *job;                     /* the first person's owns the partner's */
    const snw_job_info *done;
} motion_input;

/* For a command's table of flags. */
#define MOTION_PARTNER_FLAGS(request)                                                                                  \
    {"--partner", NULL, "TAKE", "another person in the same space, to touch and to keep clear of",                     \
     .text = &(request).partner_path},                                                                                 \
    {                                                                                                                  \
        "--partner-figure", NULL, "NAME", "which of that file's humanoids", .text = &(request).partner_figure          \
    }

/* `name` is a file, a built-in name, or NULL for none. Returns CLI_CONTINUE, or CLI_BAD_INPUT after a message. Destroy
 * the file either way. */
int motion_load_scene(const char *name, snw_scene_file **out_file);
/* Each of these three returns CLI_CONTINUE, or CLI_BAD_INPUT after a message. Call motion_input_close either way.
 * The first reads the files, the second runs the job on them, and the third does both. `edit` may be NULL. */
int motion_input_load(const motion_request *request, const snw_edit_def *edit, motion_input *out);
int motion_input_run(motion_input *input, const snw_edit_def *edit);
int motion_input_open(const motion_request *request, motion_input *out);
void motion_input_close(motion_input *input);

/* The audit as JSON: "ok", "failures" and "spans". */
json_t *motion_audit_json(const motion_input *input);
/* Prints each failure on a line, and returns how many there are. */
int motion_print_failures(const json_t *audit, FILE *stream);
/* Such as "31 plants, 1 drag and 4 grips". */
void motion_print_span_counts(const snw_script *script, FILE *stream);
/* `body_path` is NULL where there is no body. Returns CLI_DONE, or CLI_BAD_INPUT after a message. */
int motion_write_report(const motion_input *input, const char *body_path, const char *path);
/* The part of a path after its last slash. */
const char *file_name_of(const char *path);
/* With its dot; "" where there is none. */
const char *extension_of(const char *path);

#endif
