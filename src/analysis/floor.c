/* The floor. The source's own height 0 stands unless the body's contacts say otherwise. A capture's floor is seldom
 * quite level, so it is followed from contact to contact. Each moment's level rests on the half second before it and on
 * what comes after, so cutting a take's start leaves the rest where it was. */
#include "analysis/ground.h"
#include "base/error.h"
#include "base/statistics.h"

#include <string.h>

#define STILL_SPEED_M_S 0.25
/* Contacts nearer than the first to the source's own floor bear it out, and those past the second overrule it. */
#define AGREEING_M 0.003
#define OVERRULING_M 0.008
/* The author of a skinned clip saw its floor, which so gets this many times the benefit of the doubt. */
#define SKINNED_TRUST 4.0
/* A capture's floor may lie this far above 0. Standing any higher, the body may as well be on a step. */
#define LIKELY_OFFSET_M 0.12
#define DEEPEST_HANG_M 0.45 /* about to the knee */
#define STEADY_M 0.003
#define SAME_LEVEL_M 0.0005
#define ONE_PLACE_M 0.8 /* a wide stance */
#define LEAST_STEP_M 0.075
/* A floor that wanders less than the first is level, and one that wanders further than the second is terrain. */
#define LEAST_DRIFT_M 0.003
#define MOST_DRIFT_M 0.3
#define FOLLOWING_S 0.15
#define FOLLOWING_LIMBS_S 0.8 /* knees and wrists show the floor less well */
#define SMOOTHING_REACH_S 0.5
/* A floor that jumps is followed from footfall to footfall, and bends no more sharply than this between them. */
#define FLOOR_BEND_M_S2 0.6
#define LONGEST_FLIGHT_S 1.0
#define SAME_PLACE_M 0.12 /* between ankles: nearer than a foot beside a step can be to one on it */
enum { FEWEST_FOOTFALLS = 3, FEWEST_RAISED_FOOTFALLS = 6, MOST_PLACES_COMPARED = 600 };

static bool rests_on_limb(const footing *at) {
    return at->limb_height_m < at->height_m;
}

static double lowest_at(const ground *site, int i) {
    return min_of(site->footings[i].height_m, site->footings[i].limb_height_m);
}

static bool is_still(const ground *site, int i) {
    const footing *at = &site->footings[i];
    return snw_distance(rests_on_limb(at) ? at->limb_velocity : at->velocity, site->belt) <
           STILL_SPEED_M_S * site->size + 0.2 * snw_length(site->belt);
}

/* The top of a jump is still for a moment too. */
static bool is_contact(const ground *site, int i) {
    return is_still(site, i) && (i + 1 == site->count || is_still(site, i + 1));
}

/* Whether a contact shows that the floor is no lower: a pointed foot or a thick limb may reach further than it seems.
 */
static bool is_firm(const ground *site, int i) {
    const footing *at = &site->footings[i];
    return is_contact(site, i) && ((at->is_flat && !rests_on_limb(at)) || (at->is_down && !site->has_skin));
}

static bool takes_steps(const ground *site) {
    int footfalls = 0;
    for (int i = 0, side = -1, latest = -1; i < site->count; i++) {
        const footing *at = &site->footings[i];
        if (!is_still(site, i))
            continue;
        footfalls += at->side != side && (at->is_alone || latest < i - 1);
        side = at->side;
        latest = i;
    }
    return footfalls >= FEWEST_FOOTFALLS;
}

/* Feet that dangle may be still as well. Weight shows in a flat foot, in a body that is down, or in steps. */
static bool ever_bears_weight(const ground *site) {
    for (int i = 0; i < site->count; i++)
        if (is_firm(site, i))
            return true;
    return takes_steps(site);
}

static double lowest_reached(ground *site) {
    for (int i = 0; i < site->count; i++)
        site->scratch[i] = lowest_at(site, i);
    return percentile_of(site->scratch, site->count, 0.08);
}

