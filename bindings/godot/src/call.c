#include "call.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct block {
    struct block *next;
    max_align_t items[];
};

_Thread_local snw_error last_error;

void call_run(const script_function *function, const variant *const *arguments, size_t count, variant *result) {
    script_call call = {.name = function->name, .arguments = arguments, .count = count, .result = result};
    call.handles = variant_empty(VARIANT_TYPE(ARRAY));
    function->run(&call);
    godot.variant_destroy(&call.handles);
    for (struct block *next; call.scratch; call.scratch = next) {
        next = call.scratch->next;
        free(call.scratch);
    }
}

void call_refuse(script_call *call, const char *what, const char *fault) {
    if (call->is_refused)
        return;
    call->is_refused = true;
    snprintf(last_error.message, sizeof last_error.message, "SinewNative.%s: %s %s", call->name, what, fault);
    godot.print_error(last_error.message, call->name, "addons/sinew", 0, true);
}

void *call_allocate(script_call *call, size_t count, size_t size) {
    struct block *block = count < SIZE_MAX / 2 / size ? calloc(1, sizeof *block + count * size) : NULL;
    if (!block) {
        call_refuse(call, "there is", "not enough memory");
        return NULL;
    }
    block->next = call->scratch;
    call->scratch = block;
    return block->items;
}

const variant *call_next(script_call *call) {
    static const variant null;
    if (call->next < call->count)
        return call->arguments[call->next++];
    call_refuse(call, "an argument", "is missing");
    return &null;
}

static void write_log(void *context, snw_log_level level, const char *message) {
    (void)context;
    if (level == SNW_LOG_WARNING)
        godot_warn(message);
}

static bool read_value(script_call *call, const c_type *type, const variant *value, void *out);

static bool read_struct(script_call *call, const c_type *type, const variant *value, char *out) {
    if (type->init)
        type->init(out, type->size);
    size_t found = 0;
    for (const c_field *field = type->fields; field < type->fields + type->field_count; field++) {
        variant item;
        GDExtensionBool is_there;
        godot.variant_get_keyed(value, &field->key, &item, &is_there);
        found += is_there;
        if (field->type->kind == TYPE_LOG)
            *(snw_log *)(out + field->offset) = (snw_log){write_log, NULL};
        else if (is_there && !read_value(call, field->type, &item, out + field->offset))
            call_refuse(call, field->name, "has the wrong type");
        godot.variant_destroy(&item);
    }
    if (found != variant_count(value))
        call_refuse(call, type->name, "was given a field that it does not have");
    return true;
}

static bool read_items(script_call *call, const c_type *type, const variant *list, size_t count, char *out) {
    bool is_read = out && variant_count(list) == count;
    for (size_t i = 0; is_read && i < count; i++) {
        variant item = variant_at(list, i);
        is_read = read_value(call, type, &item, out + i * type->size);
        godot.variant_destroy(&item);
    }
    return is_read;
}

static const void *bytes_in(const variant *value) {
    return godot.packed_byte_array_operator_index_const(variant_inside(value, VARIANT_TYPE(PACKED_BYTE_ARRAY)), 0);
}

/* Bytes are borrowed from the caller's array, as they are. */
static bool read_pointer(script_call *call, const c_type *item, const variant *value, const void **out) {
    GDExtensionVariantType given = godot.variant_get_type(value);
    size_t count = given >= VARIANT_TYPE(ARRAY) ? variant_count(value) : given != VARIANT_TYPE(NIL);
    *out = NULL;
    if (count == 0)
        return true;
    if (given == VARIANT_TYPE(PACKED_BYTE_ARRAY)) {
        *out = bytes_in(value);
        return count % item->size == 0;
    }
    void *items = call_allocate(call, count, item->size);
    *out = items;
    return given >= VARIANT_TYPE(ARRAY) ? read_items(call, item, value, count, items)
                                        : items && read_value(call, item, value, items);
}

static bool read_text(script_call *call, const variant *value, char **out) {
    if (!variant_is(value, VARIANT_TYPE(STRING)))
        return false;
    const void *string = variant_inside(value, VARIANT_TYPE(STRING));
    GDExtensionInt length = godot.string_to_utf8_chars(string, NULL, 0);
    *out = call_allocate(call, (size_t)length + 1, 1);
    if (*out)
        godot.string_to_utf8_chars(string, *out, length);
    return *out;
}

