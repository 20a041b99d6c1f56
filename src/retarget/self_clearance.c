/* Limbs keep out of their own body and of the partner's. Capsules give the way out, and the skin, where there is one,
 * how far. Capsules alone are only an estimate of flesh, so two may overlap as far as the performer's do. */
#include "retarget/clearance.h"

#include "contact/overlap_rules.h"
#include "contact/touch.h"

#define SKIN_CUSHION_M 0.014
#define CAPSULE_CUSHION_M 0.008
#define BEARING_ARM_FORCE 5.0
/* How far the front outweighs the performer's way out, for a hand that the capture has buried. */
#define FRONT_BIAS 3.0
#define STRAIN_DEPTH_M 0.008
#define CAPSULE_STIFFNESS 2000.0
#define CAPSULE_FORCE 20.0
#define LEG_STIFFNESS 250.0
#define LEG_FORCE 3.0
/* Capsules within about this of the nearest have a say in the way out, which so rolls from one to the next. */
#define SOFTNESS_M 0.04

/* The body that is kept out of: the same one, or the partner. */
typedef struct obstacle {
    const body_shape *shape;
    const snw_performance *performer;
    const lanes_segment *capsules; /* from each frame's pelvis */
    bool is_partner, by_skin;
    double cushion_m; /* 0 for a plain spring */
    spring push;
    float margins_m[SNW_BODY_BONE_COUNT]; /* of the bones that keep out */
} obstacle;

static capsule obstacle_capsule(const obstacle *other, const posed_frame *node, snw_bone bone) {
    const capsule *shape = &other->shape->capsules[bone];
    return (capsule){posed_point(node, &other->capsules[bone].start), posed_point(node, &other->capsules[bone].end),
                     shape->radius, shape->taper};
}

