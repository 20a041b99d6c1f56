/* Makes a skin's probes, and sorts them into blocks and trees. */
#include "contact/skin_workshop.h"

#include "base/memory.h"

#include <string.h>

/* As shares of the stature: vertices nearer than the first are one probe, and a triangle gets probes inside it at the
 * second spacing. */
#define WELD_SHARE 0.002
#define SPACING_SHARE 0.014
/* How far a joint may bend, as the chord of its angle: in a limb, in the trunk, and between a bone and its twist joint.
 */
#define LIMB_CHORD 1.5f
#define TRUNK_CHORD 0.6f
#define TWIST_CHORD 0.3f
/* How far fingers that curl take skin from where the hand alone would. */
#define CURL_SLACK_SHARE 0.03
#define FELT_WEIGHT 0.02f
#define LEAST_BLOCK_WEIGHT 0.004f
enum { MOST_SUBDIVISIONS = 16, MOST_INNER_PROBES = 40000 };

/* Keeps the heaviest four slots of those that have a weight. Returns how many there are. */
static int keep_heaviest(float weights[SKIN_SLOTS], const uint8_t *candidates, int count, uint8_t *slots, float *kept) {
    int found = 0;
    for (; found < BLOCK_SLOTS; found++) {
        int best = candidates[0];
        for (int i = 1; i < count; i++)
            best = weights[candidates[i]] > weights[best] ? candidates[i] : best;
        if (weights[best] <= 0)
            break;
        slots[found] = (uint8_t)best;
        kept[found] = weights[best];
        weights[best] = 0;
    }
    return found;
}

/* `shares` of up to eight probes' weights, summed into one. */
static int blend_weights(const probe *const *from, const float *shares, int count, probe *out) {
    float weights[SKIN_SLOTS];
    uint8_t candidates[LANE_COUNT * BLOCK_SLOTS] = {0};
    int found = 0;
    uint64_t seen[SKIN_SLOTS / 64] = {0};
    for (int i = 0; i < count * BLOCK_SLOTS; i++) {
        const probe *own = from[i / BLOCK_SLOTS];
        uint8_t slot = own->slots[i % BLOCK_SLOTS];
        if (!(seen[slot / 64] >> slot % 64 & 1))
            weights[candidates[found++] = slot] = 0;
        seen[slot / 64] |= (uint64_t)1 << slot % 64;
        weights[slot] += shares[i / BLOCK_SLOTS] * own->weights[i % BLOCK_SLOTS];
    }
    return keep_heaviest(weights, candidates, found, out->slots, out->weights);
}

/* Where one slot has a blend of probes. Its last value is that slot's weight, by which the others are multiplied. */
static narrow_quad sum_carried(const probe *const *from, const float *shares, int count, int slot) {
    narrow_quad sum = {0};
    for (int i = 0; i < count * BLOCK_SLOTS; i++) {
        const probe *own = from[i / BLOCK_SLOTS];
        if (own->slots[i % BLOCK_SLOTS] == slot)
            sum += own->carried[i % BLOCK_SLOTS] * (shares[i / BLOCK_SLOTS] * own->weights[i % BLOCK_SLOTS]);
    }
    return sum;
}

