/* What the parts of the scene reader share. */
#ifndef SINEW_IO_SCENE_READER_H
#define SINEW_IO_SCENE_READER_H

#include "base/geometry.h"
#include "base/progress.h"
#include "io/json_file.h"
#include "sinew/io.h"
#include "sinew/scene_file.h"

/* A scene is made of many small blocks, which are all freed together. */
typedef struct scene_block {
    void *memory;
    void (*destroy)(void *memory); /* NULL for plain memory */
} scene_block;

struct snw_scene_file {
    snw_scene_def def;
    snw_allocator allocator;
    json_t *document; /* holds the names */
    scene_block *blocks;
    const char **references;
    size_t block_count, block_capacity, reference_count, reference_capacity;
    struct scene_view *_Atomic views; /* for programs whose defs are smaller than ours */
};

/* scene_view.c */
void scene_free_views(snw_scene_file *file);
/* A copy of the def in which every def is cut to these sizes, none of them over ours. It is owned by the file. */
const snw_scene_def *scene_cut_to(const snw_scene_file *file, snw_scene_sizes sizes);

typedef struct scene_reader {
    snw_scene_file *file;
    const char *path;
    snw_log log;
    snw_input_def input;
    progress meter;
    json_t *names; /* those taken so far */
    snw_error *error;
} scene_reader;

/* Takes ownership, also on failure. */
snw_status scene_keep(scene_reader *reader, void *memory, void (*destroy)(void *memory));
/* Zeroed, and owned by the scene. `out_pointer` is the address of any pointer. */
snw_status scene_allocate(scene_reader *reader, size_t count, size_t item_size, void *out_pointer);
/* The array under `key`, which may be absent, and room for as many items. */
snw_status scene_read_list(scene_reader *reader, const json_place *list, size_t item_size, void *out_items,
                           size_t *out_count);
/* The file that a member names, as seen from the scene's folder; owned by the scene. NULL where it is absent. */
snw_status scene_read_path(scene_reader *reader, const json_place *object, const char *key, const char **out_path);
/* Lists a file that the scene refers to. The path is copied. */
snw_status scene_add_reference(scene_reader *reader, const char *path);
/* "position" and "rotation". */
snw_status scene_read_pose(scene_reader *reader, const json_place *object, snw_pose *pose);
/* "metres_per_unit" and "up". */
snw_status scene_read_source(scene_reader *reader, const json_place *object, double *metres_per_unit, bool *z_up);
snw_status scene_read_integer(scene_reader *reader, const json_place *object, const char *key, uint32_t most,
                              uint32_t *out);
snw_status scene_read_colour(scene_reader *reader, const json_place *object, uint32_t *out);
/* In degrees, to radians. */
snw_status scene_read_angle(scene_reader *reader, const json_place *object, const char *key, double least_deg,
                            double most_deg, double *out_rad);
/* Puts the place before the error of a file that it refers to. */
snw_status scene_blame(scene_reader *reader, const json_place *place, snw_status status);

typedef struct scene_number {
    const char *key;
    double least, most, *value;
} scene_number;

snw_status scene_read_numbers(scene_reader *reader, const json_place *object, const scene_number *numbers,
                              size_t count);
/* Arrays of [x, y, z]. */
snw_status scene_read_points(scene_reader *reader, const json_place *list, const snw_vec3 **out_points,
                             size_t *out_count);

/* scene_objects.c */
#define SURFACE_KEYS                                                                                                   \
    "mass", "friction", "restitution", "linear_damping", "angular_damping", "impact_threshold", "grabbable", "colour", \
        "gravity_scale", "layer", "collides_with"
/* "layer" and "collides_with". */
snw_status scene_read_layers(scene_reader *reader, const json_place *object, snw_body_def *def);
snw_status scene_read_surface(scene_reader *reader, const json_place *object, snw_body_def *def);
/* An array of layers, as a bit for each. */
snw_status scene_read_layer_list(scene_reader *reader, const json_place *object, const char *key, uint32_t *out_bits);
snw_status scene_read_object(scene_reader *reader, const json_place *object, void *body_def);
snw_status scene_read_water(scene_reader *reader, const json_place *object, void *water_def);

/* scene_joints.c. Bodies are named among the ragdoll's; or, where that is NULL, among the scene's objects. */
snw_status scene_read_body_index(scene_reader *reader, const json_place *object, const char *key,
                                 const snw_ragdoll_def *ragdoll, int32_t *out_index);
snw_status scene_read_joint(scene_reader *reader, const json_place *object, const snw_ragdoll_def *ragdoll,
                            snw_joint_def *joint);
snw_status scene_read_own_joint(scene_reader *reader, const json_place *object, void *joint_def);

/* scene_mechanisms.c */
snw_status scene_read_mechanism(scene_reader *reader, const json_place *object, void *mechanism_def);

/* scene_characters.c */
snw_status scene_read_ragdoll(scene_reader *reader, const json_place *object, void *ragdoll_def);
snw_status scene_read_walker(scene_reader *reader, const json_place *object, void *walker_def);

/* scene_player.c */
#define ITEM_KEYS "grips", "grips_only", "hand_strength"
/* After the objects. */
snw_status scene_read_items(scene_reader *reader, const json_place *root);
snw_status scene_read_player(scene_reader *reader, const json_place *root);

/* scene_gltf.c */
typedef struct level_mesh {
    const char *name;     /* its node's */
    snw_shape_def shape;  /* in the file's space */
    snw_object_path path; /* with no poses where it stands still */
} level_mesh;

/* One for each node that has a mesh; owned by the scene. Only a level that is the whole scene gets paths. */
snw_status scene_read_gltf(scene_reader *reader, const char *path, level_mesh **out_meshes, size_t *out_count);

#endif
