/* The other half is scripts/warmpool-start-task, which lives in VM images and so is upgraded
 * late: a setting may be added, but none may change its meaning. */
#include "config/start_task.h"

#include <stdlib.h>
#include <string.h>

#include "base/grow.h"
#include "base/text.h"

enum {
    WORD_SIZE = 48,
};

/* A NULL value is left out. */
static int put(struct start_task *task, const char *name, const char *value)
{
    if (!value)
        return 0;
    if (GROW(task->settings, task->setting_capacity, task->setting_count + 1) < 0)
        return -1;
    struct start_task_setting *setting = &task->settings[task->setting_count++];
    *setting = (struct start_task_setting){strdup(name), strdup(value)};
    return setting->name && setting->value ? 0 : -1;
}

static int put_mounts(struct start_task *task, const struct array_config *array)
{
    char name[WORD_SIZE];
    char point[WORD_SIZE];

    for (size_t i = 0; i < array->mount_count; i++) {
        TEXT_FORMAT(name, "WARMPOOL_MOUNT_%zu_NAME", i + 1);
        TEXT_FORMAT(point, "WARMPOOL_MOUNT_%zu_POINT", i + 1);
        if (put(task, name, array->mounts[i].name) < 0
            || put(task, point, array->mounts[i].mountpoint) < 0)
            return -1;
    }
    return 0;
}

static int put_settings(struct start_task *task, const struct config *config,
                        const struct array_config *array)
{
    const struct node_config *node = &config->node;
    char port[WORD_SIZE];

    TEXT_FORMAT(port, "%d", config->agent_port);
    if (put(task, "WARMPOOL_CONTROLLERS", node->controllers) < 0
        || put(task, "WARMPOOL_AGENT_PORT", port) < 0
        || put(task, "WARMPOOL_DAEMON_USER", node->daemon_user) < 0
        || put(task, "WARMPOOL_MUNGE_KEY_FILE", node->munge_key_file) < 0
        || put(task, "WARMPOOL_METADATA_URL", node->metadata_url) < 0
        || put(task, "WARMPOOL_RESOLVE_NAMES", node->resolve_names ? "true" : NULL) < 0
        || put(task, "WARMPOOL_NODE_SETUP", array->node_setup) < 0)
        return -1;
    return put_mounts(task, array);
}

static int check(const struct config *config, const struct array_config *array, struct error *err)
{
    if (array->vm_problem)
        return error_set(err, "%s", array->vm_problem);
    if (!config->node.controllers)
        return error_set(err,
                         "%s: the VMs need the controller's address; set WarmPool.Controllers "
                         "under [cluster %s]",
                         config->path, config->cluster);
    for (size_t i = 0; i < array->mount_count; i++) {
        const struct mount_config *mount = &array->mounts[i];

        if (!mount->mountpoint || mount->mountpoint[0] != '/')
            return error_set(err,
                             "%s: array %s: cyclecloud.mounts.%s.mountpoint must be an absolute "
                             "path",
                             config->path, array->name, mount->name);
    }
    return 0;
}

int start_task_build(const struct config *config, const struct array_config *array,
                     struct start_task *task, struct error *err)
{
    *task = (struct start_task){0};
    if (check(config, array, err) < 0)
        return -1;
    task->command_line = START_TASK_COMMAND;
    if (put_settings(task, config, array) == 0)
        return 0;
    start_task_clear(task);
    return error_no_memory(err);
}

void start_task_clear(struct start_task *task)
{
    for (size_t i = 0; i < task->setting_count; i++) {
        free(task->settings[i].name);
        free(task->settings[i].value);
    }
    free(task->settings);
    *task = (struct start_task){0};
}
