/* The stages of a retarget in their order. It uses the other layers through their public calls alone. */
#include "sinew/job.h"

#include "base/def.h"
#include "base/error.h"
#include "base/memory.h"
#include "sinew/math.h"

/* No jump lasts this long. */
#define LONGEST_FLIGHT_S 2.5

struct snw_job {
    snw_job_info info;
    snw_allocator allocator;
    snw_clip *retimed, *solved, *result;
    snw_performance *performance;
    snw_script *extracted;
    snw_gates *gates;
};

/* One person's defs at this release's sizes, and what has been made of them. */
typedef struct actor {
    snw_job_def def;
    snw_performance_def performance;
    snw_job *job;
} actor;

void snw_init_job_def(snw_job_def *def, size_t size) {
    def_init(def, size, &(snw_job_def){0}, sizeof *def);
}

static snw_status start(actor *self, const snw_job_def *given, snw_error *error) {
    snw_init_job_def(&self->def, sizeof self->def);
    snw_init_performance_def(&self->performance, sizeof self->performance);
    RETURN_IF_FAILED(def_read(&self->def, sizeof self->def, given, "job_def", error));
    RETURN_IF_FAILED(
        def_read(&self->performance, sizeof self->performance, self->def.performance, "performance_def", error));
    if (!self->performance.take)
        return error_set(error, SNW_BAD_ARGUMENT, "snw_job_def: its performance has no take");
    self->def.name = self->def.name ? self->def.name : "the take";
    self->job = ALLOCATE(&self->performance.allocator, snw_job, 1);
    if (!self->job)
        return error_no_memory(error, "a job");
    self->job->allocator = self->performance.allocator;
    return SNW_OK;
}

static bool cuts(const snw_edit_def *edit) {
    return edit->from_s != 0 || edit->to_s != INFINITY;
}

/* The edit in two parts: what is done to the take, and what is done to the result. */
static void split_edit(const actor *first, snw_edit_def *out_before, snw_edit_def *after) {
    snw_init_edit_def(out_before, sizeof *out_before);
    out_before->frame_rate_hz = after->frame_rate_hz;
    out_before->loop = first->performance.loop;
    after->frame_rate_hz = 0;
    if (!first->def.script) {
        out_before->from_s = after->from_s;
        out_before->to_s = after->to_s;
        after->from_s = 0;
        after->to_s = INFINITY;
    }
    after->loop = first->performance.loop && !cuts(after);
}

static snw_status check_partner(const actor *first, const actor *second, const snw_edit_def *before,
                                const snw_edit_def *after, snw_error *error) {
    if (!first->def.body != !second->def.body)
        return error_set(error, SNW_BAD_ARGUMENT, "of two partners, both need a body or neither");
    if (after->recentres || after->faces_forward ||
        (after->root_motion != SNW_ROOT_MOTION_HIPS && after->root_motion != SNW_ROOT_MOTION_ROOT))
        return error_set(error, SNW_BAD_ARGUMENT,
                         "partners share one space, which recentring, facing forward and taking out root motion would "
                         "break");
    if (second->def.script && cuts(before))
        return error_set(error, SNW_BAD_ARGUMENT,
                         "the partner's script covers the whole take, so to cut it the first needs a script too");
    return SNW_OK;
}

/* A body that touches nothing passes every gate, and most often its floor was misjudged. */
static void warn_of_floating(const actor *self) {
    const snw_script *script = self->job->extracted;
    double duration_s = snw_get_clip_info(self->performance.take)->duration_s, borne_until_s = 0;
    int32_t count = snw_get_span_count(script);
    for (int32_t i = 0; i < count; i++) {
        const snw_span *span = snw_get_span(script, i);
        borne_until_s = span->end_s < span->start_s ? fmax(span->end_s, borne_until_s) : borne_until_s;
    }
    for (int32_t i = 0; i <= count; i++) {
        const snw_span *span = snw_get_span(script, i);
        if (span && (span->type == SNW_SPAN_TOUCH || span->type == SNW_SPAN_CARRY))
            continue;
        double start_s = span ? span->start_s : duration_s;
        if (start_s - borne_until_s > LONGEST_FLIGHT_S) {
            log_write(&self->def.log, SNW_LOG_WARNING,
                      "%s: nothing bears the body from %.2f to %.2f s. If it stands there, give the height of the "
                      "floor (--take-floor); if it is on a prop, list that in a scene",
                      self->def.name, borne_until_s, start_s);
            return;
        }
        if (span)
            borne_until_s = fmax(span->end_s < span->start_s ? duration_s : span->end_s, borne_until_s);
    }
}

static snw_status find_contacts(actor *self, snw_edit_def edit, snw_error *error) {
    snw_job *job = self->job;
    if (edit.frame_rate_hz != 0 || cuts(&edit)) {
        edit.clip = self->performance.take;
        RETURN_IF_FAILED(snw_edit_clip(&edit, &job->retimed, error));
        self->performance.take = job->retimed;
    }
    self->performance.loop = edit.loop;
    self->performance.partner = job->info.partner ? job->info.partner->performance : NULL;
    RETURN_IF_FAILED(snw_create_performance(&self->performance, &job->performance, error));
    if (!self->def.script) {
        RETURN_IF_FAILED(snw_extract_script(job->performance, &job->extracted, error));
        warn_of_floating(self);
    }
    job->info.take = self->performance.take;
    job->info.performance = job->performance;
    job->info.script = self->def.script ? self->def.script : job->extracted;
    return SNW_OK;
}

