/* Scene files: the document as a whole, its memory, and the values that its parts share. */
#include "io/scene/scene_reader.h"

#include "base/memory.h"
#include "io/file.h"

#include <stdlib.h>
#include <string.h>

enum { SCENE_VERSION = 1 };

/* The trace's own columns. */
static const char *const RESERVED_NAMES[] = {"origin", "view", "eye", "chest", "pelvis", "left", "right"};

static void release_block(const snw_allocator *allocator, scene_block block) {
    if (block.destroy)
        block.destroy(block.memory);
    else
        memory_release(allocator, block.memory);
}

snw_status scene_keep(scene_reader *reader, void *memory, void (*destroy)(void *memory)) {
    snw_scene_file *file = reader->file;
    scene_block block = {memory, destroy};
    if (memory && RESERVE(&file->allocator, file->blocks, file->block_capacity, file->block_count + 1)) {
        file->blocks[file->block_count++] = block;
        return SNW_OK;
    }
    release_block(&file->allocator, block);
    return error_set(reader->error, SNW_NO_MEMORY, "%s: out of memory for the scene", reader->path);
}

snw_status scene_allocate(scene_reader *reader, size_t count, size_t item_size, void *out_pointer) {
    void *memory = memory_allocate(&reader->file->allocator, count, item_size);
    RETURN_IF_FAILED(scene_keep(reader, memory, NULL));
    memcpy(out_pointer, &memory, sizeof memory);
    return SNW_OK;
}

snw_status scene_read_list(scene_reader *reader, const json_place *list, size_t item_size, void *out_items,
                           size_t *out_count) {
    if (list->value && !json_is_null(list->value))
        RETURN_IF_FAILED(json_expect(list, JSON_ARRAY, reader->error));
    *out_count = json_array_size(list->value);
    return scene_allocate(reader, *out_count, item_size, out_items);
}

static snw_status keep_reference(scene_reader *reader, char *path) {
    RETURN_IF_FAILED(scene_keep(reader, path, NULL));
    snw_scene_file *file = reader->file;
    if (!RESERVE(&file->allocator, file->references, file->reference_capacity, file->reference_count + 1))
        return error_no_memory(reader->error, "the scene");
    file->references[file->reference_count++] = path;
    return SNW_OK;
}

snw_status scene_add_reference(scene_reader *reader, const char *path) {
    return keep_reference(reader, memory_copy_text(&reader->file->allocator, path));
}

snw_status scene_read_path(scene_reader *reader, const json_place *object, const char *key, const char **out_path) {
    const char *relative = NULL;
    *out_path = NULL;
    RETURN_IF_FAILED(json_read_text(object, key, &relative, reader->error));
    if (!relative)
        return SNW_OK;
    char *path = path_beside(&reader->file->allocator, reader->path, relative);
    RETURN_IF_FAILED(keep_reference(reader, path && reader->input.files.read ? path_tidy(path) : path));
    *out_path = path;
    /* How many more files follow is not known, so each takes a share of what is left. */
    progress_at(&reader->meter, 1);
    progress_part(&reader->meter, mix(reader->meter.part_end, 1, 0.3));
    return progress_status(&reader->meter, SNW_OK, reader->error);
}

snw_status scene_read_pose(scene_reader *reader, const json_place *object, snw_pose *pose) {
    RETURN_IF_FAILED(json_read_vec3(object, "position", &pose->position, reader->error));
    return json_read_quat(object, "rotation", &pose->rotation, reader->error);
}

snw_status scene_read_source(scene_reader *reader, const json_place *object, double *metres_per_unit, bool *z_up) {
    int up = 0;
    RETURN_IF_FAILED(json_read_choice(object, "up", (const char *const[]){"y", "z", NULL}, &up, reader->error));
    *z_up = up == 1;
    return json_read_number(object, "metres_per_unit", 1e-9, 1e9, metres_per_unit, reader->error);
}

