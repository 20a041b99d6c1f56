#include "motion_input.h"

#include "motion_report.h"
#include "platform/platform.h"
#include "scenes/stage.h"
#include "sinew/edit.h"
#include "sinew/math.h"

#include <stdlib.h>
#include <string.h>

/* No jump lasts this long. */
#define LONGEST_FLIGHT_S 2.5

static int choose_sources(const motion_request *request, motion_input *input) {
    snw_log log = cli_log();
    snw_error error;
    snw_init_script_file(&input->source, sizeof input->source);
    if (request->script_path && snw_load_script(request->script_path, NULL, &log, &input->loaded, &error) != SNW_OK)
        return cli_fail_with(&error);
    snw_script_file *source = &input->source;
    if (input->loaded)
        *source = *input->loaded;
    source->take_path = request->take_path ? request->take_path : source->take_path;
    source->scene_path = request->scene_path ? request->scene_path : source->scene_path;
    source->clip = request->load.clip ? request->load.clip : source->clip;
    input->figure = request->load.figure ? request->load.figure : snw_get_script_figure(input->loaded);
    source->loop |= request->loop;
    if (!source->take_path)
        return cli_fail("%s: it names no \"take\": add one, or give --take", request->script_path);
    for (int32_t i = 0; !source->scene_path && i < snw_get_span_count(source->script); i++) {
        const char *prop = snw_get_span(source->script, i)->prop;
        if (prop && strcmp(prop, "floor") != 0)
            return cli_fail("%s: spans[%d] names the prop \"%s\", and there is no \"scene\": add one, or give --scene",
                            request->script_path, i, prop);
    }
    for (int32_t i = 0; !request->partner_path && i < snw_get_span_count(source->script); i++)
        if (snw_get_span(source->script, i)->on_partner)
            return cli_fail("%s: spans[%d] is on a partner: give their take with --partner", request->script_path, i);
    return CLI_CONTINUE;
}

static int fail_in_take(const motion_input *input, const snw_error *error) {
    const snw_script_file *source = &input->source;
    return source->clip ? cli_fail("%s: the clip \"%s\": %s", source->take_path, source->clip, error->message)
                        : cli_fail("%s: %s", source->take_path, error->message);
}

static int load_take(const motion_request *request, motion_input *input) {
    snw_load_def load = request->load;
    snw_error error;
    load.clip = input->source.clip;
    load.figure = input->figure;
    /* A floor that drifted would not come back to where it began. */
    if (input->source.loop && !load.floor_drifts && request->from_s == 0 && request->to_s == 0)
        load.floor_drifts = SNW_NO;
    if (snw_load_take(input->source.take_path, &load, &input->asset, &error) != SNW_OK)
        return cli_fail_with(&error);
    if (cli_protect_side_files(input->asset) != CLI_CONTINUE)
        return CLI_BAD_INPUT;
    input->clip = snw_get_asset_info(input->asset)->clip;
    if (request->rate_hz == 0 && request->from_s == 0 && request->to_s == 0)
        return CLI_CONTINUE;
    const snw_clip_info *info = snw_get_clip_info(input->clip);
    snw_edit_def edit;
    snw_init_edit_def(&edit, sizeof edit);
    edit.clip = input->clip;
    edit.from_s = request->from_s;
    edit.to_s = request->to_s > 0 ? request->to_s : edit.to_s;
    edit.frame_rate_hz = request->rate_hz;
    edit.loop = input->source.loop;
    double duration_s = fmin(edit.to_s, info->duration_s) - edit.from_s;
    if (cli_check_frame_count(input->source.take_path, info->rig, duration_s, request->rate_hz) != CLI_CONTINUE)
        return CLI_BAD_INPUT;
    if (snw_edit_clip(&edit, &input->retimed, &error) != SNW_OK)
        return fail_in_take(input, &error);
    input->clip = input->retimed;
    return CLI_CONTINUE;
}

