/* The objects of a document, their properties and connections, and the file's settings. */
#include "io/fbx/fbx_scene.h"

#define CENTIMETRE_M 0.01
#define TICKS_PER_S 46186158000.0
#define NEWER_TICKS_PER_S 141120000.0
enum { FIRST_HEADER_WITH_TIME_CODE = 1004, OLD_TIME_CODE = 127, FIRST_VERSION_WITH_NEWER_TICKS = 8000 };

static const struct {
    const char *record, *subclass;
} kinds[FBX_KIND_COUNT] = {[FBX_MODEL] = {"Model", NULL},
                           [FBX_MESH] = {"Geometry", "Mesh"},
                           [FBX_SKIN] = {"Deformer", "Skin"},
                           [FBX_CLUSTER] = {"Deformer", "Cluster"},
                           [FBX_MATERIAL] = {"Material", NULL},
                           [FBX_TEXTURE] = {"Texture", NULL},
                           [FBX_LAYERED_TEXTURE] = {"LayeredTexture", NULL},
                           [FBX_VIDEO] = {"Video", NULL},
                           [FBX_STACK] = {"AnimationStack", NULL},
                           [FBX_LAYER] = {"AnimationLayer", NULL},
                           [FBX_CURVE_NODE] = {"AnimationCurveNode", NULL},
                           [FBX_CURVE] = {"AnimationCurve", NULL}};

snw_error *fbx_damage(fbx_scene *scene) {
    return scene->damage_count ? NULL : &scene->first_damage;
}

snw_status fbx_forgive(fbx_scene *scene, snw_status status, const snw_error *cause, snw_error *error) {
    scene->damage_count += status == SNW_BAD_FILE;
    if (status == SNW_OK || status == SNW_BAD_FILE)
        return SNW_OK;
    return error_set(error, status, "%s",
                     cause ? cause->message : "it is damaged, and too large for the memory at hand");
}

fbx_record *fbx_own_property(const fbx_record *holder, const char *name) {
    const fbx_record *list = fbx_child(holder, "Properties70");
    fbx_record *found = NULL;
    size_t size = strlen(name);
    /* The last of a name counts. */
    for (fbx_record *property = list ? list->first_child : NULL; property; property = property->next)
        if (property->value_count && property->values->size == size && memcmp(property->values->bytes, name, size) == 0)
            found = property;
    return found;
}

const fbx_record *fbx_property(const fbx_scene *scene, const fbx_object *object, const char *name) {
    const fbx_record *own = fbx_own_property(object->record, name);
    return own ? own : fbx_own_property(scene->templates[object->kind], name);
}

double fbx_property_real(const fbx_scene *scene, const fbx_object *object, const char *name, double fallback) {
    return fbx_real(&scene->document, fbx_property(scene, object, name), FBX_PROPERTY_VALUE, fallback);
}

snw_vec3 fbx_property_vec3(const fbx_scene *scene, const fbx_object *object, const char *name, snw_vec3 fallback) {
    const fbx_record *property = fbx_property(scene, object, name);
    return snw_v3(fbx_real(&scene->document, property, FBX_PROPERTY_VALUE, fallback.x),
                  fbx_real(&scene->document, property, FBX_PROPERTY_VALUE + 1, fallback.y),
                  fbx_real(&scene->document, property, FBX_PROPERTY_VALUE + 2, fallback.z));
}

fbx_object *fbx_input(const fbx_object *user, fbx_kind kind, const char *property) {
    for (const fbx_link *link = user ? user->inputs : NULL; link; link = link->next_input)
        if (link->input->kind == kind && (!property || fbx_text_is(link->property, property)))
            return link->input;
    return NULL;
}

static fbx_object **find_slot(const fbx_id_table *table, int64_t id) {
    size_t at = (size_t)((uint64_t)id * UINT64_C(0x9E3779B97F4A7C15) >> 32) & table->mask;
    while (table->slots[at] && table->slots[at]->id != id)
        at = (at + 1) & table->mask;
    return &table->slots[at];
}

fbx_object *fbx_find_object(const fbx_scene *scene, int64_t id) {
    return *find_slot(&scene->ids, id);
}

static fbx_kind kind_of(const fbx_record *record) {
    for (int kind = FBX_KIND_COUNT - 1; kind >= FBX_MODEL; kind--)
        if (fbx_is(record, kinds[kind].record) &&
            (!kinds[kind].subclass || fbx_text_is(fbx_string(record, 2), kinds[kind].subclass)))
            return (fbx_kind)kind;
    return FBX_OTHER;
}

static size_t count_children(const fbx_record *record) {
    size_t count = 0;
    for (const fbx_record *child = record ? record->first_child : NULL; child; child = child->next)
        count++;
    return count;
}

static snw_status read_objects(fbx_scene *scene, snw_error *error) {
    fbx_id_table *table = &scene->ids;
    fbx_document *document = &scene->document;
    const fbx_record *list = fbx_child(&document->root, "Objects");
    if (!list)
        return error_set(error, SNW_BAD_FILE, "it has no list of objects: the file is cut short or corrupt");
    size_t count = count_children(list) + 1;
    for (table->mask = 1; table->mask < 2 * count;)
        table->mask = 2 * table->mask + 1;
    table->slots = fbx_allocate(document, table->mask + 1, sizeof *table->slots);
    scene->objects = fbx_allocate(document, count, sizeof *scene->objects);
    if (document->failed)
        return error_no_memory(error, "its objects");
    scene->objects[scene->object_count++] = (fbx_object){.kind = FBX_ROOT, .node = -1};
    *find_slot(table, 0) = scene->objects;
    for (fbx_record *record = list->first_child; record; record = record->next) {
        int64_t id = fbx_integer(document, record, 0, 0);
        fbx_object **slot = find_slot(table, id);
        /* Of two objects with one id, the last counts. */
        if (!id)
            continue;
        *slot = *slot ? *slot : &scene->objects[scene->object_count++];
        **slot = (fbx_object){.id = id, .record = record, .kind = kind_of(record), .node = -1};
    }
    return SNW_OK;
}

