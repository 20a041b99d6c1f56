/* What the things around a player are to it: walls, places to hold on to, and things that it passes through for now. */
#include "player/player.h"

/* In bodies' masses: what is heavier is a place to hold on to, and not a thing to carry. */
#define IMMOVABLE_ABOVE 2.5
/* A thing counts as clear of the body beyond this. */
#define CLEARANCE_M 0.02
/* The legs are not simulated. For this purpose they are a column under the hips, as wide as the feet's stance. */
#define LEG_COLUMN_RADIUS_M 0.16

static const uint32_t SOLID_LAYERS =
    1U << BACKEND_LAYER_MOVING | 1U << BACKEND_LAYER_LINK_AWAKE | 1U << BACKEND_LAYER_LINK_ASLEEP;

bool is_immovable(const player *self, snw_body_id id) {
    const world_body *body = world_body_at(self->world, id.slot);
    const skeleton *jointed = skeleton_of_body(self->world, id);
    if (jointed)
        return skeleton_is_rooted(jointed);
    return body->motion != SNW_DYNAMIC || body->mass_kg > IMMOVABLE_ABOVE * self->mass_kg;
}

bool is_passing_through(const player *self, snw_body_id id) {
    for (int k = 0; k < MOST_RELEASED; k++)
        if (is_same_id(id, self->released[k]))
            return true;
    for (int side = 0; side < 2; side++)
        if (is_same_id(id, self->hands[side].held) && !self->hands[side].is_anchored)
            return true;
    return false;
}

bool is_wall(const player *self, snw_body_id id) {
    const world_body *body = world_body_at(self->world, id.slot);
    bool is_heavy_prop = body->motion == SNW_DYNAMIC && body->mass_kg > self->mass_kg;
    return (is_heavy_prop || is_immovable(self, id)) && !is_passing_through(self, id);
}

static bool accept_wall(void *context, snw_body_id body, uint64_t user_data) {
    (void)user_data;
    return is_wall(context, body);
}

snw_filter wall_filter(const player *self) {
    snw_filter filter = world_probe_filter(self->character, SNW_SKIP_WALKERS);
    filter.accept = accept_wall;
    filter.context = (void *)self;
    return filter;
}

typedef struct touch_search {
    const player *self;
    snw_body_id body; /* the one to look for; zero for any other player's */
    bool is_found;
} touch_search;

static void note_touch(void *context, const snw_hit *hit) {
    touch_search *search = context;
    snw_body_id id = world_body_id(search->self->world, hit->body.slot);
    const skeleton *jointed = skeleton_of_body(search->self->world, id);
    search->is_found |= is_a_body(search->body) ? is_same_id(id, search->body)
                                                : jointed && skeleton_is_peer(search->self->skeleton, jointed);
}

static bool is_in_the_body(const player *self, snw_body_id body) {
    const backend *engine = world_backend(self->world);
    touch_search search = {self, body, false};
    snw_vec3 hips = skeleton_link_pose(self->skeleton, LINK_PELVIS).position, feet = hips;
    double radius = LEG_COLUMN_RADIUS_M * self->body.size + CLEARANCE_M;
    feet.y -= max_of(self->goal.trunk.links[LINK_PELVIS].position.y - radius / 2, 0);
    backend_visit_touching_capsule(engine, hips, feet, radius, SOLID_LAYERS, note_touch, &search);
    for (int link = 0; link < LINK_COUNT && !search.is_found; link++)
        backend_visit_touching(engine, skeleton_link_body(self->skeleton, link).slot, SOLID_LAYERS, CLEARANCE_M,
                               note_touch, &search);
    return search.is_found;
}

static void set_released(player *self, int place, snw_body_id body) {
    self->released[place] = body;
    skeleton_ignore_body(self->skeleton, FIRST_RELEASED_SLOT + place, body, is_a_body(body) ? UINT64_MAX : 0);
}

void let_pass_through(player *self, snw_body_id body) {
    int place = 0;
    while (place < MOST_RELEASED - 1 && is_a_body(self->released[place]) && !is_same_id(self->released[place], body))
        place++;
    /* The newest comes first, so that it is the oldest that turns solid when the list is full. */
    for (; place > 0; place--)
        set_released(self, place, self->released[place - 1]);
    set_released(self, 0, body);
}

void pass_through_players(player *self) {
    self->is_among_players = true;
    skeleton_pass_through_peers(self->skeleton, true);
}

/* Made solid while it still overlaps the body, a thing would be fired out of it, or be taken for a floor. */
void make_clear_things_solid(player *self) {
    for (int k = 0; k < MOST_RELEASED; k++)
        if (is_a_body(self->released[k]) && !is_in_the_body(self, self->released[k]))
            set_released(self, k, (snw_body_id){0});
    if (self->is_among_players && !is_in_the_body(self, (snw_body_id){0})) {
        self->is_among_players = false;
        skeleton_pass_through_peers(self->skeleton, false);
    }
}
