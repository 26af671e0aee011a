/* hostlist.h - Slurm's host list syntax (htc-[1-3,07],gpu1), for code that has no libslurm */
#ifndef WARMPOOL_BASE_HOSTLIST_H
#define WARMPOOL_BASE_HOSTLIST_H

#include <stddef.h>

#include "base/buf.h"
#include "base/error.h"

enum {
    NAME_SIZE = 64,          /* a node name and its NUL */
    HOSTLIST_LIMIT = 100000, /* names in one list */
};

/* Start from {0}. The list owns its names. */
struct hostlist_names {
    char **names;
    size_t count;
    size_t capacity;
};

/* Append the names of expression, in order. On failure the list is as it was. */
int hostlist_expand(struct hostlist_names *list, const char *expression, struct error *err);
/* Append an expression that expands to exactly these names, in this order. */
void hostlist_compress(struct buf *out, const char *const *names, size_t count);
void hostlist_names_free(struct hostlist_names *list);

#endif
