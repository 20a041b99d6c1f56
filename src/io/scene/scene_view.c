/* A scene as a program of an earlier release must see it. Such a program copies defs by assignment and indexes arrays
 * of them, so each def has to have the size, and the struct_size, that it knows. Meshes and names are shared. */
#include "io/scene/scene_reader.h"

#include "base/def.h"
#include "base/memory.h"

#include <stdatomic.h>
#include <string.h>

typedef struct scene_view {
    struct scene_view *next;
    snw_scene_sizes sizes;
    snw_scene_def def;
    const snw_allocator *allocator;
    void **blocks;
    size_t block_count, block_capacity;
    bool is_out_of_memory;
} scene_view;

/* Points a copy's members at copies of their own. */
typedef void follow_members(scene_view *view, void *copy);

static void *allocate(scene_view *view, size_t count, size_t size) {
    bool has_room = RESERVE(view->allocator, view->blocks, view->block_capacity, view->block_count + 1);
    void *block = has_room ? memory_allocate(view->allocator, count, size) : NULL;
    if (block)
        view->blocks[view->block_count++] = block;
    view->is_out_of_memory |= !block;
    return block;
}

/* The block has room for one whole def past its end, so that a copy's members can be read through its full type. */
static const void *cut_array(scene_view *view, const void *defs, size_t count, size_t full_size, uint32_t size,
                             follow_members *follow) {
    char *copies = defs && count ? allocate(view, 1, count * size + full_size) : NULL;
    for (size_t i = 0; copies && i < count; i++) {
        def_init(copies + i * size, size, (const char *)defs + i * full_size, full_size);
        if (follow)
            follow(view, copies + i * size);
    }
    return copies;
}
#define CUT(defs, count, kind, follow) cut_array(view, defs, (size_t)(count), sizeof *(defs), view->sizes.kind, follow)

static const void *cut_list(scene_view *view, const void *list, size_t count, size_t full_size, uint32_t size,
                            follow_members *follow) {
    const void **copies = allocate(view, count, sizeof *copies);
    for (size_t i = 0; copies && i < count; i++)
        copies[i] = cut_array(view, ((const void *const *)list)[i], 1, full_size, size, follow);
    return copies;
}
#define CUT_LIST(list, count, kind, follow) cut_list(view, list, count, sizeof **(list), view->sizes.kind, follow)

static void follow_shape(scene_view *view, void *copy) {
    snw_shape_def *shape = copy;
    shape->children = CUT(shape->children, shape->child_count, shape, follow_shape);
}

static void follow_body(scene_view *view, void *copy) {
    snw_body_def *body = copy;
    body->shape = CUT(body->shape, 1, shape, follow_shape);
}

static void follow_ragdoll(scene_view *view, void *copy) {
    snw_ragdoll_def *ragdoll = copy;
    ragdoll->flesh = CUT(ragdoll->flesh, 1, body, follow_body);
    ragdoll->bodies = CUT(ragdoll->bodies, ragdoll->body_count, body, follow_body);
    ragdoll->joints = CUT(ragdoll->joints, ragdoll->joint_count, joint, NULL);
}

static void follow_item(scene_view *view, void *copy) {
    snw_item_def *item = copy;
    item->grips = CUT_LIST(item->grips, item->grip_count, grip, NULL);
}

static void free_view(scene_view *view) {
    for (size_t i = 0; i < view->block_count; i++)
        memory_release(view->allocator, view->blocks[i]);
    memory_release(view->allocator, view->blocks);
    memory_release(view->allocator, view);
}

void scene_free_views(snw_scene_file *file) {
    for (scene_view *view = file->views, *next; view; view = next) {
        next = view->next;
        free_view(view);
    }
}

