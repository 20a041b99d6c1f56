/* The elementary functions of same_bits.h. Each reduces its argument to a small range, and sums a Taylor series there,
 * in two interleaved halves so that the multiplications overlap. */
#include "platform/same_bits.h"

#include <float.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

_Static_assert(FLT_EVAL_METHOD == 0, "doubles must be computed as doubles: on 32-bit x86, use -msse2 -mfpmath=sse");

#define HALF_PI 0x1.921fb54442d18p+0
#define HALF_PI_REST 0x1.1a62633145c07p-54
#define LN2 0x1.62e42fefa39efp-1
#define LN10 0x1.26bb1bbb55516p+1
/* Parts of a constant, with so few bits in all but the last that their products with a whole number are exact. */
#define HALF_PI_1 0x1.921fb54p+0
#define HALF_PI_2 0x1.10b46118p-30
#define HALF_PI_3 0x1.313198a2e037p-61
#define LN2_1 0x1.62e42feep-1
#define LN2_2 0x1.a39ef35793c76p-33
#define LARGEST_EXACT_ANGLE 4e6

/* For |x| under 2^51: the sum has no bits left for a fraction. */
static double nearest_whole(double x) {
    return (x + 0x1.8p52) - 0x1.8p52;
}

/* For an exponent from -1022 to 1023. */
static double power_of_two(int exponent) {
    uint64_t bits = (uint64_t)(exponent + 1023) << 52;
    double power;
    memcpy(&power, &bits, sizeof power);
    return power;
}

/* ---- Angles ---- */

/* Both for |x| up to pi/4. */
static inline double small_sin(double x) {
    double s = x * x, q = s * s;
    double even = -1 / 6.0 + q * (-1 / 5040.0 + q * (-1 / 39916800.0 + q * (-1 / 1307674368000.0)));
    double odd = 1 / 120.0 + q * (1 / 362880.0 + q * (1 / 6227020800.0 + q * (1 / 355687428096000.0)));
    return x == 0 ? x : x + x * s * (even + s * odd);
}

static inline double small_cos(double x) {
    double s = x * x, q = s * s;
    double even = 1 / 24.0 + q * (1 / 40320.0 + q * (1 / 479001600.0 + q * (1 / 20922789888000.0)));
    double odd = -1 / 720.0 + q * (-1 / 3628800.0 + q * (-1 / 87178291200.0));
    return 1 - (0.5 * s - q * (even + s * odd));
}

/* Takes whole quarter turns out of the angle, and returns their count modulo 4. */
static inline unsigned reduce_angle(double *angle) {
    double x = *angle;
    if (fabs(x) <= HALF_PI / 2)
        return 0;
    if (!(fabs(x) < LARGEST_EXACT_ANGLE)) {
        if (!isfinite(x)) {
            *angle = NAN;
            return 0;
        }
        x = fmod(x, 4 * HALF_PI);
    }
    double turns = nearest_whole(x * (1 / HALF_PI));
    *angle = ((x - turns * HALF_PI_1) - turns * HALF_PI_2) - turns * HALF_PI_3;
    return (unsigned)(int)turns & 3;
}

static inline double sin_after_turns(double x, unsigned turns) {
    double value = turns & 1 ? small_cos(x) : small_sin(x);
    return turns & 2 ? -value : value;
}

double same_sin(double x) {
    unsigned turns = reduce_angle(&x);
    return sin_after_turns(x, turns);
}

double same_cos(double x) {
    unsigned turns = reduce_angle(&x);
    return sin_after_turns(x, turns + 1);
}

double same_tan(double x) {
    unsigned turns = reduce_angle(&x);
    return turns & 1 ? -small_cos(x) / small_sin(x) : small_sin(x) / small_cos(x);
}

/* For t from 0 to 1: the angle of a nearby eighth, and the small angle from there. */
static inline double atan_of_share(double t) {
    static const double atan_of_eighths[] = {0,
                                             0x1.fd5ba9aac2f6ep-4,
                                             0x1.f5b75f92c80ddp-3,
                                             0x1.6f61941e4def1p-2,
                                             0x1.dac670561bb4fp-2,
                                             0x1.1e00babdefeb4p-1,
                                             0x1.4978fa3269ee1p-1,
                                             0x1.700a7c5784634p-1,
                                             0x1.921fb54442d18p-1};
    int eighths = (int)(8 * t);
    if (eighths)
        t = (t - 0.125 * eighths) / (1 + t * (0.125 * eighths));
    double s = t * t, q = s * s;
    double even = -1 / 3.0 + q * (-1 / 7.0 + q * (-1 / 11.0 + q * (-1 / 15.0)));
    double odd = 1 / 5.0 + q * (1 / 9.0 + q * (1 / 13.0 + q * (1 / 17.0)));
    return atan_of_eighths[eighths] + (t + t * s * (even + s * odd));
}

double same_atan2(double y, double x) {
    double rise = fabs(y), run = fabs(x);
    bool is_steep = rise > run;
    double share = is_steep ? run / rise : rise / run;
    if (isnan(share)) {
        if (isnan(x) || isnan(y))
            return NAN;
        share = rise == 0 ? 0 : 1; /* both are zero, or both infinite */
    }
    double angle = atan_of_share(share);
    if (is_steep)
        angle = HALF_PI + ((signbit(x) ? angle : -angle) + HALF_PI_REST);
    else if (signbit(x))
        angle = 2 * HALF_PI - (angle - 2 * HALF_PI_REST);
    return copysign(angle, y);
}

