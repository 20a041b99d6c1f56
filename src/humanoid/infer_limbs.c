/* The search for two legs, two arms and a head. Every chain of three joints is scored as a limb, the best are paired by
 * symmetry, and the pairs are tried together on a trunk. A score is a rough log-likelihood. It rests on lengths and on
 * the tree, which neither pose, unit nor axes change; names add to it or take from it, but decide nothing alone. */
#include "base/error.h"
#include "base/memory.h"
#include "humanoid/survey.h"

#include <string.h>

enum { LEG, ARM, KINDS };
enum { MOST_STEPS_IN_BONE = 5, KEPT_LIMBS = 384, KEPT_PAIRS = 96, FEWEST_JOINTS = 14 };

#define IMPOSSIBLE (-1e9)
#define LENGTH_REWARD 4.0 /* for each factor of e: limbs are the longest chains that a body has */
#define NAME_REWARD 1.5
#define STRAIGHT_RAD (1.5 * SNW_DEGREE)
/* Another reading of other joints that scores within this of the best makes the rig ambiguous. */
#define AMBIGUITY_MARGIN 1.0
/* The best body's score, with the reward for length left out, below which it is taken for no humanoid. */
#define LEAST_PLAUSIBILITY (-11.0)

typedef struct limb {
    double score;
    int joints[3];
    double lengths[2];
} limb;

typedef struct limb_pair {
    double score;
    const limb *sides[2];
    int fork; /* the joint that both hang from */
    snw_vec3 middle;
    double length;
} limb_pair;

typedef struct search {
    const survey *rig;
    limb limbs[KINDS][KEPT_LIMBS];
    limb_pair pairs[KINDS][KEPT_PAIRS];
    int limb_count[KINDS], pair_count[KINDS];
    int heads[KEPT_PAIRS]; /* for each pair of arms */
} search;

/* Inserts into a list that is sorted by the score with which each item starts. */
static void keep_best(void *items, int *count, int capacity, const void *item, size_t size) {
    char *bytes = items;
    double score = *(const double *)item;
    if (!(score > IMPOSSIBLE))
        return;
    int at = *count;
    while (at > 0 && score > *(const double *)(bytes + (at - 1) * size))
        at--;
    if (at == capacity)
        return;
    *count += *count < capacity;
    memmove(bytes + (at + 1) * size, bytes + at * size, (*count - 1 - at) * size);
    memcpy(bytes + at * size, item, size);
}

/* Zero from `low` to `high`, and growing with the logarithm of how far the ratio lies outside. */
static double outside(double ratio, double low, double high) {
    ratio = snw_clamp(ratio, low / 20, high * 20);
    return ratio < low ? log(low / ratio) : ratio > high ? log(ratio / high) : 0;
}

/* Whether a joint goes on with the bone that its parent starts, under the same name: a second segment of a thigh, or a
 * hand just past a wrist. A "wrist" far up the forearm only twists, and there the hand is the joint that bends. */
static bool continues_parent(const survey *rig, int joint) {
    int parent = rig->joints[joint].parent;
    uint32_t roles = rig->joints[joint].name.roles;
    if (parent < 0 || roles != rig->joints[parent].name.roles || survey_is_connector(rig, parent, true) ||
        survey_distance(rig, joint, parent) < 0.01 * rig->joints[joint].reach)
        return false;
    if (roles == ROLE_HAND && rig->joints[parent].parent >= 0)
        return survey_distance(rig, joint, parent) < 0.42 * survey_distance(rig, parent, rig->joints[parent].parent);
    return roles == ROLE_THIGH || roles == ROLE_SHIN || roles == ROLE_UPPER_ARM || roles == ROLE_FOREARM;
}

