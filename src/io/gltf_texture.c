/* A material's base colour texture, decoded so that it can tint vertices. Only PNG is read. */
#include "base/memory.h"
#include "io/gltf.h"

#include <png.h>

enum { CHANNELS = 4, MOST_PIXELS = 8192 * 8192 };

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
        if (offset >= 0 && length > 0 && offset + length <= (double)whole->size)
            data = (gltf_bytes){.bytes = whole->bytes + (size_t)offset, .size = (size_t)length};
    }
    return data;
}

static void decode(const source *file, gltf_bytes data, gltf_texture *out) {
    png_image png = {.version = PNG_IMAGE_VERSION};
    if (!data.size || !png_image_begin_read_from_memory(&png, data.bytes, data.size))
        return;
    png.format = PNG_FORMAT_RGBA;
    size_t count = (size_t)png.width * png.height;
    out->pixels = count <= MOST_PIXELS ? ALLOCATE(file->allocator, uint8_t, CHANNELS * count) : NULL;
    if (out->pixels && png_image_finish_read(&png, NULL, out->pixels, 0, NULL)) {
        out->width = png.width;
        out->height = png.height;
    }
    png_image_free(&png);
}

const gltf_texture *gltf_use_texture(const source *file, const json_place *surface) {
    gltf_texture *kept = &((gltf_document *)file->document)->texture;
    json_place use = json_member(surface, "baseColorTexture");
    gltf_item texture, image;
    if (!follow(file, &use, "index", "textures", &texture) || !follow(file, &texture.place, "source", "images", &image))
        return NULL;
    if (kept->image != image.place.value) {
        memory_release(file->allocator, kept->pixels);
        *kept = (gltf_texture){.image = image.place.value};
        gltf_bytes data = read_image(file, &image.place);
        decode(file, data, kept);
        memory_release(file->allocator, data.owned);
    }
    return kept->width ? kept : NULL;
}

double gltf_sample_texture(const gltf_texture *texture, const double uv[2], size_t channel) {
    size_t x = (size_t)snw_clamp((uv[0] - floor(uv[0])) * (double)texture->width, 0, (double)texture->width - 1);
    size_t y = (size_t)snw_clamp((uv[1] - floor(uv[1])) * (double)texture->height, 0, (double)texture->height - 1);
    return pow(texture->pixels[CHANNELS * (y * texture->width + x) + channel] / (double)UINT8_MAX, 2.2);
}
