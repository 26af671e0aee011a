/* hook.h - what the four programs that slurmctld runs have in common */
#ifndef WARMPOOL_HOOKS_HOOK_H
#define WARMPOOL_HOOKS_HOOK_H

#include <stdbool.h>

#include "base/buf.h"
#include "base/log.h"
#include "config/config.h"

enum {
    HOOK_EXIT_USAGE = 2
};

/* Call first: undoes the closed descriptors and blocked signals that slurmctld passes on. */
void hook_start(const char *program);
/* Whether the command line was --help or --version, which has then been answered. */
bool hook_answered_option(int argc, char **argv, const char *help);
/* To standard error and to syslog, because slurmctld discards the first. */
void hook_log(enum log_level level, const char *format, ...) PRINTF_LIKE(2, 3);

/* Append a host list of the names that are ours to one buffer, and of the rest to the other. */
int hook_split_names(const struct config *config, const char *hostlist, struct buf *ours,
                     struct buf *others, struct error *err);
/* Become the site's program, with argv[0] replaced. Returns only on failure, having logged it. */
void hook_exec_site_program(char *program, char **argv);

#endif
