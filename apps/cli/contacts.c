#include "commands.h"
#include "load.h"
#include "motion_input.h"

static int write_script(const motion_input *input, const char *output, const char *report_path, bool as_json) {
    snw_error error;
    snw_output *file = cli_open_output(output);
    if (!file || (report_path && motion_write_report(input, NULL, report_path) != CLI_DONE))
        return CLI_BAD_INPUT;
    if (snw_write_figure_script(&input->source, input->figure, file, &error) != SNW_OK)
        return cli_fail_with(&error);
    json_t *audit = motion_audit_json(input);
    int status = motion_print_failures(audit, stderr) ? CLI_CHECK_FAILED : CLI_DONE;
    if (as_json) {
        cli_print_json(audit);
        return status;
    }
    json_decref(audit);
    printf("%s: ", output);
    motion_print_span_counts(input->source.script, stdout);
    putchar('\n');
    return status;
}

int command_contacts(int argc, char **argv) {
    const cli_usage usage = {"contacts TAKE -o SCRIPT.json [flags]",
                             "Finds what touches what in a take, and writes it as a contact script to read and edit.",
                             "sinew contacts dance.bvh --scene pole.json --loop -o dance.script.json", 1, 1};
    motion_request request = {0};
    cli_load take;
    const char *output = NULL, *report_path = NULL;
    bool as_json = false;
    const cli_flag flags[] = {
        {"--output", "-o", "SCRIPT.json", "where to write the script", .text = &output},
        {"--scene", NULL, "SCENE", "the props; with none, steps and holds are inferred", .text = &request.scene_path},
        MOTION_PARTNER_FLAGS(request),
        {"--loop", NULL, NULL, "the take's end leads back to its start", .on = &request.loop},
        {"--report", NULL, "OUT.html", "write a replay with the spans", .text = &report_path},
        {"--json", NULL, NULL, "print the spans and their audit as JSON", .on = &as_json},
        CLI_GROUP(cli_take_flags(&take)),
        {0}};
    cli_list operands;
    int status = cli_parse(argc, argv, &usage, flags, &operands);
    if (status != CLI_CONTINUE || (status = cli_load_def(&take, &request.load)) != CLI_CONTINUE)
        return status;
    if (!output)
        return cli_fail("contacts needs -o SCRIPT.json");
    request.take_path = operands.items[0];
    motion_input input = {0};
    if ((status = cli_refuse_overwriting(
             (cli_paths){{output, report_path}, {request.take_path, request.scene_path}})) == CLI_CONTINUE &&
        (status = motion_input_open(&request, &input)) == CLI_CONTINUE)
        status = write_script(&input, output, report_path, as_json);
    motion_input_close(&input);
    return status;
}
