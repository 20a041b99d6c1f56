/* Whether limbs touch where the script says, and pass through each other nowhere. */
#include "retarget/gates.h"

#include "contact/overlap_rules.h"

#define SEARCH_M 0.15
#define SAME_MOMENT_S 0.1
/* Skin is measured against skin up to this often. */
#define SKIN_RATE_HZ 30.0

/* Two bodies, which may be one. */
typedef struct body_pair {
    replay *first, *second;
} body_pair;

/* By the skinned triangles where both have a skin. Only a gap under `within` is exact. */
static double gap_between(body_pair pair, int frame, bone_set bones, bone_set others, double within) {
    skin_pose *first = replay_skin(pair.first, frame), *second = replay_skin(pair.second, frame);
    double by_skin = first && second ? skin_gap_between(first, bones, second, others, within, true) : -INFINITY;
    if (first && second && (by_skin < within || within <= 0))
        return by_skin;
    return max_of(nearest_bones(posed_performer(&pair.first->played, frame), bones,
                                posed_performer(&pair.second->played, frame), others)
                      .gap.distance,
                  by_skin);
}

static int skin_stride(const snw_performance *take) {
    return (int)max_of(take->rate_hz / SKIN_RATE_HZ + 0.01, 1);
}

static snw_vec3 place_holding_point(const snw_performance *result, const snw_performance *take, snw_limb hand,
                                    int frame) {
    return snw_transform(performance_bone(result, frame, chain_bone((int)hand, LINK_END)),
                         holding_point(&result->body, &take->body, (int)hand % 2));
}

static double miss_of_hold(const inspection *job, const snw_span *span, int frame) {
    const snw_performance *take = job->take, *partner = &job->partner->played;
    frame = performance_index(take, frame);
    int other = performance_index(partner, frame);
    double ratio = hand_size_ratio((const body_shape *[]){&job->result.body, &partner->body},
                                   (const body_shape *[]){&take->body, &take->partner->body});
    return fabs(snw_distance(place_holding_point(&job->result, take, span->limb, frame),
                             place_holding_point(partner, take->partner, span->on, other)) -
                ratio * snw_distance(limb_point(take, span->limb, frame), limb_point(take->partner, span->on, other)));
}

static void check_touch(inspection *job, const snw_span *span, agreement *counts) {
    frame_range range = performance_range(job->take, span);
    body_pair pair = {job->replay, span->on_partner ? job->partner : job->replay};
    finding worst = {0};
    for (int frame = range.first, stride = skin_stride(job->take); frame <= range.last; frame += stride) {
        double off =
            1000 * (span_holds_hands(span)
                        ? miss_of_hold(job, span, frame)
                        : gap_between(pair, frame, bones_of_limb(span->limb),
                                      job->result.body.skin ? touched_skin(span->limb, span->on, span->on_partner)
                                                            : bones_of_limb(span->on),
                                      SEARCH_M));
        finding_offer(&worst, off, frame, snw_get_limb_name(span->limb));
        gates_count(counts, off <= job->gates->gates[GATE_TOUCH].limit, stride, frame, span->limb);
    }
    gates_record(job, GATE_TOUCH, worst, span);
}

/* The value is the whole range of the palms' distance and of the width that is asked for, over that width. */
static void check_carry(inspection *job, const snw_span *span, agreement *counts) {
    frame_range range = performance_range(job->take, span);
    double width = carry_width_for(job->take, span, &job->result.body), least = width, most = width;
    finding worst = {0};
    for (int frame = range.first; frame <= range.last; frame++) {
        double now = snw_length(carry_line(&job->result, frame));
        least = min_of(now, least);
        most = max_of(now, most);
        finding_offer(&worst, 100 * (most - least) / width, frame, snw_get_limb_name(span->limb));
        gates_count(counts, 100 * fabs(now - width) <= job->gates->gates[GATE_CARRY].limit * width, 1, frame,
                    span->limb);
    }
    gates_record(job, GATE_CARRY, worst, span);
}

void gates_check_between_limbs(inspection *job, const snw_span *span, agreement *counts) {
    (span->type == SNW_SPAN_CARRY ? check_carry : check_touch)(job, span, counts);
}

/* One gate's search for overlaps, eight frames at a time. */
typedef struct overlap_search {
    inspection *job;
    body_pair solved, performed; /* the second's are NULL where a performer has no skin */
    const snw_performance *other_take;
    const snw_gate *gate;
    int frames[LANE_COUNT];
    lanes_segment capsules[2][SNW_BODY_BONE_COUNT];
    finding worst[LANE_COUNT];
} overlap_search;

static void gather(overlap_search *search) {
    snw_vec3 origin = performance_bones(&search->job->result, search->frames[0])->position;
    for (int who = 0; who <= (search->solved.first != search->solved.second); who++) {
        const snw_performance *played = &(who ? search->solved.second : search->solved.first)->played;
        const snw_pose *frames[LANE_COUNT];
        for (int lane = 0; lane < LANE_COUNT; lane++)
            frames[lane] = performance_bones(played, search->frames[lane]);
        for (snw_bone bone = 0; bone < SNW_BODY_BONE_COUNT; bone++) {
            lanes_pose pose = lanes_gather_pose(frames, bone, origin);
            search->capsules[who][bone] = (lanes_segment){lanes_transform(pose, played->body.capsules[bone].start),
                                                          lanes_transform(pose, played->body.capsules[bone].end)};
        }
    }
}