snw_status scene_read_integer(scene_reader *reader, const json_place *object, const char *key, uint32_t most,
                              uint32_t *out) {
    double value = *out;
    RETURN_IF_FAILED(json_read_number(object, key, 0, most, &value, reader->error));
    json_place place = json_member(object, key);
    if (value != floor(value))
        return json_fail(&place, reader->error, "expected a whole number");
    *out = (uint32_t)value;
    return SNW_OK;
}

snw_status scene_read_colour(scene_reader *reader, const json_place *object, uint32_t *out) {
    const char *text = NULL;
    RETURN_IF_FAILED(json_read_text(object, "colour", &text, reader->error));
    json_place place = json_member(object, "colour");
    if (text && (text[0] != '#' || strlen(text) != 7 || strspn(text + 1, "0123456789abcdefABCDEF") != 6))
        return json_fail(&place, reader->error, "expected a colour such as \"#80a0ff\"");
    if (text)
        *out = (uint32_t)strtoul(text + 1, NULL, 16);
    return SNW_OK;
}

snw_status scene_read_angle(scene_reader *reader, const json_place *object, const char *key, double least_deg,
                            double most_deg, double *out_rad) {
    double degrees = NAN;
    RETURN_IF_FAILED(json_read_number(object, key, least_deg, most_deg, &degrees, reader->error));
    if (!isnan(degrees))
        *out_rad = degrees * SNW_DEGREE;
    return SNW_OK;
}

snw_status scene_blame(scene_reader *reader, const json_place *place, snw_status status) {
    snw_error cause = *reader->error;
    json_fail(place, reader->error, "%s", cause.message);
    return reader->error->status = status;
}

snw_status scene_read_numbers(scene_reader *reader, const json_place *object, const scene_number *numbers,
                              size_t count) {
    for (const scene_number *number = numbers; number < numbers + count; number++)
        RETURN_IF_FAILED(
            json_read_number(object, number->key, number->least, number->most, number->value, reader->error));
    return SNW_OK;
}

snw_status scene_read_points(scene_reader *reader, const json_place *list, const snw_vec3 **out_points,
                             size_t *out_count) {
    snw_vec3 *points = NULL;
    RETURN_IF_FAILED(scene_read_list(reader, list, sizeof *points, &points, out_count));
    for (size_t i = 0; i < *out_count; i++) {
        json_place item = json_item(list, i);
        json_t *x = json_array_get(item.value, 0), *y = json_array_get(item.value, 1),
               *z = json_array_get(item.value, 2);
        if (json_array_size(item.value) != 3 || !json_is_number(x) || !json_is_number(y) || !json_is_number(z))
            return json_fail(&item, reader->error, "expected a point, as three numbers");
        points[i] = snw_v3(json_number_value(x), json_number_value(y), json_number_value(z));
    }
    *out_points = points;
    return SNW_OK;
}

/* Names become the trace's columns, so they must differ from one another and from its own. */
static snw_status claim_name(scene_reader *reader, const json_place *object) {
    json_place place = json_member(object, "name");
    const char *name = json_string_value(place.value);
    if (!name || !*name)
        return SNW_OK;
    for (size_t i = 0; i < COUNT_OF(RESERVED_NAMES); i++)
        if (strcmp(name, RESERVED_NAMES[i]) == 0)
            return json_fail(&place, reader->error,
                             "\"%s\" is reserved: origin, view, eye, chest, pelvis, left and right are the player's",
                             name);
    if (json_object_get(reader->names, name))
        return json_fail(&place, reader->error, "\"%.80s\" is the name of something else already", name);
    if (json_object_set_new(reader->names, name, json_true()) != 0)
        return error_no_memory(reader->error, "the scene's names");
    return SNW_OK;
}

typedef struct def_list {
    const char *key;
    size_t def_size;
    snw_status (*read)(scene_reader *reader, const json_place *object, void *def);
    void *pointers; /* the address of the scene def's list */
    size_t *count;
} def_list;

