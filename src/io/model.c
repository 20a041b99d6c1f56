#include "io/model.h"

#include "base/memory.h"
#include "io/fbx/fbx.h"
#include "io/gltf/gltf.h"
#include "io/save.h"

#include <stdlib.h>

enum { MOST_FLAT_COLOURS = 64 };
/* What a vertex belongs to, where that is no rigid mesh's node. */
enum { OWNER_BODY = -1, OWNER_NONE = -2 };

typedef struct triangle {
    int owner;
    uint32_t material, corners[3];
} triangle;

snw_pose model_joint_pose(const snw_rig_info *rig, int joint) {
    snw_pose world = snw_pose_identity();
    for (; joint >= 0; joint = rig->joints[joint].parent)
        world = snw_pose_mul(rig->joints[joint].rest, world);
    return world;
}

double colour_to_linear(uint8_t srgb) {
    return pow(srgb / (double)UINT8_MAX, 2.2);
}

static snw_status read_meshes(model *self, const snw_asset *body, snw_error *error) {
    if (asset_is_gltf(body))
        return gltf_read_meshes(&self->file, error);
    /* Reading changes a scene, and threads may share the body. */
    self->scene = ALLOCATE(self->allocator, fbx_scene, 1);
    if (!self->scene)
        return error_no_memory(error, "its meshes");
    const fbx_file *fbx = body->file.document;
    RETURN_IF_FAILED(fbx_open_scene(self->scene, fbx->scene.document.file, self->allocator, error));
    return fbx_read_meshes(&self->file, self->scene, &self->materials, error);
}

/* Puts the vertices in the rig's rest pose and space, and has them name joints. The other arrays are scratch. */
static snw_status bind_to_rig(model *self, const snw_asset *body, int *owners, affine *nodes, int *joint_of_node,
                              snw_error *error) {
    source *file = &self->file;
    const snw_rig_info *rig = snw_get_rig_info(body->rig);
    snw_pose *rest = ALLOCATE(self->allocator, snw_pose, rig->joint_count);
    if (!rest)
        return error_no_memory(error, "its meshes");
    for (int j = 0; j < rig->joint_count; j++)
        rest[j] = rig->joints[j].rest;
    affine *by_joint = nodes + file->node_count;
    asset_pose_nodes(body, rest, by_joint);
    memory_release(self->allocator, rest);
    for (int n = 0, j = 0; n < (int)file->node_count; n++) {
        bool is_joint = j < body->joint_count && body->joints[j].node == n;
        int parent = file->nodes[n].parent;
        nodes[n] = is_joint ? by_joint[j] : file->nodes[n].stored;
        joint_of_node[n] = is_joint ? j++ : parent < 0 || file->nodes[n].is_hidden ? -1 : joint_of_node[parent];
    }
    RETURN_IF_FAILED(source_pose_skin(file, nodes, error));
    for (size_t i = 0; i < file->vertex_count; i++) {
        snw_skin_vertex *vertex = &file->vertices[i];
        int node = vertex->joints[0], joint = joint_of_node[node];
        owners[i] = joint < 0 ? OWNER_NONE : body->joints[joint].node == node ? OWNER_BODY : node;
        influences *all = &file->influences[i];
        for (int k = 0; k < MOST_INFLUENCES; k++) {
            int weighed = all->weights[k] > 0 ? joint_of_node[file->bindings[all->joints[k]].node] : joint;
            all->joints[k] = (uint16_t)(weighed < 0 ? 0 : weighed);
        }
        turn_floats(vertex->position_m, body->to_y_up, body->info.metres_per_unit);
        turn_floats(vertex->normal, body->to_y_up, 1);
    }
    return SNW_OK;
}

