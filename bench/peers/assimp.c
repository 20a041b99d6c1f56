#include "peers/assimp.h"

#include <assimp/cimport.h>
#include <assimp/config.h>
#include <assimp/postprocess.h>

bool assimp_import_fbx(const char *bytes, size_t size) {
    struct aiPropertyStore *settings = aiCreatePropertyStore();
    /* It is spared all that Sinew does not read either. */
    aiSetImportPropertyInteger(settings, AI_CONFIG_IMPORT_FBX_READ_TEXTURES, 0);
    aiSetImportPropertyInteger(settings, AI_CONFIG_IMPORT_FBX_READ_CAMERAS, 0);
    aiSetImportPropertyInteger(settings, AI_CONFIG_IMPORT_FBX_READ_LIGHTS, 0);
    aiSetImportPropertyInteger(settings, AI_CONFIG_IMPORT_NO_SKELETON_MESHES, 1);
    const struct aiScene *scene = aiImportFileFromMemoryWithProperties(
        bytes, (unsigned)size, aiProcess_Triangulate | aiProcess_JoinIdenticalVertices, "fbx", settings);
    aiReleasePropertyStore(settings);
    aiReleaseImport(scene);
    return scene != NULL;
}
