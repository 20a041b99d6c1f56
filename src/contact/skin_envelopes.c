/* Draws each part's envelope from its triangles, and measures points against it. */
#include "contact/skin_workshop.h"

#include <string.h>

/* As shares of the stature. */
#define THINNEST_SHARE 0.002
#define RUN_SHARE 0.05
#define LOAD_SLACK_SHARE 0.02
#define LOAD_WEIGHT 0.8f
enum { BODY_CELLS = 20, FINGER_CELLS = 6 };

LANES_INLINE lanes past_core(lanes place, double half_size, double thinnest) {
    lanes core = lanes_of(half_size - thinnest);
    return place - 0.98f * lanes_min(lanes_max(place, -core), core);
}

lanes_vec3 envelope_outward(const envelope *own, const lanes_vec3 *points) {
    snw_vec3 half = own->half_size;
    double thinnest = min_of(half.x, min_of(half.y, half.z));
    return (lanes_vec3){past_core(points->x, half.x, thinnest), past_core(points->y, half.y, thinnest),
                        past_core(points->z, half.z, thinnest)};
}

/* How far each point lies beyond the skin on its ray from the centre, times the cosine between that ray and the normal
 * of the rounded box that fills the bounds. */
lanes envelope_distance(const envelope *own, const lanes_vec3 *points) {
    snw_vec3 half = own->half_size;
    lanes x = points->x * (float)(1 / half.x), y = points->y * (float)(1 / half.y), z = points->z * (float)(1 / half.z);
    lanes_mask on_x = (lanes_abs(x) >= lanes_abs(y)) & (lanes_abs(x) >= lanes_abs(z));
    lanes_mask on_y = lanes_abs(y) >= lanes_abs(z);
    lanes major = lanes_select(on_x, x, lanes_select(on_y, y, z)), size = lanes_abs(major) + 1e-9f;
    lanes face = lanes_select(on_x, lanes_of(0), lanes_select(on_y, lanes_of(2), lanes_of(4))) +
                 lanes_select(major < 0, lanes_of(1), lanes_of(0));
    float cells = (float)own->cells - 1e-3f;
    lanes column = lanes_share(lanes_select(on_x, y, lanes_select(on_y, z, x)) / size / 2 + 0.5f) * cells;
    lanes row = lanes_share(lanes_select(on_x, z, lanes_select(on_y, x, y)) / size / 2 + 0.5f) * cells;
    lanes_mask columns = SIMD_CONVERT(column, lanes_mask), rows = SIMD_CONVERT(row, lanes_mask);
    int width = own->cells + 1;
    lanes_mask firsts = (SIMD_CONVERT(face, lanes_mask) * width + rows) * width + columns;
    narrow_quad cells_of_lanes[LANE_COUNT];
#pragma GCC unroll 8
    for (int lane = 0; lane < LANE_COUNT; lane++) {
        const float *first = own->extents + firsts[lane];
        cells_of_lanes[lane] =
            SIMD_SHUFFLE(*(const narrow_quad *)first, *(const narrow_quad *)(first + width - 2), 0, 1, 6, 7);
    }
    lanes_quat read = lanes_transpose(cells_of_lanes);
    const lanes corners[4] = {read.axis.x, read.axis.y, read.axis.z, read.w};
    column -= SIMD_CONVERT(columns, lanes);
    lanes lower = corners[0] + (corners[1] - corners[0]) * column,
          upper = corners[2] + (corners[3] - corners[2]) * column;
    lanes extent = lower + (upper - lower) * (row - SIMD_CONVERT(rows, lanes));
    lanes_vec3 normal = envelope_outward(own, points);
    return (1 - extent / size) * lanes_dot(*points, normal) / (lanes_sqrt(lanes_dot(normal, normal)) + 1e-12f);
}

ALWAYS_INLINE void widen(snw_vec3 seen, double low[2], double high[2]) {
    const double scale = 1 / seen.x, places[2] = {seen.y * scale, seen.z * scale};
    for (int axis = 0; axis < 2; axis++) {
        low[axis] = min_of(places[axis], low[axis]);
        high[axis] = max_of(places[axis], high[axis]);
    }
}

