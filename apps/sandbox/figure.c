#include "figure.h"

#include <stdlib.h>
#include <string.h>

#define SKIN_COLOUR 0xDEB88C00U
#define CLOTH_COLOUR 0x4678AA00U
#define VISOR_COLOUR 0x282C3400U

static snw_vec3 scaled_about(snw_vec3 point, snw_vec3 centre, double scale) {
    return snw_lerp(centre, point, scale);
}

static rgba colour_of(int bone) {
    bool is_clothed = bone < SNW_BONE_NECK || bone == SNW_BONE_LEFT_UPPER_LEG || bone == SNW_BONE_RIGHT_UPPER_LEG ||
                      (bone >= SNW_BONE_LEFT_SHOULDER && bone <= SNW_BONE_RIGHT_UPPER_ARM);
    return (is_clothed ? CLOTH_COLOUR : SKIN_COLOUR) | (bone == SNW_BONE_HEAD || bone == SNW_BONE_NECK ? 0 : 0xFF);
}

static void add_capsules(mesh *out, const snw_rig *rig, const snw_body_pose *pose, double scale) {
    snw_pose bones[SNW_BONE_COUNT];
    snw_place_bones(rig, pose, bones);
    for (int bone = 0; bone < SNW_BODY_BONE_COUNT; bone++) {
        const snw_bone_info *info = &snw_get_rig_info(rig)->bones[bone];
        mesh_add_capsule(out, scaled_about(snw_transform(bones[bone], info->capsule_start_m), pose->pelvis_m, scale),
                         scaled_about(snw_transform(bones[bone], info->capsule_end_m), pose->pelvis_m, scale),
                         info->capsule_radius_m * scale, colour_of(bone));
    }
    /* A visor shows which way it looks. */
    const snw_rig_info *info = snw_get_rig_info(rig);
    double head_m = info->bones[SNW_BONE_HEAD].capsule_radius_m;
    snw_vec3 ends[2];
    for (int side = 0; side < 2; side++)
        ends[side] = scaled_about(
            snw_transform(bones[SNW_BONE_HEAD], snw_add(info->eye_m, snw_v3((side - 0.5) * 0.8 * head_m, 0, 0))),
            pose->pelvis_m, scale);
    mesh_add_capsule(out, ends[0], ends[1], 0.26 * head_m * scale, VISOR_COLOUR);
}

/* A joint's move from its rest, as the columns of a matrix. */
typedef struct joint_move {
    snw_vec3 x, y, z, origin;
    bool is_head;
} joint_move;

static snw_vec3 turn_floats(const joint_move *move, const float v[3]) {
    return snw_add_scaled(snw_add_scaled(snw_scale(move->x, v[0]), move->y, v[1]), move->z, v[2]);
}

static void find_moves(const snw_rig *rig, const snw_body_pose *pose, double scale, joint_move *moves) {
    static snw_pose rest[SNW_MAX_JOINTS], posed[SNW_MAX_JOINTS];
    const snw_rig_info *info = snw_get_rig_info(rig);
    for (int j = 0; j < info->joint_count; j++)
        rest[j] = info->joints[j].rest;
    snw_place_joints(rig, rest, rest);
    snw_pose_joints(rig, pose, posed);
    snw_place_joints(rig, posed, posed);
    for (int j = 0; j < info->joint_count; j++) {
        snw_pose move = snw_pose_mul(posed[j], snw_pose_inverse(rest[j]));
        int parent = info->joints[j].parent;
        moves[j] = (joint_move){
            snw_rotate(move.rotation, snw_v3(scale, 0, 0)), snw_rotate(move.rotation, snw_v3(0, scale, 0)),
            snw_rotate(move.rotation, snw_v3(0, 0, scale)), scaled_about(move.position, pose->pelvis_m, scale),
            j == info->bones[SNW_BONE_HEAD].joint || (parent >= 0 && moves[parent].is_head)};
    }
}

static void add_skinned_vertex(mesh *out, const snw_skin_vertex *source, const joint_move *moves) {
    snw_vec3 position = {0}, normal = {0};
    double head_share = 0;
    for (int k = 0; k < 4; k++) {
        const joint_move *move = &moves[source->joints[k]];
        if (source->weights[k] == 0)
            continue;
        position =
            snw_add_scaled(position, snw_add(turn_floats(move, source->position_m), move->origin), source->weights[k]);
        normal = snw_add_scaled(normal, turn_floats(move, source->normal), source->weights[k]);
        head_share += move->is_head ? source->weights[k] : 0;
    }
    mesh_add(out, position, normal,
             opaque((uint32_t)source->colour[0] << 16 | source->colour[1] << 8 | source->colour[2]));
    vertex *added = &out->vertices[out->count - 1];
    added->colour[3] = head_share > 0.3 ? 0 : 0xFF;
    memcpy(added->uv, source->uv, sizeof added->uv);
    added->image = source->image;
}

static snw_vec3 vec3_of(const float v[3]) {
    return snw_v3(v[0], v[1], v[2]);
}

/* A skin with no normals is shaded flat. */
static void add_triangle(mesh *out, const vertex *posed, const uint32_t corners[3]) {
    out->vertices = grow(out->vertices, &out->capacity, out->count + 3, sizeof *out->vertices);
    vertex *added = out->vertices + out->count;
    out->count += 3;
    for (int k = 0; k < 3; k++)
        added[k] = posed[corners[k]];
    if (snw_dot(vec3_of(added->normal), vec3_of(added->normal)) > 0)
        return;
    snw_vec3 first = vec3_of(added[0].position);
    snw_vec3 normal = snw_normalize_or(
        snw_cross(snw_sub(vec3_of(added[1].position), first), snw_sub(vec3_of(added[2].position), first)),
        snw_v3(0, 1, 0));
    for (int k = 0; k < 3; k++)
        memcpy(added[k].normal, (float[]){(float)normal.x, (float)normal.y, (float)normal.z}, sizeof added->normal);
}

void figure_add(mesh *out, const snw_rig *rig, const snw_body_pose *pose, double scale) {
    static joint_move moves[SNW_MAX_JOINTS];
    const snw_skin *skin = &snw_get_rig_info(rig)->skin;
    if (!skin->index_count) {
        add_capsules(out, rig, pose, scale);
        return;
    }
    find_moves(rig, pose, scale, moves);
    mesh posed = {0};
    for (uint32_t i = 0; i < skin->vertex_count; i++)
        add_skinned_vertex(&posed, &skin->vertices[i], moves);
    for (uint32_t i = 0; i < skin->index_count; i += 3)
        add_triangle(out, posed.vertices, skin->indices + i);
    mesh_free(&posed);
}
