/* Stands in for openxr_*.c in a build that has no OpenXR headers. No headset connects, so the rest is never reached. */
#include "headset.h"

struct headset {
    char unused;
};

headset *headset_create(struct GLFWwindow *window, headset_options options) {
    (void)window, (void)options;
    static headset none;
    return &none;
}

const char *headset_connect(headset *self) {
    (void)self;
    return "this build has no OpenXR (install libopenxr-dev and build again)";
}

void headset_disconnect(headset *self) {
    (void)self;
}

headset_phase headset_begin_frame(headset *self, headset_frame *out_frame) {
    (void)self, (void)out_frame;
    return HEADSET_LOST;
}

void headset_end_frame(headset *self, renderer *painter, const picture *frame, snw_pose origin, bool is_under_water,
                       image *capture) {
    (void)self, (void)painter, (void)frame, (void)origin, (void)is_under_water, (void)capture;
}

void headset_vibrate(headset *self, snw_side side, double strength) {
    (void)self, (void)side, (void)strength;
}

bool headset_assume_floor(headset *self, double eye_height_m) {
    (void)self, (void)eye_height_m;
    return false;
}

void headset_destroy(headset *self) {
    (void)self;
}
