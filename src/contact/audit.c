/* Each type of span has its own test. Lengths are for an adult, and scale with the performer. */
#include "contact/audit.h"

#include "base/def.h"
#include "base/error.h"
#include "contact/dwell.h"
#include "contact/frame_cache.h"
#include "contact/touch.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

/* Healthy plants stray up to 0.15 m and turn under 30 degrees; one merged with the next strays by a whole step. */
#define MOST_EXCURSION_M 0.16
#define MOST_TURN_RAD (45 * SNW_DEGREE)
#define HEADING_SLACK_RAD (20 * SNW_DEGREE)
#define MOST_FOOT_GAP_M (FOOTING_M + 0.06)
#define MOST_DRAG_LIFT_M 0.08
#define MOST_GAP_M (HANDHOLD_M + 0.06)
#define MOST_POLE_GAP_M 0.08
#define POOR_CAPTURE_SHARE 1.5
#define BAND_SLACK_M 0.05
#define LEAST_WINDING_RAD (100 * SNW_DEGREE)
#define MOST_TOUCH_GAP_M 0.12
#define MOST_PARTNER_GAP_M 0.25
#define MOST_WIDTH_CHANGE_M 0.08
#define TIME_SLACK_S 0.006

typedef struct hearing {
    const snw_performance *take;
    const snw_span *span;
    const surface *solid;
    frame_range range;
    snw_verdict verdict;
} hearing;

static PRINTF_LIKE(2) void object(hearing *trial, const char *format, ...) {
    char *reason = trial->verdict.reason;
    if (trial->verdict.ok)
        span_title(trial->span, reason);
    size_t length = strlen(reason), size = sizeof trial->verdict.reason;
    snprintf(reason + length, size - length, "%s", trial->verdict.ok ? ": " : " and ");
    length = strlen(reason);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(reason + length, size - length, format, arguments);
    va_end(arguments);
    trial->verdict.ok = false;
}

static bool times_are_sound(hearing *trial) {
    const snw_performance *take = trial->take;
    const snw_span *span = trial->span;
    double latest = take->duration_s + 1 / take->rate_hz + TIME_SLACK_S;
    char duration[NUMBER_TEXT_SIZE];
    format_seconds(duration, take->duration_s);
    if (min_of(span->start_s, span->end_s) < -TIME_SLACK_S || max_of(span->start_s, span->end_s) > latest)
        object(trial, "lies outside the take, which lasts %s s", duration);
    else if (span->end_s < span->start_s && !take->loop)
        object(trial, "ends before it starts, and the script is no loop");
    return trial->verdict.ok;
}

/* The least and the greatest distance from the surface, inside or out. */
static void measure_gaps(const hearing *trial, double gaps[2]) {
    gaps[0] = INFINITY;
    gaps[1] = 0;
    for (int frame = trial->range.first; frame <= trial->range.last; frame++) {
        double gap = limb_gap(trial->take, trial->span->limb, trial->span->type, frame, trial->solid).distance;
        gap = trial->solid->kind == SURFACE_FLOOR ? max_of(gap, 0) : fabs(gap);
        gaps[0] = min_of(gaps[0], gap);
        gaps[1] = max_of(gaps[1], gap);
    }
}

static void check_gap(hearing *trial, double gap, double limit_m) {
    trial->verdict.travel_m = max_of(trial->verdict.travel_m, gap);
    if (gap <= limit_m * trial->take->body.size)
        return;
    if (trial->solid->kind == SURFACE_FLOOR)
        object(trial, "is %.0f mm off the floor", 1000 * gap);
    else
        object(trial, "is %.0f mm off \"%.60s\"", 1000 * gap, trial->solid->name);
}

/* Of the end that moves less. */
static double speed_between(const hearing *trial, int from, int to) {
    const snw_performance *take = trial->take;
    snw_limb limb = trial->span->limb;
    return min_of(snw_distance(limb_point(take, limb, from), limb_point(take, limb, to)),
                  snw_distance(limb_rear_point(take, limb, from), limb_rear_point(take, limb, to))) *
           take->rate_hz / (to - from);
}