static snw_status read_connections(fbx_scene *scene, snw_error *error) {
    fbx_document *document = &scene->document;
    const fbx_record *list = fbx_child(&document->root, "Connections");
    if (!list)
        return error_set(error, SNW_BAD_FILE, "it has no list of connections: the file is cut short or corrupt");
    fbx_link *links = fbx_allocate(document, count_children(list), sizeof *links), *end = links;
    if (!links)
        return error_no_memory(error, "its connections");
    for (const fbx_record *record = list->first_child; record; record = record->next) {
        bool to_property = fbx_text_is(fbx_string(record, 0), "OP");
        if (!to_property && !fbx_text_is(fbx_string(record, 0), "OO"))
            continue;
        *end = (fbx_link){.input = fbx_find_object(scene, fbx_integer(document, record, 1, 0)),
                          .user = fbx_find_object(scene, fbx_integer(document, record, 2, -1)),
                          .property = to_property ? fbx_string(record, 3) : (fbx_text){"", 0}};
        end += end->input && end->user;
    }
    while (end > links) {
        fbx_link *link = --end;
        link->next_input = link->user->inputs;
        link->user->inputs = link;
        link->next_user = link->input->users;
        link->input->users = link;
    }
    return SNW_OK;
}

static void read_templates(fbx_scene *scene) {
    const fbx_record *list = fbx_child(&scene->document.root, "Definitions");
    for (const fbx_record *type = list ? list->first_child : NULL; type; type = type->next)
        for (int kind = FBX_MODEL; kind < FBX_KIND_COUNT; kind++)
            if (fbx_text_is(fbx_string(type, 0), kinds[kind].record))
                scene->templates[kind] = fbx_child(type, "PropertyTemplate");
}

double fbx_time_mode_rate(int64_t mode) {
    static const double rates_hz[FBX_TIME_MODE_COUNT] = {0,          120, 100, 60,   50,         48, 30, 30, 30 / 1.001,
                                                         30 / 1.001, 25,  24,  1000, 24 / 1.001, 0,  96, 72, 60 / 1.001,
                                                         120 / 1.001};
    return mode >= 0 && mode < FBX_TIME_MODE_COUNT ? rates_hz[mode] : 0;
}

/* One of the three directions that the settings name by an axis and a sign. */
static snw_vec3 read_direction(const fbx_document *document, const fbx_record *settings, const char *axis_name,
                               const char *sign_name, int usual) {
    int64_t axis = fbx_integer(document, fbx_own_property(settings, axis_name), FBX_PROPERTY_VALUE, usual);
    int64_t sign = fbx_integer(document, fbx_own_property(settings, sign_name), FBX_PROPERTY_VALUE, 1);
    return snw_scale(snw_v3(axis == 0, axis == 1, axis == 2), sign < 0 ? -1 : 1);
}

static void read_settings(fbx_scene *scene) {
    const fbx_document *document = &scene->document;
    const fbx_record *settings = fbx_child(&document->root, "GlobalSettings");
    double unit_cm = fbx_real(document, fbx_own_property(settings, "UnitScaleFactor"), FBX_PROPERTY_VALUE, 1);
    scene->unit_m = CENTIMETRE_M * (unit_cm > 1e-9 && unit_cm < 1e9 ? unit_cm : 1);
    snw_vec3 right = read_direction(document, settings, "CoordAxis", "CoordAxisSign", 0);
    snw_vec3 up = read_direction(document, settings, "UpAxis", "UpAxisSign", 1);
    snw_vec3 front = read_direction(document, settings, "FrontAxis", "FrontAxisSign", 2);
    scene->is_left_handed = snw_dot(snw_cross(right, up), front) < 0;
    int64_t mode = fbx_integer(document, fbx_own_property(settings, "TimeMode"), FBX_PROPERTY_VALUE, 0);
    double custom_hz = fbx_real(document, fbx_own_property(settings, "CustomFrameRate"), FBX_PROPERTY_VALUE, 0);
    scene->frame_rate_hz = mode == FBX_CUSTOM_TIME_MODE && custom_hz > 0 ? custom_hz : fbx_time_mode_rate(mode);

    const fbx_record *header = fbx_child(&document->root, "FBXHeaderExtension");
    const fbx_record *time_code = fbx_child(fbx_child(header, "OtherFlags"), "TCDefinition");
    bool is_newer = document->version >= FIRST_VERSION_WITH_NEWER_TICKS;
    if (time_code && fbx_integer(document, fbx_child(header, "FBXHeaderVersion"), 0, 0) >= FIRST_HEADER_WITH_TIME_CODE)
        is_newer = fbx_integer(document, time_code, 0, OLD_TIME_CODE) != OLD_TIME_CODE;
    scene->ticks_per_s = is_newer ? NEWER_TICKS_PER_S : TICKS_PER_S;
}

snw_status fbx_read_scene(fbx_scene *scene, snw_error *error) {
    RETURN_IF_FAILED(read_objects(scene, error));
    RETURN_IF_FAILED(read_connections(scene, error));
    read_templates(scene);
    read_settings(scene);
    return fbx_read_nodes(scene, error);
}

snw_status fbx_open_scene(fbx_scene *scene, fbx_text file, const snw_allocator *allocator, snw_error *error) {
    *scene = (fbx_scene){0};
    RETURN_IF_FAILED(fbx_parse(&scene->document, file, allocator, error));
    return fbx_read_scene(scene, error);
}
