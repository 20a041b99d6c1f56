/* What the headset's head and controllers do to the player and the menu. */
#include "app.h"

#define EYE_SHARE 0.936
#define SEATED_EYE_SHARE 0.69
#define STICK_DEAD_ZONE 0.15
#define HARDEST_IMPACT_N 600.0

static double past_dead_zone(double stick) {
    return copysign(fmax(fabs(stick) - STICK_DEAD_ZONE, 0) / (1 - STICK_DEAD_ZONE), stick);
}

static bool assume_floor(app *self) {
    const run_settings *settings = &self->run.pending.settings;
    return headset_assume_floor(self->visor, (settings->seated ? SEATED_EYE_SHARE : EYE_SHARE) * settings->stature_m);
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
    next->changes_settings = true;
}

static snw_player_input read_controllers(app *self, const headset_frame *seen) {
    snw_player_input input;
    snw_init_player_input(&input, sizeof input);
    input.head = seen->head;
    for (int side = 0; side < 2; side++) {
        const controller *hand = &seen->hands[side];
        menu_pointer pointer = {pose_is_tracked(hand->aim), hand->selects, hand->aim, hand->stick_x, hand->stick_y};
        bool is_taken = menu_point(&self->panel, &self->run, side, &pointer);
        input.hands[side] = hand->grip;
        /* A hand that loses tracking keeps what it holds. */
        input.grips[side] = pose_is_tracked(hand->grip) ? hand->squeeze : self->tracked[1].grips[side];
        *(side == SNW_LEFT ? &input.move_x : &input.turn) = is_taken ? 0 : past_dead_zone(hand->stick_x);
        if (side == SNW_LEFT && !is_taken)
            input.move_y = past_dead_zone(hand->stick_y);
    }
    return input;
}

static snw_player_input input_between_frames(void *context, const game *run, double share) {
    (void)run;
    const snw_player_input *before = context;
    snw_player_input input = before[1];
    const snw_pose *from[] = {&before->head, &before->hands[0], &before->hands[1]};
    snw_pose *to[] = {&input.head, &input.hands[0], &input.hands[1]};
    for (int k = 0; k < 3; k++)
        if (pose_is_tracked(*from[k]) && pose_is_tracked(*to[k]))
            *to[k] = snw_pose_lerp(*from[k], *to[k], share);
    return input;
}

int controllers_advance(app *self, const headset_frame *seen) {
    bool is_first = !self->tracked[1].struct_size, opens_menu = seen->hands[0].opens_menu || seen->hands[1].opens_menu;
    if (pose_is_tracked(seen->head)) {
        /* This frame's poses are from before the floor moved, so it is passed over. */
        bool needs_floor = !self->has_floor || seen->was_recentred;
        self->has_floor = true;
        if (needs_floor && assume_floor(self))
            return CLI_CONTINUE;
        self->head = seen->head;
        if (self->panel.wants_calibration)
            calibrate(self, seen);
        self->panel.wants_calibration = false;
    }
    /* While the runtime shows something of its own, the world waits. */
    if (!seen->is_focused)
        return CLI_CONTINUE;
    if (opens_menu && !self->was_menu_pressed)
        menu_toggle(&self->panel, self->head);
    self->was_menu_pressed = opens_menu;
    snw_player_input input = read_controllers(self, seen);
    self->tracked[0] = is_first || seen->was_recentred ? input : self->tracked[1];
    self->tracked[1] = input;
    int status = game_advance(&self->run, seen->elapsed_s, input_between_frames, self->tracked);
    for (int side = 0; side < 2; side++)
        if (self->run.impacts_n[side] > 0)
            headset_vibrate(self->visor, side, 0.2 + self->run.impacts_n[side] / HARDEST_IMPACT_N);
    return status;
}
