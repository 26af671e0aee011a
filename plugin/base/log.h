/* log.h - one line a message on standard error, with control characters made harmless */
#ifndef WARMPOOL_BASE_LOG_H
#define WARMPOOL_BASE_LOG_H

#include <stdbool.h>

#include "base/error.h"

enum log_level {
    LEVEL_ERROR,
    LEVEL_WARNING,
    LEVEL_INFO,
    LEVEL_DEBUG,
};

/* program is borrowed. Services want timestamps; commands do not. */
void log_init(const char *program, enum log_level most_verbose, bool timestamps);
void log_message(enum log_level level, const char *format, ...) PRINTF_LIKE(2, 3);

#define log_error(...) log_message(LEVEL_ERROR, __VA_ARGS__)
#define log_warning(...) log_message(LEVEL_WARNING, __VA_ARGS__)
#define log_info(...) log_message(LEVEL_INFO, __VA_ARGS__)
#define log_debug(...) log_message(LEVEL_DEBUG, __VA_ARGS__)

#endif
