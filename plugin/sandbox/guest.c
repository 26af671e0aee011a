#include "sandbox/guest.h"

#include <errno.h>
#include <json.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mount.h>
#include <unistd.h>

#include "base/grow.h"
#include "base/text.h"
#include "base/textfile.h"
#include "config/start_task.h"

#define STATUS_FILE "batch/status"
#define STDERR_FILE "batch/stderr.txt"
#define MOUNTS_DIR "batch/mounts"

enum {
    VARIABLE_LIMIT = 128,
    STATUS_LIMIT = 255,
};

struct variables {
    const char *pairs[2 * VARIABLE_LIMIT + 1];
    size_t count;
    bool full;
};

static const char *const directories[] = {"batch", MOUNTS_DIR, "etc",    "etc/munge",
                                          "run",   "var",      "var/log"};

static const char *text_of(json_object *object, const char *key)
{
    json_object *value = json_object_object_get(object, key);

    return json_object_is_type(value, json_type_string) ? json_object_get_string(value) : NULL;
}

/* NULL past the end, and for what is no list. */
static json_object *item_of(json_object *object, const char *key, size_t index)
{
    json_object *list = json_object_object_get(object, key);

    return json_object_is_type(list, json_type_array) ? json_object_array_get_idx(list, index)
                                                      : NULL;
}

static json_object *setting_at(const struct guest *guest, size_t index)
{
    return item_of(json_object_object_get(guest->pool, "startTask"), "environmentSettings", index);
}

static bool has_setting(const struct guest *guest, const char *name)
{
    json_object *setting;

    for (size_t i = 0; (setting = setting_at(guest, i)); i++)
        if (text_of(setting, "name") && text_equal(text_of(setting, "name"), name))
            return true;
    return false;
}

bool guest_has_start_task(json_object *pool)
{
    const char *command = text_of(json_object_object_get(pool, "startTask"), "commandLine");

    return command && text_equal(command, START_TASK_COMMAND);
}

/* Every VM sees the same directory under a share's name, whatever its source. */
static int mount_share(const struct guest *guest, json_object *mount, struct error *err)
{
    struct json_object_iterator kind = json_object_iter_begin(mount);
    const char *name = text_of(json_object_iter_peek_value(&kind), "relativeMountPath");

    if (!name || name[0] == '.' || strchr(name, '/'))
        return 0;
    struct path shares = path_join(guest->sandbox->dir.text, "shares");
    struct path mounts = path_join(guest->root, MOUNTS_DIR);
    struct path share = path_join(shares.text, name);
    struct path link = path_join(mounts.text, name);
    if (files_make_directory(share.text, 0755, err) < 0)
        return -1;
    if (symlink(share.text, link.text) < 0)
        return error_set(err, "cannot create %s: %s", link.text, strerror(errno));
    return 0;
}

static int lay_out(const struct guest *guest, struct error *err)
{
    struct path own_key = path_join(guest->sandbox->dir.text, MUNGE_KEY_FILE);
    struct path key = path_join(guest->root, "etc/munge/munge.key");
    struct path hosts = path_join(guest->root, "etc/hosts");
    char lines[256];
    json_object *mount;

    for (size_t i = 0; i < COUNT_OF(directories); i++) {
        struct path path = path_join(guest->root, directories[i]);

        if (files_make_directory(path.text, 0755, err) < 0)
            return -1;
    }
    for (size_t i = 0; (mount = item_of(guest->pool, "mountConfiguration", i)); i++)
        if (json_object_is_type(mount, json_type_object) && json_object_object_length(mount) == 1
            && mount_share(guest, mount, err) < 0)
            return -1;
    if (!has_setting(guest, "WARMPOOL_MUNGE_KEY_FILE") && link(own_key.text, key.text) < 0)
        return error_set(err, "cannot create %s: %s", key.text, strerror(errno));
    TEXT_FORMAT(lines, "127.0.0.1 localhost %s\n", guest->host_name);
    return files_replace(hosts.text, lines, 0644, err);
}

