/* The FBX reader, through Assimp. */
#include "base/memory.h"
#include "io/keys.h"

#include <assimp/cimport.h>
#include <assimp/config.h>
#include <assimp/material.h>
#include <assimp/postprocess.h>
#include <assimp/scene.h>
#include <string.h>

#define CENTIMETRE_M 0.01
enum { VERSION_OFFSET = 23, FIRST_RECORD_OFFSET = 27, FIRST_WIDE_VERSION = 7500 };

static uint64_t read_little(const char *bytes, size_t width) {
    uint64_t value = 0;
    while (width-- > 0)
        value = value << 8 | (uint8_t)bytes[width];
    return value;
}

/* Each top record of a binary file says where it ends, which finds a cut sooner and more plainly than Assimp does. */
static snw_status check_whole(const file_data *data, snw_error *error) {
    if (strncmp(data->bytes, "Kaydara", strlen("Kaydara")) != 0)
        return SNW_OK;
    size_t width =
        data->size >= FIRST_RECORD_OFFSET && read_little(data->bytes + VERSION_OFFSET, 4) >= FIRST_WIDE_VERSION ? 8 : 4;
    for (uint64_t at = FIRST_RECORD_OFFSET, end; at; at = end) {
        end = at + width <= data->size ? read_little(data->bytes + at, width) : UINT64_MAX;
        if (end && (end > data->size || end <= at))
            return error_set(
                error, SNW_BAD_FILE,
                "byte %llu: a record runs past the end of the file, at byte %zu: it is cut short or corrupt",
                (unsigned long long)at, data->size);
    }
    return SNW_OK;
}

static affine affine_from_rows(const struct aiMatrix4x4 *m) {
    return (affine){{m->a1, m->b1, m->c1}, {m->a2, m->b2, m->c2}, {m->a3, m->b3, m->c3}, {m->a4, m->b4, m->c4}};
}

static int find_node(const source *file, const struct aiString *name, snw_error *error) {
    char *text = text_copy_as_utf8(file->allocator, name->data, name->length);
    int node = (int)file->node_count - 1;
    while (text && node >= 0 && strcmp(file->nodes[node].name, text) != 0)
        node--;
    if (!text)
        error_no_memory(error, "a name");
    else if (node < 0)
        error_set(error, SNW_BAD_FILE, "a skin or a clip names the node \"%s\", which is not in the file", text);
    memory_release(file->allocator, text);
    return text ? node : -1;
}

static snw_status add_children(source *file, const struct aiNode *node, int place, snw_error *error) {
    bool after_part = place >= 0 && file->nodes[place].is_part;
    int parent = after_part ? file->nodes[place].parent : place;
    for (unsigned i = 0; i < node->mNumChildren; i++) {
        const struct aiNode *child = node->mChildren[i];
        RETURN_IF_FAILED(source_add_node(file, child->mName.data, child->mName.length, parent, error));
        source_node *added = &file->nodes[file->node_count - 1];
        added->own = affine_split(affine_from_rows(&child->mTransformation), snw_v3(1, 1, 1));
        added->parts = after_part ? source_join_parts(file->nodes[place].parts, added->own) : added->own;
        added->stored = affine_from(added->parts);
        added->part_before = after_part ? place : -1;
        added->is_part = strstr(added->name, "_$AssimpFbx$_") != NULL;
        added->is_fixture = child->mNumMeshes > 0;
        RETURN_IF_FAILED(add_children(file, child, (int)file->node_count - 1, error));
    }
    return SNW_OK;
}

static snw_status add_weights(source *file, const struct aiMesh *mesh, snw_skin_vertex *vertices, snw_error *error) {
    int skin = (int)file->binding_count;
    for (unsigned b = 0; b < mesh->mNumBones; b++) {
        const struct aiBone *bone = mesh->mBones[b];
        source_binding binding = {find_node(file, &bone->mName, error), skin, affine_from_rows(&bone->mOffsetMatrix)};
        if (binding.node < 0)
            return SNW_BAD_FILE;
        RETURN_IF_FAILED(source_add_binding(file, binding, error));
        for (unsigned w = 0; w < bone->mNumWeights; w++)
            if (bone->mWeights[w].mVertexId < mesh->mNumVertices)
                vertex_add_weight(&vertices[bone->mWeights[w].mVertexId], file->binding_count - 1,
                                  bone->mWeights[w].mWeight);
    }
    return SNW_OK;
}

