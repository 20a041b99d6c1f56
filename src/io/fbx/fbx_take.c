/* A take: a stack of layers, whose curves drive the parts of the nodes' transforms. */
#include "io/fbx/fbx_scene.h"

#include "base/memory.h"
#include "io/source.h"

#define NOISE_SHARE 1e-5

/* The file's values of BlendMode. */
enum { ADDITIVE, OVERRIDE, OVERRIDE_PASSTHROUGH };

typedef struct fbx_layer {
    int mode;
    bool is_base;            /* the first layer sets values, whatever its mode and weight */
    bool composes_rotations; /* as rotations, rather than angle by angle */
    bool multiplies_scales;
    double weight_percent;
    const fbx_curve *weight_curve; /* or NULL */
    double weight;                 /* 0 to 1, at the time that is being posed */
} fbx_layer;

/* What one layer says of one part of one node. */
typedef struct fbx_driver {
    size_t layer;
    fbx_part part;
    const fbx_curve *curves[3]; /* NULL where the component is constant */
    double constants[3];
    size_t cursors[3];
    size_t next; /* of the same node, counted from 1; 0 for none */
} fbx_driver;

typedef struct fbx_node_state {
    size_t first_driver, last_driver; /* counted from 1 */
    bool varies, scale_varies;
    bool is_rescaled; /* its scale varies by more than rounding */
    affine local;
} fbx_node_state;

static void widen(fbx_span *span, double start_s, double end_s) {
    *span = (fbx_span){min_of(span->start_s, start_s), max_of(span->end_s, end_s)};
}

static void note_curve(fbx_timing *timing, const fbx_curve *curve) {
    double start_s = curve->keys->time_s, end_s = curve->keys[curve->key_count - 1].time_s;
    /* A lone key holds for all time, so its own time says nothing. */
    if (curve->key_count > 1) {
        widen(&timing->keyed, start_s, end_s);
        widen(&timing->extrapolated, start_s - fbx_curve_overrun_s(curve, &curve->before),
              end_s + fbx_curve_overrun_s(curve, &curve->after));
    }
    if (curve->moving.start_s < curve->moving.end_s)
        widen(&timing->varying, start_s, end_s);
    widen(&timing->moving, curve->moving.start_s, curve->moving.end_s);
    if (!timing->densest || curve->key_count > timing->densest->key_count)
        timing->densest = curve;
}

/* The curve that drives a channel of a curve node, or NULL where there is none or it has no keys. */
static snw_status use_curve(fbx_scene *scene, fbx_take *take, fbx_object *object, bool moves_figure,
                            const fbx_curve **out, snw_error *error) {
    if (object)
        RETURN_IF_FAILED(fbx_read_curve(scene, object, error));
    *out = object && object->curve->key_count ? object->curve : NULL;
    if (*out)
        note_curve(&take->whole, *out);
    if (*out && moves_figure)
        note_curve(&take->figure, *out);
    return SNW_OK;
}

/* Exporters key every channel of every joint, and most of those curves hold nothing but the noise of their floats. */
static bool is_noise(const fbx_curve *curve, fbx_part part, snw_vec3 stored) {
    double size = part == FBX_ROTATION  ? 1 / SNW_DEGREE
                  : part == FBX_SCALING ? fabsf(curve->keys->value)
                                        : max_of(snw_length(stored), 0.1);
    return curve->spread <= NOISE_SHARE * size &&
           fbx_curve_overrun_s(curve, &curve->before) + fbx_curve_overrun_s(curve, &curve->after) == 0;
}

