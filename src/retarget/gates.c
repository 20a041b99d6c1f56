#include "retarget/gates.h"

#include "base/error.h"
#include "base/memory.h"
#include "contact/frame_cache.h"
#include "humanoid/rig.h"
#include "platform/decimal.h"
#include "retarget/joint_match.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const struct {
    snw_gate gate;
    const char *complaint; /* follows the value */
} gate_table[GATE_COUNT] = {
    [GATE_SLIDE] = {{"slide", "mm", .limit = 5}, " mm of slide"},
    [GATE_GRIP] = {{"grip_distance", "mm", .limit = 5}, " mm off its hold"},
    [GATE_REACH] = {{"contact_gap", "mm", .limit = 10}, " mm short of its surface"},
    [GATE_FLOOR] = {{"floor_penetration", "mm", .limit = 5}, " mm into the floor"},
    [GATE_PROP] = {{"prop_penetration", "mm", .limit = 5}, " mm into a prop"},
    [GATE_CROSSINGS] = {{"swept_crossings", "", .limit = 0}, " crossing of a prop"},
    [GATE_SIDES] = {{"side_violations", "", .limit = 0}, " stretch on the wrong side of a pole"},
    [GATE_SPEED] = {{"top_speed", "m/s", .limit = TOP_SPEED_M_S}, " m/s at human scale"},
    [GATE_JERK] = {{"jerk_ratio", "", .limit = 1.5}, " times the jerk of the take"},
    [GATE_STYLE] = {{"style_error", "deg", .limit = 15}, "° from the take's limb directions, on average"},
    [GATE_AGREEMENT] = {{"contact_f1", "", .limit = 0.98, .at_least = true},
                        " agreement (F1) between script and solve"},
    [GATE_SEAM] = {{"loop_seam", "mm", .limit = 5}, " mm of jump at the loop's seam"},
    [GATE_UNMET] = {{"unmet_spans", "", .limit = 0}, " span that could not be solved"},
    [GATE_TOUCH] = {{"touch_gap", "mm", .limit = 10}, " mm off"},
    [GATE_CARRY] = {{"carry_width", "%", .limit = 1.5}, "% of change in its width"},
    [GATE_SELF] = {{"self_penetration", "mm", .limit = 30}, " mm further into its own body than the performer's"},
    [GATE_PARTNER] = {{"partner_penetration", "mm", .limit = 30}, " mm further into the partner than the performer's"},
};

static bool is_count(gate_id id) {
    return id == GATE_CROSSINGS || id == GATE_SIDES || id == GATE_UNMET;
}

static bool passes(const snw_gate *gate, double value) {
    return gate->at_least ? value >= gate->limit : value <= gate->limit;
}

static void add_miss(inspection *job, gate_id id, finding found, const snw_span *span) {
    snw_gates *gates = job->gates;
    if (!RESERVE(&gates->allocator, gates->misses, gates->miss_capacity, (size_t)gates->miss_count + 1)) {
        gates->out_of_memory = true;
        return;
    }
    snw_miss *miss = &gates->misses[gates->miss_count++];
    *miss = (snw_miss){gates->gates[id].name, found.part ? found.part : "",
                       performance_index(job->take, found.frame) / job->take->rate_hz, found.value, ""};
    char title[SPAN_TITLE_SIZE], time[NUMBER_TEXT_SIZE], value[NUMBER_TEXT_SIZE];
    format_seconds(time, miss->time_s);
    bool is_whole = is_count(id) || strcmp(gates->gates[id].unit, "mm") == 0;
    number_format(value, snw_clamp(found.value, 0, 1e9), is_whole ? 0 : found.value < 1 ? 3 : 2);
    if (span)
        span_title(span, title);
    else
        snprintf(title, sizeof title, "%s at %s s", found.part ? found.part : "the body, worst", time);
    snprintf(miss->text, sizeof miss->text, "%s: %s%s%s", title, value, gate_table[id].complaint,
             found.cause ? found.cause : "");
}

void gates_record(inspection *job, gate_id id, finding found, const snw_span *span) {
    snw_gate *gate = &job->gates->gates[id];
    if (is_count(id))
        gate->value += found.value;
    else if (gate->at_least || !(found.value <= gate->value))
        gate->value = found.value;
    if (!passes(gate, found.value))
        add_miss(job, id, found, span);
}

void gates_follow(inspection *job, gate_id id, finding *stretch, finding now) {
    const snw_gate *gate = &job->gates->gates[id];
    if (passes(gate, now.value) && !passes(gate, stretch->value)) {
        gates_record(job, id, *stretch, NULL);
        *stretch = (finding){0};
    }
    if (passes(gate, now.value))
        gates_record(job, id, now, NULL);
    else if (!(now.value <= stretch->value))
        *stretch = now;
}

static int compare_misses(const void *left, const void *right) {
    const snw_miss *a = left, *b = right;
    return a->time_s != b->time_s ? (a->time_s < b->time_s ? -1 : 1) : strcmp(a->text, b->text);
}

/* Room for the result, the partner's and the take. */
enum { REPLAY_COUNT = 3 };

