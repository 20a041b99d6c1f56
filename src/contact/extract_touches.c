/* Touches are found by the distance between capsules, since a hand may slide over a body or only strike it. */
#include "contact/extract_touches.h"

#include "base/error.h"
#include "base/memory.h"
#include "contact/audit.h"
#include "contact/lanes.h"

#include <string.h>

/* A captured hand is placed only so well, and two people's hands less well. */
#define TOUCH_ENTER_M 0.025
#define TOUCH_EXIT_M 0.065
#define PARTNER_HANDS_SHARE 3.2
/* A limb that stays a little further off, for long and moving slowly, touches too. */
#define LINGER_M 0.05
#define LINGER_S 0.5
#define LINGER_M_S 0.6
/* A limb stays with the part that it touches until another is nearer by this. */
#define LOYALTY_M 0.015
#define EDGE_M 0.008
#define LONGEST_EDGE_S 0.25
#define BRIDGE_S 0.1
#define HAND_LEAST_S 0.25
/* Faster than this over a body, on average, a hand or another limb only brushes past. */
#define HAND_SLIDE_M_S 0.9
#define LIMB_SLIDE_M_S 0.25
#define CLAP_ENTER_M 0.015
/* An arm that points within this angle of straight down, and is bent by less than the second, only hangs. */
#define HANGING_RAD (32 * SNW_DEGREE)
#define HANGING_BEND_RAD (60 * SNW_DEGREE)
/* A leg lies beside the other, and not across it, while the way between them is within this cosine of sideways. */
#define BESIDE_COSINE 0.6
#define BURIED_SHARE 0.35
/* A hand that the capture sinks this far into the trunk has no place on it. */
#define BURIED_M 0.05
enum { MOST_TARGETS = 14 };

/* A limb, and those of which it touches one at a time. Limbs are given for a left mover, and change sides for a right.
 */
typedef struct touch_rule {
    snw_limb mover;
    bool is_symmetric; /* the right mover would find the same touches again */
    int target_count;
    snw_limb targets[MOST_TARGETS];
} touch_rule;

static const touch_rule self_rules[] = {
    {SNW_LIMB_LEFT_HAND, true, 1, {SNW_LIMB_RIGHT_HAND}},
    {SNW_LIMB_LEFT_HAND,
     false,
     11,
     {SNW_LIMB_RIGHT_HAND, SNW_LIMB_CHEST, SNW_LIMB_HEAD, SNW_LIMB_LEFT_THIGH, SNW_LIMB_RIGHT_THIGH, SNW_LIMB_LEFT_LEG,
      SNW_LIMB_RIGHT_LEG, SNW_LIMB_LEFT_FOOT, SNW_LIMB_RIGHT_FOOT, SNW_LIMB_RIGHT_UPPER_ARM, SNW_LIMB_RIGHT_ARM}},
    {SNW_LIMB_LEFT_ARM, true, 2, {SNW_LIMB_RIGHT_ARM, SNW_LIMB_RIGHT_HAND}},
    {SNW_LIMB_LEFT_ARM, false, 2, {SNW_LIMB_LEFT_KNEE, SNW_LIMB_RIGHT_KNEE}},
    {SNW_LIMB_LEFT_LEG, false, 1, {SNW_LIMB_RIGHT_THIGH}},
    {SNW_LIMB_LEFT_LEG, true, 1, {SNW_LIMB_RIGHT_LEG}}};

/* The same for a hand of either person on the other. Only the first person's hands look for hands. */
static const touch_rule partner_rules[] = {
    {SNW_LIMB_LEFT_HAND, false, 1, {SNW_LIMB_LEFT_HAND}},
    {SNW_LIMB_LEFT_HAND, false, 1, {SNW_LIMB_RIGHT_HAND}},
    {SNW_LIMB_LEFT_HAND,
     false,
     10,
     {SNW_LIMB_CHEST, SNW_LIMB_HEAD, SNW_LIMB_LEFT_ARM, SNW_LIMB_RIGHT_ARM, SNW_LIMB_LEFT_UPPER_ARM,
      SNW_LIMB_RIGHT_UPPER_ARM, SNW_LIMB_LEFT_KNEE, SNW_LIMB_RIGHT_KNEE, SNW_LIMB_LEFT_HAND, SNW_LIMB_RIGHT_HAND}}};

