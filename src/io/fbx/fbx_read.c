/* The FBX reader: a scene's nodes, meshes and takes as a source. */
#include "base/memory.h"
#include "io/fbx/fbx.h"
#include "io/keys.h"

/* What a frame of a clip is charged, for a node that it moves and for any node. */
#define MOVING_NODE_BYTES 32.0
#define NODE_BYTES 4.0
#define SLOWEST_BAKED_HZ 23.9
#define SAME_SCALE_SHARE 1e-3

static void report_damage(const source *file, fbx_scene *scene) {
    if (scene->damage_count)
        log_write(file->log, SNW_LOG_WARNING, "%s: %s. That part is left out%s", file->path,
                  scene->first_damage.message, scene->damage_count > 1 ? ", and so are other damaged ones" : "");
    scene->damage_count = 0;
}

static void sample(const source *file, int frame, affine *local) {
    fbx_file *fbx = file->document;
    fbx_pose_take(&fbx->scene, &fbx->take, fbx->start_s + frame / file->frame_rate_hz);
    for (size_t n = 0; n < file->node_count; n++)
        if (file->nodes[n].tracks)
            local[n] = *fbx_posed_node(&fbx->take, n);
}

/* The rate of the densest keys. Keys on every second or third frame of the file's own rate were thinned out or set by
 * hand, and the curves between them count. */
static snw_status find_rate(const source *file, const fbx_curve *densest, double *out_rate_hz, snw_error *error) {
    double *times_s = ALLOCATE(file->allocator, double, densest->key_count), declared_hz = file->declared_rate_hz;
    if (!times_s)
        return error_no_memory(error, "a clip's keys");
    bool is_linear = true;
    for (size_t i = 0; i < densest->key_count; i++) {
        times_s[i] = densest->keys[i].time_s;
        is_linear &= !(densest->keys[i].flags & (FBX_KEY_CUBIC | FBX_KEY_CONSTANT));
    }
    snw_status status = keys_find_rate(file, times_s, densest->key_count, out_rate_hz, error);
    /* Keys at another standard rate than the file's, as 25 Hz is beside 24, were baked at that rate. */
    double baked_hz = (double)(densest->key_count - 1) / (times_s[densest->key_count - 1] - *times_s);
    for (int mode = 0; densest->key_count > 2 && mode < FBX_TIME_MODE_COUNT; mode++)
        if (fabs(baked_hz - fbx_time_mode_rate(mode)) < 1e-5 * baked_hz &&
            fabs(baked_hz - *out_rate_hz) < 0.05 * baked_hz)
            *out_rate_hz = fbx_time_mode_rate(mode);
    memory_release(file->allocator, times_s);
    if (status == SNW_OK && !is_linear && *out_rate_hz < SLOWEST_BAKED_HZ && declared_hz > *out_rate_hz &&
        fabs(remainder(declared_hz / *out_rate_hz, 1)) < 0.01 && declared_hz <= 120)
        *out_rate_hz = declared_hz;
    return status;
}

static bool moves(const fbx_timing *timing) {
    return timing->moving.start_s < timing->moving.end_s;
}

/* A take runs through its stated range, as far as it has keys. Several takes are often ranges of the same curves. But a
 * lone take has no reason to leave keys out: there the range is a stale setting of the program that exported it.
 * Takes that Sinew added later do not change that. */
static fbx_span choose_span(const source *file, size_t clip, const fbx_timing *timing, double rate_hz) {
    fbx_span stated = ((const fbx_file *)file->document)->take.stated;
    if (timing->keyed.end_s < timing->keyed.start_s)
        return (fbx_span){timing->densest->keys->time_s, timing->densest->keys->time_s};
    if (stated.end_s < stated.start_s)
        return timing->keyed;
    fbx_span span = {max_of(stated.start_s, timing->extrapolated.start_s),
                     min_of(stated.end_s, timing->extrapolated.end_s)};
    bool misses = span.end_s <= span.start_s, is_lone = ((const fbx_file *)file->document)->exported_count == 1;
    bool starts_earlier = is_lone && timing->moving.start_s < span.start_s - 0.5 / rate_hz;
    bool ends_later = is_lone && timing->moving.end_s > span.end_s + 0.5 / rate_hz;
    span = misses ? timing->keyed
                  : (fbx_span){starts_earlier ? timing->varying.start_s : span.start_s,
                               ends_later ? timing->varying.end_s : span.end_s};
    if ((misses || starts_earlier || ends_later) && moves(timing))
        log_write(
            file->log, SNW_LOG_WARNING,
            "%s: the take \"%s\" says that it runs from %.2f s to %.2f s, but its keys run from %.2f s to %.2f s: "
            "the keys are used",
            file->path, file->clip_names[clip], stated.start_s, stated.end_s, span.start_s, span.end_s);
    return span;
}

