#include "render.h"

#include "apps/cli/cli.h"
#include "font.h"
#include "fragment_shader.h"
#include "image.h"
#include "vertex_shader.h"

#include <epoxy/gl.h>
#include <stdlib.h>

#define NEAR_M 0.04
#define FAR_M 400.0
#define SHADOW_DEPTH_M 60.0

typedef enum pass { PASS_SOLID, PASS_SHADOW, PASS_SKY, PASS_OVERLAY, PASS_COUNT } pass;

/* By columns, as OpenGL takes it. */
typedef struct matrix {
    float at[4][4];
} matrix;

struct renderer {
    GLuint programs[PASS_COUNT], current;
    GLint model_location, style_location;
    GLuint font, shadows, shadow_framebuffer;
    int shadow_size;
    matrix sun_projection;
    gpu_mesh layers[LAYER_COUNT], sky;
    GLuint *images; /* the first is plain white */
    size_t image_count, image_capacity;
};

static snw_quat sun_rotation(void) {
    return snw_quat_mul(snw_quat_from_axis(snw_v3(0, 1, 0), -55 * SNW_DEGREE),
                        snw_quat_from_axis(snw_v3(1, 0, 0), -48 * SNW_DEGREE));
}

static matrix matrix_of(snw_pose pose) {
    const snw_vec3 columns[] = {snw_rotate(pose.rotation, snw_v3(1, 0, 0)), snw_rotate(pose.rotation, snw_v3(0, 1, 0)),
                                snw_rotate(pose.rotation, snw_v3(0, 0, 1)), pose.position};
    matrix m = {.at[3][3] = 1};
    for (int k = 0; k < 4; k++) {
        m.at[k][0] = (float)columns[k].x;
        m.at[k][1] = (float)columns[k].y;
        m.at[k][2] = (float)columns[k].z;
    }
    return m;
}

static matrix seen_from(const double projection[4][4], snw_pose viewer) {
    matrix view = matrix_of(snw_pose_inverse(viewer)), product = {0};
    for (int column = 0; column < 4; column++)
        for (int row = 0; row < 4; row++)
            for (int k = 0; k < 4; k++)
                product.at[column][row] += (float)projection[k][row] * view.at[column][k];
    return product;
}

static matrix view_projection_of(const camera *view) {
    double width = view->right - view->left, height = view->up - view->down, depth = NEAR_M - FAR_M;
    const double projection[4][4] = {
        {2 / width},
        {0, 2 / height},
        {(view->right + view->left) / width, (view->up + view->down) / height, (FAR_M + NEAR_M) / depth, -1},
        {0, 0, 2 * FAR_M * NEAR_M / depth}};
    return seen_from(projection, view->pose);
}

snw_quat rotation_facing(snw_vec3 direction) {
    return snw_quat_mul(snw_quat_from_axis(snw_v3(0, 1, 0), atan2(-direction.x, -direction.z)),
                        snw_quat_from_axis(snw_v3(1, 0, 0), atan2(direction.y, hypot(direction.x, direction.z))));
}

camera camera_for_window(snw_pose pose, double vertical_angle, int width, int height) {
    double up = tan(vertical_angle / 2), right = up * width / height;
    return (camera){pose, -right, right, -up, up, width, height, .shows_screen_layer = true};
}

void gpu_mesh_upload(gpu_mesh *self, const mesh *source) {
    if (!self->array) {
        glGenVertexArrays(1, &self->array);
        glGenBuffers(1, &self->buffer);
        glBindVertexArray(self->array);
        glBindBuffer(GL_ARRAY_BUFFER, self->buffer);
        glVertexAttribPointer(0, 3, GL_FLOAT, GL_FALSE, sizeof(vertex), (void *)offsetof(vertex, position));
        glVertexAttribPointer(1, 3, GL_FLOAT, GL_FALSE, sizeof(vertex), (void *)offsetof(vertex, normal));
        glVertexAttribPointer(2, 4, GL_UNSIGNED_BYTE, GL_TRUE, sizeof(vertex), (void *)offsetof(vertex, colour));
        glVertexAttribPointer(3, 2, GL_FLOAT, GL_FALSE, sizeof(vertex), (void *)offsetof(vertex, uv));
        for (GLuint attribute = 0; attribute < 4; attribute++)
            glEnableVertexAttribArray(attribute);
    }
    glBindBuffer(GL_ARRAY_BUFFER, self->buffer);
    glBufferData(GL_ARRAY_BUFFER, (GLsizeiptr)(source->count * sizeof(vertex)), source->vertices, GL_DYNAMIC_DRAW);
    self->count = (int)source->count;
}

