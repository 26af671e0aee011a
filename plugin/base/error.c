#include "base/error.h"

#include <stdarg.h>
#include <stdio.h>

int error_set(struct error *err, const char *format, ...)
{
    va_list args;

    if (!err)
        return -1;
    va_start(args, format);
    vsnprintf(err->text, sizeof err->text, format, args);
    va_end(args);
    return -1;
}

int error_prefix(struct error *err, const char *format, ...)
{
    struct error cause;
    struct error prefix;
    va_list args;

    if (!err)
        return -1;
    cause = *err;
    va_start(args, format);
    vsnprintf(prefix.text, sizeof prefix.text, format, args);
    va_end(args);
    return error_set(err, "%s: %s", prefix.text, cause.text);
}

int error_no_memory(struct error *err)
{
    return error_set(err, "out of memory");
}