/* The middle of the lowest cluster of contacts; with none near it, about the lowest that the body gets. */
static double lowest_stood_on(ground *site) {
    double touched = lowest_reached(site), band = FLOOR_BAND_M * site->size;
    int count = 0, low_count = 0;
    for (int i = 0; i < site->count; i++)
        if (is_contact(site, i))
            site->scratch[count++] = lowest_at(site, i);
    double lowest = percentile_of(site->scratch, count, 0.03);
    for (int i = 0; i < count; i++)
        if (site->scratch[i] < lowest + band)
            site->scratch[low_count++] = site->scratch[i];
    double standing = percentile_of(site->scratch, low_count, 0.5);
    return count && standing < touched + 2 * band ? standing : touched;
}

static double unless_own_floor(const ground *site, double level_m) {
    return level_m *
           smoothstep(AGREEING_M, OVERRULING_M, fabs(level_m) / site->size / (site->has_skin ? SKINNED_TRUST : 1));
}

/* Goes from one sample toward an end of the take, drawing the level to each contact that is not a step above it. */
static void follow_contacts(ground *site, int from, int step) {
    double level = lowest_at(site, from);
    for (int i = from; i >= 0 && i < site->count; i += step) {
        double rise = lowest_at(site, i) - level;
        double following_s = rests_on_limb(&site->footings[i]) ? FOLLOWING_LIMBS_S : FOLLOWING_S;
        if (is_contact(site, i) && rise < (is_firm(site, i) ? LEAST_STEP_M * site->size : 0))
            level += min_of(site->interval_s / following_s, 1) * rise;
        site->levels[i] = level;
    }
}

/* Fills `levels`, backward from the last contact with the floor. False where there is none. */
static bool follow_floor(ground *site, double lowest_m) {
    bool is_near_own = lowest_m > -LEAST_STEP_M * site->size && lowest_m < LIKELY_OFFSET_M * site->size;
    double highest = is_near_own ? LIKELY_OFFSET_M * site->size : lowest_m + LEAST_STEP_M * site->size;
    int last = site->count - 1;
    while (last >= 0 && !(is_contact(site, last) && lowest_at(site, last) < highest))
        last--;
    if (last < 0)
        return false;
    follow_contacts(site, last, 1);
    follow_contacts(site, last, -1);
    return true;
}

static void smooth_levels(ground *site) {
    int reach = (int)(SMOOTHING_REACH_S / site->interval_s);
    memcpy(site->scratch, site->levels, (size_t)site->count * sizeof *site->scratch);
    for (int i = 0; i < site->count; i++) {
        double sum = 0, total = 0;
        for (int k = i - reach; k <= i + reach; k++) {
            double weight = 1 - smoothstep(0, reach + 1, fabs((double)k - i));
            sum += weight * site->scratch[k < 0 ? 0 : k < site->count ? k : site->count - 1];
            total += weight;
        }
        site->levels[i] = sum / total;
    }
}

/* Fills `levels` with the highest floor that stays under the feet and bends gently: what a parabola traces as it is
 * pushed up against them. */
static void trace_footfalls(ground *site) {
    int reach = (int)snw_clamp(LONGEST_FLIGHT_S / site->interval_s, 1, site->count);
    double drop = FLOOR_BEND_M_S2 * site->size * site->interval_s * site->interval_s / 2, *peaks = site->scratch;
    for (int i = 0; i < site->count; i++) {
        peaks[i] = INFINITY;
        site->levels[i] = -INFINITY;
    }
    for (int pass = 0; pass < 2; pass++)
        for (int i = 0; i < site->count; i++)
            for (int k = i > reach ? i - reach : 0; k <= i + reach && k < site->count; k++) {
                if (pass == 0)
                    peaks[i] = min_of(peaks[i], site->footings[k].height_m + drop * (k - i) * (k - i));
                else
                    site->levels[i] = max_of(site->levels[i], peaks[k] - drop * (k - i) * (k - i));
            }
}

