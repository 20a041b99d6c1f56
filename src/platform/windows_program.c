/* program.h on Windows. */
#include "platform/program.h"

#ifdef _WIN32
#include "platform/win32.h"

#include <fcntl.h>
#include <io.h>
#include <shellapi.h>
#include <stdlib.h>

enum { LONGEST_PATH = 32768, WAIT_SLICE_MS = 10, STOP_PATIENCE_MS = 2000 };
static void (*interrupt_clean_up)(void);
static SRWLOCK interrupt_lock = SRWLOCK_INIT;
static UINT console_code_page;

static void restore_console(void) {
    fflush(stdout);
    SetConsoleOutputCP(console_code_page);
}

void program_start(int *argc, char ***argv) {
    _setmode(_fileno(stdout), _O_BINARY);
    _setmode(_fileno(stderr), _O_BINARY);
    console_code_page = GetConsoleOutputCP();
    if (console_code_page && SetConsoleOutputCP(CP_UTF8))
        atexit(restore_console);
    int count;
    wchar_t **wide = CommandLineToArgvW(GetCommandLineW(), &count);
    char **words = wide ? calloc((size_t)count + 1, sizeof *words) : NULL;
    for (int i = 0; i < count; i++)
        if (!words || !(words[i] = windows_narrow(wide[i])))
            abort();
    LocalFree(wide);
    *argc = count;
    *argv = words;
}

char *program_own_path(const char *first_argument) {
    (void)first_argument;
    static wchar_t path[LONGEST_PATH];
    return windows_check(GetModuleFileNameW(NULL, path, LONGEST_PATH) > 0) ? windows_narrow(path) : NULL;
}

bool program_stderr_is_terminal(void) {
    DWORD mode;
    return GetConsoleMode(GetStdHandle(STD_ERROR_HANDLE), &mode);
}

/* It runs on a thread of its own, and keeps the lock, so that the program starts nothing new before it is ended. */
static BOOL WINAPI handle_interrupt(DWORD kind) {
    (void)kind;
    AcquireSRWLockExclusive(&interrupt_lock);
    interrupt_clean_up();
    return FALSE;
}

void program_on_interrupt(void (*clean_up)(void)) {
    bool is_first = !interrupt_clean_up;
    interrupt_clean_up = clean_up;
    if (is_first)
        SetConsoleCtrlHandler(handle_interrupt, TRUE);
}

void program_hold_interrupts(bool held) {
    (held ? AcquireSRWLockExclusive : ReleaseSRWLockExclusive)(&interrupt_lock);
}

void program_survive_broken_pipes(void) {}

/* One line, which CommandLineToArgvW splits into these words: backslashes are doubled only before a quote. */
static char *join_arguments(const char *const *arguments) {
    size_t size = 1;
    for (const char *const *word = arguments; *word; word++)
        size += 2 * strlen(*word) + strlen("\"\" ");
    char *line = calloc(size, 1), *end = line;
    for (; line && *arguments; arguments++) {
        *end++ = '"';
        for (const char *letter = *arguments; *letter; letter++) {
            char after = letter[strspn(letter, "\\")];
            if (*letter == '"' || (*letter == '\\' && (after == '"' || !after)))
                *end++ = '\\';
            *end++ = *letter;
        }
        *end++ = '"';
        *end++ = arguments[1] ? ' ' : '\0';
    }
    return line;
}

static HANDLE inheritable(FILE *stream) {
    HANDLE handle = (HANDLE)_get_osfhandle(_fileno(stream));
    SetHandleInformation(handle, HANDLE_FLAG_INHERIT, HANDLE_FLAG_INHERIT);
    return handle;
}

bool process_start(const char *const *arguments, FILE *out, FILE *err, process *out_process) {
    char *line = join_arguments(arguments);
    wchar_t *wide = line ? windows_widen(line) : NULL;
    STARTUPINFOW start = {.cb = sizeof start,
                          .dwFlags = STARTF_USESTDHANDLES,
                          .hStdInput = GetStdHandle(STD_INPUT_HANDLE),
                          .hStdOutput = inheritable(out ? out : stdout),
                          .hStdError = inheritable(err ? err : stderr)};
    PROCESS_INFORMATION child;
    bool started = wide && windows_check(CreateProcessW(NULL, wide, NULL, NULL, TRUE, 0, NULL, NULL, &start, &child));
    if (started) {
        CloseHandle(child.hThread);
        *out_process = (process)child.hProcess;
    }
    free(line);
    free(wide);
    return started;
}

int process_wait(const process *processes, int count, int *out_status) {
    /* One wait takes only so many handles, so more are watched in turns. */
    for (int first = 0;; first = first + MAXIMUM_WAIT_OBJECTS < count ? first + MAXIMUM_WAIT_OBJECTS : 0) {
        HANDLE handles[MAXIMUM_WAIT_OBJECTS];
        int watched = 0;
        for (; watched < MAXIMUM_WAIT_OBJECTS && first + watched < count; watched++)
            handles[watched] = (HANDLE)processes[first + watched];
        DWORD result = WaitForMultipleObjects(watched, handles, FALSE, watched < count ? WAIT_SLICE_MS : INFINITE);
        if (result == WAIT_TIMEOUT)
            continue;
        DWORD ended = result < (DWORD)watched ? result : 0, code = (DWORD)-1;
        GetExitCodeProcess(handles[ended], &code);
        CloseHandle(handles[ended]);
        *out_status = (int)code; /* the codes of crashes have their top bit set */
        return first + (int)ended;
    }
}

/* Every process of a console gets its interrupt, so the child is stopping already. */
void process_stop(process child) {
    WaitForSingleObject((HANDLE)child, STOP_PATIENCE_MS);
}
#endif