static snw_status copy_skin(source *file, const snw_skin *skin, snw_error *error) {
    RETURN_IF_FAILED(source_reserve_mesh(file, skin->vertex_count, skin->index_count, error));
    for (; file->vertex_count < skin->vertex_count; file->vertex_count++) {
        file->vertices[file->vertex_count] = skin->vertices[file->vertex_count];
        file->vertices[file->vertex_count].image = 0;
        memcpy(file->influences[file->vertex_count].joints, skin->vertices[file->vertex_count].joints,
               sizeof skin->vertices->joints);
        memcpy(file->influences[file->vertex_count].weights, skin->vertices[file->vertex_count].weights,
               sizeof skin->vertices->weights);
    }
    for (; file->index_count < skin->index_count; file->index_count++)
        file->indices[file->index_count] = skin->indices[file->index_count];
    return SNW_OK;
}

/* Whether each triangle has one colour, and there are few of them. */
static bool has_flat_colours(const source *file) {
    const uint8_t *seen[MOST_FLAT_COLOURS];
    size_t count = 0;
    for (size_t i = 0; i < file->index_count; i++) {
        const uint8_t *colour = file->vertices[file->indices[i]].colour;
        size_t at = 0;
        while (at < count && memcmp(seen[at], colour, 3) != 0)
            at++;
        if (at == MOST_FLAT_COLOURS || (i % 3 && memcmp(colour, file->vertices[file->indices[i - 1]].colour, 3) != 0))
            return false;
        seen[at] = colour;
        count += at == count;
    }
    return true;
}

/* For a source whose vertices have only a colour and an image. */
static snw_status make_materials(model *self, bool takes_colours, snw_error *error) {
    material_list *list = &self->materials;
    const source *file = &self->file;
    bool *is_used = ALLOCATE(self->allocator, bool, file->vertex_count), allocated = is_used;
    for (size_t i = 0; allocated && i < file->index_count; i++)
        is_used[file->indices[i]] = true;
    for (size_t i = 0; allocated && i < file->vertex_count; i++) {
        snw_skin_vertex *vertex = &file->vertices[i];
        material wanted = {.images = {vertex->image},
                           .cuts_out = vertex->image && file->images[vertex->image - 1].cuts_out};
        for (int k = 0; k < 3; k++) {
            wanted.colour[k] = takes_colours ? colour_to_linear(vertex->colour[k]) : 1;
            vertex->colour[k] = takes_colours ? UINT8_MAX : vertex->colour[k];
        }
        size_t at = 0;
        while (at < list->count &&
               !(list->items[at].images[MAP_COLOUR] == vertex->image && list->items[at].colour[0] == wanted.colour[0] &&
                 list->items[at].colour[1] == wanted.colour[1] && list->items[at].colour[2] == wanted.colour[2]))
            at++;
        if (at == list->count && is_used[i] &&
            (allocated = RESERVE(self->allocator, list->items, list->capacity, at + 1)))
            list->items[list->count++] = wanted;
        vertex->image = (uint32_t)at + 1;
    }
    memory_release(self->allocator, is_used);
    return allocated ? SNW_OK : error_no_memory(error, "its materials");
}

static void drop_odd_images(model *self) {
    const source *file = &self->file;
    size_t dropped = 0;
    for (size_t i = 0; i < self->materials.count * MAP_COUNT; i++) {
        uint32_t *number = &self->materials.items[i / MAP_COUNT].images[i % MAP_COUNT];
        if (*number && !image_is_portable(file->images[*number - 1].bytes, file->images[*number - 1].size)) {
            *number = 0;
            dropped++;
        }
    }
    if (dropped)
        log_write(file->log, SNW_LOG_WARNING, "%s: textures that are neither PNG nor JPEG are left out (%lu)",
                  file->path, (unsigned long)dropped);
}

static snw_skin_vertex tidy_vertex(snw_skin_vertex vertex) {
    const float *n = vertex.normal;
    snw_vec3 normal = snw_normalize_or(snw_v3(n[0], n[1], n[2]), VEC3_UP);
    memcpy(vertex.normal, (float[]){(float)normal.x, (float)normal.y, (float)normal.z}, sizeof vertex.normal);
    return vertex;
}