static snw_limb on_side(snw_limb limb, int side) {
    return chain_of_limb(limb) < 0 ? limb : (snw_limb)((int)limb ^ side);
}

void search_mark_held(touch_search *job) {
    memset(job->held, 0, (size_t)job->take->period * sizeof *job->held);
    for (const snw_span *span = job->script->spans; span < job->script->spans + job->script->span_count; span++) {
        frame_range range = performance_range(job->take, span);
        for (int frame = range.first; span->type != SNW_SPAN_TOUCH && frame <= range.last; frame++)
            job->held[performance_index(job->take, frame)] |=
                1U << span->limb | (span->type == SNW_SPAN_CARRY ? 1U << span->on : 0);
    }
}

static int label_at(const touch_search *job, int frame) {
    return job->labels[performance_index(job->take, frame)];
}

snw_status search_find_runs(touch_search *job, double bridge_s) {
    int period = job->take->period, start = 0, bridge = frames_in(bridge_s, job->take->rate_hz);
    while (job->take->loop && start < period && label_at(job, start) &&
           label_at(job, start) == label_at(job, start - 1))
        start++;
    job->runs.count = 0;
    for (int first = start; first < start + period; first++) {
        int label = label_at(job, first), last = first;
        for (int frame = first + 1; label && frame < start + period && frame - last <= bridge; frame++) {
            if (label_at(job, frame) == label)
                last = frame;
            else if (label_at(job, frame))
                break;
        }
        if (label && !range_list_add(&job->runs, (frame_range){first, last}, &job->take->allocator))
            return error_no_memory(job->error, "extraction");
        first = last;
    }
    return SNW_OK;
}

/* One rule on one side, between two people or one and the same. */
typedef struct touch_hunt {
    const snw_performance *own, *other;
    snw_limb mover, targets[MOST_TARGETS];
    int target_count;
    uint8_t *near; /* by batch of frames: a bit for each in which a target may be within reach */
} touch_hunt;

enum { MOST_HUNTS = 2 * (COUNT_OF(self_rules) + COUNT_OF(partner_rules) + 1) };

static double doubt_of(const touch_hunt *hunt, snw_limb target) {
    return hunt->own->body.size *
           (hunt->own != hunt->other && hunt->target_count == 1 && limb_is_hand(target) ? PARTNER_HANDS_SHARE : 1);
}

static void gather_capsules(const snw_performance *who, int first, snw_vec3 origin, lanes_segment *out) {
    const snw_pose *frames[LANE_COUNT];
    for (int lane = 0; lane < LANE_COUNT; lane++)
        frames[lane] = performance_bones(who, first + lane);
    for (snw_bone bone = 0; bone < SNW_BODY_BONE_COUNT; bone++) {
        lanes_pose pose = lanes_gather_pose(frames, bone, origin);
        out[bone] = (lanes_segment){lanes_transform(pose, who->body.capsules[bone].start),
                                    lanes_transform(pose, who->body.capsules[bone].end)};
    }
}

/* Most frames of most takes touch nothing, so eight are ruled out at once. */
static void screen(const snw_performance *take, touch_hunt *hunts, int hunt_count) {
    for (int first = 0; first < take->period; first += LANE_COUNT) {
        lanes_segment capsules[2][SNW_BODY_BONE_COUNT];
        for (int who = 0; who <= (take->partner != NULL); who++)
            gather_capsules(who ? take->partner : take, first, performance_bones(take, first)->position, capsules[who]);
        for (touch_hunt *hunt = hunts; hunt < hunts + hunt_count; hunt++) {
            snw_bone bone = first_bone_of(bones_of_limb(hunt->mover));
            for (int i = 0; i < hunt->target_count; i++)
                for (bone_set left = bones_of_limb(hunt->targets[i]); left; left &= left - 1) {
                    float reach = (float)(hunt->own->body.capsules[bone].radius +
                                          hunt->other->body.capsules[first_bone_of(left)].radius +
                                          TOUCH_EXIT_M * doubt_of(hunt, hunt->targets[i]));
                    lanes square = lanes_square_between(&capsules[hunt->own != take][bone],
                                                        &capsules[hunt->other != take][first_bone_of(left)]);
                    hunt->near[first / LANE_COUNT] |= (uint8_t)lanes_where(square < reach * reach);
                }
        }
    }
}

