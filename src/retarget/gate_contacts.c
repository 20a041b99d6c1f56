/* Whether the result keeps each span's contract, and makes no contact that the script lacks. */
#include "retarget/gates.h"

#include "base/memory.h"

/* An unscripted foot or hand this near its surface, and this slow, is a contact that the script does not have. */
#define TOUCHING_M 0.002
#define RESTING_M_S 0.05
/* Near a span's edge it is still coming down or leaving. */
#define EDGE_S 0.1
/* Ends that part by less than this are only trembling. */
#define ROLLING_M 0.0005

typedef struct tally {
    int agreed, missed, extra;
    finding first_fault;
    uint8_t *scripted; /* for each frame, a bit for each foot and hand */
} tally;

static void count_fault(tally *counts, int *kind, int frame, snw_limb limb) {
    if (counts->missed + counts->extra == 0)
        counts->first_fault =
            (finding){0, frame, snw_get_limb_name(limb),
                      kind == &counts->extra ? "; it rests here, and the script has no span for that" : NULL};
    ++*kind;
}

/* Where a limb's toe and heel, or its palm twice, are meant to stay. */
typedef struct footprint {
    snw_vec3 ends[2];
} footprint;

static footprint footprint_at(const snw_performance *result, snw_limb limb, int frame) {
    snw_vec3 front = limb_point(result, limb, frame);
    return (footprint){{front, limb_is_foot(limb) ? limb_rear_point(result, limb, frame) : front}};
}

/* How far the end that is down has left its place. The other end's place then follows it, so that a foot may roll and
 * pivot for nothing, and what it slides on either end adds up. */
static double slide_from(footprint *print, footprint now, snw_vec3 ignored_axis) {
    snw_vec3 moves[2];
    for (int i = 0; i < 2; i++)
        moves[i] = vec3_reject(snw_sub(now.ends[i], print->ends[i]), ignored_axis);
    int down = snw_dot(moves[1], moves[1]) < snw_dot(moves[0], moves[0]);
    if (snw_distance(moves[0], moves[1]) > ROLLING_M)
        print->ends[!down] = snw_sub(now.ends[!down], moves[down]);
    return snw_length(moves[down]);
}

static void check_span(inspection *job, const snw_span *span, tally *counts) {
    const snw_performance *result = &job->result;
    const surface *solid = &result->surfaces[span_surface(job->take, span)];
    frame_range range = performance_range(job->take, span);
    bool inferred = span_is_on_inferred_support(job->take, span), is_hand = limb_is_hand(span->limb);
    bool stays_put = span->type == SNW_SPAN_PLANT || (is_hand && solid->kind != SURFACE_POLE);
    gate_id gap_gate = is_hand ? GATE_GRIP : GATE_REACH, slide_gate = is_hand ? GATE_GRIP : GATE_SLIDE;
    const char *name = snw_get_limb_name(span->limb);
    finding slide = {0}, gap = {0}, side = {0};
    footprint print = footprint_at(result, span->limb, range.first);
    /* A limb slides along its surface; what it does across it is its gap. */
    snw_vec3 normal =
        is_hand && inferred ? VEC3_ZERO : limb_gap(result, span->limb, span->type, range.first, solid).normal;
    for (int frame = range.first; frame <= range.last; frame++) {

        double off = inferred ? 0 : 1000 * limb_gap(result, span->limb, span->type, frame, solid).distance;
        double slid = stays_put ? 1000 * slide_from(&print, footprint_at(result, span->limb, frame), normal) : 0;
        finding_offer(&gap, is_hand ? max_of(fabs(off), slid) : off, frame, name);
        finding_offer(&slide, is_hand ? 0 : slid, frame, name);
        if (off <= job->gates->gates[gap_gate].limit && slid <= job->gates->gates[slide_gate].limit)
            counts->agreed++;
        else
            count_fault(counts, &counts->missed, frame, span->limb);
        if (is_hand && span->azimuth_count && solid->kind == SURFACE_POLE) {
            double azimuth = pole_azimuth(solid, limb_point(result, span->limb, frame));
            finding_offer(
                &side, fabs(wrap_angle(azimuth - corridor_azimuth(span, range, frame))) > span->corridor_half_width_rad,
                frame, name);
        }
    }
    gates_record(job, GATE_SLIDE, slide, span);
    gates_record(job, gap_gate, gap, span);
    gates_record(job, GATE_SIDES, side, span);
    int edge = frames_in(EDGE_S, result->rate_hz);
    for (int frame = range.first - edge; (int)span->limb < CHAIN_COUNT && frame <= range.last + edge; frame++)
        counts->scripted[performance_index(result, frame)] |= (uint8_t)(1u << span->limb);
}

static bool rests_on_something(const snw_performance *result, snw_limb limb, int frame) {
    footprint before = footprint_at(result, limb, frame - 1);
    if (slide_from(&before, footprint_at(result, limb, frame), VEC3_ZERO) * result->rate_hz >
        RESTING_M_S * result->body.size)
        return false;
    for (int i = 0; i < result->surface_count; i++) {
        surface_gap gap = limb_gap(result, limb, SNW_SPAN_GRIP, frame, &result->surfaces[i]);
        if (gap.distance < TOUCHING_M && limb_can_rest_on(limb, gap))
            return true;
    }
    return false;
}

void gates_check_contacts(inspection *job) {
    tally counts = {.scripted = ALLOCATE(&job->take->allocator, uint8_t, (size_t)job->take->period)};
    if (!counts.scripted) {
        job->gates->out_of_memory = true;
        return;
    }
    for (int i = 0; i < job->script->span_count; i++)
        if (span_can_be_met(job->take, &job->script->spans[i]))
            check_span(job, &job->script->spans[i], &counts);
    for (int frame = 1; frame < job->take->period; frame++)
        for (snw_limb limb = 0; (int)limb < CHAIN_COUNT; limb++)
            if (!(counts.scripted[frame] >> limb & 1) && rests_on_something(&job->result, limb, frame))
                count_fault(&counts, &counts.extra, frame, limb);
    int faults = counts.missed + counts.extra;
    counts.first_fault.value = faults ? 2.0 * counts.agreed / (2.0 * counts.agreed + faults) : 1;
    gates_record(job, GATE_AGREEMENT, counts.first_fault, NULL);
    memory_release(&job->take->allocator, counts.scripted);
}
