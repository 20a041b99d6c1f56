/* Meshes and their skins.
 *
 * A mesh has points, and polygons whose corners name them. Normals, UVs and materials are layers, which may have a
 * value for each corner. A point becomes one vertex for each different set of values that its corners have. */
#include "base/memory.h"
#include "io/fbx/fbx.h"

/* A point's corners are compared with this many of its latest vertices, which keeps the work linear. */
enum { MOST_COMPARED = 12 };
enum { POINTS, CORNERS, CLUSTER_POINTS, CLUSTER_WEIGHTS, MATRIX, ARRAY_COUNT };
enum { NORMALS, UVS, MATERIALS, LAYER_COUNT };
enum { VALUES, INDICES };
typedef enum layer_mapping { BY_CORNER, BY_POINT, BY_POLYGON, ALL_SAME } layer_mapping;

typedef struct mesh_layer {
    fbx_array arrays[2]; /* with no indices, the values are in order */
    layer_mapping mapping;
} mesh_layer;

typedef struct mesh_point {
    snw_skin_vertex vertex; /* its position and weights */
    uint32_t latest;        /* its latest vertex in the mesh, counted from 1 */
} mesh_point;

/* A material of the node. */
typedef struct mesh_slot {
    fbx_material material;
    snw_skin_vertex look; /* its colour and image */
} mesh_slot;

typedef struct mesh_reader {
    source *file;
    fbx_scene *scene;
    material_list *materials;
    const fbx_node *node;
    const fbx_object *mesh;
    fbx_array arrays[ARRAY_COUNT];
    mesh_layer layers[LAYER_COUNT];
    mesh_point *points;
    influences *influences; /* by point, where the source keeps them */
    size_t point_count, first_vertex;
    mesh_slot *slots;
    size_t slot_count, slot_capacity;
    uint32_t *earlier; /* by vertex of the mesh: the one before it of the same point, counted from 1 */
    snw_vec3 *outline; /* of the polygon in hand */
    uint32_t *outline_vertices;
} mesh_reader;

static snw_status read_layer(mesh_reader *reader, const fbx_record *record, const char *values, const char *indices,
                             mesh_layer *out, snw_error *error) {
    fbx_document *document = &reader->scene->document;
    fbx_text mapping = fbx_string(fbx_child(record, "MappingInformationType"), 0);
    out->mapping = fbx_text_is(mapping, "ByPolygonVertex") ? BY_CORNER
                   : fbx_text_is(mapping, "ByPolygon")     ? BY_POLYGON
                   : fbx_text_is(mapping, "ByVertice") || fbx_text_is(mapping, "ByVertex") ||
                           fbx_text_is(mapping, "ByControlPoint")
                       ? BY_POINT
                       : ALL_SAME;
    if (indices && !fbx_text_is(fbx_string(fbx_child(record, "ReferenceInformationType"), 0), "Direct"))
        RETURN_IF_FAILED(fbx_read_integers(document, record, indices, &out->arrays[INDICES], error));
    return fbx_read_reals(document, record, values, &out->arrays[VALUES], error);
}

/* Zeros where the layer has no value. */
static const double *layer_value(const mesh_layer *layer, size_t width, const size_t places[ALL_SAME + 1]) {
    static const double none[3] = {0};
    const fbx_array *indices = &layer->arrays[INDICES];
    uint64_t at = places[layer->mapping];
    if (indices->count)
        at = at < indices->count ? (uint64_t)indices->integers[at] : UINT64_MAX;
    return at < layer->arrays[VALUES].count / width ? layer->arrays[VALUES].reals + at * width : none;
}

static snw_status list_material(mesh_reader *reader, const fbx_object *object, mesh_slot *slot, snw_error *error) {
    material_list *list = reader->materials;
    size_t at = 0;
    while (at < list->count && list->items[at].key != object)
        at++;
    if (at == list->count) {
        slot->material.surface.name = object ? fbx_object_name(&reader->scene->document, object->record) : NULL;
        if (!RESERVE(reader->file->allocator, list->items, list->capacity, at + 1))
            return error_no_memory(error, "its materials");
        list->items[list->count++] = slot->material.surface;
    }
    slot->look.image = (uint32_t)at + 1;
    vertex_set_colour(&slot->look, (double[]){1, 1, 1});
    return SNW_OK;
}