static bool has_pivots(const fbx_node *node) {
    return snw_length(node->parts[FBX_ROTATION_PIVOT]) > 0 || snw_length(node->parts[FBX_SCALING_PIVOT]) > 0 ||
           snw_length(node->parts[FBX_SCALING_OFFSET]) > 0;
}

static bool has_other_scale(const affine *a, const affine *b) {
    snw_vec3 scale = snw_v3(snw_length(a->x), snw_length(a->y), snw_length(a->z));
    return snw_distance(scale, snw_v3(snw_length(b->x), snw_length(b->y), snw_length(b->z))) >
               SAME_SCALE_SHARE * snw_length(scale) ||
           affine_determinant(a) * affine_determinant(b) < 0;
}

static uint8_t find_tracks(const source *file, size_t node) {
    enum { TURNING = 1 << FBX_ROTATION | 1 << FBX_PRE_ROTATION | 1 << FBX_POST_ROTATION, SCALING = 1 << FBX_SCALING };
    const fbx_file *fbx = file->document;
    unsigned parts = fbx->take.keyed_parts[node];
    bool shifts = (parts & ~(unsigned)(TURNING | SCALING)) || (parts && has_pivots(&fbx->scene.nodes[node]));
    /* Exporters key the scale of every joint, and most often leave it as it is stored. */
    bool scales = fbx_take_varies_scale(&fbx->take, node) ||
                  has_other_scale(&file->nodes[node].stored, fbx_posed_node(&fbx->take, node));
    return (parts & TURNING ? SNW_TRACK_ROTATION : 0) | (shifts ? SNW_TRACK_POSITION : 0) |
           (scales ? SOURCE_TRACK_SCALE : 0);
}

static snw_status open_clip(source *file, size_t clip, double rate_hz, bool *out_moves, snw_error *error) {
    fbx_file *fbx = file->document;
    fbx_close_take(&fbx->scene, &fbx->take);
    RETURN_IF_FAILED(fbx_open_take(&fbx->scene, fbx->stacks[clip], &fbx->take, error));
    /* A camera's keys must not lengthen a figure's take. */
    const fbx_timing *timing = moves(&fbx->take.figure) ? &fbx->take.figure : &fbx->take.whole;
    *out_moves = moves(timing);
    report_damage(file, &fbx->scene);
    file->frame_count = 0;
    if (!timing->densest)
        return SNW_OK;
    if (rate_hz == 0)
        RETURN_IF_FAILED(find_rate(file, timing->densest, &rate_hz, error));
    fbx_span span = choose_span(file, clip, timing, rate_hz);
    double frames = round((span.end_s - span.start_s) * rate_hz) + 1, frame_bytes = 0;
    if (frames > SOURCE_MAX_FRAMES)
        return error_set(error, SNW_FULL, "it has %.0f frames, and the limit is %d", frames, SOURCE_MAX_FRAMES);
    for (size_t n = 0; n < file->node_count; n++) {
        file->nodes[n].tracks = find_tracks(file, n);
        frame_bytes += file->nodes[n].tracks ? MOVING_NODE_BYTES : NODE_BYTES;
    }
    double budget_bytes = fbx->scene.document.budget_bytes;
    RETURN_IF_FAILED(fbx_spend(&budget_bytes, frames * frame_bytes, "its frames", error));
    file->frame_count = (int)frames;
    file->frame_rate_hz = rate_hz;
    file->sample = sample;
    fbx->start_s = span.start_s;
    return SNW_OK;
}

static bool drives_node(const fbx_object *curve_node, double *links) {
    for (const fbx_link *link = curve_node->users; link; link = link->next_user, ++*links)
        for (int part = 0; link->user->kind == FBX_MODEL && part < FBX_PART_COUNT; part++)
            if (fbx_text_is(link->property, fbx_part_names[part]) && fbx_input(curve_node, FBX_CURVE, NULL))
                return true;
    return false;
}

