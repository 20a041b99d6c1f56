/* Choosing how a body gets a joint that can carry root motion. */
#include "base/def.h"
#include "io/asset.h"
#include "sinew/edit.h"

#include <string.h>
#include <strings.h>

static double rest_height_m(const snw_rig_info *rig, int32_t joint) {
    snw_pose rest = snw_pose_identity();
    for (; joint >= 0; joint = rig->joints[joint].parent)
        rest = snw_pose_mul(rig->joints[joint].rest, rest);
    return rest.position.y;
}

static snw_status load_again_with_root(const char *path, snw_load_def def, snw_asset **asset, snw_error *error) {
    snw_log log = def.log;
    def.adds_root = true;
    def.log = (snw_log){0};
    snw_destroy_asset(*asset);
    RETURN_IF_FAILED(snw_load_rig(path, &def, asset, error));
    log_write(&log, SNW_LOG_WARNING,
              "%s: it has no root joint on the ground, so the result has one more joint. Import the result as the "
              "model, too",
              path);
    return SNW_OK;
}

/* A body with no root on the ground gains one, unless its author named a joint so. */
static snw_status provide_root(const char *path, const snw_load_def *def, snw_asset **asset, snw_rig **out_rooted_rig,
                               snw_error *error) {
    const snw_rig *body = (*asset)->rig;
    const snw_rig_info *rig = snw_get_rig_info(body);
    int32_t root = snw_find_root_joint(body);
    if (root >= 0 && rest_height_m(rig, root) <= rig->pelvis_height_m / 2)
        return SNW_OK;
    const char *name = root < 0 ? "" : rig->joints[root].name, *colon = strrchr(name, ':');
    if ((*asset)->file.document && strncasecmp(colon ? colon + 1 : name, "root", 4) != 0)
        return load_again_with_root(path, *def, asset, error);
    if (root < 0)
        return snw_create_rooted_rig(body, out_rooted_rig, error);
    log_write(&def->log, SNW_LOG_WARNING,
              "%s: the root motion is on \"%s\", which rests %.2f m up and stays at that height. For a root on the "
              "ground, open the body in Blender or Maya, add a bone named root at the origin as the parent of its top "
              "bone, and export it again",
              path, name, rest_height_m(rig, root));
    return SNW_OK;
}

snw_status snw_load_rooted_rig(const char *path, const snw_load_def *given, snw_asset **out_asset,
                               snw_rig **out_rooted_rig, snw_error *error) {
    if (!out_asset || !out_rooted_rig)
        return error_set(error, SNW_BAD_ARGUMENT, "out_asset or out_rooted_rig is NULL");
    *out_asset = NULL;
    *out_rooted_rig = NULL;
    snw_load_def def;
    snw_init_load_def(&def, sizeof def);
    if (given)
        RETURN_IF_FAILED(def_read(&def, sizeof def, given, "load_def", error));
    RETURN_IF_FAILED(snw_load_rig(path, &def, out_asset, error));
    snw_status status = provide_root(path, &def, out_asset, out_rooted_rig, error);
    if (status != SNW_OK) {
        snw_destroy_asset(*out_asset);
        *out_asset = NULL;
    }
    return status;
}
