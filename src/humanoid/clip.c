#include "base/def.h"
#include "base/error.h"
#include "base/memory.h"
#include "humanoid/rig.h"

#include <assert.h>
#include <string.h>

struct snw_clip {
    snw_clip_info info;
    snw_allocator allocator;
    uint8_t *tracks;
    uint32_t *starts; /* each joint's place within a frame: its rotation, then its position */
    size_t frame_floats;
    float *frames;
};

void snw_init_clip_def(snw_clip_def *def, size_t size) {
    def_init(def, size, &(snw_clip_def){.frame_rate_hz = 30}, sizeof *def);
}

static float *frame_at(const snw_clip *clip, int32_t frame) {
    frame = frame < 0 ? 0 : frame < clip->info.frame_count ? frame : clip->info.frame_count - 1;
    return clip->frames + (size_t)frame * clip->frame_floats;
}

static inline snw_pose load_joint(const snw_clip *clip, const float *frame, int joint) {
    snw_pose pose = clip->info.rig->joints[joint].rest;
    const float *at = frame + clip->starts[joint];
    if (clip->tracks[joint] & SNW_TRACK_ROTATION) {
        pose.rotation = (snw_quat){at[0], at[1], at[2], at[3]};
        at += 4;
    }
    if (clip->tracks[joint] & SNW_TRACK_POSITION)
        pose.position = snw_v3(at[0], at[1], at[2]);
    return pose;
}

/* A rotation that was read from a clip. To normalise it again could change its last bit. */
static inline bool is_stored_form(snw_quat q) {
    return fabs(snw_quat_dot(q, q) - 1) < 2e-7 && q.w == (float)q.w && q.x == (float)q.x && q.y == (float)q.y &&
           q.z == (float)q.z;
}

static inline void store_joint(const snw_clip *clip, float *frame, int joint, snw_pose pose) {
    float *at = frame + clip->starts[joint];
    if (clip->tracks[joint] & SNW_TRACK_ROTATION) {
        snw_quat q = is_stored_form(pose.rotation) ? pose.rotation : snw_quat_normalize(pose.rotation);
        at[0] = (float)q.x;
        at[1] = (float)q.y;
        at[2] = (float)q.z;
        at[3] = (float)q.w;
        at += 4;
    }
    if (clip->tracks[joint] & SNW_TRACK_POSITION)
        memcpy(at, (float[]){(float)pose.position.x, (float)pose.position.y, (float)pose.position.z}, 3 * sizeof *at);
}

static bool allocate_frames(snw_clip *clip, const snw_clip_def *def) {
    const snw_rig *rig = def->rig;
    clip->tracks = ALLOCATE(&clip->allocator, uint8_t, rig->info.joint_count);
    clip->starts = ALLOCATE(&clip->allocator, uint32_t, rig->info.joint_count);
    if (!clip->tracks || !clip->starts)
        return false;
    for (int j = 0; j < rig->info.joint_count; j++) {
        uint8_t tracks = clip->tracks[j] = def->tracks ? def->tracks[j] : rig->details[j].tracks;
        clip->starts[j] = (uint32_t)clip->frame_floats;
        clip->frame_floats += (tracks & SNW_TRACK_ROTATION ? 4 : 0) + (tracks & SNW_TRACK_POSITION ? 3 : 0);
    }
    clip->frames = memory_allocate(&clip->allocator, def->frame_count, clip->frame_floats * sizeof(float));
    if (!clip->frames)
        return false;
    clip->info =
        (snw_clip_info){rig,          def->frame_count, def->frame_rate_hz, (def->frame_count - 1) / def->frame_rate_hz,
                        clip->tracks, def->forward};
    for (int j = 0; j < rig->info.joint_count; j++)
        store_joint(clip, clip->frames, j, rig->joints[j].rest);
    for (int frame = 1; frame < def->frame_count; frame++)
        memcpy(frame_at(clip, frame), clip->frames, clip->frame_floats * sizeof(float));
    return true;
}

