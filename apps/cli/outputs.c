/* A command's output files. They stay temporary until it has ended well, and are then put in place together. */
#include "cli.h"
#include "platform/program.h"
#include "sinew/io.h"

#include <errno.h>
#include <stdlib.h>

enum { MOST_OUTPUTS = 16 };

static snw_output *outputs[MOST_OUTPUTS];
static path_facts replaced[MOST_OUTPUTS];
static int output_count;
/* Any word of the command line may name an input, so no command has to list those. */
static cli_list words;
static path_facts *named_inputs; /* files that another input names */
static size_t named_count;
static const char *updated_input, *updating_output;

static void remove_temporary_files(void) {
    for (int i = 0; i < output_count; i++)
        if (snw_get_output_temporary_path(outputs[i]))
            platform_remove(snw_get_output_temporary_path(outputs[i]));
}

int cli_start(int argc, char **argv) {
    if (!(words.items = calloc((size_t)argc + 1, sizeof *words.items)))
        return cli_fail("out of memory");
    for (int i = 1; i < argc; i++) {
        char *equals = argv[i][0] == '-' ? strchr(argv[i], '=') : NULL;
        words.items[words.count++] = equals ? equals + 1 : argv[i];
    }
    return CLI_CONTINUE;
}

void cli_allow_update(const char *input, const char *output) {
    updated_input = input;
    updating_output = output;
}

static path_facts examine_folder_of(const char *path) {
    char folder[CLI_PATH_SIZE];
    snprintf(folder, sizeof folder, "%.*s.", (int)(path_file_name(path) - path), path);
    return platform_examine(folder);
}

/* Devices may be named twice. */
static bool is_same_file(const char *a, const char *b) {
    if (!a || !b)
        return false;
    path_facts first = platform_examine(a);
    if (first.kind == PATH_ABSENT)
        return path_names_match(path_file_name(a), path_file_name(b)) &&
               path_facts_match(examine_folder_of(a), examine_folder_of(b));
    return first.kind == PATH_FILE && path_facts_match(first, platform_examine(b));
}

/* Words are told apart by their address: an output's own word is no input, and an equal one elsewhere is. */
static int refuse_inputs(const char *output, const char *const *inputs, int count) {
    if (platform_examine(output).kind != PATH_FILE)
        return CLI_CONTINUE;
    for (int i = 0; i < count; i++)
        if (inputs[i] != output && !(inputs[i] == updated_input && output == updating_output) &&
            is_same_file(output, inputs[i]))
            return cli_fail("%s: it is also an input: write to another name", output);
    return CLI_CONTINUE;
}

static int refuse_named_input(const char *path) {
    return cli_fail("%s: it is also an input, which a scene, a model or a folder names: write to another name", path);
}

int cli_protect_input(const char *path) {
    path_facts facts = platform_examine(path), *grown = realloc(named_inputs, (named_count + 1) * sizeof facts);
    if (!grown)
        return cli_fail("out of memory");
    named_inputs = grown;
    named_inputs[named_count++] = facts;
    for (int i = 0; i < output_count; i++)
        if (replaced[i].kind == PATH_FILE && path_facts_match(replaced[i], facts))
            return refuse_named_input(path);
    return CLI_CONTINUE;
}

bool cli_is_protected(const char *path) {
    path_facts facts = platform_examine(path);
    for (size_t k = 0; facts.kind == PATH_FILE && k < named_count; k++)
        if (path_facts_match(facts, named_inputs[k]))
            return true;
    return false;
}

int cli_protect_scene_inputs(const snw_scene_file *scene) {
    int status = CLI_CONTINUE;
    for (size_t k = 0; status == CLI_CONTINUE && snw_get_scene_reference(scene, k); k++)
        status = cli_protect_input(snw_get_scene_reference(scene, k));
    return status;
}

