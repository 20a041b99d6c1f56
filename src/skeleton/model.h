/* A skeleton's state, and the stages of a tick that share it. */
#ifndef SINEW_SKELETON_MODEL_H
#define SINEW_SKELETON_MODEL_H

#include "backend/link_contacts.h"
#include "base/geometry.h"
#include "skeleton/skeleton.h"
#include "solver/solver.h"

#include <assert.h>

/* Contacts are gathered this far beyond where free motion leads. A solve that departs further is run again. */
#define CONTACT_MARGIN_M 0.008
#define LIMIT_MARGIN_RAD 0.15
/* Stiffnesses are impulse for each unit of slip, for a body of this mass, and scale with it. */
#define NOMINAL_MASS_KG 60.0
#define WELD_STIFFNESS 1e4
/* A muscle or drive reaches its cap at this slip, in m/s or rad/s. */
#define SATURATION_SLIP 0.05

/* A skeleton adopts every prop that it touches, and the props that those touch in turn, until it has this many
 * contact points, each of which takes about a microsecond. One that hangs from the world, such as a tray or a bridge,
 * may have more: it should feel its whole load, and it soon sleeps. */
enum { MOST_ADOPTED_POINTS = 600, MOST_ADOPTED_POINTS_IF_ROOTED = 3000 };
enum { MOST_STORE_BLOCKS = 14 };

/* What is kept from tick to tick for contacts needs only single precision. */
WIDE packed4 pack(vec4 v) {
    return SIMD_CONVERT(v, packed4);
}
WIDE vec4 unpack(packed4 v) {
    return SIMD_CONVERT(v, vec4);
}

/* An element's last outcome, which starts the next solve. */
typedef struct warm_start {
    packed4 impulse, slip;
} warm_start;

/* One side of a contact: a link, a side collider, or a body of Jolt's nearby. */
typedef struct collider {
    mat3 axes;
    vec4 centre, rotation; /* of the centre of mass */
    vec4 velocity, spin;   /* as the tick starts */
    vec4 next_velocity, next_spin;
    vec4 travel[2];               /* over the tick: as predicted, and as last solved */
    vec4 box_centre, box_half;    /* its bounds, about the centre in its own axes */
    vec4 half_axis;               /* of a capsule, in its own axes */
    packed4 swept_min, swept_max; /* world space */
    double capsule_radius;        /* 0 for any other shape */
    double radius;                /* how far any of it lies from the centre */
    double turn_reach;            /* how far turning may move any of it in the tick */
    double mass;                  /* 0 where nothing in the solve can move it */
    double friction, restitution;
    struct collider
        *carrier;    /* what takes its impulses: itself, unless a side collider or a prop that another claimed */
    skeleton *owner; /* NULL for a body of Jolt's */
    snw_body_id body;
    uint32_t material; /* of a capsule */
    int solver_index;
    struct joint_end *end; /* of a jointed prop, in a solve: where its outcome is kept */
    int link;              /* its bit in an ignore mask; SOLVER_NONE for a body of Jolt's */
    int next_in_bucket;
    bool is_prop, is_awake, is_touched, is_intangible;
    bool is_adopted; /* by the skeleton that lists this collider; in another's list, ask the carrier */
    bool touches_skeleton, touches_unadopted, is_driven; /* of an adopted prop; the last, if it is held or stood on */
} collider;

typedef struct skeleton_link {
    collider shape;
    mat3 inertia;                    /* in its own axes */
    vec4 local_centre;               /* from its origin */
    vec4 pivot, pivot_in_parent;     /* from each centre, in each link's axes */
    vec4 rest_centre, rest_rotation; /* where it was when it last came to rest */
    vec4 last_centre, last_rotation; /* before this tick */
    vec4 joint_impulse, contact_impulse;
    double mass, least_inertia, geometric_inertia, water_scale, pushes_n_s;
    double linear_damping_per_s, angular_damping_per_s, gravity_scale;
    int parent;       /* in the forest that the solver is given */
    vec4 solved_spin; /* the last tick's, before any impulse since */
    bool is_dynamic, has_target;
} skeleton_link;

enum {
    WARM_MOTOR,
    WARM_CONE,
    WARM_LOW,
    WARM_HIGH,
    WARM_DAMPER,
    WARM_ECCENTRIC,
    WARM_PIVOT,
    WARM_LOCK,
    WARM_SPRING,
    WARM_COUNT
};