/* Casts the rays of one face of the cube at a triangle, whose corners are given with that face's axis first. A part's
 * own triangles give the farthest hit. Where there is none, a neighbour's give the nearest, which is stored negated. */
static void draw_on_face(const snw_vec3 corners[3], bool is_own, int cells, float *extents) {
    double low[2] = {1, 1}, high[2] = {-1, -1};
    for (int k = 0; k < 3; k++) {
        snw_vec3 own = corners[k], next = corners[(k + 1) % 3];
        /* An edge that passes behind the centre runs off the face, on the side on which it passes. */
        bool passes = (own.x > 1e-6) != (next.x > 1e-6);
        if (own.x > 1e-6)
            widen(own, low, high);
        if (passes)
            widen(snw_lerp(own, next, (own.x - 1e-6) / (own.x - next.x)), low, high);
    }
    int first[2], last[2];
    for (int axis = 0; axis < 2; axis++) {
        first[axis] = (int)ceil((snw_clamp(low[axis], -1, 2) + 1) * cells / 2 - 1e-6);
        last[axis] = (int)floor((snw_clamp(high[axis], -2, 1) + 1) * cells / 2 + 1e-6);
        if (first[axis] > last[axis])
            return;
    }
    snw_vec3 sides[3] = {snw_cross(corners[1], corners[2]), snw_cross(corners[2], corners[0]),
                         snw_cross(corners[0], corners[1])};
    double volume = snw_dot(sides[0], corners[0]), step = 2.0 / cells;
    for (int row = first[1]; row <= last[1]; row++)
        for (int column = first[0]; column <= last[0]; column++) {
            snw_vec3 ray = snw_v3(1, column * step - 1, row * step - 1);
            double a = snw_dot(sides[0], ray), b = snw_dot(sides[1], ray), c = snw_dot(sides[2], ray), sum = a + b + c;
            float *extent = &extents[row * (cells + 1) + column];
            if (!(sum * volume > 0 && min_of(a * sum, min_of(b * sum, c * sum)) > -1e-6 * sum * sum))
                continue;
            if (is_own || *extent <= 0)
                *extent = (float)(is_own         ? max_of(volume / sum, *extent)
                                  : *extent == 0 ? -volume / sum
                                                 : max_of(-volume / sum, *extent));
        }
}

static void draw_triangle(const envelope *own, const snw_vec3 *vertices, const uint32_t *indices, bool is_own,
                          float *extents) {
    double unit[3][3];
    snw_vec3 scale = {1 / own->half_size.x, 1 / own->half_size.y, 1 / own->half_size.z};
#pragma GCC unroll 3
    for (int k = 0; k < 3; k++) {
        snw_vec3 local = snw_sub(vertices[indices[k]], own->centre);
        unit[k][0] = local.x * scale.x;
        unit[k][1] = local.y * scale.y;
        unit[k][2] = local.z * scale.z;
    }
#pragma GCC unroll 3
    for (int axis = 0; axis < 3; axis++)
        if (min_of(unit[0][axis], min_of(unit[1][axis], unit[2][axis])) > 1.01 ||
            max_of(unit[0][axis], max_of(unit[1][axis], unit[2][axis])) < -1.01)
            return;
#pragma GCC unroll 6
    for (int face = 0; face < 6; face++, extents += (own->cells + 1) * (own->cells + 1)) {
        int axis = face / 2;
        snw_vec3 corners[3];
        unsigned outside = 15;
#pragma GCC unroll 3
        for (int k = 0; k < 3; k++) {
            snw_vec3 p = corners[k] =
                snw_v3(face % 2 ? -unit[k][axis] : unit[k][axis], unit[k][(axis + 1) % 3], unit[k][(axis + 2) % 3]);
            outside &= (unsigned)((p.y > p.x) | (-p.y > p.x) << 1 | (p.z > p.x) << 2 | (-p.z > p.x) << 3);
        }
        if (!outside)
            draw_on_face(corners, is_own, own->cells, extents);
    }
}

