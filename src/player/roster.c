/* A world's players: making, changing and destroying them, and the public view of each. */
#include "base/def.h"
#include "base/memory.h"
#include "humanoid/anthropometry.h"
#include "humanoid/rig.h"
#include "player/player.h"

/* Between the body mass index's 2 and pure scaling's 3, as adults' masses go. */
#define MASS_EXPONENT 2.5

typedef struct roster_entry {
    player *member;
    uint32_t generation;
} roster_entry;

typedef struct roster {
    snw_world *world;
    roster_entry *entries;
    size_t count, capacity;
} roster;

#define FOR_EACH_PLAYER(self, context)                                                                                 \
    for (size_t slot = 0; slot < ((roster *)(context))->count; slot++)                                                 \
        for (player * (self) = ((roster *)(context))->entries[slot].member; (self); (self) = NULL)

static void control_players(void *context, double step_s) {
    (void)step_s;
    FOR_EACH_PLAYER(self, context) {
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
    FOR_EACH_PLAYER(self, context) {
        world_stream_write(stream, self, sizeof *self);
    }
}

static void restore_players(void *context, world_stream *stream) {
    FOR_EACH_PLAYER(self, context) {
        snw_rig *mannequin = self->mannequin;
        world_stream_read(stream, self, sizeof *self);
        self->mannequin = mannequin;
    }
}

static void release_player(player *self) {
    const snw_allocator *allocator = world_allocator(self->world);
    skeleton_destroy(self->skeleton);
    snw_destroy_rig(self->mannequin);
    memory_release(allocator, self->name);
    memory_release(allocator, self);
}

static void destroy_roster(void *context) {
    roster *all = context;
    FOR_EACH_PLAYER(self, context) {
        release_player(self);
    }
    memory_release(world_allocator(all->world), all->entries);
    memory_release(world_allocator(all->world), all);
}

static const world_system HOOKS = {.control = control_players,
                                   .after_step = finish_players,
                                   .is_awake = has_players,
                                   .save = save_players,
                                   .restore = restore_players,
                                   .destroy = destroy_roster};

/* A free entry, or NULL when memory is out. */
static roster_entry *reserve_entry(snw_world *world, roster **out_roster) {
    roster *all = world_system_context(world, WORLD_SYSTEM_PLAYER);
    if (!all) {
        all = ALLOCATE(world_allocator(world), roster, 1);
        if (!all)
            return NULL;
        all->world = world;
        world_register_system(world, WORLD_SYSTEM_PLAYER, &HOOKS, all);
    }
    *out_roster = all;
    for (size_t slot = 0; slot < all->count; slot++)
        if (!all->entries[slot].member)
            return &all->entries[slot];
    return RESERVE(world_allocator(world), all->entries, all->capacity, all->count + 1) ? &all->entries[all->count++]
                                                                                        : NULL;
}

snw_status find_player(const snw_world *world, snw_player_id id, player **out_player, snw_error *error) {
    const roster *all = world ? world_system_context(world, WORLD_SYSTEM_PLAYER) : NULL;
    bool is_live = all && id.slot < all->count && all->entries[id.slot].generation == id.generation;
    *out_player = is_live ? all->entries[id.slot].member : NULL;
    if (*out_player)
        return SNW_OK;
    error_set(error, world ? SNW_STALE_ID : SNW_BAD_ARGUMENT,
              world ? "the player's id is stale or zero" : "world is NULL");
    return world ? SNW_STALE_ID : SNW_BAD_ARGUMENT;
}

/* Works on a copy, so that a failure changes nothing. */
static snw_status apply_def(player *self, const snw_player_def *def, snw_error *error) {
    if (!def->rig && !self->mannequin)
        RETURN_IF_FAILED(
            rig_create_bare_mannequin(DEFAULT_MANNEQUIN, 0, world_allocator(self->world), &self->mannequin, error));
    player changed = *self;
    changed.def = *def;
    changed.def.name = NULL;
    changed.body = measure_proportions(def->rig ? def->rig : self->mannequin, def->stature_m);
    double build = pow(changed.body.size, MASS_EXPONENT);
    changed.mass_kg = def->mass_kg > 0 ? def->mass_kg : REFERENCE_MASS_KG * build;
    changed.weight_n = changed.mass_kg * max_of(-world_settings(self->world)->gravity_m_s2.y, 0);
    changed.force_scale = build * def->strength;
    changed.torque_scale = changed.force_scale * changed.body.size;
    changed.breath.capacity_s = def->breath_s;
    changed.breath.left_s = self->body.rig ? min_of(self->breath.left_s, def->breath_s) : def->breath_s;
    bool is_new = changed.body.rig != self->body.rig || def->stature_m != self->def.stature_m ||
                  changed.mass_kg != self->mass_kg || def->spectator != self->def.spectator ||
                  def->impact_threshold_n != self->def.impact_threshold_n;
    if (is_new) {
        changed.skeleton = NULL;
        changed.hands[SNW_LEFT] = changed.hands[SNW_RIGHT] = (hand_state){0};
        for (int k = 0; k < MOST_RELEASED; k++)
            changed.released[k] = (snw_body_id){0};
        if (!def->spectator)
            RETURN_IF_FAILED(build_player_body(&changed, &changed.skeleton, error));
        skeleton_destroy(self->skeleton);
    }
    *self = changed;
    if (is_new && !self->filter.head.was_seen)
        self->trackers = filter_trackers(&self->filter, &self->body, &(snw_player_input){0}, 1, 0);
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
    roster *all = NULL;
    roster_entry *entry = reserve_entry(world, &all);
    player *self = entry ? ALLOCATE(world_allocator(world), player, 1) : NULL;
    if (!self)
        return error_no_memory(error, "a player");
    self->world = world;
    self->step_s = world_step_s(world);
    self->character = world_new_character(world);
    self->space = (play_space){full.origin_m, full.origin_yaw_rad, 0};
    self->name = memory_copy_text(world_allocator(world), full.name ? full.name : "player");
    snw_status status = self->name ? apply_def(self, &full, error) : error_no_memory(error, "a player");
    if (status != SNW_OK) {
        release_player(self);
        return status;
    }
    entry->member = self;
    *out_player = (snw_player_id){(uint32_t)(entry - all->entries), ++entry->generation};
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

snw_status snw_destroy_player(snw_world *world, snw_player_id id, snw_error *error) {
    player *self;
    RETURN_IF_FAILED(find_player(world, id, &self, error));
    ((roster *)world_system_context(world, WORLD_SYSTEM_PLAYER))->entries[id.slot].member = NULL;
    release_player(self);
    world_note_change(world);
    return SNW_OK;
}
