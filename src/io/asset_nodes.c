/* A node's world transform is its joint's pose, followed by a stretch. Joints so lie exactly where their nodes do,
 * whatever scale is above them. */
#include "io/asset.h"

enum { MOST_POLAR_STEPS = 20 };
/* Exporters round their scales. A difference between the axes under this share is no distortion. */
#define EVEN_SCALE_SHARE 1e-4
/* Axes this near to square are taken as they are. The stretch takes up the rest, so no joint moves for it. */
#define SQUARE_SHARE 1e-5

/* The rotation nearest to the axes, with X turned round where they are mirrored. It averages the matrix with its
 * inverse transpose until the two agree (Higham, "Computing the polar decomposition", 1986). */
static snw_quat nearest_rotation(affine m) {
    if (affine_determinant(&m) < 0)
        m.x = snw_scale(m.x, -1);
    for (int step = 0; step < MOST_POLAR_STEPS && !affine_is_uniform(&m, SQUARE_SHARE); step++) {
        double volume = affine_determinant(&m), size = cbrt(volume);
        if (!(volume > 0))
            return snw_quat_identity();
        m = (affine){snw_add_scaled(snw_scale(m.x, 0.5 / size), snw_cross(m.y, m.z), 0.5 * size / volume),
                     snw_add_scaled(snw_scale(m.y, 0.5 / size), snw_cross(m.z, m.x), 0.5 * size / volume),
                     snw_add_scaled(snw_scale(m.z, 0.5 / size), snw_cross(m.x, m.y), 0.5 * size / volume), VEC3_ZERO};
    }
    double shrink = 1 / snw_length(m.x);
    snw_quat rotation = quat_from_axes(snw_scale(m.x, shrink), snw_scale(m.y, shrink), snw_scale(m.z, shrink));
    return isfinite(shrink) && quat_is_usable(rotation) ? rotation : snw_quat_identity();
}

/* What is left of a transform once the joint has taken this rotation, and the position. */
static affine stretch_after(snw_quat rotation, affine transform) {
    transform.origin = VEC3_ZERO;
    return affine_mul(affine_from_rotation(snw_quat_inverse(rotation)), transform);
}

/* Needs the parent's stretch, and leaves the joint's own. */
static snw_pose joint_from_node(loader *load, int joint, const affine *nodes) {
    int parent = load->joints[joint].parent;
    affine node = nodes[load->asset->joints[joint].node];
    if (load->asset->file.channel_values)
        return snw_make_pose(node.origin, quat_from_axes(node.x, node.y, node.z)); /* BVH has no scale */
    affine local = parent < 0 ? node : affine_mul(load->stretches[parent], node);
    snw_quat rotation = nearest_rotation(local);
    load->stretches[joint] = stretch_after(rotation, local);
    return snw_make_pose(local.origin, rotation);
}

void load_rest_joints(loader *load) {
    for (int j = 0; j < load->asset->joint_count; j++) {
        asset_joint *joint = &load->asset->joints[j];
        load->stretches[j] = AFFINE_IDENTITY;
        load->joints[j].rest = joint_from_node(load, j, load->rest);
        *joint = (asset_joint){joint->node, load->rest[joint->node], load->joints[j].rest.rotation, load->stretches[j]};
    }
}

void load_sample_joints(void *context, int32_t frame, snw_pose *out_local) {
    loader *load = context;
    source_sample(&load->asset->file, frame, load->sampled);
    for (int j = 0; j < load->asset->joint_count; j++)
        out_local[j] = joint_from_node(load, j, load->sampled);
}

static snw_pose in_file_space(const snw_asset *asset, bool is_root, snw_pose local) {
    local.position = snw_scale(local.position, 1 / asset->info.metres_per_unit);
    return is_root ? snw_pose_mul(snw_make_pose(VEC3_ZERO, snw_quat_inverse(asset->to_y_up)), local) : local;
}

/* The node's axes at rest, turned as the joint has turned since. Under a mirror that is the other way. */
static affine turn_node(const snw_asset *asset, int joint, int parent, snw_quat rotation) {
    snw_quat turn = snw_quat_normalize(snw_quat_mul(rotation, snw_quat_inverse(asset->joints[joint].rotation)));
    if (parent >= 0 && affine_determinant(&asset->joints[parent].stretch) < 0)
        turn = (snw_quat){turn.x, -turn.y, -turn.z, turn.w};
    affine turned = affine_mul(affine_from_rotation(turn), asset->joints[joint].node_rest);
    turned.origin = asset->joints[joint].node_rest.origin;
    return turned;
}

static void pose_distorted_nodes(const snw_asset *asset, const snw_pose *local, affine *out_nodes) {
    const snw_rig_joint *joints = snw_get_rig_info(asset->rig)->joints;
    /* The output holds each joint's stretch in this pose, until its children have been placed through that. */
    for (int j = 0; j < asset->joint_count; j++) {
        int parent = joints[j].parent;
        snw_pose pose = in_file_space(asset, parent < 0, local[j]);
        affine above = parent < 0 ? AFFINE_IDENTITY : out_nodes[parent], inverse = affine_inverse(above);
        snw_vec3 position = affine_direction(&inverse, pose.position);
        out_nodes[j] = stretch_after(pose.rotation, affine_mul(above, turn_node(asset, j, parent, pose.rotation)));
        out_nodes[j].origin = vec3_is_finite(position) ? position : asset->joints[j].node_rest.origin;
    }
    for (int j = 0; j < asset->joint_count; j++) {
        snw_vec3 position = out_nodes[j].origin;
        out_nodes[j] =
            turn_node(asset, j, joints[j].parent, in_file_space(asset, joints[j].parent < 0, local[j]).rotation);
        out_nodes[j].origin = position;
    }
}

void asset_pose_nodes(const snw_asset *asset, const snw_pose *local, affine *out_nodes) {
    const snw_rig_joint *joints = snw_get_rig_info(asset->rig)->joints;
    for (int j = 0; j < asset->joint_count; j++) {
        int parent = joints[j].parent;
        if (asset_is_distorted(asset, parent)) {
            pose_distorted_nodes(asset, local, out_nodes);
            return;
        }
        /* An even stretch only scales each axis, and is the same in every pose. */
        affine above = parent < 0 ? AFFINE_IDENTITY : asset->joints[parent].stretch;
        snw_pose pose = in_file_space(asset, parent < 0, local[j]);
        snw_vec3 position = {pose.position.x / above.x.x, pose.position.y / above.y.y, pose.position.z / above.z.z};
        out_nodes[j] = turn_node(asset, j, parent, pose.rotation);
        if (vec3_is_finite(position))
            out_nodes[j].origin = position;
    }
}

bool asset_is_distorted(const snw_asset *asset, int joint) {
    return joint >= 0 && !affine_is_uniform(&asset->joints[joint].stretch, EVEN_SCALE_SHARE);
}

uint8_t asset_node_tracks(const snw_asset *asset, const snw_clip *clip, int joint) {
    int parent = snw_get_rig_info(asset->rig)->joints[joint].parent;
    return snw_get_clip_info(clip)->tracks[joint] | (asset_is_distorted(asset, parent) ? SNW_TRACK_POSITION : 0);
}
