/* The memory for a skeleton's neighbours and contacts, which doubles when they do not fit.
 *
 * A smaller block is kept when a larger one takes over. A snapshot can then go back to it, with every pointer into it
 * still good, and what a tick does never depends on what happened after the snapshot. */
#include "base/memory.h"
#include "skeleton/model.h"

#include <string.h>

enum { FIRST_NEIGHBOURS = 16, POINTS_A_LINK = 5, SPARE_POINTS = 40, PAIRS_A_LINK = 4, SPARE_PAIRS = 16 };
/* What can go limp can end up at the bottom of a pile, so it starts with this much more room. */
enum { PILE_CROWDING = 3 };

/* Measures the block for the current number of doublings, or, given one, points the skeleton into it. */
static size_t lay_out(skeleton *self, char *memory) {
    int scale = (self->never_limp || is_group(self) ? 1 : PILE_CROWDING) << self->store_doublings;
    self->neighbour_capacity = scale * FIRST_NEIGHBOURS;
    self->pair_capacity = scale * PAIRS_A_LINK * self->link_count + (SPARE_PAIRS << self->store_doublings);
    self->point_capacity = scale * POINTS_A_LINK * self->link_count + (SPARE_POINTS << self->store_doublings);
    size_t used = 0, neighbours = (size_t)self->neighbour_capacity, pairs = (size_t)self->pair_capacity;
    self->neighbours = carve(memory, &used, neighbours + 1, sizeof *self->neighbours);
    self->neighbour_buckets = carve(memory, &used, neighbours, sizeof *self->neighbour_buckets);
    self->touched = carve(memory, &used, neighbours, sizeof *self->touched);
    self->old_pair_buckets = carve(memory, &used, pairs, sizeof *self->old_pair_buckets);
    contact_set *sets[] = {&self->contacts, &self->old_contacts};
    for (size_t k = 0; k < COUNT_OF(sets); k++) {
        sets[k]->pairs = carve(memory, &used, pairs, sizeof(contact_pair));
        sets[k]->points = carve(memory, &used, (size_t)self->point_capacity, sizeof(contact_point));
    }
    return used + CARVE_ALIGNMENT_BYTES;
}

static bool move_to_block(skeleton *self, const snw_allocator *allocator, int doublings) {
    if (doublings == MOST_STORE_BLOCKS)
        return false;
    skeleton measured = {.never_limp = self->never_limp, .link_count = self->link_count, .store_doublings = doublings};
    if (!self->store_blocks[doublings])
        self->store_blocks[doublings] = memory_allocate(allocator, 1, lay_out(&measured, NULL));
    if (!self->store_blocks[doublings])
        return false;
    self->store_doublings = doublings;
    lay_out(self, self->store_blocks[doublings]);
    return true;
}

bool create_contact_store(skeleton *self, const snw_allocator *allocator) {
    return move_to_block(self, allocator, 0);
}

bool grow_contact_store(skeleton *self) {
    contact_set contacts = self->contacts;
    const snw_body_id *touched = self->touched;
    if (!move_to_block(self, world_allocator(self->system->world), self->store_doublings + 1))
        return false;
    memcpy(self->contacts.pairs, contacts.pairs, (size_t)contacts.pair_count * sizeof *contacts.pairs);
    memcpy(self->contacts.points, contacts.points, (size_t)contacts.point_count * sizeof *contacts.points);
    memcpy(self->touched, touched, (size_t)self->touched_count * sizeof *touched);
    self->neighbour_count = 0;
    /* A sleeping skeleton gathers nothing, so nothing else would clear this, and it would grow on every tick. */
    self->is_store_full = false;
    return true;
}

void release_contact_store(const snw_allocator *allocator, void *block) {
    for (int k = 0; k < MOST_STORE_BLOCKS; k++)
        memory_release(allocator, ((skeleton *)block)->store_blocks[k]);
}

