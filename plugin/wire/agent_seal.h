/* agent_seal.h - a message inside a MUNGE credential */
#ifndef WARMPOOL_WIRE_AGENT_SEAL_H
#define WARMPOOL_WIRE_AGENT_SEAL_H

#include <stddef.h>
#include <sys/types.h>

#include "base/error.h"

/* Which munged to ask, and whose credentials to believe. */
struct agent_seal;

/* munge_socket may be NULL, for libmunge's default. munged need not be running yet. */
struct agent_seal *agent_seal_create(const char *munge_socket, const uid_t *uids, size_t uid_count,
                                     struct error *err);
void agent_seal_destroy(struct agent_seal *seal);

/* Each gives text for the caller to free, or NULL. munged opens a credential only once. */
char *agent_seal_wrap(const struct agent_seal *seal, const char *message, struct error *err);
char *agent_seal_open(const struct agent_seal *seal, const char *credential, struct error *err);

#endif
