/* The window, its keys and its mouse. */
#include "app.h"

#include <epoxy/gl.h>
#define GLFW_INCLUDE_NONE
#include <GLFW/glfw3.h>
#include <stdlib.h>

#define RADIANS_A_PIXEL 0.0025
#define STEEPEST_LOOK (88 * SNW_DEGREE)
#define TIMELINE_BAND 0.93 /* of the window's height: below this, a drag scrubs */

static void hold_mouse(app *self, bool held) {
    self->is_mouse_held = held;
    glfwSetInputMode(self->window, GLFW_CURSOR, held ? GLFW_CURSOR_DISABLED : GLFW_CURSOR_NORMAL);
    glfwGetCursorPos(self->window, &self->cursor[0], &self->cursor[1]);
}

static bool is_at_desk(const app *self) {
    return game_is_live(&self->run) && !self->visor;
}

static void press_menu_key(app *self, int key) {
    int change = (key == GLFW_KEY_RIGHT || key == GLFW_KEY_ENTER || key == GLFW_KEY_SPACE) - (key == GLFW_KEY_LEFT);
    menu_step(&self->panel, &self->run, (key == GLFW_KEY_DOWN) - (key == GLFW_KEY_UP), change);
}

static void press_replay_key(app *self, int key) {
    int ticks = (key == GLFW_KEY_PERIOD) - (key == GLFW_KEY_COMMA);
    self->seek_s += (key == GLFW_KEY_RIGHT) - (key == GLFW_KEY_LEFT) + ticks / self->run.setup.tick_hz;
    self->seek_s = key == GLFW_KEY_HOME ? -game_duration_s(&self->run) : self->seek_s;
    self->run.is_paused = ticks || self->run.is_paused != (key == GLFW_KEY_SPACE);
}

static void press_play_key(desk *hands, int key) {
    posture wanted = key == GLFW_KEY_C ? POSTURE_CROUCHING : POSTURE_CRAWLING;
    if (key == GLFW_KEY_C || key == GLFW_KEY_X)
        hands->stance = hands->stance == wanted ? POSTURE_STANDING : wanted;
    hands->jumps |= key == GLFW_KEY_SPACE;
    hands->throws |= key == GLFW_KEY_F;
}

static void on_key(GLFWwindow *window, int key, int code, int action, int modifiers) {
    (void)code, (void)modifiers;
    app *self = glfwGetWindowUserPointer(window);
    bool repeats = !game_is_live(&self->run) && key != GLFW_KEY_SPACE && !self->panel.is_open;
    if (action == GLFW_RELEASE || (action == GLFW_REPEAT && !repeats))
        return;
    self->is_third_person ^= key == GLFW_KEY_V;
    self->hides_keys ^= key == GLFW_KEY_H;
    if (key == GLFW_KEY_TAB || (key == GLFW_KEY_ESCAPE && self->panel.is_open)) {
        menu_toggle(&self->panel, self->head);
        hold_mouse(self, is_at_desk(self) && !self->panel.is_open);
    } else if (key == GLFW_KEY_ESCAPE) {
        hold_mouse(self, false);
    } else if (self->panel.is_open) {
        press_menu_key(self, key);
    } else if (game_is_live(&self->run)) {
        press_play_key(&self->hands, key);
        self->run.pending.fires |= key == GLFW_KEY_R;
    } else {
        press_replay_key(self, key);
    }
}

static bool is_button_down(const app *self, int button) {
    return glfwGetMouseButton(self->window, button) == GLFW_PRESS;
}

static bool is_on_timeline(const app *self) {
    int width, height;
    glfwGetWindowSize(self->window, &width, &height);
    return !game_is_live(&self->run) && self->cursor[1] > TIMELINE_BAND * height;
}

static void on_cursor(GLFWwindow *window, double x, double y) {
    app *self = glfwGetWindowUserPointer(window);
    bool drags = !is_at_desk(self) && !self->panel.is_open && is_button_down(self, GLFW_MOUSE_BUTTON_LEFT) &&
                 !is_on_timeline(self);
    if (self->is_mouse_held || drags) {
        self->hands.yaw -= RADIANS_A_PIXEL * (x - self->cursor[0]);
        self->hands.pitch =
            snw_clamp(self->hands.pitch - RADIANS_A_PIXEL * (y - self->cursor[1]), -STEEPEST_LOOK, STEEPEST_LOOK);
    }
    self->cursor[0] = x;
    self->cursor[1] = y;
}

static void on_button(GLFWwindow *window, int button, int action, int modifiers) {
    (void)modifiers;
    app *self = glfwGetWindowUserPointer(window);
    if (action == GLFW_PRESS && self->panel.is_open)
        self->has_clicked = button == GLFW_MOUSE_BUTTON_LEFT;
    else if (action == GLFW_RELEASE && is_at_desk(self) && !self->panel.is_open && !self->is_mouse_held)
        hold_mouse(self, true);
}

static void on_scroll(GLFWwindow *window, double across, double along) {
    (void)across;
    app *self = glfwGetWindowUserPointer(window);
    if (is_at_desk(self))
        self->hands.carry_offset_m = snw_clamp(self->hands.carry_offset_m + 0.04 * along, -0.2, 0.2);
    else
        self->boom_m = snw_clamp(self->boom_m * pow(0.9, along), 0.8, 40);
}

