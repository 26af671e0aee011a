/* hosts_wait.h - holds a step back until the agent has brought the hosts file up to date */
#ifndef WARMPOOL_SPANK_HOSTS_WAIT_H
#define WARMPOOL_SPANK_HOSTS_WAIT_H

#include <stdbool.h>

#define HOSTS_GATE_SOCKET "hosts.sock" /* in the agent's directory */

/* False if the time ran out. Returns at once where no agent keeps a hosts file. */
bool hosts_wait(const char *agent_dir, int milliseconds);

#endif