static double name_score(const survey *rig, int joint, uint32_t role) {
    uint32_t roles = rig->joints[joint].name.roles;
    double score = roles & role && !continues_parent(rig, joint) ? NAME_REWARD
                   : roles & ROLES_OF_BONES                      ? -NAME_REWARD
                                                                 : 0;
    /* SMPL's "foot" is the toes, under an "ankle"; the tree settles that. */
    return roles & (ROLE_HELPER | ROLE_ACCESSORY | ROLE_TWIST | ROLE_END) ? -2 * NAME_REWARD : score;
}

static int count_branches(const survey *rig, int joint) {
    int branches = 0;
    for (int child = rig->joints[joint].first_child; child >= 0; child = rig->joints[child].next_sibling)
        branches +=
            rig->joints[child].child_count > 0 && survey_distance(rig, joint, child) > 0.02 * rig->joints[joint].reach;
    return branches;
}

/* A joint at which fingers part, unless it is a twist joint far up the forearm; or one just before a chain's last. */
static bool looks_like_wrist(const survey *rig, int joint, int end, double along, double aside) {
    return ((aside > 0.02 || along > 0.7) && count_branches(rig, joint) >= 2) ||
           (along > 0.7 && !rig->joints[end].child_count && !survey_is_named(rig, end, ROLE_HAND | ROLE_FOOT));
}

/* The cost of the joints that a bone passes over. Twist joints lie on its line; a real joint seldom does. */
static double skipped_cost(const survey *rig, int from, int to, bool first_bone) {
    double length = survey_distance(rig, from, to), cost = 0;
    snw_vec3 start = rig->joints[from].position, axis = snw_scale(snw_sub(rig->joints[to].position, start), 1 / length);
    for (int j = rig->joints[to].parent; j != from; j = rig->joints[j].parent) {
        snw_vec3 offset = snw_sub(rig->joints[j].position, start);
        double along = snw_dot(offset, axis) / length, aside = snw_length(vec3_reject(offset, axis)) / length;
        if (aside < 0.02 && (fabs(along) < 0.02 || fabs(along - 1) < 0.02))
            /* Of joints in one place, a limb starts at the last, and bends and ends at the first. */
            cost += along > 0.5 || first_bone ? 0.3 : 0.05;
        else if (survey_is_named(rig, j, ROLE_TWIST) || continues_parent(rig, j))
            cost += 3 * aside;
        else
            cost += 0.55 + 2 * max_of(fabs(along - 0.55) - 0.15, 0) + 10 * min_of(aside, 0.3) +
                    (count_branches(rig, j) >= 3) + NAME_REWARD * survey_is_named(rig, j, ROLE_UPPER_ARM | ROLE_THIGH) +
                    2 * (!first_bone && looks_like_wrist(rig, j, to, along, aside));
    }
    return cost;
}

static double bend_at(const survey *rig, int before, int joint, int after) {
    return vec3_angle(snw_sub(rig->joints[joint].position, rig->joints[before].position),
                      snw_sub(rig->joints[after].position, rig->joints[joint].position));
}

/* Whether the limb would bend at a joint that lies on a straight line, though the chain does bend nearby.
 */
static bool bends_at_twist_joint(const survey *rig, const limb *chain) {
    int middle = chain->joints[1], next = chain->joints[2];
    while (rig->joints[next].parent != middle)
        next = rig->joints[next].parent;
    int before = rig->joints[middle].parent;
    double least_length = 0.05 * chain->lengths[0];
    if (survey_distance(rig, before, middle) < least_length || survey_distance(rig, middle, next) < least_length ||
        bend_at(rig, before, middle, next) > STRAIGHT_RAD)
        return false;
    /* What follows a real hand or foot is short, or else turns sharply or not at all. */
    const surveyed_joint *end = &rig->joints[chain->joints[2]];
    int onward = end->farthest;
    while (onward != chain->joints[2] && rig->joints[onward].parent != chain->joints[2])
        onward = rig->joints[onward].parent;
    double turn = bend_at(rig, middle, chain->joints[2], onward);
    if (end->reach > 0.4 * (chain->lengths[0] + chain->lengths[1]) && turn > STRAIGHT_RAD && turn < 30 * SNW_DEGREE &&
        !survey_is_named(rig, chain->joints[2], ROLE_HAND | ROLE_FOOT) && count_branches(rig, chain->joints[2]) < 2)
        return true;
    if (before == chain->joints[0] && next == chain->joints[2])
        return false;
    bool is_halfway = fabs(survey_distance(rig, before, middle) / survey_distance(rig, middle, next) - 1) < 0.005;
    double least_bend = 2 * bend_at(rig, before, middle, next) + STRAIGHT_RAD / 2;
    return is_halfway || (before != chain->joints[0] && bend_at(rig, chain->joints[0], before, middle) > least_bend) ||
           (next != chain->joints[2] && bend_at(rig, middle, next, chain->joints[2]) > least_bend);
}

