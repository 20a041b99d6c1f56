/* From a performance to its spans: feet first, since they tell whether a still hand bears weight. */
#include "contact/extract.h"

#include "base/error.h"
#include "base/memory.h"
#include "contact/audit.h"
#include "contact/extract_touches.h"
#include "contact/frame_cache.h"

#include <string.h>

#define STEP_LEAST_S 0.2
#define STEP_TOP_S 0.2
#define STEP_TOP_M 0.02
#define TURNING_HEIGHT_M 0.04
/* A hop comes this near the floor, and is as much higher this long before and after. */
#define HOP_M 0.05
#define HOP_S 0.25
#define STANDING_TILT_RAD (20 * SNW_DEGREE)
#define TOUCHING_M 0.03
#define DRAG_LIFT_M 0.012
#define DRAG_LEAST_M 0.08
#define DRAG_LEAST_S 0.25
#define RESTING_M 0.05
#define GRIP_ENTER_M 0.035
#define GRIP_EXIT_M 0.05
#define GRIP_EDGE_M 0.008
#define GRIP_APPROACH_S 0.15
#define GRIP_LEAST_S 0.3
/* A hand that brushes past a pole moves across it faster than this, on average. */
#define GRIP_CROSSING_M_S 0.15
/* A hand that is back on its pole this soon, and was never further off, has not let go. */
#define REGRIP_S 0.35
#define REGRIP_M 0.07
/* A wrap has its pole in the crook: within this share of the lower bone's length from the joint. */
#define WRAP_CROOK_SHARE 0.6
#define WRAP_WINDING_RAD (130 * SNW_DEGREE)
#define WRAP_BEND_RAD (45 * SNW_DEGREE)

/* What a limb does in each frame of the search. */
typedef enum footing { FREE, ON_FLOOR, RAISED } footing;

typedef struct extraction {
    const snw_performance *take;
    snw_script *script;
    snw_error *error;
    /* A loop is searched over three laps, and spans that start in the middle one are kept. */
    int origin, count;
    snw_vec3 *paths[2];
    double *gaps;
    uint8_t *footings[2], *busy;
    int *gripped; /* the pole that a hand is on, or FLOOR_SURFACE */
    range_list plants[2], ranges;
    bool dangles; /* neither foot ever touches the floor, or stands flat above it */
} extraction;

static frame_range in_take(const extraction *job, frame_range range) {
    return (frame_range){range.first + job->origin, range.last + job->origin};
}

static double seconds_of(const extraction *job, frame_range range) {
    return range_length(range) / job->take->rate_hz;
}

/* Shortens a span that its audit would refuse, from the end that is further off its surface. False if that leaves less
 * than half of it. */
static bool trim_to_pass(const snw_performance *take, snw_span span, const surface *solid, frame_range *range) {
    int length = range_length(*range), step = (length + 15) / 16;
    while (2 * range_length(*range) >= length) {
        performance_set_times(take, *range, &span);
        if (audit_alone(take, &span).ok)
            return true;
        if (limb_gap(take, span.limb, span.type, range->first, solid).distance >
            limb_gap(take, span.limb, span.type, range->last, solid).distance)
            range->first += step;
        else
            range->last -= step;
    }
    return false;
}

static snw_status add(extraction *job, snw_limb limb, snw_span_type type, frame_range range, int surface_index) {
    memset(job->busy + range.first, 1, (size_t)range_length(range));
    range = in_take(job, range);
    if (range_length(range) < job->count && (range.first < 0 || range.first >= job->take->period))
        return SNW_OK;
    const surface *solid = &job->take->surfaces[surface_index];
    snw_span span = span_make(limb, type);
    span.prop = surface_index == FLOOR_SURFACE ? NULL : solid->name;
    /* A long plant passes by the way that it was found, and any plant gets a pivot if it needs one. */
    span.pivot = type == SNW_SPAN_PLANT ? SNW_PIVOT_TOE : SNW_PIVOT_NONE;
    if ((type != SNW_SPAN_PLANT || seconds_of(job, range) < STEP_LEAST_S) &&
        !trim_to_pass(job->take, span, solid, &range))
        return SNW_OK;
    return script_add_derived(job->script, job->take, limb, type, range, surface_index, job->error);
}

