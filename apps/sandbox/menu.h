/* The menu: a panel that stands in play space, the same at a desk and in a headset. */
#ifndef SINEW_SANDBOX_MENU_H
#define SINEW_SANDBOX_MENU_H

#include "game.h"
#include "render.h"

/* Something that points: a controller, or the mouse with the arrow keys as its stick. */
typedef struct menu_pointer {
    bool is_tracked, is_pressed;
    snw_pose aim; /* in play space, along its -Z */
    double stick_x, stick_y;
} menu_pointer;

/* All zero to start. */
typedef struct menu {
    bool is_open, debug_draw, shows_stats, wants_quit;
    bool is_in_headset;
    double calibrates_in_s; /* counts down while the player takes up the pose; 0 otherwise */
    snw_pose pose;          /* in play space */
    int row;
    struct {
        bool aims_at_menu, was_pressed, was_pushed;
        int row;
        snw_vec3 from, to;
    } pointers[2];
} menu;

/* Before a head, which is in play space. */
void menu_place(menu *self, snw_pose head);
void menu_toggle(menu *self, snw_pose head);
/* Acts on one pointer. Returns whether it aims at the menu, which then has its stick. */
bool menu_point(menu *self, game *run, int which, const menu_pointer *pointer);
/* Moves by rows, and changes the row's value by `change`: -1, 0 or 1. */
void menu_step(menu *self, game *run, int rows, int change);
void menu_draw(const menu *self, const game *run, picture *out);

#endif
