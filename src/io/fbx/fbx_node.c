/* The tree of nodes, and how a node's properties make its transform:
 *
 *     translation * rotation offset * rotation pivot * pre-rotation * rotation * inverse post-rotation
 *         * inverse rotation pivot * scaling offset * scaling pivot * scaling * inverse scaling pivot */
#include "io/fbx/fbx_scene.h"

#include "io/source.h"

#include <float.h>

#define VEC3_ONE ((snw_vec3){1, 1, 1})

const char *const fbx_part_names[FBX_PART_COUNT] = {"Lcl Translation", "Lcl Rotation",  "Lcl Scaling",
                                                    "PreRotation",     "PostRotation",  "RotationOffset",
                                                    "RotationPivot",   "ScalingOffset", "ScalingPivot"};

/* The axes of each order, and whether they follow one another as X, Y and Z do. */
static const struct {
    int first, second, third;
    double parity;
} orders[] = {[FBX_XYZ] = {0, 1, 2, 1},  [FBX_XZY] = {0, 2, 1, -1}, [FBX_YZX] = {1, 2, 0, 1},
              [FBX_YXZ] = {1, 0, 2, -1}, [FBX_ZXY] = {2, 0, 1, 1},  [FBX_ZYX] = {2, 1, 0, -1}};

static bool is_zero(snw_vec3 v) {
    return v.x == 0 && v.y == 0 && v.z == 0;
}

snw_quat fbx_quat_from_euler(snw_vec3 degrees, fbx_order order) {
    if (is_zero(degrees))
        return snw_quat_identity();
    const double half[] = {degrees.x * (SNW_DEGREE / 2), degrees.y * (SNW_DEGREE / 2), degrees.z * (SNW_DEGREE / 2)};
    int i = orders[order].first, j = orders[order].second, k = orders[order].third;
    double si = sin(half[i]), ci = cos(half[i]), sj = sin(half[j]), cj = cos(half[j]), sk = sin(half[k]),
           ck = cos(half[k]), parity = orders[order].parity, v[3];
    v[i] = si * cj * ck - parity * ci * sj * sk;
    v[j] = ci * sj * ck + parity * si * cj * sk;
    v[k] = ci * cj * sk - parity * si * sj * ck;
    return (snw_quat){v[0], v[1], v[2], ci * cj * ck + parity * si * sj * sk};
}

static double nearest_turn(double degrees, double near) {
    return degrees + 360 * round((near - degrees) / 360);
}

/* The quaternion gives the half sum and the half difference of the outer angles directly. At gimbal lock only one of
 * them means anything, and the other is kept from `near`. */
snw_vec3 fbx_euler_from_quat(snw_quat rotation, fbx_order order, snw_vec3 near) {
    const double v[] = {rotation.x, rotation.y, rotation.z}, was[] = {near.x, near.y, near.z};
    int i = orders[order].first, j = orders[order].second, k = orders[order].third;
    double parity = orders[order].parity, w = rotation.w, middle = parity * v[j];
    double sum_length = hypot(w - middle, v[k] + v[i]), difference_length = hypot(w + middle, v[k] - v[i]);
    double sum = sum_length > 1e-9 ? atan2(v[k] + v[i], w - middle) / SNW_DEGREE : (was[k] + was[i]) / 2;
    double difference = difference_length > 1e-9 ? atan2(v[k] - v[i], w + middle) / SNW_DEGREE : (was[k] - was[i]) / 2;
    double pitch = parity * (2 * atan2(difference_length, sum_length) / SNW_DEGREE - 90);
    snw_vec3 choices[2];
    for (int flipped = 0; flipped < 2; flipped++) {
        double angles[3];
        angles[i] = nearest_turn(sum - difference + 180 * flipped, was[i]);
        angles[j] = nearest_turn(flipped ? 180 - pitch : pitch, was[j]);
        angles[k] = nearest_turn(sum + difference + 180 * flipped, was[k]);
        choices[flipped] = snw_v3(angles[0], angles[1], angles[2]);
    }
    return choices[snw_distance(choices[1], near) < snw_distance(choices[0], near)];
}

static bool is_same(snw_vec3 a, snw_vec3 b) {
    return a.x == b.x && a.y == b.y && a.z == b.z;
}

