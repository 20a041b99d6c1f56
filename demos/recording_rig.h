/* A rig as one line of a recording: all that the player's body is made from. docs/formats.md has the format. */
#ifndef SINEW_SCENES_RECORDING_RIG_H
#define SINEW_SCENES_RECORDING_RIG_H

#include "sinew/rig.h"

#include <stdio.h>

struct json_t;

/* The very rig that reading `rig`'s line back would give. */
snw_status recording_copy_rig(const snw_rig *rig, snw_rig **out_copy, snw_error *error);
void recording_write_rig(FILE *file, const snw_rig *rig);
/* From the value of the line's "rig". NULL, or the cause of a fault, which may lie in `scratch`. */
const char *recording_read_rig(struct json_t *value, snw_rig **out_rig, snw_error *scratch);

#endif
