/* What is written over the view: keys, stats, a replay's timeline. */
#include "app.h"
#include "font.h"
#include "sinew/diagnostics.h"

enum { TEXT_SIZE = 512 };

static const char live_keys[] = "Mouse        look\n"
                                "W A S D      walk; with Shift, sprint\n"
                                "C, X         crouch, crawl\n"
                                "L, R button  hold to grip with that hand (or Q, E)\n"
                                "Wheel        hold it nearer or further\n"
                                "F, R         throw, fire the pistol\n"
                                "Space        jump; gripping, pull up; with W, mantle\n"
                                "V            first or third person\n"
                                "Tab, H, Esc  menu, these keys, free the mouse";
static const char replay_keys[] = "Space        pause\n"
                                  "Left, Right  skip a second, or drag the bar\n"
                                  ", .          step a tick\n"
                                  "Home         back to the start\n"
                                  "Drag, Wheel  orbit, zoom\n"
                                  "V            first or third person\n"
                                  "Tab, H       menu, these keys";

static void describe_stats(const app *self, char text[TEXT_SIZE]) {
    const snw_player_info *player = &self->run.now.state;
    const snw_world *world = self->run.scene.world;
    snprintf(text, TEXT_SIZE,
             "frame      %5.1f ms\ntick       %5.0f us\nsimulation %5.1f %%\nawake      %5llu\narms   %3.0f%% "
             "%3.0f%%\nrecoveries %5llu",
             1e3 * self->frame_s, 1e6 * self->run.tick_cost_s, 100 * self->run.tick_cost_s * self->run.setup.tick_hz,
             (unsigned long long)snw_get_counter(world, SNW_PROPS_AWAKE) + snw_get_counter(world, SNW_BONES_AWAKE),
             100 * player->hands[SNW_LEFT].effort, 100 * player->hands[SNW_RIGHT].effort,
             (unsigned long long)snw_count_recoveries(world));
}

static void draw_timeline(const game *run, const canvas *screen, const camera *view, double size) {
    double left = TIMELINE_MARGIN * view->width, width = view->width - 2 * left, top = view->height - 1.2 * size;
    char text[TEXT_SIZE];
    snprintf(text, sizeof text, "%.2f / %.2f s%s%s", game_time_s(run), game_duration_s(run),
             run->is_paused ? "  paused" : "", run->has_diverged ? "  differs from the recorded run" : "");
    canvas_box(screen, left, top, width, 0.4 * size, 0x141A22B8);
    canvas_box(screen, left, top, width * snw_clamp(game_time_s(run) / game_duration_s(run), 0, 1), 0.4 * size,
               0xFFD580FF);
    canvas_note(screen, left, top - 0.3 * size, 0, 1, size, text);
}

static void draw_crosshair(const app *self, const canvas *screen, const camera *view, double size) {
    snw_hit hit;
    bool can_reach = desk_find_target(&self->hands, &self->run, &hit);
    double half = (can_reach ? 0.22 : 0.1) * size;
    canvas_box(screen, view->width / 2.0 - half - 1, view->height / 2.0 - half - 1, 2 * half + 2, 2 * half + 2,
               0x141A2290);
    canvas_box(screen, view->width / 2.0 - half, view->height / 2.0 - half, 2 * half, 2 * half,
               can_reach ? 0x80FF90FF : 0xFFFFFFFF);
}

static bool describe_breath(const game *run, char text[TEXT_SIZE]) {
    snprintf(text, TEXT_SIZE, "breath %.0f s", run->now.state.breath_left_s);
    return run->now.state.in_water && run->now.state.breath_left_s < run->def.breath_s;
}

void hud_draw(app *self, const camera *view) {
    const game *run = &self->run;
    canvas screen = {&self->frame.layers[LAYER_SCREEN], .right = {1, 0, 0}, .down = {0, 1, 0}};
    double size = fmax(view->height / 40.0, 14), margin = 0.6 * size;
    bool at_desk = game_is_live(run) && !self->visor;
    char text[TEXT_SIZE];
    if (!self->hides_keys && !self->visor && !self->panel.is_open)
        canvas_note(&screen, margin, margin, 0, 0, size, at_desk ? live_keys : replay_keys);
    if (at_desk && !self->panel.is_open && !self->is_third_person)
        draw_crosshair(self, &screen, view, size);
    if (at_desk && !self->panel.is_open && !self->is_mouse_held)
        canvas_note(&screen, view->width / 2.0, 0.7 * view->height, 0.5, 0.5, 1.3 * size, "Click to play");
    if (self->waits_for_headset)
        canvas_note(&screen, view->width / 2.0, 0.7 * view->height, 0.5, 0.5, 1.3 * size,
                    "Waiting for the headset (--desk plays here)");
    if (!game_is_live(run))
        draw_timeline(run, &screen, view, size);
    if (run->record)
        canvas_note(&screen, view->width - margin, view->height - margin, 1, 1, size, "recording");
    if (describe_breath(run, text))
        canvas_note(&screen, view->width / 2.0, view->height - 3 * size, 0.5, 1, 1.3 * size, text);
    describe_stats(self, text);
    if (self->panel.shows_stats)
        canvas_note(&screen, view->width - margin, margin, 1, 0, size, text);
}

