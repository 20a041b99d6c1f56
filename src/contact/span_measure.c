#include "contact/span_measure.h"

#include "base/error.h"
#include "base/memory.h"

/* A plant that turns further than this is a pivot. */
/* The sine of the roll past which a foot lies on its side, and has no heading. */
#define SIDE_LYING_SINE 0.7
/* What speed costs in the choice of an anchor, as distance. */
#define STILLNESS_S 2.0
/* How far a captured palm may be from the real one. */
#define HAND_DOUBT_M 0.03

snw_vec3 limb_middle(const snw_performance *take, snw_limb limb, int frame) {
    limb_place place = body_shape_of_limb(&take->body, limb);
    return performance_point(take, frame, place.bone, snw_lerp(place.shape.start, place.shape.end, 0.5));
}

surface_gap limb_gap(const snw_performance *take, snw_limb limb, snw_span_type type, int frame, const surface *solid) {
    surface moved;
    solid = performance_surface(take, solid, frame, &moved);
    if (limb_is_foot(limb))
        return surface_gap_to_capsule(solid, sole_between(&take->body.feet[limb], limb_rear_point(take, limb, frame),
                                                          limb_point(take, limb, frame)));
    if (limb_is_hand(limb) && type != SNW_SPAN_PRESS)
        return surface_gap_to_point(solid, limb_point(take, limb, frame));
    limb_place places[MOST_LIMB_PLACES];
    surface_gap nearest = {.distance = INFINITY};
    for (int i = body_shape_touching(&take->body, limb, type, places) - 1; i >= 0; i--) {
        surface_gap gap = surface_gap_to_capsule(
            solid, capsule_place(performance_bone(take, frame, places[i].bone), places[i].shape));
        nearest = gap.distance < nearest.distance ? gap : nearest;
    }
    return nearest;
}

double chain_winding(const snw_pose *bones, int chain, const surface *pole) {
    snw_vec3 middle = bones[chain_bone(chain, LINK_LOWER)].position;
    return pole_sweep(pole, bones[chain_bone(chain, LINK_UPPER)].position, middle) +
           pole_sweep(pole, middle, bones[chain_bone(chain, LINK_END)].position);
}

int limb_support(const snw_performance *take, snw_limb limb, snw_span_type type, int frame, double reach_m) {
    int best = NO_SURFACE;
    double least = reach_m * take->body.size;
    snw_vec3 middle = limb_point(take, limb, frame);
    for (int i = 0; i < take->surface_count; i++) {
        const surface *solid = &take->surfaces[i];
        if (!solid->name[0] || (solid->path && !limb_is_hand(limb)) ||
            (i != FLOOR_SURFACE && !surface_is_near(solid, middle, take->body.rig->stature_m)) ||
            (i != FLOOR_SURFACE && solid->kind == SURFACE_FLOOR) ||
            (type == SNW_SPAN_WRAP && solid->kind != SURFACE_POLE))
            continue;
        surface_gap gap = limb_gap(take, limb, type, frame, solid);
        double distance = i == FLOOR_SURFACE ? gap.distance : fabs(gap.distance);
        if (distance < least && limb_can_rest_on(limb, gap)) {
            least = distance;
            best = i;
        }
    }
    return best;
}

int span_surface(const snw_performance *take, const snw_span *span) {
    if (span->prop || !take->has_props || span_joins_limbs(span))
        return performance_find_surface(take, span->prop);
    frame_range range = performance_range(take, span);
    int nearest = limb_support(take, span->limb, span->type, range_key_frame(take, range), FOOTING_M);
    return nearest == NO_SURFACE ? FLOOR_SURFACE : nearest;
}

bool span_can_be_met(const snw_performance *take, const snw_span *span) {
    int index = span_surface(take, span);
    return index != NO_SURFACE && (!span->on_partner || span->type != SNW_SPAN_TOUCH || take->partner) &&
           (span->type != SNW_SPAN_WRAP || take->surfaces[index].kind == SURFACE_POLE) &&
           (take->loop || span->start_s <= span->end_s) && span->start_s <= take->duration_s + 1 / take->rate_hz &&
           span->end_s >= 0;
}

bool span_is_on_inferred_support(const snw_performance *take, const snw_span *span) {
    if (span->prop || span->type == SNW_SPAN_DRAG || span_joins_limbs(span) ||
        span_surface(take, span) != FLOOR_SURFACE)
        return false;
    frame_range range = performance_range(take, span);
    double gap = limb_gap(take, span->limb, span->type, range_key_frame(take, range), take->surfaces).distance;
    return span->type == SNW_SPAN_GRIP || gap >= FOOTING_M * take->body.size;
}

