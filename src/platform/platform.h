/* All that Sinew asks of the operating system for files, clocks and the processor. Paths are UTF-8 everywhere.
 * A function that fails returns false or NULL, and leaves the cause in errno. */
#ifndef SINEW_PLATFORM_PLATFORM_H
#define SINEW_PLATFORM_PLATFORM_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

/* ---- Paths ---- */

#ifdef _WIN32
#define PATH_SEPARATORS "/\\:"
#else
#define PATH_SEPARATORS "/"
#endif

/* What follows the last separator. */
static inline const char *path_file_name(const char *path) {
    for (const char *separator; (separator = strpbrk(path, PATH_SEPARATORS));)
        path = separator + 1;
    return path;
}

static inline bool path_is_absolute(const char *path) {
    const char *separator = strpbrk(path, PATH_SEPARATORS);
    return separator && separator == path + (*separator == ':');
}

/* Whether two names in one folder are the same name. */
static inline bool path_names_match(const char *a, const char *b) {
#ifdef _WIN32
    return _stricmp(a, b) == 0;
#else
    return strcmp(a, b) == 0;
#endif
}

/* ---- Files ---- */

typedef enum path_kind { PATH_ABSENT, PATH_FILE, PATH_FOLDER, PATH_DEVICE /* or a pipe */ } path_kind;

/* Of what a path leads to, through any links. */
typedef struct path_facts {
    path_kind kind;
    int64_t size, modified_ns;
    uint64_t volume, index; /* together they tell one file from all others */
} path_facts;

path_facts platform_examine(const char *path);

static inline bool platform_exists(const char *path) {
    return platform_examine(path).kind != PATH_ABSENT;
}
static inline bool path_facts_match(path_facts a, path_facts b) {
    return a.kind != PATH_ABSENT && a.kind == b.kind && a.volume == b.volume && a.index == b.index;
}

typedef enum open_mode { OPEN_TO_READ, OPEN_TO_WRITE, OPEN_NEW /* fails where the file exists */ } open_mode;

/* Always binary. */
FILE *platform_open(const char *path, open_mode mode);
/* getc, without the cost of locking the stream. */
static inline int platform_read_byte(FILE *stream) {
#ifdef _WIN32
    return _getc_nolock(stream);
#else
    return getc_unlocked(stream);
#endif
}
/* A new file with no name, on the volume of `folder`, which vanishes however the process ends. Few systems can. */
FILE *platform_open_nameless(const char *folder);
/* Gives such a file a name that is not in use. */
bool platform_give_name(FILE *nameless, const char *path);
/* Whether an existing file may be replaced now. On Windows it may not while a program holds it open. */
bool platform_is_writable(const char *path);
/* Renames in one step. A file at `to` is replaced, and passes its permissions on. */
bool platform_replace(const char *from, const char *to);
/* A file or an empty folder. It may be called from an interrupt. */
bool platform_remove(const char *path);
bool platform_make_folder(const char *path);
/* The absolute path of what exists, with no links and with '/' for separator. Free it with free. */
char *platform_full_path(const char *path);
/* Visits every entry but "." and "..", in no order. A link to a folder does not count as a folder. */
bool platform_list_folder(const char *folder, void (*visit)(void *context, const char *name, bool is_folder),
                          void *context);

/* ---- The machine ---- */

/* Seconds since some fixed moment. */
double platform_clock_s(void);
/* WebAssembly has threads only where it is built for them. */
#if defined(__EMSCRIPTEN__) && !defined(__EMSCRIPTEN_PTHREADS__)
#define PLATFORM_HAS_THREADS false
#else
#define PLATFORM_HAS_THREADS true
#endif
/* How many cores this process may run on. */
int platform_core_count(void);
/* NULL, or a sentence that says what this build needs and this processor lacks. */
const char *platform_check_processor(void);

#endif
