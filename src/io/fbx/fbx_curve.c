/* Animation curves: their keys, the tangents that a file leaves to its reader, and their value at any time. */
#include "io/fbx/fbx_scene.h"

#include "io/source.h"

enum {
    KEY_HOLDS_NEXT = 0x100, /* of a constant key: the next key's value holds, rather than its own */
    KEY_TCB = 0x200,
    KEY_USER_TANGENT = 0x400,
    KEY_CLAMPED = 0x1000,
    KEY_TIME_INDEPENDENT = 0x2000,
    KEY_NO_OVERSHOOT = 0x4000,
    KEY_WEIGHTED_OUT = 0x1000000,
    KEY_NEXT_WEIGHTED_IN = 0x2000000
};
enum { CONSTANT = 'C', KEEP_SLOPE = 'K', REPEAT = 'R', MIRROR = 'M', ACCUMULATE = 'A' };
enum { TIMES, VALUES, FLAGS, ATTRIBUTES, RUN_LENGTHS, ARRAY_COUNT };
enum { ATTRIBUTES_PER_KEY = 4 };

#define PLAIN_WEIGHT (1.0F / 3)
#define WEIGHT_STEP 1e-4F
/* Exporters round their times, so a frame may fall just beside the stepped key that it means. */
#define SAME_TIME_S 1e-5
#define SAME_VALUE 2e-4

/* What a run of keys shares. The numbers are the slopes out of the key and into the next; for a TCB key they are its
 * tension, continuity and bias; for an automatic key they lean its tangents. */
typedef struct key_attributes {
    uint32_t flags;
    float numbers[3];
    uint32_t weights; /* the third number's bits: two weights of 16 bits */
} key_attributes;

static key_attributes attributes_at(const fbx_array *arrays, size_t run, bool as_bits) {
    key_attributes out = {.flags = run < arrays[FLAGS].count ? (uint32_t)arrays[FLAGS].integers[run] : FBX_KEY_LINEAR};
    for (size_t i = 0, at = ATTRIBUTES_PER_KEY * run; i < 3 && at < arrays[ATTRIBUTES].count; i++, at++) {
        if (as_bits)
            memcpy(&out.numbers[i], &(uint32_t){(uint32_t)arrays[ATTRIBUTES].integers[at]}, sizeof(float));
        else if (fabs(arrays[ATTRIBUTES].reals[at]) < 1e38)
            out.numbers[i] = (float)arrays[ATTRIBUTES].reals[at];
    }
    memcpy(&out.weights, &out.numbers[2], sizeof out.weights);
    return out;
}

static float tame(double slope) {
    return fabs(slope) < SOURCE_MAX_VALUE ? (float)slope : 0;
}

static double chord_slope(const fbx_key *from) {
    return (from[1].value - (double)from->value) / (from[1].time_s - from->time_s);
}

/* A lean past 500 percent steepens the tangent whatever the neighbours are. */
static double steepening(double lean_percent) {
    double excess = max_of(fabs(lean_percent) / 100 - 5, 0);
    return 40 * excess * excess;
}

/* The automatic tangent of a key between two others. A positive lean tilts it toward the chord after it. */
static double inner_slope(const fbx_key *key, double lean_percent) {
    const fbx_key *before = key - 1, *after = key + 1;
    if ((key->flags & KEY_CLAMPED) && (before->value == key->value || after->value == key->value))
        return 0;
    double span_s = after->time_s - before->time_s, slope = (after->value - (double)before->value) / span_s;
    double chord_in = chord_slope(before), chord_out = chord_slope(key);
    if (!(key->flags & KEY_TIME_INDEPENDENT)) {
        slope = (slope + mix(chord_in, chord_out, (key->time_s - before->time_s) / span_s)) / 2;
        double toward = (lean_percent > 0 ? chord_out : chord_in) - slope;
        slope += toward * fabs(lean_percent) / 100 +
                 copysign(steepening(lean_percent), fabs(toward) > 1e-5 ? toward : lean_percent);
    }
    if (!(key->flags & KEY_NO_OVERSHOOT))
        return slope;
    /* Neither handle may reach past its neighbour's value. */
    double sign = slope < 0 ? -1 : 1;
    double most_in = key->weight_in > 0 ? sign * chord_in / key->weight_in : 0;
    double most_out = key->weight_out > 0 ? sign * chord_out / key->weight_out : 0;
    return sign * min_of(fabs(slope), max_of(min_of(most_in, most_out), 0));
}