/* A pre- or post-rotation, which is seldom keyed. */
static snw_quat fixed_rotation(const fbx_node *node, const snw_vec3 *parts, fbx_part part) {
    if (node->uses_rotation_space && !is_same(parts[part], node->parts[part]))
        return fbx_quat_from_euler(parts[part], FBX_XYZ);
    return part == FBX_PRE_ROTATION ? node->pre_rotation : node->post_rotation;
}

/* How far the pivots and offsets move a node that has this whole rotation. */
static snw_vec3 pivot_shift(const snw_vec3 *parts, snw_quat rotation) {
    if (is_zero(parts[FBX_ROTATION_PIVOT]) && is_zero(parts[FBX_SCALING_PIVOT]) && is_zero(parts[FBX_SCALING_OFFSET]))
        return parts[FBX_ROTATION_OFFSET];
    snw_vec3 scaled = snw_sub(snw_add(parts[FBX_SCALING_OFFSET], parts[FBX_SCALING_PIVOT]),
                              vec3_times(parts[FBX_SCALING], parts[FBX_SCALING_PIVOT]));
    return snw_add(snw_add(parts[FBX_ROTATION_OFFSET], parts[FBX_ROTATION_PIVOT]),
                   snw_rotate(rotation, snw_sub(scaled, parts[FBX_ROTATION_PIVOT])));
}

/* The scale that the parent's matrix holds and that the node must undo before it turns. */
static snw_vec3 undone_scale(const fbx_node *node, const fbx_scales *scales) {
    return node->parent < 0 || node->inherit == FBX_INHERIT_MATRIX ? VEC3_ONE : scales[node->parent].whole;
}

static snw_vec3 inherited_scale(const fbx_node *node, const fbx_scales *scales) {
    if (node->parent >= 0 && node->inherit == FBX_INHERIT_NO_SCALE)
        return scales[node->parent].inherited;
    return undone_scale(node, scales);
}

static snw_vec3 reciprocal(snw_vec3 v) {
    return snw_v3(fabs(v.x) > 1e-30 ? 1 / v.x : 1, fabs(v.y) > 1e-30 ? 1 / v.y : 1, fabs(v.z) > 1e-30 ? 1 / v.z : 1);
}

static affine scale_rows(affine m, snw_vec3 scale) {
    return (affine){vec3_times(m.x, scale), vec3_times(m.y, scale), vec3_times(m.z, scale), m.origin};
}

affine fbx_compose(const fbx_scene *scene, size_t index, const snw_vec3 parts[FBX_PART_COUNT], fbx_scales *scales) {
    const fbx_node *node = &scene->nodes[index];
    snw_quat rotation = snw_quat_mul(snw_quat_mul(fixed_rotation(node, parts, FBX_PRE_ROTATION),
                                                  fbx_quat_from_euler(parts[FBX_ROTATION], node->order)),
                                     snw_quat_inverse(fixed_rotation(node, parts, FBX_POST_ROTATION)));
    snw_vec3 inherited = inherited_scale(node, scales), undone = undone_scale(node, scales);
    scales[index] = (fbx_scales){inherited, vec3_times(inherited, parts[FBX_SCALING])};
    snw_vec3 position = snw_add(parts[FBX_TRANSLATION], pivot_shift(parts, rotation));
    snw_vec3 scale = scales[index].whole;
    affine axes = affine_from_rotation(rotation);
    affine local = {snw_scale(axes.x, scale.x), snw_scale(axes.y, scale.y), snw_scale(axes.z, scale.z), position};
    return is_same(undone, VEC3_ONE) ? local : scale_rows(local, reciprocal(undone));
}

void fbx_decompose(const fbx_scene *scene, size_t index, affine local, snw_vec3 parts[FBX_PART_COUNT],
                   const fbx_scales *scales) {
    const fbx_node *node = &scene->nodes[index];
    snw_vec3 scale = vec3_times(inherited_scale(node, scales), parts[FBX_SCALING]);
    snw_quat rotation = affine_split(scale_rows(local, undone_scale(node, scales)), scale).pose.rotation;
    snw_quat own = snw_quat_mul(snw_quat_mul(snw_quat_inverse(node->pre_rotation), rotation), node->post_rotation);
    parts[FBX_ROTATION] = fbx_euler_from_quat(own, node->order, parts[FBX_ROTATION]);
    parts[FBX_TRANSLATION] = snw_sub(local.origin, pivot_shift(parts, rotation));
}

