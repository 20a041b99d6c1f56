/* A link is two wishes: that the skins touch, and, less strongly, that they do so in the performer's place. */
#include "retarget/clearance.h"

#include "contact/proxy_gap.h"

/* The place gives way before the touch does. */
#define PLACE_STIFFNESS 120.0
#define PLACE_FORCE 6.0
/* Where a link begins to fade in, it is about as stiff as an arm's style. */
#define FAINTEST_STIFFNESS 4.0
/* A link that is fainter than this goes by the envelopes. */
#define EXACT_WEIGHT 0.8
/* Skin is measured where the capsules are within this of touching, beyond their margins. */
#define LINK_REACH_M 0.05
#define PUSHING_FORCE_RATIO 2.5
#define FADED_FORCE_SHARE 0.15
#define FADING_POWER 20
#define SOFTNESS_M 0.02
#define SKIN_RADIUS_M 0.1
#define FAR_M 100.0

static spring faded(spring full, double weight) {
    full.stiffness =
        weight * min_of(FAINTEST_STIFFNESS * pow(full.stiffness / FAINTEST_STIFFNESS, weight * weight), full.stiffness);
    return full;
}

static void place_bones(const posed_frame *node, bone_set bones, snw_pose *out) {
    for (; bones; bones &= bones - 1)
        out[first_bone_of(bones)] = posed_bone(node, first_bone_of(bones));
}

/* By the proxies of the skins where both have them, and else by capsules. */
static surface_gap estimate_gap(term_list *terms, const posed_frame *node, const limb_link *own, posed_body body,
                                posed_body other) {
    approaches found;
    approaches_start(&found, FAR_M, SOFTNESS_M * body.shape->human_scale);
    for (bone_set left = body.shape->skin && other.shape->skin ? own->bones : 0; left; left &= left - 1) {
        ball_set balls;
        frame_skin_place_balls(&terms->fingers, node, first_bone_of(left), &balls);
        for (bone_set others = own->other_skin; others; others &= others - 1) {
            snw_pose space = other.bones[first_bone_of(others)];
            proxy_approach(&found, &balls, other.shape, first_bone_of(others),
                           snw_make_pose(snw_sub(space.position, node->pelvis), space.rotation));
        }
    }
    surface_gap gap = approaches_gap(&found);
    return gap.distance < FAR_M ? gap : nearest_bones(body, own->bones, other, own->other_bones).gap;
}

static bool joins_skinned_arms(const limb_link *own, const body_shape *body, const body_shape *other) {
    return body->skin && other->skin && own->bones == BONE_BIT(own->bone) && own->other_bones == BONE_BIT(own->other) &&
           chain_of_bone(own->bone) >= FIRST_ARM_CHAIN && chain_of_bone(own->other) >= FIRST_ARM_CHAIN &&
           body->skin->parts[own->bone].balls.block_count && other->skin->parts[own->other].balls.block_count;
}

static surface_gap estimate_along(term_list *terms, const posed_frame *node, const limb_link *own, posed_body other,
                                  snw_vec3 direction) {
    ball_set balls, others;
    frame_skin_place_balls(&terms->fingers, node, own->bone, &balls);
    snw_pose space = other.bones[own->other];
    if (own->on_partner)
        proxy_place_balls(&other.shape->skin->parts[own->other].balls,
                          snw_make_pose(snw_sub(space.position, node->pelvis), space.rotation), &others);
    else
        frame_skin_place_balls(&terms->fingers, node, own->other, &others);
    return proxy_gap_along(&balls, &others, direction, SOFTNESS_M * other.shape->human_scale);
}

/* The gap between the two limbs, given what their planned points make of it. Two limbs that have passed through each
 * other have a gap too, so the measured one counts only as far as they face each other as planned. */
