/* Gates read the result's joints afresh. They use the shapes of bodies and props, and nothing of the solve. */
#ifndef SINEW_RETARGET_GATES_H
#define SINEW_RETARGET_GATES_H

#include "contact/span_measure.h"
#include "sinew/retarget.h"

typedef enum gate_id {
    GATE_SLIDE,
    GATE_GRIP,
    GATE_REACH,
    GATE_FLOOR,
    GATE_PROP,
    GATE_CROSSINGS,
    GATE_SIDES,
    GATE_SPEED,
    GATE_JERK,
    GATE_STYLE,
    GATE_AGREEMENT,
    GATE_SEAM,
    GATE_COUNT
} gate_id;

struct snw_gates {
    snw_allocator allocator;
    snw_gate gates[GATE_COUNT];
    snw_miss *misses;
    size_t miss_capacity;
    int miss_count;
    bool out_of_memory;
};

typedef struct inspection {
    snw_gates *gates;
    const snw_performance *take;
    const snw_script *script;
    snw_performance result; /* among the take's props */
} inspection;

/* The worst of one gate over a frame, or over a stretch of them. */
typedef struct finding {
    double value; /* in the gate's unit */
    int frame;
    const char *part;
    const char *cause; /* follows the complaint, or is NULL */
} finding;

static inline void finding_offer(finding *worst, double value, int frame, const char *part) {
    if (!(value <= worst->value))
        *worst = (finding){value, frame, part, NULL};
}

/* Raises the gate's value to the finding's, and records a miss if that is over the limit. `span` may be NULL. */
void gates_record(inspection *job, gate_id gate, finding found, const snw_span *span);
/* For a gate that is measured frame by frame: gathers a stretch of failing frames into one miss. Call it once more
 * with a value of zero after the last frame. */
void gates_follow(inspection *job, gate_id gate, finding *stretch, finding now);

void gates_check_contacts(inspection *job);
void gates_check_clearance(inspection *job);
void gates_check_motion(inspection *job);

#endif
