/* What the stages that prepare a skin share. */
#ifndef SINEW_CONTACT_SKIN_WORKSHOP_H
#define SINEW_CONTACT_SKIN_WORKSHOP_H

#include "contact/skin.h"
#include "humanoid/rig.h"

typedef struct probe {
    uint64_t key; /* its body bone, which half of that, its own bone, and its place along a Z-order curve */
    snw_vec3 position;
    float weights[BLOCK_SLOTS];
    narrow_quad carried[BLOCK_SLOTS]; /* as in a block */
    uint8_t slots[BLOCK_SLOTS], bone;
    float outward; /* from its bone's capsule */
} probe;

typedef struct workshop {
    const snw_rig *rig;
    const body_shape *body;
    skin_shape plan;
    uint8_t *slots, *vertex_bones, *triangle_bones;
    snw_vec3 *vertices;
    probe *probes; /* the vertices', in order, and then those inside triangles */
    size_t probe_count, probe_capacity;
} workshop;

static inline int body_bone_of(int bone) {
    while (bone >= SNW_BODY_BONE_COUNT)
        bone = snw_get_bone_parent(bone);
    return bone;
}

/* The bone whose envelope takes in a triangle: a finger has its own. */
static inline int envelope_bone_of(int bone) {
    return bone > SNW_BONE_RIGHT_EYE ? bone : skin_obstacle_of(body_bone_of(bone));
}

/* skin_probes.c. The first two are false when memory is out. */
bool probes_add_inner(workshop *shop, const uint32_t *corners);
/* Leaves the outermost probe of each cell, in order of bone and place. */
bool probes_weld(workshop *shop);
size_t probes_count_blocks(const workshop *shop);
void probes_fill_blocks(const workshop *shop, skin_shape *skin, probe_block *blocks, probe_node *nodes);

/* skin_envelopes.c */
size_t envelope_extent_count(int bone);
void envelopes_fill(const workshop *shop, skin_shape *skin, envelope *envelopes, float *extents,
                    skin_triangle *triangles);

/* skin_proxies.c. They are made from the envelopes and the probes. */
size_t field_cell_count(int bone);
void proxies_fill(const snw_rig_info *rig, skin_shape *skin, narrow_quad *cells);

/* skin_soles.c */
void soles_fill(const body_shape *body, skin_shape *skin);

#endif
