/* From touches and carries to links. A place on a body is a share of the way along a capsule and a direction from it,
 * so it lands on the same spot of a part of any size. */
#include "retarget/draft.h"

#include "base/memory.h"
#include "contact/touch.h"

/* A link fades out as the performer's limbs part by this much, and within this time. */
#define FADE_M 0.2
#define FADE_S 0.45
#define PARTNER_FADE_M 0.4
#define NEAR_MISS_M 0.22
#define NEAR_MISS_WEIGHT 0.93
#define EASING_M 0.08
#define SMOOTHING_S 0.08
/* Capsules that are within about this of the nearest have a say in the place. */
#define SOFTNESS_M 0.03
/* Capsules that lie side by side are nearest all along, so the place is drawn toward the first one's middle. */
#define CENTRING 0.1
enum { CENTRING_ROUNDS = 4 };

/* One span, as one of the two bodies in it sees it. */
typedef struct link_plan {
    draft *motion;
    const draft *other;
    const snw_span *span;
    snw_limb limb, on;
    frame_range range, reach; /* the second takes in the approach and the release */
    double edge_gaps[2];
} link_plan;

static bone_pair performed(const link_plan *plan, int frame) {
    frame = performance_index(plan->motion->take, frame);
    return nearest_bones(posed_performer(plan->motion->take, frame), bones_of_limb(plan->limb),
                         posed_performer(plan->other->take, frame), bones_of_limb(plan->on));
}

/* How much further apart the performer's limbs are than at the span's nearer end. */
static double parting_at(const link_plan *plan, int frame) {
    if (frame >= plan->range.first && frame <= plan->range.last)
        return 0;
    double parting = performed(plan, frame).gap.distance - plan->edge_gaps[frame > plan->range.last];
    if (plan->span->type == SNW_SPAN_CARRY)
        return fabs(parting);
    /* The last of the way is eased, so that the limbs are at rest on each other as the span starts. */
    return parting > 0 ? parting * parting / (parting + EASING_M * plan->motion->take->body.size) : 0;
}

static double weight_at(const link_plan *plan, int frame) {
    const snw_performance *take = plan->motion->take;
    double away = max_of(plan->range.first - frame, frame - plan->range.last) / take->rate_hz;
    double fade_m = (span_holds_hands(plan->span) ? PARTNER_FADE_M : FADE_M) * take->body.size;
    return (1 - smoothstep(0, FADE_S, away)) * (1 - smoothstep(0, fade_m, parting_at(plan, frame)));
}

static void find_reach(link_plan *plan) {
    const snw_performance *take = plan->motion->take;
    plan->reach = plan->range;
    for (int end = 0; end < 2; end++) {
        int *edge = end ? &plan->reach.last : &plan->reach.first, step = end ? 1 : -1;
        plan->edge_gaps[end] = performed(plan, *edge).gap.distance;
        while (range_length(plan->reach) < take->period &&
               (take->loop || performance_index(take, *edge + step) == *edge + step) &&
               weight_at(plan, *edge + step) > 0)
            *edge += step;
    }
}

static double share_nearest(capsule own, snw_vec3 point, double centring) {
    snw_vec3 along = snw_sub(own.end, own.start);
    double share = snw_dot(snw_sub(point, own.start), along) / (snw_dot(along, along) + 1e-12);
    return snw_clamp((share + centring / 2) / (1 + centring), 0, 1);
}

/* Where two limbs meet, on the draft. */
typedef struct meeting {
    snw_vec3 point, other_point; /* on the centre lines of the two */
    snw_vec3 way;                /* from the other to the first, on the performer */
    double distance, weight;     /* the first is between the points, when the capsules touch */
} meeting;

static void add_meeting(const link_plan *plan, int frame, snw_bone bone, snw_bone other, double nearest, meeting *sum) {
    capsule own[2] = {capsule_of(posed_performer(plan->motion->take, frame), bone),
                      capsule_of(posed_performer(plan->other->take, frame), other)};
    double gap = capsule_gap(own[0], own[1]).distance, shares[2] = {0.5, 0.5};
    double weight = 1 - smoothstep(0, 2 * SOFTNESS_M * plan->motion->take->body.size, gap - nearest);
    if (weight <= 0)
        return;
    snw_vec3 points[2] = {snw_lerp(own[0].start, own[0].end, 0.5), VEC3_ZERO};
    for (int i = 1; i <= 2 * CENTRING_ROUNDS + 1; i++) {
        shares[i % 2] = share_nearest(own[i % 2], points[1 - i % 2], i % 2 ? 0 : CENTRING);
        points[i % 2] = snw_lerp(own[i % 2].start, own[i % 2].end, shares[i % 2]);
    }
    snw_vec3 way = snw_sub(points[0], points[1]), *drafted[2] = {&sum->point, &sum->other_point};
    double distance = snw_length(way) - gap;
    for (int i = 0; i < 2; i++) {
        const draft *motion = i ? plan->other : plan->motion;
        capsule volume = capsule_place(draft_bone(motion, performance_index(motion->take, frame), i ? other : bone),
                                       motion->body.capsules[i ? other : bone]);
        *drafted[i] = snw_add_scaled(*drafted[i], snw_lerp(volume.start, volume.end, shares[i]), weight);
        distance += volume.radius - own[i].radius - (volume.taper - own[i].taper) * shares[i];
    }
    sum->way = snw_add_scaled(sum->way, way, weight);
    sum->distance += distance * weight;
    sum->weight += weight;
}

