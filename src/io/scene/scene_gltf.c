/* Level geometry: the triangles of each node of a glTF file's scene. Bad triangles are left for the world to count. */
#include "io/scene/scene_reader.h"

#include "base/memory.h"
#include "io/gltf/gltf.h"

#include <string.h>

enum { MODE_TRIANGLES = 4, MODE_STRIP = 5, MODE_FAN = 6 };

/* The usual frame rates divide this one. */
#define PATH_RATE_HZ 120.0
#define MOST_PATH_POSES 2e6
#define STILL_M 1e-5

typedef struct level {
    scene_reader *reader;
    source file;
    level_mesh *meshes; /* room for one a node */
    size_t mesh_count;
    snw_shape_def *built; /* by mesh, so that nodes share their points */
    bool *visited;        /* by node */
    double path_poses;    /* of all paths so far */
} level;

static snw_status add_triangles(level *work, const gltf_values *positions, const gltf_values *order, int mode,
                                snw_shape_def *shape) {
    size_t corner_count = order->values ? order->count : positions->count;
    snw_vec3 *points = NULL;
    uint32_t *indices = NULL;
    shape->triangle_count =
        mode == MODE_TRIANGLES ? corner_count / 3 : corner_count - (corner_count < 2 ? corner_count : 2);
    RETURN_IF_FAILED(scene_allocate(work->reader, positions->count, sizeof *points, &points));
    RETURN_IF_FAILED(scene_allocate(work->reader, shape->triangle_count, 3 * sizeof *indices, &indices));
    for (size_t i = 0; i < positions->count; i++)
        points[i] = snw_v3(positions->values[3 * i], positions->values[3 * i + 1], positions->values[3 * i + 2]);
    for (size_t i = 0; i < 3 * shape->triangle_count; i++) {
        size_t triangle = i / 3, corner = i % 3, at = i;
        if (mode == MODE_STRIP)
            at = triangle + (triangle % 2 ? 2 - corner : corner);
        else if (mode == MODE_FAN)
            at = corner ? triangle + corner : 0;
        indices[i] = (uint32_t)(order->values ? snw_clamp(order->values[at], 0, UINT32_MAX) : (double)at);
    }
    shape->points_m = points;
    shape->point_count = positions->count;
    shape->indices = indices;
    return SNW_OK;
}

/* One of points or lines stays an empty mesh, which the world drops and counts. */
static snw_status read_primitive(level *work, const json_place *primitive, snw_shape_def *shape) {
    snw_error *error = work->reader->error;
    snw_init_shape_def(shape, sizeof *shape);
    shape->kind = SNW_SHAPE_MESH;
    double mode = MODE_TRIANGLES;
    json_place attributes = json_member(primitive, "attributes"), position = json_member(&attributes, "POSITION");
    json_place indices = json_member(primitive, "indices");
    RETURN_IF_FAILED(json_read_number(primitive, "mode", 0, MODE_FAN, &mode, error));
    if (mode < MODE_TRIANGLES || !position.value)
        return SNW_OK;
    gltf_values positions = {0}, order = {0};
    snw_status status = SNW_UNSUPPORTED;
    if (!json_object_get(json_member(primitive, "extensions").value, "KHR_draco_mesh_compression"))
        status = gltf_read_accessor(&work->file, &position, 3, 3, &positions, error);
    if (status == SNW_OK && indices.value)
        status = gltf_read_accessor(&work->file, &indices, 1, 1, &order, error);
    if (status == SNW_OK)
        status = add_triangles(work, &positions, &order, (int)mode, shape);
    memory_release(work->file.allocator, positions.values);
    memory_release(work->file.allocator, order.values);
    return status == SNW_UNSUPPORTED ? json_fail(primitive, error, "its mesh is compressed: export it without")
                                     : status;
}

static snw_status read_mesh(level *work, const json_place *reference, snw_shape_def *out_shape) {
    gltf_item mesh;
    RETURN_IF_FAILED(gltf_follow(work->file.document, reference, "meshes", &mesh, work->reader->error));
    snw_shape_def *shape = &work->built[mesh.place.index], *parts = NULL;
    json_place primitives = json_member(&mesh.place, "primitives");
    if (!shape->struct_size) {
        snw_init_shape_def(shape, sizeof *shape);
        shape->kind = SNW_SHAPE_COMPOUND;
        RETURN_IF_FAILED(scene_read_list(work->reader, &primitives, sizeof *parts, &parts, &shape->child_count));
        shape->children = parts;
        for (size_t i = 0; i < shape->child_count; i++) {
            json_place primitive = json_item(&primitives, i);
            RETURN_IF_FAILED(read_primitive(work, &primitive, &parts[i]));
        }
    }
    *out_shape = *shape;
    return SNW_OK;
}

