/* The sandbox as a whole, and its parts that are not told apart by a header of their own. */
#ifndef SINEW_SANDBOX_APP_H
#define SINEW_SANDBOX_APP_H

#include "desk.h"
#include "headset.h"
#include "menu.h"
#include "scenery.h"

typedef struct app {
    game run;
    desk hands;
    menu panel;
    scenery shapes;
    picture frame;
    renderer *painter;
    struct GLFWwindow *window;
    headset *sought;         /* NULL where none is wanted */
    headset *visor;          /* the same while it is connected; NULL at a desk */
    const char *told_reason; /* for using the window */
    bool is_third_person, hides_keys, is_mouse_held, has_clicked;
    double boom_m;               /* how far behind the third-person camera is */
    double cursor[2];            /* its last place */
    double seek_s;               /* what the keys have asked a replay to skip */
    double frame_s;              /* smoothed */
    snw_pose head;               /* the newest, in play space */
    snw_player_input tracked[2]; /* the headset's, in the frame before and in this one */
    snw_tracker_mounts mounts;
    bool has_mounts; /* body trackers count only once they are calibrated */
    bool was_triggered;
    bool has_floor, was_menu_pressed, waits_for_headset;
    bool follows_on; /* `tracked[1]` is in the same space as the next frame's poses */
} app;

/* window.c. Opening returns CLI_CONTINUE, or CLI_BAD_INPUT after a message. */
int window_open(app *self, int width, int height, bool is_hidden, bool plain);
/* Takes in the keys and the mouse. False once the window is closed. */
bool window_poll(app *self);
/* Lets the mouse point at the menu, and drag a replay's timeline. */
void window_point(app *self, const camera *view);
void window_close(app *self);

/* controllers.c: runs the game for one frame of the headset. CLI_CONTINUE, or CLI_BAD_INPUT after a message. */
int controllers_advance(app *self, const headset_frame *seen);

/* hud.c */
#define TIMELINE_MARGIN 0.04 /* of the window's width, at each end */
void hud_draw(app *self, const camera *view);
void hud_draw_in_headset(app *self, snw_pose viewer);
/* One line of JSON on stdout: the player, and the body of this name. */
void hud_print_state(const app *self, const char *body_name);

#endif
