/* Reads a rig's mesh, decides which parts of it cover which bone, and has the other skin_*.c files shape it. */
#include "contact/skin_workshop.h"

#include "base/memory.h"

#include <string.h>

/* Of the leg's length: no part of a body reaches this far under the soles at rest. */
#define MARKER_DEPTH_SHARE 0.1
#define RIGID_WEIGHT 0.99f
enum { MOST_CAPE_PASSES = 32, USUAL_INNER_PROBES = 12000, CAPE = NO_BONE - 1 };

/* Hair, tails and capes swing on chains of their own, which no pose of the body would keep clear. */
static bool is_body_mesh(const snw_rig *rig, int joint) {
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
        if (own->is_bone || !is_body_mesh(rig, joint) || count == SKIN_SLOTS)
            continue;
        plan->joints[count] = (int16_t)joint;
        plan->owners[count] = own->owner;
        shop->slots[joint] = (uint8_t)count++;
    }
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
            snw_vec3 carried = snw_transform(joint->t_pose, snw_untransform(joint->rest_world, rest));
            own->position = snw_add_scaled(own->position, carried, vertex->weights[k]);
            own->carried[k] = (narrow_quad){(float)carried.x, (float)carried.y, (float)carried.z, 1};
            own->slots[k] = shop->slots[vertex->joints[k]];
            own->weights[k] = vertex->weights[k];
            heaviest = vertex->weights[k] > vertex->weights[heaviest] ? k : heaviest;
        }
        own->bone =
            is_body_mesh(rig, vertex->joints[heaviest]) ? (uint8_t)shop->plan.owners[own->slots[heaviest]] : NO_BONE;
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
        shop->vertex_bones[own - probes] = own->bone = own->bone == CAPE ? NO_BONE : own->bone;
}

static bool read_triangles(workshop *shop) {
    const snw_skin *mesh = &shop->rig->info.skin;
    for (uint32_t i = 0; i < mesh->index_count; i += 3) {
        const uint32_t *corners = mesh->indices + i;
        int second = shop->probes[corners[1]].bone;
        int bone = second == shop->probes[corners[2]].bone ? second : shop->probes[corners[0]].bone;
        shop->triangle_bones[i / 3] = (uint8_t)(bone == NO_BONE ? bone : envelope_bone_of(bone));
        if (bone != NO_BONE && !probes_add_inner(shop, corners))
            return false;
    }
    return true;
}

/* All in one allocation, so that the rig can free it without knowing what it is. */
static skin_shape *assemble(const workshop *shop) {
    const snw_rig_info *rig = &shop->rig->info;
    size_t block_count = probes_count_blocks(shop), extent_total = 0, cell_total = 0;
    for (int bone = 0; bone < SNW_BONE_COUNT; bone++) {
        if (!rig_has(shop->rig, bone) || envelope_bone_of(bone) != bone)
            continue;
        extent_total += envelope_extent_count(bone);
        cell_total += field_cell_count(bone);
    }
    /* Every node but a root has over four blocks below it, and over one child. */
    size_t node_count = block_count / 2 + 2 * (size_t)SNW_BODY_BONE_COUNT;
    size_t vertex_bytes = rig->skin.vertex_count * sizeof(snw_vec3), triangle_count = rig->skin.index_count / 3;
    skin_shape *skin = memory_allocate(
        &shop->rig->allocator, 1,
        sizeof *skin + SNW_BONE_COUNT * sizeof(envelope) + vertex_bytes + node_count * sizeof(probe_node) +
            block_count * sizeof(probe_block) + triangle_count * sizeof(skin_triangle) + extent_total * sizeof(float) +
            cell_total * sizeof(narrow_quad) + (size_t)rig->joint_count + rig->skin.vertex_count);
    if (!skin)
        return NULL;
    envelope *envelopes = (envelope *)(skin + 1);
    snw_vec3 *vertices = (snw_vec3 *)(envelopes + SNW_BONE_COUNT);
    probe_node *nodes = (probe_node *)(vertices + rig->skin.vertex_count);
    probe_block *blocks = (probe_block *)(nodes + node_count);
    skin_triangle *triangles = (skin_triangle *)(blocks + block_count);
    narrow_quad *cells = (narrow_quad *)(triangles + triangle_count);
    float *extents = (float *)(cells + cell_total);
    *skin = shop->plan;
    skin->mesh = &rig->skin;
    skin->vertices = memcpy(vertices, shop->vertices, vertex_bytes);
    skin->slots = memcpy(extents + extent_total, shop->slots, (size_t)rig->joint_count);
    skin->vertex_bones = memcpy((uint8_t *)skin->slots + rig->joint_count, shop->vertex_bones, rig->skin.vertex_count);
    probes_fill_blocks(shop, skin, blocks, nodes);
    envelopes_fill(shop, skin, envelopes, extents, triangles);
    proxies_fill(rig, skin, cells);
    soles_fill(shop->body, skin);
    return skin;
}

static skin_shape *prepare(const body_shape *body, const snw_rig *rig) {
    const snw_allocator *allocator = &rig->allocator;
    const snw_skin *mesh = &rig->info.skin;
    workshop shop = {.rig = rig,
                     .body = body,
                     .slots = ALLOCATE(allocator, uint8_t, (size_t)rig->info.joint_count),
                     .vertex_bones = ALLOCATE(allocator, uint8_t, mesh->vertex_count),
                     .triangle_bones = ALLOCATE(allocator, uint8_t, mesh->index_count / 3),
                     .vertices = ALLOCATE(allocator, snw_vec3, mesh->vertex_count)};
    skin_shape *skin = NULL;
    if (shop.slots && shop.vertex_bones && shop.triangle_bones && shop.vertices &&
        RESERVE(allocator, shop.probes, shop.probe_capacity, mesh->vertex_count + (size_t)USUAL_INNER_PROBES)) {
        assign_slots(&shop);
        read_vertices(&shop);
        drop_capes(&shop);
        if (shop.plan.is_markers) {
            skin = ALLOCATE(allocator, skin_shape, 1);
            if (skin)
                *skin = shop.plan;
        } else if (read_triangles(&shop) && probes_weld(&shop)) {
            skin = assemble(&shop);
        }
    }
    void *buffers[] = {shop.slots, shop.vertex_bones, shop.triangle_bones, shop.vertices, shop.probes};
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
