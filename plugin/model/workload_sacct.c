/* The output of `sacct --parsable2`, with whichever columns its header names. */
#include <math.h>
#include <string.h>

#include "base/text.h"
#include "model/workload_sheet.h"

enum column {
    JOB_ID,
    JOB_ID_RAW,
    USER,
    UID,
    SUBMIT,
    ELIGIBLE,
    START,
    END,
    ELAPSED_RAW,
    ELAPSED,
    ALLOC_NODES,
    NNODES,
    ALLOC_CPUS,
    NCPUS,
    STATE,
    NODE_LIST,
    /* From here on they are users' own text, which sacct prints as it is, delimiters and all. */
    JOB_NAME,
    CONSTRAINTS,
    COMMENT,
    SUBMIT_LINE,
    WORK_DIR,
    COLUMN_COUNT,
};

static const char *const headings[COLUMN_COUNT] = {
    [JOB_ID] = "JobID",
    [JOB_ID_RAW] = "JobIDRaw",
    [USER] = "User",
    [UID] = "UID",
    [SUBMIT] = "Submit",
    [ELIGIBLE] = "Eligible",
    [START] = "Start",
    [END] = "End",
    [ELAPSED_RAW] = "ElapsedRaw",
    [ELAPSED] = "Elapsed",
    [ALLOC_NODES] = "AllocNodes",
    [NNODES] = "NNodes",
    [ALLOC_CPUS] = "AllocCPUS",
    [NCPUS] = "NCPUS",
    [STATE] = "State",
    [NODE_LIST] = "NodeList",
    [JOB_NAME] = "JobName",
    [CONSTRAINTS] = "Constraints",
    [COMMENT] = "Comment",
    [SUBMIT_LINE] = "SubmitLine",
    [WORK_DIR] = "WorkDir",
};

const struct sheet_layout sacct_layout = {
    .headings = headings,
    .column_count = COLUMN_COUNT,
    .stray_quotes = true,
};

struct sacct {
    struct sheet *sheet;
    enum column id;
    enum column user;
    enum column elapsed;
    enum column size;
    /* The row in hand has `surplus` cells too many, which belong to the text at `wide_place`. */
    int surplus;
    int wide_place;
    struct buf scratch;
    struct strmap seen;
};

static const char *cell(const struct sacct *sacct, enum column column)
{
    int place = sacct->sheet->places[column];

    return sheet_cell(sacct->sheet, place > sacct->wide_place ? place + sacct->surplus : place);
}

static enum column either(const struct sheet *sheet, enum column best, enum column other)
{
    return sheet_has(sheet, best) ? best : other;
}

static const char *missing_column(const struct sacct *sacct)
{
    const struct sheet *sheet = sacct->sheet;

    if (!sheet_has(sheet, sacct->id))
        return "JobID";
    if (!sheet_has(sheet, either(sheet, SUBMIT, ELIGIBLE)))
        return "Submit or Eligible";
    if (!sheet_has(sheet, sacct->elapsed) && !(sheet_has(sheet, START) && sheet_has(sheet, END)))
        return "Elapsed, or Start and End";
    return sheet_has(sheet, sacct->size) ? NULL : "NNodes or NCPUS";
}

static int choose_columns(struct sacct *sacct)
{
    const struct sheet *sheet = sacct->sheet;
    struct reading *reading = sheet->reading;
    enum column nodes = either(sheet, ALLOC_NODES, NNODES);
    enum column cpus = either(sheet, ALLOC_CPUS, NCPUS);

    sacct->id = either(sheet, JOB_ID, JOB_ID_RAW);
    sacct->user = either(sheet, USER, UID);
    sacct->elapsed = either(sheet, ELAPSED_RAW, ELAPSED);
    sacct->size = reading->cpus_per_node ? either(sheet, cpus, nodes) : either(sheet, nodes, cpus);
    reading->workload->counts_cpus = sheet_has(sheet, cpus);
    const char *missing = missing_column(sacct);
    if (missing)
        return reading_fail(reading, "the header lacks %s; this gives what is needed: %s", missing,
                            SACCT_COMMAND);
    return 0;
}

