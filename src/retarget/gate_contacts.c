/* Whether the result keeps each span's contract, and makes no contact that the script lacks. */
#include "retarget/gates.h"

#include "base/memory.h"
#include "contact/touch.h"

/* An unscripted foot or hand this near its surface, and this slow, is a contact that the script does not have. */
#define TOUCHING_M 0.002
#define RESTING_M_S 0.05
/* Near a span's edge it is still coming down or leaving. */
#define EDGE_S 0.1
/* Ends that part by less than this are only trembling. */
#define ROLLING_M 0.0005

/* An end of a foot that is nearer its surface than this is down. */
#define DOWN_M 0.002
#define SEARCH_M 0.15

/* What the script says of each frame: a bit for each foot and hand that has a span near it, and then one for each foot
 * that a seat may lift. */
enum { MAY_DANGLE = 1 << CHAIN_COUNT };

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

/* An end that is down must stay where it came down, even while the other does. Only a pivot lets one swing. */
static double slide_of_ends(const snw_performance *result, const snw_span *span, const surface *solid, int frame,
                            footprint *landed, snw_vec3 normal) {
    footprint now = footprint_at(result, span->limb, frame);
    double heights[2], slid = 0;
    for (int end = 0; end < 2; end++)
        heights[end] = snw_dot(now.ends[end], surface_gap_to_point(solid, now.ends[0]).normal) -
                       (end ? 0 : result->body.feet[span->limb].toe_height);
    for (int end = 0; end < 2; end++) {
        if (span->pivot || heights[end] > heights[!end] + DOWN_M)
            landed->ends[end].x = NAN;
        else if (isnan(landed->ends[end].x))
            landed->ends[end] = now.ends[end];
        else
            slid = max_of(snw_length(vec3_reject(snw_sub(now.ends[end], landed->ends[end]), normal)), slid);
    }
    return slid;
}

/* By the skin where there is one. What wraps a pole or stands on a prop may touch between probes, and has its capsule
 * or its sole as well. */
static double gap_to_surface(inspection *job, const snw_span *span, int frame, const surface *solid) {
    const body_shape *body = &job->result.body;
    skin_pose *skin = replay_skin(job->replay, frame);
    bool is_end = (int)span->limb < CHAIN_COUNT;
    double plain = limb_gap(&job->result, span->limb, span->type, frame, solid).distance, least = INFINITY;
    /* Fingertips are no grip. */
    if (!skin || (span->type == SNW_SPAN_GRIP && plain > body->reach[SNW_BONE_LEFT_HAND] / 2))
        return plain;
    surface moved;
    solid = performance_surface(job->take, solid, frame, &moved);
    limb_place places[MOST_LIMB_PLACES];
    int count = is_end ? 0 : body_shape_touching(body, span->limb, span->type, places);
    for (bone_set bones = is_end ? bones_of_limb(span->limb) : 0; bones; bones &= bones - 1)
        places[count++] = (limb_place){first_bone_of(bones), {.end = VEC3_UP}};
    /* On some bodies the shin carries the heel. */
    if (limb_is_foot(span->limb)) {
        snw_bone shin = chain_bone((int)span->limb, LINK_LOWER);
        places[count++] = (limb_place){shin, capsule_ball(body->capsules[shin].end, 0)};
    }
    for (int i = 0; i < count; i++) {
        double within = min_of(max_of(plain, 0) + SEARCH_M, least);
        least = skin_half_gap_to_surface(skin, places[i].bone, skin_half_of(body, places[i]), solid, within).distance;
    }
    bool has_both = limb_is_foot(span->limb) ? solid->kind != SURFACE_FLOOR : solid->kind == SURFACE_POLE;
    return has_both || least >= max_of(plain, 0) + SEARCH_M ? min_of(plain, least) : least;
}

