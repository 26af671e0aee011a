/* power.h - the three hooks of Slurm's power saving, which differ only in this table */
#ifndef WARMPOOL_HOOKS_POWER_H
#define WARMPOOL_HOOKS_POWER_H

#include <stddef.h>

struct power_hook {
    const char *program;
    const char *verb;           /* for the daemon */
    const char *slurm_setting;  /* in slurm.conf; ours is WarmPool.Site and the same word */
    const char *meaning;        /* what Slurm is saying of the nodes, for --help */
    size_t site_program_offset; /* in struct config */
};

/* Gives the exit status, unless the process has become the site's program. */
int power_hook_run(const struct power_hook *hook, int argc, char **argv);

#endif
