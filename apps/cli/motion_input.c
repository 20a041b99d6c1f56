#include "motion_input.h"

#include "platform/platform.h"
#include "demos/stage.h"
#include "sinew/math.h"

#include <stdlib.h>
#include <string.h>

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

static int load_take(const motion_request *request, bool is_cut, motion_input *input) {
    snw_load_def load = request->load;
    snw_error error;
    load.clip = input->source.clip;
    load.figure = input->figure;
    /* A floor that drifted would not come back to where it began. */
    if (input->source.loop && !load.floor_drifts && !is_cut)
        load.floor_drifts = SNW_NO;
    if (snw_load_take(input->source.take_path, &load, &input->asset, &error) != SNW_OK)
        return cli_fail_with(&error);
    return cli_protect_side_files(input->asset);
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

/* The two takes share one space, so what was inferred about the first's axes and unit holds for the second. */
static int load_partner(const motion_request *request, bool is_cut, motion_input *input) {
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
    if (choose_sources(&own, input->partner) != CLI_CONTINUE || load_take(&own, is_cut, input->partner) != CLI_CONTINUE)
        return CLI_BAD_INPUT;
    const snw_asset_info *second = snw_get_asset_info(input->partner->asset);
    if (strcmp(first->format, second->format) != 0 || second->metres_per_unit == first->metres_per_unit)
        return CLI_CONTINUE;
    own.load.metres_per_unit = first->metres_per_unit;
    own.load.log = (snw_log){0};
    snw_destroy_asset(input->partner->asset);
    return load_take(&own, is_cut, input->partner);
}

int motion_input_load(const motion_request *request, const snw_edit_def *edit, motion_input *out) {
    *out = (motion_input){0};
    bool is_cut = edit && !request->script_path && (edit->from_s > 0 || !isinf(edit->to_s));
    bool done = choose_sources(request, out) == CLI_CONTINUE &&
                motion_load_scene(out->source.scene_path, &out->scene) == CLI_CONTINUE &&
                load_take(request, is_cut, out) == CLI_CONTINUE &&
                (!request->partner_path || load_partner(request, is_cut, out) == CLI_CONTINUE);
    return done ? CLI_CONTINUE : CLI_BAD_INPUT;
}

/* It points into itself, so do not copy it. */
typedef struct job_defs {
    snw_job_def job;
    snw_performance_def performance;
    char name[CLI_PATH_SIZE];
} job_defs;

static void describe_job(const motion_input *input, const snw_scene_file *scene, job_defs *out) {
    const snw_script_file *source = &input->source;
    const snw_asset_info *take = snw_get_asset_info(input->asset);
    if (source->clip)
        snprintf(out->name, sizeof out->name, "%s: the clip \"%s\"", source->take_path, source->clip);
    snw_init_performance_def(&out->performance, sizeof out->performance);
    out->performance.take = take->clip;
    out->performance.scene = scene ? snw_get_scene_def(scene) : NULL;
    out->performance.loop = source->loop;
    out->performance.finds_touches = true;
    snw_init_job_def(&out->job, sizeof out->job);
    out->job.name = source->clip ? out->name : source->take_path;
    out->job.performance = &out->performance;
    out->job.script = source->script;
    out->job.body = input->body;
    out->job.rooted_rig = input->rooted_rig;
    out->job.ground_velocity_m_s = take->ground_velocity_m_s;
    out->job.log = cli_log();
}

static void take_result(motion_input *input, snw_job *job) {
    input->job = job;
    input->done = snw_get_job_info(job);
    input->source.script = input->done->script;
}

int motion_input_run(motion_input *input, const snw_edit_def *edit) {
    job_defs own, partner;
    describe_job(input, input->scene, &own);
    own.job.edit = edit;
    if (input->partner) {
        describe_job(input->partner, input->scene, &partner);
        own.job.partner = &partner.job;
    }
    snw_job *job;
    snw_error error;
    if (snw_run_job(&own.job, &job, &error) != SNW_OK)
        return cli_fail_with(&error);
    take_result(input, job);
    if (input->partner)
        take_result(input->partner, input->done->partner);
    return CLI_CONTINUE;
}

int motion_input_open(const motion_request *request, motion_input *out) {
    return motion_input_load(request, NULL, out) == CLI_CONTINUE ? motion_input_run(out, NULL) : CLI_BAD_INPUT;
}

void motion_input_close(motion_input *input) {
    snw_destroy_job(input->job);
    snw_destroy_scene_file(input->scene);
    snw_destroy_asset(input->asset);
    snw_destroy_script_file(input->loaded);
    if (input->partner) {
        input->partner->job = NULL;
        motion_input_close(input->partner);
    }
    free(input->partner);
}

json_t *motion_audit_json(const motion_input *input) {
    json_t *spans = json_array();
    int failures = 0;
    for (int32_t i = 0; i < snw_get_span_count(input->source.script); i++) {
        const snw_span *span = snw_get_span(input->source.script, i);
        snw_verdict verdict;
        failures += !snw_audit_span(input->done->performance, input->source.script, i, &verdict, sizeof verdict);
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

int motion_write_report(const motion_input *input, const char *body_path, const char *path) {
    char title[600];
    snprintf(title, sizeof title, "%s%s%s", file_name_of(input->source.take_path), body_path ? " on " : "",
             body_path ? file_name_of(body_path) : "");
    snw_output *output = cli_open_output(path);
    snw_error error;
    if (!output)
        return CLI_BAD_INPUT;
    return snw_write_job_report(input->job, title, output, &error) == SNW_OK ? CLI_DONE : cli_fail_with(&error);
}

const char *file_name_of(const char *path) {
    return path_file_name(path);
}

const char *extension_of(const char *path) {
    const char *dot = strrchr(file_name_of(path), '.');
    return dot ? dot : "";
}
