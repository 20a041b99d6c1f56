#include "io/scene_reader.h"

snw_status scene_read_gltf(scene_reader *reader, const char *path, level_mesh **out_meshes, size_t *out_count) {
    *out_meshes = NULL;
    *out_count = 0;
    return error_set(reader->error, SNW_UNSUPPORTED, "%s: this build reads no glTF", path);
}
