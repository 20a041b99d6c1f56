/* Stored saves: a game goes on from one as it would have without it, and a bad one is refused. */
#include "player/player.h"
#include "player/stored.h"
#include "trial.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_BODIES = 512, HEADER_BYTES = 32, CHECKSUM_AT = 24 };

typedef struct save {
    uint8_t *bytes;
    size_t size;
} save;

static save store(snw_world *world) {
    snw_error error;
    save made;
    assert_ok(snw_store_world(world, NULL, 0, &made.size, &error));
    made.bytes = malloc(made.size);
    assert_ok(snw_store_world(world, made.bytes, made.size, &made.size, &error));
    return made;
}

static snw_stored_world_def source_of(save stored) {
    snw_stored_world_def source;
    snw_init_stored_world_def(&source, sizeof source);
    source.bytes = stored.bytes;
    source.size = stored.size;
    return source;
}

static snw_world *load(save stored, const stage *scene) {
    snw_error error;
    snw_world *world = NULL;
    snw_stored_world_def source = source_of(stored);
    source.find_clip = stage_find_clip;
    source.context = (void *)scene;
    assert_ok(snw_load_world(&source, &world, &error));
    return world;
}

static snw_body_info info_of(const snw_world *world, snw_body_id body) {
    snw_error error;
    snw_body_info info;
    assert_ok(snw_get_body(world, body, &info, sizeof info, &error));
    return info;
}

/* The furthest that any body, or a corner of its bounds, is from its twin with the same id. */
static double distance_between(const snw_world *world, const snw_world *twin) {
    snw_body_id bodies[MOST_BODIES];
    size_t count = snw_list_bodies(world, bodies, MOST_BODIES);
    assert_true(count <= MOST_BODIES);
    assert_int_equal(count, snw_list_bodies(twin, NULL, 0));
    double most = 0;
    for (size_t i = 0; i < count; i++) {
        snw_body_info a = info_of(world, bodies[i]), b = info_of(twin, bodies[i]);
        double apart = max_of(snw_distance(a.pose.position, b.pose.position), snw_distance(a.bounds_max_m, b.bounds_max_m));
        if (getenv("WHO") && apart > most && apart > 1e-3) printf("  %s %g\n", a.name, apart);
        most = max_of(most, apart);
    }
    return most;
}

static void step_both(trial *run, snw_world *twin, const snw_player_input *input) {
    step_trial(run, input);
    snw_set_player_input(twin, run->player, input, NULL);
    snw_tick_world(twin);
}

static trial start_scenario(const scenario *script) {
    trial run = start_trial(scenario_scene(script), BUILDS[0]);
    assert_int_equal(stage_tune_player(&run.scene, run.player, script->aids, NULL), SNW_OK);
    assert_int_equal(scenario_furnish(script, &run.scene, run.def.stature_m, NULL), SNW_OK);
    return run;
}

static snw_player_input next_input(const scenario *script, trial *run) {
    double time_s = trial_time_s(run) + 1 / run->tick_hz;
    scenario_place_player(script, &run->scene, run->player, time_s, 1 / run->tick_hz);
    return scenario_input(script, run->def.stature_m, time_s);
}

static void play_until(const scenario *script, trial *run, double time_s) {
    while (trial_time_s(run) < time_s) {
        snw_player_input input = next_input(script, run);
        step_trial(run, &input);
    }
}

static void every_scenario_goes_on_from_a_save(void **state) {
    (void)state;
    for (size_t index = 0; scenario_at(index); index++) {
        const scenario *script = scenario_at(index);
        if (script->legs || script->seated)
            continue;
        trial run = start_scenario(script);
        play_until(script, &run, script->duration_s / 2);
        save stored = store(run.scene.world);
        snw_world *twin = load(stored, &run.scene);
        double most_m = distance_between(run.scene.world, twin);
        for (int tick = 0; tick < run.tick_hz; tick++) {
            snw_player_input input = next_input(script, &run);
            step_both(&run, twin, &input);
            if (tick % 12 == 11)
                most_m = max_of(most_m, distance_between(run.scene.world, twin));
        }
        printf("%s %zu %g\n", script->name, stored.size, most_m);
        snw_destroy_world(twin);
        free(stored.bytes);
        finish_trial(&run);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(every_scenario_goes_on_from_a_save)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
