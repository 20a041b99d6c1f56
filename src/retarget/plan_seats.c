/* A prop keeps its size, so a body that sits or lies on one is moved onto it before anything else is planned: up or
 * down to its height, and forward until a short thigh's knee clears its edge. */
#include "retarget/clearance.h"

#include "contact/touch.h"

#include <string.h>

#define SHIFT_S 0.9
#define SETTLE_S 0.5
/* A body that is raised by more than this no longer reaches the floor. */
#define DANGLING_M 0.02
/* A body is at its seat's height by this share of its climb, so that it moves back over the edge and not into it. */
#define RISEN_SHARE 0.8
#define HOP_ARC_SHARE 0.25

typedef struct seat_plan {
    snw_vec3 shift; /* along the floor */
    double lift, seated_y;
} seat_plan;

static snw_vec3 between_knees(snw_pose left, snw_pose right) {
    return snw_lerp(left.position, right.position, 0.5);
}

static seat_plan place_on(const draft *motion, const snw_span *span, const surface *solid, int frame, double top) {
    const snw_performance *take = motion->take;
    const snw_pose *own = performance_bones(take, frame);
    snw_vec3 pelvis = motion->frames[frame].pelvis, wanted = pelvis_of(own);
    double lowest = INFINITY;
    snw_vec3 knees = between_knees(own[SNW_BONE_LEFT_LOWER_LEG], own[SNW_BONE_RIGHT_LOWER_LEG]);
    if (min_of(own[SNW_BONE_LEFT_FOOT].position.y, own[SNW_BONE_RIGHT_FOOT].position.y) < top) {
        snw_vec3 thigh = vec3_horizontal(snw_sub(knees, wanted)), ahead = snw_normalize_or(thigh, VEC3_ZERO);
        snw_vec3 drafted = between_knees(draft_bone(motion, frame, SNW_BONE_LEFT_LOWER_LEG),
                                         draft_bone(motion, frame, SNW_BONE_RIGHT_LOWER_LEG));
        double calf = motion->body.capsules[SNW_BONE_LEFT_LOWER_LEG].radius, edge = snw_length(thigh);
        /* The seat's edge lies somewhere behind the performer's knees. */
        for (double back = edge;
             back > 0 &&
             surface_gap_to_point(solid, snw_v3(wanted.x + ahead.x * edge, top, wanted.z + ahead.z * edge)).distance >
                 DANGLING_M;
             back -= DANGLING_M / 2)
            edge = back;
        double lacking = edge + calf + DANGLING_M - snw_dot(snw_sub(drafted, pelvis), ahead);
        wanted = snw_add_scaled(wanted, ahead, snw_clamp(lacking, 0, edge));
    }
    limb_place places[MOST_LIMB_PLACES];
    for (int i = body_shape_touching(&motion->body, span->limb, span->type, places) - 1; i >= 0; i--) {
        capsule volume = capsule_place(draft_bone(motion, frame, places[i].bone), places[i].shape);
        frame_skin skin;
        surface_gap gap =
            motion->body.skin
                ? skin_half_gap_to_surface(frame_skin_of_draft(&skin, motion, frame), places[i].bone,
                                           skin_half_of(&motion->body, places[i]), take->surfaces, INFINITY)
                : surface_gap_to_capsule(take->surfaces, volume);
        lowest = min_of(gap.distance, lowest);
    }
    return (seat_plan){vec3_horizontal(snw_sub(wanted, pelvis)), lowest < INFINITY ? top + PROP_MARGIN_M - lowest : 0,
                       pelvis.y};
}

static double fade_outside(frame_range range, int frame, double from, double to) {
    return 1 - smootherstep(from, to, max_of(range.first - frame, frame - range.last));
}