static snw_status add_slot(mesh_reader *reader, const fbx_object *object, snw_error *error) {
    RETURN_IF_FAILED(fbx_spend(&reader->scene->document.budget_bytes, sizeof(mesh_slot), "its materials", error));
    if (!RESERVE(reader->file->allocator, reader->slots, reader->slot_capacity, reader->slot_count + 1))
        return error_no_memory(error, "its materials");
    mesh_slot *slot = &reader->slots[reader->slot_count++];
    bool has_uvs = fbx_child(reader->mesh->record, "LayerElementUV");
    int map_count = !has_uvs || !reader->file->keeps_images ? 0 : reader->materials ? MAP_COUNT : 1;
    RETURN_IF_FAILED(fbx_read_material(reader->file, reader->scene, object, map_count, &slot->material, error));
    if (reader->materials)
        return list_material(reader, object, slot, error);
    slot->look.image = slot->material.surface.images[MAP_COLOUR];
    vertex_set_colour(&slot->look, slot->material.surface.colour);
    return SNW_OK;
}

/* The set of UVs that the first texture names, or else the first. NULL where nothing needs one. */
static const fbx_record *choose_uvs(const mesh_reader *reader) {
    const mesh_slot *slot = reader->slots, *end = slot + reader->slot_count;
    while (slot < end && !slot->material.surface.images[MAP_COLOUR])
        slot++;
    for (const fbx_record *layer = reader->mesh->record->first_child; slot < end && layer; layer = layer->next) {
        fbx_text name = fbx_string(fbx_child(layer, "Name"), 0), wanted = slot->material.uv_set;
        if (fbx_is(layer, "LayerElementUV") && name.size && name.size == wanted.size &&
            memcmp(name.bytes, wanted.bytes, name.size) == 0)
            return layer;
    }
    return slot < end || reader->materials ? fbx_child(reader->mesh->record, "LayerElementUV") : NULL;
}

static snw_status read_layers(mesh_reader *reader, snw_error *error) {
    const fbx_record *mesh = reader->mesh->record;
    for (const fbx_link *link = reader->node->object->inputs; link; link = link->next_input)
        if (link->input->kind == FBX_MATERIAL)
            RETURN_IF_FAILED(add_slot(reader, link->input, error));
    if (!reader->slot_count)
        RETURN_IF_FAILED(add_slot(reader, NULL, error));
    RETURN_IF_FAILED(read_layer(reader, fbx_child(mesh, "LayerElementNormal"), "Normals", "NormalsIndex",
                                &reader->layers[NORMALS], error));
    RETURN_IF_FAILED(read_layer(reader, choose_uvs(reader), "UV", "UVIndex", &reader->layers[UVS], error));
    return read_layer(reader, reader->slot_count > 1 ? fbx_child(mesh, "LayerElementMaterial") : NULL, "Materials",
                      NULL, &reader->layers[MATERIALS], error);
}

static snw_status read_matrix(mesh_reader *reader, const fbx_record *record, const char *name, affine *out,
                              bool *out_found, snw_error *error) {
    fbx_array *array = &reader->arrays[MATRIX];
    fbx_release_arrays(&reader->scene->document, array, 1);
    RETURN_IF_FAILED(fbx_read_reals(&reader->scene->document, record, name, array, error));
    const double *m = array->reals;
    *out_found = array->count >= 16;
    for (size_t i = 0; *out_found && i < 16; i++)
        if (!(fabs(m[i]) < SOURCE_MAX_VALUE))
            return fbx_fail(&reader->scene->document, record->name, error, "a skin's %s is not finite", name);
    if (*out_found)
        *out = (affine){{m[0], m[1], m[2]}, {m[4], m[5], m[6]}, {m[8], m[9], m[10]}, {m[12], m[13], m[14]}};
    return SNW_OK;
}

