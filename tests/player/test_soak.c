/* Seeded random play in the playground. SINEW_SOAK_S sets its length, and SINEW_SOAK_SEED its seed. */
#include "trial.h"

#include <stdlib.h>

#define USUAL_LENGTH_S 240
/* Faster than any step, pull or stumble, and slower than being thrown. */
#define LAUNCH_SPEED_M_S 5.5
#define SPRINT_ADDS_M_S 2.3

/* A value that eases to a new random one every so often. */
typedef struct drift {
    snw_vec3 from, to;
    double start_s, duration_s;
} drift;

static snw_vec3 drift_to(drift *self, uint64_t *seed, double time_s, snw_vec3 next, double quickest_s) {
    if (time_s >= self->start_s + self->duration_s)
        *self = (drift){self->duration_s > 0 ? self->to : next, next, time_s,
                        random_between(seed, quickest_s, 4 * quickest_s)};
    return snw_lerp(self->from, self->to, smoothstep(0, self->duration_s, time_s - self->start_s));
}

static bool happens(uint64_t *seed, double rate_hz) {
    return random_between(seed, 0, 144) < rate_hz;
}

typedef struct random_player {
    uint64_t seed;
    drift head, look, hands[2], wrists[2];
    double lost_until_s[3];
    snw_vec3 room_shift;
    snw_player_input controls;
    bool uses_legs;
} random_player;

static snw_player_input random_input(random_player *self, double time_s) {
    uint64_t *seed = &self->seed;
    snw_player_input *controls = &self->controls;
    if (happens(seed, 0.8)) {
        snw_vec3 stick = random_bits(seed) % 3 ? random_vec3(seed, 1) : VEC3_ZERO;
        controls->move_x = stick.x;
        controls->move_y = stick.y;
        controls->turn = stick.z;
        if (self->uses_legs) {
            controls->jump = random_bits(seed) % 2 == 0;
            controls->sprint = random_bits(seed) % 3 == 0;
            controls->crouch = random_bits(seed) % 4 == 0;
        }
    }
    if (happens(seed, 0.02))
        self->room_shift = vec3_horizontal(random_vec3(seed, 1.5));
    snw_vec3 place = random_vec3(seed, 0.5);
    place.y = random_bits(seed) % 3 ? random_between(seed, 1.45, 1.66) : random_between(seed, 0.35, 1.5);
    snw_vec3 look = drift_to(&self->look, seed, time_s, random_vec3(seed, 1), 0.6);
    snw_pose body = {snw_add(drift_to(&self->head, seed, time_s, place, 1), self->room_shift),
                     quat_from_yaw(3 * look.y)};
    snw_player_input input = *controls;
    input.head = snw_pose_mul(body, snw_make_pose(VEC3_ZERO, snw_quat_from_vector(snw_v3(look.x, 0, 0.3 * look.z))));
    for (int side = 0; side < 2; side++) {
        snw_vec3 reach = snw_add(snw_v3(side ? 0.2 : -0.2, -0.25, -0.15), random_vec3(seed, 0.5));
        snw_pose hand = hand_at(VEC3_ZERO, drift_to(&self->hands[side], seed, time_s, reach, 0.25));
        snw_vec3 wrist = drift_to(&self->wrists[side], seed, time_s, random_vec3(seed, 1), 0.3);
        hand.rotation = snw_quat_mul(hand.rotation, snw_quat_from_vector(wrist));
        input.hands[side] = snw_pose_mul(body, hand);
        if (happens(seed, 0.7))
            controls->grips[side] = 1 - controls->grips[side];
    }
    snw_pose *trackers[] = {&input.head, &input.hands[SNW_LEFT], &input.hands[SNW_RIGHT]};
    for (size_t k = 0; k < COUNT_OF(trackers); k++) {
        if (happens(seed, 0.05))
            self->lost_until_s[k] = time_s + random_between(seed, 0, 1);
        if (time_s < self->lost_until_s[k])
            trackers[k]->position.x = NAN;
    }
    return input;
}

