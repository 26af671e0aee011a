#include "base/ids.h"

#include <stdlib.h>

#include "base/grow.h"

int id_set_add(struct id_set *set, uint32_t id)
{
    if (GROW(set->ids, set->capacity, set->count + 1) < 0)
        return -1;
    set->ids[set->count++] = id;
    return 0;
}

static int by_value(const void *left, const void *right)
{
    uint32_t a = *(const uint32_t *)left;
    uint32_t b = *(const uint32_t *)right;

    return (a > b) - (a < b);
}

void id_set_sort(struct id_set *set)
{
    /* Slurm mostly lists jobs in order already. */
    for (size_t i = 1; i < set->count; i++) {
        if (set->ids[i] < set->ids[i - 1]) {
            qsort(set->ids, set->count, sizeof *set->ids, by_value);
            return;
        }
    }
}

static size_t count_below(const struct id_set *set, uint64_t id)
{
    size_t low = 0;

    for (size_t high = set->count; low < high;) {
        size_t middle = low + (high - low) / 2;

        if (set->ids[middle] < id)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

bool id_set_has(const struct id_set *set, uint32_t id)
{
    size_t place = count_below(set, id);

    return place < set->count && set->ids[place] == id;
}

size_t id_set_count(const struct id_set *set, uint32_t id)
{
    return count_below(set, (uint64_t)id + 1) - count_below(set, id);
}

void id_set_free(struct id_set *set)
{
    free(set->ids);
    *set = (struct id_set){0};
}
