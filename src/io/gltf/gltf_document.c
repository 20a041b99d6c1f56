/* Opening a glTF or GLB: its JSON and its buffers. */
#include "base/memory.h"
#include "io/gltf/gltf.h"
#include "platform/platform.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

static void close_document(source *file) {
    gltf_document *document = file->document;
    json_decref(document->root.value);
    for (size_t i = 0; i < document->buffer_count; i++)
        memory_release(file->allocator, document->buffers[i].owned);
    memory_release(file->allocator, document->buffers);
    memory_release(file->allocator, document->container);

    memory_release(file->allocator, document->node_places);
    memory_release(file->allocator, document);
}

snw_status gltf_follow(const gltf_document *document, const json_place *reference, const char *list, gltf_item *out,
                       snw_error *error) {
    out->list = json_member(&document->root, list);
    size_t count = json_array_size(out->list.value);
    double index = json_is_number(reference->value) ? json_number_value(reference->value) : -1;
    if (index < 0 || index >= (double)count || index != floor(index))
        return json_fail(reference, error, "expected the index of one of the %zu %s", count, list);
    out->place = json_item(&out->list, (size_t)index);
    return json_expect(&out->place, JSON_OBJECT, error);
}

snw_status gltf_uri_path(const source *file, const json_place *uri, char **out_path, snw_error *error) {
    const char *text = json_string_value(uri->value);
    char *relative = memory_copy_text(file->allocator, text), *out = relative;
    if (!relative)
        return error_no_memory(error, "a path");
    for (; *text; text++) {
        bool escaped = text[0] == '%' && isxdigit((unsigned char)text[1]) && isxdigit((unsigned char)text[2]);
        char letter = (char)(escaped ? strtol((char[]){text[1], text[2], 0}, NULL, 16) : *text);
        *out++ = (char)(letter == '\\' ? '/' : letter);
        text += escaped ? 2 : 0;
    }
    *out = '\0';
    bool is_relative = relative[0] != '/' && relative[strcspn(relative, ":/")] != ':';
    *out_path = is_relative ? path_beside(file->allocator, file->path, relative) : NULL;
    memory_release(file->allocator, relative);
    if (!is_relative)
        return json_fail(uri, error, "\"%.80s\" is not a relative path: only files that travel with the model are read",
                         json_string_value(uri->value));
    return *out_path ? SNW_OK : error_no_memory(error, "a path");
}