/* Rigs that split their limbs for twist split the upper and the lower bone alike. */
static bool is_split_alike(const survey *rig, const limb *chain) {
    for (int bone = 0; bone < 2; bone++) {
        int from = chain->joints[bone], to = chain->joints[bone + 1], between = rig->joints[to].parent;
        if (between == from || rig->joints[between].parent != from ||
            bend_at(rig, from, between, to) > 3 * STRAIGHT_RAD ||
            fabs(survey_distance(rig, from, between) / chain->lengths[bone] - 0.5) > 0.15)
            return false;
    }
    return true;
}

static double shape_score(const survey *rig, const limb *chain) {
    const surveyed_joint *end = &rig->joints[chain->joints[2]];
    double length = chain->lengths[0] + chain->lengths[1];
    double score = LENGTH_REWARD * log(length) - 3.5 * outside(chain->lengths[1] / chain->lengths[0], 0.8, 1.3) -
                   skipped_cost(rig, chain->joints[0], chain->joints[1], true) -
                   skipped_cost(rig, chain->joints[1], chain->joints[2], false) - 3 * end->is_end -
                   3 * bends_at_twist_joint(rig, chain) + 2 * is_split_alike(rig, chain);
    /* A hand or foot has some length, but less than its limb. A leaf may be one whose end is not marked. */
    double beyond = end->reach / length;
    score -=
        beyond > 0 ? min_of(1.2 * outside(beyond, 0.14, 0.55), 1.2) + 3 * log(snw_clamp(beyond / 0.7, 1, 20)) : 0.8;
    for (int i = 0; rig->has_skin && i < 3; i++)
        score -= rig->joints[chain->joints[i]].weight_below > 0 ? 0 : 2;
    return score;
}

static void score_limb(search *found, limb chain) {
    static const uint32_t roles[KINDS][3] = {{ROLE_THIGH, ROLE_SHIN, ROLE_FOOT},
                                             {ROLE_UPPER_ARM, ROLE_FOREARM, ROLE_HAND}};
    const survey *rig = found->rig;
    int end = chain.joints[2];
    double shape = shape_score(rig, &chain);
    snw_vec3 lower = snw_sub(rig->joints[end].position, rig->joints[chain.joints[1]].position);
    snw_vec3 beyond = snw_sub(rig->joints[rig->joints[end].farthest].position, rig->joints[end].position);
    bool angled = rig->joints[end].reach > 0.05 * chain.lengths[1] && vec3_angle(lower, beyond) > 35 * SNW_DEGREE;
    for (int kind = 0; kind < KINDS; kind++) {
        chain.score = shape + (kind == LEG ? 0.8 * angled : 1.2 * (count_branches(rig, end) >= 3));
        for (int i = 0; i < 3; i++)
            chain.score += name_score(rig, chain.joints[i], roles[kind][i]);
        keep_best(found->limbs[kind], &found->limb_count[kind], KEPT_LIMBS, &chain, sizeof chain);
    }
}

