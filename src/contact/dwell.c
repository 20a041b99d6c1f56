#include "contact/dwell.h"

#include "base/error.h"
#include "base/memory.h"

#include <string.h>

/* Speeds are taken over this long each way, whatever the frame rate, which also passes over marker noise. */
#define SPEED_REACH_S (1.0 / 30)
#define LONGEST_BOUNCE_S 0.3
/* The time that a cut leaves free on each side, for the move from one dwell to the next. */
#define CUT_REACH_S 0.07
/* A dwell that strays is cut within this time of where it starts to. With the quarter second in which a foot lets go,
 * that makes the second after which a take no longer depends on where it was cut. */
#define CUT_WINDOW_S 0.75
/* A longer one is also cut at a shuffle: a move of this share of its radius, from this long before to this long after.
 */
#define SHUFFLE_SHARE 0.6
#define SHUFFLE_REACH_S 0.12
/* What creeps on at this share of the entry speed is sliding, however short the way. */
#define CREEP_SHARE 0.7
/* This long before and after a rebound, a thing is this many of a dwell's radii away. */
#define REBOUND_S 0.25
#define REBOUND_RADII 2.0

typedef struct dwell_search {
    const dwell_paths *paths;
    const dwell_rules *rules;
    const snw_allocator *allocator;
    double *speeds;
    range_list *found;
} dwell_search;

dwell_rules dwell_rules_for_plants(double size) {
    return (dwell_rules){.enter_speed_m_s = 0.25 * size,
                         .exit_speed_m_s = 0.8 * size,
                         .edge_m = 0.02 * size,
                         .bounce_m = 0.025 * size,
                         .radius_m = 0.06 * size,
                         .least_s = 0.08};
}

dwell_rules dwell_rules_for_holds(double size) {
    return (dwell_rules){.enter_speed_m_s = 0.15 * size,
                         .exit_speed_m_s = 0.3 * size,
                         .edge_m = 0.008 * size,
                         .bounce_m = 0.02 * size,
                         .radius_m = 0.05 * size,
                         .least_s = 0.3};
}

bool range_list_add(range_list *list, frame_range range, const snw_allocator *allocator) {
    if (!RESERVE(allocator, list->items, list->capacity, (size_t)list->count + 1))
        return false;
    list->items[list->count++] = range;
    return true;
}

/* How far the point that moved less has moved: a foot that rolls or pivots scores nothing. */
static double moved(const dwell_paths *paths, int from, int to) {
    snw_vec3 a = snw_sub(paths->points[0][to], paths->points[0][from]);
    snw_vec3 b = snw_sub(paths->points[1][to], paths->points[1][from]);
    return sqrt(min_of(snw_dot(a, a), snw_dot(b, b)));
}

static double farthest_from(const dwell_paths *paths, int frame, frame_range range) {
    double farthest = 0;
    for (int other = range.first; other <= range.last; other++)
        farthest = max_of(farthest, moved(paths, frame, other));
    return farthest;
}

static double speed_at(const dwell_paths *paths, int frame) {
    int reach = frames_in(SPEED_REACH_S, paths->rate_hz);
    int from = frame > reach ? frame - reach : 0, to = frame + reach < paths->count ? frame + reach : paths->count - 1;
    return to > from ? moved(paths, from, to) * paths->rate_hz / (to - from) : 0;
}

/* The frame in which both points are nearest their mean places. */
static int central_frame(const dwell_paths *paths, frame_range range) {
    snw_vec3 means[2] = {{0, 0, 0}, {0, 0, 0}};
    for (int frame = range.first; frame <= range.last; frame++)
        for (int i = 0; i < 2; i++)
            means[i] = snw_add_scaled(means[i], paths->points[i][frame], 1.0 / range_length(range));
    int best = range.first;
    double least = INFINITY;
    for (int frame = range.first; frame <= range.last; frame++) {
        double distance =
            snw_distance(paths->points[0][frame], means[0]) + snw_distance(paths->points[1][frame], means[1]);
        if (distance < least) {
            least = distance;
            best = frame;
        }
    }
    return best;
}

static bool strays(const dwell_search *search, frame_range range) {
    return farthest_from(search->paths, central_frame(search->paths, range), range) > search->rules->radius_m;
}

