/* A mesh may be several shells within each other, with holes and capes, so the side of the nearest triangle does not
 * say whether a point is inside the body. A ray from the point does: it leaves more shells than it enters. */
#include "contact/skin_triangles.h"

/* A blended triangle may lie this share of its part's thickness from where its heaviest joint would take it. */
#define BLENDED_SHARE 0.2
/* Triangles are looked for this far off at first. */
#define NEAR_M 0.012
/* The cosine within which a point lies squarely behind a triangle, rather than past the open rim of a part. */
#define BEHIND_COSINE 0.7f
#define ENVELOPE_ERROR_M 0.005
#define FLAT_COSINE 0.97
#define FINEST_M 0.006

/* Eight suspects, and what the triangles so far make of them. */
typedef struct suspect_batch {
    lanes_vec3 points, rays; /* a ray is a unit vector */
    lanes ray_lengths;
    lanes squares, heights;        /* of the distance to the nearest triangle; and how far above that they lie */
    lanes hits, exits, last_exits; /* the second is less the entries, and the third is a distance along the ray */
} suspect_batch;

ALWAYS_INLINE snw_vec3 carry(skin_pose *pose, int slot, snw_vec3 p) {
    skin_transform *by = skin_matrix(pose, slot);
    double out[3];
    for (int row = 0; row < 3; row++)
        out[row] = (*by)[row][0] * p.x + (*by)[row][1] * p.y + (*by)[row][2] * p.z + (*by)[row][3];
    return snw_v3(out[0], out[1], out[2]);
}

static snw_vec3 place_vertex(skin_pose *pose, uint32_t index) {
    const snw_skin_vertex *vertex = &pose->skin->mesh->vertices[index];
    snw_vec3 sum = VEC3_ZERO;
    for (int k = 0; k < BLOCK_SLOTS; k++)
        if (vertex->weights[k] > 0)
            sum = snw_add_scaled(sum, carry(pose, pose->skin->slots[vertex->joints[k]], pose->skin->vertices[index]),
                                 vertex->weights[k]);
    return sum;
}

static void meet_triangle(suspect_batch *batch, const snw_vec3 corners[3]) {
    snw_vec3 normal = triangle_normal(corners);
    lanes_vec3 up = lanes_vec3_of(normal);
    lanes height = lanes_dot(lanes_sub(batch->points, lanes_vec3_of(corners[0])), up), zero = lanes_of(0);
    lanes rise = lanes_dot(batch->rays, up), along_ray = -height / rise, square = lanes_of(INFINITY);
    lanes_mask over = zero < 1, hit = (along_ray > 0) & (along_ray < batch->ray_lengths);
    for (int k = 0; k < 3; k++) {
        snw_vec3 side = snw_sub(corners[(k + 1) % 3], corners[k]);
        lanes_vec3 edge = lanes_vec3_of(side), inward = lanes_vec3_of(snw_cross(normal, side));
        lanes_vec3 apart = lanes_sub(batch->points, lanes_vec3_of(corners[k]));
        lanes within = lanes_dot(apart, inward);
        over &= within > 0;
        hit &= within + along_ray * lanes_dot(batch->rays, inward) > 0;
        apart = lanes_add_scaled(apart, edge, -lanes_share(lanes_dot(apart, edge) / lanes_dot(edge, edge)));
        square = lanes_min(lanes_dot(apart, apart), square);
    }
    square = lanes_select(over, height * height, square);
    batch->heights = lanes_select(square < batch->squares, height, batch->heights);
    batch->squares = lanes_min(square, batch->squares);
    batch->hits += lanes_select(hit, lanes_of(1), zero);
    batch->exits += lanes_select(hit, lanes_select(rise > 0, lanes_of(1), lanes_of(-1)), zero);
    batch->last_exits = lanes_max(lanes_select(hit, along_ray, zero), batch->last_exits);
}

/* A bit for each batch with a point or a ray that may reach a sphere about the triangle's centre. */
ALWAYS_INLINE unsigned find_near(skin_pose *pose, const suspect_batch *batches, int count, const skin_triangle *own,
                                 float radius, float reach) {
    lanes_vec3 centre = lanes_vec3_of(carry(pose, own->slot, snw_v3(own->centre[0], own->centre[1], own->centre[2])));
    unsigned near = 0;
    for (int i = 0; i < count; i++) {
        lanes_vec3 apart = lanes_sub(batches[i].points, centre);
        lanes most = lanes_max(batches[i].ray_lengths, lanes_of(reach)) + radius;
        near |= (unsigned)(lanes_where(lanes_dot(apart, apart) < most * most) != 0) << i;
    }
    return near;
}

static void meet_part(skin_pose *pose, const skin_part *part, suspect_batch *batches, int count, float reach) {
    snw_vec3 half = part->envelopes->half_size;
    float slack = (float)(BLENDED_SHARE * min_of(half.x, min_of(half.y, half.z)));
    for (const skin_triangle *own = part->triangles; own < part->triangles + part->triangle_count; own++) {
        if (own->run_length && !find_near(pose, batches, count, own, own->run_radius + slack, reach)) {
            own += own->run_length - 1;
            continue;
        }
        unsigned near = find_near(pose, batches, count, own, own->radius + (own->is_blended ? slack : 0), reach);
        snw_vec3 corners[3];
        for (uint32_t k = 0; k < 3 && near; k++)
            corners[k] = place_vertex(pose, pose->skin->mesh->indices[own->first_index + k]);
        for (; near; near &= near - 1)
            meet_triangle(&batches[__builtin_ctz(near)], corners);
    }
}

