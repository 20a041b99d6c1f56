/* Which parts of a body are kept out of which. The two at any joint are left out, since skin folds there. */
#ifndef SINEW_CONTACT_OVERLAP_RULES_H
#define SINEW_CONTACT_OVERLAP_RULES_H

#include "contact/body_shape.h"

/* A bone, and the parts that it keeps out of. The trunk's bones count as one part. */
typedef struct overlap_rule {
    snw_bone bone;
    bone_set others;
} overlap_rule;

#define CORE_BONES (TRUNK_BONE_SET | BONE_BIT(SNW_BONE_HEAD) | BOTH_SIDES(UPPER_LEG) | BOTH_SIDES(LOWER_LEG))

static const overlap_rule overlap_rules[] = {
    {SNW_BONE_LEFT_LOWER_ARM, CORE_BONES | BONE_BIT(SNW_BONE_RIGHT_LOWER_ARM)},
    {SNW_BONE_RIGHT_LOWER_ARM, CORE_BONES},
    {SNW_BONE_LEFT_HAND, CORE_BONES | BONE_BIT(SNW_BONE_RIGHT_UPPER_ARM) | BONE_BIT(SNW_BONE_RIGHT_LOWER_ARM) |
                             BONE_BIT(SNW_BONE_RIGHT_HAND)},
    {SNW_BONE_RIGHT_HAND, CORE_BONES | BONE_BIT(SNW_BONE_LEFT_UPPER_ARM) | BONE_BIT(SNW_BONE_LEFT_LOWER_ARM)}};

/* Legs stand where the take puts them, and thick ones then press together. They go by their capsules. */
static const overlap_rule leg_overlap_rules[] = {
    {SNW_BONE_LEFT_LOWER_LEG, BONE_BIT(SNW_BONE_RIGHT_LOWER_LEG) | BONE_BIT(SNW_BONE_RIGHT_FOOT)},
    {SNW_BONE_LEFT_FOOT, BONE_BIT(SNW_BONE_RIGHT_LOWER_LEG) | BONE_BIT(SNW_BONE_RIGHT_FOOT)}};

/* Between partners, each of these bones keeps out of all of the other's. */
#define PARTNER_BONES (CORE_BONES | BOTH_SIDES(FOOT) | BOTH_SIDES(UPPER_ARM) | BOTH_SIDES(LOWER_ARM) | BOTH_SIDES(HAND))

/* The first part of a set, which it takes out of that. */
static inline bone_set take_part(bone_set *bones) {
    bone_set part = *bones & TRUNK_BONE_SET ? *bones & TRUNK_BONE_SET : BONE_BIT(first_bone_of(*bones));
    *bones &= ~part;
    return part;
}

#endif
