/* A world's players: making, changing and destroying them, and the public view of each. */
#include "base/def.h"
#include "base/memory.h"
#include "humanoid/anthropometry.h"
#include "humanoid/rig.h"
#include "player/player.h"

/* Between the body mass index's 2 and pure scaling's 3, as adults' masses go. */
#define MASS_EXPONENT 2.5
/* In a tick, each hand may let go and take hold. */
enum { MOST_HAND_EVENTS = 4 };

typedef struct player_system {
    snw_world *world;
    world_table table;
    item_table items;
} player_system;

#define FOR_EACH_PLAYER(self, context)                                                                                 \
    for (size_t slot = 0; slot < ((player_system *)(context))->table.count; slot++)                                    \
        for (player * (self) = ((player_system *)(context))->table.slots[slot].item; (self); (self) = NULL)

static double weight_of(const player_body *body) {
    return body->mass_kg * max_of(-world_settings(body->world)->gravity_m_s2.y, 0);
}

static void control_players(void *context, double step_s) {
    (void)step_s;
    FOR_EACH_PLAYER(self, context) {
        self->body.weight_n = weight_of(&self->body);
        control_player(self);
    }
}

static void finish_players(void *context, double step_s) {
    (void)step_s;
    FOR_EACH_PLAYER(self, context) {
        finish_player_tick(self);
    }
}

static bool has_players(void *context) {
    FOR_EACH_PLAYER(self, context) {
        return true;
    }
    return false;
}

static void save_players(void *context, world_stream *stream) {
    player_system *all = context;
    save_items(&all->items, stream);
    world_save_table(stream, &all->table);
    FOR_EACH_PLAYER(self, context) {
        world_stream_write(stream, self, sizeof *self);
    }
}

static void restore_players(void *context, world_stream *stream) {
    player_system *all = context;
    restore_items(&all->items, stream);
    world_restore_table(all->world, stream, &all->table);
    FOR_EACH_PLAYER(self, context) {
        snw_rig *mannequin = self->mannequin;
        world_stream_read(stream, self, sizeof *self);
        self->mannequin = mannequin;
    }
}

static void forget_body(void *context, snw_body_id body) {
    remove_item(&((player_system *)context)->items, body);
}

static void finalise_player(const snw_allocator *allocator, void *block) {
    player *self = block;
    snw_destroy_rig(self->mannequin);
    memory_release(allocator, self->name);
}

static void release_player(player *self) {
    skeleton_destroy(self->body.legs);
    skeleton_destroy(self->body.skeleton);
    shared_release(world_allocator(self->body.world), self);
}

/* The skeletons go with their own system. */
static void destroy_system(void *context) {
    player_system *all = context;
    world_release_table(all->world, &all->table);
    release_items(&all->items, world_allocator(all->world));
    memory_release(world_allocator(all->world), all);
}

static const world_system HOOKS = {.control = control_players,
                                   .after_step = finish_players,
                                   .is_awake = has_players,
                                   .save = save_players,
                                   .restore = restore_players,
                                   .destroy = destroy_system,
                                   .body_removed = forget_body};

/* NULL when memory is out. */
static player_system *start_system(snw_world *world) {
    player_system *all = world_system_context(world, WORLD_SYSTEM_PLAYER);
    if (all)
        return all;
    all = ALLOCATE(world_allocator(world), player_system, 1);
    if (all) {
        all->world = world;
        world_register_system(world, WORLD_SYSTEM_PLAYER, &HOOKS, all);
    }
    return all;
}

const world_table *find_player_table(const snw_world *world) {
    const player_system *system = world_system_context(world, WORLD_SYSTEM_PLAYER);
    return system ? &system->table : NULL;
}

world_table *start_player_table(snw_world *world) {
    player_system *system = start_system(world);
    return system ? &system->table : NULL;
}

const item_table *find_item_table(const snw_world *world) {
    const player_system *all = world_system_context(world, WORLD_SYSTEM_PLAYER);
    return all ? &all->items : NULL;
}

snw_status find_player(const snw_world *world, snw_player_id id, player **out_player, snw_error *error) {
    const player_system *all = world ? world_system_context(world, WORLD_SYSTEM_PLAYER) : NULL;
    *out_player = all ? world_table_get(&all->table, id.slot, id.generation) : NULL;
    if (*out_player)
        return SNW_OK;
    error_set(error, world ? SNW_STALE_ID : SNW_BAD_ARGUMENT,
              world ? "the player's id is stale or zero" : "world is NULL");
    return world ? SNW_STALE_ID : SNW_BAD_ARGUMENT;
}

static void let_go_of_all(player *self) {
    for (int side = 0; side < 2; side++)
        end_hold(&self->body, &self->state.grasp, side, SNW_RELEASE_LOST);
}

static snw_status build_body(const player *self, const snw_player_def *def, player_body *body, snw_error *error) {
    body->skeleton = body->legs = NULL;
    if (def->spectator)
        return SNW_OK;
    RETURN_IF_FAILED(build_skeleton(body, def, self->name, self->state.space.floor, error));
    snw_status status = self->tuning.solid_legs ? build_solid_legs(body, def, self->name, error) : SNW_OK;
    if (status != SNW_OK)
        skeleton_destroy(body->skeleton);
    return status;
}

