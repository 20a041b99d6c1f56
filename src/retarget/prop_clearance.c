/* Whole capsules keep out of the props, between nodes too, and on the performer's side of poles. */
#include "retarget/clearance.h"

/* A capsule within this angle of the performer's side of a pole is on the right side. */
#define FREE_SIDE_RAD (55 * SNW_DEGREE)
/* A hand that misses its grip by this much is kept clear like any other. */
#define SHORT_OF_GRIP_M 0.015
/* How much more upward the performer's way out of a prop must be, to replace the nearest. */
#define OVER_A_STEP 0.4
#define POLE_CUSHION_M 0.02
#define POLE_SKIN_FORCE 60.0
#define SKIN_SLOP_M 0.003
#define ABOVE_COSINE 0.8
/* The bones whose side of a pole may be planned. An upper arm follows its shoulder. */
#define SIDED_BONES (LEG_BONE_SET | BOTH_SIDES(LOWER_ARM) | BOTH_SIDES(HAND))
enum { MOST_SWEEP_STEPS = 6 };

static surface_gap gap_along(const surface *pole, capsule volume, snw_vec3 normal) {
    double start = snw_dot(snw_sub(volume.start, pole->core.start), normal) - volume.radius;
    double end = snw_dot(snw_sub(volume.end, pole->core.start), normal) - volume.radius + volume.taper;
    return (surface_gap){min_of(start, end) - pole->core.radius, normal, start < end ? volume.start : volume.end};
}