static double measure_gap(term_list *terms, const posed_frame *node, const limb_link *own, double planned,
                          snw_vec3 *normal) {
    const draft *motion = terms->motion;
    snw_pose bones[SNW_BODY_BONE_COUNT];
    place_bones(node, own->bones | (own->on_partner ? 0 : own->other_skin), bones);
    posed_body body = {&motion->body, bones};
    posed_body other = own->on_partner ? posed_performer(&motion->partner->played, node->frame) : body;
    bool is_directed = joins_skinned_arms(own, body.shape, other.shape);
    surface_gap gap =
        is_directed ? estimate_along(terms, node, own, other, *normal) : estimate_gap(terms, node, own, body, other);
    double trust = is_directed ? 1 : smoothstep(-0.1, 0.4, snw_dot(gap.normal, *normal));
    double within =
        skin_margin_of(body.shape, own->bones) + skin_margin_of(other.shape, own->other_bones) + LINK_REACH_M;
    int which = (int)own->other * 2 + own->on_partner;
    if (terms->measured && trust > 0 && gap.distance < within && other.shape->skin) {
        skin_pose *skin = terms_skin(terms, node);
        double by_skin =
            skin_gap_between(skin, own->bones, own->on_partner ? replay_skin(motion->partner, node->frame) : skin,
                             is_directed ? own->other_bones : own->other_skin, max_of(gap.distance, 0) + within,
                             own->weight > EXACT_WEIGHT);
        offsets_add(terms->measured, node->frame, offset_key(OFFSET_LINK, own->bone, which),
                    (by_skin - gap.distance) * (1 - smoothstep(within - LINK_REACH_M / 2, within, gap.distance)));
    }
    gap.distance += terms_offset(terms, node, OFFSET_LINK, own->bone, which, 0);
    *normal = is_directed ? gap.normal : snw_normalize_or(snw_lerp(*normal, gap.normal, trust), *normal);
    return mix(planned, gap.distance, trust);
}

/* A hand reaches a leg by leaning. Any other touch leaves the trunk as it is, since an arm that is held back by the
 * trunk's bulk would only twist that in vain. */
static unknown_set find_idle_unknowns(const limb_link *own) {
    return bone_is_leg(own->bone) || bone_is_leg(own->other) ? TRAVEL_UNKNOWNS : UNKNOWN_BIT(UNKNOWN_HEAD) - 1;
}

static void add_link(term_list *terms, const posed_frame *node, const limb_link *own) {
    snw_pose other = own->on_partner ? performance_bones(&terms->motion->partner->played, node->frame)[own->other]
                                     : posed_bone(node, own->other);
    snw_vec3 point = snw_transform(posed_bone(node, own->bone), own->point);
    snw_vec3 target = snw_transform(other, own->other_point);
    jacobian moves;
    if (own->on_partner)
        jacobian_of_body(node, own->bone, point, &moves);
    else
        jacobian_between(node, own->bone, point, own->other, target, find_idle_unknowns(own), &moves);
    terms_wake(terms, node->node, own->bone);
    if (!own->on_partner)
        terms_wake(terms, node->node, own->other);
    spring pull = terms->link;
    if (own->on_partner && terms->motion->meets_halfway)
        pull.stiffness = FAINTEST_STIFFNESS;
    pull = faded(pull, own->weight);
    snw_vec3 miss = snw_sub(target, point);
    if (own->is_rigid) {
        miss = snw_add(miss, own->direction);
        terms_note_link(terms, node->node, pull, snw_length(miss));
        pull.most_force *= own->on_partner ? 1 : PUSHING_FORCE_RATIO;
        terms_add_rows(terms, node->node, &moves, VEC3_ZERO, miss, pull);
        return;
    }
    snw_vec3 normal = snw_rotate(other.rotation, own->direction);
    spring place = faded((spring){min_of(PLACE_STIFFNESS, pull.stiffness / own->weight), PLACE_FORCE}, own->weight);
    snw_vec3 planned = normal;
    double excess = measure_gap(terms, node, own, own->gap_m - snw_dot(miss, normal), &normal) - own->gap_m;
    terms_note_link(terms, node->node, pull, excess);
    /* The first step on every frame has changed how the skins lie. */
    terms->violations[node->node] |= terms->doubts_offsets && own->weight == 1;
    /* Where touches conflict, a gap is better than a hand in the head. */
    pull.most_force *= excess < 0 ? PUSHING_FORCE_RATIO : 1;
    /* A touch that is fading gives way to one that must hold. */
    pull.most_force *= mix(FADED_FORCE_SHARE, 1, pow(own->weight, FADING_POWER));
    terms_add_row(terms, node->node, &moves, normal, -excess, pull);
    /* Skin is round, so a slide along its tangent opens the gap, which the row above cannot see. The slide is damped by
     * the pull over the skin's radius, or a hand would be thrown from side to side by every step. */
    double per_metre = 1 / terms->motion->body.rig->leg_length_m;
    double stiffness = capped_stiffness(place, snw_length(vec3_reject(miss, planned)) * per_metre);
    double force = min_of(pull.stiffness * max_of(excess, 0) * per_metre, pull.most_force);
    double damping = force / (SKIN_RADIUS_M * terms->motion->body.human_scale * per_metre);
    terms_add_rows(terms, node->node, &moves, planned, snw_scale(miss, stiffness / (stiffness + damping)),
                   (spring){stiffness + damping, INFINITY});
}

void terms_add_links(term_list *terms, const posed_frame *node) {
    for (int next = node->base->last_link; next; next = terms->motion->links[next - 1].next)
        add_link(terms, node, &terms->motion->links[next - 1]);
}