static affine stored_world(const source *file, int node) {
    affine world = AFFINE_IDENTITY;
    for (; node >= 0; node = file->nodes[node].parent)
        world = affine_mul(file->nodes[node].stored, world);
    return world;
}

/* In a file, a cluster's Transform leads from the mesh's node to the bone, and TransformLink from the bone to the
 * world, as they were bound. */
static snw_status read_inverse_bind(mesh_reader *reader, const fbx_record *cluster, int bone, affine *out,
                                    snw_error *error) {
    bool found;
    RETURN_IF_FAILED(read_matrix(reader, cluster, "Transform", out, &found, error));
    if (!found) {
        affine bound = stored_world(reader->file, bone);
        RETURN_IF_FAILED(read_matrix(reader, cluster, "TransformLink", &bound, &found, error));
        *out = affine_mul(affine_inverse(bound), stored_world(reader->file, reader->node->object->node));
    }
    *out = affine_mul(*out, reader->node->geometry);
    return SNW_OK;
}

static snw_status read_cluster(mesh_reader *reader, const fbx_object *cluster, int skin, snw_error *error) {
    fbx_document *document = &reader->scene->document;
    const fbx_object *bone = fbx_input(cluster, FBX_MODEL, NULL);
    if (!bone)
        return SNW_OK;
    source_binding binding = {.node = bone->node, .skin = skin};
    fbx_array *points = &reader->arrays[CLUSTER_POINTS], *weights = &reader->arrays[CLUSTER_WEIGHTS];
    fbx_release_arrays(document, points, 2);
    RETURN_IF_FAILED(read_inverse_bind(reader, cluster->record, bone->node, &binding.inverse_bind, error));
    RETURN_IF_FAILED(source_add_binding(reader->file, binding, error));
    RETURN_IF_FAILED(fbx_read_integers(document, cluster->record, "Indexes", points, error));
    RETURN_IF_FAILED(fbx_read_reals(document, cluster->record, "Weights", weights, error));
    RETURN_IF_FAILED(fbx_spend(&reader->scene->document.budget_bytes, (double)points->count, "its skins", error));
    if (points->count != weights->count)
        return fbx_fail(document, cluster->record->name, error, "a skin's cluster has %lu points and %lu weights",
                        (unsigned long)points->count, (unsigned long)weights->count);
    for (size_t i = 0; i < points->count; i++)
        if ((uint64_t)points->integers[i] < reader->point_count && fabs(weights->reals[i]) < SOURCE_MAX_VALUE)
            vertex_add_weight(&reader->points[points->integers[i]].vertex,
                              reader->influences ? &reader->influences[points->integers[i]] : NULL,
                              reader->file->binding_count - 1, (float)weights->reals[i]);
    return SNW_OK;
}

/* A point that no bone weighs on moves with the mesh's own node. */
static snw_status bind_points(mesh_reader *reader, snw_error *error) {
    source *file = reader->file;
    const fbx_object *skin = fbx_input(reader->mesh, FBX_SKIN, NULL);
    int first_binding = (int)file->binding_count;
    for (const fbx_link *link = skin ? skin->inputs : NULL; link; link = link->next_input)
        if (link->input->kind == FBX_CLUSTER)
            RETURN_IF_FAILED(read_cluster(reader, link->input, first_binding, error));
    bool has_loose = false;
    for (mesh_point *point = reader->points; point < reader->points + reader->point_count; point++)
        if (point->vertex.weights[0] == 0) {
            point->vertex.joints[0] = (uint16_t)file->binding_count;
            has_loose = true;
        }
    source_binding rigid = {reader->node->object->node, -1, reader->node->geometry};
    return has_loose ? source_add_binding(file, rigid, error) : SNW_OK;
}

static float tame(double value) {
    return fabs(value) < SOURCE_MAX_VALUE ? (float)value : 0;
}

