#include "retarget/clearance.h"

/* Flesh within this angle of the performer's side of a pole is on the right side. */
#define FREE_SIDE_RAD (55 * SNW_DEGREE)
/* A normal with more than this along a pole is off its end, where there are no sides. */
#define PAST_THE_END 0.3
#define PLAINLY_CLEAR_M 0.02
/* The cosine of the steepest slope at which toes are wholly free to bend. */
#define BENDABLE_TOES 0.9
#define SOLE_SLOP_M 0.0003
enum { MOST_SWEEP_STEPS = 6 };

static surface_gap gap_along(const surface *pole, capsule flesh, snw_vec3 normal) {
    double start = snw_dot(snw_sub(flesh.start, pole->core.start), normal) - flesh.radius;
    double end = snw_dot(snw_sub(flesh.end, pole->core.start), normal) - flesh.radius + flesh.taper;
    return (surface_gap){min_of(start, end) - pole->core.radius, normal, start < end ? flesh.start : flesh.end};
}

surface_gap sided_gap(const surface *solid, capsule flesh, capsule own) {
    surface_gap gap = surface_gap_to_capsule(solid, flesh);
    if (solid->kind == SURFACE_FLOOR || (solid->kind != SURFACE_POLE && gap.distance > -flesh.radius))
        return gap;
    snw_vec3 side = surface_gap_to_capsule(solid, own).normal;
    double agreement = snw_dot(side, gap.normal);
    if (solid->kind != SURFACE_POLE) {
        /* Deep in a solid, the nearest way out may be on its far side. */
        gap.normal = agreement < -0.5 ? side : gap.normal;
        return gap;
    }
    if (agreement > cos(FREE_SIDE_RAD) || fabs(snw_dot(side, solid->axis)) > PAST_THE_END ||
        fabs(snw_dot(gap.normal, solid->axis)) > PAST_THE_END)
        return gap;
    /* The normal yields less and less, and not at all at half a turn. A clamp would leap from one edge to the other
     * there, and the limb would be swept through the pole. */
    side = snw_normalize_or(vec3_reject(side, solid->axis), side);
    snw_vec3 across = snw_cross(solid->axis, side);
    double angle = atan2(snw_dot(gap.normal, across), snw_dot(gap.normal, side));
    double yielded = copysign(FREE_SIDE_RAD * (1 - smoothstep(FREE_SIDE_RAD, SNW_PI, fabs(angle))), angle);
    return gap_along(solid, flesh, snw_add_scaled(snw_scale(side, cos(yielded)), across, sin(yielded)));
}

/* Feet meet flat things with their soles, and not with their capsules. */
static void add_sole(term_list *terms, const term_node *node, int side, const surface *solid) {
    const foot_shape *shape = &terms->motion->body.feet[side];
    const end_goal *goal = &node->posed.base->goals[side];
    snw_bone bone = SNW_BONE_LEFT_FOOT + side;
    for (int on_heel = 0; on_heel < 2; on_heel++) {
        if (goal->kind && (goal->on_heel == on_heel || goal->flat > WHOLLY_FLAT))
            continue;
        snw_vec3 point = snw_transform(node->posed.bones[bone], on_heel ? shape->heel : shape->toe);
        surface_gap gap = surface_gap_to_point(solid, point);
        gap.distance += SOLE_SLOP_M - goal->lift_m - (on_heel ? 0 : shape->toe_height);
        terms_add_barrier(terms, node, bone, gap, solid->kind == SURFACE_FLOOR ? terms->ground : terms->clearance);
    }
}

/* Toes that point ahead bend up at the floor. Those that point down or back cannot, and the leg must lift them. */
static void add_toe_tip(term_list *terms, const term_node *node, int side) {
    const foot_shape *shape = &terms->motion->body.feet[side];
    snw_vec3 tip = node->posed.tips[side];
    if (!shape->has_toes || tip.y > BARRIER_REACH_M || node->posed.base->goals[side].kind)
        return;
    snw_vec3 toes = snw_sub(tip, node->posed.bones[SNW_BONE_LEFT_TOES + side].position);
    snw_vec3 ahead = snw_cross(VEC3_UP, snw_rotate(node->posed.bones[SNW_BONE_LEFT_FOOT + side].rotation, VEC3_RIGHT));
    double bendable = snw_length(toes) * smoothstep(0, BENDABLE_TOES, snw_dot(toes, ahead) / snw_length(toes));
    terms_add_barrier(terms, node, SNW_BONE_LEFT_TOES + side, (surface_gap){tip.y + bendable, VEC3_UP, tip},
                      terms->clearance);
}

