/* Ragdolls, and any other bodies held together by joints: seesaws, chains, bridges, doors. */
#ifndef SINEW_RAGDOLL_H
#define SINEW_RAGDOLL_H

#include "sinew/joint.h"
#include "sinew/rig.h"

#ifdef __cplusplus
extern "C" {
#endif

#define SNW_MAX_RAGDOLL_BODIES 255
#define SNW_MAX_RAGDOLL_JOINTS 512

typedef struct snw_ragdoll_id {
    uint32_t slot, generation;
} snw_ragdoll_id;

typedef enum snw_ragdoll_mode {
    SNW_RAGDOLL_LIMP = 0,
    SNW_RAGDOLL_POWERED = 1,   /* muscles follow the target, and give way to what is stronger */
    SNW_RAGDOLL_KEYFRAMED = 2, /* the bodies follow it exactly, and push the world aside */
    SNW_RAGDOLL_BALANCED = 3,  /* it follows it on its own feet, and staggers, falls and gets up. It needs a rig */
} snw_ragdoll_mode;

/* Give either a rig, or a spec of bodies and joints. */
typedef struct snw_ragdoll_def {
    uint32_t struct_size;
    snw_ragdoll_mode mode; /* default limp */
    const char *name;      /* copied. Its bodies are named "name.body" */
    snw_pose pose;         /* its owner's: where the spec's space, or the rig's, lies in the world */
    snw_vec3 velocity_m_s; /* added to every body's */
    /* A powered ragdoll does not balance: a capped spring from the world pulls its first body toward the target,
     * with up to this many times its whole weight (vertically, twice that). Default 1.5; 0 leaves it to its muscles. */
    double root_support;

    /* From a rig, which is not kept. */
    const snw_rig *rig;
    /* How it starts, in the world; NULL is the clip's first frame, or the T-pose, at `pose`. One that is not finite,
     * or whose pelvis is over 10 m from `pose`, is refused. */
    const snw_body_pose *seed;
    const snw_clip *clip;      /* optional, and must outlive it: its target, placed at `pose`. It loops if balanced */
    const snw_body_def *flesh; /* optional: what snw_configure_body can change of every bone, and the whole mass */
    uint32_t material;         /* of every bone */

    /* From a spec, which is not kept. Dynamic bodies move; the others stay fixed, or follow the target if kinematic.
     * Masses, limits and damping are kept as given. Joints may close loops. */
    int32_t body_count, joint_count;
    const snw_body_def *bodies; /* their own `metres_per_unit` and `z_up` are not read */
    const snw_joint_def *joints;
    double metres_per_unit;     /* of every length in the spec; default 1 */
    bool z_up;                  /* the spec's space has Z up, and +Y forward */
    bool limits_measure_parent; /* limits give the parent's turn or travel against the child, as Havok data may */

    bool self_collision; /* of bodies that share no joint and do not overlap as built; default true */
    bool scenery;        /* it is no character: walkers stand on it, and filters take its bodies for dynamic props */
    bool asleep;
} snw_ragdoll_def;

SNW_API void snw_init_ragdoll_def(snw_ragdoll_def *def, size_t size);
/* Queries see its bodies at once. `out_ragdoll` may be NULL. */
SNW_API snw_status snw_create_ragdoll(snw_world *world, const snw_ragdoll_def *def, snw_ragdoll_id *out_ragdoll,
                                      snw_error *error);
/* Removes the ragdoll and all its bodies. */
SNW_API snw_status snw_destroy_ragdoll(snw_world *world, snw_ragdoll_id ragdoll_id, snw_error *error);
/* The ragdoll that a body is part of, such as one that a ray hit; or the zero id. */
SNW_API snw_ragdoll_id snw_get_body_ragdoll(const snw_world *world, snw_body_id body);

/* Keeps poses, velocities and body ids. With no target yet, it holds the pose that it has or, if balanced, stands at
 * ease. To kill a figure, make it limp. */
SNW_API snw_status snw_set_ragdoll_mode(snw_world *world, snw_ragdoll_id ragdoll_id, snw_ragdoll_mode mode,
                                        snw_error *error);
/* Scales the muscles of a limb: those of the joint above `body`, and all below it. 0 is limp, and 1 as built. The
 * first body stands for the whole ragdoll, its root support included. */
SNW_API snw_status snw_set_ragdoll_strength(snw_world *world, snw_ragdoll_id ragdoll_id, int32_t body, double strength,
                                            snw_error *error);
/* The target to reach in `duration_s` (usually the frame's time): a world pose for each body. It ends a clip. One
 * that is not finite, or that would need more than the top speed, is refused whole, and counted. */
SNW_API snw_status snw_drive_ragdoll(snw_world *world, snw_ragdoll_id ragdoll_id, const snw_pose *bodies,
                                     double duration_s, snw_error *error);
/* The same, for one built from a rig. */
SNW_API snw_status snw_drive_ragdoll_pose(snw_world *world, snw_ragdoll_id ragdoll_id, const snw_body_pose *pose,
                                          double duration_s, snw_error *error);
/* Puts it at rest in the posture that it was made in, as if `owner` had been its def's pose, and restarts its clip.
 * Broken joints stay broken. */
SNW_API snw_status snw_teleport_ragdoll(snw_world *world, snw_ragdoll_id ragdoll_id, snw_pose owner, snw_error *error);

typedef struct snw_playback_def {
    uint32_t struct_size;
    bool loops;           /* default true. Each pass starts where the last one ended */
    const snw_clip *clip; /* it must last while it is the ragdoll's. NULL keeps the present one, and its time */
    double speed;         /* 0 to 10; default 1 */
    double fade_s;        /* from the old target to the clip; default 0.3 */
    double start_s;       /* in the clip; default 0. A balanced walker joins a loop up to a stride later, in step */
} snw_playback_def;

SNW_API void snw_init_playback_def(snw_playback_def *def, size_t size);
/* Makes a clip the target of one built from a rig. The clip goes on from the place and heading of the old target. */
SNW_API snw_status snw_play_ragdoll_clip(snw_world *world, snw_ragdoll_id ragdoll_id, const snw_playback_def *def,
                                         snw_error *error);

/* ---- Balanced figures. These settings are kept in every mode, and act in the balanced one. ---- */

/* Turns it until it faces along `heading`; zero leaves the turning to its animation. `pace`, from 0 to 2, multiplies
 * the animation's speed over the ground. Both hold until they are set again. */
SNW_API snw_status snw_steer_ragdoll(snw_world *world, snw_ragdoll_id ragdoll_id, snw_vec3 heading, double pace,
                                     snw_error *error);

typedef struct snw_balance_tuning {
    uint32_t struct_size;
    /* For a figure far from the viewer. While nothing disturbs it, it is animated 15 times a second, and not simulated.
     * snw_get_ragdoll_pose stays smooth, but its bodies move in those steps. Default false. */
    bool distant;
    double help;           /* the share that it may use of the help that its contacts allow: 0 to 1; default 1 */
    double step_s;         /* how long an adult's catching step takes: 0.1 to 1; default 0.2 */
    double turn_rad_s;     /* how fast it is steered: 0 to 10; default 2 */
    double weakness_s;     /* how long a struck limb takes to regain its strength: 0 to 60; default 0.6 */
    double get_up_delay_s; /* how long it lies at rest first; default 0.2. With infinity it stays down */
    /* Optional, and must last while they are set: clips that start on the floor, face down or face up, and end on the
     * feet. One that starts upright is not used, with a warning. A stored world asks for them: see sinew/save.h. */
    const snw_clip *get_up_from_front, *get_up_from_back;
} snw_balance_tuning;

SNW_API void snw_init_balance_tuning(snw_balance_tuning *tuning, size_t size);
/* Replaces the whole tuning of a balanced figure. To change a part of it, read it first. */
SNW_API snw_status snw_tune_ragdoll(snw_world *world, snw_ragdoll_id ragdoll_id, const snw_balance_tuning *tuning,
                                    snw_error *error);
/* Reads the tuning that is in force. */
SNW_API snw_status snw_get_ragdoll_tuning(const snw_world *world, snw_ragdoll_id ragdoll_id,
                                          snw_balance_tuning *out_tuning, size_t size, snw_error *error);

/* Later releases may add states. */
typedef enum snw_balance_state {
    SNW_BALANCE_NONE = 0,       /* it is in another mode */
    SNW_BALANCE_STEADY = 1,     /* it follows its animation */
    SNW_BALANCE_STAGGERING = 2, /* it steps to catch itself, or to follow a pull */
    SNW_BALANCE_FALLING = 3,    /* also while it is carried, dragged or afloat */
    SNW_BALANCE_FALLEN = 4,     /* it lies at rest */
    SNW_BALANCE_GETTING_UP = 5,
} snw_balance_state;

/* ---- Reading ---- */

/* The interpolated pose of one built from a rig: snw_pose_joints writes it to the rig's joints. */
SNW_API snw_status snw_get_ragdoll_pose(const snw_world *world, snw_ragdoll_id ragdoll_id, snw_body_pose *out_pose,
                                        snw_error *error);

typedef struct snw_ragdoll_info {
    const snw_body_id *bodies;  /* in the spec's order; lasts as long as the ragdoll */
    const int32_t *bone_bodies; /* for each snw_bone, the index of the body that carries it; NULL for a spec */
    int32_t body_count, broken_joint_count;
    double worst_gap_m;         /* how far any unbroken joint is pulled apart */
    double worst_overshoot_rad; /* or is past its limits */
    snw_ragdoll_mode mode;
    uint32_t character;
    bool awake;
    double clip_time_s;
    /* The rest is zero unless it is balanced. */
    snw_balance_state balance;
    uint32_t catching_step_count; /* since it became balanced */
    /* The torque that helped it in the last tick, beside its muscles, and the most that its contacts allowed. No force
     * ever helps it. */
    double help_n_m, help_limit_n_m;
    snw_pose displacement; /* from where its target is given to where pushes, steering and the ground have taken it */
} snw_ragdoll_info;

/* Reads the ragdoll's state after the last tick. */
SNW_API snw_status snw_get_ragdoll(const snw_world *world, snw_ragdoll_id ragdoll_id, snw_ragdoll_info *out_info,
                                   size_t size, snw_error *error);

#ifdef __cplusplus
}
#endif
#endif
