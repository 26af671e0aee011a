/* hosts_keeper.h - keeps a hosts file in step with the daemon's node map */
#ifndef WARMPOOL_AGENT_HOSTS_KEEPER_H
#define WARMPOOL_AGENT_HOSTS_KEEPER_H

#include "agent/uplink.h"

struct hosts_keeper;

/* Everything is borrowed for the life of the object, which is that of the process. */
struct hosts_keeper_options {
    struct uplink_options route; /* without a purpose or callbacks */
    const char *path;
    const char *pool;      /* NULL on a machine that is no pool VM */
    const char *state_dir; /* likewise */
};

struct hosts_keeper *hosts_keeper_create(struct event_base *base,
                                         const struct hosts_keeper_options *options,
                                         struct error *err);

#endif
