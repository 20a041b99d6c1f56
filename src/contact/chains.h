/* The table of a body's chains, and the sets of bones that the contact and retarget layers treat alike. */
#ifndef SINEW_CONTACT_CHAINS_H
#define SINEW_CONTACT_CHAINS_H

#include "sinew/contact.h"
#include "sinew/math.h"

/* A bit for each body bone. */
typedef uint32_t bone_set;
#define BONE_BIT(bone) ((bone_set)1 << (bone))
#define BOTH_SIDES(name) (BONE_BIT(SNW_BONE_LEFT_##name) | BONE_BIT(SNW_BONE_RIGHT_##name))
#define TRUNK_BONE_SET                                                                                                 \
    (BONE_BIT(SNW_BONE_HIPS) | BONE_BIT(SNW_BONE_SPINE) | BONE_BIT(SNW_BONE_CHEST) | BONE_BIT(SNW_BONE_UPPER_CHEST))
#define AXIAL_BONE_SET (TRUNK_BONE_SET | BONE_BIT(SNW_BONE_NECK) | BONE_BIT(SNW_BONE_HEAD))
#define FOOT_BONE_SET (BOTH_SIDES(FOOT) | BOTH_SIDES(TOES))
#define LEG_BONE_SET (BOTH_SIDES(UPPER_LEG) | BOTH_SIDES(LOWER_LEG) | FOOT_BONE_SET)

static inline snw_bone first_bone_of(bone_set bones) {
    return (snw_bone)__builtin_ctz(bones);
}
/* False for a finger, a bone of the face, or no bone. */
static inline bool bone_is_in(snw_bone bone, bone_set bones) {
    return (unsigned)bone < SNW_BODY_BONE_COUNT && bones >> bone & 1;
}
static inline bool bone_is_trunk(snw_bone bone) {
    return bone_is_in(bone, TRUNK_BONE_SET);
}
static inline bool bone_is_leg(snw_bone bone) {
    return bone_is_in(bone, LEG_BONE_SET);
}
static inline bool bone_is_foot(snw_bone bone) {
    return bone_is_in(bone, FOOT_BONE_SET);
}
static inline bool bone_is_hand(snw_bone bone) {
    return bone_is_in(bone, BOTH_SIDES(HAND));
}
static inline bool bone_is_last(snw_bone bone) {
    return bone_is_in(bone, BONE_BIT(SNW_BONE_HEAD) | BOTH_SIDES(TOES) | BOTH_SIDES(HAND));
}

/* A chain's end is a foot or a hand, and only a leg has a tip. */
typedef enum chain_link { LINK_UPPER, LINK_LOWER, LINK_END, LINK_TIP, LINK_COUNT } chain_link;

typedef struct chain_def {
    snw_bone bones[LINK_COUNT];
    snw_vec3 hinge; /* in the upper bone's space: turning the lower bone about it bends the limb */
} chain_def;

/* The legs and the arms, in the order of the first four snw_limb. */
enum { CHAIN_COUNT = 4, FIRST_ARM_CHAIN = 2 };
static const chain_def chain_defs[CHAIN_COUNT] = {
    {{SNW_BONE_LEFT_UPPER_LEG, SNW_BONE_LEFT_LOWER_LEG, SNW_BONE_LEFT_FOOT, SNW_BONE_LEFT_TOES}, {-1, 0, 0}},
    {{SNW_BONE_RIGHT_UPPER_LEG, SNW_BONE_RIGHT_LOWER_LEG, SNW_BONE_RIGHT_FOOT, SNW_BONE_RIGHT_TOES}, {-1, 0, 0}},
    {{SNW_BONE_LEFT_UPPER_ARM, SNW_BONE_LEFT_LOWER_ARM, SNW_BONE_LEFT_HAND, SNW_BONE_NONE}, {0, -1, 0}},
    {{SNW_BONE_RIGHT_UPPER_ARM, SNW_BONE_RIGHT_LOWER_ARM, SNW_BONE_RIGHT_HAND, SNW_BONE_NONE}, {0, 1, 0}}};

static inline snw_bone chain_bone(int chain, int link) {
    return chain_defs[chain].bones[link];
}
static inline snw_vec3 chain_hinge(int chain) {
    return chain_defs[chain].hinge;
}
static inline snw_bone leg_bone(int side, chain_link link) {
    return chain_bone(side, link);
}
static inline snw_bone arm_bone(int side, chain_link link) {
    return chain_bone(FIRST_ARM_CHAIN + side, link);
}

/* The same table by bone. Each counts from 1, so that a bone outside the chains has zeros. */
static const struct {
    uint8_t chain, link;
} chain_places[SNW_BONE_COUNT] = {
    [SNW_BONE_LEFT_UPPER_LEG] = {1, 1},  [SNW_BONE_LEFT_LOWER_LEG] = {1, 2},  [SNW_BONE_LEFT_FOOT] = {1, 3},
    [SNW_BONE_LEFT_TOES] = {1, 4},       [SNW_BONE_RIGHT_UPPER_LEG] = {2, 1}, [SNW_BONE_RIGHT_LOWER_LEG] = {2, 2},
    [SNW_BONE_RIGHT_FOOT] = {2, 3},      [SNW_BONE_RIGHT_TOES] = {2, 4},      [SNW_BONE_LEFT_UPPER_ARM] = {3, 1},
    [SNW_BONE_LEFT_LOWER_ARM] = {3, 2},  [SNW_BONE_LEFT_HAND] = {3, 3},       [SNW_BONE_RIGHT_UPPER_ARM] = {4, 1},
    [SNW_BONE_RIGHT_LOWER_ARM] = {4, 2}, [SNW_BONE_RIGHT_HAND] = {4, 3}};

/* Both are -1 for a bone outside the chains. */
static inline int chain_of_bone(snw_bone bone) {
    return chain_places[bone].chain - 1;
}
static inline int link_of_bone(snw_bone bone) {
    return chain_places[bone].link - 1;
}
/* These two mean something only for a bone of a chain. */
static inline snw_side side_of_bone(snw_bone bone) {
    return (snw_side)(chain_of_bone(bone) & 1);
}
static inline snw_bone next_in_chain(snw_bone bone) {
    return chain_bone(chain_of_bone(bone), link_of_bone(bone) + 1);
}

#endif
