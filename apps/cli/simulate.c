/* sinew simulate: steps a scene with no player in it. */
#include "commands.h"

#include "demos/stage.h"
#include "sinew/math.h"
#include "trace.h"
#include "world_json.h"

#include <stdlib.h>

enum { MOST_LISTED_EVENTS = 10000 };

typedef struct options {
    const char *scene, *trace_path, *census;
    double seconds, hz, threads, census_reach_m, census_slope_deg;
    bool json, stats;
    snw_vec3 census_point;
} options;

typedef struct event_log {
    json_t *listed;
    size_t count;
} event_log;

static bool parse_point(const char *text, snw_vec3 *point) {
    double *fields[] = {&point->x, &point->y, &point->z};
    for (int i = 0; i < 3; i++) {
        char *end = NULL;
        *fields[i] = strtod(text, &end);
        if (end == text || *end != (i < 2 ? ',' : '\0') || !(fabs(*fields[i]) <= SNW_MAX_COORDINATE_M))
            return false;
        text = end + 1;
    }
    return true;
}

static void gather_events(const snw_world *world, event_log *log) {
    size_t count = snw_get_events(world, NULL, 0, 0), room = MOST_LISTED_EVENTS - json_array_size(log->listed);
    size_t wanted = count < room ? count : room;
    log->count += count;
    snw_event *events = wanted ? calloc(wanted, sizeof *events) : NULL;
    if (!events)
        return;
    snw_get_events(world, events, wanted, sizeof *events);
    for (size_t i = 0; i < wanted; i++)
        json_array_append_new(log->listed, world_json_event(world, &events[i]));
    free(events);
}

static void print_vector(const char *label, const json_t *v) {
    printf("%s(%g, %g, %g)", label, json_number_value(json_array_get(v, 0)), json_number_value(json_array_get(v, 1)),
           json_number_value(json_array_get(v, 2)));
}

static void print_census(const json_t *census) {
    print_vector("census at ", json_object_get(census, "point"));
    printf(": %s\n", json_string_value(json_object_get(census, "verdict")));
    const json_t *entries = json_object_get(census, "entries");
    for (size_t i = 0; i < json_array_size(entries); i++) {
        const json_t *entry = json_array_get(entries, i);
        const char *reason = json_string_value(json_object_get(entry, "reason"));
        printf("  '%s': %s%s%s\n", json_string_value(json_object_get(entry, "name")),
               json_string_value(json_object_get(entry, "verdict")), *reason ? ": " : "", reason);
        print_vector("    from ", json_object_get(entry, "bounds_min"));
        print_vector(" to ", json_object_get(entry, "bounds_max"));
        print_vector(", scale ", json_object_get(entry, "scale"));
        putchar('\n');
    }
}

static void print_summary(const snw_world *world, const options *asked, const event_log *log) {
    printf("%g s at %g Hz: %llu bodies, %llu awake; %zu events; %llu recovery actions\n", snw_get_world_time(world),
           asked->hz, (unsigned long long)snw_get_counter(world, SNW_BODIES_LIVE),
           (unsigned long long)snw_get_counter(world, SNW_PROPS_AWAKE) + snw_get_counter(world, SNW_BONES_AWAKE),
           log->count, (unsigned long long)snw_count_recoveries(world));
    for (snw_counter counter = 0; snw_get_counter_name(counter); counter++) {
        unsigned long long value = snw_get_counter(world, counter);
        if (asked->stats || (counter >= SNW_EXTENTS_CLAMPED_LIFETIME && value))
            printf("  %-30s %llu\n", snw_get_counter_name(counter), value);
    }
}

static void report(const snw_world *world, const options *asked, const event_log *log) {
    json_t *census = asked->census ? world_json_census(world, asked->census_point, asked->census_reach_m,
                                                       asked->census_slope_deg * SNW_DEGREE)
                                   : NULL;
    if (asked->json) {
        cli_print_json(json_pack("{so sf sf sI so so sI sO so*}", "scene", cli_json_text(asked->scene), "seconds",
                                 snw_get_world_time(world), "hz", asked->hz, "recoveries",
                                 (json_int_t)snw_count_recoveries(world), "counters", world_json_counters(world),
                                 "bodies", world_json_bodies(world), "event_count", (json_int_t)log->count, "events",
                                 log->listed, "census", census));
        return;
    }
    print_summary(world, asked, log);
    if (census)
        print_census(census);
    json_decref(census);
}

