/* Contact scripts: what touches what in a take, and when. A script is extracted from a performance or written by
 * hand, audited against the performance, and then solved by any body: see sinew/retarget.h.
 *
 * Everything is in the take's space, with its floor at height 0, and times count from its first frame. */
#ifndef SINEW_CONTACT_H
#define SINEW_CONTACT_H

#include "sinew/rig.h"

#ifdef __cplusplus
extern "C" {
#endif

/* ---- Performances ---- */

typedef enum snw_prop_shape {
    SNW_PROP_BOX = 0,
    SNW_PROP_SPHERE = 1,
    SNW_PROP_CYLINDER = 2,
    SNW_PROP_CAPSULE = 3,
    SNW_PROP_HULL = 4, /* these two need an snw_prop_def */
    SNW_PROP_MESH = 5
} snw_prop_shape;

/* Something to touch or to keep clear of. A slender cylinder or capsule is a pole or a bar, which has sides. */
typedef struct snw_prop {
    const char *name; /* spans name it by this; may be NULL */
    snw_prop_shape shape;
    snw_pose pose;
    snw_vec3 size_m; /* a box's full extent */
    double radius_m;
    double height_m; /* along local Y, a capsule's caps included */
} snw_prop;

/* An snw_prop, which is fixed for good, in a def that can grow. */
typedef struct snw_prop_def {
    uint32_t struct_size;
    snw_prop prop; /* default: a box of 1 m, at the origin */
    /* Of a hull or a mesh, in the prop's space. A mesh that is not closed is solid for 6 cm behind its faces. */
    const snw_vec3 *points_m;
    size_t point_count;
    const uint32_t *indices; /* three a triangle, anticlockwise seen from outside; NULL takes the points in order */
    size_t triangle_count;
    /* For a prop that moves: its pose in each frame of the take, in place of prop.pose. The last one holds. */
    const snw_pose *poses;
    size_t pose_count;
} snw_prop_def;

SNW_API void snw_init_prop_def(snw_prop_def *def, size_t size);

struct snw_scene_def;

/* A take among its props, measured once for all that follows. Read-only, so threads may share it. */
typedef struct snw_performance snw_performance;

typedef struct snw_performance_def {
    uint32_t struct_size;
    int32_t prop_count;      /* with nothing but floor, steps and holds are inferred from the motion */
    const snw_prop *props;   /* copied. The floor is always there, and a prop that is flush with it counts as floor. */
    const snw_clip *take;    /* must outlive the performance */
    bool loop;               /* the end leads back to the start; a small mismatch is spread over a second each side */
    snw_allocator allocator; /* for the performance, and for all that is made from it but clips */
    const snw_prop_def *const *prop_defs; /* more props, which follow `props`; copied */
    size_t prop_def_count;
    /* Kept, and told of this call and of each long one that is given the performance: "measure", "extract", "repair",
     * "solve" and "gates". */
    snw_progress progress;
    /* More props again, copied: a scene's objects, as in sinew/scene.h. A kinematic one moves at its velocity and spin.
     */
    const struct snw_scene_def *scene;
    /* Another person in the same space, with the same frame rate, which must outlive this one. Spans between the two
     * belong in this performance's script. */
    const snw_performance *partner;
    /* Extraction also finds touches, carries, and seats and beds that no prop stands for. Programs that know only the
     * first release's limbs and span types leave it false, and give no partner. */
    bool finds_touches;
} snw_performance_def;

SNW_API void snw_init_performance_def(snw_performance_def *def, size_t size);
/* Prepares a take, with its props, for finding, auditing and solving its contacts. */
SNW_API snw_status snw_create_performance(const snw_performance_def *def, snw_performance **out_performance,
                                          snw_error *error);
/* NULL is allowed. */
SNW_API void snw_destroy_performance(snw_performance *performance);
/* For drawing: fills `size` bytes with a prop as the performance has it, from index 0 until it returns false. A hull
 * comes back as a mesh, and props that count as floor are left out. The arrays are the performance's. */
SNW_API bool snw_get_prop(const snw_performance *performance, int32_t index, snw_prop_def *out_prop, size_t size);

/* ---- Scripts ---- */

/* A right limb follows its left: SNW_LIMB_LEFT_FOOT + side. */
/* clang-format off */
typedef enum snw_limb {
    SNW_LIMB_LEFT_FOOT, SNW_LIMB_RIGHT_FOOT, SNW_LIMB_LEFT_HAND, SNW_LIMB_RIGHT_HAND,
    SNW_LIMB_LEFT_KNEE, SNW_LIMB_RIGHT_KNEE, SNW_LIMB_LEFT_LEG, SNW_LIMB_RIGHT_LEG,
    SNW_LIMB_LEFT_ARM, SNW_LIMB_RIGHT_ARM, SNW_LIMB_SEAT, SNW_LIMB_BACK, SNW_LIMB_CHEST, SNW_LIMB_HEAD,
    SNW_LIMB_LEFT_THIGH, SNW_LIMB_RIGHT_THIGH, SNW_LIMB_LEFT_UPPER_ARM, SNW_LIMB_RIGHT_UPPER_ARM, SNW_LIMB_HIP
} snw_limb;
/* clang-format on */

typedef enum snw_span_type {
    SNW_SPAN_PLANT = 0, /* a foot stays put, and may roll from heel to toe */
    SNW_SPAN_DRAG = 1,  /* a foot slides on its surface */
    SNW_SPAN_GRIP = 2,  /* a palm is seated on a prop, and may slide along it */
    SNW_SPAN_WRAP = 3,  /* a leg or an arm hooks round a pole */
    SNW_SPAN_PRESS = 4, /* anything but a foot rests on a surface */
    SNW_SPAN_TOUCH = 5, /* a limb lies on another, its own or the partner's, and may slide over it */
    SNW_SPAN_CARRY = 6  /* both hands hold one rigid thing, and keep their distance */
} snw_span_type;

typedef enum snw_pivot { SNW_PIVOT_NONE = 0, SNW_PIVOT_HEEL = 1, SNW_PIVOT_TOE = 2 } snw_pivot;

/* The way a limb goes round a pole, from its root to its tip, seen from the pole's +Y end. */
typedef enum snw_winding { SNW_WINDING_ANY = 0, SNW_WINDING_ANTICLOCKWISE = 1, SNW_WINDING_CLOCKWISE = 2 } snw_winding;

/* Names as in script files, such as "left_foot" and "plant"; NULL past the last. The strings are static. */
SNW_API const char *snw_get_limb_name(snw_limb limb);
/* The same for a type of span. */
SNW_API const char *snw_get_span_type_name(snw_span_type type);

/* Limb, type and times make a span. What is left at its default (NaN for numbers) is derived from the take. */
typedef struct snw_span {
    uint32_t struct_size;
    snw_limb limb;
    snw_span_type type;
    snw_pivot pivot;       /* of a plant that turns on the spot */
    double start_s, end_s; /* in a loop, an end before the start wraps the seam */
    const char *prop;      /* NULL for the nearest prop, the floor or an inferred support */
    snw_vec3 anchor_m;     /* where the toes' joint, or the palm, dwells; moving it moves a plant or a hold */
    double heading_rad[2]; /* a plant's least and greatest turn about Y, from -Z */
    double band_m[2];      /* a grip's range along its pole: the height, or for a level bar from its centre */
    snw_winding winding;
    /* The corridor: the azimuths about a pole's own Y at which the contact may sit, evenly timed from start to end. */
    int32_t azimuth_count;
    const double *azimuths_rad;
    double corridor_half_width_rad;
    double width_m;  /* between the palms in a carry */
    snw_limb on;     /* what a touch lies on; a carry is on the other hand, whatever this says */
    bool on_partner; /* that limb is the partner's */
} snw_span;

/* How the performer moves between contacts. Where a script's curve departs from the take, the solve follows it. */
typedef enum snw_style {
    SNW_STYLE_PELVIS_HEIGHT = 0, /* metres */
    SNW_STYLE_LEAN = 1,          /* of the chest against the hips, forward, in radians */
    SNW_STYLE_LEFT_KNEE = 2,     /* bends from straight, in radians */
    SNW_STYLE_RIGHT_KNEE = 3,
    SNW_STYLE_LEFT_ELBOW = 4,
    SNW_STYLE_RIGHT_ELBOW = 5
} snw_style;

/* Style curves start at time 0 and have this many values a second. */
#define SNW_STYLE_RATE_HZ 10

typedef struct snw_script snw_script;

/* An empty script. `allocator` may be NULL. */
SNW_API snw_status snw_create_script(const snw_allocator *allocator, snw_script **out_script, snw_error *error);
/* NULL is allowed. */
SNW_API void snw_destroy_script(snw_script *script);
SNW_API void snw_init_span(snw_span *span, size_t size);
/* Copies the span. It refuses what makes no sense in any take, such as a foot that grips. */
SNW_API snw_status snw_add_span(snw_script *script, const snw_span *span, snw_error *error);
/* The same, reading no more than `size` bytes. A copy of what snw_get_span returns has the library's struct_size, and
 * may be shorter than that. */
SNW_API snw_status snw_add_sized_span(snw_script *script, const snw_span *span, size_t size, snw_error *error);
static inline snw_status snw_add_whole_span(snw_script *script, const snw_span *span, snw_error *error) {
    return snw_add_sized_span(script, span, sizeof *span, error);
}
#define snw_add_span(...) snw_add_whole_span(__VA_ARGS__)
/* How many spans the script has. */
SNW_API int32_t snw_get_span_count(const snw_script *script);
/* Owned by the script, until the next span is added. NULL for an index out of range. */
SNW_API const snw_span *snw_get_span(const snw_script *script, int32_t index);
/* Copies the values. A count of 0 removes the curve. */
SNW_API snw_status snw_set_style_curve(snw_script *script, snw_style style, const double *values, int32_t count,
                                       snw_error *error);
/* Owned by the script, until that curve is set again. NULL where it has none. */
SNW_API const double *snw_get_style_curve(const snw_script *script, snw_style style, int32_t *out_count);

/* ---- Extraction, audit and repair ---- */

/* Finds every span, in order of their starts, with all fields and style curves filled. */
SNW_API snw_status snw_extract_script(const snw_performance *performance, snw_script **out_script, snw_error *error);

/* The plant detector by itself, for marker paths: sets out_planted[frame] where the foot dwells. `leg_length_m`, from
 * hip to ankle, scales its thresholds; 0 takes an adult's. `allocator` may be NULL. */
SNW_API snw_status snw_detect_plants(const snw_vec3 *heel_m, const snw_vec3 *toe_m, int32_t frame_count,
                                     double frame_rate_hz, double leg_length_m, const snw_allocator *allocator,
                                     bool *out_planted, snw_error *error);

typedef struct snw_verdict {
    bool ok;
    char reason[247]; /* such as "right foot plant, 16.84–2.77 s: travels 1224 mm and turns 180°"; empty if ok */
    double travel_m;  /* how far the contact strays from its anchor or its surface */
    double turn_rad;  /* a plant's swing of heading */
} snw_verdict;

/* Tests one span against the take, and against the script's other spans. It solves nothing. Returns the verdict's `ok`.
 * `out_verdict` may be NULL. */
SNW_API bool snw_audit_span(const snw_performance *performance, const snw_script *script, int32_t index,
                            snw_verdict *out_verdict, size_t size);
/* A new script that passes its audit. Healthy spans are copied untouched; a span that fails is cut down to the
 * stretches in which the take bears it out, which may be none. */
SNW_API snw_status snw_repair_script(const snw_performance *performance, const snw_script *script,
                                     snw_script **out_script, snw_error *error);

/* ---- A sample ---- */

/* A synthetic looping pole routine, made in code, with the contacts it was made from. `rig` is the "adult" mannequin,
 * or a body near its size. The caller destroys the clip and the script; the prop's name is static. */
SNW_API snw_status snw_create_pole_routine(const snw_rig *rig, double frame_rate_hz, snw_clip **out_take,
                                           snw_script **out_truth, snw_prop *out_pole, snw_error *error);

#ifdef __cplusplus
}
#endif
#endif
