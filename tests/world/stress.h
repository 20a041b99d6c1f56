/* Random calls of the world's whole API, with values that are mostly sane and sometimes anything. */
#ifndef SINEW_TESTS_WORLD_STRESS_H
#define SINEW_TESTS_WORLD_STRESS_H

#include <stdint.h>

typedef struct stress_tally {
    long calls, successes, stale_ids, bad_arguments, out_of_memory, full, ticks;
} stress_tally;

/* One world's life. Fails the test where anything non-finite is published, or memory is left over. */
void stress_world(uint64_t seed, long call_count, stress_tally *tally);

#endif
