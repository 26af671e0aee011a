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
    struct error problem; /* of this round of the controllers */
    double sent_at;
    char nonce[AGENT_NONCE_SIZE];
    uint64_t last_problem[CONTROLLER_LIMIT]; /* hashes, so that a lasting one is logged once */
};

static void send_after(struct uplink *uplink, double seconds)
{
    struct timeval delay = clock_timeval(seconds);

    evtimer_add(uplink->timer, &delay);
}

static void fail(struct uplink *uplink, const char *problem, bool answered)
{
    const struct uplink_options *options = &uplink->options;
    const struct endpoint *controller = &options->controllers[uplink->controller];
    size_t count = options->controller_count;
    struct error said;

    error_set(&said, "cannot %s %s port %d: %s", options->purpose, controller->host,
              controller->port, problem);
    if (uplink->last_problem[uplink->controller] != strmap_hash(problem))
        log_warning("%s", said.text);
    uplink->last_problem[uplink->controller] = strmap_hash(problem);
    /* That a backup is not listening says less than what the active controller objects to. */
    if (answered || uplink->failures % count == 0)
        uplink->problem = said;
    fetch_cancel(uplink->fetch);
    uplink->in_touch = false;
    uplink->controller = (uplink->controller + 1) % count;
    if (++uplink->failures % count != 0) {
        send_after(uplink, 0);
        return;
    }
    send_after(uplink, retry_seconds * (1 + rng_unit(&uplink->rng)));
    options->failed(uplink->problem.text, options->context);
}

static void succeed(struct uplink *uplink)
{
    const struct endpoint *controller = &uplink->options.controllers[uplink->controller];

    if (!uplink->in_touch)
        log_info("can %s %s port %d", uplink->options.purpose, controller->host, controller->port);
    uplink->in_touch = true;
    uplink->failures = 0;
    uplink->last_problem[uplink->controller] = 0;
}

static void on_reply(const char *body, const char *problem, void *context)
{
    struct uplink *uplink = context;
    const struct uplink_options *options = &uplink->options;
    /* A connection outlives only an authentic reply, so on it an empty one can mean "ask again". */
    bool no_news = body && !*body && fetch_reused_connection(uplink->fetch);
    struct error err;
    char *message = body && !no_news ? agent_seal_open(options->seal, body, &err) : NULL;

    /* First, so that whoever takes the reply can choose another time. */
    send_after(uplink, uplink->sent_at + pace_seconds - clock_steady());
    if (!body)
        fail(uplink, problem, fetch_was_answered(uplink->fetch));
    else if (no_news
             || (message && options->take(message, uplink->nonce, options->context, &err) == 0))
        succeed(uplink);
    else
        fail(uplink, err.text, true);
    free(message);
}

static void send_message(evutil_socket_t fd, short what, void *data)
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
    message = options->compose(uplink->nonce, options->context);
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
            .keep_connection = true,
        };

        fetch_start(uplink->fetch, &request);
    } else {
        fail(uplink, err.text, true);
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
    uplink->timer = evtimer_new(base, send_message, uplink);
    if (!uplink->fetch || !uplink->timer) {
        uplink_destroy(uplink);
        return NULL;
    }
    evutil_secure_rng_get_bytes(&uplink->rng, sizeof uplink->rng);
    send_after(uplink, 0);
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

void uplink_call_after(struct uplink *uplink, double seconds)
{
    fetch_cancel(uplink->fetch);
    send_after(uplink, seconds);
}