typedef struct skeleton_joint {
    vec4 anchors[2], frames[2]; /* the parent's, then the child's; the child's frame centres the angular range */
    vec4 muscle_rotation;       /* of the child link in the parent link */
    vec4 muscle_spin;           /* or, where it slides, the travel and the speed in the first two lanes */
    warm_start warm[WARM_COUNT];
    double muscle_gain, muscle_top_speed, muscle_slip, muscle_torque, eccentric_share, eccentric_speed;
    double middle, half_range;       /* of the twist; the second is infinite for no limits */
    double clear_swing, clear_twist; /* squared cosines of half angles, above which each limit is far off */
    skeleton_joint_def def;
    int tree_child; /* the link that hangs by it in the forest; SOLVER_NONE where it closes a loop */
    bool is_broken, broke_now;
    double break_load_n;
    double settling_damping; /* N m s/rad */
} skeleton_joint;

typedef struct drive_slot {
    skeleton_drive drive;
    warm_start warm;
    collider *other;
    bool is_on;
} drive_slot;

typedef struct contact_point {
    packed4 on_a, on_b; /* from each centre, in each one's axes */
    packed4 normal;     /* toward a, in b's axes */
    warm_start warm;
    uint32_t material_a, material_b;
    float closing_speed, closing_left; /* in m/s: as the tick started, and what the contact allowed in it */
    bool is_near;                      /* it may close in this tick */
} contact_point;

typedef struct contact_pair {
    packed4 offset, rotation; /* of a in b's space, when the points were found */
    snw_body_id body_a, body_b;
    collider *a, *b; /* valid in this tick, where it has near points */
    float reach;     /* no point that is not listed was nearer */
    int first_point, next_in_bucket;
    int16_t point_count, near_count;
} contact_pair;

typedef struct contact_set {
    contact_pair *pairs;
    contact_point *points;
    int pair_count, point_count;
} contact_set;

typedef struct ignored_body {
    snw_body_id body;
    uint64_t link_bits;
} ignored_body;

typedef enum tick_fault {
    FAULT_ROLLED_BACK = 1,
    FAULT_SPEED = 2,
    FAULT_SPIN = 4,
    FAULT_JOINT_SPEED = 8,
    FAULT_NO_MEMORY = 16,
} tick_fault;

typedef struct skeleton_system skeleton_system;

enum { NO_END = -1 };

/* One shared block, which a snapshot copies whole, and a second for its contacts: see contact_store.c. */
struct skeleton {
    collider side_collider;
    packed4 swept_min, swept_max;
    skeleton_system *system;
    size_t size;
    char *name;
    skeleton_link *links;
    skeleton_joint *joints;
    drive_slot *drives;
    collider *neighbours;
    int *order; /* links, parents first */
    uint8_t (*self_pairs)[2];
    uint32_t *slots;
    snw_pose *poses;
    contact_set contacts, old_contacts;
    ignored_body ignored[SKELETON_IGNORE_SLOTS];
    snw_body_id *touched; /* the props that it bore on in the last tick */
    int *neighbour_buckets, *old_pair_buckets;
    void *store_blocks[MOST_STORE_BLOCKS];
    int store_doublings;
    skeleton_effort effort;
    const char *fault;
    double stiffness_scale, resting_s;
    double lying_s;                   /* how long it has lain on something, nearly still */
    int joint_element_count;          /* the most that its joints can make */
    int loop_count, pivot_loop_count; /* joints that are not in its forest; and those of them that share a point */
    int link_count, joint_count, drive_count, self_pair_count, pair_capacity, point_capacity;
    int neighbour_capacity, neighbour_count, adopted_count, touched_count;
    int awake_index, island, next_in_island; /* indices among the awake */
    uint32_t violation_count, tick_faults, peer_group;
    int first_end, fixed_count; /* of a group: see groups.h */
    int ignored_count;          /* slots from here on are empty */
    bool passes_through_peers, passes_through_itself, has_free_parts;
    bool is_anchored_group, is_below_kill_plane; /* of a group */
    double kick_restitution;
    bool is_awake, is_keyframed, never_sleeps, never_limp, resets_itself, is_restless, falls_asleep,
        has_breakable_joints;
    bool has_news;      /* of props, impacts or broken joints, in this tick */
    bool has_frontier;  /* it has adopted only a part of a heap */
    bool is_store_full; /* its last gathering did not fit */
};

