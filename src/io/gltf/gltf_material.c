/* What a glTF material looks like: its colour, and the image that its colour is multiplied by. */
#include "base/memory.h"
#include "io/gltf/gltf.h"

#include <string.h>

#define PLAIN_GREY 0.8

/* The object of `list` that `holder`'s member `key` gives the index of. */
static bool follow(const source *file, const json_place *holder, const char *key, const char *list, gltf_item *out) {
    json_place reference = json_member(holder, key);
    return gltf_follow(file->document, &reference, list, out, NULL) == SNW_OK;
}

static gltf_bytes read_image(const source *file, const json_place *image) {
    const gltf_document *document = file->document;
    json_place uri = json_member(image, "uri");
    gltf_bytes data = {0};
    gltf_item view, buffer;
    if (json_is_string(uri.value)) {
        if (gltf_read_uri(file, &uri, &data, NULL) != SNW_OK)
            data.size = 0;
    } else if (follow(file, image, "bufferView", "bufferViews", &view) &&
               follow(file, &view.place, "buffer", "buffers", &buffer)) {
        const gltf_bytes *whole = &document->buffers[buffer.place.index];
        double offset = json_number_value(json_member(&view.place, "byteOffset").value);
        double length = json_number_value(json_member(&view.place, "byteLength").value);
        if (whole->bytes && offset >= 0 && length > 0 && offset + length <= (double)whole->size)
            data = (gltf_bytes){.bytes = whole->bytes + (size_t)offset, .size = (size_t)length};
    }
    return data;
}

static snw_status use_image(source *file, const json_place *material, const json_place *use, uint32_t *out_image,
                            snw_error *error) {
    gltf_item texture, image;
    if (!follow(file, use, "index", "textures", &texture) || !follow(file, &texture.place, "source", "images", &image))
        return SNW_OK;
    const char *alpha_mode = json_string_value(json_member(material, "alphaMode").value);
    bool cuts_out = alpha_mode && strcmp(alpha_mode, "OPAQUE") != 0;
    *out_image = source_find_image(file, image.place.value, cuts_out);
    if (*out_image)
        return SNW_OK;
    gltf_bytes data = read_image(file, &image.place);
    snw_status status =
        source_add_image(file, image.place.value, (snw_image){data.bytes, data.size, cuts_out}, out_image, error);
    memory_release(file->allocator, data.owned);
    return status;
}

snw_status gltf_read_material(source *file, const json_place *primitive, bool has_uvs, gltf_material *out,
                              snw_error *error) {
    *out = (gltf_material){.tint = {PLAIN_GREY, PLAIN_GREY, PLAIN_GREY, 1}};
    gltf_item material;
    if (!follow(file, primitive, "material", "materials", &material))
        return SNW_OK;
    json_place surface = json_member(&material.place, "pbrMetallicRoughness");
    json_place use = json_member(&surface, "baseColorTexture");
    if (has_uvs)
        RETURN_IF_FAILED(use_image(file, &material.place, &use, &out->image, error));
    if (out->image)
        out->tint[0] = out->tint[1] = out->tint[2] = 1;
    json_read_numbers(&surface, "baseColorFactor", 4, out->tint, NULL);
    return SNW_OK;
}
