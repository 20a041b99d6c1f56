/* Clips that are tracks of keys, each of one node's position, rotation or scale, as in glTF. */
#ifndef SINEW_IO_KEYS_H
#define SINEW_IO_KEYS_H

#include "io/source.h"

typedef enum key_kind { KEY_POSITION, KEY_ROTATION, KEY_SCALE } key_kind;
typedef enum key_blend { BLEND_LINEAR, BLEND_STEP, BLEND_CUBIC } key_blend;

typedef struct key_track {
    int node;
    key_kind kind;
    key_blend blend;
    size_t count;
    double *times_s;
    float *values; /* 3 or 4 a key; cubic keys have a tangent before and after */
} key_track;

/* For a reader's open_clip: it drops the old tracks, adds the clip's, and then times them. */
void keys_drop(source *file);
/* Allocates the track's arrays, for the caller to fill. */
snw_status keys_add(source *file, key_track shape, key_track **out, snw_error *error);
snw_status keys_time(source *file, double rate_hz, bool *out_moves, snw_error *error);
/* The frame rate that the times of a clip's densest track suggest, or else the file's own. There is at least one. */
snw_status keys_find_rate(const source *file, const double *times_s, size_t count, double *out_rate_hz,
                          snw_error *error);

/* For tracks that were only added. The first gives the time of a node's last key, or minus infinity where it has none.
 * The second changes the parts of a transform that have a track; of two tracks for one part, the first counts. */
double keys_end_of(const source *file, int node);
void keys_pose_node(const source *file, int node, double time_s, scaled_pose *transform);

#endif
