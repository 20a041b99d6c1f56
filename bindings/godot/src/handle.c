/* SinewHandle: a counted reference to something of the library's, which keeps alive what that was made from. */
#include "call.h"

#include <stdlib.h>

enum { NOTIFICATION_POSTINITIALIZE = 0 };

typedef struct handle {
    const c_type *type;
    void *pointer;
    bool is_owned;
    variant kept;
} handle;

static GDExtensionObjectPtr create_object(const handle *content) {
    static const GDExtensionInstanceBindingCallbacks no_callbacks;
    handle *self = malloc(sizeof *self);
    if (!self)
        return NULL;
    *self = *content;
    GDExtensionObjectPtr object = godot.classdb_construct_object2(&godot.names.RefCounted);
    godot.object_set_instance(object, &godot.names.SinewHandle, self);
    godot.object_set_instance_binding(object, godot.library, self, &no_callbacks);
    return object;
}

static void release(handle *self) {
    if (self->is_owned)
        self->type->destroy(self->pointer);
    godot.variant_destroy(&self->kept);
}

static void free_instance(void *class_data, GDExtensionClassInstancePtr self) {
    (void)class_data;
    release(self);
    free(self);
}

void handle_register(void) {
    GDExtensionClassCreationInfo5 info = {.is_abstract = true, .is_exposed = true, .free_instance_func = free_instance};
    godot.classdb_register_extension_class5(godot.library, &godot.names.SinewHandle, &godot.names.RefCounted, &info);
}

variant handle_create(const c_type *type, void *pointer, bool is_owned, variant kept) {
    handle content = {type, pointer, is_owned, kept};
    GDExtensionObjectPtr object = create_object(&content);
    if (!object) {
        release(&content);
        return (variant){0};
    }
    variant result = variant_of(VARIANT_TYPE(OBJECT), (const void *)&object);
    CALL(&result, notification, variant_int(NOTIFICATION_POSTINITIALIZE));
    return result;
}

void *handle_open(const variant *value, const c_type *type) {
    if (!variant_is(value, VARIANT_TYPE(OBJECT)))
        return NULL;
    GDExtensionObjectPtr object = godot.object_get_instance_from_id(godot.variant_get_object_instance_id(value));
    const handle *self = object ? godot.object_get_instance_binding(object, godot.library, NULL) : NULL;
    return self && self->type == type ? self->pointer : NULL;
}
