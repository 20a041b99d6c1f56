/* A false span is replaced by what extraction finds of its kind within it. */
#include "base/error.h"
#include "base/memory.h"
#include "contact/audit.h"
#include "contact/frame_cache.h"
#include "contact/touch.h"

#define SHORTEST_PIECE_S 0.06

typedef struct repair {
    const snw_performance *take;
    const snw_script *script;
    snw_script *found, *repaired;
    bool *healthy;
    uint32_t *claimed; /* for each frame, a bit for each limb that already has a span there */
    snw_error *error;
} repair;

static void claim(repair *job, const snw_span *span, frame_range range) {
    for (int frame = range.first; span->type != SNW_SPAN_TOUCH && frame <= range.last; frame++)
        job->claimed[performance_index(job->take, frame)] |=
            1u << span->limb | (span->type == SNW_SPAN_CARRY ? 1u << span->on : 0);
}

static bool is_open(const repair *job, const snw_span *span, int frame) {
    const snw_performance *take = job->take;
    int index = performance_index(take, frame);
    double time = index / take->rate_hz, slack = 0.25 / take->rate_hz;
    bool after_start = time >= span->start_s - slack, before_end = time <= span->end_s + slack;
    bool inside = take->loop && span->end_s < span->start_s ? after_start || before_end : after_start && before_end;
    return inside && (span->type == SNW_SPAN_TOUCH || !(job->claimed[index] >> span->limb & 1));
}

static snw_status keep_between_limbs(repair *job, snw_span span, frame_range piece) {
    performance_set_times(job->take, piece, &span);
    span.width_m = span.type == SNW_SPAN_CARRY ? carry_width(job->take, piece) : NAN;
    for (int i = 0; i < job->script->span_count; i++)
        if (job->healthy[i] && spans_overlap(job->take, &span, &job->script->spans[i]))
            return SNW_OK;
    for (int i = 0; i < job->repaired->span_count; i++)
        if (spans_overlap(job->take, &span, &job->repaired->spans[i]))
            return SNW_OK;
    return snw_add_span(job->repaired, &span, job->error);
}

/* Adds each stretch of a true span that lies within the false one and is still free. */
static snw_status keep_stretches(repair *job, const snw_span *false_span, const snw_span *true_span) {
    const snw_performance *take = job->take;
    frame_range whole = performance_range(take, true_span);
    for (int first = whole.first, end; first <= whole.last; first = end + 1) {
        for (end = first; end <= whole.last && is_open(job, false_span, end);)
            end++;
        if (end - first < frames_in(SHORTEST_PIECE_S, take->rate_hz))
            continue;
        frame_range piece = {first, end - 1};
        claim(job, false_span, piece);
        RETURN_IF_FAILED(span_joins_limbs(false_span)
                             ? keep_between_limbs(job, *false_span, piece)
                             : script_add_derived(job->repaired, take, false_span->limb, false_span->type, piece,
                                                  performance_find_surface(take, true_span->prop), job->error));
    }
    return SNW_OK;
}

static bool is_same_kind(const snw_span *a, const snw_span *b) {
    if (span_joins_limbs(a))
        return a->type == b->type && a->on_partner == b->on_partner &&
               (((bones_of_limb(a->limb) & bones_of_limb(b->limb)) && (bones_of_limb(a->on) & bones_of_limb(b->on))) ||
                (!a->on_partner && a->limb == b->on && a->on == b->limb));
    return a->type == b->type &&
           (a->type == SNW_SPAN_WRAP ? chain_of_limb(a->limb) == chain_of_limb(b->limb) : a->limb == b->limb);
}

static snw_status run_repair(repair *job) {
    const snw_script *script = job->script;
    if (!job->take || !job->healthy || !job->claimed)
        return error_no_memory(job->error, "the repair");
    progress meter = progress_start(job->take->progress, "repair");
    snw_performance nested = *job->take;
    for (int i = 0; i < script->span_count; i++)
        nested.finds_touches |= span_joins_limbs(&script->spans[i]);
    nested.progress = progress_nested(&meter);
    progress_part(&meter, 0.7);
    RETURN_IF_FAILED(progress_status(&meter, snw_extract_script(&nested, &job->found, job->error), job->error));
    progress_part(&meter, 1);
    RETURN_IF_FAILED(snw_create_script(&job->take->allocator, &job->repaired, job->error));
    for (int i = 0; i < script->span_count; i++) {
        if (!progress_at(&meter, (double)i / script->span_count))
            break;
        job->healthy[i] = snw_audit_span(job->take, script, i, NULL, 0);
        if (job->healthy[i])
            claim(job, &script->spans[i], performance_range(job->take, &script->spans[i]));
    }
    RETURN_IF_FAILED(progress_status(&meter, SNW_OK, job->error));
    for (int i = 0; i < script->span_count; i++) {
        if (job->healthy[i])
            RETURN_IF_FAILED(snw_add_span(job->repaired, &script->spans[i], job->error));
        for (int other = 0; !job->healthy[i] && other < job->found->span_count; other++)
            if (is_same_kind(&script->spans[i], &job->found->spans[other]))
                RETURN_IF_FAILED(keep_stretches(job, &script->spans[i], &job->found->spans[other]));
    }
    for (snw_style style = 0; (int)style < STYLE_COUNT; style++)
        RETURN_IF_FAILED(
            snw_set_style_curve(job->repaired, style, script->curves[style], script->curve_lengths[style], job->error));
    return SNW_OK;
}

snw_status snw_repair_script(const snw_performance *take, const snw_script *script, snw_script **out_script,
                             snw_error *error) {
    if (!take || !script || !out_script)
        return error_set(error, SNW_BAD_ARGUMENT, "a repair needs a performance, a script and a place for the new one");
    repair job = {.take = performance_open(take, USUAL_CACHED_FRAMES),
                  .script = script,
                  .healthy = ALLOCATE(&take->allocator, bool, (size_t)script->span_count),
                  .claimed = ALLOCATE(&take->allocator, uint32_t, (size_t)take->period),
                  .error = error};
    snw_status status = run_repair(&job);
    performance_close(job.take, take);
    memory_release(&take->allocator, job.healthy);
    memory_release(&take->allocator, job.claimed);
    snw_destroy_script(job.found);
    if (status != SNW_OK)
        snw_destroy_script(job.repaired);
    *out_script = status == SNW_OK ? job.repaired : NULL;
    return status;
}
