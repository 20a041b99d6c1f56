/* The rhythm of someone who really walks. A leg swings with the opposite arm, and the head sways toward the foot that
 * bears it: that is all that three trackers show of which foot is ahead. */
#ifndef SINEW_PLAYER_GAIT_H
#define SINEW_PLAYER_GAIT_H

#include "player/estimate/posture.h"

/* Starts all zero. */
typedef struct gait {
    double wave, quarter_wave; /* the cosine and the sine of the stride, times how clearly it shows */
    double habit;              /* the part of the signs that does not swing */
    double tempo;              /* the logarithm of this person's pace over the usual one at their speed */
    double strides_per_s;
    double running; /* 0 to 1 */
    double age_s;
    bool keeps_time;
} gait;

void follow_gait(gait *rhythm, const tracker_poses *trackers, const trunk_pose *trunk, double size, double step_s);
/* The share of a stride, from 0 to 1, until this foot should next land. */
double stride_until_landing(const gait *rhythm, int side);

#endif
