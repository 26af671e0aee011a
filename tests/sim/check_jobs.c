/* check_jobs.c - the rules about jobs, and the few losses that are not warmpool's doing */
#include <math.h>

#include "sim.h"

#define MARK_SECONDS 60.0      /* for a daemon that can see Slurm to take its marks off a job */
#define BACK_OFF_SECONDS 300.0 /* a shortage is felt for this long after it ends */
#define FREE_VM_SECONDS 60.0   /* a waiting job must get VMs that have been free for this long */

static const struct array_facts *facts_of(const struct sim *sim, const struct slurmctld_job *job)
{
    return &sim->scenario.facts[job->request.array];
}

static bool has_vm_under_notice(const struct sim *sim, const struct slurmctld_job *job)
{
    for (size_t i = 0; i < world_agent_count(sim->world); i++) {
        const struct world_agent *agent = world_agent(sim->world, i);
        int name = config_find_name(sim->config, agent->name);
        bool condemned = isfinite(agent->vm->evict_at)
                         || (agent->vm->removed && !sim->vms[agent->vm->serial].removed_by_us);

        for (int share = 0; condemned && share < job->request.nodes; share++) {
            if (job->shares[share].name == name)
                return true;
        }
    }
    return false;
}

static bool has_name_that_lost_vm(const struct sim *sim, const struct slurmctld_job *job)
{
    for (int i = 0; i < job->request.nodes; i++) {
        if (sim->names[job->shares[i].name].lost_vm)
            return true;
    }
    return false;
}

bool job_is_doomed(const struct sim *sim, const struct slurmctld_job *job)
{
    return sim->jobs[job->id].doomed || has_vm_under_notice(sim, job);
}

void check_interruption(struct sim *sim, const struct slurmctld_job *job, const char *how)
{
    if (job_is_doomed(sim, job) || facts_of(sim, job)->ends_running_jobs)
        sim->jobs[job->id].doomed = true;
    else
        sim_fail(sim, RULE_BUSY_VMS, "job %u is running, and %s", job->id, how);
}

void check_job_allocated(struct sim *sim, const struct slurmctld_job *job)
{
    sim->jobs[job->id].doomed = false;
    sim->jobs[job->id].free_vm_seconds = 0;
}

void check_job_launched(struct sim *sim, const struct slurmctld_job *job)
{
    const struct slurmctld *slurm = world_slurm(sim->world);

    if (!job->broken && ++sim->jobs[job->id].runs > 1 && !job->request.requeue)
        sim_fail(sim, RULE_JOBS, "job %u forbids a requeue, and is launched again", job->id);
    for (int i = 0; i < job->request.nodes; i++) {
        size_t name = (size_t)job->shares[i].name;

        if (!slurmctld_name(slurm, name)->slurmd && !sim->names[name].lost_vm)
            sim_fail(sim, RULE_BUSY_VMS, "job %u is launched on %s, whose VM warmpool took away",
                     job->id, sim_name(sim, name));
    }
}

/* Could the daemon not have handed the job back before ResumeTimeout? */
static bool was_blind_at_the_end(const struct sim *sim)
{
    return sim_now(sim) - sim->slurm_blind_at < 0.2 * sim->scenario.options.slurm.resume_timeout;
}

static bool met_real_shortage(const struct sim *sim, const struct slurmctld_job *job)
{
    if (sim->shortage_at > job->allocated_at - BACK_OFF_SECONDS
        || sim->slurm_blind_at > job->allocated_at)
        return true;
    return !facts_of(sim, job)->follows_demand
           && sim->jobs[job->id].free_vm_seconds < FREE_VM_SECONDS;
}

