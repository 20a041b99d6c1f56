/* Volumes of water, and the one sampler. */
#include "world/state.h"

#include "base/def.h"

#include <stdlib.h>

enum { MAX_SURFACE_TRIANGLES = 1 << 16 };
static const uint32_t WATER_COLOUR = 0x3C78C8;

static const snw_water_def DEFAULT_WATER = {.size_m = {1, 1, 1}, .density_kg_m3 = 1000, .wave_length_m = 4};

void snw_init_water_def(snw_water_def *def, size_t size) {
    def_init(def, size, &DEFAULT_WATER, sizeof DEFAULT_WATER);
}

static snw_status check_water(const snw_world *world, const snw_water_def *def, snw_error *error) {
    const named_range ranges[] = {
        {"position_m's length", snw_length(def->position_m), 0, SNW_MAX_COORDINATE_M},
        {"size_m.x", def->size_m.x, 0, 2 * SNW_MAX_COORDINATE_M},
        {"size_m.y", def->size_m.y, 0, 2 * SNW_MAX_COORDINATE_M},
        {"size_m.z", def->size_m.z, 0, 2 * SNW_MAX_COORDINATE_M},
        {"yaw_rad", def->yaw_rad, -1e6, 1e6},
        {"surface_triangle_count", (double)def->surface_triangle_count, 0,
         def->surface_corners_m ? MAX_SURFACE_TRIANGLES : 0},
        {"flow_m_s's length", snw_length(def->flow_m_s), 0, world->settings.max_speed_m_s},
        {"density_kg_m3", def->density_kg_m3, 1, 30000},
        {"wave_height_m", def->wave_height_m, 0, 100},
        {"wave_length_m", def->wave_length_m, max_of(def->wave_height_m, 0.01), 1e4},
        {"wave_heading_rad", def->wave_heading_rad, -1e6, 1e6},
        {"damage_per_s", def->damage_per_s, 0, 1e12},
    };
    RETURN_IF_FAILED(world_check_ranges(ranges, COUNT_OF(ranges), error));
    for (size_t i = 0; i < 3 * def->surface_triangle_count; i++)
        if (!(snw_length(def->surface_corners_m[i]) <= SNW_MAX_COORDINATE_M))
            return error_set(error, SNW_BAD_ARGUMENT, "corner %zu of its surface is not finite, or is out of range", i);
    return SNW_OK;
}

static snw_status make_volume(snw_world *world, const snw_water_def *given, water_volume *volume, snw_error *error) {
    snw_water_def def = DEFAULT_WATER;
    RETURN_IF_FAILED(def_read(&def, sizeof def, given, "water_def", error));
    snw_status status = check_water(world, &def, error);
    if (status != SNW_OK)
        return error_prefix(error, status, "water '%.80s'", def.name ? def.name : "unnamed");
    size_t corner_count = 3 * def.surface_triangle_count;
    snw_vec3 *corners =
        corner_count ? shared_allocate(world_allocator(world), corner_count * sizeof *corners, NULL) : NULL;
    if (corner_count && !corners)
        return error_no_memory(error, "a water surface");
    box local = box_around(VEC3_ZERO, def.size_m);
    for (size_t i = 0; i < corner_count; i++) {
        corners[i] = def.surface_corners_m[i];
        local.max.y = max_of(local.max.y, corners[i].y);
    }
    local.max.y += def.wave_height_m / 2;
    def.surface_corners_m = corners;
    def.name = NULL;
    volume->def = def;
    volume->turn = quat_from_yaw(def.yaw_rad);
    volume->bounds = box_transform(snw_make_pose(def.position_m, volume->turn), local);
    return SNW_OK;
}

static void touch_body(void *context, uint32_t slot) {
    join_list(context, LIST_TOUCHED, slot);
}

static int compare_slots(const void *a, const void *b) {
    return (*(const uint32_t *)a > *(const uint32_t *)b) - (*(const uint32_t *)a < *(const uint32_t *)b);
}

static void disturb(snw_world *world, box bounds) {
    const uint32_t wettable = 1U << BACKEND_LAYER_MOVING | 1U << BACKEND_LAYER_LINK_ASLEEP | 1U << BACKEND_LAYER_WALKER;
    slot_list *touched = &world->lists[LIST_TOUCHED];
    backend_visit_region(world->engine, bounds.min, bounds.max, wettable, touch_body, world);
    if (touched->count)
        qsort(touched->slots, touched->count, sizeof *touched->slots, compare_slots);
    world_wake_region(world, bounds.min, bounds.max);
}

static void toggle_water(snw_world *world, const water_volume *volume) {
    toggle_content(world, volume->serial, (uint32_t)volume->def.surface_triangle_count);
}

