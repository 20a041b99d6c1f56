/* Axis-aligned bounds. */
#ifndef SINEW_WORLD_BOX_H
#define SINEW_WORLD_BOX_H

#include "base/geometry.h"

typedef struct box {
    snw_vec3 min, max;
} box;

#define BOX_EMPTY ((box){{INFINITY, INFINITY, INFINITY}, {-INFINITY, -INFINITY, -INFINITY}})

static inline bool box_is_empty(box b) {
    return !(b.min.x <= b.max.x);
}
static inline box box_include(box b, snw_vec3 p) {
    return (box){{min_of(p.x, b.min.x), min_of(p.y, b.min.y), min_of(p.z, b.min.z)},
                 {max_of(p.x, b.max.x), max_of(p.y, b.max.y), max_of(p.z, b.max.z)}};
}
static inline box box_join(box a, box b) {
    return box_is_empty(b) ? a : box_include(box_include(a, b.min), b.max);
}
static inline box box_around(snw_vec3 centre, snw_vec3 size) {
    return (box){snw_add_scaled(centre, size, -0.5), snw_add_scaled(centre, size, 0.5)};
}
static inline box box_grow(box b, double margin) {
    snw_vec3 all = {margin, margin, margin};
    return (box){snw_sub(b.min, all), snw_add(b.max, all)};
}
static inline snw_vec3 box_size(box b) {
    return snw_sub(b.max, b.min);
}
static inline snw_vec3 box_centre(box b) {
    return snw_lerp(b.min, b.max, 0.5);
}
/* `index` is below 8; its bits choose max over min for X, Y and Z. */
static inline snw_vec3 box_corner(box b, unsigned index) {
    return snw_v3(index & 1 ? b.max.x : b.min.x, index & 2 ? b.max.y : b.min.y, index & 4 ? b.max.z : b.min.z);
}
static inline bool box_overlaps(box a, box b) {
    return a.min.x <= b.max.x && b.min.x <= a.max.x && a.min.y <= b.max.y && b.min.y <= a.max.y && a.min.z <= b.max.z &&
           b.min.z <= a.max.z;
}
static inline box box_transform(snw_pose pose, box b) {
    box moved = BOX_EMPTY;
    for (unsigned corner = 0; corner < 8; corner++)
        moved = box_include(moved, snw_transform(pose, box_corner(b, corner)));
    return moved;
}

#endif
