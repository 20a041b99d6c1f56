#include "commands.h"
#include "load.h"
#include "motion_input.h"

typedef struct audit_options {
    const char *script_path, *output, *report_path;
    bool repair, as_json;
} audit_options;

static int write_repair(const motion_input *input, const audit_options *options, json_t *audit) {
    snw_output *output = cli_open_output(options->output);
    if (!output)
        return CLI_BAD_INPUT;
    snw_script *repaired;
    snw_error error;
    if (snw_repair_script(input->done->performance, input->source.script, &repaired, &error) != SNW_OK)
        return cli_fail_with(&error);
    snw_script_file file = input->source;
    file.script = repaired;
    int status =
        snw_write_figure_script(&file, input->figure, output, &error) == SNW_OK ? CLI_DONE : cli_fail_with(&error);
    json_object_set_new(audit, "repaired_spans", json_integer(snw_get_span_count(repaired)));
    snw_destroy_script(repaired);
    return status;
}

static int print_audit(const json_t *audit, const audit_options *options) {
    int failures = motion_print_failures(audit, stdout), count = (int)json_array_size(json_object_get(audit, "spans"));
    printf("%s: %d of %d spans pass\n", options->script_path, count - failures, count);
    if (options->repair)
        printf("%s: repaired, with %d spans\n", options->output,
               (int)json_integer_value(json_object_get(audit, "repaired_spans")));
    else if (failures)
        printf("To cut them down to what the take bears out: sinew audit %s --repair -o FIXED.json\n",
               options->script_path);
    return failures;
}

static int run_audit(const motion_input *input, const audit_options *options) {
    json_t *audit = motion_audit_json(input);
    int status = options->report_path ? motion_write_report(input, NULL, options->report_path) : CLI_DONE;
    if (status == CLI_DONE && options->repair)
        status = write_repair(input, options, audit);
    if (status == CLI_DONE && options->as_json)
        cli_print_json(json_incref(audit));
    else if (status == CLI_DONE)
        print_audit(audit, options);
    if (status == CLI_DONE && !json_is_true(json_object_get(audit, "ok")))
        status = CLI_CHECK_FAILED;
    json_decref(audit);
    return status;
}

int command_audit(int argc, char **argv) {
    const cli_usage usage = {"audit SCRIPT.json [flags]",
                             "Tests every span of a contact script against its take. The exit status is that of the\n"
                             "script as it was given, also with --repair.",
                             "sinew audit dance.script.json --repair -o fixed.json", 1, 1};
    motion_request request = {0};
    cli_load take;
    audit_options options = {0};
    const cli_flag flags[] = {
        {"--take", NULL, "TAKE", "use this take, not the one that the script names", .text = &request.take_path},
        {"--scene", NULL, "SCENE", "likewise for the scene", .text = &request.scene_path},
        MOTION_PARTNER_FLAGS(request),
        {"--repair", NULL, NULL, "cut false spans down to what the take bears out", .on = &options.repair},
        {"--output", "-o", "FIXED.json", "where to write the repaired script", .text = &options.output},
        {"--report", NULL, "OUT.html", "write a replay, with the spans over foot speed and heading",
         .text = &options.report_path},
        {"--json", NULL, NULL, "print the verdicts as JSON", .on = &options.as_json},
        CLI_GROUP(cli_take_flags(&take)),
        {0}};
    cli_list operands;
    int status = cli_parse(argc, argv, &usage, flags, &operands);
    if (status != CLI_CONTINUE || (status = cli_load_def(&take, &request.load)) != CLI_CONTINUE)
        return status;
    if (options.repair != (options.output != NULL))
        return cli_fail("--repair and -o FIXED.json go together");
    request.script_path = options.script_path = operands.items[0];
    cli_allow_update(options.script_path, options.output);
    motion_input input;
    status = motion_input_open(&request, &input);
    if (status == CLI_CONTINUE)
        status = cli_refuse_overwriting(
            (cli_paths){{options.output, options.report_path}, {input.source.take_path, input.source.scene_path}});
    if (status == CLI_CONTINUE)
        status = run_audit(&input, &options);
    motion_input_close(&input);
    return status;
}
