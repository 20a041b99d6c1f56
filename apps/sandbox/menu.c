#include "menu.h"

#include "font.h"

#define DISTANCE_M 0.9
#define ROW_HEIGHT_M 0.055
#define WIDTH_IN_ROWS 11.0
#define ROWS_ABOVE_THE_EYE 7.0
#define PUSHED_STICK 0.6
#define STRENGTH_STEP 0.25
#define STATURE_STEP_M 0.05
#define CALIBRATION_DELAY_S 3.0

typedef enum row {
    ROW_STRENGTH,
    ROW_POSTURE,
    ROW_CALIBRATE,
    ROW_TURNING,
    ROW_SPECTATOR,
    ROW_RESET,
    ROW_START,
    ROW_FISTS,
    ROW_PULLING,
    ROW_SOLID_BODY,
    ROW_SOLID_LEGS,
    ROW_REACH,
    ROW_SAVE,
    ROW_LOAD,
    ROW_DEBUG,
    ROW_STATS,
    ROW_QUIT,
    ROW_COUNT
} row;

static const char *const row_names[ROW_COUNT] = {
    "Strength",      "Posture", "Calibrate",      "Turning",    "Spectator",  "Reset props",
    "Back to start", "Fists",   "Pull from afar", "Solid body", "Solid legs", "Fit reach",
    "Save",          "Load",    "Debug draw",     "Stats",      "Quit"};

void menu_place(menu *self, snw_pose head) {
    snw_quat facing = rotation_facing(snw_rotate(head.rotation, snw_v3(0, 0, -1)));
    snw_vec3 corner = snw_v3(-WIDTH_IN_ROWS / 2 * ROW_HEIGHT_M, ROWS_ABOVE_THE_EYE * ROW_HEIGHT_M, -DISTANCE_M);
    self->pose = snw_make_pose(snw_transform(snw_make_pose(head.position, facing), corner), facing);
}

void menu_toggle(menu *self, snw_pose head) {
    menu_place(self, head);
    self->is_open = !self->is_open;
}

/* A replay has its own settings and events. */
static bool is_enabled(const game *run, int which) {
    if (which == ROW_LOAD)
        return game_can_load(run);
    return game_is_live(run) || which >= ROW_DEBUG;
}

static void change_row(menu *self, game *run, int change) {
    run_step *next = &run->pending;
    run_settings *settings = &next->settings;
    bool *const switches[ROW_COUNT] = {[ROW_POSTURE] = &settings->seated,
                                       [ROW_TURNING] = &settings->smooth_turn,
                                       [ROW_SPECTATOR] = &settings->spectator,
                                       [ROW_RESET] = &next->resets_props,
                                       [ROW_DEBUG] = &self->debug_draw,
                                       [ROW_STATS] = &self->shows_stats,
                                       [ROW_FISTS] = &settings->aids.fists,
                                       [ROW_PULLING] = &settings->aids.pulls,
                                       [ROW_SOLID_BODY] = &settings->aids.solid_body,
                                       [ROW_SOLID_LEGS] = &settings->aids.solid_legs,
                                       [ROW_REACH] = &settings->aids.maps_reach,
                                       [ROW_QUIT] = &self->wants_quit};
    if (self->row == ROW_STRENGTH)
        settings->strength = snw_clamp(settings->strength + STRENGTH_STEP * change, 0.25, 3);
    else if (self->row == ROW_CALIBRATE && self->is_in_headset)
        self->calibrates_in_s = CALIBRATION_DELAY_S;
    else if (self->row == ROW_CALIBRATE)
        settings->stature_m = snw_clamp(settings->stature_m + STATURE_STEP_M * change, 0.8, 2.5);
    else if (self->row == ROW_SAVE)
        game_save(run);
    else if (self->row == ROW_LOAD)
        game_load(run);
    else if (self->row == ROW_START)
        game_go_to_place(run, "start");
    else
        *switches[self->row] = !*switches[self->row];
    next->changes_settings |= self->row <= ROW_SPECTATOR || (self->row >= ROW_FISTS && self->row <= ROW_REACH);
}

void menu_step(menu *self, game *run, int rows, int change) {
    self->row = (self->row + rows + ROW_COUNT) % ROW_COUNT;
    if (change && is_enabled(run, self->row))
        change_row(self, run, change);
}

static int direction_of(double stick) {
    return (stick > PUSHED_STICK) - (stick < -PUSHED_STICK);
}