typedef struct ancestor {
    scaled_pose transform;
    const struct ancestor *parent;
    int depth, node;
} ancestor;

/* Scale stays in the defs, for the world to apply. Only an ancestor that scales unevenly needs a level of its own. */
static snw_status place_mesh(level *work, const ancestor *node, snw_shape_def *shape) {
    shape->pose = node->transform.pose;
    shape->scale = node->transform.scale;
    for (const ancestor *above = node->parent; above; above = above->parent) {
        snw_vec3 scale = above->transform.scale;
        if (scale.x == scale.y && scale.y == scale.z) {
            shape->pose.position = snw_scale(shape->pose.position, scale.x);
            shape->pose = snw_pose_mul(above->transform.pose, shape->pose);
            shape->scale = snw_scale(shape->scale, scale.x);
            continue;
        }
        snw_shape_def *inner = NULL;
        RETURN_IF_FAILED(scene_allocate(work->reader, 1, sizeof *inner, &inner));
        *inner = *shape;
        shape->children = inner;
        shape->child_count = 1;
        shape->pose = above->transform.pose;
        shape->scale = scale;
    }
    return SNW_OK;
}

/* Makes the shape a compound of its copies, which share its points. */
static snw_status copy_instances(level *work, gltf_instances copies, snw_shape_def *shape) {
    snw_shape_def *children = NULL;
    RETURN_IF_FAILED(scene_allocate(work->reader, copies.count, sizeof *children, &children));
    for (size_t i = 0; i < copies.count; i++) {
        children[i] = *shape;
        children[i].pose = copies.transforms[i].pose;
        children[i].scale = copies.transforms[i].scale;
    }
    shape->children = children;
    shape->child_count = copies.count;
    return SNW_OK;
}

/* A negative time gives the pose that the nodes store. */
static snw_pose pose_in_level(const level *work, const ancestor *chain, double time_s) {
    affine world = affine_from_rotation(snw_quat_identity());
    for (const ancestor *node = chain; node; node = node->parent) {
        scaled_pose own = node->transform;
        if (time_s >= 0)
            keys_pose_node(&work->file, node->node, time_s, &own);
        world = affine_mul(affine_from((scaled_pose){own.pose, node->transform.scale}), world);
    }
    return affine_split(world, chain->transform.scale).pose;
}

/* The shape stays where the nodes store it, so its path is the change from there. It keeps its size. */
static snw_status trace_path(level *work, const json_place *node, const ancestor *chain, snw_object_path *out) {
    double end_s = -INFINITY;
    for (const ancestor *above = chain; above; above = above->parent)
        end_s = max_of(keys_end_of(&work->file, above->node), end_s);
    if (!(end_s >= 0))
        return SNW_OK;
    double count = ceil(end_s * PATH_RATE_HZ) + 1;
    if (work->path_poses + count > MOST_PATH_POSES) {
        json_warn(node, &work->reader->log,
                  "the level's animations last over 4 hours in all, so this node stands still");
        return SNW_OK;
    }
    work->path_poses += count;
    snw_pose *poses = NULL, back = snw_pose_inverse(pose_in_level(work, chain, -1));
    RETURN_IF_FAILED(scene_allocate(work->reader, (size_t)count, sizeof *poses, &poses));
    bool moves = false;
    for (size_t i = 0; i < (size_t)count; i++) {
        poses[i] = snw_pose_mul(pose_in_level(work, chain, (double)i / PATH_RATE_HZ), back);
        moves |= !(snw_length(poses[i].position) + snw_length(snw_quat_to_vector(poses[i].rotation)) < STILL_M);
    }
    *out = (snw_object_path){work->mesh_count - 1, PATH_RATE_HZ, poses, moves ? (size_t)count : 0};
    return SNW_OK;
}

/* All of them play at once, as an editor exports one for each object. A level has always opened whatever they hold. */
static snw_status read_animations(level *work) {
    json_place animations = json_member(&((const gltf_document *)work->file.document)->root, "animations");
    for (size_t i = 0; i < json_array_size(animations.value); i++) {
        snw_error error;
        snw_status status = gltf_add_keys(&work->file, i, &error);
        if (status == SNW_NO_MEMORY)
            return error_no_memory(work->reader->error, "a level's animations");
        if (status == SNW_OK)
            continue;
        log_write(&work->reader->log, SNW_LOG_WARNING, "%s; the level stands still", error.message);
        keys_drop(&work->file);
        break;
    }
    return SNW_OK;
}

