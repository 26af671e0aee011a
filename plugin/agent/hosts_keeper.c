#include "agent/hosts_keeper.h"

#include <stdlib.h>

#include "agent/hosts_file.h"
#include "agent/hosts_gate.h"
#include "base/log.h"
#include "base/text.h"

struct hosts_keeper {
    const char *pool;
    struct hosts_file *file;
    struct hosts_gate *gate;
    struct uplink *uplink;
    /* Only the answer to a request made after a step arrived is sure to have that job's names. */
    size_t steps_covered;
    bool urgent;  /* the request under way will not be held */
    bool current; /* the last reply was a last page */
    bool cut_off; /* no controller answers, so a step would wait in vain */
    bool unsaved;
};

static char *compose(const char *nonce, void *context)
{
    struct hosts_keeper *keeper = context;
    struct hosts_request request = {.seen = *hosts_file_position(keeper->file)};

    keeper->steps_covered = hosts_gate_waiting(keeper->gate);
    keeper->urgent = !keeper->current || keeper->steps_covered > 0;
    request.wait = !keeper->urgent;
    TEXT_COPY(request.pool, keeper->pool);
    return hosts_request_write(&request, nonce);
}

static void save(struct hosts_keeper *keeper)
{
    struct error err;
    bool failed = hosts_file_save(keeper->file, &err) < 0;

    if (failed && !keeper->unsaved)
        log_warning("%s", err.text);
    keeper->unsaved = failed;
}

static int take(const char *message, const char *nonce, void *context, struct error *err)
{
    struct hosts_keeper *keeper = context;
    struct hosts_page page;

    if (hosts_page_read(message, nonce, &page, err) < 0)
        return -1;
    int rc = hosts_file_apply(keeper->file, &page, err);
    free(page.entries);
    if (rc < 0)
        return -1;
    keeper->urgent = false;
    keeper->cut_off = false;
    keeper->current = !page.more;
    if (keeper->current) {
        save(keeper);
        hosts_gate_release(keeper->gate, keeper->steps_covered);
        keeper->steps_covered = 0;
    }
    if (page.more || hosts_gate_waiting(keeper->gate) > 0)
        uplink_call_after(keeper->uplink, 0);
    else if (page.rest > 0)
        uplink_call_after(keeper->uplink, page.rest);
    return 0;
}

static void on_failed(const char *problem, void *context)
{
    struct hosts_keeper *keeper = context;

    (void)problem;
    keeper->cut_off = true;
    keeper->current = false;
    keeper->steps_covered = 0;
    hosts_gate_release(keeper->gate, hosts_gate_waiting(keeper->gate));
}

static void on_step_arrived(void *context)
{
    struct hosts_keeper *keeper = context;

    if (keeper->cut_off)
        on_failed(NULL, keeper);
    else if (!keeper->urgent)
        uplink_call_after(keeper->uplink, 0);
}

struct hosts_keeper *hosts_keeper_create(struct event_base *base,
                                         const struct hosts_keeper_options *options,
                                         struct error *err)
{
    struct hosts_keeper *keeper = calloc(1, sizeof *keeper);
    struct uplink_options route = options->route;

    route.purpose = "get node names from";
    route.compose = compose;
    route.take = take;
    route.failed = on_failed;
    route.context = keeper;
    if (!keeper || !(keeper->uplink = uplink_create(base, &route))) {
        error_no_memory(err);
        free(keeper);
        return NULL;
    }
    keeper->pool = options->pool;
    keeper->file = hosts_file_open(options->path, err);
    if (keeper->file && options->state_dir)
        keeper->gate = hosts_gate_create(base, options->state_dir, on_step_arrived, keeper, err);
    if (keeper->file && (keeper->gate || !options->state_dir))
        return keeper;
    uplink_destroy(keeper->uplink);
    hosts_file_close(keeper->file);
    free(keeper);
    return NULL;
}
