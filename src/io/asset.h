/* An asset from the inside, and the stages that make one from a source. */
#ifndef SINEW_IO_ASSET_H
#define SINEW_IO_ASSET_H

#include "humanoid/bones.h"
#include "io/source.h"

typedef struct asset_joint {
    int node;
    snw_vec3 parent_scale; /* all the scale above it, which the rig has baked in */
} asset_joint;

struct snw_asset {
    snw_asset_info info;
    snw_allocator allocator;
    char *path;
    source file;
    snw_rig *rig;
    snw_clip *clip;
    asset_joint *joints;
    int32_t *joint_numbers;
    int joint_count;
    snw_quat to_y_up;
};

/* A node's transform as its joint's, and back. */
snw_pose asset_joint_pose(const snw_asset *asset, int joint, snw_pose node);
snw_pose asset_node_pose(const snw_asset *asset, int joint, snw_pose local);
snw_vec3 axis_vector(snw_axis axis);
snw_axis axis_nearest(snw_vec3 direction);

/* The work of loading. Until the units and the up axis are settled, joints are in the file's. */
typedef struct loader {
    snw_asset *asset;
    const snw_load_def *def;
    bool wants_clip;
    bool stands_up;                     /* the rest pose is the mean one, until load_stand_up */
    scaled_pose *rest, *mean, *sampled; /* by node */
    int *joint_of_node;                 /* a node that is no joint has the nearest one above it, or -1 */
    snw_rig_joint *joints;
    snw_pose *world; /* scratch, by joint */
    int32_t bones[SNW_BONE_COUNT];
} loader;

/* load_skeleton.c */
snw_status load_choose_joints(loader *load, snw_error *error);
/* Fills `joints` and `world` from a pose of the nodes. */
void load_pose_joints(loader *load, const scaled_pose *nodes);
void load_pose_frame(loader *load, int frame);
/* Settles the rest pose and the bones. */
snw_status load_find_skeleton(loader *load, snw_error *error);
static inline snw_vec3 load_bone_position(const loader *load, int bone) {
    return load->world[load->bones[bone]].position;
}
static inline snw_vec3 load_pair_middle(const loader *load, int left) {
    return snw_lerp(load_bone_position(load, left), load_bone_position(load, left + 1), 0.5);
}

/* Of the upper and lower bones, as the mean of both sides. */
static inline double load_limb_length(const loader *load, int left_upper) {
    double length = 0;
    for (int bone = left_upper; bone < left_upper + 2 * NEXT_BONE; bone++)
        length += snw_distance(load_bone_position(load, bone), load_bone_position(load, bone + NEXT_BONE)) / 2;
    return length;
}

/* load_rest.c. Fills `mean`. */
void load_average_frames(loader *load);
/* Whether the rest pose, which the joints are in, is one that a body could stand in. */
bool load_rest_stands(const loader *load);
/* Whether a limb's bone hangs from something else than its limb, as a foot that is an IK target does. */
bool load_has_loose_limbs(const loader *load);
int load_find_straightest_frame(loader *load);
/* Makes the rest pose a T-pose, once the up axis is known. */
void load_stand_up(loader *load);

/* load_space.c: the unit, the up axis, the facing, and how root channels count. */
void load_find_space(loader *load);

/* load_ground.c: the calibration frame, motion in place and the floor. */
snw_status load_ground_clip(loader *load, snw_error *error);

/* bone_map_file.c */
snw_status bone_map_read(loader *load, snw_error *error);

/* load.c: takes over `data`. */
snw_status asset_from_bytes(const char *path, file_data data, const snw_load_def *def, bool wants_clip,
                            snw_asset **out_asset, snw_error *error);

#endif
