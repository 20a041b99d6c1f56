/* The BVH writer. A rig that came from a BVH keeps its own joints, offsets and channels. Any other starts at its hips
 * or at a root that moves, with every joint's axes along the file's, so that the zero pose is its rest pose. */
#include "base/memory.h"
#include "io/save.h"

#include <string.h>

/* Both are shares of the leg. */
#define STILL_SHARE 1e-5
#define SHORT_OFFSET_SHARE 0.12
enum { ANGLE_DECIMALS = 6, LENGTH_DECIMALS = 6, FRAME_TIME_DECIMALS = 10 };

typedef struct written_joint {
    bool written, is_end_site;
    int parent, child_count;
    snw_vec3 offset;  /* in the file's units */
    snw_quat to_file; /* from the written joint's axes to the rig's joint's */
    uint8_t channels[BVH_MAX_CHANNELS + 6], channel_count;
    double angles[3]; /* those of the frame before */
} written_joint;

typedef struct writer {
    const snw_clip *clip;
    const snw_rig_info *rig;
    const snw_asset *body;
    snw_quat from_y_up;
    double units_per_metre;
    written_joint *joints;
    int *order, order_count;
    int carrier; /* the joint that takes the hips' travel, where the hips have no channels for it; else -1 */
    snw_pose *poses;
    snw_output *output;
} writer;

static int count_axes(const written_joint *joint, int kind) {
    unsigned seen = 0;
    for (int i = 0; i < joint->channel_count; i++)
        seen |= 1U << joint->channels[i];
    return (int)((seen >> kind & 1) + (seen >> (kind + 1) & 1) + (seen >> (kind + 2) & 1));
}

/* Gives the joint all three channels of a kind, in place of those that it has. */
static void complete_channels(written_joint *joint, int kind) {
    if (count_axes(joint, kind) == 3)
        return;
    static const uint8_t usual[] = {BVH_POSITION,     BVH_POSITION + 1, BVH_POSITION + 2,
                                    BVH_ROTATION + 2, BVH_ROTATION,     BVH_ROTATION + 1};
    written_joint old = *joint;
    joint->channel_count = kind == BVH_POSITION ? 3 : 0;
    for (int i = 0; i < old.channel_count; i++)
        if (old.channels[i] < kind || old.channels[i] >= kind + 3)
            joint->channels[joint->channel_count++] = old.channels[i];
    memcpy(joint->channels + (kind == BVH_POSITION ? 0 : joint->channel_count), usual + kind, 3);
    joint->channel_count += kind == BVH_POSITION ? 0 : 3;
}

static void plan_from_bvh(writer *out) {
    int hips = out->rig->bones[SNW_BONE_HIPS].joint;
    for (int j = 0; j < out->rig->joint_count; j++) {
        const source_node *node = &out->body->file.nodes[out->body->joints[j].node];
        written_joint *joint = &out->joints[j];
        *joint = (written_joint){true,
                                 node->bvh.is_end_site,
                                 out->rig->joints[j].parent,
                                 .offset = node->stored.origin,
                                 .to_file = snw_quat_identity(),
                                 .channel_count = node->bvh.channel_count};
        memcpy(joint->channels, node->bvh.channels, node->bvh.channel_count);
    }
    int carrier = hips;
    while (carrier >= 0 && count_axes(&out->joints[carrier], BVH_POSITION) < 3)
        carrier = out->joints[carrier].parent;
    /* Root motion keeps to its own joint, and the hips then get channels. */
    bool has_root_motion = carrier >= 0 && snw_get_clip_info(out->clip)->tracks[carrier] & SNW_TRACK_ROTATION;
    out->carrier = carrier == hips || has_root_motion ? -1 : carrier;
}

static bool is_bone(const snw_rig_info *rig, int joint) {
    for (int bone = 0; bone < SNW_BONE_COUNT; bone++)
        if (rig->bones[bone].joint == joint)
            return true;
    return false;
}

static snw_vec3 to_file_space(const writer *out, snw_vec3 v) {
    return snw_scale(snw_rotate(out->from_y_up, v), out->units_per_metre);
}

/* A joint may have a track for its position, and still not move. */
static bool slides(const writer *out, int j) {
    for (int frame = 0; frame < snw_get_clip_info(out->clip)->frame_count; frame++) {
        snw_get_clip_joints(out->clip, frame, out->poses);
        if (snw_distance(out->poses[j].position, out->rig->joints[j].rest.position) >
            STILL_SHARE * out->rig->leg_length_m)
            return true;
    }
    return false;
}

