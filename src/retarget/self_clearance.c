/* Limbs keep out of their own body and of the partner's, by the skin's proxies where there is one. Capsules alone are
 * only an estimate of the skin, so two of those may overlap as far as the performer's do. */
#include "retarget/clearance.h"

#include "contact/overlap_rules.h"
#include "contact/proxy_gap.h"
#include "contact/touch.h"

#define SKIN_CUSHION_M 0.014
#define CAPSULE_CUSHION_M 0.008
#define BEARING_ARM_FORCE 12.0
/* Among props a hold cannot move aside, and capsules may be wrong. */
#define GENTLE_BEARING_FORCE 5.0
/* How far the front outweighs the performer's way out, for a hand that the capture has buried. */
#define FRONT_BIAS 3.0
#define PRESSING_M 0.015
#define SIDE_BIAS 0.5
/* Of a part's radius: the depths from which the performer's way out counts fully, where the nearest is opposed to it,
 * and in a head always. */
#define LOST_DEPTH_SHARE 0.1
#define STEERED_DEPTH_SHARE 0.6
/* Overlaps deeper than the first get the full spring, and those deeper than the second another step. */
#define SLIGHT_DEPTH_M 0.008
#define VIOLATION_DEPTH_M 0.013
#define CAPSULE_STIFFNESS 2000.0
#define CAPSULE_FORCE 20.0
#define LEG_STIFFNESS 250.0
#define LEG_FORCE 3.0
/* Capsules within about this of the nearest have a say in the way out, which so rolls from one to the next. */
#define SOFTNESS_M 0.04
#define SKIN_SOFTNESS_M 0.02

/* The body that is kept out of: the same one, or the partner. */
typedef struct obstacle {
    const body_shape *shape;
    const snw_performance *performer;
    const lanes_pose *bones; /* from each frame's pelvis, as are the capsules */
    const lanes_segment *capsules;
    bool is_partner, by_skin;
    double cushion_m; /* 0 for a plain spring */
    spring push;
} obstacle;

static capsule obstacle_capsule(const obstacle *other, const posed_frame *node, snw_bone bone) {
    const capsule *shape = &other->shape->capsules[bone];
    return (capsule){posed_point(node, &other->capsules[bone].start), posed_point(node, &other->capsules[bone].end),
                     shape->radius, shape->taper};
}

/* The gap between a bone and a part, by their capsules. */
static surface_gap measure_capsules(const posed_frame *node, snw_bone bone, const obstacle *other, bone_set part) {
    capsule volume = posed_capsule(node, bone);
    if (!(part & (part - 1)))
        return capsule_gap(volume, obstacle_capsule(other, node, first_bone_of(part)));
    surface_gap gaps[SNW_BONE_UPPER_CHEST + 1], sum = {INFINITY, VEC3_ZERO, VEC3_ZERO};
    double total = 0;
    for (size_t i = 0; i < COUNT_OF(gaps); i++) {
        gaps[i] = capsule_gap(volume, obstacle_capsule(other, node, (snw_bone)i));
        sum.distance = min_of(gaps[i].distance, sum.distance);
    }
    for (size_t i = 0; i < COUNT_OF(gaps); i++) {
        double weight = 1 - smoothstep(0, SOFTNESS_M * other->shape->human_scale, gaps[i].distance - sum.distance);
        sum.normal = snw_add_scaled(sum.normal, gaps[i].normal, weight);
        sum.point = snw_add_scaled(sum.point, gaps[i].point, weight);
        total += weight;
    }
    return (surface_gap){sum.distance, snw_normalize_or(sum.normal, gaps[0].normal), snw_scale(sum.point, 1 / total)};
}

/* The same by the proxies of their skins, if it is within the cushion. */
static surface_gap measure_skins(const posed_frame *node, const ball_set *balls, const obstacle *other, bone_set part) {
    approaches found;
    approaches_start(&found, other->cushion_m, SKIN_SOFTNESS_M * other->shape->human_scale);
    for (; part; part &= part - 1)
        proxy_approach(&found, balls, other->shape, first_bone_of(part),
                       pose_in_lane(&other->bones[first_bone_of(part)], node->lane));
    surface_gap gap = approaches_gap(&found);
    gap.point = snw_add(gap.point, node->pelvis);
    return gap;
}

