/* The body of a ragdoll that was made from a rig: its bones, its measures, and how its legs reach the ground. */
#ifndef SINEW_RAGDOLL_FIGURE_H
#define SINEW_RAGDOLL_FIGURE_H

#include "base/geometry.h"
#include "sinew/ragdoll.h"
#include "skeleton/skeleton.h"

/* How a ragdoll's bodies stand for a rig's bones. A body's space is its bone's. */
typedef struct rig_map {
    int32_t bone_bodies[SNW_BONE_COUNT];
    snw_bone bones[SNW_BODY_BONE_COUNT];
    int parents[SNW_BODY_BONE_COUNT];
    snw_vec3 offsets[SNW_BODY_BONE_COUNT]; /* from the parent, in the T-pose; the first, from the pelvis */
    int body_count;
    double pelvis_height_m;
    bool untwists_hips; /* see untwist_hips */
} rig_map;

/* A foot is one capsule. */
typedef struct leg_build {
    int thigh, shin, foot; /* bodies */
    double thigh_m, shin_m;
    snw_vec3 heel, tip; /* the centres of its two ends, in the foot's space */
    double radius_m;
} leg_build;

/* It is measured from the bodies, so a save need not hold it. */
typedef struct figure_build {
    leg_build legs[2];
    double mass_shares[SNW_BODY_BONE_COUNT];
    snw_vec3 centres[SNW_BODY_BONE_COUNT]; /* of mass, in each body */
    double patches_m[SNW_BODY_BONE_COUNT]; /* the radius of the ground that each could press on, round a contact */
    double mass_kg, leg_m, sole_length_m, sole_width_m;
    double size, time_scale; /* of its legs against an adult's, and of the time that they take to swing */
    double torque_scale;     /* against the reference body's */
} figure_build;

/* How a foot lies, in terms that stay the same while it rolls from heel to toe without slipping. */
typedef struct footprint {
    snw_vec3 centre; /* of the sole, were it laid flat, at the height of its lowest point */
    double yaw, roll;
    double pitch; /* above 0 the heel is raised */
} footprint;

/* A step of the animation's. It is under way once the time to its lift has passed. */
typedef struct coming_step {
    double lift_s, land_s;
    snw_vec3 place; /* of its footprint's centre, as it lands */
} coming_step;

enum { MOST_COMING_STEPS = 4 };

typedef struct coming_steps {
    coming_step steps[MOST_COMING_STEPS];
    int32_t count;
} coming_steps;

/* What a tick of the animation says beside its pose. */
typedef struct animation_frame {
    snw_pose feet[2];       /* with no fade, which would make them skate */
    snw_vec3 drift_m_s;     /* what a fade adds to the clip's own travel */
    double floor_m;         /* the height that it stands on; NaN where that must be found from its feet */
    coming_steps coming[2]; /* of each foot, in seconds from now, where it is scouted */
    bool is_cut;            /* the feet have jumped */
    bool has_looped, is_scouted;
} animation_frame;

/* figure.c */
void figure_measure(const snw_world *world, const rig_map *map, const snw_body_id *ids, figure_build *out_build);
snw_vec3 figure_centre_of_mass(const rig_map *map, const figure_build *build, const snw_pose *bodies);
/* A body's local rotation is in its parent's space, and the first body's is in the world. */
void figure_read_locals(const rig_map *map, const snw_pose *bodies, snw_quat *out_locals);
void figure_place_locals(const rig_map *map, const snw_quat *locals, snw_vec3 hips, snw_pose *out_bodies);
/* The yaw of a body that may be pitched any way. */
double heading_of(snw_quat rotation);

/* legs.c */
footprint read_footprint(const leg_build *leg, snw_pose foot);
snw_pose place_foot(const leg_build *leg, footprint print, snw_vec3 ground_normal);
/* Bends the leg so that its foot comes as near as it can to a pose. The knee keeps to its plane, turned by `turn`. */
void reach_with_leg(const leg_build *leg, snw_pose foot, snw_quat turn, snw_pose *bodies);
/* The ground under a point, between two heights. False where there is none, or it is too steep to stand on. */
bool probe_ground(const snw_world *world, snw_body_id foot, snw_vec3 point, double top_m, double bottom_m,
                  snw_hit *out_hit);

#endif