static void plan_from_rig(writer *out) {
    const snw_rig_info *rig = out->rig;
    int top = rig->bones[SNW_BONE_HIPS].joint;
    for (int j = rig->joints[top].parent; j >= 0; j = rig->joints[j].parent)
        top = snw_get_clip_info(out->clip)->tracks[j] == (SNW_TRACK_ROTATION | SNW_TRACK_POSITION) ? j : top;
    for (int j = 0; j < rig->joint_count; j++)
        out->poses[j] = rig->joints[j].rest;
    snw_place_joints(snw_get_clip_info(out->clip)->rig, out->poses, out->poses);
    for (int j = 0; j < rig->joint_count; j++) {
        written_joint *joint = &out->joints[j];
        int parent = rig->joints[j].parent;
        bool below_top = parent >= 0 && out->joints[parent].written;
        joint->written = j == top || below_top || is_bone(rig, j);
        joint->parent = j == top ? -1 : below_top ? parent : top;
        joint->to_file = snw_quat_inverse(snw_quat_mul(out->from_y_up, out->poses[j].rotation));
        if (joint->parent >= 0)
            joint->offset = to_file_space(out, snw_sub(out->poses[j].position, out->poses[joint->parent].position));
        complete_channels(joint, BVH_ROTATION);
        if (!below_top)
            complete_channels(joint, BVH_POSITION);
    }
}

/* Readers differ on whether position channels replace the offset or add to it. With no offset, they agree. Below the
 * hips that bends the rest pose, so it is done only where the offset is short, and is not a BVH body's own. */
static void clear_travelling_offsets(writer *out, bool from_bvh) {
    for (written_joint *joint = out->joints; !from_bvh && joint < out->joints + out->rig->joint_count; joint++)
        if (count_axes(joint, BVH_POSITION) == 3 &&
            snw_length(joint->offset) < SHORT_OFFSET_SHARE * out->rig->leg_length_m * out->units_per_metre)
            joint->offset = VEC3_ZERO;
    for (int j = out->rig->bones[SNW_BONE_HIPS].joint; j >= 0; j = out->joints[j].parent)
        if (count_axes(&out->joints[j], BVH_POSITION) == 3)
            out->joints[j].offset = VEC3_ZERO;
}

static void plan(writer *out) {
    const uint8_t *tracks = snw_get_clip_info(out->clip)->tracks;
    bool from_bvh = out->body && strcmp(out->body->file.format, "bvh") == 0;
    (from_bvh ? plan_from_bvh : plan_from_rig)(out);
    for (int j = 0; j < out->rig->joint_count; j++)
        if (out->joints[j].written && out->joints[j].parent >= 0)
            out->joints[out->joints[j].parent].child_count++;
    for (int j = 0; j < out->rig->joint_count; j++) {
        written_joint *joint = &out->joints[j];
        const char *name = out->rig->joints[j].name, *suffix = strrchr(name, '_');
        if (!from_bvh && joint->parent >= 0 && !joint->child_count && out->joints[joint->parent].child_count == 1 &&
            !tracks[j])
            joint->is_end_site = suffix && strcmp(suffix, "_end") == 0;
        if (joint->is_end_site) {
            joint->channel_count = 0;
            continue;
        }
        /* Only a twist joint that has no channels goes without. */
        if (count_axes(joint, BVH_ROTATION) ||
            ((tracks[j] & SNW_TRACK_ROTATION) && (is_bone(out->rig, j) || tracks[j] & SNW_TRACK_POSITION)))
            complete_channels(joint, BVH_ROTATION);
        bool is_hips = j == out->rig->bones[SNW_BONE_HIPS].joint;
        if ((tracks[j] & SNW_TRACK_POSITION) && count_axes(joint, BVH_POSITION) < 3 &&
            (is_hips ? out->carrier < 0 : slides(out, j)))
            complete_channels(joint, BVH_POSITION);
    }
    clear_travelling_offsets(out, from_bvh);
}

static void write_number(const writer *out, const char *before, double value, int decimals) {
    char text[NUMBER_TEXT_SIZE];
    number_format(text, value, decimals);
    output_text(out->output, before);
    output_text(out->output, text);
}

