/* workload_private.h - what the readers of the three workload formats share */
#ifndef WARMPOOL_MODEL_WORKLOAD_PRIVATE_H
#define WARMPOOL_MODEL_WORKLOAD_PRIVATE_H

#include "base/strmap.h"
#include "model/workload.h"

#define SECONDS_PER_DAY 86400.0
#define SACCT_COMMAND                  \
    "sacct -a -X -P -S now-30days -o " \
    "JobID,JobName,User,Submit,Eligible,End,ElapsedRaw,State,NNodes"

struct reading {
    const char *path;
    const char *at; /* the text not yet read */
    size_t at_line;
    size_t line; /* where the row in hand starts */
    int cpus_per_node;

    bool comma_is_decimal; /* so "1,234" is not in doubt */
    char decimal_mark;     /* the first that was met, or 0 */

    struct workload *workload;
    size_t job_capacity;
    size_t text_capacity;
    struct strmap names;
    struct error *err;
};

/* Every int result below is 0, or -1 with the reason in reading->err. */

/* The message starts with the file and the row's line. */
int reading_fail(struct reading *reading, const char *format, ...) PRINTF_LIKE(2, 3);
/* "COLUMN is 'VALUE': PROBLEM", with the value cut short and made printable. */
int reading_refuse(struct reading *reading, const char *column, const char *value,
                   const char *problem);
/* Move to the start of the next line. */
void reading_pass_line(struct reading *reading);
void reading_skip(struct reading *reading, enum workload_skip why);
/* A copy that the workload owns, or NULL. */
char *reading_keep(struct reading *reading, const char *text);
/* The name is copied; the user and the line are filled in. */
int reading_add_job(struct reading *reading, struct workload_job job, const char *user);
int reading_nodes_for_cpus(struct reading *reading, int cpus);

/* Seconds, or [DAYS-][HOURS:]MINUTES:SECONDS. */
int value_runtime(struct reading *reading, const char *column, const char *text, double *seconds);
/* Seconds, or a date and time as in ISO 8601. */
int value_time(struct reading *reading, const char *column, const char *text, double *seconds);
/* A whole number from 0, perhaps with Slurm's K or M. */
int value_count(struct reading *reading, const char *column, const char *text, int *count);

struct sheet;
struct sheet_layout;

extern const struct sheet_layout csv_layout;
extern const struct sheet_layout sacct_layout;

bool swf_is_row(const char *line);
int swf_read(struct reading *reading);
/* Each starts with the header in hand. */
int csv_read(struct sheet *sheet);
int sacct_read(struct sheet *sheet);

/* Fill in each job's `after` from lists[job], which may be NULL and is cut up in place. ids gives
 * a job's index plus one. */
int after_link(struct reading *reading, const struct strmap *ids, char *const *lists);

#endif
