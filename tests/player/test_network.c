/* The network and its inputs in C, against what PyTorch made of the same poses. tools/estimator writes the reference.
 */
#include "player/estimate/features.h"
#include "support/support.h"

#include <stdlib.h>
#include <string.h>

enum { NUMBERS_A_TRACKER = 8, FRAME_NUMBERS = TRACKER_COUNT * NUMBERS_A_TRACKER + NETWORK_OUTPUTS, FRAMES = 40 };

static tracker_frame frame_of(const float *numbers, snw_pose change) {
    tracker_frame frame = {0};
    for (int k = 0; k < TRACKER_COUNT; k++, numbers += NUMBERS_A_TRACKER) {
        snw_pose pose = {{numbers[0], numbers[1], numbers[2]}, {numbers[3], numbers[4], numbers[5], numbers[6]}};
        frame.poses[k] = snw_pose_mul(change, pose);
        frame.seen_bits |= (uint32_t)(numbers[7] != 0) << k;
    }
    return frame;
}

/* Halfway through, the play space jumps by `jump`, which must make no difference. */
static double furthest_from_pytorch(snw_pose jump) {
    size_t size;
    float *reference = (float *)read_whole_file(SINEW_SOURCE_DIR "/tests/player/network_reference.bin", &size);
    assert_int_equal(size, (SHAPE_FEATURES + FRAMES * FRAME_NUMBERS) * sizeof(float));
    tracker_history history = {0};
    float inputs[NETWORK_INPUTS], memory[NETWORK_MEMORY] = {0}, outputs[NETWORK_OUTPUTS];
    memcpy(inputs + NETWORK_INPUTS - SHAPE_FEATURES, reference, SHAPE_FEATURES * sizeof(float));
    double furthest = 0;
    for (size_t index = 0; index < FRAMES; index++) {
        const float *numbers = reference + SHAPE_FEATURES + index * FRAME_NUMBERS;
        tracker_frame frame = frame_of(numbers, index < FRAMES / 2 ? snw_pose_identity() : jump);
        if (index == FRAMES / 2)
            carry_history(&history, jump);
        describe_frame(&history, &frame, inputs);
        run_network(inputs, memory, outputs);
        for (int k = 0; k < NETWORK_OUTPUTS; k++)
            furthest = max_of(furthest, fabs((double)outputs[k] - numbers[FRAME_NUMBERS - NETWORK_OUTPUTS + k]));
    }
    free(reference);
    return furthest;
}

static void the_outputs_are_pytorchs(void **state) {
    (void)state;
    assert_at_most(furthest_from_pytorch(snw_pose_identity()), 1e-3);
    assert_at_most(furthest_from_pytorch(snw_make_pose(snw_v3(30, 0, -7), quat_from_yaw(2.5))), 1e-3);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(the_outputs_are_pytorchs)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