static void write_offset(const writer *out, int depth, snw_vec3 offset) {
    output_format(out->output, "%*s{\n%*s", 2 * depth, "", 2 * depth + 2, "");
    write_number(out, "OFFSET ", offset.x, LENGTH_DECIMALS);
    write_number(out, " ", offset.y, LENGTH_DECIMALS);
    write_number(out, " ", offset.z, LENGTH_DECIMALS);
    output_byte(out->output, '\n');
}

static void write_name(const writer *out, int j) {
    const char *name = out->rig->joints[j].name;
    if (!*name)
        output_format(out->output, "joint%d", out->body ? out->body->joint_numbers[j] : j);
    /* Many readers end a name at its first space. A BVH's own names stay as they were. */
    bool keeps_spaces = out->body && strcmp(out->body->file.format, "bvh") == 0;
    for (; *name; name++)
        output_byte(out->output,
                    (unsigned char)*name < ' ' || (*name == ' ' && !keeps_spaces) || *name == '{' || *name == '}'
                        ? '_'
                        : *name);
}

static void write_joint(writer *out, int j, int depth) {
    static const char *const kinds[] = {"position", "rotation", "scale"};
    const written_joint *joint = &out->joints[j];
    out->order[out->order_count++] = j;
    output_format(out->output, "%*s%s", 2 * depth, "", joint->is_end_site ? "End Site" : depth ? "JOINT " : "ROOT ");
    if (!joint->is_end_site)
        write_name(out, j);
    output_byte(out->output, '\n');
    write_offset(out, depth, joint->offset);
    if (!joint->is_end_site) {
        output_format(out->output, "%*sCHANNELS %d", 2 * depth + 2, "", joint->channel_count);
        for (int i = 0; i < joint->channel_count; i++)
            output_format(out->output, " %c%s", 'X' + joint->channels[i] % 3, kinds[joint->channels[i] / 3]);
        output_byte(out->output, '\n');
    }
    for (int child = 0; joint->child_count && child < out->rig->joint_count; child++)
        if (out->joints[child].written && out->joints[child].parent == j)
            write_joint(out, child, depth + 1);
    if (!joint->child_count && !joint->is_end_site) {
        /* Importers want every chain closed. This one's direction is unknown, so it goes on a little as it came. */
        output_format(out->output, "%*sEnd Site\n", 2 * depth + 2, "");
        write_offset(out, depth + 1, snw_scale(joint->offset, 0.002));
        output_format(out->output, "%*s}\n", 2 * depth + 2, "");
    }
    output_format(out->output, "%*s}\n", 2 * depth, "");
}

static double component(snw_vec3 v, int axis) {
    return axis == 0 ? v.x : axis == 1 ? v.y : v.z;
}

/* The angles about three different axes, turned in this order, that lie nearest to those already in `angles`. */
static void find_angles(snw_quat q, const int axes[3], double angles[3]) {
    double sign = (axes[1] - axes[0] + 3) % 3 == 1 ? 1 : -1;
    snw_vec3 last = snw_rotate(q, axis_vector(SNW_AXIS_X + axes[2]));
    double level = hypot(component(last, axes[1]), component(last, axes[2]));
    double first = level > 1e-7 ? atan2(-sign * component(last, axes[1]), component(last, axes[2])) : angles[0];
    double second = atan2(sign * component(last, axes[0]), level);
    snw_quat done = snw_quat_mul(snw_quat_from_axis(axis_vector(SNW_AXIS_X + axes[0]), first),
                                 snw_quat_from_axis(axis_vector(SNW_AXIS_X + axes[1]), second));
    double third = quat_twist_angle(snw_quat_mul(snw_quat_inverse(done), q), axis_vector(SNW_AXIS_X + axes[2]));
    double steps[2][3] = {{first, second, third}, {first + SNW_PI, SNW_PI - second, third + SNW_PI}}, sizes[2] = {0};
    for (int way = 0; way < 2; way++)
        for (int k = 0; k < 3; k++) {
            steps[way][k] = wrap_angle(steps[way][k] - angles[k]);
            sizes[way] += fabs(steps[way][k]);
        }
    for (int k = 0; k < 3; k++)
        angles[k] += steps[sizes[1] < sizes[0]][k];
}

