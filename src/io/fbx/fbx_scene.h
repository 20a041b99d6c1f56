/* What the records of an FBX document mean: objects and their connections, nodes, and takes. */
#ifndef SINEW_IO_FBX_SCENE_H
#define SINEW_IO_FBX_SCENE_H

#include "io/affine.h"
#include "io/fbx/fbx_document.h"

/* The Description of each take that Sinew writes. Stored files are known by it, so it must not change. */
#define FBX_OWN_TAKE "Written by Sinew"

typedef enum fbx_kind {
    FBX_OTHER,
    FBX_ROOT,
    FBX_MODEL,
    FBX_MESH,
    FBX_SKIN,
    FBX_CLUSTER,
    FBX_MATERIAL,
    FBX_TEXTURE,
    FBX_LAYERED_TEXTURE,
    FBX_VIDEO,
    FBX_STACK,
    FBX_LAYER,
    FBX_CURVE_NODE,
    FBX_CURVE,
    FBX_KIND_COUNT
} fbx_kind;

typedef struct fbx_object {
    int64_t id;
    fbx_record *record;
    fbx_kind kind;
    int node;                        /* of a model: its index among the nodes. Else -1. */
    struct fbx_link *inputs, *users; /* in the file's order */
    struct fbx_curve *curve;         /* of a curve, once it is decoded */
} fbx_object;

/* A connection: `input` belongs to `user`, or drives one of its properties. A child is an input of its parent. */
typedef struct fbx_link {
    fbx_object *input, *user;
    fbx_text property;
    struct fbx_link *next_input, *next_user;
} fbx_link;

/* The properties that a node's transform is made of. Rotations are Euler angles in degrees. */
typedef enum fbx_part {
    FBX_TRANSLATION,
    FBX_ROTATION,
    FBX_SCALING,
    FBX_PRE_ROTATION,
    FBX_POST_ROTATION,
    FBX_ROTATION_OFFSET,
    FBX_ROTATION_PIVOT,
    FBX_SCALING_OFFSET,
    FBX_SCALING_PIVOT,
    FBX_PART_COUNT
} fbx_part;

extern const char *const fbx_part_names[FBX_PART_COUNT];

/* The first axis named turns first. */
typedef enum fbx_order { FBX_XYZ, FBX_XZY, FBX_YZX, FBX_YXZ, FBX_ZXY, FBX_ZYX } fbx_order;

/* What a node takes from its parent's scale. The values are the file's. */
typedef enum fbx_inherit {
    FBX_INHERIT_BY_AXIS, /* RrSs: the parent's scale acts along the node's own axes, so it gives no shear */
    FBX_INHERIT_MATRIX,  /* RSrs: the plain product of matrices */
    FBX_INHERIT_NO_SCALE /* Rrs: Maya's segment scale compensation. It moves the node, and does not scale it. */
} fbx_inherit;

typedef struct fbx_node {
    fbx_object *object;
    const char *name;
    int parent; /* an earlier node, or -1 */
    snw_vec3 parts[FBX_PART_COUNT];
    snw_quat pre_rotation, post_rotation; /* the identity where the node's flags turn them off */
    bool uses_rotation_space;             /* the order and the pre- and post-rotation count */
    bool is_unconnected;                  /* to the root, as a program's own cameras are */
    bool is_figure; /* it is a bone or holds one; in a file with no bones, it is no camera or light */
    fbx_order order;
    fbx_inherit inherit;
    int numbers_before, numbers_after; /* how many its number skips: see count_skipped_numbers */
    affine geometry;                   /* from its mesh to the node. Children do not inherit it. */
} fbx_node;

/* An open-addressed table of the objects by id. */
typedef struct fbx_id_table {
    fbx_object **slots;
    size_t mask;
} fbx_id_table;

typedef struct fbx_scene {
    fbx_document document;
    fbx_object *objects; /* the first is the root */
    size_t object_count;
    fbx_id_table ids;
    const fbx_record *templates[FBX_KIND_COUNT]; /* the default properties of each kind, or NULL */
    fbx_node *nodes;
    size_t node_count;
    double unit_m;
    bool is_left_handed;
    double frame_rate_hz; /* 0 where the file states none */
    double ticks_per_s;
    size_t damage_count; /* see fbx_damage */
    snw_error first_damage;
} fbx_scene;

/* ---- fbx_scene.c ---- */

/* Close the scene's document also after a failure. */
snw_status fbx_open_scene(fbx_scene *scene, fbx_text file, const snw_allocator *allocator, snw_error *error);
/* The same for a zeroed scene whose document has been built. */
snw_status fbx_read_scene(fbx_scene *scene, snw_error *error);
/* NULL where there is none. */
fbx_object *fbx_find_object(const fbx_scene *scene, int64_t id);

/* A damaged property, curve or mesh is left out, and the rest of the file is read. This is where its cause goes: NULL
 * for all but the first, since finding a line takes time. */
snw_error *fbx_damage(fbx_scene *scene);
/* For the status of reading such a part into `cause`: counts a bad file as damage, and passes any other failure on. */
snw_status fbx_forgive(fbx_scene *scene, snw_status status, const snw_error *cause, snw_error *error);

