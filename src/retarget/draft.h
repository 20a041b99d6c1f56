/* The motion before the solve: the performer's rotations on the new body, and what each frame must touch. */
#ifndef SINEW_RETARGET_DRAFT_H
#define SINEW_RETARGET_DRAFT_H

#include "contact/span_measure.h"

typedef enum goal_kind { GOAL_NONE, GOAL_PIN, GOAL_SLIDE } goal_kind;

/* What a foot or a hand must do in one frame. */
typedef struct end_goal {
    snw_vec3 target; /* for a slide, a point of the plane; just outside a contact, where that was */
    uint8_t kind;
    bool on_heel;
    bool is_inferred; /* it rests on a support that no surface stands for */
    bool may_move;    /* the body is in the way of this hold, which could as well be a little to one side */
    int surface;
    float hold;     /* 1 in contact, fading to 0 outside: how far the end keeps its own rotation as its limb is moved */
    float flat;     /* 1 where a sole must lie flat */
    float room_rad; /* how far a planted foot may pitch toward its raised end, which must not drag */
    float lift_m;   /* how far a swinging foot keeps off the ground */
    float ground_m; /* the height at which its toes bend up */
    float grip;     /* as `hold`, for a hand that closes round something */
} end_goal;

/* A part of the body that must rest on a surface, anywhere on it. */
typedef struct touch {
    uint8_t limb, type;
    int surface;
    float raised_m; /* for a support that was only inferred: its height over the floor */
} touch;

/* The side of a pole on which a hand or a whole leg must lie, where the performer's own cannot tell it. */
typedef struct planned_side {
    int pole; /* FLOOR_SURFACE for none */
    float direction[3];
} planned_side;

/* A point of one limb that must lie at a point of another, of this body or the partner's. */
typedef struct limb_link {
    int next; /* the frame's link before this one, as in `last_link` */
    snw_bone bone, other;
    bone_set bones, other_bones; /* the whole of each limb, whose skins must touch */
    bone_set other_skin;         /* the other with its neighbours */
    bool on_partner;
    bool is_rigid;               /* the points keep an offset, and no skin counts */
    snw_vec3 point, other_point; /* each in its bone's space */
    snw_vec3 direction;          /* out of the other limb, in its space; or that offset, in the world */
    double gap_m;                /* 0 in the span unless the capture has sunk in, and growing outside it */
    double weight;               /* 1 in the span, fading to 0 outside */
} limb_link;

#define WHOLLY_FLAT 0.98f

enum { MOST_TOUCHES = 8 };

typedef struct draft_frame {
    snw_vec3 pelvis;
    snw_quat rotations[SNW_BODY_BONE_COUNT];
    end_goal goals[CHAIN_COUNT];
    planned_side sides[CHAIN_COUNT];
    touch touches[MOST_TOUCHES];
    int touch_count;
    int last_link; /* one more than its index in the draft's links, or 0 */
    float seated;  /* 1 on a prop that is sat or lain on, fading to 0 outside: how firmly the pelvis keeps its height */
    float buried[2]; /* 1 where the capture has this hand so deep in the trunk that only the front is a way out */
    bool dangles[2]; /* the body is on a seat from which this foot cannot reach its plant */
} draft_frame;

typedef struct draft {
    const snw_performance *take;
    const snw_rig *rig;
    progress *meter; /* or NULL. A stage that is cancelled fails, as it does when memory is out. */
    body_shape body;
    double scale; /* its legs over the performer's */
    /* On the performer's own skeleton a joint turns just as in the take, even where the two T-poses were found a little
     * differently. `to_body` makes up that difference, and is otherwise the identity. */
    bool shares_skeleton;
    snw_quat to_body[SNW_BONE_COUNT];
    snw_bone parents[SNW_BONE_COUNT];
    snw_vec3 offsets[SNW_BODY_BONE_COUNT];    /* from the parent in the T-pose; the hips' from the pelvis */
    double chest_shares[SNW_BODY_BONE_COUNT]; /* for trunk bones: how much of their correction is the chest's, not the
                                                 pelvis's */
    draft_frame *frames;                      /* one period */
    snw_vec3 *scratch[5];                     /* each of one period, for whichever stage is running */
    limb_link *links;
    size_t link_capacity;
    int link_count;
    /* In a pair: the partner as last solved, their take, and whether they have yet to come their half of the way. */
    struct replay *partner;
    const snw_performance *partner_take;
    bool meets_halfway;
} draft;

/* How much of the head's correction the neck or the head takes. */
static inline double draft_head_share(const draft *motion, snw_bone bone) {
    return bone == SNW_BONE_HEAD ? 1 : motion->body.rig->bones[SNW_BONE_NECK].joint >= 0 ? 0.5 : 0;
}

/* How far skin may sink into skin, given the gap of the performer's capsules. Those are only an estimate, so the body
 * follows them only where the capture has sunk far in. */
