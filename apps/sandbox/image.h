/* Pictures: read back from OpenGL and saved as PNG, or decoded from an avatar's file. */
#ifndef SINEW_SANDBOX_IMAGE_H
#define SINEW_SANDBOX_IMAGE_H

#include "sinew/io.h"

/* As read back, RGB with the bottom row first. As decoded, RGBA with the top row first. */
typedef struct image {
    uint8_t *pixels;
    size_t capacity;
    int width, height;
} image;

/* Reads a framebuffer of one sample a pixel into pane `pane` of `pane_count`, which lie side by side. */
void image_read(image *self, unsigned framebuffer, int width, int height, int pane, int pane_count);
/* CLI_DONE, or CLI_BAD_INPUT after a message. */
int image_save(const image *self, const char *path);
/* False for what is no PNG or JPEG, or is too large. */
bool image_decode(image *self, const snw_image *file);

#endif
