/* eviction.h - watches Azure's Scheduled Events for the end of this VM */
#ifndef WARMPOOL_AGENT_EVICTION_H
#define WARMPOOL_AGENT_EVICTION_H

#include <stdbool.h>

#include "agent/fetch.h"

struct eviction_notice {
    bool given;
    double seconds_left; /* never negative */
};

/* The earliest Preempt or Terminate event in document that names this VM. now is calendar time. */
int eviction_read(const char *document, const char *vm_name, double now,
                  struct eviction_notice *notice, struct error *err);

struct eviction_watch;

/* Called after each good reading, about once a second. */
typedef void eviction_seen(const struct eviction_notice *notice, void *context);

/* NULL when memory runs out. */
struct eviction_watch *eviction_watch_create(struct event_base *base,
                                             const struct endpoint *metadata, eviction_seen *seen,
                                             void *context);
void eviction_watch_destroy(struct eviction_watch *watch);

#endif
