#include "demos/recording_rig.h"

#include <jansson.h>
#include <stdlib.h>

/* Position, normal, weights, joints and colour. */
enum { VERTEX_NUMBERS = 3 + 3 + 4 + 4 + 3 };

snw_status recording_copy_rig(const snw_rig *rig, snw_rig **out_copy, snw_error *error) {
    const snw_rig_info *info = snw_get_rig_info(rig);
    int32_t bones[SNW_BONE_COUNT];
    for (int bone = 0; bone < SNW_BONE_COUNT; bone++)
        bones[bone] = info->bones[bone].joint;
    snw_rig_def def;
    snw_init_rig_def(&def, sizeof def);
    def.joint_count = info->joint_count;
    def.joints = info->joints;
    def.bone_joints = bones;
    def.skin = info->skin;
    return snw_create_rig(&def, out_copy, error);
}

static void write_joint(FILE *file, const snw_rig_joint *joint) {
    snw_vec3 p = joint->rest.position;
    snw_quat q = joint->rest.rotation;
    json_t *list = json_pack("[sifffffff]", joint->name, joint->parent, p.x, p.y, p.z, q.x, q.y, q.z, q.w);
    json_dumpf(list, file, JSON_COMPACT);
    json_decref(list);
}

/* Nine digits give a float back exactly. */
static void write_vertex(FILE *file, const snw_skin_vertex *vertex) {
    const float *p = vertex->position_m, *n = vertex->normal, *w = vertex->weights;
    const uint16_t *j = vertex->joints;
    fprintf(file, "%.9g,%.9g,%.9g,%.3g,%.3g,%.3g,%.9g,%.9g,%.9g,%.9g,%d,%d,%d,%d,%d,%d,%d", p[0], p[1], p[2], n[0],
            n[1], n[2], w[0], w[1], w[2], w[3], j[0], j[1], j[2], j[3], vertex->colour[0], vertex->colour[1],
            vertex->colour[2]);
}

void recording_write_rig(FILE *file, const snw_rig *rig) {
    const snw_rig_info *info = snw_get_rig_info(rig);
    fputs("{\"rig\":{\"joints\":[", file);
    for (int j = 0; j < info->joint_count; j++) {
        fputs(j ? "," : "", file);
        write_joint(file, &info->joints[j]);
    }
    fputs("],\"bones\":{", file);
    for (int bone = 0; bone < SNW_BONE_COUNT; bone++)
        if (info->bones[bone].joint >= 0)
            fprintf(file, "%s\"%s\":%d", bone ? "," : "", snw_get_bone_name(bone), info->bones[bone].joint);
    fputs("},\"vertices\":[", file);
    for (uint32_t i = 0; i < info->skin.vertex_count; i++) {
        fputs(i ? "," : "", file);
        write_vertex(file, &info->skin.vertices[i]);
    }
    fputs("],\"indices\":[", file);
    for (uint32_t i = 0; i < info->skin.index_count; i++)
        fprintf(file, i ? ",%u" : "%u", info->skin.indices[i]);
    fputs("]}}\n", file);
}

/* What is no number, or is out of range, gives `limit`, which making the rig then refuses. */
static int32_t whole_number(const json_t *value, int32_t limit) {
    double number = json_number_value(value);
    return json_is_number(value) && number >= -1 && number < limit ? (int32_t)number : limit;
}

static bool read_joints(const json_t *list, snw_rig_joint *joints) {
    for (size_t j = 0; j < json_array_size(list); j++) {
        snw_vec3 *p = &joints[j].rest.position;
        snw_quat *q = &joints[j].rest.rotation;
        json_t *parent;
        if (json_unpack(json_array_get(list, j), "[soFFFFFFF!]", &joints[j].name, &parent, &p->x, &p->y, &p->z, &q->x,
                        &q->y, &q->z, &q->w) != 0)
            return false;
        joints[j].parent = whole_number(parent, SNW_MAX_JOINTS);
    }
    return true;
}

static snw_skin_vertex read_vertex(const json_t *numbers, size_t at) {
    snw_skin_vertex vertex = {.colour[3] = UINT8_MAX};
    for (int k = 0; k < 3; k++)
        vertex.position_m[k] = (float)json_number_value(json_array_get(numbers, at++));
    for (int k = 0; k < 3; k++)
        vertex.normal[k] = (float)json_number_value(json_array_get(numbers, at++));
    for (int k = 0; k < 4; k++)
        vertex.weights[k] = (float)json_number_value(json_array_get(numbers, at++));
    for (int k = 0; k < 4; k++)
        vertex.joints[k] = (uint16_t)whole_number(json_array_get(numbers, at++), UINT16_MAX);
    for (int k = 0; k < 3; k++)
        vertex.colour[k] = (uint8_t)whole_number(json_array_get(numbers, at++), UINT8_MAX);
    return vertex;
}

const char *recording_read_rig(json_t *value, snw_rig **out_rig, snw_error *scratch) {
    const json_t *joint_list = json_object_get(value, "joints"), *numbers = json_object_get(value, "vertices"),
                 *index_list = json_object_get(value, "indices");
    int32_t bones[SNW_BONE_COUNT];
    for (int bone = 0; bone < SNW_BONE_COUNT; bone++) {
        const json_t *joint = json_object_get(json_object_get(value, "bones"), snw_get_bone_name(bone));
        bones[bone] = joint ? whole_number(joint, SNW_MAX_JOINTS) : -1;
    }
    snw_rig_def def;
    snw_init_rig_def(&def, sizeof def);
    def.joint_count = (int32_t)json_array_size(joint_list);
    def.bone_joints = bones;
    def.skin.vertex_count = (uint32_t)(json_array_size(numbers) / VERTEX_NUMBERS);
    def.skin.index_count = (uint32_t)json_array_size(index_list);
    snw_rig_joint *joints = calloc(json_array_size(joint_list) + 1, sizeof *joints);
    snw_skin_vertex *vertices = calloc(def.skin.vertex_count + (size_t)1, sizeof *vertices);
    uint32_t *indices = calloc(def.skin.index_count + (size_t)1, sizeof *indices);
    const char *fault = !joints || !vertices || !indices   ? "out of memory for its rig"
                        : !read_joints(joint_list, joints) ? "a rig's joint is a name, a parent and seven numbers"
                                                           : NULL;
    for (size_t i = 0; !fault && i < def.skin.vertex_count; i++)
        vertices[i] = read_vertex(numbers, i * VERTEX_NUMBERS);
    for (size_t i = 0; !fault && i < def.skin.index_count; i++)
        indices[i] = (uint32_t)whole_number(json_array_get(index_list, i), INT32_MAX);
    def.joints = joints;
    def.skin.vertices = vertices;
    def.skin.indices = indices;
    if (!fault && snw_create_rig(&def, out_rig, scratch) != SNW_OK)
        fault = scratch->message;
    free(joints);
    free(vertices);
    free(indices);
    return fault;
}
