/* The one wrapper for vector code. Its types take C's operators and subscripts, lane by lane, and the compiler turns
 * those into the target's instructions. What has no operator is here in four forms: AVX2, NEON, WebAssembly SIMD and
 * scalar. All four give the same bits.
 *
 * On x86, include it only in files that are built with SINEW_VECTOR_OPTIONS: the types' alignment depends on that. */
#ifndef SINEW_BASE_SIMD_H
#define SINEW_BASE_SIMD_H

#include <math.h>
#include <stdint.h>

#define SIMD_INLINE static inline __attribute__((always_inline, unused))

enum { LANE_COUNT = 8 };

/* Aligned only as malloc aligns, which is to 8 bytes on some 32-bit systems. */
#if UINTPTR_MAX > UINT32_MAX
#define SIMD_ALIGNMENT 16
#else
#define SIMD_ALIGNMENT 8
#endif
typedef double vec4 __attribute__((vector_size(4 * sizeof(double)), aligned(SIMD_ALIGNMENT)));
typedef float packed4 __attribute__((vector_size(4 * sizeof(float)), aligned(SIMD_ALIGNMENT)));

/* These may be laid over any array of their scalars. */
typedef float lanes __attribute__((vector_size(LANE_COUNT * sizeof(float)), aligned(sizeof(float)), may_alias));
typedef double quad __attribute__((vector_size(4 * sizeof(double)), aligned(sizeof(double)), may_alias));
typedef float narrow_quad __attribute__((vector_size(4 * sizeof(float)), aligned(sizeof(float)), may_alias));

/* As many bits, for shifting. */
typedef uint32_t lanes_words __attribute__((vector_size(sizeof(lanes))));

/* What a comparison gives: all bits set in each lane where it holds. */
typedef int32_t lanes_mask __attribute__((vector_size(sizeof(lanes))));
typedef int64_t vec4_mask __attribute__((vector_size(sizeof(vec4))));
typedef int32_t packed4_mask __attribute__((vector_size(sizeof(packed4))));
/* A packed4_mask as two integers, to test them at once. */
typedef int64_t packed4_mask_halves __attribute__((vector_size(sizeof(packed4))));

/* Picks lanes by constant indices, which count through `a` and then through `b`. */
#define SIMD_SHUFFLE(a, b, ...) __builtin_shufflevector(a, b, __VA_ARGS__)
/* To a type with as many lanes, as a cast converts a scalar. */
#define SIMD_CONVERT(vector, type) __builtin_convertvector(vector, type)

SIMD_INLINE lanes lanes_select(lanes_mask first, lanes a, lanes b) {
    return (lanes)((first & (lanes_mask)a) | (~first & (lanes_mask)b));
}

/* lanes_min is a < b ? a : b, and lanes_max is a > b ? a : b, also for NaN and for zeros of either sign.
 * lanes_where gives a bit for each lane of a mask. */
#if defined(__AVX2__) && !defined(SINEW_SCALAR)
SIMD_INLINE lanes lanes_min(lanes a, lanes b) {
    return __builtin_ia32_minps256(a, b);
}
SIMD_INLINE lanes lanes_max(lanes a, lanes b) {
    return __builtin_ia32_maxps256(a, b);
}
SIMD_INLINE unsigned lanes_where(lanes_mask mask) {
    return (unsigned)__builtin_ia32_movmskps256((lanes)mask);
}
SIMD_INLINE lanes lanes_sqrt(lanes a) {
#if __has_builtin(__builtin_elementwise_sqrt)
    return __builtin_elementwise_sqrt(a);
#else
    return __builtin_ia32_sqrtps256(a);
#endif
}

#else
/* NEON's and WebAssembly's own minimum treat NaN otherwise. */
SIMD_INLINE lanes lanes_min(lanes a, lanes b) {
    return lanes_select(a < b, a, b);
}
SIMD_INLINE lanes lanes_max(lanes a, lanes b) {
    return lanes_select(a > b, a, b);
}
#define LOW_HALF(a) SIMD_SHUFFLE(a, a, 0, 1, 2, 3)
#define HIGH_HALF(a) SIMD_SHUFFLE(a, a, 4, 5, 6, 7)
#define JOIN_HALVES(low, high) SIMD_SHUFFLE((packed4)(low), (packed4)(high), 0, 1, 2, 3, 4, 5, 6, 7)

#if defined(__aarch64__) && !defined(SINEW_SCALAR)
#include <arm_neon.h>
SIMD_INLINE unsigned lanes_where(lanes_mask mask) {
    mask &= (lanes_mask){1, 2, 4, 8, 16, 32, 64, 128};
    return vaddvq_u32((uint32x4_t)(LOW_HALF(mask) | HIGH_HALF(mask)));
}
SIMD_INLINE lanes lanes_sqrt(lanes a) {
    return JOIN_HALVES(vsqrtq_f32((float32x4_t)LOW_HALF(a)), vsqrtq_f32((float32x4_t)HIGH_HALF(a)));
}

#elif defined(__wasm_simd128__) && !defined(SINEW_SCALAR)
#include <wasm_simd128.h>
SIMD_INLINE unsigned lanes_where(lanes_mask mask) {
    return wasm_i32x4_bitmask((v128_t)LOW_HALF(mask)) | wasm_i32x4_bitmask((v128_t)HIGH_HALF(mask)) << 4;
}
SIMD_INLINE lanes lanes_sqrt(lanes a) {
    return JOIN_HALVES(wasm_f32x4_sqrt((v128_t)LOW_HALF(a)), wasm_f32x4_sqrt((v128_t)HIGH_HALF(a)));
}

#else
SIMD_INLINE unsigned lanes_where(lanes_mask mask) {
    unsigned bits = 0;
    for (int lane = 0; lane < LANE_COUNT; lane++)
        bits |= (mask[lane] & 1U) << lane;
    return bits;
}
SIMD_INLINE lanes lanes_sqrt(lanes a) {
    for (int lane = 0; lane < LANE_COUNT; lane++)
        a[lane] = sqrtf(a[lane]);
    return a;
}
#endif
#endif

#endif
