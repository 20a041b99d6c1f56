/* Jolt's shared library runs AVX2 code as it loads, before main and before snw_create_world can check. Only a
 * program's own pre-initialisers run earlier. */
#include "cli.h"

#if defined(__x86_64__) && defined(__GLIBC__)
#include <unistd.h>

static void check_processor(void) {
    static const char message[] = "sinew: this processor lacks AVX2, which the physics library needs\n";
    __builtin_cpu_init();
    if (__builtin_cpu_supports("avx2"))
        return;
    ssize_t written = write(STDERR_FILENO, message, sizeof message - 1);
    (void)written;
    _exit(CLI_BAD_INPUT);
}

__attribute__((section(".preinit_array"), used)) static void (*const run_first)(void) = check_processor;
#endif
