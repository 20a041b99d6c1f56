/* Keeping whole capsules out of the floor, the props and the body itself. */
#ifndef SINEW_RETARGET_CLEARANCE_H
#define SINEW_RETARGET_CLEARANCE_H

#include "retarget/terms.h"

/* The solve keeps this much air between flesh and a prop, which covers what its last step leaves undone. */
#define PROP_MARGIN_M 0.002

/* The gap to a surface as seen from the side on which the performer's capsule, `own`, lies. It is the true gap while
 * the flesh is on that side. Flesh on the wrong side of a pole is behind it, however far from it, and the normal
 * leads back to the right side. */
surface_gap sided_gap(const surface *solid, capsule flesh, capsule own);

void clearance_add_floor(term_list *terms, const term_node *node);
/* `before` is the node one earlier, for the sweep from it, or NULL. */
void clearance_add_props(term_list *terms, const term_node *node, const term_node *before);
void clearance_add_self(term_list *terms, const term_node *node);

#endif
