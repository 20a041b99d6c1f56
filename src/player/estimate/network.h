/* The learned estimator's network: an encoder, a gated recurrent unit, and a decoder. tools/estimator trains it. */
#ifndef SINEW_PLAYER_ESTIMATE_NETWORK_H
#define SINEW_PLAYER_ESTIMATE_NETWORK_H

enum { NETWORK_INPUTS = 182, NETWORK_MEMORY = 96, NETWORK_OUTPUTS = 64 };
/* The last of the inputs are the body's proportions. */
enum { SHAPE_FEATURES = 23 };

/* One frame. `memory` starts all zero. On x86 it needs AVX2. */
void run_network(const float inputs[NETWORK_INPUTS], float memory[NETWORK_MEMORY], float out_values[NETWORK_OUTPUTS]);

#endif