/* The same for a key with one neighbour. */
static double end_slope(const fbx_key *key, double chord, double lean_percent) {
    if ((key->flags & KEY_NO_OVERSHOOT) || ((key->flags & KEY_CLAMPED) && chord == 0))
        return 0;
    return key->flags & KEY_TIME_INDEPENDENT ? chord : chord + copysign(steepening(lean_percent), lean_percent);
}

static void set_automatic_slopes(fbx_key *key, bool has_before, bool has_after) {
    double lean_in = -key->slope_in, lean_out = key->slope_out;
    if (has_before && has_after) {
        key->slope_in = tame(inner_slope(key, lean_in));
        key->slope_out = lean_in == lean_out ? key->slope_in : tame(inner_slope(key, lean_out));
    } else {
        key->slope_in = key->slope_out = tame(has_before  ? end_slope(key, chord_slope(key - 1), lean_in)
                                              : has_after ? end_slope(key, chord_slope(key), lean_out)
                                                          : 0);
    }
}

/* Kochanek and Bartels's tangents. */
static void set_tcb_slopes(fbx_key *key, const float numbers[3], bool has_before, bool has_after) {
    double tension = numbers[0], continuity = numbers[1], bias = numbers[2];
    double share = (1 - tension) * (has_before && has_after ? 0.5 : 1);
    double before = has_before ? share * (1 + bias) * chord_slope(key - 1) : 0;
    double after = has_after ? share * (1 - bias) * chord_slope(key) : 0;
    key->slope_in = tame((1 - continuity) * before + (1 + continuity) * after);
    key->slope_out = tame((1 + continuity) * before + (1 - continuity) * after);
}

/* Sets the tangent out of a key and the one into the next, which the next key may then replace. */
static void set_tangents(fbx_curve *curve, size_t index, const key_attributes *attributes) {
    fbx_key *key = &curve->keys[index], spare, *next = index + 1 < curve->key_count ? key + 1 : &spare;
    bool has_before = index > 0 && key[-1].time_s < key->time_s,
         has_after = next != &spare && next->time_s > key->time_s;
    uint32_t flags = key->flags = attributes->flags;
    key->weight_out = next->weight_in = PLAIN_WEIGHT;
    if ((flags & FBX_KEY_CONSTANT) || !(flags & FBX_KEY_CUBIC)) {
        key->slope_out = next->slope_in = has_after && !(flags & FBX_KEY_CONSTANT) ? tame(chord_slope(key)) : 0;
        return;
    }
    if (flags & KEY_WEIGHTED_OUT)
        key->weight_out = WEIGHT_STEP * (float)(attributes->weights & UINT16_MAX);
    if (flags & KEY_TCB) {
        set_tcb_slopes(key, attributes->numbers, has_before, has_after);
        next->slope_in = 0;
        return;
    }
    if (flags & KEY_NEXT_WEIGHTED_IN)
        next->weight_in = WEIGHT_STEP * (float)(attributes->weights >> 16);
    key->slope_out = tame(attributes->numbers[0]);
    next->slope_in = tame(attributes->numbers[1]);
    if (!(flags & KEY_USER_TANGENT))
        set_automatic_slopes(key, has_before, has_after);
}

static fbx_extrapolation read_extrapolation(const fbx_document *document, const fbx_record *record) {
    const fbx_record *type = fbx_child(record, "Type");
    fbx_text word = fbx_string(type, 0);
    int64_t letter = word.size ? *word.bytes : fbx_integer(document, type, 0, CONSTANT);
    int64_t repetitions = fbx_integer(document, fbx_child(record, "Repetition"), 0, -1);
    bool repeats = (letter == REPEAT || letter == MIRROR || letter == ACCUMULATE) && repetitions != 0;
    return (fbx_extrapolation){(char)(repeats || letter == KEEP_SLOPE ? letter : CONSTANT),
                               repetitions < 0 || repetitions >= INT32_MAX ? INFINITY : (double)repetitions};
}

static bool departs(const fbx_key *from, float held) {
    double span_s = from[1].time_s - from->time_s, most = SAME_VALUE + 1e-6 * fabsf(held);
    return fabsf(from->value - held) > most || fabsf(from[1].value - held) > most ||
           (fabsf(from->slope_out) + fabsf(from[1].slope_in)) * span_s > 4 * most;
}