/* Where heel and toe take turns, neither speed stands out: the cut goes where the toe moves. */
static int fastest_frame(const dwell_search *search, frame_range among, frame_range range) {
    const dwell_paths *paths = search->paths;
    int fastest = among.first;
    double most = -1;
    for (int frame = among.first; frame <= among.last; frame++) {
        int from = frame > range.first ? frame - 1 : frame, to = frame < range.last ? frame + 1 : frame;
        double speed =
            search->speeds[frame] + snw_distance(paths->points[0][from], paths->points[0][to]) * paths->rate_hz / 2;
        if (speed > most) {
            most = speed;
            fastest = frame;
        }
    }
    return fastest;
}

/* The frame at which to cut a range, or -1. It looks back from the end, and cuts soon after the place from which the
 * rest strays or shuffles. So what happened long before a cut has no say in it. */
static int find_cut(const dwell_search *search, frame_range range) {
    int window = frames_in(CUT_WINDOW_S, search->paths->rate_hz),
        reach = frames_in(SHUFFLE_REACH_S, search->paths->rate_hz);
    int shuffle = range.last - reach;
    while (shuffle >= range.first + reach &&
           moved(search->paths, shuffle - reach, shuffle + reach) < SHUFFLE_SHARE * search->rules->radius_m)
        shuffle--;
    for (int length = window;; length += length / 16 > window / 4 ? length / 16 : window / 4 + 1) {
        frame_range rest = {range.last - length >= range.first ? range.last - length + 1 : range.first, range.last};
        /* Keeping away from the ends bounds the depth of the recursion. */
        int margin = (range_length(rest) < window ? range_length(rest) : window) / 10;
        frame_range among = {rest.first + margin,
                             (range_length(rest) < window ? rest.last : rest.first + window - 1) - margin};
        if (shuffle >= range.first + reach && rest.first <= shuffle - reach && range_length(range) > window)
            return fastest_frame(search, (frame_range){shuffle - reach, shuffle}, range);
        if (strays(search, rest))
            return fastest_frame(search, among, range);
        if (rest.first == range.first)
            return -1;
    }
}

/* Adds the range's dwells, the last first. */
static bool keep_or_cut(const dwell_search *search, frame_range range) {
    const dwell_paths *paths = search->paths;
    for (;;) {
        /* A slow frame stands for the whole stretch over which its speed was taken. */
        double stretch_s = (range_length(range) - 1 + 2 * frames_in(SPEED_REACH_S, paths->rate_hz)) / paths->rate_hz;
        if (range_length(range) < 1 || (stretch_s < search->rules->least_s && range_length(range) < paths->count))
            return true;
        int cut = find_cut(search, range), reach = frames_in(CUT_REACH_S, paths->rate_hz);
        if (cut < 0)
            break;
        double moving = max_of(search->speeds[cut] / 2, CREEP_SHARE * search->rules->enter_speed_m_s);
        frame_range after = {cut + reach, range.last};
        range.last = cut - reach;
        while (range.last >= range.first && search->speeds[range.last] > moving)
            range.last--;
        while (after.first <= after.last && search->speeds[after.first] > moving)
            after.first++;
        if (!keep_or_cut(search, after))
            return false;
    }
    double crept = moved(paths, range.first, range.last), seconds = range_length(range) / paths->rate_hz;
    bool slides =
        crept > search->rules->bounce_m * 1.5 && crept > CREEP_SHARE * search->rules->enter_speed_m_s * seconds;
    return slides || range_list_add(search->found, range, search->allocator);
}

static bool add_core(const dwell_search *search, frame_range core) {
    int first = search->found->count;
    bool done = keep_or_cut(search, core);
    for (int last = search->found->count - 1; first < last; first++, last--) {
        frame_range swapped = search->found->items[first];
        search->found->items[first] = search->found->items[last];
        search->found->items[last] = swapped;
    }
    return done;
}

static bool is_bounce(const dwell_search *search, frame_range gap) {
    return range_length(gap) <= frames_in(LONGEST_BOUNCE_S, search->paths->rate_hz) &&
           farthest_from(search->paths, gap.first, gap) < search->rules->bounce_m;
}