snw_status snw_create_clip(const snw_clip_def *def, snw_clip **out_clip, snw_error *error) {
    if (!out_clip)
        return error_set(error, SNW_BAD_ARGUMENT, "out_clip is NULL");
    *out_clip = NULL;
    snw_clip_def full;
    snw_init_clip_def(&full, sizeof full);
    RETURN_IF_FAILED(def_read(&full, sizeof full, def, "clip_def", error));
    if (!vec3_is_finite(full.forward))
        return error_set(error, SNW_BAD_ARGUMENT, "snw_clip_def.forward is not finite");
    if (!full.rig || full.frame_count < 1 || !(full.frame_rate_hz > 0 && isfinite(full.frame_rate_hz)))
        return error_set(error, SNW_BAD_ARGUMENT,
                         "a clip needs a rig, a frame and a rate above 0: got %d frames at %g Hz", full.frame_count,
                         full.frame_rate_hz);
    snw_clip *clip = ALLOCATE(&full.rig->allocator, snw_clip, 1);
    if (clip)
        clip->allocator = full.rig->allocator;
    if (!clip || !allocate_frames(clip, &full)) {
        snw_destroy_clip(clip);
        return error_no_memory(error, "a clip");
    }
    *out_clip = clip;
    return SNW_OK;
}

void snw_destroy_clip(snw_clip *clip) {
    if (!clip)
        return;
    snw_allocator allocator = clip->allocator;
    memory_release(&allocator, clip->tracks);
    memory_release(&allocator, clip->starts);
    memory_release(&allocator, clip->frames);
    memory_release(&allocator, clip);
}

const snw_clip_info *snw_get_clip_info(const snw_clip *clip) {
    return &clip->info;
}

void snw_get_clip_joints(const snw_clip *clip, int32_t frame, snw_pose *out_local) {
    const float *values = frame_at(clip, frame);
    for (int j = 0; j < clip->info.rig->info.joint_count; j++)
        out_local[j] = load_joint(clip, values, j);
}

snw_pose clip_read_joint(const snw_clip *clip, int32_t frame, int joint) {
    return load_joint(clip, frame_at(clip, frame), joint);
}

void snw_set_clip_joints(snw_clip *clip, int32_t frame, const snw_pose *local) {
    if (frame < 0 || frame >= clip->info.frame_count)
        return;
    float *values = frame_at(clip, frame);
    for (int j = 0; j < clip->info.rig->info.joint_count; j++)
        store_joint(clip, values, j, local[j]);
}

static void read_bones(const snw_clip *clip, int32_t frame, double blend, int count, snw_pose *out_bones) {
    assert(count <= SNW_BONE_COUNT);
    const snw_rig *rig = clip->info.rig;
    const float *values = frame_at(clip, frame), *next = blend > 0 ? frame_at(clip, frame + 1) : NULL;
    snw_pose core[RIG_MAX_CORE_JOINTS];
    for (int i = 0; i < rig->core_count; i++) {
        if (count <= SNW_BODY_BONE_COUNT && !rig->core[i].places_body)
            continue;
        snw_pose local = load_joint(clip, values, rig->core[i].joint);
        if (next)
            local = snw_pose_lerp(local, load_joint(clip, next, rig->core[i].joint), blend);
        core[i] = rig->core[i].parent < 0 ? local : snw_pose_mul(core[rig->core[i].parent], local);
    }
    pose_read_core(rig, core, count, out_bones);
}

void clip_read_bones(const snw_clip *clip, int32_t frame, int count, snw_pose *out_bones) {
    read_bones(clip, frame, 0, count, out_bones);
}

static void read_between(const snw_clip *clip, int32_t frame, double blend, snw_body_pose *out_pose,
                         snw_pose *out_bones) {
    snw_pose own[SNW_BONE_COUNT], *bones = out_bones ? out_bones : own;
    read_bones(clip, frame, blend, SNW_BONE_COUNT, bones);
    if (out_pose)
        pose_from_bones(bones, out_pose);
}

