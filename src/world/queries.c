/* Casts and overlaps: their input is checked and clamped here. */
#include "world/state.h"

static const double GROUND_PROBE_RISE_M = 0.1;

static bool in_range(snw_vec3 point) {
    return world_accepts_pose(snw_make_pose(point, snw_quat_identity()));
}

typedef struct callers_filter {
    const snw_world *world;
    snw_filter filter;
    uint32_t layers;
} callers_filter;

/* The backend knows only a body's slot. */
static bool ask_caller(void *context, snw_body_id body, uint64_t unknown) {
    (void)unknown;
    const callers_filter *asked = context;
    const snw_filter *filter = &asked->filter;
    const world_body *found = world_body_at(asked->world, body.slot);
    if ((asked->layers != UINT32_MAX && !(found->layers & asked->layers)) ||
        (filter->flags & SNW_SKIP_IGNORED && !world_may_collide(asked->world, body.slot, filter->skip_body.slot)))
        return false;
    return !filter->accept || filter->accept(filter->context, world_body_id(asked->world, body.slot), found->user_data);
}

static snw_filter resolve(callers_filter *asked, const snw_filter *given) {
    snw_filter *filter = &asked->filter;
    *filter = given ? *given : (snw_filter){0};
    if (!world_find_body(asked->world, filter->skip_body))
        filter->skip_body = (snw_body_id){0};
    if (!filter->skip_body.generation || !world_has_filters(asked->world))
        filter->flags &= ~(uint32_t)SNW_SKIP_IGNORED;
    bool asks = filter->accept || filter->flags & SNW_SKIP_IGNORED || asked->layers != UINT32_MAX;
    return (snw_filter){filter->flags, filter->skip_character, filter->skip_body, asks ? ask_caller : NULL, asked};
}

static backend_probe capsule_probe(snw_vec3 a, snw_vec3 b, double radius) {
    return (backend_probe){.pose = {a, snw_quat_identity()}, .end = b, .radius = world_clamp_extent(2 * radius) / 2};
}

static bool clamp_probe(backend_probe *probe) {
    snw_vec3 from = probe->pose.position;
    bool is_usable = in_range(from) && in_range(probe->end);
    probe->end = snw_add(from, vec3_limit(snw_sub(probe->end, from), SNW_MAX_EXTENT_M));
    return is_usable;
}

bool cast_probe(const snw_world *world, backend_probe probe, snw_vec3 travel, const snw_filter *filter, uint32_t layers,
                snw_hit *out_hit) {
    if (!world || !clamp_probe(&probe) || !vec3_is_finite(travel))
        return false;
    callers_filter asked = {.world = world, .layers = layers};
    snw_filter resolved = resolve(&asked, filter);
    snw_hit hit;
    if (!backend_cast(world->engine, &probe, vec3_limit(travel, SNW_MAX_EXTENT_M), &resolved, &hit) ||
        !vec3_is_finite(snw_add(hit.point_m, hit.normal)))
        return false;
    hit.body = world_body_id(world, hit.body.slot);
    if (out_hit)
        *out_hit = hit;
    return true;
}

bool snw_cast_ray(const snw_world *world, snw_vec3 from_m, snw_vec3 travel_m, const snw_filter *filter,
                  snw_hit *out_hit) {
    return cast_probe(world, (backend_probe){.pose.position = from_m, .end = from_m}, travel_m, filter, UINT32_MAX,
                      out_hit);
}

bool snw_cast_sphere(const snw_world *world, snw_vec3 from_m, double radius_m, snw_vec3 travel_m,
                     const snw_filter *filter, snw_hit *out_hit) {
    return snw_cast_capsule(world, from_m, from_m, radius_m, travel_m, filter, out_hit);
}

bool snw_cast_capsule(const snw_world *world, snw_vec3 a_m, snw_vec3 b_m, double radius_m, snw_vec3 travel_m,
                      const snw_filter *filter, snw_hit *out_hit) {
    return isfinite(radius_m) &&
           cast_probe(world, capsule_probe(a_m, b_m, radius_m), travel_m, filter, UINT32_MAX, out_hit);
}

size_t overlap_probe(const snw_world *world, backend_probe probe, const snw_filter *filter, uint32_t layers,
                     snw_hit *hits, size_t capacity) {
    if (!world || !hits || !clamp_probe(&probe))
        return 0;
    callers_filter asked = {.world = world, .layers = layers};
    snw_filter resolved = resolve(&asked, filter);
    size_t found = backend_overlap(world->engine, &probe, &resolved, hits, capacity);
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
    return overlap_probe(world, capsule_probe(a_m, b_m, radius_m), filter, UINT32_MAX, out_hits, capacity);
}

size_t snw_find_near(const snw_world *world, snw_vec3 point_m, double reach_m, const snw_filter *filter,
                     snw_hit *out_hits, size_t capacity) {
    if (!isfinite(reach_m))
        return 0;
    /* Jolt measures the gap from a ball's centre exactly, so the ball can be the whole reach. */
    backend_probe ball = capsule_probe(point_m, point_m, reach_m);
    size_t count = overlap_probe(world, ball, filter, UINT32_MAX, out_hits, capacity);
    for (size_t i = 0; i < count; i++)
        out_hits[i].distance_m += ball.radius;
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
