/* Retargeting by contract: a body solves its own motion against a contact script, and gates measure the result. */
#ifndef SINEW_RETARGET_H
#define SINEW_RETARGET_H

#include "sinew/contact.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct snw_retarget_def {
    uint32_t struct_size;
    const snw_performance *performance;
    /* Audit it first: the solve does its best with whatever it is given. NULL gives a plain copy of the rotations,
     * with the travel scaled to the legs, to compare against. */
    const snw_script *script;
    const snw_rig *body;   /* must outlive the clip */
    snw_log log;           /* hears of a joint that both skeletons have, and whose motion cannot be kept */
    snw_progress progress; /* in place of the performance's, as for one of several bodies that share it */
} snw_retarget_def;

SNW_API void snw_init_retarget_def(snw_retarget_def *def, size_t size);
/* A clip of the body with the take's frames and rate, for the caller to destroy. Bones never stretch: a contact out of
 * reach is met as nearly as it can be, and its gate says by how much. */
SNW_API snw_status snw_retarget(const snw_retarget_def *def, snw_clip **out_clip, snw_error *error);
/* Two people together, in one space: they keep their holds, and keep out of each other. The first def's performance was
 * given the second's as its partner, and its script has the spans between them. snw_retarget leaves those out. */
SNW_API snw_status snw_retarget_pair(const snw_retarget_def *def, const snw_retarget_def *partner_def,
                                     snw_clip **out_clip, snw_clip **out_partner_clip, snw_error *error);

/* Owned by its snw_gates. Later releases may add fields at the end, and more gates. */
typedef struct snw_gate {
    const char *name; /* such as "slide" */
    const char *unit; /* "mm", "m/s", "deg", "%", or "" for a count or a ratio */
    double value, limit;
    bool at_least; /* the limit is a least value, not a greatest */
    bool ok;
} snw_gate;

/* One stretch in which a gate fails. Owned by its snw_gates. Later releases may add fields at the end. */
typedef struct snw_miss {
    const char *gate;
    const char *part; /* a limb's or a bone's name; "" for the whole body */
    double time_s;    /* of the worst moment */
    double value;     /* in the gate's unit */
    char text[160];   /* such as "left hand grip, 1.20–3.00 s: 32 mm off its hold" */
} snw_miss;

typedef struct snw_gates snw_gates;

/* Measures any clip that has the take's frames, by its joints and the skin on them. */
SNW_API snw_status snw_measure_gates(const snw_performance *performance, const snw_script *script,
                                     const snw_clip *result, snw_gates **out_gates, snw_error *error);
/* The same for the first of a pair, with what lies between the two. For the second, call snw_measure_gates. */
SNW_API snw_status snw_measure_pair_gates(const snw_performance *performance, const snw_script *script,
                                          const snw_clip *result, const snw_clip *partner_result, snw_gates **out_gates,
                                          snw_error *error);
/* NULL is allowed. */
SNW_API void snw_destroy_gates(snw_gates *gates);
/* Each gives its items from index 0 until NULL. There is a miss for every gate that fails, in order of time. */
SNW_API const snw_gate *snw_get_gate(const snw_gates *gates, int32_t index);
/* A miss says where and by how much a gate failed. */
SNW_API const snw_miss *snw_get_miss(const snw_gates *gates, int32_t index);

#ifdef __cplusplus
}
#endif
#endif