static inline double draft_allowed_depth(const draft *motion, double performers_gap_m) {
    const double doubt_m = 0.025 * motion->take->body.size;
    return snw_clamp(-2 * (performers_gap_m + doubt_m), 0, fabs(performers_gap_m)) * motion->scale;
}

static inline draft_frame *draft_at(const draft *motion, int frame) {
    return &motion->frames[performance_index(motion->take, frame)];
}
static inline snw_vec3 draft_shift(const draft *motion, int frame) {
    return snw_scale(performance_shift(motion->take, frame), motion->scale);
}

/* Copies the rotations and maps the travel. `script`, which may be NULL, gives the style curves. False when memory is
 * out; call draft_release either way. */
bool draft_transfer(draft *motion, const snw_performance *take, const snw_script *script, const snw_rig *rig);
void draft_release(draft *motion);
void draft_denoise(draft *motion);
/* Keeps hands and feet under TOP_SPEED_M_S, or the take's fastest. */
void draft_limit_speed(draft *motion);
/* One bone of a frame, in that frame's lap. */
snw_pose draft_bone(const draft *motion, int frame, snw_bone bone);

/* Moves the draft onto the props that it sits or lies on. */
void plan_seats(draft *motion, const snw_script *script);
/* Leads a foot from the last frame of its plant to where it dangles, and back. */
void plan_dangling(draft *motion, int side);
/* Turns the spans into goals and touches, and the feet and hands to suit them. False when memory is out. */
bool draft_plan_contacts(draft *motion, const snw_script *script);

/* How a span turns the end of its limb, by frame of the period, as rotation vectors in the world. */
typedef struct end_turns {
    snw_vec3 *end, *toes;
} end_turns;

/* These two leave the draft's rotations as they are. */
void plan_foot_span(draft *motion, const snw_span *span, int surface_index, const end_turns *turns);
void plan_hand_span(draft *motion, const snw_span *span, int surface_index, const end_turns *turns);
/* Moves a foot's or a hand's goals to where its skin touches, once its rotations are final. */
void plan_on_skin(draft *motion, int chain);
/* These add links, and return false when memory is out. The second gives both drafts theirs. */
bool plan_own_links(draft *motion, const snw_script *script);
bool plan_partner_links(draft *motion, draft *partner, const snw_script *script);
/* Sets `may_move` of the holds in which an arm of the draft passes through its body. Returns whether there are any. */
bool plan_free_crowded_holds(draft *motion);
/* Moves each such hold of one hand as a whole, given where the hand would rather be in each frame. One that moved far
 * stays free. Returns whether any does. */
bool plan_move_holds(draft *motion, int side, const snw_vec3 *shifts);
/* Fills `buried`, and lifts such a hand out. */
void plan_ways_out(draft *motion, int side);
/* Fills the hand's sides, once its goals are planned. */
void plan_hand_sides(draft *motion, snw_side side);
/* Keeps a leg that is too short to hook round the pole in front of it. */
void plan_wrap_side(draft *motion, const snw_span *span, int pole_index);
/* The performer's wrist, moved onto the grip as far as the hand holds this pole. */
snw_vec3 plan_wrist_at_pole(const draft *motion, int frame, snw_side side, int pole_index);
/* How far the script moved a span's anchor from where the take has it, at the body's scale. */
snw_vec3 plan_anchor_edit(const draft *motion, const snw_span *span, frame_range range);
/* The point of a surface nearest `wanted` that is still on the face on which `own` lies. */
snw_vec3 plan_on_same_face(const surface *solid, snw_vec3 own, snw_vec3 wanted);

/* As smoothstep, with no step in acceleration at its ends. */
static inline double smootherstep(double from, double to, double value) {
    double t = snw_clamp((value - from) / (to - from), 0, 1);
    return t * t * t * (10 + t * (6 * t - 15));
}
/* Blurs `count` values over about `reach` frames each way, in linear time. `spare` is as long as `values`. */
void smooth_vectors(snw_vec3 *values, snw_vec3 *spare, int count, int reach, bool wraps);

/* Whether a hand's fingers leave the T-pose in this frame. */
bool finish_moves_fingers(const draft *motion, int frame, snw_side side);
/* A solved frame, with the face and fingers that the solve leaves out. */
void finish_pose(const draft *motion, int frame, snw_vec3 pelvis, const snw_quat solved[SNW_BODY_BONE_COUNT],
                 snw_body_pose *out);
/* Writes every frame of the draft as it is. */
void finish_unsolved(const draft *motion, snw_clip *clip);
/* Writes a solved frame into the clip. */
void finish_frame(const draft *motion, int frame, snw_vec3 pelvis, const snw_quat solved[SNW_BODY_BONE_COUNT],
                  snw_clip *clip);

#endif
