/* The processes that run a batch's jobs. Each is this program again, with the batch's flags and one take and body. */
#ifndef SINEW_CLI_BATCH_WORKERS_H
#define SINEW_CLI_BATCH_WORKERS_H

#include "cli.h"

enum { BATCH_MOST_WORKERS = 256, BATCH_CAUSE_SIZE = 1024 };
/* The flag that makes a process a worker, and names its output. */
#define BATCH_JOB_FLAG "--job"

/* `words` are the batch's arguments as they were given, of which all but `takes` and `bodies` are passed on.
 * Returns CLI_CONTINUE, or CLI_BAD_INPUT after a message. Call workers_close either way. */
int workers_open(const cli_list *words, const cli_list *takes, const cli_list *bodies);
void workers_close(void);
int workers_running(void);
/* False, with errno set, where the process cannot start. */
bool workers_start(int job, const char *take, const char *body, const char *output);
/* Waits for a worker to end, passes its messages on, and returns its job. `out_cause` is its last message, or says
 * that it crashed. */
int workers_wait(char out_cause[BATCH_CAUSE_SIZE]);

#endif