static int cells_of(int bone) {
    return bone < SNW_BODY_BONE_COUNT ? BODY_CELLS : FINGER_CELLS;
}

size_t envelope_extent_count(int bone) {
    return 6 * (size_t)((cells_of(bone) + 1) * (cells_of(bone) + 1));
}

/* A limb's skin is open at its joints, where its neighbours' closes it, or else an ellipsoid. */
static void close_openings(int cells, float *extents) {
    for (int i = 0; i < 6 * (cells + 1) * (cells + 1); i++) {
        int column = i % (cells + 1), row = i / (cells + 1) % (cells + 1);
        double ellipsoid = 1 / snw_length(snw_v3(1, 2.0 * column / cells - 1, 2.0 * row / cells - 1));
        if (extents[i] <= 0)
            extents[i] = (float)(extents[i] < 0 ? min_of(-extents[i], ellipsoid) : ellipsoid);
    }
}

static void find_carrier(const workshop *shop, skin_triangle *own) {
    const snw_skin *mesh = &shop->rig->info.skin;
    float most = 0;
    for (int pass = 0; pass < 2; pass++)
        for (uint32_t i = 0; i < 3 * BLOCK_SLOTS; i++) {
            const snw_skin_vertex *vertex = &mesh->vertices[mesh->indices[own->first_index + i / BLOCK_SLOTS]];
            float weight = vertex->weights[i % BLOCK_SLOTS];
            if (weight > most) {
                most = weight;
                own->slot = shop->slots[vertex->joints[i % BLOCK_SLOTS]];
            }
            own->is_blended |= pass && weight > 0 && shop->slots[vertex->joints[i % BLOCK_SLOTS]] != own->slot;
        }
}

/* A mesh lists its triangles in strips or patches, so those that follow each other mostly lie together. */
static void find_runs(skin_triangle *triangles, int count, double longest_m) {
    for (int first = 0, end; first < count; first = end) {
        skin_triangle *own = &triangles[first];
        for (end = first; end < count && end - first < UINT8_MAX && triangles[end].slot == own->slot; end++) {
            const float *centre = triangles[end].centre;
            double apart =
                snw_length(snw_v3(centre[0] - own->centre[0], centre[1] - own->centre[1], centre[2] - own->centre[2]));
            if (apart > longest_m)
                break;
            own->run_radius = (float)max_of(apart + triangles[end].radius, own->run_radius);
        }
        own->run_length = (uint8_t)(end - first > 2 ? end - first : 0);
    }
}

/* Appends the triangles of one bone's envelope. Returns how many it has. */
static int fill_envelope(const workshop *shop, int bone, envelope *out, float *extents, skin_triangle *triangles) {
    const snw_skin *mesh = &shop->rig->info.skin;
    snw_vec3 low = {INFINITY, INFINITY, INFINITY}, high = snw_scale(low, -1);
    int count = 0;
    const uint8_t *bones = shop->triangle_bones, *last = bones + mesh->index_count / 3;
    for (const uint8_t *found = bones; (found = memchr(found, bone, (size_t)(last - found))); found++) {
        uint32_t i = 3 * (uint32_t)(found - bones);
        snw_vec3 centre = VEC3_ZERO;
        double radius = 0;
        for (uint32_t k = 0; k < 3; k++)
            centre = snw_add_scaled(centre, shop->vertices[mesh->indices[i + k]], 1.0 / 3);
        for (uint32_t k = 0; k < 3; k++) {
            snw_vec3 corner = shop->vertices[mesh->indices[i + k]];
            low = vec3_least(low, corner);
            high = vec3_greatest(high, corner);
            radius = max_of(snw_distance(corner, centre), radius);
        }
        triangles[count] =
            (skin_triangle){i, {(float)centre.x, (float)centre.y, (float)centre.z}, .radius = (float)radius};
        find_carrier(shop, &triangles[count++]);
    }
    if (!count)
        return 0;
    find_runs(triangles, count, RUN_SHARE * shop->rig->info.stature_m);
    double least = THINNEST_SHARE * shop->rig->info.stature_m;
    *out = (envelope){snw_lerp(low, high, 0.5),
                      vec3_greatest(snw_scale(snw_sub(high, low), 0.5), snw_v3(least, least, least)),
                      low.y - shop->rig->info.stature_m,
                      high.y + shop->rig->info.stature_m,
                      .slot = bone,
                      .cells = cells_of(bone),
                      .extents = extents};
    for (int i = 0; i < count; i++)
        draw_triangle(out, shop->vertices, mesh->indices + triangles[i].first_index, true, extents);
    bool is_neighbour[NO_BONE + 1] = {0};
    for (int other = SNW_BONE_SPINE; other < SNW_BONE_COUNT; other++) {
        int ends[2] = {envelope_bone_of(other), envelope_bone_of(snw_get_bone_parent(other))};
        while (ends[1] != SNW_BONE_HIPS && !rig_has(shop->rig, ends[1]))
            ends[1] = envelope_bone_of(snw_get_bone_parent(ends[1]));
        for (int end = 0; end < 2; end++)
            is_neighbour[ends[!end]] |= ends[end] == bone && ends[!end] != bone;
    }
    for (uint32_t i = 0; i < mesh->index_count && bone < SNW_BODY_BONE_COUNT; i += 3)
        if (is_neighbour[shop->triangle_bones[i / 3]])
            draw_triangle(out, shop->vertices, mesh->indices + i, false, extents);
    close_openings(out->cells, extents);
    return count;
}

