/* uplink.h - the agent's end of a long poll, with whichever controller answers */
#ifndef WARMPOOL_AGENT_UPLINK_H
#define WARMPOOL_AGENT_UPLINK_H

#include "agent/fetch.h"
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
    const char *purpose; /* for the log: "report to" */
    /* The next message, which the uplink frees; NULL when memory runs out. */
    char *(*compose)(const char *nonce, void *context);
    /* An authentic reply. After -1 the next controller is tried. */
    int (*take)(const char *message, const char *nonce, void *context, struct error *err);
    /* Every controller has failed in turn; problem is the most telling of the reasons. */
    void (*failed)(const char *problem, void *context);
    void *context;
};

/* The first message goes when the loop runs. NULL when memory runs out. */
struct uplink *uplink_create(struct event_base *base, const struct uplink_options *options);
void uplink_destroy(struct uplink *uplink);
/* Abandon the pending poll, whose answer would rest on old facts, and call after this long. */
void uplink_call_after(struct uplink *uplink, double seconds);

#endif
