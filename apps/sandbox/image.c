#include "image.h"

#include "apps/cli/cli.h"
#include "mesh.h"

#include <epoxy/gl.h>
#include <jpeglib.h>
#include <png.h>
#include <setjmp.h>
#include <stdlib.h>

enum { RGB = 3, RGBA = 4, LONGEST_SIDE = 8192 };

static void resize(image *self, int width, int height, int channels) {
    self->width = width;
    self->height = height;
    self->pixels = grow(self->pixels, &self->capacity, (size_t)width * height * channels, 1);
}

void image_read(image *self, unsigned framebuffer, int width, int height, int pane, int pane_count) {
    resize(self, width * pane_count, height, RGB);
    glBindFramebuffer(GL_READ_FRAMEBUFFER, framebuffer);
    glPixelStorei(GL_PACK_ALIGNMENT, 1);
    glPixelStorei(GL_PACK_ROW_LENGTH, self->width);
    glReadPixels(0, 0, width, height, GL_RGB, GL_UNSIGNED_BYTE, self->pixels + (size_t)pane * width * RGB);
}

int image_save(const image *self, const char *path) {
    if (!self->pixels)
        return cli_fail("%s: no frame was drawn", path);
    snw_output *output = cli_open_output(path);
    if (!output)
        return CLI_BAD_INPUT;
    png_image png = {
        .version = PNG_IMAGE_VERSION, .width = self->width, .height = self->height, .format = PNG_FORMAT_RGB};
    if (!png_image_write_to_stdio(&png, snw_get_output_stream(output), 0, self->pixels, -self->width * RGB, NULL))
        return cli_fail("%s: cannot write it: %s", path, png.message);
    return CLI_DONE;
}

static bool decode_png(image *self, const snw_image *file) {
    png_image png = {.version = PNG_IMAGE_VERSION};
    bool fits = png_image_begin_read_from_memory(&png, file->bytes, file->size) && png.width <= LONGEST_SIDE &&
                png.height <= LONGEST_SIDE;
    png.format = PNG_FORMAT_RGBA;
    if (fits)
        resize(self, (int)png.width, (int)png.height, RGBA);
    bool decoded = fits && png_image_finish_read(&png, NULL, self->pixels, 0, NULL);
    png_image_free(&png);
    return decoded;
}

static void leave_jpeg(j_common_ptr jpeg) {
    longjmp(*(jmp_buf *)jpeg->client_data, 1);
}

static bool read_jpeg(image *self, const snw_image *file, struct jpeg_decompress_struct *jpeg) {
    jmp_buf way_out;
    jpeg->client_data = &way_out;
    if (setjmp(way_out))
        return false;
    jpeg_create_decompress(jpeg);
    jpeg_mem_src(jpeg, file->bytes, file->size);
    jpeg_read_header(jpeg, TRUE);
    if (jpeg->image_width > LONGEST_SIDE || jpeg->image_height > LONGEST_SIDE)
        return false;
    jpeg->out_color_space = JCS_EXT_RGBA;
    jpeg_start_decompress(jpeg);
    resize(self, (int)jpeg->output_width, (int)jpeg->output_height, RGBA);
    for (int y = 0; y < self->height; y++)
        jpeg_read_scanlines(jpeg, &(JSAMPROW){self->pixels + (size_t)y * self->width * RGBA}, 1);
    return true;
}

bool image_decode(image *self, const snw_image *file) {
    if (decode_png(self, file))
        return true;
    struct jpeg_error_mgr errors;
    struct jpeg_decompress_struct jpeg = {.err = jpeg_std_error(&errors)};
    errors.error_exit = leave_jpeg;
    bool decoded = read_jpeg(self, file, &jpeg);
    jpeg_destroy_decompress(&jpeg);
    return decoded;
}