/* As a game would: the head, not the origin, goes to the place. */
static void teleport(trial *run, uint64_t *seed) {
    const snw_scene_def *scene = run->scene.def;
    const snw_player_info *now = &LAST(*run).player;
    snw_vec3 place = scene->places[random_bits(seed) % scene->place_count].pose.position;
    snw_vec3 head = snw_untransform(now->origin, now->view.position);
    double yaw = random_between(seed, -SNW_PI, SNW_PI);
    snw_vec3 origin = snw_sub(place, vec3_horizontal(snw_rotate(quat_from_yaw(yaw), head)));
    snw_status status = snw_move_player(run->scene.world, run->player, origin, yaw, NULL);
    /* A body that is lying down may find no room beside a wall. */
    assert_true(status == SNW_OK || (status == SNW_NO_ROOM && now->crawling));
}

static double setting(const char *name, double usual) {
    return getenv(name) ? strtod(getenv(name), NULL) : usual;
}

static void soak(bool is_a_game) {
    trial run = start_trial("playground", (build){1.75, 144});
    random_player person = {.seed = (uint64_t)setting("SINEW_SOAK_SEED", 1), .uses_legs = is_a_game};
    stage_tune_player(&run.scene, run.player,
                      (stage_aids){.pulls = is_a_game, .solid_body = is_a_game, .solid_legs = is_a_game}, NULL);
    snw_init_player_input(&person.controls, sizeof person.controls);
    const snw_filter walls = {.flags = SNW_SKIP_DYNAMIC | SNW_SKIP_KINEMATIC | SNW_SKIP_BONES | SNW_SKIP_WALKERS};
    double fastest = 0, deepest = -INFINITY,
           ticks = setting("SINEW_SOAK_S", is_a_game ? USUAL_LENGTH_S / 4 : USUAL_LENGTH_S) * run.tick_hz;
    int holding_ticks = 0, airborne_ticks = 0;
    for (int tick = 0; tick < ticks; tick++) {
        snw_player_input input = random_input(&person, tick / run.tick_hz);
        run.count = 0;
        step_trial(&run, &input);
        const snw_player_info *now = &LAST(run).player;
        snw_hit wall;
        assert_true(pose_is_usable(now->view) && pose_is_usable(now->pelvis) && pose_is_usable(now->hands[0].palm) &&
                    pose_is_usable(now->hands[1].palm) && pose_is_usable(LAST(run).balls[0]));
        bool is_near = snw_find_near(run.scene.world, now->view.position, 0.03, &walls, &wall, 1);
        if (is_near)
            deepest = max_of(-wall.distance_m, deepest);
        double speed = max_of(now->velocity_m_s.y, snw_length(vec3_horizontal(now->velocity_m_s)));
        fastest = max_of(speed, fastest);
        holding_ticks += now->hands[0].held.generation || now->hands[1].held.generation;
        airborne_ticks += !now->ground.generation;
        if (happens(&person.seed, 0.25))
            teleport(&run, &person.seed);
        if (happens(&person.seed, 0.01))
            assert_int_equal(stage_reset(&run.scene, NULL), SNW_OK);
    }
    assert_at_least(holding_ticks / ticks, 0.02);
    assert_at_least(airborne_ticks / ticks, 0.002);
    assert_at_most(deepest, 0);
    assert_at_most(fastest, LAUNCH_SPEED_M_S + (is_a_game ? SPRINT_ADDS_M_S : 0));
    finish_trial(&run);
}

static void random_play_stays_finite_outside_walls_and_unlaunched(void **state) {
    (void)state;
    soak(false);
}

static void so_does_play_with_jumps_sprints_pulls_and_a_solid_body(void **state) {
    (void)state;
    soak(true);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(random_play_stays_finite_outside_walls_and_unlaunched),
                                       cmocka_unit_test(so_does_play_with_jumps_sprints_pulls_and_a_solid_body)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
