#ifndef SINEW_PLATFORM_DECIMAL_H
#define SINEW_PLATFORM_DECIMAL_H

#include <stddef.h>

enum { NUMBER_TEXT_SIZE = 40 };
/* Writes `value` rounded to `decimals` places (0 to 12), with a point for a decimal mark and no trailing zeros. Returns
 * the length. */
size_t number_format(char out[NUMBER_TEXT_SIZE], double value, int decimals);

#endif
