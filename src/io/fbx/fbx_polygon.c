/* Cutting polygons into triangles, by clipping ears. */
#include "io/fbx/fbx.h"

/* The work grows with the cube of the corners, so a larger polygon is cut as if it were convex. */
enum { MOST_CORNERS = 64 };

/* Positive where the three turn anticlockwise about `normal`. */
static double turn(snw_vec3 a, snw_vec3 b, snw_vec3 c, snw_vec3 normal) {
    return snw_dot(snw_cross(snw_sub(b, a), snw_sub(c, a)), normal);
}

static bool is_ear(const snw_vec3 *corners, const uint32_t *left, size_t count, size_t tip, snw_vec3 normal) {
    snw_vec3 a = corners[left[tip - 1]], b = corners[left[tip]], c = corners[left[(tip + 1) % count]];
    bool is_clear = turn(a, b, c, normal) > 0;
    for (size_t i = 2; is_clear && i + 1 < count; i++) {
        snw_vec3 other = corners[left[(tip + i) % count]];
        is_clear = turn(a, b, other, normal) <= 0 || turn(b, c, other, normal) <= 0 || turn(c, a, other, normal) < 0;
    }
    return is_clear;
}

void fbx_triangulate(const snw_vec3 *corners, size_t count, uint32_t *out) {
    if (count == 3 || count > MOST_CORNERS) {
        for (uint32_t i = 1; i + 1 < count; i++, out += 3)
            memcpy(out, (uint32_t[]){0, i, i + 1}, 3 * sizeof *out);
        return;
    }
    uint32_t left[MOST_CORNERS];
    snw_vec3 normal = VEC3_ZERO;
    for (uint32_t i = 0; i < count; i++) {
        left[i] = i;
        normal = snw_add(normal, snw_cross(snw_sub(corners[i], *corners), snw_sub(corners[(i + 1) % count], *corners)));
    }
    for (; count >= 3; count--, out += 3) {
        size_t tip = 1;
        while (count > 3 && tip < count && !is_ear(corners, left, count, tip, normal))
            tip++;
        tip = tip < count ? tip : 1;
        memcpy(out, (uint32_t[]){left[tip - 1], left[tip], left[(tip + 1) % count]}, 3 * sizeof *out);
        memmove(left + tip, left + tip + 1, (count - tip - 1) * sizeof *left);
    }
}
