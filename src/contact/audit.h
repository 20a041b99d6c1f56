#ifndef SINEW_CONTACT_AUDIT_H
#define SINEW_CONTACT_AUDIT_H

#include "contact/script.h"

/* The audit of one span against the take alone, whatever other spans there are. */
snw_verdict audit_alone(const snw_performance *take, const snw_span *span);
/* The frames that two spans of one limb share, beyond the one in which the first may hand over to the second. */
bool spans_overlap(const snw_performance *take, const snw_span *a, const snw_span *b);

#endif
