/* Joints: hinges, sliders, springs and welds between any two bodies, made and changed at any time. docs/joints.md
 * shows how to build with them. */
#ifndef SINEW_JOINT_H
#define SINEW_JOINT_H

#include "sinew/world.h"

#ifdef __cplusplus
extern "C" {
#endif

/* All zero means none. */
typedef struct snw_joint_id {
    uint32_t slot, generation;
} snw_joint_id;

/* A joint's axis is the X of its frames. */
typedef enum snw_joint_kind {
    SNW_JOINT_BALL = 0,       /* turns freely */
    SNW_JOINT_CONE_TWIST = 1, /* the axis stays within `cone_rad`, and twists from `least` to `most` */
    SNW_JOINT_HINGE = 2,      /* about the axis */
    SNW_JOINT_SLIDER = 3,     /* along the axis */
    SNW_JOINT_DISTANCE =
        4, /* keeps the frames' origins from `least` to `most` apart; with no limits, spring or motor, as built */
    SNW_JOINT_WELD = 5,
} snw_joint_kind;

/* snw_create_joint refuses a def that cannot be built as given. In a ragdoll's spec, such a joint is replaced, counted
 * and logged. An unknown kind becomes a ball joint. A frame that is not finite is put at the child's origin. Limits in
 * the wrong order are swapped, and NaN is no limit. A distance of zero becomes a ball joint. A joint of a body to
 * itself, or to no body, is left out. */
typedef struct snw_joint_def {
    uint32_t struct_size;
    snw_joint_kind kind;
    int32_t parent, child; /* in a spec or a scene, indices of bodies; a parent of -1, the default, is the world */
    snw_pose in_parent, in_child; /* the joint's frame in each body; for the world, in the spec's space */
    double least, most;           /* radians, or lengths; 0 is where the frames agree. Default infinite: no limits */
    double cone_rad;              /* half angle; default pi, no limit */
    double damping;               /* N m s/rad, or N s/m; default 0 */
    double friction;              /* N m, or N; default 0 */
    double strength_n_m;          /* of its muscle, in a powered ragdoll; N for a slider; default 50 */
    double break_force_n, break_torque_n_m; /* see SNW_EVENT_JOINT_BROKE; default 0, never */

    /* A spring toward `rest`, an angle or a length as the limits are, which `damping` damps. That of a ball or a
     * cone-twist joint also pulls the two axes together. N m/rad, or N/m; default 0, none. */
    double stiffness, rest;
    /* A motor, for a hinge, a slider or a distance: rad/s or m/s, by up to this many N m or N. While it has any force,
     * it replaces `friction`. Default 0, none. */
    double motor_speed, motor_force;
    /* Neither is read in a ragdoll's spec. */
    bool collides; /* the two bodies collide with each other; default false */
    bool one_way;  /* the child follows the parent, and the parent feels nothing of it; default false */
} snw_joint_def;

SNW_API void snw_init_joint_def(snw_joint_def *def, size_t size);

/* Sets the def's two frames to `frame`, which is in world space, with the bodies where they are now. The joint then
 * reads zero there. A `parent` of zero is the world. */
SNW_API snw_status snw_place_joint(const snw_world *world, snw_body_id parent, snw_body_id child, snw_pose frame,
                                   snw_joint_def *def, snw_error *error);
/* Either body may be of any kind, a bone included, and a `parent` of zero is the world. The def's own `parent` and
 * `child` are not read. The joint is destroyed when it breaks, and with either body. `out_joint` may be NULL. */
SNW_API snw_status snw_create_joint(snw_world *world, snw_body_id parent, snw_body_id child, const snw_joint_def *def,
                                    snw_joint_id *out_joint, snw_error *error);
/* Reads the def that is in force, so that you can change it and pass it to snw_configure_joint. */
SNW_API snw_status snw_get_joint_def(const snw_world *world, snw_joint_id joint, snw_joint_def *out_def, size_t size,
                                     snw_error *error);
/* Changes anything but its two bodies. It is cheap enough for every tick, unless the kind or `one_way` changes. */
SNW_API snw_status snw_configure_joint(snw_world *world, snw_joint_id joint, const snw_joint_def *def,
                                       snw_error *error);
/* Removes the joint, and leaves its bodies. */
SNW_API snw_status snw_destroy_joint(snw_world *world, snw_joint_id joint, snw_error *error);

/* After the last tick. Later releases may add fields at the end. */
typedef struct snw_joint_info {
    snw_body_id parent, child;
    double position, speed;       /* as its limits measure it; an angle is within half a turn of their middle */
    double gap_m;                 /* how far it is pulled apart */
    snw_vec3 force_n, torque_n_m; /* on the child, in world space */
} snw_joint_info;

/* Reads the joint's position and load after the last tick. */
SNW_API snw_status snw_get_joint(const snw_world *world, snw_joint_id joint, snw_joint_info *out_info, size_t size,
                                 snw_error *error);
/* The joints of a body, oldest first; or, for the zero id, those of the whole world. Those of a ragdoll's spec are not
 * listed. Writes up to `capacity`, and returns how many there are. */
SNW_API size_t snw_list_joints(const snw_world *world, snw_body_id body, snw_joint_id *out_joints, size_t capacity);

#ifdef __cplusplus
}
#endif
#endif
