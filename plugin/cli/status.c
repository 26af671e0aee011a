/* status.c - `warmpool status`: the daemon, the arrays, the pools, and what is wrong */
#include <json.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/buf.h"
#include "cli/cli.h"
#include "cli/display.h"
#include "cli/source.h"
#include "wire/report_json.h"

static const struct cli_syntax syntax = {
    .command = "warmpool status",
    .help = "Usage: warmpool status\n"
            "Show whether the daemon runs, each array's demand, targets and VMs, the pools,\n"
            "and every problem. The exit status is 0 if the daemon answers, and 1 if not.\n",
};

/* End the line with a cause, which may bring its own full stop. */
static void add_cause(struct buf *lines, const char *cause)
{
    buf_printf(lines, ": %s%s\n", cause, cause[strlen(cause) - 1] == '.' ? "" : ".");
}

static void describe_array(struct buf *lines, const struct array_row *array)
{
    if (array->formula_error[0]) {
        buf_printf(lines, "The formula of array %s fails, so its last targets stand", array->name);
        add_cause(lines, array->formula_error);
    }
    if (array->problem[0]) {
        buf_printf(lines, "Array %s cannot have the VMs it wants", array->name);
        add_cause(lines, array->problem);
    }
}

static void describe_pool(struct buf *lines, const struct pool_row *pool, double now)
{
    if (pool->problem[0]) {
        buf_printf(lines, "Pool %s has a problem", pool->id);
        add_cause(lines, pool->problem);
    }
    if (pool->leaving <= 0)
        return;
    if (pool->leaving == 1)
        buf_printf(lines, "1 VM has been leaving pool %s", pool->id);
    else
        buf_printf(lines, "%d VMs are leaving pool %s, the slowest", pool->leaving, pool->id);
    buf_printf(lines, " for %s; %s of VM time may have been billed",
               display_span(pool->leaving_since > 0 ? now - pool->leaving_since : 0).text,
               display_span(pool->leaving_seconds).text);
    if (pool->leaving_cost > 0)
        buf_printf(lines, ", at a cost of %.2f", pool->leaving_cost);
    buf_puts(lines, ".\n");
}

static void describe_node(struct buf *lines, const struct node_row *node, double now)
{
    if (node->state != NODE_SILENT && node->state != NODE_SICK)
        return;
    buf_printf(lines, "VM %s", node->vm);
    if (node->name[0])
        buf_printf(lines, " (%s)", node->name);
    buf_printf(lines, " of pool %s has been %s for %s", node->pool, node_state_name(node->state),
               display_span(node->since > 0 ? now - node->since : 0).text);
    if (node->reason[0])
        add_cause(lines, node->reason);
    else
        buf_puts(lines, ".\n");
}

/* One sentence a line, for the caller to free; the report's text holds no line breaks. */
static char *describe_problems(const struct report *report)
{
    struct buf lines = {0};

    if (report->slurm_problem[0]) {
        buf_puts(&lines, "There is trouble with Slurm");
        add_cause(&lines, report->slurm_problem);
    }
    if (report->store_problem[0]) {
        buf_puts(&lines, "There is trouble with the store");
        add_cause(&lines, report->store_problem);
    }
    for (size_t i = 0; i < report->array_count; i++)
        describe_array(&lines, &report->arrays[i]);
    for (size_t i = 0; i < report->pool_count; i++)
        describe_pool(&lines, &report->pools[i], report->time);
    for (size_t i = 0; i < report->node_count; i++)
        describe_node(&lines, &report->nodes[i], report->time);
    return buf_take(&lines);
}

/* Unlike the daemon's own JSON, this has null for what does not apply, and whole seconds. */
static struct json_object *row_to_json(const struct row_layout *layout, const void *row)
{
    struct json_object *object = report_row_to_json(layout, row);
    bool complete = true;

    for (const struct field *field = layout->fields; complete && field->name; field++)
        if (field_is_text(field))
            complete = cli_put_text(object, field->name, field_text(field, row));
        else if (field->type == FIELD_TIME)
            complete = cli_put_time(object, field->name, field_number(field, row));
    return json_keep_if(complete, object);
}

