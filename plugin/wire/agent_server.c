#include "wire/agent_server.h"

#include <event2/http.h>
#include <stdlib.h>

#include "base/text.h"
#include "wire/agent_listener.h"
#include "wire/agent_message.h"
#include "wire/agent_seal.h"

enum {
    DEFAULT_REQUEST_TIMEOUT_SECONDS = 10,
    STATUS_FORBIDDEN = 403,
};

struct agent_server {
    struct agent_listener *listener;
    struct agent_seal *seal;
    void (*report)(struct agent_call *, const struct agent_report *, const char *, void *);
    void (*hung_up)(struct agent_call *, void *);
    void *context;
};

struct agent_call {
    struct agent_server *server;
    struct agent_connection *connection;
    char nonce[AGENT_NONCE_SIZE];
    void *data;
};

static void open_call(struct agent_server *server, struct agent_connection *connection,
                      const char *message)
{
    struct agent_call *call = calloc(1, sizeof *call);
    struct agent_report report;
    struct error err;

    if (!call) {
        agent_connection_refuse(connection, HTTP_SERVUNAVAIL, "out of memory");
        return;
    }
    if (agent_report_read(message, &report, call->nonce, &err) < 0) {
        agent_connection_refuse(connection, HTTP_BADREQUEST, err.text);
        free(call);
        return;
    }
    call->server = server;
    call->connection = connection;
    agent_connection_set_owner(connection, call);
    server->report(call, &report, agent_connection_peer(connection), server->context);
    free(report.signals);
}

static void on_request(struct agent_connection *connection, const char *body, void *context)
{
    struct agent_server *server = context;
    struct error err = {"the request holds no MUNGE credential"};
    char *message = *body ? agent_seal_open(server->seal, body, &err) : NULL;

    if (message)
        open_call(server, connection, message);
    else
        agent_connection_refuse(connection, STATUS_FORBIDDEN, err.text);
    free(message);
}

static void on_lost(void *call, void *context)
{
    struct agent_server *server = context;

    if (server->hung_up)
        server->hung_up(call, server->context);
    free(call);
}

struct agent_server *agent_server_create(struct event_base *base,
                                         const struct agent_server_options *options,
                                         struct error *err)
{
    struct agent_server *server = calloc(1, sizeof *server);
    struct agent_listener_handlers handlers = {on_request, on_lost, server};
    double timeout =
        options->request_timeout > 0 ? options->request_timeout : DEFAULT_REQUEST_TIMEOUT_SECONDS;

    if (!server) {
        error_no_memory(err);
        return NULL;
    }
    server->report = options->report;
    server->hung_up = options->hung_up;
    server->context = options->context;
    server->seal = agent_seal_create(options->munge_socket, options->uids, options->uid_count, err);
    if (server->seal)
        server->listener =
            agent_listener_create(base, options->address, options->port, timeout, &handlers, err);
    if (!server->listener) {
        agent_server_destroy(server);
        return NULL;
    }
    return server;
}

void agent_server_destroy(struct agent_server *server)
{
    if (!server)
        return;
    server->hung_up = NULL;
    agent_listener_destroy(server->listener);
    agent_seal_destroy(server->seal);
    free(server);
}

int agent_server_port(const struct agent_server *server)
{
    return agent_listener_port(server->listener);
}

void agent_call_set_data(struct agent_call *call, void *data)
{
    call->data = data;
}

void *agent_call_data(const struct agent_call *call)
{
    return call->data;
}

static void end_call(struct agent_call *call, const struct agent_reply *reply)
{
    char *message = agent_reply_write(reply, call->nonce);
    struct error err = {"out of memory"};
    char *credential = message ? agent_seal_wrap(call->server->seal, message, &err) : NULL;

    if (credential)
        agent_connection_reply(call->connection, HTTP_OK, credential);
    else
        agent_connection_refuse(call->connection, HTTP_SERVUNAVAIL, err.text);
    free(credential);
    free(message);
    free(call);
}

void agent_call_answer(struct agent_call *call, const struct agent_order *order)
{
    end_call(call, &(struct agent_reply){.kind = AGENT_REPLY_ORDER, .order = *order});
}

void agent_call_ask_again(struct agent_call *call)
{
    end_call(call, &(struct agent_reply){.kind = AGENT_REPLY_ASK_AGAIN});
}

void agent_call_refuse(struct agent_call *call, const char *reason)
{
    struct agent_reply reply = {.kind = AGENT_REPLY_REFUSAL};

    TEXT_COPY(reply.reason, reason);
    text_make_printable(reply.reason);
    agent_connection_log_refusal(call->connection, reply.reason);
    end_call(call, &reply);
}