/* A triangle across a joint belongs to no one bone, and gets none. */
bool probes_add_inner(workshop *shop, const uint32_t *corners) {
    const probe *all = shop->probes;
    if (all[corners[0]].bone != all[corners[1]].bone || all[corners[0]].bone != all[corners[2]].bone ||
        shop->probe_count > shop->rig->info.skin.vertex_count + (size_t)MOST_INNER_PROBES)
        return true;
    double spacing = SPACING_SHARE * shop->rig->info.stature_m, longest = 0;
    double sides[3];
    int apex = 0;
    for (int k = 0; k < 3; k++) {
        sides[k] = snw_distance(all[corners[(k + 1) % 3]].position, all[corners[(k + 2) % 3]].position);
        apex = sides[k] < sides[apex] ? k : apex;
        longest = max_of(sides[k], longest);
    }
    if (longest < 1.5 * spacing)
        return true;
    /* Copies, since the array may move. */
    const probe own[3] = {all[corners[0]], all[corners[1]], all[corners[2]]};
    /* Rows run beside the shortest edge, so that a sliver gets one probe in each. */
    const probe *from[3] = {&own[apex], &own[(apex + 1) % 3], &own[(apex + 2) % 3]};
    int rows = (int)min_of(longest / spacing + 0.5, MOST_SUBDIVISIONS);
    double width = snw_distance(from[1]->position, from[2]->position);
    for (int row = 1; row <= rows; row++) {
        double down = (double)row / rows;
        int columns = (int)snw_clamp(width * down / spacing + 0.5, 1, MOST_SUBDIVISIONS);
        for (int column = row == rows; column < columns; column++) {
            if (!RESERVE(&shop->rig->allocator, shop->probes, shop->probe_capacity, shop->probe_count + 1))
                return false;
            double across = down * column / columns;
            float shares[3] = {(float)(1 - down), (float)(down - across), (float)across};
            probe *added = &shop->probes[shop->probe_count++];
            added->bone = own[0].bone;
            for (int k = 0; k < 3; k++)
                added->position = snw_add_scaled(added->position, from[k]->position, shares[k]);
            for (int k = blend_weights(from, shares, 3, added) - 1; k >= 0; k--)
                added->carried[k] = sum_carried(from, shares, 3, added->slots[k]) / added->weights[k];
        }
    }
    return true;
}

static uint64_t spread_bits(double cell) {
    uint64_t bits = (uint64_t)snw_clamp(cell + 0x8000, 0, 0xffff);
    bits = (bits | bits << 16) & 0x0000ff0000ffU;
    bits = (bits | bits << 8) & 0x00f00f00f00fU;
    bits = (bits | bits << 4) & 0x0c30c30c30c3U;
    return (bits | bits << 2) & 0x249249249249U;
}

typedef struct sort_entry {
    uint64_t key;
    size_t index;
} sort_entry;

/* A stable radix sort, by bytes. Returns whichever of the two arrays then holds the entries. */
static sort_entry *sort_entries(sort_entry *from, sort_entry *to, size_t count) {
    for (int shift = 0; count && shift < 64; shift += 8) {
        size_t starts[257] = {0};
        for (size_t i = 0; i < count; i++)
            starts[(from[i].key >> shift & 255) + 1]++;
        if (starts[(from->key >> shift & 255) + 1] == count)
            continue;
        for (int digit = 0; digit < 256; digit++)
            starts[digit + 1] += starts[digit];
        for (size_t i = 0; i < count; i++)
            to[starts[from[i].key >> shift & 255]++] = from[i];
        sort_entry *sorted = to;
        to = from;
        from = sorted;
    }
    return from;
}

enum { GROUP_SHIFT = 48, HALF_SHIFT = 56 };

static void locate_probe(const workshop *shop, probe *own) {
    const snw_rig_info *rig = &shop->rig->info;
    int bone = body_bone_of(own->bone);
    capsule volume = shop->body->capsules[bone];
    snw_vec3 local = snw_sub(own->position, rig->bones[bone].position_m), along = snw_sub(volume.end, volume.start);
    snw_vec3 cell = snw_scale(local, 1 / (WELD_SHARE * rig->stature_m));
    double share = snw_clamp(snw_dot(snw_sub(local, volume.start), along) / (snw_dot(along, along) + 1e-12), 0, 1);
    own->outward =
        (float)(snw_distance(local, snw_add_scaled(volume.start, along, share)) - volume.radius + volume.taper * share);
    own->key = ((uint64_t)bone * 2 + (share > 0.5)) << HALF_SHIFT | (uint64_t)own->bone << GROUP_SHIFT |
               spread_bits(cell.x) | spread_bits(cell.y) << 1 | spread_bits(cell.z) << 2;
}