/* A span may be too short for a limb in full swing to stray far. */
static void check_rest(hearing *trial) {
    double size = trial->take->body.size;
    double limit =
        (limb_is_foot(trial->span->limb) ? dwell_rules_for_plants : dwell_rules_for_holds)(size).exit_speed_m_s;
    if (range_length(trial->range) < 2)
        return;
    double slowest = speed_between(trial, trial->range.first, trial->range.last);
    for (int frame = trial->range.first; frame < trial->range.last && slowest > limit; frame++)
        slowest = min_of(speed_between(trial, frame, frame + 1), slowest);
    if (slowest > limit)
        object(trial, "never slows below %.0f mm/s", 1000 * slowest);
}

static stance check_excursion(hearing *trial) {
    const snw_span *span = trial->span;
    stance held = stance_measure(trial->take, span->limb, trial->range);
    double limit = MOST_EXCURSION_M * trial->take->body.size;
    trial->verdict.travel_m = stance_excursion(trial->take, span->limb, trial->range, &held, held.anchor);
    if (trial->verdict.travel_m > limit) {
        object(trial, "travels %.0f mm", 1000 * trial->verdict.travel_m);
    } else if (!isnan(span->anchor_m.x)) {
        trial->verdict.travel_m = stance_excursion(trial->take, span->limb, trial->range, &held, span->anchor_m);
        if (trial->verdict.travel_m > limit)
            object(trial, "strays %.0f mm from its anchor", 1000 * trial->verdict.travel_m);
    }
    if (trial->verdict.ok)
        check_rest(trial);
    return held;
}

/* With no scene, what is still and off the floor rests on a support that nobody listed. */
static bool may_be_inferred(const hearing *trial) {
    return !trial->span->prop && !trial->take->has_props;
}

static void audit_plant(hearing *trial, const double gaps[2]) {
    const snw_span *span = trial->span;
    stance held = check_excursion(trial);
    double turn = trial->verdict.turn_rad = held.heading[1] - held.heading[0];
    double off_centre =
        wrap_angle((held.heading[0] + held.heading[1] - span->heading_rad[0] - span->heading_rad[1]) / 2);
    double outside = fabs(off_centre) + (turn - span->heading_rad[1] + span->heading_rad[0]) / 2;
    if (turn > MOST_TURN_RAD && !span->pivot && trial->verdict.ok)
        object(trial, "turns %.0f° on the spot, and has no \"pivot\": \"%s\"", turn / SNW_DEGREE,
               held.pivot == SNW_PIVOT_HEEL ? "heel" : "toe");
    else if (turn > MOST_TURN_RAD && !span->pivot)
        object(trial, "turns %.0f°", turn / SNW_DEGREE);
    else if (outside > HEADING_SLACK_RAD && trial->verdict.ok)
        object(trial, "points %.0f° outside its headings", outside / SNW_DEGREE);
    if (!may_be_inferred(trial) && trial->verdict.ok && gaps[0] > FOOTING_M * trial->take->body.size)
        check_gap(trial, gaps[0], FOOTING_M);
}

static void audit_drag(hearing *trial, const double gaps[2]) {
    check_gap(trial, gaps[1], min_of(gaps[0] / trial->take->body.size + MOST_DRAG_LIFT_M, MOST_FOOT_GAP_M));
}

