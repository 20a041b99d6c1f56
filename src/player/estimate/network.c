/* Every sum is taken in one order, in single precision, so all platforms give the same bits.
 *
 * weights.bin was trained on motion from the Carnegie Mellon University Graphics Lab, and from Quaternius's Universal
 * Animation Library (CC0). The data used in this project was obtained from mocap.cs.cmu.edu. The database was created
 * with funding from NSF EIA-0196217.
 *
 * That file holds a centre and a gain for each input, and then the layers. A layer is a scale and a bias for each
 * output, and then its weights as signed bytes: for each block of outputs, BLOCK bytes for each input. */
#include "player/estimate/network.h"

#include "base/simd.h"
#include "estimator_weights.h"

#include <string.h>

enum { ENCODED = 160, GATES = 3 * NETWORK_MEMORY, DECODED = 160, LAST = 128, WIDEST = ENCODED + NETWORK_MEMORY };
enum { BLOCK = 4 * LANE_COUNT };
#define MOST_INPUT 8.0f
/* A cartoon's proportions are taken for the nearest that the network has seen. */
#define MOST_SHAPE_INPUT 1.25f

#define LAYER_BYTES(inputs, outputs) ((outputs) * (2 * sizeof(float) + (inputs)))
_Static_assert(sizeof estimator_weights - 1 == 2 * sizeof(float) * NETWORK_INPUTS +
                                                   LAYER_BYTES(NETWORK_INPUTS, ENCODED) + LAYER_BYTES(ENCODED, GATES) +
                                                   LAYER_BYTES(NETWORK_MEMORY, GATES) + LAYER_BYTES(WIDEST, DECODED) +
                                                   LAYER_BYTES(DECODED, LAST) + LAYER_BYTES(LAST, NETWORK_OUTPUTS),
               "weights.bin is for a network of another shape");

typedef const unsigned char *weight_cursor;

SIMD_INLINE lanes stored_lanes(weight_cursor floats, size_t first) {
    lanes values;
    memcpy(&values, floats + first * sizeof(float), sizeof values);
    return values;
}

static float stored_float(weight_cursor floats, size_t index) {
    float value;
    memcpy(&value, floats + index * sizeof value, sizeof value);
    return value;
}

/* Moves the cursor to the next layer. About half of all inputs are zero, and are left out. */
static void apply_layer(weight_cursor *cursor, const float *inputs, size_t input_count, float *outputs,
                        size_t output_count) {
    weight_cursor scales = *cursor, biases = scales + output_count * sizeof(float);
    weight_cursor weights = biases + output_count * sizeof(float);
    uint32_t active[WIDEST];
    size_t active_count = 0;
    for (uint32_t input = 0; input < input_count; input++) {
        active[active_count] = input;
        active_count += inputs[input] != 0;
    }
    for (size_t first = 0; first < output_count; first += BLOCK, weights += input_count * BLOCK) {
        lanes sums[4] = {0};
        for (size_t k = 0; k < active_count; k++) {
            lanes_words words;
            memcpy(&words, weights + (size_t)active[k] * BLOCK, sizeof words);
            float input = inputs[active[k]];
            sums[0] += SIMD_CONVERT((lanes_mask)(words << 24) >> 24, lanes) * input;
            sums[1] += SIMD_CONVERT((lanes_mask)(words << 16) >> 24, lanes) * input;
            sums[2] += SIMD_CONVERT((lanes_mask)(words << 8) >> 24, lanes) * input;
            sums[3] += SIMD_CONVERT((lanes_mask)words >> 24, lanes) * input;
        }
        for (size_t byte = 0, at = first; byte < 4; byte++, at += LANE_COUNT)
            *(lanes *)(outputs + at) = sums[byte] * stored_lanes(scales, at) + stored_lanes(biases, at);
    }
    *cursor = weights;
}

static void rectify(float *values, size_t count) {
    for (lanes *group = (lanes *)values; group < (lanes *)(values + count); group++)
        *group = lanes_max(*group, (lanes){0});
}

/* Lambert's continued fraction, to within 0.0001. It reaches 1 at the bound. */
SIMD_INLINE lanes lanes_tanh(lanes x) {
    const lanes bound = (lanes){0} + 4.97f;
    x = lanes_min(lanes_max(x, -bound), bound);
    lanes square = x * x;
    return x * (135135 + square * (17325 + square * (378 + square))) /
           (135135 + square * (62370 + square * (3150 + square * 28)));
}

SIMD_INLINE lanes lanes_sigmoid(lanes x) {
    return 0.5f + 0.5f * lanes_tanh(0.5f * x);
}

/* The gates are in PyTorch's order: reset, update, and new. */
static void update_memory(weight_cursor *cursor, const float *encoded, float *memory) {
    enum { GROUPS = NETWORK_MEMORY / LANE_COUNT };
    lanes seen[3][GROUPS], recalled[3][GROUPS];
    apply_layer(cursor, encoded, ENCODED, (float *)seen, GATES);
    apply_layer(cursor, memory, NETWORK_MEMORY, (float *)recalled, GATES);
    for (size_t k = 0; k < GROUPS; k++) {
        lanes reset = lanes_sigmoid(seen[0][k] + recalled[0][k]), kept = lanes_sigmoid(seen[1][k] + recalled[1][k]);
        lanes fresh = lanes_tanh(seen[2][k] + reset * recalled[2][k]), *state = (lanes *)memory + k;
        *state = fresh + kept * (*state - fresh);
    }
}

void run_network(const float inputs[NETWORK_INPUTS], float memory[NETWORK_MEMORY], float out_values[NETWORK_OUTPUTS]) {
    float scaled[NETWORK_INPUTS], joined[WIDEST], decoded[DECODED], last[LAST];
    for (size_t k = 0; k < NETWORK_INPUTS; k++) {
        float value =
            (inputs[k] - stored_float(estimator_weights, k)) * stored_float(estimator_weights, NETWORK_INPUTS + k);
        float most = k < NETWORK_INPUTS - SHAPE_FEATURES ? MOST_INPUT : MOST_SHAPE_INPUT;
        scaled[k] = value > most ? most : value > -most ? value : -most;
    }
    weight_cursor cursor = estimator_weights + 2 * sizeof scaled;
    apply_layer(&cursor, scaled, NETWORK_INPUTS, joined, ENCODED);
    rectify(joined, ENCODED);
    update_memory(&cursor, joined, memory);
    memcpy(joined + ENCODED, memory, NETWORK_MEMORY * sizeof *memory);
    apply_layer(&cursor, joined, WIDEST, decoded, DECODED);
    rectify(decoded, DECODED);
    apply_layer(&cursor, decoded, DECODED, last, LAST);
    rectify(last, LAST);
    apply_layer(&cursor, last, LAST, out_values, NETWORK_OUTPUTS);
}