static void write_channels(const writer *out, written_joint *joint, snw_pose local, const char **separator) {
    int axes[3], found = 0, places[BVH_MAX_CHANNELS + 6];
    unsigned seen = 0;
    for (int i = 0; i < joint->channel_count; i++) {
        int axis = joint->channels[i] - BVH_ROTATION;
        places[i] = axis >= 0 && axis < 3 && !(seen >> axis & 1) ? found++ : -1;
        if (places[i] >= 0) {
            axes[places[i]] = axis;
            seen |= 1U << axis;
        }
    }
    if (found == 3)
        find_angles(local.rotation, axes, joint->angles);
    for (int i = 0; i < joint->channel_count; i++, *separator = " ") {
        if (joint->channels[i] < BVH_ROTATION)
            write_number(out, *separator, component(local.position, joint->channels[i]), LENGTH_DECIMALS);
        else
            write_number(out, *separator,
                         places[i] >= 0 ? joint->angles[places[i]] / SNW_DEGREE : joint->channels[i] >= BVH_SCALE,
                         ANGLE_DECIMALS);
    }
}

/* Moves the carrier, and the joints from it down to the hips, so that the hips sit at their offset. */
static void carry_travel(const writer *out) {
    int hips = out->rig->bones[SNW_BONE_HIPS].joint, parent = out->joints[hips].parent;
    snw_vec3 shift = snw_sub(out->poses[hips].position, snw_transform(out->poses[parent], out->joints[hips].offset));
    for (int j = parent; j >= out->carrier; j = out->joints[j].parent)
        out->poses[j].position = snw_add(out->poses[j].position, shift);
}

static void write_frame(const writer *out, int frame) {
    snw_pose *poses = out->poses;
    snw_get_clip_joints(out->clip, frame, poses);
    snw_place_joints(snw_get_clip_info(out->clip)->rig, poses, poses);
    for (int j = 0; j < out->rig->joint_count; j++)
        poses[j] = snw_make_pose(
            to_file_space(out, poses[j].position),
            snw_quat_normalize(snw_quat_mul(out->from_y_up, snw_quat_mul(poses[j].rotation, out->joints[j].to_file))));
    if (out->carrier >= 0)
        carry_travel(out);
    const char *separator = "";
    for (int i = 0; i < out->order_count; i++) {
        int j = out->order[i], parent = out->joints[j].parent;
        write_channels(out, &out->joints[j],
                       parent < 0 ? poses[j] : snw_pose_mul(snw_pose_inverse(poses[parent]), poses[j]), &separator);
    }
    output_byte(out->output, '\n');
}

snw_status bvh_write(const snw_save_def *def, snw_output *output, progress *meter, snw_error *error) {
    const snw_clip *clip = def->clips[0];
    const snw_asset *body = def->body;
    const snw_clip_info *info = snw_get_clip_info(clip);
    const snw_rig_info *rig = snw_get_rig_info(info->rig);
    const snw_allocator *allocator = body ? &body->allocator : NULL;
    writer out = {clip,
                  rig,
                  body,
                  body ? snw_quat_inverse(body->to_y_up) : snw_quat_identity(),
                  body ? 1 / body->info.metres_per_unit : 1,
                  ALLOCATE(allocator, written_joint, rig->joint_count),
                  ALLOCATE(allocator, int, rig->joint_count),
                  .carrier = -1,
                  .poses = ALLOCATE(allocator, snw_pose, rig->joint_count),
                  .output = output};
    bool allocated = out.joints && out.order && out.poses;
    if (allocated) {
        plan(&out);
        output_text(output, "HIERARCHY\n");
        for (int j = 0; j < rig->joint_count; j++)
            if (out.joints[j].written && out.joints[j].parent < 0)
                write_joint(&out, j, 0);
        output_format(output, "MOTION\nFrames: %d\n", info->frame_count);
        write_number(&out, "Frame Time: ", 1 / info->frame_rate_hz, FRAME_TIME_DECIMALS);
        output_byte(output, '\n');
        for (int frame = 0; frame < info->frame_count && progress_at(meter, (double)frame / info->frame_count); frame++)
            write_frame(&out, frame);
    }
    memory_release(allocator, out.joints);
    memory_release(allocator, out.order);
    memory_release(allocator, out.poses);
    return allocated ? SNW_OK : error_no_memory(error, "writing a BVH");
}