/* A hand that holds a surface is placed by its palm. */
static bool is_held_to(const term_node *node, snw_bone bone, int surface_index) {
    if (bone < SNW_BONE_LEFT_HAND)
        return false;
    const end_goal *goal = &node->posed.base->goals[chain_of_bone(bone)];
    return goal->kind && goal->surface == surface_index;
}

void clearance_add_floor(term_list *terms, const term_node *node) {
    for (snw_bone bone = 0; bone < SNW_BODY_BONE_COUNT; bone++) {
        const capsule *flesh = &node->capsules[bone];
        if (min_of(flesh->start.y, flesh->end.y) >= flesh->radius + BARRIER_REACH_M || bone_is_foot(bone) ||
            is_held_to(node, bone, FLOOR_SURFACE))
            continue;
        terms_add_barrier(terms, node, bone, (surface_gap){flesh->start.y - flesh->radius, VEC3_UP, flesh->start},
                          terms->clearance);
        terms_add_barrier(terms, node, bone,
                          (surface_gap){flesh->end.y - flesh->radius + flesh->taper, VEC3_UP, flesh->end},
                          terms->clearance);
    }
    for (int side = 0; side < 2; side++) {
        add_sole(terms, node, side, terms->motion->take->surfaces);
        add_toe_tip(terms, node, side);
    }
}

/* A hand, a toe or a head is only an estimate on the performer, and may pass through a pole that its joint clears. The
 * deeper it goes, the more its joint alone tells the side. */
static capsule trusted_part(const surface *solid, snw_bone bone, capsule own) {
    if (solid->kind != SURFACE_POLE || !bone_is_last(bone))
        return own;
    double trust = smoothstep(-own.radius - solid->core.radius / 2, 0, capsule_gap(own, solid->core).distance);
    own.end = snw_lerp(own.start, own.end, trust);
    return own;
}

/* What tells a bone its side. About a grip that is the grip's own, and the arm need only follow its hand. */
static capsule own_capsule(const term_list *terms, const term_node *node, snw_bone bone, const surface *solid) {
    const snw_performance *take = terms->motion->take;
    if (bone >= SNW_BONE_LEFT_LOWER_ARM) {
        const end_goal *goal = &node->posed.base->goals[chain_of_bone(bone)];
        if (goal->hold > 0 && &take->surfaces[goal->surface] == solid && solid->kind == SURFACE_POLE)
            return bone >= SNW_BONE_LEFT_HAND ? capsule_ball(goal->target, 0) : node->capsules[bone];
    }
    return capsule_place(performance_bones(take, node->posed.frame)[bone], take->body.capsules[bone]);
}

static void push_out(term_list *terms, const term_node *node, snw_bone bone, surface_gap gap) {
    gap.distance -= PROP_MARGIN_M;
    terms_add_barrier(terms, node, bone, gap, terms->clearance);
}

/* A capsule that lies along a surface needs both its ends held out, or it would see-saw about its nearest point. */
static void push_ends_out(term_list *terms, const term_node *node, snw_bone bone, const surface *solid,
                          surface_gap nearest) {
    const capsule *flesh = &node->capsules[bone];
    for (int i = 0; i < 2; i++) {
        capsule end = capsule_ball(i ? flesh->end : flesh->start, flesh->radius - i * flesh->taper);
        surface_gap gap = surface_gap_to_capsule(solid, end);
        if (snw_distance(end.start, nearest.point) > flesh->radius && snw_dot(gap.normal, nearest.normal) > 0)
            push_out(terms, node, bone, gap);
    }
}