void save_skeleton(const skeleton *self, world_stream *stream) {
    world_stream_write(stream, self, self->size);
    world_stream_write(stream, self->touched, (size_t)self->touched_count * sizeof *self->touched);
    world_stream_write(stream, self->contacts.pairs, (size_t)self->contacts.pair_count * sizeof(contact_pair));
    world_stream_write(stream, self->contacts.points, (size_t)self->contacts.point_count * sizeof(contact_point));
}

void restore_skeleton(skeleton *self, world_stream *stream) {
    void *blocks[MOST_STORE_BLOCKS];
    memcpy(blocks, self->store_blocks, sizeof blocks);
    world_stream_read(stream, self, self->size);
    memcpy(self->store_blocks, blocks, sizeof blocks);
    world_stream_read(stream, self->touched, (size_t)self->touched_count * sizeof *self->touched);
    world_stream_read(stream, self->contacts.pairs, (size_t)self->contacts.pair_count * sizeof(contact_pair));
    world_stream_read(stream, self->contacts.points, (size_t)self->contacts.point_count * sizeof(contact_point));
    /* Neighbours are found afresh in every tick. */
    self->neighbour_count = 0;
}

/* ---- Looking up, by hash tables whose chains run through the items ---- */

static int bucket_of(uint32_t key, int bucket_count) {
    const uint32_t golden_ratio = 0x9E3779B9;
    return (int)((uint64_t)(uint32_t)(key * golden_ratio) * (uint32_t)bucket_count >> 32);
}

static int bucket_of_pair(snw_body_id a, snw_body_id b, int bucket_count) {
    const uint32_t prime = 7919;
    return bucket_of(a.slot * prime + b.slot, bucket_count);
}

void forget_neighbours(skeleton *self) {
    self->neighbour_count = 0;
    for (int k = 0; k < self->neighbour_capacity; k++)
        self->neighbour_buckets[k] = SOLVER_NONE;
}

collider *find_neighbour(const skeleton *self, uint32_t slot) {
    int k = self->neighbour_buckets[bucket_of(slot, self->neighbour_capacity)];
    while (k != SOLVER_NONE && self->neighbours[k].body.slot != slot)
        k = self->neighbours[k].next_in_bucket;
    return k == SOLVER_NONE ? NULL : &self->neighbours[k];
}

bool list_spare_neighbour(skeleton *self) {
    if (self->neighbour_count == self->neighbour_capacity) {
        self->is_store_full = true;
        return false;
    }
    collider *spare = &self->neighbours[self->neighbour_count];
    int *bucket = &self->neighbour_buckets[bucket_of(spare->body.slot, self->neighbour_capacity)];
    spare->next_in_bucket = *bucket;
    *bucket = self->neighbour_count++;
    return true;
}

static void swap_contact_sets(skeleton *self) {
    contact_set older = self->old_contacts;
    self->old_contacts = self->contacts;
    self->contacts = older;
}

void begin_contact_set(skeleton *self) {
    swap_contact_sets(self);
    self->contacts.pair_count = self->contacts.point_count = 0;
    self->is_store_full = false;
    const contact_set *old = &self->old_contacts;
    for (int k = 0; k < old->pair_count; k++)
        self->old_pair_buckets[k] = SOLVER_NONE;
    for (int k = 0; k < old->pair_count; k++) {
        contact_pair *pair = &old->pairs[k];
        int *bucket = &self->old_pair_buckets[bucket_of_pair(pair->body_a, pair->body_b, old->pair_count)];
        pair->next_in_bucket = *bucket;
        *bucket = k;
    }
}

void abandon_contact_set(skeleton *self) {
    swap_contact_sets(self);
}

const contact_pair *find_old_pair(const skeleton *self, snw_body_id a, snw_body_id b) {
    const contact_set *old = &self->old_contacts;
    int k = old->pair_count > 0 ? self->old_pair_buckets[bucket_of_pair(a, b, old->pair_count)] : SOLVER_NONE;
    while (k != SOLVER_NONE && !(is_same_body(old->pairs[k].body_a, a) && is_same_body(old->pairs[k].body_b, b)))
        k = old->pairs[k].next_in_bucket;
    return k == SOLVER_NONE ? NULL : &old->pairs[k];
}
