/* The inside of a script, and its style curves. */
#ifndef SINEW_CONTACT_SCRIPT_H
#define SINEW_CONTACT_SCRIPT_H

#include "platform/decimal.h"
#include "contact/performance.h"

enum { STYLE_COUNT = SNW_STYLE_RIGHT_ELBOW + 1, SPAN_TITLE_SIZE = 128 };

struct snw_script {
    snw_allocator allocator;
    snw_span *spans;
    size_t span_capacity;
    int span_count;
    double *curves[STYLE_COUNT];
    int curve_lengths[STYLE_COUNT];
};

/* Whether its surface is a part of a body, rather than the floor or a prop. */
static inline bool span_joins_limbs(const snw_span *span) {
    return span->type == SNW_SPAN_TOUCH || span->type == SNW_SPAN_CARRY;
}

snw_span span_make(snw_limb limb, snw_span_type type);
void script_remove(snw_script *script, int index);
void script_sort(snw_script *script);
/* Such as "right foot plant, 16.84–2.77 s". */
void span_title(const snw_span *span, char out[SPAN_TITLE_SIZE]);
/* The take's own value of a style curve, at one of the curve's samples. */
double style_of_take(const snw_performance *take, snw_style style, int sample);
/* Gives a script its take's own style curves. Where that take was made from a `source`, from its frame `first` on, they
 * depart from the take as the source's script does, and are absent where that has none. False when memory is out. */
bool script_carry_style(snw_script *script, const snw_performance *take, const snw_script *source_script,
                        const snw_performance *source, int first);
/* With two decimals, as every message gives a time. */
void format_seconds(char out[NUMBER_TEXT_SIZE], double seconds);

#endif