/* For a job that never launched, and is not going back to the queue. */
static bool is_loss_excused(const struct sim *sim, const struct slurmctld_job *job,
                            enum job_cause cause)
{
    if (job->phase == PHASE_QUEUED)
        return false;
    /* Slurm's own verdicts come when the daemon was not there to forestall them. */
    if (!sim->acting && cause == CAUSE_RESUME_TIMEOUT && was_blind_at_the_end(sim))
        return true;
    if (!sim->acting && cause == CAUSE_NOT_RESPONDING && has_name_that_lost_vm(sim, job))
        return sim_now(sim) - fmax(sim->slurm_blind_at, sim->cloud_blind_at)
               < sim->scenario.options.slurm.slurmd_timeout;
    if (job->request.batch) /* It can always be handed back. */
        return false;
    if (has_name_that_lost_vm(sim, job) || has_vm_under_notice(sim, job))
        return true;
    return (cause == CAUSE_RESUME_TIMEOUT || cause == CAUSE_CANCELLED)
           && met_real_shortage(sim, job);
}

void check_job_ending(struct sim *sim, const struct slurmctld_job *job, enum job_cause cause,
                      bool requeued)
{
    if (cause == CAUSE_FINISHED || (sim->user_acting && cause == CAUSE_CANCELLED))
        return;
    sim->outcome.excused += !requeued;
    if (sim->user_acting)
        return;
    /* A broken job was judged when its slurmd went. */
    if (job->phase == PHASE_STARTED && !job->broken)
        check_interruption(sim, job, job_cause_name(cause));
    /* It was launched with a Requeue=1 that no daemon has been there to undo. */
    if (requeued && !sim->acting && job->phase == PHASE_STARTED
        && sim->slurm_blind_at > job->launched_at)
        sim->jobs[job->id].runs = 0;
    if (requeued)
        return;
    if (job->phase != PHASE_STARTED && !is_loss_excused(sim, job, cause))
        sim_fail(sim, RULE_JOBS, "job %u is lost before it ran: %s", job->id,
                 job_cause_name(cause));
    if (job->phase == PHASE_STARTED && job->requeue && !facts_of(sim, job)->ends_running_jobs)
        sim_fail(sim, RULE_JOBS, "job %u is lost, though it could be requeued: %s", job->id,
                 job_cause_name(cause));
}

static void count_free_vms(const struct sim *sim, int free_vms[ARRAY_LIMIT])
{
    for (size_t i = 0; i < world_agent_count(sim->world); i++) {
        const struct world_agent *agent = world_agent(sim->world, i);

        free_vms[sim->config->pools[agent->vm->pool].array] +=
            agent->alive && !agent->vm->removed && !sim->vms[agent->vm->serial].sick
            && !slurmctld_job_under(world_slurm(sim->world), agent->slurmd);
    }
}

/* What is measured here takes a minute, so once a second is often enough. */
void check_jobs(struct sim *sim)
{
    const struct slurmctld *slurm = world_slurm(sim->world);
    double now = sim_now(sim);
    double elapsed = now - sim->checked_at;
    int free_vms[ARRAY_LIMIT] = {0};

    if (elapsed < 1)
        return;
    sim->checked_at = now;
    if (slurmctld_unfinished(slurm) == 0)
        return;
    count_free_vms(sim, free_vms);
    for (uint32_t id = 1; id <= slurmctld_job_count(slurm); id++) {
        const struct slurmctld_job *job = slurmctld_job(slurm, id);
        struct job_record *record = &sim->jobs[id];
        bool settled = job->phase == PHASE_QUEUED || (job->phase == PHASE_STARTED && !job->broken);

        if (job->phase == PHASE_WAITING && free_vms[job->request.array] >= job->request.nodes)
            record->free_vm_seconds += elapsed;
        if (!settled)
            record->marked_at = now;
        else if ((job->marks || job->requeue != job->request.requeue)
                 && now - fmax(record->marked_at, sim->slurm_blind_at) > MARK_SECONDS)
            sim_fail(sim, RULE_JOBS, "job %u still has warmpool's marks or its Requeue=1", id);
    }
}
