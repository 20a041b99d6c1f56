#include "contact/surface.h"

#define FLUSH_WITH_FLOOR_M 0.005
/* A pole is at least this many radii long, and thin enough for a limb to be on one side of it. */
#define POLE_SLENDERNESS 5.0
#define THICKEST_POLE_RADIUS_M 0.25
/* The sine of the slope from which a pole's band is a height. */
#define UPRIGHT_POLE_SLOPE 0.7
enum { SEGMENT_HALVINGS = 12 };

surface surface_floor(void) {
    return (surface){.kind = SURFACE_FLOOR,
                     .name = "floor",
                     .pose = snw_pose_identity(),
                     .axis = VEC3_UP,
                     .low = {-INFINITY, -INFINITY, -INFINITY},
                     .high = {INFINITY, 0, INFINITY}};
}

static snw_vec3 absolute(snw_vec3 v) {
    return snw_v3(fabs(v.x), fabs(v.y), fabs(v.z));
}

surface surface_from_prop(const snw_prop *prop) {
    snw_quat rotation = snw_quat_normalize(prop->pose.rotation);
    surface solid = {.name = prop->name,
                     .pose = snw_make_pose(prop->pose.position, rotation),
                     .axis = snw_rotate(rotation, VEC3_UP)};
    double radius = prop->radius_m, half_height = prop->shape == SNW_PROP_SPHERE ? radius : prop->height_m / 2;
    bool slender = 2 * half_height >= POLE_SLENDERNESS * radius && radius <= THICKEST_POLE_RADIUS_M;
    solid.kind = prop->shape == SNW_PROP_BOX        ? SURFACE_BOX
                 : slender                          ? SURFACE_POLE
                 : prop->shape == SNW_PROP_CYLINDER ? SURFACE_DRUM
                                                    : SURFACE_BALL;
    solid.half_size = solid.kind == SURFACE_BOX ? snw_scale(prop->size_m, 0.5) : snw_v3(radius, half_height, radius);
    snw_vec3 half_core = snw_scale(solid.axis, max_of(half_height - radius, 0)), centre = solid.pose.position;
    solid.core = (capsule){snw_sub(centre, half_core), snw_add(centre, half_core), radius, 0};

    snw_vec3 extent = absolute(snw_scale(solid.axis, solid.half_size.y));
    extent = snw_add(extent, absolute(snw_rotate(rotation, snw_v3(solid.half_size.x, 0, 0))));
    extent = snw_add(extent, absolute(snw_rotate(rotation, snw_v3(0, 0, solid.half_size.z))));
    solid.low = snw_sub(centre, extent);
    solid.high = snw_add(centre, extent);
    if (solid.high.y <= FLUSH_WITH_FLOOR_M) {
        solid = surface_floor();
        solid.name = prop->name;
    } else if (solid.kind == SURFACE_POLE && solid.low.y <= FLUSH_WITH_FLOOR_M &&
               fabs(solid.axis.y) > UPRIGHT_POLE_SLOPE) {
        /* It goes on below the floor, so that no foot can pass under its end. */
        snw_vec3 *foot = solid.axis.y > 0 ? &solid.core.start : &solid.core.end;
        *foot = snw_add_scaled(*foot, solid.axis, -1 / solid.axis.y);
    }
    return solid;
}

/* `beyond` holds how far the point lies outside each of three faces, whose outward normals are given. */
static surface_gap gap_to_corner(snw_vec3 beyond, snw_vec3 x, snw_vec3 y, snw_vec3 z) {
    double deepest = max_of(beyond.x, max_of(beyond.y, beyond.z));
    if (deepest <= 1e-12)
        return (surface_gap){.distance = deepest, .normal = deepest == beyond.y ? y : deepest == beyond.x ? x : z};
    snw_vec3 out = snw_scale(x, max_of(beyond.x, 0));
    out = snw_add_scaled(snw_add_scaled(out, y, max_of(beyond.y, 0)), z, max_of(beyond.z, 0));
    return (surface_gap){.distance = snw_length(out), .normal = snw_normalize_or(out, y)};
}