static void check_pole_fields(hearing *trial) {
    const snw_span *span = trial->span;
    bool wraps = span->type == SNW_SPAN_WRAP;
    int chain = chain_of_limb(span->limb), outside_corridor = 0;
    double outside_band = 0, winding = 0;
    pole_hold hold = pole_hold_measure(trial->take, trial->solid, span->limb, trial->range);
    for (int frame = trial->range.first; frame <= trial->range.last; frame++) {
        const snw_pose *bones = performance_bones(trial->take, frame);

        if (span->azimuth_count)
            outside_corridor +=
                fabs(wrap_angle(pole_hold_azimuth(&hold, frame) - corridor_azimuth(span, trial->range, frame))) >
                span->corridor_half_width_rad;
        double level = pole_level(trial->solid, limb_point(trial->take, span->limb, frame));
        outside_band = fmax(outside_band, fmax(span->band_m[0] - level, level - span->band_m[1]));
        winding += wraps ? chain_winding(bones, chain, trial->solid) / range_length(trial->range) : 0;
    }
    if (outside_band > BAND_SLACK_M * trial->take->body.size)
        object(trial, "leaves its band by %.0f mm", 1000 * outside_band);
    if (wraps && fabs(winding) < LEAST_WINDING_RAD)
        object(trial, "goes only %.0f° round its pole", fabs(winding) / SNW_DEGREE);
    else if (wraps && span->winding == (winding > 0 ? SNW_WINDING_CLOCKWISE : SNW_WINDING_ANTICLOCKWISE))
        object(trial, "goes round the other side of its pole");
    if (outside_corridor)
        object(trial, "is outside its corridor in %d of %d frames", outside_corridor, range_length(trial->range));
}

/* An open mesh is solid behind its faces, which for a seat that is wound the wrong way is above them. */
static bool rests_on_back_faces(const hearing *trial) {
    if (!trial->solid->mesh || trial->solid->path || !span_rests_trunk(trial->span))
        return false;
    snw_vec3 above = limb_point(trial->take, trial->span->limb, range_key_frame(trial->take, trial->range));
    snw_vec3 nearest = surface_nearest_point(trial->solid, above);
    surface_gap gap = surface_gap_to_point(trial->solid, snw_add_scaled(nearest, VEC3_UP, SHEET_THICKNESS_M / 2));
    return !trial->solid->mesh->is_closed && nearest.y < above.y && gap.distance < 0 && gap.normal.y < -0.5;
}

static void audit_hold(hearing *trial, const double gaps[2]) {
    const snw_span *span = trial->span;
    bool on_pole = trial->solid->kind == SURFACE_POLE;
    if (span->type == SNW_SPAN_WRAP && !on_pole && !span->prop) {
        object(trial, "has no pole or bar within reach");
    } else if (span->type == SNW_SPAN_WRAP && !on_pole) {
        object(trial, "names \"%.60s\", which is no pole or bar", span->prop);
    } else if (rests_on_back_faces(trial)) {
        object(trial, "is on triangles of \"%.60s\" that face down", trial->solid->name);
    } else if ((span->type == SNW_SPAN_GRIP && span_is_on_inferred_support(trial->take, span)) ||
               (may_be_inferred(trial) && gaps[1] > MOST_GAP_M * trial->take->body.size)) {
        check_excursion(trial);
    } else {
        /* A hand that never comes close is one whose palm was captured poorly, and has more room. */
        double pole_limit = MOST_POLE_GAP_M + POOR_CAPTURE_SHARE * gaps[0] / trial->take->body.size;
        check_gap(trial, gaps[1], on_pole ? min_of(pole_limit, MOST_GAP_M) : MOST_GAP_M);
        if (on_pole && trial->verdict.ok && span->type != SNW_SPAN_PRESS)
            check_pole_fields(trial);
    }
}

static void audit_touch(hearing *trial) {
    const snw_span *span = trial->span;
    if (!touched_performer(trial->take, span)) {
        object(trial, "is on a partner, and there is none");
        return;
    }
    for (int frame = trial->range.first; frame <= trial->range.last; frame++)
        trial->verdict.travel_m = max_of(touch_in_take(trial->take, span, frame).gap.distance, trial->verdict.travel_m);
    if (trial->verdict.travel_m > (span->on_partner ? MOST_PARTNER_GAP_M : MOST_TOUCH_GAP_M) * trial->take->body.size)
        object(trial, "is %.0f mm off it", 1000 * trial->verdict.travel_m);
}

