#include "image.h"

#include "apps/cli/cli.h"
#include "mesh.h"
#include "sinew/io.h"

#include <epoxy/gl.h>
#include <stdlib.h>
#include <zlib.h>

enum { CHANNELS = 3, PNG_FILTER_LEFT = 1, PNG_TRUE_COLOUR = 2 };

void image_read(image *self, unsigned framebuffer, int width, int height, int pane, int pane_count) {
    self->width = width * pane_count;
    self->height = height;
    self->pixels = grow(self->pixels, &self->capacity, (size_t)self->width * height, CHANNELS);
    glBindFramebuffer(GL_READ_FRAMEBUFFER, framebuffer);
    glPixelStorei(GL_PACK_ALIGNMENT, 1);
    glPixelStorei(GL_PACK_ROW_LENGTH, self->width);
    glReadPixels(0, 0, width, height, GL_RGB, GL_UNSIGNED_BYTE, self->pixels + (size_t)pane * width * CHANNELS);
}

static void put_u32(uint8_t *out, size_t value) {
    for (int k = 0; k < 4; k++)
        out[k] = (uint8_t)(value >> (24 - 8 * k));
}

static void write_chunk(FILE *file, const char *type, const uint8_t *data, size_t size) {
    uint8_t length[4], check[4];
    put_u32(length, size);
    put_u32(check, crc32_z(crc32_z(0, (const uint8_t *)type, 4), data, size));
    fwrite(length, 1, 4, file);
    fputs(type, file);
    fwrite(data, 1, size, file);
    fwrite(check, 1, 4, file);
}

static void write_png(const image *self, FILE *file) {
    size_t row_size = (size_t)self->width * CHANNELS, size = (row_size + 1) * self->height, capacity = 0;
    uLongf packed_size = compressBound(size);
    uint8_t *rows = grow(NULL, &capacity, size + packed_size, 1), *packed = rows + size, *out = rows;
    for (int y = self->height - 1; y >= 0; y--) {
        const uint8_t *row = self->pixels + y * row_size;
        *out++ = PNG_FILTER_LEFT;
        for (size_t x = 0; x < row_size; x++)
            *out++ = (uint8_t)(row[x] - (x < CHANNELS ? 0 : row[x - CHANNELS]));
    }
    compress(packed, &packed_size, rows, size);
    uint8_t header[13] = {[8] = 8, PNG_TRUE_COLOUR};
    put_u32(header, self->width);
    put_u32(header + 4, self->height);
    fputs("\x89PNG\r\n\x1A\n", file);
    write_chunk(file, "IHDR", header, sizeof header);
    write_chunk(file, "IDAT", packed, packed_size);
    write_chunk(file, "IEND", header, 0);
    free(rows);
}

int image_save(const image *self, const char *path) {
    snw_output *output;
    snw_error error;
    if (!self->pixels)
        return cli_fail("%s: no frame was drawn", path);
    if (snw_open_output(path, &output, &error) != SNW_OK)
        return cli_fail_with(&error);
    write_png(self, snw_get_output_stream(output));
    return snw_commit_output(output, &error) == SNW_OK ? CLI_DONE : cli_fail_with(&error);
}
