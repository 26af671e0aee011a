/* jobs.h - what is done to jobs: sending them back to the queue, and getting them off doomed VMs */
#ifndef WARMPOOL_CONTROL_JOBS_H
#define WARMPOOL_CONTROL_JOBS_H

#include "control/state.h"

/* List the jobs that have names, and note on each name what it carries. */
void jobs_observe(struct controller *c);
/* Finish what the marks on jobs ask for, whichever daemon made them. */
void jobs_follow_marks(struct controller *c);
/* Save what can be saved of the jobs whose VMs are lost, under notice or being given up. */
void jobs_rescue(struct controller *c);

/* Whether it can go back to the queue without running twice against its owner's wish. */
bool job_returnable(const struct job_view *job);
void job_return(struct controller *c, const struct job_view *job, const char *why);
/* Whether it needs more nodes than its array's formula would ever grant. */
bool job_too_wide(const struct controller *c, const struct job_view *job);

#endif
