#include "contact/touch.h"

/* Each hand may move this share of its arm in or out, from where a copy of the rotations would have it. */
#define CARRY_REACH_SHARE 0.3
#define SHORTER_LEG_M 0.01
#define ON_SEAT_M 0.04
#define TRACE_TOLERANCE_M 0.001
enum { MOST_TRACE_STEPS = 64 };

bone_pair nearest_bones(posed_body body, bone_set bones, posed_body other, bone_set other_bones) {
    bone_pair best = {first_bone_of(bones), first_bone_of(other_bones), {.distance = INFINITY}};
    for (; bones; bones &= bones - 1) {
        capsule volume = capsule_of(body, first_bone_of(bones));
        for (bone_set left = other_bones; left; left &= left - 1) {
            surface_gap gap = capsule_gap(volume, capsule_of(other, first_bone_of(left)));
            if (gap.distance < best.gap.distance)
                best = (bone_pair){first_bone_of(bones), first_bone_of(left), gap};
        }
    }
    return best;
}

bone_set touched_skin(snw_limb limb, snw_limb on, bool on_partner) {
    bone_set bones = bones_of_limb(on),
             thighs = bones_of_limb(SNW_LIMB_LEFT_THIGH) | bones_of_limb(SNW_LIMB_RIGHT_THIGH);
    int chain = chain_of_limb(on);
    if ((chain_of_limb(limb) < FIRST_ARM_CHAIN && !on_partner) || limb_is_hand(on) || on == SNW_LIMB_HEAD)
        return bones;
    if (chain < 0)
        return bones | thighs | BONE_BIT(SNW_BONE_NECK) | BONE_BIT(SNW_BONE_HEAD);
    for (int link = 0; link < 3; link++)
        bones |= BONE_BIT(chain_bone(chain, link));
    return bones_of_limb(on) & thighs ? bones | TRUNK_BONE_SET : bones;
}

bone_pair touch_in_take(const snw_performance *take, const snw_span *span, int frame) {
    frame = performance_index(take, frame);
    return nearest_bones(posed_performer(take, frame), bones_of_limb(span->limb),
                         posed_performer(touched_performer(take, span), frame), bones_of_limb(span->on));
}

double carry_width(const snw_performance *take, frame_range range) {
    double sum = 0;
    for (int frame = range.first; frame <= range.last; frame++)
        sum += snw_length(carry_line(take, frame));
    return sum / range_length(range);
}

static double shoulder_width(const snw_rig_info *rig) {
    return snw_distance(rig->bones[SNW_BONE_LEFT_UPPER_ARM].position_m,
                        rig->bones[SNW_BONE_RIGHT_UPPER_ARM].position_m);
}

double carry_width_for(const snw_performance *take, const snw_span *span, const body_shape *body) {
    double own = carry_width(take, performance_range(take, span)), arm = body->rig->arm_length_m;
    double copied =
        shoulder_width(body->rig) + (own - shoulder_width(take->body.rig)) * arm / take->body.rig->arm_length_m;
    double wanted = isnan(span->width_m) ? own : span->width_m;
    /* A width that was edited is meant. */
    return fabs(wanted - own) > 0.001
               ? wanted
               : snw_clamp(wanted,
                           min_of(copied - 2 * CARRY_REACH_SHARE * arm, own * arm / take->body.rig->arm_length_m),
                           max_of(copied + 2 * CARRY_REACH_SHARE * arm, 0));
}

/* With no skin a hand's volume is guessed from the body's height, and its fingers' joints, if any, know better. */
static double hand_size_over(const body_shape *body, const body_shape *performer) {
    double lengths[2];
    for (int who = 0; who < 2; who++) {
        const snw_bone_info *bones = (who ? performer : body)->rig->bones;
        lengths[who] =
            bones[SNW_BONE_LEFT_MIDDLE_PROXIMAL].joint < 0
                ? 0
                : snw_distance(bones[SNW_BONE_LEFT_MIDDLE_PROXIMAL].position_m, bones[SNW_BONE_LEFT_HAND].position_m);
    }
    return !body->rig->skin.index_count && lengths[0] * lengths[1] > 0
               ? lengths[0] / lengths[1]
               : body->reach[SNW_BONE_LEFT_HAND] / performer->reach[SNW_BONE_LEFT_HAND];
}

double hand_size_ratio(const body_shape *const bodies[2], const body_shape *const performers[2]) {
    return (hand_size_over(bodies[0], performers[0]) + hand_size_over(bodies[1], performers[1])) / 2;
}

snw_vec3 holding_point(const body_shape *body, const body_shape *performer, int side) {
    return body->rig->skin.index_count ? body->palms[side]
                                       : snw_scale(performer->palms[side], hand_size_over(body, performer));
}

/* Where the performer is over the prop or sunk in it, the nearest face may be a side, so this comes down from above. */
seat_top seat_top_under(const snw_performance *take, snw_limb limb, int frame, const surface *solid) {
    surface_gap rest = limb_gap(take, limb, SNW_SPAN_PRESS, frame, solid);
    surface moved;
    solid = performance_surface(take, solid, frame, &moved);
    seat_top nearest = {rest.normal.y > 0.5, surface_nearest_point(solid, rest.point).y, 0};
    if (nearest.is_found && fabs(rest.distance) < ON_SEAT_M * take->body.size)
        return nearest;
    double underside = limb_gap(take, limb, SNW_SPAN_PRESS, frame, take->surfaces).distance;
    double doubt = SEAT_DOUBT_M * take->body.size;
    snw_vec3 point = limb_point(take, limb, frame);
    point.y = underside + doubt;
    for (int step = 0; step < MOST_TRACE_STEPS && point.y > underside - doubt; step++) {
        surface_gap gap = surface_gap_to_point(solid, point);
        if (fabs(gap.distance) < TRACE_TOLERANCE_M && gap.normal.y > 0.5)
            return (seat_top){true, point.y, point.y - underside};
        if (gap.distance < TRACE_TOLERANCE_M)
            break;
        point.y -= gap.distance;
    }
    return nearest;
}

/* From the underside of a level thigh down to the sole. */
static double seated_reach(const body_shape *body) {
    return body->rig->bones[SNW_BONE_LEFT_LOWER_LEG].position_m.y - body->capsules[SNW_BONE_LEFT_UPPER_LEG].radius;
}

bool seat_frees_feet(const snw_performance *take, const snw_span *span, const body_shape *body,
                     frame_range *out_range) {
    if (!span_rests_trunk(span) || !span_can_be_met(take, span) || span_surface(take, span) == FLOOR_SURFACE)
        return false;
    frame_range range = performance_range(take, span);
    int climb = frames_in(SEAT_CLIMB_S, take->rate_hz), key = range_key_frame(take, range);
    *out_range = (frame_range){range.first - climb, range.last + climb};
    seat_top top = seat_top_under(take, span->limb, key, &take->surfaces[span_surface(take, span)]);
    return top.is_found && (seated_reach(body) < seated_reach(&take->body) + top.rise_m - SHORTER_LEG_M ||
                            body->rig->leg_length_m < take->body.rig->leg_length_m + top.rise_m - SHORTER_LEG_M);
}

bool foot_hangs_from_seat(const snw_performance *take, const snw_span *span, int side, int frame) {
    int key = range_key_frame(take, performance_range(take, span));
    return sole_height(take, side, frame) <
           limb_gap(take, span->limb, span->type, key, take->surfaces).distance - FOOTING_M * take->body.size;
}
