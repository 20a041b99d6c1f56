#include "sinew/edit.h"

#include "analysis/trajectory.h"
#include "base/def.h"
#include "base/error.h"
#include "base/memory.h"
#include "humanoid/rig.h"

#include <string.h>

enum { BOTH_TRACKS = SNW_TRACK_ROTATION | SNW_TRACK_POSITION };
#define ON_THE_GROUND_SHARE 0.05 /* of the leg, above the ankles */
#define MOST_FRAMES 1e9

typedef struct editor {
    const snw_edit_def *def;
    const snw_rig *rig;
    snw_pose *local, *world; /* scratch, by joint */
} editor;

void snw_init_edit_def(snw_edit_def *def, size_t size) {
    def_init(def, size, &(snw_edit_def){.to_s = INFINITY}, sizeof *def);
}

/* As "root", "Root_M" or "rig:ROOT", and not "RootNode", which importers put above everything. */
static bool is_named_root(const char *name) {
    const char *colon = strrchr(name, ':');
    name = colon ? colon + 1 : name;
    for (int i = 0; i < 4; i++)
        if ((name[i] | ' ') != "root"[i])
            return false;
    return (name[4] | ' ') < 'a' || (name[4] | ' ') > 'z';
}

int32_t snw_find_root_joint(const snw_rig *rig) {
    int parent = rig->joints[rig->bones[SNW_BONE_HIPS].joint].parent, grounded = -1;
    double ground = rig->bones[SNW_BONE_LEFT_FOOT].position_m.y + ON_THE_GROUND_SHARE * rig->info.leg_length_m;
    for (int j = parent; j >= 0; j = rig->joints[j].parent) {
        if (is_named_root(rig->joints[j].name))
            return j;
        if (grounded < 0 && rig->details[j].t_pose.position.y < ground)
            grounded = j;
    }
    return grounded >= 0 ? grounded : parent;
}

snw_status snw_create_rooted_rig(const snw_rig *rig, snw_rig **out_rig, snw_error *error) {
    if (out_rig)
        *out_rig = NULL;
    if (!rig || !out_rig)
        return error_set(error, SNW_BAD_ARGUMENT, "rig or out_rig is NULL");
    snw_rig_def def;
    snw_init_rig_def(&def, sizeof def);
    def.joint_count = rig->info.joint_count + 1;
    def.skin = rig->info.skin;
    def.allocator = rig->allocator;
    snw_rig_joint *joints = ALLOCATE(&rig->allocator, snw_rig_joint, def.joint_count);
    snw_skin_vertex *vertices = ALLOCATE(&rig->allocator, snw_skin_vertex, def.skin.vertex_count);
    int32_t bones[SNW_BONE_COUNT];
    snw_status status = joints && vertices ? SNW_OK : error_no_memory(error, "a rig");
    if (joints && vertices) {
        joints[0] = (snw_rig_joint){"root", -1, snw_pose_identity()};
        for (int j = 0; j < rig->info.joint_count; j++)
            joints[j + 1] = (snw_rig_joint){rig->joints[j].name, rig->joints[j].parent + 1, rig->joints[j].rest};
        /* Some captures call their hips that. */
        for (int j = 0; j < rig->info.joint_count; j++)
            if (is_named_root(rig->joints[j].name))
                joints[0].name = "root_motion";
        for (int bone = 0; bone < SNW_BONE_COUNT; bone++)
            bones[bone] = rig_has(rig, bone) ? rig->bones[bone].joint + 1 : -1;
        for (uint32_t v = 0; v < def.skin.vertex_count; v++) {
            vertices[v] = def.skin.vertices[v];
            for (size_t k = 0; k < COUNT_OF(vertices[v].joints); k++)
                vertices[v].joints[k]++;
        }
        def.joints = joints;
        def.bone_joints = bones;
        def.skin.vertices = def.skin.vertex_count ? vertices : NULL;
        status = rig_create(&def, rig->girth, out_rig, error);
    }
    memory_release(&rig->allocator, joints);
    memory_release(&rig->allocator, vertices);
    return status;
}

