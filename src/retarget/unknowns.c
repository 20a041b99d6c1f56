#include "retarget/unknowns.h"

#define TRUNK_TURN_RAD (30 * SNW_DEGREE)
#define SHOULDER_TURN_RAD (35 * SNW_DEGREE)
#define HEAD_TURN_RAD (40 * SNW_DEGREE)

/* clang-format off */
static const unknown_rule body_rules[UNKNOWN_LIMBS] = {
    [UNKNOWN_TRAVEL] = {0.12, 0.18, 0, 0, false}, {0.12, 0.18, 0, 0, false}, {0.12, 0.18, 0, 0, false},
    [UNKNOWN_PELVIS] = {3, 0.07, TRUNK_TURN_RAD, WAKE_TRUNK, true},
                       {3, 0.07, TRUNK_TURN_RAD, WAKE_TRUNK, true},
                       {3, 0.07, TRUNK_TURN_RAD, 0, false},
    [UNKNOWN_CHEST] =  {3, 0.12, TRUNK_TURN_RAD, WAKE_TRUNK, true},
                       {3, 0.12, TRUNK_TURN_RAD, WAKE_TRUNK, true},
                       {3, 0.12, TRUNK_TURN_RAD, WAKE_TRUNK, true},
    [UNKNOWN_HEAD] =   {1.5, 0.14, HEAD_TURN_RAD, WAKE_HEAD, true},
                       {3, 0.14, HEAD_TURN_RAD, WAKE_HEAD, true},
                       {3, 0.14, HEAD_TURN_RAD, WAKE_HEAD, true}};

/* For the left limb. The right one's groups are the next bits. */
static const unknown_rule leg_rules[LIMB_UNKNOWNS] = {
    [LIMB_SWING] = {2, 0.09, 0, 0, false},
    [LIMB_SPREAD] = {2, 0.09, 0, 0, false},
    [LIMB_TWIST] = {1, 0.11, 0, WAKE_LIMB, true},
    [LIMB_BEND] = {0.7, 0.09, 0, 0, false},
    [LIMB_END_PITCH] = {0.8, 0.035, 0, 0, false}};
static const unknown_rule arm_rules[LIMB_UNKNOWNS] = {
    [LIMB_SWING] = {2, 0.09, 0, WAKE_JOINED_ARM, false},
    [LIMB_SPREAD] = {2, 0.09, 0, WAKE_JOINED_ARM, false},
    [LIMB_TWIST] = {2, 0.09, 0, WAKE_JOINED_ARM, false},
    [LIMB_BEND] = {1.4, 0.08, 0, WAKE_JOINED_ARM, false},
    [LIMB_SHOULDER] = {1.5, 0.14, SHOULDER_TURN_RAD, WAKE_JOINED_ARM, true}};

const bend_rule bend_rules[CHAIN_COUNT] = {
    {0.4, 8 * SNW_DEGREE, 150 * SNW_DEGREE, false}, {0.4, 8 * SNW_DEGREE, 150 * SNW_DEGREE, false},
    {0.4, 8 * SNW_DEGREE, 150 * SNW_DEGREE, true},  {0.4, 8 * SNW_DEGREE, 150 * SNW_DEGREE, true}};
/* clang-format on */

unknown_rule unknown_rule_of(int unknown) {
    if (unknown < UNKNOWN_LIMBS)
        return body_rules[unknown];
    int chain = (unknown - UNKNOWN_LIMBS) / LIMB_UNKNOWNS;
    unknown_rule rule = (chain < FIRST_ARM_CHAIN ? leg_rules : arm_rules)[(unknown - UNKNOWN_LIMBS) % LIMB_UNKNOWNS];
    rule.wake <<= chain % 2;
    return rule;
}
