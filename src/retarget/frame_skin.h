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

#endif