static void find_limbs_ending_at(search *found, int end) {
    const surveyed_joint *joints = found->rig->joints;
    for (int middle = joints[end].parent, i = 0; middle >= 0 && i < MOST_STEPS_IN_BONE;
         middle = joints[middle].parent, i++)
        for (int root = joints[middle].parent, k = 0; root >= 0 && k < MOST_STEPS_IN_BONE;
             root = joints[root].parent, k++) {
            limb chain = {0,
                          {root, middle, end},
                          {survey_distance(found->rig, root, middle), survey_distance(found->rig, middle, end)}};
            if (joints[root].parent >= 0 && chain.lengths[0] > 0.25 * chain.lengths[1] &&
                chain.lengths[1] > 0.25 * chain.lengths[0])
                score_limb(found, chain);
        }
}

/* Whether two limbs have already left the trunk above these chains: the joints before them lie as far apart, and a good
 * way up along the same line. */
static bool start_part_way(const survey *rig, const limb *a, const limb *b, double most_bend) {
    int above_a = rig->joints[a->joints[0]].parent, above_b = rig->joints[b->joints[0]].parent;
    return survey_distance(rig, above_a, above_b) > 0.6 * survey_distance(rig, a->joints[0], b->joints[0]) &&
           survey_distance(rig, above_a, a->joints[0]) > 0.3 * a->lengths[0] &&
           bend_at(rig, above_a, a->joints[0], a->joints[1]) < most_bend;
}

static void score_pair(search *found, int kind, const limb *a, const limb *b) {
    const survey *rig = found->rig;
    /* Most pairs are so unlike that they are turned away here, before any logarithm. */
    double upper = a->lengths[0] / b->lengths[0], lower = a->lengths[1] / b->lengths[1];
    if (max_of(upper, 1 / upper) * max_of(lower, 1 / lower) > 1.83 || a->joints[0] == b->joints[0])
        return;
    double mismatch = fabs(log(upper)) + fabs(log(lower));
    int root_a = a->joints[0], root_b = b->joints[0];
    int fork = mismatch > 0.6 ? -1 : survey_common_ancestor(rig, root_a, root_b);
    if (fork < 0 || fork == root_a || fork == root_b)
        return;
    limb_pair pair = {.sides = {a, b},
                      .fork = fork,
                      .middle = snw_lerp(rig->joints[root_a].position, rig->joints[root_b].position, 0.5),
                      .length = (a->lengths[0] + a->lengths[1] + b->lengths[0] + b->lengths[1]) / 2};
    double apart = survey_distance(rig, root_a, root_b) / pair.length;
    double lopsided = fabs(survey_distance(rig, fork, root_a) - survey_distance(rig, fork, root_b)) / pair.length;
    int sides = rig->joints[root_a].name.side * rig->joints[root_b].name.side;
    pair.score = a->score + b->score - 10 * mismatch - 10 * lopsided - (sides > 0 ? 8 : 0) -
                 (rig->joints[a->joints[2]].depth != rig->joints[b->joints[2]].depth) -
                 (kind == LEG ? 3 * outside(apart, 0.14, 0.9) : 4 * outside(apart, 0.42, 1.3));
    /* Most arms hang from clavicles, which could otherwise pass for the start of a long upper arm. */
    pair.score -= kind == ARM && rig->joints[root_a].parent == fork ? 1.5 : 0;
    bool has_clavicle_above = rig->joints[root_a].depth > rig->joints[fork].depth + 2;
    if (kind == LEG ? start_part_way(rig, a, b, 25 * SNW_DEGREE)
                    : has_clavicle_above && start_part_way(rig, a, b, STRAIGHT_RAD))
        pair.score -= kind == LEG ? 6 : 3;
    keep_best(found->pairs[kind], &found->pair_count[kind], KEPT_PAIRS, &pair, sizeof pair);
}