static bool stood_lower_there(const ground *site, const footing *raised) {
    for (int i = 0; i < site->count; i += site->count / MOST_PLACES_COMPARED + 1) {
        const footing *other = &site->footings[i];
        if (other->height_m < raised->height_m - LEAST_STEP_M * site->size &&
            snw_length(vec3_horizontal(snw_sub(other->ankle_m, raised->ankle_m))) < SAME_PLACE_M * site->size)
            return true;
    }
    return false;
}

/* An inertial capture may lose its floor at a stroke. Real ground has one height in one place, so the floor has jumped
 * where the feet keep stepping in turn above a place that one of them stood in. Returns how far; 0 where it has not. */
static double find_floor_jump(ground *site, double floor_m) {
    trace_footfalls(site);
    int footfalls = 0, side = -1;
    double highest = 0;
    bool contradicted = false;
    for (int i = 0; i < site->count; i++) {
        const footing *foot = &site->footings[i];
        highest = max_of(highest, site->levels[i] - floor_m);
        if (!foot->is_alone || foot->height_m > site->levels[i] + FLOOR_BAND_M * site->size / 4 ||
            foot->height_m < floor_m + LEAST_STEP_M * site->size)
            continue;
        footfalls += foot->side != side;
        side = foot->side;
        contradicted = contradicted || stood_lower_there(site, foot);
    }
    return contradicted && footfalls >= FEWEST_RAISED_FOOTFALLS && highest < MOST_DRIFT_M * site->size ? highest : 0;
}

static double range_of_levels(ground *site) {
    memcpy(site->scratch, site->levels, (size_t)site->count * sizeof *site->scratch);
    return percentile_of(site->scratch, site->count, 1) - percentile_of(site->scratch, site->count, 0);
}

/* Fills `levels`, and returns how far they wander; 0 where the floor is to be taken as level. */
static double find_drift(ground *site, double lowest_m, snw_choice given) {
    if (find_floor_jump(site, lowest_m) == 0 && !follow_floor(site, lowest_m))
        return 0;
    smooth_levels(site);
    for (int i = 0; i < site->count; i++)
        site->levels[i] = unless_own_floor(site, site->levels[i]);
    double wander = range_of_levels(site);
    return given == SNW_YES || (wander > LEAST_DRIFT_M * site->size && wander < MOST_DRIFT_M * site->size) ? wander : 0;
}

/* Games keep a jump in place, so that a pointed foot may hang under the source's floor throughout. */
static bool hangs_through_floor(const ground *site, double lowest_m) {
    int hanging = 0;
    for (int i = 0; i < site->count; i++)
        hanging += is_still(site, i) && site->footings[i].is_alone && !site->footings[i].is_down;
    return hanging > 0.8 * site->count && lowest_m < -FLOOR_BAND_M * site->size;
}

/* A shuffle lifts no foot far enough to count as steps, but it does get somewhere. */
static bool rests_in_one_place(const ground *site) {
    const footing *first = NULL;
    for (int i = 0; i < site->count; i++) {
        if (!is_contact(site, i))
            continue;
        first = first ? first : &site->footings[i];
        if (snw_distance(first->ankle_m, site->footings[i].ankle_m) > ONE_PLACE_M * site->size)
            return false;
    }
    return !takes_steps(site);
}

/* How far a height varies through the take: that of an ankle, less `share` of the pelvis's. */
static double spread_of_ankle(ground *site, int side, double share) {
    for (int i = 0; i < site->count; i++)
        site->scratch[i] = site->footings[i].ankle_heights_m[side] - share * site->footings[i].pelvis_height_m;
    return percentile_of(site->scratch, site->count, 0.9) - percentile_of(site->scratch, site->count, 0.1);
}

/* A foot that stands stays at its height whatever the hips do. Feet that dangle both rise and sink with them. */
static bool feet_are_carried(ground *site) {
    for (int side = 0; side < 2; side++) {
        double spread = spread_of_ankle(site, side, 0);
        if (spread < STEADY_M * site->size || spread_of_ankle(site, side, 1) > spread)
            return false;
    }
    return true;
}

