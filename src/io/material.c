#include "io/material.h"

#include "base/memory.h"

#include <string.h>

const char *image_media_type(const void *bytes, size_t size) {
    static const struct {
        const char *mark, *type;
    } kinds[] = {
        {"\x89PNG", "image/png"}, {"\xFF\xD8\xFF", "image/jpeg"}, {"RIFF", "image/webp"}, {"\xABKTX", "image/ktx2"}};
    for (size_t i = 0; i < COUNT_OF(kinds); i++)
        if (size >= strlen(kinds[i].mark) && memcmp(bytes, kinds[i].mark, strlen(kinds[i].mark)) == 0)
            return kinds[i].type;
    return NULL;
}

bool image_is_portable(const void *bytes, size_t size) {
    const char *type = image_media_type(bytes, size);
    return type && (strcmp(type, "image/png") == 0 || strcmp(type, "image/jpeg") == 0);
}

bool image_read_beside(const source *file, const char *relative, file_data *out) {
    bool is_relative = relative[0] != '/' && !strchr(relative, ':');
    bool is_image = path_has_extension(relative, ".png") || path_has_extension(relative, ".jpg") ||
                    path_has_extension(relative, ".jpeg");
    char *path = is_relative && is_image ? path_beside(file->allocator, file->path, relative) : NULL;
    *out = (file_data){0};
    bool found = path && file_fetch_linked(&file->files, path, file->allocator, out, NULL) == SNW_OK &&
                 image_is_portable(out->bytes, out->size);
    memory_release(file->allocator, path);
    if (!found) {
        memory_release(file->allocator, out->bytes);
        *out = (file_data){0};
    }
    return found;
}