/* The gap between a bone and a part, by their capsules. */
static surface_gap measure_capsules(const posed_frame *node, snw_bone bone, const obstacle *other, bone_set part) {
    capsule flesh = posed_capsule(node, bone);
    if (!(part & (part - 1)))
        return capsule_gap(flesh, obstacle_capsule(other, node, first_bone_of(part)));
    surface_gap gaps[SNW_BONE_UPPER_CHEST + 1], sum = {INFINITY, VEC3_ZERO, VEC3_ZERO};
    double total = 0;
    for (size_t i = 0; i < COUNT_OF(gaps); i++) {
        gaps[i] = capsule_gap(flesh, obstacle_capsule(other, node, (snw_bone)i));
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

static double link_weight(const posed_frame *node) {
    const limb_link *links = node->batch->motion->links;
    double weight = 0;
    for (int next = node->base->last_link; next; next = links[next - 1].next)
        weight = max_of(links[next - 1].weight, weight);
    return weight;
}

static bool bears_weight(const draft_frame *base, int chain) {
    bool bears = base->goals[chain].kind;
    for (int i = 0; i < base->touch_count; i++)
        bears |= chain_of_limb(base->touches[i].limb) == chain;
    return bears;
}

static void push_apart(term_list *terms, const posed_frame *node, snw_bone bone, const obstacle *other, bone_set part) {
    const draft *motion = terms->motion;
    int chain = chain_of_bone(bone), other_chain = chain_of_bone(first_bone_of(part));
    bool both_give_way = !other->is_partner && other_chain >= 0 && other_chain / 2 == chain / 2;
    double linked = linkage(node, bone, other, part);
    if (linked == 1 || (both_give_way && node->base->goals[chain].kind && node->base->goals[other_chain].kind))
        return;
    surface_gap gap = measure_capsules(node, bone, other, part);
    offset_kind kind = other->is_partner ? OFFSET_PARTNER : OFFSET_SELF;
    if (terms->measured) {
        skin_pose *skin = terms_skin(terms, node);
        double within = node->base->last_link ? terms_skin_reach(terms) : min_of(gap.distance, terms_skin_reach(terms));
        double by_skin =
            skin_gap_between(skin, BONE_BIT(bone), other->is_partner ? replay_skin(motion->partner, node->frame) : skin,
                             part, within, false);
        terms_note_skin(terms, node, offset_key(kind, bone, first_bone_of(part)), by_skin, gap.distance);
        return;
    }
    double offset = other->by_skin ? terms_offset(terms, node, kind, bone, first_bone_of(part), 0) : 0;
    /* Skin may come nearer than the capsules allow only where a touch needs it to. */
    gap.distance += (offset < 0 ? offset : offset * link_weight(node)) + linked * other->cushion_m;
    if (gap.distance >= other->cushion_m)
        return;
    int frame = performance_index(motion->take, node->frame);
    surface_gap own = nearest_bones(posed_performer(motion->take, frame), BONE_BIT(bone),
                                    posed_performer(other->performer, frame), part)
                          .gap;
    gap.distance += other->by_skin ? draft_allowed_depth(motion, own.distance)
                                   : max_of(other->cushion_m - own.distance * motion->scale, 0);
    if (gap.distance >= other->cushion_m)
        return;
    if (!other->is_partner && chain >= FIRST_ARM_CHAIN && other_chain < FIRST_ARM_CHAIN) {
        snw_vec3 front = snw_rotate(node->base->rotations[first_bone_of(part)], VEC3_FORWARD);
        own.normal =
            snw_normalize_or(snw_add_scaled(own.normal, front, FRONT_BIAS * node->base->buried[chain % 2]), front);
    }
    /* Past the middle, the way out is the way the performer's limb lies. */
    double lost = 1 - smoothstep(-0.3, 0.5, snw_dot(gap.normal, own.normal));
    gap.normal = snw_normalize_or(snw_add_scaled(gap.normal, own.normal, 2 * lost), own.normal);
    leverage moves;
    moves.used = 0;
    moves.count = 0;
    if (other->is_partner)
        leverage_of_body(node, bone, gap.point, &moves);
    else
        leverage_add_limb(node, bone, gap.point, &moves);
    if (both_give_way) {
        leverage others;
        others.used = 0;
        others.count = 0;
        leverage_add_limb(node, first_bone_of(part), gap.point, &others);
        leverage_subtract(&moves, &others, 0);
    }
    if (other->is_partner || (both_give_way && chain >= FIRST_ARM_CHAIN)) {
        terms_wake(terms, node->node, bone);
        terms_wake(terms, node->node, both_give_way ? first_bone_of(part) : bone);
    } else if (!both_give_way) {
        terms->wakes[node->node] |= WAKE_LIMB << chain;
    }
    terms->strains[node->node] |= terms->doubts_offsets && gap.distance < -STRAIN_DEPTH_M;
    spring push = other->push;
    if (!other->by_skin)
        push = (spring){min_of(push.stiffness, CAPSULE_STIFFNESS), min_of(push.most_force, CAPSULE_FORCE)};
    /* An arm that bears weight keeps its hold before it keeps clear. */
    if (chain >= FIRST_ARM_CHAIN && bears_weight(node->base, chain))
        push.most_force = min_of(push.most_force, BEARING_ARM_FORCE);
    double distance = other->cushion_m > 0 ? cushion_push(terms, other->cushion_m, gap.distance, &push) : -gap.distance;
    terms_add_row(terms, node->node, &moves, gap.normal, distance, push);
}

static void keep_out_of(term_list *terms, const posed_batch *batch, snw_bone bone, const obstacle *other,
                        bone_set bones) {
    const body_shape *body = &terms->motion->body;
    while (bones) {
        bone_set part = take_part(&bones);
        unsigned near = 0;
        for (bone_set left = part; left; left &= left - 1) {
            snw_bone own = first_bone_of(left);
            double margins = other->margins_m[bone] + (terms->measured ? other->shape->skin->parts[own].margin : 0);
            float reach =
                (float)(body->capsules[bone].radius + other->shape->capsules[own].radius + margins + other->cushion_m);
            near |=
                posed_where(batch, lanes_square_between(&batch->capsules[bone], &other->capsules[own]) < reach * reach);
        }
        for (; near; near &= near - 1)
            push_apart(terms, &batch->frames[__builtin_ctz(near)], bone, other, part);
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
    return (by_skin ? SKIN_CUSHION_M : CAPSULE_CUSHION_M) * motion->body.size;
}

static void keep_out_of_partner(term_list *terms, const posed_batch *batch) {
    const snw_performance *played = &terms->motion->partner->played;
    lanes_segment capsules[SNW_BODY_BONE_COUNT];
    for (int lane = 0; lane < LANE_COUNT; lane++)
        for (snw_bone bone = 0; bone < SNW_BODY_BONE_COUNT; bone++) {
            const posed_frame *node = &batch->frames[lane];
            capsule flesh = capsule_of(posed_performer(played, node->frame), bone);
            set_lane(&capsules[bone].start, lane, snw_sub(flesh.start, node->pelvis));
            set_lane(&capsules[bone].end, lane, snw_sub(flesh.end, node->pelvis));
        }
    bool by_skin = terms->motion->body.skin && played->body.skin;
    obstacle other = {&played->body, terms->motion->partner_take,         capsules,    true,
                      by_skin,       cushion_for(terms->motion, by_skin), terms->self, {0}};
    if (terms->measured && !by_skin)
        return;
    terms_find_margins(terms, batch, OFFSET_PARTNER, other.margins_m);
    for (bone_set bones = PARTNER_BONES; bones; bones &= bones - 1)
        keep_out_of(terms, batch, first_bone_of(bones), &other, PARTNER_BONES);
}

void clearance_add_self(term_list *terms, const posed_batch *batch) {
    const draft *motion = terms->motion;
    bool by_skin = motion->body.skin != NULL;
    obstacle self = {&motion->body, motion->take, batch->capsules, false, by_skin, cushion_for(motion, by_skin),
                     terms->self,   {0}};
    if (!is_performer(motion)) {
        terms_find_margins(terms, batch, OFFSET_SELF, self.margins_m);
        for (size_t i = 0; i < COUNT_OF(overlap_rules); i++)
            keep_out_of(terms, batch, overlap_rules[i].bone, &self, overlap_rules[i].others);
    }
    obstacle legs = {&motion->body, motion->take, batch->capsules,
                     .push = {min_of(terms->self.stiffness, LEG_STIFFNESS), LEG_FORCE}};
    for (size_t i = 0; i < COUNT_OF(leg_overlap_rules) && !terms->measured; i++)
        keep_out_of(terms, batch, leg_overlap_rules[i].bone, &legs, leg_overlap_rules[i].others);
    if (motion->partner)
        keep_out_of_partner(terms, batch);
}