/* Builds the new body first, so that a failure changes nothing. */
static snw_status apply_def(player *self, const snw_player_def *def, snw_error *error) {
    player_body body = self->body;
    player_state *state = &self->state;
    if (!def->rig && !self->mannequin)
        RETURN_IF_FAILED(
            rig_create_bare_mannequin(DEFAULT_MANNEQUIN, 0, world_allocator(body.world), &self->mannequin, error));
    body.shape = measure_proportions(def->rig ? def->rig : self->mannequin, def->stature_m);
    double build = pow(body.shape.size, MASS_EXPONENT);
    body.mass_kg = def->mass_kg > 0 ? def->mass_kg : REFERENCE_MASS_KG * build;
    body.weight_n = weight_of(&body);
    body.force_scale = build * def->strength;
    body.torque_scale = body.force_scale * body.shape.size;
    bool is_new = body.shape.rig != self->body.shape.rig || def->stature_m != self->def.stature_m ||
                  body.mass_kg != self->body.mass_kg || def->spectator != self->def.spectator ||
                  def->impact_threshold_n != self->def.impact_threshold_n;
    if (is_new) {
        RETURN_IF_FAILED(build_body(self, def, &body, error));
        let_go_of_all(self);
        skeleton_destroy(self->body.legs);
        skeleton_destroy(self->body.skeleton);
        state->grasp = (grasp_state){0};
        tune_body(&body, &self->tuning);
        for (int side = 0; side < 2; side++)
            self->hand_shapes[side] = measure_hand(body.shape.rig, side);
    }
    world_breath *breath = &state->felt.water.breath;
    breath->capacity_s = def->breath_s;
    breath->left_s = self->body.shape.rig ? min_of(breath->left_s, def->breath_s) : def->breath_s;
    self->body = body;
    self->def = *def;
    self->def.name = NULL;
    if (is_new && !state->tracking.filter.head.was_seen)
        state->tracking.poses = filter_trackers(&state->tracking.filter, &body.shape, &(snw_player_input){0}, 1, 0);
    if (is_new)
        put_onto_pose(self);
    return SNW_OK;
}

snw_status snw_create_player(snw_world *world, const snw_player_def *def, snw_player_id *out_player, snw_error *error) {
    if (!world || !out_player)
        return error_set(error, SNW_BAD_ARGUMENT, "%s is NULL", world ? "out_player" : "world");
    *out_player = (snw_player_id){0};
    snw_player_def full;
    RETURN_IF_FAILED(read_player_def(def, &full, error));
    player_system *all = start_system(world);
    uint32_t slot = 0;
    bool has_room =
        all && world_reserve_events(world, MOST_HAND_EVENTS) && world_table_reserve(world, &all->table, &slot);
    player *self = has_room ? shared_allocate(world_allocator(world), sizeof *self, finalise_player) : NULL;
    if (!self)
        return error_no_memory(error, "a player");
    self->body = (player_body){.world = world, .step_s = world_step_s(world), .character = world_new_character(world)};
    self->items = &all->items;
    snw_init_player_tuning(&self->tuning, sizeof self->tuning);
    self->state.space = (play_space){.floor = full.origin_m, .yaw = full.origin_yaw_rad};
    self->name = memory_copy_text(world_allocator(world), full.name ? full.name : "player");
    snw_status status = self->name ? apply_def(self, &full, error) : error_no_memory(error, "a player");
    if (status != SNW_OK) {
        release_player(self);
        return status;
    }
    *out_player = (snw_player_id){slot, world_table_put(&all->table, slot, self)};
    world_note_change(world);
    return SNW_OK;
}

snw_status snw_configure_player(snw_world *world, snw_player_id id, const snw_player_def *def, snw_error *error) {
    player *self;
    snw_player_def full;
    RETURN_IF_FAILED(find_player(world, id, &self, error));
    RETURN_IF_FAILED(read_player_def(def, &full, error));
    full.origin_m = self->def.origin_m;
    full.origin_yaw_rad = self->def.origin_yaw_rad;
    full.user_data = self->def.user_data;
    if (full.rig != self->def.rig)
        world_note_change(world);
    return apply_def(self, &full, error);
}

snw_status snw_tune_player(snw_world *world, snw_player_id id, const snw_player_tuning *tuning, snw_error *error) {
    player *self;
    snw_player_tuning full;
    RETURN_IF_FAILED(find_player(world, id, &self, error));
    RETURN_IF_FAILED(read_player_tuning(tuning, &full, error));
    player_body *body = &self->body;
    if (full.solid_legs && body->skeleton && !body->legs) {
        RETURN_IF_FAILED(build_solid_legs(body, &self->def, self->name, error));
        place_solid_legs(body, &self->state.stances[1], self->state.solid_legs);
    } else if (!full.solid_legs) {
        skeleton_destroy(body->legs);
        body->legs = NULL;
    }
    self->tuning = full;
    tune_body(&self->body, &full);
    return SNW_OK;
}

snw_status snw_destroy_player(snw_world *world, snw_player_id id, snw_error *error) {
    player *self;
    RETURN_IF_FAILED(find_player(world, id, &self, error));
    ((player_system *)world_system_context(world, WORLD_SYSTEM_PLAYER))->table.slots[id.slot].item = NULL;
    let_go_of_all(self);
    release_player(self);
    world_note_change(world);
    return SNW_OK;
}

snw_status snw_set_item(snw_world *world, snw_body_id body, const snw_item_def *def, snw_error *error) {
    if (!world)
        return error_set(error, SNW_BAD_ARGUMENT, "world is NULL");
    if (!world_find_body(world, body))
        return error_set(error, SNW_STALE_ID, "the body's id is stale or zero");
    player_system *all = start_system(world);
    if (!all)
        return error_no_memory(error, "an item");
    if (def)
        RETURN_IF_FAILED(put_item(&all->items, world_allocator(world), body, def, error));
    else
        remove_item(&all->items, body);
    FOR_EACH_PLAYER(self, all) {
        for (int side = 0; side < 2; side++)
            if (is_same_id(self->state.grasp.hands[side].held.body, body))
                self->state.grasp.hands[side].held.strength = find_item(&all->items, body).strength;
    }
    return SNW_OK;
}
