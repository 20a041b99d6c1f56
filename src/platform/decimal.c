/* Writing decimal numbers. printf would follow the host's locale, and would take longer than a simulation that it
 * traces. */
#include "platform/decimal.h"

#include <assert.h>
#include <math.h>
#include <stdint.h>
#include <stdio.h>

/* For what does not fit an integer: printf's digits, with the locale's decimal mark put right. */
static size_t format_by_printf(char out[NUMBER_TEXT_SIZE], double value) {
    char text[NUMBER_TEXT_SIZE];
    snprintf(text, sizeof text, "%.17g", value);
    size_t length = 0;
    for (const char *at = text; *at; at++)
        if ((*at >= '0' && *at <= '9') || *at == '-' || *at == '+' || (*at >= 'a' && *at <= 'z'))
            out[length++] = *at;
        else if (length && out[length - 1] != '.')
            out[length++] = '.';
    out[length] = '\0';
    return length;
}

size_t number_format(char out[NUMBER_TEXT_SIZE], double value, int decimals) {
    static const double powers_of_ten[] = {1e0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12};
    assert(decimals >= 0 && decimals <= 12);
    double scaled = fabs(value) * powers_of_ten[decimals] + 0.5;
    if (!(scaled < 1e18))
        return format_by_printf(out, value);
    uint64_t digits = (uint64_t)scaled;
    size_t length = 0;
    if (value < 0 && digits)
        out[length++] = '-';
    for (; decimals > 0 && digits % 10 == 0; decimals--)
        digits /= 10;
    char reversed[NUMBER_TEXT_SIZE];
    int count = 0;
    for (; digits || count <= decimals; digits /= 10)
        reversed[count++] = (char)('0' + digits % 10);
    while (count-- > 0) {
        out[length++] = reversed[count];
        if (count == decimals && count > 0)
            out[length++] = '.';
    }
    out[length] = '\0';
    return length;
}
