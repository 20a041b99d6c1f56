/* The entry point. It registers SinewNative, whose static methods the add-on's scripts call. */
#include "call.h"

#ifdef _WIN32
#define EXPORTED __declspec(dllexport)
#else
#define EXPORTED __attribute__((visibility("default")))
#endif

enum { USAGE_NIL_IS_VARIANT = 1 << 17 };

static const char HELP[] =
    "<?xml version=\"1.0\" encoding=\"UTF-8\" ?><class name=\"SinewNative\" inherits=\"RefCounted\">"
    "<brief_description>Internal to the Sinew add-on.</brief_description><description>It may change in any release, "
    "and it trusts its caller. Start from [SinewPlayer] instead.</description></class>";

static GDExtensionInterfaceGetProcAddress find_function;

static void get_error(script_call *call) {
    *call->result = variant_text(last_error.message);
}

static const script_function own_functions[] = {{"get_error", get_error}, {0}};

static void run_method(void *function, GDExtensionClassInstancePtr self, const GDExtensionConstVariantPtr *arguments,
                       GDExtensionInt count, GDExtensionVariantPtr result, GDExtensionCallError *error) {
    (void)self;
    error->error = GDEXTENSION_CALL_OK;
    call_run(function, (const variant *const *)arguments, (size_t)count, result);
}

static void register_functions(const script_function *function) {
    string_name nothing = {0};
    GDExtensionPropertyInfo anything = {
        .name = &nothing, .class_name = &nothing, .hint_string = &nothing, .usage = USAGE_NIL_IS_VARIANT};
    for (; function->name; function++) {
        string_name name = name_create(function->name);
        GDExtensionClassMethodInfo info = {.name = &name,
                                           .method_userdata = (void *)function,
                                           .call_func = run_method,
                                           .method_flags = GDEXTENSION_METHOD_FLAG_NORMAL |
                                                           GDEXTENSION_METHOD_FLAG_STATIC |
                                                           GDEXTENSION_METHOD_FLAG_VARARG,
                                           .has_return_value = true,
                                           .return_value_info = &anything};
        godot.classdb_register_extension_class_method(godot.library, &godot.names.SinewNative, &info);
        name_destroy(&name);
    }
}

static void register_constants(void) {
    const string_name no_enum = {0};
    for (const script_constant *constant = library_constants; constant->name; constant++) {
        string_name name = name_create(constant->name);
        godot.classdb_register_extension_class_integer_constant(godot.library, &godot.names.SinewNative, &no_enum,
                                                                &name, constant->value, false);
        name_destroy(&name);
    }
}

static void make_key(c_field *field) {
    string_name name = name_create(field->name);
    field->key = variant_of(VARIANT_TYPE(STRING_NAME), &name);
    name_destroy(&name);
}

static void destroy_key(c_field *field) {
    godot.variant_destroy(&field->key);
}

static void visit_fields(void (*visit)(c_field *field)) {
    for (const c_type *const *type = library_structs; *type; type++)
        for (size_t i = 0; i < (*type)->field_count; i++)
            visit(&(*type)->fields[i]);
}

static void load_help(void) {
    GDExtensionsInterfaceEditorHelpLoadXmlFromUtf8Chars load =
        (GDExtensionsInterfaceEditorHelpLoadXmlFromUtf8Chars)(void (*)(void))find_function(
            "editor_help_load_xml_from_utf8_chars");
    if (load)
        load(HELP);
}

static void initialize(void *context, GDExtensionInitializationLevel level) {
    (void)context;
    if (level == GDEXTENSION_INITIALIZATION_EDITOR)
        load_help();
    if (level != GDEXTENSION_INITIALIZATION_SCENE)
        return;
    visit_fields(make_key);
    handle_register();
    GDExtensionClassCreationInfo5 info = {.is_abstract = true, .is_exposed = true};
    godot.classdb_register_extension_class5(godot.library, &godot.names.SinewNative, &godot.names.RefCounted, &info);
    register_functions(own_functions);
    register_functions(library_functions);
    register_functions(exchange_functions);
    register_functions(skeleton_functions);
    register_functions(mesh_functions);
    register_constants();
}

static void deinitialize(void *context, GDExtensionInitializationLevel level) {
    (void)context;
    if (level != GDEXTENSION_INITIALIZATION_SCENE)
        return;
    godot.classdb_unregister_extension_class(godot.library, &godot.names.SinewNative);
    godot.classdb_unregister_extension_class(godot.library, &godot.names.SinewHandle);
    visit_fields(destroy_key);
    godot_unload();
}

EXPORTED GDExtensionBool sinew_godot_init(GDExtensionInterfaceGetProcAddress find, GDExtensionClassLibraryPtr library,
                                          GDExtensionInitialization *out);

GDExtensionBool sinew_godot_init(GDExtensionInterfaceGetProcAddress find, GDExtensionClassLibraryPtr library,
                                 GDExtensionInitialization *out) {
    find_function = find;
    *out = (GDExtensionInitialization){GDEXTENSION_INITIALIZATION_SCENE, NULL, initialize, deinitialize};
    return godot_load(find, library);
}
