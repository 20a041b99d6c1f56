/* Files that hold more than one humanoid. A figure is the largest tree of nodes that holds just one. */
#include "base/memory.h"
#include "io/asset.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_FIGURES = 64, MOST_TRIALS = 2000 };

typedef struct figure_search {
    const source *file;
    affine *world;
    int *sizes, *places; /* by node: how many it and its descendants are; its place in `joints` */
    snw_rig_joint *joints;
    int tops[MOST_FIGURES], count, trials;
    snw_vec3 facing;
    bool out_of_memory;
} figure_search;

static bool hangs_from(const source *file, int node, int ancestor) {
    while (node > ancestor)
        node = file->nodes[node].parent;
    return node == ancestor;
}

/* Inference goes by positions alone. */
static bool is_humanoid(figure_search *search, int top) {
    const source *file = search->file;
    snw_rig_def def;
    snw_init_rig_def(&def, sizeof def);
    for (int n = top; n < (int)file->node_count; n++) {
        int parent = n == top ? -1 : file->nodes[n].parent;
        search->places[n] = -1;
        if (n != top && (parent < top || search->places[parent] < 0))
            continue;
        snw_vec3 offset = snw_sub(search->world[n].origin, parent < 0 ? VEC3_ZERO : search->world[parent].origin);
        search->joints[def.joint_count] = (snw_rig_joint){file->nodes[n].name, parent < 0 ? -1 : search->places[parent],
                                                          snw_make_pose(offset, snw_quat_identity())};
        search->places[n] = def.joint_count++;
    }
    def.joints = search->joints;
    def.facing = search->facing;
    def.allocator = *file->allocator;
    int32_t bones[SNW_BONE_COUNT];
    snw_status status = snw_infer_bones(&def, bones, NULL);
    search->out_of_memory |= status == SNW_NO_MEMORY;
    return status == SNW_OK;
}

/* `top` is -1 for the whole file. */
static void search_below(figure_search *search, int top) {
    int before = search->count;
    for (int n = top + 1; n < (int)search->file->node_count && search->trials < MOST_TRIALS; n++)
        if (search->file->nodes[n].parent == top && search->sizes[n] >= FEWEST_HUMANOID_NODES) {
            search->trials++;
            search_below(search, n);
        }
    if (top >= 0 && search->count == before + 1)
        search->tops[before] = top;
    else if (top >= 0 && search->count == before && before < MOST_FIGURES && is_humanoid(search, top))
        search->tops[search->count++] = top;
}

/* In the stored pose or, where that shows fewer than two, in the middle of the motion. */
static snw_status find_figures(const loader *load, figure_search *search, snw_error *error) {
    const source *file = &load->asset->file;
    *search = (figure_search){file,
                              ALLOCATE(file->allocator, affine, file->node_count),
                              ALLOCATE(file->allocator, int, file->node_count),
                              ALLOCATE(file->allocator, int, file->node_count),
                              ALLOCATE(file->allocator, snw_rig_joint, file->node_count),
                              .facing = axis_vector(load->def->facing)};
    search->out_of_memory = !search->world || !search->sizes || !search->places || !search->joints;
    for (size_t n = file->node_count; !search->out_of_memory && n-- > 0;) {
        search->sizes[n] += !file->nodes[n].is_hidden;
        if (file->nodes[n].parent >= 0)
            search->sizes[file->nodes[n].parent] += search->sizes[n];
    }
    for (int moved = 0; !search->out_of_memory && search->count < 2 && moved <= (file->frame_count > 0); moved++) {
        if (moved)
            source_sample(file, file->frame_count / 2, search->world);
        for (size_t n = 0; n < file->node_count; n++) {
            affine local = moved ? search->world[n] : file->nodes[n].stored;
            int parent = file->nodes[n].parent;
            search->world[n] = parent < 0 ? local : affine_mul(search->world[parent], local);
        }
        search->count = search->trials = 0;
        search_below(search, -1);
    }
    void *buffers[] = {search->world, search->sizes, search->places, search->joints};
    for (size_t i = 0; i < COUNT_OF(buffers); i++)
        memory_release(file->allocator, buffers[i]);
    return search->out_of_memory ? error_no_memory(error, "finding its figures") : SNW_OK;
}

