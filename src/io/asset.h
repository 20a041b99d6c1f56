/* An asset from the inside, and the stages that make one from a source. */
#ifndef SINEW_IO_ASSET_H
#define SINEW_IO_ASSET_H

#include "analysis/axes.h"
#include "humanoid/bones.h"
#include "io/source.h"

typedef struct asset_joint {
    int node;
    affine node_rest;  /* the node's transform in the file's rest pose */
    snw_quat rotation; /* the joint's in that pose, in its parent's frame */
    affine stretch;    /* the scale, mirror and shear that the joint leaves out of its node's world transform */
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

/* asset_nodes.c: between a file's nodes, which may scale, and joints, which do not. Arrays are by joint. */
/* A frame of a clip of the asset's rig, as each node's transform in its parent's space and the file's units. A node
 * keeps its own scale. */
void asset_pose_nodes(const snw_asset *asset, const snw_pose *local, affine *out_nodes);
/* The SNW_TRACK_ flags of what changes in a joint's node through a clip. */
uint8_t asset_node_tracks(const snw_asset *asset, const snw_clip *clip, int joint);
/* Whether a joint's node or one above it scales unevenly, so that turning the joint changes the lengths below it. */
bool asset_is_distorted(const snw_asset *asset, int joint);

/* The work of loading. Joints are in the file's units and axes. */
typedef struct loader {
    snw_asset *asset;
    const snw_load_def *def;
    bool wants_clip;
    affine *rest, *sampled; /* by node */
    int *joint_of_node;     /* a node that is no joint has the nearest one above it, or -1 */
    snw_rig_joint *joints;
    affine *stretches; /* scratch, by joint */
    int32_t bones[SNW_BONE_COUNT];
    bool has_bone_map;
} loader;

/* asset_nodes.c. Sets the joints' rest poses from `rest`. */
void load_rest_joints(loader *load);
/* A frame of the chosen clip, as joint poses. `context` is the loader. */
void load_sample_joints(void *context, int32_t frame, snw_pose *out_local);

/* load_figure.c. Where the def names a figure, hides the others. */
snw_status load_choose_figure(loader *load, snw_error *error);
/* Where it names none and the file holds several, lists them: in the error that loading ended with, or in a warning. */
snw_status load_name_figures(loader *load, snw_status status, snw_error *error);

/* load_skeleton.c: chooses the joints, and gives them their rest pose, their skin and any bone map. */
snw_status load_skeleton(loader *load, snw_error *error);
snw_rig_def load_describe_skeleton(const loader *load);

/* load_analysis.c: makes the rig and the clip. */
snw_status load_analyse(loader *load, snw_error *error);

/* bone_map_file.c */
snw_status bone_map_read(loader *load, snw_error *error);

#endif
