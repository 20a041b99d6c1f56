/* The plant detector, against independent labels and across thresholds and rates. */
#include "fixture.h"

#include "contact/extract.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_ROWS = 1000, MARKER_RATE_HZ = 100 };

typedef struct agreement {
    int both, found_only, labelled_only;
} agreement;

static void count_frame(agreement *counts, bool found, bool labelled) {
    counts->both += found && labelled;
    counts->found_only += found && !labelled;
    counts->labelled_only += labelled && !found;
}

static double f1_of(agreement counts) {
    return 2.0 * counts.both / (2.0 * counts.both + counts.found_only + counts.labelled_only);
}

static int detect_in_trial(const char *trial, int side, bool *planted) {
    static snw_vec3 heel[MOST_ROWS], toe[MOST_ROWS];
    char relative[128];
    snprintf(relative, sizeof relative, "contacts/%s", trial);
    char *text = read_whole_file(data_path(relative).text, NULL);
    int count = 0;
    for (char *at = strchr(text, '\n'); at && at[1] && count < MOST_ROWS; at = strchr(at, '\n'), count++) {
        double row[13];
        for (int i = 0; i < 13; i++)
            row[i] = strtod(at + 1, &at);
        const double *own = row + 1 + 6 * side;
        heel[count] = snw_v3(own[0], own[1], own[2]);
        toe[count] = snw_v3(own[3], own[4], own[5]);
    }
    free(text);
    snw_error error;
    assert_ok(snw_detect_plants(heel, toe, count, MARKER_RATE_HZ, 0, NULL, planted, &error));
    return count;
}

/* Events cover every step, so every frame counts. A plate sees one stance, so frames count only within 0.3 s of it. */
static void score_foot(const char *trial, const char *source, int side, agreement *counts) {
    bool planted[MOST_ROWS];
    int count = detect_in_trial(trial, side, planted), label_count = 0;
    char prefix[128], *labels = read_whole_file(data_path("contacts/labels.csv").text, NULL);
    size_t length = (size_t)snprintf(prefix, sizeof prefix, "%s,%s,%s,", trial, source, side ? "right" : "left");
    double times[32];
    bool strikes[32];
    for (char *at = strstr(labels, prefix); at && label_count < 32; at = strstr(at + 1, prefix), label_count++) {
        strikes[label_count] = at[length] == 's';
        times[label_count] = strtod(strchr(at + length, ',') + 1, NULL);
    }
    free(labels);
    assert_true(label_count > 0);
    for (int frame = 0; label_count && frame < count; frame++) {
        double time = (double)frame / MARKER_RATE_HZ, nearest = INFINITY;
        bool down = !strikes[0];
        for (int i = 0; i < label_count; i++) {
            down = times[i] <= time ? strikes[i] : down;
            nearest = fmin(nearest, fabs(times[i] - time));
        }
        if (strcmp(source, "event") == 0 || down || nearest < 0.3)
            count_frame(counts, planted[frame], down);
    }
}

static void plants_agree_with_force_plates_and_events(void **state) {
    (void)state;
    static const char *const trials[] = {"rehazenter_slow_walk.csv", "gaitalytics_overground_walk.csv"};
    for (int i = 0; i < 2; i++) {
        agreement plates = {0}, events = {0};
        for (int side = 0; side < 2; side++) {
            score_foot(trials[i], "plate", side, &plates);
            score_foot(trials[i], "event", side, &events);
        }
        assert_at_least(f1_of(plates), 0.95);
        assert_at_least(f1_of(events), 0.95);
    }
}

static int count_runs(const bool *planted, int count) {
    int runs = 0;
    for (int frame = 0; frame < count; frame++)
        runs += planted[frame] && (!frame || !planted[frame - 1]);
    return runs;
}