static void mark_grip(extraction *job, frame_range range, int pole_index) {
    for (int i = range.first; i <= range.last; i++) {
        job->gripped[i] = pole_index;
        job->busy[i] = 1;
    }
}

/* The last frame of a grip that starts at `first`, across any moment in which the hand only loosens. */
static int end_of_grip(const extraction *job, snw_limb limb, int first) {
    const snw_performance *take = job->take;
    int pole = job->gripped[first], last = first, longest = frames_in(REGRIP_S, take->rate_hz);
    for (int i = first + 1; i < job->count && i - last <= longest; i++) {
        if (job->gripped[i] == pole)
            last = i;
        else if (job->busy[i] || limb_gap(take, limb, SNW_SPAN_GRIP, i + job->origin, &take->surfaces[pole]).distance >
                                     REGRIP_M * take->body.size)
            break;
    }
    return last;
}

static snw_status add_marked_grips(extraction *job, snw_limb limb) {
    for (int first = 0; first < job->count; first++) {
        if (job->gripped[first] == FLOOR_SURFACE)
            continue;
        frame_range range = {first, end_of_grip(job, limb, first)};
        RETURN_IF_FAILED(add(job, limb, SNW_SPAN_GRIP, range, job->gripped[first]));
        first = range.last;
    }
    memset(job->gripped, 0, (size_t)job->count * sizeof *job->gripped);
    return SNW_OK;
}

static snw_status find_dwells(extraction *job, snw_limb limb, const dwell_rules *rules, range_list *out) {
    for (int i = 0; i < job->count; i++) {
        job->paths[0][i] = limb_point(job->take, limb, i + job->origin);
        job->paths[1][i] = limb_rear_point(job->take, limb, i + job->origin);
    }
    dwell_paths paths = {{job->paths[0], job->paths[1]}, job->count, job->take->rate_hz};
    return dwell_find(&paths, rules, &job->take->allocator, out) ? SNW_OK : error_no_memory(job->error, "extraction");
}

/* The runs of frames whose gap stays under `exit` and somewhere comes under `enter`. */
static snw_status find_runs(extraction *job, double enter, double exit) {
    job->ranges.count = 0;
    for (int first = 0, end; first < job->count; first = end + 1) {
        bool entered = false;
        for (end = first; end < job->count && job->gaps[end] < exit && !job->busy[end]; end++)
            entered |= job->gaps[end] < enter;
        if (entered && !range_list_add(&job->ranges, (frame_range){first, end - 1}, &job->take->allocator))
            return error_no_memory(job->error, "extraction");
    }
    return SNW_OK;
}

/* The surface that a limb is nearest in the middle of a dwell, if it is within reach. */
static int find_support(const extraction *job, snw_limb limb, frame_range range, double reach_m) {
    return limb_support(job->take, limb, limb_is_hand(limb) ? SNW_SPAN_GRIP : SNW_SPAN_PRESS,
                        job->origin + range_key_frame(job->take, range), reach_m);
}

static int count_off_floor(const extraction *job, int side, frame_range range) {
    int count = 0;
    for (int i = range.first; i <= range.last; i++)
        count += job->footings[side][i] != ON_FLOOR;
    return count;
}

/* A raised foot that is still while the other stands on the floor throughout is only held up. */
static bool is_on_step(const extraction *job, int side, frame_range range) {
    return !job->take->has_props && seconds_of(job, range) >= STEP_LEAST_S &&
           count_off_floor(job, !side, range) >= frames_in(STEP_LEAST_S / 2, job->take->rate_hz);
}

static double foot_height(const extraction *job, int side, int index) {
    return sole_height(job->take, side, index + job->origin);
}

