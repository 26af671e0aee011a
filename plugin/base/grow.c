#include "base/grow.h"

#include <stdlib.h>
#include <string.h>

int grow_array(void *items_pointer, size_t *capacity, size_t wanted, size_t item_size)
{
    void *items = NULL;
    size_t larger = *capacity > 0 ? *capacity * 2 : 8;

    if (wanted <= *capacity)
        return 0;
    if (larger < wanted)
        larger = wanted;
    memcpy((void *)&items, items_pointer, sizeof items);
    items = reallocarray(items, larger, item_size);
    if (!items)
        return -1;
    memcpy(items_pointer, (void *)&items, sizeof items);
    *capacity = larger;
    return 0;
}
