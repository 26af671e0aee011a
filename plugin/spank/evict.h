/* evict.h - a step's wish for a signal when its VM gets notice, kept in DIR/evict/JOB.STEP */
#ifndef WARMPOOL_SPANK_EVICT_H
#define WARMPOOL_SPANK_EVICT_H

#include <stdint.h>

#include "base/error.h"

/* The number of "USR1", "SIGUSR1" or "10", in either case; -1 unless a job can catch it. */
int evict_parse_signal(const char *text, struct error *err);

/* The agent sees the whole file or none. Gives 0, also on a node with no DIR; or -1. */
int evict_record(const char *dir, uint32_t job, uint32_t step, int signal, struct error *err);
void evict_forget(const char *dir, uint32_t job, uint32_t step);

#endif
