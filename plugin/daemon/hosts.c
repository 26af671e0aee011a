/* An agent asks for itself before each job step, and that alone makes names right for the job.
 * Everything else here is for ssh between steps, so it is rationed: a rebind never costs a message
 * to every VM at once. */
#include "daemon/hosts.h"

#include <event2/event.h>
#include <event2/util.h>
#include <inttypes.h>
#include <stdlib.h>
#include <sys/queue.h>

#include "base/clock.h"
#include "base/text.h"
#include "daemon/host_table.h"

enum {
    ANSWERS_PER_TICK = 25,
    HOLD_SECONDS = AGENT_POLL_SECONDS - 2,
    /* A daemon without its store learns the bindings from the agents' reports. */
    SETTLE_SECONDS = 3 * AGENT_POLL_SECONDS,
};

static const double tick_seconds = 0.1;

struct held_call {
    TAILQ_ENTRY(held_call) link;
    struct agent_call *call;
    struct hosts_position seen;
    double until;
};

struct hosts {
    struct daemon *daemon;
    struct host_table *table;
    bool stale;
    double settled_at;
    TAILQ_HEAD(, held_call) held; /* the next to hear of a change first */
    struct event *tick;
};

static int refresh(struct hosts *hosts)
{
    struct report report = {0};

    if (hosts->stale)
        hosts->stale = controller_report(hosts->daemon->controller, &report, NULL) < 0
                       || host_table_update(hosts->table, &report) < 0;
    report_clear(&report);
    return hosts->stale ? -1 : 0;
}

static void answer(struct hosts *hosts, struct agent_call *call, const struct hosts_position *seen,
                   int rest)
{
    struct hosts_page page = {0};

    if (refresh(hosts) < 0 || host_table_page(hosts->table, seen, &page) < 0) {
        agent_call_refuse(call, "the daemon is out of memory");
    } else {
        page.rest = rest;
        page.settled =
            controller_ready(hosts->daemon->controller) && clock_steady() >= hosts->settled_at;
        agent_call_send_hosts(call, &page);
    }
    free(page.entries);
}

static void release(struct hosts *hosts, struct held_call *held)
{
    TAILQ_REMOVE(&hosts->held, held, link);
    free(held);
}

static void keep_ticking(struct hosts *hosts)
{
    struct timeval delay = clock_timeval(tick_seconds);

    if (!TAILQ_EMPTY(&hosts->held) && !evtimer_pending(hosts->tick, NULL))
        evtimer_add(hosts->tick, &delay);
}

static void on_tick(int fd, short what, void *context)
{
    struct hosts *hosts = context;
    double now = clock_steady();
    int ration = ANSWERS_PER_TICK;

    (void)fd;
    (void)what;
    refresh(hosts);
    for (struct held_call *held = TAILQ_FIRST(&hosts->held), *next; held; held = next) {
        next = TAILQ_NEXT(held, link);
        if (now < held->until && !(ration > 0 && host_table_has_news(hosts->table, &held->seen)))
            continue;
        ration--;
        answer(hosts, held->call, &held->seen, 0);
        release(hosts, held);
    }
    keep_ticking(hosts);
}

/* Jobs of other arrays seldom span nodes, so their VMs do not each get a second connection. */
static bool is_kept_current(const struct config *config, const char *pool_id)
{
    int pool = config_find_pool(config, pool_id);

    return !*pool_id || (pool >= 0 && config->arrays[config->pools[pool].array].hpc);
}

void hosts_take_request(struct hosts *hosts, struct agent_call *call,
                        const struct hosts_request *request)
{
    bool current = is_kept_current(hosts->daemon->config, request->pool);
    struct held_call *held = current && request->wait ? malloc(sizeof *held) : NULL;

    if (!held) {
        answer(hosts, call, &request->seen, current ? 0 : AGENT_POLL_SECONDS);
        return;
    }
    *held = (struct held_call){
        .call = call, .seen = request->seen, .until = clock_steady() + HOLD_SECONDS};
    agent_call_set_data(call, held);
    /* Controllers and login nodes are few, and no job step makes them ask. */
    if (request->pool[0])
        TAILQ_INSERT_TAIL(&hosts->held, held, link);
    else
        TAILQ_INSERT_HEAD(&hosts->held, held, link);
    keep_ticking(hosts);
}

void hosts_take_hang_up(struct hosts *hosts, struct agent_call *call)
{
    release(hosts, agent_call_data(call));
}

void hosts_note_change(struct hosts *hosts)
{
    hosts->stale = true;
}

struct hosts *hosts_create(struct daemon *daemon, struct error *err)
{
    struct hosts *hosts = calloc(1, sizeof *hosts);
    char epoch[HOSTS_EPOCH_SIZE];
    uint64_t random;

    evutil_secure_rng_get_bytes(&random, sizeof random);
    TEXT_FORMAT(epoch, "%016" PRIx64, random);
    if (hosts) {
        TAILQ_INIT(&hosts->held);
        hosts->daemon = daemon;
        hosts->stale = true;
        hosts->settled_at = clock_steady() + SETTLE_SECONDS;
        hosts->table = host_table_create(epoch);
        hosts->tick = evtimer_new(daemon->base, on_tick, hosts);
    }
    if (hosts && hosts->table && hosts->tick)
        return hosts;
    hosts_destroy(hosts);
    error_no_memory(err);
    return NULL;
}

void hosts_destroy(struct hosts *hosts)
{
    if (!hosts)
        return;
    for (struct held_call *held = TAILQ_FIRST(&hosts->held), *next; held; held = next) {
        next = TAILQ_NEXT(held, link);
        free(held);
    }
    if (hosts->tick)
        event_free(hosts->tick);
    host_table_destroy(hosts->table);
    free(hosts);
}
