/* glTF accessors, of any component type, as doubles. */
#include "base/memory.h"
#include "io/gltf/gltf.h"

#include <string.h>

typedef struct layout {
    int type;
    bool normalized;
    size_t count, width;
} layout;

static size_t component_bytes(int type) {
    if (type == GLTF_UNSIGNED_INT || type == GLTF_FLOAT)
        return 4;
    return type < GLTF_BYTE || type > GLTF_UNSIGNED_SHORT ? 0 : type < GLTF_SHORT ? 1 : 2;
}

static double read_component(const uint8_t *at, const layout *shape) {
    if (shape->type == GLTF_FLOAT) {
        float value;
        memcpy(&value, at, sizeof value);
        return value;
    }
    if (shape->type == GLTF_UNSIGNED_INT)
        return read_little_u32(at);
    bool wide = shape->type >= GLTF_SHORT, has_sign = shape->type == GLTF_BYTE || shape->type == GLTF_SHORT;
    int range = wide ? 1 << 16 : 1 << 8, value = wide ? at[0] | at[1] << 8 : at[0];
    int largest = (has_sign ? range / 2 : range) - 1;
    value -= value > largest ? range : 0;
    return shape->normalized ? max_of((double)value / largest, -1) : value;
}

static snw_status read_size(const json_place *object, const char *key, size_t *out, snw_error *error) {
    double number = (double)*out;
    RETURN_IF_FAILED(json_read_number(object, key, 0, (double)FILE_MAX_BYTES, &number, error));
    *out = (size_t)number;
    return SNW_OK;
}

/* Finds the elements that `holder`, with its bufferView and byteOffset, points at. */
static snw_status locate(const source *file, const json_place *holder, const layout *shape, const uint8_t **out_bytes,
                         size_t *out_stride, snw_error *error) {
    const gltf_document *document = file->document;
    json_place reference = json_member(holder, "bufferView");
    gltf_item view, buffer;
    RETURN_IF_FAILED(gltf_follow(document, &reference, "bufferViews", &view, error));
    reference = json_member(&view.place, "buffer");
    RETURN_IF_FAILED(gltf_follow(document, &reference, "buffers", &buffer, error));
    const gltf_bytes *data = &document->buffers[buffer.place.index];
    if (!data->bytes) {
        json_fail(&view.place, error, "it is compressed with meshopt, which is not read: export without compression");
        return error ? error->status = SNW_UNSUPPORTED : SNW_UNSUPPORTED;
    }
    size_t element = shape->width * component_bytes(shape->type), view_offset = 0, view_length = 0, offset = 0,
           stride = 0;
    RETURN_IF_FAILED(read_size(&view.place, "byteOffset", &view_offset, error));
    RETURN_IF_FAILED(read_size(&view.place, "byteLength", &view_length, error));
    RETURN_IF_FAILED(read_size(&view.place, "byteStride", &stride, error));
    RETURN_IF_FAILED(read_size(holder, "byteOffset", &offset, error));
    stride = stride ? stride : element;
    if (view_offset + view_length > data->size)
        return json_fail(&view.place, error, "it ends at byte %zu of a buffer of %zu", view_offset + view_length,
                         data->size);
    if (!element || offset + (shape->count - 1) * stride + element > view_length)
        return json_fail(holder, error, "its %zu elements do not fit its buffer view of %zu bytes", shape->count,
                         view_length);
    *out_bytes = data->bytes + view_offset + offset;
    *out_stride = stride;
    return SNW_OK;
}

static void read_element(const uint8_t *at, const layout *shape, double *out) {
    for (size_t k = 0; k < shape->width; k++)
        out[k] = read_component(at + k * component_bytes(shape->type), shape);
}

static snw_status apply_sparse(const source *file, const json_place *sparse, layout shape, gltf_values *out,
                               snw_error *error) {
    json_place indices = json_member(sparse, "indices"), values = json_member(sparse, "values");
    size_t type = 0, index_stride, value_stride;
    RETURN_IF_FAILED(read_size(sparse, "count", &shape.count, error));
    RETURN_IF_FAILED(read_size(&indices, "componentType", &type, error));
    if (!shape.count)
        return SNW_OK;
    layout index_shape = {(int)(type & UINT16_MAX), false, shape.count, 1};
    const uint8_t *index_bytes, *value_bytes;
    RETURN_IF_FAILED(locate(file, &indices, &index_shape, &index_bytes, &index_stride, error));
    RETURN_IF_FAILED(locate(file, &values, &shape, &value_bytes, &value_stride, error));
    for (size_t i = 0; i < shape.count; i++) {
        double index = read_component(index_bytes + i * index_stride, &index_shape);
        if (!(index >= 0 && index < (double)out->count))
            return json_fail(&indices, error, "index %zu lies outside the accessor", i);
        read_element(value_bytes + i * value_stride, &shape, out->values + (size_t)index * shape.width);
    }
    return SNW_OK;
}

static snw_status read_layout(const json_place *accessor, layout *shape, snw_error *error) {
    static const char *const kinds[] = {"SCALAR", "VEC2", "VEC3", "VEC4", "MAT4", NULL};
    static const size_t widths[] = {1, 2, 3, 4, 16};
    size_t type = 0;
    int kind = 0;
    RETURN_IF_FAILED(json_require(accessor, (const char *const[]){"componentType", "count", "type", NULL}, error));
    RETURN_IF_FAILED(read_size(accessor, "componentType", &type, error));
    RETURN_IF_FAILED(read_size(accessor, "count", &shape->count, error));
    RETURN_IF_FAILED(json_read_choice(accessor, "type", kinds, &kind, error));
    RETURN_IF_FAILED(json_read_bool(accessor, "normalized", &shape->normalized, error));
    shape->type = (int)(type & UINT16_MAX);
    shape->width = widths[kind];
    if (!component_bytes(shape->type) || !shape->count)
        return json_fail(accessor, error, "it has no elements, or an unknown componentType");
    return SNW_OK;
}

snw_status gltf_read_accessor(const source *file, const json_place *reference, size_t least_width, size_t most_width,
                              gltf_values *out, snw_error *error) {
    enum { MOST_ELEMENTS_WITHOUT_DATA = 1 << 20 };
    *out = (gltf_values){0};
    gltf_item accessor;
    layout shape = {0};
    RETURN_IF_FAILED(gltf_follow(file->document, reference, "accessors", &accessor, error));
    RETURN_IF_FAILED(read_layout(&accessor.place, &shape, error));
    if (shape.width < least_width || shape.width > most_width)
        return json_fail(reference, error, "its accessor has %zu components an element: expected %zu", shape.width,
                         least_width);
    const uint8_t *bytes = NULL;
    size_t stride = 0;
    if (json_member(&accessor.place, "bufferView").value || shape.count > MOST_ELEMENTS_WITHOUT_DATA)
        RETURN_IF_FAILED(locate(file, &accessor.place, &shape, &bytes, &stride, error));
    *out = (gltf_values){ALLOCATE(file->allocator, double, shape.count *shape.width), shape.count, shape.width};
    if (!out->values)
        return error_no_memory(error, "an accessor");
    for (size_t i = 0; bytes && i < shape.count; i++)
        read_element(bytes + i * stride, &shape, out->values + i * shape.width);
    json_place sparse = json_member(&accessor.place, "sparse");
    snw_status status = sparse.value ? apply_sparse(file, &sparse, shape, out, error) : SNW_OK;
    if (status != SNW_OK) {
        memory_release(file->allocator, out->values);
        *out = (gltf_values){0};
    }
    return status;
}
