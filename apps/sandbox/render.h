/* OpenGL: one sun with its shadows, a sky, see-through surfaces and overlays. */
#ifndef SINEW_SANDBOX_RENDER_H
#define SINEW_SANDBOX_RENDER_H

#include "mesh.h"
#include "sinew/io.h"

/* All zero is empty. */
typedef struct gpu_mesh {
    unsigned array, buffer;
    int count;
} gpu_mesh;

void gpu_mesh_upload(gpu_mesh *self, const mesh *source);
void gpu_mesh_free(gpu_mesh *self);

/* The numbers are the fragment shader's. Vertices of a figure's head have no alpha. */
typedef enum solid_style { STYLE_PLAIN = 0, STYLE_GRID = 1, STYLE_HEADLESS = 2, STYLE_GLASS = 3 } solid_style;

typedef struct solid {
    const gpu_mesh *shape;
    snw_pose pose;
    solid_style style;
} solid;

/* The meshes that are built anew for each frame. Labels are hidden by what is before them; lines, panels and rays are
 * not. The screen's layer is in pixels from the top left. */
typedef enum layer {
    LAYER_FIGURE,
    LAYER_GLASS,
    LAYER_LABELS,
    LAYER_LINES,
    LAYER_PANELS,
    LAYER_RAYS,
    LAYER_SCREEN,
    LAYER_COUNT
} layer;

/* What one frame shows. */
typedef struct picture {
    solid *solids;
    size_t solid_count, solid_capacity;
    mesh layers[LAYER_COUNT];
    snw_vec3 shadow_centre_m;
    double shadow_reach_m;
} picture;

void picture_clear(picture *self);
void picture_add(picture *self, solid item);
void picture_free(picture *self);

typedef struct camera {
    snw_pose pose;
    double left, right, down, up; /* the tangents of the view's edges; left and down are negative */
    int width, height;
    bool is_first_person, is_under_water, shows_screen_layer;
} camera;

/* Turns -Z to this direction, with no roll. */
snw_quat rotation_facing(snw_vec3 direction);
camera camera_for_window(snw_pose pose, double vertical_angle, int width, int height);

typedef struct renderer renderer;

/* NULL after a message. `plain` has coarser shadows. */
renderer *renderer_create(bool plain);
/* The textures of the figure. One that cannot be decoded is left white, with a warning. */
void renderer_use_images(renderer *self, const snw_asset_info *figure);
/* Once a frame, before its views. */
void renderer_prepare(renderer *self, const picture *frame);
void renderer_draw(renderer *self, const picture *frame, const camera *view, unsigned framebuffer);
void renderer_destroy(renderer *self);

/* A framebuffer with depth, off the screen. */
typedef struct render_target {
    unsigned framebuffer, buffers[2];
} render_target;

render_target render_target_create(int width, int height, int samples, unsigned format);
void render_target_free(render_target *self);

#endif
