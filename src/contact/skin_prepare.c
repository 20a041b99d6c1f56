/* Sorts a rig's mesh into probes, envelopes and triangles by bone. */
#include "contact/skin.h"

#include "base/memory.h"
#include "humanoid/rig.h"

#include <stdlib.h>
#include <string.h>

/* As shares of the stature: vertices nearer than the first are one probe, and a triangle gets probes inside it at the
 * second spacing. */
#define WELD_SHARE 0.002
#define SPACING_SHARE 0.014
#define THINNEST_SHARE 0.002
#define RUN_SHARE 0.05
/* How far blending at a bent joint, and fingers that curl, take skin from where its bone alone would. */
#define BLEND_SLACK_SHARE 0.008
#define BLEND_GROWTH 1.15
#define CURL_SLACK_SHARE 0.03
/* Of the leg's length: no flesh reaches this far under the soles at rest. */
#define MARKER_DEPTH_SHARE 0.1
#define RIGID_WEIGHT 0.99f
#define FELT_WEIGHT 0.02f
#define LEAST_BLOCK_WEIGHT 0.004f
enum { BODY_CELLS = 20, FINGER_CELLS = 6, MOST_SUBDIVISIONS = 16, MOST_INNER_PROBES = 40000, MOST_CAPE_PASSES = 32 };
enum { CAPE = 254, NO_BONE = 255 };

typedef struct probe {
    uint64_t key; /* its body bone, which half of that, its own bone, and its place along a Z-order curve */
    snw_vec3 position;
    float weights[BLOCK_SLOTS];
    uint8_t slots[BLOCK_SLOTS], bone;
    float outward;
    uint32_t number;
} probe;

typedef struct workshop {
    const snw_rig *rig;
    const body_shape *body;
    skin_shape plan;
    uint8_t *slots, *triangle_bones;
    snw_vec3 *vertices;
    probe *probes; /* the vertices', in order, and then those inside triangles */
    size_t probe_count, probe_capacity;
} workshop;

static int body_bone_of(int bone) {
    while (bone >= SNW_BODY_BONE_COUNT)
        bone = snw_get_bone_parent(bone);
    return bone;
}

/* The bone whose envelope takes in a triangle: a finger has its own. */
static int envelope_bone_of(int bone) {
    return bone > SNW_BONE_RIGHT_EYE ? bone : skin_obstacle_of(body_bone_of(bone));
}

/* Hair, tails and capes swing on chains of their own, which no pose of the body would keep clear. */
static bool is_flesh(const snw_rig *rig, int joint) {
    const rig_joint *own = &rig->details[joint];
    int parent = rig->joints[joint].parent;
    return own->owner >= 0 && (own->is_bone || own->leads_to_bone || own->owner > SNW_BONE_HEAD ||
                               (parent >= 0 && (rig->details[parent].is_bone || rig->details[parent].leads_to_bone)));
}

static void assign_slots(workshop *shop) {
    const snw_rig *rig = shop->rig;
    skin_shape *plan = &shop->plan;
    int count = SNW_BONE_COUNT;
    for (int bone = 0; bone < SNW_BONE_COUNT; bone++) {
        plan->joints[bone] = (int16_t)rig->bones[bone].joint;
        plan->owners[bone] = (int8_t)bone;
    }
    for (int joint = 0; joint < rig->info.joint_count; joint++) {
        const rig_joint *own = &rig->details[joint];
        shop->slots[joint] = (uint8_t)(own->owner < 0 ? SNW_BONE_HIPS : own->owner);
        if (own->is_bone || !is_flesh(rig, joint) || count == SKIN_SLOTS)
            continue;
        plan->joints[count] = (int16_t)joint;
        plan->owners[count] = own->owner;
        shop->slots[joint] = (uint8_t)count++;
    }
}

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
    for (int i = 0; i < count; i++)
        weights[candidates[i]] = 0;
    return found;
}

/* `shares` of up to eight probes' weights, summed into one. */
static int blend_weights(const probe *const *from, const float *shares, int count, probe *out) {
    float weights[SKIN_SLOTS] = {0};
    uint8_t candidates[LANE_COUNT * BLOCK_SLOTS];
    for (int i = 0; i < count * BLOCK_SLOTS; i++) {
        const probe *own = from[i / BLOCK_SLOTS];
        candidates[i] = own->slots[i % BLOCK_SLOTS];
        weights[candidates[i]] += shares[i / BLOCK_SLOTS] * own->weights[i % BLOCK_SLOTS];
    }
    return keep_heaviest(weights, candidates, count * BLOCK_SLOTS, out->slots, out->weights);
}

