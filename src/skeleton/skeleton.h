/* Jointed bodies in a world, stepped by the exact solver: what ragdolls and the player are made of.
 *
 * Links are solved together with every prop and skeleton that they touch, before Jolt steps the rest. Callers
 * pass checked values and valid indices. Poses are of a link's origin; velocities, of its centre of mass. */
#ifndef SINEW_SKELETON_SKELETON_H
#define SINEW_SKELETON_SKELETON_H

#include "sinew/joint.h"
#include "world/world.h"

#define SKELETON_MAX_LINKS 256
#define SKELETON_MAX_JOINTS 512

typedef struct skeleton skeleton;

typedef enum skeleton_joint_kind {
    SKELETON_BALL,  /* twist about X from `least` to `most`, and X within a cone */
    SKELETON_HINGE, /* about X */
    SKELETON_WELD,
    SKELETON_SLIDER,   /* along X */
    SKELETON_DISTANCE, /* between the frames' origins */
} skeleton_joint_kind;

/* Limits measure the child's frame against the parent's. Joints may come in any order, and may close loops. */
typedef struct skeleton_joint_def {
    skeleton_joint_kind kind;
    int parent, child;                                /* links. To join the world, use a link that is not dynamic */
    snw_pose in_parent, in_child;                     /* the joint's frame in each link's space */
    bool limited;                                     /* whether `least` and `most` apply */
    double least, most;                               /* radians or metres */
    double cone_rad;                                  /* half angle; 0 for none */
    double damping;                                   /* N m s/rad, or N s/m */
    double friction;                                  /* N m, or N; a muscle replaces it while it has strength */
    double break_force_n, break_torque_n_m;           /* 0 for never */
    double stiffness, rest, motor_speed, motor_force; /* as in snw_joint_def */
} skeleton_joint_def;

/* From a def whose values are usable. */
skeleton_joint_def skeleton_convert_joint(const snw_joint_def *def);

typedef struct skeleton_def {
    const char *name; /* copied */
    /* In SI with Y up. A link that is not SNW_DYNAMIC moves only by skeleton_move_link. Velocities, damping,
     * friction and restitution are honoured. */
    const snw_body_def *links;
    const skeleton_joint_def *joints;
    int link_count, joint_count, drive_count;
    uint32_t character;
    /* Links collide with each other unless they are jointed, overlap as created, or `may_collide` (which may be
     * NULL, and is asked once a pair) says no. */
    bool self_collision;
    bool (*may_collide)(void *context, int link, int other_link);
    void *context;
    bool has_free_parts; /* the game may teleport its links, and set their velocities */
    uint32_t peer_group; /* skeletons that share one above 0 can be told to pass through each other */
    /* A loose prop bounces off its links by at least this, whatever the prop's own restitution, as off a shoe. */
    double kick_restitution;
    bool never_sleeps;
    bool never_limp;    /* it always needs the exact solve, and is not expected at the bottom of a pile */
    bool resets_itself; /* it is never parked, detached or killed: see skeleton_take_fault */
} skeleton_def;

snw_status skeleton_create(snw_world *world, const skeleton_def *def, skeleton **out_skeleton, snw_error *error);
void skeleton_destroy(skeleton *self);

/* ---- State ---- */

/* NULL where the body is no link. */
skeleton *skeleton_of_body(const snw_world *world, snw_body_id body);
snw_body_id skeleton_link_body(const skeleton *self, int link);
snw_pose skeleton_link_pose(const skeleton *self, int link);
backend_motion skeleton_link_motion(const skeleton *self, int link);
snw_vec3 skeleton_link_centre(const skeleton *self, int link);
/* Of the whole skeleton's centre of mass. */
snw_vec3 skeleton_velocity(const skeleton *self);
/* The sum of the last tick's contact forces on a link from outside the skeleton. */
snw_vec3 skeleton_link_contact_force(const skeleton *self, int link);
/* The sum of the sizes of the impulses that a game has added to a link, since this was last asked. */
double skeleton_take_pushes(skeleton *self, int link);
/* Places every link of a sleeping skeleton, whose joints must be closed in these poses, and leaves it asleep. */
void skeleton_place_asleep(skeleton *self, const snw_pose *links);
/* Places every link with no sweep, closes the joints about the centre of mass, and wakes it. */
void skeleton_place(skeleton *self, const backend_motion *links);
/* Whether a link, or a prop, hangs by joints from something that nothing moves. */
bool skeleton_is_anchored_body(const snw_world *world, snw_body_id body);
/* Whether two bodies are the same, or are props that joints connect. The world has a skeleton. */
bool skeleton_moves_as_one(const snw_world *world, snw_body_id body, snw_body_id other);
/* Whether any link is not dynamic. */
bool skeleton_is_rooted(const skeleton *self);
/* Whether it was made to reset itself: then its owner alone may place it. */
bool skeleton_resets_itself(const skeleton *self);
/* Moves it rigidly, velocities included: each pose becomes `change` times that pose. */
void skeleton_carry(skeleton *self, snw_pose change);
/* Both wake it. */
void skeleton_set_link_velocity(skeleton *self, int link, snw_vec3 velocity, snw_vec3 spin);
void skeleton_add_impulse(skeleton *self, int link, snw_vec3 impulse, snw_vec3 point);
void skeleton_set_link_friction(skeleton *self, int link, double friction);
/* Multiplies what water does to a link, for one whose shape is not its true volume. Default 1. */
void skeleton_set_water_scale(skeleton *self, int link, double scale);