static snw_status decode_data_uri(const source *file, const json_place *uri, gltf_bytes *out, snw_error *error) {
    static const char marker[] = ";base64,",
                      alphabet[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    const char *text = strstr(json_string_value(uri->value), marker);
    if (!text)
        return json_fail(uri, error, "a data URI must be in base64");
    text += sizeof marker - 1;
    uint8_t digits[UINT8_MAX + 1] = {0}, *bytes = ALLOCATE(file->allocator, uint8_t, strlen(text));
    if (!bytes)
        return error_no_memory(error, "a buffer");
    *out = (gltf_bytes){bytes, 0, bytes};
    for (size_t i = 0; alphabet[i]; i++)
        digits[(uint8_t)alphabet[i]] = (uint8_t)(i + 1);
    for (uint32_t bits = 0, held = 0; *text && *text != '='; text++) {
        if (!digits[(uint8_t)*text])
            return json_fail(uri, error, "its base64 is corrupt after %zu bytes", out->size);
        bits = bits << 6 | (digits[(uint8_t)*text] - 1U);
        held += 6;
        if (held >= 8) {
            held -= 8;
            bytes[out->size++] = (uint8_t)(bits >> held);
        }
    }
    return SNW_OK;
}

static snw_status read_linked_buffer(const source *file, const json_place *uri, gltf_bytes *out, snw_error *error) {
    char *path;
    RETURN_IF_FAILED(gltf_uri_path(file, uri, &path, error));
    /* A buffer is copied into what is written, so a model must not be able to name just any file. */
    const char *own = path + (path_file_name(file->path) - file->path);
    file_data data = {0};
    snw_status status = strncmp(own, "../", 3) == 0 || strstr(own, "/../")
                            ? json_fail(uri, error, "a buffer must lie in the model's folder, or below it")
                            : error_prefix(error, file_fetch_linked(&file->files, path, file->allocator, &data, error),
                                           "%s: a buffer", file->path);
    memory_release(file->allocator, path);
    *out = (gltf_bytes){(const uint8_t *)data.bytes, data.size, data.bytes};
    return status;
}

snw_status gltf_read_uri(const source *file, const json_place *uri, gltf_bytes *out, snw_error *error) {
    bool is_data = strncmp(json_string_value(uri->value), "data:", strlen("data:")) == 0;
    return (is_data ? decode_data_uri : read_linked_buffer)(file, uri, out, error);
}

static snw_status read_buffer(const source *file, const json_place *buffer, gltf_bytes binary_chunk, gltf_bytes *out,
                              snw_error *error) {
    const char *text = NULL;
    double length = 0;
    RETURN_IF_FAILED(json_require(buffer, (const char *const[]){"byteLength", NULL}, error));
    RETURN_IF_FAILED(json_read_number(buffer, "byteLength", 0, (double)FILE_MAX_BYTES, &length, error));
    RETURN_IF_FAILED(json_read_text(buffer, "uri", &text, error));
    json_place uri = json_member(buffer, "uri");
    if (text)
        RETURN_IF_FAILED(gltf_read_uri(file, &uri, out, error));
    else if (buffer->index == 0 && binary_chunk.bytes)
        *out = binary_chunk;
    else
        return json_member(buffer, "extensions").value
                   ? SNW_OK
                   : json_fail(buffer, error, "it has no uri, and the file has no binary chunk for it");
    if ((double)out->size < length)
        return json_fail(buffer, error, "it should hold %.0f bytes, and holds %zu: it is cut short", length, out->size);
    out->size = (size_t)length;
    return SNW_OK;
}

/* Takes the next chunk from `rest` where it has this type. */
static snw_status take_chunk(const source *file, gltf_bytes *rest, size_t total, uint32_t type, gltf_bytes *out,
                             snw_error *error) {
    if (rest->size < GLB_CHUNK_HEADER_BYTES || read_little_u32(rest->bytes + 4) != type)
        return SNW_OK;
    size_t size = read_little_u32(rest->bytes), left = rest->size - GLB_CHUNK_HEADER_BYTES;
    if (size > left)
        return error_set(error, SNW_BAD_FILE, "%s: byte %zu: a chunk of %zu bytes starts where %zu are left",
                         file->path, total - rest->size, size, left);
    *out = (gltf_bytes){.bytes = rest->bytes + GLB_CHUNK_HEADER_BYTES, .size = size};
    *rest = (gltf_bytes){.bytes = out->bytes + size, .size = left - size};
    return SNW_OK;
}

static snw_status open_container(const source *file, file_data *data, gltf_bytes *json, gltf_bytes *binary,
                                 snw_error *error) {
    gltf_document *document = file->document;
    size_t total = data->size < GLB_HEADER_BYTES ? GLB_HEADER_BYTES : read_little_u32(data->bytes + 8);
    if (total > data->size || total < GLB_HEADER_BYTES)
        return error_set(error, SNW_BAD_FILE,
                         "%s: it ends at byte %zu, and its header says %zu: it is cut short or corrupt", file->path,
                         data->size, total);
    if (read_little_u32(data->bytes + 4) != 2)
        return error_set(error, SNW_UNSUPPORTED, "%s: it is GLB version %u, and only 2 is read", file->path,
                         read_little_u32(data->bytes + 4));
    document->container = data->bytes;
    data->bytes = NULL;
    gltf_bytes *rest = &document->other_chunks;
    *rest = (gltf_bytes){.bytes = (const uint8_t *)document->container + GLB_HEADER_BYTES,
                         .size = total - GLB_HEADER_BYTES};
    RETURN_IF_FAILED(take_chunk(file, rest, total, GLB_JSON_CHUNK, json, error));
    if (!json->bytes)
        return error_set(error, SNW_BAD_FILE, "%s: byte %d: expected the JSON chunk", file->path, GLB_HEADER_BYTES);
    while (json->size && json->bytes[json->size - 1] == 0)
        json->size--;
    return take_chunk(file, rest, total, GLB_BINARY_CHUNK, binary, error);
}

static snw_status parse_json(const source *file, gltf_bytes json, snw_error *error) {
    gltf_document *document = file->document;
    RETURN_IF_FAILED(gltf_parse_json(file, json, &document->root, error));
    const char *version = json_string_value(json_object_get(json_object_get(document->root.value, "asset"), "version"));
    if (!version)
        return error_set(error, SNW_BAD_FILE, "%s: it is JSON, but not glTF: it has no asset.version", file->path);
    if (version[0] != '2')
        return error_set(error, SNW_UNSUPPORTED, "%s: it is glTF %.20s, and only 2 is read", file->path, version);
    return SNW_OK;
}

/* Those that are read, those that only change how things look, and compression, which is named where it is met. */
static bool is_harmless_extension(const char *name) {
    static const char *const words[] = {"_materials_",
                                        "_texture_",
                                        "_lights_",
                                        "_technique",
                                        "_shadow",
                                        "_xmp",
                                        "_audio",
                                        "VRM",
                                        "KHR_mesh_quantization",
                                        "KHR_animation_pointer",
                                        "KHR_node_",
                                        "EXT_mesh_gpu_instancing",
                                        "_meshopt_compression",
                                        "KHR_draco_mesh_compression"};
    for (size_t i = 0; i < COUNT_OF(words); i++)
        if (strstr(name, words[i]))
            return true;
    return false;
}

static snw_status check_required_extensions(const source *file, snw_error *error) {
    const gltf_document *document = file->document;
    json_t *required = json_member(&document->root, "extensionsRequired").value;
    for (size_t i = 0; i < json_array_size(required); i++) {
        const char *name = json_string_value(json_array_get(required, i));
        if (name && !is_harmless_extension(name))
            return error_set(
                error, SNW_UNSUPPORTED,
                "%s: extensionsRequired[%zu]: it needs the extension \"%.80s\", which is not read: export without it",
                file->path, i, name);
    }
    return SNW_OK;
}

static snw_status list_side_files(source *file, const char *list, snw_error *error) {
    const gltf_document *document = file->document;
    json_t *holders = json_member(&document->root, list).value;
    for (size_t i = 0; i < json_array_size(holders); i++) {
        json_place uri = {.value = json_object_get(json_array_get(holders, i), "uri"), .key = file->path};
        char *path = NULL;
        if (!json_is_string(uri.value) || strncmp(json_string_value(uri.value), "data:", strlen("data:")) == 0)
            continue;
        if (!RESERVE(file->allocator, file->side_files, file->side_file_capacity, file->side_file_count + 1) ||
            gltf_uri_path(file, &uri, &path, NULL) == SNW_NO_MEMORY)
            return error_no_memory(error, "its links");
        if (path)
            file->side_files[file->side_file_count++] = file->files.read ? path_tidy(path) : path;
    }
    return SNW_OK;
}

snw_status gltf_open(source *file, file_data *data, snw_error *error) {
    gltf_document *document = file->document = ALLOCATE(file->allocator, gltf_document, 1);
    if (!document)
        return error_no_memory(error, "a glTF document");
    file->close_document = close_document;
    gltf_bytes json = {0}, binary = {0};
    if (data->size >= 4 && read_little_u32(data->bytes) == GLB_MAGIC)
        RETURN_IF_FAILED(open_container(file, data, &json, &binary, error));
    else
        json = (gltf_bytes){.bytes = (const uint8_t *)data->bytes, .size = data->size};
    RETURN_IF_FAILED(parse_json(file, json, error));
    RETURN_IF_FAILED(check_required_extensions(file, error));
    json_place buffers = json_member(&document->root, "buffers");
    document->buffers = ALLOCATE(file->allocator, gltf_bytes, json_array_size(buffers.value));
    if (!document->buffers)
        return error_no_memory(error, "its buffers");
    document->buffer_count = json_array_size(buffers.value);
    for (size_t i = 0; i < document->buffer_count; i++) {
        json_place buffer = json_item(&buffers, i);
        RETURN_IF_FAILED(read_buffer(file, &buffer, binary, &document->buffers[i], error));
    }
    RETURN_IF_FAILED(list_side_files(file, "buffers", error));
    return list_side_files(file, "images", error);
}
