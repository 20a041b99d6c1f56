/* An observer of one oscillation, which expects the pace that goes with the speed and then learns the person's own.
 * The gains and delays were fitted to real takes: see bench/three_point.c. */
#include "player/estimate/gait.h"

/* The reference body's pace at 1 m/s, and the power of speed that it rises with. */
#define USUAL_STRIDES_PER_S 0.79
#define PACE_EXPONENT 0.45
#define SLOWEST_PACE_SPEED_M_S 0.39
#define FASTEST_PACE_SPEED_M_S 5.0
/* What 1 m/s of sideways sway counts for, beside 1 m by which one hand is ahead. */
#define SWAY_WEIGHT_S 1.2
/* How much of a surprise each state takes, for each radian of the stride. */
#define WAVE_GAIN 0.57
#define QUARTER_WAVE_GAIN 1.2
#define HABIT_GAIN 0.39
#define TEMPO_GAIN 0.17
#define TEMPO_MEMORY_S 1.4
#define MOST_TEMPO 0.4
/* With nothing to go on at first, it believes what it sees this much more, for a moment. */
#define FIRST_GAIN_TIMES 7.6
#define FIRST_MOMENT_S 0.2
#define CLEAR_WAVE_M 0.07
#define LEAST_WALKING_SPEED_M_S 0.18
#define RUN_FROM_M_S 2.0
#define RUN_TO_M_S 3.6
/* The share of a stride from the top of the wave to the left foot's landing. */
#define WALKING_LANDING_DELAY 0.065
#define RUNNING_LANDING_DELAY 0.22

/* Above zero where the left foot is ahead. */
static double sign_of_stride(const tracker_poses *trackers, const trunk_pose *trunk) {
    snw_quat heading = quat_from_yaw(trunk->yaw);
    snw_vec3 apart = snw_sub(trackers->hands[SNW_LEFT].position, trackers->hands[SNW_RIGHT].position);
    snw_vec3 along = snw_normalize_or(trunk->travel, snw_rotate(heading, VEC3_FORWARD));
    return snw_unrotate(heading, apart).z + SWAY_WEIGHT_S * snw_cross(along, trunk->velocity).y;
}

static void observe(gait *rhythm, double sign, double step_s) {
    double turn = 2 * SNW_PI * rhythm->strides_per_s * step_s;
    double wave = rhythm->wave * cos(turn) - rhythm->quarter_wave * sin(turn);
    double quarter_wave = rhythm->wave * sin(turn) + rhythm->quarter_wave * cos(turn);
    double eagerness = 1 + FIRST_GAIN_TIMES * exp(-rhythm->age_s / FIRST_MOMENT_S);
    /* Implicit, so that a long step cannot overshoot. */
    double surprise = (sign - wave - rhythm->habit) * turn / (1 + (WAVE_GAIN * eagerness + HABIT_GAIN) * turn);
    double power = wave * wave + quarter_wave * quarter_wave + CLEAR_WAVE_M * CLEAR_WAVE_M;
    rhythm->tempo =
        snw_clamp(rhythm->tempo * exp(-step_s / TEMPO_MEMORY_S) - TEMPO_GAIN * surprise * quarter_wave / power,
                  -MOST_TEMPO, MOST_TEMPO);
    rhythm->wave = wave + WAVE_GAIN * eagerness * surprise;
    rhythm->quarter_wave = quarter_wave - QUARTER_WAVE_GAIN * eagerness * eagerness * surprise / (1 + turn * eagerness);
    rhythm->habit += HABIT_GAIN * surprise;
}

void follow_gait(gait *rhythm, const tracker_poses *trackers, const trunk_pose *trunk, double size, double step_s) {
    /* Bodies of every size walk alike at speeds in proportion to the root of it. */
    double speed = -snw_unrotate(quat_from_yaw(trunk->yaw), trunk->velocity).z / sqrt(size);
    double sign = sign_of_stride(trackers, trunk) / size;
    if (rhythm->age_s == 0)
        rhythm->wave = sign;
    rhythm->strides_per_s = USUAL_STRIDES_PER_S / sqrt(size) * exp(rhythm->tempo) *
                            pow(snw_clamp(speed, SLOWEST_PACE_SPEED_M_S, FASTEST_PACE_SPEED_M_S), PACE_EXPONENT);
    observe(rhythm, sign, step_s);
    rhythm->age_s += step_s;
    rhythm->running = smoothstep(RUN_FROM_M_S, RUN_TO_M_S, speed);
    rhythm->keeps_time = speed > LEAST_WALKING_SPEED_M_S && hypot(rhythm->wave, rhythm->quarter_wave) > CLEAR_WAVE_M;
}

double stride_until_landing(const gait *rhythm, int side) {
    double until = mix(WALKING_LANDING_DELAY, RUNNING_LANDING_DELAY, rhythm->running) + (side == SNW_RIGHT ? 0.5 : 0) -
                   atan2(rhythm->quarter_wave, rhythm->wave) / (2 * SNW_PI);
    return until - floor(until);
}