/* Counts the connections that it follows, and gives up after `most`. */
static bool has_keys(const fbx_object *stack, double *links, double most) {
    for (const fbx_link *layer = stack->inputs; layer; layer = layer->next_input)
        for (const fbx_link *link = layer->input->inputs; link && ++*links < most; link = link->next_input)
            if (layer->input->kind == FBX_LAYER && link->input->kind == FBX_CURVE_NODE &&
                drives_node(link->input, links))
                return true;
    return false;
}

/* A stack that keys no node is no clip. An exporter's current take is only what its user last looked at, but one that
 * Sinew made current is the result that the file was written for. */
static snw_status add_clips(source *file, fbx_file *fbx, snw_error *error) {
    fbx_scene *scene = &fbx->scene;
    double links = 0;
    fbx_text current = fbx_string(fbx_child(fbx_child(&scene->document.root, "Takes"), "Current"), 0);
    fbx->stacks = fbx_allocate(&scene->document, scene->object_count, sizeof *fbx->stacks);
    for (const fbx_object *object = scene->objects; object < scene->objects + scene->object_count; object++) {
        if (object->kind != FBX_STACK || !has_keys(object, &links, scene->document.budget_bytes / sizeof(fbx_link)))
            continue;
        const char *name = fbx_object_name(&scene->document, object->record);
        if (!name)
            return error_no_memory(error, "its clips");
        if (!fbx_text_is(fbx_string(fbx_property(scene, object, "Description"), FBX_PROPERTY_VALUE), FBX_OWN_TAKE))
            fbx->exported_count++;
        else if (fbx_text_is(current, name))
            file->first_choice = file->clip_count;
        fbx->stacks[file->clip_count] = object;
        RETURN_IF_FAILED(source_add_clip(file, name, error));
    }
    return fbx_spend(&scene->document.budget_bytes, links * sizeof(fbx_link), "its takes", error);
}

static snw_status add_nodes(source *file, fbx_file *fbx, snw_error *error) {
    fbx_scene *scene = &fbx->scene;
    RETURN_IF_FAILED(fbx_open_take(scene, NULL, &fbx->take, error));
    for (size_t n = 0; n < scene->node_count; n++) {
        const fbx_node *node = &scene->nodes[n];
        RETURN_IF_FAILED(source_add_node(file, node->name, strlen(node->name), node->parent, error));
        int skipped = node->numbers_before + (n && node->parent == (int)n - 1 ? node[-1].numbers_after : 0);
        file->nodes[n].number = (n ? file->nodes[n - 1].number + 1 : 0) + skipped;
        file->nodes[n].stored = *fbx_posed_node(&fbx->take, n);
        /* Some exporters leave a skeleton unconnected. Anything else that is, is no part of the scene. */
        file->nodes[n].is_hidden = node->is_unconnected && !node->is_figure && !fbx_input(node->object, FBX_MESH, NULL);
        file->nodes[n].is_fixture = fbx_input(node->object, FBX_MESH, NULL) != NULL;
    }
    return SNW_OK;
}

static void close_document(source *file) {
    fbx_file *fbx = file->document;
    fbx_close_take(&fbx->scene, &fbx->take);
    fbx_close_document(&fbx->scene.document);
    memory_release(file->allocator, fbx->bytes);
    memory_release(file->allocator, fbx);
}

snw_status fbx_read(source *file, file_data *data, snw_error *error) {
    file->format = "fbx";
    fbx_file *fbx = ALLOCATE(file->allocator, fbx_file, 1);
    if (!fbx)
        return error_no_memory(error, "its document");
    file->document = fbx;
    file->close_document = close_document;
    file->open_clip = open_clip;
    fbx->bytes = data->bytes;
    data->bytes = NULL;
    RETURN_IF_FAILED(fbx_open_scene(&fbx->scene, (fbx_text){fbx->bytes, data->size}, file->allocator, error));
    if (fbx->scene.is_left_handed)
        log_write(file->log, SNW_LOG_WARNING,
                  "%s: it says that its axes are left-handed, and is read as right-handed, so left and right may be "
                  "swapped: export it with Y or Z up, as Maya or 3ds Max have them",
                  file->path);
    file->declared_unit_m = fbx->scene.unit_m;
    file->declared_rate_hz = fbx->scene.frame_rate_hz;
    RETURN_IF_FAILED(add_nodes(file, fbx, error));
    RETURN_IF_FAILED(fbx_read_meshes(file, &fbx->scene, NULL, error));
    report_damage(file, &fbx->scene);
    return add_clips(file, fbx, error);
}
