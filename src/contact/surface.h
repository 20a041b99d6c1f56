/* The floor and the props as things to measure distances to. */
#ifndef SINEW_CONTACT_SURFACE_H
#define SINEW_CONTACT_SURFACE_H

#include "contact/mesh.h"
#include "sinew/contact.h"

/* For what takes or gives large values in a hot loop, which a call would copy through memory. */
#define ALWAYS_INLINE static inline __attribute__((always_inline, unused))

#define FLUSH_WITH_FLOOR_M 0.005

typedef struct capsule {
    snw_vec3 start, end;
    double radius;
    double taper; /* how much thinner it is at its end */
} capsule;

typedef enum surface_kind {
    SURFACE_FLOOR,
    SURFACE_POLE,
    SURFACE_BALL,
    SURFACE_BOX,
    SURFACE_DRUM,
    SURFACE_MESH
} surface_kind;

typedef struct surface {
    surface_kind kind;
    const char *name;
    snw_pose pose;
    snw_vec3 half_size; /* of its bounds, in its own space */
    capsule core;       /* the whole of a pole or a ball */
    snw_vec3 axis;      /* its own Y, in the world */
    snw_vec3 low, high; /* its bounds in the world: for one that moves, of its whole path */
    snw_prop_shape shape;
    triangle_mesh *mesh; /* in its own space */
    snw_pose *path;      /* by frame of the take, or NULL for one that stands still */
    int path_count;
    bool is_approached; /* at some time the performer comes near enough to use it */
} surface;

typedef struct surface_gap {
    double distance; /* negative inside */
    snw_vec3 normal; /* out of the surface */
    snw_vec3 point;  /* the nearest point of the capsule's centre line */
} surface_gap;

surface surface_floor(void);
/* A hull or a mesh comes back as the box of its `size_m`. */
surface surface_from_shape(const snw_prop *prop);
/* The same for one that stands still, which comes back as SURFACE_FLOOR if it is flush with that. */
surface surface_from_prop(const snw_prop *prop);
/* Sets its core, axis and bounds to suit the pose. */
void surface_move(surface *solid, snw_pose pose);
/* A surface as it stands in a stored frame of the take: itself, or else a copy in `spare`. */
static inline const surface *surface_at(const surface *solid, int frame, surface *spare) {
    if (!solid->path)
        return solid;
    *spare = *solid;
    spare->path = NULL;
    surface_move(spare, solid->path[frame < solid->path_count ? frame : solid->path_count - 1]);
    return spare;
}
surface_gap prop_gap_to_point(const surface *solid, snw_vec3 point);
static inline surface_gap surface_gap_to_point(const surface *solid, snw_vec3 point) {
    return solid->kind == SURFACE_FLOOR ? (surface_gap){point.y, VEC3_UP, point} : prop_gap_to_point(solid, point);
}
surface_gap surface_gap_to_capsule(const surface *solid, capsule volume);

/* A quick test that errs toward true. */
static inline bool surface_is_near(const surface *solid, snw_vec3 point, double range) {
    return point.x > solid->low.x - range && point.x < solid->high.x + range && point.z > solid->low.z - range &&
           point.z < solid->high.z + range && point.y > solid->low.y - range && point.y < solid->high.y + range;
}

static inline snw_vec3 surface_nearest_point(const surface *solid, snw_vec3 point) {
    surface_gap gap = surface_gap_to_point(solid, point);
    return snw_add_scaled(point, gap.normal, -gap.distance);
}

/* The direction from a pole's axis to the point, square to the axis and not normalised. */
static inline snw_vec3 pole_radial(const surface *pole, snw_vec3 point) {
    return vec3_reject(snw_sub(point, pole->pose.position), pole->axis);
}
static inline double pole_azimuth(const surface *pole, snw_vec3 point) {
    return yaw_of(snw_untransform(pole->pose, point));
}
/* The angle round the pole from one point to another, anticlockwise, in [-pi, pi]. */
static inline double pole_sweep(const surface *pole, snw_vec3 from, snw_vec3 to) {
    snw_vec3 a = pole_radial(pole, from), b = pole_radial(pole, to);
    return atan2(snw_dot(snw_cross(a, b), pole->axis), snw_dot(a, b));
}
/* Whether a normal of a pole comes off its end, where there are no sides. */
static inline bool pole_is_passed(const surface *pole, snw_vec3 normal) {
    return fabs(snw_dot(normal, pole->axis)) > 0.3;
}
/* The measure of a grip's band: see snw_span. */
double pole_level(const surface *pole, snw_vec3 point);
snw_vec3 pole_axis_point(const surface *pole, double level);

static inline capsule capsule_ball(snw_vec3 centre, double radius) {
    return (capsule){centre, centre, radius, 0};
}
ALWAYS_INLINE capsule capsule_place(snw_pose pose, capsule local) {
    return (capsule){snw_transform(pose, local.start), snw_transform(pose, local.end), local.radius, local.taper};
}
static inline capsule capsule_lerp(capsule a, capsule b, double t) {
    return (capsule){snw_lerp(a.start, b.start, t), snw_lerp(a.end, b.end, t), a.radius, a.taper};
}
/* The gap between two capsules, with the normal from `other` toward `volume`. */
ALWAYS_INLINE surface_gap capsule_gap(capsule volume, capsule other) {
    double own_share, other_share;
    closest_on_segments(volume.start, volume.end, other.start, other.end, &own_share, &other_share);
    snw_vec3 point = snw_lerp(volume.start, volume.end, own_share);
    snw_vec3 apart = snw_sub(point, snw_lerp(other.start, other.end, other_share));
    double length = snw_length(apart);
    return (surface_gap){length - volume.radius + volume.taper * own_share - other.radius + other.taper * other_share,
                         length > 1e-12 ? snw_scale(apart, 1 / length) : VEC3_RIGHT, point};
}

#endif
