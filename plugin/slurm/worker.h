/* worker.h - the thread that makes every libslurm call, so that none stalls the event loop.
 *
 * It carries out a batch if it has one, reads Slurm, hands the reading over, and waits. */
#ifndef WARMPOOL_SLURM_WORKER_H
#define WARMPOOL_SLURM_WORKER_H

#include "slurm/session.h"

struct slurm_worker;

/* The event loop's copy of the latest reading. Start from {0}. */
struct slurm_reading {
    bool valid;
    struct error problem; /* why not, or why the last batch was dropped; else empty */
    struct slurm_view view;
    struct slurm_settings settings;
};

/* The session is the thread's until the worker is destroyed. */
struct slurm_worker *slurm_worker_start(struct slurm_session *session, size_t name_count,
                                        struct error *err);
/* Gives false, having freed nothing, if the thread is stuck in a call that would take long to
 * wait out; the process should then just exit. */
bool slurm_worker_destroy(struct slurm_worker *worker);

/* Readable when there is a new reading to take. */
int slurm_worker_fd(const struct slurm_worker *worker);
/* Bring reading up to date. Gives false if there was nothing new. */
bool slurm_worker_take(struct slurm_worker *worker, struct slurm_reading *reading);
void slurm_reading_clear(struct slurm_reading *reading);

/* The commands are copied. Only one batch may be outstanding. */
int slurm_worker_submit(struct slurm_worker *worker, const struct command *commands, size_t count,
                        uint64_t batch, struct error *err);
void slurm_worker_set_hurried(struct slurm_worker *worker, bool hurried);
/* Have a new reading begin as soon as it can. */
void slurm_worker_poke(struct slurm_worker *worker);

#endif