/* A foot also pauses for a moment at the top of a small step. */
static bool is_top_of_step(const extraction *job, int side, frame_range range) {
    int reach = frames_in(STEP_TOP_S, job->take->rate_hz), middle = (range.first + range.last) / 2;
    double around = max_of(foot_height(job, side, middle - reach), foot_height(job, side, middle + reach));
    return range_length(range) <= reach && foot_height(job, side, middle) - around > STEP_TOP_M * job->take->body.size;
}

/* Or in the air, where it turns back: the other foot then stands well below it. */
static bool is_turning_point(const extraction *job, int side, frame_range range) {
    int middle = (range.first + range.last) / 2, frame = middle + job->origin;
    double over_other = foot_height(job, side, middle) - foot_height(job, !side, middle);
    return seconds_of(job, range) < STEP_TOP_S && over_other > TURNING_HEIGHT_M * job->take->body.size &&
           limb_support(job->take, SNW_LIMB_LEFT_FOOT + side, SNW_SPAN_PLANT, frame, TURNING_HEIGHT_M) == NO_SURFACE;
}

static bool has_footing(const extraction *job, int side, frame_range range) {
    for (int i = range.first; i <= range.last; i++)
        if (job->footings[side][i] != FREE)
            return true;
    return false;
}

/* In a quick hop a captured foot may never come to rest. It still drops to the floor, slows and is thrown up again. The
 * paths are this foot's. */
static snw_status find_hops(extraction *job, int side, const dwell_rules *rules) {
    dwell_paths paths = {{job->paths[0], job->paths[1]}, job->count, job->take->rate_hz};
    int reach = frames_in(HOP_S, job->take->rate_hz);
    double height = HOP_M * job->take->body.size;
    for (int i = reach; i + reach < job->count; i++) {
        double own = foot_height(job, side, i);
        frame_range range;
        if (job->footings[side][i] || own > height ||
            min_of(foot_height(job, side, i - reach), foot_height(job, side, i + reach)) < own + height ||
            has_footing(job, side, (frame_range){i - reach, i + reach}) || !dwell_rebounds(&paths, rules, i, &range))
            continue;
        if (!range_list_add(&job->plants[side], range, &job->take->allocator))
            return error_no_memory(job->error, "extraction");
        memset(job->footings[side] + range.first, ON_FLOOR, (size_t)range_length(range));
    }
    return SNW_OK;
}

static snw_status find_footings(extraction *job, const dwell_rules *rules) {
    for (int side = 0; side < 2; side++) {
        RETURN_IF_FAILED(find_dwells(job, SNW_LIMB_LEFT_FOOT + side, rules, &job->plants[side]));
        int found = job->plants[side].count;
        job->plants[side].count = 0;
        for (int i = 0; i < found; i++) {
            frame_range range = job->plants[side].items[i];
            if (is_top_of_step(job, side, range) || is_turning_point(job, side, range))
                continue;
            job->plants[side].items[job->plants[side].count++] = range;
            bool on_floor = find_support(job, SNW_LIMB_LEFT_FOOT + side, range, FOOTING_M) == FLOOR_SURFACE;
            memset(job->footings[side] + range.first, on_floor ? ON_FLOOR : RAISED, (size_t)range_length(range));
        }
        RETURN_IF_FAILED(find_hops(job, side, rules));
    }
    return SNW_OK;
}

static bool ever_stands(const extraction *job) {
    for (int side = 0; side < 2; side++)
        for (int i = 0; i < job->count; i++) {
            snw_quat foot = performance_bones(job->take, i + job->origin)[leg_bone(side, LINK_END)].rotation;
            if (foot_height(job, side, i) < TOUCHING_M * job->take->body.size ||
                (job->footings[side][i] != FREE && snw_rotate(foot, VEC3_UP).y > cos(STANDING_TILT_RAD)))
                return true;
        }
    return false;
}

