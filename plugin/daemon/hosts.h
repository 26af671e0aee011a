/* hosts.h - answers the agents that keep node names in a hosts file. Idle until one asks. */
#ifndef WARMPOOL_DAEMON_HOSTS_H
#define WARMPOOL_DAEMON_HOSTS_H

#include "daemon/daemon.h"
#include "wire/agent_server.h"

struct hosts;

struct hosts *hosts_create(struct daemon *daemon, struct error *err);
/* Held calls are forgotten, not answered. */
void hosts_destroy(struct hosts *hosts);

/* The node map may have changed; it is read again before the next answer. */
void hosts_note_change(struct hosts *hosts);
void hosts_take_request(struct hosts *hosts, struct agent_call *call,
                        const struct hosts_request *request);
void hosts_take_hang_up(struct hosts *hosts, struct agent_call *call);

#endif
