/* A libFuzzer target: any bytes as a take or a body, and whatever loads is written again. See tools/fuzz. */
#include "io/fbx/fbx.h"
#include "io/save.h"

#include <stdlib.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);

/* A file may honestly ask for more memory than a fuzzer has. */
static void *allocate(void *context, size_t size) {
    (void)context;
    return size < (size_t)16 << 20 ? malloc(size) : NULL;
}

static void release(void *context, void *memory) {
    (void)context;
    free(memory);
}

static bool serve_nothing(void *context, const char *path, const void **out_bytes, size_t *out_size) {
    (void)context, (void)path, (void)out_bytes, (void)out_size;
    return false;
}

/* A body is given one frame of its rest pose. */
static void write_again(const snw_asset *asset, size_t choice) {
    static const char *const paths[] = {"again.bvh", "again.glb", "again.vrma", "again.fbx"};
    const char *path = paths[choice % COUNT_OF(paths)];
    snw_clip_def rest;
    snw_clip *made = NULL;
    snw_init_clip_def(&rest, sizeof rest);
    rest.rig = asset->rig;
    rest.frame_count = 1;
    if (!asset->clip && snw_create_clip(&rest, &made, NULL) != SNW_OK)
        return;
    const snw_clip *clip = made ? made : asset->clip;
    snw_output *output;
    if (snw_open_memory_output(path, &output, NULL) == SNW_OK)
        snw_write_clip(clip, asset, NULL, output, NULL);
    snw_discard_output(output);
    snw_destroy_clip(made);
}

/* Few mutants are still humanoids, so every take of an FBX is posed here. What is written of it must read again. */
static void exercise_fbx(fbx_text file, const snw_allocator *allocator) {
    fbx_scene scene;
    if (fbx_open_scene(&scene, file, allocator, NULL) == SNW_OK) {
        for (size_t i = 0, takes = 0; i < scene.object_count && takes < 4; i++) {
            fbx_take take = {0};
            takes += scene.objects[i].kind == FBX_STACK;
            if (scene.objects[i].kind == FBX_STACK && fbx_open_take(&scene, &scene.objects[i], &take, NULL) == SNW_OK)
                for (int step = -1; step < 4; step++)
                    fbx_pose_take(&scene, &take, 0.37 * step * abs(step));
            fbx_close_take(&scene, &take);
        }
        snw_output *output;
        snw_status status = snw_open_memory_output("again.fbx", &output, NULL);
        if (status == SNW_OK)
            status = fbx_write_document(&scene.document, output, NULL);
        size_t size;
        const char *text = snw_get_output_bytes(output, &size);
        fbx_document again = {0};
        if (status == SNW_OK && fbx_parse(&again, (fbx_text){text, size}, NULL, NULL) != SNW_OK)
            abort();
        fbx_close_document(&again);
        snw_discard_output(output);
    }
    fbx_close_document(&scene.document);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    file_data data = {calloc(size + 1, 1), size};
    memcpy(data.bytes, bytes, size);
    snw_load_def def;
    snw_init_load_def(&def, sizeof def);
    def.keeps_images = true;
    def.allocator = (snw_allocator){allocate, release, NULL};
    exercise_fbx((fbx_text){data.bytes, size}, &def.allocator);
    snw_asset *asset = NULL;
    snw_error error = {0};
    def.bytes = data.bytes;
    def.size = size;
    def.files.read = serve_nothing;
    def.adds_root = size % 5 == 0;
    if ((size % 8 ? snw_load_take : snw_load_rig)("fuzzed", &def, &asset, &error) != SNW_OK &&
        !strstr(error.message, "fuzzed"))
        abort();
    if (asset && (!asset->clip || snw_get_clip_info(asset->clip)->frame_count < 100))
        write_again(asset, size / 8);
    snw_destroy_asset(asset);
    free(data.bytes);
    return 0;
}
