/* A rig as the objects of a new document: its joints, its meshes with their skins, and their materials. */
#include "base/memory.h"
#include "io/fbx/fbx_write.h"

enum { NAME_SIZE = 128 };
#define UV_SET "UVMap"

typedef struct body_writer {
    fbx_writer *out;
    fbx_document *document;
    const snw_rig_info *rig;
    const model *body;
    const char *stem;
    fbx_record *bind_pose;
    int64_t *material_ids, *texture_ids; /* by material and by image */
    double *reals;                       /* scratch, for any array of a mesh */
    int32_t *integers;
} body_writer;

static void add_matrix(fbx_document *document, fbx_record *parent, const char *name, snw_pose pose) {
    pose.position = snw_scale(pose.position, FBX_CENTIMETRES_PER_M);
    affine m = affine_from((scaled_pose){pose, {1, 1, 1}});
    const double columns[] = {m.x.x, m.x.y, m.x.z, 0, m.y.x,      m.y.y,      m.y.z,      0,
                              m.z.x, m.z.y, m.z.z, 0, m.origin.x, m.origin.y, m.origin.z, 1};
    fbx_add(document, parent, name, "d", columns, COUNT_OF(columns));
}

/* The rest rotation is the pre-rotation, as Maya's joint orient is. The curves are then zero at rest, and so mostly far
 * from gimbal lock. Returns the model's id. */
static int64_t add_model(body_writer *writer, const char *name, const char *subclass, int64_t parent, snw_pose local,
                         snw_pose world) {
    fbx_document *document = writer->document;
    fbx_record *record = fbx_add_object(writer->out, "Model", "Model", name, subclass);
    int64_t id = writer->out->last_id;
    snw_vec3 orient = fbx_euler_from_quat(local.rotation, FBX_XYZ, VEC3_ZERO);
    fbx_add(document, record, "Version", "I", 232);
    fbx_record *list = fbx_add(document, record, "Properties70", "");
    fbx_add(document, list, "P", "SSSSDDD", "PreRotation", "Vector3D", "Vector", "", orient.x, orient.y, orient.z);
    fbx_add(document, list, "P", "SSSSI", "RotationActive", "bool", "", "", 1);
    fbx_set_enum(document, record, "InheritType", FBX_INHERIT_MATRIX);
    fbx_set_integer(document, record, "DefaultAttributeIndex", 0);
    fbx_set_vec3(document, record, "Lcl Translation", "Lcl Translation",
                 snw_scale(local.position, FBX_CENTIMETRES_PER_M));
    fbx_add(document, record, "Shading", "C", 'Y');
    fbx_add(document, record, "Culling", "S", "CullingOff");
    fbx_connect(writer->out, id, parent, NULL);
    fbx_record *bound = fbx_add(document, writer->bind_pose, "PoseNode", "");
    fbx_add(document, bound, "Node", "L", id);
    add_matrix(document, bound, "Matrix", world);
    return id;
}

static void add_attribute(body_writer *writer, int64_t model_id, const char *subclass, const char *flags) {
    fbx_record *attribute = fbx_add_object(writer->out, "NodeAttribute", "NodeAttribute", "", subclass);
    fbx_add(writer->document, attribute, "TypeFlags", "S", flags);
    fbx_connect(writer->out, writer->out->last_id, model_id, NULL);
}

static size_t count_roots(const snw_rig_info *rig) {
    size_t roots = 0;
    for (int j = 0; j < rig->joint_count; j++)
        roots += rig->joints[j].parent < 0;
    return roots;
}

static void add_joints(body_writer *writer, const int32_t *joint_numbers) {
    const snw_rig_info *rig = writer->rig;
    int64_t *ids = writer->out->joint_ids, top = 0;
    /* Engines want a skeleton to have one root. */
    if (count_roots(rig) > 1) {
        top = add_model(writer, "Armature", "Null", 0, snw_pose_identity(), snw_pose_identity());
        add_attribute(writer, top, "Null", "Null");
    }
    for (int j = 0; j < rig->joint_count; j++) {
        const snw_rig_joint *joint = &rig->joints[j];
        char numbered[NAME_SIZE];
        snprintf(numbered, sizeof numbered, "joint%d", joint_numbers ? joint_numbers[j] : j);
        ids[j] = add_model(writer, *joint->name ? joint->name : numbered, "LimbNode",
                           joint->parent < 0 ? top : ids[joint->parent], joint->rest, model_joint_pose(rig, j));
        add_attribute(writer, ids[j], "LimbNode", "Skeleton");
    }
}

