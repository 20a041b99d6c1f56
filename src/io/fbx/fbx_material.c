/* Materials, and the images of their textures: those that the file embeds, and those that travel beside it. */
#include "base/memory.h"
#include "io/fbx/fbx.h"
#include "platform/platform.h"

#define PLAIN_GREY 0.8
enum { MOST_NAMES = 5, LONGEST_PATH = 1024, MOST_IMAGES_SOUGHT = 256 };

/* The properties that hold each kind of map: the standard one, and those of Maya's and 3ds Max's own materials. */
static const char *const map_names[MAP_COUNT][MOST_NAMES] = {
    [MAP_COLOUR] = {"DiffuseColor", "Maya|baseColor", "Maya|TEX_color_map", "3dsMax|Parameters|base_color_map",
                    "3dsMax|main|base_color_map"},
    [MAP_NORMAL] = {"NormalMap", "Maya|normalCamera", "Maya|TEX_normal_map", "3dsMax|main|norm_map"},
    [MAP_EMISSION] = {"EmissiveColor", "Maya|emissionColor", "Maya|TEX_emissive_map",
                      "3dsMax|Parameters|emit_color_map", "3dsMax|main|emit_color_map"}};

/* Of a layered texture, the first layer. */
static const fbx_object *find_texture(const fbx_object *object, const char *const names[MOST_NAMES]) {
    const fbx_object *texture = NULL;
    for (size_t i = 0; !texture && i < MOST_NAMES && names[i]; i++) {
        texture = fbx_input(object, FBX_TEXTURE, names[i]);
        texture = texture ? texture : fbx_input(fbx_input(object, FBX_LAYERED_TEXTURE, names[i]), FBX_TEXTURE, NULL);
    }
    return texture;
}

static fbx_text file_name(const fbx_object *object) {
    static const char *const names[] = {"RelativeFilename", "FileName", "Filename"};
    fbx_text name = {"", 0};
    for (size_t i = 0; object && !name.size && i < COUNT_OF(names); i++)
        name = fbx_string(fbx_child(object->record, names[i]), 0);
    return name;
}

static bool embeds_file(const fbx_object *video) {
    const fbx_record *content = video ? fbx_child(video->record, "Content") : NULL;
    return content && content->value_count && content->values[content->value_count - 1].size;
}

/* A file that several textures use is embedded for only one of them. */
static const fbx_object *find_embedded(const fbx_scene *scene, const fbx_object *video, fbx_text name) {
    if (embeds_file(video))
        return video;
    for (const fbx_object *other = scene->objects; other < scene->objects + scene->object_count; other++) {
        fbx_text other_name = other->kind == FBX_VIDEO ? file_name(other) : (fbx_text){"", 0};
        if (name.size && other_name.size == name.size && memcmp(other_name.bytes, name.bytes, name.size) == 0 &&
            embeds_file(other))
            return other;
    }
    return NULL;
}

/* A texture's path is most often one of its author's machine. So after the path itself, if that is relative, its last
 * part is tried where artists keep textures. */
static bool read_side_image(const source *file, fbx_text name, file_data *out) {
    char given[LONGEST_PATH], tried[2 * LONGEST_PATH];
    snprintf(given, sizeof given, "%.*s", (int)min_of((double)name.size, LONGEST_PATH), name.bytes);
    for (char *at = strchr(given, '\\'); at; at = strchr(at, '\\'))
        *at = '/';
    const char *last = strrchr(given, '/') ? strrchr(given, '/') + 1 : given, *own = path_file_name(file->path);
    int stem = (int)(strrchr(own, '.') ? (size_t)(strrchr(own, '.') - own) : strlen(own));
    if (!*last || image_read_beside(file, given, out))
        return *last;
    static const char *const folders[] = {"", "textures/", "Textures/"};
    for (size_t i = 0; i < COUNT_OF(folders); i++) {
        snprintf(tried, sizeof tried, "%s%s", folders[i], last);
        if (image_read_beside(file, tried, out))
            return true;
    }
    snprintf(tried, sizeof tried, "%.*s.fbm/%s", stem, own, last);
    return image_read_beside(file, tried, out);
}

