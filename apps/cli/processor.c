/* A shared Jolt may run AVX2 code as it loads, before main can check the processor. Only a program's own
 * pre-initialisers run earlier. */
#include "cli.h"
#include "platform/platform.h"

#ifdef __GLIBC__
static void check_processor(void) {
    if (platform_check_processor())
        _Exit(cli_fail("%s", platform_check_processor()));
}

__attribute__((section(".preinit_array"), used)) static void (*const run_first)(void) = check_processor;
#endif