surface_gap prop_gap_to_point(const surface *solid, snw_vec3 point) {
    if (solid->kind == SURFACE_POLE || solid->kind == SURFACE_BALL) {
        snw_vec3 along = snw_sub(solid->core.end, solid->core.start), apart = snw_sub(point, solid->core.start);
        apart = snw_add_scaled(apart, along, -snw_clamp(snw_dot(apart, along) / snw_dot(along, along), 0, 1));
        return (surface_gap){snw_length(apart) - solid->core.radius, snw_normalize_or(apart, VEC3_RIGHT), point};
    }
    snw_vec3 local = snw_untransform(solid->pose, point), beyond = snw_sub(absolute(local), solid->half_size);
    snw_vec3 x = snw_v3(copysign(1, local.x), 0, 0), y = snw_v3(0, copysign(1, local.y), 0);
    if (solid->kind == SURFACE_DRUM) {
        x = snw_normalize_or(vec3_horizontal(local), x);
        beyond = snw_v3(snw_dot(local, x) - solid->half_size.x, beyond.y, -INFINITY);
    }
    surface_gap gap = gap_to_corner(beyond, x, y, snw_v3(0, 0, copysign(1, local.z)));
    return (surface_gap){gap.distance, snw_rotate(solid->pose.rotation, gap.normal), point};
}

static surface_gap gap_at_share(const surface *solid, capsule flesh, double share) {
    surface_gap gap = surface_gap_to_point(solid, snw_lerp(flesh.start, flesh.end, share));
    gap.distance -= flesh.radius - flesh.taper * share;
    return gap;
}

/* Tapered flesh touches on the thick side of where its centre line is nearest. */
static surface_gap gap_to_round(const surface *solid, capsule flesh) {
    surface_gap by_centre = capsule_gap(flesh, solid->core);
    if (flesh.taper <= 0)
        return by_centre;
    snw_vec3 axis = solid->kind == SURFACE_POLE ? solid->axis : VEC3_ZERO;
    snw_vec3 start = vec3_reject(snw_sub(flesh.start, solid->pose.position), axis);
    snw_vec3 along = vec3_reject(snw_sub(flesh.end, flesh.start), axis);
    double square = snw_dot(along, along), spare = square - flesh.taper * flesh.taper, share = 0;
    if (spare > 0) {
        share = -snw_dot(start, along) / square;
        share -= flesh.taper * snw_length(snw_add_scaled(start, along, share)) / sqrt(square * spare);
    }
    surface_gap by_skin = gap_at_share(solid, flesh, snw_clamp(share, 0, 1));
    return by_skin.distance < by_centre.distance ? by_skin : by_centre;
}

surface_gap surface_gap_to_capsule(const surface *solid, capsule flesh) {
    if (solid->kind == SURFACE_FLOOR)
        return flesh.end.y + flesh.taper < flesh.start.y
                   ? (surface_gap){flesh.end.y + flesh.taper - flesh.radius, VEC3_UP, flesh.end}
                   : (surface_gap){flesh.start.y - flesh.radius, VEC3_UP, flesh.start};
    if (solid->kind == SURFACE_POLE || solid->kind == SURFACE_BALL)
        return gap_to_round(solid, flesh);
    /* The distance to a convex solid is convex along a line, so its slope says which half holds the least. */
    snw_vec3 along = snw_sub(flesh.end, flesh.start);
    double shares[2] = {0, 1};
    surface_gap ends[2] = {gap_at_share(solid, flesh, 0), gap_at_share(solid, flesh, 1)};
    bool least_is_between =
        snw_dot(ends[0].normal, along) < -flesh.taper && snw_dot(ends[1].normal, along) > -flesh.taper;
    for (int i = 0; least_is_between && i < SEGMENT_HALVINGS; i++) {
        double share = (shares[0] + shares[1]) / 2;
        surface_gap middle = gap_at_share(solid, flesh, share);
        bool rising = snw_dot(middle.normal, along) > -flesh.taper;
        ends[rising] = middle;
        shares[rising] = share;
    }
    return ends[ends[1].distance < ends[0].distance];
}

double pole_level(const surface *pole, snw_vec3 point) {
    double along = snw_dot(snw_sub(point, pole->pose.position), pole->axis);
    return fabs(pole->axis.y) > UPRIGHT_POLE_SLOPE ? pole->pose.position.y + along * pole->axis.y : along;
}

snw_vec3 pole_axis_point(const surface *pole, double level) {
    double along = fabs(pole->axis.y) > UPRIGHT_POLE_SLOPE ? (level - pole->pose.position.y) / pole->axis.y : level;
    double most = max_of(pole->half_size.y - pole->core.radius, 0);
    return snw_add_scaled(pole->pose.position, pole->axis, snw_clamp(along, -most, most));
}
