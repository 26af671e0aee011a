#include "base/log.h"

#include <stdarg.h>
#include <stdio.h>
#include <time.h>

#include "base/text.h"

static const char *log_program = "warmpool";
static enum log_level log_limit = LEVEL_INFO;
static bool log_timestamps;

void log_init(const char *program, enum log_level most_verbose, bool timestamps)
{
    log_program = program;
    log_limit = most_verbose;
    log_timestamps = timestamps;
}

static void format_stamp(char *stamp, size_t size)
{
    struct timespec now = {0};
    struct tm utc;

    clock_gettime(CLOCK_REALTIME, &now);
    size_t len = strftime(stamp, size, "%Y-%m-%dT%H:%M:%S", gmtime_r(&now.tv_sec, &utc));
    text_format(stamp + len, size - len, ".%03ldZ ", now.tv_nsec / 1000000);
}

void log_message(enum log_level level, const char *format, ...)
{
    static const char *const labels[] = {"error: ", "warning: ", "", "debug: "};
    char stamp[48] = "";
    char line[2048];
    va_list args;

    if (level > log_limit)
        return;
    va_start(args, format);
    vsnprintf(line, sizeof line, format, args);
    va_end(args);
    text_make_printable(line);
    if (log_timestamps)
        format_stamp(stamp, sizeof stamp);
    fprintf(stderr, "%s%s: %s%s\n", stamp, log_program, labels[level], line);
}
