/* Joints between any two bodies, and the groups in which they are solved.
 *
 * A jointed prop stays Jolt's body. The props that joints connect form a group, which is a skeleton with no links. On
 * every tick it adopts its props, as any skeleton adopts those that it touches. So they share one exact solve with
 * their joints, their contacts and the hands that hold them, and fall asleep together.
 *
 * Each joint has two ends, numbered twice its slot, plus 1 for the child. A group is made anew, at the next tick, when
 * one of its joints comes or goes. */
#ifndef SINEW_SKELETON_GROUPS_H
#define SINEW_SKELETON_GROUPS_H

#include "skeleton/model.h"

typedef enum end_role {
    END_FIXED, /* the world, a body that is not dynamic, a walker, or the parent of a one-way joint */
    END_PROP,
    END_LINK,
} end_role;

typedef struct joint_end {
    vec4 joint_impulse; /* from its parent in the forest */
    packed4 rest_centre, rest_rotation;
    collider *shape; /* in this tick */
    double geometric_inertia;
    snw_body_id body; /* zero for the world */
    int next_of_body;
    end_role role;
} joint_end;

typedef struct world_joint {
    collider fixed; /* stands for a fixed end in the solve, so that its contacts stay out of the forest */
    skeleton_joint built;
    joint_end ends[2];
    snw_joint_def def;
    snw_vec3 force_n, torque_n_m;
    skeleton *group;     /* NULL until it is grouped, and where nothing can move */
    int next_in_group;   /* an end: that which hangs by the joint in the forest, or else the child */
    int next_hung;       /* likewise, while the forest is planted */
    uint32_t generation; /* odd while it lives */
    bool is_watch;       /* no joint: it only brings its child, and what touches that, into the solve */
    bool is_grouped;
} world_joint;

typedef struct jointed_body {
    skeleton *group; /* of a prop */
    int first_end;
    uint32_t next_visited;
    uint64_t visit;
} jointed_body;

WIDE world_joint *joint_of_end(const skeleton_system *system, int end) {
    return &system->joints[end / 2];
}

WIDE joint_end *end_at(const skeleton_system *system, int end) {
    return &system->joints[end / 2].ends[end % 2];
}

WIDE int first_end_of(const skeleton_system *system, uint32_t slot) {
    return slot < system->jointed_count ? system->jointed[slot].first_end : NO_END;
}

WIDE skeleton *group_of(const skeleton_system *system, uint32_t slot) {
    return slot < system->jointed_count ? system->jointed[slot].group : NULL;
}

/* A breadth-first walk over jointed bodies, whose queue runs through them. */
typedef struct prop_queue {
    uint32_t next, last;
    int count;
} prop_queue;

WIDE prop_queue begin_walk(skeleton_system *system) {
    system->last_visit++;
    return (prop_queue){0};
}

/* False where this walk has been there. */
WIDE bool visit_prop(const skeleton_system *system, prop_queue *queue, uint32_t slot) {
    if (system->jointed[slot].visit == system->last_visit)
        return false;
    system->jointed[slot].visit = system->last_visit;
    *(queue->count++ ? &system->jointed[queue->last].next_visited : &queue->next) = slot;
    queue->last = slot;
    return true;
}

WIDE bool next_prop(const skeleton_system *system, prop_queue *queue, uint32_t *out_slot) {
    if (queue->count == 0)
        return false;
    *out_slot = queue->next;
    queue->next = system->jointed[queue->next].next_visited;
    queue->count--;
    return true;
}

#define FOR_EACH_END_OF_BODY(system, slot, end)                                                                        \
    for (int(end) = first_end_of(system, slot); (end) != NO_END; (end) = end_at(system, end)->next_of_body)
/* Joints of the forest come first, parents before children. */
#define FOR_EACH_END_IN_GROUP(group, end)                                                                              \
    for (int(end) = (group)->first_end; (end) != NO_END; (end) = joint_of_end((group)->system, end)->next_in_group)

/* world_joints.c */
void remove_joint(skeleton_system *system, world_joint *joint);
/* Moves it to the back of its body's list. */
void make_youngest_end(skeleton_system *system, int end);
void remove_joints_of_body(void *system, snw_body_id body);
void save_joints(const skeleton_system *system, world_stream *stream);
void restore_joints(skeleton_system *system, world_stream *stream);
void draw_joints(const skeleton_system *system, const snw_debug_draw *draw);
/* groups.c */
end_role role_of_end(const skeleton_system *system, const world_joint *joint, int side);
/* Breaks up the groups that a joint is in, or would join. */
void ungroup_joint(skeleton_system *system, world_joint *joint);
void ungroup_body(void *system, snw_body_id body);
void form_groups(skeleton_system *system);
/* parts.c: the hooks that take joints' children along. */
void carry_children(void *system, snw_body_id body, snw_pose change);
void launch_children(void *system, snw_body_id body);
/* group_tick.c */
void wake_group_if_disturbed(skeleton *self);
void wake_group_props(skeleton *self);
void list_joint_ends(skeleton *self);
void add_group_bodies(island_scratch *scratch, skeleton *self);
void add_group_elements(island_scratch *scratch, skeleton *self, int pass);
/* After the solve. Returns whether it has strayed from where it came to rest. */
bool settle_group(skeleton *self);
void restart_group_rest(skeleton *self);
/* Sets the bounds within which something that moves wakes it. */
void bound_group(skeleton *self);
void remove_broken_joints(skeleton_system *system);

#endif