static snw_status create_like(const snw_rig *rig, const uint8_t *tracks, int frame_count, double rate_hz,
                              snw_vec3 forward, snw_clip **out_clip, snw_error *error) {
    snw_clip_def def;
    snw_init_clip_def(&def, sizeof def);
    def.rig = rig;
    def.tracks = tracks;
    def.forward = forward;
    def.frame_count = frame_count;
    def.frame_rate_hz = rate_hz;
    return snw_create_clip(&def, out_clip, error);
}

static snw_status retime(const editor *work, snw_clip **out_clip, snw_error *error) {
    const snw_edit_def *def = work->def;
    const snw_clip_info *info = snw_get_clip_info(def->clip);
    double first = round(def->from_s * info->frame_rate_hz),
           last = min_of(round(def->to_s * info->frame_rate_hz), info->frame_count - 1);
    if (first > last)
        return error_set(error, SNW_BAD_ARGUMENT, "the clip lasts %g s, so nothing is left from %g s on",
                         info->duration_s, def->from_s);
    double rate_hz = def->frame_rate_hz > 0 ? def->frame_rate_hz : info->frame_rate_hz;
    double steps = floor((last - first) / info->frame_rate_hz * rate_hz + (def->loop ? 0.5 : 0.01));
    double stride = def->loop && steps > 0 ? (last - first) / steps : info->frame_rate_hz / rate_hz;
    if (steps > MOST_FRAMES)
        return error_set(error, SNW_FULL, "%g frames a second would make more than %.0f frames", rate_hz, MOST_FRAMES);
    /* A rooted rig has the clip's joints after its own first, which stays as it rests. */
    int added = def->rooted_rig != NULL;
    uint8_t tracks[SNW_MAX_JOINTS] = {0};
    memcpy(tracks + added, info->tracks, (size_t)info->rig->info.joint_count);
    work->local[0] = work->rig->joints[0].rest;
    RETURN_IF_FAILED(create_like(work->rig, tracks, (int)steps + 1, rate_hz, info->forward, out_clip, error));
    for (int frame = 0; frame <= steps; frame++) {
        double place = min_of(first + frame * stride, last), blend = place - floor(place);
        snw_get_clip_joints(def->clip, (int32_t)place, work->local + added);
        if (blend > 0)
            snw_get_clip_joints(def->clip, (int32_t)place + 1, work->world + added);
        for (int j = added; blend > 0 && j < work->rig->info.joint_count; j++)
            work->local[j] = snw_pose_lerp(work->local[j], work->world[j], blend);
        snw_set_clip_joints(*out_clip, frame, work->local);
    }
    return SNW_OK;
}

/* What becomes of a joint when the whole body is moved. */
typedef enum joint_role {
    ABOVE_HIPS, /* it goes back to its rest pose, unless it takes the root motion */
    LEFT_ALONE, /* it never moves, and hangs from nothing that does */
    PLACED,     /* it is the first of its branch to move, and is put in its new place */
    CARRIED     /* it follows its parent */
} joint_role;

static void assign_roles(const snw_clip *clip, int root, uint8_t *roles, uint8_t *tracks) {
    const snw_clip_info *info = snw_get_clip_info(clip);
    const snw_rig *rig = info->rig;
    int hips = rig->bones[SNW_BONE_HIPS].joint;
    for (int j = 0; j < rig->info.joint_count; j++) {
        int parent = rig->joints[j].parent;
        roles[j] = joint_is_below(rig->joints, hips, j)         ? ABOVE_HIPS
                   : parent >= 0 && roles[parent] >= PLACED     ? CARRIED
                   : info->tracks[j] || rig->details[j].is_bone ? PLACED
                                                                : LEFT_ALONE;
        tracks[j] = roles[j] == PLACED || j == root ? BOTH_TRACKS : roles[j] == CARRIED ? info->tracks[j] : 0;
    }
}

