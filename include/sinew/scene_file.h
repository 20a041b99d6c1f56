/* libsinew_io: scene files, and level geometry from glTF. docs/formats.md gives the format. */
#ifndef SINEW_SCENE_FILE_H
#define SINEW_SCENE_FILE_H

#include "sinew/scene.h"
#include "sinew/input.h"

#ifdef __cplusplus
extern "C" {
#endif

/* A scene def, and everything that it points at. */
typedef struct snw_scene_file snw_scene_file;

/* Reads scene JSON; or a glTF or GLB file, as one static object for each node that has a mesh. An error names the
 * object and the key; unknown keys are logged as warnings. `allocator` and `log` may be NULL. */
SNW_API snw_status snw_load_scene(const char *path, const snw_allocator *allocator, const snw_log *log,
                                  snw_scene_file **out_file, snw_error *error);
/* The same from memory, or through the program's own files. `def` may be NULL. */
SNW_API snw_status snw_load_scene_from(const char *path, const snw_input_def *def, snw_scene_file **out_file,
                                       snw_error *error);
/* Scene JSON from UTF-8 in memory. `name` stands for the path, in messages and for the files that it refers to. */
SNW_API snw_status snw_parse_scene(const char *name, const char *text, size_t size, const snw_allocator *allocator,
                                   const snw_log *log, snw_scene_file **out_file, snw_error *error);
/* Owned by the file. */
SNW_API const snw_scene_def *snw_get_scene_def(const snw_scene_file *file);

/* The sizes of a scene's defs, as the caller knows them. */
typedef struct snw_scene_sizes {
    uint32_t struct_size;
    uint32_t scene, body, shape, water, ragdoll, joint, walker;
    uint32_t item, grip, player_tuning, mechanism;
} snw_scene_sizes;

/* The same with no def larger than the caller's own, so that it can copy one, or index an array of them, under any
 * later library. Owned by the file. NULL where memory is out, or a size is that of no release up to the library's. */
SNW_API const snw_scene_def *snw_get_sized_scene_def(const snw_scene_file *file, const snw_scene_sizes *sizes);
static inline const snw_scene_def *snw_get_whole_scene_def(const snw_scene_file *file) {
    const snw_scene_sizes sizes = {sizeof sizes,          sizeof(snw_scene_def),     sizeof(snw_body_def),
                                   sizeof(snw_shape_def), sizeof(snw_water_def),     sizeof(snw_ragdoll_def),
                                   sizeof(snw_joint_def), sizeof(snw_walker_def),    sizeof(snw_item_def),
                                   sizeof(snw_grip_def),  sizeof(snw_player_tuning), sizeof(snw_mechanism_def)};
    return snw_get_sized_scene_def(file, &sizes);
}
#define snw_get_scene_def(...) snw_get_whole_scene_def(__VA_ARGS__)
/* The path of each file that the scene refers to, such as a level or a take; NULL past the last. Owned by the file. */
SNW_API const char *snw_get_scene_reference(const snw_scene_file *file, size_t index);
/* NULL is allowed. */
SNW_API void snw_destroy_scene_file(snw_scene_file *file);

#ifdef __cplusplus
}
#endif
#endif
