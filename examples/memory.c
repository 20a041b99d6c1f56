/* Converts a take with no file at all, as a game or a web page would: the bytes come from memory and go to memory. */
#include <sinew/io.h>

#include <stdio.h>
#include <string.h>

typedef struct archive {
    const char *path;
    const void *bytes;
    size_t size;
} archive;

static bool read_archive(void *context, const char *path, const void **out_bytes, size_t *out_size) {
    const archive *held = context;
    *out_bytes = held->bytes;
    *out_size = held->size;
    return strcmp(path, held->path) == 0;
}

static bool show_progress(void *context, const char *task, double share) {
    (void)context;
    fprintf(stderr, "\r%s %3.0f%%", task, 100 * share);
    return true;
}

static snw_status convert(archive *held, snw_error *error) {
    snw_load_def def;
    snw_init_load_def(&def, sizeof def);
    def.files = (snw_files){read_archive, held};
    def.progress.report = show_progress;
    snw_asset *take = NULL;
    snw_output *output = NULL;
    snw_status status = snw_load_take("res://pose.bvh", &def, &take, error);
    if (status == SNW_OK)
        status = snw_open_memory_output("pose.glb", &output, error);
    if (status == SNW_OK)
        status = snw_write_clip(snw_get_asset_info(take)->clip, take, "pose", output, error);
    size_t size;
    if (status == SNW_OK && snw_get_output_bytes(output, &size))
        printf("\npose.glb has %zu bytes\n", size);
    snw_discard_output(output);
    snw_destroy_asset(take);
    return status;
}

/* The archive's one file is a mannequin that stands for a second. */
int main(void) {
    snw_error error;
    snw_rig *rig = NULL;
    snw_clip *clip = NULL;
    snw_output *bvh = NULL;
    bool done = snw_create_mannequin("adult", 0, NULL, &rig, &error) == SNW_OK;
    snw_clip_def def;
    snw_init_clip_def(&def, sizeof def);
    def.rig = rig;
    def.frame_count = 30;
    done = done && snw_create_clip(&def, &clip, &error) == SNW_OK &&
           snw_open_memory_output("pose.bvh", &bvh, &error) == SNW_OK &&
           snw_write_clip(clip, NULL, NULL, bvh, &error) == SNW_OK;
    archive held = {.path = "res://pose.bvh"};
    held.bytes = snw_get_output_bytes(bvh, &held.size);
    done = done && convert(&held, &error) == SNW_OK;
    if (!done)
        fprintf(stderr, "%s\n", error.message);
    snw_discard_output(bvh);
    snw_destroy_clip(clip);
    snw_destroy_rig(rig);
    return !done;
}
