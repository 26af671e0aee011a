#include "control/jobs.h"

#include <math.h>
#include <signal.h>

#include "base/grow.h"
#include "base/text.h"
#include "control/emit.h"
#include "control/targets.h"

/* Seconds before an eviction. A job that asked for a signal is left to checkpoint for as long
 * as is safe; one that cannot be requeued is given time to report its failure. */
static const double checkpoint_ends = 5;
static const double termination_lead = 10;
/* Longer than any notice. */
static const double signal_memory = 900;

/* What threatens a job, over all of its names. */
struct threat {
    bool lost;
    bool forced;
    const struct array *evacuating;
    double evict_at;
    int signal;
};

bool job_too_wide(const struct controller *c, const struct job_view *job)
{
    const struct array *array = &c->arrays[job->array];
    int nodes = job->nodes;

    if (job->phase == PHASE_WAITING) {
        nodes = 0;
        for (size_t i = 0; i < job->names.count; i++)
            nodes += c->names[job->names.items[i]].array == array;
    }
    return nodes + job->other_nodes > targets_widest_job(array);
}

static void place(struct controller *c, const struct job_view *job)
{
    bool waiting = job->phase == PHASE_WAITING;
    bool fits = waiting && !job_too_wide(c, job);

    for (size_t i = 0; i < job->names.count; i++) {
        struct name *name = &c->names[job->names.items[i]];
        struct name_step *step = &name->step;

        if (waiting && (!step->job_waiting || job->started < step->first_start))
            step->first_start = job->started;
        step->job_waiting |= waiting;
        step->job_started |= !waiting;
        step->job_suspended |= job->suspended;
        step->job_exposed |= !waiting && (job->marks & MARK_NO_REQUEUE);
        step->job_fits |= fits;
        step->used_cpus += job->exclusive ? name->view->cpus : job->cpus;
        step->used_memory_mb += job->memory_mb;
        step->last_end = fmax(step->last_end, job->ends);
    }
}

void jobs_observe(struct controller *c)
{
    c->placed_count = 0;
    for (size_t i = 0; i < c->slurm->jobs.count; i++) {
        const struct job_view *job = &c->slurm->jobs.items[i];

        if (job->phase != PHASE_WAITING && job->phase != PHASE_STARTED)
            continue;
        if (GROW(c->placed, c->placed_capacity, c->placed_count + 1) < 0) {
            c->out_of_memory = true;
            return;
        }
        c->placed[c->placed_count++] = job;
        place(c, job);
    }
}

bool job_returnable(const struct job_view *job)
{
    bool own_setting = job->requeue && !(job->marks & MARK_NO_REQUEUE);

    return job->batch && (own_setting || job->phase == PHASE_WAITING);
}

static void mark_part(struct controller *c, const struct job_view *job, const char *why)
{
    emit_for_job(c, COMMAND_JOB_MARK, job, why)->job.marks |=
        MARK_RETURNED | (job->requeue ? 0 : MARK_NO_REQUEUE);
}

/* Slurm requeues a heterogeneous job whole, and only through its first part, which this gives. */
static const struct job_view *mark(struct controller *c, const struct job_view *job,
                                   const char *why)
{
    const struct job_view *leader = job;

    mark_part(c, job, why);
    for (size_t i = 0; job->group != 0 && i < c->placed_count; i++) {
        const struct job_view *part = c->placed[i];

        if (part == job || part->group != job->group || !job_returnable(part))
            continue;
        mark_part(c, part, why);
        if (part->id == job->group)
            leader = part;
    }
    return leader;
}

void job_return(struct controller *c, const struct job_view *job, const char *why)
{
    emit_for_job(c, COMMAND_JOB_REQUEUE, mark(c, job, why), why);
}

static void collect_marked(struct controller *c, struct id_set *marked)
{
    for (size_t i = 0; i < c->command_count; i++)
        if (c->commands[i].kind == COMMAND_JOB_MARK
            && id_set_add(marked, c->commands[i].job.id) < 0)
            c->out_of_memory = true;
    id_set_sort(marked);
}

/* Slurm does not say when a name's ResumeTimeout began. If we did not see that either, it may
 * pass before the job is handed back, and only Requeue=1 then saves a --no-requeue job. */
static bool needs_cover(const struct controller *c, const struct job_view *job)
{
    if (job->phase != PHASE_WAITING || !job->batch
        || (job->requeue && !(job->marks & MARK_NO_REQUEUE)))
        return false;
    for (size_t i = 0; i < job->names.count; i++) {
        const struct name *name = &c->names[job->names.items[i]];

        if (name->age_unknown && name->view->power == NAME_STARTING)
            return true;
    }
    return false;
}

