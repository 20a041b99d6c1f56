/* The part of Godot's C interface that the extension uses, and Variants as plain values. */
#ifndef SINEW_GODOT_H
#define SINEW_GODOT_H

#include "sinew/math.h"

#include <gdextension_interface.h>

#define GODOT_FUNCTIONS(X)                                                                                             \
    X(ClassdbConstructObject2, classdb_construct_object2)                                                              \
    X(ClassdbRegisterExtensionClass5, classdb_register_extension_class5)                                               \
    X(ClassdbRegisterExtensionClassIntegerConstant, classdb_register_extension_class_integer_constant)                 \
    X(ClassdbRegisterExtensionClassMethod, classdb_register_extension_class_method)                                    \
    X(ClassdbUnregisterExtensionClass, classdb_unregister_extension_class)                                             \
    X(DictionaryOperatorIndex, dictionary_operator_index)                                                              \
    X(GetVariantFromTypeConstructor, get_variant_from_type_constructor)                                                \
    X(GetVariantGetInternalPtrFunc, variant_get_ptr_internal_getter)                                                   \
    X(GlobalGetSingleton, global_get_singleton)                                                                        \
    X(ObjectGetInstanceBinding, object_get_instance_binding)                                                           \
    X(ObjectGetInstanceFromId, object_get_instance_from_id)                                                            \
    X(ObjectSetInstance, object_set_instance)                                                                          \
    X(ObjectSetInstanceBinding, object_set_instance_binding)                                                           \
    X(PackedByteArrayOperatorIndex, packed_byte_array_operator_index)                                                  \
    X(PackedByteArrayOperatorIndexConst, packed_byte_array_operator_index_const)                                       \
    X(PrintError, print_error)                                                                                         \
    X(PrintWarning, print_warning)                                                                                     \
    X(StringNameNewWithLatin1Chars, string_name_new_with_latin1_chars)                                                 \
    X(StringNewWithUtf8Chars, string_new_with_utf8_chars)                                                              \
    X(StringToUtf8Chars, string_to_utf8_chars)                                                                         \
    X(VariantBooleanize, variant_booleanize)                                                                           \
    X(VariantCall, variant_call)                                                                                       \
    X(VariantConstruct, variant_construct)                                                                             \
    X(VariantDestroy, variant_destroy)                                                                                 \
    X(VariantGetIndexed, variant_get_indexed)                                                                          \
    X(VariantGetKeyed, variant_get_keyed)                                                                              \
    X(VariantGetObjectInstanceId, variant_get_object_instance_id)                                                      \
    X(VariantGetPtrDestructor, variant_get_ptr_destructor)                                                             \
    X(VariantGetType, variant_get_type)                                                                                \
    X(VariantNewCopy, variant_new_copy)

/* Godot's own names. */
#define GODOT_NAMES(X)                                                                                                 \
    X(PhysicsServer3D)                                                                                                 \
    X(RefCounted)                                                                                                      \
    X(SinewHandle)                                                                                                     \
    X(SinewNative)                                                                                                     \
    X(append)                                                                                                          \
    X(body_get_state)                                                                                                  \
    X(body_is_omitting_force_integration)                                                                              \
    X(body_set_omit_force_integration)                                                                                 \
    X(body_set_state)                                                                                                  \
    X(duplicate)                                                                                                       \
    X(force_update_transform)                                                                                          \
    X(get_bone_global_pose)                                                                                            \
    X(get_bone_pose_scale)                                                                                             \
    X(notification)                                                                                                    \
    X(resize)                                                                                                          \
    X(set_bone_pose_position)                                                                                          \
    X(set_bone_pose_rotation)                                                                                          \
    X(set_bone_pose_scale)                                                                                             \
    X(set_global_transform)                                                                                            \
    X(set_ignore_transform_notification)                                                                               \
    X(size)

#define VARIANT_TYPE(name) GDEXTENSION_VARIANT_TYPE_##name

/* The sizes are those of Godot's usual build, in single precision. All zero is null. */
typedef struct variant {
    uint64_t opaque[3];
} variant;
typedef struct string_name {
    void *opaque;
} string_name;
typedef struct godot_transform {
    float rows[3][3], origin[3];
} godot_transform;

typedef struct godot_interface {
#define X(type, name) GDExtensionInterface##type name;
    GODOT_FUNCTIONS(X)
#undef X
    struct {
#define X(name) string_name name;
        GODOT_NAMES(X)
#undef X
    } names;
    GDExtensionClassLibraryPtr library;
} godot_interface;

extern godot_interface godot;

/* False where this Godot lacks a function. */
bool godot_load(GDExtensionInterfaceGetProcAddress find, GDExtensionClassLibraryPtr library);
void godot_unload(void);
void godot_warn(const char *message);
string_name name_create(const char *text);
void name_destroy(string_name *name);

/* Numbers, vectors and RIDs own nothing. Every other Variant that a function returns must be destroyed. */
variant variant_of(GDExtensionVariantType type, const void *value);
variant variant_empty(GDExtensionVariantType type);
variant variant_copy(const variant *value);
variant variant_bool(bool value);
variant variant_int(int64_t value);
variant variant_float(double value);
variant variant_text(const char *text);
variant variant_vec3(snw_vec3 value);
variant variant_quat(snw_quat value);
variant variant_pose(snw_pose value);
variant variant_scaled_pose(snw_pose value, snw_vec3 scale);
variant variant_bytes(const void *bytes, size_t size);
variant variant_physics_server(void);
/* Null where that object has been freed. */
variant variant_object(uint64_t instance_id);

bool variant_is(const variant *value, GDExtensionVariantType type);
/* The value inside, which must be of this type. */
void *variant_inside(const variant *value, GDExtensionVariantType type);
int64_t variant_to_int(const variant *value);
double variant_to_float(const variant *value);
snw_vec3 variant_to_vec3(const variant *value);
/* Without its scale. A basis with no volume gives a quaternion of zero. */
snw_pose variant_to_pose(const variant *value);
snw_vec3 variant_to_scale(const variant *value);
/* The point, through a Transform3D with its scale. */
snw_vec3 variant_transform(const variant *transform, snw_vec3 point);

size_t variant_count(const variant *collection);
variant variant_at(const variant *collection, size_t index);
/* Takes the item over. */
void variant_append(variant *collection, variant item);

variant variant_call(const variant *self, const string_name *method, const variant *arguments, size_t count);
#define CALL(self, method, ...)                                                                                        \
    variant_call(self, &godot.names.method, (const variant[]){__VA_ARGS__},                                            \
                 sizeof((const variant[]){__VA_ARGS__}) / sizeof(variant))

#endif