static snw_status add_mesh(level *work, const json_place *node, const ancestor *chain) {
    json_place reference = json_member(node, "mesh");
    level_mesh *mesh = &work->meshes[work->mesh_count++];
    const char *name = "";
    RETURN_IF_FAILED(json_read_text(node, "name", &name, work->reader->error));
    char *copy = memory_copy_text(work->file.allocator, name);
    RETURN_IF_FAILED(scene_keep(work->reader, copy, NULL));
    mesh->name = copy;
    RETURN_IF_FAILED(read_mesh(work, &reference, &mesh->shape));
    RETURN_IF_FAILED(trace_path(work, node, chain, &mesh->path));
    gltf_instances copies;
    snw_status status = gltf_read_instances(&work->file, node, &copies, work->reader->error);
    if (status == SNW_OK && copies.count)
        status = copy_instances(work, copies, &mesh->shape);
    memory_release(work->file.allocator, copies.transforms);
    return status == SNW_OK ? place_mesh(work, chain, &mesh->shape) : status;
}

static snw_status add_nodes(level *work, const json_place *references, const ancestor *parent) {
    snw_error *error = work->reader->error;
    for (size_t i = 0; i < json_array_size(references->value); i++) {
        json_place reference = json_item(references, i);
        ancestor chain = {.parent = parent, .depth = parent ? parent->depth + 1 : 1};
        gltf_item node;
        RETURN_IF_FAILED(gltf_follow(work->file.document, &reference, "nodes", &node, error));
        if (work->visited[node.place.index] || chain.depth > SOURCE_MAX_DEPTH)
            return json_fail(&node.place, error, "it has two parents, or is nested more than %d deep",
                             SOURCE_MAX_DEPTH);
        work->visited[node.place.index] = true;
        chain.node = (int)node.place.index;
        RETURN_IF_FAILED(gltf_read_transform(&node.place, &chain.transform, error));
        if (json_member(&node.place, "mesh").value)
            RETURN_IF_FAILED(add_mesh(work, &node.place, &chain));
        json_place children = json_member(&node.place, "children");
        RETURN_IF_FAILED(add_nodes(work, &children, &chain));
    }
    return SNW_OK;
}

static snw_status read_default_scene(level *work) {
    const json_place *root = &((const gltf_document *)work->file.document)->root;
    size_t node_count = json_array_size(json_member(root, "nodes").value);
    RETURN_IF_FAILED(scene_allocate(work->reader, node_count, sizeof *work->meshes, &work->meshes));
    RETURN_IF_FAILED(scene_allocate(work->reader, node_count, sizeof *work->visited, &work->visited));
    RETURN_IF_FAILED(scene_allocate(work->reader, json_array_size(json_member(root, "meshes").value),
                                    sizeof *work->built, &work->built));
    uint32_t chosen = 0;
    RETURN_IF_FAILED(scene_read_integer(work->reader, root, "scene", UINT32_MAX, &chosen));
    json_place scenes = json_member(root, "scenes"), scene = json_item(&scenes, chosen),
               roots = json_member(&scene, "nodes");
    RETURN_IF_FAILED(add_nodes(work, &roots, NULL));
    return work->mesh_count ? SNW_OK : json_fail(&scene, work->reader->error, "it holds no mesh");
}

snw_status scene_read_gltf(scene_reader *reader, const char *path, level_mesh **out_meshes, size_t *out_count) {
    level work = {
        .reader = reader,
        .file = {
            .path = path, .allocator = &reader->file->allocator, .log = &reader->log, .files = reader->input.files}};
    file_data data;
    RETURN_IF_FAILED(path == reader->path
                         ? input_fetch(&reader->input, path, &data, reader->error)
                         : file_fetch(&work.file.files, path, work.file.allocator, &data, reader->error));
    snw_status status = gltf_open(&work.file, &data, reader->error);
    if (status != SNW_OK && !strstr(reader->error->message, path))
        error_prefix(reader->error, status, "%s", path);
    if (status == SNW_OK && path == reader->path)
        status = read_animations(&work);
    if (status == SNW_OK)
        status = read_default_scene(&work);
    for (size_t i = 0; status == SNW_OK && i < work.file.side_file_count; i++)
        status = scene_add_reference(reader, work.file.side_files[i]);
    keys_drop(&work.file);
    source_destroy(&work.file);
    memory_release(&reader->file->allocator, data.bytes);
    *out_meshes = work.meshes;
    *out_count = work.mesh_count;
    return status;
}
