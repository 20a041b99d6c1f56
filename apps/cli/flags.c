#include "cli.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

const char *cli_command_prefix = "sinew ";
const char *cli_program_name = "sinew";

static void print_flags(const cli_flag *flags) {
    for (const cli_flag *flag = flags; flag->name; flag++) {
        if (flag->group)
            print_flags(flag->group);
        if (!flag->help)
            continue;
        char form[64];
        snprintf(form, sizeof form, "%s%s%s %s", flag->short_name ? flag->short_name : "", flag->short_name ? ", " : "",
                 flag->name, flag->value_name ? flag->value_name : "");
        printf("  %-26s %s\n", form, flag->help);
    }
}

static void print_help(const cli_usage *usage, const cli_flag *flags) {
    printf("Usage: %s%s\n\n%s\n%s", cli_command_prefix, usage->synopsis, usage->about,
           flags->name || flags->group ? "\nFlags:\n" : "");
    print_flags(flags);
    printf("\nExample:\n  %s\n", usage->example);
}

static bool is_flag(const char *word) {
    return word[0] == '-' && word[1] != '\0';
}

static bool is_named(const char *name, const char *word, size_t length) {
    return name && strlen(name) == length && strncmp(name, word, length) == 0;
}

static const cli_flag *find_flag(const cli_flag *flags, const char *word, size_t length) {
    for (const cli_flag *flag = flags; flag->name; flag++) {
        const cli_flag *within = flag->group ? find_flag(flag->group, word, length) : NULL;
        if (within || is_named(flag->name, word, length) || is_named(flag->short_name, word, length))
            return within ? within : flag;
    }
    return NULL;
}

static int store_value(const cli_flag *flag, char *value) {
    if (flag->text) {
        *flag->text = value;
    } else if (flag->list) {
        char **items = realloc(flag->list->items, (flag->list->count + 1) * sizeof *items);
        if (!items)
            return cli_fail("out of memory for the values of %s", flag->name);
        items[flag->list->count++] = value;
        flag->list->items = items;
    } else {
        char *end;
        double number = strtod(value, &end);
        if (end == value || *end || !(number >= flag->least && number <= flag->most))
            return cli_fail("%s takes a number from %g to %g, not \"%s\"", flag->name, flag->least, flag->most, value);
        *flag->number = number;
    }
    return CLI_CONTINUE;
}

/* Reads the flag at argv[*at] and its values, and leaves *at on the last word used. */
static int read_flag(int argc, char **argv, int *at, const char *command, const cli_flag *flags) {
    char *word = argv[*at];
    /* A value may follow in the same word, as in --jobs=4 and -j4. */
    size_t length = word[1] != '-' && isdigit((unsigned char)word[2]) ? 2 : strcspn(word, "=");
    char *attached = word[length] ? word + length + (word[length] == '=') : NULL;
    const cli_flag *flag = find_flag(flags, word, length);
    if (!flag)
        return cli_fail("%s has no flag %s: see %s%s --help", command, word, cli_command_prefix, command);
    if (flag->on) {
        *flag->on = true;
        return attached ? cli_fail("%s takes no value", flag->name) : CLI_CONTINUE;
    }
    if (!attached && (*at + 1 == argc || strncmp(argv[*at + 1], "--", 2) == 0))
        return cli_fail("%s needs a value: %s", flag->name, flag->value_name);
    int status = store_value(flag, attached ? attached : argv[++*at]);
    while (status == CLI_CONTINUE && flag->list && *at + 1 < argc && !is_flag(argv[*at + 1]))
        status = store_value(flag, argv[++*at]);
    return status;
}

int cli_parse(int argc, char **argv, const cli_usage *usage, const cli_flag *flags, cli_list *operands) {
    const char *command = argv[0];
    *operands = (cli_list){.items = argv + 1};
    bool flags_ended = false;
    for (int at = 1; at < argc; at++) {
        if (flags_ended || !is_flag(argv[at])) {
            operands->items[operands->count++] = argv[at];
        } else if (strcmp(argv[at], "--") == 0) {
            flags_ended = true;
        } else if (strcmp(argv[at], "--help") == 0 || strcmp(argv[at], "-h") == 0) {
            print_help(usage, flags);
            return CLI_DONE;
        } else if (read_flag(argc, argv, &at, command, flags) != CLI_CONTINUE) {
            return CLI_BAD_INPUT;
        }
    }
    if (operands->count < usage->least_operands)
        return cli_fail("an argument is missing. Usage: %s%s", cli_command_prefix, usage->synopsis);
    if (operands->count > usage->most_operands)
        return cli_fail("unexpected argument \"%s\". Usage: %s%s", operands->items[usage->most_operands],
                        cli_command_prefix, usage->synopsis);
    return CLI_CONTINUE;
}

void cli_free_list(cli_list *list) {
    free(list->items);
    *list = (cli_list){0};
}
