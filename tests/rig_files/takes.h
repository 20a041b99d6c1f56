/* Small takes made in code, and ways to compare what is read back. */
#ifndef SINEW_TESTS_TAKES_H
#define SINEW_TESTS_TAKES_H

#include "sinew/io.h"
#include "support/support.h"

typedef struct walk {
    int frames;       /* at 30 a second */
    double speed_m_s; /* of the ground under the planted foot */
    bool in_place, opens_in_t_pose;
    double floor_m, floor_slope_m_s;
} walk;

/* A stiff-legged walk toward -Z, whose planted foot stands still. */
snw_clip *make_walk(const snw_rig *rig, walk plan);
/* Writes the adult mannequin's walk to a scratch file. */
test_path write_walk(const char *name, walk plan);
snw_asset *load_take(const char *path, const snw_load_def *def);
/* The farthest that any body bone of one clip lies from the other's. */
double clip_distance(const snw_clip *a, const snw_clip *b);
/* With the floor at 0 and nothing else corrected, so that the motion is the file's. */
snw_load_def plain_def(void);
test_path write_scratch_bytes(const char *name, const void *bytes, size_t size);
/* A copy of `text`, which is freed, with every `from` replaced. */
char *replace_all(char *text, const char *from, const char *to);

#endif