static void find_motion(fbx_curve *curve) {
    if (curve->spread == 0)
        return;
    const fbx_key *keys = curve->keys;
    size_t first = 0, last = curve->key_count - 1;
    while (first < last && !departs(&keys[first], keys->value))
        first++;
    while (last > first && !departs(&keys[last - 1], keys[curve->key_count - 1].value))
        last--;
    if (first < last)
        curve->moving = (fbx_span){keys[first].time_s, keys[last].time_s};
}

static snw_status fill_curve(fbx_scene *scene, fbx_object *object, fbx_array *arrays, snw_error *error) {
    fbx_document *document = &scene->document;
    const fbx_record *record = object->record;
    bool as_bits = document->is_ascii && document->version >= FBX_FIRST_VERSION_WITH_BITS;
    RETURN_IF_FAILED(fbx_read_integers(document, record, "KeyTime", &arrays[TIMES], error));
    RETURN_IF_FAILED(fbx_read_reals(document, record, "KeyValueFloat", &arrays[VALUES], error));
    RETURN_IF_FAILED(fbx_read_integers(document, record, "KeyAttrFlags", &arrays[FLAGS], error));
    RETURN_IF_FAILED(fbx_read_integers(document, record, "KeyAttrRefCount", &arrays[RUN_LENGTHS], error));
    bool has_cubic = false;
    for (size_t i = 0; i < arrays[FLAGS].count; i++)
        has_cubic |= (arrays[FLAGS].integers[i] & FBX_KEY_CUBIC) != 0;
    if (has_cubic)
        RETURN_IF_FAILED((as_bits ? fbx_read_integers : fbx_read_reals)(document, record, "KeyAttrDataFloat",
                                                                        &arrays[ATTRIBUTES], error));
    size_t count = arrays[TIMES].count;
    if (arrays[VALUES].count != count)
        return fbx_fail(document, record->name, error, "a curve has %lu times and %lu values", (unsigned long)count,
                        (unsigned long)arrays[VALUES].count);
    RETURN_IF_FAILED(fbx_spend(&scene->document.budget_bytes, (double)count * sizeof(fbx_key), "its keys", error));
    fbx_curve *curve = fbx_allocate(document, 1, sizeof *curve);
    fbx_key *keys = fbx_allocate(document, count, sizeof *keys);
    if (!curve || !keys)
        return error_no_memory(error, "its keys");
    *curve = (fbx_curve){keys,
                         count,
                         read_extrapolation(document, fbx_child(record, "Pre-Extrapolation")),
                         read_extrapolation(document, fbx_child(record, "Post-Extrapolation")),
                         0,
                         FBX_NO_SPAN};
    for (size_t i = 0; i < count; i++) {
        if (!(fabs(arrays[VALUES].reals[i]) < SOURCE_MAX_VALUE) ||
            (i && arrays[TIMES].integers[i] < arrays[TIMES].integers[i - 1]))
            return fbx_fail(document, record->name, error,
                            "key %lu of a curve is not finite, or is out of order in time", (unsigned long)i);
        keys[i].time_s = (double)arrays[TIMES].integers[i] / scene->ticks_per_s;
        keys[i].value = (float)arrays[VALUES].reals[i];
    }
    key_attributes attributes = attributes_at(arrays, 0, as_bits);
    int64_t left = 0;
    for (size_t i = 0, run = 0; i<count; i++, left -= left> 0) {
        for (; left <= 0 && run < arrays[RUN_LENGTHS].count; run++) {
            attributes = attributes_at(arrays, run, as_bits);
            left = arrays[RUN_LENGTHS].integers[run];
        }
        set_tangents(curve, i, &attributes);
        bool bends = i && (keys[i - 1].flags & FBX_KEY_CUBIC) && (keys[i].slope_in != 0 || keys[i - 1].slope_out != 0);
        curve->spread = max_of(curve->spread, bends ? INFINITY : fabs(keys[i].value - (double)keys->value));
    }
    find_motion(curve);
    object->curve = curve;
    return SNW_OK;
}

snw_status fbx_read_curve(fbx_scene *scene, fbx_object *object, snw_error *error) {
    if (object->curve)
        return SNW_OK;
    fbx_array arrays[ARRAY_COUNT] = {0};
    snw_error *cause = fbx_damage(scene);
    snw_status status = fill_curve(scene, object, arrays, cause);
    fbx_release_arrays(&scene->document, arrays, ARRAY_COUNT);
    RETURN_IF_FAILED(fbx_forgive(scene, status, cause, error));
    object->curve = object->curve ? object->curve : fbx_allocate(&scene->document, 1, sizeof *object->curve);
    return object->curve ? SNW_OK : error_no_memory(error, "its keys");
}