bool skeleton_is_awake(const skeleton *self);
/* Also restarts its countdown to sleep. */
void skeleton_wake(skeleton *self);
void skeleton_sleep(skeleton *self);
/* For one that resets itself: why it needs that, once, or NULL. */
const char *skeleton_take_fault(skeleton *self);

/* While keyframed, no link is dynamic. Switching keeps poses and velocities. */
void skeleton_set_keyframed(skeleton *self, bool keyframed);
/* Takes a link that is not dynamic to `target` in the next tick, pushing what it meets. Wakes it if that moves it. */
void skeleton_move_link(skeleton *self, int link, snw_pose target);

/* ---- Joints ---- */

/* Relative spin = spin_rad_s + gain * error, within the top speed, by no more than the torque. It holds until it is
 * set again, and does not wake the skeleton. A hinge takes the part about its axis. A slider or a distance
 * follows the position in the same way, with a force in place of the torque. */
typedef struct skeleton_muscle {
    snw_quat rotation;   /* of the child link in the parent link's space, as it should be when the tick starts */
    snw_vec3 spin_rad_s; /* in the parent link's space */
    snw_vec3 position_m, velocity_m_s; /* of the child link's origin, likewise */
    double gain_per_s, top_speed_rad_s;
    double torque_n_m; /* 0 is limp */
    /* A real muscle resists being forced back with more than it can pull, which damps a load that it cannot hold.
     * This share of the torque is added in step with that speed, and in full at the speed given. */
    double eccentric_share, eccentric_speed_rad_s;
    double slip_rad_s; /* how far short of its speed it is when it uses all of its torque; 0 is very little */
} skeleton_muscle;

void skeleton_set_muscle(skeleton *self, int joint, const skeleton_muscle *muscle);
/* Changes the limits of a ball joint that was made with a cone, and with a twist that is the same each way. */
void skeleton_set_ball_range(skeleton *self, int joint, double cone_rad, double twist_rad);
/* What it used in the last tick. */
double skeleton_muscle_torque(const skeleton *self, int joint);

typedef struct skeleton_joint_state {
    double gap_m;         /* how far it is pulled apart */
    double overshoot_rad; /* how far it is beyond its angular limits, or off its hinge */
    bool broken;
} skeleton_joint_state;

skeleton_joint_state skeleton_get_joint(const skeleton *self, int joint);

/* ---- Drives ---- */

/* Makes a link's velocity against another body what is asked, by no more than a capped force or torque, which the
 * other body bears too. Vectors are in world space. It holds until it is set again, so set it on every tick. */
typedef struct skeleton_drive {
    int link;
    snw_body_id other; /* any body, links included; zero or stale for the world */
    bool is_angular;
    snw_vec3 point, other_point;                  /* where it acts on each */
    snw_vec3 velocity;                            /* or spin */
    snw_vec3 axis;                                /* unit; or zero, which makes every direction lateral */
    double axial_least, axial_most, lateral_most; /* N or N m; may be infinite */
    double friction;                              /* above 0, it also caps the lateral part at this times the axial */
    /* Force for each m/s short, or torque for each rad/s. 0 is as stiff as a muscle, or as a weld with no cap. */
    double axial_damping, lateral_damping;
} skeleton_drive;

/* NULL switches it off. */
void skeleton_set_drive(skeleton *self, int index, const skeleton_drive *drive);
/* On the link, in the last tick. */
snw_vec3 skeleton_drive_force(const skeleton *self, int index);

/* ---- Contacts ---- */

enum { SKELETON_IGNORE_SLOTS = 10, SKELETON_SIDE_COLLIDER_BIT = 63 };

/* The links whose bits are set (of the first 63, and the side collider) pass through this body, and the props
 * that joints connect to it. */
void skeleton_ignore_body(skeleton *self, int slot, snw_body_id body, uint64_t link_bits);
/* Whether a body is a link that has been told so. */
bool skeleton_passes_through(const snw_world *world, snw_body_id link, snw_body_id other);
/* For a link that only stands for the world in a joint: nothing collides with it, and no query finds it. */
void skeleton_make_intangible(skeleton *self, int link);
/* Switches the collisions among its own links off, or on again. */
void skeleton_pass_through_itself(skeleton *self, bool passes);
/* Whether another skeleton is of its peer group. */
bool skeleton_is_peer(const skeleton *self, const skeleton *other);
/* Two peers pass through each other while either is set to. */
void skeleton_pass_through_peers(skeleton *self, bool passes);
/* An extra frictionless capsule that a link carries, placed in world space for the next tick. It blocks only
 * sideways, through the link's centre, and queries do not see it. A radius of 0 removes it, contacts and all. */
void skeleton_set_side_collider(skeleton *self, int link, snw_vec3 a, snw_vec3 b, double radius);

typedef struct skeleton_effort {
    uint64_t ticks, solves, iterations, unconverged_solves;
} skeleton_effort;

/* Lifetime totals for the islands that it was solved in. */
skeleton_effort skeleton_get_effort(const skeleton *self);

#endif