typedef struct island_demand {
    solver_capacity capacity;
    int loop_count, pivot_loop_count;
    bool is_crowded; /* it may have to be solved in blocks */
} island_demand;

/* One thread's room for the largest island so far. */
typedef struct island_scratch {
    void *memory;
    solver_workspace *workspace;
    solver_problem problem;
    warm_start **warm_starts; /* one an element */
    collider **colliders;     /* one a body */
    void *block_room;
    bool is_dissipative; /* leave out all that can add energy: bounces, push-outs and corrections for curvature */
} island_scratch;

struct skeleton_system {
    snw_world *world;
    const backend *engine;
    const snw_world_def *settings;
    double step_s;
    bool has_filters;
    double prop_reach_m; /* how far the fastest prop moves in this tick */
    skeleton **all, **awake;
    packed4 (*awake_bounds)[2];
    int *islands;              /* each one's first member */
    struct prop_claim *claims; /* by body slot; all empty between ticks */
    size_t all_capacity, awake_capacity, bounds_capacity, island_capacity, claim_capacity;
    int count, awake_count, sleeping_count, island_count;
    island_scratch *scratch;
    island_demand reserved;

    struct world_joint *joints;
    struct jointed_body *jointed; /* by body slot */
    size_t joint_count, joint_capacity, jointed_count, jointed_capacity;
    size_t first_free_joint; /* no slot below it is empty */
    uint64_t last_visit;
    bool has_ungrouped_joints;
};

typedef struct prop_claim {
    collider *prop;
    int claimant; /* among the awake */
} prop_claim;

enum { CARVE_ALIGNMENT_BYTES = 32 };

/* Takes the next array from a block. With no block it only counts the bytes. */
WIDE void *carve(char *memory, size_t *used, size_t count, size_t item_size) {
    size_t start = *used + (CARVE_ALIGNMENT_BYTES - ((uintptr_t)memory + *used) % CARVE_ALIGNMENT_BYTES);
    *used = start + count * item_size;
    return memory ? memory + start : NULL;
}

/* A skeleton with no links, which solves jointed props: see groups.h. */
WIDE bool is_group(const skeleton *self) {
    return self->link_count == 0;
}

WIDE bool has_link(const skeleton *self, int link) {
    return link >= 0 && link < self->link_count;
}

WIDE bool has_pivot(const skeleton_joint *joint) {
    return joint->def.kind != SKELETON_SLIDER && joint->def.kind != SKELETON_DISTANCE;
}

WIDE skeleton *next_member(const skeleton *member) {
    return member->next_in_island == SOLVER_NONE ? NULL : member->system->awake[member->next_in_island];
}

WIDE bool boxes_overlap(packed4 min_a, packed4 max_a, packed4 min_b, packed4 max_b) {
    packed4_mask_halves apart = (packed4_mask_halves)((min_a > max_b) | (min_b > max_a));
    return (apart[0] | apart[1]) == 0;
}

WIDE bool colliders_overlap(const collider *a, const collider *b) {
    return boxes_overlap(a->swept_min, a->swept_max, b->swept_min, b->swept_max);
}

/* Each pass that a tick needs beyond the first looks further. */
WIDE double contact_margin(int pass) {
    return CONTACT_MARGIN_M * (1 + pass);
}

WIDE bool is_side_collider(const collider *shape) {
    return shape->owner && shape == &shape->owner->side_collider;
}

WIDE bool is_same_body(snw_body_id a, snw_body_id b) {
    return a.slot == b.slot && a.generation == b.generation;
}

WIDE vec4 limit_length(vec4 v, double most) {
    double squared = dot3(v, v);
    return squared > most * most ? v * (most / sqrt(squared)) : v;
}

/* 2 atan2(|xyz|, w) about the unit axis, on the shortest arc. Small angles take the series, for speed. */
WIDE vec4 rotation_vector(vec4 q) {
    vec4 axis = quat_vector(q);
    double sine_squared = dot3(axis, axis);
    if (sine_squared > 0.01 * q[3] * q[3])
        return widen(snw_quat_to_vector(narrow_quat(q)));
    double inverse = 1 / q[3], t = sine_squared * inverse * inverse;
    return axis * (2 * inverse * (1 - t * (1.0 / 3 - t * (1.0 / 5 - t * (1.0 / 7)))));
}