bool probes_weld(workshop *shop) {
    const snw_allocator *allocator = &shop->rig->allocator;
    sort_entry *entries = ALLOCATE(allocator, sort_entry, 2 * shop->probe_count);
    probe *welded = entries ? ALLOCATE(allocator, probe, shop->probe_count) : NULL;
    size_t count = 0, kept = 0;
    for (size_t i = 0; welded && i < shop->probe_count; i++) {
        if (shop->probes[i].bone == NO_BONE)
            continue;
        locate_probe(shop, &shop->probes[i]);
        entries[count++] = (sort_entry){shop->probes[i].key, i};
    }
    const sort_entry *sorted = count ? sort_entries(entries, entries + count, count) : NULL;
    for (size_t i = 0; i < count; i++) {
        const probe *own = &shop->probes[sorted[i].index];
        if (!kept || own->key != welded[kept - 1].key)
            welded[kept++] = *own;
        else if (own->outward > welded[kept - 1].outward)
            welded[kept - 1] = *own;
    }
    memory_release(allocator, entries);
    memory_release(allocator, shop->probes);
    shop->probes = welded;
    shop->probe_count = kept;
    return welded != NULL;
}

/* A block ends before a probe that would bring it a slot too many. */
static int block_length(const workshop *shop, size_t first) {
    bool is_used[SKIN_SLOTS] = {0};
    int count = 0, slots = 0;
    for (; count < LANE_COUNT && first + (size_t)count < shop->probe_count; count++) {
        const probe *own = &shop->probes[first + (size_t)count];
        for (int k = 0; k < BLOCK_SLOTS; k++) {
            slots += own->weights[k] > FELT_WEIGHT && !is_used[own->slots[k]];
            is_used[own->slots[k]] |= own->weights[k] > FELT_WEIGHT;
        }
        if (slots > BLOCK_SLOTS || own->key >> GROUP_SHIFT != shop->probes[first].key >> GROUP_SHIFT)
            break;
    }
    return count;
}

static probe_block make_block(const probe *probes, int count) {
    static const float shares[LANE_COUNT] = {1, 1, 1, 1, 1, 1, 1, 1};
    const probe *members[LANE_COUNT];
    for (int lane = 0; lane < LANE_COUNT; lane++)
        members[lane] = &probes[lane % count];
    probe all = {0};
    int used = blend_weights(members, shares, LANE_COUNT, &all);
    while (used > 1 && all.weights[used - 1] < LEAST_BLOCK_WEIGHT)
        used--;
    probe_block block = {.slot_count = (uint8_t)(used ? used : 1)};
    memcpy(block.slots, all.slots, sizeof block.slots);
    for (int lane = 0; lane < LANE_COUNT; lane++) {
        set_lane(&block.points, lane, members[lane]->position);
        /* What is left of a probe that shares no slot with its block goes to the first. */
        float sum = 0;
        for (int i = 0; i < block.slot_count; i++) {
            narrow_quad own = sum_carried(&members[lane], shares, 1, block.slots[i]);
            set_lane(&block.carried[i], lane,
                     own[3] > 0 ? snw_scale(snw_v3(own[0], own[1], own[2]), 1.0 / own[3]) : members[lane]->position);
            sum += block.weights[i][lane] = own[3] + (i ? 0 : 1e-6f);
        }
        for (int i = 0; i < block.slot_count; i++)
            block.weights[i][lane] /= sum;
    }
    return block;
}

/* How far blending may take a block's probes from where one slot alone would. */
static lanes find_drift(const workshop *shop, const probe_block *block, int slot) {
    lanes drift = lanes_of(0);
    for (int k = 0; k < block->slot_count; k++) {
        if (block->slots[k] == slot)
            continue;
        snw_bone own = (snw_bone)shop->plan.owners[slot], other = (snw_bone)shop->plan.owners[block->slots[k]];
        snw_bone deeper = own > other ? own : other;
        lanes_vec3 lever = lanes_sub(block->carried[k], lanes_vec3_of(shop->rig->bones[deeper].position_m));
        float chord = own == other ? TWIST_CHORD : skin_obstacle_of(deeper) == SNW_BONE_HIPS ? TRUNK_CHORD : LIMB_CHORD;
        drift += block->weights[k] * lanes_sqrt(lanes_dot(lever, lever)) * chord;
    }
    return drift;
}