/* A pair scores no more than its limbs do, and those are in order. */
static bool could_be_kept(const search *found, int kind, int a, int b) {
    return found->pair_count[kind] < KEPT_PAIRS ||
           found->limbs[kind][a].score + found->limbs[kind][b].score > found->pairs[kind][KEPT_PAIRS - 1].score;
}

static bool is_in_arm(const survey *rig, const limb_pair *arms, int joint) {
    for (int side = 0; side < 2; side++)
        if (survey_common_ancestor(rig, joint, arms->sides[side]->joints[0]) != arms->fork)
            return true;
    return false;
}

/* The chains as long as a limb that leave a joint, other than through `onward`. */
static int count_long_branches(const survey *rig, int joint, int onward, double length) {
    int count = 0;
    for (int child = rig->joints[joint].first_child; child >= 0; child = rig->joints[child].next_sibling)
        count += child != onward && rig->joints[child].reach > 0.7 * length;
    return count;
}

/* To the shoulders, from where the next long chains leave the trunk. */
static snw_vec3 guess_trunk(const survey *rig, const limb_pair *arms) {
    int below = arms->fork;
    for (bool forked = false; !forked && rig->joints[below].parent >= 0; below = rig->joints[below].parent) {
        int next = rig->joints[below].parent;
        forked = count_long_branches(rig, next, below, arms->length) &&
                 snw_distance(rig->joints[next].position, arms->middle) > 0.5 * arms->length;
    }
    return snw_sub(arms->middle, rig->joints[below].position);
}

/* A last joint does where it is far above the shoulders, or breaks the even spacing that the joints of a neck have. */
static bool marks_top_of_head(const survey *rig, const limb_pair *arms, snw_vec3 trunk, int j) {
    const surveyed_joint *joint = &rig->joints[j], *parent = &rig->joints[joint->parent];
    int child = joint->first_child;
    bool is_last = child < 0 || (joint->child_count == 1 && rig->joints[child].is_end && joint->reach == 0);
    if (joint->is_end || !is_last || parent->child_count != 1 || joint->parent == arms->fork ||
        joint->name.roles == ROLE_SPINE)
        return joint->is_end;
    bool high = snw_distance(joint->position, arms->middle) > 0.6 * snw_length(trunk);
    if (parent->parent == arms->fork)
        return high && parent->skin_weight >= 0.1 * joint->skin_weight;
    return high || outside(survey_distance(rig, j, joint->parent) / survey_distance(rig, joint->parent, parent->parent),
                           0.8, 1.3) > 0;
}

static double head_score(const survey *rig, const limb_pair *arms, snw_vec3 trunk, int j) {
    const surveyed_joint *joint = &rig->joints[j];
    const int *left = arms->sides[0]->joints, *right = arms->sides[1]->joints;
    double off_centre = fabs(survey_distance(rig, j, left[0]) - survey_distance(rig, j, right[0])) / arms->length;
    /* Rigify's head is the last of its spine. */
    double score = (joint->name.roles == ROLE_SPINE ? 0 : 3 * name_score(rig, j, ROLE_HEAD)) - 8 * off_centre -
                   2 * joint->is_end - 2 * (joint->name.side != 0);
    /* With no name to go by, the head carries the most skin, or the face's joints, or else it ends the neck. */
    score += rig->has_skin ? 4 * sqrt(joint->skin_weight) + 2 * sqrt(joint->weight_below) : 0;
    bool ends_chain = joint->child_count == 1 && marks_top_of_head(rig, arms, trunk, joint->first_child);
    score -= 4 * marks_top_of_head(rig, arms, trunk, j);
    bool has_face = joint->child_count == 1 && !joint->name.side &&
                    (survey_is_named(rig, joint->first_child, ROLE_ACCESSORY) ||
                     survey_distance(rig, j, joint->first_child) < 1e-3 * arms->length);
    score += joint->child_count >= 2 || has_face ? 1.5 : ends_chain || !joint->child_count ? 1 : 0;
    score += 0.1 * (joint->parent != arms->fork);
    /* Of two joints in one place, the second is the root of the face. */
    score -= joint->parent != arms->fork && survey_distance(rig, j, joint->parent) < 1e-3 * arms->length ? 2 : 0;
    for (int child = joint->first_child; child >= 0; child = rig->joints[child].next_sibling)
        score -= rig->joints[child].name.roles == ROLE_SPINE ? 3 : 0;
    for (int at = joint->parent; at != arms->fork; at = rig->joints[at].parent)
        score -= survey_is_named(rig, at, ROLE_HEAD) ? 2 : rig->joints[at].child_count >= 2 ? 1 : 0;
    /* It lies beyond the shoulders, as seen from the trunk. */
    snw_vec3 up = snw_normalize_or(trunk, VEC3_ZERO);
    return score + 8 * min_of(snw_dot(snw_sub(joint->position, arms->middle), up) / arms->length - 0.05, 0);
}

