/* A clip as a take: one layer, with a linear key on every frame. */
#include "base/memory.h"
#include "io/fbx/fbx_write.h"

enum { KEYED_PARTS = 3, CHANNELS = 3 * KEYED_PARTS, KEY_VERSION = 4009 };
/* Linear, with the automatic tangents that an animator gets on making a key cubic. */
enum { PLAIN_KEY_FLAGS = FBX_KEY_LINEAR | 0x100 };
/* The bits of two tangent weights of a third. */
enum { PLAIN_WEIGHTS = 3333 << 16 | 3333 };
/* Of a degree, a unit of length or a scale. */
#define SAME_VALUE 1e-5
#define LONGEST_TAKE_S 1e8

typedef struct node_worlds {
    affine meant, written;
} node_worlds;

typedef struct take_writer {
    fbx_writer *out;
    const snw_clip *clip;
    const snw_asset *body;
    size_t frames, joints;
    int *joint_of_node;                /* -1 for a node that is no joint */
    snw_vec3 (*parts)[FBX_PART_COUNT]; /* by node, in the latest frame */
    fbx_scales *scales;                /* likewise */
    node_worlds *worlds;               /* likewise */
    snw_pose *poses;                   /* scratch, by joint */
    affine *nodes;                     /* likewise */
    float *values;                     /* by joint, channel and frame */
    int64_t *times;
    int64_t layer;
} take_writer;

int64_t fbx_frame_ticks(const fbx_scene *scene, const snw_clip *clip, int frame) {
    return (int64_t)round(min_of(frame / snw_get_clip_info(clip)->frame_rate_hz, LONGEST_TAKE_S) * scene->ticks_per_s);
}

static float *channel_values(const take_writer *writer, size_t joint, int part, int axis) {
    return writer->values + (joint * CHANNELS + (size_t)(3 * part + axis)) * writer->frames;
}

/* Each frame's angles are chosen near the last frame's, so that no curve jumps by a turn. */
static void bake_frame(take_writer *writer, int frame) {
    const fbx_scene *scene = &writer->out->scene;
    snw_get_clip_joints(writer->clip, frame, writer->poses);
    if (writer->body)
        asset_pose_nodes(writer->body, writer->poses, writer->nodes);
    for (size_t j = 0; !writer->body && j < writer->joints; j++) {
        snw_pose pose = {snw_scale(writer->poses[j].position, FBX_CENTIMETRES_PER_M), writer->poses[j].rotation};
        writer->nodes[j] = affine_from((scaled_pose){pose, {1, 1, 1}});
    }
    for (size_t n = 0; n < scene->node_count; n++) {
        int joint = writer->joint_of_node[n];
        snw_vec3 *parts = writer->parts[n];
        int parent = scene->nodes[n].parent;
        node_worlds above = parent < 0 ? (node_worlds){AFFINE_IDENTITY, AFFINE_IDENTITY} : writer->worlds[parent];
        if (joint >= 0) {
            /* Under an uneven scale, a node may be unable to take the very shape that is meant. Placing its children
             * from what it does take keeps every joint where it is meant. */
            writer->worlds[n].meant = affine_mul(above.meant, writer->nodes[joint]);
            affine local = affine_mul(affine_inverse(above.written), writer->worlds[n].meant);
            fbx_decompose(scene, n, vec3_is_finite(local.origin) ? local : writer->nodes[joint], parts, writer->scales);
        }
        writer->worlds[n].written = affine_mul(above.written, fbx_compose(scene, n, parts, writer->scales));
        if (joint < 0)
            writer->worlds[n].meant = writer->worlds[n].written;
        for (int part = 0; joint >= 0 && part < KEYED_PARTS; part++) {
            const double value[] = {parts[part].x, parts[part].y, parts[part].z};
            for (int axis = 0; axis < 3; axis++)
                channel_values(writer, (size_t)joint, part, axis)[frame] =
                    (float)snw_clamp(value[axis], -SOURCE_MAX_VALUE, SOURCE_MAX_VALUE);
        }
    }
}

static bool stays_at(const take_writer *writer, const float *values, double value) {
    for (size_t frame = 0; frame < writer->frames; frame++)
        if (fabs(values[frame] - value) > SAME_VALUE + 2e-7 * fabs(value))
            return false;
    return true;
}

