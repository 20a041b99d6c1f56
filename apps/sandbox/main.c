/* sinew-sandbox: the playground in a headset or a window, replays, and screenshots. It uses the public API alone. */
#include "app.h"
#include "platform/program.h"

#include <epoxy/gl.h>
#define GLFW_INCLUDE_NONE
#include <GLFW/glfw3.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>

#define FIRST_PERSON_ANGLE (75 * SNW_DEGREE)
#define THIRD_PERSON_ANGLE (50 * SNW_DEGREE)
#define SHADOW_REACH_M 18.0
#define IDLE_WAIT_S 0.05

typedef struct options {
    game_options game;
    const char *screenshot_path, *capture_path, *view, *size, *watched;
    double at_s;
    bool desk, plain, without_stage;
    int width, height;
} options;

static volatile sig_atomic_t is_interrupted;

static void interrupt(int signal_number) {
    (void)signal_number;
    is_interrupted = 1;
}

/* Behind the figure as the mouse looks, and nearer where something is in the way. */
static snw_pose third_person_pose(const app *self) {
    snw_body_pose pose;
    double scale;
    const snw_rig *rig = game_figure(&self->run, &pose, &scale);
    double size = self->run.source.take ? snw_get_rig_info(rig)->stature_m / 1.75 : 1;
    bool follows_head = game_is_live(&self->run) && !self->visor;
    snw_pose head = snw_pose_mul(game_origin(&self->run), self->head);
    snw_quat look = follows_head ? head.rotation : desk_head(&self->hands).rotation;
    snw_vec3 centre =
        follows_head
            ? snw_add(head.position, snw_v3(0, -0.2, 0))
            : snw_add(pose.pelvis_m,
                      snw_v3(0, self->run.source.take ? 0.9 * size - snw_get_rig_info(rig)->pelvis_height_m : 0.1, 0));
    snw_vec3 boom = snw_rotate(look, snw_v3(follows_head ? 0.5 : 0, 0, size * self->boom_m));
    snw_hit hit;
    if (snw_cast_sphere(self->run.scene.world, centre, 0.1, boom,
                        &(snw_filter){.flags = SNW_SKIP_DYNAMIC | SNW_SKIP_BONES | SNW_SKIP_WALKERS}, &hit) &&
        hit.distance_m > 0)
        boom = snw_scale(boom, hit.distance_m / snw_length(boom));
    return snw_make_pose(snw_add(centre, boom), look);
}

static camera window_camera(const app *self, int width, int height) {
    bool first_person = !self->is_third_person && !self->run.source.take;
    camera view = first_person ? camera_for_window(snw_pose_mul(game_origin(&self->run), self->head),
                                                   FIRST_PERSON_ANGLE, width, height)
                               : camera_for_window(third_person_pose(self), THIRD_PERSON_ANGLE, width, height);
    view.is_first_person = first_person;
    view.is_under_water = scenery_is_under_water(&self->run, view.pose.position);
    return view;
}

static void compose(app *self, snw_pose viewer, double shadow_reach_m) {
    picture_clear(&self->frame);
    snw_vec3 ahead = snw_rotate(viewer.rotation, snw_v3(0, 0, -0.6 * shadow_reach_m));
    self->frame.shadow_centre_m = snw_add(viewer.position, ahead);
    self->frame.shadow_reach_m = shadow_reach_m;
    scenery_compose(&self->shapes, &self->run, viewer, self->panel.debug_draw, &self->frame);
    menu_draw(&self->panel, &self->run, &self->frame);
}

/* The newest head, which is never interpolated. */
static void follow_head(app *self) {
    const snw_player_info *player = &self->run.now.state;
    if (game_is_live(&self->run))
        self->head = desk_head(&self->hands);
    else if (!self->run.source.take)
        self->head = snw_pose_mul(snw_pose_inverse(player->origin), player->view);
}

static int advance_at_desk(app *self, double frame_s) {
    int status = self->seek_s != 0 ? game_seek(&self->run, game_time_s(&self->run) + self->seek_s)
                                   : game_advance(&self->run, frame_s, desk_read_input, &self->hands);
    self->seek_s = 0;
    follow_head(self);
    return status;
}