static int print_json(const struct report *report, enum source source, char *problems)
{
    struct json_object *document = row_to_json(&report_layout, report);
    struct json_object *sentences = json_object_new_array();
    bool complete =
        json_put_member(document, "problems", sentences)
        && json_put_member(document, "daemon_running",
                           json_object_new_boolean(source == SOURCE_DAEMON))
        && report_put_list(document, &array_layout, report->arrays, report->array_count,
                           row_to_json)
        && report_put_list(document, &pool_layout, report->pools, report->pool_count, row_to_json);

    for (char *line; complete && (line = strsep(&problems, "\n")) && *line;)
        complete = json_put_element(sentences, json_object_new_string(line));
    return cli_print_json(json_keep_if(complete, document));
}

static void add_kinds(struct table *table, const int counts[VM_KINDS])
{
    table_cell(table, "%d+%d", counts[VM_DEDICATED], counts[VM_SPOT]);
}

static int print_arrays(const struct report *report)
{
    struct table table;

    table_begin(&table,
                (const char *const[]){"ARRAY", ">RUNNING", ">WAITING", ">QUEUED", ">TARGET",
                                      ">CEILING", ">VMS", ">ORDERED", ">STAND-INS", ">HELD", NULL});
    for (size_t i = 0; i < report->array_count; i++) {
        const struct array_row *array = &report->arrays[i];

        table_cell(&table, "%s", array->name);
        table_cell(&table, "%d", array->running);
        table_cell(&table, "%d", array->waiting);
        table_cell(&table, "%d", array->queued);
        add_kinds(&table, array->target);
        table_cell(&table, "%d", array->ceiling);
        add_kinds(&table, array->vms);
        add_kinds(&table, array->ordered);
        table_cell(&table, "%d", array->stand_ins);
        table_cell(&table, "%d/%d", array->held, array->names);
    }
    putchar('\n');
    return table_print(&table);
}

static int print_pools(const struct report *report)
{
    struct table table;

    table_begin(&table, (const char *const[]){"POOL", "ARRAY", "STATE", ">VMS", ">ORDERED",
                                              ">LEAVING", NULL});
    for (size_t i = 0; i < report->pool_count; i++) {
        const struct pool_row *pool = &report->pools[i];

        table_cell(&table, "%s", pool->id);
        table_cell(&table, "%s", pool->array);
        table_cell(&table, "%s", pool->state);
        add_kinds(&table, pool->vms);
        add_kinds(&table, pool->ordered);
        table_cell(&table, "%d", pool->leaving);
    }
    putchar('\n');
    return table_print(&table);
}

static int print_text(const struct config *config, const struct report *report, enum source source,
                      const char *problems)
{
    printf("The daemon of cluster %s is %s.\n", config->cluster,
           source == SOURCE_DAEMON ? "running" : "not running, or does not answer");
    if (source == SOURCE_NONE)
        return EXIT_SUCCESS;
    if (print_arrays(report) != EXIT_SUCCESS || print_pools(report) != EXIT_SUCCESS)
        return EXIT_FAILURE;
    puts("\nVMs are counted as dedicated+Spot.");
    if (*problems)
        printf("\n%s", problems);
    else if (source == SOURCE_DAEMON)
        puts("There are no problems.");
    return EXIT_SUCCESS;
}

int cli_status(struct cli *cli, int argc, char **argv)
{
    struct report report;
    struct error err;
    int status;

    cli_next_option(cli, &syntax, argc, argv);
    if (optind < argc)
        return cli_usage_error(&syntax, "unexpected argument '%s'", argv[optind]);
    struct config *config = config_load(cli->config_path, CONFIG_WITHOUT_FORMULAS, &err);
    if (!config)
        return cli_fail(&err);
    enum source source = source_fetch(config, &report);
    char *problems = describe_problems(&report);
    if (!problems) {
        error_no_memory(&err);
        status = cli_fail(&err);
    } else {
        status = cli->json ? print_json(&report, source, problems)
                           : print_text(config, &report, source, problems);
    }
    free(problems);
    report_clear(&report);
    config_destroy(config);
    return source == SOURCE_DAEMON ? status : EXIT_FAILURE;
}