double same_asin(double x) {
    return same_atan2(x, sqrt((1 - x) * (1 + x)));
}

double same_acos(double x) {
    return same_atan2(sqrt((1 - x) * (1 + x)), x);
}

/* ---- Exponentials ---- */

/* exp(x) is (1 + the result) * 2^*out_exponent. */
static inline double split_exp(double x, int *out_exponent) {
    double halvings = nearest_whole(x * (1 / LN2)), r = (x - halvings * LN2_1) - halvings * LN2_2, s = r * r;
    double even =
        1 / 2.0 + s * (1 / 24.0 + s * (1 / 720.0 + s * (1 / 40320.0 + s * (1 / 3628800.0 + s * (1 / 479001600.0)))));
    double odd = 1 / 6.0 + s * (1 / 120.0 +
                                s * (1 / 5040.0 + s * (1 / 362880.0 + s * (1 / 39916800.0 + s * (1 / 6227020800.0)))));
    *out_exponent = (int)halvings;
    return r + s * (even + r * odd);
}

double same_exp(double x) {
    if (!(fabs(x) < 750))
        return x < 0 ? 0 : x * INFINITY;
    int exponent;
    double rest = split_exp(x, &exponent);
    /* In two steps, since the whole power may lie outside the doubles. */
    return (1 + rest) * power_of_two(exponent / 2) * power_of_two(exponent - exponent / 2);
}

double same_expm1(double x) {
    if (!(fabs(x) < 40))
        return same_exp(x) - 1;
    int exponent;
    double rest = split_exp(x, &exponent), power = power_of_two(exponent);
    return x == 0 ? x : (power - 1) + power * rest;
}

double same_tanh(double x) {
    double t = same_expm1(-2 * fabs(x));
    return copysign(t / (t + 2), x);
}

/* For a positive, finite x: log(x) is the result + *out_exponent * log(2). */
static inline double split_log(double x, int *out_exponent) {
    double mantissa = frexp(x, out_exponent);
    if (mantissa < 0.70710678) {
        mantissa *= 2;
        --*out_exponent;
    }
    /* log(1 + f) is 2 atanh(t), and 2t is f - ft. */
    double f = mantissa - 1, t = f / (2 + f), s = t * t, q = s * s;
    double even = 2 / 3.0 + q * (2 / 7.0 + q * (2 / 11.0 + q * (2 / 15.0 + q * (2 / 19.0))));
    double odd = 2 / 5.0 + q * (2 / 9.0 + q * (2 / 13.0 + q * (2 / 17.0 + q * (2 / 21.0))));
    return f - t * (f - s * (even + s * odd));
}

static bool is_positive_and_finite(double x) {
    return x > 0 && x < INFINITY;
}

double same_log(double x) {
    if (!is_positive_and_finite(x))
        return x == 0 ? -INFINITY : x > 0 ? x : NAN;
    int exponent;
    double rest = split_log(x, &exponent);
    return exponent * LN2_1 + (rest + exponent * LN2_2);
}

double same_log1p(double x) {
    double sum = 1 + x;
    if (sum == 1)
        return x;
    /* The second term gives back what the sum rounded away. */
    return same_log(sum) + (is_positive_and_finite(sum) ? (x - (sum - 1)) / sum : 0);
}

double same_log2(double x) {
    if (!is_positive_and_finite(x))
        return same_log(x);
    int exponent;
    double rest = split_log(x, &exponent);
    return exponent + rest / LN2;
}

/* A power of ten gives its exponent exactly, since callers take the floor. */
double same_log10(double x) {
    double value = same_log(x) / LN10, whole = nearest_whole(value);
    return fabs(value - whole) < 1e-12 && same_pow(10, whole) == x ? whole : value;
}

double same_pow(double x, double y) {
    enum { MOST_FACTORS = 22 }; /* 10^22 is the largest power of ten that a double holds exactly */
    bool is_whole = floor(y) == y;
    if (is_whole && fabs(y) <= MOST_FACTORS) {
        double product = 1;
        for (int factors = (int)fabs(y); factors; factors /= 2, x *= x)
            product *= factors % 2 ? x : 1;
        return y < 0 ? 1 / product : product;
    }
    if (x < 0 && !is_whole && isfinite(x))
        return NAN;
    double size = fabs(x) == 1 ? 1 : same_exp(y * same_log(fabs(x)));
    return signbit(x) && is_whole && fabs(fmod(y, 2)) == 1 ? -size : size;
}

double same_cbrt(double x) {
    if (!is_positive_and_finite(fabs(x)))
        return x;
    double root = copysign(same_exp(same_log(fabs(x)) / 3), x);
    return root - (root - x / (root * root)) / 3; /* one step of Newton's method */
}

double same_hypot(double x, double y) {
    double larger = fmax(fabs(x), fabs(y));
    if (larger == INFINITY)
        return INFINITY;
    double scale = larger > 0x1p500 ? 0x1p-600 : larger < 0x1p-500 ? 0x1p600 : 1;
    x *= scale;
    y *= scale;
    return sqrt(x * x + y * y) / scale;
}