surface_gap sided_gap(const surface *solid, capsule volume, capsule own) {
    surface_gap gap = surface_gap_to_capsule(solid, volume);
    if (solid->kind == SURFACE_FLOOR || (solid->kind != SURFACE_POLE && gap.distance > -volume.radius))
        return gap;
    snw_vec3 side = surface_gap_to_capsule(solid, own).normal;
    double agreement = snw_dot(side, gap.normal);
    if (solid->kind != SURFACE_POLE) {
        /* Deep in a solid, the nearest way out may be on its far side. */
        gap.normal = agreement < -0.5 ? side : gap.normal;
        return gap;
    }
    if (agreement > cos(FREE_SIDE_RAD) || pole_is_passed(solid, side) || pole_is_passed(solid, gap.normal))
        return gap;
    /* The normal yields less and less, and not at all at half a turn. A clamp would leap from one edge to the other
     * there, and the limb would be swept through the pole. */
    side = snw_normalize_or(vec3_reject(side, solid->axis), side);
    snw_vec3 across = snw_cross(solid->axis, side);
    double angle = atan2(snw_dot(gap.normal, across), snw_dot(gap.normal, side));
    double yielded = copysign(FREE_SIDE_RAD * (1 - smoothstep(FREE_SIDE_RAD, SNW_PI, fabs(angle))), angle);
    return gap_along(solid, volume, snw_add_scaled(snw_scale(side, cos(yielded)), across, sin(yielded)));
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

static bool has_planned_side(const posed_frame *node, snw_bone bone, const surface *solid) {
    return (bone_is_in(bone, SIDED_BONES)) &&
           &node->batch->motion->take->surfaces[node->base->sides[chain_of_bone(bone)].pole] == solid &&
           solid->kind == SURFACE_POLE;
}

capsule own_capsule(const term_list *terms, const posed_frame *node, snw_bone bone, const surface *solid) {
    const snw_performance *take = terms->motion->take;
    const snw_pose *own = &performance_bones(take, node->frame)[bone];
    if (!has_planned_side(node, bone, solid))
        return trusted_part(solid, bone, capsule_place(*own, take->body.capsules[bone]));
    const planned_side *planned = &node->base->sides[chain_of_bone(bone)];
    if (bone == SNW_BONE_LEFT_LOWER_ARM || bone == SNW_BONE_RIGHT_LOWER_ARM)
        return (capsule){own->position,
                         plan_wrist_at_pole(terms->motion, node->frame, side_of_bone(bone), planned->pole), 0, 0};
    snw_vec3 side = {planned->direction[0], planned->direction[1], planned->direction[2]};
    return capsule_ball(snw_add(pole_axis_point(solid, pole_level(solid, own->position)), side), 0);
}

static void push_out(term_list *terms, const posed_frame *node, snw_bone bone, surface_gap gap) {
    gap.distance -= PROP_MARGIN_M;
    terms_add_barrier(terms, node, bone, gap, terms->clearance);
}

/* A capsule that lies along a surface needs both its ends held out, or it would see-saw about its nearest point. */
static void push_ends_out(term_list *terms, const posed_frame *node, snw_bone bone, const surface *solid,
                          surface_gap nearest, double offset_m) {
    capsule whole = posed_capsule(node, bone), *volume = &whole;
    for (int i = 0; i < 2; i++) {
        capsule end = capsule_ball(i ? volume->end : volume->start, volume->radius - i * volume->taper);
        surface_gap gap = surface_gap_to_capsule(solid, end);
        gap.distance += offset_m;
        if (snw_distance(end.start, nearest.point) > volume->radius && snw_dot(gap.normal, nearest.normal) > 0)
            push_out(terms, node, bone, gap);
    }
}

/* The worst moment between two nodes pushes on both, but for a hand that holds on. */
static void add_sweep(term_list *terms, const posed_frame *const nodes[2], snw_bone bone, int surface_index,
                      double gap_now, double offset_m) {
    const surface *solid = &terms->motion->take->surfaces[surface_index];
    if (solid->path)
        return;
    capsule from = posed_capsule(nodes[0], bone), to = posed_capsule(nodes[1], bone);
    double moved = max_of(snw_distance(from.start, to.start), snw_distance(from.end, to.end));
    int steps = (int)min_of(4 * moved / (to.radius + min_of(solid->core.radius, to.radius)) + 1, MOST_SWEEP_STEPS);
    if (steps < 2 || gap_now > moved)
        return;
    capsule own_from = own_capsule(terms, nodes[0], bone, solid), own_to = own_capsule(terms, nodes[1], bone, solid),
            worst_volume = to;
    surface_gap worst = {.distance = INFINITY};
    for (int step = 1; step < steps; step++) {
        double t = (double)step / steps;
        capsule volume = capsule_lerp(from, to, t);
        surface_gap gap = sided_gap(solid, volume, capsule_lerp(own_from, own_to, t));
        if (gap.distance < worst.distance) {
            worst = gap;
            worst_volume = volume;
        }
    }
    double share =
        snw_distance(worst.point, worst_volume.start) / (snw_distance(worst_volume.end, worst_volume.start) + 1e-9);
    worst.distance += offset_m;
    for (int i = 0; i < 2; i++) {
        worst.point = i ? snw_lerp(to.start, to.end, share) : snw_lerp(from.start, from.end, share);
        if (!is_held_to(nodes[i], bone, surface_index))
            push_out(terms, nodes[i], bone, worst);
    }
}

/* The node one earlier, unless a seam that the take leaves open cuts between them. */
static const posed_frame *node_before(const posed_frame *node, const posed_batch *earlier) {
    const posed_frame *before = node->lane ? node - 1 : earlier ? &earlier->frames[LANE_COUNT - 1] : NULL;
    bool follows = before && before->node + 1 == node->node &&
                   snw_distance(before->pelvis, node->pelvis) <= node->batch->motion->body.rig->leg_length_m / 2;
    return follows ? before : NULL;
}

/* A foot that is inside something leaves it the way that the performer's lies: over a step, and not back out of it. */
static surface_gap foot_gap(const surface *solid, snw_vec3 point, snw_vec3 own) {
    surface_gap gap = surface_gap_to_point(solid, point), side = surface_gap_to_point(solid, own);
    if (gap.distance >= 0 || side.normal.y < gap.normal.y + OVER_A_STEP)
        return gap;
    return (surface_gap){side.distance + snw_dot(snw_sub(point, own), side.normal), side.normal, point};
}

/* Feet meet flat things with their soles, and an edge may come between heel and toe. */
static void add_foot(term_list *terms, const posed_frame *node, int side, const surface *solid, int surface_index) {
    const snw_performance *take = terms->motion->take;
    const foot_shape *foot = &terms->motion->body.feet[side];
    const end_goal *goal = &node->base->goals[side];
    const body_frame *own = performance_frame(take, node->frame);
    snw_vec3 heel = posed_point(node, &node->batch->heels[side]), toe = posed_point(node, &node->batch->ends[side]);
    surface_gap front = foot_gap(solid, toe, own->ends[side]);
    front.distance -= foot->toe_height;
    clearance_add_sole(terms, node, side, front, foot_gap(solid, heel, own->heels[side]), terms->clearance);
    if (goal->kind && goal->surface == surface_index)
        return;
    surface_gap gap = surface_gap_to_capsule(solid, sole_between(foot, heel, toe));
    if (min_of(snw_distance(gap.point, heel), snw_distance(gap.point, toe)) > BARRIER_REACH_M)
        terms_add_barrier(terms, node, leg_bone(side, LINK_END), gap, terms->clearance);
    snw_bone toes = leg_bone(side, LINK_TIP);
    if (foot->has_toes)
        terms_add_barrier(terms, node, toes,
                          foot_gap(solid, snw_transform(posed_bone(node, toes), foot->tip), own->ends[side]),
                          terms->clearance);
}

static void measure_bone(term_list *terms, const posed_frame *node, snw_bone bone, const surface *solid,
                         int surface_index, double by_capsule) {
    /* Where the capsule is in the prop, the skin may be as far out of it. */
    double within = terms_skin_reach(terms) + max_of(-by_capsule, 0);
    double by_skin = skin_gap_to_surface(terms_skin(terms, node), bone, solid, within).distance;
    if (by_skin < terms_skin_reach(terms) && solid->kind >= SURFACE_BOX && !bone_is_last(bone))
        by_skin = skin_gap_to_edges(terms_skin(terms, node), bone, solid, by_skin);
    /* A pole could slip between a skin's probes, so the capsule keeps out of it too. */
    terms_note_skin(terms, node, offset_key(OFFSET_PROP, bone, surface_index),
                    solid->kind == SURFACE_POLE ? min_of(by_skin, by_capsule) : by_skin, by_capsule);
}

/* For what the offsets miss between their samples, such as a hand that sweeps past. */
static void push_skin_out(term_list *terms, const posed_frame *node, snw_bone bone, const surface *solid,
                          snw_vec3 way_out) {
    surface_gap gap = skin_gap_to_surface(terms_skin(terms, node), bone, solid, BARRIER_REACH_M - SKIN_SLOP_M);
    if (gap.distance >= BARRIER_REACH_M - SKIN_SLOP_M)
        return;
    /* Skin that is past the middle of something thin leaves it the way that its bone does. */
    double lost = 1 - smoothstep(-0.3, 0.5, snw_dot(gap.normal, way_out));
    gap.normal = snw_normalize_or(snw_add_scaled(gap.normal, way_out, 2 * lost), way_out);
    gap.distance += SKIN_SLOP_M;
    terms_add_barrier(terms, node, bone, gap, terms->clearance);
}

/* A thumb that meets a pole only slides along it when pushed by an offset, and meets it a moment later. So a hand's
 * skin is measured at every step, and leaves the way that its capsule does, from a cushion. */
static void cushion_hand(term_list *terms, const posed_frame *node, snw_bone bone, const surface *pole,
                         surface_gap gap) {
    double cushion = POLE_CUSHION_M * terms->motion->body.size;
    gap.distance = skin_gap_to_surface(terms_skin(terms, node), bone, pole, cushion).distance;
    if (gap.distance >= cushion)
        return;
    spring push = {terms->clearance.stiffness, POLE_SKIN_FORCE};
    double distance = cushion_push(terms, cushion, gap.distance, &push);
    terms_add_push(terms, node, bone, gap.point, gap.normal, distance, push);
}

static void add_bone(term_list *terms, const posed_frame *node, const posed_batch *earlier, snw_bone bone,
                     int surface_index) {
    const draft *motion = terms->motion;
    surface moved;
    const surface *solid =
        performance_surface(motion->take, &motion->take->surfaces[surface_index], node->frame, &moved);
    bool is_pole = solid->kind == SURFACE_POLE;
    /* A limb can be far behind a pole and still on the wrong side of it. */
    double margin = skin_margin_of(&motion->body, BONE_BIT(bone));
    double range = motion->body.reach[bone] + margin + (is_pole ? 1 : 0.2) * motion->body.rig->leg_length_m;
    if (bone == SNW_BONE_LEFT_FOOT || bone == SNW_BONE_RIGHT_FOOT)
        range += motion->body.reach[next_in_chain(bone)];
    if (!surface_is_near(solid, posed_point(node, &node->batch->bones[bone].position), range))
        return;
    if (sits_by_skin(node, bone) && !terms->sparse.count)
        return;
    const posed_frame *before = node_before(node, earlier);
    if (is_held_to(node, bone, surface_index)) {
        if (before && !is_held_to(before, bone, surface_index))
            add_sweep(terms, (const posed_frame *[]){before, node}, bone, surface_index, 0, 0);
        snw_vec3 palm;
        if (!is_pole || snw_length(terms_goal_miss(node, chain_of_bone(bone), &palm)) < SHORT_OF_GRIP_M)
            return;
    }
    if (bone_is_foot(bone) && (!is_pole || node->base->goals[side_of_bone(bone)].surface == surface_index)) {
        if (link_of_bone(bone) == LINK_END)
            add_foot(terms, node, side_of_bone(bone), solid, surface_index);
        if (!motion->body.skin || node->base->goals[side_of_bone(bone)].surface == surface_index)
            return;
    }
    capsule volume = posed_capsule(node, bone);
    surface_gap gap = sided_gap(solid, volume, own_capsule(terms, node, bone, solid));
    bool by_skin = motion->body.skin && gap.distance < margin + terms_skin_reach(terms) &&
                   (!is_buried(solid, volume, gap) || sits_by_skin(node, bone)) &&
                   !is_held_to(node, bone, surface_index);
    bool is_cushioned = is_pole && bone_is_hand(bone);
    if (terms->measured) {
        if (by_skin && !is_cushioned)
            measure_bone(terms, node, bone, solid, surface_index, gap.distance);
        return;
    }
    if (by_skin && is_cushioned)
        cushion_hand(terms, node, bone, solid, gap);
    if (by_skin && terms->dense.count)
        push_skin_out(terms, node, bone, solid, gap.normal);
    bool by_sole = bone_is_foot(bone) && !is_pole;
    double offset = terms_offset(terms, node, OFFSET_PROP, bone, surface_index, by_sole ? INFINITY : 0);
    gap.distance += offset;
    if (gap.distance < PROP_MARGIN_M + BARRIER_REACH_M) {
        push_out(terms, node, bone, gap);
        push_ends_out(terms, node, bone, solid, gap, offset);
    }
    if (before && !by_sole)
        add_sweep(terms, (const posed_frame *[]){before, node}, bone, surface_index, gap.distance, offset);
}

/* A batch as seen along a pole, with that at the origin. */
typedef struct pole_view {
    const surface *pole;
    const posed_batch *batch, *earlier;
    lanes_vec3 pelvis, earlier_pelvis;
    const snw_pose *own_bones[LANE_COUNT];
} pole_view;

static pole_view view_along(const surface *pole, const posed_batch *batch, const posed_batch *earlier) {
    pole_view view = {.pole = pole, .batch = batch, .earlier = earlier ? earlier : batch};
    for (int lane = 0; lane < LANE_COUNT; lane++) {
        set_lane(&view.pelvis, lane, snw_sub(batch->frames[lane].pelvis, pole->pose.position));
        set_lane(&view.earlier_pelvis, lane, snw_sub(view.earlier->frames[lane].pelvis, pole->pose.position));
        view.own_bones[lane] = performance_bones(batch->motion->take, batch->frames[lane].frame);
    }
    return view;
}

/* How far along `direction` a point of the node before lies. */
LANES_INLINE lanes reach_before(const pole_view *view, lanes_vec3 earlier, lanes_vec3 now, lanes_vec3 direction) {
    earlier = lanes_add(earlier, view->earlier_pelvis);
    now = lanes_add(now, view->pelvis);
    lanes_vec3 before = {lanes_before(earlier.x, now.x), lanes_before(earlier.y, now.y),
                         lanes_before(earlier.z, now.z)};
    return lanes_dot(before, direction);
}

/* Most bones are on the performer's side of a pole, and one plane parts their whole sweep from it. */
static lanes_mask is_plainly_clear(const pole_view *view, snw_bone bone) {
    const draft *motion = view->batch->motion;
    const lanes_segment *now = &view->batch->capsules[bone], *earlier = &view->earlier->capsules[bone];
    const capsule *own_shape = &motion->take->body.capsules[bone];
    lanes_pose own = lanes_gather_pose(view->own_bones, bone, view->pole->pose.position);
    lanes_vec3 own_side = lanes_nearest_to_axis(view->pole->axis, lanes_transform(own, own_shape->start),
                                                lanes_transform(own, own_shape->end));
    lanes_vec3 side =
        lanes_nearest_to_axis(view->pole->axis, lanes_add(now->start, view->pelvis), lanes_add(now->end, view->pelvis));
    lanes distance = lanes_sqrt(lanes_dot(side, side)), own_distance = lanes_sqrt(lanes_dot(own_side, own_side));
    double radius = view->pole->core.radius;
    float least = (float)(radius + motion->body.capsules[bone].radius + skin_margin_of(&motion->body, BONE_BIT(bone)) +
                          PROP_MARGIN_M + BARRIER_REACH_M);
    lanes before = lanes_min(reach_before(view, earlier->start, now->start, side),
                             reach_before(view, earlier->end, now->end, side));
    return (distance > least) & (before > least * distance) & (own_distance > (float)(radius + own_shape->radius)) &
           (lanes_dot(side, own_side) > (float)cos(FREE_SIDE_RAD) * distance * own_distance);
}

/* The path moves the trunk as one piece, so only its deepest bone pushes. Two pushes of unequal depth and nearly one
 * direction could both be met exactly only by a long slide to the side. */
static void add_trunk(term_list *terms, const posed_batch *batch, const surface *solid, unsigned near) {
    pole_view view = view_along(solid, batch, NULL);
    unsigned doubtful = solid->kind == SURFACE_POLE ? 0 : near;
    for (snw_bone bone = 0; bone <= SNW_BONE_HEAD && doubtful != near; bone++)
        doubtful |= near & ~lanes_where(is_plainly_clear(&view, bone));
    for (; doubtful; doubtful &= doubtful - 1) {
        const posed_frame *node = &batch->frames[__builtin_ctz(doubtful)];
        surface_gap deepest = {.distance = INFINITY};
        surface moved;
        const surface *now = performance_surface(terms->motion->take, solid, node->frame, &moved);
        for (snw_bone bone = 0; bone <= SNW_BONE_HEAD; bone++) {
            capsule own = own_capsule(terms, node, bone, now);
            surface_gap gap = sided_gap(now, posed_capsule(node, bone), own);
            /* What the performer is above, such as a seat, is no reason to go round. */
            if (gap.distance < deepest.distance &&
                (now->kind == SURFACE_POLE || gap.distance > BARRIER_REACH_M + PROP_MARGIN_M ||
                 surface_gap_to_capsule(now, own).normal.y < ABOVE_COSINE))
                deepest = gap;
        }
        push_out(terms, node, SNW_BONE_HIPS, deepest);
    }
}

static void add_prop(term_list *terms, const posed_batch *batch, const posed_batch *earlier, int surface_index,
                     unsigned near) {
    const surface *solid = &terms->motion->take->surfaces[surface_index];
    pole_view view = view_along(solid, batch, earlier);
    unsigned planned[CHAIN_COUNT] = {0};
    for (int lane = 0; lane < batch->count; lane++)
        for (int chain = 0; chain < CHAIN_COUNT; chain++)
            planned[chain] |= (unsigned)(batch->frames[lane].base->sides[chain].pole == surface_index) << lane;
    for (snw_bone bone = 0; bone < SNW_BODY_BONE_COUNT; bone++) {
        unsigned doubtful = solid->kind == SURFACE_POLE ? near & ~lanes_where(is_plainly_clear(&view, bone)) : near;
        if (bone_is_in(bone, SIDED_BONES))
            doubtful |= near & planned[chain_of_bone(bone)];
        for (; doubtful; doubtful &= doubtful - 1)
            add_bone(terms, &batch->frames[__builtin_ctz(doubtful)], earlier, bone, surface_index);
    }
}

void clearance_add_props(term_list *terms, const posed_batch *batch, const posed_batch *earlier) {
    const snw_performance *take = terms->motion->take;
    double range = terms->motion->body.rig->stature_m + terms->motion->body.rig->arm_length_m;
    for (int i = 0; i < take->surface_count; i++) {
        unsigned near = 0;
        for (int lane = 0; take->surfaces[i].kind != SURFACE_FLOOR && lane < batch->count; lane++)
            near |= (unsigned)surface_is_near(&take->surfaces[i], batch->frames[lane].pelvis, range) << lane;
        if (near && terms->trunk_only)
            add_trunk(terms, batch, &take->surfaces[i], near);
        else if (near)
            add_prop(terms, batch, earlier, i, near);
    }
}