void jobs_follow_marks(struct controller *c)
{
    struct id_set marked = {0}; /* in this step */

    collect_marked(c, &marked);
    for (size_t i = 0; i < c->slurm->jobs.count; i++) {
        const struct job_view *job = &c->slurm->jobs.items[i];
        bool placed = job->phase == PHASE_WAITING || job->phase == PHASE_STARTED;

        if (needs_cover(c, job)) {
            if (!job->requeue && !id_set_has(&marked, job->id))
                mark(c, job, "its ResumeTimeout may pass at any moment");
            continue;
        }
        if (job->marks == 0 || (!placed && job->phase > PHASE_ENDING))
            continue;
        c->hurried = true;
        /* A begin time set while the job is completing would be overwritten. */
        if (job->phase == PHASE_QUEUED && job->deferred)
            emit_for_job(c, COMMAND_JOB_WAKE, job, "it went back through no fault of its own");
        else if (job->phase == PHASE_QUEUED || (placed && !id_set_has(&marked, job->id)))
            emit_for_job(c, COMMAND_JOB_UNMARK, job, "its own settings apply again");
    }
    id_set_free(&marked);
}

static void signal_once(struct controller *c, const struct job_view *job, int signal)
{
    for (size_t i = 0; i < c->signal_count; i++) {
        const struct signal_sent *sent = &c->signals[i];

        if (sent->job == job->id && sent->restarts == job->restarts && sent->signal == signal)
            return;
    }
    if (GROW(c->signals, c->signal_capacity, c->signal_count + 1) < 0) {
        c->out_of_memory = true;
        return;
    }
    c->signals[c->signal_count++] = (struct signal_sent){job->id, job->restarts, signal, c->now};
    emit_for_job(c, COMMAND_JOB_SIGNAL, job, "its VM is about to be evicted")->job.signal = signal;
}

static void forget_old_signals(struct controller *c)
{
    size_t kept = 0;

    for (size_t i = 0; i < c->signal_count; i++)
        if (c->now < c->signals[i].at + signal_memory)
            c->signals[kept++] = c->signals[i];
    c->signal_count = kept;
}

static struct threat assess(const struct controller *c, const struct job_view *job)
{
    struct threat threat = {.evict_at = INFINITY};

    for (size_t i = 0; i < job->names.count; i++) {
        const struct name *name = &c->names[job->names.items[i]];

        threat.lost |= name->step.failing;
        threat.forced |= name->vm && name->vm->forced && name->view->power == NAME_ON;
        if (name->step.evacuate)
            threat.evacuating = name->array;
        /* A name that is still powering up just takes another VM. */
        if (!name->vm || name->vm->agent.evict_at == 0 || name->view->power != NAME_ON)
            continue;
        const struct agent *agent = &name->vm->agent;
        threat.evict_at = fmin(threat.evict_at, agent->evict_at);
        for (size_t j = 0; j < agent->report.signal_count; j++)
            if (agent->report.signals[j].job == job->id)
                threat.signal = agent->report.signals[j].signal;
    }
    return threat;
}

static void face_eviction(struct controller *c, const struct job_view *job,
                          const struct threat *threat)
{
    double left = threat->evict_at - c->now;

    c->hurried = true;
    if (threat->signal != 0) {
        /* The listing may not show it started yet, and a signal for a waiting job is skipped. */
        if (job->phase == PHASE_STARTED)
            signal_once(c, job, threat->signal);
        if (left > checkpoint_ends)
            return;
    }
    if (job_returnable(job))
        job_return(c, job, "its VM is about to be evicted");
    else if (left <= termination_lead && job->phase == PHASE_STARTED)
        signal_once(c, job, SIGTERM);
}

static void evacuate(struct controller *c, const struct job_view *job, const struct array *array)
{
    /* A job that only waits beside the running ones has nothing to terminate. */
    if (array->targets.deallocation == DEALLOCATE_TERMINATE && job->phase == PHASE_STARTED)
        emit_for_job(c, COMMAND_JOB_CANCEL, job, "the formula shrank the array and says terminate");
    else if (job_returnable(job))
        job_return(c, job, "the formula shrank the array and wants its VM at once");
}

static void eject(struct controller *c, const struct job_view *job)
{
    static const char why[] = "an administrator has released its VM";

    if (job_returnable(job))
        job_return(c, job, why);
    else
        emit_for_job(c, COMMAND_JOB_CANCEL, job, why);
}

void jobs_rescue(struct controller *c)
{
    forget_old_signals(c);
    for (size_t i = 0; i < c->placed_count; i++) {
        const struct job_view *job = c->placed[i];
        struct threat threat = assess(c, job);

        /* Setting the name down is what requeues the job. */
        if (threat.lost && job_returnable(job))
            mark(c, job, "its VM was lost");
        else if (threat.forced)
            eject(c, job);
        else if (isfinite(threat.evict_at))
            face_eviction(c, job, &threat);
        else if (threat.evacuating)
            evacuate(c, job, threat.evacuating);
    }
}
