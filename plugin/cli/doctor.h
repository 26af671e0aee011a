/* doctor.h - the parts of `warmpool doctor`. Each adds only what is wrong; doctor.c says when a
 * part has found nothing. */
#ifndef WARMPOOL_CLI_DOCTOR_H
#define WARMPOOL_CLI_DOCTOR_H

#include "cli/findings.h"
#include "cli/slurm_file.h"
#include "config/config.h"
#include "control/report.h"

#define GENERATE_ADVICE "include the output of `warmpool generate slurm`, and restart slurmctld"

struct doctor {
    const struct config *config;
    struct findings *findings;
    bool prints; /* each finding as soon as it is known */
    const char *slurm_path;
    struct slurm_file slurm;
    int slurm_release; /* 2205 for 22.05; 0 if unknown */
};

/* doctor_settings.c */
void doctor_check_settings(struct doctor *doctor);
void doctor_check_hooks(struct doctor *doctor);
void doctor_check_secret_file(struct doctor *doctor);

/* doctor_overrides.c */
void doctor_check_overrides(struct doctor *doctor);
/* doctor_gres.c */
void doctor_check_gres(struct doctor *doctor);

/* doctor_nodes.c */
void doctor_check_nodes(struct doctor *doctor);
void doctor_check_other_nodes(struct doctor *doctor);
/* The first partition that has this name of ours; borrowed, or NULL. */
const char *doctor_partition_of(const struct doctor *doctor, const char *name);

/* doctor_live.c */
int doctor_slurm_release(void);
void doctor_check_slurmctld(struct doctor *doctor);
void doctor_check_munge(struct doctor *doctor);
void doctor_check_daemon(struct doctor *doctor);
/* Overwrites report, even on failure; free it with report_clear. */
int doctor_fetch_report(const struct config *config, struct report *report, struct error *err);

/* doctor_cloud.c; these two also say what went well. */
void doctor_check_cloud(struct doctor *doctor);
/* doctor_boot.c */
void doctor_boot(struct doctor *doctor, const struct array_config *array);

#endif
