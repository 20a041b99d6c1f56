#include "retarget/posing.h"

#include <assert.h>

/* The sine of the bend below which a limb's hinge is the rig's own rather than the plane that it is seen to bend in. */
#define SEEN_HINGE_SINE 0.3f
/* An outline may miss the lowest point of a foot that is not level by about this, and a giant's by more. */
#define ROLLING_AIR_M 0.003
#define GIANT_SCALE 1.25
#define TOE_SLOP_M 0.0005f
enum { MOST_TOE_STEPS = 8 };

bool posing_add(posed_batch *batch, int node, int frame, const correction *own) {
    assert(batch->count < LANE_COUNT);
    const draft_frame *base = draft_at(batch->motion, frame);
    const float *travel = own->of + UNKNOWN_TRAVEL;
    snw_vec3 pelvis =
        snw_add_scaled(base->pelvis, snw_v3(travel[0], travel[1], travel[2]), batch->motion->body.rig->leg_length_m);
    batch->frames[batch->count] = (posed_frame){batch, base, own->of, batch->count, frame, node, pelvis};
    return ++batch->count == LANE_COUNT;
}

/* Starts each bone at the draft's rotation. */
static void gather(posed_batch *batch, lanes unknowns[UNKNOWN_VECTORS * LANE_COUNT], lanes holds[CHAIN_COUNT]) {
    narrow_quad values[LANE_COUNT];
    for (int lane = 0; lane < LANE_COUNT; lane++) {
        if (lane >= batch->count)
            batch->frames[lane] = batch->frames[0];
        batch->pelvis_heights[lane] = (float)batch->frames[lane].pelvis.y;
        for (int chain = 0; chain < CHAIN_COUNT; chain++)
            holds[chain][lane] = batch->frames[lane].base->goals[chain].hold;
    }
    for (int bone = 0; bone < SNW_BODY_BONE_COUNT; bone++) {
#pragma GCC unroll 8
        for (int lane = 0; lane < LANE_COUNT; lane++)
            values[lane] = narrow_quat(&batch->frames[lane].base->rotations[bone]);
        batch->bones[bone].rotation = lanes_transpose(values);
    }
    for (int first = 0; first < UNKNOWN_COUNT; first += 4) {
#pragma GCC unroll 8
        for (int lane = 0; lane < LANE_COUNT; lane++)
            values[lane] = *(const narrow_quad *)(batch->frames[lane].unknowns + first);
        lanes_quat four = lanes_transpose(values);
        unknowns[first] = four.axis.x;
        unknowns[first + 1] = four.axis.y;
        unknowns[first + 2] = four.axis.z;
        unknowns[first + 3] = four.w;
    }
}

/* Close to the rotation with this vector, and free of trigonometry. */
LANES_INLINE lanes_quat cayley(lanes_vec3 v) {
    return lanes_quat_normalize((lanes_quat){v, lanes_of(2)});
}

/* The vector made of three unknowns on their axes. Fills their spins. */
static lanes_vec3 combine(const lanes_vec3 axes[3], const lanes *unknowns, lanes_vec3 spins[3]) {
    lanes_vec3 v = lanes_scale(axes[0], unknowns[0]);
    v = lanes_add_scaled(lanes_add_scaled(v, axes[1], unknowns[1]), axes[2], unknowns[2]);
    lanes shrink = 4 / (4 + lanes_dot(v, v));
    for (int i = 0; i < 3; i++)
        spins[i] = lanes_scale(lanes_add_scaled(axes[i], lanes_cross(v, axes[i]), lanes_of(0.5)), shrink);
    return v;
}

LANES_INLINE void turn(posed_batch *batch, snw_bone bone, lanes_quat by) {
    batch->bones[bone].rotation = lanes_quat_mul(by, batch->bones[bone].rotation);
}

