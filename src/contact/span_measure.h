/* What the take really does during a span. Extraction writes these figures into a script; the audit checks them. */
#ifndef SINEW_CONTACT_SPAN_MEASURE_H
#define SINEW_CONTACT_SPAN_MEASURE_H

#include "contact/script.h"

/* A plant that turns further than this is a pivot. */
#define PIVOT_TURN_RAD (30 * SNW_DEGREE)

/* A still foot nearer its surface than this stands on it. Capture floors are uneven by most of this. */
#define FOOTING_M 0.10
/* Likewise for a palm, whose place within a mocap hand is only an estimate. */
#define HANDHOLD_M 0.09

typedef struct stance {
    int anchor_frame;
    snw_vec3 anchor;   /* where the toe or the palm really is in that frame, never a mean */
    double heading[2]; /* feet only: the least and the greatest */
    snw_pivot pivot;   /* the end of the foot that moves less while it turns */
} stance;

snw_vec3 limb_middle(const snw_performance *take, snw_limb limb, int frame);
/* A foot's toe, a palm, or the middle of another limb's capsule. */
static inline snw_vec3 limb_point(const snw_performance *take, snw_limb limb, int frame) {
    if ((int)limb >= CHAIN_COUNT)
        return limb_middle(take, limb, frame);
    return performance_in_lap(take, frame, performance_frame(take, frame)->ends[limb]);
}
/* The heel of a foot, or the wrist of a hand; for any other limb, its point. */
static inline snw_vec3 limb_rear_point(const snw_performance *take, snw_limb limb, int frame) {
    if ((int)limb >= CHAIN_COUNT)
        return limb_middle(take, limb, frame);
    const body_frame *own = performance_frame(take, frame);
    return performance_in_lap(
        take, frame, limb_is_foot(limb) ? own->heels[limb] : own->bones[chain_bone((int)limb, LINK_END)].position);
}
/* Of the lower end of a foot's sole, over the floor. */
static inline double sole_height(const snw_performance *take, int side, int frame) {
    const body_frame *own = performance_frame(take, frame);
    return min_of(own->heels[side].y, own->ends[side].y - take->body.feet[side].toe_height);
}
/* Of whichever part of the limb is nearest. */
surface_gap limb_gap(const snw_performance *take, snw_limb limb, snw_span_type type, int frame, const surface *solid);
/* The angle that a leg or an arm turns through round a pole, from root to tip, anticlockwise. */
double chain_winding(const snw_pose *bones, int chain, const surface *pole);

/* A foot stands on no slope past 60 degrees. */
static inline bool limb_can_rest_on(snw_limb limb, surface_gap gap) {
    return !limb_is_foot(limb) || gap.normal.y > 0.5;
}
/* The named surface nearest a limb, among those that could bear it, or NO_SURFACE if none is within reach. */
int limb_support(const snw_performance *take, snw_limb limb, snw_span_type type, int frame, double reach_m);
/* The prop that a span names, or NO_SURFACE if the scene lacks it. One that names none is on the nearest. */
int span_surface(const snw_performance *take, const snw_span *span);
/* Whether it has frames in the take, and its prop or its partner is there. */
bool span_can_be_met(const snw_performance *take, const snw_span *span);
/* Whether a span that names no prop rests on something unlisted, rather than on the floor or a prop. */
bool span_is_on_inferred_support(const snw_performance *take, const snw_span *span);

int stance_anchor_frame(const snw_performance *take, snw_limb limb, frame_range range);
stance stance_measure(const snw_performance *take, snw_limb limb, frame_range range);
/* The farthest that a limb strays from `anchor`, beyond what rolling or pivoting explains. */
double stance_excursion(const snw_performance *take, snw_limb limb, frame_range range, const stance *held,
                        snw_vec3 anchor);
/* Where round a pole a grip or a wrap sits. A captured palm may lie anywhere within the pole, and may face away from
 * it, so the way the hand lies across the pole has as much say as its place. A hand keeps to one side for a whole grip.
 */
typedef struct pole_hold {
    const snw_performance *take;
    const surface *pole;
    frame_range range;
    snw_limb limb;
    bool faces_away;
    snw_vec3 usual_side; /* in the hand's space; of unit length, or zero */
} pole_hold;

pole_hold pole_hold_measure(const snw_performance *take, const surface *pole, snw_limb limb, frame_range range);
/* A unit vector, square to the pole. */
snw_vec3 pole_hold_side(const pole_hold *hold, int frame);
double pole_hold_azimuth(const pole_hold *hold, int frame);

/* The middle of a span's corridor, which it must have, in a frame of its range. */
double corridor_azimuth(const snw_span *span, frame_range range, int frame);
/* Adds a span over these frames, with every field that its type has derived from the take. */
snw_status script_add_derived(snw_script *script, const snw_performance *take, snw_limb limb, snw_span_type type,
                              frame_range range, int surface_index, snw_error *error);

#endif