static void read_vertices(workshop *shop) {
    const snw_rig *rig = shop->rig;
    for (uint32_t i = 0; i < rig->info.skin.vertex_count; i++) {
        const snw_skin_vertex *vertex = &rig->info.skin.vertices[i];
        snw_vec3 rest = snw_v3(vertex->position_m[0], vertex->position_m[1], vertex->position_m[2]);
        probe *own = &shop->probes[shop->probe_count++];
        int heaviest = 0;
        for (int k = 0; k < BLOCK_SLOTS; k++) {
            const rig_joint *joint = &rig->details[vertex->joints[k]];
            if (vertex->weights[k] <= 0)
                continue;
            own->position =
                snw_add_scaled(own->position, snw_transform(joint->t_pose, snw_untransform(joint->rest_world, rest)),
                               vertex->weights[k]);
            own->slots[k] = shop->slots[vertex->joints[k]];
            own->weights[k] = vertex->weights[k];
            heaviest = vertex->weights[k] > vertex->weights[heaviest] ? k : heaviest;
        }
        own->bone =
            is_flesh(rig, vertex->joints[heaviest]) ? (uint8_t)shop->plan.owners[own->slots[heaviest]] : NO_BONE;
        shop->vertices[i] = own->position;
        shop->plan.is_markers |=
            bone_is_foot(own->bone) && own->position.y < -MARKER_DEPTH_SHARE * rig->info.leg_length_m;
    }
}

/* A cape or long hair may be bound to the upper body itself. It is whatever hangs from there to below the hips, and all
 * that is joined to that and bound in the same way. */
static void drop_capes(workshop *shop) {
    const snw_rig_info *rig = &shop->rig->info;
    probe *probes = shop->probes;
    bool grows = false;
    for (probe *own = probes; own < probes + rig->skin.vertex_count; own++)
        if (own->bone >= SNW_BONE_CHEST && own->bone <= SNW_BONE_HEAD && own->weights[0] > RIGID_WEIGHT &&
            own->position.y < rig->pelvis_height_m) {
            own->bone = CAPE;
            grows = true;
        }
    for (int pass = 0; grows && pass < MOST_CAPE_PASSES; pass++) {
        grows = false;
        for (uint32_t i = 0; i < rig->skin.index_count; i++) {
            const probe *from = &probes[rig->skin.indices[i]];
            probe *to = &probes[rig->skin.indices[i - i % 3 + (i + 1) % 3]];
            if (from->bone == CAPE && to->bone != CAPE && to->slots[0] == from->slots[0] &&
                to->weights[0] > RIGID_WEIGHT) {
                to->bone = CAPE;
                grows = true;
            }
        }
    }
    for (probe *own = probes; own < probes + rig->skin.vertex_count; own++)
        own->bone = own->bone == CAPE ? NO_BONE : own->bone;
}

/* A triangle across a joint stays flat as that bends, and blended points would not, so it gets none. */
static bool add_inner_probes(workshop *shop, const uint32_t *corners) {
    const probe own[3] = {shop->probes[corners[0]], shop->probes[corners[1]], shop->probes[corners[2]]};
    if (own[0].bone != own[1].bone || own[0].bone != own[2].bone ||
        shop->probe_count > shop->rig->info.skin.vertex_count + (size_t)MOST_INNER_PROBES)
        return true;
    double spacing = SPACING_SHARE * shop->rig->info.stature_m, longest = 0;
    int apex = 0;
    for (int k = 0; k < 3; k++) {
        double across = snw_distance(own[(k + 1) % 3].position, own[(k + 2) % 3].position);
        apex = across < snw_distance(own[(apex + 1) % 3].position, own[(apex + 2) % 3].position) ? k : apex;
        longest = max_of(across, longest);
    }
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
            blend_weights(from, shares, 3, added);
        }
    }
    return true;
}

