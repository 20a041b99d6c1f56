/* Keeping whole capsules out of the floor, the props and the body itself. */
#ifndef SINEW_RETARGET_CLEARANCE_H
#define SINEW_RETARGET_CLEARANCE_H

#include "retarget/terms.h"

/* The solve keeps this much air between the body and a prop, which covers what its last step leaves undone. */
#define PROP_MARGIN_M 0.002
/* Skin gives a little where it grips. */
#define POLE_DEPTH_M 0.002

/* The gap to a surface as seen from the side on which the performer's capsule, `own`, lies. It is the true gap while
 * the capsule is on that side. One on the wrong side of a pole is behind it, however far from it, and the normal
 * leads back to the right side. */
surface_gap sided_gap(const surface *solid, capsule volume, capsule own);

/* Whether a capsule is so deep in a prop that the nearest way out for its skin may be the wrong one. */
static inline bool is_buried(const surface *solid, capsule volume, surface_gap gap) {
    return solid->kind != SURFACE_FLOOR && gap.distance < -0.7 * (volume.radius - volume.taper);
}

/* The plan has put a seated trunk's skin on its seat. The capsule of a large belly may then be deep in that seat. */
static inline bool sits_by_skin(const posed_frame *posed, snw_bone bone) {
    return posed->batch->motion->body.skin && posed->base->seated > 0 && bone_is_trunk(bone);
}

/* What tells a bone its side: the performer's own, unless the plan says otherwise. */
capsule own_capsule(const term_list *terms, const posed_frame *posed, snw_bone bone, const surface *solid);

/* Holds a foot's heel and toe out of something flat, given the gaps under those two. */
void clearance_add_sole(term_list *terms, const posed_frame *posed, int side, surface_gap toe, surface_gap heel,
                        spring push);

/* Each of these screens a whole batch at once, and looks closer at the few bones that may touch. */
void clearance_add_floor(term_list *terms, const posed_batch *batch);
/* `earlier` is the full batch before this one, for the sweep from its last node, or NULL. */
void clearance_add_props(term_list *terms, const posed_batch *batch, const posed_batch *earlier);
/* `arms` has a bit for each frame in which that arm is looked at. */
void clearance_add_self(term_list *terms, const posed_batch *batch, const unsigned arms[2]);

/* A hand that holds a surface is placed by its palm. */
static inline bool is_held_to(const posed_frame *posed, snw_bone bone, int surface_index) {
    if (!bone_is_hand(bone))
        return false;
    const end_goal *goal = &posed->base->goals[chain_of_bone(bone)];
    return goal->kind && goal->surface == surface_index;
}

#endif