/* A curve that stays needs only its first and last keys. */
static void add_curve(take_writer *writer, const float *values, bool is_dense) {
    fbx_document *document = writer->out->document;
    const int64_t end_times[] = {writer->times[0], writer->times[writer->frames - 1]};
    const float end_values[] = {*values, *values};
    size_t count = is_dense || writer->frames < 2 ? writer->frames : 2;
    fbx_record *curve = fbx_add_object(writer->out, "AnimationCurve", "AnimCurve", "", "");
    fbx_add(document, curve, "Default", "D", (double)*values);
    fbx_add(document, curve, "KeyVer", "I", KEY_VERSION);
    fbx_add(document, curve, "KeyTime", "l", is_dense ? writer->times : end_times, count);
    fbx_add(document, curve, "KeyValueFloat", "f", is_dense ? values : end_values, count);
    fbx_add(document, curve, "KeyAttrFlags", "i", (int32_t[]){PLAIN_KEY_FLAGS}, (size_t)1);
    bool as_bits = document->is_ascii && document->version >= FBX_FIRST_VERSION_WITH_BITS;
    fbx_add(document, curve, "KeyAttrDataFloat", as_bits ? "i" : "f", (int32_t[]){0, 0, PLAIN_WEIGHTS, 0}, (size_t)4);
    fbx_add(document, curve, "KeyAttrRefCount", "i", (int32_t[]){(int32_t)count}, (size_t)1);
}

/* Autodesk's programs take a property's curves only if its flags say that it is animated. */
static void mark_animated(fbx_document *document, const fbx_node *node, int part) {
    const char *name = fbx_part_names[part];
    snw_vec3 value = node->parts[part];
    fbx_record *property = fbx_own_property(node->object->record, name);
    fbx_text flags = fbx_string(property, 3);
    if (property && memchr(flags.bytes, '+', flags.size))
        return;
    char marked[16];
    bool has_letter = flags.size && *flags.bytes == 'A';
    snprintf(marked, sizeof marked, "A+%.*s", (int)(flags.size - has_letter) & 7, flags.bytes + has_letter);
    fbx_record spelled = {0};
    fbx_set(document, &spelled, "SSSSDDD", name, name, "", marked, value.x, value.y, value.z);
    /* Numbers that the file has keep their own spelling. */
    if (property && property->value_count == spelled.value_count)
        property->values[3] = spelled.values[3];
    else
        fbx_set(document, fbx_need_property(document, node->object->record, name), "SSSSDDD", name, name, "", marked,
                value.x, value.y, value.z);
}

/* A node's flags may turn its pre-rotation, post-rotation and order off. Blender and Godot apply them regardless, so
 * they are cleared, which changes nothing for a program that heeds the flags. Only limits that are on still need them.
 */
static void clear_unused_rotations(fbx_document *document, const fbx_node *node) {
    static const char *const limits[] = {"RotationMinX", "RotationMinY", "RotationMinZ",
                                         "RotationMaxX", "RotationMaxY", "RotationMaxZ"};
    fbx_record *model_record = node->object->record;
    for (size_t i = 0; i < COUNT_OF(limits); i++)
        if (fbx_integer(document, fbx_own_property(model_record, limits[i]), FBX_PROPERTY_VALUE, 0))
            return;
    for (int part = FBX_PRE_ROTATION; part <= FBX_POST_ROTATION; part++)
        if (snw_length(node->parts[part]) > 0)
            fbx_set(document, fbx_need_property(document, model_record, fbx_part_names[part]), "SSSSDDD",
                    fbx_part_names[part], "Vector3D", "Vector", "", 0.0, 0.0, 0.0);
    if (fbx_integer(document, fbx_own_property(model_record, "RotationOrder"), FBX_PROPERTY_VALUE, FBX_XYZ) != FBX_XYZ)
        fbx_set_enum(document, model_record, "RotationOrder", FBX_XYZ);
}

/* Every bone gets a position and a rotation, and a scale where the file has takes of its own, so that no pose lingers
 * when a program changes takes. Other nodes are keyed only where they leave their stored pose. */
static void add_part(take_writer *writer, const fbx_node *node, size_t joint, int part) {
    static const char *const letters[] = {"T", "R", "S"}, *const channels[] = {"d|X", "d|Y", "d|Z"};
    fbx_writer *out = writer->out;
    const double stored[] = {node->parts[part].x, node->parts[part].y, node->parts[part].z};
    bool is_stored = true;
    for (int axis = 0; axis < 3; axis++)
        is_stored &= stays_at(writer, channel_values(writer, joint, part, axis), stored[axis]);
    if (is_stored && (!node->is_figure || (part == FBX_SCALING && !(writer->body && writer->body->file.clip_count))))
        return;
    mark_animated(out->document, node, part);
    if (part == FBX_ROTATION && !node->uses_rotation_space)
        clear_unused_rotations(out->document, node);
    fbx_record *curve_node = fbx_add_object(out, "AnimationCurveNode", "AnimCurveNode", letters[part], "");
    int64_t id = out->last_id;
    fbx_connect(out, id, writer->layer, NULL);
    fbx_connect(out, id, node->object->id, fbx_part_names[part]);
    /* The hips always have every frame, so that a reader can tell the rate of a pose that is held. */
    int hips = snw_get_rig_info(snw_get_clip_info(writer->clip)->rig)->bones[SNW_BONE_HIPS].joint;
    for (int axis = 0; axis < 3; axis++) {
        const float *values = channel_values(writer, joint, part, axis);
        fbx_set(out->document, fbx_need_property(out->document, curve_node, channels[axis]), "SSSSD", channels[axis],
                "Number", "", "A", (double)*values);
        add_curve(writer, values, (int)joint == hips || !stays_at(writer, values, *values));
        fbx_connect(out, out->last_id, id, channels[axis]);
    }
}

