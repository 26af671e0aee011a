/* requests.h - what the hooks and the warmpool command ask over the control socket */
#ifndef WARMPOOL_DAEMON_REQUESTS_H
#define WARMPOOL_DAEMON_REQUESTS_H

#include "wire/control_server.h"

/* context is the struct daemon. */
control_handler requests_handle;

#endif
