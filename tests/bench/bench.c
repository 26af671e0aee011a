#include "bench.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/text.h"

void bench_fail(const char *format, ...)
{
    va_list args;

    fprintf(stderr, "%s: ", program_invocation_short_name);
    va_start(args, format);
    vfprintf(stderr, format, args);
    va_end(args);
    fputc('\n', stderr);
    exit(1);
}

void *bench_space(size_t count, size_t size)
{
    void *space = calloc(count > 0 ? count : 1, size);

    if (!space)
        bench_fail("out of memory");
    return space;
}

size_t bench_count(const char *text)
{
    long count;

    if (!text_to_long(text, 1, 1000000, &count))
        bench_fail("'%s' is not a number from 1 to 1000000", text);
    return (size_t)count;
}

static int compare(const void *a, const void *b)
{
    double left = *(const double *)a;
    double right = *(const double *)b;

    return (left > right) - (left < right);
}

double bench_median(double *figures, size_t count)
{
    qsort(figures, count, sizeof *figures, compare);
    return (figures[(count - 1) / 2] + figures[count / 2]) / 2;
}
