/* Distances from a posed skin. */
#include "contact/skin_triangles.h"

#include <string.h>

/* The share of an envelope's estimate that a point is taken to be clear by, at least. */
#define ESTIMATE_TRUST 0.8f
/* Skin is looked for this share of its part's thickness beyond the envelope. */
#define SWELLING_SHARE 0.12
/* Probes within this of an envelope, or of the nearest to it, may be the nearest to its triangles. */
#define SUSPECT_M 0.008
#define SWELLING_DOUBT_M 0.003

void skin_pose_start(skin_pose *pose, const skin_shape *skin, snw_vec3 origin, snw_pose (*place)(void *, int),
                     void *source) {
    pose->skin = skin;
    pose->origin = origin;
    pose->place = place;
    pose->source = source;
    memset(pose->placed, 0, sizeof pose->placed);
}

void skin_place_slot(skin_pose *pose, int slot) {
    snw_pose motion = pose->place(pose->source, slot);
    snw_quat q = motion.rotation;
    snw_vec3 shift = snw_sub(motion.position, pose->origin);
    const double rows[3][4] = {
        {1 - 2 * (q.y * q.y + q.z * q.z), 2 * (q.x * q.y - q.z * q.w), 2 * (q.x * q.z + q.y * q.w), shift.x},
        {2 * (q.x * q.y + q.z * q.w), 1 - 2 * (q.x * q.x + q.z * q.z), 2 * (q.y * q.z - q.x * q.w), shift.y},
        {2 * (q.x * q.z - q.y * q.w), 2 * (q.y * q.z + q.x * q.w), 1 - 2 * (q.x * q.x + q.y * q.y), shift.z}};
    for (int row = 0; row < 3; row++)
        *(narrow_quad *)pose->matrices[slot][row] = SIMD_CONVERT(*(const quad *)rows[row], narrow_quad);
    pose->placed[slot] = true;
}

LANES_INLINE lanes apply_row(const float row[4], const lanes_vec3 *points) {
    return (row[0] * points->x + row[1] * points->y) + (row[2] * points->z + row[3]);
}

LANES_INLINE lanes_vec3 apply(skin_transform *by, const lanes_vec3 *points) {
    return (lanes_vec3){apply_row((*by)[0], points), apply_row((*by)[1], points), apply_row((*by)[2], points)};
}

LANES_INLINE lanes_vec3 place_block(skin_pose *pose, const probe_block *block) {
    if (block->slot_count == 1)
        return apply(skin_matrix(pose, block->slots[0]), &block->points);
    lanes_vec3 sum = {0};
    for (int i = 0; i < block->slot_count; i++)
        sum = lanes_add_scaled(sum, apply(skin_matrix(pose, block->slots[i]), &block->carried[i]), block->weights[i]);
    return sum;
}

LANES_INLINE lanes_vec3 place_centres(skin_pose *pose, const probe_node *node) {
    lanes_vec3 centres = apply(skin_matrix(pose, node->slots[0]), &node->centres);
    for (int lane = 1; !node->is_rigid && lane < node->count; lane++) {
        if (node->slots[lane] == node->slots[lane - 1])
            continue;
        lanes_vec3 own = apply(skin_matrix(pose, node->slots[lane]), &node->centres);
        lanes_mask later = (lanes_mask){0, 1, 2, 3, 4, 5, 6, 7} >= lane;
        centres = (lanes_vec3){lanes_select(later, own.x, centres.x), lanes_select(later, own.y, centres.y),
                               lanes_select(later, own.z, centres.z)};
    }
    return centres;
}

/* A search for the nearest probe to something. `bound` gives no more than the distances of points. */
typedef struct probe_search {
    skin_pose *pose;
    lanes (*bound)(struct probe_search *search, const lanes_vec3 *points, const lanes *radii);
    void (*offer)(struct probe_search *search, const lanes_vec3 *points);
    const void *target;
    surface_gap best;
    const probe_block *block; /* the one that is being offered */
} probe_search;