/* Only an image that the file embeds: the paths in an FBX are those of its author's machine. */
static snw_status use_image(source *file, const struct aiMesh *mesh, uint32_t *out_image, snw_error *error) {
    const struct aiScene *scene = file->document;
    struct aiString path;
    if (!mesh->mTextureCoords[0] || aiGetMaterialString(scene->mMaterials[mesh->mMaterialIndex],
                                                        AI_MATKEY_TEXTURE_DIFFUSE(0), &path) != aiReturn_SUCCESS)
        return SNW_OK;
    for (unsigned i = 0; i < scene->mNumTextures; i++) {
        const struct aiTexture *texture = scene->mTextures[i];
        /* With no height, its width is the size of its file. */
        if (texture->mHeight || strcmp(texture->mFilename.data, path.data) != 0)
            continue;
        *out_image = source_find_image(file, texture, false);
        return *out_image ? SNW_OK
                          : source_add_image(file, texture, (snw_image){texture->pcData, texture->mWidth, false},
                                             out_image, error);
    }
    return SNW_OK;
}

static snw_status add_mesh(source *file, const struct aiMesh *mesh, int node, snw_error *error) {
    const struct aiScene *scene = file->document;
    RETURN_IF_FAILED(source_reserve_mesh(file, mesh->mNumVertices, 3 * (size_t)mesh->mNumFaces, error));
    struct aiColor4D tint = {0.8F, 0.8F, 0.8F, 1};
    aiGetMaterialColor(scene->mMaterials[mesh->mMaterialIndex], AI_MATKEY_COLOR_DIFFUSE, &tint);
    uint32_t image = 0;
    RETURN_IF_FAILED(use_image(file, mesh, &image, error));
    tint = image ? (struct aiColor4D){1, 1, 1, 1} : tint;
    snw_skin_vertex *vertices = file->vertices + file->vertex_count;
    for (unsigned i = 0; i < mesh->mNumVertices; i++) {
        struct aiVector3D p = mesh->mVertices[i], n = mesh->mNormals ? mesh->mNormals[i] : (struct aiVector3D){0};
        struct aiVector3D uv = image ? mesh->mTextureCoords[0][i] : (struct aiVector3D){0, 1, 0};
        vertices[i] = (snw_skin_vertex){{p.x, p.y, p.z},
                                        {n.x, n.y, n.z},
                                        .joints = {(uint16_t)file->binding_count},
                                        .uv = {uv.x, 1 - uv.y},
                                        .image = image};
        vertex_set_colour(&vertices[i], (double[]){tint.r, tint.g, tint.b});
    }
    for (unsigned f = 0; f < mesh->mNumFaces; f++)
        for (unsigned k = 0; mesh->mFaces[f].mNumIndices == 3 && k < 3; k++)
            file->indices[file->index_count++] = (uint32_t)file->vertex_count + mesh->mFaces[f].mIndices[k];
    file->vertex_count += mesh->mNumVertices;
    return mesh->mNumBones ? add_weights(file, mesh, vertices, error)
                           : source_add_binding(file, (source_binding){node, -1, AFFINE_IDENTITY}, error);
}

/* Walks the nodes in the order in which they were added. */
static snw_status add_meshes_below(source *file, const struct aiNode *node, int *place, snw_error *error) {
    const struct aiScene *scene = file->document;
    for (unsigned i = 0; i < node->mNumChildren; i++) {
        const struct aiNode *child = node->mChildren[i];
        for (unsigned m = 0; m < child->mNumMeshes; m++)
            RETURN_IF_FAILED(add_mesh(file, scene->mMeshes[child->mMeshes[m]], *place, error));
        ++*place;
        RETURN_IF_FAILED(add_meshes_below(file, child, place, error));
    }
    return SNW_OK;
}

static snw_status add_keys(source *file, const struct aiNodeAnim *channel, key_track shape, double tick_s,
                           snw_error *error) {
    const struct aiVectorKey *vectors = shape.kind == KEY_SCALE ? channel->mScalingKeys : channel->mPositionKeys;
    key_track *track;
    if (!shape.count)
        return SNW_OK;
    RETURN_IF_FAILED(keys_add(file, shape, &track, error));
    for (size_t i = 0; i < shape.count; i++) {
        if (shape.kind == KEY_ROTATION) {
            struct aiQuaternion q = channel->mRotationKeys[i].mValue;
            memcpy(track->values + 4 * i, (float[]){q.x, q.y, q.z, q.w}, 4 * sizeof(float));
        } else {
            memcpy(track->values + 3 * i, (float[]){vectors[i].mValue.x, vectors[i].mValue.y, vectors[i].mValue.z},
                   3 * sizeof(float));
        }
        track->times_s[i] = tick_s * (shape.kind == KEY_ROTATION ? channel->mRotationKeys[i].mTime : vectors[i].mTime);
    }
    return SNW_OK;
}