static bool is_ever_down(const ground *site) {
    for (int i = 0; i < site->count; i++)
        if (site->footings[i].is_down && is_contact(site, i))
            return true;
    return false;
}

/* Whether the body rests on something at `level_m`, which is then the floor. */
static bool ever_lands(ground *site, double level_m) {
    bool bears_weight = ever_bears_weight(site);
    if (!rests_in_one_place(site))
        return bears_weight || (site->is_capture && level_m < LIKELY_OFFSET_M * site->size);
    /* A capture's own floor is only roughly right, and it may drift and take the feet along. */
    if (site->is_capture && level_m < LIKELY_OFFSET_M * site->size)
        return bears_weight || is_ever_down(site) || !(feet_are_carried(site) || hangs_through_floor(site, level_m));
    return bears_weight && (level_m < 0 || is_ever_down(site) || !feet_are_carried(site));
}

/* A body that never lands keeps the source's floor, unless it lies so far under it that height 0 is no floor at all.
 * With no skin, nobody saw the feet against that floor, and they are brought up to it unless they dangle. */
static double floor_under_flight(ground *site, double lowest_m) {
    if (lowest_m < -DEEPEST_HANG_M * site->size)
        return lowest_m;
    return site->has_skin || hangs_through_floor(site, lowest_m) || feet_are_carried(site) ? 0 : min_of(lowest_m, 0);
}

static void warn_of_doubt(const ground *site, bool lands, double lowest_m, double level_m) {
    if (!lands && level_m == 0 && lowest_m < -FLOOR_BAND_M * site->size)
        log_write(
            site->log, SNW_LOG_WARNING,
            "the take reaches %.0f mm under the file's floor but rests on nothing there, so that floor is kept. To "
            "raise it, give a lower floor (--take-floor)",
            -1e3 * lowest_m);
    /* Without steps, a body that stands far from the source's floor looks the same as one that is held in the air. */
    if (lands ? fabs(level_m) < LIKELY_OFFSET_M * site->size || !rests_in_one_place(site) : level_m == 0)
        return;
    log_write(site->log, SNW_LOG_WARNING,
              "the take is %s by %.0f mm, since %s. To keep its height, give a floor of 0 (--take-floor 0)",
              level_m < 0 ? "raised" : "lowered", 1e3 * fabs(level_m),
              lands ? "it seems to rest there, though it takes no step"
                    : "it never lands but reaches under the file's floor");
}

void floor_find(ground *site, snw_choice drifts, snw_analysis *found) {
    double lowest_m = lowest_stood_on(site);
    bool lands = ever_lands(site, lowest_m);
    if (lands && (drifts ? drifts == SNW_YES : !found->in_place))
        found->floor_drift_m = find_drift(site, lowest_m, drifts);
    double level_m = unless_own_floor(site, lands ? lowest_m : floor_under_flight(site, lowest_m));
    level_m = fabs(level_m) < SAME_LEVEL_M ? 0 : level_m;
    warn_of_doubt(site, lands, lowest_m, level_m);
    found->floor = level_m / found->metres_per_unit;
    found->floor_source = level_m == 0 && found->floor_drift_m == 0 ? "file" : "motion";
}

double floor_level_at(const ground *site, int frame) {
    double place = snw_clamp((double)(frame - site->first_frame) / site->step, 0, site->count - 1);
    int before = (int)place, last = site->count - 1;
    double t = place - before, near[4];
    for (int i = 0; i < 4; i++)
        near[i] = site->levels[before + i < 1 ? 0 : before + i > last ? last : before + i - 1];
    /* A cubic B-spline, which adds no jerk of its own between the samples. */
    return (near[0] * (1 - t) * (1 - t) * (1 - t) + near[1] * (4 + t * t * (3 * t - 6)) +
            near[2] * (1 + 3 * t * (1 + t - t * t)) + near[3] * t * t * t) /
           6;
}