void snw_get_clip_pose(const snw_clip *clip, int32_t frame, snw_body_pose *out_pose,
                       snw_pose out_bones[SNW_BONE_COUNT]) {
    read_between(clip, frame, 0, out_pose, out_bones);
}

void snw_sample_clip(const snw_clip *clip, double time_s, snw_body_pose *out_pose, snw_pose out_bones[SNW_BONE_COUNT]) {
    double frame = snw_clamp(time_s * clip->info.frame_rate_hz, 0, clip->info.frame_count - 1);
    read_between(clip, (int32_t)frame, frame - floor(frame), out_pose, out_bones);
}

void snw_set_clip_pose(snw_clip *clip, int32_t frame, const snw_body_pose *pose) {
    if (frame < 0 || frame >= clip->info.frame_count)
        return;
    const snw_rig *rig = clip->info.rig;
    joint_poser poser;
    joint_poser_start(&poser, rig, pose);
    float *values = frame_at(clip, frame);
    for (int j = 0; j < rig->info.joint_count; j++) {
        if (!clip->tracks[j])
            continue;
        snw_pose local;
        joint_poser_get(&poser, j, &local);
        store_joint(clip, values, j, local);
    }
}

void clip_raise(snw_clip *clip, double height_m) {
    const snw_rig_joint *joints = clip->info.rig->joints;
    for (int j = 0; height_m != 0 && j < clip->info.rig->info.joint_count; j++) {
        int carrier = joints[j].parent;
        while (carrier >= 0 && !(clip->tracks[carrier] & SNW_TRACK_POSITION))
            carrier = joints[carrier].parent;
        for (int frame = 0; carrier < 0 && clip->tracks[j] & SNW_TRACK_POSITION && frame < clip->info.frame_count;
             frame++) {
            float *values = frame_at(clip, frame);
            snw_quat above = snw_quat_identity();
            for (int k = joints[j].parent; k >= 0; k = joints[k].parent)
                above = snw_quat_mul(load_joint(clip, values, k).rotation, above);
            snw_pose pose = load_joint(clip, values, j);
            pose.position = snw_add(pose.position, snw_unrotate(above, snw_v3(0, height_m, 0)));
            store_joint(clip, values, j, pose);
        }
    }
}

void clip_blend_frame(snw_clip *clip, int32_t frame, const snw_clip *other, int32_t other_frame, double share) {
    assert(clip->info.rig == other->info.rig && clip->frame_floats == other->frame_floats);
    float *values = frame_at(clip, frame);
    const float *others = frame_at(other, other_frame);
    if (share >= 1)
        memcpy(values, others, clip->frame_floats * sizeof *values);
    for (int j = 0; share < 1 && j < clip->info.rig->info.joint_count; j++)
        store_joint(clip, values, j, snw_pose_lerp(load_joint(clip, values, j), load_joint(other, others, j), share));
}

snw_clip *clip_copy_frames(const snw_clip *clip, int32_t first, int32_t count) {
    assert(first >= 0 && first + count <= clip->info.frame_count);
    snw_clip_def def;
    snw_init_clip_def(&def, sizeof def);
    def.rig = clip->info.rig;
    def.frame_count = count;
    def.frame_rate_hz = clip->info.frame_rate_hz;
    def.tracks = clip->tracks;
    def.forward = clip->info.forward;
    snw_clip *copy;
    if (snw_create_clip(&def, &copy, NULL) == SNW_OK)
        memcpy(copy->frames, frame_at(clip, first), (size_t)count * clip->frame_floats * sizeof *clip->frames);
    return copy;
}

snw_clip *clip_copy_raised(const snw_clip *clip, double height_m) {
    snw_clip *copy = clip_copy_frames(clip, 0, clip->info.frame_count);
    if (copy)
        clip_raise(copy, height_m);
    return copy;
}