static void search_node(probe_search *search, const probe_node *node) {
    lanes_vec3 points = place_centres(search->pose, node);
    lanes bounds = search->bound(search, &points, &node->radii) - node->radii;
    for (unsigned left = (1U << node->count) - 1; (left &= lanes_where(bounds < (float)search->best.distance));) {
        int lane = lanes_least_among(bounds, left);
        left &= ~(1U << lane);
        if (node->nodes) {
            search_node(search, &node->nodes[lane]);
            continue;
        }
        points = place_block(search->pose, &node->blocks[lane]);
        search->block = &node->blocks[lane];
        search->offer(search, &points);
    }
}

static lanes bound_to_floor(probe_search *search, const lanes_vec3 *points, const lanes *radii) {
    (void)radii;
    return points->y + (float)search->pose->origin.y;
}

static void offer_to_floor(probe_search *search, const lanes_vec3 *points) {
    unsigned lower = lanes_where(points->y < (float)(search->best.distance - search->pose->origin.y));
    if (!lower)
        return;
    search->best.point = snw_add(search->pose->origin, vec3_in_lane(points, lanes_least_among(points->y, lower)));
    search->best.distance = search->best.point.y;
}

/* Into the space that `by` leads out of, less `centre`. */
static void invert(skin_transform *by, snw_vec3 shift, snw_vec3 centre, skin_transform *out) {
    const double from[3] = {(*by)[0][3] + shift.x, (*by)[1][3] + shift.y, (*by)[2][3] + shift.z};
    const double less[3] = {centre.x, centre.y, centre.z};
    for (int row = 0; row < 3; row++) {
        double moved = less[row];
        for (int column = 0; column < 3; column++) {
            (*out)[row][column] = (*by)[column][row];
            moved += (*by)[column][row] * from[column];
        }
        (*out)[row][3] = (float)-moved;
    }
}

LANES_INLINE lanes bound_distance(const surface *solid, snw_vec3 origin, const lanes_vec3 *points) {
    if (solid->kind == SURFACE_POLE || solid->kind == SURFACE_BALL) {
        lanes_vec3 along = lanes_vec3_of(snw_sub(solid->core.end, solid->core.start));
        lanes_vec3 apart = lanes_add(*points, lanes_vec3_of(snw_sub(origin, solid->core.start)));
        apart = lanes_add_scaled(apart, along, -lanes_share(lanes_dot(apart, along) / lanes_dot(along, along)));
        return lanes_sqrt(lanes_dot(apart, apart)) - (float)solid->core.radius;
    }
    lanes_vec3 apart = lanes_add(*points, lanes_vec3_of(snw_sub(origin, solid->pose.position)));
    lanes_vec3 local = {lanes_dot(apart, lanes_vec3_of(snw_rotate(solid->pose.rotation, VEC3_RIGHT))),
                        lanes_dot(apart, lanes_vec3_of(solid->axis)),
                        lanes_dot(apart, lanes_vec3_of(snw_rotate(solid->pose.rotation, VEC3_FORWARD)))};
    return lanes_distance_to_box(&local, solid->half_size);
}

static lanes bound_to_prop(probe_search *search, const lanes_vec3 *points, const lanes *radii) {
    const surface *solid = search->target;
    lanes bounds = bound_distance(solid, search->pose->origin, points);
    /* A mesh may fill little of its bounds. */
    for (unsigned left = solid->mesh ? lanes_where(bounds - *radii < (float)search->best.distance) : 0; left;
         left &= left - 1) {
        int lane = __builtin_ctz(left);
        double distance =
            surface_gap_to_point(solid, snw_add(search->pose->origin, vec3_in_lane(points, lane))).distance;
        bounds[lane] = (float)distance;
    }
    return bounds;
}

static void offer_to_prop(probe_search *search, const lanes_vec3 *points) {
    lanes bounds = bound_distance(search->target, search->pose->origin, points);
    for (unsigned left = 0xff; (left &= lanes_where(bounds < (float)search->best.distance));) {
        int lane = lanes_least_among(bounds, left);
        snw_vec3 local = vec3_in_lane(points, lane);
        surface_gap gap = surface_gap_to_point(search->target, snw_add(search->pose->origin, local));
        search->best = gap.distance < search->best.distance ? gap : search->best;
        /* A neighbour is nearer by no more than it lies from this one. */
        lanes_vec3 apart = lanes_sub(*points, lanes_vec3_of(local));
        bounds = lanes_max(bounds, (float)gap.distance - lanes_sqrt(lanes_dot(apart, apart)));
        left &= ~(1U << lane);
    }
}

