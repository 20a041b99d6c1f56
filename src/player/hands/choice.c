/* Which body a hand takes, and where: a grip in reach, else a surface that it touches, else what it points at. */
#include "player/sense/surroundings.h"

/* What is pulled from afar lies within this angle of the line of the forearm. */
#define PULL_CONE_RAD (12 * SNW_DEGREE)
/* A grip that the other hand fills counts as this much further away. */
#define TAKEN_GRIP_PENALTY_M 0.1
/* The longest reach that a tuning may give. */
#define AS_IT_LIES_WITHIN_M 0.2
/* How far a body's surface is looked for beyond its origin. */
#define FURTHEST_FROM_ORIGIN_M 100.0
enum { MOST_NEARBY = 8, MOST_POINTED_AT = 32 };

typedef struct choice {
    const player_body *body;
    const grasp_state *grasp;
    const grab_rules *rules;
    int side;
} choice;

static bool may_take(const choice *asked, snw_body_id id) {
    const world_body *thing = world_find_body(asked->body->world, id);
    const grab_rules *rules = asked->rules;
    return thing && thing->grabbable && thing->character != asked->body->character &&
           (!rules->filter || rules->filter(rules->filter_context, (snw_side)asked->side, id, thing->user_data));
}

static hold hold_as_it_lies(const player_body *body, const item_table *items, snw_body_id thing, snw_pose palm) {
    return (hold){.body = thing,
                  .grip_index = SNW_NO_GRIP,
                  .seat = snw_pose_mul(snw_pose_inverse(world_body_pose(body->world, thing.slot)), palm),
                  .strength = find_item(items, thing).strength,
                  .is_anchored = is_immovable(body, thing)};
}

/* The point of a handle that is nearest to a palm, both in the body's space. */
static snw_vec3 nearest_on_handle(const snw_grip_def *grip, snw_vec3 palm) {
    double along = snw_dot(snw_sub(palm, grip->pose.position), grip->axis);
    return snw_add_scaled(grip->pose.position, grip->axis, snw_clamp(along, -grip->length_m / 2, grip->length_m / 2));
}

static hold hold_by_grip(const player_body *body, const item_table *items, const item_grip *grip, snw_pose palm) {
    hold held = hold_as_it_lies(body, items, grip->body, palm);
    held.grip_index = grip->index;
    held.grip = grip->def;
    held.seat = snw_make_pose(nearest_on_handle(&grip->def, held.seat.position), grip->def.pose.rotation);
    held.is_drawing_in = true;
    return held;
}

/* Among the grips of `only`; or where that is zero, among all that are in reach and allowed. */
static const item_grip *find_nearest_grip(const choice *asked, snw_body_id only, snw_vec3 palm) {
    const item_table *table = asked->rules->items;
    const hold *other = &asked->grasp->hands[1 - asked->side].held;
    const item_grip *nearest = NULL;
    double least_m = INFINITY;
    for (size_t k = 0; k < table->grip_count; k++) {
        const item_grip *grip = &table->grips[k];
        if (!grip->def.hands[asked->side] || (is_a_body(only) && !is_same_id(only, grip->body)))
            continue;
        snw_vec3 local = snw_untransform(world_body_pose(asked->body->world, grip->body.slot), palm);
        double distance_m = snw_distance(local, nearest_on_handle(&grip->def, local)) - grip->def.radius_m;
        if (!is_a_body(only) && (distance_m > grip->def.reach_m || !may_take(asked, grip->body)))
            continue;
        if (is_same_id(other->body, grip->body) && other->grip_index == grip->index)
            distance_m += TAKEN_GRIP_PENALTY_M;
        if (distance_m < least_m) {
            least_m = distance_m;
            nearest = grip;
        }
    }
    return nearest;
}

static bool accept_surface(void *context, snw_body_id id, uint64_t user_data) {
    (void)user_data;
    const choice *asked = context;
    snw_body_id hand = skeleton_link_body(asked->body->skeleton, LINK_HAND + asked->side);
    return may_take(asked, id) && !find_item(asked->rules->items, id).grips_only &&
           world_list_each_other(asked->body->world, hand.slot, id.slot);
}

/* A prop in reach wins over the table that it lies on. */
static hold choose_surface(const choice *asked, snw_pose palm) {
    const player_body *body = asked->body;
    snw_filter filter = probe_filter(body, SNW_SKIP_WALKERS, accept_surface, asked);
    /* What is in a holster collides with nothing, and can still be taken. */
    filter.flags &= ~(uint32_t)SNW_SKIP_IGNORED;
    snw_hit hits[MOST_NEARBY];
    size_t count =
        snw_find_near(body->world, palm.position, asked->rules->tuning->grab_reach_m, &filter, hits, MOST_NEARBY);
    size_t loose = 0;
    while (loose < count && is_immovable(body, hits[loose].body))
        loose++;
    return count > 0 ? hold_as_it_lies(body, asked->rules->items, hits[loose < count ? loose : 0].body, palm)
                     : (hold){0};
}

static bool accept_pullable(void *context, snw_body_id id, uint64_t user_data) {
    (void)user_data;
    const choice *asked = context;
    const world_body *thing = world_body_at(asked->body->world, id.slot);
    return !thing->is_link && !is_immovable(asked->body, id) && thing->mass_kg <= asked->rules->tuning->pull_mass_kg &&
           !is_same_id(id, asked->grasp->hands[1 - asked->side].held.body) && may_take(asked, id);
}