static meeting find_meeting(const link_plan *plan, int frame) {
    frame = performance_index(plan->motion->take, frame);
    meeting sum = {0};
    double nearest = performed(plan, frame).gap.distance;
    for (bone_set bones = bones_of_limb(plan->limb); bones; bones &= bones - 1)
        for (bone_set others = bones_of_limb(plan->on); others; others &= others - 1)
            add_meeting(plan, frame, first_bone_of(bones), first_bone_of(others), nearest, &sum);
    double share = 1 / sum.weight;
    return (meeting){snw_scale(sum.point, share), snw_scale(sum.other_point, share), snw_scale(sum.way, share),
                     sum.distance * share, 1};
}

static void hold_hand(draft *motion, snw_limb limb, int frame, double weight) {
    if (!limb_is_hand(limb))
        return;
    end_goal *goal = &draft_at(motion, frame)->goals[limb];
    goal->hold = (float)max_of(goal->hold, weight);
}

static bool add_link(const link_plan *plan, int frame, double weight, limb_link own) {
    draft *motion = plan->motion;
    if (!RESERVE(&motion->take->allocator, motion->links, motion->link_capacity, (size_t)motion->link_count + 1))
        return false;
    own.weight = weight;
    own.on_partner = plan->other != motion;
    own.bones = bones_of_limb(plan->limb);
    own.other_bones = bones_of_limb(plan->on);
    own.other_skin = touched_skin(plan->limb, plan->on, own.on_partner);
    own.next = draft_at(motion, frame)->last_link;
    motion->links[motion->link_count++] = own;
    draft_at(motion, frame)->last_link = motion->link_count;
    hold_hand(motion, plan->limb, frame, own.weight);
    if (!own.on_partner)
        hold_hand(motion, plan->on, frame, own.weight);
    return true;
}

/* Places are smoothed in the space of the bone that is nearest in the span's middle, which follows the body. */
static bool plan_touch(const link_plan *plan) {
    snw_vec3 *const *places = plan->motion->scratch;
    const draft *motion = plan->motion, *other = plan->other;
    bone_pair middle = performed(plan, (plan->range.first + plan->range.last) / 2);
    int count = range_length(plan->reach);
    for (int i = 0; i < count; i++) {
        int frame = performance_index(motion->take, plan->reach.first + i);
        meeting found = find_meeting(plan, frame);
        snw_pose space = draft_bone(other, performance_index(other->take, frame), middle.other);
        places[0][i] = snw_untransform(draft_bone(motion, frame, middle.bone), found.point);
        places[1][i] = snw_untransform(space, found.other_point);
        places[2][i] = snw_unrotate(space.rotation, found.way);
        places[3][i] = snw_v3(found.distance, draft_allowed_depth(motion, performed(plan, frame).gap.distance), 0);
    }
    for (int i = 0; i < 4; i++)
        smooth_vectors(places[i], places[4], count, frames_in(SMOOTHING_S, motion->take->rate_hz), false);
    for (int i = 0; i < count; i++) {
        int frame = plan->reach.first + i;
        snw_vec3 normal = snw_normalize_or(places[2][i], VEC3_UP);
        double gap = parting_at(plan, frame) * motion->scale - places[3][i].y;
        if (!add_link(plan, frame, weight_at(plan, frame),
                      (limb_link){.bone = middle.bone,
                                  .other = middle.other,
                                  .point = places[0][i],
                                  .other_point = snw_add_scaled(places[1][i], normal, places[3][i].x + gap),
                                  .direction = normal,
                                  .gap_m = gap}))
            return false;
    }
    return true;
}

static snw_vec3 palm_to_palm(const link_plan *plan, int frame) {
    frame = performance_index(plan->motion->take, frame);
    return snw_sub(limb_point(plan->motion->take, plan->limb, frame),
                   limb_point(plan->other->take, plan->on, performance_index(plan->other->take, frame)));
}

/* A hand that carries keeps its angle to the line between the palms, so that the wrists keep their distance too. */
static void steady_hand(const link_plan *plan, snw_limb limb) {
    snw_bone bone = chain_bone((int)limb, LINK_END);
    snw_vec3 mean = VEC3_ZERO;
    for (int frame = plan->range.first; frame <= plan->range.last; frame++)
        mean = snw_add(mean, snw_unrotate(draft_at(plan->motion, frame)->rotations[bone], palm_to_palm(plan, frame)));
    for (int frame = plan->reach.first; frame <= plan->reach.last; frame++) {
        snw_quat *own = &draft_at(plan->motion, frame)->rotations[bone];
        snw_quat steady = quat_swing_to(*own, mean, snw_normalize_or(palm_to_palm(plan, frame), VEC3_RIGHT));
        *own = snw_slerp(*own, steady, weight_at(plan, frame));
    }
}