static probe_search start_surface_search(skin_pose *pose, const surface *solid, double within) {
    bool is_floor = solid->kind == SURFACE_FLOOR;
    return (probe_search){pose, is_floor ? bound_to_floor : bound_to_prop, is_floor ? offer_to_floor : offer_to_prop,
                          solid, .best = {within, VEC3_UP, pose->origin}};
}

surface_gap skin_half_gap_to_surface(skin_pose *pose, snw_bone bone, int half, const surface *solid, double within) {
    probe_search search = start_surface_search(pose, solid, within);
    for (int own = 0; own < 2; own++)
        if (own != 1 - half && pose->skin->parts[bone].halves[own])
            search_node(&search, pose->skin->parts[bone].halves[own]);
    return search.best;
}

surface_gap skin_gap_to_surface(skin_pose *pose, snw_bone bone, const surface *solid, double within) {
    return skin_half_gap_to_surface(pose, bone, -1, solid, within);
}

enum { MOST_ENVELOPES = 16, FEWEST_FINGER_ENVELOPES = 8 };

/* The envelopes of one part, as seen from a skin's origin. */
typedef struct envelope_view {
    const skin_part *part;
    skin_transform inverses[MOST_ENVELOPES];
    skin_suspects *suspects; /* or NULL */
    int nearest;             /* the envelope of the best gap so far */
    double least;            /* that gap */
} envelope_view;

/* From points to one envelope: exact in sign, and where it is over `within` perhaps too small. */
LANES_INLINE lanes measure_envelope(const envelope *own, const lanes_vec3 *local, lanes within, float trust) {
    lanes off_slab = envelope_overshoot(own, local);
    lanes bound = lanes_distance_to_box(local, own->half_size) + off_slab;
    if (!lanes_where(bound < within))
        return bound;
    lanes estimate = envelope_distance(own, local);
    return lanes_max(lanes_min(estimate, trust * estimate) + off_slab, bound);
}

static lanes bound_to_envelopes(probe_search *search, const lanes_vec3 *points, const lanes *radii) {
    envelope_view *view = (envelope_view *)search->target;
    lanes least = lanes_of(INFINITY);
    for (int i = 0; i < view->part->envelope_count; i++) {
        lanes_vec3 local = apply(&view->inverses[i], points);
        least = lanes_min(
            measure_envelope(&view->part->envelopes[i], &local, *radii + (float)search->best.distance, ESTIMATE_TRUST),
            least);
    }
    return least;
}

/* Where there is no more room, the one that is furthest out gives way. */
static void add_suspect(skin_suspects *list, snw_vec3 point, snw_vec3 outward, double distance) {
    int place = list->count;
    for (int i = 0; list->count == MOST_SUSPECTS && i < MOST_SUSPECTS; i++)
        if (list->distances[i] > (place < MOST_SUSPECTS ? list->distances[place] : distance))
            place = i;
    if (place == MOST_SUSPECTS)
        return;
    list->count += place == list->count;
    list->points[place] = point;
    list->outward[place] = snw_normalize_or(outward, VEC3_UP);
    list->distances[place] = distance;
}

static snw_vec3 turn_back(skin_transform *inverse, snw_vec3 v) {
    double out[3];
    for (int k = 0; k < 3; k++)
        out[k] = (*inverse)[0][k] * v.x + (*inverse)[1][k] * v.y + (*inverse)[2][k] * v.z;
    return snw_v3(out[0], out[1], out[2]);
}