static int64_t add_texture(body_writer *writer, uint32_t number) {
    fbx_document *document = writer->document;
    const snw_image *image = &writer->body->file.images[number - 1];
    char name[NAME_SIZE], file_name[NAME_SIZE + 8];
    snprintf(name, sizeof name, "%s_%lu", writer->stem, (unsigned long)number);
    snprintf(file_name, sizeof file_name, "%s.%s", name,
             strcmp(image_media_type(image->bytes, image->size), "image/png") == 0 ? "png" : "jpg");
    fbx_record *video = fbx_add_object(writer->out, "Video", "Video", name, "Clip");
    int64_t video_id = writer->out->last_id;
    fbx_add(document, video, "Type", "S", "Clip");
    fbx_set(document, fbx_need_property(document, video, "Path"), "SSSSS", "Path", "KString", "XRefUrl", "", file_name);
    fbx_add(document, video, "UseMipMap", "I", 0);
    fbx_add(document, video, "Filename", "S", file_name);
    fbx_add(document, video, "RelativeFilename", "S", file_name);
    fbx_add(document, video, "Content", "R", (fbx_text){image->bytes, image->size});
    fbx_record *texture = fbx_add_object(writer->out, "Texture", "Texture", name, "");
    fbx_add(document, texture, "Type", "S", "TextureVideoClip");
    fbx_add(document, texture, "Version", "I", 202);
    fbx_set(document, fbx_add(document, texture, "TextureName", "S", ""), "N", "Texture", name);
    fbx_set(document, fbx_need_property(document, texture, "UVSet"), "SSSSS", "UVSet", "KString", "", "", UV_SET);
    fbx_set(document, fbx_need_property(document, texture, "UseMaterial"), "SSSSI", "UseMaterial", "bool", "", "", 1);
    fbx_set(document, fbx_add(document, texture, "Media", "S", ""), "N", "Video", name);
    fbx_add(document, texture, "FileName", "S", file_name);
    fbx_add(document, texture, "RelativeFilename", "S", file_name);
    fbx_connect(writer->out, video_id, writer->out->last_id, NULL);
    return writer->out->last_id;
}

static void add_material(body_writer *writer, size_t index) {
    fbx_document *document = writer->document;
    const material *given = &writer->body->materials.items[index];
    char name[NAME_SIZE];
    snprintf(name, sizeof name, "Material%lu", (unsigned long)index + 1);
    fbx_record *record = fbx_add_object(writer->out, "Material", "Material", name, "");
    int64_t id = writer->material_ids[index] = writer->out->last_id;
    fbx_add(document, record, "Version", "I", 102);
    fbx_add(document, record, "ShadingModel", "S", "lambert");
    fbx_add(document, record, "MultiLayer", "I", 0);
    fbx_set_vec3(document, record, "DiffuseColor", "Color",
                 snw_v3(given->colour[0], given->colour[1], given->colour[2]));
    fbx_set(document, fbx_need_property(document, record, "DiffuseFactor"), "SSSSD", "DiffuseFactor", "Number", "", "A",
            1.0);
    fbx_set_real(document, record, "Opacity", 1);
    uint32_t image = given->images[MAP_COLOUR];
    if (!image)
        return;
    int64_t *texture = &writer->texture_ids[image - 1];
    *texture = *texture ? *texture : add_texture(writer, image);
    fbx_connect(writer->out, *texture, id, "DiffuseColor");
    if (given->cuts_out)
        fbx_connect(writer->out, *texture, id, "TransparentColor");
}

static fbx_record *add_layer_element(body_writer *writer, fbx_record *geometry, const char *type, const char *name,
                                     const char *mapping, const char *reference) {
    fbx_record *element = fbx_add(writer->document, geometry, type, "I", 0);
    fbx_add(writer->document, element, "Version", "I", 101);
    fbx_add(writer->document, element, "Name", "S", name);
    fbx_add(writer->document, element, "MappingInformationType", "S", mapping);
    fbx_add(writer->document, element, "ReferenceInformationType", "S", reference);
    return element;
}

