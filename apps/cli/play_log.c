#include "play_log.h"

#include "sinew/math.h"
#include "world_json.h"

#include <stdlib.h>

bool play_log_start(play_log *log, size_t capacity, double tick_hz, double stature_m) {
    *log = (play_log){.tick_hz = tick_hz, .stature_m = stature_m};
    bool is_whole = true;
    for (int k = 0; k < SERIES_COUNT; k++) {
        log->series[k] = calloc(capacity, sizeof(float));
        is_whole &= log->series[k] != NULL;
    }
    return is_whole;
}

static float error_mm(snw_pose physical, snw_pose tracked, bool is_lost) {
    return is_lost ? NAN : (float)(1000 * snw_distance(physical.position, tracked.position));
}

void play_log_tick(play_log *log, const snw_player_info *state, double step_time_s) {
    size_t tick = log->tick_count++;
    for (int side = 0; side < 2; side++) {
        const snw_hand_info *hand = &state->hands[side];
        log->series[SERIES_PALM_ERROR_MM + side][tick] = error_mm(hand->palm, hand->tracked, hand->lost);
        log->series[SERIES_ARM_EFFORT_PERCENT + side][tick] = (float)(100 * hand->effort);
    }
    log->series[SERIES_EYE_ERROR_MM][tick] = error_mm(state->eye, state->view, state->head_lost);
    log->series[SERIES_TRUNK_EFFORT_PERCENT][tick] = (float)(100 * state->trunk_effort);
    log->series[SERIES_STEP_TIME_US][tick] = (float)(1e6 * step_time_s);
    log->out_of_reach_ticks += state->hands[SNW_LEFT].out_of_reach || state->hands[SNW_RIGHT].out_of_reach;
    log->last = *state;
}

static int compare_floats(const void *a, const void *b) {
    float x = *(const float *)a, y = *(const float *)b;
    return (x > y) - (x < y);
}

spread play_log_spread(const play_log *log, play_series first, int series_count) {
    float *sorted = calloc(log->tick_count * (size_t)series_count + 1, sizeof *sorted);
    size_t count = 0;
    for (int k = 0; sorted && k < series_count; k++)
        for (size_t tick = 0; tick < log->tick_count; tick++)
            if (!isnan(log->series[(int)first + k][tick]))
                sorted[count++] = log->series[(int)first + k][tick];
    spread found = {NAN, NAN, NAN, NAN};
    if (count > 0) {
        qsort(sorted, count, sizeof *sorted, compare_floats);
        found = (spread){sorted[count / 2], sorted[count * 9 / 10], sorted[count * 99 / 100], sorted[count - 1]};
    }
    free(sorted);
    return found;
}

static json_t *json_spread(spread values) {
    return json_pack("{so so so so}", "median", cli_json_number(values.median), "p90", cli_json_number(values.p90),
                     "p99", cli_json_number(values.p99), "max", cli_json_number(values.most));
}

void play_log_print(const play_log *log, const play_source *source, const snw_world *world, bool as_json) {
    spread palms = play_log_spread(log, SERIES_PALM_ERROR_MM, 2), eye = play_log_spread(log, SERIES_EYE_ERROR_MM, 1);
    spread steps = play_log_spread(log, SERIES_STEP_TIME_US, 1);
    double out_of_reach = (double)log->out_of_reach_ticks / (double)log->tick_count;
    if (as_json) {
        cli_print_json(json_pack(
            "{so sf sf sI sf sf sI sI sI sf so so so sI sI so so}", "input", cli_json_text(source->name), "seconds",
            source->end_s - source->start_s, "hz", log->tick_hz, "ticks", (json_int_t)log->tick_count, "stature_m",
            log->stature_m, "mass_kg", log->last.mass_kg, "rows", (json_int_t)source->row_count, "lost_rows",
            (json_int_t)source->lost_rows, "repeated_rows", (json_int_t)source->repeated_rows, "out_of_reach_share",
            out_of_reach, "palm_error_mm", json_spread(palms), "eye_error_mm", json_spread(eye), "step_time_us",
            json_spread(steps), "resets", (json_int_t)log->last.reset_count, "recoveries",
            (json_int_t)snw_count_recoveries(world), "counters", world_json_counters(world), "calibrated_at",
            isnan(source->calibrated_s) ? json_null() : json_real(source->calibrated_s)));
        return;
    }
    printf("%s: %.1f s at %g Hz, for a body of %.2f m and %.0f kg\n", source->name, source->end_s - source->start_s,
           log->tick_hz, log->stature_m, log->last.mass_kg);
    if (source->file)
        printf("  rows          %zu; %zu with a lost tracker, %zu with a repeated time\n", source->row_count,
               source->lost_rows, source->repeated_rows);
    if (source->file && source->has_body_trackers)
        printf(isnan(source->calibrated_s) ? "  body trackers taken as the bones' own poses\n"
                                           : "  body trackers calibrated at %.2f s\n",
               source->calibrated_s);
    if (isnan(palms.median))
        printf("  palm error    none to measure: neither hand was ever tracked\n");
    else
        printf("  palm error    median %.1f mm, 90th percentile %.1f mm; out of reach %.1f%% of the time\n",
               palms.median, palms.p90, 100 * out_of_reach);
    printf("  eye error     median %.1f mm, 90th percentile %.1f mm\n", eye.median, eye.p90);
    printf("  step time     median %.0f us, 99th percentile %.0f us\n", steps.median, steps.p99);
    printf("  resets        %u; %llu recovery actions in all\n", log->last.reset_count,
           (unsigned long long)snw_count_recoveries(world));
}

void play_log_free(play_log *log) {
    for (int k = 0; k < SERIES_COUNT; k++)
        free(log->series[k]);
    *log = (play_log){0};
}