/* An envelope's depth is along a ray from its centre, and beside a ridge the way out is much shorter. */
static double shortest_way_out(const envelope *own, snw_vec3 place, double depth) {
    const lanes_vec3 corners = {
        {1, 1, 1, 1, -1, -1, -1, -1}, {1, 1, -1, -1, 1, 1, -1, -1}, {1, -1, 1, -1, 1, -1, 1, -1}};
    const lanes_vec3 faces = {{1, -1, 0, 0, 0, 0, 1, -1}, {0, 0, 1, -1, 0, 0, 0, 0}, {0, 0, 0, 0, 1, -1, 0, 0}};
    for (int quarters = 1; quarters < 4 && depth > SUSPECT_M; quarters++) {
        double reach = depth * quarters / 4;
        lanes_vec3 round[2] = {lanes_add_scaled(lanes_vec3_of(place), corners, lanes_of(reach / sqrt(3))),
                               lanes_add_scaled(lanes_vec3_of(place), faces, lanes_of(reach))};
        if (lanes_where((envelope_distance(own, &round[0]) > 0) | (envelope_distance(own, &round[1]) > 0)))
            return reach;
    }
    return depth;
}

static void offer_to_envelopes(probe_search *search, const lanes_vec3 *points) {
    envelope_view *view = (envelope_view *)search->target;
    double least = search->best.distance;
    snw_vec3 point = VEC3_ZERO, place = VEC3_ZERO;
    int nearest = -1;
    for (int i = 0; i < view->part->envelope_count; i++) {
        lanes_vec3 local = apply(&view->inverses[i], points);
        lanes distances = measure_envelope(&view->part->envelopes[i], &local, lanes_of(least), 1);
        unsigned nearer = lanes_where(distances < (float)least);
        if (!nearer)
            continue;
        int lane = lanes_least_among(distances, nearer);
        least = distances[lane];
        point = vec3_in_lane(points, lane);
        place = vec3_in_lane(&local, lane);
        nearest = i;
    }
    if (nearest < 0)
        return;
    point = snw_add(search->pose->origin, point);
    if (view->suspects)
        add_suspect(view->suspects, point, turn_back(&view->inverses[nearest], place),
                    -shortest_way_out(&view->part->envelopes[nearest], place, -least));
    search->best.distance = view->suspects ? min_of(max_of(least, 0) + SUSPECT_M, search->best.distance) : least;
    if (least < view->least) {
        view->least = least;
        view->nearest = nearest;
        search->best.point = point;
    }
}

static void search_bones(probe_search *search, bone_set bones) {
    for (; bones; bones &= bones - 1)
        for (int half = 0; half < 2; half++)
            if (search->pose->skin->parts[first_bone_of(bones)].halves[half])
                search_node(search, search->pose->skin->parts[first_bone_of(bones)].halves[half]);
}

typedef struct point_view {
    lanes_vec3 point;
    const probe_block *nearest;
} point_view;

static lanes bound_to_point(probe_search *search, const lanes_vec3 *points, const lanes *radii) {
    (void)radii;
    lanes_vec3 apart = lanes_sub(*points, ((const point_view *)search->target)->point);
    return lanes_sqrt(lanes_dot(apart, apart));
}

static void offer_to_point(probe_search *search, const lanes_vec3 *points) {
    lanes distances = bound_to_point(search, points, NULL);
    unsigned nearer = lanes_where(distances < (float)search->best.distance);
    if (!nearer)
        return;
    search->best.distance = distances[lanes_least_among(distances, nearer)];
    ((point_view *)search->target)->nearest = search->block;
}

/* Skin is blended over several joints, so it swells and sinks against its rigid envelope. This is how far the skin
 * nearest a point has swollen. */
