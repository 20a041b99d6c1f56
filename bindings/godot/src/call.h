/* A call from GDScript: its arguments as C values, and its result as a Variant.
 *
 * A struct is a Dictionary of the fields that differ from its defaults, an id an int, a pose a Transform3D, a body pose
 * a PackedByteArray, and an opaque pointer a SinewHandle. generate_godot.py writes the types from the API's
 * description. One more argument than the function takes is a Dictionary, whose keys are the only fields to give back.
 */
#ifndef SINEW_GODOT_CALL_H
#define SINEW_GODOT_CALL_H

#include "godot.h"

typedef enum type_kind {
    TYPE_BOOL,
    TYPE_INT32,
    TYPE_UINT32,
    TYPE_UINT64,
    TYPE_DOUBLE,
    TYPE_VEC3,
    TYPE_QUAT,
    TYPE_POSE,
    TYPE_ID,
    TYPE_TEXT,
    TYPE_CHARS,
    TYPE_BYTES,
    TYPE_STRUCT,
    TYPE_ARRAY,
    TYPE_POINTER,
    TYPE_HANDLE,
    TYPE_LOG,
} type_kind;

typedef struct c_field {
    const char *name;
    size_t offset;
    const struct c_type *type;
    size_t (*count)(const void *owner); /* of a pointer's items; one without this is not given back */
    variant key;                        /* made on loading */
} c_field;

typedef struct c_type {
    const char *name;
    type_kind kind;
    size_t size;
    const struct c_type *item; /* of an array or a pointer */
    c_field *fields;
    size_t field_count;
    bool lends_handles; /* those in the struct last as long as the call's own; otherwise they are not given back */
    void (*init)(void *value, size_t size);
    void (*destroy)(void *pointer); /* of a handle */
} c_type;

typedef struct script_call {
    const char *name;
    const variant *const *arguments;
    size_t count, next;
    variant *result;
    variant handles;       /* those among the arguments, which a new handle keeps alive */
    struct block *scratch; /* freed after the call */
    bool is_refused;       /* an argument was wrong, and the error has been printed */
} script_call;

typedef struct script_function {
    const char *name;
    void (*run)(script_call *call);
} script_function;

typedef struct script_constant {
    const char *name;
    int64_t value;
} script_constant;

/* Each list ends with a null. */
extern const script_function library_functions[], exchange_functions[], skeleton_functions[], mesh_functions[];
extern const script_constant library_constants[];
extern const c_type *const library_structs[];
extern const c_type type_snw_world, type_snw_rig, type_snw_body_pose, type_snw_body_id;

/* The cause of the last failure on this thread. */
extern _Thread_local snw_error last_error;

void call_run(const script_function *function, const variant *const *arguments, size_t count, variant *result);
void call_refuse(script_call *call, const char *what, const char *fault);
/* Zeroed. NULL refuses the call. */
void *call_allocate(script_call *call, size_t count, size_t size);
/* The next argument. */
const variant *call_next(script_call *call);
void call_read(script_call *call, const c_type *type, void *out);
void *call_read_handle(script_call *call, const c_type *type);
void call_give(script_call *call, const c_type *type, const void *value);
/* Adds to a result that is an Array. A handle keeps the earlier parts alive. */
void call_give_part(script_call *call, const c_type *type, const void *value);
void call_give_list(script_call *call, const c_type *item, const void *items, size_t count);

void handle_register(void);
/* It takes `kept` over. */
variant handle_create(const c_type *type, void *pointer, bool is_owned, variant kept);
/* NULL where the value is no handle of this type. */
void *handle_open(const variant *value, const c_type *type);

#endif
