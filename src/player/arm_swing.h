/* A leg swings with the opposite arm, which is all that three trackers show of which foot is ahead. So while someone
 * really walks and swings both arms, the swing times the steps. */
#ifndef SINEW_PLAYER_ARM_SWING_H
#define SINEW_PLAYER_ARM_SWING_H

#include <stdbool.h>

#define SLOWEST_BEAT_S 0.55

/* Starts all zero. */
typedef struct arm_swing {
    double swing, habit; /* how far the left hand is ahead of the right, now and of late */
    double coming_swing; /* beyond the habit, a moment from now: above 0, it is the right foot's turn */
    double size;
    double beat_s, since_beat_s; /* between changes of its sign */
    bool keeps_time;
} arm_swing;

void follow_arm_swing(arm_swing *arms, double swing_m, double walking_speed_m_s, double step_s);

#endif
