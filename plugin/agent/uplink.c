#include "agent/uplink.h"

#include <event2/event.h>
#include <event2/util.h>
#include <inttypes.h>
#include <stdlib.h>

#include "base/clock.h"
#include "base/log.h"
#include "base/rng.h"
#include "base/strmap.h"
#include "base/text.h"
#include "wire/agent_message.h"

enum {
    ANSWER_SECONDS = AGENT_POLL_SECONDS + 5,
};

/* While slurmd is stopping, the daemon has an answer ready for every report. */
static const double pace_seconds = 0.1;
/* Up to twice this, so that a restarted daemon does not meet every agent at once. */
static const double retry_seconds = 0.5;

struct uplink {
    struct uplink_options options;
    struct fetch *fetch;
    struct event *timer;
    struct rng rng;
    size_t controller;
    size_t failures; /* since the last answer */
    bool in_touch;
    double sent_at;
    char nonce[AGENT_NONCE_SIZE];
    uint64_t last_problem[CONTROLLER_LIMIT]; /* hashes, so that a lasting one is logged once */
};

static void report_after(struct uplink *uplink, double seconds)
{
    struct timeval delay = clock_timeval(seconds);

    evtimer_add(uplink->timer, &delay);
}

static void fail(struct uplink *uplink, const char *problem)
{
    const struct endpoint *controller = &uplink->options.controllers[uplink->controller];
    size_t count = uplink->options.controller_count;

    if (uplink->last_problem[uplink->controller] != strmap_hash(problem))
        log_warning("cannot report to %s port %d: %s", controller->host, controller->port, problem);
    uplink->last_problem[uplink->controller] = strmap_hash(problem);
    uplink->in_touch = false;
    uplink->controller = (uplink->controller + 1) % count;
    uplink->failures++;
    report_after(uplink,
                 uplink->failures % count ? 0 : retry_seconds * (1 + rng_unit(&uplink->rng)));
}

static void succeed(struct uplink *uplink)
{
    const struct endpoint *controller = &uplink->options.controllers[uplink->controller];

    if (!uplink->in_touch)
        log_info("reporting to %s port %d", controller->host, controller->port);
    uplink->in_touch = true;
    uplink->failures = 0;
    uplink->last_problem[uplink->controller] = 0;
    report_after(uplink, uplink->sent_at + pace_seconds - clock_steady());
}

static void on_reply(const char *body, const char *problem, void *context)
{
    struct uplink *uplink = context;
    struct agent_reply reply;
    struct error err;
    char *message = body ? agent_seal_open(uplink->options.seal, body, &err) : NULL;

    if (!message || agent_reply_read(message, uplink->nonce, &reply, &err) < 0) {
        fail(uplink, body ? err.text : problem);
    } else if (reply.kind == AGENT_REPLY_REFUSAL) {
        error_set(&err, "refused: %s", reply.reason);
        fail(uplink, err.text);
    } else {
        succeed(uplink);
        if (reply.kind == AGENT_REPLY_ORDER)
            uplink->options.order(&reply.order, uplink->options.context);
    }
    free(message);
}

static void send_report(evutil_socket_t fd, short what, void *data)
{
    struct uplink *uplink = data;
    const struct uplink_options *options = &uplink->options;
    struct error err = {"out of memory"};
    uint64_t random[2];
    char *message;
    char *credential;

    (void)fd;
    (void)what;
    evutil_secure_rng_get_bytes(random, sizeof random);
    TEXT_FORMAT(uplink->nonce, "%016" PRIx64 "%016" PRIx64, random[0], random[1]);
    message = agent_report_write(options->report(options->context), uplink->nonce);
    credential = message ? agent_seal_wrap(options->seal, message, &err) : NULL;
    uplink->sent_at = clock_steady();
    if (credential) {
        struct fetch_request request = {
            .endpoint = &options->controllers[uplink->controller],
            .source_address = options->source_address,
            .path = AGENT_REPORT_PATH,
            .body = credential,
            .reply_limit = AGENT_BODY_LIMIT,
            .timeout = ANSWER_SECONDS,
        };

        fetch_start(uplink->fetch, &request);
    } else {
        fail(uplink, err.text);
    }
    free(credential);
    free(message);
}

struct uplink *uplink_create(struct event_base *base, const struct uplink_options *options)
{
    struct uplink *uplink = calloc(1, sizeof *uplink);

    if (!uplink)
        return NULL;
    uplink->options = *options;
    uplink->fetch = fetch_create(base, on_reply, uplink);
    uplink->timer = evtimer_new(base, send_report, uplink);
    if (!uplink->fetch || !uplink->timer) {
        uplink_destroy(uplink);
        return NULL;
    }
    evutil_secure_rng_get_bytes(&uplink->rng, sizeof uplink->rng);
    report_after(uplink, 0);
    return uplink;
}

void uplink_destroy(struct uplink *uplink)
{
    if (!uplink)
        return;
    fetch_destroy(uplink->fetch);
    if (uplink->timer)
        event_free(uplink->timer);
    free(uplink);
}

void uplink_report_now(struct uplink *uplink)
{
    fetch_cancel(uplink->fetch);
    report_after(uplink, 0);
}
