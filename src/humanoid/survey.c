#include "humanoid/survey.h"

#include "base/memory.h"

enum { FEWEST_NAMED_LIMB_JOINTS = 8 };
#define SAME_PLACE_SHARE 0.01 /* of a chain's length */

static bool survey_positions(survey *rig) {
    const snw_rig_def *def = rig->def;
    snw_pose *world = ALLOCATE(&def->allocator, snw_pose, rig->count);
    if (!world)
        return false;
    for (int j = 0; j < rig->count; j++) {
        int parent = def->joints[j].parent;
        snw_pose rest = snw_make_pose(def->joints[j].rest.position, snw_quat_normalize(def->joints[j].rest.rotation));
        world[j] = parent < 0 ? rest : snw_pose_mul(world[parent], rest);
        rig->joints[j] = (surveyed_joint){
            .position = world[j].position, .parent = parent, .name = read_joint_name(def->joints[j].name)};
    }
    memory_release(&def->allocator, world);
    return true;
}

/* A word in the name of every limb is the character's name, as in "Dummy_LeftArm", and says nothing of a joint. */
static void drop_shared_roles(survey *rig) {
    uint32_t shared = UINT32_MAX;
    int named = 0;
    for (int j = 0; j < rig->count; j++)
        if (survey_is_named(rig, j, ROLE_THIGH | ROLE_SHIN | ROLE_FOOT | ROLE_UPPER_ARM | ROLE_FOREARM | ROLE_SPINE)) {
            shared &= rig->joints[j].name.roles;
            named++;
        }
    for (int j = 0; named >= FEWEST_NAMED_LIMB_JOINTS && j < rig->count; j++)
        rig->joints[j].name.roles &= ~shared;
}

static void survey_skin(survey *rig) {
    const snw_skin *skin = &rig->def->skin;
    rig->has_skin = skin->vertex_count > 0;
    for (uint32_t i = 0; i < skin->vertex_count; i++) {
        const snw_skin_vertex *vertex = &skin->vertices[i];
        snw_vec3 position = snw_v3(vertex->position_m[0], vertex->position_m[1], vertex->position_m[2]);
        for (int k = 0; k < 4; k++) {
            surveyed_joint *joint = &rig->joints[vertex->joints[k]];
            double share = (double)vertex->weights[k] / skin->vertex_count;
            joint->skin_weight += share;
            joint->skin_centre = snw_add_scaled(joint->skin_centre, position, share);
        }
    }
    for (int j = 0; j < rig->count; j++) {
        surveyed_joint *joint = &rig->joints[j];
        joint->skin_centre =
            joint->skin_weight > 0 ? snw_scale(joint->skin_centre, 1 / joint->skin_weight) : joint->position;
    }
}

static bool hangs_from_named(const survey *rig, int joint, uint32_t roles) {
    while (joint >= 0 && !survey_is_named(rig, joint, roles))
        joint = rig->joints[joint].parent;
    return joint >= 0;
}

static bool is_plain(const survey *rig, int joint, uint32_t role) {
    return (rig->joints[joint].name.roles & ~(uint32_t)ROLE_QUALIFIED) == role && rig->joints[joint].name.side;
}

/* Some rigs hang their feet or hands from the root, as IK targets that also carry the skin. For the search they are
 * hung from their limb. */
static void reattach(survey *rig, uint32_t end_role, uint32_t lower_role) {
    for (int side = -1; side <= 1; side += 2) {
        int end = -1, lower = -1;
        bool attached = false;
        for (int j = rig->count - 1; j >= 0; j--) {
            if (rig->joints[j].name.side != side)
                continue;
            lower = is_plain(rig, j, lower_role) ? j : lower;
            end = is_plain(rig, j, end_role) ? j : end;
            attached |= end == j && hangs_from_named(rig, j, lower_role);
        }
        int ancestor = lower;
        while (ancestor >= 0 && ancestor != end)
            ancestor = rig->joints[ancestor].parent;
        if (!attached && end >= 0 && lower >= 0 && ancestor < 0)
            rig->joints[end].parent = lower;
    }
}

static void survey_below(survey *rig, int j) {
    surveyed_joint *joint = &rig->joints[j];
    joint->weight_below = joint->skin_weight;
    for (int child = joint->first_child; child >= 0; child = rig->joints[child].next_sibling) {
        rig->joints[child].depth = joint->depth + 1;
        survey_below(rig, child);
        joint->weight_below += rig->joints[child].weight_below;
        double reach = rig->joints[child].reach + survey_distance(rig, j, child);
        if (reach > joint->reach && !survey_is_named(rig, child, ROLE_HELPER | ROLE_ACCESSORY)) {
            joint->reach = reach;
            joint->farthest = rig->joints[child].farthest;
        }
    }
    if (joint->child_count || joint->parent < 0)
        return;
    const char *name = rig->def->joints[j].name, *parent_name = rig->def->joints[joint->parent].name;
    bool unnamed = !(name && *name) && parent_name && *parent_name;
    bool bare = rig->has_skin && joint->skin_weight == 0 && !(joint->name.roles & ROLES_OF_BONES);
    joint->is_end = joint->skin_weight == 0 && (unnamed || bare || (joint->name.roles & ROLE_END));
}

