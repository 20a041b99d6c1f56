/* A rig's skin, prepared for distance queries.
 *
 * Each body bone has *probes*: the skin's vertices, and points inside its large triangles, which move by linear blend
 * skinning. Each part also has an *envelope*: how far its outermost skin lies from its centre in every direction. An
 * envelope tells inside from outside even where a mesh is open or has several shells, and is rigid.
 *
 * The steps of a solve need something quicker and smoother than those. For that, each part has a signed distance
 * *field* and a few *balls* that fill it, and each foot has the few points that can be its lowest. */
#ifndef SINEW_CONTACT_SKIN_H
#define SINEW_CONTACT_SKIN_H

#include "contact/body_shape.h"
#include "contact/lanes.h"

/* A slot is a joint that carries skin. The first are the bones', and twist joints and the like follow. */
enum { SKIN_SLOTS = 128, BLOCK_SLOTS = 4, NO_BONE = 255 };

/* Eight neighbouring probes, in the T-pose. */
typedef struct probe_block {
    lanes_vec3 points;
    uint8_t slots[BLOCK_SLOTS];
    uint8_t slot_count;
    uint8_t bone; /* which may be a finger's */
    lanes weights[BLOCK_SLOTS];
    lanes_vec3
        carried[BLOCK_SLOTS]; /* where each slot has them, which differs where the mesh was bound in another pose */
} probe_block;

/* A node of a tree of spheres. Each of its children is a block or a node, within a sphere that one slot carries. */
typedef struct probe_node {
    lanes_vec3 centres;
    lanes radii;
    uint8_t slots[LANE_COUNT];
    bool is_rigid; /* all of those are the same */
    int count;
    const probe_block *blocks;      /* its children; or NULL */
    const struct probe_node *nodes; /* likewise */
} probe_node;

typedef struct envelope {
    snw_vec3 centre, half_size; /* of its bounds, in the T-pose */
    double low_y, high_y;       /* the trunk's bones share one map, and each stands for these heights of it */
    /* Such a bone may also carry something that hangs beyond those heights, such as a pack. These are its bounds. */
    snw_vec3 load_centre, load_half_size; /* the first is from `centre`, and the second is zero for none */
    int slot, cells;                      /* it has `cells` + 1 values each way, on each face of a cube */
    const float *extents;                 /* as shares of the way to its bounds */
} envelope;

/* How far points, from the envelope's centre, lie outside the stretch that it stands for. */
LANES_INLINE lanes envelope_overshoot(const envelope *own, const lanes_vec3 *points) {
    lanes beyond =
        lanes_max((float)(own->low_y - own->centre.y) - points->y, points->y - (float)(own->high_y - own->centre.y));
    if (own->load_half_size.y > 0) {
        lanes_vec3 local = lanes_sub(*points, lanes_vec3_of(own->load_centre));
        beyond = lanes_min(lanes_distance_to_box(&local, own->load_half_size), beyond);
    }
    return lanes_max(beyond, lanes_of(0));
}
/* Both take points from the envelope's centre. The first is negative inside, and the second is not normalised. */
lanes envelope_distance(const envelope *own, const lanes_vec3 *points);
lanes_vec3 envelope_outward(const envelope *own, const lanes_vec3 *points);

/* A part's signed distance on a grid in the T-pose. */
typedef struct distance_field {
    snw_vec3 centre, half_size; /* of the part's bounds, which the grid overlaps */
    float cell_m;
    int counts[3];
    const narrow_quad *cells; /* the slope, and then the distance; x runs fastest. NULL for no field. */
} distance_field;

enum { MOST_BALL_BLOCKS = 2 };

/* Balls inside a body bone's skin, in that bone's space. */
typedef struct ball_set {
    lanes_vec3 centres[MOST_BALL_BLOCKS];
    lanes radii[MOST_BALL_BLOCKS];
    int block_count;
} ball_set;

/* A sole moves with the shin, the foot and the toes. */
enum { SOLE_BONES = 3, MOST_SOLE_POINTS = 96 };

/* For each of those bones: its place in the bone's space times its weight, and then that weight. */
typedef float sole_point[SOLE_BONES][4];

/* The few points of some skin of which one is the lowest, however the foot turns and bends. */
typedef struct sole_outline {
    sole_point points[MOST_SOLE_POINTS];
    int count;
} sole_outline;

/* The two halves of a foot, and the bottom of the shin, which may carry the heel. */
typedef enum outline_kind { OUTLINE_FRONT, OUTLINE_REAR, OUTLINE_SHIN, OUTLINE_COUNT } outline_kind;

typedef struct skin_triangle {
    uint32_t first_index;
    float centre[3], radius; /* in the T-pose */
    uint8_t slot;            /* the one that carries most of it */
    bool is_blended;
    uint8_t run_length; /* where it starts a run of neighbours on its slot: how many they are; else 0 */
    float run_radius;   /* about its own centre */
} skin_triangle;