static void draw(app *self, bool in_headset, image *capture) {
    int width, height;
    glfwGetFramebufferSize(self->window, &width, &height);
    camera view = window_camera(self, width > 0 ? width : 1, height > 0 ? height : 1);
    snw_pose origin = game_origin(&self->run), viewer = in_headset ? snw_pose_mul(origin, self->head) : view.pose;
    if (!self->visor)
        menu_place(&self->panel, snw_pose_mul(snw_pose_inverse(origin), view.pose));
    window_point(self, &view);
    compose(self, viewer, SHADOW_REACH_M);
    hud_draw(self, &view);
    if (in_headset)
        hud_draw_in_headset(self, viewer);
    renderer_prepare(self->painter, &self->frame);
    if (in_headset)
        headset_end_frame(self->visor, self->painter, &self->frame, origin,
                          scenery_is_under_water(&self->run, viewer.position), capture);
    renderer_draw(self->painter, &self->frame, &view, 0);
    if (capture && !in_headset)
        image_read(capture, 0, view.width, view.height, 0, 1);
    glfwSwapBuffers(self->window);
}

static void use_window(app *self) {
    self->visor = NULL;
    self->panel.is_in_headset = false;
    self->panel.calibrates_in_s = 0;
    self->is_third_person = !game_is_live(&self->run);
    glfwSwapInterval(1);
}

/* The window then shows the player to whoever stands by, and must not hold the frames back. */
static void use_headset(app *self) {
    self->visor = self->sought;
    self->is_third_person = self->panel.is_in_headset = true;
    self->has_floor = self->follows_on = self->panel.is_open = false;
    glfwSwapInterval(0);
}

static void look_for_headset(app *self) {
    const char *reason = headset_connect(self->sought);
    if (reason && reason != self->told_reason)
        fprintf(stderr, "sinew: %s, so the sandbox uses the window\n", reason);
    else if (!reason && self->told_reason)
        fputs("sinew: the headset is connected\n", stderr);
    self->told_reason = reason;
    if (!reason)
        use_headset(self);
}

static int run_frame(app *self, double frame_s, image *capture) {
    if (self->sought && !self->visor)
        look_for_headset(self);
    headset_frame seen;
    headset_phase phase = self->visor ? headset_begin_frame(self->visor, &seen) : HEADSET_IDLE;
    if (phase == HEADSET_LOST) {
        headset_disconnect(self->visor);
        use_window(self);
    }
    self->waits_for_headset = self->visor && !seen.is_focused;
    if (self->visor && phase == HEADSET_IDLE)
        glfwWaitEventsTimeout(IDLE_WAIT_S);
    int status = !self->visor               ? advance_at_desk(self, frame_s)
                 : phase == HEADSET_RUNNING ? controllers_advance(self, &seen)
                                            : CLI_CONTINUE;
    if (status == CLI_CONTINUE)
        draw(self, phase == HEADSET_RUNNING, capture);
    return phase == HEADSET_QUIT ? CLI_DONE : status;
}

static int play(app *self, const options *asked) {
    if (game_is_live(&self->run) && !asked->desk)
        self->sought = headset_create(self->window, (headset_options){asked->plain, asked->without_stage});
    use_window(self);
    signal(SIGINT, interrupt);
    signal(SIGTERM, interrupt);
    image last = {0};
    int status = CLI_CONTINUE;
    for (double before_s = glfwGetTime(); status == CLI_CONTINUE;) {
        bool is_last = !window_poll(self) || is_interrupted || self->panel.wants_quit;
        double now_s = glfwGetTime();
        self->frame_s += 0.05 * (now_s - before_s - self->frame_s);
        status = run_frame(self, now_s - before_s, is_last && asked->capture_path ? &last : NULL);
        before_s = now_s;
        if (asked->watched && status == CLI_CONTINUE)
            hud_print_state(self, asked->watched);
        status = status == CLI_CONTINUE && is_last ? CLI_DONE : status;
    }
    headset_destroy(self->sought);
    if (status == CLI_DONE && asked->capture_path)
        status = image_save(&last, asked->capture_path);
    free(last.pixels);
    return status;
}