/* Between plants, a foot's lift counts from the level at which it left and the one at which it lands. */
static void measure_lifts(extraction *job, int side) {
    const uint8_t *footings = job->footings[side];
    for (int first = 0, end; first < job->count; first = end + 1) {
        for (end = first; end < job->count && footings[end] != ON_FLOOR;)
            end++;
        if (end == first)
            continue;
        double before = first > 0 ? foot_height(job, side, first - 1) : 0;
        double after = end < job->count ? foot_height(job, side, end) : before;
        for (int i = first; i < end; i++)
            job->gaps[i] = foot_height(job, side, i) - min_of(before, after);
    }
}

static snw_status add_foot_spans(extraction *job, int side) {
    snw_limb limb = SNW_LIMB_LEFT_FOOT + side;
    double size = job->take->body.size;
    if (job->dangles)
        return SNW_OK;
    memset(job->busy, 0, (size_t)job->count);
    for (int i = 0; i < job->plants[side].count; i++) {
        frame_range range = job->plants[side].items[i];
        int support = find_support(job, limb, range, FOOTING_M);
        if (support != NO_SURFACE || is_on_step(job, side, range))
            RETURN_IF_FAILED(add(job, limb, SNW_SPAN_PLANT, range, support == NO_SURFACE ? FLOOR_SURFACE : support));
    }
    measure_lifts(job, side);
    RETURN_IF_FAILED(find_runs(job, DRAG_LIFT_M * size, DRAG_LIFT_M * size));
    for (int i = 0; i < job->ranges.count; i++) {
        frame_range range = job->ranges.items[i], frames = in_take(job, range);
        double travel =
            snw_distance(limb_point(job->take, limb, frames.first), limb_point(job->take, limb, frames.last));
        if (seconds_of(job, range) >= DRAG_LEAST_S && travel >= DRAG_LEAST_M * size &&
            foot_height(job, side, (range.first + range.last) / 2) < FOOTING_M * size)
            RETURN_IF_FAILED(add(job, limb, SNW_SPAN_DRAG, range, FLOOR_SURFACE));
    }
    return SNW_OK;
}

/* Drops the approach and the release: the frames at each end that are farther off than the hold itself. */
static frame_range trim_to_hold(const extraction *job, frame_range range) {
    double mean = 0;
    for (int i = range.first; i <= range.last; i++)
        mean += job->gaps[i] / range_length(range);
    double limit = mean + GRIP_EDGE_M * job->take->body.size;
    int longest = frames_in(GRIP_APPROACH_S, job->take->rate_hz);
    for (int i = 0; i < longest && job->gaps[range.first] > limit; i++)
        range.first++;
    for (int i = 0; i < longest && job->gaps[range.last] > limit; i++)
        range.last--;
    return range;
}

static bool holds_pole(const extraction *job, snw_limb limb, const surface *pole, frame_range range) {
    frame_range frames = in_take(job, range);
    snw_vec3 from = pole_radial(pole, limb_point(job->take, limb, frames.first));
    snw_vec3 to = pole_radial(pole, limb_point(job->take, limb, frames.last));
    return seconds_of(job, range) >= GRIP_LEAST_S &&
           snw_distance(from, to) < GRIP_CROSSING_M_S * job->take->body.size * seconds_of(job, range);
}

static bool is_hooked(const snw_pose *bones, int chain, const surface *pole) {
    snw_vec3 middle = bones[chain_bone(chain, LINK_LOWER)].position;
    snw_vec3 turn = snw_cross(snw_sub(middle, bones[chain_bone(chain, LINK_UPPER)].position),
                              snw_sub(bones[chain_bone(chain, LINK_END)].position, middle));
    double winding = chain_winding(bones, chain, pole);
    return fabs(winding) > WRAP_WINDING_RAD && winding * snw_dot(turn, pole->axis) > 0 &&
           chain_bend(bones, chain) > WRAP_BEND_RAD &&
           surface_gap_to_point(pole, middle).distance <
               WRAP_CROOK_SHARE * snw_distance(middle, bones[chain_bone(chain, LINK_END)].position);
}

