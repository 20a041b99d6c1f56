#include "sketch.h"

#include <stdlib.h>
#include <string.h>

sketch *new_sketch(void) {
    sketch *self = calloc(1, sizeof *self);
    self->last_id = 1000;
    return self;
}

void sketch_objects(sketch *self, const char *format, ...) {
    size_t used = strlen(self->objects);
    va_list arguments;
    va_start(arguments, format);
    int added = vsnprintf(self->objects + used, sizeof self->objects - used, format, arguments);
    va_end(arguments);
    assert_true(used + (size_t)added < sizeof self->objects);
}

void sketch_connect(sketch *self, int input, int user, const char *property) {
    size_t used = strlen(self->connections);
    snprintf(self->connections + used, sizeof self->connections - used, "C: \"%s\",%d,%d%s%s%s\n",
             property ? "OP" : "OO", input, user, property ? ", \"" : "", property ? property : "",
             property ? "\"" : "");
}

static void add_properties(sketch *self, const char *list) {
    sketch_objects(self, "Properties70: {\n");
    for (list += strspn(list, ";"); *list; list += strspn(list, ";")) {
        int name = (int)strcspn(list, "="), whole = (int)strcspn(list, ";");
        sketch_objects(self, "P: \"%.*s\", \"\", \"\", \"A\",%.*s\n", name, list, whole - name - 1, list + name + 1);
        list += whole;
    }
    sketch_objects(self, "}\n}\n");
}

void sketch_model(sketch *self, int id, int parent, const char *name, const char *subclass, const char *properties) {
    sketch_objects(self, "Model: %d, \"Model::%s\", \"%s\" {\n", id, name, subclass);
    add_properties(self, properties);
    if (parent >= 0)
        sketch_connect(self, id, parent, NULL);
}

void sketch_figure(sketch *self, const char *properties_of_all) {
    snw_rig *rig;
    snw_error error;
    assert_ok(snw_create_mannequin("adult", 0, NULL, &rig, &error));
    const snw_rig_info *info = snw_get_rig_info(rig);
    for (int j = 0; j < SNW_BODY_BONE_COUNT; j++) {
        char properties[512];
        snw_vec3 at = snw_scale(info->joints[j].rest.position, 100);
        snprintf(properties, sizeof properties, "Lcl Translation=%f,%f,%f;%s", at.x, at.y, at.z, properties_of_all);
        sketch_model(self, SKETCH_FIRST_JOINT + j, j ? SKETCH_FIRST_JOINT + info->joints[j].parent : 0,
                     info->joints[j].name, "LimbNode", properties);
    }
    snw_destroy_rig(rig);
}

int sketch_layer(sketch *self, const char *properties) {
    sketch_objects(self, "AnimationLayer: %d, \"AnimLayer::\", \"\" {\n", self->layer = ++self->last_id);
    add_properties(self, properties);
    sketch_connect(self, self->layer, self->stack, NULL);
    return self->layer;
}

void sketch_take(sketch *self, const char *name, double start_s, double end_s) {
    char range[128];
    snprintf(range, sizeof range, "LocalStart=%.0f;LocalStop=%.0f", start_s * TICKS_PER_S, end_s * TICKS_PER_S);
    sketch_objects(self, "AnimationStack: %d, \"AnimStack::%s\", \"\" {\n", self->stack = ++self->last_id, name);
    add_properties(self, range);
    sketch_layer(self, "");
}

void sketch_curve(sketch *self, int target, const char *property, const char *channel, const char *keys,
                  const char *more) {
    int node = ++self->last_id, curve = ++self->last_id, count = 0;
    double pairs[16][2];
    for (char *end; *keys; keys = end, count++) {
        pairs[count][0] = strtod(keys, &end) * TICKS_PER_S;
        pairs[count][1] = strtod(end + 1, &end);
    }
    sketch_objects(self, "AnimationCurveNode: %d, \"AnimCurveNode::\", \"\" {\n}\n", node);
    sketch_objects(self, "AnimationCurve: %d, \"AnimCurve::\", \"\" {\n", curve);
    for (int side = 0; side < 2; side++) {
        sketch_objects(self, "%s: *%d {\na: ", side ? "KeyValueFloat" : "KeyTime", count);
        for (int i = 0; i < count; i++)
            sketch_objects(self, "%s%.*f", i ? "," : "", 6 * side, pairs[i][side]);
        sketch_objects(self, "\n}\n");
    }
    sketch_objects(self, "%s\n}\n", more);
    sketch_connect(self, node, self->layer, NULL);
    sketch_connect(self, node, target, property);
    sketch_connect(self, curve, node, channel);
}

const char *sketch_text(sketch *self) {
    snprintf(self->text, sizeof self->text,
             "; FBX 7.4.0 project file\nFBXHeaderExtension: {\nFBXVersion: 7400\n%s}\nGlobalSettings: {\n"
             "Properties70: {\n%s}\n}\nObjects: {\n%s}\nConnections: {\n%s}\n",
             self->header, self->settings, self->objects, self->connections);
    return self->text;
}

static void hear(void *context, snw_log_level level, const char *message) {
    (void)level;
    heard *out = context;
    snprintf(out->text + strlen(out->text), sizeof out->text - strlen(out->text), "%s\n", message);
}

snw_log listen_with(heard *out) {
    *out = (heard){0};
    return (snw_log){.write = hear, .context = out};
}

snw_load_def literal_def(void) {
    snw_load_def def;
    snw_init_load_def(&def, sizeof def);
    def.floor = 0;
    def.calibration = def.in_place = def.floor_drifts = SNW_NO;
    return def;
}
