/* ids.h - a set of job ids, filled first and searched afterwards */
#ifndef WARMPOOL_BASE_IDS_H
#define WARMPOOL_BASE_IDS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Start from {0}. */
struct id_set {
    uint32_t *ids;
    size_t count;
    size_t capacity;
};

/* An id may be added more than once. Gives 0, or -1 when memory runs out. */
int id_set_add(struct id_set *set, uint32_t id);
/* Call it between adding and asking. */
void id_set_sort(struct id_set *set);
bool id_set_has(const struct id_set *set, uint32_t id);
/* How often it was added. */
size_t id_set_count(const struct id_set *set, uint32_t id);
void id_set_free(struct id_set *set);

#endif
