/* Writing clips as FBX: takes, added to the body's own document or to a new one. */
#include "io/fbx/fbx_write.h"

#include "io/save.h"
#include "platform/platform.h"

enum { FIRST_ID = 7000000, NEW_VERSION = 7400, LONGEST_STEM = 60 };
#define HAIR_M 2e-5

fbx_record *fbx_need_child(fbx_document *document, fbx_record *parent, const char *name) {
    fbx_record *child = fbx_child(parent, name);
    return child ? child : fbx_add(document, parent, name, "");
}

fbx_record *fbx_need_property(fbx_document *document, fbx_record *holder, const char *name) {
    fbx_record *property = fbx_own_property(holder, name);
    return property ? property : fbx_add(document, fbx_need_child(document, holder, "Properties70"), "P", "S", name);
}

void fbx_set_integer(fbx_document *document, fbx_record *holder, const char *name, int value) {
    fbx_set(document, fbx_need_property(document, holder, name), "SSSSI", name, "int", "Integer", "", value);
}

void fbx_set_enum(fbx_document *document, fbx_record *holder, const char *name, int value) {
    fbx_set(document, fbx_need_property(document, holder, name), "SSSSI", name, "enum", "", "", value);
}

void fbx_set_real(fbx_document *document, fbx_record *holder, const char *name, double value) {
    fbx_set(document, fbx_need_property(document, holder, name), "SSSSD", name, "double", "Number", "", value);
}

void fbx_set_time(fbx_document *document, fbx_record *holder, const char *name, int64_t ticks) {
    fbx_set(document, fbx_need_property(document, holder, name), "SSSSL", name, "KTime", "Time", "", ticks);
}

void fbx_set_vec3(fbx_document *document, fbx_record *holder, const char *name, const char *type, snw_vec3 value) {
    fbx_set(document, fbx_need_property(document, holder, name), "SSSSDDD", name, type, "", "A", value.x, value.y,
            value.z);
}

/* Autodesk's reader sizes its lists by the counts among the definitions. */
static void count_object(fbx_document *document, const char *type) {
    fbx_record *definitions = fbx_child(&document->root, "Definitions");
    fbx_record *entry = definitions ? definitions->first_child : NULL;
    while (entry && !(fbx_is(entry, "ObjectType") && fbx_text_is(fbx_string(entry, 0), type)))
        entry = entry->next;
    fbx_record *holders[] = {definitions, entry ? entry : fbx_add(document, definitions, "ObjectType", "S", type)};
    for (size_t i = 0; i < COUNT_OF(holders); i++) {
        fbx_record *count = fbx_child(holders[i], "Count");
        int before = (int)(fbx_integer(document, count, 0, 0) & (INT32_MAX >> 1));
        fbx_set(document, count ? count : fbx_add(document, holders[i], "Count", "I", 0), "I", before + 1);
    }
}

fbx_record *fbx_add_object(fbx_writer *writer, const char *type, const char *class_name, const char *name,
                           const char *subclass) {
    do
        writer->last_id++;
    while (writer->scene.objects && fbx_find_object(&writer->scene, writer->last_id));
    count_object(writer->document, type);
    return fbx_add(writer->document, writer->objects, type, "LNS", writer->last_id, class_name, name, subclass);
}

void fbx_connect(fbx_writer *writer, int64_t input, int64_t user, const char *property) {
    fbx_add(writer->document, writer->connections, "C", property ? "SLLS" : "SLL", property ? "OP" : "OO", input, user,
            property);
}

/* Autodesk's reader checks a file's id, its time of creation and its footer's id against each other, by a rule that is
 * not published. These three are known to agree. A fixed time also gives the same bytes on every run. */
static void add_header(fbx_document *document) {
    static const char file_id[] = "\x28\xB3\x2A\xEB\xB6\x24\xCC\xC2\xBF\xC8\xB0\x2A\xA9\x2B\xFC\xF1";
    static const struct {
        const char *name;
        int value;
    } stamp[] = {{"Version", 1000}, {"Year", 1970}, {"Month", 1},  {"Day", 1},
                 {"Hour", 10},      {"Minute", 0},  {"Second", 0}, {"Millisecond", 0}};
    char creator[64];
    snprintf(creator, sizeof creator, "Sinew %s", snw_get_version_string());
    document->footer_id = "\xFA\xBC\xAB\x09\xD0\xC8\xD4\x66\xB1\x76\xFB\x83\x1C\xF7\x26\x7E";
    fbx_record *root = &document->root, *header = fbx_add(document, root, "FBXHeaderExtension", "");
    fbx_add(document, header, "FBXHeaderVersion", "I", 1003);
    fbx_add(document, header, "FBXVersion", "I", document->version);
    fbx_add(document, header, "EncryptionType", "I", 0);
    fbx_record *time = fbx_add(document, header, "CreationTimeStamp", "");
    for (size_t i = 0; i < COUNT_OF(stamp); i++)
        fbx_add(document, time, stamp[i].name, "I", stamp[i].value);
    fbx_add(document, header, "Creator", "S", creator);
    fbx_add(document, root, "FileId", "R", (fbx_text){file_id, sizeof file_id - 1});
    fbx_add(document, root, "CreationTime", "S", "1970-01-01 10:00:00:000");
    fbx_add(document, root, "Creator", "S", creator);
}

