/* agent_listener.h - HTTP connections from strangers, kept within bounds of time, size and number.
 * A connection may carry further requests until one is refused. Only agent_server.c uses this. */
#ifndef WARMPOOL_WIRE_AGENT_LISTENER_H
#define WARMPOOL_WIRE_AGENT_LISTENER_H

#include <stdbool.h>

#include "base/error.h"

struct event_base;
struct agent_listener;
struct agent_connection;

struct agent_listener_handlers {
    /* A whole POST to the report path. The connection now waits, without limit, for a reply. */
    void (*request)(struct agent_connection *connection, const char *body, void *context);
    /* The connection that was given this owner is being freed without a reply. */
    void (*lost)(void *owner, void *context);
    void *context;
};

struct agent_listener *agent_listener_create(struct event_base *base, const char *address, int port,
                                             double request_timeout,
                                             const struct agent_listener_handlers *handlers,
                                             struct error *err);
void agent_listener_destroy(struct agent_listener *listener);
int agent_listener_port(const struct agent_listener *listener);

const char *agent_connection_peer(const struct agent_connection *connection);
/* Whether an earlier request on it was answered. */
bool agent_connection_was_served(const struct agent_connection *connection);
void agent_connection_set_owner(struct agent_connection *connection, void *owner);
/* Log, unless too many have been logged lately. */
void agent_connection_log_refusal(struct agent_connection *connection, const char *reason);
/* After either, the caller must forget the connection. A refusal is logged. */
void agent_connection_reply(struct agent_connection *connection, int status, const char *body);
void agent_connection_refuse(struct agent_connection *connection, int status, const char *reason);

#endif