static void a_bounce_is_no_step_and_a_low_shuffle_is(void **state) {
    (void)state;
    enum { COUNT = 480 };
    snw_vec3 heel[COUNT], toe[COUNT];
    bool planted[COUNT];
    snw_error error;
    for (int frame = 0; frame < COUNT; frame++) {
        double bounce = pow(sin(frame * SNW_PI / 40), 8);
        heel[frame] = snw_v3(0, 0.09 * bounce, 0);
        toe[frame] = snw_v3(0, 0.018 * bounce, -0.18);
    }
    assert_ok(snw_detect_plants(heel, toe, COUNT, 120, 0, NULL, planted, &error));
    assert_int_equal(count_runs(planted, COUNT), 1);
    for (int frame = 0; frame < COUNT; frame++) {
        double travel = 0;
        for (int step = 0; step < 3; step++)
            travel += 0.15 * smoothstep(100 + 120 * step, 140 + 120 * step, frame);
        heel[frame] = snw_v3(travel, 0, 0);
        toe[frame] = snw_v3(travel, 0, -0.18);
    }
    assert_ok(snw_detect_plants(heel, toe, COUNT, 120, 0, NULL, planted, &error));
    assert_int_equal(count_runs(planted, COUNT), 4);
    toe[7].y = NAN;
    assert_int_equal(snw_detect_plants(heel, toe, COUNT, 120, 0, NULL, planted, &error), SNW_BAD_ARGUMENT);
    assert_contains(error.message, "frame 7");
}

static int count_plants(const snw_script *script) {
    int count = 0;
    for (int i = 0; i < snw_get_span_count(script); i++)
        count += snw_get_span(script, i)->type == SNW_SPAN_PLANT;
    return count;
}

/* Entry and exit speeds from 0.72 to 1.28 of the defaults, by three radii, at 120 and at 30 frames a second. */
static void check_plateau(const act *fast, bool same_count, double least_f1) {
    act slow = act_from_frame(fast, 0, 4);
    double worst = 1;
    for (int variant = 0; variant < 18; variant++) {
        const act *own = variant % 2 ? &slow : fast;
        dwell_rules rules = dwell_rules_for_plants(own->performance->body.size);
        int speed_step = variant / 2 % 3 - 1, radius_step = variant / 6 - 1;
        rules.enter_speed_m_s *= 1 + 0.28 * speed_step;
        rules.exit_speed_m_s *= 1 + 0.28 * speed_step;
        rules.radius_m *= 1 + 0.25 * radius_step;
        snw_script *script;
        snw_error error;
        assert_ok(extract_script(own->performance, &rules, &script, &error));
        agreement counts = {0};
        for (int frame = 0; frame < slow.performance->period; frame++)
            for (snw_limb foot = 0; foot <= SNW_LIMB_RIGHT_FOOT; foot++) {
                double time = frame / slow.performance->rate_hz;
                count_frame(&counts, find_span(script, foot, SNW_SPAN_PLANT, time) >= 0,
                            find_span(fast->script, foot, SNW_SPAN_PLANT, time) >= 0);
            }
        worst = fmin(worst, f1_of(counts));
        if (same_count)
            assert_int_equal(count_plants(script), count_plants(fast->script));
        snw_destroy_script(script);
    }
    assert_at_least(worst, least_f1);
    act_close(&slow);
}

static void the_synthetic_routine_has_a_plateau(void **state) {
    (void)state;
    act routine = act_of_routine(120);
    check_plateau(&routine, true, 0.98);
    act_close(&routine);
}

static void real_takes_have_a_plateau(void **state) {
    (void)state;
    static const char *const names[] = {"cmu_12_01_walk.bvh", "pymo_walk_inches.bvh",
                                        "cmu_131_01_dance_walk_3dsmax.bvh"};
    for (int i = 0; i < 3; i++) {
        act take = act_of_file(names[i]);
        /* The dance shuffles at about the entry speed, so some of it is plant or drag by choice. */
        check_plateau(&take, i < 2, i < 2 ? 0.95 : 0.9);
        act_close(&take);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(plants_agree_with_force_plates_and_events),
        cmocka_unit_test(a_bounce_is_no_step_and_a_low_shuffle_is),
        cmocka_unit_test(the_synthetic_routine_has_a_plateau),
        cmocka_unit_test(real_takes_have_a_plateau),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