/* How far a link joins this bone to this part, from 0 to 1. Such a link keeps their skins from passing into each other,
 * and partners' hands that hold each other lie as the performers' do. */
static double linkage(const posed_frame *node, snw_bone bone, const obstacle *other, bone_set part) {
    const limb_link *links = node->batch->motion->links;
    double most = 0;
    for (int next = node->base->last_link; next; next = links[next - 1].next) {
        const limb_link *own = &links[next - 1];
        if (own->on_partner == other->is_partner && own->bones == BONE_BIT(bone) && own->other_bones & part)
            most = max_of(own->is_rigid ? own->on_partner : own->weight, most);
    }
    return most;
}

/* How far this arm is reaching for a touch or a carry of its own body, from 0 to 1. */
static double reaching(const posed_frame *node, int chain) {
    const limb_link *links = node->batch->motion->links;
    double most = 0;
    for (int next = node->base->last_link; next; next = links[next - 1].next) {
        const limb_link *own = &links[next - 1];
        if (!own->on_partner && (chain_of_bone(own->bone) == chain || chain_of_bone(own->other) == chain))
            most = max_of(own->weight, most);
    }
    return most;
}

static bool bears_weight(const draft_frame *base, int chain) {
    bool bears = base->goals[chain].kind;
    for (int i = 0; i < base->touch_count; i++)
        bears |= chain_of_limb(base->touches[i].limb) == chain;
    return bears;
}

/* An arm cannot grow, so it leaves a head by swinging, and rather to its own side. */
static snw_vec3 way_out_of_head(const posed_frame *node, int chain, snw_vec3 point, snw_vec3 performers_way) {
    snw_vec3 line = snw_normalize_or(snw_sub(point, posed_bone(node, chain_bone(chain, LINK_UPPER)).position), VEC3_UP);
    snw_vec3 side = snw_rotate(node->base->rotations[SNW_BONE_UPPER_CHEST], snw_v3(chain % 2 ? 1 : -1, 0, 0));
    snw_vec3 way = snw_add_scaled(performers_way, side, SIDE_BIAS);
    return snw_normalize_or(snw_add_scaled(way, line, -max_of(snw_dot(way, line), 0)), side);
}

/* Allows as much overlap as the performer has. Past the middle of a part, the way out is the way the performer's limb
 * lies. */
static surface_gap heed_performer(const posed_frame *node, snw_bone bone, const obstacle *other, bone_set part,
                                  surface_gap gap) {
    const draft *motion = node->batch->motion;
    int chain = chain_of_bone(bone), frame = performance_index(motion->take, node->frame);
    surface_gap own = nearest_bones(posed_performer(motion->take, frame), BONE_BIT(bone),
                                    posed_performer(other->performer, frame), part)
                          .gap;
    double depth = -gap.distance / other->shape->capsules[first_bone_of(part)].radius, steering = 0;
    gap.distance += other->by_skin ? draft_allowed_depth(motion, own.distance)
                                   : max_of(other->cushion_m - own.distance * motion->scale, 0);
    if (!other->is_partner && chain >= FIRST_ARM_CHAIN && part == BONE_BIT(SNW_BONE_HEAD)) {
        own.normal = way_out_of_head(node, chain, gap.point, own.normal);
        steering = smoothstep(0, STEERED_DEPTH_SHARE, depth);
    } else if (!other->is_partner && chain >= FIRST_ARM_CHAIN && chain_of_bone(first_bone_of(part)) < FIRST_ARM_CHAIN) {
        snw_vec3 front = snw_rotate(node->base->rotations[first_bone_of(part)], VEC3_FORWARD);
        own.normal =
            snw_normalize_or(snw_add_scaled(own.normal, front, FRONT_BIAS * node->base->buried[chain % 2]), front);
    }
    double lost = (1 - smoothstep(-0.3, 0.5, snw_dot(gap.normal, own.normal))) *
                  (other->by_skin ? smoothstep(0, LOST_DEPTH_SHARE, depth) : 1);
    gap.normal = snw_normalize_or(snw_add_scaled(gap.normal, own.normal, 2 * max_of(lost, steering)), own.normal);
    return gap;
}