/* A body that touches nothing passes every gate, and most often its floor was misjudged. */
static void warn_of_floating(const motion_input *input) {
    double duration_s = snw_get_clip_info(input->clip)->duration_s, borne_until_s = 0;
    int32_t count = snw_get_span_count(input->extracted);
    for (int32_t i = 0; i < count; i++) {
        const snw_span *span = snw_get_span(input->extracted, i);
        borne_until_s = span->end_s < span->start_s ? fmax(span->end_s, borne_until_s) : borne_until_s;
    }
    for (int32_t i = 0; i <= count; i++) {
        const snw_span *span = snw_get_span(input->extracted, i);
        if (span && (span->type == SNW_SPAN_TOUCH || span->type == SNW_SPAN_CARRY))
            continue;
        double start_s = span ? span->start_s : duration_s;
        if (start_s - borne_until_s > LONGEST_FLIGHT_S) {
            fprintf(stderr,
                    "sinew: warning: %s: nothing bears the body from %.2f to %.2f s. If it stands there, give "
                    "--take-floor; if it is on a prop, list that in a scene\n",
                    input->source.take_path, borne_until_s, start_s);
            return;
        }
        if (span)
            borne_until_s = fmax(span->end_s < span->start_s ? duration_s : span->end_s, borne_until_s);
    }
}

int motion_load_scene(const char *name, snw_scene_file **out_file) {
    snw_log log = cli_log();
    snw_error error;
    *out_file = NULL;
    if (!name)
        return CLI_CONTINUE;
    return stage_load_scene(name, &log, out_file, &error) == SNW_OK ? cli_protect_scene_inputs(*out_file)
                                                                    : cli_fail_with(&error);
}

static int create_performance(motion_input *input, const snw_scene_file *scene) {
    snw_performance_def def;
    snw_init_performance_def(&def, sizeof def);
    def.take = input->clip;
    def.scene = scene ? snw_get_scene_def(scene) : NULL;
    def.loop = input->source.loop;
    def.partner = input->partner ? input->partner->performance : NULL;
    def.finds_touches = true;
    snw_error error;
    if (snw_create_performance(&def, &input->performance, &error) != SNW_OK ||
        (!input->loaded && snw_extract_script(input->performance, &input->extracted, &error) != SNW_OK))
        return fail_in_take(input, &error);
    input->source.script = input->loaded ? input->source.script : input->extracted;
    if (input->extracted)
        warn_of_floating(input);
    return CLI_CONTINUE;
}

/* The two takes share one space, so what was inferred about the first's axes and unit holds for the second. */
static int open_partner(const motion_request *request, motion_input *input, const snw_scene_file *scene) {
    motion_request own = *request;
    const snw_asset_info *first = snw_get_asset_info(input->asset);
    own.take_path = request->partner_path;
    own.script_path = request->partner_script_path;
    own.loop = input->source.loop;
    own.load.clip = own.load.bone_map_path = NULL;
    own.load.figure = request->partner_figure;
    input->partner = calloc(1, sizeof *input->partner);
    if (!input->partner)
        return cli_fail("out of memory");
    own.scene_path = input->source.scene_path;
    if (choose_sources(&own, input->partner) != CLI_CONTINUE || load_take(&own, input->partner) != CLI_CONTINUE)
        return CLI_BAD_INPUT;
    const snw_asset_info *second = snw_get_asset_info(input->partner->asset);
    if (strcmp(first->format, second->format) == 0 && second->metres_per_unit != first->metres_per_unit) {
        own.load.metres_per_unit = first->metres_per_unit;
        own.load.log = (snw_log){0};
        snw_destroy_clip(input->partner->retimed);
        snw_destroy_asset(input->partner->asset);
        input->partner->retimed = NULL;
        if (load_take(&own, input->partner) != CLI_CONTINUE)
            return CLI_BAD_INPUT;
    }
    return create_performance(input->partner, scene);
}