static void add_stack(take_writer *writer, const char *name) {
    static const char *const ends[][2] = {{"LocalStart", "LocalStop"}, {"ReferenceStart", "ReferenceStop"}};
    fbx_writer *out = writer->out;
    fbx_document *document = out->document;
    int64_t stop = writer->times[writer->frames - 1];
    fbx_record *stack = fbx_add_object(out, "AnimationStack", "AnimStack", name, "");
    fbx_set(document, fbx_need_property(document, stack, "Description"), "SSSSS", "Description", "KString", "", "",
            FBX_OWN_TAKE);
    int64_t id = out->last_id;
    for (size_t i = 0; i < COUNT_OF(ends); i++) {
        fbx_set_time(document, stack, ends[i][0], 0);
        fbx_set_time(document, stack, ends[i][1], stop);
    }
    fbx_add_object(out, "AnimationLayer", "AnimLayer", "BaseLayer", "");
    fbx_connect(out, writer->layer = out->last_id, id, NULL);
    fbx_record *take = fbx_add(document, fbx_need_child(document, &document->root, "Takes"), "Take", "S", name);
    char file_name[256];
    snprintf(file_name, sizeof file_name, "%s.tak", strlen(name) + sizeof ".tak" <= sizeof file_name ? name : "take");
    fbx_add(document, take, "FileName", "S", file_name);
    fbx_add(document, take, "LocalTime", "LL", (int64_t)0, stop);
    fbx_add(document, take, "ReferenceTime", "LL", (int64_t)0, stop);
}

static void write_take(take_writer *writer, const char *name) {
    const fbx_scene *scene = &writer->out->scene;
    for (size_t n = 0; n < scene->node_count; n++) {
        writer->joint_of_node[n] = -1;
        memcpy(writer->parts[n], scene->nodes[n].parts, sizeof writer->parts[n]);
    }
    for (size_t j = 0; j < writer->joints; j++)
        writer->joint_of_node[fbx_find_object(scene, writer->out->joint_ids[j])->node] = (int)j;
    for (int frame = 0; frame < (int)writer->frames; frame++) {
        if (!progress_at(writer->out->meter, 0.5 * frame / (double)writer->frames))
            return;
        writer->times[frame] = fbx_frame_ticks(scene, writer->clip, frame);
        bake_frame(writer, frame);
    }
    add_stack(writer, name);
    for (size_t n = 0;
         n < scene->node_count && progress_at(writer->out->meter, 0.5 + 0.5 * (double)n / (double)scene->node_count);
         n++)
        for (int part = 0; writer->joint_of_node[n] >= 0 && part < KEYED_PARTS; part++)
            add_part(writer, &scene->nodes[n], (size_t)writer->joint_of_node[n], part);
}

snw_status fbx_add_take(fbx_writer *out, const snw_clip *clip, const snw_asset *body, const char *name,
                        snw_error *error) {
    const snw_clip_info *info = snw_get_clip_info(clip);
    if (info->duration_s > LONGEST_TAKE_S)
        return error_set(error, SNW_FULL, "the clip is longer than FBX's limit of %.0f s", LONGEST_TAKE_S);
    const snw_allocator *allocator = out->document->allocator;
    size_t frames = (size_t)info->frame_count, joints = (size_t)snw_get_rig_info(info->rig)->joint_count,
           nodes = out->scene.node_count;
    take_writer writer = {.out = out, .clip = clip, .body = body, .frames = frames, .joints = joints};
    writer.joint_of_node = ALLOCATE(allocator, int, nodes);
    writer.parts = memory_allocate(allocator, nodes, sizeof *writer.parts);
    writer.scales = ALLOCATE(allocator, fbx_scales, nodes);
    writer.worlds = ALLOCATE(allocator, node_worlds, nodes);
    writer.poses = ALLOCATE(allocator, snw_pose, joints);
    writer.nodes = ALLOCATE(allocator, affine, joints);
    writer.values = memory_allocate(allocator, frames, joints * CHANNELS * sizeof(float));
    writer.times = ALLOCATE(allocator, int64_t, frames);
    void *scratch[] = {writer.joint_of_node, writer.parts, writer.scales, writer.worlds,
                       writer.poses,         writer.nodes, writer.values, writer.times};
    bool allocated = true;
    for (size_t i = 0; i < COUNT_OF(scratch); i++)
        allocated &= scratch[i] != NULL;
    if (allocated)
        write_take(&writer, name);
    for (size_t i = 0; i < COUNT_OF(scratch); i++)
        memory_release(allocator, scratch[i]);
    return allocated ? progress_status(out->meter, SNW_OK, error) : error_no_memory(error, "a take");
}
