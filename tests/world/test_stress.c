/* SINEW_STRESS_CALLS sets the number of calls, and SINEW_STRESS_SEED the first world's seed. */
#include "world/fixture.h"
#include "world/stress.h"

#include <stdlib.h>

enum { DEFAULT_CALLS = 100000, CALLS_A_WORLD = 10000 };

static long setting(const char *name, long fallback) {
    const char *text = getenv(name);
    return text ? strtol(text, NULL, 10) : fallback;
}

static void random_calls_never_crash_leak_or_publish_nonsense(void **state) {
    (void)state;
    stress_tally tally = {0};
    for (long seed = setting("SINEW_STRESS_SEED", 1); tally.calls < setting("SINEW_STRESS_CALLS", DEFAULT_CALLS);
         seed++) {
        if (getenv("SINEW_SHOW_FIGURES"))
            print_message("seed %ld\n", seed);
        stress_world((uint64_t)seed, CALLS_A_WORLD, &tally);
    }
    print_message("%ld calls and %ld ticks: %ld done, %ld stale, %ld refused, %ld out of memory, %ld full\n",
                  tally.calls, tally.ticks, tally.successes, tally.stale_ids, tally.bad_arguments, tally.out_of_memory,
                  tally.full);
    assert_true(tally.successes > tally.calls / 2 && tally.ticks > tally.calls / 100);
    assert_true(tally.stale_ids && tally.bad_arguments && tally.out_of_memory);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(random_calls_never_crash_leak_or_publish_nonsense),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
