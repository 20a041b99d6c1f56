/* Rolling a world back across whatever was made and destroyed since. */
#include "world/fixture.h"

enum { MOST_TICKS = 600, DELAY_TICKS = 15 }; /* 100 ms */

/* The game's own state, which it rolls back by itself. */
typedef struct game {
    snw_body_id props[8];
    snw_joint_id joint;
    snw_ragdoll_id ragdoll;
    snw_walker_id walker;
    snw_water_id water;
    snw_player_id player;
} game;

static void toggle_player(snw_world *world, game *play) {
    snw_player_def def;
    snw_init_player_def(&def, sizeof def);
    if (snw_destroy_player(world, play->player, NULL) != SNW_OK)
        assert_int_equal(snw_create_player(world, &def, &play->player, NULL), SNW_OK);
}

/* 0 does nothing, which is what a peer guesses until it hears. */
static void play_tick(snw_world *world, game *play, uint64_t command) {
    snw_body_id *prop = &play->props[command / 16 % COUNT_OF(play->props)];
    snw_vec3 place = snw_add(random_vec3(&(uint64_t){command}, 0.5), snw_v3(0, 1.2, -0.6));
    snw_joint_def spring = joint_def(SNW_JOINT_DISTANCE, -1, 0, VEC3_ZERO, VEC3_ZERO);
    spring.stiffness = 200;
    spring.break_force_n = 150;
    snw_body_def changed;
    switch (command ? command % 16 : 99) {
    case 0:
        if (snw_destroy_ragdoll(world, play->ragdoll, NULL) != SNW_OK)
            play->ragdoll = add_ragdoll(world, ragdoll_def(adult_rig(), pose_at(place.x, 0.1, -1.2)));
        break;
    case 1:
        if (snw_destroy_walker(world, play->walker, NULL) != SNW_OK)
            play->walker = add_walker(world, walker_def(snw_v3(1.5, 0, -0.8), snw_v3(-0.3, 0, 0)));
        break;
    case 2:
        if (snw_destroy_water(world, play->water, NULL) != SNW_OK) {
            snw_water_def pool = pool_def();
            pool.position_m.y += 0.4;
            play->water = add_water(world, pool);
        }
        break;
    case 3:
        toggle_player(world, play);
        break;
    case 4:
    case 5:
        snw_create_joint(world, play->props[command / 128 % COUNT_OF(play->props)], *prop, &spring, &play->joint, NULL);
        break;
    case 6:
        snw_destroy_joint(world, play->joint, NULL);
        snw_steer_walker(world, play->walker, snw_v3(-0.3, 0, 0), SNW_WALKER_CROUCH, NULL);
        break;
    case 7:
        if (snw_get_body_def(world, *prop, &changed, sizeof changed, NULL) == SNW_OK) {
            changed.mass_kg *= 2;
            changed.has_centre_of_mass = true;
            changed.centre_of_mass_m.x = 0.03;
            configure(world, changed);
        }
        break;
    case 8:
        snw_ignore_pair(world, *prop, play->props[0], true, NULL);
        snw_watch_contacts(world, *prop, true, NULL);
        break;
    case 9:
        snw_set_body_motion(world, *prop, SNW_KINEMATIC, NULL);
        break;
    case 10:
        snw_grab(world, play->player, SNW_LEFT, *prop, SNW_NO_GRIP, SNW_GRAB_LOCKED, NULL);
        break;
    case 99:
        break;
    default:
        snw_destroy_body(world, *prop, NULL);
        *prop = add_box(world, "crate", snw_v3(0.2, 0.2, 0.3), place, 2);
    }
    snw_player_input input;
    snw_init_player_input(&input, sizeof input);
    input.head = pose_at(0, 1.6, 0);
    input.hands[SNW_LEFT] = pose_at(-0.2, 1.2 + 0.1 * sin(5 * snw_get_world_time(world)), -0.3);
    snw_set_player_input(world, play->player, &input, NULL);
    snw_tick_world(world);
}

typedef struct peer {
    snw_world *world;
    game play;
    snw_snapshot *snapshots[MOST_TICKS]; /* before each tick */
    game games[MOST_TICKS];
    uint64_t known[MOST_TICKS];
    int rollback_count;
} peer;

static void run_peer(peer *self, int from, int to) {
    for (int tick = from; tick < to; tick++) {
        snw_destroy_snapshot(self->snapshots[tick]);
        assert_int_equal(snw_save_world(self->world, &self->snapshots[tick], NULL), SNW_OK);
        self->games[tick] = self->play;
        play_tick(self->world, &self->play, self->known[tick]);
    }
}

static void hear(peer *self, int tick, uint64_t command, int now) {
    self->known[tick] = command;
    assert_int_equal(snw_roll_back_world(self->world, self->snapshots[tick], NULL), SNW_OK);
    self->play = self->games[tick];
    self->rollback_count++;
    run_peer(self, tick, now);
}

static void two_worlds_stay_identical_under_delay_and_loss(void **state) {
    (void)state;
    static peer peers[2];
    static uint64_t commands[MOST_TICKS];
    static int arrivals[MOST_TICKS];
    test_heap heap = {0};
    uint64_t random = 5;
    int last = MOST_TICKS - 5 * DELAY_TICKS, lost_count = 0;
    for (int tick = 0; tick < last; tick += 1 + (int)(random_bits(&random) % 7)) {
        commands[tick] = random_bits(&random) | 1ULL << 40;
        /* What is lost is sent again after a round trip. */
        bool is_lost = random_between(&random, 0, 1) < 0.05;
        arrivals[tick] = tick + (is_lost ? 3 : 1) * DELAY_TICKS;
        lost_count += is_lost;
    }
    snw_world_def def = world_def();
    def.allocator = heap_allocator(&heap);
    snw_world *truth = make_world_from(def);
    game true_play = {0};
    add_floor(truth);
    for (peer *self = peers; self < peers + 2; self++) {
        self->world = make_world_from(def);
        add_floor(self->world);
    }
    for (int now = 0; now < MOST_TICKS; now++) {
        play_tick(truth, &true_play, commands[now]);
        for (int own = 0; own < 2; own++) {
            for (int tick = 0; tick < now; tick++)
                if (commands[tick] && tick % 2 != own && arrivals[tick] == now)
                    hear(&peers[own], tick, commands[tick], now);
            peers[own].known[now] = now % 2 == own ? commands[now] : 0;
            run_peer(&peers[own], now, now + 1);
        }
    }
    assert_at_least(lost_count, 3);
    assert_at_least(snw_get_counter(truth, SNW_BODIES_LIVE), 8);
    for (peer *self = peers; self < peers + 2; self++) {
        assert_at_least(self->rollback_count, 50);
        assert_int_equal(state_hash(self->world), state_hash(truth));
        assert_memory_equal(&self->play, &true_play, sizeof true_play);
        assert_int_equal(snw_restore_world(self->world, self->snapshots[0], NULL), SNW_BAD_ARGUMENT);
        /* Snapshots may outlive their world. */
        snw_destroy_world(self->world);
        for (int tick = 0; tick < MOST_TICKS; tick++)
            snw_destroy_snapshot(self->snapshots[tick]);
    }
    snw_destroy_world(truth);
    assert_int_equal(heap.live_blocks, 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(two_worlds_stay_identical_under_delay_and_loss)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