static snw_retarget_def describe_solve(const actor *self) {
    snw_retarget_def def;
    snw_init_retarget_def(&def, sizeof def);
    def.performance = self->job->performance;
    def.script = self->job->info.script;
    def.body = self->def.body;
    def.log = self->def.log;
    return def;
}

static snw_status measure(snw_job *job, snw_error *error) {
    return job->info.partner ? snw_measure_pair_gates(job->performance, job->info.script, job->solved,
                                                      job->info.partner->solved, &job->gates, error)
                             : snw_measure_gates(job->performance, job->info.script, job->solved, &job->gates, error);
}

static snw_status finish(const actor *self, snw_edit_def edit, snw_error *error) {
    snw_job *job = self->job;
    if (!self->def.skips_gates)
        RETURN_IF_FAILED(measure(job, error));
    edit.clip = job->solved;
    edit.rooted_rig = self->def.rooted_rig;
    RETURN_IF_FAILED(snw_edit_clip(&edit, &job->result, error));
    job->info.solved = job->solved;
    job->info.gates = job->gates;
    job->info.result = job->result;
    return SNW_OK;
}

/* A take that moves in place was given the ground's speed, so that its feet could be planted. */
static snw_edit_def put_back_in_place(const actor *self, snw_edit_def edit, bool starts_late) {
    snw_vec3 velocity = self->def.ground_velocity_m_s;
    if (snw_length(velocity) == 0 || edit.root_motion == SNW_ROOT_MOTION_ROOT ||
        edit.root_motion == SNW_ROOT_MOTION_NONE)
        return edit;
    double scale = snw_get_rig_info(self->def.body)->leg_length_m /
                   snw_get_rig_info(snw_get_clip_info(self->performance.take)->rig)->leg_length_m;
    edit.added_velocity_m_s = snw_add_scaled(edit.added_velocity_m_s, velocity, -scale);
    edit.recentres |= starts_late;
    return edit;
}

static snw_status in_take(const actor *self, snw_status status, snw_error *error) {
    return status == SNW_OK ? status : error_prefix(error, status, "%s", self->def.name);
}

static snw_status run(actor *first, actor *second, snw_error *error) {
    snw_edit_def before, after;
    snw_init_edit_def(&after, sizeof after);
    if (first->def.edit)
        RETURN_IF_FAILED(def_read(&after, sizeof after, first->def.edit, "edit_def", error));
    bool starts_late = after.from_s > 0;
    split_edit(first, &before, &after);
    if (first->def.partner) {
        RETURN_IF_FAILED(start(second, first->def.partner, error));
        first->job->info.partner = second->job;
        RETURN_IF_FAILED(check_partner(first, second, &before, &after, error));
        RETURN_IF_FAILED(in_take(second, find_contacts(second, before, error), error));
    }
    RETURN_IF_FAILED(in_take(first, find_contacts(first, before, error), error));
    if (!first->def.body)
        return SNW_OK;
    snw_retarget_def def = describe_solve(first);
    if (second->job) {
        snw_retarget_def partner_def = describe_solve(second);
        RETURN_IF_FAILED(snw_retarget_pair(&def, &partner_def, &first->job->solved, &second->job->solved, error));
        RETURN_IF_FAILED(in_take(second, finish(second, after, error), error));
    } else {
        RETURN_IF_FAILED(snw_retarget(&def, &first->job->solved, error));
    }
    return in_take(first, finish(first, put_back_in_place(first, after, starts_late), error), error);
}

snw_status snw_run_job(const snw_job_def *def, snw_job **out_job, snw_error *error) {
    if (!out_job)
        return error_set(error, SNW_BAD_ARGUMENT, "out_job is NULL");
    *out_job = NULL;
    actor first = {0}, second = {0};
    RETURN_IF_FAILED(start(&first, def, error));
    snw_status status = run(&first, &second, error);
    if (status == SNW_OK)
        *out_job = first.job;
    else
        snw_destroy_job(first.job);
    return status;
}

void snw_destroy_job(snw_job *job) {
    while (job) {
        snw_job own = *job;
        snw_destroy_clip(own.result);
        snw_destroy_gates(own.gates);
        snw_destroy_clip(own.solved);
        snw_destroy_script(own.extracted);
        snw_destroy_performance(own.performance);
        snw_destroy_clip(own.retimed);
        memory_release(&own.allocator, job);
        job = own.info.partner;
    }
}

const snw_job_info *snw_get_job_info(const snw_job *job) {
    return &job->info;
}

snw_clip *snw_keep_job_result(snw_job *job) {
    snw_clip *result = job->result;
    job->info.result = job->result = NULL;
    return result;
}