/* Y up, right-handed and in centimetres, as Maya writes and as every engine expects. */
static void add_settings(fbx_document *document) {
    static const struct {
        const char *name;
        int value;
    } axes[] = {{"UpAxis", 1},    {"UpAxisSign", 1},    {"FrontAxis", 2},      {"FrontAxisSign", 1},
                {"CoordAxis", 0}, {"CoordAxisSign", 1}, {"OriginalUpAxis", 1}, {"OriginalUpAxisSign", 1}};
    fbx_record *settings = fbx_add(document, &document->root, "GlobalSettings", "");
    fbx_add(document, settings, "Version", "I", 1000);
    for (size_t i = 0; i < COUNT_OF(axes); i++)
        fbx_set_integer(document, settings, axes[i].name, axes[i].value);
    fbx_set_real(document, settings, "UnitScaleFactor", 1);
    fbx_set_real(document, settings, "OriginalUnitScaleFactor", 1);
}

static void start_document(fbx_writer *writer) {
    fbx_document *document = writer->document;
    fbx_record *root = &document->root;
    add_header(document);
    add_settings(document);
    fbx_record *documents = fbx_add(document, root, "Documents", "");
    fbx_add(document, documents, "Count", "I", 1);
    fbx_record *scene = fbx_add(document, documents, "Document", "LSS", ++writer->last_id, "Scene", "Scene");
    fbx_set(document, fbx_need_property(document, scene, "SourceObject"), "SSSS", "SourceObject", "object", "", "");
    fbx_add(document, scene, "RootNode", "L", (int64_t)0);
    fbx_add(document, root, "References", "");
    fbx_add(document, fbx_add(document, root, "Definitions", ""), "Version", "I", 100);
    count_object(document, "GlobalSettings");
    writer->objects = fbx_add(document, root, "Objects", "");
    writer->connections = fbx_add(document, root, "Connections", "");
}

/* Blender welds a bone to its parent if it lies exactly on the parent's tip, up its Y axis, and then ignores that
 * bone's position keys. So a joint there that travels rests a hair to the side. Its keys are exact all the same. */
static snw_rig_info unweld_joints(fbx_document *document, const snw_rig_info *rig, const snw_save_def *def) {
    snw_rig_info moved = *rig;
    snw_rig_joint *joints = fbx_allocate(document, rig->joint_count, sizeof *joints);
    for (int j = 0; joints && j < rig->joint_count; j++) {
        joints[j] = rig->joints[j];
        snw_vec3 *position = &joints[j].rest.position;
        bool travels = j == rig->bones[SNW_BONE_HIPS].joint;
        for (int32_t i = 0; i < def->clip_count; i++)
            travels |= (snw_get_clip_info(def->clips[i])->tracks[j] & SNW_TRACK_POSITION) != 0;
        if (travels && joints[j].parent >= 0 && position->y > 0 && hypot(position->x, position->z) < HAIR_M)
            position->x = HAIR_M;
    }
    moved.joints = joints ? joints : rig->joints;
    return moved;
}

static snw_status make_document(fbx_writer *writer, const snw_save_def *def, snw_error *error) {
    const snw_rig_info *rig = snw_get_rig_info(snw_get_clip_info(def->clips[0])->rig);
    const char *name = def->body ? path_file_name(def->body->path) : "";
    char stem[LONGEST_STEM + 1];
    snprintf(stem, sizeof stem, "%.*s", (int)strcspn(name, "."), name);
    *writer->document = (fbx_document){.allocator = def->body ? &def->body->allocator : NULL, .version = NEW_VERSION};
    writer->joint_ids = fbx_allocate(writer->document, rig->joint_count, sizeof *writer->joint_ids);
    start_document(writer);
    model body;
    snw_status status = model_make(&body, rig, def->body, true, &def->log, error);
    snw_rig_info unwelded = unweld_joints(writer->document, rig, def);
    if (status == SNW_OK && writer->joint_ids)
        fbx_add_body(writer, &unwelded, &body, def->body ? def->body->joint_numbers : NULL, stem);
    model_release(&body);
    RETURN_IF_FAILED(status);
    return writer->document->failed ? error_no_memory(error, "its records") : fbx_read_scene(&writer->scene, error);
}