/* The palms keep the performer's line, at one width. */
static bool plan_carry(const link_plan *plan) {
    const draft *motion = plan->motion;
    double width = carry_width_for(motion->take, plan->span, &motion->body);
    steady_hand(plan, plan->limb);
    steady_hand(plan, plan->on);
    for (int frame = plan->reach.first; frame <= plan->reach.last; frame++) {
        int inside = (int)snw_clamp(frame, plan->range.first, plan->range.last);
        double scale = width / max_of(snw_length(palm_to_palm(plan, inside)), 1e-6);
        if (!add_link(plan, frame, weight_at(plan, frame),
                      (limb_link){.bone = chain_bone((int)plan->limb, LINK_END),
                                  .other = chain_bone((int)plan->on, LINK_END),
                                  .is_rigid = true,
                                  .point = motion->body.palms[plan->limb % 2],
                                  .other_point = motion->body.palms[plan->on % 2],
                                  .direction = snw_scale(palm_to_palm(plan, frame), scale)}))
            return false;
    }
    return true;
}

static link_plan start_plan(draft *motion, const draft *other, const snw_span *span, bool is_mirrored) {
    link_plan plan = {motion,
                      other,
                      span,
                      is_mirrored ? span->on : span->limb,
                      is_mirrored ? span->limb : span->on,
                      .range = performance_range(motion->take, span)};
    find_reach(&plan);
    return plan;
}

bool plan_own_links(draft *motion, const snw_script *script) {
    for (const snw_span *span = script->spans; span < script->spans + script->span_count; span++) {
        if (!span_joins_limbs(span) || span->on_partner || !span_can_be_met(motion->take, span))
            continue;
        link_plan plan = start_plan(motion, motion, span, false);
        if (!(span->type == SNW_SPAN_CARRY ? plan_carry : plan_touch)(&plan))
            return false;
    }
    return true;
}

/* Fills `out[frame].x` with how firmly two hands keep the performers' offset: wholly in a hold, and less as they only
 * come near, so that a near miss keeps its shape. */
static void weigh_hands(const link_plan *hands, const snw_script *script, snw_vec3 *out) {
    const snw_performance *take = hands->motion->take;
    for (int frame = 0; frame < take->period; frame++) {
        double distance = snw_length(palm_to_palm(hands, frame)) / take->body.size;
        out[frame].x = NEAR_MISS_WEIGHT * (1 - smoothstep(NEAR_MISS_M, PARTNER_FADE_M, distance));
    }
    for (const snw_span *span = script->spans; span < script->spans + script->span_count; span++) {
        if (!span_holds_hands(span) || span->limb != hands->limb || span->on != hands->on ||
            !span_can_be_met(take, span))
            continue;
        link_plan plan = start_plan(hands->motion, hands->other, span, false);
        for (int frame = plan.reach.first; frame <= plan.reach.last; frame++) {
            double *weight = &out[performance_index(take, frame)].x;
            *weight = max_of(weight_at(&plan, frame), *weight);
        }
    }
}

/* The grasp itself was not captured, so the palms keep the performers' offset, at the size of the hands. */
static bool plan_hands(const link_plan *plan, const snw_vec3 *weights) {
    const draft *motion = plan->motion, *other = plan->other;
    double ratio = hand_size_ratio((const body_shape *[]){&motion->body, &other->body},
                                   (const body_shape *[]){&motion->take->body, &other->take->body});
    limb_link own = {.bone = chain_bone((int)plan->limb, LINK_END),
                     .other = chain_bone((int)plan->on, LINK_END),
                     .is_rigid = true,
                     .point = holding_point(&motion->body, &motion->take->body, (int)plan->limb % 2),
                     .other_point = holding_point(&other->body, &other->take->body, (int)plan->on % 2)};
    for (int frame = 0; frame < motion->take->period && frame < other->take->period; frame++) {
        own.direction = snw_scale(palm_to_palm(plan, frame), ratio);
        if (weights[frame].x > 0 && !add_link(plan, frame, weights[frame].x, own))
            return false;
    }
    return true;
}

bool plan_partner_links(draft *motion, draft *partner, const snw_script *script) {
    for (const snw_span *span = script->spans; span < script->spans + script->span_count; span++) {
        if (span->type != SNW_SPAN_TOUCH || !span->on_partner || span_holds_hands(span) ||
            !span_can_be_met(motion->take, span))
            continue;
        link_plan plans[2] = {start_plan(motion, partner, span, false), start_plan(partner, motion, span, true)};
        if (!plan_touch(&plans[0]) || !plan_touch(&plans[1]))
            return false;
    }
    for (int pair = 0; pair < 4; pair++) {
        snw_limb own = SNW_LIMB_LEFT_HAND + pair / 2, other = SNW_LIMB_LEFT_HAND + pair % 2;
        link_plan plans[2] = {{motion, partner, .limb = own, .on = other}, {partner, motion, .limb = other, .on = own}};
        weigh_hands(&plans[0], script, motion->scratch[0]);
        if (!plan_hands(&plans[0], motion->scratch[0]) || !plan_hands(&plans[1], motion->scratch[0]))
            return false;
    }
    return true;
}