/* One with no weights at all follows its first joint. */
static influences tidy_influences(influences given) {
    influences out = {{1}, {given.joints[0]}};
    float total = 0;
    for (int k = 0; k < MOST_INFLUENCES; k++) {
        for (int later = k + 1; later < MOST_INFLUENCES; later++)
            if (given.joints[later] == given.joints[k]) {
                given.weights[k] += given.weights[later];
                given.weights[later] = 0;
            }
        total += given.weights[k];
    }
    for (int rank = 0; total > 0 && rank < MOST_INFLUENCES; rank++) {
        int heaviest = 0;
        for (int k = 1; k < MOST_INFLUENCES; k++)
            heaviest = given.weights[k] > given.weights[heaviest] ? k : heaviest;
        out.weights[rank] = given.weights[heaviest] / total;
        out.joints[rank] = out.weights[rank] > 0 ? given.joints[heaviest] : 0;
        given.weights[heaviest] = 0;
    }
    return out;
}

static void attach_mesh(model_mesh *mesh, const snw_rig_info *rig) {
    mesh->joint = mesh->influences->joints[0];
    snw_pose to_joint = snw_pose_inverse(model_joint_pose(rig, mesh->joint));
    for (snw_skin_vertex *vertex = mesh->vertices; vertex < mesh->vertices + mesh->vertex_count; vertex++) {
        const float *p = vertex->position_m;
        snw_vec3 moved = snw_transform(to_joint, snw_v3(p[0], p[1], p[2]));
        memcpy(vertex->position_m, (float[]){(float)moved.x, (float)moved.y, (float)moved.z},
               sizeof vertex->position_m);
        turn_floats(vertex->normal, to_joint.rotation, 1);
    }
}

/* `places` is scratch, by vertex, and all zero before and after. */
static snw_status add_mesh(model *self, const triangle *triangles, size_t count, uint32_t *places, snw_error *error) {
    if (!RESERVE(self->allocator, self->meshes, self->mesh_capacity, self->mesh_count + 1))
        return error_no_memory(error, "its meshes");
    model_mesh *mesh = &self->meshes[self->mesh_count++];
    const char *name = triangles->owner == OWNER_BODY ? "" : self->file.nodes[triangles->owner].name;
    *mesh = (model_mesh){.name = *name ? name : "Body", .joint = -1, .index_count = 3 * count};
    mesh->indices = ALLOCATE(self->allocator, uint32_t, mesh->index_count);
    for (size_t i = 0; mesh->indices && i < mesh->index_count; i++) {
        uint32_t *place = &places[triangles[i / 3].corners[i % 3]];
        *place = *place ? *place : (uint32_t)++mesh->vertex_count;
        mesh->indices[i] = *place - 1;
    }
    mesh->vertices = ALLOCATE(self->allocator, snw_skin_vertex, mesh->vertex_count);
    mesh->influences = ALLOCATE(self->allocator, influences, mesh->vertex_count);
    if (!mesh->indices || !mesh->vertices || !mesh->influences)
        return error_no_memory(error, "its meshes");
    for (size_t i = 0; i < mesh->index_count; i++) {
        uint32_t corner = triangles[i / 3].corners[i % 3];
        const snw_skin_vertex *vertex = &self->file.vertices[corner];
        if (!places[corner])
            continue;
        places[corner] = 0;
        mesh->vertices[mesh->indices[i]] = tidy_vertex(*vertex);
        mesh->influences[mesh->indices[i]] = tidy_influences(self->file.influences[corner]);
        mesh->has_many_influences |= mesh->influences[mesh->indices[i]].weights[4] > 0;
        mesh->has_normals |= vertex->normal[0] != 0 || vertex->normal[1] != 0 || vertex->normal[2] != 0;
        mesh->has_colours |= (vertex->colour[0] & vertex->colour[1] & vertex->colour[2]) != UINT8_MAX;
    }
    return SNW_OK;
}

static int compare_triangles(const void *left, const void *right) {
    const triangle *a = left, *b = right;
    return a->owner != b->owner ? a->owner - b->owner : (a->material > b->material) - (a->material < b->material);
}

