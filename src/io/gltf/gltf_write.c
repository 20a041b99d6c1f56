/* Writing clips as glTF, GLB or VRMA: animations, added to the body's own document or to a new one. */
#include "base/memory.h"
#include "io/gltf/gltf_build.h"
#include "platform/platform.h"

#include <string.h>

static void embed(gltf_builder *out, json_t *holder, const char *media_type, const uint8_t *bytes, size_t size) {
    static const char alphabet[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    enum { PREFIX_SIZE = 64 };
    char *text = ALLOCATE(out->allocator, char, PREFIX_SIZE + size / 3 * 4 + 4);
    char *at = text ? text + snprintf(text, PREFIX_SIZE, "data:%s;base64,", media_type) : NULL;
    for (size_t i = 0; at && i < size; i += 3) {
        uint32_t bits = (uint32_t)bytes[i] << 16 | (i + 1 < size ? (uint32_t)bytes[i + 1] << 8 : 0) |
                        (i + 2 < size ? bytes[i + 2] : 0);
        for (size_t k = 0; k < 4; k++)
            *at++ = (char)(i + k <= size ? alphabet[bits >> (18 - 6 * k) & 0x3F] : '=');
    }
    gltf_set(out, holder, "uri", json_string(text));
    memory_release(out->allocator, text);
}

static bool is_link(const json_t *holder) {
    const char *uri = json_string_value(json_object_get(holder, "uri"));
    return uri && strncmp(uri, "data:", strlen("data:")) != 0;
}

/* A link that leads to no image stays as it is. */
static void embed_images(gltf_builder *out, const source *file) {
    json_t *images = json_object_get(out->root, "images");
    for (size_t i = 0; i < json_array_size(images); i++) {
        json_t *image = json_array_get(images, i);
        json_place uri = {.value = json_object_get(image, "uri"), .key = file->path};
        char *path = NULL;
        file_data data = {0};
        if (is_link(image) && gltf_uri_path(file, &uri, &path, NULL) == SNW_OK &&
            (file->files.read || platform_examine(path).kind == PATH_FILE) &&
            file_fetch_linked(&file->files, path, file->allocator, &data, NULL) == SNW_OK &&
            image_media_type(data.bytes, data.size))
            embed(out, image, image_media_type(data.bytes, data.size), (const uint8_t *)data.bytes, data.size);
        memory_release(file->allocator, path);
        memory_release(file->allocator, data.bytes);
    }
}

/* The program's own files are in no folder of the disk, so they share one only with an output in memory. */
static bool share_folder(const source *file, const snw_output *output) {
    const snw_allocator *allocator = file->allocator;
    char *folders[] = {path_beside(allocator, output_path(output), "."), path_beside(allocator, file->path, ".")};
    bool same = folders[0] && folders[1] &&
                (file->files.read
                     ? snw_get_output_bytes(output, NULL) && strcmp(path_tidy(folders[0]), path_tidy(folders[1])) == 0
                     : path_facts_match(platform_examine(folders[0]), platform_examine(folders[1])));
    memory_release(allocator, folders[0]);
    memory_release(allocator, folders[1]);
    return same;
}

/* What the body links to is embedded, unless the links still hold from where the result goes. */
static void keep_resources(gltf_builder *out, const source *file, bool links_hold, bool binary) {
    const gltf_document *document = file->document;
    for (size_t i = binary; i < document->buffer_count; i++) {
        json_t *buffer = json_array_get(json_object_get(out->root, "buffers"), i);
        if (document->buffers[i].bytes && (!json_object_get(buffer, "uri") || (is_link(buffer) && !links_hold)))
            embed(out, buffer, "application/octet-stream", document->buffers[i].bytes, document->buffers[i].size);
    }
    if (!links_hold)
        embed_images(out, file);
}

static size_t padded(size_t size) {
    return (size + 3) / 4 * 4;
}

static void write_u32(snw_output *output, size_t value) {
    output_bytes(output,
                 (uint8_t[]){(uint8_t)value, (uint8_t)(value >> 8), (uint8_t)(value >> 16), (uint8_t)(value >> 24)}, 4);
}

static void write_padded(snw_output *output, gltf_bytes data, char filler) {
    if (data.size)
        output_bytes(output, data.bytes, data.size);
    for (size_t at = data.size; at < padded(data.size); at++)
        output_byte(output, filler);
}

static snw_status write_container(gltf_builder *out, gltf_bytes old_data, gltf_bytes other_chunks, snw_output *output,
                                  snw_error *error) {
    size_t binary_size = out->start + out->added_size;
    if (!json_array_size(json_object_get(out->root, "buffers")))
        gltf_append(out, out->root, "buffers", json_object());
    json_t *buffer = json_array_get(json_object_get(out->root, "buffers"), 0);
    json_object_del(buffer, "uri");
    gltf_set(out, buffer, "byteLength", json_integer((json_int_t)binary_size));
    char *json = out->failed ? NULL : gltf_dump_json(out->allocator, out->root, JSON_COMPACT);
    size_t json_size = json ? strlen(json) : 0;
    size_t total =
        GLB_HEADER_BYTES + 2 * GLB_CHUNK_HEADER_BYTES + padded(json_size) + binary_size + padded(other_chunks.size);
    if (!json_size)
        return error_no_memory(error, "its JSON");
    if (total > UINT32_MAX) {
        memory_release(out->allocator, json);
        return error_set(error, SNW_FULL, "it would be larger than a GLB's limit of 4 GB");
    }
    const size_t header[] = {GLB_MAGIC, 2, total, padded(json_size), GLB_JSON_CHUNK};
    for (size_t i = 0; i < COUNT_OF(header); i++)
        write_u32(output, header[i]);
    write_padded(output, (gltf_bytes){.bytes = (const uint8_t *)json, .size = json_size}, ' ');
    memory_release(out->allocator, json);
    write_u32(output, binary_size);
    write_u32(output, GLB_BINARY_CHUNK);
    write_padded(output, old_data, 0);
    write_padded(output, (gltf_bytes){.bytes = out->added, .size = out->added_size}, 0);
    write_padded(output, other_chunks, 0);
    return SNW_OK;
}

static snw_status write_text(gltf_builder *out, snw_output *output, snw_error *error) {
    if (out->added_size) {
        json_t *buffer = json_pack("{s:I}", "byteLength", (json_int_t)out->added_size);
        embed(out, buffer, "application/octet-stream", out->added, out->added_size);
        gltf_append(out, out->root, "buffers", buffer);
    }
    char *json = out->failed ? NULL : gltf_dump_json(out->allocator, out->root, JSON_INDENT(1));
    if (!json)
        return error_no_memory(error, "its JSON");
    output_format(output, "%s\n", json);
    memory_release(out->allocator, json);
    return SNW_OK;
}

static snw_status add_new_body(gltf_builder *out, const snw_save_def *def, snw_error *error) {
    const snw_rig_info *rig = snw_get_rig_info(snw_get_clip_info(def->clips[0])->rig);
    model body;
    snw_status status = model_make(&body, rig, def->body, false, &def->log, error);
    if (status == SNW_OK)
        gltf_add_rig(out, rig, &body);
    model_release(&body);
    return status;
}

/* `document` is the one that is added to, or NULL. */
static gltf_builder start_builder(const snw_asset *body, const gltf_document *document, bool binary) {
    return (gltf_builder){.allocator = body ? &body->allocator : NULL,
                          .root = document ? json_deep_copy(document->root.value) : json_object(),
                          .buffer = binary || !document ? 0 : document->buffer_count,
                          .start =
                              binary && document && document->buffer_count ? padded(document->buffers[0].size) : 0};
}

static snw_status finish_builder(gltf_builder *out, const gltf_document *document, bool binary, snw_status status,
                                 snw_output *output, snw_error *error) {
    gltf_bytes old_data = document && document->buffer_count ? document->buffers[0] : (gltf_bytes){0};
    if (status == SNW_OK)
        status =
            binary ? write_container(out, old_data, document ? document->other_chunks : (gltf_bytes){0}, output, error)
                   : write_text(out, output, error);
    json_decref(out->root);
    memory_release(out->allocator, out->added);
    return status;
}

snw_status gltf_write(const snw_save_def *def, snw_output *output, progress *meter, snw_error *error) {
    const char *path = output_path(output);
    const snw_asset *body = def->body;
    bool binary = !path_has_extension(path, ".gltf"), is_vrma = path_has_extension(path, ".vrma");
    const gltf_document *document = asset_is_gltf(body) && !is_vrma ? body->file.document : NULL;
    gltf_builder out = start_builder(body, document, binary);
    out.meter = meter;
    out.clip_count = def->clip_count;
    snw_status status = SNW_OK;
    if (is_vrma)
        gltf_add_vrm_animations(&out, def);
    else if (document)
        keep_resources(&out, &body->file, binary == (document->container != NULL) && share_folder(&body->file, output),
                       binary);
    else
        status = add_new_body(&out, def, error);
    if (status == SNW_OK && !is_vrma)
        gltf_add_animations(&out, def, document ? body : NULL);
    return finish_builder(&out, document, binary, status, output, error);
}

snw_status gltf_write_rooted(const snw_asset *body, int top, const char *name, snw_output *output, snw_error *error) {
    const gltf_document *document = body->file.document;
    bool binary = document->container != NULL;
    gltf_builder out = start_builder(body, document, binary);
    return finish_builder(&out, document, binary, gltf_add_root(&out, body, top, name, error), output, error);
}
