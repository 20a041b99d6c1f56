#include "player/arm_swing.h"

#include "base/geometry.h"

#define FORESIGHT_S 0.12
#define SMOOTHING_S 0.03
#define HABIT_S 0.5
#define SIZE_MEMORY_S 0.5
#define CLEAR_SWING_M 0.08
#define LEAST_WALKING_SPEED_M_S 0.22
#define FASTEST_BEAT_S 0.2
#define PATIENCE_S 0.75

void follow_arm_swing(arm_swing *arms, double swing_m, double walking_speed_m_s, double step_s) {
    if (arms->beat_s == 0)
        *arms = (arm_swing){.swing = swing_m, .beat_s = SLOWEST_BEAT_S};
    if (step_s == 0)
        return;
    double change = (arms->swing - swing_m) * expm1(-step_s / SMOOTHING_S);
    arms->swing += change;
    arms->habit = mix(swing_m, arms->habit, exp(-step_s / HABIT_S));
    double coming = arms->swing - arms->habit + change / step_s * FORESIGHT_S;
    arms->since_beat_s += step_s;
    if (coming * arms->coming_swing < 0) {
        arms->beat_s = arms->since_beat_s > FASTEST_BEAT_S ? arms->since_beat_s : arms->beat_s;
        arms->since_beat_s = 0;
    }
    arms->coming_swing = coming;
    arms->size = mix(fabs(coming), arms->size, exp(-step_s / SIZE_MEMORY_S));
    arms->keeps_time =
        arms->size > CLEAR_SWING_M && walking_speed_m_s > LEAST_WALKING_SPEED_M_S && arms->since_beat_s < PATIENCE_S;
}