static bool read_value(script_call *call, const c_type *type, const variant *value, void *out) {
    bool is_int = variant_is(value, VARIANT_TYPE(INT));
    uint64_t bits = is_int ? (uint64_t)variant_to_int(value) : 0;
    switch (type->kind) {
    case TYPE_BOOL:
        *(bool *)out = godot.variant_booleanize(value);
        return true;
    case TYPE_INT32:
    case TYPE_UINT32:
        *(uint32_t *)out = (uint32_t)bits;
        return is_int;
    case TYPE_UINT64:
        *(uint64_t *)out = bits;
        return is_int;
    case TYPE_ID:
        memcpy(out, (uint32_t[]){(uint32_t)bits, (uint32_t)(bits >> 32)}, type->size);
        return is_int;
    case TYPE_DOUBLE:
        *(double *)out = variant_to_float(value);
        return is_int || variant_is(value, VARIANT_TYPE(FLOAT));
    case TYPE_VEC3:
        *(snw_vec3 *)out = variant_to_vec3(value);
        return variant_is(value, VARIANT_TYPE(VECTOR3));
    case TYPE_POSE:
        *(snw_pose *)out = variant_to_pose(value);
        return variant_is(value, VARIANT_TYPE(TRANSFORM3D));
    case TYPE_TEXT:
        return read_text(call, value, out);
    case TYPE_BYTES:
        return variant_is(value, VARIANT_TYPE(PACKED_BYTE_ARRAY)) && variant_count(value) == type->size &&
               memcpy(out, bytes_in(value), type->size);
    case TYPE_STRUCT:
        return variant_is(value, VARIANT_TYPE(DICTIONARY)) && read_struct(call, type, value, out);
    case TYPE_ARRAY:
        return read_items(call, type->item, value, type->size / type->item->size, out);
    case TYPE_POINTER:
        return read_pointer(call, type->item, value, out);
    case TYPE_HANDLE:
        *(void **)out = handle_open(value, type);
        variant_append(&call->handles, variant_copy(value));
        return *(void **)out;
    default:
        return false;
    }
}

void call_read(script_call *call, const c_type *type, void *out) {
    if (!read_value(call, type, call_next(call), out))
        call_refuse(call, "an argument is no", type->name);
}

void *call_read_handle(script_call *call, const c_type *type) {
    void *pointer = NULL;
    call_read(call, type, (void *)&pointer);
    return pointer;
}

static variant write_value(const script_call *call, const c_type *type, const void *value);

static variant write_handle(const script_call *call, const c_type *type, const void *value, bool is_owned) {
    void *pointer = *(void *const *)value;
    if (!pointer)
        return (variant){0};
    return handle_create(type, pointer, is_owned, variant_call(&call->handles, &godot.names.duplicate, NULL, 0));
}

static variant write_items(const script_call *call, const c_type *type, const char *items, size_t count) {
    variant list = variant_empty(VARIANT_TYPE(ARRAY));
    for (size_t i = 0; items && i < count; i++)
        variant_append(&list, write_value(call, type, items + i * type->size));
    return list;
}

/* Most of a large struct's cost is in making its Dictionary. */
static bool is_wanted(const script_call *call, const c_field *field) {
    if (call->next == call->count)
        return true;
    variant item;
    GDExtensionBool is_there;
    godot.variant_get_keyed(call->arguments[call->next], &field->key, &item, &is_there);
    godot.variant_destroy(&item);
    return is_there;
}

static variant write_struct(const script_call *call, const c_type *type, const char *value) {
    variant result = variant_empty(VARIANT_TYPE(DICTIONARY));
    void *dictionary = variant_inside(&result, VARIANT_TYPE(DICTIONARY));
    for (const c_field *field = type->fields; value && field < type->fields + type->field_count; field++) {
        if (!is_wanted(call, field))
            continue;
        const char *item = value + field->offset;
        /* A new entry is null, so it may be overwritten. */
        variant *entry = godot.dictionary_operator_index(dictionary, &field->key);
        if (field->count)
            *entry = write_items(call, field->type->item, *(const char *const *)item, field->count(value));
        else if (type->lends_handles && field->type->kind == TYPE_HANDLE)
            *entry = write_handle(call, field->type, item, false);
        else
            *entry = write_value(call, field->type, item);
    }
    return result;
}

static variant write_value(const script_call *call, const c_type *type, const void *value) {
    switch (type->kind) {
    case TYPE_BOOL:
        return variant_bool(*(const bool *)value);
    case TYPE_INT32:
        return variant_int(*(const int32_t *)value);
    case TYPE_UINT32:
        return variant_int(*(const uint32_t *)value);
    case TYPE_UINT64:
        return variant_int(*(const int64_t *)value);
    case TYPE_ID:
        return variant_int((int64_t)(((const uint32_t *)value)[0] | (uint64_t)((const uint32_t *)value)[1] << 32));
    case TYPE_DOUBLE:
        return variant_float(*(const double *)value);
    case TYPE_VEC3:
        return variant_vec3(*(const snw_vec3 *)value);
    case TYPE_QUAT:
        return variant_quat(*(const snw_quat *)value);
    case TYPE_POSE:
        return variant_pose(*(const snw_pose *)value);
    case TYPE_TEXT:
        return variant_text(*(const char *const *)value);
    case TYPE_CHARS:
        return variant_text(value);
    case TYPE_BYTES:
        return variant_bytes(value, value ? type->size : 0);
    case TYPE_STRUCT:
        return write_struct(call, type, value);
    case TYPE_ARRAY:
        return write_items(call, type->item, value, type->size / type->item->size);
    default:
        return (variant){0};
    }
}

static variant write_result(const script_call *call, const c_type *type, const void *value) {
    return type->kind == TYPE_HANDLE ? write_handle(call, type, value, true) : write_value(call, type, value);
}

void call_give(script_call *call, const c_type *type, const void *value) {
    *call->result = write_result(call, type, value);
}

void call_give_part(script_call *call, const c_type *type, const void *value) {
    variant part = write_result(call, type, value);
    variant_append(&call->handles, variant_copy(&part));
    variant_append(call->result, part);
}

void call_give_list(script_call *call, const c_type *item, const void *items, size_t count) {
    *call->result = write_items(call, item, items, count);
}
