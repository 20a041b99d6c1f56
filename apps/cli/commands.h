#ifndef SINEW_CLI_COMMANDS_H
#define SINEW_CLI_COMMANDS_H

#define COMMAND(name, summary) int command_##name(int argc, char **argv);
#include "commands.def"
#undef COMMAND

#endif
