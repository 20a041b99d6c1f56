/* Pictures read back from OpenGL, and saved as PNG. */
#ifndef SINEW_SANDBOX_IMAGE_H
#define SINEW_SANDBOX_IMAGE_H

#include "sinew/base.h"

/* RGB, with the bottom row first. */
typedef struct image {
    uint8_t *pixels;
    size_t capacity;
    int width, height;
} image;

/* Reads a framebuffer of one sample a pixel into pane `pane` of `pane_count`, which lie side by side. */
void image_read(image *self, unsigned framebuffer, int width, int height, int pane, int pane_count);
/* CLI_DONE, or CLI_BAD_INPUT after a message. */
int image_save(const image *self, const char *path);

#endif
