/* The reference is the C library in long double. */
#include "support/support.h"

#include <float.h>
#include <string.h>

enum { TRIALS = 20000 };
#define MOST_ULPS 4.0

static double ulps_between(double value, long double exact) {
    if (value == (double)exact)
        return 0;
    return (double)(fabsl(value - exact) / fmax(ldexp(DBL_EPSILON, ilogb((double)exact)), DBL_TRUE_MIN));
}

/* Spread evenly over the range in half the trials, and over its magnitudes in the rest. */
static double draw(uint64_t *seed, double low, double high) {
    double value = random_between(seed, low, high);
    return random_bits(seed) % 2 ? value : ldexp(value, -(int)(random_bits(seed) % 60));
}

static const struct {
    const char *name;
    double (*own)(double);
    long double (*exact)(long double);
    double low, high;
} functions[] = {
    {"sin", same_sin, sinl, -10, 10},   {"sin, far", same_sin, sinl, -1e6, 1e6}, {"cos", same_cos, cosl, -10, 10},
    {"tan", same_tan, tanl, -10, 10},   {"asin", same_asin, asinl, -1, 1},       {"acos", same_acos, acosl, -1, 1},
    {"exp", same_exp, expl, -745, 709}, {"expm1", same_expm1, expm1l, -50, 50},  {"tanh", same_tanh, tanhl, -30, 30},
    {"log", same_log, logl, 0, 4},      {"log, far", same_log, logl, 0, 1e300},  {"log1p", same_log1p, log1pl, -1, 4},
    {"log2", same_log2, log2l, 0, 100}, {"log10", same_log10, log10l, 0, 100},   {"cbrt", same_cbrt, cbrtl, -1e9, 1e9}};

static void each_function_is_within_a_few_last_places(void **state) {
    (void)state;
#ifdef _WIN32
    skip_because("MinGW's sinl is too coarse for a reference");
#endif
    uint64_t seed = 1;
    for (size_t k = 0; k < COUNT_OF(functions); k++) {
        double worst = 0;
        for (int trial = 0; trial < TRIALS; trial++) {
            double x = draw(&seed, functions[k].low, functions[k].high);
            worst = max_of(worst, ulps_between(functions[k].own(x), functions[k].exact(x)));
            assert_false(isnan(worst));
        }
        check_range(worst, 0, MOST_ULPS, functions[k].name, __FILE__, __LINE__);
    }
    double worst_atan2 = 0, worst_hypot = 0, worst_pow_share = 0;
    for (int trial = 0; trial < TRIALS; trial++) {
        double y = draw(&seed, -9, 9), x = draw(&seed, -9, 9), base = fabs(x);
        worst_atan2 = max_of(worst_atan2, ulps_between(atan2(y, x), atan2l(y, x)));
        worst_hypot = max_of(worst_hypot, ulps_between(hypot(y, x), hypotl(y, x)));
        double allowed = MOST_ULPS + 3 * fabs(y * log(base));
        worst_pow_share = max_of(worst_pow_share, ulps_between(pow(base, y), powl(base, y)) / allowed);
        assert_false(isnan(worst_atan2 + worst_hypot + worst_pow_share));
    }
    assert_at_most(worst_atan2, MOST_ULPS);
    assert_at_most(worst_hypot, MOST_ULPS);
    assert_at_most(worst_pow_share, 1);
}

static void assert_alike(const char *name, double x, double y, double own, double expected) {
    bool alike = isnan(expected)
                     ? isnan(own)
                     : !signbit(own) == !signbit(expected) && (own == expected || ulps_between(own, expected) <= 4);
    if (!alike)
        fail_msg("%s(%g, %g) is %g, not %g", name, x, y, own, expected);
}

static void zeros_infinities_and_nan_follow_the_standard(void **state) {
    (void)state;
    const double edges[] = {0, -0.0, 1, -1, 2, -3, 0.5, -0.5, INFINITY, -INFINITY, NAN};
    for (const double *x = edges; x < edges + COUNT_OF(edges); x++) {
        for (size_t k = 0; k < COUNT_OF(functions); k++)
            assert_alike(functions[k].name, *x, 0, functions[k].own(*x), (double)functions[k].exact(*x));
        for (const double *y = edges; y < edges + COUNT_OF(edges); y++) {
            assert_alike("atan2", *x, *y, atan2(*x, *y), (atan2)(*x, *y));
            assert_alike("pow", *x, *y, pow(*x, *y), (pow)(*x, *y));
            assert_alike("hypot", *x, *y, hypot(*x, *y), (hypot)(*x, *y));
        }
    }
    assert_at_most(fabs(sin(1e300)), 1);
    assert_near(hypot(3e300, 4e300) / 5e300, 1, 1e-15);
    double power = 1;
    for (int exponent = 0; exponent <= 22; exponent++, power *= 10)
        assert_true(pow(10, exponent) == power && log10(power) == exponent && log2(ldexp(1, exponent)) == exponent);
}

static void the_bits_are_those_of_every_other_platform(void **state) {
    (void)state;
    uint64_t seed = 2, hash = 0;
    for (size_t k = 0; k < COUNT_OF(functions); k++)
        for (int trial = 0; trial < TRIALS; trial++) {
            double value = functions[k].own(draw(&seed, functions[k].low, functions[k].high));
            uint64_t bits;
            memcpy(&bits, &value, sizeof bits);
            hash ^= bits;
            hash = random_bits(&hash);
        }
    assert_true(hash == 0xF829C2351952084AU);
}

static int compare_keys(const void *a, const void *b) {
    return *(const int *)a - *(const int *)b;
}

/* An item is its key, its first place, and padding, which for some is longer than the sort's buffer. */
static void sorting_keeps_ties_in_order(void **state) {
    (void)state;
    uint64_t seed = 3;
    for (int trial = 0; trial < 200; trial++) {
        size_t width = trial % 10 ? 2 + trial % 7 : 1100, count = random_bits(&seed) % (trial % 10 ? 3000 : 40);
        int *items = calloc(count * width + 1, sizeof *items), *keys = calloc(count + 1, sizeof *keys);
        for (size_t i = 0; i < count; i++) {
            items[i * width] = keys[i] = (int)(random_bits(&seed) % (1U + trial * trial));
            items[i * width + 1] = items[i * width + width - 1] = (int)i;
        }
        qsort(items, count, width * sizeof *items, compare_keys);
        for (size_t i = 0; i < count; i++) {
            const int *item = items + i * width, *before = i ? item - width : item;
            assert_true(item[0] == keys[item[1]] && item[1] == item[width - 1]);
            assert_true(!i || before[0] < item[0] || (before[0] == item[0] && before[1] < item[1]));
        }
        free(items);
        free(keys);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(each_function_is_within_a_few_last_places),
                                       cmocka_unit_test(zeros_infinities_and_nan_follow_the_standard),
                                       cmocka_unit_test(the_bits_are_those_of_every_other_platform),
                                       cmocka_unit_test(sorting_keeps_ties_in_order)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