int stance_anchor_frame(const snw_performance *take, snw_limb limb, frame_range range) {
    snw_vec3 front = VEC3_ZERO, rear = VEC3_ZERO;
    for (int frame = range.first; frame <= range.last; frame++) {
        front = snw_add_scaled(front, limb_point(take, limb, frame), 1.0 / range_length(range));
        rear = snw_add_scaled(rear, limb_rear_point(take, limb, frame), 1.0 / range_length(range));
    }
    int best = range.first;
    double least = INFINITY;
    for (int frame = range.first; frame <= range.last; frame++) {
        double distance =
            snw_distance(limb_point(take, limb, frame), front) + snw_distance(limb_rear_point(take, limb, frame), rear);
        /* Halfway through a step a foot is nearest its mean place, but never stood there. */
        int other = frame < range.last ? frame + 1 : frame - (frame > range.first);
        distance +=
            STILLNESS_S * take->rate_hz * snw_distance(limb_point(take, limb, frame), limb_point(take, limb, other));
        if (distance < least) {
            least = distance;
            best = frame;
        }
    }
    return best;
}

static void measure_turn(const snw_performance *take, snw_limb limb, frame_range range, stance *held) {
    int extremes[2] = {-1, -1};
    double heading = 0;
    for (int frame = range.first; frame <= range.last; frame++) {
        snw_vec3 sideways =
            snw_rotate(performance_bone(take, frame, leg_bone((int)limb, LINK_END)).rotation, VEC3_RIGHT);
        if (fabs(sideways.y) > SIDE_LYING_SINE)
            continue;
        heading += wrap_angle(atan2(-sideways.z, sideways.x) - heading);
        for (int i = 0; i < 2; i++)
            if (extremes[i] < 0 || (i ? heading > held->heading[i] : heading < held->heading[i])) {
                held->heading[i] = heading;
                extremes[i] = frame;
            }
    }
    double toe = snw_distance(limb_point(take, limb, extremes[0]), limb_point(take, limb, extremes[1]));
    double heel = snw_distance(limb_rear_point(take, limb, extremes[0]), limb_rear_point(take, limb, extremes[1]));
    held->pivot = heel < toe ? SNW_PIVOT_HEEL : SNW_PIVOT_TOE;
}

stance stance_measure(const snw_performance *take, snw_limb limb, frame_range range) {
    stance held = {.anchor_frame = stance_anchor_frame(take, limb, range)};
    held.anchor = limb_point(take, limb, held.anchor_frame);
    if (limb_is_foot(limb))
        measure_turn(take, limb, range, &held);
    return held;
}

double stance_excursion(const snw_performance *take, snw_limb limb, frame_range range, const stance *held,
                        snw_vec3 anchor) {
    snw_vec3 rear = snw_add(limb_rear_point(take, limb, held->anchor_frame), snw_sub(anchor, held->anchor));
    double farthest = 0;
    for (int frame = range.first; frame <= range.last; frame++)
        farthest = max_of(farthest, min_of(snw_distance(limb_point(take, limb, frame), anchor),
                                           snw_distance(limb_rear_point(take, limb, frame), rear)));
    return farthest;
}

static snw_quat hand_rotation(const pole_hold *hold, int frame) {
    return performance_bones(hold->take, frame)[chain_bone((int)hold->limb, LINK_END)].rotation;
}

/* Where the palm lies from the pole, across the hand's length. */
static snw_vec3 palm_place(const pole_hold *hold, int frame) {
    snw_vec3 place = pole_radial(hold->pole, limb_point(hold->take, hold->limb, frame));
    return vec3_reject(place, vec3_reject(snw_rotate(hand_rotation(hold, frame), VEC3_RIGHT), hold->pole->axis));
}

static double lean_to_back(const pole_hold *hold) {
    return (hold->faces_away ? -2 : 2) * HAND_DOUBT_M * hold->take->body.size;
}

pole_hold pole_hold_measure(const snw_performance *take, const surface *pole, snw_limb limb, frame_range range) {
    pole_hold hold = {take, pole, range, limb, false, VEC3_ZERO};
    if (!limb_is_hand(limb))
        return hold;
    snw_vec3 place = VEC3_ZERO, back = VEC3_ZERO;
    double share = 1.0 / range_length(range);
    for (int frame = range.first; frame <= range.last; frame++) {
        snw_quat hand = hand_rotation(&hold, frame);
        place = snw_add_scaled(place, snw_unrotate(hand, palm_place(&hold, frame)), share);
        back = snw_add_scaled(back, vec3_reject(VEC3_UP, snw_unrotate(hand, pole->axis)), share);
    }
    hold.faces_away = place.y < -HAND_DOUBT_M * take->body.size;
    hold.usual_side = snw_normalize_or(snw_add_scaled(place, back, lean_to_back(&hold)), VEC3_ZERO);
    return hold;
}

