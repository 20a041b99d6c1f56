/* Takes onto one body, from files to files: what `retarget` does once and `batch` many times. */
#ifndef SINEW_CLI_RETARGET_JOB_H
#define SINEW_CLI_RETARGET_JOB_H

#include "motion_input.h"
#include "sinew/edit.h"

typedef struct retarget_job {
    motion_request take;
    const char *body_path, *output, *report_path;
    snw_load_def body_load;
    snw_edit_def edit;
    const char *partner_body_path, *partner_output; /* with take.partner_path */
    const cli_list *takes;                          /* several, in place of take.take_path; or NULL */
    bool all_clips;                                 /* every clip of each take's file, rather than one */
} retarget_job;

/* Returns the exit status. Unless that is CLI_BAD_INPUT, *out_result is the JSON of the audit and the gates. With
 * `takes` or `all_clips` it holds one such object a clip, in "clips". */
int retarget_job_run(const retarget_job *job, json_t **out_result);

#endif