static snw_status read_image(source *file, fbx_scene *scene, const fbx_object *texture, bool cuts_out,
                             uint32_t *out_number, snw_error *error) {
    const fbx_object *video = fbx_input(texture, FBX_VIDEO, NULL);
    fbx_text name = file_name(video).size ? file_name(video) : file_name(texture), bytes;
    RETURN_IF_FAILED(
        fbx_spend(&scene->document.budget_bytes, (double)scene->object_count + LONGEST_PATH, "its textures", error));
    const fbx_object *embedded = find_embedded(scene, video, name), *key = embedded ? embedded
                                                                           : video  ? video
                                                                                    : texture;
    *out_number = source_find_image(file, key, cuts_out);
    if (*out_number || file->image_count >= MOST_IMAGES_SOUGHT)
        return SNW_OK;
    file_data data = {0};
    if (embedded) {
        RETURN_IF_FAILED(fbx_embedded_file(&scene->document, fbx_child(embedded->record, "Content"), &bytes, error));
    } else if (read_side_image(file, name, &data)) {
        bytes = (fbx_text){data.bytes, data.size};
    } else {
        log_write(
            file->log, SNW_LOG_WARNING,
            "%s: the texture \"%.*s\" is left out: it is not embedded, and no PNG or JPEG of that name lies beside "
            "the file",
            file->path, (int)min_of((double)name.size, 200), name.bytes);
        return SNW_OK;
    }
    snw_status status = source_add_image(file, key, (snw_image){bytes.bytes, bytes.size, cuts_out}, out_number, error);
    memory_release(file->allocator, data.bytes);
    return status;
}

static void read_placement(const fbx_scene *scene, const fbx_object *texture, fbx_material *out) {
    snw_vec3 scale = fbx_property_vec3(scene, texture, "Scaling", snw_v3(1, 1, 1));
    snw_vec3 offset = fbx_property_vec3(scene, texture, "Translation", VEC3_ZERO);
    out->uv_set = fbx_string(fbx_property(scene, texture, "UVSet"), FBX_PROPERTY_VALUE);
    memcpy(out->uv_scale, (double[]){scale.x, scale.y}, sizeof out->uv_scale);
    memcpy(out->uv_offset, (double[]){offset.x, offset.y}, sizeof out->uv_offset);
}

snw_status fbx_read_material(source *file, fbx_scene *scene, const fbx_object *object, int map_count, fbx_material *out,
                             snw_error *error) {
    *out =
        (fbx_material){.surface = {.key = object, .colour = {PLAIN_GREY, PLAIN_GREY, PLAIN_GREY}}, .uv_scale = {1, 1}};
    if (!object)
        return SNW_OK;
    material *surface = &out->surface;
    surface->cuts_out = find_texture(object, (const char *[MOST_NAMES]){"TransparentColor", "TransparencyFactor"});
    for (int map = map_count - 1; map >= 0; map--) {
        const fbx_object *texture = find_texture(object, map_names[map]);
        if (texture)
            RETURN_IF_FAILED(
                read_image(file, scene, texture, map == MAP_COLOUR && surface->cuts_out, &surface->images[map], error));
        if (surface->images[map])
            read_placement(scene, texture, out);
    }
    snw_vec3 colour =
        snw_scale(fbx_property_vec3(scene, object, "DiffuseColor", snw_v3(PLAIN_GREY, PLAIN_GREY, PLAIN_GREY)),
                  fbx_property_real(scene, object, "DiffuseFactor", 1));
    /* A texture replaces the colour. */
    if (surface->images[MAP_COLOUR] || !vec3_is_finite(colour))
        colour = snw_v3(1, 1, 1);
    memcpy(surface->colour, (double[]){snw_clamp(colour.x, 0, 1), snw_clamp(colour.y, 0, 1), snw_clamp(colour.z, 0, 1)},
           sizeof surface->colour);
    return SNW_OK;
}
