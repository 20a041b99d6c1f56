/* The contact points of one pair: kept while the pair barely moves, and found afresh when it does. */
#include "skeleton/model.h"

#include <assert.h>

#define KEEP_POINTS_WITHIN_M 0.003
#define SAME_POINT_M 0.02
/* Capsules nearer to parallel than this sine rest on two points. */
#define PARALLEL_SINE 0.25

static backend_contact touch_of_spheres(vec4 on_a, vec4 on_b, vec4 normal, const collider *a, const collider *b) {
    return (backend_contact){narrow(on_a - normal * a->capsule_radius),
                             narrow(on_b + normal * b->capsule_radius),
                             narrow(normal),
                             dot3(on_a - on_b, normal) - a->capsule_radius - b->capsule_radius,
                             a->material,
                             b->material};
}

static int collide_capsules(const collider *a, const collider *b, double reach, backend_contact *found) {
    vec4 half_a = mat3_apply(&a->axes, a->half_axis), half_b = mat3_apply(&b->axes, b->half_axis);
    vec4 centre_b = b->centre - a->centre;
    double share_a, share_b, most = reach + a->capsule_radius + b->capsule_radius;
    closest_on_segments(narrow(-half_a), narrow(half_a), narrow(centre_b - half_b), narrow(centre_b + half_b), &share_a,
                        &share_b);
    vec4 on_a = half_a * (2 * share_a - 1), on_b = centre_b + half_b * (2 * share_b - 1);
    if (dot3(on_a - on_b, on_a - on_b) > most * most)
        return 0;
    vec4 across = cross3(half_a, half_b);
    vec4 normal = widen(snw_normalize_or(narrow(on_a - on_b), snw_normalize_or(narrow(across), VEC3_UP)));
    found[0] = touch_of_spheres(on_a, on_b, normal, a, b);
    double length_a = dot3(half_a, half_a), length_b = dot3(half_b, half_b);
    if (dot3(across, across) >= PARALLEL_SINE * PARALLEL_SINE * length_a * length_b)
        return 1;
    int count = 1;
    for (int end = -1; end <= 1; end += 2) {
        vec4 end_b = centre_b + half_b * snw_clamp(dot3(half_a * end - centre_b, half_b) / length_b, -1, 1);
        vec4 end_a = half_a * snw_clamp(dot3(end_b, half_a) / length_a, -1, 1);
        double distance = length3(end_a - end_b);
        if (distance < most && distance > 0 && length3(end_a - on_a) > SAME_POINT_M)
            found[count++] = touch_of_spheres(end_a, end_b, (end_a - end_b) / distance, a, b);
    }
    return count;
}

static backend_placed_shape placed_shape(const collider *shape) {
    return (backend_placed_shape){shape->body.slot,
                                  {narrow(shape->centre), narrow_quat(shape->rotation)},
                                  narrow(mat3_apply(&shape->axes, shape->half_axis)),
                                  shape->capsule_radius};
}

static int collide_shapes(const backend *engine, const collider *a, const collider *b, double reach,
                          backend_contact *found, double *clearance) {
    backend_placed_shape first = placed_shape(a), second = placed_shape(b);
    int count =
        backend_collide_shapes(engine, &first, &second, reach, narrow(a->travel[1] - b->travel[1]), found, clearance);
    for (int k = 0; k < count; k++) {
        found[k].material_a = a->capsule_radius > 0 ? a->material : found[k].material_a;
        found[k].material_b = b->capsule_radius > 0 ? b->material : found[k].material_b;
    }
    return count;
}

bool shapes_intersect(const backend *engine, const collider *a, const collider *b) {
    backend_contact found[BACKEND_MOST_PAIR_CONTACTS];
    double clearance;
    return length3(a->centre - b->centre) < a->radius + b->radius &&
           collide_shapes(engine, a, b, 0, found, &clearance) > 0;
}

/* Each old impulse passes to the new point that is nearest to it. */
static void inherit_impulses(const skeleton *self, const contact_pair *old, contact_point *points, int count) {
    for (int k = 0; count > 0 && k < old->point_count; k++) {
        const contact_point *before = &self->old_contacts.points[old->first_point + k];
        if (dot3(unpack(before->warm.impulse), unpack(before->warm.impulse)) == 0)
            continue;
        int nearest = 0;
        double least = INFINITY;
        for (int j = 0; j < count; j++) {
            vec4 apart = unpack(points[j].on_a - before->on_a), bent = unpack(points[j].normal - before->normal);
            double distance = dot3(apart, apart) + dot3(bent, bent) * SAME_POINT_M * SAME_POINT_M;
            if (distance < least) {
                least = distance;
                nearest = j;
            }
        }
        points[nearest].warm.impulse += before->warm.impulse;
        points[nearest].warm.slip = before->warm.slip;
    }
}

