/* A libFuzzer target: any bytes as a take or a body, and whatever loads is written again. See tools/fuzz. */
#include "io/save.h"

#include <stdlib.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);

/* FBX is parsed by Assimp, which is not the subject here. */
snw_status fbx_read(source *file, file_data *data, snw_error *error) {
    (void)file, (void)data;
    return error_set(error, SNW_UNSUPPORTED, "FBX is left out");
}

/* A file may honestly ask for more memory than a fuzzer has. */
static void *allocate(void *context, size_t size) {
    (void)context;
    return size < (size_t)16 << 20 ? malloc(size) : NULL;
}

static void release(void *context, void *memory) {
    (void)context;
    free(memory);
}

static void write_again(const snw_asset *asset, bool as_bvh) {
    char *text = NULL;
    size_t size = 0;
    FILE *stream = open_memstream(&text, &size);
    if (as_bvh)
        bvh_write(asset->clip, asset, stream, NULL);
    else
        gltf_write(asset->clip, asset, "again", "absent/again.glb", stream, NULL);
    fclose(stream);
    free(text);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    file_data data = {calloc(size + 1, 1), size};
    memcpy(data.bytes, bytes, size);
    snw_load_def def;
    snw_init_load_def(&def, sizeof def);
    def.keeps_images = true;
    def.allocator = (snw_allocator){allocate, release, NULL};
    snw_asset *asset = NULL;
    snw_error error = {0};
    /* The folder does not exist, so a link in the file leads nowhere. */
    if (asset_from_bytes("absent/fuzzed", data, &def, size % 8 != 0, &asset, &error) != SNW_OK &&
        !strstr(error.message, "fuzzed"))
        abort();
    if (asset && asset->clip && snw_get_clip_info(asset->clip)->frame_count < 100)
        write_again(asset, size & 1);
    snw_destroy_asset(asset);
    return 0;
}
