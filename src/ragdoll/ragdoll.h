/* A ragdoll's data, and the steps from a def to a skeleton. */
#ifndef SINEW_RAGDOLL_RAGDOLL_H
#define SINEW_RAGDOLL_RAGDOLL_H

#include "ragdoll/balance/state.h"

enum { RAGDOLL_NAME_SIZE = 160, MOST_CAPSULES_A_LINK = 5 };
enum { DRIVE_POSITION, DRIVE_ROTATION, RAGDOLL_DRIVE_COUNT };

typedef struct blueprint_link {
    char name[RAGDOLL_NAME_SIZE];
    snw_shape_def shape;
} blueprint_link;

/* A skeleton def in the making: in SI, Y up, and in its owner's space. */
typedef struct blueprint {
    snw_body_def *links; /* one spare, for an anchor in the world */
    blueprint_link *extras;
    skeleton_joint_def *joints;
    double *strengths_n_m; /* of each joint */
    int body_count, link_count, joint_count;
    snw_shape_def capsules[SNW_BODY_BONE_COUNT][MOST_CAPSULES_A_LINK];
    rig_map map; /* no bodies for a spec */
} blueprint;

typedef struct ragdoll_body {
    snw_pose start;        /* in its owner's space */
    snw_pose target, goal; /* where it should be now, and when `goal_left_s` has passed */
    double strength;
    snw_motion motion;
} ragdoll_body;

typedef struct ragdoll_joint {
    int parent, child;
    double strength_n_m;
} ragdoll_joint;

/* The part of a clip that loops. Its end is 0 until it has been found. */
typedef struct clip_seam {
    double start_s, end_s;
    snw_pose onward; /* from one pass to the next, in the clip's space */
} clip_seam;

/* How its clip is played. A fade starts as the difference between the old target and the clip, and dies away. */
typedef struct clip_playback {
    double speed, fade_s, fade_left_s;
    snw_vec3 turns[SNW_BODY_BONE_COUNT]; /* of each body in its parent, as rotation vectors */
    snw_vec3 shift_m, drift_m_s;         /* of the hips */
    double foot_lifts_m[2];              /* of a powered ragdoll, which keep its feet out of the ground */
    clip_seam seam;
    bool loops, is_cut; /* the second: a fade has begun since the last tick */
} clip_playback;

/* One block of `size` bytes with its arrays, which a snapshot copies whole. */
typedef struct ragdoll {
    size_t size;
    skeleton *frame;
    ragdoll_body *bodies; /* one for each link */
    ragdoll_joint *joints;
    snw_body_id *ids;
    snw_pose *scratch;
    int body_count, link_count, joint_count;
    char name[RAGDOLL_NAME_SIZE];
    uint32_t character;
    snw_ragdoll_mode mode;
    rig_map map;
    snw_pose owner;
    double support_n, support_n_m;
    const snw_clip *clip;
    double clip_time_s, goal_left_s, blend_left_s;
    bool has_target, plays_clip;
    clip_playback playback;
    figure_build build; /* of one made from a rig */
    balance_state balance;
} ragdoll;

/* spec.c */
void blueprint_name_link(blueprint *plan, int link, const char *owner, const char *name);
snw_status blueprint_from_spec(snw_world *world, const snw_ragdoll_def *def, blueprint *plan, snw_error *error);

/* humanoid.c */
snw_status blueprint_from_rig(const snw_ragdoll_def *def, blueprint *plan, snw_error *error);
/* How many joints the spine has, for a bone of the spine; otherwise the neck. */
int count_joints_beside(const rig_map *map, snw_bone bone);
bool humanoid_may_collide(void *map, int link, int other_link);
/* The poses of the bodies, as near as their joints allow. False, where the pose is not finite. */
bool humanoid_place_bodies(const rig_map *map, const snw_body_pose *pose, snw_pose *out_bodies);
void humanoid_read_pose(const rig_map *map, const snw_pose *bodies, snw_body_pose *out_pose);
/* The clip at a time, for this body, in the clip's own space. */
void humanoid_sample_clip(const rig_map *map, const snw_clip *clip, double time_s, snw_pose *out_bodies);

/* playback.c */
/* Moves its clip on, and sets its bodies' goals. */
void playback_advance(ragdoll *self, double step_s, double rate, animation_frame *out_frame);
/* Of the hips over the ground, where its clip now is; zero with none. */
snw_vec3 playback_velocity(const ragdoll *self);

/* seam.c */
/* The level turn and shift that make fresh hips go on from old ones. */
snw_pose join_hips(const ragdoll *self, snw_pose old, snw_pose fresh, bool is_loop);
/* The time, within a stride after `from_s`, at which a clip is most in step with the one that it is playing. */
double find_time_in_step(const ragdoll *self, const snw_clip *clip, double from_s);
/* The seam of its clip, where that loops and the time is past its end; otherwise NULL. A balanced figure's loop is
 * trimmed to where its ends are in step. */
const clip_seam *find_seam(ragdoll *self, double time_s);

/* create.c */
/* The first is NULL until the world has had a ragdoll, and the second when memory is out. */
const world_table *find_ragdoll_table(const snw_world *world);
world_table *start_ragdoll_table(snw_world *world);
/* A shared block, with only its name and its counts set. NULL when memory is out. */
ragdoll *ragdoll_allocate(snw_world *world, const char *name, int link_count, int joint_count);
snw_status ragdoll_find(const snw_world *world, snw_ragdoll_id id, ragdoll **out_self, snw_error *error);

/* access.c */
/* Puts it in the posture that it was made in, at its owner, and starts its clip. */
void ragdoll_start(snw_world *world, ragdoll *self, snw_vec3 velocity);

/* control.c */
/* Takes the pose that it has for its target. */
void ragdoll_hold_pose(ragdoll *self);
void ragdoll_relax(ragdoll *self);
/* Whether its target is on the move. */
bool ragdoll_is_driven(const ragdoll *self);
/* Moves its target on, into `scratch`. The caller then makes that the bodies' `target`. */
void ragdoll_advance_target(ragdoll *self, double step_s, double clip_rate, animation_frame *out_frame);
void ragdoll_control(snw_world *world, ragdoll *self, double step_s);

/* balance/tick.c */
/* Starts balancing from the pose that it has. `is_placed` says that it was just made or teleported. */
void balance_start(snw_world *world, ragdoll *self, bool is_placed);
void balance_stop(snw_world *world, ragdoll *self);
/* Whether it has something to do even where its target stands still. */
bool balance_is_busy(const ragdoll *self);
void balance_control(snw_world *world, ragdoll *self, double step_s);
/* balance/distant.c. False unless it is being animated from afar. */
bool balance_get_distant_pose(const snw_world *world, const ragdoll *self, snw_pose *out_bodies);
/* balance/postures.c: how it stands with no animation, at the origin. */
void place_at_ease(const rig_map *map, snw_pose *out_bodies);
/* balance/access.c */
extern const snw_balance_tuning DEFAULT_BALANCE_TUNING;
snw_status check_balance_tuning(const snw_balance_tuning *tuning, snw_error *error);

#endif