static int find_head(const survey *rig, const limb_pair *arms) {
    snw_vec3 trunk = guess_trunk(rig, arms);
    int head = -1;
    double best = IMPOSSIBLE;
    for (int j = 0; j < rig->count; j++) {
        if (j == arms->fork || rig->joints[j].depth > rig->joints[arms->fork].depth + 2 * MOST_STEPS_IN_BONE ||
            is_in_arm(rig, arms, j))
            continue;
        double score = head_score(rig, arms, trunk, j);
        if (score > best) {
            best = score;
            head = j;
        }
    }
    return head;
}

/* How like arms a pair is, whatever its length. */
static double shape_of(const limb_pair *pair) {
    return pair->score - 2 * LENGTH_REWARD * log(pair->length);
}

/* Whether limbs that are as like arms, and of some length, leave it between the hips and this pair. */
static bool has_arms_below(const search *found, const limb_pair *arms, int hips, int head, double trunk) {
    const survey *rig = found->rig;
    /* Hair leaves no room for a neck and a head above it. */
    double allowance = rig->joints[head].parent == arms->fork && !rig->joints[head].child_count &&
                               !survey_is_named(rig, head, ROLE_HEAD)
                           ? 10
                           : 1;
    for (const limb_pair *other = found->pairs[ARM]; other < found->pairs[ARM] + found->pair_count[ARM]; other++)
        if (other->fork != arms->fork && other->fork != hips && survey_hangs_from(rig, arms->fork, other->fork) &&
            survey_hangs_from(rig, other->fork, hips) && other->length > 0.4 * trunk &&
            shape_of(other) > shape_of(arms) - allowance &&
            !survey_hangs_from(rig, other->sides[0]->joints[2], arms->fork) &&
            !survey_hangs_from(rig, other->sides[1]->joints[2], arms->fork))
            return true;
    return false;
}

static double body_score(const search *found, int leg_pair, int arm_pair) {
    const survey *rig = found->rig;
    const limb_pair *legs = &found->pairs[LEG][leg_pair], *arms = &found->pairs[ARM][arm_pair];
    int hips = survey_common_ancestor(rig, legs->fork, arms->fork), head = found->heads[arm_pair];
    if (hips < 0 || head < 0)
        return IMPOSSIBLE;
    for (int side = 0; side < 2; side++) {
        int leg = legs->sides[side]->joints[0];
        if (survey_common_ancestor(rig, leg, head) != hips ||
            survey_common_ancestor(rig, leg, arms->sides[0]->joints[0]) != hips ||
            survey_common_ancestor(rig, leg, arms->sides[1]->joints[0]) != hips)
            return IMPOSSIBLE;
    }
    double trunk = snw_distance(legs->middle, arms->middle);
    double head_beyond = snw_distance(rig->joints[head].position, legs->middle) / max_of(trunk, 1e-30);
    /* The tree starts at the hips, so the arms fork further from its root than the legs. */
    int deeper = rig->joints[arms->fork].depth - rig->joints[legs->fork].depth;
    /* Limbs that leave the trunk on the way are likelier to be the arms, and these to be hair. */
    int passed = 0;
    for (int j = arms->fork; j != hips && rig->joints[j].parent != hips; j = rig->joints[j].parent)
        passed += count_long_branches(rig, rig->joints[j].parent, j, arms->length);
    return legs->score + arms->score - 8 * (passed >= 2) - 12 * has_arms_below(found, arms, hips, head, trunk) +
           snw_clamp(deeper, -2, 1) + name_score(rig, head, ROLE_HEAD) - 6 * outside(trunk / legs->length, 0.4, 2) -
           3 * outside(arms->length / legs->length, 0.5, 1) - 10 * outside(head_beyond, 1.05, 2.2);
}

