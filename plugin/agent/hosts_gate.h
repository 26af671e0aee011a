/* hosts_gate.h - where job steps wait until the hosts file is up to date.
 * The SPANK plugin connects to a socket, and goes on when the agent hangs up. Nothing is sent. */
#ifndef WARMPOOL_AGENT_HOSTS_GATE_H
#define WARMPOOL_AGENT_HOSTS_GATE_H

#include <stddef.h>

#include "base/error.h"

struct event_base;
struct hosts_gate;

/* The caller must hold the state directory's lock. The gate lasts as long as the process. */
struct hosts_gate *hosts_gate_create(struct event_base *base, const char *state_dir,
                                     void (*arrived)(void *context), void *context,
                                     struct error *err);
/* Both accept NULL, at which nobody waits. */
size_t hosts_gate_waiting(const struct hosts_gate *gate);
/* Let those go that have waited longest. */
void hosts_gate_release(struct hosts_gate *gate, size_t count);

#endif
