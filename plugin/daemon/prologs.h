/* prologs.h - the warmpool-prolog processes that wait for their jobs' nodes.
 *
 * Slurm looks at a job's nodes again when its prolog ends. Letting one go early costs at most
 * the wait for Slurm's next tick, so whatever is in doubt is let go. */
#ifndef WARMPOOL_DAEMON_PROLOGS_H
#define WARMPOOL_DAEMON_PROLOGS_H

#include "daemon/daemon.h"
#include "wire/control_server.h"

struct prologs *prologs_create(struct daemon *daemon, struct error *err);
/* After the control server, whose requests it holds. */
void prologs_destroy(struct prologs *prologs);

/* argument is "JOBID SECONDS HOSTLIST": how long the prolog has run, and its names of ours. */
void prologs_add(struct prologs *prologs, struct control_request *request, const char *argument);
/* Let go those that the latest reading of Slurm gives no reason to keep. */
void prologs_check(struct prologs *prologs);
bool prologs_waiting(const struct prologs *prologs);

#endif
