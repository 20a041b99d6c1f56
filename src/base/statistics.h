/* Order statistics. */
#ifndef SINEW_BASE_STATISTICS_H
#define SINEW_BASE_STATISTICS_H

#include <stddef.h>

/* The value that `share` of the values lie under; 0 where there are none. It reorders them, in linear time. */
double percentile_of(double *values, size_t count, double share);

#endif