/* A hold on a prop that moves stays put in that prop's space. */
static footprint footprint_on(const snw_performance *result, snw_limb limb, int frame, const surface *solid) {
    footprint print = footprint_at(result, limb, frame);
    surface moved;
    for (int end = 0; solid->path && end < 2; end++)
        print.ends[end] = snw_untransform(performance_surface(result, solid, frame, &moved)->pose, print.ends[end]);
    return print;
}

static void check_stretch(inspection *job, const snw_span *span, frame_range range, agreement *counts) {
    const snw_performance *result = &job->result;
    const surface *solid = &result->surfaces[span_surface(job->take, span)];
    bool inferred = span_is_on_inferred_support(job->take, span), is_hand = limb_is_hand(span->limb);
    bool stays_put = span->type == SNW_SPAN_PLANT || (is_hand && solid->kind != SURFACE_POLE);
    gate_id gap_gate = is_hand ? GATE_GRIP : GATE_REACH, slide_gate = is_hand ? GATE_GRIP : GATE_SLIDE;
    const char *name = snw_get_limb_name(span->limb);
    finding slide = {0}, gap = {0}, side = {0};
    footprint print = footprint_on(result, span->limb, range.first, solid), landed = {{{NAN, 0, 0}, {NAN, 0, 0}}};
    /* A limb slides along its surface; what it does across it is its gap. */
    snw_vec3 normal = is_hand && (inferred || solid->path)
                          ? VEC3_ZERO
                          : limb_gap(result, span->limb, span->type, range.first, solid).normal;
    /* A support that was only inferred is wherever the limb first rests, and stays there. */
    double support = limb_gap(result, span->limb, span->type, range_key_frame(result, range), solid).distance;
    for (int frame = range.first; frame <= range.last; frame++) {
        double off = 1000 * (!inferred ? gap_to_surface(job, span, frame, solid)
                             : (int)span->limb < CHAIN_COUNT
                                 ? 0
                                 : fabs(limb_gap(result, span->limb, span->type, frame, solid).distance - support));
        /* A body may be so deep that such a seat would lie under the floor. It then sits on the floor. */
        if (inferred && span_rests_trunk(span) && off > job->gates->gates[gap_gate].limit)
            off = min_of(1000 * fabs(gap_to_surface(job, span, frame, solid)), off);
        double slid = stays_put ? 1000 * slide_from(&print, footprint_on(result, span->limb, frame, solid), normal) : 0;
        if (span->type == SNW_SPAN_PLANT &&
            snw_rotate(performance_bones(result, frame)[leg_bone((int)span->limb, LINK_END)].rotation, VEC3_UP).y > 0.9)
            slid = max_of(1000 * slide_of_ends(result, span, solid, frame, &landed, normal), slid);
        else
            landed.ends[0].x = landed.ends[1].x = NAN;
        finding_offer(&gap, is_hand ? max_of(fabs(off), slid) : off, frame, name);
        finding_offer(&slide, is_hand ? 0 : slid, frame, name);
        gates_count(counts, off <= job->gates->gates[gap_gate].limit && slid <= job->gates->gates[slide_gate].limit, 1,
                    frame, span->limb);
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
}

static void check_span(inspection *job, const snw_span *span, agreement *counts, uint8_t *scripted) {
    const snw_performance *take = job->take;
    frame_range range = performance_range(take, span);
    int excused = limb_is_foot(span->limb) ? MAY_DANGLE << span->limb : 0, edge = frames_in(EDGE_S, take->rate_hz);
    for (int first = range.first, end; first <= range.last; first = end + 1) {
        for (end = first; end <= range.last && !(scripted[performance_index(take, end)] & excused);)
            end++;
        if (end > first)
            check_stretch(job, span, (frame_range){first, end - 1}, counts);
    }
    for (int frame = range.first - edge; (int)span->limb < CHAIN_COUNT && frame <= range.last + edge; frame++)
        scripted[performance_index(take, frame)] |= (uint8_t)(1U << span->limb);
}

static void mark_dangling(const inspection *job, const snw_span *span, uint8_t *scripted) {
    frame_range range;
    if (!seat_frees_feet(job->take, span, &job->result.body, &range))
        return;
    for (int frame = range.first; frame <= range.last; frame++)
        for (int side = 0; side < 2; side++)
            if (foot_hangs_from_seat(job->take, span, side, frame))
                scripted[performance_index(job->take, frame)] |= (uint8_t)(MAY_DANGLE << side);
}

/* Among props no support is inferred, so a span that names none and is far off the floor has nothing under it. */
static bool rests_on_air(const snw_performance *take, const snw_span *span) {
    return take->has_props && span->type != SNW_SPAN_GRIP && span_can_be_met(take, span) &&
           span_is_on_inferred_support(take, span);
}

static void record_unmet(inspection *job, const snw_span *span, agreement *counts) {
    frame_range range = performance_range(job->take, span);
    const char *cause = span->on_partner && !job->partner             ? "; there is no partner's result"
                        : span_surface(job->take, span) == NO_SURFACE ? "; its prop is not in the scene"
                        : rests_on_air(job->take, span)               ? "; it is off the floor, and on no prop"
                        : span->type == SNW_SPAN_WRAP                 ? "; it has no pole, or no frames in the take"
                                                                      : "; it has no frames in the take";
    gates_record(job, GATE_UNMET, (finding){1, range.first, snw_get_limb_name(span->limb), cause}, span);
    gates_count(counts, false, range_length(range), range.first, span->limb);
}

static bool rests_on_something(const snw_performance *result, snw_limb limb, int frame) {
    footprint before = footprint_at(result, limb, frame - 1);
    if (slide_from(&before, footprint_at(result, limb, frame), VEC3_ZERO) * result->rate_hz >
        RESTING_M_S * result->body.size)
        return false;
    for (int i = 0; i < result->surface_count; i++) {
        if (!surface_is_near(&result->surfaces[i], limb_point(result, limb, frame), result->body.rig->leg_length_m))
            continue;
        surface_gap gap = limb_gap(result, limb, SNW_SPAN_GRIP, frame, &result->surfaces[i]);
        if (gap.distance < TOUCHING_M && limb_can_rest_on(limb, gap))
            return true;
    }
    return false;
}

void gates_check_contacts(inspection *job) {
    const snw_span *first = job->script->spans, *end = first + job->script->span_count;
    agreement counts = {0};
    uint8_t *scripted = ALLOCATE(&job->take->allocator, uint8_t, (size_t)job->take->period);
    if (!scripted) {
        job->gates->out_of_memory = true;
        return;
    }
    for (const snw_span *span = first; span < end; span++)
        mark_dangling(job, span, scripted);
    for (const snw_span *span = first; span < end; span++) {
        if (!span_can_be_met(job->take, span) || rests_on_air(job->take, span) ||
            (span->type == SNW_SPAN_TOUCH && span->on_partner && !job->partner))
            record_unmet(job, span, &counts);
        else if (span_joins_limbs(span))
            gates_check_between_limbs(job, span, &counts);
        else
            check_span(job, span, &counts, scripted);
    }
    for (int frame = 1; frame < job->take->period; frame++)
        for (snw_limb limb = 0; (int)limb < CHAIN_COUNT; limb++) {
            if (scripted[frame] >> limb & 1 || !rests_on_something(&job->result, limb, frame))
                continue;
            gates_count(&counts, false, 1, frame, limb);
            if (counts.faults == 1)
                counts.first_fault.cause = "; it rests here, and the script has no span for that";
        }
    counts.first_fault.value = counts.faults ? 2.0 * counts.agreed / (2.0 * counts.agreed + counts.faults) : 1;
    gates_record(job, GATE_AGREEMENT, counts.first_fault, NULL);
    memory_release(&job->take->allocator, scripted);
}
