/* The body's skin in one frame of the draft or of the solve. */
#ifndef SINEW_RETARGET_FRAME_SKIN_H
#define SINEW_RETARGET_FRAME_SKIN_H

#include "contact/skin.h"
#include "retarget/posing.h"

typedef struct frame_skin {
    skin_pose pose;
    const draft *motion;
    const posed_frame *posed; /* NULL for the draft's own pose */
    int frame;
    bool has_fingers;
    snw_pose fingers[SNW_BONE_COUNT]; /* each against its hand */
} frame_skin;

/* For a body that has a skin. */
skin_pose *frame_skin_of_draft(frame_skin *out, const draft *motion, int frame);
skin_pose *frame_skin_of_solve(frame_skin *out, const posed_frame *posed);

/* The balls of both hands in one frame. Fingers are not solved for, so these are found once, when first needed. */
typedef struct finger_sample {
    bool is_known;
    ball_set hands[2];
} finger_sample;

/* Evenly spaced in time. */
typedef struct finger_table {
    finger_sample *samples;
    int first_frame, count, stride;
} finger_table;

/* A bone's balls, from the frame's pelvis. */
void frame_skin_place_balls(finger_table *fingers, const posed_frame *posed, snw_bone bone, ball_set *out);

#endif