snw_status snw_create_water(snw_world *world, const snw_water_def *def, snw_water_id *out_water, snw_error *error) {
    if (out_water)
        *out_water = (snw_water_id){0};
    if (!world)
        return error_set(error, SNW_BAD_ARGUMENT, "the world is NULL");
    uint32_t slot = 0;
    while (slot < world->water_slot_count && world->waters[slot].generation & 1)
        slot++;
    if (!RESERVE(world_allocator(world), world->waters, world->water_capacity, slot + 1))
        return error_no_memory(error, "more water");
    water_volume *volume = &world->waters[slot];
    RETURN_IF_FAILED(make_volume(world, def, volume, error));
    volume->generation++;
    world->water_slot_count += slot == world->water_slot_count;
    world->live_water_count++;
    volume->serial = ++world->last_serial;
    toggle_water(world, volume);
    disturb(world, volume->bounds);
    if (out_water)
        *out_water = (snw_water_id){slot, volume->generation};
    return SNW_OK;
}

static snw_status find_volume(snw_world *world, snw_water_id water, water_volume **out_volume, snw_error *error) {
    if (!world || water.slot >= world->water_slot_count || !(water.generation & 1) ||
        world->waters[water.slot].generation != water.generation)
        return error_set(error, SNW_STALE_ID, "water id %u:%u names no live water", water.slot, water.generation);
    *out_volume = &world->waters[water.slot];
    return SNW_OK;
}

snw_status snw_set_water(snw_world *world, snw_water_id water, const snw_water_def *def, snw_error *error) {
    water_volume *volume = NULL;
    RETURN_IF_FAILED(find_volume(world, water, &volume, error));
    water_volume changed = *volume;
    RETURN_IF_FAILED(make_volume(world, def, &changed, error));
    box bounds = box_join(volume->bounds, changed.bounds);
    shared_release(world_allocator(world), volume->def.surface_corners_m);
    toggle_water(world, volume);
    *volume = changed;
    toggle_water(world, volume);
    disturb(world, bounds);
    return SNW_OK;
}

snw_status snw_destroy_water(snw_world *world, snw_water_id water, snw_error *error) {
    water_volume *volume = NULL;
    RETURN_IF_FAILED(find_volume(world, water, &volume, error));
    box bounds = volume->bounds;
    toggle_water(world, volume);
    shared_release(world_allocator(world), volume->def.surface_corners_m);
    *volume = (water_volume){.generation = water.generation + 1};
    world->live_water_count--;
    disturb(world, bounds);
    return SNW_OK;
}

bool world_water_touches(const snw_world *world, snw_vec3 min, snw_vec3 max) {
    for (size_t slot = 0; slot < world->water_slot_count; slot++) {
        const water_volume *volume = &world->waters[slot];
        if (volume->generation & 1 && !volume->def.current && box_overlaps(volume->bounds, (box){min, max}))
            return true;
    }
    return false;
}

/* ---- Sampling ---- */

/* False where the point is beside or under the volume. */
static bool to_local(const water_volume *volume, snw_vec3 point, snw_vec3 *out_local) {
    if (!(volume->generation & 1) || point.x < volume->bounds.min.x || point.x > volume->bounds.max.x ||
        point.z < volume->bounds.min.z || point.z > volume->bounds.max.z)
        return false;
    snw_vec3 half = snw_scale(volume->def.size_m, 0.5);
    *out_local = snw_unrotate(volume->turn, snw_sub(point, volume->def.position_m));
    return fabs(out_local->x) <= half.x && fabs(out_local->z) <= half.z && out_local->y >= -half.y;
}

static double area_from_above(snw_vec3 a, snw_vec3 b, snw_vec3 c) {
    return (b.z - a.z) * (c.x - a.x) - (b.x - a.x) * (c.z - a.z);
}

/* The still surface over a point, in the volume's space. */
static bool find_surface(const snw_water_def *def, snw_vec3 point, double *out_height, snw_vec3 *out_normal) {
    const double edge_share = -1e-9, least_area_m2 = 1e-12;
    *out_height = def->size_m.y / 2;
    *out_normal = VEC3_UP;
    for (size_t i = 0; i < def->surface_triangle_count; i++) {
        const snw_vec3 *corners = &def->surface_corners_m[3 * i];
        double area = area_from_above(corners[0], corners[1], corners[2]);
        if (fabs(area) < least_area_m2)
            continue;
        double first = area_from_above(point, corners[1], corners[2]) / area;
        double second = area_from_above(corners[0], point, corners[2]) / area, third = 1 - first - second;
        if (first < edge_share || second < edge_share || third < edge_share)
            continue;
        *out_height = first * corners[0].y + second * corners[1].y + third * corners[2].y;
        snw_vec3 normal = snw_cross(snw_sub(corners[1], corners[0]), snw_sub(corners[2], corners[0]));
        *out_normal = snw_normalize_or(snw_scale(normal, 1 / area), VEC3_UP);
        return true;
    }
    return !def->surface_triangle_count;
}

