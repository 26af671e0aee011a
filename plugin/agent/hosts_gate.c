#include "agent/hosts_gate.h"

#include <errno.h>
#include <event2/listener.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

#include "base/text.h"
#include "spank/hosts_wait.h"

enum {
    WAITER_LIMIT = 512,
};

struct hosts_gate {
    struct evconnlistener *listener;
    void (*arrived)(void *context);
    void *context;
    int waiters[WAITER_LIMIT];
    size_t count;
};

static void on_accept(struct evconnlistener *listener, evutil_socket_t fd, struct sockaddr *peer,
                      int peer_size, void *data)
{
    struct hosts_gate *gate = data;

    (void)listener;
    (void)peer;
    (void)peer_size;
    if (gate->count == WAITER_LIMIT) {
        close(fd);
        return;
    }
    gate->waiters[gate->count++] = fd;
    gate->arrived(gate->context);
}

struct hosts_gate *hosts_gate_create(struct event_base *base, const char *state_dir,
                                     void (*arrived)(void *context), void *context,
                                     struct error *err)
{
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    struct hosts_gate *gate;

    if (!TEXT_FORMAT(address.sun_path, "%s/" HOSTS_GATE_SOCKET, state_dir)) {
        error_set(err, "cannot make a socket in %s: the path is too long", state_dir);
        return NULL;
    }
    if (!(gate = malloc(sizeof *gate))) {
        error_no_memory(err);
        return NULL;
    }
    *gate = (struct hosts_gate){.arrived = arrived, .context = context};
    unlink(address.sun_path);
    /* Each arrival costs the daemon a request, so it is not for every user. */
    mode_t usual = umask(077);
    gate->listener =
        evconnlistener_new_bind(base, on_accept, gate, LEV_OPT_CLOSE_ON_EXEC, WAITER_LIMIT,
                                (struct sockaddr *)&address, sizeof address);
    umask(usual);
    if (gate->listener)
        return gate;
    error_set(err, "cannot listen on %s: %s", address.sun_path, strerror(errno));
    free(gate);
    return NULL;
}

size_t hosts_gate_waiting(const struct hosts_gate *gate)
{
    return gate ? gate->count : 0;
}

void hosts_gate_release(struct hosts_gate *gate, size_t count)
{
    if (!gate)
        return;
    for (size_t i = 0; i < count; i++)
        close(gate->waiters[i]);
    gate->count -= count;
    memmove(gate->waiters, gate->waiters + count, gate->count * sizeof *gate->waiters);
}
