/* What the headset's head and controllers do to the player and the menu. */
#include "app.h"

#include <string.h>

#define EYE_SHARE 0.936
#define SEATED_EYE_SHARE 0.69
#define STICK_DEAD_ZONE 0.15
#define PUSHED_STICK 0.75
#define HARDEST_IMPACT_N 600.0

static double past_dead_zone(double stick) {
    return copysign(fmax(fabs(stick) - STICK_DEAD_ZONE, 0) / (1 - STICK_DEAD_ZONE), stick);
}

static bool assume_floor(app *self) {
    const run_settings *settings = &self->run.pending.settings;
    return headset_assume_floor(self->visor, (settings->seated ? SEATED_EYE_SHARE : EYE_SHARE) * settings->stature_m);
}

static snw_player_input poses_of(const headset_frame *seen) {
    snw_player_input input;
    snw_init_player_input(&input, sizeof input);
    input.head = seen->head;
    memcpy(input.body_trackers, seen->worn, sizeof seen->worn);
    return input;
}

static void calibrate_body_trackers(app *self, const headset_frame *seen) {
    snw_player_input standing = poses_of(seen);
    snw_player_def def = self->run.def;
    snw_error error;
    bool wears_any = false;
    for (int k = 0; k < SNW_MAX_BODY_TRACKERS; k++)
        wears_any |= pose_is_tracked(seen->worn[k]);
    def.stature_m = self->run.pending.settings.stature_m;
    if (!wears_any)
        self->has_mounts = false;
    else if (snw_calibrate_trackers(&def, &standing, &self->mounts, &error) == SNW_OK)
        self->has_mounts = true;
    else
        fprintf(stderr, "sinew: warning: the body trackers are not calibrated: %s\n", error.message);
}

/* Standing, the eyes give the stature. Seated, or with no floor, the span of the outstretched arms does. */
static void calibrate(app *self, const headset_frame *seen) {
    run_step *next = &self->run.pending;
    const controller *hands = seen->hands;
    double span_m = pose_is_tracked(hands[0].grip) && pose_is_tracked(hands[1].grip)
                        ? snw_distance(hands[0].grip.position, hands[1].grip.position)
                        : 0;
    const double palm_span_share = 0.87, least_span_m = 1;
    if (!assume_floor(self) && !next->settings.seated)
        next->settings.stature_m = snw_clamp(snw_get_stature_from_eye_height(seen->head.position.y), 0.8, 2.5);
    else if (span_m > least_span_m)
        next->settings.stature_m = snw_clamp(span_m / palm_span_share, 0.8, 2.5);
    assume_floor(self);
    calibrate_body_trackers(self, seen);
    next->changes_settings = true;
}

static snw_player_input read_controllers(app *self, const headset_frame *seen) {
    snw_player_input input = poses_of(seen);
    if (!self->has_mounts || snw_apply_tracker_mounts(&self->mounts, &input, NULL) != SNW_OK)
        memset(input.body_trackers, 0, sizeof input.body_trackers);
    for (int side = 0; side < 2; side++) {
        const controller *hand = &seen->hands[side];
        menu_pointer pointer = {pose_is_tracked(hand->aim), hand->selects, hand->aim, hand->stick_x, hand->stick_y};
        bool is_taken = menu_point(&self->panel, &self->run, side, &pointer);
        input.hands[side] = hand->grip;
        /* A controller that drops out keeps what it holds. */
        input.grips[side] = hand->is_active ? hand->squeeze : self->tracked[1].grips[side];
        *(side == SNW_LEFT ? &input.move_x : &input.turn) = is_taken ? 0 : past_dead_zone(hand->stick_x);
        if (side == SNW_LEFT && !is_taken) {
            input.move_y = past_dead_zone(hand->stick_y);
            input.sprint = hand->selects;
        } else if (!is_taken) {
            self->run.pending.fires |= hand->selects && !self->was_triggered;
            input.jump = hand->stick_y > PUSHED_STICK;
            input.crouch = hand->stick_y < -PUSHED_STICK;
        }
    }
    self->was_triggered = seen->hands[SNW_RIGHT].selects;
    return input;
}

/* A runtime may move its space a frame before it says so. No headset runs slower than this, so a head that has gone
 * too far for it has jumped. */
static snw_player_input input_between_frames(void *context, const game *run, double share) {
    (void)run;
    const double longest_frame_s = 1.0 / 45;
    const snw_player_input *frames = context;
    return play_blend_input(frames[1], &frames[0], longest_frame_s, 1 - share);
}

static void count_down_to_calibration(app *self, const headset_frame *seen) {
    menu *panel = &self->panel;
    if (panel->calibrates_in_s <= 0 || !seen->is_focused)
        return;
    panel->is_open = false;
    panel->calibrates_in_s = fmax(panel->calibrates_in_s - seen->elapsed_s, 0);
    if (panel->calibrates_in_s == 0)
        calibrate(self, seen);
}

int controllers_advance(app *self, const headset_frame *seen) {
    bool opens_menu = seen->hands[0].opens_menu || seen->hands[1].opens_menu;
    /* Recentring mostly happens in the runtime's own menu, so it has to be remembered until play goes on. The player
     * knows the jump of its trackers for what it is, as long as nothing blends across it. */
    if (seen->was_recentred)
        self->has_floor = self->follows_on = self->panel.is_open = false;
    if (pose_is_tracked(seen->head)) {
        bool moves_floor = !self->has_floor && assume_floor(self);
        self->has_floor = true;
        /* This frame's poses are from before the floor moved, so it is passed over. */
        if (moves_floor)
            return CLI_CONTINUE;
        self->head = seen->head;
        count_down_to_calibration(self, seen);
    }
    /* While the runtime shows something of its own, the world waits. */
    if (!seen->is_focused)
        return CLI_CONTINUE;
    if (opens_menu && !self->was_menu_pressed)
        menu_toggle(&self->panel, self->head);
    self->was_menu_pressed = opens_menu;
    snw_player_input input = read_controllers(self, seen);
    self->tracked[0] = self->follows_on ? self->tracked[1] : input;
    self->follows_on = true;
    self->tracked[1] = input;
    int status = game_advance(&self->run, seen->elapsed_s, input_between_frames, self->tracked);
    for (int side = 0; side < 2; side++)
        if (self->run.impacts_n[side] > 0)
            headset_vibrate(self->visor, side, 0.2 + self->run.impacts_n[side] / HARDEST_IMPACT_N);
    return status;
}
