/* An OpenXR headset and its controllers. */
#ifndef SINEW_SANDBOX_HEADSET_H
#define SINEW_SANDBOX_HEADSET_H

#include "image.h"
#include "render.h"
#include "sinew/player.h"

struct GLFWwindow;
typedef struct headset headset;

typedef enum headset_phase {
    HEADSET_IDLE,    /* no session runs: try again soon */
    HEADSET_RUNNING, /* a frame has begun, and must be ended */
    HEADSET_QUIT,    /* the runtime asks the program to end */
    HEADSET_LOST,    /* the runtime or the device is gone */
} headset_phase;

typedef struct controller {
    snw_pose grip, aim; /* all zero while not tracked */
    bool is_active;     /* it still reports its buttons, which it may do out of the cameras' sight */
    double squeeze, stick_x, stick_y;
    bool selects, opens_menu;
} controller;

/* In play space, as predicted for the moment that the frame is shown. */
typedef struct headset_frame {
    double elapsed_s;
    bool is_focused;
    bool was_recentred; /* poses from before this frame are in another space */
    snw_pose head;      /* all zero while not tracked */
    controller hands[2];
    snw_pose worn[SNW_MAX_BODY_TRACKERS]; /* other trackers, likewise; each keeps its place in the list */
} headset_frame;

typedef struct headset_options {
    bool plain;         /* half the resolution, and no antialiasing */
    bool without_stage; /* pass over the runtime's floor */
} headset_options;

static inline bool pose_is_tracked(snw_pose pose) {
    return snw_quat_dot(pose.rotation, pose.rotation) > 0;
}

/* For this window's OpenGL context, which every call here leaves current. It is not connected yet. */
headset *headset_create(struct GLFWwindow *window, headset_options options);
/* Returns NULL once there is a session, and else why there is none. Call it every frame until then: it tries again
 * only when that is due. */
const char *headset_connect(headset *self);
/* Ends the session, as after HEADSET_LOST. It may be connected again. */
void headset_disconnect(headset *self);
headset_phase headset_begin_frame(headset *self, headset_frame *out_frame);
/* Draws both eyes from this origin, and submits them. `capture` may be NULL. */
void headset_end_frame(headset *self, renderer *painter, const picture *frame, snw_pose origin, bool is_under_water,
                       image *capture);
/* `strength` is from 0 to 1. */
void headset_vibrate(headset *self, snw_side side, double strength);
/* Where the runtime knows no floor, this puts one `eye_height_m` below the head, and returns true. */
bool headset_assume_floor(headset *self, double eye_height_m);
/* NULL is allowed. */
void headset_destroy(headset *self);

#endif