/* With no grip, the side that faces the hand comes to the palm. */
static hold hold_by_surface(const player_body *body, const item_table *items, int side, snw_pose palm,
                            const snw_hit *seen) {
    snw_vec3 facing = snw_v3(-side_sign(side), 0, 0);
    snw_pose contact = snw_make_pose(seen->point_m, quat_swing_to(palm.rotation, facing, snw_scale(seen->normal, -1)));
    hold held = hold_as_it_lies(body, items, seen->body, contact);
    held.is_drawing_in = true;
    return held;
}

static hold hold_from_afar(const choice *asked, snw_body_id thing, snw_pose palm, const snw_hit *seen) {
    const item_table *items = asked->rules->items;
    const item_grip *grip = find_nearest_grip(asked, thing, palm.position);
    if (grip)
        return hold_by_grip(asked->body, items, grip, palm);
    return find_item(items, thing).grips_only ? (hold){0}
                                              : hold_by_surface(asked->body, items, asked->side, palm, seen);
}

/* The light, loose thing in plain sight that is nearest to the line of the forearm. */
static hold choose_pointed_at(const choice *asked, snw_pose palm) {
    const player_body *body = asked->body;
    double range_m = asked->rules->tuning->pull_range_m, least_rad = PULL_CONE_RAD;
    snw_vec3 line = snw_rotate(palm.rotation, snw_v3(0, -1, 0));
    snw_filter pullable = probe_filter(body, SNW_SKIP_STATIC | SNW_SKIP_WALKERS, accept_pullable, asked);
    snw_filter solid = probe_filter(body, 0, NULL, NULL);
    snw_hit hits[MOST_POINTED_AT], seen;
    size_t count = snw_overlap_capsule(body->world, palm.position, snw_add_scaled(palm.position, line, range_m),
                                       range_m * sin(PULL_CONE_RAD), &pullable, hits, MOST_POINTED_AT);
    hold best = {0};
    for (size_t k = 0; k < count; k++) {
        snw_body_info info;
        snw_get_body(body->world, hits[k].body, &info, sizeof info, NULL);
        const snw_vec3 aims[] = {line, snw_normalize_or(snw_sub(info.centre_of_mass_m, palm.position), line)};
        for (size_t aim = 0; aim < COUNT_OF(aims); aim++) {
            double angle_rad = vec3_angle(line, aims[aim]);
            if (angle_rad >= least_rad ||
                !snw_cast_ray(body->world, palm.position, snw_scale(aims[aim], range_m), &solid, &seen) ||
                !is_same_id(seen.body, hits[k].body))
                continue;
            hold held = hold_from_afar(asked, hits[k].body, palm, &seen);
            if (is_a_body(held.body)) {
                best = held;
                least_rad = angle_rad;
            }
        }
    }
    return best;
}

hold choose_hold(const player_body *body, const grasp_state *grasp, const grab_rules *rules, int side, bool may_pull) {
    choice asked = {body, grasp, rules, side};
    snw_pose palm = physical_palm(body, side);
    const item_grip *grip = find_nearest_grip(&asked, (snw_body_id){0}, palm.position);
    if (grip)
        return hold_by_grip(body, rules->items, grip, palm);
    hold held = choose_surface(&asked, palm);
    return !is_a_body(held.body) && may_pull && rules->tuning->pull_range_m > 0 ? choose_pointed_at(&asked, palm)
                                                                                : held;
}

/* Held as it lies from across the room, a thing would be on the end of an invisible pole. */
static hold hold_without_grip(const player_body *body, const item_table *items, int side, snw_body_id thing,
                              snw_pose palm) {
    snw_filter only = {.flags = SNW_FIND_SENSORS, .accept = accept_one, .context = &thing};
    snw_vec3 origin = world_body_pose(body->world, thing.slot).position;
    snw_hit nearest;
    if (snw_find_near(body->world, palm.position, AS_IT_LIES_WITHIN_M, &only, &nearest, 1) > 0 ||
        !snw_find_near(body->world, palm.position, snw_distance(palm.position, origin) + FURTHEST_FROM_ORIGIN_M, &only,
                       &nearest, 1))
        return hold_as_it_lies(body, items, thing, palm);
    return hold_by_surface(body, items, side, palm, &nearest);
}

hold hold_on(const player_body *body, const grasp_state *grasp, const item_table *items, int side, snw_body_id thing,
             int32_t grip) {
    snw_pose palm = physical_palm(body, side);
    const item_grip *found = NULL;
    if (grip == SNW_NEAREST_GRIP)
        found = find_nearest_grip(&(choice){body, grasp, &(grab_rules){.items = items}, side}, thing, palm.position);
    for (size_t k = 0; k < items->grip_count && !found; k++)
        if (is_same_id(items->grips[k].body, thing) && items->grips[k].index == grip)
            found = &items->grips[k];
    if (found)
        return hold_by_grip(body, items, found, palm);
    return grip == SNW_NO_GRIP || grip == SNW_NEAREST_GRIP ? hold_without_grip(body, items, side, thing, palm)
                                                           : (hold){0};
}