/* No body of these pairs scores more, nor one of later pairs. */
static double most_body_score(const search *found, int leg_pair, int arm_pair) {
    return found->pairs[LEG][leg_pair].score + found->pairs[ARM][arm_pair].score + 1 + NAME_REWARD + 1e-9;
}

/* Whether two pairs are different limbs, rather than two readings of the same ones or a copy in the same place. */
static bool are_other_limbs(const survey *rig, const limb_pair *a, const limb_pair *b) {
    if (survey_common_ancestor(rig, a->fork, b->fork) < 0)
        return true;
    for (int side = 0; side < 2; side++) {
        const int *first = a->sides[0]->joints, *second = b->sides[side]->joints;
        if (survey_hangs_from(rig, first[2], second[0]) || survey_hangs_from(rig, second[2], first[0]) ||
            survey_distance(rig, first[2], second[2]) < 0.05 * a->length)
            return false;
    }
    return true;
}

static snw_status check_rivals(const search *found, int best_legs, int best_arms, snw_error *error) {
    const survey *rig = found->rig;
    double best = body_score(found, best_legs, best_arms);
    for (int legs = 0; legs < found->pair_count[LEG]; legs++)
        for (int arms = 0;
             arms < found->pair_count[ARM] && most_body_score(found, legs, arms) >= best - 8 * AMBIGUITY_MARGIN;
             arms++) {
            const limb_pair *rival[] = {&found->pairs[LEG][legs], &found->pairs[ARM][arms]};
            const limb_pair *chosen[] = {&found->pairs[LEG][best_legs], &found->pairs[ARM][best_arms]};
            bool other_legs = are_other_limbs(rig, chosen[LEG], rival[LEG]),
                 other_arms = are_other_limbs(rig, chosen[ARM], rival[ARM]);
            bool other_body = other_legs && other_arms && are_other_limbs(rig, chosen[LEG], rival[ARM]) &&
                              are_other_limbs(rig, chosen[ARM], rival[LEG]) &&
                              found->heads[arms] != found->heads[best_arms] &&
                              !survey_hangs_from(rig, rival[ARM]->fork, chosen[ARM]->fork);
            if (!(other_legs || other_arms) ||
                body_score(found, legs, arms) < best - (other_body ? 8 : 1) * AMBIGUITY_MARGIN)
                continue;
            int kind = other_legs ? LEG : ARM;
            return error_set(error, SNW_BAD_FILE,
                             "it is ambiguous: %s, one at joint %s and one at joint %s. Give a bone map",
                             other_body    ? "it holds two humanoids"
                             : kind == LEG ? "two pairs of limbs could be the legs"
                                           : "two pairs of limbs could be the arms",
                             joint_label(rig->def->joints, chosen[kind]->sides[0]->joints[0]).text,
                             joint_label(rig->def->joints, rival[kind]->sides[0]->joints[0]).text);
        }
    return SNW_OK;
}

