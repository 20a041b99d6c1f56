/* Sinew's own forms of the C library's functions whose results differ between platforms. They use only the operations
 * that IEEE 754 defines exactly, so they give the same bits everywhere.
 *
 * The build includes this header first in every C file, so code calls sin, exp and qsort by their usual names.
 * tools/check-imports fails where a binary still imports such a function: add it here.
 *
 * Errors are under 4 units in the last place, with two exceptions. Angles beyond a million radians are reduced less
 * exactly, and pow loses up to three more units for each unit of |y log x|. */
#ifndef SINEW_PLATFORM_SAME_BITS_H
#define SINEW_PLATFORM_SAME_BITS_H

#include <math.h>
#include <stdlib.h>

#define PURE_FUNCTION __attribute__((const))
PURE_FUNCTION double same_sin(double x);
PURE_FUNCTION double same_cos(double x);
PURE_FUNCTION double same_tan(double x);
PURE_FUNCTION double same_asin(double x);
PURE_FUNCTION double same_acos(double x);
PURE_FUNCTION double same_atan2(double y, double x);
PURE_FUNCTION double same_exp(double x);
PURE_FUNCTION double same_expm1(double x);
PURE_FUNCTION double same_tanh(double x);
PURE_FUNCTION double same_log(double x);
PURE_FUNCTION double same_log1p(double x);
PURE_FUNCTION double same_log2(double x);
PURE_FUNCTION double same_log10(double x);
PURE_FUNCTION double same_pow(double x, double y);
PURE_FUNCTION double same_cbrt(double x);
PURE_FUNCTION double same_hypot(double x, double y);

/* C leaves open which of 0 and -0 is the lesser. */
static inline double same_fmin(double a, double b) {
    return a < b || isnan(b) ? a : b;
}
static inline double same_fmax(double a, double b) {
    return a > b || isnan(b) ? a : b;
}

/* Items that compare equal keep their order. It allocates nothing. */
void stable_sort(void *items, size_t count, size_t item_size, int (*compare)(const void *, const void *));

#define sin(...) same_sin(__VA_ARGS__)
#define cos(...) same_cos(__VA_ARGS__)
#define tan(...) same_tan(__VA_ARGS__)
#define asin(...) same_asin(__VA_ARGS__)
#define acos(...) same_acos(__VA_ARGS__)
#define atan(...) same_atan2(__VA_ARGS__, 1)
#define atan2(...) same_atan2(__VA_ARGS__)
#define exp(...) same_exp(__VA_ARGS__)
#define expm1(...) same_expm1(__VA_ARGS__)
#define tanh(...) same_tanh(__VA_ARGS__)
#define log(...) same_log(__VA_ARGS__)
#define log1p(...) same_log1p(__VA_ARGS__)
#define log2(...) same_log2(__VA_ARGS__)
#define log10(...) same_log10(__VA_ARGS__)
#define pow(...) same_pow(__VA_ARGS__)
#define cbrt(...) same_cbrt(__VA_ARGS__)
#define hypot(...) same_hypot(__VA_ARGS__)
#define fmin(...) same_fmin(__VA_ARGS__)
#define fmax(...) same_fmax(__VA_ARGS__)
#define qsort(...) stable_sort(__VA_ARGS__)

#endif