bool menu_point(menu *self, game *run, int which, const menu_pointer *pointer) {
    snw_vec3 from = snw_untransform(self->pose, pointer->aim.position);
    snw_vec3 along = snw_unrotate(self->pose.rotation, snw_rotate(pointer->aim.rotation, snw_v3(0, 0, -1)));
    snw_vec3 hit = snw_add_scaled(from, along, along.z < -1e-3 ? -from.z / along.z : 0);
    double x = hit.x / ROW_HEIGHT_M, y = -hit.y / ROW_HEIGHT_M;
    bool aims = self->is_open && pointer->is_tracked && from.z > 0 && along.z < -1e-3 && x >= 0 && x < WIDTH_IN_ROWS &&
                y >= 0 && y < ROW_COUNT;
    int rows = -direction_of(pointer->stick_y), change = direction_of(pointer->stick_x), pointed = aims ? (int)y : -1;
    /* A pointer that holds still leaves the choice of row to the stick or the keys. */
    if (aims && pointed != self->pointers[which].row)
        self->row = pointed;
    if (aims && !self->pointers[which].was_pushed)
        menu_step(self, run, rows, rows ? 0 : change);
    if (aims && pointer->is_pressed && !self->pointers[which].was_pressed)
        menu_step(self, run, 0, x < 0.78 * WIDTH_IN_ROWS ? -1 : 1);
    self->pointers[which].aims_at_menu = aims;
    self->pointers[which].was_pressed = pointer->is_pressed;
    self->pointers[which].was_pushed = rows || change;
    self->pointers[which].row = pointed;
    self->pointers[which].from = pointer->aim.position;
    self->pointers[which].to = aims ? snw_transform(self->pose, hit)
                                    : snw_transform(pointer->aim, snw_v3(0, 0, pointer->is_tracked ? -0.3 : 0));
    return aims;
}

static int describe_row(const menu *self, const game *run, int which, char *text, size_t size) {
    const snw_player_def *def = &run->def;
    const char *const values[ROW_COUNT] = {
        [ROW_POSTURE] = def->seated ? "seated" : "standing",    [ROW_TURNING] = def->smooth_turn ? "smooth" : "snap",
        [ROW_SPECTATOR] = def->spectator ? "on" : "off",        [ROW_FISTS] = run->aids.fists ? "on" : "off",
        [ROW_PULLING] = run->aids.pulls ? "on" : "off",         [ROW_SOLID_BODY] = run->aids.solid_body ? "on" : "off",
        [ROW_SOLID_LEGS] = run->aids.solid_legs ? "on" : "off", [ROW_REACH] = run->aids.maps_reach ? "on" : "off",
        [ROW_DEBUG] = self->debug_draw ? "on" : "off",          [ROW_STATS] = self->shows_stats ? "on" : "off"};
    if (which == ROW_STRENGTH)
        return snprintf(text, size, "< %.2f x >", def->strength);
    if (which == ROW_CALIBRATE)
        return snprintf(text, size, self->is_in_headset ? "%.2f m" : "< %.2f m >", def->stature_m);
    return snprintf(text, size, "%s", values[which] ? values[which] : "");
}

void menu_draw(const menu *self, const game *run, picture *out) {
    if (!self->is_open)
        return;
    const double size = 0.8, margin = 0.5;
    snw_pose origin = game_origin(run);
    canvas panel = canvas_at(&out->layers[LAYER_PANELS], snw_pose_mul(origin, self->pose), ROW_HEIGHT_M);
    canvas_box(&panel, -0.2, -0.2, WIDTH_IN_ROWS + 0.4, ROW_COUNT + 0.4, 0x141A22EE);
    canvas_box(&panel, 0, self->row, WIDTH_IN_ROWS, 1, 0x3A6EA5FF);
    for (int which = 0; which < ROW_COUNT; which++) {
        char value[32];
        int length = describe_row(self, run, which, value, sizeof value);
        rgba alpha = is_enabled(run, which) ? 0xFF : 0x60;
        canvas_text(&panel, margin, which + 0.1, size, 0xFFFFFF00 | alpha, row_names[which]);
        canvas_text(&panel, WIDTH_IN_ROWS - margin - length * FONT_ADVANCE * size, which + 0.1, size,
                    0xFFD58000 | alpha, value);
    }
    for (int which = 0; self->is_in_headset && which < 2; which++)
        mesh_add_line(&out->layers[LAYER_RAYS], snw_transform(origin, self->pointers[which].from),
                      snw_transform(origin, self->pointers[which].to),
                      self->pointers[which].aims_at_menu ? 0xFFD580FF : 0xFFFFFF80);
}
