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
    const snw_clip *clip;      /* optional, and must outlive it: the target from now on, placed at `pose` */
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
SNW_API snw_status snw_destroy_ragdoll(snw_world *world, snw_ragdoll_id ragdoll_id, snw_error *error);
/* The ragdoll that a body is part of, such as one that a ray hit; or the zero id. */
SNW_API snw_ragdoll_id snw_get_body_ragdoll(const snw_world *world, snw_body_id body);

/* Keeps poses, velocities and body ids. With no target yet, it holds the pose that it has. */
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
} snw_ragdoll_info;

SNW_API snw_status snw_get_ragdoll(const snw_world *world, snw_ragdoll_id ragdoll_id, snw_ragdoll_info *out_info,
                                   size_t size, snw_error *error);

#ifdef __cplusplus
}
#endif
#endif