static void push_apart(term_list *terms, const posed_frame *node, snw_bone bone, const obstacle *other, bone_set part,
                       surface_gap gap) {
    int chain = chain_of_bone(bone), other_chain = chain_of_bone(first_bone_of(part));
    bool both_give_way = !other->is_partner && other_chain >= 0 && other_chain / 2 == chain / 2;
    double linked = linkage(node, bone, other, part);
    bool are_both_held = both_give_way && node->base->goals[chain].kind && node->base->goals[other_chain].kind;
    if (linked == 1 || (are_both_held && !(terms->loosens_holds && chain >= FIRST_ARM_CHAIN)))
        return;
    /* A short forearm that reaches round a large belly presses into it, and its balls stand out of its skin. */
    double pressing = 0;
    if (other->by_skin && !other->is_partner && link_of_bone(bone) == LINK_LOWER)
        pressing = reaching(node, chain) * smoothstep(1.3, 3, other->shape->human_scale / other->shape->size);
    gap.distance +=
        max_of(linked * other->cushion_m, pressing * (other->cushion_m + PRESSING_M * other->shape->human_scale));
    if (gap.distance >= other->cushion_m)
        return;
    gap = heed_performer(node, bone, other, part, gap);
    if (gap.distance >= other->cushion_m)
        return;
    if (terms->only_violations && gap.distance >= -VIOLATION_DEPTH_M * other->shape->human_scale)
        return;
    terms->violations[node->node] |= terms->only_violations;
    bool bears = chain >= FIRST_ARM_CHAIN && bears_weight(node->base, chain);
    /* The head leans away from an arm that cannot give way. */
    bool head_gives_way = !other->is_partner && part == BONE_BIT(SNW_BONE_HEAD) && bears;
    if (other->is_partner || head_gives_way || (both_give_way && chain >= FIRST_ARM_CHAIN)) {
        terms_wake(terms, node->node, bone);
        terms_wake(terms, node->node, other->is_partner ? bone : first_bone_of(part));
    } else if (!both_give_way) {
        terms->wakes[node->node] |= WAKE_LIMB << chain;
    }
    if (terms->only_violations)
        return;
    jacobian moves, others;
    moves.used = others.used = 0;
    moves.count = others.count = 0;
    if (other->is_partner)
        jacobian_of_body(node, bone, gap.point, &moves);
    else if (head_gives_way)
        jacobian_between(node, bone, gap.point, SNW_BONE_HEAD, gap.point, UNKNOWN_BIT(UNKNOWN_HEAD) - 1, &moves);
    else
        jacobian_add_limb(node, bone, gap.point, &moves);
    if (both_give_way) {
        jacobian_add_limb(node, first_bone_of(part), gap.point, &others);
        jacobian_subtract(&moves, &others, 0);
    }
    spring push = other->push;
    if (!other->by_skin)
        push = (spring){min_of(push.stiffness, CAPSULE_STIFFNESS), min_of(push.most_force, CAPSULE_FORCE)};
    /* An arm that bears weight keeps its hold before it keeps clear. */
    if (bears && !terms->loosens_holds)
        push.most_force =
            min_of(push.most_force,
                   other->by_skin && !terms->motion->take->has_props ? BEARING_ARM_FORCE : GENTLE_BEARING_FORCE);
    double distance = other->cushion_m > 0 ? cushion_push(terms, other->cushion_m, gap.distance, &push) : -gap.distance;
    /* On every frame the cushion alone is too soft against smoothness, so a limb that is well in gets the full spring.
     */
    double depth = -gap.distance - SLIGHT_DEPTH_M * other->shape->human_scale;
    if (terms->is_fine && other->by_skin && depth > 0) {
        double stiffness = other->push.stiffness * smoothstep(0, other->cushion_m, depth);
        distance = mix(distance, depth, stiffness / (push.stiffness + stiffness));
        push.stiffness += stiffness;
    }
    terms_add_row(terms, node->node, &moves, gap.normal, distance, push);
}

