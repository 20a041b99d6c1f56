#include "batch_workers.h"

#include "platform/program.h"

#include <errno.h>
#include <stdlib.h>

#define PREFIX "sinew: "
enum { OWN_WORDS = 8 }; /* room for the program, and for what names a job */

static process processes[BATCH_MOST_WORKERS];
static struct {
    int job;
    FILE *messages;
} workers[BATCH_MOST_WORKERS];
static int running;
static char *program;
static const char **arguments;
static int shared_count; /* of the arguments, which every job has */

static void stop_workers(void) {
    for (int i = 0; i < running; i++)
        process_stop(processes[i]);
}

/* Lists keep the order of the command line, so only the next item can be this word. */
static bool takes_word(const cli_list *list, int *next, const char *word) {
    bool is_next = *next < list->count && list->items[*next] == word;
    *next += is_next;
    return is_next;
}

int workers_open(const cli_list *words, const cli_list *takes, const cli_list *bodies) {
    program = program_own_path(cli_program_name);
    arguments = calloc((size_t)words->count + OWN_WORDS, sizeof *arguments);
    if (!program || !arguments)
        return cli_fail("the batch cannot start: %s", strerror(errno));
    arguments[0] = program;
    shared_count = 1;
    for (int i = 0, next_take = 0, next_body = 0; i < words->count; i++) {
        const char *word = words->items[i], *equals = strchr(word, '=');
        if (!takes_word(takes, &next_take, word) && !takes_word(bodies, &next_body, word) &&
            !(equals && takes_word(bodies, &next_body, equals + 1)) && strcmp(word, "--body") != 0 &&
            strcmp(word, "--") != 0)
            arguments[shared_count++] = word;
    }
    return CLI_CONTINUE;
}

void workers_close(void) {
    free(arguments);
    free(program);
}

int workers_running(void) {
    return running;
}

bool workers_start(int job, const char *take, const char *body, const char *output) {
    char body_word[CLI_PATH_SIZE + sizeof "--body="], job_word[CLI_PATH_SIZE + sizeof BATCH_JOB_FLAG "="];
    snprintf(body_word, sizeof body_word, "--body=%s", body);
    snprintf(job_word, sizeof job_word, BATCH_JOB_FLAG "=%s", output);
    const char *own[] = {body_word, job_word, "--", take, NULL};
    memcpy(arguments + shared_count, own, sizeof own);
    FILE *messages = tmpfile();
    if (!messages)
        return false;
    program_on_interrupt(stop_workers);
    program_hold_interrupts(true);
    bool started = process_start(arguments, NULL, messages, &processes[running]);
    int cause = errno;
    workers[running].job = job;
    workers[running].messages = messages;
    running += started;
    program_hold_interrupts(false);
    if (!started)
        fclose(messages);
    errno = cause;
    return started;
}

int workers_wait(char out_cause[BATCH_CAUSE_SIZE]) {
    int status, ended = process_wait(processes, running, &status), job = workers[ended].job;
    FILE *messages = workers[ended].messages;
    program_hold_interrupts(true);
    processes[ended] = processes[--running];
    workers[ended] = workers[running];
    program_hold_interrupts(false);

    char line[BATCH_CAUSE_SIZE] = "it left no result";
    rewind(messages);
    while (fgets(line, sizeof line, messages))
        fprintf(stderr, "%s%s", program_stderr_is_terminal() ? "\r\033[K" : "", line);
    fclose(messages);
    line[strcspn(line, "\n")] = '\0';
    if (status < 0)
        snprintf(out_cause, BATCH_CAUSE_SIZE, "its process crashed or was stopped (signal or code %lld)",
                 -1LL * status);
    else
        snprintf(out_cause, BATCH_CAUSE_SIZE, "%s",
                 line + (strncmp(line, PREFIX, strlen(PREFIX)) == 0 ? strlen(PREFIX) : 0));
    if (status < 0)
        cli_fail("a job failed: %s", out_cause);
    return job;
}