/* Grips and wraps, which may slide, and so are found by their distance rather than their stillness. */
static snw_status add_pole_spans(extraction *job, snw_limb limb, snw_span_type type, int surface_index) {
    const snw_performance *take = job->take;
    const surface *pole = &take->surfaces[surface_index];
    int chain = chain_of_limb(limb);
    for (int i = 0; i < job->count; i++) {
        const snw_pose *bones = performance_bones(take, i + job->origin);
        snw_bone lower = chain_bone(chain, LINK_LOWER);
        double range = type == SNW_SPAN_WRAP
                           ? WRAP_CROOK_SHARE * snw_distance(bones[lower].position, bones[lower + 2].position)
                           : take->body.rig->leg_length_m;
        bool near = surface_is_near(pole, bones[lower].position, range);
        job->gaps[i] = near ? limb_gap(take, limb, type, i + job->origin, pole).distance : INFINITY;
        if (type == SNW_SPAN_WRAP && job->gaps[i] < GRIP_EXIT_M * take->body.size && !is_hooked(bones, chain, pole))
            job->gaps[i] = INFINITY;
    }
    RETURN_IF_FAILED(find_runs(job, GRIP_ENTER_M * take->body.size, GRIP_EXIT_M * take->body.size));
    for (int i = 0; i < job->ranges.count; i++) {
        frame_range range = trim_to_hold(job, trim_to_hold(job, job->ranges.items[i]));
        if (type == SNW_SPAN_GRIP && holds_pole(job, limb, pole, range))
            mark_grip(job, range, surface_index);
        else if (type == SNW_SPAN_WRAP && seconds_of(job, range) >= GRIP_LEAST_S)
            RETURN_IF_FAILED(add(job, limb, type, range, surface_index));
    }
    return SNW_OK;
}

/* With both feet clear of the floor for a while, a still hand is holding on. */
static bool bears_weight(const extraction *job, frame_range range) {
    int aloft = 0;
    for (int i = range.first; i <= range.last; i++)
        aloft += min_of(foot_height(job, 0, i), foot_height(job, 1, i)) > FOOTING_M * job->take->body.size;
    return aloft >= frames_in(STEP_LEAST_S, job->take->rate_hz);
}

/* A body that never stands is falling or floating, unless it hangs from a hand above its head. */
static bool can_hold_on(const extraction *job, snw_limb limb, frame_range range) {
    const snw_pose *bones = performance_bones(job->take, job->origin + range_key_frame(job->take, range));
    return !job->dangles || bones[chain_bone((int)limb, LINK_END)].position.y > bones[SNW_BONE_HEAD].position.y;
}

static bool faces_its_surface(const extraction *job, snw_limb limb, frame_range range, const surface *solid) {
    int frame = job->origin + range_key_frame(job->take, range), chain = chain_of_limb(limb);
    if (chain >= 0) {
        /* A forearm is near whatever its hand presses, and rests there only if the elbow does. */
        snw_bone lower = chain_bone(chain, LINK_LOWER);
        double joint_gap = surface_gap_to_point(solid, performance_bone(job->take, frame, lower).position).distance;
        return limb_is_hand(limb) ||
               (solid->kind != SURFACE_POLE &&
                joint_gap < job->take->body.capsules[lower].radius + RESTING_M * job->take->body.size);
    }
    snw_quat rotation = performance_bones(job->take, frame)[body_shape_of_limb(&job->take->body, limb).bone].rotation;
    double facing =
        -snw_dot(snw_rotate(rotation, VEC3_FORWARD), limb_gap(job->take, limb, SNW_SPAN_PRESS, frame, solid).normal);
    return limb == SNW_LIMB_CHEST ? facing > 0.5 : facing < (limb == SNW_LIMB_BACK ? -0.5 : 0.5);
}

static bool ever_near_a_surface(const extraction *job, snw_limb limb) {
    snw_bone bone = body_shape_of_limb(&job->take->body, limb).bone;
    double reach = job->take->body.reach[bone] + RESTING_M * job->take->body.size;
    if (limb == SNW_LIMB_LEFT_KNEE || limb == SNW_LIMB_RIGHT_KNEE)
        reach = job->take->body.reach[bone] / 2;
    return job->take->lowest_m[bone] < reach || job->take->has_props || limb_is_hand(limb);
}

