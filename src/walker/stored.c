#include "walker/stored.h"

#include "walker/walker.h"

static const stored_layout DEF = STORED_LAYOUT(
    snw_walker_def, STORED(snw_walker_def, material, position_m, radius_m, height_m, crouch_height_m, eye_drop_m),
    STORED(snw_walker_def, step_height_m, walkable_slope_rad, walk_speed_m_s, swim_speed_m_s, jump_speed_m_s),
    STORED(snw_walker_def, terminal_speed_m_s, mass_kg, push_force_n, breath_s, user_data, colour));
static const stored_layout STATE = STORED_LAYOUT(
    walker_state, STORED(walker_state, move, velocity, carried, measured_velocity, ground_normal, ground),
    STORED(walker_state, ground_material, water_depth_m, breath.left_s, breath.capacity_s, breath.drowned),
    STORED(walker_state, wants_jump, wants_crouch, grounded, crouching, swimming, blocked, resting, killed));

static void store_walker(stored_writer *writer, const snw_world *world, const void *item) {
    const walker *self = item;
    snw_walker_def def = self->def;
    def.position_m = world_body_pose(world, self->body.slot).position;
    stored_put_text(writer, "name", world_body_at(world, self->body.slot)->name);
    stored_put_integer(writer, "character", self->character);
    stored_put(writer, "body", &STORED_ID, &self->body);
    stored_put(writer, "def", &DEF, &def);
    stored_put(writer, "state", &STATE, &self->state);
}

void store_walkers(stored_writer *writer, const snw_world *world) {
    world_store_table(writer, "walkers", find_walker_table(world), store_walker, world);
}

static void load_walker(world_loader *loader, stored_value stored, uint32_t slot, uint32_t generation) {
    stored_reader *reader = loader->reader;
    snw_body_id body = {0};
    snw_walker_def def;
    snw_init_walker_def(&def, sizeof def);
    stored_take(reader, stored, "body", &STORED_ID, &body);
    stored_take(reader, stored, "def", &DEF, &def);
    def.name = stored_text(reader, stored_get(reader, stored, "name"));
    uint32_t character = stored_integer(reader, stored_get(reader, stored, "character"));
    if (!world_expect_links(loader, stored, &body, 1, character) ||
        !stored_accept(reader, stored, snw_create_walker(loader->world, &def, NULL, reader->error)))
        return;
    walker *self = world_table_get(find_walker_table(loader->world), slot, generation);
    walker_state *state = &self->state;
    stored_take(reader, stored, "state", &STATE, state);
    double fastest = max_of(snw_length(state->velocity), snw_length(state->carried));
    stored_require(reader, stored, snw_length(state->move) < 2 && fastest <= SNW_MAX_EXTENT_M,
                   "a walker's speed is out of range");
    if (state->crouching) {
        backend_crouch_character(self->capsule, true);
        world_set_link_shape(loader->world, body.slot, self->crouching);
        backend_place_character(self->capsule, def.position_m);
    }
}

void load_walkers(world_loader *loader) {
    world_load_table(loader, "walkers", start_walker_table, load_walker);
}
