#include "platform/platform.h"

#ifdef SINEW_NEEDS_AVX2
#include <cpuid.h>

static bool has_avx2(void) {
    enum { SSE_AND_AVX_STATE = 6 };
    unsigned a, b, c, d;
    if (!__get_cpuid(1, &a, &b, &c, &d) || !(c & bit_OSXSAVE))
        return false;
    /* The operating system has to save the wide registers, too. */
    __asm__ volatile("xgetbv" : "=a"(a), "=d"(d) : "c"(0));
    return (a & SSE_AND_AVX_STATE) == SSE_AND_AVX_STATE && __get_cpuid_count(7, 0, &a, &b, &c, &d) && b & bit_AVX2;
}
#endif

const char *platform_check_processor(void) {
#ifdef SINEW_NEEDS_AVX2
    if (!has_avx2())
        return "this processor lacks AVX2, which this build of Sinew needs";
#endif
    return NULL;
}
