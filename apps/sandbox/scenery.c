#include "scenery.h"

#include "figure.h"
#include "font.h"
#include "sinew/diagnostics.h"

#include <stdlib.h>

#define LABEL_REACH_M 4.5
#define WATER_COLOUR 0x2C86B090U
#define GHOST_FROM_M 0.025 /* a ghost shows once the hand is this far from it */

static void add_part(mesh *out, const snw_world *world, snw_body_id body, uint32_t index, rgba colour) {
    snw_shape_part part;
    snw_get_body_part(world, body, index, &part, sizeof part, NULL);
    double half =
        part.kind == SNW_SHAPE_SPHERE ? 0 : part.height_m / 2 - (part.kind == SNW_SHAPE_CAPSULE ? part.radius_m : 0);
    snw_vec3 a = snw_transform(part.pose, snw_v3(0, -half, 0)), b = snw_transform(part.pose, snw_v3(0, half, 0));
    if (part.kind == SNW_SHAPE_SPHERE || part.kind == SNW_SHAPE_CAPSULE || part.kind == SNW_SHAPE_CYLINDER) {
        (part.kind == SNW_SHAPE_CYLINDER ? mesh_add_cylinder : mesh_add_capsule)(out, a, b, part.radius_m, colour);
        return;
    }
    size_t count = snw_get_body_triangles(world, body, index, NULL, 0), capacity = 0;
    snw_vec3 *corners = grow(NULL, &capacity, 3 * count, sizeof *corners);
    snw_get_body_triangles(world, body, index, corners, count);
    for (size_t i = 0; i < count; i++)
        mesh_add_triangle(out, corners[3 * i], corners[3 * i + 1], corners[3 * i + 2], colour);
    free(corners);
}

static const gpu_mesh *shape_of(scenery *self, const snw_world *world, snw_body_id body, const snw_body_info *info) {
    body_shape *shape = &self->shapes[body.slot];
    if (shape->generation != body.generation) {
        mesh triangles = {0};
        for (uint32_t part = 0; part < info->part_count; part++)
            add_part(&triangles, world, body, part, opaque(info->colour));
        gpu_mesh_upload(&shape->triangles, &triangles);
        mesh_free(&triangles);
        shape->generation = body.generation;
    }
    return &shape->triangles;
}

static void add_mass_label(mesh *out, const snw_body_info *info, snw_pose drawn, snw_pose viewer) {
    snw_vec3 top = snw_lerp(info->bounds_min_m, info->bounds_max_m, 0.5);
    top = snw_add(snw_v3(top.x, info->bounds_max_m.y + 0.02, top.z), snw_sub(drawn.position, info->pose.position));
    snw_vec3 toward = snw_sub(viewer.position, top);
    double distance = snw_length(toward);
    if (distance > LABEL_REACH_M || distance < 0.5)
        return;
    snw_quat facing = rotation_facing(snw_rotate(viewer.rotation, snw_v3(0, 0, -1)));
    /* It stands before its body, so that the next crate of a stack does not hide it. */
    double nearer_m = fmin(0.6 * snw_distance(info->bounds_min_m, info->bounds_max_m), 0.4 * distance);
    char text[32];
    snprintf(text, sizeof text, info->mass_kg < 100 ? "%.2g kg" : "%.0f kg", info->mass_kg);
    canvas label = canvas_at(out, snw_make_pose(snw_add_scaled(top, toward, nearer_m / distance), facing),
                             0.016 + 0.012 * distance);
    canvas_note(&label, 0, 0, 0.5, 1, 1, text);
}

static void add_bodies(scenery *self, const game *run, snw_pose viewer, picture *out) {
    const snw_world *world = run->scene.world;
    self->shapes = grow(self->shapes, &self->capacity, run->body_capacity, sizeof *self->shapes);
    for (size_t i = 0; i < run->id_count; i++) {
        snw_body_id body = run->ids[i];
        snw_body_info info;
        if (snw_get_body(world, body, &info, sizeof info, NULL) != SNW_OK || info.sensor ||
            (info.character && info.character == run->now.state.character))
            continue;
        snw_pose pose = game_body_pose(run, body);
        bool is_ground = info.motion == SNW_STATIC && info.bounds_max_m.x - info.bounds_min_m.x > 4;
        picture_add(out, (solid){shape_of(self, world, body, &info), pose, is_ground ? STYLE_GRID : STYLE_PLAIN});
        if (info.motion == SNW_DYNAMIC && !snw_get_body_ragdoll(world, body).generation && !info.character)
            add_mass_label(&out->layers[LAYER_LABELS], &info, pose, viewer);
    }
}

