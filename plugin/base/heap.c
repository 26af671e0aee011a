#include "base/heap.h"

#include <assert.h>
#include <math.h>
#include <stdbool.h>
#include <stdlib.h>

#include "base/grow.h"

static bool precedes(struct heap_entry a, struct heap_entry b)
{
    return a.key < b.key || (a.key == b.key && a.item < b.item);
}

int heap_reserve(struct heap *heap, size_t count)
{
    return GROW(heap->entries, heap->capacity, count);
}

void heap_push(struct heap *heap, double key, size_t item)
{
    struct heap_entry entry = {key, item};
    size_t place = heap->count++;

    assert(place < heap->capacity);
    for (; place > 0 && precedes(entry, heap->entries[(place - 1) / 2]); place = (place - 1) / 2)
        heap->entries[place] = heap->entries[(place - 1) / 2];
    heap->entries[place] = entry;
}

struct heap_entry heap_pop(struct heap *heap)
{
    assert(heap->count > 0);

    struct heap_entry least = heap->entries[0];
    struct heap_entry last = heap->entries[--heap->count];
    size_t place = 0;

    for (size_t child = 1; child < heap->count; place = child, child = 2 * child + 1) {
        if (child + 1 < heap->count && precedes(heap->entries[child + 1], heap->entries[child]))
            child++;
        if (!precedes(heap->entries[child], last))
            break;
        heap->entries[place] = heap->entries[child];
    }
    heap->entries[place] = last;
    return least;
}

double heap_least(const struct heap *heap)
{
    return heap->count > 0 ? heap->entries[0].key : INFINITY;
}

void heap_free(struct heap *heap)
{
    free(heap->entries);
    *heap = (struct heap){0};
}
