#include "props.h"

#include "cli.h"
#include "scenes/stage.h"
#include "sinew/math.h"

#include <stdlib.h>
#include <string.h>

/* Where a shape stands, and how it is stretched along its own axes. */
typedef struct placement {
    snw_pose pose;
    snw_vec3 scale;
} placement;

typedef struct prop_source {
    prop_list *list;
    const char *scene, *name;
    int parts;
} prop_source;

static snw_vec3 stretched(snw_vec3 v, snw_vec3 scale) {
    return snw_v3(v.x * scale.x, v.y * scale.y, v.z * scale.z);
}

static placement place_within(placement parent, const snw_shape_def *shape) {
    snw_quat turn = snw_quat_normalize(shape->pose.rotation);
    snw_vec3 inherited = snw_v3(snw_length(stretched(snw_rotate(turn, snw_v3(1, 0, 0)), parent.scale)),
                                snw_length(stretched(snw_rotate(turn, snw_v3(0, 1, 0)), parent.scale)),
                                snw_length(stretched(snw_rotate(turn, snw_v3(0, 0, 1)), parent.scale)));
    return (placement){snw_pose_mul(parent.pose, snw_make_pose(stretched(shape->pose.position, parent.scale), turn)),
                       stretched(inherited, shape->scale)};
}

static void box_round_points(const snw_shape_def *shape, placement place, snw_prop *prop) {
    snw_vec3 low = shape->points_m[0], high = low;
    for (size_t i = 1; i < shape->point_count; i++) {
        snw_vec3 point = shape->points_m[i];
        low = snw_v3(fmin(low.x, point.x), fmin(low.y, point.y), fmin(low.z, point.z));
        high = snw_v3(fmax(high.x, point.x), fmax(high.y, point.y), fmax(high.z, point.z));
    }
    prop->size_m = snw_sub(high, low);
    prop->pose.position = snw_transform(place.pose, stretched(snw_lerp(low, high, 0.5), place.scale));
}

/* The second part of "ladder" is "ladder#2". */
static bool append_prop(prop_source *source, snw_prop prop) {
    size_t size = strlen(source->name) + sizeof "#2147483647";
    char *name = malloc(size);
    snw_prop *items = name ? realloc(source->list->items, (size_t)(source->list->count + 1) * sizeof *items) : NULL;
    if (!items) {
        free(name);
        return false;
    }
    if (++source->parts > 1)
        snprintf(name, size, "%s#%d", source->name, source->parts);
    else
        snprintf(name, size, "%s", source->name);
    prop.name = name;
    items[source->list->count++] = prop;
    source->list->items = items;
    return true;
}

static bool add_shape(prop_source *source, const snw_shape_def *shape, placement parent) {
    placement place = place_within(parent, shape);
    snw_vec3 scale = snw_v3(fabs(place.scale.x), fabs(place.scale.y), fabs(place.scale.z));
    snw_prop prop = {.pose = place.pose,
                     .size_m = shape->size_m,
                     .radius_m = shape->radius_m * fmax(scale.x, scale.z),
                     .height_m = shape->height_m * scale.y};
    bool done = true;
    switch (shape->kind) {
    case SNW_SHAPE_COMPOUND:
        for (size_t i = 0; done && i < shape->child_count; i++)
            done = add_shape(source, &shape->children[i], place);
        return done;
    case SNW_SHAPE_SPHERE:
        prop.shape = SNW_PROP_SPHERE;
        break;
    case SNW_SHAPE_CAPSULE:
        prop.shape = SNW_PROP_CAPSULE;
        break;
    case SNW_SHAPE_CYLINDER:
        prop.shape = SNW_PROP_CYLINDER;
        break;
    case SNW_SHAPE_BOX:
        break;
    default:
        if (shape->kind == SNW_SHAPE_PLANE && fabs(place.pose.position.y) < 1e-3)
            return true;
        bool is_hull = shape->kind == SNW_SHAPE_HULL && shape->point_count;
        fprintf(stderr, "sinew: warning: %s: \"%s\" is no box, sphere, cylinder or capsule, and %s\n", source->scene,
                source->name, is_hull ? "counts as the box round it" : "is left out of the contacts");
        if (!is_hull)
            return true;
        box_round_points(shape, place, &prop);
    }
    prop.size_m = stretched(prop.size_m, scale);
    return append_prop(source, prop);
}

int props_load(const char *scene, prop_list *out) {
    *out = (prop_list){0};
    if (!scene)
        return CLI_CONTINUE;
    snw_log log = cli_log();
    snw_scene_file *file;
    snw_error error;
    if (stage_load_scene(scene, &log, &file, &error) != SNW_OK)
        return cli_fail_with(&error);
    if (cli_protect_scene_inputs(file) != CLI_CONTINUE) {
        snw_destroy_scene_file(file);
        return CLI_BAD_INPUT;
    }
    const snw_scene_def *def = snw_get_scene_def(file);
    bool done = true;
    for (size_t i = 0; done && i < def->object_count; i++) {
        const snw_body_def *object = def->objects[i];
        char unnamed[32];
        snprintf(unnamed, sizeof unnamed, "objects[%zu]", i);
        prop_source source = {out, scene, object->name && object->name[0] ? object->name : unnamed, 0};
        double unit = object->metres_per_unit;
        snw_pose pose =
            snw_make_pose(snw_scale(object->pose.position, unit), snw_quat_normalize(object->pose.rotation));
        done = !object->shape || add_shape(&source, object->shape, (placement){pose, {unit, unit, unit}});
    }
    snw_destroy_scene_file(file);
    return done ? CLI_CONTINUE : cli_fail("%s: out of memory for its props", scene);
}

void props_free(prop_list *props) {
    for (int i = 0; i < props->count; i++)
        free((char *)props->items[i].name);
    free(props->items);
    *props = (prop_list){0};
}
