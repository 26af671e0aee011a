/* snapshot.c - the last report, and the ledger that follows from its changes
 *
 * The store remembers the report that the file holds. A save walks the old and the new node map
 * side by side, in the order of their keys, and writes the differences. */
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "store/private.h"
#include "store/rows.h"

enum statement {
    DELETE_NODE,
    END_STRETCH,
    BEGIN_STRETCH,
    PUT_NODE,
    STATEMENTS,
};

#define NODE_KEY "pool = ?1 AND vm = ?2 AND allocated_at = ?3 AND name = ?4"

static const char *const statement_texts[PUT_NODE] = {
    [DELETE_NODE] = "DELETE FROM nodes WHERE " NODE_KEY,
    /* The clock may have been set back between two daemons. */
    [END_STRETCH] = "UPDATE ledger SET ended = max(began, ?5) WHERE ended IS NULL AND " NODE_KEY,
    [BEGIN_STRETCH] = "INSERT INTO ledger (pool, vm, allocated_at, name, began, array, kind, state)"
                      " VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
};

static int compare_keys(const void *left, const void *right)
{
    const struct node_row *a = left;
    const struct node_row *b = right;
    int order = strcmp(a->pool, b->pool);

    if (order == 0)
        order = strcmp(a->vm, b->vm);
    if (order == 0)
        order = (a->allocated_at > b->allocated_at) - (a->allocated_at < b->allocated_at);
    return order != 0 ? order : strcmp(a->name, b->name);
}

/* Of rows with one key the table can hold only one, so only one is kept. */
static void sort_nodes(struct report *report)
{
    size_t last = 0;

    if (report->node_count == 0)
        return;
    qsort(report->nodes, report->node_count, sizeof *report->nodes, compare_keys);
    for (size_t i = 1; i < report->node_count; i++)
        if (compare_keys(&report->nodes[last], &report->nodes[i]) != 0 && ++last != i)
            report->nodes[last] = report->nodes[i];
    report->node_count = last + 1;
}

static int load_report(struct store *store, void *context)
{
    struct report *report = context;
    void *rows = NULL;
    size_t count = 0;

    report_clear(report);
    int code = rows_load(store->db, &report_layout, &rows, &count);
    if (code == SQLITE_OK && count > 0)
        *report = *(struct report *)rows;
    free(rows);
    if (code == SQLITE_OK) {
        code = rows_load(store->db, &array_layout, &rows, &report->array_count);
        report->arrays = rows;
    }
    if (code == SQLITE_OK) {
        code = rows_load(store->db, &pool_layout, &rows, &report->pool_count);
        report->pools = rows;
    }
    if (code == SQLITE_OK) {
        code = rows_load(store->db, &node_layout, &rows, &report->node_count);
        report->nodes = rows;
    }
    return code;
}

int store_load_report(struct store *store, struct report *report, struct error *err)
{
    *report = (struct report){0};
    if (store_transact(store, "read the store", load_report, report, err) == 0)
        return 0;
    report_clear(report);
    return -1;
}

/* For the tables whose key is a row's position. */
static int save_list(sqlite3 *db, const struct row_layout *layout, const void *old,
                     size_t old_count, const void *next, size_t next_count)
{
    sqlite3_stmt *put = NULL;
    char trim[64];
    int code = rows_prepare_put(db, layout, &put);

    for (size_t i = 0; code == SQLITE_OK && i < next_count; i++) {
        const char *row = (const char *)next + i * layout->size;

        if (i >= old_count || !rows_equal(layout, (const char *)old + i * layout->size, row))
            code = rows_put(put, layout, row, (long)i);
    }
    sqlite3_finalize(put);
    if (code != SQLITE_OK || old_count <= next_count)
        return code;
    TEXT_FORMAT(trim, "DELETE FROM %s WHERE position >= ?", layout->name);
    return sql_run_with(db, trim, (double)next_count);
}

/* The statements number their parameters alike, and each takes as many as it needs. */
static int run_for_node(sqlite3_stmt *statement, const struct node_row *node, double time)
{
    char types[] = "ssdsdsss";

    types[sqlite3_bind_parameter_count(statement)] = '\0';
    int code = sql_bind(statement, types, node->pool, node->vm, node->allocated_at, node->name,
                        time, node->array, vm_kind_name(node->kind), node_state_name(node->state));
    return code == SQLITE_OK ? sql_finish(statement) : code;
}

