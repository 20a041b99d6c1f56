/* A rig from the inside. */
#ifndef SINEW_HUMANOID_RIG_H
#define SINEW_HUMANOID_RIG_H

#include "base/geometry.h"
#include "humanoid/anthropometry.h"
#include "humanoid/bones.h"

/* With no skin to measure, the sole lies this share of the leg's length under the lowest joint of the foot. */
#define SOLE_CLEARANCE_SHARE 0.018

/* Bones, the joints above them and the joints they aim at: few enough to place on the stack. */
enum { RIG_MAX_CORE_JOINTS = 384 };

typedef struct rig_joint {
    snw_pose rest_world, t_pose;
    int8_t owner; /* the bone that it is, or else the nearest one above it; SNW_BONE_NONE for none */
    bool is_bone;
    bool leads_to_bone;
    bool is_adopted;     /* it carries skin but hangs from no bone, so the nearest one is its owner */
    uint8_t tracks;      /* what snw_pose_joints moves */
    double twist_share;  /* of the twist at the far end of its owner or, where negative, at the near end */
    snw_vec3 twist_axis; /* in the owner's bone space */
} rig_joint;

typedef struct rig_bone {
    int8_t parent;      /* the nearest bone above it that the rig has */
    int16_t core;       /* its joint's place in `core`, or -1 */
    int16_t aim_core;   /* likewise for the joint it points at, where other joints lie between; else -1 */
    int32_t aim_joint;  /* the joint that it points at, or -1 */
    snw_vec3 offset_m;  /* from its parent, in the T-pose */
    snw_quat to_t_pose; /* turns it from the rest pose */
} rig_bone;

typedef struct rig_core_joint {
    int16_t joint, parent; /* the parent is a place in `core` too */
    bool places_body;      /* a body bone needs it, and not only the face or a finger */
} rig_core_joint;

struct snw_rig {
    snw_rig_info info;
    snw_allocator allocator;
    snw_rig_joint *joints;
    char *names;
    rig_joint *details;
    snw_skin_vertex *vertices;
    uint32_t *indices;
    snw_bone_info bones[SNW_BONE_COUNT];
    rig_bone links[SNW_BONE_COUNT];
    rig_core_joint core[RIG_MAX_CORE_JOINTS];
    int core_count;
    double girth;        /* scales the volumes that are guessed where there is no skin */
    void *prepared_skin; /* one allocation, which contact/skin.h makes at its first use; or NULL */
};

static inline bool rig_has(const snw_rig *rig, int bone) {
    return rig->bones[bone].joint >= 0;
}
static inline snw_vec3 rig_pelvis(const snw_rig *rig) {
    return snw_v3(0, rig->info.pelvis_height_m, 0);
}

/* rig.c */
snw_status rig_read_def(const snw_rig_def *def, snw_rig_def *out, snw_error *error);
snw_status rig_create(const snw_rig_def *def, double girth, snw_rig **out_rig, snw_error *error);
/* Works out all that follows from the bones' `to_t_pose`. */
snw_status rig_measure(snw_rig *rig, snw_error *error);
bool joint_is_below(const snw_rig_joint *joints, int joint, int ancestor);

/* t_pose.c */
void t_pose_align_bones(snw_rig *rig);
/* Places joints and bones, with the pelvis at the origin. */
void t_pose_place(snw_rig *rig);

/* volumes.c: capsules, soles, palms, eye, stature and masses. Heights are still measured from the pelvis. */
snw_status volumes_measure(snw_rig *rig, snw_error *error);

/* calibrate.c: as snw_calibrate_rig. Where it `trusts_rest`, feet stay as they rest unless they clearly stand
 * otherwise.
 */
snw_status rig_calibrate(snw_rig *rig, const snw_clip *clip, bool trusts_rest, snw_error *error);

/* pose.c */
/* Goes through a body pose's joints. In their order, each one's rotation serves the next as its parent's. */
typedef struct joint_poser {
    const snw_rig *rig;
    snw_body_pose pose; /* absent bones turn with their parents */
    int last_joint;
    snw_quat last_rotation;
} joint_poser;

void joint_poser_start(joint_poser *poser, const snw_rig *rig, const snw_body_pose *pose);
void joint_poser_get(joint_poser *poser, int joint, snw_pose *out_local);
/* The first `count` bones, from the world poses of the core joints. */
void pose_read_core(const snw_rig *rig, const snw_pose *core, int count, snw_pose *out_bones);
void pose_from_bones(const snw_pose bones[SNW_BONE_COUNT], snw_body_pose *out_pose);

/* clip.c: as snw_get_clip_pose, for the first `count` bones. */
void clip_read_bones(const snw_clip *clip, int32_t frame, int count, snw_pose *out_bones);
/* In its parent's space. */
snw_pose clip_read_joint(const snw_clip *clip, int32_t frame, int joint);
void clip_raise(snw_clip *clip, double height_m);
/* Moves a frame a share of the way to one of another clip, which has the same rig and tracks. */
void clip_blend_frame(snw_clip *clip, int32_t frame, const snw_clip *other, int32_t other_frame, double share);
/* Both are NULL when memory is out. */
snw_clip *clip_copy_frames(const snw_clip *clip, int32_t first, int32_t count);
snw_clip *clip_copy_raised(const snw_clip *clip, double height_m);

/* As snw_create_mannequin, with no skin, which is most of its memory. */
snw_status rig_create_bare_mannequin(const char *name, double stature_m, const snw_allocator *allocator,
                                     snw_rig **out_rig, snw_error *error);

#endif