/* A body slows well before it has settled onto a seat. */
static frame_range trim_to_rest(extraction *job, snw_limb limb, frame_range range, const surface *solid) {
    for (int i = range.first; i <= range.last; i++)
        job->gaps[i] = limb_gap(job->take, limb, SNW_SPAN_PRESS, i + job->origin, solid).distance;
    return trim_to_hold(job, range);
}

static snw_status add_still_spans(extraction *job, snw_limb limb) {
    if (!ever_near_a_surface(job, limb))
        return SNW_OK;
    dwell_rules rules = dwell_rules_for_holds(job->take->body.size);
    if (limb_is_hand(limb)) {
        /* A hand that bears weight in a cartwheel is down for no longer than a running foot. */
        rules.least_s *= 0.6;
    }
    RETURN_IF_FAILED(find_dwells(job, limb, &rules, &job->ranges));
    for (int i = 0; i < job->ranges.count; i++) {
        frame_range range = job->ranges.items[i];
        if (memchr(job->busy + range.first, 1, (size_t)range_length(range)))
            continue;
        int support = find_support(job, limb, range, limb_is_hand(limb) ? HANDHOLD_M : RESTING_M);
        bool hand_on_prop = support > FLOOR_SURFACE && limb_is_hand(limb);
        if (hand_on_prop && job->take->surfaces[support].kind == SURFACE_POLE) {
            if (seconds_of(job, range) >= GRIP_LEAST_S)
                mark_grip(job, range, support);
        } else if (hand_on_prop && bears_weight(job, range)) {
            if (seconds_of(job, range) >= GRIP_LEAST_S)
                RETURN_IF_FAILED(add(job, limb, SNW_SPAN_GRIP, range, support));
        } else if (support != NO_SURFACE) {
            if (support > FLOOR_SURFACE && chain_of_limb(limb) < 0)
                range = trim_to_rest(job, limb, range, &job->take->surfaces[support]);
            if (faces_its_surface(job, limb, range, &job->take->surfaces[support]))
                RETURN_IF_FAILED(add(job, limb, SNW_SPAN_PRESS, range, support));
        } else if (limb_is_hand(limb) && !job->take->has_props && seconds_of(job, range) >= GRIP_LEAST_S &&
                   bears_weight(job, range) && can_hold_on(job, limb, range)) {
            RETURN_IF_FAILED(add(job, limb, SNW_SPAN_GRIP, range, FLOOR_SURFACE));
        }
    }
    return SNW_OK;
}

/* A hand on a prop that moves is never still, and is found by its distance too. */
static snw_status add_moving_grips(extraction *job, snw_limb limb, int surface_index) {
    const snw_performance *take = job->take;
    for (int i = 0; i < job->count; i++)
        job->gaps[i] =
            fabs(limb_gap(take, limb, SNW_SPAN_GRIP, i + job->origin, &take->surfaces[surface_index]).distance);
    RETURN_IF_FAILED(find_runs(job, RESTING_M * take->body.size, REGRIP_M * take->body.size));
    for (int i = 0; i < job->ranges.count; i++) {
        frame_range range = trim_to_hold(job, job->ranges.items[i]);
        if (seconds_of(job, range) >= GRIP_LEAST_S)
            RETURN_IF_FAILED(add(job, limb, SNW_SPAN_GRIP, range, surface_index));
    }
    return SNW_OK;
}

