/* agent_hosts.h - the messages that carry node names and their addresses.
 *
 * The daemon numbers each change. An agent says which it saw last, and is sent only later ones. */
#ifndef WARMPOOL_WIRE_AGENT_HOSTS_H
#define WARMPOOL_WIRE_AGENT_HOSTS_H

#include "wire/agent_message.h"

enum {
    HOSTS_EPOCH_SIZE = 17,
    /* Of a page's names and addresses, with HOSTS_ENTRY_OVERHEAD for each. Sealing adds a third,
     * and the whole must stay within AGENT_BODY_LIMIT. */
    HOSTS_PAGE_BYTES = 20000,
    HOSTS_ENTRY_OVERHEAD = 6,
};

/* The numbers of one run of the daemon mean nothing to the next, so each run has an epoch. */
struct hosts_position {
    char epoch[HOSTS_EPOCH_SIZE]; /* empty before the first page */
    int64_t change;
};

struct hosts_request {
    char pool[POOL_ID_SIZE]; /* empty on a controller or login node */
    struct hosts_position seen;
    bool wait; /* the daemon may hold the call */
};

struct host_entry {
    char name[NAME_SIZE];
    char address[ADDRESS_SIZE]; /* empty: the name has no VM */
};

struct hosts_page {
    struct hosts_position reached;
    bool more;    /* further changes did not fit */
    bool settled; /* the daemon has had time to learn of every binding */
    int rest;     /* seconds before the next routine request */
    struct host_entry *entries;
    size_t count;
};

/* Whether these can stand in a line of a hosts file. */
bool host_entry_is_valid(const struct host_entry *entry);

/* The writers give text for the caller to free, or NULL when memory runs out. */
char *hosts_request_write(const struct hosts_request *request, const char *nonce);
char *hosts_page_write(const struct hosts_page *page, const char *nonce);

bool hosts_is_request(const char *text);
int hosts_request_read(const char *text, struct hosts_request *request,
                       char nonce[AGENT_NONCE_SIZE], struct error *err);
/* Fails unless the page echoes nonce. On success the caller frees page->entries. */
int hosts_page_read(const char *text, const char *nonce, struct hosts_page *page,
                    struct error *err);

#endif
