/* sim.h - what the files of the fault simulation share. Every record here is of the models' truth,
 * or of what the controller was told; none is of what the controller believes. */
#ifndef WARMPOOL_SIM_SIM_H
#define WARMPOOL_SIM_SIM_H

#include "run.h"
#include "scenario.h"

#define ADMIN_REASON "bad GPU"

enum {
    VM_LIMIT = 400, /* ordered in one run; more is a purchase loop */
};

struct job_record {
    int runs;               /* launches that reached all of its names */
    bool doomed;            /* something outside warmpool has ended this run, or is about to */
    double marked_at;       /* when warmpool last set a mark on it */
    double free_vm_seconds; /* of its present wait, with enough free VMs to serve it */
};

struct name_record {
    bool lost_vm;    /* its VM died through no act of warmpool's, and it has had none since */
    uint64_t traced; /* a hash of its last line in the trace */
};

struct vm_record {
    bool removed_by_us;
    bool sick;
    bool was_removed; /* before the change that is reaching Batch */
    uint64_t traced;
    uint64_t traced_row;
};

struct pool_record {
    bool read;   /* by the present daemon */
    bool steady; /* in the last reading that the controller was given */
    int listed[VM_KINDS];
};

/* A change that is about to reach Batch. */
struct pool_before {
    int spot_target;
    bool busy_spot;
    bool ours;
};

struct sim {
    const struct run_options *options;
    struct scenario scenario;
    struct config *config;
    struct world *world;
    struct rng rng;
    struct outcome outcome;
    long events;

    int lasting[HAPPEN_KINDS]; /* faults of each kind now in force */
    bool ambush;
    struct happening ambusher;
    bool pool_just_changed;
    /* The last moments at which the daemon could not see or act on Slurm, could not see the cloud,
     * and at which the cloud did not deliver; INFINITY while that lasts. */
    double slurm_blind_at;
    double cloud_blind_at;
    double shortage_at;
    double checked_at;

    const struct command *acting; /* the command that is taking effect, or NULL */
    bool user_acting;
    bool late_spot; /* may come unasked */
    struct pool_before before;
    struct job_record jobs[JOB_LIMIT + 1];
    struct name_record names[NAME_LIMIT];
    struct pool_record pools[POOL_LIMIT];
    struct vm_record vms[VM_LIMIT]; /* by serial */
    uint64_t traced_arrays[ARRAY_LIMIT];
};

/* run.c */

/* Only the first failure is kept. */
void sim_fail(struct sim *sim, enum rule rule, const char *format, ...) PRINTF_LIKE(3, 4);
double sim_now(const struct sim *sim);
const char *sim_name(const struct sim *sim, size_t name);
/* The job that is at work on the VM, or NULL. */
const struct slurmctld_job *sim_job_on(const struct sim *sim, const struct batch_vm *vm);
struct vm_record *sim_vm(struct sim *sim, const struct batch_vm *vm);

/* faults.c */

/* False if it cannot happen until slurmctld is back. */
bool faults_apply(struct sim *sim, const struct happening *happening);
/* Note which faults are in force, and spring an ambush. */
void faults_follow(struct sim *sim);
/* The history is over: users give up on jobs that can never run. */
void faults_end(struct sim *sim);

/* check_vms.c: rules 1 to 6 */

void check_plan(struct sim *sim, const struct observation *observation, const struct plan *plan);
void check_acting(struct sim *sim, const struct command *command);
void check_acted(struct sim *sim, const struct command *command);
void check_report(struct sim *sim, const struct report *report);
void check_vm_dying(struct sim *sim, const struct world_agent *agent);
void check_slurmd_stopping(struct sim *sim, const struct world_agent *agent);
void check_slurmd_started(struct sim *sim, const struct world_agent *agent);
void check_vms(struct sim *sim);
bool report_lists(const struct report *report, const struct batch_vm *vm);

/* check_jobs.c: rules 2 and 7 */

void check_job_allocated(struct sim *sim, const struct slurmctld_job *job);
void check_job_launched(struct sim *sim, const struct slurmctld_job *job);
void check_job_ending(struct sim *sim, const struct slurmctld_job *job, enum job_cause cause,
                      bool requeued);
bool job_is_doomed(const struct sim *sim, const struct slurmctld_job *job);
/* Fail unless warmpool is entitled to end the running job. */
void check_interruption(struct sim *sim, const struct slurmctld_job *job, const char *how);
void check_jobs(struct sim *sim);

/* check_rest.c: rule 4 */

/* Whether the cluster is as it should be with no work and no faults; if not, why. */
bool check_at_rest(const struct sim *sim, struct error *why);

/* trace.c; each does nothing without a trace */

void trace(const struct sim *sim, const char *format, ...) PRINTF_LIKE(2, 3);
void trace_setting(const struct sim *sim);
void trace_job(const struct sim *sim, const struct slurmctld_job *job, const char *what);
void trace_plan(const struct sim *sim, const struct plan *plan);
void trace_command(const struct sim *sim, const struct command *command, const char *refusal);
void trace_report(struct sim *sim, const struct report *report);
void trace_changes(struct sim *sim);

#endif