static void pose_trunk(posed_batch *batch, const lanes *unknowns) {
    lanes_quat hips = batch->bones[SNW_BONE_HIPS].rotation;
    lanes_vec3 axes[3] = {lanes_rotate(hips, VEC3_RIGHT), lanes_rotate(hips, VEC3_UP)};
    axes[2] = lanes_cross(axes[0], axes[1]);
    lanes_vec3 pelvis = combine(axes, unknowns + UNKNOWN_PELVIS, batch->spins + UNKNOWN_PELVIS);
    lanes_vec3 onward = lanes_sub(combine(axes, unknowns + UNKNOWN_CHEST, batch->spins + UNKNOWN_CHEST), pelvis);
    lanes_vec3 nod = combine(axes, unknowns + UNKNOWN_HEAD, batch->spins + UNKNOWN_HEAD);
    for (bone_set left = AXIAL_BONE_SET | BOTH_SIDES(SHOULDER); left; left &= left - 1) {
        snw_bone bone = first_bone_of(left);
        turn(batch, bone, cayley(lanes_add_scaled(pelvis, onward, lanes_of(batch->motion->chest_shares[bone]))));
    }
    for (snw_bone bone = SNW_BONE_NECK; bone <= SNW_BONE_HEAD && lanes_where(lanes_dot(nod, nod) > 0); bone++)
        turn(batch, bone, cayley(lanes_scale(nod, lanes_of(draft_head_share(batch->motion, bone)))));
}

/* The drafted limb's hinge, the axis square to that and to the limb, and the line from its root to its end. */
static void find_limb_axes(posed_batch *batch, int chain, lanes_vec3 axes[3]) {
    snw_bone first = chain_bone(chain, LINK_UPPER), second = chain_bone(chain, LINK_LOWER);
    snw_vec3 to_middle = batch->motion->offsets[second], to_end = batch->motion->offsets[chain_bone(chain, LINK_END)];
    lanes_vec3 upper = lanes_rotate(batch->bones[first].rotation, to_middle);
    lanes_vec3 lower = lanes_rotate(batch->bones[second].rotation, to_end);
    lanes_vec3 own = lanes_rotate(batch->bones[first].rotation, chain_hinge(chain)), seen = lanes_cross(upper, lower);
    lanes agreement = lanes_dot(seen, own) / (lanes_sqrt(lanes_dot(seen, seen)) + 1e-12f);
    lanes lengths = lanes_of(sqrt(snw_dot(to_middle, to_middle) * snw_dot(to_end, to_end)));
    lanes_vec3 hinge = lanes_add_scaled(lanes_scale(own, SEEN_HINGE_SINE * lengths), seen, agreement);
    axes[2] = lanes_normalize_or(lanes_add(upper, lower), lanes_vec3_of(VEC3_UP));
    axes[0] = lanes_normalize_or(lanes_add_scaled(hinge, axes[2], -lanes_dot(hinge, axes[2])), own);
    axes[1] = lanes_cross(axes[2], axes[0]);
    lanes bend = lanes_atan2(lanes_dot(seen, axes[0]), lanes_dot(upper, lower));
    batch->drafted_bends[chain] = lanes_select(bend < (float)(-SNW_PI / 2), bend + (float)(2 * SNW_PI), bend);
}

/* A share of a turn under half a circle. */
LANES_INLINE lanes_quat part_of(lanes_quat q, lanes share) {
    return lanes_quat_normalize((lanes_quat){lanes_scale(q.axis, share), 1 + (q.w - 1) * share});
}