/* The vertex of a corner, which is added if it is new. */
static snw_status find_vertex(mesh_reader *reader, const size_t places[ALL_SAME + 1], const mesh_slot *slot,
                              uint32_t *out, snw_error *error) {
    source *file = reader->file;
    mesh_point *point = &reader->points[places[BY_POINT]];
    const double *normal = layer_value(&reader->layers[NORMALS], 3, places);
    snw_skin_vertex vertex = point->vertex;
    for (int k = 0; k < 3; k++)
        vertex.normal[k] = tame(normal[k]);
    memcpy(vertex.colour, slot->look.colour, sizeof vertex.colour);
    vertex.image = slot->look.image;
    if (vertex.image) {
        const double *uv = layer_value(&reader->layers[UVS], 2, places);
        vertex.uv[0] = tame(uv[0] * slot->material.uv_scale[0] + slot->material.uv_offset[0]);
        vertex.uv[1] = tame(1 - (uv[1] * slot->material.uv_scale[1] + slot->material.uv_offset[1]));
    }
    uint32_t known = point->latest;
    for (int tries = 0; known && tries < MOST_COMPARED; tries++, known = reader->earlier[known - 1]) {
        *out = (uint32_t)reader->first_vertex + known - 1;
        const snw_skin_vertex *other = &file->vertices[*out];
        if (other->normal[0] == vertex.normal[0] && other->normal[1] == vertex.normal[1] &&
            other->normal[2] == vertex.normal[2] && other->uv[0] == vertex.uv[0] && other->uv[1] == vertex.uv[1] &&
            other->image == vertex.image && memcmp(other->colour, vertex.colour, sizeof vertex.colour) == 0)
            return SNW_OK;
    }
    RETURN_IF_FAILED(source_reserve_mesh(file, 1, 0, error));
    *out = (uint32_t)file->vertex_count;
    if (reader->influences)
        file->influences[*out] = reader->influences[places[BY_POINT]];
    file->vertices[file->vertex_count++] = vertex;
    reader->earlier[*out - reader->first_vertex] = point->latest;
    point->latest = (uint32_t)(file->vertex_count - reader->first_vertex);
    return SNW_OK;
}

static snw_status add_polygon(mesh_reader *reader, size_t polygon, size_t first, size_t count, snw_error *error) {
    source *file = reader->file;
    size_t places[ALL_SAME + 1] = {[BY_POLYGON] = polygon};
    const mesh_slot *slot = reader->slots;
    for (size_t i = 0; i < count; i++) {
        int64_t named = reader->arrays[CORNERS].integers[first + i], point = named < 0 ? ~named : named;
        if ((uint64_t)point >= reader->point_count)
            return fbx_fail(&reader->scene->document, reader->mesh->record->name, error,
                            "polygon %lu of a mesh names a point that the mesh does not have", (unsigned long)polygon);
        places[BY_CORNER] = first + i;
        places[BY_POINT] = (size_t)point;
        double chosen = i ? -1 : *layer_value(&reader->layers[MATERIALS], 1, places);
        slot = chosen >= 0 && chosen < (double)reader->slot_count ? &reader->slots[(size_t)chosen] : slot;
        const double *position = reader->arrays[POINTS].reals + 3 * point;
        reader->outline[i] = snw_v3(position[0], position[1], position[2]);
        RETURN_IF_FAILED(find_vertex(reader, places, slot, &reader->outline_vertices[i], error));
    }
    uint32_t *triangles = file->indices + file->index_count;
    fbx_triangulate(reader->outline, count, triangles);
    for (size_t i = 0; i < 3 * (count - 2); i++)
        triangles[i] = reader->outline_vertices[triangles[i]];
    file->index_count += 3 * (count - 2);
    return SNW_OK;
}