/* Moves a frame's body by `move`, and sets the root joint, if any, on `footing`. */
static void move_frame(const editor *work, const uint8_t *roles, snw_pose move, int root, snw_pose footing) {
    const snw_rig *rig = work->rig;
    snw_place_joints(work->rig, work->local, work->world);
    for (int j = 0; j < rig->info.joint_count; j++) {
        int parent = rig->joints[j].parent;
        snw_pose above = parent < 0 ? snw_pose_identity() : work->world[parent], rest = rig->details[j].rest_world;
        if (roles[j] == PLACED || j == root) {
            rest.position = snw_v3(0, rest.position.y, 0);
            work->world[j] = j == root ? snw_pose_mul(footing, rest) : snw_pose_mul(move, work->world[j]);
            work->local[j] = snw_pose_mul(snw_pose_inverse(above), work->world[j]);
        } else if (roles[j] != CARRIED) {
            work->world[j] = snw_pose_mul(above, rig->joints[j].rest);
        }
    }
}

static double rest_heading(const snw_rig *rig) {
    snw_vec3 right = snw_unrotate(rig->links[SNW_BONE_HIPS].to_t_pose, VEC3_RIGHT);
    double heading = atan2(-right.z, right.x), square = SNW_PI / 2 * round(heading / (SNW_PI / 2));
    /* A rig that rests in a stance was still made along an axis. */
    return fabs(heading - square) < 20 * SNW_DEGREE ? square : heading;
}

/* `path` has room for three times the frames. */
static void place_frames(const editor *work, const snw_clip *from, const uint8_t *roles, int root, waypoint *path,
                         snw_clip *to) {
    const snw_edit_def *def = work->def;
    const snw_clip_info *info = snw_get_clip_info(from);
    trajectory_read(from, path);
    for (int frame = 0; frame < info->frame_count; frame++)
        path[frame].position =
            snw_add_scaled(path[frame].position, vec3_horizontal(def->added_velocity_m_s), frame / info->frame_rate_hz);
    waypoint start = path[0];
    if (def->root_motion != SNW_ROOT_MOTION_HIPS || def->faces_forward)
        trajectory_smooth(path, path + info->frame_count, from, def->loop,
                          def->root_motion != SNW_ROOT_MOTION_TURN_ONLY);
    start = (waypoint){def->root_motion == SNW_ROOT_MOTION_HIPS ? start.position : path[0].position, path[0].heading};
    double forward = rest_heading(work->rig);
    snw_quat turn = quat_from_yaw(def->turn_rad + (def->faces_forward ? forward - start.heading : 0));
    snw_pose whole = {def->recentres ? snw_rotate(turn, snw_scale(start.position, -1)) : VEC3_ZERO, turn};
    for (int frame = 0; frame < info->frame_count; frame++) {
        snw_pose drift = {snw_scale(def->added_velocity_m_s, frame / info->frame_rate_hz), snw_quat_identity()};
        snw_pose own = {path[frame].position, quat_from_yaw(path[frame].heading - forward)};
        snw_pose move = snw_pose_mul(whole, drift), footing = snw_pose_mul(whole, own);
        if (def->root_motion == SNW_ROOT_MOTION_TURN_ONLY)
            move.position = snw_sub(move.position, footing.position);
        if (def->root_motion == SNW_ROOT_MOTION_NONE)
            move = snw_pose_mul(snw_make_pose(VEC3_ZERO, quat_from_yaw(def->turn_rad)),
                                snw_pose_mul(snw_pose_inverse(own), drift));
        snw_get_clip_joints(from, frame, work->local);
        move_frame(work, roles, move, root, footing);
        snw_set_clip_joints(to, frame, work->local);
    }
}