static bone_pair measure(const touch_hunt *hunt, snw_limb target, int frame) {
    return nearest_bones(posed_performer(hunt->own, frame), bones_of_limb(hunt->mover),
                         posed_performer(hunt->other, frame), bones_of_limb(target));
}

static bool arm_hangs(const snw_pose *bones, int chain) {
    snw_vec3 along =
        snw_sub(bones[chain_bone(chain, LINK_END)].position, bones[chain_bone(chain, LINK_UPPER)].position);
    return -along.y > cos(HANGING_RAD) * snw_length(along) &&
           snw_rotate(bones[SNW_BONE_UPPER_CHEST].rotation, VEC3_UP).y > cos(HANGING_RAD) &&
           chain_bend(bones, chain) < HANGING_BEND_RAD;
}

/* Limbs that rest on something else, or lie side by side as they always do, touch nothing on purpose. */
static bool is_incidental(const touch_search *job, const touch_hunt *hunt, snw_limb target, int frame) {
    const snw_pose *bones = performance_bones(hunt->own, frame);
    int chain = chain_of_limb(hunt->mover), other = chain_of_limb(target);
    if (hunt->own == job->take && chain >= FIRST_ARM_CHAIN && search_is_held(job, (snw_limb)chain, frame))
        return true;
    if (hunt->target_count > 1 && limb_is_hand(target))
        return true; /* which has a rule of its own */
    /* A limb that the capture has sunk to the middle of another has no side on which it lies. */
    bone_pair found = measure(hunt, target, frame);
    if (other < FIRST_ARM_CHAIN && target != SNW_LIMB_HEAD &&
        found.gap.distance < -hunt->own->body.capsules[found.bone].radius -
                                 BURIED_SHARE * hunt->other->body.capsules[found.other].radius)
        return true;
    if (hunt->own != hunt->other)
        return false;
    if (chain < FIRST_ARM_CHAIN)
        return (search_is_held(job, SNW_LIMB_LEFT_FOOT, frame) && search_is_held(job, SNW_LIMB_RIGHT_FOOT, frame)) ||
               snw_unrotate(bones[SNW_BONE_HIPS].rotation, found.gap.normal).x * (chain ? 1 : -1) > BESIDE_COSINE;
    if (search_is_held(job, hunt->mover, frame) || other >= FIRST_ARM_CHAIN)
        return search_is_held(job, hunt->mover, frame) || search_is_held(job, (snw_limb)other, frame);
    /* A forearm lies along a thigh wherever its hand does. Only its elbow rests there. */
    if (!limb_is_hand(hunt->mover)) {
        snw_vec3 elbow = bones[chain_bone(chain, LINK_LOWER)].position;
        if (snw_distance(found.gap.point, elbow) > snw_distance(bones[chain_bone(chain, LINK_END)].position, elbow) / 2)
            return true;
    }
    /* A hand that hangs onto a seated thigh lies on top of it. */
    return target != SNW_LIMB_HEAD && arm_hangs(bones, chain) &&
           (other < 0 || snw_rotate(bones[chain_bone(other, LINK_UPPER)].rotation, VEC3_UP).y > 0.5 ||
            found.gap.normal.y < 0.5);
}

/* Gives each frame its target, counted from 1, and its gap to that in units of doubt. */
static void label_frames(touch_search *job, const touch_hunt *hunt) {
    for (int frame = 0, before = 0; frame < job->take->period; before = job->labels[frame++]) {
        job->labels[frame] = 0;
        job->values[frame] = (float)TOUCH_EXIT_M;
        double least = INFINITY;
        for (int i = 0; i < hunt->target_count && hunt->near[frame / LANE_COUNT] >> frame % LANE_COUNT & 1; i++) {
            double gap = measure(hunt, hunt->targets[i], frame).gap.distance / doubt_of(hunt, hunt->targets[i]);
            /* A hand in a hand is as near to its wrist. */
            double favour = LOYALTY_M * ((i + 1 == before) + 2 * limb_is_hand(hunt->targets[i]));
            if (gap >= TOUCH_EXIT_M || gap - favour >= least)
                continue;
            least = gap - favour;
            job->labels[frame] = (uint8_t)(i + 1);
            job->values[frame] = (float)gap;
        }
        if (job->labels[frame] && is_incidental(job, hunt, hunt->targets[job->labels[frame] - 1], frame))
            job->labels[frame] = 0;
    }
}