static void pose_limb(posed_batch *batch, int chain, const lanes *unknowns, lanes hold) {
    lanes_vec3 axes[3], *spins = batch->spins + limb_unknown(chain, 0);
    find_limb_axes(batch, chain, axes);
    lanes bend = unknowns[LIMB_BEND];
    /* A bulky body holds its arms far out. About the arm's own axes, that would shake with every twitch of the elbow.
     */
    lanes_vec3 chest[3] = {lanes_rotate(batch->bones[SNW_BONE_UPPER_CHEST].rotation, VEC3_RIGHT),
                           lanes_rotate(batch->bones[SNW_BONE_UPPER_CHEST].rotation, VEC3_UP)};
    chest[2] = lanes_cross(chest[0], chest[1]);
    lanes_quat swing = cayley(combine(chain >= FIRST_ARM_CHAIN ? chest : axes, unknowns, spins)),
               half_bend = cayley(lanes_scale(axes[0], bend / 2));
    lanes_quat lower = lanes_quat_mul(swing, half_bend);
    lanes_vec3 twice = lanes_cross(swing.axis, lanes_add(axes[0], axes[0]));
    lanes_vec3 swung_hinge = lanes_add(lanes_add_scaled(axes[0], twice, swing.w), lanes_cross(swing.axis, twice));
    spins[LIMB_BEND] = lanes_scale(swung_hinge, 8 / (16 + bend * bend));
    half_bend.axis = lanes_scale(half_bend.axis, lanes_of(-1));
    turn(batch, chain_bone(chain, LINK_UPPER), lanes_quat_mul(swing, half_bend));
    turn(batch, chain_bone(chain, LINK_LOWER), lower);
    snw_bone end = chain_bone(chain, LINK_END);
    if (chain >= FIRST_ARM_CHAIN) {
        snw_bone shoulder = batch->motion->parents[chain_bone(chain, LINK_UPPER)];
        turn(batch, end, part_of(lower, 1 - hold));
        spins[LIMB_SHOULDER] = lanes_rotate(batch->bones[SNW_BONE_UPPER_CHEST].rotation,
                                            batch->motion->body.rig->bones[shoulder].joint < 0 ? VEC3_ZERO : VEC3_UP);
        if (lanes_where(unknowns[LIMB_SHOULDER] != 0))
            turn(batch, shoulder, cayley(lanes_scale(spins[LIMB_SHOULDER], unknowns[LIMB_SHOULDER])));
        return;
    }
    spins[LIMB_END_PITCH] = lanes_rotate(batch->bones[end].rotation, VEC3_RIGHT);
    lanes_quat pitch = cayley(lanes_scale(spins[LIMB_END_PITCH], unknowns[LIMB_END_PITCH]));
    turn(batch, end, pitch);
    turn(batch, leg_bone(chain, LINK_TIP), batch->motion->body.feet[chain].has_toes ? part_of(pitch, 1 - hold) : pitch);
}

static sole_end lowest_of(const posed_batch *batch, int side, outline_kind kind) {
    const sole_outline *outline = &batch->motion->body.skin->soles[side][kind];
    lanes rows[SOLE_BONES][4];
    sole_end lowest = {lanes_of(INFINITY), {0}};
    for (int link = 0; link < SOLE_BONES; link++) {
        const lanes_pose *pose = &batch->bones[chain_bone(side, link + 1)];
        lanes_vec3 axis = pose->rotation.axis;
        rows[link][0] = 2 * (axis.x * axis.y + axis.z * pose->rotation.w);
        rows[link][1] = 1 - 2 * (axis.x * axis.x + axis.z * axis.z);
        rows[link][2] = 2 * (axis.y * axis.z - axis.x * pose->rotation.w);
        rows[link][3] = pose->position.y;
    }
    for (int i = 0; i < outline->count; i++) {
        lanes height = lanes_of(0);
#pragma GCC unroll 3
        for (int link = 0; link < SOLE_BONES; link++) {
            const float *own = outline->points[i][link];
            height +=
                (rows[link][0] * own[0] + rows[link][1] * own[1]) + (rows[link][2] * own[2] + rows[link][3] * own[3]);
        }
        lowest.indices =
            (lanes_mask)lanes_select(height < lowest.heights, (lanes)((lanes_mask){0} + i), (lanes)lowest.indices);
        lowest.heights = lanes_min(height, lowest.heights);
    }
    lanes level = lanes_share((rows[1][1] - 0.8f) / 0.18f);
    lowest.heights -= (float)(ROLLING_AIR_M * snw_clamp(batch->motion->body.human_scale / GIANT_SCALE, 1, 2)) *
                      (1 - level * level * (3 - 2 * level));
    return lowest;
}

