/* A skeleton's contacts in a save. The next tick would find them again, but not at the very same points. */
#include "skeleton/stored_layouts.h"

static const stored_layout PAIR =
    STORED_LAYOUT(contact_pair, STORED_PACKED4(contact_pair, offset), STORED_KIND(contact_pair, rotation, STORED_FLOAT),
                  STORED(contact_pair, body_a, body_b, reach));
static const stored_layout POINT =
    STORED_LAYOUT(contact_point, STORED_PACKED4(contact_point, on_a), STORED_PACKED4(contact_point, on_b),
                  STORED_PACKED4(contact_point, normal), STORED_PART(contact_point, warm, STORED_WARM_START),
                  STORED(contact_point, material_a, material_b, closing_speed, closing_left));

void store_contacts(stored_writer *writer, const skeleton *self) {
    const contact_set *set = &self->contacts;
    stored_begin_list(writer, "contacts");
    for (const contact_pair *pair = set->pairs; pair < set->pairs + set->pair_count; pair++) {
        stored_begin_map(writer, NULL);
        stored_put(writer, "pair", &PAIR, pair);
        stored_put_list(writer, "points", &POINT, set->points + pair->first_point, (size_t)pair->point_count);
        stored_end(writer);
    }
    stored_end(writer);
    stored_put_list(writer, "touched", &STORED_ID, self->touched, (size_t)self->touched_count);
}

static bool make_room(stored_reader *reader, skeleton *self, size_t touched, size_t pairs, size_t points) {
    while (reader->status == SNW_OK && (touched > (size_t)self->neighbour_capacity ||
                                        pairs > (size_t)self->pair_capacity || points > (size_t)self->point_capacity))
        if (!grow_contact_store(self))
            reader->status = error_no_memory(reader->error, "a skeleton's contacts");
    return reader->status == SNW_OK;
}

void load_contacts(stored_reader *reader, stored_value owner, skeleton *self) {
    contact_set *set = &self->contacts;
    set->pair_count = set->point_count = 0;
    STORED_FOR_EACH(reader, stored_get(reader, owner, "contacts"), stored) {
        size_t count = stored_count(reader, stored_get(reader, stored, "points"));
        if (!stored_require(reader, stored, count <= BACKEND_MOST_PAIR_CONTACTS, "a contact has too many points") ||
            !make_room(reader, self, 0, (size_t)set->pair_count + 1, (size_t)set->point_count + count))
            return;
        contact_pair *pair = &set->pairs[set->pair_count++];
        *pair = (contact_pair){.first_point = set->point_count, .point_count = (int16_t)count};
        stored_take(reader, stored, "pair", &PAIR, pair);
        stored_take_list(reader, stored, "points", &POINT, set->points + set->point_count, count);
        set->point_count += (int)count;
    }
    size_t count = stored_count(reader, stored_get(reader, owner, "touched"));
    if (!make_room(reader, self, count, 0, 0))
        return;
    stored_take_list(reader, owner, "touched", &STORED_ID, self->touched, count);
    self->touched_count = (int)count;
}
