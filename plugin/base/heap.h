/* heap.h - numbered items, taken in the order of their keys and then of their numbers */
#ifndef WARMPOOL_BASE_HEAP_H
#define WARMPOOL_BASE_HEAP_H

#include <stddef.h>

struct heap_entry {
    double key;
    size_t item;
};

/* Start from {0}. */
struct heap {
    struct heap_entry *entries;
    size_t count;
    size_t capacity;
};

/* Make room for this many entries in all. Gives 0, or -1 when memory runs out. */
int heap_reserve(struct heap *heap, size_t count);
/* There must be room. */
void heap_push(struct heap *heap, double key, size_t item);
/* It must not be empty. */
struct heap_entry heap_pop(struct heap *heap);
/* The key that heap_pop would give, or INFINITY. */
double heap_least(const struct heap *heap);
void heap_free(struct heap *heap);

#endif
