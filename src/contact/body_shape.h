/* The parts of a body that touch things: capsules, soles and palms. */
#ifndef SINEW_CONTACT_BODY_SHAPE_H
#define SINEW_CONTACT_BODY_SHAPE_H

#include "contact/chains.h"
#include "contact/surface.h"
#include "humanoid/anthropometry.h"

/* Every threshold in metres is for a leg of REFERENCE_LEG_M, and scales with the body's. */
/* Of any joint, at human scale. */
#define TOP_SPEED_M_S 18

enum { LIMB_COUNT = SNW_LIMB_HIP + 1, MOST_LIMB_PLACES = 4 };

/* A foot rolls about its heel, or about its toe: the toes' joint, which stays `toe_height` above the ground. */
typedef struct foot_shape {
    snw_vec3 heel, toe; /* in the foot's space */
    snw_vec3 tip;       /* in the toes' space */
    double toe_height;
    bool has_toes;
} foot_shape;

typedef struct body_shape {
    const snw_rig_info *rig;
    capsule capsules[SNW_BODY_BONE_COUNT]; /* in bone space */
    double reach[SNW_BODY_BONE_COUNT];     /* of each capsule from its joint */
    foot_shape feet[2];
    snw_vec3 palms[2];
    double size;          /* its leg over an adult's */
    double human_scale;   /* the most of its leg, arm and height over an adult's, which sets how fast joints travel */
    bool has_small_bones; /* of the face or the fingers */
    const struct skin_shape *skin; /* NULL until skin_attach, and where there is none */
} body_shape;

typedef struct limb_place {
    snw_bone bone;
    capsule shape; /* in bone space */
} limb_place;

void body_shape_measure(const snw_rig *rig, body_shape *out);
/* For a take on its own skeleton. With no skin the thickness under the toes is a guess, which is no reason to turn
 * them: only their end must then clear the ground. */
void body_shape_bare_toes(body_shape *body);
/* What of a limb rests on a surface. */
limb_place body_shape_of_limb(const body_shape *body, snw_limb limb);
/* The same with its neighbours, any of which may be the one that touches: both bones of a knee or of a limb that wraps,
 * the elbow for a forearm, the tops of the thighs for a seat, the whole trunk for a back or a chest, and the whole of a
 * hand that presses. Returns how many. */
int body_shape_touching(const body_shape *body, snw_limb limb, snw_span_type type, limb_place out[MOST_LIMB_PLACES]);
/* The leg or arm that a limb belongs to, or -1 for the trunk. */
int chain_of_limb(snw_limb limb);
/* The bones that make a limb in a touch. The seat, the hip, the back and the chest are each the whole trunk. */
bone_set bones_of_limb(snw_limb limb);

/* The line from heel to toe, which is what an edge meets. */
static inline capsule sole_between(const foot_shape *foot, snw_vec3 heel, snw_vec3 toe) {
    return (capsule){heel, toe, 0, -foot->toe_height};
}

static inline bool limb_is_foot(snw_limb limb) {
    return limb == SNW_LIMB_LEFT_FOOT || limb == SNW_LIMB_RIGHT_FOOT;
}
static inline bool limb_is_hand(snw_limb limb) {
    return limb == SNW_LIMB_LEFT_HAND || limb == SNW_LIMB_RIGHT_HAND;
}
static inline double chain_bend(const snw_pose *bones, int chain) {
    snw_vec3 middle = bones[chain_bone(chain, LINK_LOWER)].position;
    return vec3_angle(snw_sub(middle, bones[chain_bone(chain, LINK_UPPER)].position),
                      snw_sub(bones[chain_bone(chain, LINK_END)].position, middle));
}

#endif