snw_vec3 pole_hold_side(const pole_hold *hold, int frame) {
    const snw_performance *take = hold->take;
    snw_vec3 side;
    if (limb_is_hand(hold->limb)) {
        snw_vec3 place = vec3_limit(palm_place(hold, frame), HAND_DOUBT_M * take->body.size);
        side =
            snw_add_scaled(place, snw_rotate(hand_rotation(hold, frame), hold->usual_side), fabs(lean_to_back(hold)));
        side = vec3_reject(side, hold->pole->axis);
    } else {
        /* A wrap touches in two places, so its knee or elbow stands for it. */
        side = pole_radial(hold->pole,
                           performance_bone(take, frame, chain_bone(chain_of_limb(hold->limb), LINK_LOWER)).position);
    }
    return snw_dot(side, side) > 1e-18 ? snw_scale(side, 1 / snw_length(side)) : vec3_perpendicular(hold->pole->axis);
}

double pole_hold_azimuth(const pole_hold *hold, int frame) {
    return yaw_of(snw_unrotate(hold->pole->pose.rotation, pole_hold_side(hold, frame)));
}

double corridor_azimuth(const snw_span *span, frame_range range, int frame) {
    double place = (double)(frame - range.first) * (span->azimuth_count - 1) / max_of(range.last - range.first, 1);
    int before = (int)place, after = before + 1 < span->azimuth_count ? before + 1 : before;
    return span->azimuths_rad[before] +
           wrap_angle(span->azimuths_rad[after] - span->azimuths_rad[before]) * (place - before);
}

static void derive_pole_fields(const snw_performance *take, const surface *pole, frame_range range, snw_span *span,
                               double *azimuths) {
    bool wraps = span->type == SNW_SPAN_WRAP;
    int chain = chain_of_limb(span->limb);
    double azimuth = 0, winding = 0;
    pole_hold hold = pole_hold_measure(take, pole, span->limb, range);
    for (int frame = range.first; frame <= range.last; frame++) {
        const snw_pose *bones = performance_bones(take, frame);
        snw_vec3 point = limb_point(take, span->limb, frame);
        azimuth += wrap_angle(pole_hold_azimuth(&hold, frame) - azimuth);
        azimuths[frame - range.first] = azimuth;
        if (wraps) {
            winding += chain_winding(bones, chain, pole);
            span->winding = winding > 0 ? SNW_WINDING_ANTICLOCKWISE : SNW_WINDING_CLOCKWISE;
        } else {
            span->band_m[0] = fmin(span->band_m[0], pole_level(pole, point));
            span->band_m[1] = fmax(span->band_m[1], pole_level(pole, point));
        }
    }
    span->azimuths_rad = azimuths;
    span->azimuth_count = range_length(range);
}

snw_status script_add_derived(snw_script *script, const snw_performance *take, snw_limb limb, snw_span_type type,
                              frame_range range, int surface_index, snw_error *error) {
    const surface *solid = &take->surfaces[surface_index];
    snw_span span = span_make(limb, type);
    performance_set_times(take, range, &span);
    range = performance_range(take, &span);
    span.prop = solid->kind == SURFACE_FLOOR || !solid->name[0] ? NULL : solid->name;
    stance held = stance_measure(take, limb, range);
    span.anchor_m = held.anchor;
    if (type == SNW_SPAN_PLANT) {
        span.heading_rad[0] = held.heading[0];
        span.heading_rad[1] = held.heading[1];
        span.pivot = held.heading[1] - held.heading[0] > PIVOT_TURN_RAD ? held.pivot : SNW_PIVOT_NONE;
    }
    double *azimuths = NULL;
    if (solid->kind == SURFACE_POLE && (type == SNW_SPAN_GRIP || type == SNW_SPAN_WRAP)) {
        azimuths = ALLOCATE(&take->allocator, double, (size_t)range_length(range));
        if (!azimuths)
            return error_no_memory(error, "a corridor");
        derive_pole_fields(take, solid, range, &span, azimuths);
    }
    snw_status status = snw_add_span(script, &span, error);
    memory_release(&take->allocator, azimuths);
    return status;
}