/* A rotation after a further turn, given as a rotation vector. */
WIDE vec4 turned(vec4 rotation, vec4 turn) {
    double t = dot3(turn, turn) / 4;
    vec4 step;
    if (t < 0.01) {
        step = turn * (0.5 - t * (1.0 / 12 - t * (1.0 / 240)));
        step += (vec4){0, 0, 0, 1} * (1 - t * (0.5 - t * (1.0 / 24 - t * (1.0 / 720))));
    } else {
        step = widen_quat(snw_quat_from_vector(narrow(turn)));
    }
    vec4 result = quat_product(step, rotation);
    return result * (1.5 - 0.5 * dot4(result, result));
}

/* The mean velocity over a tick that a point gains by moving on a circle and not on its tangent. */
WIDE vec4 curved_drift(vec4 spin, vec4 lever, double step_s) {
    return cross3(spin, cross3(spin, lever)) * (step_s / 2);
}

typedef struct contact_frame {
    vec4 lever_a, lever_b; /* from the two colliders' centres, each to its own surface */
    vec4 normal;
    double gap;
} contact_frame;

WIDE contact_frame frame_of_contact(const contact_pair *pair, const contact_point *point) {
    contact_frame frame = {mat3_apply(&pair->a->axes, unpack(point->on_a)),
                           mat3_apply(&pair->b->axes, unpack(point->on_b)),
                           mat3_apply(&pair->b->axes, unpack(point->normal)), 0};
    frame.gap = dot3(pair->a->centre - pair->b->centre + frame.lever_a - frame.lever_b, frame.normal);
    return frame;
}

/* system.c and tick.c */
/* NULL when memory is out. */
skeleton_system *start_skeleton_system(snw_world *world);
snw_status system_admit(snw_world *world, skeleton *self, snw_error *error);
void system_dismiss(skeleton *self);
void solve_skeletons(void *system, double step_s);
void finish_skeletons(void *system, double step_s);
/* joint_def.c. The anchors are left to the caller. */
void build_joint(skeleton_joint *joint, const skeleton_joint_def *def);
int most_joint_elements(const skeleton_joint_def *def);
/* parts.c: the hooks by which a game moves one link. */
bool teleport_link(void *system, uint64_t tag, snw_pose pose);
bool launch_link(void *system, uint64_t tag, snw_vec3 velocity, snw_vec3 spin);
/* create.c */
void grow_forest(skeleton *self);
/* From its body in the world. */
void read_link_surface(skeleton_link *link, const snw_world *world);
/* access.c. The moment is about the link's centre. */
void push_link(skeleton_link *link, vec4 impulse, vec4 moment);
/* motion.c */
void predict_collider(collider *shape, const skeleton_system *system, int pass);
void sweep_skeleton(skeleton *self, int pass);
void predict_motion(skeleton *self);
void close_joints(skeleton *self);
void integrate_skeleton(skeleton *self);
/* After it has moved. Returns whether any link has strayed from where it came to rest. */
bool track_rest(skeleton *self);
void restart_rest(skeleton *self);
void stop_skeleton(skeleton *self);
/* publish.c */
void read_poses(skeleton *self);
void publish_jump(skeleton *self);
/* On its island's thread: sums the impulses on its links, and sets has_news. */
void tally_contacts(skeleton *self);
void publish_tick(skeleton *self);
void finish_tick(skeleton *self);
void release_props(skeleton *self);
/* contact_store.c. Growing keeps the contacts, and empties the neighbours. */
bool create_contact_store(skeleton *self, const snw_allocator *allocator);
bool grow_contact_store(skeleton *self);
void release_contact_store(const snw_allocator *allocator, void *block);
void save_skeleton(const skeleton *self, world_stream *stream);
void restore_skeleton(skeleton *self, world_stream *stream);
void forget_neighbours(skeleton *self);
collider *find_neighbour(const skeleton *self, uint32_t slot);
/* Lists the entry just past the neighbours, or sets is_store_full. */
bool list_spare_neighbour(skeleton *self);
/* The contacts become the old ones, from which the new set takes its warm starts. Abandoning it undoes that. */
void begin_contact_set(skeleton *self);
void abandon_contact_set(skeleton *self);
const contact_pair *find_old_pair(const skeleton *self, snw_body_id a, snw_body_id b);
/* scratch.c */
island_demand measure_island(const skeleton *first);
bool scratch_holds(const skeleton_system *system, island_demand demand);
bool reserve_scratch(skeleton_system *system, island_demand demand);
bool reserve_scratch_ahead(skeleton_system *system, const skeleton *added);
void release_scratch(const skeleton_system *system, island_scratch *scratch);
/* neighbours.c. A later pass keeps to the skeleton's island, and adopts nothing new. */
void gather_contacts(skeleton *self);
/* On the stepping thread, for each awake skeleton in order. It grows the store until all fits. */
void adopt_props(skeleton *self);
void withdraw_claims(skeleton *self);
/* Looking further, after a solve. Where that finds more than fit, the contacts stay as they were. */
void gather_contacts_again(skeleton *self, int pass);
void wake_if_approached(skeleton *self);
/* Describes a body as Jolt has it, with no mass. */
void describe_neighbour(collider *shape, const skeleton_system *system, uint32_t slot);
/* A link's own collider, or a neighbour, which it lists if need be. NULL where there is no room. */
collider *list_body(skeleton *self, uint32_t slot);
/* Lists every prop whose bounds may reach this body's in the tick. */
void list_props_near(skeleton *self, const collider *shape);
/* manifold.c. Returns the number of near points; sets is_store_full where they do not fit. */
int collide_pair(skeleton *self, collider *a, collider *b, double margin_m);
bool shapes_intersect(const backend *engine, const collider *a, const collider *b);
/* joints.c and contacts.c */
void add_joint_elements(island_scratch *scratch, skeleton *self, int pass);
void add_limit_elements(island_scratch *scratch, skeleton *self);
/* How far a joint is past its angular limits, or off its hinge, with its links at these rotations. */
double measure_overshoot(const skeleton_joint *joint, vec4 parent_rotation, vec4 child_rotation);
/* For a joint of a group, between two bodies that are in the solve. */
void add_world_joint_elements(island_scratch *scratch, const skeleton *group, skeleton_joint *joint,
                              const collider *parent, const collider *child, int pass);
