/* control_client.h - one blocking request to the daemon. Needs only libc. */
#ifndef WARMPOOL_WIRE_CONTROL_CLIENT_H
#define WARMPOOL_WIRE_CONTROL_CLIENT_H

#include "base/error.h"
#include "wire/control_protocol.h"

enum control_result {
    CONTROL_OK,
    CONTROL_NO_DAEMON, /* nothing listens at the path */
    CONTROL_REFUSED,   /* the daemon said no; err is its sentence */
    CONTROL_FAILED,    /* no reply in time, a broken connection, and so on */
};

/* argument may be NULL. The call takes at most timeout seconds, unless the daemon announces a
 * wait, which then replaces the limit. On CONTROL_OK *body, if body is not NULL, is text for the
 * caller to free; every other result fills err. Never raises SIGPIPE. */
enum control_result control_call(const char *path, const char *verb, const char *argument,
                                 double timeout, char **body, struct error *err);

#endif
