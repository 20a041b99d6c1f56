#include "player/sense/surroundings.h"

/* In bodies' masses: what is heavier is a place to hold on to, and not a thing to carry. */
#define IMMOVABLE_ABOVE 2.5
/* A thing counts as clear of the body beyond this. */
#define CLEARANCE_M 0.02
/* The legs are not simulated. For this purpose they are a column under the hips, as wide as the feet's stance. */
#define LEG_COLUMN_RADIUS_M 0.16

static const uint32_t SOLID_LAYERS =
    1U << BACKEND_LAYER_MOVING | 1U << BACKEND_LAYER_LINK_AWAKE | 1U << BACKEND_LAYER_LINK_ASLEEP;

snw_filter probe_filter(const player_body *body, uint32_t flags, bool (*accept)(void *, snw_body_id, uint64_t),
                        const void *context) {
    snw_filter filter = world_probe_filter(body->character, flags | SNW_SKIP_IGNORED);
    filter.skip_body = skeleton_link_body(body->skeleton, LINK_PELVIS);
    filter.accept = accept;
    filter.context = (void *)context;
    return filter;
}

bool accept_one(void *wanted, snw_body_id body, uint64_t user_data) {
    (void)user_data;
    return is_same_id(body, *(const snw_body_id *)wanted);
}

bool is_immovable(const player_body *body, snw_body_id id) {
    const world_body *thing = world_body_at(body->world, id.slot);
    if (skeleton_is_anchored_body(body->world, id))
        return true;
    return !skeleton_of_body(body->world, id) &&
           (thing->motion != SNW_DYNAMIC || thing->mass_kg > IMMOVABLE_ABOVE * body->mass_kg);
}

bool is_passing_through(const surroundings *around, snw_body_id id) {
    const snw_world *world = around->body->world;
    const grasp_state *grasp = around->grasp;
    for (int k = 0; k < MOST_RELEASED; k++)
        if (skeleton_moves_as_one(world, grasp->released[k], id))
            return true;
    for (int side = 0; side < 2; side++)
        if (skeleton_moves_as_one(world, grasp->hands[side].held.body, id) && !is_anchored(grasp, side))
            return true;
    return false;
}

bool is_wall(const surroundings *around, snw_body_id id) {
    const world_body *thing = world_body_at(around->body->world, id.slot);
    bool is_heavy_prop = thing->motion == SNW_DYNAMIC && thing->mass_kg > around->body->mass_kg;
    return (is_heavy_prop || is_immovable(around->body, id)) && !is_passing_through(around, id);
}

static bool accept_wall(void *context, snw_body_id thing, uint64_t user_data) {
    (void)user_data;
    return is_wall(context, thing);
}

snw_filter wall_filter(const surroundings *around) {
    return probe_filter(around->body, SNW_SKIP_WALKERS, accept_wall, around);
}

typedef struct touch_search {
    const player_body *body;
    snw_body_id thing; /* the one to look for; zero for any other player's bone */
    bool is_found;
} touch_search;

static void note_touch(void *context, const snw_hit *hit) {
    touch_search *search = context;
    snw_body_id id = world_body_id(search->body->world, hit->body.slot);
    const skeleton *jointed = skeleton_of_body(search->body->world, id);
    search->is_found |= is_a_body(search->thing) ? skeleton_moves_as_one(search->body->world, search->thing, id)
                                                 : jointed && jointed != search->body->legs &&
                                                       skeleton_is_peer(search->body->skeleton, jointed);
}

bool touches_links(const player_body *body, snw_body_id thing, uint64_t link_bits) {
    touch_search search = {body, thing, false};
    for (int link = 0; link < LINK_COUNT && !search.is_found; link++)
        if (link_bits >> link & 1)
            backend_visit_touching(world_backend(body->world), skeleton_link_body(body->skeleton, link).slot,
                                   SOLID_LAYERS, CLEARANCE_M, note_touch, &search);
    return search.is_found;
}

static bool is_in_the_body(const player_body *body, snw_body_id thing, double hip_height_m) {
    const backend *engine = world_backend(body->world);
    touch_search search = {body, thing, false};
    snw_vec3 hips = link_pose(body, LINK_PELVIS).position, feet = hips;
    double radius = LEG_COLUMN_RADIUS_M * body->shape.size + CLEARANCE_M;
    feet.y -= max_of(hip_height_m - radius / 2, 0);
    backend_visit_touching_capsule(engine, hips, feet, radius, SOLID_LAYERS, note_touch, &search);
    return search.is_found || touches_links(body, thing, UINT64_MAX);
}

static void set_released(const player_body *body, grasp_state *grasp, int place, snw_body_id thing) {
    grasp->released[place] = thing;
    skeleton_ignore_body(body->skeleton, FIRST_RELEASED_SLOT + place, thing, is_a_body(thing) ? UINT64_MAX : 0);
}

void let_pass_through(const player_body *body, grasp_state *grasp, snw_body_id thing) {
    int place = 0;
    while (place < MOST_RELEASED - 1 && is_a_body(grasp->released[place]) && !is_same_id(grasp->released[place], thing))
        place++;
    /* The newest comes first, so that it is the oldest that turns solid when the list is full. */
    for (; place > 0; place--)
        set_released(body, grasp, place, grasp->released[place - 1]);
    set_released(body, grasp, 0, thing);
}

void stop_passing_through(const player_body *body, grasp_state *grasp, snw_body_id thing) {
    for (int k = 0; k < MOST_RELEASED; k++)
        if (is_same_id(grasp->released[k], thing))
            set_released(body, grasp, k, (snw_body_id){0});
}

void pass_through_players(const player_body *body, grasp_state *grasp) {
    grasp->is_among_players = true;
    skeleton_pass_through_peers(body->skeleton, true);
}

/* Made solid while it still overlaps the body, a thing would be fired out of it, or be taken for a floor. */
void make_clear_things_solid(const player_body *body, grasp_state *grasp, double hip_height_m) {
    for (int k = 0; k < MOST_RELEASED; k++)
        if (is_a_body(grasp->released[k]) && !is_in_the_body(body, grasp->released[k], hip_height_m))
            set_released(body, grasp, k, (snw_body_id){0});
    if (grasp->is_among_players && !is_in_the_body(body, (snw_body_id){0}, hip_height_m)) {
        grasp->is_among_players = false;
        skeleton_pass_through_peers(body->skeleton, false);
    }
}