static double gap_of(const suspect_batch *batch, int lane, double by_envelope) {
    double distance = sqrt((double)batch->squares[lane]), depth = max_of(-by_envelope, 0);
    /* The nearest triangle may be an inner shell's. */
    if (batch->exits[lane] > 0)
        return -max_of(distance, min_of(depth, batch->last_exits[lane]));
    /* A ray that hits nothing may have left through the opening at a joint. */
    if (by_envelope < ENVELOPE_ERROR_M && batch->hits[lane] == 0 && batch->heights[lane] < -BEHIND_COSINE * distance)
        return -min_of(distance, depth + ENVELOPE_ERROR_M);
    return distance;
}

static double find_gap(skin_pose *pose, const skin_part *part, const skin_suspects *suspects, double reach) {
    suspect_batch batches[MOST_SUSPECTS / LANE_COUNT];
    int count = (suspects->count + LANE_COUNT - 1) / LANE_COUNT;
    for (int i = 0; i < count * LANE_COUNT; i++) {
        suspect_batch *batch = &batches[i / LANE_COUNT];
        int own = i < suspects->count ? i : suspects->count - 1, lane = i % LANE_COUNT;
        if (!lane)
            *batch = (suspect_batch){.squares = lanes_of(INFINITY)};
        set_lane(&batch->points, lane, snw_sub(suspects->points[own], pose->origin));
        set_lane(&batch->rays, lane, suspects->outward[own]);
        batch->ray_lengths[lane] = (float)(2 * max_of(-suspects->distances[own], 0) + NEAR_M);
    }
    meet_part(pose, part, batches, count, (float)reach);
    double least = INFINITY;
    for (int i = 0; i < suspects->count; i++)
        least = min_of(gap_of(&batches[i / LANE_COUNT], i % LANE_COUNT, suspects->distances[i]), least);
    return least;
}

double skin_gap_to_triangles(skin_pose *pose, snw_bone obstacle, const skin_suspects *suspects, double within) {
    const skin_part *part = &pose->skin->parts[obstacle];
    double reach = INFINITY;
    for (int i = 0; i < suspects->count; i++)
        reach = min_of(max_of(suspects->distances[i], 0), reach);
    double gap = find_gap(pose, part, suspects, reach + NEAR_M);
    if (gap > reach + NEAR_M && within > reach + NEAR_M)
        gap = find_gap(pose, part, suspects, min_of(gap, within));
    return min_of(gap, within);
}

/* Where a prop's normals at the corners differ, one of its edges may lie between them. */
static double refine_triangle(const surface *solid, const surface_gap corners[3], double least) {
    double longest = 0, agreement = 1, nearest = INFINITY;
    int apex = 0;
    for (int k = 0; k < 3; k++) {
        double across = snw_distance(corners[(k + 1) % 3].point, corners[(k + 2) % 3].point);
        apex = across > longest ? k : apex;
        longest = max_of(across, longest);
        agreement = min_of(snw_dot(corners[k].normal, corners[(k + 1) % 3].normal), agreement);
        nearest = min_of(corners[k].distance, nearest);
    }
    if (agreement > FLAT_COSINE || !(longest > FINEST_M) || nearest - longest / 2 >= least)
        return min_of(nearest, least);
    surface_gap middle =
        surface_gap_to_point(solid, snw_lerp(corners[(apex + 1) % 3].point, corners[(apex + 2) % 3].point, 0.5));
    for (int k = 1; k < 3; k++)
        least = refine_triangle(solid, (const surface_gap[]){corners[apex], corners[(apex + k) % 3], middle}, least);
    return least;
}

double skin_gap_to_edges(skin_pose *pose, snw_bone bone, const surface *solid, double within) {
    const skin_part *part = &pose->skin->parts[skin_obstacle_of(bone)];
    surface_gap last = {.distance = -INFINITY};
    for (const skin_triangle *own = part->triangles; own < part->triangles + part->triangle_count; own++) {
        if (skin_obstacle_of(bone) == SNW_BONE_HIPS && pose->skin->owners[own->slot] != bone)
            continue;
        snw_vec3 half = part->envelopes->half_size;
        snw_vec3 centre =
            snw_add(pose->origin, carry(pose, own->slot, snw_v3(own->centre[0], own->centre[1], own->centre[2])));
        double reach =
            within + own->radius + (own->is_blended ? BLENDED_SHARE * min_of(half.x, min_of(half.y, half.z)) : 0);
        if (last.distance - snw_distance(centre, last.point) > reach ||
            (last = surface_gap_to_point(solid, centre)).distance > reach)
            continue;
        surface_gap corners[3];
        for (uint32_t k = 0; k < 3; k++)
            corners[k] = surface_gap_to_point(
                solid, snw_add(pose->origin, place_vertex(pose, pose->skin->mesh->indices[own->first_index + k])));
        within = refine_triangle(solid, corners, within);
    }
    return within;
}
