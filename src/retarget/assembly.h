/* The linear system of a Gauss-Newton step: the terms, and the smoothness of each correction in time. */
#ifndef SINEW_RETARGET_ASSEMBLY_H
#define SINEW_RETARGET_ASSEMBLY_H

#include "retarget/newton.h"

/* The weight that smoothness gives one node of a limb, which a contact must outweigh to hold it. */
double assembly_smoothness_weight(double node_rate_hz);
/* Solves for the nodes' `free` unknowns, whose steps then lie in order from each node's `first_row` of the system's
 * solution. False when memory is out. */
bool assembly_solve(newton *solver);

#endif
