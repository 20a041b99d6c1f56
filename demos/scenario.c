#include "scenario.h"

#include "sinew/math.h"
#include "sinew/water.h"

#include <string.h>

#define WRITTEN_FOR_STATURE_M 1.75
/* As the player's own mass scales. */
#define MASS_EXPONENT 2.5

static const snw_vec3 STANDING_EYE = {0, 1.638, 0}, RESTING_HAND = {0.23, 0.9, -0.08};
/* Hands are aimed from here, below the eye, so that they lie along the forearm. */
static const snw_vec3 ELBOW_FROM_EYE = {0, -0.4, 0.12};

const scenario *scenario_at(size_t index) {
    const scenario *const tables[] = {COURSE_SCENARIOS, HAND_SCENARIOS, GROUND_SCENARIOS, GAME_SCENARIOS,
                                      MACHINE_SCENARIOS};
    for (size_t table = 0; table < sizeof tables / sizeof *tables; table++)
        for (const scenario *entry = tables[table]; entry->name; entry++)
            if (index-- == 0)
                return entry;
    return NULL;
}

const scenario *scenario_find(const char *name) {
    const scenario *entry;
    for (size_t index = 0; (entry = scenario_at(index)) && strcmp(entry->name, name) != 0;)
        index++;
    return entry;
}

double scenario_duration_s(const scenario *self) {
    double total = self->duration_s;
    for (const char *const *leg = self->legs; leg && *leg; leg++)
        total += scenario_find(*leg)->duration_s;
    return total;
}

const char *scenario_scene(const scenario *self) {
    return self->place || self->legs ? "playground" : "floor";
}

static const scenario *leg_at(const scenario *self, double *time_s) {
    for (const char *const *leg = self->legs; leg && *leg; leg++) {
        self = scenario_find(*leg);
        if (*time_s < self->duration_s || !leg[1])
            break;
        *time_s -= self->duration_s;
    }
    return self;
}

static snw_status add_obstacle(const obstacle *thing, snw_vec3 centre, double size, snw_world *world,
                               snw_error *error) {
    if (thing->kind == OBSTACLE_WATER) {
        snw_water_def water;
        snw_init_water_def(&water, sizeof water);
        water.position_m = snw_scale(centre, size);
        water.size_m = snw_scale(thing->size_m, size);
        return snw_create_water(world, &water, NULL, error);
    }
    snw_shape_def shape;
    snw_init_shape_def(&shape, sizeof shape);
    shape.kind = thing->kind == OBSTACLE_BOX   ? SNW_SHAPE_BOX
                 : thing->kind == OBSTACLE_BAR ? SNW_SHAPE_CYLINDER
                                               : SNW_SHAPE_SPHERE;
    shape.size_m = snw_scale(thing->size_m, size);
    shape.radius_m = shape.size_m.y / 2;
    shape.height_m = shape.size_m.x;
    snw_body_def body;
    snw_init_body_def(&body, sizeof body);
    body.name = thing->name;
    body.shape = &shape;
    body.pose.position = snw_scale(centre, size);
    body.pose.rotation = thing->kind == OBSTACLE_BAR ? snw_quat_from_axis(snw_v3(0, 0, 1), SNW_PI / 2)
                                                     : snw_quat_from_axis(snw_v3(1, 0, 0), thing->pitch_rad);
    body.mass_kg = thing->mass_kg * pow(size, MASS_EXPONENT);
    body.velocity_m_s = thing->velocity_m_s;
    body.motion = thing->mass_kg > 0 ? SNW_DYNAMIC : snw_length(thing->velocity_m_s) > 0 ? SNW_KINEMATIC : SNW_STATIC;
    body.colour = thing->mass_kg > 0 ? 0xC8A060 : body.colour;
    return snw_create_body(world, &body, NULL, error);
}

snw_status scenario_furnish(const scenario *self, const stage *scene, double stature_m, snw_error *error) {
    snw_status status = SNW_OK;
    for (const obstacle *thing = self->obstacles; thing && thing->kind != OBSTACLE_END; thing++)
        for (int k = 0; k <= thing->repeats && status == SNW_OK; k++)
            status = add_obstacle(thing, snw_add_scaled(thing->centre_m, thing->spacing_m, k),
                                  stature_m / WRITTEN_FOR_STATURE_M, scene->world, error);
    return status;
}