/* Bends the toes up, just far enough for their tip to clear the ground. */
static bool lift_toes(lanes_pose *toes, lanes_vec3 tip, lanes pelvis_height) {
    lanes height = lanes_max(toes->position.y + pelvis_height, lanes_of(0));
    lanes_mask sunk = height + tip.y < 0;
    if (!lanes_where(sunk))
        return false;
    lanes per_length = 1 / lanes_sqrt(lanes_dot(tip, tip)), sine = -lanes_share(height * per_length);
    lanes_vec3 ahead = lanes_normalize_or((lanes_vec3){tip.x, lanes_of(0), tip.z}, lanes_vec3_of(VEC3_FORWARD));
    lanes_vec3 from = lanes_scale(tip, per_length), to = lanes_scale(ahead, lanes_sqrt(1 - sine * sine));
    to.y = sine;
    lanes_quat lift = {lanes_scale(lanes_cross(from, to), lanes_select(sunk, lanes_of(1), lanes_of(0))),
                       lanes_select(sunk, 1 + lanes_dot(from, to), lanes_of(1))};
    toes->rotation = lanes_quat_mul(lanes_quat_normalize(lift), toes->rotation);
    return true;
}

/* With a skin, the front of a foot is as low as it would be with its toes laid flat. The toes then bend as much of the
 * way to flat as takes them out of the ground, which a few secant steps on the drop of their tip find. */
static void clear_skinned_toes(posed_batch *batch, int side, lanes_vec3 tip, lanes over_ground) {
    const foot_shape *foot = &batch->motion->body.feet[side];
    lanes_pose *toes = &batch->bones[chain_bone(side, LINK_TIP)];
    lanes_quat unbent = toes->rotation;
    sole_end *front = &batch->soles[side][0];
    *front = lowest_of(batch, side, OUTLINE_FRONT);
    lanes low = front->heights, low_drop = -tip.y, high_drop = lanes_of(-foot->tip.y);
    batch->tips[side].y = lanes_min(batch->tips[side].y, low);
    if (!foot->has_toes || !lift_toes(toes, tip, high_drop - toes->position.y))
        return;
    *front = lowest_of(batch, side, OUTLINE_FRONT);
    lanes wanted = lanes_min(-over_ground, front->heights), drop = low_drop;
    lanes lacking = wanted - low, spare = front->heights - wanted;
    lanes_mask is_open = lacking > 0;
    toes->rotation = unbent;
    for (int step = 0; step < MOST_TOE_STEPS && lanes_where(is_open); step++) {
        drop =
            lanes_select(is_open, low_drop + (high_drop - low_drop) * lacking / (lacking + spare + TOE_SLOP_M), drop);
        toes->rotation = unbent;
        lift_toes(toes, tip, drop - toes->position.y);
        lanes error = lowest_of(batch, side, OUTLINE_FRONT).heights - wanted;
        is_open &= lanes_abs(error) > TOE_SLOP_M;
        /* The end that stays counts for less each time, or a curve would be closed in on from one side only. */
        lacking = lanes_select(error < 0, -error, lacking * 0.7f);
        spare = lanes_select(error < 0, spare * 0.7f, error);
        low_drop = lanes_select(error < 0, drop, low_drop);
        high_drop = lanes_select(error < 0, high_drop, drop);
    }
}

static void clear_toes(posed_batch *batch, int side, lanes_vec3 tip) {
    lanes over_ground = batch->pelvis_heights;
    for (int lane = 0; lane < LANE_COUNT; lane++)
        over_ground[lane] -= batch->frames[lane].base->goals[side].ground_m;
    if (has_skinned_sole(&batch->motion->body, side))
        clear_skinned_toes(batch, side, tip, over_ground);
    else if (batch->motion->body.feet[side].has_toes)
        lift_toes(&batch->bones[chain_bone(side, LINK_TIP)], tip, over_ground);
}

