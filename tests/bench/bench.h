/* bench.h - what the benchmarks' programs share */
#ifndef WARMPOOL_BENCH_BENCH_H
#define WARMPOOL_BENCH_BENCH_H

#include <stddef.h>

#include "base/error.h"

_Noreturn void bench_fail(const char *format, ...) PRINTF_LIKE(1, 2);
/* calloc, or exit. */
void *bench_space(size_t count, size_t size);
/* A whole number from the command line, or exit. */
size_t bench_count(const char *text);
/* Sorts the figures. There must be one at least. */
double bench_median(double *figures, size_t count);

#endif