/* The properties that are read of a model, beyond its parts. */
enum {
    GEOMETRIC_TRANSLATION = FBX_PART_COUNT,
    GEOMETRIC_ROTATION,
    GEOMETRIC_SCALING,
    ROTATION_ACTIVE,
    ROTATION_SPACE_FOR_LIMIT_ONLY,
    ROTATION_ORDER,
    INHERIT_TYPE,
    MODEL_PROPERTY_COUNT
};

typedef struct model_properties {
    snw_vec3 values[MODEL_PROPERTY_COUNT]; /* a lone number is held in x */
} model_properties;

static void read_properties(fbx_scene *scene, const fbx_record *holder, model_properties *out) {
    const fbx_document *document = &scene->document;
    static const char *const names[MODEL_PROPERTY_COUNT - FBX_PART_COUNT] = {
        "GeometricTranslation",      "GeometricRotation", "GeometricScaling", "RotationActive",
        "RotationSpaceForLimitOnly", "RotationOrder",     "InheritType"};
    const fbx_record *list = fbx_child(holder, "Properties70");
    for (const fbx_record *property = list ? list->first_child : NULL; property; property = property->next) {
        fbx_text name = fbx_string(property, 0);
        for (int i = 0; name.size && i < MODEL_PROPERTY_COUNT; i++) {
            const char *known = i < FBX_PART_COUNT ? fbx_part_names[i] : names[i - FBX_PART_COUNT];
            if (*known != *name.bytes || !fbx_text_is(name, known))
                continue;
            snw_vec3 was = out->values[i];
            snw_vec3 value = snw_v3(fbx_real(document, property, FBX_PROPERTY_VALUE, was.x),
                                    fbx_real(document, property, FBX_PROPERTY_VALUE + 1, was.y),
                                    fbx_real(document, property, FBX_PROPERTY_VALUE + 2, was.z));
            /* Decimal commas make more than three. */
            if (snw_length(value) < SOURCE_MAX_VALUE && property->value_count <= FBX_PROPERTY_VALUE + 3) {
                out->values[i] = value;
                continue;
            }
            fbx_fail(document, property->name, fbx_damage(scene), "%s is not up to three finite numbers", known);
            scene->damage_count++;
        }
    }
}

/* Saved bone maps give a joint by its number where its name is not unique, so the numbers of release 1.0 must stay.
 * There, a node with more than a translation, rotation and scaling took a further number for each step of its
 * transform, and one for each geometric step that its children had to undo. */
static void count_skipped_numbers(const snw_vec3 *values, fbx_node *node) {
    int steps = 0, plain_steps = 0;
    for (int i = 0; i <= GEOMETRIC_SCALING; i++) {
        snw_vec3 change = i == FBX_SCALING || i == GEOMETRIC_SCALING ? snw_sub(values[i], VEC3_ONE) : values[i];
        if (snw_dot(change, change) <= FLT_EPSILON &&
            !(i <= FBX_SCALING && fbx_input(node->object, FBX_CURVE_NODE, fbx_part_names[i])))
            continue;
        steps += i == FBX_ROTATION_PIVOT || i == FBX_SCALING_PIVOT ? 2 : 1;
        plain_steps += i <= FBX_SCALING;
        node->numbers_after += i >= GEOMETRIC_TRANSLATION;
    }
    node->numbers_before = steps > plain_steps ? steps : 0;
}

static snw_status add_node(fbx_scene *scene, fbx_object *model, int parent, model_properties properties,
                           snw_error *error) {
    const char *name = fbx_object_name(&scene->document, model->record);
    if (!name)
        return error_no_memory(error, "its nodes");
    read_properties(scene, model->record, &properties);
    const snw_vec3 *values = properties.values;
    model->node = (int)scene->node_count++;
    fbx_node *node = &scene->nodes[model->node];
    double order = values[ROTATION_ORDER].x, inherit = values[INHERIT_TYPE].x;
    bool active = values[ROTATION_ACTIVE].x != 0 && values[ROTATION_SPACE_FOR_LIMIT_ONLY].x == 0;
    snw_pose geometry = {values[GEOMETRIC_TRANSLATION], fbx_quat_from_euler(values[GEOMETRIC_ROTATION], FBX_XYZ)};
    *node =
        (fbx_node){.object = model,
                   .name = name,
                   .parent = parent,
                   .pre_rotation = fbx_quat_from_euler(active ? values[FBX_PRE_ROTATION] : VEC3_ZERO, FBX_XYZ),
                   .post_rotation = fbx_quat_from_euler(active ? values[FBX_POST_ROTATION] : VEC3_ZERO, FBX_XYZ),
                   .uses_rotation_space = active,
                   .is_unconnected = parent >= 0 && scene->nodes[parent].is_unconnected,
                   .order = active && order >= FBX_XYZ && order <= FBX_ZYX ? (fbx_order)order : FBX_XYZ,
                   .inherit = inherit >= FBX_INHERIT_BY_AXIS && inherit <= FBX_INHERIT_NO_SCALE ? (fbx_inherit)inherit
                                                                                                : FBX_INHERIT_MATRIX,
                   .geometry = affine_from((scaled_pose){geometry, values[GEOMETRIC_SCALING]})};
    count_skipped_numbers(values, node);
    memcpy(node->parts, values, sizeof node->parts);
    return SNW_OK;
}

