#include "cli.h"
#include "commands.h"
#include "platform/program.h"

#include <stdio.h>
#include <string.h>

static const struct command {
    const char *name, *summary;
    int (*run)(int argc, char **argv);
} commands[] = {
#define COMMAND(name, summary) {#name, summary, command_##name},
#include "commands.def"
    {0}};

static void print_overview(FILE *stream) {
    fputs("Sinew puts a human body into a physical world and keeps its contacts true.\n\n"
          "Usage: sinew COMMAND [flags]\n\nCommands:\n",
          stream);
    for (const struct command *command = commands; command->name; command++)
        fprintf(stream, "  %-10s %s\n", command->name, command->summary);
    fputs("\nExit status: 0 done; 1 done, but an audit or gate failed; 2 bad usage or input.\n\n"
          "Example:\n  sinew play --help\n",
          stream);
}

int command_version(int argc, char **argv) {
    const cli_usage usage = {"version", "Prints the version of the library in use.", "sinew version", 0, 0};
    cli_list operands;
    int status = cli_parse(argc, argv, &usage, &(cli_flag){0}, &operands);
    if (status != CLI_CONTINUE)
        return status;
    printf("sinew %s\n", snw_get_version_string());
    return CLI_DONE;
}

static int run_command(int argc, char **argv) {
    if (argc < 2) {
        print_overview(stderr);
        return CLI_BAD_INPUT;
    }
    if (argc == 3 && strcmp(argv[1], "help") == 0) {
        static char help_flag[] = "--help";
        argv[1] = argv[2];
        argv[2] = help_flag;
    }
    if (strcmp(argv[1], "--help") == 0 || strcmp(argv[1], "-h") == 0 || strcmp(argv[1], "help") == 0) {
        print_overview(stdout);
        return CLI_DONE;
    }
    const char *name = strcmp(argv[1], "--version") == 0 ? "version" : argv[1];
    for (const struct command *command = commands; command->name; command++)
        if (strcmp(name, command->name) == 0)
            return command->run(argc - 1, argv + 1);
    return cli_fail("there is no command \"%s\": see sinew --help", name);
}

int main(int argc, char **argv) {
    program_start(&argc, &argv);
    cli_program_name = argv[0];
    int status = cli_start(argc - 1, argv + 1);
    return cli_finish(status == CLI_CONTINUE ? run_command(argc, argv) : status);
}