/* A property's values start at this index of its record. */
enum { FBX_PROPERTY_VALUE = 4 };
/* The property of a record that has a list of them, or NULL. */
fbx_record *fbx_own_property(const fbx_record *holder, const char *name);
/* The object's own property, or else the default for its kind, or NULL. */
const fbx_record *fbx_property(const fbx_scene *scene, const fbx_object *object, const char *name);
double fbx_property_real(const fbx_scene *scene, const fbx_object *object, const char *name, double fallback);
snw_vec3 fbx_property_vec3(const fbx_scene *scene, const fbx_object *object, const char *name, snw_vec3 fallback);
/* The first input of a kind, or NULL. With a `property`, it must drive that. `user` may be NULL. */
fbx_object *fbx_input(const fbx_object *user, fbx_kind kind, const char *property);
/* The frame rate that a value of the setting TimeMode stands for; 0 for the default, a custom rate, or no such mode. */
double fbx_time_mode_rate(int64_t mode);
enum { FBX_CUSTOM_TIME_MODE = 14, FBX_TIME_MODE_COUNT = 19 };

/* ---- fbx_node.c ---- */

snw_status fbx_read_nodes(fbx_scene *scene, snw_error *error);
snw_quat fbx_quat_from_euler(snw_vec3 degrees, fbx_order order);
/* Of all the angles that give this rotation, those nearest to `near`. */
snw_vec3 fbx_euler_from_quat(snw_quat rotation, fbx_order order, snw_vec3 near);

/* The scales that a node's children need to know. */
typedef struct fbx_scales {
    snw_vec3 inherited; /* what the node took over along its own axes */
    snw_vec3 whole;     /* that, times its own */
} fbx_scales;

/* A node's transform in its parent's frame, whatever its inherit mode. `scales` has those of all earlier nodes, and
 * gets this one's. */
affine fbx_compose(const fbx_scene *scene, size_t node, const snw_vec3 parts[FBX_PART_COUNT], fbx_scales *scales);
/* The reverse: sets the translation and the rotation that come nearest to `local`, with angles near to what they were.
 * The scaling stays. */
void fbx_decompose(const fbx_scene *scene, size_t node, affine local, snw_vec3 parts[FBX_PART_COUNT],
                   const fbx_scales *scales);

/* ---- fbx_curve.c ---- */

/* From this version on, the ASCII form spells a key's attributes as the bits of floats. */
enum { FBX_FIRST_VERSION_WITH_BITS = 7200 };
/* The file's flags for how a key leads to the next. */
enum { FBX_KEY_CONSTANT = 0x2, FBX_KEY_LINEAR = 0x4, FBX_KEY_CUBIC = 0x8 };

/* It is empty where its end is before its start. */
typedef struct fbx_span {
    double start_s, end_s;
} fbx_span;

#define FBX_NO_SPAN ((fbx_span){INFINITY, -INFINITY})

typedef struct fbx_key {
    double time_s;
    float value;
    float slope_in, slope_out;   /* a second */
    float weight_in, weight_out; /* how far each tangent reaches, as a share of the time to the neighbouring key */
    uint32_t flags;
} fbx_key;

typedef struct fbx_extrapolation {
    char type;          /* the file's letter */
    double repetitions; /* may be infinite */
} fbx_extrapolation;

typedef struct fbx_curve {
    fbx_key *keys;
    size_t key_count;
    fbx_extrapolation before, after;
    double spread;   /* no value lies further from the first; infinite where tangents may take it further */
    fbx_span moving; /* where it varies by more than an exporter's rounding */
} fbx_curve;

/* Fills object->curve, unless it is filled. A damaged curve has no keys. */
snw_status fbx_read_curve(fbx_scene *scene, fbx_object *object, snw_error *error);
/* The curve must have a key. `cursor` starts at 0, and speeds up the next call. */
double fbx_curve_value(const fbx_curve *curve, double time_s, size_t *cursor);
/* How long the curve goes on moving past its first or last key. It may be infinite. */
double fbx_curve_overrun_s(const fbx_curve *curve, const fbx_extrapolation *side);

/* ---- fbx_take.c ---- */

/* When some curves play. */
typedef struct fbx_timing {
    fbx_span keyed;           /* from the first key to the last */
    fbx_span varying;         /* the same, of only the curves that vary */
    fbx_span moving;          /* the same again, less any hold at either end of a curve */
    fbx_span extrapolated;    /* the keys, and any motion that goes on from them */
    const fbx_curve *densest; /* or NULL */
} fbx_timing;

typedef struct fbx_take {
    struct fbx_layer *layers;
    struct fbx_driver *drivers;
    size_t layer_count, layer_capacity, driver_count, driver_capacity;
    struct fbx_node_state *states; /* by node */
    fbx_scales *scales;            /* by node */
    uint16_t *keyed_parts;         /* by node: a bit for each fbx_part that the take sets */
    fbx_span stated;               /* what the take says of itself */
    fbx_timing whole, figure;      /* of all curves, and of those that move a figure */
} fbx_take;

/* With a NULL stack, the take is the stored pose. Close the take also after a failure. */
snw_status fbx_open_take(fbx_scene *scene, const fbx_object *stack, fbx_take *take, snw_error *error);
void fbx_close_take(const fbx_scene *scene, fbx_take *take);
/* Every node's transform in its parent's frame, at a time on the file's clock. They last until the next call. */
void fbx_pose_take(const fbx_scene *scene, fbx_take *take, double time_s);
const affine *fbx_posed_node(const fbx_take *take, size_t node);
bool fbx_take_varies_scale(const fbx_take *take, size_t node);

#endif
