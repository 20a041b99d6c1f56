/* The poses that the unknowns make of the draft, eight frames at a time.
 *
 * Each correction turns its own bones in the world and leaves the others' directions alone, so its size is the style
 * that it costs. A limb swings as a whole and bends in the plane that it has in the take. */
#ifndef SINEW_RETARGET_POSING_H
#define SINEW_RETARGET_POSING_H

#include "contact/skin.h"
#include "retarget/draft.h"
#include "retarget/unknowns.h"

/* One frame of a batch. */
typedef struct posed_frame {
    const struct posed_batch *batch;
    const draft_frame *base;
    const float *unknowns;
    int lane, frame;
    int node; /* the caller's number for it */
    snw_vec3 pelvis;
} posed_frame;

/* The cosines of a shin's lean between which its lower end comes to be a part of the sole. */
#define LYING_SHIN 0.3f
#define UPRIGHT_SHIN 0.7f

/* The lowest skin of one half of a foot. */
typedef struct sole_end {
    lanes heights;      /* from the pelvis */
    lanes_mask indices; /* in its outline */
} sole_end;

/* Positions are from each frame's pelvis. Lanes past `count` repeat the first. */
typedef struct posed_batch {
    const draft *motion;
    int count;
    posed_frame frames[LANE_COUNT];
    lanes pelvis_heights;
    lanes_pose bones[SNW_BODY_BONE_COUNT];
    lanes_segment capsules[SNW_BODY_BONE_COUNT];
    lanes_vec3 ends[CHAIN_COUNT], heels[2]; /* an end is a toe or a palm */
    lanes_vec3 tips[2];                     /* of the toes, before the ground bends them; as low as their skin */
    sole_end soles[2][2];                   /* by side: the front, then the rear */
    lanes drafted_bends[CHAIN_COUNT];       /* from straight; negative where a limb bends backward */
    lanes_vec3 spins[UNKNOWN_COUNT];        /* the turn in the world for a unit change of each unknown */
} posed_batch;

static inline void posing_start(posed_batch *batch, const draft *motion) {
    batch->motion = motion;
    batch->count = 0;
}
/* Returns whether the batch is now full. The correction must outlive it. */
bool posing_add(posed_batch *batch, int node, int frame, const correction *own);
/* Poses the frames that were added, of which there must be one. */
void posing_apply(posed_batch *batch);
/* Adds what only the terms need: the capsules and the soles. */
void posing_place_volume(posed_batch *batch);
/* The gap from one half of a foot to the floor: by its skin, or else by its heel or its toe. */
surface_gap posed_sole_gap(const posed_frame *posed, int side, bool is_rear);

static inline snw_vec3 posed_point(const posed_frame *posed, const lanes_vec3 *points) {
    return snw_add(posed->pelvis, vec3_in_lane(points, posed->lane));
}
static inline snw_pose posed_bone(const posed_frame *posed, snw_bone bone) {
    const lanes_pose *poses = &posed->batch->bones[bone];
    return snw_make_pose(posed_point(posed, &poses->position), quat_in_lane(&poses->rotation, posed->lane));
}
static inline capsule posed_capsule(const posed_frame *posed, snw_bone bone) {
    const lanes_segment *lines = &posed->batch->capsules[bone];
    const capsule *shape = &posed->batch->motion->body.capsules[bone];
    return (capsule){posed_point(posed, &lines->start), posed_point(posed, &lines->end), shape->radius, shape->taper};
}
/* Of a comparison across a batch, a bit for each of its frames in which it holds. */
static inline unsigned posed_where(const posed_batch *batch, lanes_mask mask) {
    return lanes_where(mask) & ((1u << batch->count) - 1);
}
/* The change of a limb's bend, in radians, that a value of its unknown makes. */
static inline double posing_bend(double unknown) {
    return 4 * atan(unknown / 4);
}

#endif