/* Where a capture passes a limb through the body, other proportions do so a moment sooner or later. */
static double performers_depth(const overlap_search *search, int frame, snw_bone bone, bone_set part) {
    const snw_performance *take = search->job->take;
    int reach = frames_in(SAME_MOMENT_S, take->rate_hz);
    double gap = 0;
    for (int near = frame - reach; near <= frame + reach; near += skin_stride(take))
        gap = min_of(
            nearest_bones(posed_performer(take, near), BONE_BIT(bone), posed_performer(search->other_take, near), part)
                .gap.distance,
            gap);
    if (search->performed.first && search->performed.first->played.body.skin)
        gap = min_of(gap_between(search->performed, frame, BONE_BIT(bone), part, 0), gap);
    return max_of(-gap, 0) * search->job->result.body.size / take->body.size;
}

static const char *name_part(bone_set part) {
    snw_bone bone = first_bone_of(part);
    return part & TRUNK_BONE_SET   ? ", at the trunk"
           : bone == SNW_BONE_HEAD ? ", at the head"
           : bone_is_leg(bone)     ? ", at a leg"
           : bone_is_hand(bone)    ? ", at a hand"
                                   : ", at an arm";
}

static void search_bone(overlap_search *search, snw_bone bone, bone_set others) {
    const body_shape *body = &search->solved.first->played.body, *other = &search->solved.second->played.body;
    const lanes_segment *capsules = search->capsules[body != other];
    /* A giant's depth counts as it would on a body of an adult's size. */
    double mm_per_m = 1000 / max_of(min_of(body->human_scale, other->human_scale), 1);
    /* Nothing shallower than this could raise the gate's value, or fail it. */
    double least_m = min_of(search->gate->value, search->gate->limit) / mm_per_m;
    while (others) {
        bone_set part = take_part(&others);
        unsigned near = 0;
        for (bone_set left = part; left; left &= left - 1) {
            snw_bone own = first_bone_of(left);
            float reach = (float)(body->capsules[bone].radius + skin_margin_of(body, BONE_BIT(bone)) +
                                  other->capsules[own].radius + skin_margin_of(other, BONE_BIT(own)) - least_m);
            near |=
                lanes_where(lanes_square_between(&search->capsules[0][bone], &capsules[own]) < reach * fabsf(reach));
        }
        for (; near; near &= near - 1) {
            int lane = __builtin_ctz(near), frame = search->frames[lane];
            double depth = -gap_between(search->solved, frame, BONE_BIT(bone), part, -least_m);
            if (depth <= least_m)
                continue;
            if (mm_per_m * depth > search->worst[lane].value)
                depth -= performers_depth(search, frame, bone, part);
            if (mm_per_m * depth > search->worst[lane].value)
                search->worst[lane] = (finding){mm_per_m * depth, frame, snw_get_bone_name(bone), name_part(part)};
        }
    }
}

static void check_overlaps(overlap_search *search, gate_id gate) {
    const snw_performance *take = search->job->take;
    finding stretch = {0};
    search->gate = &search->job->gates->gates[gate];
    for (int first = 0, stride = skin_stride(take); first < take->period; first += LANE_COUNT * stride) {
        for (int lane = 0; lane < LANE_COUNT; lane++) {
            search->frames[lane] = (int)min_of(first + lane * stride, take->period - 1);
            search->worst[lane] = (finding){0};
        }
        gather(search);
        for (size_t i = 0; gate == GATE_SELF && i < COUNT_OF(overlap_rules); i++)
            search_bone(search, overlap_rules[i].bone, overlap_rules[i].others);
        for (bone_set bones = gate == GATE_PARTNER ? PARTNER_BONES : 0; bones; bones &= bones - 1) {
            snw_bone bone = first_bone_of(bones);
            /* Fingers lace in a hold. */
            search_bone(search, bone, PARTNER_BONES & ~(bone_is_hand(bone) ? BOTH_SIDES(HAND) : 0));
        }
        for (int lane = 0; lane < LANE_COUNT; lane++)
            gates_follow(search->job, gate, &stretch, search->worst[lane]);
    }
    gates_follow(search->job, gate, &stretch, (finding){0});
}

void gates_check_overlaps(inspection *job) {
    /* Capsules round markers say nothing of the skin either. */
    if (!skin_is_markers(&job->result.body))
        check_overlaps(
            &(overlap_search){
                job, {job->replay, job->replay}, {job->performer, job->performer}, .other_take = job->take},
            GATE_SELF);
    if (job->partner)
        check_overlaps(&(overlap_search){job, {job->replay, job->partner}, .other_take = job->take->partner},
                       GATE_PARTNER);
}
