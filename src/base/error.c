#include "base/error.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

snw_status error_set(snw_error *error, snw_status status, const char *format, ...) {
    if (error) {
        va_list arguments;
        va_start(arguments, format);
        vsnprintf(error->message, sizeof error->message, format, arguments);
        va_end(arguments);
        error->status = status;
    }
    return status;
}

snw_status error_prefix(snw_error *error, snw_status status, const char *format, ...) {
    if (!error || status == SNW_OK)
        return status;
    char place[sizeof error->message], cause[sizeof error->message];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(place, sizeof place, format, arguments);
    va_end(arguments);
    memcpy(cause, error->message, sizeof cause);
    return error_set(error, status, "%s: %s", place, cause);
}

snw_status error_no_memory(snw_error *error, const char *what) {
    return error_set(error, SNW_NO_MEMORY, "out of memory for %s", what);
}

void log_write(const snw_log *log, snw_log_level level, const char *format, ...) {
    if (!log || !log->write)
        return;
    char message[sizeof((snw_error *)NULL)->message];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    log->write(log->context, level, message);
}