static snw_status read_defs(scene_reader *reader, const json_place *root, const def_list *kind) {
    json_place list = json_member(root, kind->key);
    char *defs = NULL;
    void **pointers = NULL;
    RETURN_IF_FAILED(scene_read_list(reader, &list, kind->def_size, &defs, kind->count));
    RETURN_IF_FAILED(scene_allocate(reader, *kind->count, sizeof *pointers, &pointers));
    memcpy(kind->pointers, &pointers, sizeof pointers);
    for (size_t i = 0; i < *kind->count; i++) {
        json_place item = json_item(&list, i);
        pointers[i] = defs + i * kind->def_size;
        RETURN_IF_FAILED(json_expect(&item, JSON_OBJECT, reader->error));
        RETURN_IF_FAILED(kind->read(reader, &item, pointers[i]));
        if (kind->read != scene_read_water && kind->read != scene_read_own_joint)
            RETURN_IF_FAILED(claim_name(reader, &item));
    }
    return SNW_OK;
}

static snw_status read_places(scene_reader *reader, const json_place *root) {
    json_place list = json_member(root, "places");
    snw_place *places = NULL;
    snw_scene_def *def = &reader->file->def;
    RETURN_IF_FAILED(scene_read_list(reader, &list, sizeof *places, &places, &def->place_count));
    def->places = places;
    for (size_t i = 0; i < def->place_count; i++) {
        json_place item = json_item(&list, i);
        RETURN_IF_FAILED(json_expect(&item, JSON_OBJECT, reader->error));
        json_warn_unknown(&item, (const char *const[]){"name", "position", "rotation", NULL}, &reader->log);
        RETURN_IF_FAILED(json_require(&item, (const char *const[]){"name", NULL}, reader->error));
        places[i] = (snw_place){"", snw_pose_identity()};
        RETURN_IF_FAILED(json_read_text(&item, "name", &places[i].name, reader->error));
        RETURN_IF_FAILED(scene_read_pose(reader, &item, &places[i].pose));
    }
    return SNW_OK;
}

static snw_status read_document(scene_reader *reader, const json_place *root) {
    static const char *const KEYS[] = {"version", "objects",     "water",  "ragdolls",   "walkers", "places",
                                       "gravity", "kill_height", "joints", "mechanisms", "player",  NULL};
    snw_scene_def *def = &reader->file->def;
    reader->file->document = root->value;
    RETURN_IF_FAILED(json_file_check_version(root, SCENE_VERSION, reader->error));
    json_warn_unknown(root, KEYS, &reader->log);
    RETURN_IF_FAILED(json_read_vec3(root, "gravity", &def->gravity_m_s2, reader->error));
    json_place gravity = json_member(root, "gravity");
    if (!(snw_length(def->gravity_m_s2) <= 1000))
        return json_fail(&gravity, reader->error, "expected at most 1000 m/s^2");
    RETURN_IF_FAILED(json_read_number(root, "kill_height", -SNW_MAX_COORDINATE_M, SNW_MAX_COORDINATE_M,
                                      &def->kill_height_m, reader->error));
    const def_list lists[] = {
        {"objects", sizeof(snw_body_def), scene_read_object, &def->objects, &def->object_count},
        {"water", sizeof(snw_water_def), scene_read_water, &def->waters, &def->water_count},
        {"ragdolls", sizeof(snw_ragdoll_def), scene_read_ragdoll, &def->ragdolls, &def->ragdoll_count},
        {"walkers", sizeof(snw_walker_def), scene_read_walker, &def->walkers, &def->walker_count},
        {"joints", sizeof(snw_joint_def), scene_read_own_joint, &def->joints, &def->joint_count},
        {"mechanisms", sizeof(snw_mechanism_def), scene_read_mechanism, &def->mechanisms, &def->mechanism_count},
    };
    for (size_t i = 0; i < COUNT_OF(lists); i++)
        RETURN_IF_FAILED(read_defs(reader, root, &lists[i]));
    RETURN_IF_FAILED(scene_read_items(reader, root));
    RETURN_IF_FAILED(scene_read_player(reader, root));
    return read_places(reader, root);
}