static double bezier(double start, double first_handle, double second_handle, double end, double t) {
    double s = 1 - t;
    return s * s * (s * start + 3 * t * first_handle) + t * t * (3 * s * second_handle + t * end);
}

/* Weighted tangents bend time as well: this finds the curve's parameter at a share of the time between two keys. */
static double bezier_parameter(double weight_out, double weight_in, double share) {
    double low = 0, high = 1;
    while (high - low > 1e-9) {
        double middle = (low + high) / 2;
        *(bezier(0, weight_out, 1 - weight_in, 1, middle) < share ? &low : &high) = middle;
    }
    return (low + high) / 2;
}

/* The last key that is not after the time, which must lie before the last key. */
static const fbx_key *find_key(const fbx_curve *curve, double time_s, size_t *cursor) {
    const fbx_key *keys = curve->keys;
    size_t low = 0, high = curve->key_count - 1;
    /* Frames are asked for in order, so the first probes go to the key that was found last, and the two after it. */
    for (size_t probe = *cursor; probe <= *cursor + 2 && probe < high; probe++)
        *(keys[probe].time_s <= time_s ? &low : &high) = probe;
    while (high - low > 1) {
        size_t probe = (low + high) / 2;
        *(keys[probe].time_s <= time_s ? &low : &high) = probe;
    }
    *cursor = low;
    return &keys[low];
}

static double interpolate(const fbx_curve *curve, double time_s, size_t *cursor) {
    const fbx_key *last = &curve->keys[curve->key_count - 1];
    if (!(time_s > curve->keys->time_s && time_s < last->time_s))
        return time_s >= last->time_s ? last->value : curve->keys->value;
    const fbx_key *key = find_key(curve, time_s, cursor), *next = key + 1;
    if (key->flags & FBX_KEY_CONSTANT) {
        double step_s = key->flags & KEY_HOLDS_NEXT ? key->time_s + SAME_TIME_S : next->time_s - SAME_TIME_S;
        return time_s < step_s ? key->value : next->value;
    }
    double span_s = next->time_s - key->time_s, t = (time_s - key->time_s) / span_s;
    if (!(key->flags & FBX_KEY_CUBIC))
        return mix(key->value, next->value, t);
    if (key->weight_out != PLAIN_WEIGHT || next->weight_in != PLAIN_WEIGHT)
        t = bezier_parameter(key->weight_out, next->weight_in, t);
    return bezier(key->value, key->value + span_s * key->weight_out * key->slope_out,
                  next->value - span_s * next->weight_in * next->slope_in, next->value, t);
}

double fbx_curve_value(const fbx_curve *curve, double time_s, size_t *cursor) {
    const fbx_key *first = curve->keys, *last = first + curve->key_count - 1;
    if (curve->spread == 0)
        return first->value;
    bool is_before = time_s < first->time_s;
    const fbx_extrapolation *side = is_before ? &curve->before : &curve->after;
    double span_s = last->time_s - first->time_s;
    if ((!is_before && time_s <= last->time_s) || side->type == CONSTANT || span_s <= 0)
        return interpolate(curve, time_s, cursor);
    double past_s = is_before ? first->time_s - time_s : time_s - last->time_s;
    if (side->type == KEEP_SLOPE)
        return is_before ? first->value - first->slope_out * past_s : last->value + last->slope_in * past_s;
    double cycles = min_of(floor((past_s + 1e-9) / span_s), side->repetitions - 1);
    double into_s = min_of(past_s - cycles * span_s, span_s);
    bool runs_back = side->type == MIRROR && fmod(cycles, 2) == 0;
    double value = interpolate(curve, runs_back == is_before ? first->time_s + into_s : last->time_s - into_s, cursor);
    double gain = side->type == ACCUMULATE ? (cycles + 1) * (last->value - (double)first->value) : 0;
    return is_before ? value - gain : value + gain;
}

double fbx_curve_overrun_s(const fbx_curve *curve, const fbx_extrapolation *side) {
    const fbx_key *first = curve->keys, *last = first + curve->key_count - 1;
    if (curve->spread == 0 || side->type == CONSTANT || last->time_s <= first->time_s)
        return 0;
    if (side->type == KEEP_SLOPE)
        return (side == &curve->before ? first->slope_out : last->slope_in) != 0 ? INFINITY : 0;
    return side->repetitions * (last->time_s - first->time_s);
}