static bool is_no_time(const char *text)
{
    return !*text || text_equal(text, "Unknown") || text_equal(text, "None");
}

/* Whether the cells that should hold numbers and times begin as those do. */
static bool figures_line_up(const struct sacct *sacct)
{
    for (enum column column = JOB_ID; column <= NCPUS; column++) {
        const char *text = cell(sacct, column);
        bool is_time = column >= SUBMIT && column <= END;

        if (column == USER || column == UID || !sheet_has(sacct->sheet, column))
            continue;
        if (!(*text >= '0' && *text <= '9') && !(is_time && *text && is_no_time(text)))
            return false;
    }
    return true;
}

static int line_up(struct sacct *sacct)
{
    const struct sheet *sheet = sacct->sheet;

    sacct->surplus = (int)sheet->cell_count - (int)sheet->width;
    sacct->wide_place = (int)sheet->width;
    if (sacct->surplus == 0)
        return 0;
    for (enum column column = JOB_NAME; sacct->surplus > 0 && column < COLUMN_COUNT; column++) {
        sacct->wide_place = sheet->places[column];
        if (sheet_has(sheet, column) && figures_line_up(sacct))
            return 0;
    }
    sacct->wide_place = (int)sheet->width;
    if (sheet_row_width(sheet) == sheet->width)
        return 0;
    return reading_fail(sheet->reading, "the header has %zu fields and the row %zu", sheet->width,
                        sheet->cell_count);
}

/* Borrowed until the scratch buffer is next used. */
static const char *job_name(struct sacct *sacct)
{
    const struct sheet *sheet = sacct->sheet;

    if (sheet->places[JOB_NAME] != sacct->wide_place)
        return cell(sacct, JOB_NAME);
    sacct->scratch.len = 0;
    for (int i = 0; i <= sacct->surplus; i++)
        buf_printf(&sacct->scratch, "%s%s", i ? sheet->delimiter : "",
                   sheet_cell(sheet, sacct->wide_place + i));
    return buf_text(&sacct->scratch);
}

static bool lacks_time(const struct sacct *sacct, enum column column)
{
    return sheet_has(sacct->sheet, column) && is_no_time(cell(sacct, column));
}

static bool never_started(const struct sacct *sacct)
{
    return lacks_time(sacct, START) || strchr(cell(sacct, sacct->id), '[')
           || text_equal(cell(sacct, STATE), "PENDING")
           || text_equal(cell(sacct, NODE_LIST), "None assigned")
           || text_equal(cell(sacct, ALLOC_NODES), "0") || text_equal(cell(sacct, ALLOC_CPUS), "0");
}

static bool is_unfinished(const struct sacct *sacct)
{
    const char *state = cell(sacct, STATE);

    return lacks_time(sacct, END) || text_equal(state, "RUNNING") || text_equal(state, "SUSPENDED");
}

static int read_time(struct sacct *sacct, enum column column, double *seconds)
{
    const char *text = cell(sacct, column);

    if (value_time(sacct->sheet->reading, headings[column], text, seconds) < 0)
        return -1;
    /* sacct counts whole seconds. */
    if (!strchr(text, ':') && *seconds != floor(*seconds))
        return reading_refuse(
            sacct->sheet->reading, headings[column], text,
            "that looks like a spreadsheet's count of days; use sacct's own file");
    return 0;
}

/* A job that is held, or waits for another, asks for no node until it is eligible. */
static int read_submit(struct sacct *sacct, double *submit)
{
    bool eligible = !is_no_time(cell(sacct, ELIGIBLE));

    return read_time(sacct, eligible ? ELIGIBLE : either(sacct->sheet, SUBMIT, ELIGIBLE), submit);
}

