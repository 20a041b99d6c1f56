/* Gates read the result's joints afresh, and its skin on them. They use the shapes of bodies and props, and nothing of
 * the solve. */
#ifndef SINEW_RETARGET_GATES_H
#define SINEW_RETARGET_GATES_H

#include "contact/replay.h"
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
    GATE_UNMET,
    GATE_TOUCH,
    GATE_CARRY,
    GATE_SELF,
    GATE_PARTNER,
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
    replay *replay;         /* the same, with its skin */
    replay *partner;        /* the partner's result, or NULL */
    replay *performer;      /* the take, where it has a skin; or NULL */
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

/* Frames in which script and result agree, and those in which they do not. */
typedef struct agreement {
    int agreed, faults;
    finding first_fault;
} agreement;

static inline void gates_count(agreement *counts, bool agrees, int frames, int frame, snw_limb limb) {
    if (!agrees && !counts->faults)
        counts->first_fault = (finding){0, frame, snw_get_limb_name(limb), NULL};
    *(agrees ? &counts->agreed : &counts->faults) += frames;
}

void gates_check_between_limbs(inspection *job, const snw_span *span, agreement *counts);
void gates_check_overlaps(inspection *job);
void gates_check_contacts(inspection *job);
void gates_check_clearance(inspection *job);
void gates_check_motion(inspection *job);

#endif
