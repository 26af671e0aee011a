#include "cli/tenancy.h"

#include <math.h>
#include <stdlib.h>

#include "base/grow.h"
#include "base/text.h"

struct tenant {
    double began;
    double ended;
    double reach; /* the latest end among this and all earlier tenants */
    double cpus;
    void *owner;
};

struct tenant_list {
    char name[NAME_SIZE];
    struct tenant *items;
    size_t count;
    size_t capacity;
    struct tenant *present; /* working space; made when the list is put in order */
    struct tenant_list *next;
};

static struct tenant_list *list_for(struct tenancy *tenancy, const char *name)
{
    struct tenant_list *list = strmap_get(&tenancy->by_name, name);

    if (list)
        return list;
    list = calloc(1, sizeof *list);
    if (!list)
        return NULL;
    TEXT_COPY(list->name, name);
    list->next = tenancy->lists;
    tenancy->lists = list;
    return strmap_put(&tenancy->by_name, list->name, list) == 0 ? list : NULL;
}

int tenancy_add(struct tenancy *tenancy, const struct run_row *run, void *owner)
{
    struct tenant tenant = {run->began, run->ended, 0, fmax(1, run->cpus), owner};
    struct hostlist_names names = {0};
    int rc = 0;

    /* A list that cannot be read names no node, and its job is charged nothing. */
    hostlist_expand(&names, run->nodes, NULL);
    for (size_t i = 0; rc == 0 && i < names.count; i++) {
        struct tenant_list *list = list_for(tenancy, names.names[i]);

        rc = list ? GROW(list->items, list->capacity, list->count + 1) : -1;
        if (rc == 0)
            list->items[list->count++] = tenant;
    }
    hostlist_names_free(&names);
    return rc;
}

static int compare_beginnings(const void *left, const void *right)
{
    const struct tenant *a = left;
    const struct tenant *b = right;

    return (a->began > b->began) - (a->began < b->began);
}

static int put_in_order(struct tenant_list *list)
{
    double reach = 0;

    qsort(list->items, list->count, sizeof *list->items, compare_beginnings);
    for (size_t i = 0; i < list->count; i++)
        list->items[i].reach = reach = fmax(reach, list->items[i].ended);
    list->present = calloc(list->count + 1, sizeof *list->present);
    return list->present ? 0 : -1;
}

/* Every tenant before the one this gives had left by then. */
static size_t first_reaching(const struct tenant_list *list, double time)
{
    size_t low = 0;

    for (size_t high = list->count; low < high;) {
        size_t middle = low + (high - low) / 2;

        if (list->items[middle].reach > time)
            high = middle;
        else
            low = middle + 1;
    }
    return low;
}

/* Step from one arrival or departure to the next. Gives the time with any tenant present. */
static double sweep(struct tenant_list *list, double now, double ended, tenancy_charge *charge,
                    void *context)
{
    struct tenant *present = list->present;
    size_t coming = first_reaching(list, now);
    size_t count = 0;
    double occupied = 0;

    while (now < ended) {
        size_t staying = 0;
        double cpus = 0;

        while (coming < list->count && list->items[coming].began <= now)
            present[count++] = list->items[coming++];
        double next = coming < list->count ? fmin(ended, list->items[coming].began) : ended;
        for (size_t i = 0; i < count; i++) {
            if (present[i].ended <= now)
                continue;
            next = fmin(next, present[i].ended);
            cpus += present[i].cpus;
            present[staying++] = present[i];
        }
        count = staying;
        for (size_t i = 0; i < count; i++)
            charge(present[i].owner, (next - now) * present[i].cpus / cpus, context);
        occupied += count > 0 ? next - now : 0;
        now = next;
    }
    return occupied;
}

int tenancy_divide(struct tenancy *tenancy, const char *name, double began, double ended,
                   tenancy_charge *charge, void *context, double *occupied)
{
    struct tenant_list *list = strmap_get(&tenancy->by_name, name);

    if (list && !list->present && put_in_order(list) != 0)
        return -1;
    *occupied = list ? sweep(list, began, ended, charge, context) : 0;
    return 0;
}

void tenancy_free(struct tenancy *tenancy)
{
    while (tenancy->lists) {
        struct tenant_list *list = tenancy->lists;

        tenancy->lists = list->next;
        free(list->items);
        free(list->present);
        free(list);
    }
    strmap_free(&tenancy->by_name);
}
