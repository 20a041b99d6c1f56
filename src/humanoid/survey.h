/* What bone inference knows about each joint, and its two stages. */
#ifndef SINEW_HUMANOID_SURVEY_H
#define SINEW_HUMANOID_SURVEY_H

#include "base/geometry.h"
#include "humanoid/bones.h"
#include "humanoid/joint_names.h"

typedef struct surveyed_joint {
    snw_vec3 position; /* at rest, in the world */
    int parent, depth;
    int first_child, next_sibling, child_count;
    name_hints name;
    bool is_end;          /* it only marks where its parent ends */
    double skin_weight;   /* the share of the skin that it carries */
    double weight_below;  /* the same, with all that hangs from it */
    snw_vec3 skin_centre; /* of what it carries */
    int farthest;         /* the joint at the end of the longest chain that hangs from it, or itself */
    double reach;         /* that chain's length */
} surveyed_joint;

typedef struct survey {
    const snw_rig_def *def;
    surveyed_joint *joints;
    int count;
    bool has_skin;
} survey;

static inline double survey_distance(const survey *rig, int a, int b) {
    return snw_distance(rig->joints[a].position, rig->joints[b].position);
}
static inline bool survey_is_named(const survey *rig, int joint, uint32_t roles) {
    return rig->joints[joint].name.roles & roles;
}
/* -1 where the two are in different trees. */
static inline int survey_common_ancestor(const survey *rig, int a, int b) {
    while (a != b && a >= 0 && b >= 0) {
        if (rig->joints[a].depth > rig->joints[b].depth)
            a = rig->joints[a].parent;
        else
            b = rig->joints[b].parent;
    }
    return a == b ? a : -1;
}
/* True for the joint itself too. */
static inline bool survey_hangs_from(const survey *rig, int joint, int ancestor) {
    while (rig->joints[joint].depth > rig->joints[ancestor].depth)
        joint = rig->joints[joint].parent;
    return joint == ancestor;
}

/* survey.c. Whether a joint only leads from a fork to where a limb or a finger really starts, as converters add them: a
 * sibling that leads elsewhere lies in the same place. With `across`, that sibling must be named for the other side. */
bool survey_is_connector(const survey *rig, int joint, bool across);
/* False when memory is out. With `deforming_only`, it keeps just the joints that carry skin, as one tree. */
bool survey_take(survey *rig, bool deforming_only);
/* infer_limbs.c: fills the head and the three bones of each limb, and leaves the sides to be settled. */
snw_status infer_limbs(const survey *rig, int32_t *bones, snw_error *error);
/* infer_details.c: fills every other bone. */
void infer_details(const survey *rig, int32_t *bones);

#endif
