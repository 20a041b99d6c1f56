/* sinew/query.h, on the casts and overlaps of queries.c. */
#include "sinew/query.h"

#include "base/def.h"
#include "base/error.h"
#include "world/state.h"

#include <string.h>

void snw_init_query_def(snw_query_def *def, size_t size) {
    def_init(def, size, &(snw_query_def){0}, sizeof *def);
}

static snw_status read_query(const snw_world *world, const snw_query_def *given, snw_query_def *def, snw_filter *filter,
                             snw_error *error) {
    *def = (snw_query_def){0};
    RETURN_IF_FAILED(def_read(def, sizeof *def, given, "query_def", error));
    if (!world || !vec3_is_finite(def->from_m) || !vec3_is_finite(def->axis_m) || !vec3_is_finite(def->travel_m) ||
        !(def->radius_m >= 0 && isfinite(def->radius_m)))
        return error_set(error, SNW_BAD_ARGUMENT, "a query needs a world, finite numbers and a radius of 0 or more");
    *filter = (snw_filter){def->flags, def->skip_character, def->skip_body, def->accept, def->context};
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

snw_status snw_cast(const snw_world *world, const snw_query_def *given, bool *out_found, snw_query_hit *out_hit,
                    size_t size, snw_error *error) {
    snw_query_def def;
    snw_filter filter;
    RETURN_IF_FAILED(read_query(world, given, &def, &filter, error));
    if (!out_found)
        return error_set(error, SNW_BAD_ARGUMENT, "out_found is NULL");
    snw_hit hit;
    *out_found = def.radius_m == 0 && snw_length(def.axis_m) == 0
                     ? snw_cast_ray(world, def.from_m, def.travel_m, &filter, &hit)
                     : snw_cast_capsule(world, def.from_m, snw_add(def.from_m, def.axis_m), def.radius_m, def.travel_m,
                                        &filter, &hit);
    snw_query_hit result = *out_found ? describe_hit(world, hit) : (snw_query_hit){0};
    def_write_result(out_hit, size, &result, sizeof result);
    return SNW_OK;
}

snw_status snw_overlap(const snw_world *world, const snw_query_def *given, snw_query_hit *out_hits, size_t capacity,
                       size_t hit_size, size_t *out_count, snw_error *error) {
    snw_query_def def;
    snw_filter filter;
    RETURN_IF_FAILED(read_query(world, given, &def, &filter, error));
    if (!out_count || (capacity && !out_hits) || hit_size < sizeof(snw_hit))
        return error_set(error, SNW_BAD_ARGUMENT, "an overlap needs out_count, out_hits, and the size of one hit");
    /* The caller's array first takes the smaller hits, which are then spread out from the last. */
    *out_count = snw_overlap_capsule(world, def.from_m, snw_add(def.from_m, def.axis_m), def.radius_m, &filter,
                                     (snw_hit *)out_hits, capacity);
    for (size_t i = *out_count; i-- > 0;) {
        snw_hit hit;
        memcpy(&hit, (char *)out_hits + i * sizeof hit, sizeof hit);
        snw_query_hit result = describe_hit(world, hit);
        def_write_result((char *)out_hits + i * hit_size, hit_size, &result, sizeof result);
    }
    return SNW_OK;
}