typedef struct started_move {
    double start_s, duration_s;
    snw_vec3 to;
} started_move;

/* The channel's latest move eases from where the one before it ended. One that takes no time from 0 sets the start. */
static snw_vec3 value_of(const scenario *self, scenario_channel channel, snw_vec3 initial, double time_s) {
    started_move latest = {-INFINITY, 0, initial}, before = latest;
    bool is_hand = channel == MOVE_LEFT || channel == MOVE_RIGHT;
    for (const scenario_move *move = self->moves; move->channel != MOVE_END; move++) {
        if (move->channel != channel && !(is_hand && move->channel == MOVE_HANDS))
            continue;
        for (int k = 0; k <= move->repeats && move->start_s + k * move->period_s <= time_s; k++) {
            started_move next = {move->start_s + k * move->period_s, move->duration_s, move->to};
            next.to.x *= channel == MOVE_LEFT && move->channel == MOVE_HANDS ? -1 : 1;
            if (next.start_s >= latest.start_s) {
                before = latest;
                latest = next;
            } else if (next.start_s >= before.start_s) {
                before = next;
            }
        }
    }
    double share = latest.duration_s > 0 ? snw_clamp((time_s - latest.start_s) / latest.duration_s, 0, 1) : 1;
    return snw_lerp(before.to, latest.to, share * share * (3 - 2 * share));
}

snw_player_input scenario_input(const scenario *self, double stature_m, double time_s) {
    const snw_vec3 none = {0, 0, 0}, x_axis = {1, 0, 0}, y_axis = {0, 1, 0};
    double size = stature_m / WRITTEN_FOR_STATURE_M;
    self = leg_at(self, &time_s);
    snw_vec3 head = value_of(self, MOVE_HEAD, STANDING_EYE, time_s), look = value_of(self, MOVE_LOOK, none, time_s);
    snw_vec3 grips = value_of(self, MOVE_GRIPS, none, time_s), stick = value_of(self, MOVE_STICK, none, time_s);
    snw_vec3 wrists = value_of(self, MOVE_WRISTS, none, time_s), legs = value_of(self, MOVE_LEGS, none, time_s);
    double roll = value_of(self, MOVE_PALMS, none, time_s).x;
    snw_player_input input;
    snw_init_player_input(&input, sizeof input);
    input.head = snw_make_pose(snw_scale(head, size),
                               snw_quat_mul(snw_quat_from_axis(y_axis, look.y), snw_quat_from_axis(x_axis, -look.x)));
    for (int side = 0; side < 2; side++) {
        double sign = side == SNW_LEFT ? -1 : 1;
        snw_vec3 resting = snw_v3(RESTING_HAND.x * sign, RESTING_HAND.y, RESTING_HAND.z);
        snw_vec3 hand = value_of(self, side == SNW_LEFT ? MOVE_LEFT : MOVE_RIGHT, resting, time_s);
        snw_vec3 along = snw_sub(hand, snw_add(head, ELBOW_FROM_EYE));
        double pitch = self->level_hands ? SNW_PI / 2 : atan2(-along.z, -along.y);
        input.hands[side] =
            snw_make_pose(snw_scale(hand, size),
                          snw_quat_mul(snw_quat_from_axis(x_axis, pitch + (side == SNW_LEFT ? wrists.x : wrists.y)),
                                       snw_quat_from_axis(y_axis, -sign * roll)));
        input.grips[side] = side == SNW_LEFT ? grips.x : grips.y;
    }
    input.move_x = stick.x;
    input.move_y = stick.y;
    input.turn = stick.z;
    input.jump = legs.x;
    input.sprint = legs.y;
    input.crouch = legs.z;
    return input;
}

void scenario_place_player(const scenario *self, const stage *scene, snw_player_id player, double time_s,
                           double step_s) {
    snw_pose place;
    self = leg_at(self, &time_s);
    if (self->fires_at_s > 0)
        stage_work_pistol(scene, player, time_s >= self->fires_at_s && time_s < self->fires_at_s + step_s);
    if (time_s >= step_s || !self->place || !stage_find_place(scene, self->place, &place))
        return;
    snw_vec3 forward = snw_rotate(place.rotation, snw_v3(0, 0, -1));
    snw_move_player(scene->world, player, place.position, atan2(-forward.x, -forward.z), NULL);
}