/* The span's own width may differ from the performer's: that is how a script asks for a wider box. */
static void audit_carry(hearing *trial) {
    double width = carry_width(trial->take, trial->range);
    for (int frame = trial->range.first; frame <= trial->range.last; frame++)
        trial->verdict.travel_m =
            max_of(fabs(snw_length(carry_line(trial->take, frame)) - width), trial->verdict.travel_m);
    if (trial->verdict.travel_m > MOST_WIDTH_CHANGE_M * trial->take->body.size)
        object(trial, "has hands that stray %.0f mm from their mean distance", 1000 * trial->verdict.travel_m);
}

snw_verdict audit_alone(const snw_performance *take, const snw_span *span) {
    hearing trial = {take, span, NULL, performance_range(take, span), {.ok = true}};
    int surface_index = span_surface(take, span);
    if (surface_index == NO_SURFACE)
        object(&trial, "names \"%.60s\", which is not in the scene", span->prop);
    if (!times_are_sound(&trial))
        return trial.verdict;
    if (span_joins_limbs(span)) {
        (span->type == SNW_SPAN_TOUCH ? audit_touch : audit_carry)(&trial);
        return trial.verdict;
    }
    trial.solid = &take->surfaces[surface_index];
    double gaps[2];
    measure_gaps(&trial, gaps);
    if (span->type == SNW_SPAN_PLANT)
        audit_plant(&trial, gaps);
    else if (span->type == SNW_SPAN_DRAG)
        audit_drag(&trial, gaps);
    else
        audit_hold(&trial, gaps);
    return trial.verdict;
}

/* A limb may touch several things, also while it rests on another. A carry needs both hands for itself. */
static bool spans_compete(const snw_span *a, const snw_span *b) {
    if (a->type == SNW_SPAN_TOUCH || b->type == SNW_SPAN_TOUCH)
        return a->type == b->type && a->on_partner == b->on_partner &&
               ((a->limb == b->limb && a->on == b->on) || (!a->on_partner && a->limb == b->on && a->on == b->limb));
    if (a->type == SNW_SPAN_CARRY || b->type == SNW_SPAN_CARRY)
        return limb_is_hand(a->limb) && limb_is_hand(b->limb);
    return a->limb == b->limb;
}

bool spans_overlap(const snw_performance *take, const snw_span *a, const snw_span *b) {
    if (!spans_compete(a, b) || (!take->loop && (a->end_s < a->start_s || b->end_s < b->start_s)))
        return false;
    double lap = take->period / take->rate_hz, slack = 1.01 / take->rate_hz;
    double a_end = a->end_s + (a->end_s < a->start_s ? lap : 0), b_end = b->end_s + (b->end_s < b->start_s ? lap : 0);
    for (int laps = -take->loop; laps <= take->loop; laps++)
        if (min_of(a_end, b_end + laps * lap) - max_of(a->start_s, b->start_s + laps * lap) > slack)
            return true;
    return false;
}

bool snw_audit_span(const snw_performance *given, const snw_script *script, int32_t index, snw_verdict *out_verdict,
                    size_t size) {
    const snw_span *span = snw_get_span(script, index);
    const snw_performance *take =
        given && span ? performance_open(given, range_length(performance_range(given, span))) : NULL;
    hearing trial = {.take = take, .span = span, .verdict = {.reason = "there is no such span, or no performance"}};
    if (take)
        trial.verdict = audit_alone(take, span);
    else if (given && span)
        trial.verdict = (snw_verdict){.reason = "out of memory for the audit"};
    /* A healthy span is not blamed for a false one that covers it. */
    for (int other = 0; take && other < script->span_count; other++) {
        if (other == index || !spans_overlap(take, span, &script->spans[other]) ||
            (trial.verdict.ok && !audit_alone(take, &script->spans[other]).ok))
            continue;
        char title[SPAN_TITLE_SIZE];
        span_title(&script->spans[other], title);
        object(&trial, "overlaps the %s", title);
        break;
    }
    performance_close(take, given);
    def_write_result(out_verdict, size, &trial.verdict, sizeof trial.verdict);
    return trial.verdict.ok;
}
