/* cloud.h - the daemon's calls to the provider, and the news they bring the controller */
#ifndef WARMPOOL_DAEMON_CLOUD_H
#define WARMPOOL_DAEMON_CLOUD_H

#include "daemon/daemon.h"

struct cloud *cloud_create(struct daemon *daemon, struct error *err);
void cloud_destroy(struct cloud *cloud);

/* Does nothing with a command that is not for a pool. */
void cloud_carry_out(struct cloud *cloud, const struct command *command);
void cloud_lend_news(const struct cloud *cloud, struct observation *observation);
void cloud_drop_news(struct cloud *cloud);

#endif