void hud_draw_in_headset(app *self, snw_pose viewer) {
    canvas panel = canvas_at(&self->frame.layers[LAYER_PANELS],
                             snw_pose_mul(viewer, snw_make_pose(snw_v3(0, 0, -1), snw_quat_identity())), 1);
    char text[TEXT_SIZE];
    if (self->panel.calibrates_in_s > 0) {
        snprintf(text, sizeof text, "%s upright, look ahead, feet under\nyour hips, and stretch your arms out: %.0f",
                 self->run.def.seated ? "Sit" : "Stand", ceil(self->panel.calibrates_in_s));
        canvas_note(&panel, 0, 0, 0.5, 0.5, 0.05, text);
    }
    if (describe_breath(&self->run, text))
        canvas_note(&panel, 0, 0.2, 0.5, 0, 0.05, text);
    describe_stats(self, text);
    if (self->panel.shows_stats)
        canvas_note(&panel, 0.38, 0.05, 0, 0, 0.03, text);
}

static json_t *json_of(snw_vec3 v) {
    return json_pack("[fff]", v.x, v.y, v.z);
}

static json_t *describe_hand(const game *run, int side) {
    const snw_hand_info *hand = &run->now.state.hands[side];
    snw_body_info held;
    bool holds = snw_get_body(run->scene.world, hand->held, &held, sizeof held, NULL) == SNW_OK;
    return json_pack("{s:o, s:o, s:b, s:f}", "palm", json_of(hand->palm.position), "holds",
                     holds ? cli_json_text(held.name) : json_null(), "lost", hand->lost, "impact",
                     run->impacts_n[side]);
}

void hud_print_state(const app *self, const char *body_name) {
    const game *run = &self->run;
    const snw_player_info *player = &run->now.state;
    snw_pose view = snw_pose_mul(game_origin(run), self->head);
    snw_body_info body = {0};
    snw_get_body(run->scene.world, snw_find_body(run->scene.world, body_name), &body, sizeof body, NULL);
    json_t *line =
        json_pack("{s:f, s:I, s:o, s:o, s:o, s:o, s:o, s:o, s:o, s:b, s:f, s:f, s:b, s:i}", "time", game_time_s(run),
                  "tick", (json_int_t)run->tick_count - 1, "view", json_of(view.position), "look",
                  json_of(snw_rotate(view.rotation, snw_v3(0, 0, -1))), "pelvis", json_of(player->pelvis.position),
                  "left", describe_hand(run, SNW_LEFT), "right", describe_hand(run, SNW_RIGHT), "position",
                  json_of(body.pose.position), "velocity", json_of(body.velocity_m_s), "menu", self->panel.is_open,
                  "strength", run->def.strength, "stature", run->def.stature_m, "waits", self->waits_for_headset,
                  "recoveries", (int)snw_count_recoveries(run->scene.world));
    json_object_set_new(line, "headset", json_boolean(self->visor));
    snw_pose bones[SNW_BONE_COUNT];
    if (player->rig) {
        snw_place_bones(player->rig, &run->now.pose, bones);
        json_object_set_new(
            line, "ankles",
            json_pack(
                "[oo]",
                json_of(snw_lerp(run->now.pose.pelvis_m, bones[SNW_BONE_LEFT_FOOT].position, player->rig_scale)),
                json_of(snw_lerp(run->now.pose.pelvis_m, bones[SNW_BONE_RIGHT_FOOT].position, player->rig_scale))));
    }
    json_dumpf(line, stdout, JSON_COMPACT | JSON_REAL_PRECISION(9));
    json_decref(line);
    putchar('\n');
    fflush(stdout);
}