/* A bird has the tree of a humanoid, and only its names tell. */
static snw_status check_limb_names(const survey *rig, const limb_pair *pair, snw_error *error) {
    int middle = pair->sides[0]->joints[1];
    if (survey_is_named(rig, middle, ROLE_ACCESSORY) && !survey_is_named(rig, middle, ROLES_OF_BONES) &&
        !survey_is_named(rig, pair->fork, ROLE_ACCESSORY))
        return error_set(error, SNW_BAD_FILE,
                         "not a humanoid: its likeliest limb bends at joint %s. If it is one, give a bone map",
                         joint_label(rig->def->joints, middle).text);
    return SNW_OK;
}

static snw_status choose_body(search *found, int32_t *bones, snw_error *error) {
    if (!found->pair_count[LEG])
        return error_set(error, SNW_BAD_FILE,
                         "not a humanoid: no two chains of joints match as a left and a right limb");
    for (int arms = 0; arms < found->pair_count[ARM]; arms++)
        found->heads[arms] = find_head(found->rig, &found->pairs[ARM][arms]);
    double best = IMPOSSIBLE;
    int best_legs = 0, best_arms = 0;
    for (int legs = 0; legs < found->pair_count[LEG]; legs++)
        for (int arms = 0; arms < found->pair_count[ARM] && most_body_score(found, legs, arms) > best; arms++) {
            double score = body_score(found, legs, arms);
            if (score > best) {
                best = score;
                best_legs = legs;
                best_arms = arms;
            }
        }
    const limb_pair *legs = &found->pairs[LEG][best_legs], *arms = &found->pairs[ARM][best_arms];
    if (best - 2 * LENGTH_REWARD * log(legs->length * arms->length) < LEAST_PLAUSIBILITY)
        return error_set(
            error, SNW_BAD_FILE,
            "not a humanoid: it has no trunk with two legs at one end, and two arms and a head at the other");
    RETURN_IF_FAILED(check_limb_names(found->rig, legs, error));
    RETURN_IF_FAILED(check_limb_names(found->rig, arms, error));
    RETURN_IF_FAILED(check_rivals(found, best_legs, best_arms, error));
    int head = bones[SNW_BONE_HEAD] = found->heads[best_arms];
    if (!survey_is_named(found->rig, head, ROLE_HEAD) &&
        (found->rig->joints[head].name.side || survey_is_named(found->rig, head, ROLE_HELPER | ROLE_ACCESSORY)))
        return error_set(error, SNW_BAD_FILE,
                         "no head hangs from its chest: the likeliest joint is %s. Give a bone map",
                         joint_label(found->rig->def->joints, head).text);
    for (int side = 0; side < 2; side++)
        for (int i = 0; i < 3; i++) {
            bones[SNW_BONE_LEFT_UPPER_LEG + i * NEXT_BONE + side] = legs->sides[side]->joints[i];
            bones[SNW_BONE_LEFT_UPPER_ARM + i * NEXT_BONE + side] = arms->sides[side]->joints[i];
        }
    return SNW_OK;
}

snw_status infer_limbs(const survey *rig, int32_t *bones, snw_error *error) {
    if (rig->count < FEWEST_JOINTS)
        return error_set(error, SNW_BAD_FILE,
                         "not a humanoid: it has %d joint%s, and hips, head and four limbs need %d", rig->count,
                         rig->count == 1 ? "" : "s", FEWEST_JOINTS);
    search *found = ALLOCATE(&rig->def->allocator, search, 1);
    if (!found)
        return error_no_memory(error, "inferring bones");
    found->rig = rig;
    for (int j = 0; j < rig->count; j++)
        find_limbs_ending_at(found, j);
    for (int kind = 0; kind < KINDS; kind++)
        for (int a = 0; a < found->limb_count[kind]; a++)
            for (int b = a + 1; b < found->limb_count[kind] && could_be_kept(found, kind, a, b); b++)
                score_pair(found, kind, &found->limbs[kind][a], &found->limbs[kind][b]);
    snw_status status = choose_body(found, bones, error);
    memory_release(&rig->def->allocator, found);
    return status;
}
