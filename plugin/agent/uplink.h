/* uplink.h - the agent's end of the long poll */
#ifndef WARMPOOL_AGENT_UPLINK_H
#define WARMPOOL_AGENT_UPLINK_H

#include "agent/fetch.h"
#include "control/agent_view.h"
#include "wire/agent_seal.h"

enum {
    CONTROLLER_LIMIT = 16,
};

struct uplink;

/* Everything is borrowed for the life of the object. */
struct uplink_options {
    const struct endpoint *controllers;
    size_t controller_count; /* 1 to CONTROLLER_LIMIT */
    const char *source_address;
    const struct agent_seal *seal;
    const struct agent_report *(*report)(void *context);
    void (*order)(const struct agent_order *order, void *context);
    void *context;
};

/* The first report goes when the loop runs. NULL when memory runs out. */
struct uplink *uplink_create(struct event_base *base, const struct uplink_options *options);
void uplink_destroy(struct uplink *uplink);
/* Abandon the pending poll, whose answer would rest on old facts, and report again. */
void uplink_report_now(struct uplink *uplink);

#endif
