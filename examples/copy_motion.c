/* Copies a take's rotations onto a body, with no regard to contacts: the humanoid model and the files alone. */
#include <sinew/io.h>
#include <sinew/math.h>

static snw_status copy_motion(const snw_clip *take, const snw_asset *body, const char *path, snw_error *error) {
    const snw_clip_info *source = snw_get_clip_info(take);
    snw_clip_def def;
    snw_init_clip_def(&def, sizeof def);
    def.rig = snw_get_asset_info(body)->rig;
    def.frame_count = source->frame_count;
    def.frame_rate_hz = source->frame_rate_hz;
    snw_clip *result;
    snw_status status = snw_create_clip(&def, &result, error);
    double scale = snw_get_rig_info(def.rig)->pelvis_height_m / snw_get_rig_info(source->rig)->pelvis_height_m;
    for (int frame = 0; status == SNW_OK && frame < def.frame_count; frame++) {
        snw_body_pose pose;
        snw_get_clip_pose(take, frame, &pose, NULL);
        snw_adapt_body_pose(def.rig, &pose);
        pose.pelvis_m = snw_scale(pose.pelvis_m, scale);
        snw_set_clip_pose(result, frame, &pose);
    }
    if (status == SNW_OK)
        status = snw_save_clip(result, body, "copy", path, error);
    snw_destroy_clip(result);
    return status;
}

int main(int argc, char **argv) {
    snw_asset *take = NULL, *body = NULL;
    snw_error error = {SNW_BAD_ARGUMENT, "Usage: copy_motion TAKE BODY OUT.glb"};
    bool done = argc == 4 && snw_load_take(argv[1], NULL, &take, &error) == SNW_OK &&
                snw_load_rig(argv[2], NULL, &body, &error) == SNW_OK &&
                copy_motion(snw_get_asset_info(take)->clip, body, argv[3], &error) == SNW_OK;
    if (!done)
        fprintf(stderr, "%s\n", error.message);
    snw_destroy_asset(take);
    snw_destroy_asset(body);
    return done ? 0 : 2;
}