typedef struct figure_list {
    char text[240];
} figure_list;

static figure_list list_figures(const figure_search *search) {
    figure_list list = {""};
    for (size_t i = 0, length = 0; i < (size_t)search->count && length < sizeof list.text; i++)
        length += snprintf(list.text + length, sizeof list.text - length, "%s%zu \"%.40s\"", i ? ", " : "", i,
                           search->file->nodes[search->tops[i]].name);
    return list;
}

/* The one figure that has a node of this name; else the one of this index; else -1. */
static int find_named(const figure_search *search, const char *name) {
    char *end;
    long index = strtol(name, &end, 10);
    if (end != name && !*end && index >= 0 && index < (search->count ? search->count : 1))
        return (int)index;
    int found = -1;
    for (int n = 0; n < (int)search->file->node_count; n++)
        for (int i = 0; i < search->count && strcmp(search->file->nodes[n].name, name) == 0; i++)
            if (i != found && hangs_from(search->file, n, search->tops[i])) {
                if (found >= 0)
                    return -1;
                found = i;
            }
    return found;
}

snw_status load_choose_figure(loader *load, snw_error *error) {
    snw_asset *asset = load->asset;
    figure_search search;
    if (!load->def->figure)
        return SNW_OK;
    RETURN_IF_FAILED(find_figures(load, &search, error));
    int chosen = asset->info.figure_index = find_named(&search, load->def->figure);
    if (chosen < 0)
        return error_set(error, SNW_BAD_ARGUMENT, "\"%.60s\" does not name one of its figures, which are: %s",
                         load->def->figure, search.count ? list_figures(&search).text : "0");
    if (search.count < 2)
        return SNW_OK;
    asset->info.figure_count = search.count;
    for (int n = 0; n < (int)asset->file.node_count; n++)
        for (int i = 0; i < search.count; i++)
            asset->file.nodes[n].is_hidden |= i != chosen && hangs_from(&asset->file, n, search.tops[i]);
    return SNW_OK;
}

snw_status load_name_figures(loader *load, snw_status status, snw_error *error) {
    snw_asset *asset = load->asset;
    const source *file = &asset->file;
    if (load->def->figure || load->has_bone_map || (status != SNW_OK && status != SNW_BAD_FILE))
        return status;
    int hips = status == SNW_OK ? asset->joints[snw_get_rig_info(asset->rig)->bones[SNW_BONE_HIPS].joint].node : -1;
    int others = 0;
    for (int j = 0; j < asset->joint_count; j++)
        others += hips < 0 || !hangs_from(file, asset->joints[j].node, hips);
    if (others < FEWEST_HUMANOID_NODES)
        return status;
    figure_search search;
    RETURN_IF_FAILED(find_figures(load, &search, error));
    if (search.count < 2)
        return status;
    if (status != SNW_OK)
        return error_set(error, SNW_BAD_FILE,
                         "it is ambiguous: it holds %d humanoids. Choose a figure (--take-figure, --body-figure, or "
                         "--figure in inspect), by its index or a joint's name: %s",
                         search.count, list_figures(&search).text);
    asset->info.figure_count = search.count;
    for (int i = 0; i < search.count; i++)
        asset->info.figure_index = hangs_from(file, hips, search.tops[i]) ? i : asset->info.figure_index;
    log_write(file->log, SNW_LOG_WARNING, "%s: it holds %d humanoids, and figure %d is read. To choose another: %s",
              file->path, search.count, asset->info.figure_index, list_figures(&search).text);
    return SNW_OK;
}
