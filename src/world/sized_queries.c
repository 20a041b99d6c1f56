/* sinew/query.h, on the casts and overlaps of queries.c. */
#include "sinew/query.h"

#include "base/def.h"
#include "base/error.h"
#include "world/state.h"

#include <string.h>

static const snw_query_def DEFAULT_QUERY = {.rotation.w = 1, .layers = UINT32_MAX};

typedef struct query {
    snw_query_def def;
    snw_filter filter;
    backend_probe probe;
} query;

void snw_init_query_def(snw_query_def *def, size_t size) {
    def_init(def, size, &DEFAULT_QUERY, sizeof DEFAULT_QUERY);
}

static snw_status read_query(const snw_world *world, const snw_query_def *given, bool is_cast, query *out,
                             snw_error *error) {
    snw_query_def def = DEFAULT_QUERY;
    RETURN_IF_FAILED(def_read(&def, sizeof def, given, "query_def", error));
    if (!world || !vec3_is_finite(def.from_m) || !vec3_is_finite(def.axis_m) || !vec3_is_finite(def.travel_m) ||
        !vec3_is_finite(def.size_m) || !quat_is_usable(def.rotation) || !(def.radius_m >= 0 && isfinite(def.radius_m)))
        return error_set(error, SNW_BAD_ARGUMENT,
                         "a query needs a world, finite numbers, a rotation and a radius of 0 or more");
    *out = (query){def,
                   {def.flags, def.skip_character, def.skip_body, def.accept, def.context},
                   {.pose = {def.from_m, snw_quat_normalize(def.rotation)}, .end = snw_add(def.from_m, def.axis_m)}};
    if (def.shape_of.generation) {
        body_record *lender = NULL;
        RETURN_IF_FAILED(find_record(world, def.shape_of, &lender, error));
        if (!lender->body.shape->convex)
            return reject_body(world, def.shape_of, "a mesh, height field or plane cannot be a query's shape", error);
        out->probe.shape = lender->body.shape->built;
    } else if (def.size_m.x > 0 || def.size_m.y > 0 || def.size_m.z > 0) {
        out->probe.size = snw_v3(world_clamp_extent(def.size_m.x), world_clamp_extent(def.size_m.y),
                                 world_clamp_extent(def.size_m.z));
    } else if (!is_cast || def.radius_m > 0 || snw_length(def.axis_m) > 0) {
        out->probe.radius = world_clamp_extent(2 * def.radius_m) / 2;
    }
    return SNW_OK;
}

static snw_query_hit describe_hit(const snw_world *world, snw_hit hit) {
    return (snw_query_hit){hit.body,
                           hit.part,
                           hit.material,
                           hit.point_m,
                           hit.normal,
                           hit.distance_m,
                           world_body_at(world, hit.body.slot)->user_data};
}

snw_status snw_cast(const snw_world *world, const snw_query_def *def, bool *out_found, snw_query_hit *out_hit,
                    size_t size, snw_error *error) {
    query asked = {0};
    RETURN_IF_FAILED(read_query(world, def, true, &asked, error));
    snw_hit hit;
    bool found = cast_probe(world, asked.probe, asked.def.travel_m, &asked.filter, asked.def.layers, &hit);
    snw_query_hit result = found ? describe_hit(world, hit) : (snw_query_hit){0};
    def_write_result(out_hit, size, &result, sizeof result);
    if (out_found)
        *out_found = found;
    return SNW_OK;
}

snw_status snw_overlap(const snw_world *world, const snw_query_def *def, snw_query_hit *out_hits, size_t capacity,
                       size_t hit_size, size_t *out_count, snw_error *error) {
    query asked = {0};
    RETURN_IF_FAILED(read_query(world, def, false, &asked, error));
    if (!out_count || (capacity && !out_hits) || hit_size < sizeof(snw_hit))
        return error_set(error, SNW_BAD_ARGUMENT, "an overlap needs out_count, out_hits, and the size of one hit");
    /* The caller's array first takes the smaller hits, which are then spread out from the last. */
    *out_count = overlap_probe(world, asked.probe, &asked.filter, asked.def.layers, (snw_hit *)out_hits, capacity);
    for (size_t i = *out_count; i-- > 0;) {
        snw_hit hit;
        memcpy(&hit, (char *)out_hits + i * sizeof hit, sizeof hit);
        snw_query_hit result = describe_hit(world, hit);
        def_write_result((char *)out_hits + i * hit_size, hit_size, &result, sizeof result);
    }
    return SNW_OK;
}