/* The skin of one body bone. A hand's takes in its fingers. The hips have the envelopes and the triangles of the whole
 * trunk. */
typedef struct skin_part {
    const probe_node *halves[2]; /* toward the start and the end of the bone's capsule; NULL for none */
    const envelope *envelopes;
    const skin_triangle *triangles;
    const probe_block *blocks;
    int envelope_count, triangle_count, block_count;
    distance_field field;
    ball_set balls;
    uint8_t ball_bones[MOST_BALL_BLOCKS * LANE_COUNT]; /* the bone that carries each, which may be a finger's */
    double margin;                                     /* no probe lies further outside the bone's capsule */
} skin_part;

typedef struct skin_shape {
    bool is_markers; /* the mesh only marks the joints, and the rest is empty */
    skin_part parts[SNW_BODY_BONE_COUNT];
    sole_outline soles[2][OUTLINE_COUNT];
    int16_t joints[SKIN_SLOTS];  /* -1 for a bone that the rig lacks */
    int8_t owners[SKIN_SLOTS];   /* the bone that a slot is, or hangs from */
    const uint8_t *slots;        /* by joint */
    const uint8_t *vertex_bones; /* a bone, or NO_BONE for what is not part of the body */
    const snw_skin *mesh;
    const snw_vec3 *vertices; /* in the T-pose */
} skin_shape;

/* Gives the body its skin, or none where the rig has none, or has a mesh that is not a body. It is prepared at the
 * first call, and the rig keeps it. False when memory is out. */
bool skin_attach(body_shape *body, const snw_rig *rig);

static inline bool skin_is_markers(const body_shape *body) {
    return body->rig->skin.index_count && !body->skin;
}

static inline bool has_skinned_sole(const body_shape *body, int side) {
    return body->skin && body->skin->soles[side][OUTLINE_FRONT].count && body->skin->soles[side][OUTLINE_REAR].count;
}

/* The bone whose part has the envelope round this one. */
static inline snw_bone skin_obstacle_of(snw_bone bone) {
    return bone_is_in(bone, TRUNK_BONE_SET | BOTH_SIDES(SHOULDER)) ? SNW_BONE_HIPS : bone;
}

/* The half of a bone's skin that a ball at one end of its capsule stands for, or -1 for all of it. */
static inline int skin_half_of(const body_shape *body, limb_place place) {
    const capsule *whole = &body->capsules[place.bone];
    if (snw_distance(place.shape.start, place.shape.end) > 0 || bone_is_in(place.bone, AXIAL_BONE_SET) ||
        bone_is_hand(place.bone))
        return -1;
    return snw_distance(place.shape.start, whole->end) < snw_distance(place.shape.start, whole->start);
}

typedef float skin_transform[3][4];

/* A skin in one pose. A slot is placed when a query first needs it. */
typedef struct skin_pose {
    const skin_shape *skin;
    snw_vec3 origin; /* near the body: single precision counts from here */
    /* Gives what takes a slot's skin from the T-pose into the world. */
    snw_pose (*place)(void *source, int slot);
    void *source;
    bool placed[SKIN_SLOTS];
    skin_transform matrices[SKIN_SLOTS];
} skin_pose;

void skin_pose_start(skin_pose *pose, const skin_shape *skin, snw_vec3 origin, snw_pose (*place)(void *, int),
                     void *source);
void skin_place_slot(skin_pose *pose, int slot);
static inline skin_transform *skin_matrix(skin_pose *pose, int slot) {
    if (!pose->placed[slot])
        skin_place_slot(pose, slot);
    return &pose->matrices[slot];
}
/* For `place`: from a bone's space in the world. */
static inline snw_pose skin_motion_of(const snw_rig_info *rig, snw_bone bone, snw_pose space) {
    return snw_make_pose(snw_sub(space.position, snw_rotate(space.rotation, rig->bones[bone].position_m)),
                         space.rotation);
}

/* In what follows, a gap's point is the probe that has it. Where no probe is nearer than `within`, that is the
 * distance. */

/* The nearest probe of a bone's skin. */
surface_gap skin_gap_to_surface(skin_pose *pose, snw_bone bone, const surface *solid, double within);
/* The same for one half of it, or for all where `half` is -1. */
surface_gap skin_half_gap_to_surface(skin_pose *pose, snw_bone bone, int half, const surface *solid, double within);

/* The same by the triangles, which finds an edge of a prop that lies between probes. It costs far more. */
double skin_gap_to_edges(skin_pose *pose, snw_bone bone, const surface *solid, double within);

/* Between two limbs, of the same body or not, from the thinner one's probes to the other's envelopes. Where it
 * `is_exact`, it is to the other's skinned triangles, which costs several times as much. */
double skin_gap_between(skin_pose *pose, bone_set bones, skin_pose *other, bone_set other_bones, double within,
                        bool is_exact);
/* The most that these bones' skin lies outside their capsules; 0 for a body with none. */
double skin_margin_of(const body_shape *body, bone_set bones);

#endif