static bool read_triangles(workshop *shop) {
    const snw_skin *mesh = &shop->rig->info.skin;
    for (uint32_t i = 0; i < mesh->index_count; i += 3) {
        const uint32_t *corners = mesh->indices + i;
        int second = shop->probes[corners[1]].bone;
        int bone = second == shop->probes[corners[2]].bone ? second : shop->probes[corners[0]].bone;
        shop->triangle_bones[i / 3] = (uint8_t)(bone == NO_BONE ? bone : envelope_bone_of(bone));
        if (bone != NO_BONE && !add_inner_probes(shop, corners))
            return false;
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

static int compare_probes(const void *left, const void *right) {
    const probe *a = left, *b = right;
    if (a->key != b->key)
        return a->key < b->key ? -1 : 1;
    return a->outward != b->outward ? (a->outward > b->outward ? -1 : 1) : a->number < b->number ? -1 : 1;
}

enum { GROUP_SHIFT = 48, HALF_SHIFT = 56 };

/* Leaves the outermost probe of each cell, in order of bone and place. */
static void weld_probes(workshop *shop) {
    const snw_rig_info *rig = &shop->rig->info;
    double per_cell = 1 / (WELD_SHARE * rig->stature_m);
    size_t count = 0;
    for (size_t i = 0; i < shop->probe_count; i++) {
        probe own = shop->probes[i];
        if (own.bone == NO_BONE)
            continue;
        int bone = body_bone_of(own.bone);
        capsule flesh = shop->body->capsules[bone];
        snw_vec3 local = snw_sub(own.position, rig->bones[bone].position_m), cell = snw_scale(local, per_cell);
        uint64_t half =
            snw_dot(snw_sub(local, snw_lerp(flesh.start, flesh.end, 0.5)), snw_sub(flesh.end, flesh.start)) > 0;
        own.outward = (float)capsule_gap(capsule_ball(local, 0), flesh).distance;
        own.number = (uint32_t)i;
        own.key = ((uint64_t)bone * 2 + half) << HALF_SHIFT | (uint64_t)own.bone << GROUP_SHIFT | spread_bits(cell.x) |
                  spread_bits(cell.y) << 1 | spread_bits(cell.z) << 2;
        shop->probes[count++] = own;
    }
    qsort(shop->probes, count, sizeof *shop->probes, compare_probes);
    shop->probe_count = 0;
    for (size_t i = 0; i < count; i++)
        if (i == 0 || shop->probes[i].key != shop->probes[shop->probe_count - 1].key)
            shop->probes[shop->probe_count++] = shop->probes[i];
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
        float sum = block.weights[0][lane] = 1e-6f;
        for (int i = 0; i < used * BLOCK_SLOTS; i++) {
            float weight = members[lane]->slots[i % BLOCK_SLOTS] == block.slots[i / BLOCK_SLOTS]
                               ? members[lane]->weights[i % BLOCK_SLOTS]
                               : 0;
            block.weights[i / BLOCK_SLOTS][lane] += weight;
            sum += weight;
        }
        for (int i = 0; i < block.slot_count; i++)
            block.weights[i][lane] /= sum;
    }
    return block;
}

/* Makes the blocks from `first` up to `end` the child in one lane of a node. */
static void bound_blocks(const probe_block *first, const probe_block *end, probe_node *node, int lane) {
    snw_vec3 low = vec3_in_lane(&first->points, 0), high = low;
    int slot = first[(end - first) / 2].slots[0];
    bool is_rigid = true;
    for (const probe_block *block = first; block < end; block++) {
        is_rigid &= block->slot_count == 1 && block->slots[0] == slot;
        for (int i = 0; i < LANE_COUNT; i++) {
            low = vec3_least(low, vec3_in_lane(&block->points, i));
            high = vec3_greatest(high, vec3_in_lane(&block->points, i));
        }
    }
    snw_vec3 centre = snw_lerp(low, high, 0.5);
    double radius = 0;
    for (const probe_block *block = first; block < end; block++)
        for (int i = 0; i < LANE_COUNT; i++)
            radius = max_of(snw_distance(vec3_in_lane(&block->points, i), centre), radius);
    set_lane(&node->centres, lane, centre);
    node->radii[lane] = (float)(is_rigid ? radius : BLEND_GROWTH * radius + BLEND_SLACK_SHARE * node->radii[lane]);
    node->slots[lane] = (uint8_t)slot;
}

/* Fills `node`, and takes the nodes below it from `spare`. Returns the first of those that is left. */
static probe_node *build_tree(const probe_block *blocks, int count, double stature, probe_node *node,
                              probe_node *spare) {
    int each = 1;
    while (each * LANE_COUNT < count)
        each *= LANE_COUNT;
    *node = (probe_node){
        .radii = lanes_of(stature), .is_rigid = true, .count = each > 1 ? (count + each - 1) / each : count};
    probe_node *children = spare;
    node->blocks = each > 1 ? NULL : blocks;
    node->nodes = each > 1 ? children : NULL;
    spare += each > 1 ? node->count : 0;
    for (int lane = 0; lane < LANE_COUNT; lane++) {
        int child = lane % node->count, first = count * child / node->count, end = count * (child + 1) / node->count;
        bound_blocks(blocks + first, blocks + end, node, lane);
        node->is_rigid &= node->slots[lane] == node->slots[0];
        if (each > 1 && lane < node->count)
            spare = build_tree(blocks + first, end - first, stature, &children[lane], spare);
    }
    return spare;
}

static void fill_blocks(const workshop *shop, skin_shape *skin, probe_block *blocks, probe_node *nodes) {
    double stature = shop->rig->info.stature_m;
    const probe_block *first_of_half = blocks;
    for (size_t first = 0; first < shop->probe_count;) {
        int count = block_length(shop, first);
        const probe *probes = shop->probes + first;
        skin_part *part = &skin->parts[body_bone_of(probes->bone)];
        *blocks = make_block(probes, count);
        double slack = (probes->bone > SNW_BONE_RIGHT_EYE ? CURL_SLACK_SHARE
                        : blocks->slot_count > 1          ? BLEND_SLACK_SHARE
                                                          : 0) *
                       stature;
        for (int i = 0; i < count; i++)
            part->margin = max_of(probes[i].outward + slack, part->margin);
        first += (size_t)count;
        blocks++;
        if (first < shop->probe_count && probes[count].key >> HALF_SHIFT == probes->key >> HALF_SHIFT)
            continue;
        part->halves[probes->key >> HALF_SHIFT & 1] = nodes;
        nodes = build_tree(first_of_half, (int)(blocks - first_of_half), stature, nodes, nodes + 1);
        first_of_half = blocks;
    }
}

/* Casts the rays of one face of the cube at a triangle, whose corners are given with that face's axis first. A part's
 * own triangles give the farthest hit. Where there is none, a neighbour's give the nearest, which is stored negated. */
static void draw_on_face(const snw_vec3 corners[3], bool is_own, int cells, float *extents) {
    double low[2] = {1, 1}, high[2] = {-1, -1};
    for (int k = 0; k < 3; k++) {
        snw_vec3 own = corners[k], next = corners[(k + 1) % 3];
        /* An edge that passes behind the centre runs off the face, on the side on which it passes. */
        bool passes = (own.x > 1e-6) != (next.x > 1e-6);
        snw_vec3 passing = passes ? snw_lerp(own, next, (own.x - 1e-6) / (own.x - next.x)) : own;
        for (int i = 0; i < 2; i++) {
            snw_vec3 seen = i ? passing : own;
            for (int axis = 0; axis < 2 && (i ? passes : own.x > 1e-6); axis++) {
                double at = (axis ? seen.z : seen.y) / seen.x;
                low[axis] = min_of(at, low[axis]);
                high[axis] = max_of(at, high[axis]);
            }
        }
    }
    int first[2], last[2];
    for (int axis = 0; axis < 2; axis++) {
        first[axis] = (int)ceil((max_of(low[axis], -1) + 1) * cells / 2 - 1e-6);
        last[axis] = (int)floor((min_of(high[axis], 1) + 1) * cells / 2 + 1e-6);
    }
    snw_vec3 sides[3] = {snw_cross(corners[1], corners[2]), snw_cross(corners[2], corners[0]),
                         snw_cross(corners[0], corners[1])};
    double volume = snw_dot(sides[0], corners[0]);
    for (int row = first[1]; row <= last[1]; row++)
        for (int column = first[0]; column <= last[0]; column++) {
            snw_vec3 ray = snw_v3(1, 2.0 * column / cells - 1, 2.0 * row / cells - 1);
            double a = snw_dot(sides[0], ray), b = snw_dot(sides[1], ray), c = snw_dot(sides[2], ray), sum = a + b + c;
            float *extent = &extents[row * (cells + 1) + column];
            if (!(sum * volume > 0 && min_of(a / sum, min_of(b / sum, c / sum)) > -1e-6))
                continue;
            if (is_own || *extent <= 0)
                *extent = (float)(is_own         ? max_of(volume / sum, *extent)
                                  : *extent == 0 ? -volume / sum
                                                 : max_of(-volume / sum, *extent));
        }
}

static void draw_triangle(const envelope *own, const snw_vec3 *vertices, const uint32_t *indices, bool is_own,
                          float *extents) {
    double unit[3][3];
    for (int k = 0; k < 3; k++) {
        snw_vec3 local = snw_sub(vertices[indices[k]], own->centre);
        unit[k][0] = local.x / own->half_size.x;
        unit[k][1] = local.y / own->half_size.y;
        unit[k][2] = local.z / own->half_size.z;
    }
    for (int axis = 0; axis < 3; axis++)
        if (min_of(unit[0][axis], min_of(unit[1][axis], unit[2][axis])) > 1.01 ||
            max_of(unit[0][axis], max_of(unit[1][axis], unit[2][axis])) < -1.01)
            return;
    for (int face = 0; face < 6; face++, extents += (own->cells + 1) * (own->cells + 1)) {
        int axis = face / 2;
        snw_vec3 corners[3];
        unsigned outside = 15;
        for (int k = 0; k < 3; k++) {
            snw_vec3 p = corners[k] =
                snw_v3(face % 2 ? -unit[k][axis] : unit[k][axis], unit[k][(axis + 1) % 3], unit[k][(axis + 2) % 3]);
            outside &= (unsigned)((p.y > p.x) | (-p.y > p.x) << 1 | (p.z > p.x) << 2 | (-p.z > p.x) << 3);
        }
        if (!outside)
            draw_on_face(corners, is_own, own->cells, extents);
    }
}

static int cells_of(int bone) {
    return bone < SNW_BODY_BONE_COUNT ? BODY_CELLS : FINGER_CELLS;
}

static size_t extent_count(int bone) {
    return 6 * (size_t)((cells_of(bone) + 1) * (cells_of(bone) + 1));
}

/* A limb's skin is open at its joints, where its neighbours' closes it, or else an ellipsoid. */
static void close_openings(int cells, float *extents) {
    for (int i = 0; i < 6 * (cells + 1) * (cells + 1); i++) {
        int column = i % (cells + 1), row = i / (cells + 1) % (cells + 1);
        double ellipsoid = 1 / snw_length(snw_v3(1, 2.0 * column / cells - 1, 2.0 * row / cells - 1));
        if (extents[i] <= 0)
            extents[i] = (float)(extents[i] < 0 ? min_of(-extents[i], ellipsoid) : ellipsoid);
    }
}

static void find_carrier(const workshop *shop, skin_triangle *own) {
    const snw_skin *mesh = &shop->rig->info.skin;
    float most = 0;
    for (int pass = 0; pass < 2; pass++)
        for (uint32_t i = 0; i < 3 * BLOCK_SLOTS; i++) {
            const snw_skin_vertex *vertex = &mesh->vertices[mesh->indices[own->first_index + i / BLOCK_SLOTS]];
            float weight = vertex->weights[i % BLOCK_SLOTS];
            if (weight > most) {
                most = weight;
                own->slot = shop->slots[vertex->joints[i % BLOCK_SLOTS]];
            }
            own->is_blended |= pass && weight > 0 && shop->slots[vertex->joints[i % BLOCK_SLOTS]] != own->slot;
        }
}

/* A mesh lists its triangles in strips or patches, so those that follow each other mostly lie together. */
static void find_runs(skin_triangle *triangles, int count, double longest_m) {
    for (int first = 0, end; first < count; first = end) {
        skin_triangle *own = &triangles[first];
        for (end = first; end < count && end - first < UINT8_MAX && triangles[end].slot == own->slot; end++) {
            const float *centre = triangles[end].centre;
            double apart =
                snw_length(snw_v3(centre[0] - own->centre[0], centre[1] - own->centre[1], centre[2] - own->centre[2]));
            if (apart > longest_m)
                break;
            own->run_radius = (float)max_of(apart + triangles[end].radius, own->run_radius);
        }
        own->run_length = (uint8_t)(end - first > 2 ? end - first : 0);
    }
}

/* Appends the triangles of one bone's envelope. Returns how many it has. */
static int fill_envelope(const workshop *shop, int bone, envelope *out, float *extents, skin_triangle *triangles) {
    const snw_skin *mesh = &shop->rig->info.skin;
    snw_vec3 low = {INFINITY, INFINITY, INFINITY}, high = snw_scale(low, -1);
    int count = 0;
    for (uint32_t i = 0; i < mesh->index_count; i += 3) {
        if (shop->triangle_bones[i / 3] != bone)
            continue;
        snw_vec3 centre = VEC3_ZERO;
        double radius = 0;
        for (uint32_t k = 0; k < 3; k++)
            centre = snw_add_scaled(centre, shop->vertices[mesh->indices[i + k]], 1.0 / 3);
        for (uint32_t k = 0; k < 3; k++) {
            snw_vec3 corner = shop->vertices[mesh->indices[i + k]];
            low = vec3_least(low, corner);
            high = vec3_greatest(high, corner);
            radius = max_of(snw_distance(corner, centre), radius);
        }
        triangles[count] =
            (skin_triangle){i, {(float)centre.x, (float)centre.y, (float)centre.z}, .radius = (float)radius};
        find_carrier(shop, &triangles[count++]);
    }
    if (!count)
        return 0;
    find_runs(triangles, count, RUN_SHARE * shop->rig->info.stature_m);
    double least = THINNEST_SHARE * shop->rig->info.stature_m;
    *out = (envelope){snw_lerp(low, high, 0.5),
                      vec3_greatest(snw_scale(snw_sub(high, low), 0.5), snw_v3(least, least, least)),
                      low.y - shop->rig->info.stature_m,
                      high.y + shop->rig->info.stature_m,
                      bone,
                      cells_of(bone),
                      extents};
    for (int i = 0; i < count; i++)
        draw_triangle(out, shop->vertices, mesh->indices + triangles[i].first_index, true, extents);
    bool is_neighbour[NO_BONE + 1] = {0};
    for (int other = SNW_BONE_SPINE; other < SNW_BONE_COUNT; other++) {
        int ends[2] = {envelope_bone_of(other), envelope_bone_of(snw_get_bone_parent(other))};
        while (ends[1] != SNW_BONE_HIPS && !rig_has(shop->rig, ends[1]))
            ends[1] = envelope_bone_of(snw_get_bone_parent(ends[1]));
        for (int end = 0; end < 2; end++)
            is_neighbour[ends[!end]] |= ends[end] == bone && ends[!end] != bone;
    }
    for (uint32_t i = 0; i < mesh->index_count && bone < SNW_BODY_BONE_COUNT; i += 3)
        if (is_neighbour[shop->triangle_bones[i / 3]])
            draw_triangle(out, shop->vertices, mesh->indices + i, false, extents);
    close_openings(out->cells, extents);
    return count;
}

/* Returns how many envelopes the trunk then has. */
static int share_trunk(const snw_rig *rig, envelope *envelopes) {
    int count = 1;
    for (int bone = SNW_BONE_SPINE; bone <= SNW_BONE_UPPER_CHEST; bone++) {
        if (!rig_has(rig, bone))
            continue;
        envelopes[count] = envelopes[count - 1];
        envelopes[count].slot = bone;
        envelopes[count].low_y = envelopes[count - 1].high_y = rig->bones[bone].position_m.y;
        count++;
    }
    return count;
}

static void fill_envelopes(const workshop *shop, skin_shape *skin, envelope *envelopes, float *extents,
                           skin_triangle *triangles) {
    for (int owner = 0; owner < SNW_BODY_BONE_COUNT; owner++) {
        skin_part *part = &skin->parts[owner];
        part->envelopes = envelopes;
        part->triangles = triangles;
        for (int bone = owner; bone < SNW_BONE_COUNT; bone++) {
            int count = body_bone_of(bone) == owner && envelope_bone_of(bone) == bone && rig_has(shop->rig, bone)
                            ? fill_envelope(shop, bone, envelopes, extents, triangles)
                            : 0;
            int added = !count ? 0 : bone == SNW_BONE_HIPS ? share_trunk(shop->rig, envelopes) : 1;
            envelopes += added;
            part->envelope_count += added;
            triangles += count;
            part->triangle_count += count;
            extents += count ? extent_count(bone) : 0;
        }
    }
}

/* All in one allocation, so that the rig can free it without knowing what it is. */
static skin_shape *assemble(const workshop *shop) {
    const snw_rig_info *rig = &shop->rig->info;
    size_t block_count = 0, extent_total = 0;
    for (size_t first = 0; first < shop->probe_count; first += (size_t)block_length(shop, first))
        block_count++;
    for (int bone = 0; bone < SNW_BONE_COUNT; bone++)
        extent_total += rig_has(shop->rig, bone) && envelope_bone_of(bone) == bone ? extent_count(bone) : 0;
    /* Every node but a root has over four blocks below it, and over one child. */
    size_t node_count = block_count / 2 + 2 * (size_t)SNW_BODY_BONE_COUNT;
    size_t vertex_bytes = rig->skin.vertex_count * sizeof(snw_vec3), triangle_count = rig->skin.index_count / 3;
    skin_shape *skin = memory_allocate(&shop->rig->allocator, 1,
                                       sizeof *skin + SNW_BONE_COUNT * sizeof(envelope) + vertex_bytes +
                                           node_count * sizeof(probe_node) + block_count * sizeof(probe_block) +
                                           triangle_count * sizeof(skin_triangle) + extent_total * sizeof(float) +
                                           (size_t)rig->joint_count);
    if (!skin)
        return NULL;
    envelope *envelopes = (envelope *)(skin + 1);
    snw_vec3 *vertices = (snw_vec3 *)(envelopes + SNW_BONE_COUNT);
    probe_node *nodes = (probe_node *)(vertices + rig->skin.vertex_count);
    probe_block *blocks = (probe_block *)(nodes + node_count);
    skin_triangle *triangles = (skin_triangle *)(blocks + block_count);
    float *extents = (float *)(triangles + triangle_count);
    *skin = shop->plan;
    skin->mesh = &rig->skin;
    skin->vertices = memcpy(vertices, shop->vertices, vertex_bytes);
    skin->slots = memcpy(extents + extent_total, shop->slots, (size_t)rig->joint_count);
    fill_blocks(shop, skin, blocks, nodes);
    fill_envelopes(shop, skin, envelopes, extents, triangles);
    return skin;
}

static skin_shape *prepare(const body_shape *body, const snw_rig *rig) {
    const snw_allocator *allocator = &rig->allocator;
    const snw_skin *mesh = &rig->info.skin;
    workshop shop = {.rig = rig,
                     .body = body,
                     .slots = ALLOCATE(allocator, uint8_t, (size_t)rig->info.joint_count),
                     .triangle_bones = ALLOCATE(allocator, uint8_t, mesh->index_count / 3),
                     .vertices = ALLOCATE(allocator, snw_vec3, mesh->vertex_count)};
    skin_shape *skin = NULL;
    if (shop.slots && shop.triangle_bones && shop.vertices &&
        RESERVE(allocator, shop.probes, shop.probe_capacity, mesh->vertex_count)) {
        assign_slots(&shop);
        read_vertices(&shop);
        drop_capes(&shop);
        if (shop.plan.is_markers) {
            skin = ALLOCATE(allocator, skin_shape, 1);
            if (skin)
                *skin = shop.plan;
        } else if (read_triangles(&shop)) {
            weld_probes(&shop);
            skin = assemble(&shop);
        }
    }
    void *buffers[] = {shop.slots, shop.triangle_bones, shop.vertices, shop.probes};
    for (size_t i = 0; i < COUNT_OF(buffers); i++)
        memory_release(allocator, buffers[i]);
    return skin;
}

bool skin_attach(body_shape *body, const snw_rig *rig) {
    body->skin = NULL;
    if (!rig->info.skin.index_count)
        return true;
    /* Threads may share the rig. If two prepare it at once, the later keeps the earlier's. */
    void **kept = (void **)&rig->prepared_skin, *found = __atomic_load_n(kept, __ATOMIC_ACQUIRE);
    void *made = found ? NULL : prepare(body, rig);
    if (made && __atomic_compare_exchange_n(kept, &found, made, false, __ATOMIC_ACQ_REL, __ATOMIC_ACQUIRE))
        found = made;
    else
        memory_release(&rig->allocator, made);
    body->skin = found && !((skin_shape *)found)->is_markers ? found : NULL;
    return found != NULL;
}