static void store_points(const contact_pair *pair, const backend_contact *found, contact_point *points) {
    mat3 into_a = mat3_transpose(pair->a->axes), into_b = mat3_transpose(pair->b->axes);
    vec4 apart = pair->a->centre - pair->b->centre;
    for (int k = 0; k < pair->point_count; k++) {
        points[k].on_a = pack(mat3_apply(&into_a, widen(found[k].on_a)));
        points[k].on_b = pack(mat3_apply(&into_b, widen(found[k].on_b) + apart));
        points[k].normal = pack(mat3_apply(&into_b, widen(found[k].normal)));
        points[k].warm = (warm_start){0};
        points[k].material_a = found[k].material_a;
        points[k].material_b = found[k].material_b;
        points[k].closing_speed = points[k].closing_left = 0;
    }
}

static void mark_near_points(contact_pair *pair, contact_point *points, double slack) {
    const collider *a = pair->a, *b = pair->b;
    pair->near_count = 0;
    for (int k = 0; k < pair->point_count; k++) {
        contact_frame frame = frame_of_contact(pair, &points[k]);
        double closing =
            max_of(dot3(b->travel[0] - a->travel[0], frame.normal), dot3(b->travel[1] - a->travel[1], frame.normal));
        points[k].is_near = frame.gap < max_of(closing, 0) + slack;
        pair->near_count = (int16_t)(pair->near_count + points[k].is_near);
        if (!points[k].is_near)
            points[k].warm = (warm_start){0};
    }
}

static bool can_keep(const contact_pair *old, const contact_pair *pair, double reach) {
    vec4 turn = quat_vector(quat_product(unpack(pair->rotation), quat_conjugate(unpack(old->rotation))));
    double moved = length3(unpack(pair->offset - old->offset)) + 2 * length3(turn) * pair->a->radius;
    return moved + reach <= old->reach && (old->point_count == 0 || moved < KEEP_POINTS_WITHIN_M);
}

int collide_pair(skeleton *self, collider *a, collider *b, double margin_m) {
    assert(a != b);
    contact_set *set = &self->contacts;
    backend_contact found[BACKEND_MOST_PAIR_CONTACTS];
    vec4 first = a->travel[0] - b->travel[0], second = a->travel[1] - b->travel[1];
    double slack = margin_m + a->turn_reach + b->turn_reach;
    double reach = slack + sqrt(max_of(dot3(first, first), dot3(second, second))), clearance = 0;
    bool are_capsules = a->capsule_radius > 0 && b->capsule_radius > 0;
    int count = are_capsules ? collide_capsules(a, b, reach, found) : 0;
    if (are_capsules && count == 0)
        return 0;
    contact_pair pair = {.body_a = a->body, .body_b = b->body, .a = a, .b = b};
    pair.offset = pack(mat3_apply_transposed(&b->axes, a->centre - b->centre));
    pair.rotation = pack(quat_product(quat_conjugate(b->rotation), a->rotation));
    const contact_pair *old = find_old_pair(self, a->body, b->body);
    /* A side collider changes its shape, so nothing that was found for it lasts. */
    bool is_kept = old && !are_capsules && !is_side_collider(a) && !is_side_collider(b) && can_keep(old, &pair, reach);
    if (is_kept) {
        pair.offset = old->offset;
        pair.rotation = old->rotation;
        pair.reach = old->reach;
        count = old->point_count;
    } else if (!are_capsules) {
        count = collide_shapes(self->system->engine, a, b, reach + KEEP_POINTS_WITHIN_M, found, &clearance);
        pair.reach = (float)(count > 0 ? reach + KEEP_POINTS_WITHIN_M : clearance);
    }
    assert(count <= BACKEND_MOST_PAIR_CONTACTS);
    /* Pairs that are apart are kept only to save time, so they leave room for those that touch. */
    if (count == 0 && set->pair_count >= self->pair_capacity / 2)
        return 0;
    if (set->pair_count == self->pair_capacity || set->point_count + count > self->point_capacity) {
        self->is_store_full = true;
        return 0;
    }
    contact_point *points = &set->points[set->point_count];
    pair.first_point = set->point_count;
    pair.point_count = (int16_t)count;
    for (int k = 0; is_kept && k < count; k++)
        points[k] = self->old_contacts.points[old->first_point + k];
    if (!is_kept)
        store_points(&pair, found, points);
    if (!is_kept && old)
        inherit_impulses(self, old, points, count);
    mark_near_points(&pair, points, slack);
    set->point_count += count;
    set->pairs[set->pair_count++] = pair;
    return pair.near_count;
}
