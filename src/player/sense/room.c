#include "player/sense/room.h"

#include "backend/link_contacts.h"
#include "player/sense/trackers.h"

#define ROOM_SEARCH_STEP_M 0.05
enum { ROOM_SEARCH_STEPS = 10, ROOM_SEARCH_HEADINGS = 8 };

typedef struct room_search {
    const surroundings *around;
    backend_placed_shape shape;
    bool is_blocked;
} room_search;

static void note_overlap(void *context, uint32_t slot) {
    room_search *search = context;
    const surroundings *around = search->around;
    const backend *engine = world_backend(around->body->world);
    snw_body_id id = world_body_id(around->body->world, slot);
    if (search->is_blocked || slot == search->shape.slot ||
        world_body_at(around->body->world, slot)->character == around->body->character || !is_wall(around, id) ||
        !world_may_collide(around->body->world, search->shape.slot, slot))
        return;
    backend_rigid wall;
    backend_contact contacts[BACKEND_MOST_PAIR_CONTACTS];
    double clearance = 0;
    backend_get_rigid(engine, slot, &wall);
    backend_collide_shapes(engine, &search->shape, &(backend_placed_shape){.slot = slot, .centre = wall.centre}, 0,
                           VEC3_ZERO, contacts, &clearance);
    search->is_blocked = clearance < -MOST_OVERLAP_M;
}

bool has_room(const surroundings *around, snw_body_id thing, snw_pose change) {
    backend_rigid rigid;
    backend_get_rigid(world_backend(around->body->world), thing.slot, &rigid);
    room_search search = {around, {.slot = thing.slot, .centre = snw_pose_mul(change, rigid.centre)}, false};
    double radius = snw_distance(rigid.local_bounds_min, rigid.local_bounds_max);
    snw_vec3 at = search.shape.centre.position, reach = {radius, radius, radius};
    backend_visit_region(world_backend(around->body->world), snw_sub(at, reach), snw_add(at, reach),
                         1U << BACKEND_LAYER_STATIC | 1U << BACKEND_LAYER_MOVING | 1U << BACKEND_LAYER_LINK_AWAKE |
                             1U << BACKEND_LAYER_LINK_ASLEEP,
                         note_overlap, &search);
    return !search.is_blocked;
}

bool arm_has_room(const surroundings *around, int side, snw_pose change) {
    for (arm_part part = ARM_UPPER; part < ARM_PART_COUNT; part++)
        if (!has_room(around, skeleton_link_body(around->body->skeleton, arm_link(part, side)), change))
            return false;
    return true;
}

bool trunk_has_room(const surroundings *around, snw_pose change) {
    for (int link = 0; link < TRUNK_LINK_COUNT; link++)
        if (!has_room(around, skeleton_link_body(around->body->skeleton, link), change))
            return false;
    return true;
}

bool can_reach_trunk_pose(const surroundings *around, const snw_pose links[TRUNK_LINK_COUNT]) {
    snw_filter walls = wall_filter(around);
    for (int link = 0; link < TRUNK_LINK_COUNT; link++) {
        snw_pose change = snw_pose_mul(links[link], snw_pose_inverse(link_pose(around->body, link)));
        snw_vec3 centre = skeleton_link_centre(around->body->skeleton, link),
                 travel = snw_sub(snw_transform(change, centre), centre);
        if (snw_cast_ray(around->body->world, centre, travel, &walls, NULL) ||
            !has_room(around, skeleton_link_body(around->body->skeleton, link), change))
            return false;
    }
    return true;
}

bool stays_on_the_spot(const player_body *body, snw_pose change) {
    snw_vec3 eye = physical_eye(body).position;
    return snw_distance(snw_transform(change, eye), eye) < JUMP_DISTANCE_M;
}

bool find_room_near(const surroundings *around, snw_pose change, snw_vec3 *out_shift) {
    *out_shift = VEC3_ZERO;
    if (!around->body->skeleton || stays_on_the_spot(around->body, change) || trunk_has_room(around, change))
        return true;
    for (int step = 1; step <= ROOM_SEARCH_STEPS; step++)
        for (int heading = 0; heading <= ROOM_SEARCH_HEADINGS; heading++) {
            snw_vec3 level = snw_rotate(quat_from_yaw(2 * SNW_PI * heading / ROOM_SEARCH_HEADINGS), VEC3_FORWARD);
            *out_shift = snw_scale(heading < ROOM_SEARCH_HEADINGS ? level : VEC3_UP, step * ROOM_SEARCH_STEP_M);
            if (trunk_has_room(around, snw_make_pose(snw_add(change.position, *out_shift), change.rotation)))
                return true;
        }
    return false;
}

/* The trunk's capsules are swept a little thinner than they are, so that a wall which it leans on does not stop it from
 * going along. */
snw_vec3 free_travel(const surroundings *around, snw_vec3 travel) {
    snw_filter walls = wall_filter(around);
    for (int link = 0; link < TRUNK_LINK_COUNT; link++) {
        snw_body_id thing = skeleton_link_body(around->body->skeleton, link);
        snw_shape_part part;
        snw_hit hit;
        for (uint32_t k = 0; snw_get_body_part(around->body->world, thing, k, &part, sizeof part, NULL) == SNW_OK;
             k++) {
            snw_pose placed = snw_pose_mul(link_pose(around->body, link), part.pose);
            double half = part.kind == SNW_SHAPE_CAPSULE ? part.height_m / 2 - part.radius_m : 0;
            if (snw_cast_capsule(around->body->world, snw_transform(placed, snw_v3(0, -half, 0)),
                                 snw_transform(placed, snw_v3(0, half, 0)), part.radius_m - MOST_OVERLAP_M / 2, travel,
                                 &walls, &hit))
                travel = vec3_limit(travel, hit.distance_m);
        }
    }
    return travel;
}