static snw_status add_driver(fbx_scene *scene, fbx_take *take, const fbx_object *curve_node, int node, fbx_part part,
                             snw_error *error) {
    static const char *const channels[] = {"d|X", "d|Y", "d|Z"};
    const fbx_layer *layer = &take->layers[take->layer_count - 1];
    fbx_node_state *state = &take->states[node];
    if (!RESERVE(scene->document.allocator, take->drivers, take->driver_capacity, take->driver_count + 1))
        return error_no_memory(error, "its keys");
    fbx_driver *driver = &take->drivers[take->driver_count];
    *driver = (fbx_driver){.layer = take->layer_count - 1, .part = part};
    snw_vec3 stored = scene->nodes[node].parts[part];
    double neutral = part == FBX_SCALING && layer->multiplies_scales;
    bool adds = !layer->is_base && layer->mode == ADDITIVE;
    for (int k = 0; k < 3; k++) {
        RETURN_IF_FAILED(use_curve(scene, take, fbx_input(curve_node, FBX_CURVE, channels[k]),
                                   scene->nodes[node].is_figure, &driver->curves[k], error));
        if (driver->curves[k] && is_noise(driver->curves[k], part, stored)) {
            driver->constants[k] = driver->curves[k]->keys->value;
            driver->curves[k] = NULL;
            continue;
        }
        if (driver->curves[k]) {
            state->varies = true;
            state->scale_varies |= part == FBX_SCALING;
            state->is_rescaled |= part == FBX_SCALING && driver->curves[k]->moving.start_s < INFINITY;
            continue;
        }
        driver->constants[k] = fbx_property_real(scene, curve_node, channels[k],
                                                 adds ? neutral : (double[]){stored.x, stored.y, stored.z}[k]);
        if (!(fabs(driver->constants[k]) < SOURCE_MAX_VALUE))
            return fbx_fail(&scene->document, curve_node->record->name, error, "a curve node's value is not finite");
    }
    state->varies |= layer->weight_curve != NULL;
    state->scale_varies |= part == FBX_SCALING && layer->weight_curve;
    state->is_rescaled |= part == FBX_SCALING && layer->weight_curve;
    take->keyed_parts[node] |= 1U << part;
    *(state->last_driver ? &take->drivers[state->last_driver - 1].next : &state->first_driver) = ++take->driver_count;
    state->last_driver = take->driver_count;
    return SNW_OK;
}

static snw_status add_drivers(fbx_scene *scene, fbx_take *take, const fbx_object *curve_node, snw_error *error) {
    for (const fbx_link *link = curve_node->users; link; link = link->next_user) {
        RETURN_IF_FAILED(fbx_spend(&scene->document.budget_bytes, sizeof(fbx_driver), "its layers", error));
        for (int part = 0; link->user->kind == FBX_MODEL && part < FBX_PART_COUNT; part++) {
            /* Of two curve nodes for one part in one layer, the first counts. */
            bool is_new = true;
            if (!fbx_text_is(link->property, fbx_part_names[part]))
                continue;
            for (size_t at = take->states[link->user->node].first_driver; at; at = take->drivers[at - 1].next)
                is_new &=
                    take->drivers[at - 1].layer + 1 != take->layer_count || (int)take->drivers[at - 1].part != part;
            if (is_new)
                RETURN_IF_FAILED(add_driver(scene, take, curve_node, link->user->node, (fbx_part)part, error));
        }
    }
    return SNW_OK;
}

static snw_status add_layer(fbx_scene *scene, fbx_take *take, const fbx_object *object, bool is_base,
                            snw_error *error) {
    enum { MOST_LAYERS = 256 };
    if (take->layer_count == MOST_LAYERS)
        return error_set(error, SNW_FULL, "it has more layers than the limit of %d", MOST_LAYERS);
    if (!RESERVE(scene->document.allocator, take->layers, take->layer_capacity, take->layer_count + 1))
        return error_no_memory(error, "its layers");
    double mode = fbx_property_real(scene, object, "BlendMode", ADDITIVE);
    fbx_layer *layer = &take->layers[take->layer_count++];
    *layer = (fbx_layer){.mode = mode == ADDITIVE || mode == OVERRIDE_PASSTHROUGH ? (int)mode : OVERRIDE,
                         .is_base = is_base,
                         .composes_rotations = fbx_property_real(scene, object, "RotationAccumulationMode", 0) == 0,
                         .multiplies_scales = fbx_property_real(scene, object, "ScaleAccumulationMode", 0) == 0,
                         .weight_percent = fbx_property_real(scene, object, "Weight", 100)};
    if (!is_base && layer->mode != OVERRIDE)
        RETURN_IF_FAILED(use_curve(scene, take, fbx_input(fbx_input(object, FBX_CURVE_NODE, "Weight"), FBX_CURVE, NULL),
                                   true, &layer->weight_curve, error));
    for (const fbx_link *link = object->inputs; link; link = link->next_input)
        if (link->input->kind == FBX_CURVE_NODE && !link->property.size)
            RETURN_IF_FAILED(add_drivers(scene, take, link->input, error));
    return SNW_OK;
}

