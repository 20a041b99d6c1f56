/* The census at a point, and debug drawing. */
#include "world/state.h"

#include "base/def.h"

#include <stdio.h>

enum { MOST_COLLIDERS = 64 };
static const double CONTACT_MARGIN_M = 0.005, CONTACT_LINE_M = 0.1;
static const uint32_t CONTACT_COLOUR = 0xFF4030;

/* It is only a diagnostic, so lack of memory is no failure. */
void remember_refusal(snw_world *world, const char *name, const char *reason, box bounds, snw_vec3 scale) {
    if (!world->refusals)
        world->refusals = ALLOCATE(world_allocator(world), snw_census_entry, REFUSALS_REMEMBERED);
    if (!world->refusals || box_is_empty(bounds))
        return;
    snw_census_entry *entry = &world->refusals[world->refusal_count++ % REFUSALS_REMEMBERED];
    *entry = (snw_census_entry){
        .verdict = SNW_CENSUS_DROPPED, .bounds_min_m = bounds.min, .bounds_max_m = bounds.max, .scale = scale};
    snprintf(entry->name, sizeof entry->name, "%s", name);
    snprintf(entry->reason, sizeof entry->reason, "%s", reason);
}

typedef struct census {
    const snw_world *world;
    snw_vec3 point;
    double reach_m, max_slope_rad;
    char *entries;
    size_t count, capacity, entry_size;
    bool seen[SNW_CENSUS_WALKABLE + 1];
} census;

static void add_entry(census *tally, const snw_census_entry *entry) {
    tally->seen[entry->verdict] = true;
    if (tally->entries && tally->count < tally->capacity)
        def_write_result(tally->entries + tally->count++ * tally->entry_size, tally->entry_size, entry, sizeof *entry);
}

static void add_if_near(census *tally, snw_census_entry entry) {
    snw_vec3 p = tally->point, min = entry.bounds_min_m, max = entry.bounds_max_m;
    entry.distance_m = snw_distance(
        p, snw_v3(snw_clamp(p.x, min.x, max.x), snw_clamp(p.y, min.y, max.y), snw_clamp(p.z, min.z, max.z)));
    if (entry.distance_m <= tally->reach_m)
        add_entry(tally, &entry);
}

static void add_losses(census *tally, uint32_t slot) {
    const body_record *record = &tally->world->records[slot];
    for (size_t i = 0; record->body.shape && i < record->body.shape->loss_count; i++) {
        const shape_loss *loss = &record->body.shape->losses[i];
        if (box_is_empty(loss->bounds))
            continue;
        box bounds = box_transform(record->state.pose, loss->bounds);
        snw_census_entry entry = {.verdict = SNW_CENSUS_DROPPED,
                                  .body = world_body_id(tally->world, slot),
                                  .bounds_min_m = bounds.min,
                                  .bounds_max_m = bounds.max,
                                  .scale = loss->scale};
        snprintf(entry.name, sizeof entry.name, "%s", world_body_name(tally->world, slot));
        snprintf(entry.reason, sizeof entry.reason, "%s: %s", loss->triangle_count ? "triangles" : "a part",
                 loss->reason);
        add_if_near(tally, entry);
    }
}

/* The surface straight under the point counts if it is this body's, since the nearest may be a side or an edge. */
static snw_vec3 standing_normal(const census *tally, const snw_hit *nearest) {
    snw_hit under;
    if (snw_find_ground(tally->world, tally->point, tally->reach_m, NULL, &under) &&
        under.body.slot == nearest->body.slot)
        return under.normal;
    return nearest->normal;
}

static void add_collider(census *tally, const snw_hit *hit) {
    const world_body *body = world_body_at(tally->world, hit->body.slot);
    box bounds = body_bounds(tally->world, hit->body.slot);
    snw_census_entry entry = {.verdict = SNW_CENSUS_NOT_WALKABLE,
                              .body = hit->body,
                              .bounds_min_m = bounds.min,
                              .bounds_max_m = bounds.max,
                              .scale = body->shape->parts[hit->part].scale,
                              .distance_m = hit->distance_m,
                              .slope_rad = vec3_angle(standing_normal(tally, hit), VEC3_UP)};
    snprintf(entry.name, sizeof entry.name, "%s", world_body_name(tally->world, hit->body.slot));
    if (body->layer == BACKEND_LAYER_SENSOR)
        snprintf(entry.reason, sizeof entry.reason, "it is a sensor");
    else if (body->is_link && !body->is_scenery)
        snprintf(entry.reason, sizeof entry.reason, "it is part of a character");
    else if (!(entry.slope_rad <= tally->max_slope_rad))
        snprintf(entry.reason, sizeof entry.reason, "its slope of %ld degrees is over %ld",
                 lround(entry.slope_rad / SNW_DEGREE), lround(snw_clamp(tally->max_slope_rad, 0, SNW_PI) / SNW_DEGREE));
    else
        entry.verdict = SNW_CENSUS_WALKABLE;
    add_entry(tally, &entry);
}

