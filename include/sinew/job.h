/* A whole retarget in one call: it cuts the take, finds its contacts, solves, measures the gates and places the result.
 * The command line and the bindings all use it, so they give the same bits. */
#ifndef SINEW_JOB_H
#define SINEW_JOB_H

#include "sinew/edit.h"
#include "sinew/retarget.h"

#ifdef __cplusplus
extern "C" {
#endif

/* The take, the script and the rigs must outlive the job. The defs need not. */
typedef struct snw_job_def {
    uint32_t struct_size;
    const char *name; /* of the take, for messages; may be NULL */
    /* The take, its props, and the job's allocator and progress hook. Its `partner` is not read. */
    const snw_performance_def *performance;
    const snw_script *script; /* NULL extracts one */
    const snw_rig *body;      /* NULL stops at the script, as for an audit */
    /* NULL, or how to cut, time and place the result; its `clip`, `loop` and `rooted_rig` are not read. The take is
     * resampled and cut before the solve. But a given script's times count from the start of the whole take, so with
     * one the whole take is solved and gated, and the result is cut. */
    const snw_edit_def *edit;
    const snw_rig *rooted_rig; /* NULL, or what snw_create_rooted_rig made of the body */
    /* What the analysis added to a take that moves in place. It is taken out of the result again, unless a root joint
     * is to carry it. */
    snw_vec3 ground_velocity_m_s;
    /* Another person in the same space, who is solved together with this one and edited alike. Its `edit`,
     * `ground_velocity_m_s` and `partner` are not read. Spans between the two belong in this def's script. */
    const struct snw_job_def *partner;
    snw_log log;
    bool skips_gates; /* saves the time of measuring the result, whose `gates` are then NULL */
} snw_job_def;

typedef struct snw_job snw_job;

/* Owned by the job, as is all that it made. Later releases may add fields at the end. */
typedef struct snw_job_info {
    const snw_clip *take; /* as it was solved: the times of the script and of the gates are this clip's */
    const snw_performance *performance;
    const snw_script *script;
    /* These three are NULL where there is no body. */
    const snw_clip *solved; /* among the props, as the gates measured it */
    const snw_gates *gates;
    const snw_clip *result; /* cut and placed */
    snw_job *partner;       /* or NULL */
} snw_job_info;

SNW_API void snw_init_job_def(snw_job_def *def, size_t size);
/* A script that fails its audit is solved as it is, and a gate that fails is no error. */
SNW_API snw_status snw_run_job(const snw_job_def *def, snw_job **out_job, snw_error *error);
/* Frees its partner too. NULL is allowed. */
SNW_API void snw_destroy_job(snw_job *job);
/* What the job found and made. The job owns it. */
SNW_API const snw_job_info *snw_get_job_info(const snw_job *job);
/* Hands the result over, for the caller to destroy, so that it can outlive the job. The job then has none. */
SNW_API snw_clip *snw_keep_job_result(snw_job *job);

#ifdef __cplusplus
}
#endif
#endif