/* From above and before everything but the ground. */
static void frame_scene(const game *run, snw_vec3 *out_from, snw_vec3 *out_target) {
    const double ground_size_m = 20;
    snw_vec3 low = snw_v3(-1.5, 0, -1.5), high = snw_v3(1.5, 0, 1.5);
    for (size_t i = 0; i < run->id_count; i++) {
        snw_body_info info;
        snw_get_body(run->scene.world, run->ids[i], &info, sizeof info, NULL);
        if (snw_distance(info.bounds_min_m, info.bounds_max_m) > ground_size_m)
            continue;
        low = snw_v3(fmin(low.x, info.bounds_min_m.x), 0, fmin(low.z, info.bounds_min_m.z));
        high = snw_v3(fmax(high.x, info.bounds_max_m.x), 0, fmax(high.z, info.bounds_max_m.z));
    }
    *out_target = snw_add_scaled(snw_lerp(low, high, 0.5), snw_v3(0.01, 0, 0.06), snw_distance(low, high));
    *out_from = snw_add_scaled(*out_target, snw_v3(0.05, 0.33, 0.44), fmax(snw_distance(low, high), 7));
}

static int choose_screenshot_camera(app *self, const options *asked, camera *out_view, double *out_shadow_reach_m) {
    const char *name = asked->view ? asked->view : asked->game.input || asked->game.place ? "player" : "overview";
    self->is_third_person = strcmp(name, "eyes") != 0;
    *out_view = window_camera(self, asked->width, asked->height);
    *out_shadow_reach_m = SHADOW_REACH_M;
    if (strcmp(name, "eyes") == 0 || strcmp(name, "player") == 0)
        return CLI_CONTINUE;
    snw_vec3 from, target;
    char rest;
    if (strcmp(name, "overview") == 0)
        frame_scene(&self->run, &from, &target);
    else if (sscanf(name, "%lf,%lf,%lf,%lf,%lf,%lf%c", &from.x, &from.y, &from.z, &target.x, &target.y, &target.z,
                    &rest) != 6)
        return cli_fail(
            "--view takes overview, player, eyes, or six numbers X,Y,Z,X,Y,Z: where from, and what at; not \"%s\"",
            name);
    *out_view = camera_for_window(snw_make_pose(from, rotation_facing(snw_sub(target, from))), THIRD_PERSON_ANGLE,
                                  asked->width, asked->height);
    *out_shadow_reach_m = fmax(SHADOW_REACH_M, 1.2 * snw_distance(from, target));
    return CLI_CONTINUE;
}

static int take_screenshot(app *self, const options *asked) {
    int status = game_is_live(&self->run) ? CLI_CONTINUE : game_seek(&self->run, asked->at_s);
    while (status == CLI_CONTINUE && game_is_live(&self->run) &&
           (!self->run.tick_count || game_time_s(&self->run) < asked->at_s))
        status = advance_at_desk(self, 1 / self->run.setup.tick_hz);
    follow_head(self);
    camera view;
    double shadow_reach_m;
    if (status != CLI_CONTINUE || choose_screenshot_camera(self, asked, &view, &shadow_reach_m) != CLI_CONTINUE)
        return CLI_BAD_INPUT;
    compose(self, view.pose, shadow_reach_m);
    renderer_prepare(self->painter, &self->frame);
    render_target drawn = render_target_create(view.width, view.height, asked->plain ? 0 : 4, GL_RGBA8),
                  resolved = render_target_create(view.width, view.height, 0, GL_RGBA8);
    renderer_draw(self->painter, &self->frame, &view, drawn.framebuffer);
    glBindFramebuffer(GL_DRAW_FRAMEBUFFER, resolved.framebuffer);
    glBlitFramebuffer(0, 0, view.width, view.height, 0, 0, view.width, view.height, GL_COLOR_BUFFER_BIT, GL_NEAREST);
    image shot = {0};
    image_read(&shot, resolved.framebuffer, view.width, view.height, 0, 1);
    status = glGetError() == GL_NO_ERROR ? image_save(&shot, asked->screenshot_path)
                                         : cli_fail("OpenGL cannot draw a picture of this size");
    free(shot.pixels);
    render_target_free(&drawn);
    render_target_free(&resolved);
    return status;
}

