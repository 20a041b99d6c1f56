/* Extraction with thresholds of the caller's choice, to show that the result does not hang on them. */
#ifndef SINEW_CONTACT_EXTRACT_H
#define SINEW_CONTACT_EXTRACT_H

#include "contact/dwell.h"

snw_status extract_script(const snw_performance *take, const dwell_rules *plant_rules, snw_script **out_script,
                          snw_error *error);

#endif