static bool find_cores(const dwell_search *search) {
    frame_range core = {-1, -1};
    for (int frame = 0; frame < search->paths->count; frame++) {
        if (search->speeds[frame] >= search->rules->enter_speed_m_s)
            continue;
        if (core.first >= 0 && frame > core.last + 1 && !is_bounce(search, (frame_range){core.last, frame})) {
            if (!add_core(search, core))
                return false;
            core.first = -1;
        }
        core = (frame_range){core.first < 0 ? frame : core.first, frame};
    }
    return core.first < 0 || add_core(search, core);
}

static int reach_out(const dwell_search *search, int edge, int step, int limit) {
    int frame = edge;
    while ((limit - frame) * step > 0 &&
           moved(search->paths, frame, frame + step) * search->paths->rate_hz < search->rules->exit_speed_m_s &&
           moved(search->paths, edge, frame + step) < search->rules->edge_m)
        frame += step;
    return frame;
}

static void widen_edges(const dwell_search *search) {
    int reach = frames_in(CUT_REACH_S, search->paths->rate_hz), earliest = 0;
    for (int i = 0; i < search->found->count; i++) {
        frame_range *range = &search->found->items[i];
        bool is_last = i + 1 == search->found->count;
        int middle = is_last ? 0 : (range->last + range[1].first) / 2;
        range->first = reach_out(search, range->first, -1, earliest);
        range->last = reach_out(search, range->last, 1, is_last ? search->paths->count - 1 : middle - reach);
        earliest = middle + reach;
    }
}

bool dwell_rebounds(const dwell_paths *paths, const dwell_rules *rules, int frame, frame_range *out) {
    int reach = frames_in(REBOUND_S, paths->rate_hz);
    if (frame < reach || frame + reach >= paths->count)
        return false;
    double speed = speed_at(paths, frame);
    if (speed >= rules->exit_speed_m_s || speed > speed_at(paths, frame - 1) || speed >= speed_at(paths, frame + 1) ||
        min_of(moved(paths, frame - reach, frame), moved(paths, frame, frame + reach)) <
            REBOUND_RADII * rules->radius_m)
        return false;
    dwell_search search = {.paths = paths, .rules = rules};
    *out = (frame_range){reach_out(&search, frame, -1, frame - reach), reach_out(&search, frame, 1, frame + reach)};
    return range_length(*out) > 1;
}

bool dwell_find(const dwell_paths *paths, const dwell_rules *rules, const snw_allocator *allocator, range_list *out) {
    out->count = 0;
    dwell_search search = {paths, rules, allocator, ALLOCATE(allocator, double, (size_t)paths->count), out};
    if (!search.speeds)
        return false;
    for (int frame = 0; frame < paths->count; frame++)
        search.speeds[frame] = speed_at(paths, frame);
    bool done = find_cores(&search);
    widen_edges(&search);
    memory_release(allocator, search.speeds);
    return done;
}

snw_status snw_detect_plants(const snw_vec3 *heel_m, const snw_vec3 *toe_m, int32_t frame_count, double frame_rate_hz,
                             double leg_length_m, const snw_allocator *allocator, bool *out_planted, snw_error *error) {
    if (!heel_m || !toe_m || !out_planted || frame_count < 1 || !(frame_rate_hz > 0 && frame_rate_hz < 1e6) ||
        !(leg_length_m >= 0 && isfinite(leg_length_m)))
        return error_set(error, SNW_BAD_ARGUMENT,
                         "plant detection needs two paths, an output, a frame and a rate above 0");
    for (int frame = 0; frame < frame_count; frame++)
        if (!vec3_is_finite(heel_m[frame]) || !vec3_is_finite(toe_m[frame]))
            return error_set(error, SNW_BAD_ARGUMENT, "the heel or toe is not finite in frame %d: fill the gap first",
                             frame);
    dwell_rules rules = dwell_rules_for_plants(leg_length_m > 0 ? leg_length_m / REFERENCE_LEG_M : 1);
    range_list plants = {0};
    bool done = dwell_find(&(dwell_paths){{toe_m, heel_m}, frame_count, frame_rate_hz}, &rules, allocator, &plants);
    if (done)
        memset(out_planted, 0, (size_t)frame_count * sizeof *out_planted);
    for (int i = 0; done && i < plants.count; i++)
        for (int frame = plants.items[i].first; frame <= plants.items[i].last; frame++)
            out_planted[frame] = true;
    memory_release(allocator, plants.items);
    return done ? SNW_OK : error_no_memory(error, "plant detection");
}
