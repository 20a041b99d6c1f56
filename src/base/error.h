/* Reporting failures and log lines to the host. */
#ifndef SINEW_BASE_ERROR_H
#define SINEW_BASE_ERROR_H

#include "sinew/base.h"

#define PRINTF_LIKE(format_index) __attribute__((format(printf, format_index, (format_index) + 1)))

/* Leaves the calling function with the status of a call that failed. */
#define RETURN_IF_FAILED(call)                                                                                         \
    do {                                                                                                               \
        snw_status status_of_call = (call);                                                                            \
        if (status_of_call != SNW_OK)                                                                                  \
            return status_of_call;                                                                                     \
    } while (0)

/* Fills `error`, which may be NULL, and returns `status`. */
snw_status error_set(snw_error *error, snw_status status, const char *format, ...) PRINTF_LIKE(3);
/* Puts "place: " before the message that a callee left, and returns `status`. */
snw_status error_prefix(snw_error *error, snw_status status, const char *format, ...) PRINTF_LIKE(3);
/* `what` completes "out of memory for ...". */
snw_status error_no_memory(snw_error *error, const char *what);
void log_write(const snw_log *log, snw_log_level level, const char *format, ...) PRINTF_LIKE(3);

#endif