/* A polygon's last corner is stored with its bits inverted. */
static snw_status add_polygons(mesh_reader *reader, snw_error *error) {
    const fbx_array *corners = &reader->arrays[CORNERS];
    size_t largest = 0, triangles = 0;
    for (size_t at = 0, first = 0; at < corners->count; at++)
        if (corners->integers[at] < 0) {
            largest = at + 1 - first > largest ? at + 1 - first : largest;
            triangles += at - first >= 2 ? at - first - 1 : 0;
            first = at + 1;
        }
    const snw_allocator *allocator = reader->file->allocator;
    RETURN_IF_FAILED(source_reserve_mesh(reader->file, reader->point_count, 3 * triangles, error));
    reader->earlier = ALLOCATE(allocator, uint32_t, corners->count);
    reader->outline = ALLOCATE(allocator, snw_vec3, largest);
    reader->outline_vertices = ALLOCATE(allocator, uint32_t, largest);
    if (!reader->earlier || !reader->outline || !reader->outline_vertices)
        return error_no_memory(error, "its meshes");
    for (size_t at = 0, first = 0, polygon = 0; at < corners->count; at++)
        if (corners->integers[at] < 0) {
            if (at - first >= 2)
                RETURN_IF_FAILED(add_polygon(reader, polygon, first, at + 1 - first, error));
            first = at + 1;
            polygon++;
        }
    return SNW_OK;
}

static snw_status read_mesh(mesh_reader *reader, snw_error *error) {
    fbx_document *document = &reader->scene->document;
    const fbx_record *mesh = reader->mesh->record;
    RETURN_IF_FAILED(fbx_read_reals(document, mesh, "Vertices", &reader->arrays[POINTS], error));
    RETURN_IF_FAILED(fbx_read_integers(document, mesh, "PolygonVertexIndex", &reader->arrays[CORNERS], error));
    reader->point_count = reader->arrays[POINTS].count / 3;
    double most_vertices = (double)reader->point_count + (double)reader->arrays[CORNERS].count;
    RETURN_IF_FAILED(
        fbx_spend(&reader->scene->document.budget_bytes, most_vertices * sizeof(snw_skin_vertex), "its meshes", error));
    if (!reader->point_count || !reader->arrays[CORNERS].count)
        return SNW_OK;
    reader->points = ALLOCATE(reader->file->allocator, mesh_point, reader->point_count);
    if (reader->file->keeps_influences)
        reader->influences = ALLOCATE(reader->file->allocator, influences, reader->point_count);
    if (!reader->points || (reader->file->keeps_influences && !reader->influences))
        return error_no_memory(error, "its meshes");
    for (size_t i = 0; i < 3 * reader->point_count; i++)
        reader->points[i / 3].vertex.position_m[i % 3] = tame(reader->arrays[POINTS].reals[i]);
    RETURN_IF_FAILED(read_layers(reader, error));
    RETURN_IF_FAILED(bind_points(reader, error));
    return add_polygons(reader, error);
}

snw_status fbx_read_meshes(source *file, fbx_scene *scene, material_list *materials, snw_error *error) {
    snw_status status = SNW_OK;
    for (size_t n = 0; status == SNW_OK && n < scene->node_count; n++) {
        mesh_reader reader = {.file = file,
                              .scene = scene,
                              .materials = materials,
                              .node = &scene->nodes[n],
                              .mesh = fbx_input(scene->nodes[n].object, FBX_MESH, NULL),
                              .first_vertex = file->vertex_count};
        if (!reader.mesh)
            continue;
        source before = *file;
        snw_error *cause = fbx_damage(scene);
        status = read_mesh(&reader, cause);
        if (status == SNW_BAD_FILE) {
            file->vertex_count = before.vertex_count;
            file->index_count = before.index_count;
            file->binding_count = before.binding_count;
            file->has_skin = before.has_skin;
        }
        status = fbx_forgive(scene, status, cause, error);
        fbx_release_arrays(&scene->document, reader.arrays, ARRAY_COUNT);
        for (size_t i = 0; i < LAYER_COUNT; i++)
            fbx_release_arrays(&scene->document, reader.layers[i].arrays, COUNT_OF(reader.layers[i].arrays));
        void *scratch[] = {reader.points,  reader.influences, reader.slots,
                           reader.earlier, reader.outline,    reader.outline_vertices};
        for (size_t i = 0; i < COUNT_OF(scratch); i++)
            memory_release(file->allocator, scratch[i]);
    }
    return status;
}
