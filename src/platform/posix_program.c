/* program.h on Linux, Android, macOS and, under node, Emscripten. */
#include "platform/program.h"

#ifndef _WIN32
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

static const int interrupts[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGXCPU};
enum { INTERRUPT_COUNT = sizeof interrupts / sizeof *interrupts };
static void (*interrupt_clean_up)(void);

void program_start(int *argc, char ***argv) { /* NOLINT(readability-non-const-parameter): Windows sets it */
    (void)argc, (void)argv;
    /* A write past the limit on a file's size then fails, as on a full disk. */
    signal(SIGXFSZ, SIG_IGN);
    /* Were stdout closed, the first file to be opened would take its place. A write to this one fails as it should. */
    while (fcntl(STDOUT_FILENO, F_GETFD) < 0 || fcntl(STDERR_FILENO, F_GETFD) < 0)
        if (open("/dev/null", O_RDONLY) < 0)
            break;
}

char *program_own_path(const char *first_argument) {
#ifdef __linux__
    char *path = platform_full_path("/proc/self/exe");
    if (path)
        return path;
#endif
    return strdup(first_argument);
}

bool program_stderr_is_terminal(void) {
    return isatty(STDERR_FILENO);
}

static sigset_t set_of_interrupts(void) {
    sigset_t set;
    sigemptyset(&set);
    for (int i = 0; i < INTERRUPT_COUNT; i++)
        sigaddset(&set, interrupts[i]);
    return set;
}

static void handle_interrupt(int number) {
    interrupt_clean_up();
    signal(number, SIG_DFL);
    raise(number);
}

void program_on_interrupt(void (*clean_up)(void)) {
    interrupt_clean_up = clean_up;
    struct sigaction action = {.sa_mask = set_of_interrupts()}, before;
    action.sa_handler = handle_interrupt;
    /* One that is ignored, as under nohup, stays so. */
    for (int i = 0; i < INTERRUPT_COUNT; i++)
        if (sigaction(interrupts[i], NULL, &before) == 0 && before.sa_handler != SIG_IGN)
            sigaction(interrupts[i], &action, NULL);
}

void program_hold_interrupts(bool held) {
    sigset_t set = set_of_interrupts();
    sigprocmask(held ? SIG_BLOCK : SIG_UNBLOCK, &set, NULL);
}

void program_survive_broken_pipes(void) {
    signal(SIGPIPE, SIG_IGN);
}

#ifdef __EMSCRIPTEN__
#include <emscripten.h>

/* clang-format off */
EM_JS(int, run_in_node, (const char *const *arguments_at, int out, int err), {
    const words = [];
    for (let at = arguments_at >>> 2; HEAPU32[at]; at++)
        words.push(UTF8ToString(HEAPU32[at]));
    const stdio = [0, FS.getStream(out).nfd, FS.getStream(err).nfd];
    return require("child_process").spawnSync(process.execPath, words, {stdio}).status ?? -1;
})
/* clang-format on */

/* The process runs to its end here, and its status stands for it. */
bool process_start(const char *const *arguments, FILE *out, FILE *err, process *out_process) {
    *out_process = run_in_node(arguments, fileno(out ? out : stdout), fileno(err ? err : stderr));
    return true;
}

int process_wait(const process *processes, int count, int *out_status) {
    *out_status = (int)processes[count - 1];
    return count - 1;
}

void process_stop(process child) {
    (void)child;
}
#else
extern char **environ;

bool process_start(const char *const *arguments, FILE *out, FILE *err, process *out_process) {
    posix_spawn_file_actions_t streams;
    posix_spawnattr_t attributes;
    sigset_t none_held;
    sigemptyset(&none_held);
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigmask(&attributes, &none_held);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);
    posix_spawn_file_actions_init(&streams);
    if (out)
        posix_spawn_file_actions_adddup2(&streams, fileno(out), STDOUT_FILENO);
    if (err)
        posix_spawn_file_actions_adddup2(&streams, fileno(err), STDERR_FILENO);
    pid_t child = 0;
    int cause = posix_spawnp(&child, arguments[0], &streams, &attributes, (char *const *)arguments, environ);
    posix_spawn_file_actions_destroy(&streams);
    posix_spawnattr_destroy(&attributes);
    *out_process = child;
    errno = cause;
    return !cause;
}

int process_wait(const process *processes, int count, int *out_status) {
    for (;;) {
        int status = 0;
        pid_t ended = wait(&status);
        *out_status = WIFSIGNALED(status) ? -WTERMSIG(status) : WEXITSTATUS(status);
        for (int i = 0; i < count; i++)
            if (processes[i] == ended || (ended < 0 && errno == ECHILD))
                return i;
    }
}

void process_stop(process child) {
    /* Once it has been waited for, its number may be another's. */
    if (waitpid((pid_t)child, NULL, WNOHANG) == 0 && kill((pid_t)child, SIGTERM) == 0)
        waitpid((pid_t)child, NULL, 0);
}
#endif
#endif