void gpu_mesh_free(gpu_mesh *self) {
    glDeleteVertexArrays(1, &self->array);
    glDeleteBuffers(1, &self->buffer);
    *self = (gpu_mesh){0};
}

void picture_clear(picture *self) {
    self->solid_count = 0;
    for (int k = 0; k < LAYER_COUNT; k++)
        self->layers[k].count = 0;
}

void picture_add(picture *self, solid item) {
    self->solids = grow(self->solids, &self->solid_capacity, self->solid_count + 1, sizeof item);
    self->solids[self->solid_count++] = item;
}

void picture_free(picture *self) {
    free(self->solids);
    for (int k = 0; k < LAYER_COUNT; k++)
        mesh_free(&self->layers[k]);
}

static GLuint build_program(const char *pass_name) {
    GLuint program = glCreateProgram();
    char log[1024] = "";
    for (int k = 0; k < 2; k++) {
        const char *parts[] = {"#version 330 core\n#define ", pass_name, "\n",
                               (const char *)(k ? fragment_shader : vertex_shader)};
        GLuint shader = glCreateShader(k ? GL_FRAGMENT_SHADER : GL_VERTEX_SHADER);
        glShaderSource(shader, 4, parts, NULL);
        glCompileShader(shader);
        if (!log[0])
            glGetShaderInfoLog(shader, sizeof log, NULL, log);
        glAttachShader(program, shader);
        glDeleteShader(shader);
    }
    GLint linked;
    glLinkProgram(program);
    glGetProgramiv(program, GL_LINK_STATUS, &linked);
    if (!linked)
        cli_fail("the graphics driver refuses the %s shader: %s", pass_name, log);
    return linked ? program : 0;
}

static GLuint new_texture(GLenum unit, GLint minify) {
    GLuint texture;
    glGenTextures(1, &texture);
    glActiveTexture(unit);
    glBindTexture(GL_TEXTURE_2D, texture);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, minify);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_WRAP_S, GL_CLAMP_TO_EDGE);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_WRAP_T, GL_CLAMP_TO_EDGE);
    return texture;
}

static void add_image(renderer *self, const image *decoded, bool cuts_out) {
    self->images = grow(self->images, &self->image_capacity, self->image_count + 1, sizeof *self->images);
    self->images[self->image_count++] = new_texture(GL_TEXTURE2, GL_LINEAR_MIPMAP_LINEAR);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_WRAP_S, GL_REPEAT);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_WRAP_T, GL_REPEAT);
    glTexImage2D(GL_TEXTURE_2D, 0, cuts_out ? GL_RGBA8 : GL_RGB8, decoded ? decoded->width : 1,
                 decoded ? decoded->height : 1, 0, GL_RGBA, GL_UNSIGNED_BYTE,
                 decoded ? decoded->pixels : (const uint8_t *)"\xFF\xFF\xFF\xFF");
    glGenerateMipmap(GL_TEXTURE_2D);
}

void renderer_use_images(renderer *self, const snw_asset_info *figure) {
    image decoded = {0};
    for (int i = 0; i < figure->image_count; i++) {
        bool is_usable = image_decode(&decoded, &figure->images[i]);
        if (!is_usable)
            fprintf(stderr,
                    "sinew: warning: a texture is no PNG or JPEG of up to 8192 pixels a side, and is left out\n");
        add_image(self, is_usable ? &decoded : NULL, figure->images[i].cuts_out);
    }
    free(decoded.pixels);
}

static void make_textures(renderer *self) {
    add_image(self, NULL, false);
    static uint8_t atlas[FONT_ATLAS_HEIGHT][FONT_ATLAS_WIDTH];
    font_draw_atlas(atlas);
    self->font = new_texture(GL_TEXTURE1, GL_LINEAR);
    glTexImage2D(GL_TEXTURE_2D, 0, GL_R8, FONT_ATLAS_WIDTH, FONT_ATLAS_HEIGHT, 0, GL_RED, GL_UNSIGNED_BYTE, atlas);
    self->shadows = new_texture(GL_TEXTURE0, GL_LINEAR);
    glTexImage2D(GL_TEXTURE_2D, 0, GL_DEPTH_COMPONENT24, self->shadow_size, self->shadow_size, 0, GL_DEPTH_COMPONENT,
                 GL_FLOAT, NULL);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_COMPARE_MODE, GL_COMPARE_REF_TO_TEXTURE);
    glGenFramebuffers(1, &self->shadow_framebuffer);
    glBindFramebuffer(GL_FRAMEBUFFER, self->shadow_framebuffer);
    glFramebufferTexture2D(GL_FRAMEBUFFER, GL_DEPTH_ATTACHMENT, GL_TEXTURE_2D, self->shadows, 0);
    glDrawBuffer(GL_NONE);
    glReadBuffer(GL_NONE);
}

