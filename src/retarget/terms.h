/* What the solve wants, as rows of a least-squares problem. Lengths in rows are in leg lengths. */
#ifndef SINEW_RETARGET_TERMS_H
#define SINEW_RETARGET_TERMS_H

#include "contact/replay.h"
#include "retarget/frame_skin.h"
#include "retarget/jacobian.h"
#include "retarget/skin_offsets.h"

#define BARRIER_REACH_M 0.003
#define CUSHION_FORCE 5.0
#define OFFSET_SMOOTHING_S 0.085
#define LINK_SMOOTHING_S 0.04
/* Skin that is further than this from something, on an adult, gets no offset. */
#define SKIN_REACH_M 0.022

typedef struct term_row {
    unsigned next; /* the node's term before this one, as in `last_terms` */
    int rank;      /* a term is one row, or three that share all but their slopes and residuals */
    unknown_set used;
    float weight, residual;
    float damping; /* stands in for the curvature of turning, which matters where the force is large */
    float slopes[JACOBIAN_WIDTH];
} term_row;

/* A spring that pulls no harder than `most_force`, so that what cannot be met does not tear the pose apart. */
typedef struct spring {
    double stiffness, most_force;
} spring;

static inline double capped_stiffness(spring pull, double size) {
    return pull.stiffness * size > pull.most_force ? pull.most_force / size : pull.stiffness;
}

typedef struct term_list {
    const draft *motion;
    spring contact, ground, clearance, touch, self, link;
    double most_damping;
    double violation_m;         /* a push that is further than this from being met is a violation */
    bool only_violations;       /* pushes are measured, and make no rows */
    bool doubts_offsets;        /* the first check: touches, and palms with a large offset, count as violations */
    bool checks_overlaps;       /* so does a limb that is deep in a body */
    bool is_fine;               /* there is a node on every frame */
    bool loosens_holds;         /* a hand that could as well hold on elsewhere gives way, to show where */
    bool gives_up_links;        /* a link that is still unmet is out of reach, and no violation */
    bool trunk_only;            /* the first pass, which only steers the trunk round the props */
    int stride;                 /* frames from node to node */
    uint8_t *wakes;             /* by node */
    bool *violations;           /* by node: whether something that must be met is not */
    const snw_vec3 *given_up;   /* by node and chain, or NULL: the part of each goal that is out of reach */
    unsigned *last_terms;       /* by node: one more than the index of its last term, or 0 */
    offset_table sparse, dense; /* on the coarse nodes; and on frames, once the solve has come to those */
    offset_table *measured;     /* the one that this pass fills, in place of making rows; or NULL */
    frame_skin *skins;          /* by lane of the present batch */
    unsigned skinned_lanes;     /* a bit for each that is ready */
    finger_table fingers;
    correction limits; /* of each unknown's size */
    term_row *rows;
    size_t row_capacity, row_count;
    bool out_of_memory;
} term_list;

/* Wants a point of a bone to move by `distance_m` along `direction`, and wakes whatever can move it. */
void terms_add_push(term_list *terms, const posed_frame *node, snw_bone bone, snw_vec3 point, snw_vec3 direction,
                    double distance_m, spring pull);
/* Keeps a point out of something: `gap` is negative inside. Just outside, within BARRIER_REACH_M, the point is not
 * pulled but held, since a row that vanished as soon as it was met would let the next step undo it. */
void terms_add_barrier(term_list *terms, const posed_frame *node, snw_bone bone, surface_gap gap, spring push);
/* The same for whatever unknowns `moves` holds, and with no waking. */
void terms_add_row(term_list *terms, int node, const jacobian *moves, snw_vec3 direction, double distance_m,
                   spring pull);
/* Three rows that want a move by `miss`, but none along `free`, which is a unit vector or zero. The cap is on the whole
 * force. */
void terms_add_rows(term_list *terms, int node, const jacobian *moves, snw_vec3 free, snw_vec3 miss, spring pull);
/* Wakes whatever can move a bone. */
void terms_wake(term_list *terms, int node, snw_bone bone);
/* A link that has faded in is a violation where it is far from being met. */
static inline void terms_note_link(term_list *terms, int node, spring pull, double distance_m) {
    terms->violations[node] |= !terms->gives_up_links && pull.stiffness > terms->link.stiffness / 2 &&
                               fabs(distance_m) > 2 * terms->violation_m;
}
/* A barrier softens to nothing over BARRIER_REACH_M outside. */
static inline spring barrier_spring(spring push, double gap_m) {
    double nearness = min_of(1 - gap_m / BARRIER_REACH_M, 1);
    return (spring){push.stiffness * nearness * nearness * nearness, push.most_force};
}
/* A push that starts `cushion_m` out and grows as a cube, to CUSHION_FORCE at contact. One that started at contact
 * would let a limb fall back in after every step that had cleared it. Softens the spring, and returns how far it
 * pushes. */
static inline double cushion_push(const term_list *terms, double cushion_m, double gap_m, spring *push) {
    double squeeze = min_of(1 - gap_m / cushion_m, 1);
    push->stiffness = min_of(3 * CUSHION_FORCE * terms->motion->body.rig->leg_length_m / cushion_m, push->stiffness) *
                      squeeze * squeeze;
    return squeeze * cushion_m / 3 + max_of(-gap_m, 0);
}
/* For a frame of the present batch, of a body that has a skin. */
static inline skin_pose *terms_skin(term_list *terms, const posed_frame *node) {
    if (!(terms->skinned_lanes >> node->lane & 1))
        frame_skin_of_solve(&terms->skins[node->lane], node);
    terms->skinned_lanes |= 1U << node->lane;
    return &terms->skins[node->lane].pose;
}
static inline double terms_skin_reach(const term_list *terms) {
    return SKIN_REACH_M * terms->motion->body.size;
}
/* In a pass that measures. `by_skin` was looked for within terms_skin_reach at least. */
void terms_note_skin(term_list *terms, const posed_frame *node, uint32_t key, double by_skin, double by_capsule);
static inline const offset_table *terms_offsets(const term_list *terms) {
    return terms->dense.count ? &terms->dense : &terms->sparse;
}
/* What to add to a capsule's gap, or `otherwise` where the skin was not measured. */
static inline double terms_offset(const term_list *terms, const posed_frame *node, offset_kind kind, int own, int other,
                                  double otherwise) {
    double reach = (kind == OFFSET_LINK ? LINK_SMOOTHING_S : OFFSET_SMOOTHING_S) * terms->motion->take->rate_hz;
    double offset = offsets_smooth(terms_offsets(terms), node->frame, offset_key(kind, own, other), reach);
    return isnan(offset) ? otherwise : offset;
}
void terms_add_links(term_list *terms, const posed_frame *node);
/* Goals, touches, links and joint limits. */
void terms_add_contacts(term_list *terms, const posed_frame *node);
/* How far a foot's or a hand's goal lies from where the pose puts it. */
snw_vec3 terms_goal_miss(const posed_frame *posed, int chain, snw_vec3 *out_point);

#endif
