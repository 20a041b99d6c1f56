/* Stands in for openxr_*.c in a build that has no OpenXR headers. No headset opens, so the rest is never reached. */
#include "headset.h"

headset *headset_open(struct GLFWwindow *window, headset_options options, const char **out_reason) {
    (void)window, (void)options;
    *out_reason = "this build has no OpenXR (install libopenxr-dev and build again)";
    return NULL;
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

void headset_close(headset *self) {
    (void)self;
}