static void place_bones(posed_batch *batch) {
    const draft *motion = batch->motion;
    lanes_pose *bones = batch->bones;
    bones[SNW_BONE_HIPS].position = lanes_rotate(bones[SNW_BONE_HIPS].rotation, motion->offsets[SNW_BONE_HIPS]);
    for (int bone = SNW_BONE_HIPS + 1; bone < SNW_BODY_BONE_COUNT; bone++)
        bones[bone].position = lanes_transform(bones[motion->parents[bone]], motion->offsets[bone]);
    for (int side = 0; side < 2; side++) {
        const foot_shape *foot = &motion->body.feet[side];
        lanes_pose *toes = &bones[leg_bone(side, LINK_TIP)];
        lanes_vec3 tip = lanes_rotate(toes->rotation, foot->tip);
        batch->ends[side] = lanes_transform(bones[leg_bone(side, LINK_END)], foot->toe);
        batch->heels[side] = lanes_transform(bones[leg_bone(side, LINK_END)], foot->heel);
        batch->ends[FIRST_ARM_CHAIN + side] =
            lanes_transform(bones[arm_bone(side, LINK_END)], motion->body.palms[side]);
        batch->tips[side] = lanes_add(toes->position, tip);
        clear_toes(batch, side, tip);
    }
}

void posing_apply(posed_batch *batch) {
    lanes unknowns[UNKNOWN_VECTORS * LANE_COUNT], holds[CHAIN_COUNT];
    gather(batch, unknowns, holds);
    pose_trunk(batch, unknowns);
    for (int chain = 0; chain < CHAIN_COUNT; chain++)
        pose_limb(batch, chain, unknowns + limb_unknown(chain, 0), holds[chain]);
    place_bones(batch);
}

/* A shin counts while it is upright. */
static void place_heel(posed_batch *batch, int side) {
    sole_end *rear = &batch->soles[side][1];
    *rear = lowest_of(batch, side, OUTLINE_REAR);
    lanes lean = lanes_rotate(batch->bones[chain_bone(side, LINK_LOWER)].rotation, VEC3_UP).y;
    lanes upright = lanes_share((lean - LYING_SHIN) / (UPRIGHT_SHIN - LYING_SHIN));
    rear->heights += lanes_min(lowest_of(batch, side, OUTLINE_SHIN).heights - rear->heights, lanes_of(0)) * upright *
                     upright * (3 - 2 * upright);
}

/* The gap's point is one that a change of the foot's pitch moves as it does that skin. */
surface_gap posed_sole_gap(const posed_frame *posed, int side, bool is_rear) {
    const posed_batch *batch = posed->batch;
    const body_shape *body = &batch->motion->body;
    if (!has_skinned_sole(body, side)) {
        snw_vec3 point = posed_point(posed, is_rear ? &batch->heels[side] : &batch->ends[side]);
        return (surface_gap){point.y - (is_rear ? 0 : body->feet[side].toe_height), VEC3_UP, point};
    }
    const sole_end *end = &batch->soles[side][is_rear];
    const float(*own)[4] =
        body->skin->soles[side][is_rear ? OUTLINE_REAR : OUTLINE_FRONT].points[end->indices[posed->lane]];
    snw_vec3 local = snw_add_scaled(snw_v3(own[1][0], own[1][1], own[1][2]),
                                    batch->motion->offsets[chain_bone(side, LINK_TIP)], own[2][3]);
    return (surface_gap){posed->pelvis.y + end->heights[posed->lane], VEC3_UP,
                         snw_transform(posed_bone(posed, chain_bone(side, LINK_END)), local)};
}

void posing_place_volume(posed_batch *batch) {
    for (int side = 0; side < 2; side++)
        if (has_skinned_sole(&batch->motion->body, side))
            place_heel(batch, side);
    for (int bone = 0; bone < SNW_BODY_BONE_COUNT; bone++) {
        const capsule *shape = &batch->motion->body.capsules[bone];
        batch->capsules[bone] = (lanes_segment){lanes_transform(batch->bones[bone], shape->start),
                                                lanes_transform(batch->bones[bone], shape->end)};
    }
}