static int parse_options(int argc, char **argv, options *asked) {
    const cli_usage usage = {
        "sandbox [INPUT] [flags]",
        "Opens the playground: in the headset where an OpenXR runtime answers, and else in a window.\n"
        "With INPUT it replays a recording, a tracker CSV, a scenario (sinew play --list) or a clip.",
        "sinew-sandbox --body knight.glb --record run.sinew", 0, 1};
    game_options *run = &asked->game;
    const cli_flag flags[] = {
        {"--scene", NULL, "SCENE", "a scene file, 'floor' or 'playground'", .text = &run->scene},
        {"--place", NULL, "NAME", "start at this place of the scene, such as table", .text = &run->place},
        {"--body", NULL, "RIG", "an avatar, for its proportions and its skin", .text = &run->body},
        {"--height", NULL, "M", "your stature (1.75, until you calibrate)", .number = &run->stature_m, .least = 0.8,
         .most = 2.5},
        {"--seated", .help = "start seated", .on = &run->seated},
        {"--hz", NULL, "RATE", "ticks a second (144)", .number = &run->tick_hz, .least = 30, .most = 2000},
        {"--record", NULL, "OUT.sinew", "record the run into a new file", .text = &run->record_path},
        {"--desk", .help = "use the window even where there is a headset", .on = &asked->desk},
        {"--no-stage", .help = "ignore the headset's floor, and take it from your stature",
         .on = &asked->without_stage},
        {"--plain", .help = "for slow graphics: coarse shadows and no antialiasing", .on = &asked->plain},
        {"--size", NULL, "WxH", "the window's or the picture's pixels (1280x720)", .text = &asked->size},
        {"--screenshot", NULL, "OUT.png", "draw one picture and exit", .text = &asked->screenshot_path},
        {"--view", NULL, "VIEW", "its camera: overview, player, eyes, or X,Y,Z,X,Y,Z (from, at)", .text = &asked->view},
        {"--at", NULL, "SECONDS", "its moment (0.5)", .number = &asked->at_s, .least = 0, .most = 1e5},
        {"--capture", NULL, "OUT.png", "save the last frame on exit; of a headset, both eyes",
         .text = &asked->capture_path},
        {"--watch", NULL, "BODY", "print the player and this body as JSON, a line a frame", .text = &asked->watched},
        CLI_GROUP(cli_take_flags(&run->take_flags)),
        CLI_GROUP(cli_body_flags(&run->body_flags)),
        {0}};
    static char command[] = "sandbox";
    cli_command_prefix = "sinew-";
    argv[0] = command;
    cli_list operands;
    int status = cli_parse(argc, argv, &usage, flags, &operands);
    char rest;
    if (status != CLI_CONTINUE)
        return status;
    run->take_flags.def.keeps_images = run->body_flags.def.keeps_images = true;
    run->input = operands.count ? operands.items[0] : NULL;
    if (sscanf(asked->size, "%4dx%4d%c", &asked->width, &asked->height, &rest) != 2 || asked->width < 16 ||
        asked->height < 16)
        return cli_fail("--size takes a width and a height from 16 to 9999, as in 1280x720, not \"%s\"", asked->size);
    if (run->input && (run->record_path || run->place))
        return cli_fail("--record and --place are for a live run, not for a replay");
    return cli_refuse_overwriting(
        (cli_paths){.outputs = {asked->screenshot_path, asked->capture_path, run->record_path}});
}

int main(int argc, char **argv) {
    static options asked = {.game.tick_hz = 144, .size = "1280x720", .at_s = 0.5};
    static app self = {.boom_m = 3.2, .head.rotation.w = 1};
    program_start(&argc, &argv);
    int status = cli_start(argc, argv);
    if (status != CLI_CONTINUE || (status = parse_options(argc, argv, &asked)) != CLI_CONTINUE)
        return cli_finish(status);
    if (asked.game.input) {
        /* A replay is watched from the side. */
        self.hands.yaw = 1.0;
        self.hands.pitch = -0.25;
    }
    status = game_open(&self.run, &asked.game);
    if (status == CLI_CONTINUE)
        status = window_open(&self, asked.width, asked.height, asked.screenshot_path, asked.plain);
    const snw_asset *figure = self.run.source.take ? self.run.source.take : self.run.avatar;
    if (status == CLI_CONTINUE && figure)
        renderer_use_images(self.painter, snw_get_asset_info(figure));
    if (status == CLI_CONTINUE)
        status = asked.screenshot_path ? take_screenshot(&self, &asked) : play(&self, &asked);
    window_close(&self);
    picture_free(&self.frame);
    return cli_finish(game_close(&self.run) == CLI_CONTINUE ? status : CLI_BAD_INPUT);
}
