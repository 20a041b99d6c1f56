/* What only programs ask of the operating system: their arguments, interrupts and other processes. The libraries do
 * not link this. Failures are reported as in platform.h. */
#ifndef SINEW_PLATFORM_PROGRAM_H
#define SINEW_PLATFORM_PROGRAM_H

#include "platform/platform.h"

/* Call it first in main. It makes the arguments, stdout and stderr UTF-8, with "\n" for a line's end. */
void program_start(int *argc, char ***argv);
/* Free it with free. `first_argument` is main's argv[0]. */
char *program_own_path(const char *first_argument);
bool program_stderr_is_terminal(void);

/* Has `clean_up` run before the program is ended by Ctrl-C, a closed terminal or a request to stop. It may run at any
 * moment, so it may call only platform_remove and process_stop. */
void program_on_interrupt(void (*clean_up)(void));
/* While they are held, interrupts wait. Holds do not nest. */
void program_hold_interrupts(bool held);
/* From now on, a write to a pipe that has lost its reader fails, and does not end the program. */
void program_survive_broken_pipes(void);

typedef intptr_t process;

/* `arguments` starts with the program and ends with NULL. Where `out` or `err` is NULL, ours is shared. */
bool process_start(const char *const *arguments, FILE *out, FILE *err, process *out_process);
/* Waits for one of them to end, and returns its index. Its status is negative where it crashed or was stopped. These
 * must be all the processes that have been started and not waited for. */
int process_wait(const process *processes, int count, int *out_status);
/* Asks it to end as an interrupt does, and waits until it has. */
void process_stop(process child);

#endif