/* Where any layer is solo, only the solo layers and the base play. */
static snw_status add_layers(fbx_scene *scene, fbx_take *take, const fbx_object *stack, snw_error *error) {
    bool has_solo = false, is_base = true;
    for (const fbx_link *link = stack->inputs; link; link = link->next_input)
        has_solo |= link->input->kind == FBX_LAYER && fbx_property_real(scene, link->input, "Solo", 0) != 0;
    for (const fbx_link *link = stack->inputs; link; link = link->next_input) {
        if (link->input->kind != FBX_LAYER)
            continue;
        if (fbx_property_real(scene, link->input, "Mute", 0) == 0 &&
            (is_base || !has_solo || fbx_property_real(scene, link->input, "Solo", 0) != 0))
            RETURN_IF_FAILED(add_layer(scene, take, link->input, is_base, error));
        is_base = false;
    }
    return SNW_OK;
}

static fbx_span span_from_ticks(const fbx_scene *scene, double start, double end) {
    bool is_span = start < end && isfinite(end - start);
    return is_span ? (fbx_span){start / scene->ticks_per_s, end / scene->ticks_per_s} : FBX_NO_SPAN;
}

/* A stack states its range itself, or leaves that to the list of takes that older versions had. */
static fbx_span stated_span(fbx_scene *scene, const fbx_object *stack) {
    static const char *const names[][2] = {{"LocalStart", "LocalStop"}, {"ReferenceStart", "ReferenceStop"}};
    fbx_document *document = &scene->document;
    fbx_span span = FBX_NO_SPAN;
    for (size_t i = 0; i < COUNT_OF(names) && span.end_s < span.start_s; i++)
        span = span_from_ticks(scene, fbx_property_real(scene, stack, names[i][0], 0),
                               fbx_property_real(scene, stack, names[i][1], 0));
    const fbx_record *takes = span.end_s < span.start_s ? fbx_child(&document->root, "Takes") : NULL;
    const char *name = takes ? fbx_object_name(document, stack->record) : NULL;
    for (const fbx_record *take = name ? takes->first_child : NULL; take; take = take->next) {
        const fbx_record *time = fbx_child(take, "LocalTime");
        if (time && fbx_text_is(fbx_string(take, 0), name))
            return span_from_ticks(scene, fbx_real(document, time, 0, 0), fbx_real(document, time, 1, 0));
    }
    return span;
}

/* A scale to a power from 0 to 1, which keeps its sign. */
static snw_vec3 scale_to_power(snw_vec3 scale, double power) {
    if (power <= 0)
        return snw_v3(1, 1, 1);
    return snw_v3(copysign(pow(fabs(scale.x), power), scale.x), copysign(pow(fabs(scale.y), power), scale.y),
                  copysign(pow(fabs(scale.z), power), scale.z));
}

static snw_vec3 blend(const fbx_layer *layer, fbx_part part, fbx_order order, snw_vec3 below, snw_vec3 value) {
    bool adds = layer->mode == ADDITIVE;
    if (part == FBX_SCALING && layer->multiplies_scales)
        return vec3_times(adds ? below : scale_to_power(below, 1 - layer->weight),
                          scale_to_power(value, layer->weight));
    if (part == FBX_ROTATION && layer->composes_rotations) {
        snw_quat under = fbx_quat_from_euler(below, order), own = fbx_quat_from_euler(value, order);
        snw_quat blended = adds ? snw_quat_mul(under, snw_slerp(snw_quat_identity(), own, layer->weight))
                                : snw_slerp(under, own, layer->weight);
        return fbx_euler_from_quat(blended, order, VEC3_ZERO);
    }
    return adds ? snw_add_scaled(below, value, layer->weight) : snw_lerp(below, value, layer->weight);
}