renderer *renderer_create(bool plain) {
    static const char *const pass_names[PASS_COUNT] = {"SOLID", "SHADOW", "SKY", "OVERLAY"};
    size_t capacity = 0;
    renderer *self = grow(NULL, &capacity, 1, sizeof *self);
    for (int k = 0; k < PASS_COUNT; k++) {
        self->programs[k] = build_program(pass_names[k]);
        if (!self->programs[k]) {
            renderer_destroy(self);
            return NULL;
        }
    }
    self->shadow_size = plain ? 768 : 4096;
    make_textures(self);
    mesh dome = {0};
    mesh_add_capsule(&dome, snw_v3(0, 0, 0), snw_v3(0, 0, 0), 10, 0);
    gpu_mesh_upload(&self->sky, &dome);
    mesh_free(&dome);
    return self;
}

static void set_vec3(const renderer *self, const char *name, snw_vec3 v) {
    glUniform3f(glGetUniformLocation(self->current, name), (float)v.x, (float)v.y, (float)v.z);
}

static void begin_pass(renderer *self, pass which, matrix view_projection, const camera *view) {
    glUseProgram(self->current = self->programs[which]);
    self->model_location = glGetUniformLocation(self->current, "model");
    self->style_location = glGetUniformLocation(self->current, "style");
    glUniformMatrix4fv(glGetUniformLocation(self->current, "view_projection"), 1, GL_FALSE, view_projection.at[0]);
    if (!view)
        return;
    glUniformMatrix4fv(glGetUniformLocation(self->current, "sun_projection"), 1, GL_FALSE, self->sun_projection.at[0]);
    glUniform1i(glGetUniformLocation(self->current, "font"), 1);
    glUniform1i(glGetUniformLocation(self->current, "image"), 2);
    glUniform1f(glGetUniformLocation(self->current, "under_water"), view->is_under_water);
    set_vec3(self, "eye", view->pose.position);
    set_vec3(self, "sun", snw_rotate(sun_rotation(), snw_v3(0, 0, 1)));
}

static void use_solid(const renderer *self, solid item) {
    matrix model = matrix_of(item.pose);
    glUniformMatrix4fv(self->model_location, 1, GL_FALSE, model.at[0]);
    glUniform1i(self->style_location, (GLint)item.style);
    glBindVertexArray(item.shape->array);
}

static void draw(const renderer *self, solid item, GLenum mode) {
    use_solid(self, item);
    glDrawArrays(mode, 0, item.shape->count);
}

static void draw_layer(const renderer *self, layer which, solid_style style) {
    draw(self, (solid){&self->layers[which], snw_pose_identity(), style},
         which == LAYER_LINES || which == LAYER_RAYS ? GL_LINES : GL_TRIANGLES);
}

/* In runs of triangles that share an image. */
static void draw_figure(const renderer *self, const mesh *figure, solid_style style) {
    use_solid(self, (solid){&self->layers[LAYER_FIGURE], snw_pose_identity(), style});
    GLint textured_location = glGetUniformLocation(self->current, "is_textured");
    glActiveTexture(GL_TEXTURE2);
    for (size_t first = 0, end = 0; first < figure->count; first = end) {
        uint32_t shared = figure->vertices[first].image;
        while (end < figure->count && figure->vertices[end].image == shared)
            end += 3;
        glBindTexture(GL_TEXTURE_2D, self->images[shared < self->image_count ? shared : 0]);
        glUniform1i(textured_location, shared > 0);
        glDrawArrays(GL_TRIANGLES, (GLint)first, (GLsizei)(end - first));
    }
    glUniform1i(textured_location, false);
}

static void draw_solids(const renderer *self, const picture *frame, bool first_person) {
    draw_figure(self, &frame->layers[LAYER_FIGURE], first_person ? STYLE_HEADLESS : STYLE_PLAIN);
    for (size_t i = frame->solid_count; i-- > 0;)
        draw(self, frame->solids[i], GL_TRIANGLES);
}

void renderer_prepare(renderer *self, const picture *frame) {
    for (int k = 0; k < LAYER_COUNT; k++)
        gpu_mesh_upload(&self->layers[k], &frame->layers[k]);
    /* The map moves by whole texels, so that shadows' edges do not crawl. */
    double reach = frame->shadow_reach_m, texel = 2 * reach / self->shadow_size;
    snw_vec3 centre = snw_unrotate(sun_rotation(), frame->shadow_centre_m);
    centre = snw_v3(texel * round(centre.x / texel), texel * round(centre.y / texel), centre.z);
    const double projection[4][4] = {{1 / reach}, {0, 1 / reach}, {0, 0, -1 / SHADOW_DEPTH_M}, {0, 0, 0, 1}};
    self->sun_projection = seen_from(projection, snw_make_pose(snw_rotate(sun_rotation(), centre), sun_rotation()));
    glBindFramebuffer(GL_FRAMEBUFFER, self->shadow_framebuffer);
    glViewport(0, 0, self->shadow_size, self->shadow_size);
    glEnable(GL_DEPTH_TEST);
    glDepthMask(GL_TRUE);
    glClear(GL_DEPTH_BUFFER_BIT);
    begin_pass(self, PASS_SHADOW, self->sun_projection, NULL);
    draw_solids(self, frame, false);
}

