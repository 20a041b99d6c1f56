/* Casts and overlaps: their input is checked and clamped here. */
#include "world/state.h"

static const double GROUND_PROBE_RISE_M = 0.1;

static bool in_range(snw_vec3 point) {
    return world_accepts_pose(snw_make_pose(point, snw_quat_identity()));
}

typedef struct callers_filter {
    const snw_world *world;
    const snw_filter *filter;
} callers_filter;

/* The backend knows only a body's slot. */
static bool ask_caller(void *context, snw_body_id body, uint64_t unknown) {
    (void)unknown;
    const callers_filter *asked = context;
    return asked->filter->accept(asked->filter->context, world_body_id(asked->world, body.slot),
                                 world_body_at(asked->world, body.slot)->user_data);
}

static snw_filter resolve(callers_filter *asked) {
    snw_filter resolved = asked->filter ? *asked->filter : (snw_filter){0};
    if (!world_find_body(asked->world, resolved.skip_body))
        resolved.skip_body = (snw_body_id){0};
    resolved.accept = resolved.accept ? ask_caller : NULL;
    resolved.context = asked;
    return resolved;
}

static snw_vec3 clamp_far_end(snw_vec3 a, snw_vec3 b) {
    return snw_add(a, vec3_limit(snw_sub(b, a), SNW_MAX_EXTENT_M));
}

static bool cast(const snw_world *world, snw_vec3 a, snw_vec3 b, double radius, snw_vec3 travel,
                 const snw_filter *filter, snw_hit *out_hit) {
    if (!world || !in_range(a) || !in_range(b) || !vec3_is_finite(travel))
        return false;
    callers_filter asked = {world, filter};
    snw_filter resolved = resolve(&asked);
    snw_hit hit;
    if (!backend_cast(world->engine, a, clamp_far_end(a, b), radius, vec3_limit(travel, SNW_MAX_EXTENT_M), &resolved,
                      &hit) ||
        !vec3_is_finite(snw_add(hit.point_m, hit.normal)))
        return false;
    hit.body = world_body_id(world, hit.body.slot);
    if (out_hit)
        *out_hit = hit;
    return true;
}

bool snw_cast_ray(const snw_world *world, snw_vec3 from_m, snw_vec3 travel_m, const snw_filter *filter,
                  snw_hit *out_hit) {
    return cast(world, from_m, from_m, 0, travel_m, filter, out_hit);
}

bool snw_cast_sphere(const snw_world *world, snw_vec3 from_m, double radius_m, snw_vec3 travel_m,
                     const snw_filter *filter, snw_hit *out_hit) {
    return snw_cast_capsule(world, from_m, from_m, radius_m, travel_m, filter, out_hit);
}

bool snw_cast_capsule(const snw_world *world, snw_vec3 a_m, snw_vec3 b_m, double radius_m, snw_vec3 travel_m,
                      const snw_filter *filter, snw_hit *out_hit) {
    return isfinite(radius_m) && cast(world, a_m, b_m, world_clamp_extent(2 * radius_m) / 2, travel_m, filter, out_hit);
}

static size_t overlap(const snw_world *world, snw_vec3 a, snw_vec3 b, double radius, double margin,
                      const snw_filter *filter, snw_hit *hits, size_t capacity) {
    if (!world || !hits || !in_range(a) || !in_range(b))
        return 0;
    callers_filter asked = {world, filter};
    snw_filter resolved = resolve(&asked);
    size_t found = backend_overlap(world->engine, a, clamp_far_end(a, b), radius, margin, &resolved, hits, capacity);
    size_t count = 0;
    for (size_t i = 0; i < found; i++)
        if (vec3_is_finite(snw_add(hits[i].point_m, hits[i].normal)) && isfinite(hits[i].distance_m)) {
            hits[count] = hits[i];
            hits[count++].body = world_body_id(world, hits[i].body.slot);
        }
    return count;
}

size_t snw_overlap_capsule(const snw_world *world, snw_vec3 a_m, snw_vec3 b_m, double radius_m,
                           const snw_filter *filter, snw_hit *out_hits, size_t capacity) {
    if (!isfinite(radius_m))
        return 0;
    return overlap(world, a_m, b_m, world_clamp_extent(2 * radius_m) / 2, 0, filter, out_hits, capacity);
}

size_t snw_find_near(const snw_world *world, snw_vec3 point_m, double reach_m, const snw_filter *filter,
                     snw_hit *out_hits, size_t capacity) {
    if (!isfinite(reach_m))
        return 0;
    /* Jolt measures the gap from a ball's centre exactly, so the ball can be the whole reach. */
    double radius = world_clamp_extent(2 * reach_m) / 2;
    size_t count = overlap(world, point_m, point_m, radius, 0, filter, out_hits, capacity);
    for (size_t i = 0; i < count; i++)
        out_hits[i].distance_m += radius;
    return count;
}

bool snw_find_ground(const snw_world *world, snw_vec3 foot_m, double reach_m, const snw_filter *filter,
                     snw_hit *out_hit) {
    snw_filter ground = filter ? *filter : (snw_filter){0};
    ground.flags |= SNW_SKIP_BONES | SNW_SKIP_WALKERS;
    snw_vec3 from = snw_add_scaled(foot_m, VEC3_UP, GROUND_PROBE_RISE_M);
    if (!isfinite(reach_m) ||
        !snw_cast_ray(world, from, snw_v3(0, -GROUND_PROBE_RISE_M - world_clamp_extent(reach_m), 0), &ground, out_hit))
        return false;
    if (out_hit)
        out_hit->distance_m -= GROUND_PROBE_RISE_M;
    return true;
}