static void keep_out_of(term_list *terms, const posed_batch *batch, snw_bone bone, const obstacle *other,
                        bone_set bones, unsigned among) {
    const body_shape *body = &terms->motion->body;
    ball_set balls[LANE_COUNT];
    unsigned placed = 0;
    double own_reach =
        body->capsules[bone].radius + other->cushion_m + (other->by_skin ? body->skin->parts[bone].margin : 0);
    while (bones && among) {
        bone_set part = take_part(&bones);
        unsigned near = 0;
        for (bone_set left = part; left; left &= left - 1) {
            snw_bone own = first_bone_of(left);
            float reach = (float)(own_reach + other->shape->capsules[own].radius +
                                  (other->by_skin ? other->shape->skin->parts[own].margin : 0));
            near |=
                posed_where(batch, lanes_square_between(&batch->capsules[bone], &other->capsules[own]) < reach * reach);
        }
        near &= among;
        for (unsigned left = other->by_skin ? near & ~placed : 0; left; left &= left - 1)
            frame_skin_place_balls(&terms->fingers, &batch->frames[__builtin_ctz(left)], bone,
                                   &balls[__builtin_ctz(left)]);
        for (placed |= near; near; near &= near - 1) {
            const posed_frame *node = &batch->frames[__builtin_ctz(near)];
            surface_gap gap = other->by_skin ? measure_skins(node, &balls[node->lane], other, part)
                                             : measure_capsules(node, bone, other, part);
            if (gap.distance < other->cushion_m)
                push_apart(terms, node, bone, other, part, gap);
        }
    }
}

/* On the performer's own body the arms lie as they were meant to, whatever the feet do to the thighs. */
static bool is_performer(const draft *motion) {
    bool same = motion->shares_skeleton;
    for (int bone = 0; same && bone < SNW_BODY_BONE_COUNT; bone++)
        same = motion->body.capsules[bone].radius < 1.01 * motion->scale * motion->take->body.capsules[bone].radius;
    return same;
}

static double cushion_for(const draft *motion, bool by_skin) {
    return by_skin ? SKIN_CUSHION_M * motion->body.human_scale : CAPSULE_CUSHION_M * motion->body.size;
}

static void keep_out_of_partner(term_list *terms, const posed_batch *batch, unsigned among) {
    const snw_performance *played = &terms->motion->partner->played;
    lanes_pose poses[SNW_BODY_BONE_COUNT];
    lanes_segment capsules[SNW_BODY_BONE_COUNT];
    const snw_pose *frames[LANE_COUNT];
    lanes_vec3 shift;
    for (int lane = 0; lane < LANE_COUNT; lane++) {
        frames[lane] = performance_bones(played, batch->frames[lane].frame);
        set_lane(&shift, lane, snw_sub(batch->frames->pelvis, batch->frames[lane].pelvis));
    }
    for (snw_bone bone = 0; bone < SNW_BODY_BONE_COUNT; bone++) {
        poses[bone] = lanes_gather_pose(frames, bone, batch->frames->pelvis);
        poses[bone].position = lanes_add(poses[bone].position, shift);
        capsules[bone] = (lanes_segment){lanes_transform(poses[bone], played->body.capsules[bone].start),
                                         lanes_transform(poses[bone], played->body.capsules[bone].end)};
    }
    bool by_skin = terms->motion->body.skin && played->body.skin;
    obstacle other = {&played->body, terms->motion->partner_take,         poses,      capsules, true,
                      by_skin,       cushion_for(terms->motion, by_skin), terms->self};
    for (bone_set bones = PARTNER_BONES; bones; bones &= bones - 1)
        keep_out_of(terms, batch, first_bone_of(bones), &other, PARTNER_BONES, among);
}

void clearance_add_self(term_list *terms, const posed_batch *batch, const unsigned arms[2]) {
    const draft *motion = terms->motion;
    bool by_skin = motion->body.skin != NULL;
    obstacle self = {
        &motion->body, motion->take, batch->bones, batch->capsules, false, by_skin, cushion_for(motion, by_skin),
        terms->self};
    if (!is_performer(motion)) {
        for (size_t i = 0; i < COUNT_OF(overlap_rules); i++)
            keep_out_of(terms, batch, overlap_rules[i].bone, &self, overlap_rules[i].others,
                        arms[chain_of_bone(overlap_rules[i].bone) - FIRST_ARM_CHAIN]);
    }
    obstacle legs = {&motion->body, motion->take, batch->bones, batch->capsules,
                     .push = {min_of(terms->self.stiffness, LEG_STIFFNESS), LEG_FORCE}};
    for (size_t i = 0; i < COUNT_OF(leg_overlap_rules) && !terms->only_violations; i++)
        keep_out_of(terms, batch, leg_overlap_rules[i].bone, &legs, leg_overlap_rules[i].others, ~0U);
    if (motion->partner)
        keep_out_of_partner(terms, batch, terms->only_violations ? arms[0] : ~0U);
}