/* The impulses on its child in the last tick, but for that of a pivot in the forest. */
void sum_joint_impulses(const skeleton_joint *joint, vec4 *out_linear, vec4 *out_angular);
bool is_overloaded(const skeleton_joint *joint, double force_n, double torque_n_m);
void add_drive_elements(island_scratch *scratch, skeleton *self);
void add_contact_elements(island_scratch *scratch, skeleton *self);
void break_overloaded_joints(skeleton *self);
/* projection.c, after a skeleton has moved */
void project_onto_limits(island_scratch *scratch, skeleton *self);
/* island.c */
solver_body *begin_body(island_scratch *scratch, collider *shape);
solver_body *add_prop(island_scratch *scratch, const skeleton_system *system, collider *prop);
/* As the solver's bodies, at rest and with no weight. */
void add_still_links(island_scratch *scratch, skeleton *self);
void solve_island(skeleton_system *system, int first_member, island_scratch *scratch);
/* Starts an element between two colliders, with its warm start taken and all caps at zero. b may be NULL. */
WIDE solver_element *begin_element(island_scratch *scratch, const collider *a, const collider *b, warm_start *warm) {
    assert(a != b);
    scratch->warm_starts[scratch->problem.element_count] = warm;
    solver_element *element = &scratch->problem.elements[scratch->problem.element_count++];
    element->lever_a = element->lever_b = element->axis = element->target = VEC4_ZERO;
    element->impulse = unpack(warm->impulse);
    element->slip = unpack(warm->slip);
    element->axial_stiffness = element->axial_least = element->axial_most = 0;
    element->lateral_stiffness = element->lateral_most = element->friction = 0;
    element->a = a->solver_index;
    element->b = b ? b->solver_index : SOLVER_NONE;
    element->is_angular = false;
    return element;
}
/* draw.c */
void draw_pivot(snw_vec3 centre, snw_pose frame, const snw_debug_draw *draw);
void draw_skeleton(const skeleton *self, const snw_debug_draw *draw);

#endif