static void add_corner_layers(body_writer *writer, const model_mesh *mesh, fbx_record *geometry) {
    fbx_document *document = writer->document;
    const snw_skin_vertex *vertices = mesh->vertices;
    double *reals = writer->reals;
    if (mesh->has_normals) {
        for (size_t i = 0; i < 3 * mesh->index_count; i++)
            reals[i] = vertices[mesh->indices[i / 3]].normal[i % 3];
        fbx_record *layer = add_layer_element(writer, geometry, "LayerElementNormal", "", "ByPolygonVertex", "Direct");
        fbx_add(document, layer, "Normals", "d", reals, 3 * mesh->index_count);
    }
    if (mesh->has_colours) {
        for (size_t i = 0; i < mesh->vertex_count; i++)
            for (size_t k = 0; k < 4; k++)
                reals[4 * i + k] = k == 3 ? 1 : vertices[i].colour[k] / (double)UINT8_MAX;
        fbx_record *layer =
            add_layer_element(writer, geometry, "LayerElementColor", "Colour", "ByPolygonVertex", "IndexToDirect");
        fbx_add(document, layer, "Colors", "d", reals, 4 * mesh->vertex_count);
        fbx_add(document, layer, "ColorIndex", "i", mesh->indices, mesh->index_count);
    }
    if (writer->body->file.image_count) {
        for (size_t i = 0; i < 2 * mesh->vertex_count; i++)
            reals[i] = i % 2 ? 1 - vertices[i / 2].uv[1] : vertices[i / 2].uv[0];
        fbx_record *layer =
            add_layer_element(writer, geometry, "LayerElementUV", UV_SET, "ByPolygonVertex", "IndexToDirect");
        fbx_add(document, layer, "UV", "d", reals, 2 * mesh->vertex_count);
        fbx_add(document, layer, "UVIndex", "i", mesh->indices, mesh->index_count);
    }
}

/* A polygon's material counts among those that are connected to the mesh's model. */
static void add_material_layer(body_writer *writer, const model_mesh *mesh, fbx_record *geometry, int64_t model_id) {
    int32_t slot = -1;
    for (size_t i = 0; i < mesh->index_count; i += 3) {
        if (!i || model_material_at(mesh, i) != model_material_at(mesh, i - 3)) {
            fbx_connect(writer->out, writer->material_ids[model_material_at(mesh, i)], model_id, NULL);
            slot++;
        }
        writer->integers[i / 3] = slot;
    }
    fbx_record *layer = add_layer_element(writer, geometry, "LayerElementMaterial", "", slot ? "ByPolygon" : "AllSame",
                                          "IndexToDirect");
    fbx_add(writer->document, layer, "Materials", "i", writer->integers, slot ? mesh->index_count / 3 : 1);
}

static void list_layers(fbx_document *document, fbx_record *geometry) {
    static const char *const types[] = {"LayerElementNormal", "LayerElementColor", "LayerElementUV",
                                        "LayerElementMaterial"};
    fbx_record *layer = fbx_add(document, geometry, "Layer", "I", 0);
    fbx_add(document, layer, "Version", "I", 100);
    for (size_t i = 0; i < COUNT_OF(types); i++) {
        fbx_record *element = fbx_child(geometry, types[i]) ? fbx_add(document, layer, "LayerElement", "") : NULL;
        fbx_add(document, element, "Type", "S", types[i]);
        fbx_add(document, element, "TypedIndex", "I", 0);
    }
}

