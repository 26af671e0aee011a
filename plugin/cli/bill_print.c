#include "cli/bill_print.h"

#include <json.h>
#include <pwd.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "cli/cli.h"
#include "cli/display.h"
#include "cli/when.h"
#include "wire/report_json.h"

enum {
    HOUR = 3600,
    CELL_LIMIT = 24,
    CELL_SIZE = 72,
    BY_OWNER = BY_JOB | BY_USER,
};

/* A line as JSON and CSV both show it. An empty value is one that is not known. */
struct record {
    struct cell {
        char key[32];
        char value[CELL_SIZE];
        bool is_text;
    } cells[CELL_LIMIT];
    size_t count;
};

static const char *const use_names[USES] = {"busy", "idle", "booting", "leaving"};

/* The last answer is kept, because a look-up may cross the network and jobs come in runs. */
static const char *user_name(uint32_t uid)
{
    static char name[CELL_SIZE];
    static uint32_t named;

    if (name[0] && named == uid)
        return name;
    const struct passwd *entry = getpwuid(uid);
    if (entry)
        TEXT_COPY(name, entry->pw_name);
    else
        TEXT_FORMAT(name, "%u", uid);
    named = uid;
    return name;
}

static struct cell *add_cell(struct record *record, const char *key, const char *suffix)
{
    struct cell *cell = &record->cells[record->count++];

    *cell = (struct cell){0};
    TEXT_FORMAT(cell->key, "%s%s", key, suffix);
    return cell;
}

static void add_text(struct record *record, const char *key, const char *text)
{
    struct cell *cell = add_cell(record, key, "");

    cell->is_text = true;
    TEXT_COPY(cell->value, text);
    display_clean(cell->value);
}

static void add_count(struct record *record, const char *key, long count)
{
    struct cell *cell = add_cell(record, key, "");

    TEXT_FORMAT(cell->value, "%ld", count);
}

static void add_real(struct record *record, const char *key, const char *suffix, double value,
                     bool known)
{
    struct cell *cell = add_cell(record, key, suffix);

    if (known)
        TEXT_FORMAT(cell->value, "%.*f", strstr(cell->key, "seconds") ? 3 : 6, value);
}

static void add_keys(struct record *record, const struct bill_line *line, unsigned grouping)
{
    struct moment_text day = when_text((double)line->day * 24 * HOUR);

    day.text[strcspn(day.text, "T")] = '\0';
    record->count = 0;
    if (grouping & BY_DAY)
        add_text(record, "day", day.text);
    if (grouping & BY_ARRAY)
        add_text(record, "array", line->array);
    if (grouping & BY_KIND)
        add_text(record, "kind", vm_kind_name(line->kind));
    if (grouping & BY_JOB)
        add_count(record, "job", line->job);
    if (grouping & BY_OWNER)
        add_text(record, "user", user_name(line->user));
    if (grouping & BY_JOB)
        add_text(record, "name", line->job_name);
    if (grouping & BY_USER)
        add_count(record, "jobs", line->jobs);
}

static bool has_cost(const struct bill_line *line)
{
    return line->priced_seconds > 0 || line->unpriced_seconds == 0;
}

static void describe(struct record *record, const struct bill_line *line, unsigned grouping)
{
    add_keys(record, line, grouping);
    add_real(record, "vm_hours", "", bill_sum(line->seconds) / HOUR, true);
    add_real(record, "cost", "", bill_sum(line->cost), has_cost(line));
    add_real(record, "billed_seconds", "", bill_sum(line->seconds), true);
    add_real(record, "unpriced_seconds", "", line->unpriced_seconds, true);
    add_real(record, "spot_savings", "", line->spot_savings, line->compared_seconds > 0);
    if (grouping & BY_OWNER)
        return;
    for (enum use use = 0; use < USES; use++)
        add_real(record, use_names[use], "_seconds", line->seconds[use], true);
    for (enum use use = 0; use < USES; use++)
        add_real(record, use_names[use], "_cost", line->cost[use], has_cost(line));
    add_count(record, "boots", line->boots);
    add_count(record, "boots_avoided", line->reuses);
}

static struct json_object *line_to_json(const struct bill_line *line, unsigned grouping)
{
    struct json_object *object = json_object_new_object();
    struct record record;
    bool complete = true;

    describe(&record, line, grouping);
    for (const struct cell *cell = record.cells; complete && cell < record.cells + record.count;
         cell++)
        complete = cell->is_text || !cell->value[0]
                       ? cli_put_text(object, cell->key, cell->value)
                       : json_put_member(object, cell->key,
                                         json_shortest_number(strtod(cell->value, NULL)));
    return json_keep_if(complete, object);
}

int bill_print_json(const struct bill *bill, unsigned grouping)
{
    struct json_object *document = json_object_new_object();
    bool complete = cli_put_time(document, "since", bill->since)
                    && cli_put_time(document, "until", bill->until)
                    && json_put_member(document, "total", line_to_json(&bill->total, 0));
    struct json_object *rows = complete ? json_object_new_array() : NULL;

    complete = complete && json_put_member(document, "rows", rows);
    for (size_t i = 0; complete && i < bill->line_count; i++)
        complete = json_put_element(rows, line_to_json(bill->lines[i], grouping));
    return cli_print_json(json_keep_if(complete, document));
}

/* A spreadsheet runs a cell that looks like a formula, quoted or not; an apostrophe stops it. Some
 * split cells at semicolons, whatever the quotes, so the text after one is guarded too. */