static snw_status add_limb_spans(extraction *job, snw_limb limb) {
    bool is_leg = limb == SNW_LIMB_LEFT_LEG || limb == SNW_LIMB_RIGHT_LEG;
    bool is_arm = limb == SNW_LIMB_LEFT_ARM || limb == SNW_LIMB_RIGHT_ARM;
    memset(job->busy, 0, (size_t)job->count);
    for (int i = 0; i < job->take->surface_count && (is_leg || is_arm || limb_is_hand(limb)); i++)
        if (job->take->surfaces[i].kind == SURFACE_POLE && job->take->surfaces[i].name[0])
            RETURN_IF_FAILED(add_pole_spans(job, limb, limb_is_hand(limb) ? SNW_SPAN_GRIP : SNW_SPAN_WRAP, i));
    for (int i = 0; i < job->take->surface_count && limb_is_hand(limb); i++)
        if (job->take->surfaces[i].path && job->take->surfaces[i].name[0])
            RETURN_IF_FAILED(add_moving_grips(job, limb, i));
    if (!is_leg)
        RETURN_IF_FAILED(add_still_spans(job, limb));
    return limb_is_hand(limb) ? add_marked_grips(job, limb) : SNW_OK;
}

static snw_status run_extraction(extraction *job, const dwell_rules *plant_rules) {
    if (!job->paths[0] || !job->gaps || !job->busy || !job->gripped)
        return error_no_memory(job->error, "extraction");
    job->paths[1] = job->paths[0] + job->count;
    job->footings[0] = job->busy + job->count;
    job->footings[1] = job->footings[0] + job->count;
    RETURN_IF_FAILED(snw_create_script(&job->take->allocator, &job->script, job->error));
    progress meter = progress_start(job->take->progress, "extract");
    RETURN_IF_FAILED(find_footings(job, plant_rules));
    job->dangles = !job->take->has_props && !ever_stands(job);
    for (snw_limb limb = 0; limb <= SNW_LIMB_CHEST && progress_at(&meter, (limb + 1.0) / (SNW_LIMB_CHEST + 3)); limb++)
        RETURN_IF_FAILED(limb_is_foot(limb) ? add_foot_spans(job, (int)limb) : add_limb_spans(job, limb));
    RETURN_IF_FAILED(progress_status(&meter, SNW_OK, job->error));
    if (job->take->finds_touches || job->take->partner)
        RETURN_IF_FAILED(extract_touches(job->take, job->script, job->error));
    script_sort(job->script);
    return script_carry_style(job->script, job->take, NULL, NULL, 0) ? SNW_OK
                                                                     : error_no_memory(job->error, "style curves");
}

snw_status extract_script(const snw_performance *take, const dwell_rules *plant_rules, snw_script **out_script,
                          snw_error *error) {
    const snw_allocator *allocator = &take->allocator;
    size_t count = (size_t)take->period * (take->loop ? 3 : 1);
    extraction job = {.take = take,
                      .error = error,
                      .origin = take->loop ? -take->period : 0,
                      .count = (int)count,
                      .paths = {ALLOCATE(allocator, snw_vec3, 2 * count)},
                      .gaps = ALLOCATE(allocator, double, count),
                      .busy = ALLOCATE(allocator, uint8_t, 3 * count),
                      .gripped = ALLOCATE(allocator, int, count)};
    snw_status status = run_extraction(&job, plant_rules);
    void *buffers[] = {job.paths[0],        job.gaps,        job.busy, job.gripped, job.plants[0].items,
                       job.plants[1].items, job.ranges.items};
    for (size_t i = 0; i < COUNT_OF(buffers); i++)
        memory_release(allocator, buffers[i]);
    if (status != SNW_OK)
        snw_destroy_script(job.script);
    *out_script = status == SNW_OK ? job.script : NULL;
    return status;
}

snw_status snw_extract_script(const snw_performance *take, snw_script **out_script, snw_error *error) {
    if (!take || !out_script)
        return error_set(error, SNW_BAD_ARGUMENT, "extraction needs a performance and a place for the script");
    dwell_rules rules = dwell_rules_for_plants(take->body.size);
    const snw_performance *opened = performance_open(take, USUAL_CACHED_FRAMES);
    *out_script = NULL;
    snw_status status =
        opened ? extract_script(opened, &rules, out_script, error) : error_no_memory(error, "extraction");
    performance_close(opened, take);
    return status;
}
