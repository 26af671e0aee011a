/* calendar.h - timestamps and intervals, counted in ticks of 100 ns, and their written forms */
#ifndef WARMPOOL_FORMULA_CALENDAR_H
#define WARMPOOL_FORMULA_CALENDAR_H

#include <stdbool.h>
#include <stdint.h>
#include <time.h>

#include "base/buf.h"

#define TICKS_PER_SECOND INT64_C(10000000)
#define TICKS_PER_MINUTE (60 * TICKS_PER_SECOND)
#define TICKS_PER_HOUR (60 * TICKS_PER_MINUTE)
#define TICKS_PER_DAY (24 * TICKS_PER_HOUR)

/* Timestamps stay within the years 1 to 9999, so the difference of two cannot overflow. */
bool formula_timestamp_valid(int64_t ticks);
/* Each gives false for what is not a valid timestamp. */
bool formula_timestamp_from_seconds(double seconds, int64_t *ticks);
bool formula_timestamp_parse(const char *text, int64_t *ticks);

/* In UTC. */
struct tm formula_timestamp_split(int64_t ticks);
/* 2025-03-12T14:37:21.000Z */
void formula_timestamp_print(struct buf *out, int64_t ticks);
/* PT5M */
void formula_interval_print(struct buf *out, int64_t ticks);

#endif