/* Adds the span's shifts to `sums`, and their weights to those of `weights`: x along the floor, and y up. */
static void add_span(draft *motion, const snw_span *span, snw_vec3 *sums, snw_vec3 *weights) {
    const snw_performance *take = motion->take;
    frame_range range = performance_range(take, span), free;
    int key = performance_index(take, range_key_frame(take, range)), reach = frames_in(SHIFT_S, take->rate_hz);
    surface moved;
    const surface *solid = surface_at(&take->surfaces[span_surface(take, span)], key, &moved);
    seat_top top = seat_top_under(take, span->limb, key, &take->surfaces[span_surface(take, span)]);
    if (solid->kind == SURFACE_FLOOR || !top.is_found)
        return;
    seat_plan seat = place_on(motion, span, solid, key, top.height_m);
    bool dangles = seat.lift > DANGLING_M && seat_frees_feet(take, span, &motion->body, &free);
    double climb = SEAT_CLIMB_S * take->rate_hz;
    snw_vec3 ahead = snw_normalize_or(
        vec3_horizontal(snw_rotate(motion->frames[key].rotations[SNW_BONE_HIPS], VEC3_FORWARD)), VEC3_ZERO);
    for (int frame = range.first - reach; frame <= range.last + reach; frame++) {
        int index = performance_index(take, frame);
        if (index != frame && !take->loop)
            continue;
        double along = fade_outside(range, frame, 0, dangles ? climb : reach);
        double up = fade_outside(range, frame, dangles ? (1 - RISEN_SHARE) * climb : 0, climb);
        /* While the performer is still well above the seat, the body needs less of its lift. */
        double above = max_of(motion->frames[index].pelvis.y - seat.seated_y, 0);
        double lift = seat.lift > 0 ? seat.lift * seat.lift / (seat.lift + above) : seat.lift;
        /* A span starts while the performer is still sinking. The body must be at rest on its seat by then. */
        double from_edge_s = fabs(max_of(range.first - frame, frame - range.last)) / take->rate_hz;
        double settled = 1 - smootherstep(0, SETTLE_S, from_edge_s);
        lift = mix(lift * up, seat.lift - above, settled);
        /* A body that hops up keeps in front of the seat until it has risen. */
        sums[index] =
            snw_add_scaled(sums[index], ahead, dangles ? HOP_ARC_SHARE * seat.lift * 4 * along * (1 - along) : 0);
        sums[index] = snw_add(snw_add_scaled(sums[index], seat.shift, along), snw_v3(0, lift, 0));
        motion->frames[index].seated = (float)max_of(motion->frames[index].seated, along);
        weights[index] = snw_add(weights[index], snw_v3(along, up, 0));
        for (int side = 0; dangles && side < 2 && frame > free.first && frame < free.last; side++)
            motion->frames[index].dangles[side] |= foot_hangs_from_seat(take, span, side, frame);
    }
}

void plan_seats(draft *motion, const snw_script *script) {
    const snw_performance *take = motion->take;
    if (!take->has_props)
        return;
    snw_vec3 *sums = motion->scratch[0], *weights = motion->scratch[1];
    memset(sums, 0, (size_t)take->period * sizeof *sums);
    memset(weights, 0, (size_t)take->period * sizeof *weights);
    for (const snw_span *span = script->spans; span < script->spans + script->span_count; span++)
        if (span_rests_trunk(span) && span_can_be_met(take, span))
            add_span(motion, span, sums, weights);
    for (int frame = 0; frame < take->period; frame++) {
        snw_vec3 shift = snw_scale(sums[frame], 1 / max_of(weights[frame].x, 1));
        shift.y = sums[frame].y / max_of(weights[frame].y, 1);
        motion->frames[frame].pelvis = snw_add(motion->frames[frame].pelvis, shift);
    }
}

static void lead_foot(draft *motion, int side, int edge, int step) {
    const snw_performance *take = motion->take;
    const end_goal planted = motion->frames[edge].goals[side];
    snw_bone bone = leg_bone(side, LINK_END);
    snw_vec3 pivot = planted.on_heel ? motion->body.feet[side].heel : motion->body.feet[side].toe;
    snw_vec3 offset = snw_sub(planted.target, snw_transform(draft_bone(motion, edge, bone), pivot));
    int length = frames_in(RISEN_SHARE * SEAT_CLIMB_S, take->rate_hz);
    for (int away = 1; away < length; away++) {
        int index = performance_index(take, edge + step * away);
        end_goal *goal = &motion->frames[index].goals[side];
        if (goal->kind || !motion->frames[index].dangles[side])
            return;
        goal->target = snw_add_scaled(snw_transform(draft_bone(motion, index, bone), pivot), offset,
                                      1 - smootherstep(0, length, away));
        goal->kind = GOAL_PIN;
        goal->on_heel = planted.on_heel;
        goal->is_inferred = true;
        goal->flat = planted.flat * (float)(1 - smoothstep(0, length, away));
    }
}

void plan_dangling(draft *motion, int side) {
    for (int frame = 0; frame < motion->take->period && motion->take->has_props; frame++)
        for (int step = -1; step <= 1; step += 2)
            if (motion->frames[frame].goals[side].kind && !motion->frames[frame].dangles[side])
                lead_foot(motion, side, frame, step);
}