static void print_csv_text(const char *text)
{
    putchar('"');
    for (const char *at = text; *at; at++) {
        char first = at[strspn(at, " \"")];

        if ((at == text || at[-1] == ';') && first && strchr("=+-@", first))
            putchar('\'');
        if (*at == '"')
            putchar('"');
        putchar(*at);
    }
    putchar('"');
}

int bill_print_csv(const struct bill *bill, unsigned grouping)
{
    struct record record;

    describe(&record, &bill->total, grouping);
    for (size_t i = 0; i < record.count; i++)
        printf("%s%c", record.cells[i].key, i + 1 < record.count ? ',' : '\n');
    for (size_t line = 0; line < bill->line_count; line++) {
        describe(&record, bill->lines[line], grouping);
        for (size_t i = 0; i < record.count; i++) {
            if (record.cells[i].is_text)
                print_csv_text(record.cells[i].value);
            else
                fputs(record.cells[i].value, stdout);
            putchar(i + 1 < record.count ? ',' : '\n');
        }
    }
    return EXIT_SUCCESS;
}

/* A trial of a few minutes should not come out as a table of zeros. */
static int decimals_for(const struct bill *bill)
{
    return bill_sum(bill->total.seconds) < HOUR ? 4 : 2;
}

static void begin_table(struct table *table, unsigned grouping)
{
    static const struct {
        const char *heading;
        unsigned groupings;
    } columns[] = {
        {"DAY", BY_DAY},         {"ARRAY", BY_ARRAY},
        {"KIND", BY_KIND},       {"JOB", BY_JOB},
        {"USER", BY_OWNER},      {"NAME", BY_JOB},
        {">JOBS", BY_USER},      {">VM-HOURS", ~0U},
        {">BUSY", ~BY_OWNER},    {">IDLE", ~BY_OWNER},
        {">BOOTING", ~BY_OWNER}, {">LEAVING", ~BY_OWNER},
        {">COST", ~0U},          {0},
    };
    const char *headings[CELL_LIMIT] = {0};
    size_t count = 0;

    for (size_t i = 0; columns[i].heading; i++)
        if (columns[i].groupings & grouping)
            headings[count++] = columns[i].heading;
    table_begin(table, headings);
}

static void add_row(struct table *table, const struct bill *bill, const struct bill_line *line,
                    unsigned grouping)
{
    int decimals = decimals_for(bill);
    struct record keys;

    add_keys(&keys, line, grouping);
    for (size_t i = 0; i < keys.count; i++)
        table_cell(table, "%s", line != &bill->total ? keys.cells[i].value : i ? " " : "total");
    table_cell(table, "%.*f", decimals, bill_sum(line->seconds) / HOUR);
    for (enum use use = 0; use < USES && !(grouping & BY_OWNER); use++)
        table_cell(table, "%.*f", decimals, line->seconds[use] / HOUR);
    if (has_cost(line))
        table_cell(table, "%.*f", decimals, bill_sum(line->cost));
    else
        table_cell(table, "-");
}

static void explain_rest(const struct bill *bill)
{
    int decimals = decimals_for(bill);
    double charged = 0;

    for (size_t i = 0; i < bill->line_count; i++)
        charged += bill->lines[i]->seconds[USE_BUSY];
    terminal_say("Jobs used %.*f of the %.*f VM-hours billed. The rest belongs to no job.",
                 decimals, charged / HOUR, decimals, bill_sum(bill->total.seconds) / HOUR);
}

static void explain_total(const struct bill *bill)
{
    const struct bill_line *total = &bill->total;
    const double *cost = total->cost;
    int decimals = decimals_for(bill);

    if (total->priced_seconds > 0)
        terminal_say("The cost is %.*f: %.*f busy, %.*f idle, %.*f booting and %.*f leaving.",
                     decimals, bill_sum(cost), decimals, cost[USE_BUSY], decimals, cost[USE_IDLE],
                     decimals, cost[USE_BOOTING], decimals, cost[USE_LEAVING]);
    if (total->compared_seconds > 0)
        terminal_say("Spot saved %.*f against the dedicated price.", decimals, total->spot_savings);
    terminal_say("%ld VM%s booted, and reuse avoided %ld more boot%s.", total->boots,
                 total->boots == 1 ? "" : "s", total->reuses, total->reuses == 1 ? "" : "s");
    if (total->unpriced_seconds > 0)
        terminal_say(
            "%.*f VM-hours had no price. To see money from now on, set WarmPool.PricePerHour "
            "and WarmPool.SpotPricePerHour in each [[nodearray]], and run `warmpool reload`.",
            decimals, total->unpriced_seconds / HOUR);
}

int bill_print_text(const struct bill *bill, unsigned grouping)
{
    struct table table;

    if (bill_sum(bill->total.seconds) == 0) {
        terminal_say("No VM time is on record for this period.");
        return EXIT_SUCCESS;
    }
    terminal_say("From %s to %s:", when_text(bill->since).text, when_text(bill->until).text);
    putchar('\n');
    begin_table(&table, grouping);
    for (size_t i = 0; i < bill->line_count; i++)
        add_row(&table, bill, bill->lines[i], grouping);
    if (bill->line_count > 1 && !(grouping & BY_OWNER))
        add_row(&table, bill, &bill->total, grouping);
    table_fit(&table, "NAME", (const char *const[]){"LEAVING", "BOOTING", "IDLE", "BUSY", NULL});
    int status = table_print(&table);
    putchar('\n');
    if (grouping & BY_OWNER)
        explain_rest(bill);
    explain_total(bill);
    return status;
}