int motion_input_open(const motion_request *request, motion_input *out) {
    *out = (motion_input){0};
    snw_scene_file *scene = NULL;
    bool done = choose_sources(request, out) == CLI_CONTINUE &&
                motion_load_scene(out->source.scene_path, &scene) == CLI_CONTINUE &&
                load_take(request, out) == CLI_CONTINUE &&
                (!request->partner_path || open_partner(request, out, scene) == CLI_CONTINUE) &&
                create_performance(out, scene) == CLI_CONTINUE;
    snw_destroy_scene_file(scene);
    return done ? CLI_CONTINUE : CLI_BAD_INPUT;
}

void motion_input_close(motion_input *input) {
    snw_destroy_script(input->extracted);
    snw_destroy_performance(input->performance);
    snw_destroy_clip(input->retimed);
    snw_destroy_asset(input->asset);
    snw_destroy_script_file(input->loaded);
    if (input->partner)
        motion_input_close(input->partner);
    free(input->partner);
}

json_t *motion_audit_json(const motion_input *input) {
    json_t *spans = json_array();
    int failures = 0;
    for (int32_t i = 0; i < snw_get_span_count(input->source.script); i++) {
        const snw_span *span = snw_get_span(input->source.script, i);
        snw_verdict verdict;
        failures += !snw_audit_span(input->performance, input->source.script, i, &verdict, sizeof verdict);
        json_array_append_new(spans,
                              json_pack("{ss ss sf sf sb so so so*}", "limb", snw_get_limb_name(span->limb), "type",
                                        snw_get_span_type_name(span->type), "start", span->start_s, "end", span->end_s,
                                        "ok", verdict.ok, "travel_mm", cli_json_number(round(1000 * verdict.travel_m)),
                                        "turn_deg", cli_json_number(round(verdict.turn_rad / SNW_DEGREE)), "reason",
                                        verdict.ok ? NULL : cli_json_text(verdict.reason)));
        if (span->type == SNW_SPAN_TOUCH)
            json_object_update_new(
                json_array_get(spans, (size_t)i),
                json_pack("{ss sb}", "on", snw_get_limb_name(span->on), "partner", span->on_partner));
    }
    return json_pack("{sb si so}", "ok", failures == 0, "failures", failures, "spans", spans);
}

int motion_print_failures(const json_t *audit, FILE *stream) {
    const json_t *spans = json_object_get(audit, "spans");
    for (size_t i = 0; i < json_array_size(spans); i++) {
        const char *reason = json_string_value(json_object_get(json_array_get(spans, i), "reason"));
        if (reason)
            fprintf(stream, "%s\n", reason);
    }
    return (int)json_integer_value(json_object_get(audit, "failures"));
}

void motion_print_span_counts(const snw_script *script, FILE *stream) {
    const char *separator = "";
    for (snw_span_type type = 0; snw_get_span_type_name(type); type++) {
        int count = 0;
        for (int32_t i = 0; i < snw_get_span_count(script); i++)
            count += snw_get_span(script, i)->type == type;
        if (!count)
            continue;
        bool is_irregular = count > 1 && type == SNW_SPAN_CARRY;
        fprintf(stream, "%s%d %s%s", separator, count, is_irregular ? "carri" : snw_get_span_type_name(type),
                count == 1               ? ""
                : type >= SNW_SPAN_PRESS ? "es"
                                         : "s");
        separator = ", ";
    }
    fputs(separator[0] ? "" : "no contacts", stream);
}

int motion_write_script_report(const motion_input *input, const char *path) {
    report *page = report_create(file_name_of(input->source.take_path), "The contact script and its audit",
                                 snw_get_clip_info(input->clip)->duration_s);
    report_add_performer(page, "take", input->clip, REPORT_BLUE, input->performance, input->source.script);
    report_add_script(page, input->performance, input->source.script);
    report_add_foot_plots(page, input->clip, NULL);
    return report_write(page, path);
}

const char *file_name_of(const char *path) {
    return path_file_name(path);
}