/* The body's bytes are parsed again, since threads may share its own document. */
static snw_status copy_document(fbx_writer *writer, const snw_asset *body, snw_error *error) {
    const fbx_file *fbx = body->file.document;
    RETURN_IF_FAILED(fbx_open_scene(&writer->scene, fbx->scene.document.file, &body->allocator, error));
    writer->objects = fbx_child(&writer->document->root, "Objects");
    writer->connections = fbx_child(&writer->document->root, "Connections");
    writer->joint_ids = fbx_allocate(writer->document, body->joint_count, sizeof *writer->joint_ids);
    for (int j = 0; writer->joint_ids && j < body->joint_count; j++)
        writer->joint_ids[j] = writer->scene.nodes[body->joints[j].node].object->id;
    return writer->joint_ids ? SNW_OK : error_no_memory(error, "its joints");
}

/* Importers sample every take at the file's one rate, so it is that of the fastest clip. */
static void set_clock(fbx_writer *writer, const snw_save_def *def) {
    fbx_document *document = writer->document;
    fbx_record *settings = fbx_child(&document->root, "GlobalSettings");
    double rate_hz = 0;
    for (int32_t i = 0; i < def->clip_count; i++)
        rate_hz = max_of(rate_hz, snw_get_clip_info(def->clips[i])->frame_rate_hz);
    /* Of two modes with one rate, the first is the plain one; but 8 drops frames from its time code. */
    enum { DROP_FRAME_MODE = 8 };
    int mode = 1;
    while (mode < FBX_TIME_MODE_COUNT &&
           (mode == DROP_FRAME_MODE || fabs(fbx_time_mode_rate(mode) - rate_hz) > 1e-4 * rate_hz))
        mode++;
    fbx_set_enum(document, settings, "TimeMode", mode < FBX_TIME_MODE_COUNT ? mode : FBX_CUSTOM_TIME_MODE);
    fbx_set_real(document, settings, "CustomFrameRate", rate_hz);
    fbx_set_time(document, settings, "TimeSpanStart", 0);
    fbx_set_time(document, settings, "TimeSpanStop",
                 fbx_frame_ticks(&writer->scene, def->clips[0], snw_get_clip_info(def->clips[0])->frame_count - 1));
}

/* NULL when memory is out. */
static const char *unused_name(fbx_writer *writer, const char *wanted) {
    enum { NUMBER_SIZE = 16 };
    size_t size = strlen(wanted) + NUMBER_SIZE;
    char *name = fbx_allocate(writer->document, size, 1);
    for (int copy = 1, is_taken = true; name && is_taken; copy++) {
        snprintf(name, size, copy > 1 ? "%s %d" : "%s", wanted, copy);
        is_taken = false;
        for (const fbx_record *object = writer->objects->first_child; object && !is_taken; object = object->next) {
            const char *other = fbx_is(object, "AnimationStack") ? fbx_object_name(writer->document, object) : NULL;
            is_taken = other && strcmp(other, name) == 0;
        }
    }
    return name;
}

/* The take that a program shows when it opens the file. */
static void make_current(fbx_document *document, const char *name) {
    fbx_record *scene = fbx_child(fbx_child(&document->root, "Documents"), "Document");
    fbx_set(document, fbx_need_property(document, scene, "ActiveAnimStackName"), "SSSSS", "ActiveAnimStackName",
            "KString", "", "", name);
    fbx_record *takes = fbx_need_child(document, &document->root, "Takes"), *current = fbx_child(takes, "Current");
    fbx_set(document, current ? current : fbx_add(document, takes, "Current", "S", ""), "S", name);
}