/* old is NULL for a row that has appeared, and next for one that has gone. */
static int save_node(sqlite3_stmt **statements, const struct node_row *old,
                     const struct node_row *next, double time)
{
    int code = SQLITE_OK;

    if (old && !next)
        code = run_for_node(statements[DELETE_NODE], old, time);
    else if (next && (!old || !rows_equal(&node_layout, old, next)))
        code = rows_put(statements[PUT_NODE], &node_layout, next, -1);
    if (old && next && old->state == next->state && old->kind == next->kind
        && text_equal(old->array, next->array))
        return code;
    if (code == SQLITE_OK && old && old->vm[0])
        code = run_for_node(statements[END_STRETCH], old, time);
    if (code == SQLITE_OK && next && next->vm[0])
        code = run_for_node(statements[BEGIN_STRETCH], next, time);
    return code;
}

static int save_nodes(sqlite3 *db, const struct report *old, const struct report *next)
{
    sqlite3_stmt *statements[STATEMENTS] = {0};
    int code = rows_prepare_put(db, &node_layout, &statements[PUT_NODE]);

    for (int i = 0; code == SQLITE_OK && i < PUT_NODE; i++)
        code = sqlite3_prepare_v2(db, statement_texts[i], -1, &statements[i], NULL);
    for (size_t i = 0, j = 0; code == SQLITE_OK && (i < old->node_count || j < next->node_count);) {
        int order = i == old->node_count ? 1 : -1;

        if (i < old->node_count && j < next->node_count)
            order = compare_keys(&old->nodes[i], &next->nodes[j]);
        code = save_node(statements, order <= 0 ? &old->nodes[i++] : NULL,
                         order >= 0 ? &next->nodes[j++] : NULL, next->time);
    }
    for (int i = 0; i < STATEMENTS; i++)
        sqlite3_finalize(statements[i]);
    return code;
}

static int save_report(struct store *store, void *context)
{
    const struct report *next = context;
    const struct report *old = &store->saved;
    int code = SQLITE_OK;

    if (!store->saved_known) {
        code = load_report(store, &store->saved);
        sort_nodes(&store->saved);
    }
    if (code == SQLITE_OK)
        code = save_list(store->db, &report_layout, old, old->time != 0, next, 1);
    if (code == SQLITE_OK)
        code = save_list(store->db, &array_layout, old->arrays, old->array_count, next->arrays,
                         next->array_count);
    if (code == SQLITE_OK)
        code = save_list(store->db, &pool_layout, old->pools, old->pool_count, next->pools,
                         next->pool_count);
    if (code == SQLITE_OK)
        code = save_nodes(store->db, old, next);
    if (code == SQLITE_OK)
        code = sql_run_with(store->db, "DELETE FROM ledger WHERE ended < ?",
                            next->time - (double)STORE_LEDGER_DAYS * SECONDS_PER_DAY);
    return code;
}

static void *copy_rows(const void *rows, size_t count, size_t size)
{
    void *copy = reallocarray(NULL, count + 1, size);

    if (copy && count > 0)
        memcpy(copy, rows, count * size);
    return copy;
}

int store_save_report(struct store *store, const struct report *report, struct error *err)
{
    struct report copy = *report;

    copy.arrays = copy_rows(report->arrays, report->array_count, sizeof *copy.arrays);
    copy.pools = copy_rows(report->pools, report->pool_count, sizeof *copy.pools);
    copy.nodes = copy_rows(report->nodes, report->node_count, sizeof *copy.nodes);
    if (!copy.arrays || !copy.pools || !copy.nodes) {
        report_clear(&copy);
        return error_no_memory(err);
    }
    sort_nodes(&copy);
    if (store_transact(store, "save the node map in", save_report, &copy, err) != 0) {
        report_clear(&copy);
        return -1;
    }
    report_clear(&store->saved);
    store->saved = copy;
    store->saved_known = true;
    return 0;
}