static snw_status read_keys(source *file, size_t clip, snw_error *error) {
    const struct aiAnimation *animation = ((const struct aiScene *)file->document)->mAnimations[clip];
    double tick_s = animation->mTicksPerSecond > 0 ? 1 / animation->mTicksPerSecond : 1;
    file->declared_rate_hz = animation->mTicksPerSecond;
    for (unsigned i = 0; i < animation->mNumChannels; i++) {
        const struct aiNodeAnim *channel = animation->mChannels[i];
        const size_t counts[] = {channel->mNumPositionKeys, channel->mNumRotationKeys, channel->mNumScalingKeys};
        int node = find_node(file, &channel->mNodeName, NULL);
        for (key_kind kind = KEY_POSITION; node >= 0 && kind <= KEY_SCALE; kind++)
            RETURN_IF_FAILED(
                add_keys(file, channel, (key_track){.node = node, .kind = kind, .count = counts[kind]}, tick_s, error));
    }
    return SNW_OK;
}

static snw_status open_clip(source *file, size_t clip, double rate_hz, bool *out_moves, snw_error *error) {
    keys_drop(file);
    RETURN_IF_FAILED(read_keys(file, clip, error));
    return keys_time(file, rate_hz, out_moves, error);
}

static double declared_unit(const struct aiMetadata *metadata) {
    for (unsigned i = 0; metadata && i < metadata->mNumProperties; i++) {
        const struct aiMetadataEntry *entry = &metadata->mValues[i];
        if (strcmp(metadata->mKeys[i].data, "UnitScaleFactor") == 0 &&
            (entry->mType == AI_FLOAT || entry->mType == AI_DOUBLE))
            return CENTIMETRE_M *
                   (entry->mType == AI_FLOAT ? *(const float *)entry->mData : *(const double *)entry->mData);
    }
    return CENTIMETRE_M;
}

static void close_document(source *file) {
    aiReleaseImport(file->document);
}

snw_status fbx_read(source *file, file_data *data, snw_error *error) {
    file->format = "fbx";
    RETURN_IF_FAILED(check_whole(data, error));
    struct aiPropertyStore *settings = aiCreatePropertyStore();
    /* When Assimp joins a transform's parts itself, it turns post-rotations the wrong way. */
    aiSetImportPropertyInteger(settings, AI_CONFIG_IMPORT_FBX_PRESERVE_PIVOTS, 1);
    aiSetImportPropertyInteger(settings, AI_CONFIG_IMPORT_FBX_READ_TEXTURES, file->keeps_images);
    aiSetImportPropertyInteger(settings, AI_CONFIG_IMPORT_REMOVE_EMPTY_BONES, 0);
    aiSetImportPropertyInteger(settings, AI_CONFIG_IMPORT_NO_SKELETON_MESHES, 1);
    const struct aiScene *scene = aiImportFileFromMemoryWithProperties(
        data->bytes, (unsigned)data->size, aiProcess_Triangulate | aiProcess_JoinIdenticalVertices, "fbx", settings);
    aiReleasePropertyStore(settings);
    if (!scene)
        return error_set(error, SNW_BAD_FILE, "cannot read it as FBX: %.*s", (int)strcspn(aiGetErrorString(), "\n"),
                         aiGetErrorString());
    file->document = (void *)scene;
    file->close_document = close_document;
    file->open_clip = open_clip;
    file->declared_unit_m = declared_unit(scene->mMetaData);
    /* Assimp's own root holds its change of axes. Leaving it out keeps the file's. */
    int place = 0;
    RETURN_IF_FAILED(add_children(file, scene->mRootNode, -1, error));
    RETURN_IF_FAILED(add_meshes_below(file, scene->mRootNode, &place, error));
    for (unsigned i = 0; i < scene->mNumAnimations; i++)
        RETURN_IF_FAILED(source_add_clip(file, scene->mAnimations[i]->mName.data, error));
    return SNW_OK;
}
