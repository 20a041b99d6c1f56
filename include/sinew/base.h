/* Types that every part of Sinew shares.
 *
 * Space: metres, kilograms, seconds and radians; right-handed, Y up, forward is -Z.
 *
 * Errors: a function that can fail returns a status and, where `error` is not NULL, fills it with a
 * message that names the place and the cause. After a failure nothing has changed.
 *
 * Growth: a struct that starts with `struct_size` may gain fields at its end in later releases. Fill a
 * def with its snw_init_*_def(&def, sizeof def), then set what you need. Where a function fills a
 * struct that may grow, it takes the struct's size and writes no more than that. All other structs are
 * fixed for good.
 */
#ifndef SINEW_BASE_H
#define SINEW_BASE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Sinew's own build defines SNW_BUILDING. The API has no variables, so a user on Windows needs no import mark. */
#if defined(_WIN32) && defined(SNW_BUILDING)
#define SNW_API __declspec(dllexport)
#elif defined(__GNUC__) && !defined(_WIN32)
#define SNW_API __attribute__((visibility("default")))
#else
#define SNW_API
#endif

#ifdef __cplusplus
extern "C" {
#endif

#define SNW_VERSION_MAJOR 1
#define SNW_VERSION_MINOR 1
#define SNW_VERSION_PATCH 0
#define SNW_VERSION (SNW_VERSION_MAJOR * 10000 + SNW_VERSION_MINOR * 100 + SNW_VERSION_PATCH)

/* The version of the library that is loaded, in the form of SNW_VERSION. */
SNW_API uint32_t snw_get_version(void);
/* The same as text, such as "1.1.0". The string is static. */
SNW_API const char *snw_get_version_string(void);

typedef enum snw_status {
    SNW_OK = 0,
    SNW_BAD_ARGUMENT = 1, /* a value is missing, not finite or out of range */
    SNW_STALE_ID = 2,     /* the id names nothing, or something since destroyed */
    SNW_NO_MEMORY = 3,
    SNW_FULL = 4,        /* a stated capacity or limit is reached */
    SNW_BAD_FILE = 5,    /* a file's content is corrupt, ambiguous or not what was asked for */
    SNW_IO_FAILED = 6,   /* a file cannot be opened, read or written */
    SNW_UNSUPPORTED = 7, /* this processor, build or format version cannot do it */
    SNW_NO_ROOM = 8,     /* something solid is in the way */
    SNW_CANCELLED = 9,   /* an snw_progress asked for it */
} snw_status;

typedef struct snw_error {
    snw_status status;
    char message[508]; /* UTF-8, one line, always terminated */
} snw_error;

typedef struct snw_vec3 {
    double x, y, z;
} snw_vec3;

/* A rotation. The identity is {0, 0, 0, 1}. */
typedef struct snw_quat {
    double x, y, z, w;
} snw_quat;

typedef struct snw_pose {
    snw_vec3 position;
    snw_quat rotation;
} snw_pose;

/* Where Sinew's own memory comes from. All zero means malloc and free. `allocate` returns memory aligned
 * as malloc's is, or NULL. Jolt and jansson keep their own process-wide allocators. */
typedef struct snw_allocator {
    void *(*allocate)(void *context, size_t size);
    void (*release)(void *context, void *memory);
    void *context;
} snw_allocator;

typedef enum snw_log_level { SNW_LOG_INFO = 0, SNW_LOG_WARNING = 1 } snw_log_level;

/* Where messages go. All zero drops them: the library never prints. `write` runs on the thread that
 * called into Sinew, and `message` lasts for the call. */
typedef struct snw_log {
    void (*write)(void *context, snw_log_level level, const char *message);
    void *context;
} snw_log;

/* Hears how far a long call has come, and can stop it. All zero does neither. `report` runs on the thread that called
 * into Sinew, up to about 200 times a call. `task` is a static word, such as "load" or "solve", and `share` rises from
 * 0 toward 1. Return false to cancel: the call then returns SNW_CANCELLED, and has changed nothing. */
typedef struct snw_progress {
    bool (*report)(void *context, const char *task, double share);
    void *context;
} snw_progress;

#ifdef __cplusplus
}
#endif
#endif