static double value_at(const touch_search *job, int frame) {
    return job->values[performance_index(job->take, frame)];
}

/* Drops the approach and the release. */
static frame_range trim_edges(const touch_search *job, frame_range range) {
    int longest = frames_in(LONGEST_EDGE_S, job->take->rate_hz);
    for (int step = 1; step >= -1; step -= 2) {
        int *edge = step > 0 ? &range.first : &range.last, count = (int)min_of(longest, range_length(range));
        double least = INFINITY;
        for (int i = 0; i < count; i++)
            least = min_of(value_at(job, *edge + step * i), least);
        while (value_at(job, *edge) > max_of(least, 0) + EDGE_M)
            *edge += step;
    }
    return range;
}

static double mean_slide(const touch_hunt *hunt, snw_limb target, frame_range range) {
    snw_bone other = measure(hunt, target, (range.first + range.last) / 2).other;
    int step = frames_in(BRIDGE_S, hunt->own->rate_hz), steps = 0;
    double sum = 0;
    for (int frame = range.first; frame + step <= range.last; frame += step, steps++)
        sum += snw_distance(
            snw_untransform(performance_bone(hunt->other, frame, other), limb_point(hunt->own, hunt->mover, frame)),
            snw_untransform(performance_bone(hunt->other, frame + step, other),
                            limb_point(hunt->own, hunt->mover, frame + step)));
    return steps ? sum * hunt->own->rate_hz / (steps * step) / hunt->own->body.size : 0;
}

/* Hands that clap part the way that they came, and hands that only pass each other do not. */
static bool rebounds(const snw_performance *take, frame_range range) {
    int reach = frames_in(BRIDGE_S, take->rate_hz);
    snw_vec3 before = snw_sub(carry_line(take, range.first - reach), carry_line(take, range.first));
    snw_vec3 after = snw_sub(carry_line(take, range.last + reach), carry_line(take, range.last));
    return snw_dot(before, after) >= 0.5 * snw_length(before) * snw_length(after);
}

static bool is_meant(const touch_search *job, const touch_hunt *hunt, snw_limb target, frame_range range) {
    double least = INFINITY, seconds = range_length(range) / job->take->rate_hz;
    for (int frame = range.first; frame <= range.last; frame++)
        least = min_of(value_at(job, frame), least);
    bool is_hand = limb_is_hand(hunt->mover);
    if (target == SNW_LIMB_CHEST && least < -BURIED_M)
        return false;
    if (is_hand && limb_is_hand(target) && hunt->own != hunt->other)
        return least < LINGER_M && seconds >= HAND_LEAST_S;
    if (is_hand && limb_is_hand(target) && least < CLAP_ENTER_M && rebounds(job->take, range))
        return true;
    double slide = mean_slide(hunt, target, range);
    if (!is_hand)
        return least < TOUCH_ENTER_M && seconds >= LINGER_S && slide < LIMB_SLIDE_M_S;
    return (least < TOUCH_ENTER_M && seconds >= HAND_LEAST_S && slide < HAND_SLIDE_M_S) ||
           (least < LINGER_M && seconds >= LINGER_S && slide < LINGER_M_S);
}

/* The trunk and the legs have several names, of which this gives the one for where they are touched. */
static snw_limb name_place(const touch_hunt *hunt, snw_limb target, int frame) {
    bone_pair found = measure(hunt, target, frame);
    const snw_pose *bones = performance_bones(hunt->other, frame);
    int chain = chain_of_limb(target);
    if (target == SNW_LIMB_CHEST)
        return found.other == SNW_BONE_HIPS                                          ? SNW_LIMB_HIP
               : snw_unrotate(bones[found.other].rotation, found.gap.normal).z > 0.3 ? SNW_LIMB_BACK
                                                                                     : SNW_LIMB_CHEST;
    if (chain < 0 || chain >= FIRST_ARM_CHAIN || limb_is_foot(target))
        return target;
    snw_vec3 knee = bones[chain_bone(chain, LINK_LOWER)].position;
    if (snw_distance(found.gap.point, knee) < snw_distance(bones[chain_bone(chain, LINK_UPPER)].position, knee) / 3)
        return SNW_LIMB_LEFT_KNEE + chain;
    return (found.other == chain_bone(chain, LINK_UPPER) ? SNW_LIMB_LEFT_THIGH : SNW_LIMB_LEFT_LEG) + chain;
}

