/* The clip writers. The def's body is NULL, or an asset that was read from a file. `meter` may be NULL, and a writer
 * that is cancelled may return any status. */
#ifndef SINEW_IO_SAVE_H
#define SINEW_IO_SAVE_H

#include "io/asset.h"

snw_status bvh_write(const snw_save_def *def, snw_output *output, progress *meter, snw_error *error);
snw_status gltf_write(const snw_save_def *def, snw_output *output, progress *meter, snw_error *error);
snw_status fbx_write(const snw_save_def *def, snw_output *output, progress *meter, snw_error *error);

/* The body's own file, with a new joint at the origin above the joint `top`, which has no parent. */
snw_status gltf_write_rooted(const snw_asset *body, int top, const char *name, snw_output *output, snw_error *error);
snw_status fbx_write_rooted(const snw_asset *body, int top, const char *name, snw_output *output, snw_error *error);

/* Never NULL or empty. */
const char *save_clip_name(const snw_save_def *def, int32_t clip);

/* Whether the asset holds a glTF document. */
bool asset_is_gltf(const snw_asset *asset);

#endif
