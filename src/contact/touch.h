/* Contacts whose surface is a part of a body, and seats: what the take does during them. */
#ifndef SINEW_CONTACT_TOUCH_H
#define SINEW_CONTACT_TOUCH_H

#include "contact/span_measure.h"

/* A body's shape with its bones in one frame. */
typedef struct posed_body {
    const body_shape *shape;
    const snw_pose *bones;
} posed_body;

static inline posed_body posed_performer(const snw_performance *take, int frame) {
    return (posed_body){&take->body, performance_bones(take, frame)};
}
ALWAYS_INLINE capsule capsule_of(posed_body body, snw_bone bone) {
    return capsule_place(body.bones[bone], body.shape->capsules[bone]);
}
/* Whose limb a touch or a carry is on. */
static inline const snw_performance *touched_performer(const snw_performance *take, const snw_span *span) {
    return span->on_partner ? take->partner : take;
}
/* Partners who hold hands keep the performers' distance between their palms, since the grasp itself was not captured.
 */
static inline bool span_holds_hands(const snw_span *span) {
    return span->type == SNW_SPAN_TOUCH && span->on_partner && limb_is_hand(span->limb) && limb_is_hand(span->on);
}

/* Rigs share the skin at a joint between its two bones as they please, so what an arm lies on takes in the neighbours
 * of the limb `on`. */
bone_set touched_skin(snw_limb limb, snw_limb on, bool on_partner);

typedef struct bone_pair {
    snw_bone bone, other;
    surface_gap gap; /* with the normal from the other toward the first */
} bone_pair;

/* The two nearest capsules, one of each set. */
bone_pair nearest_bones(posed_body body, bone_set bones, posed_body other, bone_set other_bones);
bone_pair touch_in_take(const snw_performance *take, const snw_span *span, int frame);
/* From the right palm to the left. */
static inline snw_vec3 carry_line(const snw_performance *take, int frame) {
    return snw_sub(limb_point(take, SNW_LIMB_LEFT_HAND, frame), limb_point(take, SNW_LIMB_RIGHT_HAND, frame));
}
/* The performer's mean distance between the palms. */
double carry_width(const snw_performance *take, frame_range range);
/* The distance that a body keeps between its palms: the span's, or as near to it as its arms allow. */
double carry_width_for(const snw_performance *take, const snw_span *span, const body_shape *body);
/* How much larger two bodies' hands are than those of two performers. */
double hand_size_ratio(const body_shape *const bodies[2], const body_shape *const performers[2]);
/* The point of a hand, in its space, that stands for the performer's palm when partners hold hands. */
snw_vec3 holding_point(const body_shape *body, const body_shape *performer, int side);

static inline bool span_rests_trunk(const snw_span *span) {
    return span->type == SNW_SPAN_PRESS && (bones_of_limb(span->limb) & TRUNK_BONE_SET);
}
/* A level's chair is seldom the capture's. Its top may lie this far over or under the performer's seat. */
#define SEAT_DOUBT_M 0.14
/* The top of a prop, as what the seat, the back or the chest rests on. */
typedef struct seat_top {
    bool is_found;
    double height_m;
    double rise_m; /* over the performer's underside; 0 where that lies on it, as nearly as a capture can tell */
} seat_top;

seat_top seat_top_under(const snw_performance *take, snw_limb limb, int frame, const surface *solid);
/* A body climbs onto a seat that is high for it, or down from it, within this. */
#define SEAT_CLIMB_S 0.8
/* Whether a span rests the trunk on a prop from which this body's legs reach less far down than the performer's. If so,
 * its feet may leave their plants in the frames of `out_range`. */
bool seat_frees_feet(const snw_performance *take, const snw_span *span, const body_shape *body, frame_range *out_range);
/* Whether the performer's foot is well below that seat, and not up on it. */
bool foot_hangs_from_seat(const snw_performance *take, const snw_span *span, int side, int frame);

#endif
