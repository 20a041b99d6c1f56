#include "player/stored.h"

#include "player/player.h"
#include "skeleton/stored.h"

static const stored_layout DEF = STORED_LAYOUT(
    snw_player_def, STORED(snw_player_def, seated, smooth_turn, spectator, stature_m, mass_kg, strength, breath_s),
    STORED(snw_player_def, impact_threshold_n, origin_m, origin_yaw_rad, user_data));
static const stored_layout TUNING = STORED_LAYOUT(
    snw_player_tuning, STORED(snw_player_tuning, walk_speed_m_s, sprint_speed_m_s, acceleration_m_s2, snap_turn_rad),
    STORED(snw_player_tuning, turn_speed_rad_s, jump_height_m, jump_steering_m_s2, crouch_depth_m, arm_strengths),
    STORED(snw_player_tuning, grab_reach_m, break_distance_m, pull_range_m, pull_mass_kg, swim_speed_m_s),
    STORED(snw_player_tuning, follow_delay_s, layers, collides_with, swims_by_stick, maps_reach, arms_collide),
    STORED(snw_player_tuning, held_things_collide, grabs_only_when_closing, leg_strength, solid_legs));
static const stored_layout ITEM = STORED_LAYOUT(item, STORED(item, body, strength, grips_only));

static void store_player(stored_writer *writer, const snw_world *world, const void *stored) {
    (void)world;
    const player *self = stored;
    stored_put_text(writer, "name", self->name);
    stored_put_integer(writer, "character", self->body.character);
    stored_put_integer(writer, "has_rig", self->def.rig != NULL);
    stored_put(writer, "def", &DEF, &self->def);
    stored_put(writer, "tuning", &TUNING, &self->tuning);
    stored_put(writer, "state", &STORED_PLAYER_STATE, &self->state);
    if (self->body.skeleton)
        store_skeleton_state(writer, self->body.skeleton);
    if (self->body.legs) {
        stored_begin_map(writer, "solid_legs");
        store_skeleton_state(writer, self->body.legs);
        stored_end(writer);
    }
}

void store_players(stored_writer *writer, const snw_world *world) {
    world_store_table(writer, "players", find_player_table(world), store_player, world);
    const item_table *table = find_item_table(world);
    stored_begin_list(writer, "items");
    for (size_t i = 0; table && i < table->item_count; i++) {
        stored_begin_map(writer, NULL);
        stored_put(writer, "item", &ITEM, &table->items[i]);
        stored_begin_list(writer, "grips");
        for (size_t k = 0; k < table->grip_count; k++)
            if (is_same_id(table->grips[k].body, table->items[i].body))
                stored_put(writer, NULL, &STORED_GRIP, &table->grips[k].def);
        stored_end(writer);
        stored_end(writer);
    }
    stored_end(writer);
}

static bool is_usable_state(const player *self) {
    const player_state *state = &self->state;
    bool is_usable = (unsigned)state->modes.mode <= SNW_PLAYER_SWIMMING && (unsigned)state->legs.last <= SNW_RIGHT &&
                     state->remote.count <= QUEUED_PACKETS && world_accepts_pose(origin_pose(&state->space));
    uint8_t unused[PACKET_SIZE];
    for (uint32_t k = 0; is_usable && k < state->remote.count; k++)
        is_usable = read_packet(state->remote.packets[k], PACKET_SIZE, unused, NULL) == SNW_OK;
    return is_usable &&
           (self->body.skeleton || !(is_holding(&state->grasp, SNW_LEFT) || is_holding(&state->grasp, SNW_RIGHT)));
}

static void load_player(world_loader *loader, stored_value stored, uint32_t slot, uint32_t generation) {
    stored_reader *reader = loader->reader;
    const snw_stored_world_def *source = loader->source;
    snw_player_id id = {slot, generation};
    snw_player_def def;
    snw_player_tuning tuning;
    snw_init_player_def(&def, sizeof def);
    snw_init_player_tuning(&tuning, sizeof tuning);
    stored_take(reader, stored, "def", &DEF, &def);
    stored_take(reader, stored, "tuning", &TUNING, &tuning);
    def.name = stored_text(reader, stored_get(reader, stored, "name"));
    if (stored_integer(reader, stored_get(reader, stored, "has_rig"))) {
        const char *name = def.name ? def.name : "";
        def.rig = source->find_rig ? source->find_rig(source->context, id, name) : NULL;
        if (!def.rig)
            reader->status = error_set(reader->error, SNW_BAD_ARGUMENT,
                                       "player '%.80s' was saved with a rig, and find_rig gives none", name);
    }
    player *self = NULL;
    uint32_t character = stored_integer(reader, stored_get(reader, stored, "character"));
    stored_value legs = tuning.solid_legs && !def.spectator ? stored_get(reader, stored, "solid_legs") : NULL;
    if (!expect_stored_links(loader, stored, character) ||
        !stored_accept(reader, stored, snw_create_player(loader->world, &def, &id, reader->error)) ||
        (legs && !expect_stored_links(loader, legs, character)) ||
        !stored_accept(reader, stored, snw_tune_player(loader->world, id, &tuning, reader->error)) ||
        find_player(loader->world, id, &self, NULL) != SNW_OK)
        return;
    if (self->body.skeleton)
        load_skeleton_state(loader, stored, self->body.skeleton);
    if (self->body.legs)
        load_skeleton_state(loader, legs, self->body.legs);
    stored_take(reader, stored, "state", &STORED_PLAYER_STATE, &self->state);
    snw_player_input input = self->state.input;
    input.struct_size = sizeof input;
    if (stored_require(reader, stored, is_usable_state(self), "a player's state is out of range"))
        read_player_input(&input, &self->state.input, NULL);
}

static void load_item(world_loader *loader, stored_value stored) {
    stored_reader *reader = loader->reader;
    item own = {0};
    snw_item_def def;
    snw_init_item_def(&def, sizeof def);
    stored_take(reader, stored, "item", &ITEM, &own);
    snw_grip_def *grips = stored_take_all(reader, stored, "grips", &STORED_GRIP, &def.grip_count);
    const snw_grip_def **pointers = stored_allocate(reader, def.grip_count, sizeof(const snw_grip_def *));
    if (!pointers)
        return;
    for (size_t k = 0; k < def.grip_count; k++) {
        grips[k].struct_size = sizeof *grips;
        pointers[k] = &grips[k];
    }
    def.grips = pointers;
    def.strength = own.strength;
    def.grips_only = own.grips_only;
    stored_accept(reader, stored, snw_set_item(loader->world, own.body, &def, reader->error));
}

/* One player may hold another, so this waits for them all. */
static void count_holders(snw_world *world) {
    const world_table *table = find_player_table(world);
    for (size_t slot = 0; table && slot < table->count; slot++)
        for (int side = 0; table->slots[slot].item && side < 2; side++) {
            snw_body_id held = ((const player *)table->slots[slot].item)->state.grasp.hands[side].held.body;
            if (world_find_body(world, held))
                world_count_holders(world, held.slot, 1);
        }
}

void load_players(world_loader *loader) {
    world_load_table(loader, "players", start_player_table, load_player);
    count_holders(loader->world);
    STORED_FOR_EACH(loader->reader, stored_get(loader->reader, loader->root, "items"), stored) {
        load_item(loader, stored);
    }
}