static double swelling_near(skin_pose *pose, snw_bone obstacle, const envelope *own, snw_vec3 point) {
    bone_set trunk = TRUNK_BONE_SET | BONE_BIT(SNW_BONE_LEFT_SHOULDER) | BONE_BIT(SNW_BONE_RIGHT_SHOULDER);
    point_view view = {lanes_vec3_of(snw_sub(point, pose->origin)), NULL};
    probe_search search = {pose, bound_to_point, offer_to_point, &view, .best.distance = INFINITY};
    search_bones(&search, obstacle == SNW_BONE_HIPS ? trunk : BONE_BIT(obstacle));
    if (!view.nearest)
        return 0;
    skin_transform inverse;
    invert(skin_matrix(pose, own->slot), VEC3_ZERO, own->centre, &inverse);
    lanes_vec3 posed = place_block(pose, view.nearest), local = apply(&inverse, &posed);
    lanes_vec3 rest = lanes_sub(view.nearest->points, lanes_vec3_of(own->centre));
    lanes distances = bound_to_point(&search, &posed, NULL), weights = 1 / (distances * distances + 1e-5f);
    lanes swellings = envelope_distance(own, &local) - envelope_distance(own, &rest);
    double sum = 0, total = 0;
    for (int lane = 0; lane < LANE_COUNT; lane++) {
        sum += weights[lane] * swellings[lane];
        total += weights[lane];
    }
    return sum / total;
}

/* For an exact gap, the envelopes only find the probes that may be nearest, and the triangles say how near they are. */
static double gap_to_part(skin_pose *pose, bone_set bones, skin_pose *other, snw_bone obstacle, double within,
                          bool is_exact) {
    envelope_view view;
    view.part = &other->skin->parts[obstacle];
    if (!view.part->envelope_count)
        return within;
    for (int i = 0; i < view.part->envelope_count; i++)
        invert(skin_matrix(other, view.part->envelopes[i].slot), snw_sub(other->origin, pose->origin),
               view.part->envelopes[i].centre, &view.inverses[i]);
    snw_vec3 half = view.part->envelopes->half_size;
    bool swells = bone_is_in(obstacle, AXIAL_BONE_SET | BOTH_SIDES(UPPER_LEG));
    double reach = within + (swells ? SWELLING_SHARE * min_of(half.x, half.z) : 0);
    /* Each bone of a finger has an envelope of its own, and those leave no hollow. */
    is_exact &= !bone_is_hand(obstacle) || view.part->envelope_count < FEWEST_FINGER_ENVELOPES;
    skin_suspects suspects;
    suspects.count = 0;
    view.suspects = is_exact ? &suspects : NULL;
    view.least = reach;
    probe_search search = {pose, bound_to_envelopes, offer_to_envelopes, &view, .best.distance = reach};
    search_bones(&search, bones);
    if (view.least >= reach)
        return within;
    /* What the envelope clears, only swollen skin could reach. */
    if (!is_exact || (within <= 0 && view.least >= within)) {
        double estimate =
            view.least -
            (swells ? swelling_near(other, obstacle, &view.part->envelopes[view.nearest], search.best.point) : 0);
        if (!is_exact || estimate > within + SWELLING_DOUBT_M)
            return is_exact ? within : estimate;
    }
    return skin_gap_to_triangles(other, obstacle, &suspects, within);
}

static bone_set obstacles_of(bone_set bones) {
    return bones & TRUNK_BONE_SET ? (bones & ~TRUNK_BONE_SET) | BONE_BIT(SNW_BONE_HIPS) : bones;
}

static double thickness_of(const skin_shape *skin, bone_set bones) {
    const skin_part *part =
        &skin->parts[skin_obstacle_of(bones >> SNW_BONE_HEAD & 1 ? SNW_BONE_HEAD : first_bone_of(bones))];
    snw_vec3 half = part->envelope_count ? part->envelopes->half_size : VEC3_ZERO;
    return min_of(half.x, min_of(half.y, half.z));
}

double skin_gap_between(skin_pose *pose, bone_set bones, skin_pose *other, bone_set other_bones, double within,
                        bool is_exact) {
    /* Sides that are alike must not trade places by rounding. */
    if (thickness_of(pose->skin, bones) > 1.2 * thickness_of(other->skin, other_bones))
        return skin_gap_between(other, other_bones, pose, bones, within, is_exact);
    for (bone_set left = obstacles_of(other_bones); left; left &= left - 1)
        within = min_of(gap_to_part(pose, bones, other, first_bone_of(left), within, is_exact), within);
    return within;
}

double skin_margin_of(const body_shape *body, bone_set bones) {
    double margin = 0;
    for (; body->skin && bones; bones &= bones - 1)
        margin = max_of(body->skin->parts[first_bone_of(bones)].margin, margin);
    return margin;
}
