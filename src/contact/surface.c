#include "contact/surface.h"

/* A pole is at least this many radii long, and thin enough for a limb to be on one side of it. */
#define POLE_SLENDERNESS 5.0
#define THICKEST_POLE_RADIUS_M 0.25
/* The sine of the slope from which a pole's band is a height. */
#define UPRIGHT_POLE_SLOPE 0.7
/* A capsule is sampled this finely along a mesh, unless it is plainly this far clear. */
#define MESH_STEP_M 0.06
#define MESH_CLEAR_M 0.12
enum { SEGMENT_HALVINGS = 12, MESH_HALVINGS = 5, MOST_MESH_STEPS = 16 };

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

void surface_move(surface *solid, snw_pose pose) {
    solid->pose = pose;
    solid->axis = snw_rotate(pose.rotation, VEC3_UP);
    snw_vec3 half_core = snw_scale(solid->axis, max_of(solid->half_size.y - solid->core.radius, 0));
    solid->core.start = snw_sub(pose.position, half_core);
    solid->core.end = snw_add(pose.position, half_core);
    snw_vec3 extent = absolute(snw_scale(solid->axis, solid->half_size.y));
    extent = snw_add(extent, absolute(snw_rotate(pose.rotation, snw_v3(solid->half_size.x, 0, 0))));
    extent = snw_add(extent, absolute(snw_rotate(pose.rotation, snw_v3(0, 0, solid->half_size.z))));
    solid->low = snw_sub(pose.position, extent);
    solid->high = snw_add(pose.position, extent);
}

surface surface_from_shape(const snw_prop *prop) {
    surface solid = {.name = prop->name, .shape = prop->shape, .core.radius = prop->radius_m};
    double radius = prop->radius_m, half_height = prop->shape == SNW_PROP_SPHERE ? radius : prop->height_m / 2;
    bool slender = 2 * half_height >= POLE_SLENDERNESS * radius && radius <= THICKEST_POLE_RADIUS_M;
    solid.kind = prop->shape == SNW_PROP_BOX || prop->shape >= SNW_PROP_HULL ? SURFACE_BOX
                 : slender                                                   ? SURFACE_POLE
                 : prop->shape == SNW_PROP_CYLINDER                          ? SURFACE_DRUM
                                                                             : SURFACE_BALL;
    solid.half_size = solid.kind == SURFACE_BOX ? snw_scale(prop->size_m, 0.5) : snw_v3(radius, half_height, radius);
    surface_move(&solid, snw_make_pose(prop->pose.position, snw_quat_normalize(prop->pose.rotation)));
    return solid;
}

surface surface_from_prop(const snw_prop *prop) {
    surface solid = surface_from_shape(prop);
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
    if (solid->kind == SURFACE_MESH) {
        snw_vec3 normal;
        double distance = mesh_distance(solid->mesh, local, &normal);
        return (surface_gap){distance, snw_rotate(solid->pose.rotation, normal), point};
    }
    snw_vec3 x = snw_v3(copysign(1, local.x), 0, 0), y = snw_v3(0, copysign(1, local.y), 0);
    if (solid->kind == SURFACE_DRUM) {
        x = snw_normalize_or(vec3_horizontal(local), x);
        beyond = snw_v3(snw_dot(local, x) - solid->half_size.x, beyond.y, -INFINITY);
    }
    surface_gap gap = gap_to_corner(beyond, x, y, snw_v3(0, 0, copysign(1, local.z)));
    return (surface_gap){gap.distance, snw_rotate(solid->pose.rotation, gap.normal), point};
}

static surface_gap gap_at_share(const surface *solid, capsule volume, double share) {
    surface_gap gap = surface_gap_to_point(solid, snw_lerp(volume.start, volume.end, share));
    gap.distance -= volume.radius - volume.taper * share;
    return gap;
}

/* A tapered capsule touches on the thick side of where its centre line is nearest. */
static surface_gap gap_to_round(const surface *solid, capsule volume) {
    surface_gap by_centre = capsule_gap(volume, solid->core);
    if (volume.taper <= 0)
        return by_centre;
    snw_vec3 axis = solid->kind == SURFACE_POLE ? solid->axis : VEC3_ZERO;
    snw_vec3 start = vec3_reject(snw_sub(volume.start, solid->pose.position), axis);
    snw_vec3 along = vec3_reject(snw_sub(volume.end, volume.start), axis);
    double square = snw_dot(along, along), spare = square - volume.taper * volume.taper, share = 0;
    if (spare > 0) {
        share = -snw_dot(start, along) / square;
        share -= volume.taper * snw_length(snw_add_scaled(start, along, share)) / sqrt(square * spare);
    }
    surface_gap by_skin = gap_at_share(solid, volume, snw_clamp(share, 0, 1));
    return by_skin.distance < by_centre.distance ? by_skin : by_centre;
}

/* The distance to a convex solid is convex along a line, so its slope says which half holds the least. */
static surface_gap gap_between(const surface *solid, capsule volume, double shares[2], surface_gap ends[2],
                               int halvings) {
    snw_vec3 along = snw_sub(volume.end, volume.start);
    bool least_is_between =
        snw_dot(ends[0].normal, along) < -volume.taper && snw_dot(ends[1].normal, along) > -volume.taper;
    for (int i = 0; least_is_between && i < halvings; i++) {
        double share = (shares[0] + shares[1]) / 2;
        surface_gap middle = gap_at_share(solid, volume, share);
        bool rising = snw_dot(middle.normal, along) > -volume.taper;
        ends[rising] = middle;
        shares[rising] = share;
    }
    return ends[ends[1].distance < ends[0].distance];
}

/* A mesh is taken to be convex over each short stretch. */
static surface_gap gap_to_mesh(const surface *solid, capsule volume) {
    double length = snw_distance(volume.start, volume.end);
    surface_gap middle = gap_at_share(solid, volume, 0.5);
    if (length == 0 || middle.distance > length / 2 + MESH_CLEAR_M)
        return middle;
    int steps = (int)min_of(length / MESH_STEP_M + 1, MOST_MESH_STEPS);
    surface_gap before = gap_at_share(solid, volume, 0), best = before;
    for (int step = 1; step <= steps; step++) {
        double shares[2] = {(step - 1.0) / steps, (double)step / steps};
        surface_gap ends[2] = {before, gap_at_share(solid, volume, shares[1])};
        before = ends[1];
        bool may_be_nearer = ends[0].distance + ends[1].distance - length / steps < 2 * best.distance;
        surface_gap found = gap_between(solid, volume, shares, ends, may_be_nearer ? MESH_HALVINGS : 0);
        best = found.distance < best.distance ? found : best;
    }
    return best;
}

surface_gap surface_gap_to_capsule(const surface *solid, capsule volume) {
    if (solid->kind == SURFACE_FLOOR)
        return volume.end.y + volume.taper < volume.start.y
                   ? (surface_gap){volume.end.y + volume.taper - volume.radius, VEC3_UP, volume.end}
                   : (surface_gap){volume.start.y - volume.radius, VEC3_UP, volume.start};
    if (solid->kind == SURFACE_POLE || solid->kind == SURFACE_BALL)
        return gap_to_round(solid, volume);
    if (solid->kind == SURFACE_MESH)
        return gap_to_mesh(solid, volume);
    surface_gap ends[2] = {gap_at_share(solid, volume, 0), gap_at_share(solid, volume, 1)};
    return gap_between(solid, volume, (double[]){0, 1}, ends, SEGMENT_HALVINGS);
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
