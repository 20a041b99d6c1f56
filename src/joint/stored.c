#include "joint/stored.h"

#include "joint/mechanism.h"

#include <stdio.h>

#define ANY(type, field) STORED_KIND(type, field, STORED_UNCHECKED)
static const stored_layout DEF = STORED_LAYOUT(
    snw_mechanism_def, STORED(snw_mechanism_def, kind, body, pose, length_m, friction_n, layers, item, item_pose),
    STORED(snw_mechanism_def, reach_m, weightless, takes_loose, position, locked),
    STORED_KIND(snw_mechanism_def, joint, STORED_UINT32), STORED_KIND(snw_mechanism_def, handle, STORED_UINT32),
    ANY(snw_mechanism_def, least_speed_m_s), ANY(snw_mechanism_def, opens_at));
static const stored_layout STATE = STORED_LAYOUT(
    mechanism, STORED_PART(mechanism, def, DEF), STORED_KIND(mechanism, joint, STORED_UINT32),
    STORED(mechanism, is_engaged, other, offered, passing), STORED_KEYED("spurned", mechanism, released, STORED_UINT32),
    STORED(mechanism, drawn_from, drawn_s), STORED(mechanism, is_coasting, last_position, is_held_open),
    ANY(mechanism, least), ANY(mechanism, most));

static void store_mechanism(stored_writer *writer, const snw_world *world, const void *item) {
    (void)world;
    stored_put_text(writer, "bone", ((const mechanism *)item)->bone);
    stored_put(writer, "state", &STATE, item);
}

void store_mechanisms(stored_writer *writer, const snw_world *world) {
    world_store_table(writer, "mechanisms", find_mechanism_table(world), store_mechanism, world);
}

static void load_mechanism(world_loader *loader, stored_value stored, uint32_t slot, uint32_t generation) {
    (void)generation;
    stored_reader *reader = loader->reader;
    mechanism *self = shared_allocate(world_allocator(loader->world), sizeof *self, NULL);
    if (!self) {
        stored_accept(reader, stored, error_no_memory(reader->error, "a mechanism"));
        return;
    }
    world_table_put(start_mechanism_table(loader->world), slot, self);
    snw_init_mechanism_def(&self->def, sizeof self->def);
    stored_take(reader, stored, "state", &STATE, self);
    const char *bone = stored_text(reader, stored_get(reader, stored, "bone"));
    snprintf(self->bone, sizeof self->bone, "%s", bone ? bone : "");
    snw_mechanism_def def = self->def;
    def.bone = self->bone[0] ? self->bone : NULL;
    if (stored_require(reader, stored,
                       def.body.generation ? !is_same_id(def.body, self->passing) : def.kind != SNW_BLADE,
                       "a mechanism's bodies do not fit together"))
        stored_accept(reader, stored, check_mechanism_values(&def, reader->error));
    /* This makes the pair pass through each other again. */
    snw_body_id passing = self->passing;
    self->passing = (snw_body_id){0};
    set_passing(loader->world, self, passing);
    if (reader->status == SNW_OK && !is_same_id(self->passing, passing))
        reader->status = error_no_memory(reader->error, "a socket");
}

void load_mechanisms(world_loader *loader) {
    world_load_table(loader, "mechanisms", start_mechanism_table, load_mechanism);
}
