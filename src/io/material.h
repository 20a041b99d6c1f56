/* What a surface looks like, as far as both glTF and FBX can say it. */
#ifndef SINEW_IO_MATERIAL_H
#define SINEW_IO_MATERIAL_H

#include "io/source.h"

enum { MAP_COLOUR, MAP_NORMAL, MAP_EMISSION, MAP_COUNT };

typedef struct material {
    const void *key;            /* what its reader knows it by */
    const char *name;           /* or NULL. It lasts as long as the file's document. */
    double colour[3];           /* linear */
    uint32_t images[MAP_COUNT]; /* counted from 1 among the source's images; 0 for none */
    bool cuts_out;              /* the colour image's alpha marks holes */
} material;

typedef struct material_list {
    material *items;
    size_t count, capacity;
} material_list;

/* By an image file's first bytes; NULL for a kind that glTF does not know. */
const char *image_media_type(const void *bytes, size_t size);
/* Whether it is a PNG or a JPEG, which every program reads. */
bool image_is_portable(const void *bytes, size_t size);
/* Reads an image that a model names. It ends up in what is written, so a model must not be able to name just any file:
 * only a PNG or a JPEG at a relative path is read. */
bool image_read_beside(const source *file, const char *relative, file_data *out);

#endif
