/* Reading decimal numbers, with no regard to the locale. */
#include "io/file.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { EXACT_POWERS = 23, KEPT_DIGITS = 19, LARGEST_EXPONENT = 100000 };
static const double powers_of_ten[EXACT_POWERS] = {1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                                   1e8,  1e9,  1e10, 1e11, 1e12, 1e13, 1e14, 1e15,
                                                   1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22};

static bool is_digit(char letter) {
    return letter >= '0' && letter <= '9';
}

static const char *add_exponent(const char *at, int64_t *exponent) {
    if (*at != 'e' && *at != 'E')
        return at;
    const char *digit = at + 1 + (at[1] == '-' || at[1] == '+');
    if (!is_digit(*digit))
        return at;
    int64_t value = 0;
    for (; is_digit(*digit); digit++)
        value = value < LARGEST_EXPONENT ? 10 * value + (*digit - '0') : value;
    *exponent += at[1] == '-' ? -value : value;
    return digit;
}

static double scale_by_ten(uint64_t digits, int64_t exponent) {
    /* Where both operands are exact, so is the rounding of the result. */
    if (digits < (uint64_t)1 << 53 && llabs(exponent) < EXACT_POWERS)
        return exponent < 0 ? (double)digits / powers_of_ten[-exponent] : (double)digits * powers_of_ten[exponent];
    char text[64]; /* with no decimal mark in it, every locale reads it alike */
    snprintf(text, sizeof text, "%llue%lld", (unsigned long long)digits, (long long)exponent);
    return strtod(text, NULL);
}

const char *number_parse(const char *text, bool decimal_comma, double *out) {
    const char *at = text + (*text == '-' || *text == '+');
    uint64_t digits = 0;
    int64_t exponent = 0;
    int kept = 0;
    bool any = false, in_fraction = false;
    for (;; at++) {
        if (is_digit(*at)) {
            any = true;
            if (kept < KEPT_DIGITS) {
                digits = 10 * digits + (uint64_t)(*at - '0');
                kept += digits != 0;
                exponent -= in_fraction;
            } else {
                exponent += !in_fraction;
            }
        } else if (!in_fraction && (*at == '.' || (decimal_comma && *at == ',' && is_digit(at[1])))) {
            in_fraction = true;
        } else {
            break;
        }
    }
    if (!any)
        return NULL;
    at = add_exponent(at, &exponent);
    double value = scale_by_ten(digits, exponent);
    if (!isfinite(value))
        return NULL;
    *out = *text == '-' ? -value : value;
    return at;
}