static snw_status place(const editor *work, const snw_clip *from, snw_clip **out_clip, snw_error *error) {
    const snw_clip_info *info = snw_get_clip_info(from);
    int root = work->def->root_motion == SNW_ROOT_MOTION_ROOT ? snw_find_root_joint(work->rig) : -1;
    uint8_t roles[SNW_MAX_JOINTS], tracks[SNW_MAX_JOINTS];
    assign_roles(from, root, roles, tracks);
    snw_vec3 forward = work->def->faces_forward || work->def->root_motion == SNW_ROOT_MOTION_NONE
                           ? snw_rotate(quat_from_yaw(rest_heading(work->rig)), snw_v3(0, 0, -1))
                           : info->forward;
    waypoint *path = memory_allocate(&work->rig->allocator, (size_t)info->frame_count, 3 * sizeof *path);
    snw_status status =
        path ? create_like(work->rig, tracks, info->frame_count, info->frame_rate_hz, forward, out_clip, error)
             : error_no_memory(error, "a clip's path");
    if (status == SNW_OK)
        place_frames(work, from, roles, root, path, *out_clip);
    memory_release(&work->rig->allocator, path);
    return status;
}

static snw_status check_def(const snw_edit_def *def, snw_error *error) {
    if (!def->clip)
        return error_set(error, SNW_BAD_ARGUMENT, "snw_edit_def.clip is NULL");
    if (!(def->from_s >= 0 && def->to_s >= def->from_s))
        return error_set(error, SNW_BAD_ARGUMENT,
                         "a stretch from %g to %g s must start at 0 or later, and end after that", def->from_s,
                         def->to_s);
    if (!(def->frame_rate_hz >= 0 && isfinite(def->frame_rate_hz)) || !vec3_is_finite(def->added_velocity_m_s) ||
        !isfinite(def->turn_rad) || (unsigned)def->root_motion > SNW_ROOT_MOTION_TURN_ONLY)
        return error_set(error, SNW_BAD_ARGUMENT,
                         "snw_edit_def: the rate, velocity, turn or root_motion is out of range");
    const snw_rig *rig = snw_get_clip_info(def->clip)->rig, *rooted = def->rooted_rig;
    bool fits = !rooted || rooted->info.joint_count == rig->info.joint_count + 1;
    for (int j = 0; rooted && fits && j < rig->info.joint_count; j++)
        fits = rooted->joints[j + 1].parent == rig->joints[j].parent + 1;
    if (!fits)
        return error_set(error, SNW_BAD_ARGUMENT, "snw_edit_def.rooted_rig was not made from the clip's rig");
    if (def->root_motion == SNW_ROOT_MOTION_ROOT && snw_find_root_joint(rooted ? rooted : rig) < 0)
        return error_set(error, SNW_BAD_ARGUMENT,
                         "the rig has no joint above its hips to take the root motion: "
                         "snw_create_rooted_rig adds one");
    return SNW_OK;
}

snw_status snw_edit_clip(const snw_edit_def *given, snw_clip **out_clip, snw_error *error) {
    if (!out_clip)
        return error_set(error, SNW_BAD_ARGUMENT, "out_clip is NULL");
    *out_clip = NULL;
    snw_edit_def def;
    snw_init_edit_def(&def, sizeof def);
    RETURN_IF_FAILED(def_read(&def, sizeof def, given, "edit_def", error));
    RETURN_IF_FAILED(check_def(&def, error));
    const snw_rig *rig = def.rooted_rig ? def.rooted_rig : snw_get_clip_info(def.clip)->rig;
    snw_pose *poses = ALLOCATE(&rig->allocator, snw_pose, 2 * (size_t)rig->info.joint_count);
    if (!poses)
        return error_no_memory(error, "editing a clip");
    editor work = {&def, rig, poses, poses + rig->info.joint_count};
    snw_status status = retime(&work, out_clip, error);
    if (status == SNW_OK && (def.root_motion != SNW_ROOT_MOTION_HIPS || def.recentres || def.faces_forward ||
                             def.turn_rad != 0 || snw_length(def.added_velocity_m_s) > 0)) {
        snw_clip *retimed = *out_clip;
        *out_clip = NULL;
        status = place(&work, retimed, out_clip, error);
        snw_destroy_clip(retimed);
    }
    memory_release(&rig->allocator, poses);
    return status;
}