static bool open_replays(inspection *job, replay *replays, const snw_clip *clip, const snw_clip *partner_clip) {
    const snw_performance *take = job->take;
    job->replay = &replays[0];
    job->partner = partner_clip ? &replays[1] : NULL;
    job->performer = take->body.rig->skin.index_count ? &replays[2] : NULL;
    if (!replay_open(job->replay, take, clip) ||
        (job->partner && !replay_open(job->partner, take->partner, partner_clip)) ||
        (job->performer && !replay_open(job->performer, take, take->take)))
        return false;
    if (rigs_share_skeleton(snw_get_clip_info(take->take)->rig, snw_get_clip_info(clip)->rig))
        body_shape_bare_toes(&job->replay->played.body);
    job->result = job->replay->played;
    for (int i = 0; i < REPLAY_COUNT; i++)
        replay_read(&replays[i]);
    return true;
}

static void inspect(inspection *job, progress *meter) {
    snw_gates *gates = job->gates;
    for (int id = 0; id < GATE_COUNT; id++)
        gates->gates[id] = gate_table[id].gate;
    if (progress_at(meter, 0.2))
        gates_check_contacts(job);
    if (progress_at(meter, 0.4))
        gates_check_clearance(job);
    if (progress_at(meter, 0.6))
        gates_check_overlaps(job);
    if (progress_at(meter, 0.8))
        gates_check_motion(job);
    for (int id = 0; id < GATE_COUNT; id++)
        gates->gates[id].ok = passes(&gates->gates[id], gates->gates[id].value);
    if (gates->miss_count)
        qsort(gates->misses, (size_t)gates->miss_count, sizeof *gates->misses, compare_misses);
}

static snw_status check_frames(const snw_performance *take, const snw_clip *result, snw_error *error) {
    if (snw_get_clip_info(result)->frame_count != take->frame_count)
        return error_set(error, SNW_BAD_ARGUMENT, "the take has %d frames, and the clip to measure has %d",
                         take->frame_count, snw_get_clip_info(result)->frame_count);
    return SNW_OK;
}

static snw_status measure(const snw_performance *take, const snw_script *script, const snw_clip *result,
                          const snw_clip *partner_result, snw_gates **out_gates, snw_error *error) {
    if (!take || !script || !result || !out_gates)
        return error_set(error, SNW_BAD_ARGUMENT,
                         "gates need a performance, a script, a clip and a place for the result");
    *out_gates = NULL;
    RETURN_IF_FAILED(check_frames(take, result, error));
    RETURN_IF_FAILED(partner_result ? check_frames(take->partner, partner_result, error) : SNW_OK);
    inspection job = {.gates = ALLOCATE(&take->allocator, snw_gates, 1),
                      .take = performance_open(take, USUAL_CACHED_FRAMES),
                      .script = script};
    replay *replays = ALLOCATE(&take->allocator, replay, REPLAY_COUNT);
    if (job.gates)
        job.gates->allocator = take->allocator;
    snw_clip *lifted =
        take->lifted ? clip_copy_raised(result, performance_lift_for(take, snw_get_clip_info(result)->rig)) : NULL;
    progress meter = progress_start(take->progress, "gates");
    bool done = job.gates && job.take && replays && !lifted == !take->lifted && progress_at(&meter, 0) &&
                open_replays(&job, replays, lifted ? lifted : result, partner_result);
    if (done)
        inspect(&job, &meter);
    for (int i = 0; replays && i < REPLAY_COUNT; i++)
        replay_close(&replays[i]);
    memory_release(&take->allocator, replays);
    snw_destroy_clip(lifted);
    performance_close(job.take, take);
    if (!done || meter.cancelled || job.gates->out_of_memory) {
        snw_destroy_gates(job.gates);
        return progress_status(&meter, error_no_memory(error, "the gates"), error);
    }
    *out_gates = job.gates;
    return SNW_OK;
}

snw_status snw_measure_gates(const snw_performance *take, const snw_script *script, const snw_clip *result,
                             snw_gates **out_gates, snw_error *error) {
    return measure(take, script, result, NULL, out_gates, error);
}

snw_status snw_measure_pair_gates(const snw_performance *take, const snw_script *script, const snw_clip *result,
                                  const snw_clip *partner_result, snw_gates **out_gates, snw_error *error) {
    if (!take || !take->partner || !partner_result)
        return error_set(error, SNW_BAD_ARGUMENT,
                         "a pair's gates need a performance with a partner, and the partner's clip");
    return measure(take, script, result, partner_result, out_gates, error);
}

void snw_destroy_gates(snw_gates *gates) {
    if (!gates)
        return;
    snw_allocator allocator = gates->allocator;
    memory_release(&allocator, gates->misses);
    memory_release(&allocator, gates);
}

const snw_gate *snw_get_gate(const snw_gates *gates, int32_t index) {
    return gates && index >= 0 && index < GATE_COUNT ? &gates->gates[index] : NULL;
}

const snw_miss *snw_get_miss(const snw_gates *gates, int32_t index) {
    return gates && index >= 0 && index < gates->miss_count ? &gates->misses[index] : NULL;
}