/* The root goes with the VM, and the sandbox's logs stay. */
static int share_log(const struct guest *guest, const char *name, struct error *err)
{
    struct path logs = path_join(guest->sandbox->dir.text, "log");
    struct path log = path_join(logs.text, name);
    struct path link = path_join(guest->root, "var/log/warmpool-agent.log");

    if (symlink(log.text, link.text) < 0)
        return error_set(err, "cannot create %s: %s", link.text, strerror(errno));
    return 0;
}

static bool bind_path(const char *from, const char *to)
{
    return mount(from, to, NULL, MS_BIND, NULL) == 0;
}

/* slurmd fetches its configuration through MUNGE's usual socket and leaves a link in /run, so only
 * a VM with a /run of its own can do without SLURM_CONF. Binding the hosts file to itself makes
 * the agent write it in place, and so keeps it the same file as /etc/hosts. */
static int isolate(const void *context, struct error *err)
{
    const struct guest *guest = context;
    struct path run = path_join(guest->root, "run");
    struct path hosts = path_join(guest->root, "etc/hosts");

    if (unshare(CLONE_NEWNS | CLONE_NEWUTS) < 0
        || mount(NULL, "/", NULL, MS_REC | MS_PRIVATE, NULL) < 0
        || sethostname(guest->host_name, strlen(guest->host_name)) < 0
        || !bind_path(hosts.text, hosts.text) || !bind_path(hosts.text, "/etc/hosts")
        || !bind_path(run.text, "/run"))
        return error_set(err, "cannot give the VM its own files: %s", strerror(errno));
    unsetenv("SLURM_CONF");
    return 0;
}

static void add(struct variables *variables, const char *name, const char *value)
{
    variables->full |= variables->count == VARIABLE_LIMIT;
    if (variables->full || !name || !value)
        return;
    variables->pairs[2 * variables->count] = name;
    variables->pairs[2 * variables->count++ + 1] = value;
}

pid_t guest_start(const struct guest *guest, const struct service *service, struct error *err)
{
    struct path mounts = path_join(guest->root, MOUNTS_DIR);
    struct path errors = path_join(guest->root, STDERR_FILE);
    struct path status = path_join(guest->root, STATUS_FILE);
    struct path agent_pid = path_join(guest->root, GUEST_AGENT_DIR "/agent.pid");
    const char *script = "exec " START_TASK_COMMAND " 2>\"$0\"";
    const char *argv[] = {"/bin/sh", "-c", script, errors.text, NULL};
    struct variables variables = {0};
    struct service task = *service;
    json_object *setting;

    for (size_t i = 0; (setting = setting_at(guest, i)); i++)
        add(&variables, text_of(setting, "name"), text_of(setting, "value"));
    for (const char *const *pair = service->variables; *pair; pair += 2)
        add(&variables, pair[0], pair[1]);
    if (has_setting(guest, "WARMPOOL_METADATA_URL"))
        add(&variables, "WARMPOOL_METADATA_URL", guest->metadata_url);
    add(&variables, "AZ_BATCH_NODE_MOUNTS_DIR", mounts.text);
    add(&variables, "WARMPOOL_AGENT_OPTIONS", guest->agent_options);
    add(&variables, "WARMPOOL_ROOT", guest->root);
    if (variables.full)
        return error_set(err, "the start task has too many environment settings");
    if (lay_out(guest, err) < 0 || share_log(guest, service->log, err) < 0)
        return -1;
    task.argv = argv;
    task.variables = variables.pairs;
    task.status_file = status.text;
    task.pid_file = agent_pid.text;
    task.prepare = guest->sandbox->options.netns ? isolate : NULL;
    task.context = guest;
    return supervisor_start(guest->sandbox->dir.text, &task, err);
}

void guest_look(const char *root, struct emulator_start_task *task)
{
    struct path path = path_join(root, STATUS_FILE);
    char *text = textfile_read(path.text, STATUS_LIMIT, NULL);
    long status = 0;

    task->ended = text && text_to_long(text, 0, STATUS_LIMIT, &status);
    task->exit_code = (int)status;
    TEXT_FORMAT(task->stderr_path, "%s/" STDERR_FILE, root);
    free(text);
}