const snw_scene_def *scene_cut_to(const snw_scene_file *file, snw_scene_sizes sizes) {
    for (const scene_view *made = file->views; made; made = made->next)
        if (memcmp(&made->sizes, &sizes, sizeof sizes) == 0)
            return &made->def;
    scene_view *view = ALLOCATE(&file->allocator, scene_view, 1);
    if (!view)
        return NULL;
    *view = (scene_view){.sizes = sizes, .allocator = &file->allocator};
    snw_scene_def *def = &view->def;
    def_init(def, sizes.scene, &file->def, sizeof *def);
    def->objects = CUT_LIST(def->objects, def->object_count, body, follow_body);
    def->waters = CUT_LIST(def->waters, def->water_count, water, NULL);
    def->ragdolls = CUT_LIST(def->ragdolls, def->ragdoll_count, ragdoll, follow_ragdoll);
    def->walkers = CUT_LIST(def->walkers, def->walker_count, walker, NULL);
    def->joints = CUT_LIST(def->joints, def->joint_count, joint, NULL);
    def->mechanisms = CUT_LIST(def->mechanisms, def->mechanism_count, mechanism, NULL);
    if (def->items)
        def->items = CUT_LIST(def->items, def->object_count, item, follow_item);
    def->player_tuning = CUT(def->player_tuning, 1, player_tuning, NULL);
    if (view->is_out_of_memory) {
        free_view(view);
        return NULL;
    }
    /* To its users the file is constant, and threads may share it. */
    while (!atomic_compare_exchange_weak(&((snw_scene_file *)file)->views, &view->next, view))
        continue;
    return def;
}

static const snw_scene_sizes OWN_SIZES = {sizeof OWN_SIZES,      sizeof(snw_scene_def),     sizeof(snw_body_def),
                                          sizeof(snw_shape_def), sizeof(snw_water_def),     sizeof(snw_ragdoll_def),
                                          sizeof(snw_joint_def), sizeof(snw_walker_def),    sizeof(snw_item_def),
                                          sizeof(snw_grip_def),  sizeof(snw_player_tuning), sizeof(snw_mechanism_def)};
static const snw_scene_sizes FIRST_SIZES = {SIZE_THROUGH(snw_scene_sizes, walker),
                                            SIZE_THROUGH(snw_scene_def, kill_height_m),
                                            SIZE_THROUGH(snw_body_def, asleep),
                                            SIZE_THROUGH(snw_shape_def, material),
                                            SIZE_THROUGH(snw_water_def, damage_per_s),
                                            SIZE_THROUGH(snw_ragdoll_def, asleep),
                                            SIZE_THROUGH(snw_joint_def, break_torque_n_m),
                                            SIZE_THROUGH(snw_walker_def, colour),
                                            SIZE_THROUGH(snw_item_def, strength),
                                            SIZE_THROUGH(snw_grip_def, hands),
                                            SIZE_THROUGH(snw_player_tuning, grabs_only_when_closing),
                                            SIZE_THROUGH(snw_mechanism_def, locked)};

const snw_scene_def *snw_get_sized_scene_def(const snw_scene_file *file, const snw_scene_sizes *given) {
    snw_scene_sizes sizes = OWN_SIZES;
    if (!file || def_read(&sizes, sizeof sizes, given, "scene_sizes", NULL) != SNW_OK)
        return NULL;
#define IS_KNOWN(kind) (sizes.kind >= FIRST_SIZES.kind && sizes.kind <= OWN_SIZES.kind)
    if (!(IS_KNOWN(scene) && IS_KNOWN(body) && IS_KNOWN(shape) && IS_KNOWN(water) && IS_KNOWN(ragdoll) &&
          IS_KNOWN(joint) && IS_KNOWN(walker) && IS_KNOWN(item) && IS_KNOWN(grip) && IS_KNOWN(player_tuning) &&
          IS_KNOWN(mechanism)))
        return NULL;
    return memcmp(&sizes, &OWN_SIZES, sizeof sizes) == 0 ? &file->def : scene_cut_to(file, sizes);
}

/* Only programs of the first release call this function itself: later headers give their sizes. */
const snw_scene_def *(snw_get_scene_def)(const snw_scene_file *file) {
    return snw_get_sized_scene_def(file, &FIRST_SIZES);
}