/* The worst moment between two nodes pushes on both, but for a hand that holds on. */
static void add_sweep(term_list *terms, const term_node *const nodes[2], snw_bone bone, int surface_index,
                      double gap_now) {
    const surface *solid = &terms->motion->take->surfaces[surface_index];
    capsule from = nodes[0]->capsules[bone], to = nodes[1]->capsules[bone];
    double moved = max_of(snw_distance(from.start, to.start), snw_distance(from.end, to.end));
    int steps = (int)min_of(4 * moved / (to.radius + min_of(solid->core.radius, to.radius)) + 1, MOST_SWEEP_STEPS);
    if (steps < 2 || gap_now > moved)
        return;
    capsule own_from = own_capsule(terms, nodes[0], bone, solid), own_to = own_capsule(terms, nodes[1], bone, solid),
            worst_flesh = to;
    surface_gap worst = {.distance = INFINITY};
    for (int step = 1; step < steps; step++) {
        double t = (double)step / steps;
        capsule flesh = capsule_lerp(from, to, t);
        surface_gap gap = sided_gap(solid, flesh, trusted_part(solid, bone, capsule_lerp(own_from, own_to, t)));
        if (gap.distance < worst.distance) {
            worst = gap;
            worst_flesh = flesh;
        }
    }
    double share =
        snw_distance(worst.point, worst_flesh.start) / (snw_distance(worst_flesh.end, worst_flesh.start) + 1e-9);
    for (int i = 0; i < 2; i++) {
        worst.point = snw_lerp(nodes[i]->capsules[bone].start, nodes[i]->capsules[bone].end, share);
        if (!is_held_to(nodes[i], bone, surface_index))
            push_out(terms, nodes[i], bone, worst);
    }
}

/* Most bones are well away from a pole, and where the performer's are. One plane, which faces `side`, then parts both
 * from it. */
static bool is_plainly_clear(const term_list *terms, const term_node *node, const term_node *before, snw_bone bone,
                             const surface *pole, snw_vec3 side) {
    const capsule *flesh = &node->capsules[bone];
    double limit = snw_dot(pole->pose.position, side) + pole->core.radius + flesh->radius + PLAINLY_CLEAR_M;
    double least = min_of(snw_dot(flesh->start, side), snw_dot(flesh->end, side));
    if (before)
        least = min_of(least,
                       min_of(snw_dot(before->capsules[bone].start, side), snw_dot(before->capsules[bone].end, side)));
    return least > limit && snw_dot(performance_bones(terms->motion->take, node->posed.frame)[bone].position, side) >
                                limit - flesh->radius;
}

static void add_prop(term_list *terms, const term_node *node, const term_node *before, int surface_index) {
    const draft *motion = terms->motion;
    const surface *solid = &motion->take->surfaces[surface_index];
    bool is_pole = solid->kind == SURFACE_POLE;
    snw_vec3 side =
        snw_normalize_or(pole_radial(solid, pelvis_of(performance_bones(motion->take, node->posed.frame))), VEC3_ZERO);
    for (snw_bone bone = 0; bone <= (terms->trunk_only ? SNW_BONE_HEAD : SNW_BODY_BONE_COUNT - 1); bone++) {
        if (is_pole && is_plainly_clear(terms, node, before, bone, solid, side))
            continue;
        /* A limb can be far behind a pole and still on the wrong side of it. */
        double range = motion->body.reach[bone] + (is_pole ? 1 : 0.2) * motion->body.rig->leg_length_m;
        if (!surface_is_near(solid, node->posed.bones[bone].position, range))
            continue;
        if (is_held_to(node, bone, surface_index)) {
            if (before && !is_held_to(before, bone, surface_index))
                add_sweep(terms, (const term_node *[]){before, node}, bone, surface_index, 0);
            continue;
        }
        if (bone_is_foot(bone) && (!is_pole || node->posed.base->goals[bone % 2].surface == surface_index)) {
            if (bone <= SNW_BONE_RIGHT_FOOT)
                add_sole(terms, node, (int)bone % 2, solid);
            continue;
        }

        surface_gap gap =
            sided_gap(solid, node->capsules[bone], trusted_part(solid, bone, own_capsule(terms, node, bone, solid)));
        if (gap.distance < PROP_MARGIN_M + BARRIER_REACH_M) {
            push_out(terms, node, bone, gap);
            push_ends_out(terms, node, bone, solid, gap);
        }
        if (before)
            add_sweep(terms, (const term_node *[]){before, node}, bone, surface_index, gap.distance);
    }
}

void clearance_add_props(term_list *terms, const term_node *node, const term_node *before) {
    const snw_performance *take = terms->motion->take;
    const snw_rig_info *rig = terms->motion->body.rig;
    /* A seam that the take leaves open is a cut, with nothing to sweep. */
    if (before && snw_distance(before->posed.pelvis, node->posed.pelvis) > rig->leg_length_m / 2)
        before = NULL;
    for (int i = 0; i < take->surface_count; i++)
        if (take->surfaces[i].kind != SURFACE_FLOOR &&
            surface_is_near(&take->surfaces[i], node->posed.pelvis, rig->stature_m + rig->arm_length_m))
            add_prop(terms, node, before, i);
}
