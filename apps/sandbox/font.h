/* A small stroke font, and flat things drawn with it. */
#ifndef SINEW_SANDBOX_FONT_H
#define SINEW_SANDBOX_FONT_H

#include "mesh.h"

enum { FONT_ATLAS_WIDTH = 512, FONT_ATLAS_HEIGHT = 336 };
/* A letter's advance, as a share of the line's height. */
#define FONT_ADVANCE 0.46

/* A distance field: 128 is a stroke's edge. */
void font_draw_atlas(uint8_t pixels[FONT_ATLAS_HEIGHT][FONT_ATLAS_WIDTH]);

/* A plane to draw on, with y running down. */
typedef struct canvas {
    mesh *out;
    snw_vec3 origin, right, down;
} canvas;

/* At a pose, facing its +Z, with `unit_m` to a unit. */
canvas canvas_at(mesh *out, snw_pose pose, double unit_m);
void canvas_box(const canvas *self, double x, double y, double width, double height, rgba colour);
/* From its top left corner, with lines `size` high. What is not ASCII shows as a question mark. */
void canvas_text(const canvas *self, double x, double y, double size, rgba colour, const char *text);
/* Text on a dark box. `anchor_x` and `anchor_y` say which point of the box is at x, y: 0 to 1 across it. */
void canvas_note(const canvas *self, double x, double y, double anchor_x, double anchor_y, double size,
                 const char *text);

#endif