typedef struct water_painter {
    const snw_world *world;
    mesh *out;
} water_painter;

/* The world's own normals make the waves smooth. */
static void add_water_triangle(void *context, const snw_vec3 corners_m[3], uint32_t colour) {
    (void)colour;
    const water_painter *painter = context;
    for (int k = 0; k < 3; k++) {
        snw_water_sample sample;
        bool found = snw_sample_water(painter->world, corners_m[k], &sample, sizeof sample);
        mesh_add(painter->out, corners_m[k], found ? sample.normal : snw_v3(0, 1, 0), WATER_COLOUR);
    }
}

static void add_ghost(mesh *out, const snw_hand_info *hand) {
    double gap = snw_distance(hand->palm.position, hand->tracked.position);
    if (hand->lost || gap < GHOST_FROM_M)
        return;
    rgba colour =
        (hand->out_of_reach ? 0xFFA04000U : 0x70E0FF00U) | (uint32_t)(120 * snw_clamp(gap / GHOST_FROM_M - 1, 0, 1));
    mesh_add_capsule(out, snw_transform(hand->tracked, snw_v3(0, 0.035, 0)),
                     snw_transform(hand->tracked, snw_v3(0, -0.045, 0)), 0.032, colour);
    mesh_add_capsule(out, snw_transform(hand->tracked, snw_v3(0, 0.03, -0.02)),
                     snw_transform(hand->tracked, snw_v3(0, 0, -0.065)), 0.012, colour);
}

static void add_debug_line(void *lines, snw_vec3 from_m, snw_vec3 to_m, uint32_t colour) {
    mesh_add_line(lines, from_m, to_m, opaque(colour));
}

static void add_debug_lines(const game *run, picture *out) {
    snw_draw_world(run->scene.world, &(snw_debug_draw){add_debug_line, NULL, &out->layers[LAYER_LINES],
                                                       SNW_DRAW_JOINTS | SNW_DRAW_CONTACTS});
    for (int side = 0; side < 2; side++)
        mesh_add_line(&out->layers[LAYER_LINES], run->now.state.hands[side].palm.position,
                      run->now.state.hands[side].tracked.position, 0xFF4040FF);
}

void scenery_compose(scenery *self, const game *run, snw_pose viewer, bool debug_draw, picture *out) {
    add_bodies(self, run, viewer, out);
    snw_body_pose pose;
    double scale;
    const snw_rig *rig = game_figure(run, &pose, &scale);
    if (!run->def.spectator)
        figure_add(&out->layers[LAYER_FIGURE], rig, &pose, scale);
    water_painter painter = {run->scene.world, &out->layers[LAYER_GLASS]};
    snw_draw_world(run->scene.world, &(snw_debug_draw){NULL, add_water_triangle, &painter, SNW_DRAW_WATER});
    for (int side = 0; side < 2; side++) {
        snw_hand_info hand = run->now.state.hands[side];
        hand.palm.position.y += run->def.spectator; /* with no body, the ghosts are all that there is to see */
        add_ghost(&out->layers[LAYER_GLASS], &hand);
    }
    if (debug_draw)
        add_debug_lines(run, out);
}

bool scenery_is_under_water(const game *run, snw_vec3 point_m) {
    snw_water_sample sample;
    return snw_sample_water(run->scene.world, point_m, &sample, sizeof sample) && sample.depth_m > 0;
}

void scenery_free(scenery *self) {
    for (size_t slot = 0; slot < self->capacity; slot++)
        gpu_mesh_free(&self->shapes[slot].triangles);
    free(self->shapes);
    *self = (scenery){0};
}
