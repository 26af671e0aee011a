/* claim.h - TCP ports and loopback addresses that no other sandbox on this machine has */
#ifndef WARMPOOL_SANDBOX_CLAIM_H
#define WARMPOOL_SANDBOX_CLAIM_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/error.h"

enum {
    CLAIM_UNIT_PORTS = 64, /* and one block 127.x.y.0/24 */
    CLAIM_UNIT_LIMIT = 256,
};

struct claim {
    int first_port;
    uint32_t first_address; /* in host order */
    int locks[CLAIM_UNIT_LIMIT];
    size_t lock_count;
};

/* The claim lasts while any process has its locks open. */
int claim_take(struct claim *claim, size_t port_count, struct error *err);
void claim_release(struct claim *claim);

/* Whether something listens there, found out without connecting to it. */
bool claim_port_is_busy(int port);

#endif