/* The skin is one mesh, and each rigid mesh that hangs from a joint is another, so that it can be hidden or swapped. */
static snw_status cut_meshes(model *self, const snw_rig_info *rig, const int *owners, snw_error *error) {
    const source *file = &self->file;
    triangle *triangles = ALLOCATE(self->allocator, triangle, file->index_count / 3);
    uint32_t *places = ALLOCATE(self->allocator, uint32_t, file->vertex_count);
    snw_status status = triangles && places ? SNW_OK : error_no_memory(error, "its meshes");
    size_t count = 0;
    for (size_t i = 0; status == SNW_OK && i + 2 < file->index_count; i += 3) {
        const uint32_t *at = &file->indices[i];
        triangles[count] =
            (triangle){owners[at[0]] == owners[at[1]] && owners[at[0]] == owners[at[2]] ? owners[*at] : OWNER_BODY,
                       file->vertices[*at].image,
                       {at[0], at[1], at[2]}};
        count += owners[at[0]] != OWNER_NONE && owners[at[1]] != OWNER_NONE && owners[at[2]] != OWNER_NONE;
    }
    if (count)
        qsort(triangles, count, sizeof *triangles, compare_triangles);
    for (size_t first = 0, end = 0; status == SNW_OK && first < count; first = end) {
        while (end < count && triangles[end].owner == triangles[first].owner)
            end++;
        status = add_mesh(self, triangles + first, end - first, places, error);
        if (status == SNW_OK && triangles[first].owner != OWNER_BODY)
            attach_mesh(&self->meshes[self->mesh_count - 1], rig);
    }
    memory_release(self->allocator, triangles);
    memory_release(self->allocator, places);
    return status;
}

snw_status model_make(model *out, const snw_rig_info *rig, const snw_asset *body, bool paints_by_material,
                      const snw_log *log, snw_error *error) {
    *out = (model){.allocator = body ? &body->allocator : NULL};
    source *file = &out->file;
    *file = (source){.allocator = out->allocator, .log = log, .keeps_images = true, .keeps_influences = true};
    bool rereads = body && body->file.document && rig->skin.index_count;
    if (rereads) {
        file->path = body->path;
        file->files = body->file.files;
        file->nodes = body->file.nodes;
        file->node_count = body->file.node_count;
        file->document = body->file.document;
    }
    RETURN_IF_FAILED(rereads ? read_meshes(out, body, error) : copy_skin(file, &rig->skin, error));
    int *owners = ALLOCATE(out->allocator, int, file->vertex_count + file->node_count);
    affine *nodes = ALLOCATE(out->allocator, affine, 2 * file->node_count);
    snw_status status = owners && nodes ? SNW_OK : error_no_memory(error, "its meshes");
    for (size_t i = 0; status == SNW_OK && i < file->vertex_count; i++)
        owners[i] = OWNER_BODY;
    if (status == SNW_OK && rereads)
        status = bind_to_rig(out, body, owners, nodes, owners + file->vertex_count, error);
    if (status == SNW_OK && !out->materials.count)
        status = make_materials(out, paints_by_material && has_flat_colours(file), error);
    if (status == SNW_OK) {
        drop_odd_images(out);
        status = cut_meshes(out, rig, owners, error);
    }
    memory_release(out->allocator, owners);
    memory_release(out->allocator, nodes);
    return status;
}

void model_release(model *self) {
    for (size_t i = 0; i < self->mesh_count; i++) {
        memory_release(self->allocator, self->meshes[i].vertices);
        memory_release(self->allocator, self->meshes[i].influences);
        memory_release(self->allocator, self->meshes[i].indices);
    }
    if (self->scene)
        fbx_close_document(&self->scene->document);
    /* The nodes are the body's. */
    self->file.nodes = NULL;
    self->file.node_count = 0;
    source_destroy(&self->file);
    memory_release(self->allocator, self->scene);
    memory_release(self->allocator, self->meshes);
    memory_release(self->allocator, self->materials.items);
}
