/* The network's view of the body, at any tick rate.
 *
 * The network runs at 30 Hz. Four copies of its state take turns at 120 Hz, so that the work is even from tick to tick,
 * and their outputs are averaged and smoothed. It predicts 1/30 s ahead, which is the delay that this adds.
 *
 * The result moves only as far as the trackers give it cause to, so a person who keeps still has a still body. */
#ifndef SINEW_PLAYER_ESTIMATE_PREDICTOR_H
#define SINEW_PLAYER_ESTIMATE_PREDICTOR_H

#include "player/estimate/features.h"

enum { PREDICTOR_PHASES = 4, SMOOTHING_STAGES = 2 };

/* The network's outputs, as vectors in play space. Add snw_side for a limb's, or twice that for a foot's axes. */
typedef enum predicted_vector {
    PREDICTED_TRUNK_AXES, /* Y and Z, of each link from the pelvis to the neck */
    PREDICTED_FOOT_AXES = PREDICTED_TRUNK_AXES + 2 * LINK_HEAD,
    PREDICTED_CLAVICLE = PREDICTED_FOOT_AXES + 4,
    PREDICTED_UPPER_ARM = PREDICTED_CLAVICLE + 2,
    PREDICTED_THIGH = PREDICTED_UPPER_ARM + 2,
    PREDICTED_SHIN = PREDICTED_THIGH + 2,
    PREDICTED_VECTOR_COUNT = PREDICTED_SHIN + 2
} predicted_vector;

typedef struct prediction {
    snw_vec3 vectors[PREDICTED_VECTOR_COUNT];
    double contacts[2]; /* the chance that each foot is planted */
} prediction;

typedef struct predictor_phase {
    tracker_history history;
    float memory[NETWORK_MEMORY];
    prediction latest;
} predictor_phase;

/* Starts all zero. */
typedef struct predictor {
    predictor_phase phases[PREDICTOR_PHASES];
    prediction smoothed[SMOOTHING_STAGES], earlier; /* the last is the final stage, one turn ago */
    prediction shown;
    double head_speed_m_s, top_speed_m_s; /* the highest of late: of the head, and of any tracker */
    tracker_frame last_frame;             /* of the last tick */
    double age_s;
    double turn_share; /* how much of the time to the next turn has passed */
    uint32_t next_phase;
} predictor;

prediction predict_pose(predictor *self, const proportions *body, const tracker_poses *trackers, double step_s);
/* From two predicted axes. */
snw_quat predicted_rotation(const prediction *predicted, int first_axis);
void carry_predictor(predictor *self, const proportions *body, snw_pose jump);

#endif