static void link_tree(survey *rig) {
    for (int j = 0; j < rig->count; j++) {
        surveyed_joint *joint = &rig->joints[j];
        joint->first_child = joint->next_sibling = -1;
        joint->child_count = joint->depth = 0;
        joint->farthest = j;
        joint->reach = 0;
    }
    for (int j = rig->count - 1; j >= 0; j--)
        if (rig->joints[j].parent >= 0) {
            surveyed_joint *parent = &rig->joints[rig->joints[j].parent];
            rig->joints[j].next_sibling = parent->first_child;
            parent->first_child = j;
            parent->child_count++;
        }
    for (int j = 0; j < rig->count; j++)
        if (rig->joints[j].parent < 0)
            survey_below(rig, j);
}

static bool deforms(const survey *rig, int joint) {
    return rig->joints[joint].name.deforms || rig->joints[joint].skin_weight > 0;
}

static double distance_to_bone(const survey *rig, int joint, snw_vec3 point) {
    const surveyed_joint *bone = &rig->joints[joint];
    int next = bone->farthest;
    while (next != joint && rig->joints[next].parent != joint)
        next = rig->joints[next].parent;
    double share, unused;
    closest_on_segments(bone->position, rig->joints[next].position, point, point, &share, &unused);
    return snw_distance(point, snw_lerp(bone->position, rig->joints[next].position, 0.9 * share));
}

/* An arm hangs from its clavicle, and any other loose chain from the nearest bone of the trunk. */
static int find_carrier(const survey *rig, int loose, const bool *is_trunk) {
    const surveyed_joint *chain = &rig->joints[loose];
    int nearest = -1;
    double least = INFINITY;
    for (int j = 0; j < rig->count; j++) {
        const name_hints *name = &rig->joints[j].name;
        if (chain->name.roles == ROLE_UPPER_ARM && rig->joints[j].parent < 0 && deforms(rig, j) &&
            (name->roles & ROLE_CLAVICLE) && name->side == chain->name.side)
            return j;
        double distance = is_trunk[j] ? distance_to_bone(rig, j, chain->position) : INFINITY;
        nearest = distance < least ? j : nearest;
        least = min_of(distance, least);
    }
    return nearest;
}

/* A control rig scatters the joints that carry the skin among its controls, which constraints joined and a file does
 * not. They are joined again by where they lie, round the longest chain on the midline. */
static void keep_deforming_joints(survey *rig) {
    for (int j = rig->count - 1; j >= 0; j--) {
        int parent = deforms(rig, j) ? rig->joints[j].parent : -1;
        while (parent >= 0 && !deforms(rig, parent))
            parent = rig->joints[parent].parent;
        rig->joints[j].parent = parent;
    }
    link_tree(rig);
    int root = 0;
    for (int j = 0; j < rig->count; j++)
        root = rig->joints[j].parent < 0 && !rig->joints[j].name.side && rig->joints[j].reach > rig->joints[root].reach
                   ? j
                   : root;
    bool is_trunk[SNW_MAX_JOINTS] = {0};
    for (int j = rig->joints[root].farthest; j >= 0; j = rig->joints[j].parent)
        is_trunk[j] = true;
    int16_t carriers[SNW_MAX_JOINTS];
    for (int j = 0; j < rig->count; j++)
        carriers[j] =
            (int16_t)(rig->joints[j].parent < 0 && deforms(rig, j) && !is_trunk[j] ? find_carrier(rig, j, is_trunk)
                                                                                   : rig->joints[j].parent);
    for (int j = 0; j < rig->count; j++)
        rig->joints[j].parent = carriers[j];
}

bool survey_is_connector(const survey *rig, int joint, bool across) {
    const surveyed_joint *own = &rig->joints[joint];
    for (int other = own->parent < 0 ? -1 : rig->joints[own->parent].first_child; other >= 0;
         other = rig->joints[other].next_sibling)
        if (other != joint && rig->joints[other].child_count &&
            (!across || rig->joints[other].name.side * own->name.side < 0) &&
            survey_distance(rig, joint, other) < SAME_PLACE_SHARE * own->reach)
            return true;
    return false;
}

bool survey_take(survey *rig, bool deforming_only) {
    if (!survey_positions(rig))
        return false;
    drop_shared_roles(rig);
    survey_skin(rig);
    if (deforming_only)
        keep_deforming_joints(rig);
    reattach(rig, ROLE_FOOT, ROLE_SHIN);
    reattach(rig, ROLE_HAND, ROLE_FOREARM);
    link_tree(rig);
    return true;
}
