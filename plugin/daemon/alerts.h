/* alerts.h - running the site's AlertProgram */
#ifndef WARMPOOL_DAEMON_ALERTS_H
#define WARMPOOL_DAEMON_ALERTS_H

#include "daemon/daemon.h"

struct alerts *alerts_create(struct daemon *daemon, struct error *err);
void alerts_destroy(struct alerts *alerts);

/* Call after every step: sends the plan's alerts, and looks after the runs under way. */
void alerts_send(struct alerts *alerts, const struct plan *plan);

#endif
