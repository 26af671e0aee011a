/* metrics.h - counting what the daemon does, and serving it to Prometheus */
#ifndef WARMPOOL_DAEMON_METRICS_H
#define WARMPOOL_DAEMON_METRICS_H

#include "daemon/daemon.h"

struct control_request;

/* Listens if MetricsPort is set. A port that cannot be had is logged, and stops nothing else. */
struct metrics *metrics_create(struct daemon *daemon, struct error *err);
void metrics_destroy(struct metrics *metrics);

/* After each step. */
void metrics_count(struct metrics *metrics, const struct observation *observation,
                   const struct plan *plan);
void metrics_answer(struct metrics *metrics, struct control_request *request);

#endif
