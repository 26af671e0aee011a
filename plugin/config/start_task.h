/* start_task.h - what a pool tells its VMs: the command line and environment of the start task.
 * Anyone who can read the pool can read these, so they hold no secret. */
#ifndef WARMPOOL_CONFIG_START_TASK_H
#define WARMPOOL_CONFIG_START_TASK_H

#include "config/config.h"

#define START_TASK_PROGRAM "warmpool-start-task"
/* The same for every pool, so nothing that a user wrote is ever parsed by a shell. Batch must run
 * it as root (elevationLevel admin) and wait for its success. */
#define START_TASK_COMMAND \
    "/bin/sh -c 'PATH=$PATH:/usr/local/sbin:/usr/sbin; exec " START_TASK_PROGRAM "'"

struct start_task_setting {
    char *name;
    char *value; /* never empty */
};

struct start_task {
    const char *command_line; /* static */
    struct start_task_setting *settings;
    size_t setting_count;
    size_t setting_capacity;
};

/* The task expects each of the array's mounts at $AZ_BATCH_NODE_MOUNTS_DIR/NAME. Fails, leaving
 * task empty, if the configuration lacks something that a VM needs. */
int start_task_build(const struct config *config, const struct array_config *array,
                     struct start_task *task, struct error *err);
void start_task_clear(struct start_task *task);

#endif