static bool has_parent(const fbx_object *model) {
    for (const fbx_link *link = model->users; link; link = link->next_user)
        if (link->user->kind == FBX_MODEL && !link->property.size)
            return true;
    return false;
}

static snw_status add_children(fbx_scene *scene, const fbx_object *parent, int depth, const model_properties *defaults,
                               snw_error *error) {
    for (const fbx_link *link = parent->inputs; link; link = link->next_input) {
        if (link->input->kind != FBX_MODEL || link->property.size || link->input->node >= 0 ||
            (parent->kind == FBX_ROOT && has_parent(link->input)))
            continue;
        if (depth == SOURCE_MAX_DEPTH)
            return error_set(error, SNW_FULL, "joints are nested deeper than the limit of %d", SOURCE_MAX_DEPTH);
        RETURN_IF_FAILED(add_node(scene, link->input, parent->node, *defaults, error));
        RETURN_IF_FAILED(add_children(scene, link->input, depth + 1, defaults, error));
    }
    return SNW_OK;
}

static bool is_of_class(const fbx_node *node, const char *name) {
    return fbx_text_is(fbx_string(node->object->record, 2), name);
}

static void mark_figures(fbx_scene *scene) {
    bool has_bones = false;
    for (size_t n = scene->node_count; n-- > 0;) {
        fbx_node *node = &scene->nodes[n];
        node->is_figure |= is_of_class(node, "LimbNode") || is_of_class(node, "Limb") || is_of_class(node, "Root");
        has_bones |= node->is_figure;
        if (node->parent >= 0)
            scene->nodes[node->parent].is_figure |= node->is_figure;
    }
    for (fbx_node *node = scene->nodes; !has_bones && node < scene->nodes + scene->node_count; node++)
        node->is_figure =
            !is_of_class(node, "Camera") && !is_of_class(node, "CameraSwitcher") && !is_of_class(node, "Light");
}

snw_status fbx_read_nodes(fbx_scene *scene, snw_error *error) {
    fbx_object *end = scene->objects + scene->object_count;
    size_t count = 0;
    for (const fbx_object *object = scene->objects; object < end; object++)
        count += object->kind == FBX_MODEL;
    if (count > SOURCE_MAX_NODES)
        return error_set(error, SNW_FULL, "it has more nodes than the limit of %d", SOURCE_MAX_NODES);
    scene->nodes = fbx_allocate(&scene->document, count, sizeof *scene->nodes);
    if (!scene->nodes)
        return error_no_memory(error, "its nodes");
    model_properties defaults = {{[FBX_SCALING] = {1, 1, 1},
                                  [GEOMETRIC_SCALING] = {1, 1, 1},
                                  [ROTATION_ACTIVE] = {1, 0, 0},
                                  [INHERIT_TYPE] = {FBX_INHERIT_MATRIX, 0, 0}}};
    read_properties(scene, scene->templates[FBX_MODEL], &defaults);
    RETURN_IF_FAILED(add_children(scene, scene->objects, 0, &defaults, error));
    /* The nodes that are not connected to the root come last, and after them any that are each other's parents. */
    for (int in_ring = 0; in_ring < 2; in_ring++)
        for (fbx_object *object = scene->objects; object < end; object++)
            if (object->kind == FBX_MODEL && object->node < 0 && (in_ring || !has_parent(object))) {
                RETURN_IF_FAILED(add_node(scene, object, -1, defaults, error));
                scene->nodes[object->node].is_unconnected = true;
                RETURN_IF_FAILED(add_children(scene, object, 1, &defaults, error));
            }
    mark_figures(scene);
    return SNW_OK;
}