static int read_runtime(struct sacct *sacct, double *runtime)
{
    struct reading *reading = sacct->sheet->reading;
    double start;
    double end;

    if (sheet_has(sacct->sheet, sacct->elapsed))
        return value_runtime(reading, headings[sacct->elapsed], cell(sacct, sacct->elapsed),
                             runtime);
    if (read_time(sacct, START, &start) < 0 || read_time(sacct, END, &end) < 0)
        return -1;
    *runtime = end - start;
    if (*runtime < 0)
        return reading_fail(reading, "End is before Start; if the clocks went back, add the "
                                     "ElapsedRaw column");
    if (*runtime > WORKLOAD_RUNTIME_LIMIT_DAYS * SECONDS_PER_DAY)
        return reading_fail(reading, "the job ran for longer than the limit of %d days",
                            WORKLOAD_RUNTIME_LIMIT_DAYS);
    return 0;
}

/* Exports of adjoining periods both list a job that spans their border. The id alone does not
 * tell: a requeued job keeps it, and Slurm uses ids again. Gives 1, 0 or -1. */
static int is_repeat(struct sacct *sacct, const struct workload_job *job)
{
    struct reading *reading = sacct->sheet->reading;

    sacct->scratch.len = 0;
    buf_printf(&sacct->scratch, "%s %lld %lld", cell(sacct, sacct->id), (long long)job->submit,
               (long long)job->runtime);
    if (strmap_get(&sacct->seen, buf_text(&sacct->scratch)))
        return 1;
    char *key = reading_keep(reading, buf_text(&sacct->scratch));
    if (!key || sacct->scratch.failed || strmap_put(&sacct->seen, key, key) < 0)
        return error_no_memory(reading->err);
    return 0;
}

static int skip(struct sacct *sacct, enum workload_skip why)
{
    reading_skip(sacct->sheet->reading, why);
    return 0;
}

static int read_row(struct sacct *sacct)
{
    struct reading *reading = sacct->sheet->reading;
    struct workload_job job = {0};
    enum column size = sacct->size;

    if (line_up(sacct) < 0)
        return -1;
    if (strchr(cell(sacct, sacct->id), '.'))
        return 0; /* a step, such as 12.batch or 12_3.0: its job has a row of its own */
    if (never_started(sacct))
        return skip(sacct, WORKLOAD_SKIP_NEVER_STARTED);
    if (is_unfinished(sacct))
        return skip(sacct, WORKLOAD_SKIP_UNFINISHED);
    if (read_runtime(sacct, &job.runtime) < 0
        || value_count(reading, headings[size], cell(sacct, size), &job.nodes) < 0)
        return -1;
    /* Older versions give a job that was cancelled in the queue that moment as its Start. */
    if (job.nodes == 0 || (job.runtime == 0 && text_starts_with(cell(sacct, STATE), "CANCELLED")))
        return skip(sacct, WORKLOAD_SKIP_NEVER_STARTED);
    if (read_submit(sacct, &job.submit) < 0)
        return -1;
    int repeat = is_repeat(sacct, &job);
    if (repeat != 0)
        return repeat < 0 ? -1 : skip(sacct, WORKLOAD_SKIP_REPEATED);
    if (size == ALLOC_CPUS || size == NCPUS)
        job.nodes = reading_nodes_for_cpus(reading, job.nodes);
    job.name = job_name(sacct);
    job.failed = cell(sacct, STATE)[0] != '\0' && !text_equal(cell(sacct, STATE), "COMPLETED");
    if (sacct->scratch.failed)
        return error_no_memory(reading->err);
    return reading_add_job(reading, job, cell(sacct, sacct->user));
}

int sacct_read(struct sheet *sheet)
{
    struct sacct sacct = {.sheet = sheet};
    int rc = choose_columns(&sacct);

    while (rc == 0 && (rc = sheet_next_row(sheet)) > 0)
        rc = read_row(&sacct);
    buf_free(&sacct.scratch);
    strmap_free(&sacct.seen);
    return rc;
}