static void pose_node(const fbx_scene *scene, fbx_take *take, size_t index, double time_s) {
    const fbx_node *node = &scene->nodes[index];
    snw_vec3 parts[FBX_PART_COUNT];
    memcpy(parts, node->parts, sizeof parts);
    for (size_t at = take->states[index].first_driver; at; at = take->drivers[at - 1].next) {
        fbx_driver *driver = &take->drivers[at - 1];
        double value[3];
        for (int k = 0; k < 3; k++)
            value[k] = driver->curves[k] ? fbx_curve_value(driver->curves[k], time_s, &driver->cursors[k])
                                         : driver->constants[k];
        const fbx_layer *layer = &take->layers[driver->layer];
        snw_vec3 own = snw_v3(value[0], value[1], value[2]), *part = &parts[driver->part];
        *part = layer->is_base || layer->mode == OVERRIDE ? own : blend(layer, driver->part, node->order, *part, own);
    }
    take->states[index].local = fbx_compose(scene, index, parts, take->scales);
}

static void weigh_layers(fbx_take *take, double time_s) {
    for (size_t i = 0; i < take->layer_count; i++) {
        fbx_layer *layer = &take->layers[i];
        double percent =
            layer->weight_curve ? fbx_curve_value(layer->weight_curve, time_s, &(size_t){0}) : layer->weight_percent;
        layer->weight = percent > 0 ? min_of(percent / 100, 1) : 0;
    }
}

void fbx_pose_take(const fbx_scene *scene, fbx_take *take, double time_s) {
    weigh_layers(take, time_s);
    for (size_t n = 0; n < scene->node_count; n++)
        if (take->states[n].varies)
            pose_node(scene, take, n, time_s);
}

const affine *fbx_posed_node(const fbx_take *take, size_t node) {
    return &take->states[node].local;
}

bool fbx_take_varies_scale(const fbx_take *take, size_t node) {
    return take->states[node].is_rescaled;
}

snw_status fbx_open_take(fbx_scene *scene, const fbx_object *stack, fbx_take *take, snw_error *error) {
    const snw_allocator *allocator = scene->document.allocator;
    const fbx_timing none = {FBX_NO_SPAN, FBX_NO_SPAN, FBX_NO_SPAN, FBX_NO_SPAN, NULL};
    *take = (fbx_take){.states = ALLOCATE(allocator, fbx_node_state, scene->node_count),
                       .scales = ALLOCATE(allocator, fbx_scales, scene->node_count),
                       .keyed_parts = ALLOCATE(allocator, uint16_t, scene->node_count),
                       .stated = stack ? stated_span(scene, stack) : FBX_NO_SPAN,
                       .whole = none,
                       .figure = none};
    if (!take->states || !take->scales || !take->keyed_parts || scene->document.failed)
        return error_no_memory(error, "a take");
    RETURN_IF_FAILED(fbx_spend(&scene->document.budget_bytes, (double)scene->node_count * sizeof(fbx_node_state),
                               "its takes", error));
    if (stack)
        RETURN_IF_FAILED(add_layers(scene, take, stack, error));
    weigh_layers(take, 0);
    /* Nodes that never vary are posed here, once. One that undoes its parent's scale varies with that scale. */
    for (size_t n = 0; n < scene->node_count; n++) {
        const fbx_node *node = &scene->nodes[n];
        fbx_node_state *state = &take->states[n];
        if (node->parent >= 0 && node->inherit != FBX_INHERIT_MATRIX) {
            state->scale_varies |= take->states[node->parent].scale_varies;
            state->is_rescaled |= take->states[node->parent].is_rescaled;
        }
        state->varies |= state->scale_varies;
        pose_node(scene, take, n, 0);
    }
    return SNW_OK;
}

void fbx_close_take(const fbx_scene *scene, fbx_take *take) {
    void *arrays[] = {take->layers, take->drivers, take->states, take->scales, take->keyed_parts};
    for (size_t i = 0; i < COUNT_OF(arrays); i++)
        memory_release(scene->document.allocator, arrays[i]);
    *take = (fbx_take){0};
}