/* One travelling sine wave on deep water, whose motion dies away with depth. */
static void add_waves(const snw_world *world, const snw_water_def *def, snw_vec3 point, snw_water_sample *sample) {
    double amplitude = def->wave_height_m / 2, wavenumber = 2 * SNW_PI / def->wave_length_m;
    double frequency = sqrt(wavenumber * snw_length(world->settings.gravity_m_s2));
    snw_vec3 heading = snw_rotate(quat_from_yaw(def->wave_heading_rad), VEC3_FORWARD);
    double phase = wavenumber * snw_dot(heading, point) - frequency * snw_get_world_time(world);
    sample->surface_height_m += amplitude * sin(phase);
    sample->normal = snw_normalize_or(
        snw_add_scaled(sample->normal, heading, -amplitude * wavenumber * cos(phase) * sample->normal.y), VEC3_UP);
    double fade = exp(-wavenumber * max_of(sample->surface_height_m - point.y, 0));
    sample->flow_m_s.y -= amplitude * frequency * cos(phase) * fade;
}

static bool sample_volume(const snw_world *world, uint32_t slot, snw_vec3 point, snw_water_sample *sample) {
    const water_volume *volume = &world->waters[slot];
    snw_vec3 local, normal;
    double height = 0;
    if (volume->def.current || !to_local(volume, point, &local) || !find_surface(&volume->def, local, &height, &normal))
        return false;
    *sample = (snw_water_sample){.water = {slot, volume->generation},
                                 .surface_height_m = volume->def.position_m.y + height,
                                 .normal = snw_rotate(volume->turn, normal),
                                 .flow_m_s = volume->def.flow_m_s,
                                 .density_kg_m3 = volume->def.density_kg_m3,
                                 .damage_per_s = volume->def.damage_per_s};
    if (volume->def.wave_height_m > 0)
        add_waves(world, &volume->def, point, sample);
    sample->depth_m = sample->surface_height_m - point.y;
    return true;
}

bool sample_water(const snw_world *world, snw_vec3 point, snw_water_sample *out_sample) {
    bool found = false;
    for (uint32_t slot = 0; slot < world->water_slot_count; slot++) {
        snw_water_sample sample;
        if (sample_volume(world, slot, point, &sample) && (!found || sample.depth_m > out_sample->depth_m)) {
            *out_sample = sample;
            found = true;
        }
    }
    if (!found)
        return false;
    snw_vec3 wet = {point.x, min_of(point.y, out_sample->surface_height_m), point.z}, local;
    for (const water_volume *volume = world->waters; volume < world->waters + world->water_slot_count; volume++)
        if (volume->def.current && to_local(volume, wet, &local) && local.y <= volume->def.size_m.y / 2)
            out_sample->flow_m_s = snw_add(out_sample->flow_m_s, volume->def.flow_m_s);
    return true;
}

bool snw_sample_water(const snw_world *world, snw_vec3 point_m, snw_water_sample *out_sample, size_t size) {
    snw_water_sample sample = {0};
    bool found = world && world_accepts_pose(snw_make_pose(point_m, snw_quat_identity())) &&
                 sample_water(world, point_m, &sample);
    def_write_result(out_sample, size, &sample, sizeof sample);
    return found;
}

static void draw_surface_triangle(const snw_world *world, const water_volume *volume, const snw_vec3 local[3],
                                  const snw_debug_draw *draw) {
    snw_vec3 corners[3];
    for (int i = 0; i < 3; i++) {
        corners[i] = snw_transform(snw_make_pose(volume->def.position_m, volume->turn), local[i]);
        snw_water_sample sample = {.surface_height_m = corners[i].y, .normal = VEC3_UP};
        add_waves(world, &volume->def, corners[i], &sample);
        corners[i].y = sample.surface_height_m;
    }
    draw->triangle(draw->context, corners, WATER_COLOUR);
}

static void draw_flat_surface(const snw_world *world, const water_volume *volume, const snw_debug_draw *draw) {
    const int cells = volume->def.wave_height_m > 0 ? 32 : 1;
    snw_vec3 size = volume->def.size_m;
    for (int row = 0; row < cells; row++)
        for (int column = 0; column < cells; column++) {
            snw_vec3 a = {size.x * ((double)column / cells - 0.5), size.y / 2, size.z * ((double)row / cells - 0.5)};
            snw_vec3 b = {a.x, a.y, a.z + size.z / cells}, c = {a.x + size.x / cells, a.y, b.z}, d = {c.x, a.y, a.z};
            draw_surface_triangle(world, volume, (snw_vec3[]){a, b, c}, draw);
            draw_surface_triangle(world, volume, (snw_vec3[]){a, c, d}, draw);
        }
}

void draw_water(const snw_world *world, const snw_debug_draw *draw) {
    for (size_t slot = 0; slot < world->water_slot_count; slot++) {
        const water_volume *volume = &world->waters[slot];
        if (!(volume->generation & 1) || volume->def.current)
            continue;
        if (!volume->def.surface_triangle_count)
            draw_flat_surface(world, volume, draw);
        for (size_t i = 0; i < volume->def.surface_triangle_count; i++)
            draw_surface_triangle(world, volume, &volume->def.surface_corners_m[3 * i], draw);
    }
}