static void draw_overlays(renderer *self, matrix view_projection, const camera *view) {
    begin_pass(self, PASS_OVERLAY, view_projection, view);
    draw_layer(self, LAYER_LABELS, STYLE_PLAIN);
    glDisable(GL_DEPTH_TEST);
    for (layer which = LAYER_LINES; which <= LAYER_RAYS; which++)
        draw_layer(self, which, STYLE_PLAIN);
    if (!view->shows_screen_layer)
        return;
    const double pixels[4][4] = {{2.0 / view->width}, {0, -2.0 / view->height}, {0, 0, 1}, {-1, 1, 0, 1}};
    begin_pass(self, PASS_OVERLAY, seen_from(pixels, snw_pose_identity()), view);
    draw_layer(self, LAYER_SCREEN, STYLE_PLAIN);
}

void renderer_draw(renderer *self, const picture *frame, const camera *view, unsigned framebuffer) {
    matrix view_projection = view_projection_of(view);
    glBindFramebuffer(GL_FRAMEBUFFER, framebuffer);
    glViewport(0, 0, view->width, view->height);
    glActiveTexture(GL_TEXTURE1);
    glBindTexture(GL_TEXTURE_2D, self->font);
    glActiveTexture(GL_TEXTURE0);
    glBindTexture(GL_TEXTURE_2D, self->shadows);
    glEnable(GL_DEPTH_TEST);
    glDepthMask(GL_TRUE);
    glDisable(GL_BLEND);
    glClear(GL_COLOR_BUFFER_BIT | GL_DEPTH_BUFFER_BIT);
    begin_pass(self, PASS_SOLID, view_projection, view);
    glUniform1f(glGetUniformLocation(self->current, "shadow_texel_m"),
                (float)(2 * frame->shadow_reach_m / self->shadow_size));
    draw_solids(self, frame, view->is_first_person);
    glDepthMask(GL_FALSE);
    begin_pass(self, PASS_SKY, view_projection, view);
    draw(self, (solid){&self->sky, snw_make_pose(view->pose.position, snw_quat_identity()), STYLE_PLAIN}, GL_TRIANGLES);
    glEnable(GL_BLEND);
    glBlendFuncSeparate(GL_SRC_ALPHA, GL_ONE_MINUS_SRC_ALPHA, GL_ZERO, GL_ONE);
    begin_pass(self, PASS_SOLID, view_projection, view);
    draw_layer(self, LAYER_GLASS, STYLE_GLASS);
    draw_overlays(self, view_projection, view);
}

void renderer_destroy(renderer *self) {
    if (!self)
        return;
    for (int k = 0; k < PASS_COUNT; k++)
        glDeleteProgram(self->programs[k]);
    for (int k = 0; k < LAYER_COUNT; k++)
        gpu_mesh_free(&self->layers[k]);
    gpu_mesh_free(&self->sky);
    glDeleteTextures(2, (GLuint[]){self->font, self->shadows});
    glDeleteTextures((GLsizei)self->image_count, self->images);
    free(self->images);
    glDeleteFramebuffers(1, &self->shadow_framebuffer);
    free(self);
}

render_target render_target_create(int width, int height, int samples, unsigned format) {
    render_target self;
    glGenFramebuffers(1, &self.framebuffer);
    glGenRenderbuffers(2, self.buffers);
    glBindFramebuffer(GL_FRAMEBUFFER, self.framebuffer);
    for (int k = 0; k < 2; k++) {
        glBindRenderbuffer(GL_RENDERBUFFER, self.buffers[k]);
        glRenderbufferStorageMultisample(GL_RENDERBUFFER, samples, k ? GL_DEPTH_COMPONENT24 : format, width, height);
        glFramebufferRenderbuffer(GL_FRAMEBUFFER, k ? GL_DEPTH_ATTACHMENT : GL_COLOR_ATTACHMENT0, GL_RENDERBUFFER,
                                  self.buffers[k]);
    }
    return self;
}

void render_target_free(render_target *self) {
    glDeleteFramebuffers(1, &self->framebuffer);
    glDeleteRenderbuffers(2, self->buffers);
    *self = (render_target){0};
}
