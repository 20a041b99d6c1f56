#include "godot.h"

#include <string.h>

enum { MOST_ARGUMENTS = 3 };

godot_interface godot;

static GDExtensionVariantFromTypeConstructorFunc wrappers[VARIANT_TYPE(VARIANT_MAX)];
static GDExtensionVariantGetInternalPtrFunc openers[VARIANT_TYPE(VARIANT_MAX)];

bool godot_load(GDExtensionInterfaceGetProcAddress find, GDExtensionClassLibraryPtr library) {
    godot.library = library;
#define X(type, name)                                                                                                  \
    godot.name = (GDExtensionInterface##type)(void (*)(void))find(#name);                                              \
    if (!godot.name)                                                                                                   \
        return false;
    GODOT_FUNCTIONS(X)
#undef X
#define X(name) godot.names.name = name_create(#name);
    GODOT_NAMES(X)
#undef X
    for (int type = VARIANT_TYPE(BOOL); type < VARIANT_TYPE(VARIANT_MAX); type++) {
        wrappers[type] = godot.get_variant_from_type_constructor(type);
        openers[type] = godot.variant_get_ptr_internal_getter(type);
    }
    return true;
}

void godot_unload(void) {
#define X(name) name_destroy(&godot.names.name);
    GODOT_NAMES(X)
#undef X
}

void godot_warn(const char *message) {
    godot.print_warning(message, "Sinew", "addons/sinew", 0, true);
}

string_name name_create(const char *text) {
    string_name name;
    godot.string_name_new_with_latin1_chars(&name, text, false);
    return name;
}

void name_destroy(string_name *name) {
    godot.variant_get_ptr_destructor(VARIANT_TYPE(STRING_NAME))(name);
}

variant variant_of(GDExtensionVariantType type, const void *value) {
    variant result;
    wrappers[type](&result, (void *)value);
    return result;
}

variant variant_empty(GDExtensionVariantType type) {
    variant result;
    GDExtensionCallError error;
    godot.variant_construct(type, &result, NULL, 0, &error);
    return result;
}

variant variant_copy(const variant *value) {
    variant result;
    godot.variant_new_copy(&result, value);
    return result;
}

variant variant_bool(bool value) {
    return variant_of(VARIANT_TYPE(BOOL), &(GDExtensionBool){value});
}

variant variant_int(int64_t value) {
    return variant_of(VARIANT_TYPE(INT), &value);
}

variant variant_float(double value) {
    return variant_of(VARIANT_TYPE(FLOAT), &value);
}

variant variant_text(const char *text) {
    variant result = variant_empty(VARIANT_TYPE(STRING));
    /* An empty string owns nothing, so it may be overwritten. */
    godot.string_new_with_utf8_chars(variant_inside(&result, VARIANT_TYPE(STRING)), text ? text : "");
    return result;
}

variant variant_vec3(snw_vec3 value) {
    return variant_of(VARIANT_TYPE(VECTOR3), (float[]){(float)value.x, (float)value.y, (float)value.z});
}

variant variant_quat(snw_quat value) {
    return variant_of(VARIANT_TYPE(QUATERNION),
                      (float[]){(float)value.x, (float)value.y, (float)value.z, (float)value.w});
}

variant variant_pose(snw_pose value) {
    return variant_scaled_pose(value, snw_v3(1, 1, 1));
}

variant variant_scaled_pose(snw_pose value, snw_vec3 scale) {
    godot_transform transform = {.origin = {(float)value.position.x, (float)value.position.y, (float)value.position.z}};
    for (int column = 0; column < 3; column++) {
        snw_vec3 axis = snw_rotate(
            value.rotation, snw_v3(column == 0 ? scale.x : 0, column == 1 ? scale.y : 0, column == 2 ? scale.z : 0));
        transform.rows[0][column] = (float)axis.x;
        transform.rows[1][column] = (float)axis.y;
        transform.rows[2][column] = (float)axis.z;
    }
    return variant_of(VARIANT_TYPE(TRANSFORM3D), &transform);
}

variant variant_bytes(const void *bytes, size_t size) {
    variant result = variant_empty(VARIANT_TYPE(PACKED_BYTE_ARRAY));
    CALL(&result, resize, variant_int((int64_t)size));
    if (size && variant_count(&result) == size)
        memcpy(godot.packed_byte_array_operator_index(variant_inside(&result, VARIANT_TYPE(PACKED_BYTE_ARRAY)), 0),
               bytes, size);
    return result;
}

variant variant_physics_server(void) {
    GDExtensionObjectPtr server = godot.global_get_singleton(&godot.names.PhysicsServer3D);
    return variant_of(VARIANT_TYPE(OBJECT), &server);
}

variant variant_object(uint64_t instance_id) {
    GDExtensionObjectPtr object = godot.object_get_instance_from_id(instance_id);
    return object ? variant_of(VARIANT_TYPE(OBJECT), &object) : (variant){0};
}

bool variant_is(const variant *value, GDExtensionVariantType type) {
    return godot.variant_get_type(value) == type;
}

void *variant_inside(const variant *value, GDExtensionVariantType type) {
    return openers[type]((void *)value);
}

int64_t variant_to_int(const variant *value) {
    return variant_is(value, VARIANT_TYPE(INT)) ? *(int64_t *)variant_inside(value, VARIANT_TYPE(INT)) : 0;
}

double variant_to_float(const variant *value) {
    return variant_is(value, VARIANT_TYPE(FLOAT)) ? *(double *)variant_inside(value, VARIANT_TYPE(FLOAT))
                                                  : (double)variant_to_int(value);
}

snw_vec3 variant_to_vec3(const variant *value) {
    if (!variant_is(value, VARIANT_TYPE(VECTOR3)))
        return snw_v3(NAN, NAN, NAN);
    const float *parts = variant_inside(value, VARIANT_TYPE(VECTOR3));
    return snw_v3(parts[0], parts[1], parts[2]);
}

/* Of the four ways to find it, the one that divides by the largest number. */
static snw_quat rotation_of(snw_vec3 x, snw_vec3 y, snw_vec3 z) {
    if (x.x + y.y + z.z > 0)
        return snw_quat_normalize((snw_quat){y.z - z.y, z.x - x.z, x.y - y.x, 1 + x.x + y.y + z.z});
    if (x.x >= y.y && x.x >= z.z)
        return snw_quat_normalize((snw_quat){1 + x.x - y.y - z.z, x.y + y.x, x.z + z.x, y.z - z.y});
    if (y.y >= z.z)
        return snw_quat_normalize((snw_quat){x.y + y.x, 1 - x.x + y.y - z.z, y.z + z.y, z.x - x.z});
    return snw_quat_normalize((snw_quat){x.z + z.x, y.z + z.y, 1 - x.x - y.y + z.z, x.y - y.x});
}

/* Returns the volume that they span, which is negative for a mirrored basis. */
static double read_axes(const godot_transform *transform, snw_vec3 out_axes[3]) {
    for (int i = 0; i < 3; i++)
        out_axes[i] = snw_v3(transform->rows[0][i], transform->rows[1][i], transform->rows[2][i]);
    return snw_dot(snw_cross(out_axes[0], out_axes[1]), out_axes[2]);
}

snw_pose variant_to_pose(const variant *value) {
    if (!variant_is(value, VARIANT_TYPE(TRANSFORM3D)))
        return (snw_pose){0};
    const godot_transform *transform = variant_inside(value, VARIANT_TYPE(TRANSFORM3D));
    snw_pose pose = {{transform->origin[0], transform->origin[1], transform->origin[2]}, {0}};
    snw_vec3 axes[3];
    double volume = read_axes(transform, axes);
    if (!(fabs(volume) > 0 && isfinite(volume)))
        return pose;
    /* As in Godot, a mirrored basis has a scale that is negative along all three axes. */
    snw_vec3 x = snw_normalize_or(snw_scale(axes[0], copysign(1, volume)), snw_v3(1, 0, 0));
    snw_vec3 z = snw_normalize_or(snw_cross(axes[0], axes[1]), snw_v3(0, 0, 1));
    pose.rotation = rotation_of(x, snw_cross(z, x), z);
    return pose;
}

snw_vec3 variant_to_scale(const variant *value) {
    if (!variant_is(value, VARIANT_TYPE(TRANSFORM3D)))
        return snw_v3(1, 1, 1);
    snw_vec3 axes[3];
    double volume = read_axes(variant_inside(value, VARIANT_TYPE(TRANSFORM3D)), axes);
    return snw_scale(snw_v3(snw_length(axes[0]), snw_length(axes[1]), snw_length(axes[2])), copysign(1, volume));
}

snw_vec3 variant_transform(const variant *transform, snw_vec3 point) {
    if (!variant_is(transform, VARIANT_TYPE(TRANSFORM3D)))
        return snw_v3(NAN, NAN, NAN);
    const godot_transform *inside = variant_inside(transform, VARIANT_TYPE(TRANSFORM3D));
    double moved[3];
    for (int i = 0; i < 3; i++)
        moved[i] =
            snw_dot(snw_v3(inside->rows[i][0], inside->rows[i][1], inside->rows[i][2]), point) + inside->origin[i];
    return snw_v3(moved[0], moved[1], moved[2]);
}

size_t variant_count(const variant *collection) {
    variant count = variant_call(collection, &godot.names.size, NULL, 0);
    return (size_t)variant_to_int(&count);
}

variant variant_at(const variant *collection, size_t index) {
    variant item;
    GDExtensionBool is_valid, is_outside;
    godot.variant_get_indexed(collection, (GDExtensionInt)index, &item, &is_valid, &is_outside);
    return item;
}

void variant_append(variant *collection, variant item) {
    CALL(collection, append, item);
    godot.variant_destroy(&item);
}

variant variant_call(const variant *self, const string_name *method, const variant *arguments, size_t count) {
    GDExtensionConstVariantPtr pointers[MOST_ARGUMENTS] = {0};
    for (size_t i = 0; i < count; i++)
        pointers[i] = &arguments[i];
    variant result;
    GDExtensionCallError error;
    godot.variant_call((void *)self, method, pointers, (GDExtensionInt)count, &result, &error);
    return result;
}