/* Makes the blocks from `first` up to `end` the child in one lane of a node. */
static void bound_blocks(const workshop *shop, const probe_block *first, const probe_block *end, probe_node *node,
                         int lane) {
    lanes_vec3 low = first->points, high = low;
    int slot = first[(end - first) / 2].slots[0];
    for (const probe_block *block = first; block < end; block++) {
        const lanes_vec3 *own = &block->points;
        low = (lanes_vec3){lanes_min(low.x, own->x), lanes_min(low.y, own->y), lanes_min(low.z, own->z)};
        high = (lanes_vec3){lanes_max(high.x, own->x), lanes_max(high.y, own->y), lanes_max(high.z, own->z)};
    }
    snw_vec3 centre =
        snw_scale(snw_v3(lanes_least(low.x) - lanes_least(-high.x), lanes_least(low.y) - lanes_least(-high.y),
                         lanes_least(low.z) - lanes_least(-high.z)),
                  0.5);
    lanes reaches = lanes_of(0);
    for (const probe_block *block = first; block < end; block++) {
        lanes_vec3 apart = lanes_sub(block->points, lanes_vec3_of(centre));
        reaches = lanes_max(lanes_sqrt(lanes_dot(apart, apart)) + find_drift(shop, block, slot), reaches);
    }
    set_lane(&node->centres, lane, centre);
    node->radii[lane] = -lanes_least(-reaches);
    node->slots[lane] = (uint8_t)slot;
}

/* Fills `node`, and takes the nodes below it from `spare`. Returns the first of those that is left. */
static probe_node *build_tree(const workshop *shop, const probe_block *blocks, int count, probe_node *node,
                              probe_node *spare) {
    int each = 1;
    while (each * LANE_COUNT < count)
        each *= LANE_COUNT;
    *node = (probe_node){.is_rigid = true, .count = each > 1 ? (count + each - 1) / each : count};
    probe_node *children = spare;
    node->blocks = each > 1 ? NULL : blocks;
    node->nodes = each > 1 ? children : NULL;
    spare += each > 1 ? node->count : 0;
    for (int lane = 0; lane < LANE_COUNT; lane++) {
        int child = lane % node->count, first = count * child / node->count, end = count * (child + 1) / node->count;
        bound_blocks(shop, blocks + first, blocks + end, node, lane);
        node->is_rigid &= node->slots[lane] == node->slots[0];
        if (each > 1 && lane < node->count)
            spare = build_tree(shop, blocks + first, end - first, &children[lane], spare);
    }
    return spare;
}

size_t probes_count_blocks(const workshop *shop) {
    size_t count = 0;
    for (size_t first = 0; first < shop->probe_count; first += (size_t)block_length(shop, first))
        count++;
    return count;
}

void probes_fill_blocks(const workshop *shop, skin_shape *skin, probe_block *blocks, probe_node *nodes) {
    double stature = shop->rig->info.stature_m;
    const probe_block *first_of_half = blocks;
    for (size_t first = 0; first < shop->probe_count;) {
        int count = block_length(shop, first);
        const probe *probes = shop->probes + first;
        skin_part *part = &skin->parts[body_bone_of(probes->bone)];
        *blocks = make_block(probes, count);
        blocks->bone = probes->bone;
        part->blocks = part->block_count++ ? part->blocks : blocks;
        lanes slack = probes->bone > SNW_BONE_RIGHT_EYE ? lanes_of(CURL_SLACK_SHARE * stature)
                                                        : find_drift(shop, blocks, body_bone_of(probes->bone));
        for (int i = 0; i < count; i++)
            part->margin = max_of(probes[i].outward + slack[i], part->margin);
        first += (size_t)count;
        blocks++;
        if (first < shop->probe_count && probes[count].key >> HALF_SHIFT == probes->key >> HALF_SHIFT)
            continue;
        part->halves[probes->key >> HALF_SHIFT & 1] = nodes;
        nodes = build_tree(shop, first_of_half, (int)(blocks - first_of_half), nodes, nodes + 1);
        first_of_half = blocks;
    }
}