snw_census_verdict snw_take_census(const snw_world *world, snw_vec3 point_m, double reach_m, double max_slope_rad,
                                   snw_census_entry *out_entries, size_t capacity, size_t entry_size,
                                   size_t *out_count) {
    census tally = {world,      point_m, world_clamp_extent(reach_m), max_slope_rad, (char *)out_entries, 0, capacity,
                    entry_size, {0}};
    snw_hit hits[MOST_COLLIDERS];
    size_t hit_count =
        snw_find_near(world, point_m, tally.reach_m, &(snw_filter){.flags = SNW_FIND_SENSORS}, hits, MOST_COLLIDERS);
    for (size_t i = 0; i < hit_count; i++)
        add_collider(&tally, &hits[i]);
    for (uint32_t slot = 0; world && slot < world->record_count; slot++)
        add_losses(&tally, slot);
    for (size_t i = 0; world && i < world->refusal_count && i < REFUSALS_REMEMBERED; i++)
        add_if_near(&tally, world->refusals[i]);
    if (out_count)
        *out_count = tally.count;
    if (tally.seen[SNW_CENSUS_WALKABLE] || tally.seen[SNW_CENSUS_DROPPED])
        return tally.seen[SNW_CENSUS_WALKABLE] ? SNW_CENSUS_WALKABLE : SNW_CENSUS_DROPPED;
    return tally.seen[SNW_CENSUS_NOT_WALKABLE] ? SNW_CENSUS_NOT_WALKABLE : SNW_CENSUS_NO_COLLIDER;
}

typedef struct drawing {
    const snw_world *world;
    const snw_debug_draw *draw;
    uint32_t slot;
    snw_pose pose;
} drawing;

static void draw_triangle(void *context, const snw_vec3 corners[3]) {
    const drawing *body = context;
    snw_vec3 placed[3];
    for (int i = 0; i < 3; i++)
        placed[i] = snw_transform(body->pose, corners[i]);
    body->draw->triangle(body->draw->context, placed, world_body_at(body->world, body->slot)->colour);
}

static void draw_contact(void *context, const snw_hit *hit) {
    const drawing *body = context;
    uint32_t character = world_body_at(body->world, body->slot)->character;
    if (!character || character != world_body_at(body->world, hit->body.slot)->character)
        body->draw->line(body->draw->context, hit->point_m, snw_add_scaled(hit->point_m, hit->normal, CONTACT_LINE_M),
                         CONTACT_COLOUR);
}

void snw_draw_world(const snw_world *world, const snw_debug_draw *draw) {
    if (!world || !draw)
        return;
    for (uint32_t slot = 0; slot < world->record_count; slot++) {
        const world_body *body = world_body_at(world, slot);
        if (!record_lives(&world->records[slot]))
            continue;
        drawing item = {world, draw, slot, world_body_drawn_pose(world, slot)};
        for (uint32_t part = 0; draw->triangle && draw->flags & SNW_DRAW_SHAPES && part < body->shape->part_count;
             part++)
            backend_visit_triangles(body->shape->built, part, draw_triangle, &item);
        if (draw->line && draw->flags & SNW_DRAW_CONTACTS && (body->motion == SNW_DYNAMIC || body->is_link))
            backend_visit_touching(world->engine, slot, ~(1U << BACKEND_LAYER_SENSOR), CONTACT_MARGIN_M, draw_contact,
                                   &item);
    }
    if (draw->triangle && draw->flags & SNW_DRAW_WATER)
        draw_water(world, draw);
    if (draw->line)
        FOR_EACH_SYSTEM(world, debug_draw, draw);
}
