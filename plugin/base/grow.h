/* grow.h - arrays that grow */
#ifndef WARMPOOL_BASE_GROW_H
#define WARMPOOL_BASE_GROW_H

#include <stddef.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

/* Make the heap array `items` hold at least `wanted` elements, updating it and its size_t
 * `capacity`. New elements are not cleared. Gives 0, or -1 with both unchanged. */
#define GROW(items, capacity, wanted) \
    grow_array((void *)&(items), &(capacity), (wanted), sizeof(__typeof__(*(items))))

int grow_array(void *items_pointer, size_t *capacity, size_t wanted, size_t item_size);

#endif
