/* The humanoid model: rigs, poses that fit any rig, and clips.
 *
 * A rig has *joints*, as its author made them, and *bones*, the VRM humanoid's, each mapped to one joint.
 * Every rig is measured in one canonical T-pose: upright on y = 0 with the pelvis above the origin, facing -Z,
 * legs straight down, feet flat and forward, arms along X (the right along +X), palms down, thumbs forward.
 * There knees bend about -X, the left elbow about -Y and the right about +Y.
 *
 * A bone's *canonical rotation* turns it from that T-pose to where it is in the world, so the same rotations give
 * the same posture on any rig, whatever its rest pose and joint axes. *Bone space* has its origin at the bone's
 * joint and turns by that rotation: in the T-pose its axes are the world's.
 */
#ifndef SINEW_RIG_H
#define SINEW_RIG_H

#include "sinew/base.h"

#ifdef __cplusplus
extern "C" {
#endif

#define SNW_MAX_JOINTS 4096

typedef enum snw_side { SNW_LEFT = 0, SNW_RIGHT = 1 } snw_side;

/* Parents come before their children. A right bone follows its left: SNW_BONE_LEFT_FOOT + side. */
/* clang-format off */
typedef enum snw_bone {
    SNW_BONE_NONE = -1,
    SNW_BONE_HIPS, SNW_BONE_SPINE, SNW_BONE_CHEST, SNW_BONE_UPPER_CHEST, SNW_BONE_NECK, SNW_BONE_HEAD,
    SNW_BONE_LEFT_UPPER_LEG, SNW_BONE_RIGHT_UPPER_LEG, SNW_BONE_LEFT_LOWER_LEG, SNW_BONE_RIGHT_LOWER_LEG,
    SNW_BONE_LEFT_FOOT, SNW_BONE_RIGHT_FOOT, SNW_BONE_LEFT_TOES, SNW_BONE_RIGHT_TOES,
    SNW_BONE_LEFT_SHOULDER, SNW_BONE_RIGHT_SHOULDER, SNW_BONE_LEFT_UPPER_ARM, SNW_BONE_RIGHT_UPPER_ARM,
    SNW_BONE_LEFT_LOWER_ARM, SNW_BONE_RIGHT_LOWER_ARM, SNW_BONE_LEFT_HAND, SNW_BONE_RIGHT_HAND,
    SNW_BONE_JAW, SNW_BONE_LEFT_EYE, SNW_BONE_RIGHT_EYE,
    SNW_BONE_LEFT_THUMB_METACARPAL, SNW_BONE_RIGHT_THUMB_METACARPAL,
    SNW_BONE_LEFT_THUMB_PROXIMAL, SNW_BONE_RIGHT_THUMB_PROXIMAL,
    SNW_BONE_LEFT_THUMB_DISTAL, SNW_BONE_RIGHT_THUMB_DISTAL,
    SNW_BONE_LEFT_INDEX_PROXIMAL, SNW_BONE_RIGHT_INDEX_PROXIMAL,
    SNW_BONE_LEFT_INDEX_INTERMEDIATE, SNW_BONE_RIGHT_INDEX_INTERMEDIATE,
    SNW_BONE_LEFT_INDEX_DISTAL, SNW_BONE_RIGHT_INDEX_DISTAL,
    SNW_BONE_LEFT_MIDDLE_PROXIMAL, SNW_BONE_RIGHT_MIDDLE_PROXIMAL,
    SNW_BONE_LEFT_MIDDLE_INTERMEDIATE, SNW_BONE_RIGHT_MIDDLE_INTERMEDIATE,
    SNW_BONE_LEFT_MIDDLE_DISTAL, SNW_BONE_RIGHT_MIDDLE_DISTAL,
    SNW_BONE_LEFT_RING_PROXIMAL, SNW_BONE_RIGHT_RING_PROXIMAL,
    SNW_BONE_LEFT_RING_INTERMEDIATE, SNW_BONE_RIGHT_RING_INTERMEDIATE,
    SNW_BONE_LEFT_RING_DISTAL, SNW_BONE_RIGHT_RING_DISTAL,
    SNW_BONE_LEFT_LITTLE_PROXIMAL, SNW_BONE_RIGHT_LITTLE_PROXIMAL,
    SNW_BONE_LEFT_LITTLE_INTERMEDIATE, SNW_BONE_RIGHT_LITTLE_INTERMEDIATE,
    SNW_BONE_LEFT_LITTLE_DISTAL, SNW_BONE_RIGHT_LITTLE_DISTAL
} snw_bone;
/* clang-format on */

#define SNW_BONE_COUNT 55
/* The bones before the face and fingers: those that have capsules and mass. */
#define SNW_BODY_BONE_COUNT 22

/* The VRM 1.0 name, such as "leftUpperLeg"; NULL for what is no bone. The string is static. */
SNW_API const char *snw_get_bone_name(snw_bone bone);
/* SNW_BONE_NONE for the hips. */
SNW_API snw_bone snw_get_bone_parent(snw_bone bone);

/* ---- Rigs ---- */

/* Read-only once made, so threads may share it. */
typedef struct snw_rig snw_rig;

typedef struct snw_rig_joint {
    const char *name; /* UTF-8; NULL or "" for none */
    int32_t parent;   /* an earlier joint, or -1 */
    snw_pose rest;    /* in the parent's frame, in metres. Joints have no scale: bake it into the positions. */
} snw_rig_joint;

/* A point of the skin, in the rest pose, in the space that the root joints are given in. */
typedef struct snw_skin_vertex {
    float position_m[3], normal[3];
    float weights[4]; /* they sum to 1 */
    uint16_t joints[4];
    uint8_t colour[4]; /* sRGB and alpha */
    float uv[2];       /* in its image, from the top left */
    uint32_t image;    /* counted from 1 in snw_asset_info.images, which `colour` tints; 0 for none */
} snw_skin_vertex;

typedef struct snw_skin {
    const snw_skin_vertex *vertices;
    const uint32_t *indices; /* three a triangle, anticlockwise from outside */
    uint32_t vertex_count, index_count;
} snw_skin;

typedef struct snw_rig_def {
    uint32_t struct_size;
    int32_t joint_count;
    const snw_rig_joint *joints; /* copied. The rest pose may be a T, an A or any stance, and face any way. */
    /* SNW_BONE_COUNT joint indices, -1 for a bone that the rig lacks. NULL infers them. Hips, head, and the upper,
     * lower and end bones of each limb are required. */
    const int32_t *bone_joints;
    snw_skin skin;   /* optional, copied: it sizes the capsules, soles and stature */
    snw_vec3 facing; /* roughly, at rest; for inferring which side is left. Zero leaves that to the feet and names. */
    snw_allocator allocator;
} snw_rig_def;

SNW_API void snw_init_rig_def(snw_rig_def *def, size_t size);
/* Makes a rig from joints and their bone map, and measures its proportions, volumes and masses. */
SNW_API snw_status snw_create_rig(const snw_rig_def *def, snw_rig **out_rig, snw_error *error);
/* NULL is allowed. */
SNW_API void snw_destroy_rig(snw_rig *rig);

/* Finds the bones from the joints' tree and rest positions, in any unit and with any axis up; names are hints. Fails
 * with the cause where it finds no humanoid, or more than one. def->bone_joints is not read. */
SNW_API snw_status snw_infer_bones(const snw_rig_def *def, int32_t out_bone_joints[SNW_BONE_COUNT], snw_error *error);

/* The names of the built-in bodies, from index 0 until NULL: "adult", "child", "lanky", "stocky". */
SNW_API const char *snw_get_mannequin_name(int32_t index);
/* A built-in body, at rest in the T-pose, with a plain skin. `stature_m` 0 keeps its own. `allocator` may be NULL. */
SNW_API snw_status snw_create_mannequin(const char *name, double stature_m, const snw_allocator *allocator,
                                        snw_rig **out_rig, snw_error *error);

/* Points on the underside of a foot, in the foot's bone space. All three have the same y. */
typedef struct snw_sole {
    snw_vec3 heel_m, ball_m, tip_m; /* the ball lies under the toes' joint */
    double half_width_m;
} snw_sole;

typedef struct snw_bone_info {
    /* -1 where the rig lacks the bone. It then has a plausible place all the same, and moves with its parent. */
    int32_t joint;
    snw_vec3 position_m;     /* in the T-pose */
    snw_quat joint_rotation; /* the joint's in the T-pose: its world rotation is the canonical one times this */
    /* The collision volume, in bone space. Each body bone has a capsule, mapped or not; the others have a radius of 0.
     * Those of hips, spine and chests lie along X, and those of the feet and toes touch the sole. */
    snw_vec3 capsule_start_m, capsule_end_m;
    double capsule_radius_m;
    double mass_share; /* of the whole body; the shares sum to 1 */
} snw_bone_info;

/* Owned by the rig. Later releases may add fields at the end. */
typedef struct snw_rig_info {
    int32_t joint_count;
    const snw_rig_joint *joints; /* names are never NULL */
    const snw_bone_info *bones;  /* SNW_BONE_COUNT of them */
    snw_skin skin;               /* all zero where there is none */
    double stature_m;            /* from the soles to the top of the head */
    double pelvis_height_m;      /* of the hip joints, standing */
    double leg_length_m;         /* hip to knee to ankle, the mean of both sides */
    double arm_length_m;         /* shoulder to elbow to wrist, likewise */
    double mass_kg;              /* an estimate from its size and build */
    snw_vec3 eye_m;              /* the point between the eyes, in the head's bone space */
    snw_sole soles[2];           /* by snw_side */
    /* OpenXR's grip pose, in the hand's bone space. It lies on the skin at the centre of the palm, which faces -Y. */
    snw_pose palms[2];
} snw_rig_info;

/* What was measured of the rig. The rig owns it. */
SNW_API const snw_rig_info *snw_get_rig_info(const snw_rig *rig);

/* ---- Poses ---- */

/* A posture that fits any rig. */
typedef struct snw_body_pose {
    snw_vec3 pelvis_m;                  /* midway between the hip joints, in the world */
    snw_quat rotations[SNW_BONE_COUNT]; /* canonical, so in the world too; of unit length */
} snw_body_pose;

/* The canonical T-pose: every rotation is the identity. */
SNW_API void snw_get_t_pose(const snw_rig *rig, snw_body_pose *out_pose);
/* Fits a pose read from another rig to this one: where this trunk has fewer bones, its top one takes the upper
 * chest's rotation, and then every bone that the rig lacks takes its parent's. */
SNW_API void snw_adapt_body_pose(const snw_rig *rig, snw_body_pose *pose);
/* Each bone's space in the world. A bone lies at its parent plus the parent's canonical rotation of their T-pose
 * offset, and snw_pose_joints puts its joint at exactly that point. */
SNW_API void snw_place_bones(const snw_rig *rig, const snw_body_pose *pose, snw_pose out_bones[SNW_BONE_COUNT]);
/* The pose as `joint_count` joint poses, each in its parent's frame. Twist joints share their limb's twist; other
 * unmapped joints stay as they rest. The hips' joint carries the travel. */
SNW_API void snw_pose_joints(const snw_rig *rig, const snw_body_pose *pose, snw_pose *out_local);
/* From `joint_count` poses in their parents' frames to poses in the world. The two arrays may be the same. */
SNW_API void snw_place_joints(const snw_rig *rig, const snw_pose *local, snw_pose *out_world);
/* The reverse of posing and placing the joints. A bone that the rig lacks gets its parent's rotation. */
SNW_API void snw_read_body_pose(const snw_rig *rig, const snw_pose *world, snw_body_pose *out_pose);

/* ---- Clips ---- */

/* Evenly spaced frames of one rig's joints, at 16 bytes a rotation and 12 a position. Threads may share it while none
 * sets a frame. */
typedef struct snw_clip snw_clip;

enum { SNW_TRACK_ROTATION = 1, SNW_TRACK_POSITION = 2 };

typedef struct snw_clip_def {
    uint32_t struct_size;
    int32_t frame_count;  /* at least 1 */
    double frame_rate_hz; /* default 30 */
    const snw_rig *rig;   /* must outlive the clip, and lends it its allocator */
    /* For each joint, the SNW_TRACK_ flags of what is stored; the rest stays as it rests. NULL stores just what
     * snw_pose_joints moves. */
    const uint8_t *tracks;
    /* Where the motion was turned to face as its rig rests, that level direction. Zero, the default, where it is in its
     * take's space. A format whose figures all rest facing one way, as .vrma's do, turns the motion with the figure. */
    snw_vec3 forward;
} snw_clip_def;

/* Owned by the clip. Later releases may add fields at the end. */
typedef struct snw_clip_info {
    const snw_rig *rig;
    int32_t frame_count;
    double frame_rate_hz;
    double duration_s; /* from the first frame to the last */
    const uint8_t *tracks;
    snw_vec3 forward;
} snw_clip_info;

SNW_API void snw_init_clip_def(snw_clip_def *def, size_t size);
/* Every frame starts as the rest pose. */
SNW_API snw_status snw_create_clip(const snw_clip_def *def, snw_clip **out_clip, snw_error *error);
/* NULL is allowed. */
SNW_API void snw_destroy_clip(snw_clip *clip);
/* The clip's rig, length and rate. The clip owns it. */
SNW_API const snw_clip_info *snw_get_clip_info(const snw_clip *clip);

/* A frame as `joint_count` poses in their parents' frames. Getting clamps `frame`; setting ignores one outside.
 * A frame that was got from a clip is set bit for bit. */
SNW_API void snw_get_clip_joints(const snw_clip *clip, int32_t frame, snw_pose *out_local);
/* Replaces a frame by poses in the form that snw_get_clip_joints gives. */
SNW_API void snw_set_clip_joints(snw_clip *clip, int32_t frame, const snw_pose *local);
/* A frame as a body pose. Either output may be NULL. `out_bones` holds the bones' spaces where the clip really puts
 * them, which snw_place_bones only comes near where the clip moves joints that are no bones. */
SNW_API void snw_get_clip_pose(const snw_clip *clip, int32_t frame, snw_body_pose *out_pose,
                               snw_pose out_bones[SNW_BONE_COUNT]);
/* Replaces a frame by a body pose. A frame outside the clip is ignored. */
SNW_API void snw_set_clip_pose(snw_clip *clip, int32_t frame, const snw_body_pose *pose);
/* As snw_get_clip_pose, blended between frames. `time_s` counts from the first frame, and is clamped. */
SNW_API void snw_sample_clip(const snw_clip *clip, double time_s, snw_body_pose *out_pose,
                             snw_pose out_bones[SNW_BONE_COUNT]);

/* Corrects a rig's T-pose from a clip of it: the planes that its knees and elbows really bend in, and how its feet lie
 * when they stand. It is for a rig with no skin, whose rest pose may say little; call it before the rig is shared.
 * The clip's joints stay as they are, and its body poses become truer. */
SNW_API snw_status snw_calibrate_rig(snw_rig *rig, const snw_clip *clip, snw_error *error);

#ifdef __cplusplus
}
#endif
#endif