static void find_load(const workshop *shop, envelope *own) {
    double slack = LOAD_SLACK_SHARE * shop->rig->info.stature_m;
    snw_vec3 low = {INFINITY, INFINITY, INFINITY}, high = snw_scale(low, -1);
    for (const probe *point = shop->probes; point < shop->probes + shop->probe_count && point->bone <= own->slot;
         point++) {
        float weight = 0;
        for (int k = 0; k < BLOCK_SLOTS; k++)
            weight += shop->plan.owners[point->slots[k]] == own->slot ? point->weights[k] : 0;
        if (weight < LOAD_WEIGHT || (point->position.y > own->low_y - slack && point->position.y < own->high_y + slack))
            continue;
        low = vec3_least(low, point->position);
        high = vec3_greatest(high, point->position);
    }
    if (low.y > high.y)
        return;
    own->load_centre = snw_sub(snw_lerp(low, high, 0.5), own->centre);
    own->load_half_size = snw_add(snw_scale(snw_sub(high, low), 0.5), snw_v3(slack, slack, slack));
}

/* Returns how many envelopes the trunk then has. */
static int share_trunk(const workshop *shop, envelope *envelopes) {
    const snw_rig *rig = shop->rig;
    int count = 1;
    for (int bone = SNW_BONE_SPINE; bone <= SNW_BONE_UPPER_CHEST; bone++) {
        if (!rig_has(rig, bone))
            continue;
        envelopes[count] = envelopes[count - 1];
        envelopes[count].slot = bone;
        envelopes[count].low_y = envelopes[count - 1].high_y = rig->bones[bone].position_m.y;
        count++;
    }
    for (int i = 0; i < count; i++)
        find_load(shop, &envelopes[i]);
    return count;
}

void envelopes_fill(const workshop *shop, skin_shape *skin, envelope *envelopes, float *extents,
                    skin_triangle *triangles) {
    for (int owner = 0; owner < SNW_BODY_BONE_COUNT; owner++) {
        skin_part *part = &skin->parts[owner];
        part->envelopes = envelopes;
        part->triangles = triangles;
        for (int bone = owner; bone < SNW_BONE_COUNT; bone++) {
            int count = body_bone_of(bone) == owner && envelope_bone_of(bone) == bone && rig_has(shop->rig, bone)
                            ? fill_envelope(shop, bone, envelopes, extents, triangles)
                            : 0;
            int added = !count ? 0 : bone == SNW_BONE_HIPS ? share_trunk(shop, envelopes) : 1;
            envelopes += added;
            part->envelope_count += added;
            triangles += count;
            part->triangle_count += count;
            extents += count ? envelope_extent_count(bone) : 0;
        }
    }
}
