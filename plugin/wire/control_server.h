/* control_server.h - the daemon's end of the control socket, on libevent
 *
 * Anyone on the machine may connect. Unprivileged peers are limited in number, time and request
 * size, so that they cannot keep the hooks out. The process must ignore SIGPIPE.
 */
#ifndef WARMPOOL_WIRE_CONTROL_SERVER_H
#define WARMPOOL_WIRE_CONTROL_SERVER_H

#include <stdbool.h>

#include "base/error.h"
#include "wire/control_protocol.h"

struct event_base;
struct control_server;
struct control_request;

/* argument is "" when there is none; it and verb last only for the call. privileged means root or
 * the server's own user: the handler must refuse anyone else a verb that changes something.
 * If it calls none of control_reply, control_refuse and control_defer, the verb is refused as
 * unknown. */
typedef void control_handler(struct control_request *request, const char *verb,
                             const char *argument, bool privileged, void *context);
/* The peer of a deferred request went away. The request ends when this returns: do not reply. */
typedef void control_gone_handler(struct control_request *request, void *context);

/* Replaces a socket file that nobody listens on, but nothing else. Makes the socket's directory if
 * that alone is missing. */
struct control_server *control_server_create(struct event_base *base, const char *path,
                                             control_handler *handler, void *context,
                                             struct error *err);
/* Ends every request, calling no handler, and removes the socket file. Not for use in a handler. */
void control_server_destroy(struct control_server *server);

/* Each ends the request, which must not be used again. body may be NULL, and is copied. */
void control_reply(struct control_request *request, const char *body);
void control_refuse(struct control_request *request, const char *format, ...) PRINTF_LIKE(2, 3);

/* Keep the request for a later reply, and tell the peer to wait up to `seconds` for it. If the
 * peer goes away first, which it does when that time is up, gone is called from the event loop.
 * Each kept request holds a descriptor, so the caller limits their number. */
void control_defer(struct control_request *request, int seconds, control_gone_handler *gone,
                   void *context);

#endif