static snw_status read_level(scene_reader *reader) {
    level_mesh *meshes = NULL;
    snw_body_def *objects = NULL;
    const snw_body_def **pointers = NULL;
    size_t count = 0;
    RETURN_IF_FAILED(scene_read_gltf(reader, reader->path, &meshes, &count));
    RETURN_IF_FAILED(scene_allocate(reader, count, sizeof *objects, &objects));
    RETURN_IF_FAILED(scene_allocate(reader, count, sizeof *pointers, &pointers));
    snw_object_path *paths = NULL;
    RETURN_IF_FAILED(scene_allocate(reader, count, sizeof *paths, &paths));
    reader->file->def.paths = paths;
    for (size_t i = 0; i < count; i++) {
        if (meshes[i].path.pose_count)
            paths[reader->file->def.path_count++] = meshes[i].path;
        snw_init_body_def(&objects[i], sizeof *objects);
        objects[i].name = meshes[i].name;
        objects[i].shape = &meshes[i].shape;
        pointers[i] = &objects[i];
    }
    reader->file->def.objects = pointers;
    reader->file->def.object_count = count;
    return SNW_OK;
}

static snw_status read_any(scene_reader *reader, const char *text, size_t size) {
    if (!reader->file || !reader->names)
        return error_no_memory(reader->error, "a scene");
    if (!text && (path_has_extension(reader->path, ".glb") || path_has_extension(reader->path, ".gltf")))
        return read_level(reader);
    json_place root;
    RETURN_IF_FAILED(text ? json_file_parse(reader->path, text, size, &root, reader->error)
                          : json_file_read(reader->path, &reader->input, &root, reader->error));
    return read_document(reader, &root);
}

/* Reads the file at `path` where `text` is NULL. */
static snw_status read_scene(const char *path, const char *text, size_t size, snw_input_def input,
                             snw_scene_file **out_file, snw_error *error) {
    const snw_allocator *allocator = &input.allocator;
    if (!path || !out_file)
        return error_set(error, SNW_BAD_ARGUMENT, "the scene's path or out_file is NULL");
    snw_error unwanted;
    scene_reader reader = {.file = ALLOCATE(allocator, snw_scene_file, 1),
                           .path = path,
                           .log = input.log,
                           .input = input,
                           .meter = progress_start(input.progress, "load"),
                           .names = json_object(),
                           .error = error ? error : &unwanted};
    if (reader.file) {
        reader.file->allocator = input.allocator;
        snw_init_scene_def(&reader.file->def, sizeof reader.file->def);
    }
    snw_status status = progress_part(&reader.meter, 0.1) ? read_any(&reader, text, size) : SNW_OK;
    status = progress_status(&reader.meter, status, error);
    json_decref(reader.names);
    if (status != SNW_OK)
        snw_destroy_scene_file(reader.file);
    *out_file = status == SNW_OK ? reader.file : NULL;
    return status;
}

snw_status snw_load_scene(const char *path, const snw_allocator *allocator, const snw_log *log,
                          snw_scene_file **out_file, snw_error *error) {
    return read_scene(path, NULL, 0, input_from_disk(allocator, log), out_file, error);
}

snw_status snw_load_scene_from(const char *path, const snw_input_def *given, snw_scene_file **out_file,
                               snw_error *error) {
    snw_input_def def;
    RETURN_IF_FAILED(input_read_def(given, &def, error));
    return read_scene(path, NULL, 0, def, out_file, error);
}

snw_status snw_parse_scene(const char *name, const char *text, size_t size, const snw_allocator *allocator,
                           const snw_log *log, snw_scene_file **out_file, snw_error *error) {
    return read_scene(name, text ? text : "", text ? size : 0, input_from_disk(allocator, log), out_file, error);
}

const char *snw_get_scene_reference(const snw_scene_file *file, size_t index) {
    return file && index < file->reference_count ? file->references[index] : NULL;
}

void snw_destroy_scene_file(snw_scene_file *file) {
    if (!file)
        return;
    snw_allocator allocator = file->allocator;
    for (size_t i = file->block_count; i-- > 0;)
        release_block(&allocator, file->blocks[i]);
    scene_free_views(file);
    json_decref(file->document);
    memory_release(&allocator, file->blocks);
    memory_release(&allocator, (void *)file->references);
    memory_release(&allocator, file);
}