static int run(snw_world *world, const options *asked) {
    snw_error error;
    trace *rows = NULL;
    snw_output *output = NULL;
    if (asked->trace_path && !(output = cli_open_output(asked->trace_path)))
        return CLI_BAD_INPUT;
    if (trace_open(output, world, NULL, 0, 0, &rows, &error) != SNW_OK)
        return cli_fail_with(&error);
    event_log log = {json_array(), 0};
    for (long long left = llround(asked->seconds * asked->hz); left > 0; left--) {
        snw_tick_world(world);
        trace_write_row(rows, snw_get_world_time(world), NULL);
        gather_events(world, &log);
    }
    trace_free(rows);
    int status = !output || snw_flush_output(output, &error) == SNW_OK ? CLI_DONE : cli_fail_with(&error);
    if (status == CLI_DONE)
        report(world, asked, &log);
    json_decref(log.listed);
    return status;
}

int command_simulate(int argc, char **argv) {
    options asked = {.seconds = -1, .hz = 144, .threads = 1, .census_reach_m = 0.5, .census_slope_deg = 45};
    const cli_usage usage = {
        "simulate SCENE --seconds S [flags]",
        "Steps a scene, and says what the world repaired or refused. SCENE is a scene file, a glTF\n"
        "level, or one of the built-in 'floor' and 'playground'.",
        "sinew simulate playground --seconds 5 --trace props.csv", 1, 1};
    const cli_flag flags[] = {
        {"--seconds", NULL, "S", "how long to simulate", .number = &asked.seconds, .least = 0, .most = 1e7},
        {"--hz", NULL, "RATE", "ticks a second (144)", .number = &asked.hz, .least = 10, .most = 2000},
        {"--threads", NULL, "N", "threads; results do not depend on it (1)", .number = &asked.threads, .least = 1,
         .most = 64},
        {"--trace", NULL, "OUT.csv", "write the pose of each named moving object, a row a tick",
         .text = &asked.trace_path},
        {"--stats", NULL, NULL, "list every counter", .on = &asked.stats},
        {"--census", NULL, "X,Y,Z", "at the end, say what is at this point, or why nothing is", .text = &asked.census},
        {"--census-reach", NULL, "M", "how far the census looks (0.5)", .number = &asked.census_reach_m, .least = 0.001,
         .most = 1e4},
        {"--census-slope", NULL, "DEGREES", "the steepest that it calls walkable (45)",
         .number = &asked.census_slope_deg, .least = 0, .most = 90},
        {"--json", NULL, NULL, "print counters, bodies, events and the census as JSON", .on = &asked.json},
        {0}};
    cli_list operands;
    int status = cli_parse(argc, argv, &usage, flags, &operands);
    if (status != CLI_CONTINUE)
        return status;
    asked.scene = operands.items[0];
    if (asked.census && !parse_point(asked.census, &asked.census_point))
        return cli_fail("--census takes a point such as 1,0,-2.5, not '%s'", asked.census);
    if (asked.seconds < 0 && !asked.census)
        return cli_fail("simulate needs --seconds S: how long to simulate");

    if (cli_refuse_overwriting((cli_paths){{asked.trace_path}, {asked.scene}}) != CLI_CONTINUE)
        return CLI_BAD_INPUT;

    snw_world_def settings;
    snw_init_world_def(&settings, sizeof settings);
    settings.tick_hz = asked.hz;
    settings.thread_count = (uint32_t)asked.threads;
    settings.log = cli_log();
    stage scene;
    snw_error error;
    if (stage_open(&scene, asked.scene, &settings, &error) != SNW_OK)
        return cli_fail_with(&error);
    status = cli_protect_scene_inputs(scene.file);
    if (status == CLI_CONTINUE)
        status = run(scene.world, &asked);
    stage_close(&scene);
    return status;
}
