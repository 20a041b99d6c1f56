/* Edits of a whole clip: a stretch of it, another rate, another place and heading, and where its travel is kept. */
#ifndef SINEW_EDIT_H
#define SINEW_EDIT_H

#include "sinew/rig.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Travel and heading are the pelvis's, smoothed over about a stride, so that its sway stays with the hips. */
typedef enum snw_root_motion {
    SNW_ROOT_MOTION_HIPS = 0, /* the hips carry both */
    SNW_ROOT_MOTION_ROOT = 1, /* a joint above the hips carries both, at its rest height; the body moves as before */
    SNW_ROOT_MOTION_NONE = 2, /* both are taken out: the body stays at the origin, and faces as its rig rests */
    SNW_ROOT_MOTION_TURN_ONLY = 3 /* the travel is taken out, and the body still turns */
} snw_root_motion;

/* The edits are made in this order. The defaults make a copy. */
typedef struct snw_edit_def {
    uint32_t struct_size;
    snw_root_motion root_motion; /* applied last */
    const snw_clip *clip;
    /* The stretch to keep, from the clip's first frame. Each is taken to the nearest frame; an end past the last frame,
     * as the default is, keeps all that follows. */
    double from_s, to_s;
    double frame_rate_hz;        /* 0 keeps the clip's */
    snw_vec3 added_velocity_m_s; /* steady travel to add, as to put a walk back on its treadmill */
    bool recentres;              /* the pelvis starts above the origin */
    bool faces_forward;          /* the body starts facing the way that its rig rests */
    bool loop;                   /* the last frame leads on to the first: a new rate keeps it, and smoothing wraps */
    double turn_rad;             /* about Y through the origin, anticlockwise from above */
    /* NULL, or what snw_create_rooted_rig made of the clip's rig. The result is then a clip of that. */
    const snw_rig *rooted_rig;
} snw_edit_def;

SNW_API void snw_init_edit_def(snw_edit_def *def, size_t size);
/* A new clip of the same rig, for the caller to destroy. SNW_ROOT_MOTION_ROOT fails on a rig with no root joint. */
SNW_API snw_status snw_edit_clip(const snw_edit_def *def, snw_clip **out_clip, snw_error *error);
/* The joint that takes root motion. Of those above the hips it is the nearest that is named "root", else the nearest
 * that rests at the height of the feet, else the hips' parent. -1 where the hips have no parent. */
SNW_API int32_t snw_find_root_joint(const snw_rig *rig);
/* For a rig with no root joint: a copy under a new first joint at the origin, named "root" or, where that is taken,
 * "root_motion". Save its clips with no body. */
SNW_API snw_status snw_create_rooted_rig(const snw_rig *rig, snw_rig **out_rig, snw_error *error);

#ifdef __cplusplus
}
#endif
#endif