static snw_status write_clips(fbx_writer *writer, const snw_save_def *def, snw_output *output, snw_error *error) {
    const snw_asset *own = def->body && strcmp(def->body->file.format, "fbx") == 0 ? def->body : NULL;
    RETURN_IF_FAILED(own ? copy_document(writer, own, error) : make_document(writer, def, error));
    /* A file that has takes of its own keeps their rate. */
    if (!own || !own->file.clip_count)
        set_clock(writer, def);
    for (int32_t i = 0; i < def->clip_count; i++) {
        const char *name = unused_name(writer, save_clip_name(def, i));
        if (!name)
            return error_no_memory(error, "a take");
        if (i == 0)
            make_current(writer->document, name);
        progress_part(writer->meter, (i + 1.0) / def->clip_count);
        RETURN_IF_FAILED(fbx_add_take(writer, def->clips[i], own, name, error));
    }
    return fbx_write_document(writer->document, output, error);
}

snw_status fbx_write(const snw_save_def *def, snw_output *output, progress *meter, snw_error *error) {
    fbx_writer writer = {.meter = meter, .last_id = FIRST_ID};
    writer.document = &writer.scene.document;
    snw_status status = write_clips(&writer, def, output, error);
    fbx_close_document(writer.document);
    return status;
}

static void add_to_bind_poses(fbx_writer *writer, int64_t id, double x) {
    const double matrix[16] = {1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, x, 0, 0, 1};
    fbx_document *document = writer->document;
    for (fbx_record *pose = writer->objects->first_child; pose; pose = pose->next) {
        if (!fbx_is(pose, "Pose") || !fbx_text_is(fbx_string(pose, 2), "BindPose"))
            continue;
        fbx_record *count = fbx_child(pose, "NbPoseNodes"), *bound = fbx_add(document, pose, "PoseNode", "");
        fbx_set(document, count, "I", (int)(fbx_integer(document, count, 0, 0) & (INT32_MAX >> 1)) + 1);
        fbx_add(document, bound, "Node", "L", id);
        fbx_add(document, bound, "Matrix", "d", matrix, COUNT_OF(matrix));
    }
}

static void add_root(fbx_writer *writer, int64_t top, const char *name) {
    fbx_document *document = writer->document;
    /* Blender cannot import a bone above a plain node that holds the skeleton, so there the root is plain too. */
    const fbx_object *below = fbx_find_object(&writer->scene, top);
    fbx_text top_kind = fbx_string(below->record, 2);
    bool is_bone = fbx_text_is(top_kind, "LimbNode") || fbx_text_is(top_kind, "Limb");
    const char *kind = is_bone ? "LimbNode" : "Null";
    fbx_record *joint = fbx_add_object(writer, "Model", "Model", name, kind);
    int64_t root = writer->last_id;
    fbx_add(document, joint, "Version", "I", 232);
    fbx_set_enum(document, joint, "InheritType", FBX_INHERIT_MATRIX);
    fbx_set_integer(document, joint, "DefaultAttributeIndex", 0);
    fbx_record *hung = writer->connections->first_child;
    while (hung && !(fbx_integer(document, hung, 1, 0) == top && fbx_integer(document, hung, 2, -1) == 0))
        hung = hung->next;
    /* The root takes the old top's place among the scene's nodes. */
    fbx_set(document, hung ? hung : fbx_add(document, writer->connections, "C", ""), "SLL", "OO", root, (int64_t)0);
    fbx_connect(writer, top, root, NULL);
    fbx_add(document, fbx_add_object(writer, "NodeAttribute", "NodeAttribute", "", kind), "TypeFlags", "S",
            is_bone ? "Skeleton" : "Null");
    fbx_connect(writer, writer->last_id, root, NULL);
    /* As in unweld_joints, but it is the root that rests to the side. */
    snw_vec3 place = writer->scene.nodes[below->node].parts[FBX_TRANSLATION];
    double hair = HAIR_M / writer->scene.unit_m, x = is_bone && hypot(place.x, place.z) < hair ? -2 * hair : 0;
    fbx_set_vec3(document, joint, "Lcl Translation", "Lcl Translation", snw_v3(x, 0, 0));
    if (x != 0)
        fbx_set_vec3(document, below->record, "Lcl Translation", "Lcl Translation", snw_sub(place, snw_v3(x, 0, 0)));
    add_to_bind_poses(writer, root, x);
}

snw_status fbx_write_rooted(const snw_asset *body, int top, const char *name, snw_output *output, snw_error *error) {
    fbx_writer writer = {.last_id = FIRST_ID};
    writer.document = &writer.scene.document;
    snw_status status = copy_document(&writer, body, error);
    if (status == SNW_OK) {
        add_root(&writer, writer.joint_ids[top], name);
        status = fbx_write_document(writer.document, output, error);
    }
    fbx_close_document(writer.document);
    return status;
}
