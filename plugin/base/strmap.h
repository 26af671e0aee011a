/* strmap.h - a hash table from strings to pointers */
#ifndef WARMPOOL_BASE_STRMAP_H
#define WARMPOOL_BASE_STRMAP_H

#include <stddef.h>
#include <stdint.h>

/* Start from {0}. Keys are borrowed, and must not change while they are in the table. */
struct strmap {
    struct strmap_slot *slots;
    size_t capacity;
    size_t count;
};

/* Add or replace. Gives 0, or -1 when memory runs out. */
int strmap_put(struct strmap *map, const char *key, void *value);
/* NULL when absent. */
void *strmap_get(const struct strmap *map, const char *key);
void strmap_remove(struct strmap *map, const char *key);
void strmap_free(struct strmap *map);
uint64_t strmap_hash(const char *key);

#endif