static void add_skin(body_writer *writer, const model_mesh *mesh, int64_t geometry_id) {
    fbx_document *document = writer->document;
    fbx_record *skin = fbx_add_object(writer->out, "Deformer", "Deformer", mesh->name, "Skin");
    int64_t skin_id = writer->out->last_id;
    fbx_add(document, skin, "Version", "I", 101);
    fbx_add(document, skin, "Link_DeformAcuracy", "D", 50.0); /* the format's own spelling */
    fbx_connect(writer->out, skin_id, geometry_id, NULL);
    for (int j = 0; j < writer->rig->joint_count; j++) {
        size_t count = 0;
        for (size_t i = 0; i < mesh->vertex_count; i++)
            for (size_t k = 0; k < MOST_INFLUENCES && mesh->influences[i].weights[k] > 0; k++)
                if (mesh->influences[i].joints[k] == j) {
                    writer->integers[count] = (int32_t)i;
                    writer->reals[count++] = mesh->influences[i].weights[k];
                }
        if (!count)
            continue;
        fbx_record *cluster =
            fbx_add_object(writer->out, "Deformer", "SubDeformer", writer->rig->joints[j].name, "Cluster");
        fbx_add(document, cluster, "Version", "I", 100);
        fbx_add(document, cluster, "UserData", "SS", "", "");
        fbx_add(document, cluster, "Indexes", "i", writer->integers, count);
        fbx_add(document, cluster, "Weights", "d", writer->reals, count);
        add_matrix(document, cluster, "Transform", snw_pose_inverse(model_joint_pose(writer->rig, j)));
        add_matrix(document, cluster, "TransformLink", model_joint_pose(writer->rig, j));
        fbx_connect(writer->out, writer->out->last_id, skin_id, NULL);
        fbx_connect(writer->out, writer->out->joint_ids[j], writer->out->last_id, NULL);
    }
}

static void add_mesh(body_writer *writer, const model_mesh *mesh) {
    fbx_document *document = writer->document;
    int64_t model_id = add_model(writer, mesh->name, "Mesh", mesh->joint < 0 ? 0 : writer->out->joint_ids[mesh->joint],
                                 snw_pose_identity(), model_joint_pose(writer->rig, mesh->joint));
    fbx_record *geometry = fbx_add_object(writer->out, "Geometry", "Geometry", mesh->name, "Mesh");
    int64_t geometry_id = writer->out->last_id;
    fbx_connect(writer->out, geometry_id, model_id, NULL);
    for (size_t i = 0; i < 3 * mesh->vertex_count; i++)
        writer->reals[i] = FBX_CENTIMETRES_PER_M * mesh->vertices[i / 3].position_m[i % 3];
    fbx_add(document, geometry, "Vertices", "d", writer->reals, 3 * mesh->vertex_count);
    for (size_t i = 0; i < mesh->index_count; i++)
        writer->integers[i] = i % 3 == 2 ? ~(int32_t)mesh->indices[i] : (int32_t)mesh->indices[i];
    fbx_add(document, geometry, "PolygonVertexIndex", "i", writer->integers, mesh->index_count);
    fbx_add(document, geometry, "GeometryVersion", "I", 124);
    add_corner_layers(writer, mesh, geometry);
    add_material_layer(writer, mesh, geometry, model_id);
    list_layers(document, geometry);
    if (mesh->joint < 0)
        add_skin(writer, mesh, geometry_id);
}

void fbx_add_body(fbx_writer *out, const snw_rig_info *rig, const model *body, const int32_t *joint_numbers,
                  const char *stem) {
    fbx_document *document = out->document;
    size_t most_corners = 0;
    for (size_t i = 0; i < body->mesh_count; i++)
        most_corners = body->meshes[i].index_count > most_corners ? body->meshes[i].index_count : most_corners;
    body_writer writer = {.out = out, .document = document, .rig = rig, .body = body, .stem = stem};
    writer.material_ids = fbx_allocate(document, body->materials.count, sizeof(int64_t));
    writer.texture_ids = fbx_allocate(document, body->file.image_count, sizeof(int64_t));
    writer.reals = memory_allocate(document->allocator, most_corners, 4 * sizeof(double));
    writer.integers = ALLOCATE(document->allocator, int32_t, most_corners);
    document->failed |= !writer.reals || !writer.integers;
    if (!document->failed) {
        writer.bind_pose = fbx_add_object(out, "Pose", "Pose", "BindPose", "BindPose");
        fbx_add(document, writer.bind_pose, "Type", "S", "BindPose");
        fbx_add(document, writer.bind_pose, "Version", "I", 100);
        fbx_add(document, writer.bind_pose, "NbPoseNodes", "I",
                rig->joint_count + (count_roots(rig) > 1) + (int)body->mesh_count);
        add_joints(&writer, joint_numbers);
        for (size_t i = 0; i < body->materials.count; i++)
            add_material(&writer, i);
        for (size_t i = 0; i < body->mesh_count; i++)
            add_mesh(&writer, &body->meshes[i]);
    }
    memory_release(document->allocator, writer.reals);
    memory_release(document->allocator, writer.integers);
}
