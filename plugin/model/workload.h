/* workload.h - the jobs that a simulation plays, read from SWF, sacct's output or CSV */
#ifndef WARMPOOL_MODEL_WORKLOAD_H
#define WARMPOOL_MODEL_WORKLOAD_H

#include <stddef.h>
#include <stdint.h>

#include "base/error.h"

/* Times are in seconds. */
struct workload_job {
    const char *name; /* may be empty */
    uint32_t user;    /* the same for the same user, in any file */
    double submit;    /* from the workload's first submission */
    double runtime;
    int nodes;
    /* Indexes of other jobs. It is submitted once they have all ended, and not before `submit`.
     * They form no cycle. */
    const size_t *after;
    size_t after_count;
    size_t line; /* in the file */
};

/* It owns all that its jobs point to. */
struct workload {
    struct workload_job *jobs; /* in the file's order */
    size_t count;
};

#endif