static snw_status run_hunt(touch_search *job, const touch_hunt *hunt) {
    label_frames(job, hunt);
    RETURN_IF_FAILED(search_find_runs(job, BRIDGE_S));
    for (int i = 0; i < job->runs.count; i++) {
        snw_limb target = hunt->targets[label_at(job, job->runs.items[i].first) - 1];
        frame_range range = trim_edges(job, job->runs.items[i]);
        if (!is_meant(job, hunt, target, range))
            continue;
        target = name_place(hunt, target, (range.first + range.last) / 2);
        snw_span span = span_make(hunt->own == job->take ? hunt->mover : target, SNW_SPAN_TOUCH);
        span.on = hunt->own == job->take ? target : hunt->mover;
        span.on_partner = hunt->own != hunt->other;
        performance_set_times(job->take, range, &span);
        bool is_new = audit_alone(job->take, &span).ok;
        for (int other = 0; is_new && other < job->script->span_count; other++)
            is_new = !spans_overlap(job->take, &span, &job->script->spans[other]);
        if (is_new)
            RETURN_IF_FAILED(snw_add_span(job->script, &span, job->error));
    }
    return SNW_OK;
}

static touch_hunt make_hunt(const touch_rule *rule, int side, const snw_performance *own,
                            const snw_performance *other) {
    touch_hunt hunt = {own, other, on_side(rule->mover, side), .target_count = rule->target_count};
    for (int i = 0; i < rule->target_count; i++)
        hunt.targets[i] = on_side(rule->targets[i], side);
    return hunt;
}

static snw_status find_touches(touch_search *job, uint8_t *near, size_t batches) {
    const snw_performance *take = job->take;
    touch_hunt hunts[MOST_HUNTS];
    int count = 0;
    for (int side = 0; side < 2; side++) {
        for (const touch_rule *rule = self_rules; rule < self_rules + COUNT_OF(self_rules); rule++)
            if (!side || !rule->is_symmetric)
                hunts[count++] = make_hunt(rule, side, take, take);
        for (size_t i = 0; take->partner && i < COUNT_OF(partner_rules); i++)
            hunts[count++] = make_hunt(&partner_rules[i], side, take, take->partner);
        if (take->partner)
            hunts[count++] = make_hunt(&partner_rules[COUNT_OF(partner_rules) - 1], side, take->partner, take);
    }
    for (int i = 0; i < count; i++)
        hunts[i].near = near + (size_t)i * batches;
    screen(take, hunts, count);
    for (int i = 0; i < count; i++)
        RETURN_IF_FAILED(run_hunt(job, &hunts[i]));
    return SNW_OK;
}

static snw_status run_search(touch_search *job, uint8_t *near, size_t batches) {
    if (!job->held || !job->values || !job->labels || !near)
        return error_no_memory(job->error, "extraction");
    search_mark_held(job);
    RETURN_IF_FAILED(extract_seats(job));
    search_mark_held(job);
    RETURN_IF_FAILED(extract_carries(job));
    search_mark_held(job);
    return find_touches(job, near, batches);
}

snw_status extract_touches(const snw_performance *take, snw_script *script, snw_error *error) {
    const snw_allocator *allocator = &take->allocator;
    size_t count = (size_t)take->period, batches = count / LANE_COUNT + 1;
    touch_search job = {take,
                        script,
                        error,
                        ALLOCATE(allocator, uint32_t, count),
                        ALLOCATE(allocator, float, count),
                        ALLOCATE(allocator, uint8_t, count),
                        {0}};
    uint8_t *near = ALLOCATE(allocator, uint8_t, MOST_HUNTS * batches);
    snw_status status = run_search(&job, near, batches);
    void *buffers[] = {job.held, job.values, job.labels, job.runs.items, near};
    for (size_t i = 0; i < COUNT_OF(buffers); i++)
        memory_release(allocator, buffers[i]);
    return status;
}