int cli_protect_side_files(const snw_asset *asset) {
    const snw_asset_info *info = snw_get_asset_info(asset);
    int status = CLI_CONTINUE;
    for (int32_t i = 0; status == CLI_CONTINUE && i < info->side_file_count; i++)
        status = cli_protect_input(info->side_files[i]);
    return status;
}

snw_output *cli_open_output(const char *path) {
    path_facts facts = platform_examine(path);
    if (cli_is_protected(path)) {
        refuse_named_input(path);
        return NULL;
    }
    if (refuse_inputs(path, (const char *const *)words.items, words.count) != CLI_CONTINUE)
        return NULL;
    snw_output *output = NULL;
    snw_error error = {SNW_FULL, "the command has too many outputs"};
    /* Opening a pipe waits for its reader, and that wait must not hold an interrupt up. */
    bool is_file = facts.kind != PATH_DEVICE;
    if (is_file) {
        program_on_interrupt(remove_temporary_files);
        program_survive_broken_pipes();
        program_hold_interrupts(true);
    }
    if (output_count < MOST_OUTPUTS && snw_open_output(path, &output, &error) == SNW_OK) {
        replaced[output_count] = facts;
        outputs[output_count++] = output;
    }
    if (is_file)
        program_hold_interrupts(false);
    if (!output)
        cli_fail_with(&error);
    return output;
}

static void discard_outputs_from(int first) {
    program_hold_interrupts(true);
    while (output_count > first)
        snw_discard_output(outputs[--output_count]);
    program_hold_interrupts(false);
}

int cli_refuse_overwriting(cli_paths paths) {
    for (int out = 0; out < CLI_MOST_PATHS; out++)
        for (int k = 0; k < out; k++)
            if (is_same_file(paths.outputs[out], paths.outputs[k]))
                return cli_fail("%s: it is named for two outputs", paths.outputs[out]);
    for (int out = 0; out < CLI_MOST_PATHS; out++) {
        const char *path = paths.outputs[out];
        /* A pipe is not tried, since its reader would take that for the end. */
        if (!path || platform_examine(path).kind == PATH_DEVICE)
            continue;
        if (refuse_inputs(path, paths.inputs, CLI_MOST_PATHS) != CLI_CONTINUE || !cli_open_output(path))
            return CLI_BAD_INPUT;
        discard_outputs_from(output_count - 1);
    }
    return CLI_CONTINUE;
}

int cli_write_file(const char *path, void (*write)(FILE *file, const void *context), const void *context) {
    snw_output *output = cli_open_output(path);
    snw_error error;
    if (!output)
        return CLI_BAD_INPUT;
    write(snw_get_output_stream(output), context);
    return snw_flush_output(output, &error) == SNW_OK ? CLI_DONE : cli_fail_with(&error);
}

int cli_commit_outputs(void) {
    snw_error error;
    snw_status status = SNW_OK;
    for (int i = 0; i < output_count && status == SNW_OK; i++)
        status = snw_flush_output(outputs[i], &error);
    if (status != SNW_OK)
        return cli_fail_with(&error);
    program_hold_interrupts(true);
    status = snw_commit_outputs(outputs, (size_t)output_count, &error);
    output_count = 0;
    program_hold_interrupts(false);
    return status == SNW_OK ? CLI_DONE : cli_fail_with(&error);
}

int cli_finish(int status) {
    /* A reader that leaves early, as head does, has had all that it wants. An earlier write's cause is no longer known,
     * so one more byte finds it out. */
    if (ferror(stdout))
        putchar('\n');
    int cause = fflush(stdout) != 0 ? errno : ferror(stdout) ? EIO : 0;
    if (cause && cause != EPIPE)
        status = cli_fail("cannot write to stdout: %s", strerror(cause));
    if (status != CLI_BAD_INPUT && cli_commit_outputs() != CLI_DONE)
        status = CLI_BAD_INPUT;
    discard_outputs_from(0);
    cli_free_list(&words);
    free(named_inputs);
    named_inputs = NULL;
    named_count = 0;
    return status;
}