static bool has_display(void) {
#ifdef _WIN32
    return true;
#else
    const char *x11 = getenv("DISPLAY"), *wayland = getenv("WAYLAND_DISPLAY");
    return (x11 && *x11) || (wayland && *wayland);
#endif
}

static int fail_to_open(void) {
    const char *cause = NULL;
    glfwGetError(&cause);
    return cli_fail("cannot start OpenGL 3.3: %s", cause ? cause : "the cause is unknown");
}

int window_open(app *self, int width, int height, bool is_hidden, bool plain) {
    if (!has_display() && !is_hidden)
        return cli_fail("there is no display: try sinew play course --report course.html, or --screenshot");
    /* OpenXR shares an OpenGL context through Xlib. A picture alone needs no display at all. */
    const char *x11 = getenv("DISPLAY");
    glfwInitHint(GLFW_PLATFORM, x11 && *x11 && glfwPlatformSupported(GLFW_PLATFORM_X11) ? GLFW_PLATFORM_X11
                                : has_display()                                         ? GLFW_ANY_PLATFORM
                                                                                        : GLFW_PLATFORM_NULL);
    if (!glfwInit())
        return fail_to_open();
    glfwWindowHint(GLFW_CONTEXT_CREATION_API, has_display() ? GLFW_NATIVE_CONTEXT_API : GLFW_EGL_CONTEXT_API);
    glfwWindowHint(GLFW_CONTEXT_VERSION_MAJOR, 3);
    glfwWindowHint(GLFW_CONTEXT_VERSION_MINOR, 3);
    glfwWindowHint(GLFW_OPENGL_PROFILE, GLFW_OPENGL_CORE_PROFILE);
    glfwWindowHint(GLFW_VISIBLE, !is_hidden);
    glfwWindowHint(GLFW_SAMPLES, is_hidden || plain ? 0 : 4);
    self->window = glfwCreateWindow(width, height, "Sinew sandbox", NULL, NULL);
    if (!self->window)
        return fail_to_open();
    glfwMakeContextCurrent(self->window);
    glfwSetWindowUserPointer(self->window, self);
    glfwSetKeyCallback(self->window, on_key);
    glfwSetCursorPosCallback(self->window, on_cursor);
    glfwSetMouseButtonCallback(self->window, on_button);
    glfwSetScrollCallback(self->window, on_scroll);
    self->painter = renderer_create(plain);
    return self->painter ? CLI_CONTINUE : CLI_BAD_INPUT;
}

static bool is_down(const app *self, int key) {
    return glfwGetKey(self->window, key) == GLFW_PRESS;
}

bool window_poll(app *self) {
    glfwPollEvents();
    desk *hands = &self->hands;
    if (!self->panel.is_open) {
        hands->reaches[SNW_LEFT] =
            is_down(self, GLFW_KEY_Q) || (self->is_mouse_held && is_button_down(self, GLFW_MOUSE_BUTTON_LEFT));
        hands->reaches[SNW_RIGHT] =
            is_down(self, GLFW_KEY_E) || (self->is_mouse_held && is_button_down(self, GLFW_MOUSE_BUTTON_RIGHT));
    }
    hands->pulls = !self->panel.is_open && is_down(self, GLFW_KEY_SPACE);
    hands->sprints = is_down(self, GLFW_KEY_LEFT_SHIFT);
    hands->move_x = is_down(self, GLFW_KEY_D) - is_down(self, GLFW_KEY_A);
    hands->move_y = is_down(self, GLFW_KEY_W) - is_down(self, GLFW_KEY_S);
    return !glfwWindowShouldClose(self->window);
}

void window_point(app *self, const camera *view) {
    int width, height;
    glfwGetWindowSize(self->window, &width, &height);
    double across = self->cursor[0] / width, down = self->cursor[1] / height;
    if (is_on_timeline(self) && is_button_down(self, GLFW_MOUSE_BUTTON_LEFT))
        self->seek_s = (across - TIMELINE_MARGIN) / (1 - 2 * TIMELINE_MARGIN) * game_duration_s(&self->run) -
                       game_time_s(&self->run);
    if (self->visor)
        return;
    snw_vec3 ray =
        snw_normalize_or(snw_v3(view->right * (2 * across - 1), view->up * (1 - 2 * down), -1), snw_v3(0, 0, -1));
    snw_quat turn = snw_quat_normalize((snw_quat){ray.y, -ray.x, 0, 1 - ray.z});
    snw_pose aim = snw_pose_mul(snw_pose_inverse(game_origin(&self->run)),
                                snw_pose_mul(view->pose, snw_make_pose(snw_v3(0, 0, 0), turn)));
    menu_point(&self->panel, &self->run, 0,
               &(menu_pointer){.is_tracked = true, .is_pressed = self->has_clicked, .aim = aim});
    self->has_clicked = false;
}

void window_close(app *self) {
    if (self->painter)
        scenery_free(&self->shapes);
    renderer_destroy(self->painter);
    glfwTerminate();
}
