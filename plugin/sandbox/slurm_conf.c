#include "sandbox/slurm_conf.h"

#include <errno.h>
#include <netdb.h>
#include <pwd.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

#include "base/grow.h"
#include "base/text.h"

enum {
    LEAST_RESUME_TIMEOUT = 300,
    BOOTS_PER_RESUME_TIMEOUT = 4,
    JOB_MEMORY_PER_CPU_MB = 1024,
    FIRST_YEAR_WITHOUT_CGROUPS = 24,
};

static const char fixed_settings[] =
    "ClusterName=" SANDBOX_CLUSTER "\n"
    "AuthType=auth/munge\n"
    "ProctrackType=proctrack/pgid\n"
    "TaskPlugin=task/none\n"
    "MpiDefault=none\n"
    "MailProg=/bin/true\n"
    "SlurmctldSyslogDebug=quiet\n"
    "SlurmdSyslogDebug=quiet\n"
    "SelectType=select/cons_tres\n"
    "SelectTypeParameters=CR_CPU_Memory\n"
    "SchedulerParameters=batch_sched_delay=0,sched_interval=1,sched_min_interval=100000\n"
    "SlurmdParameters=config_overrides\n"
    "SlurmctldParameters=power_save_interval=1\n"
    "PrivateData=cloud\n"
    "ReturnToService=2\n"
    "TreeWidth=65533\n"
    "ResumeRate=0\n"
    "SuspendRate=0\n"
    "SuspendTime=300\n"
    "SuspendTimeout=120\n";

struct named_file {
    const char *key;
    const char *file;
};

static const struct named_file own_files[] = {
    {"AuthInfo=socket", MUNGE_SOCKET},      {"StateSaveLocation", "state"},
    {"SlurmdSpoolDir", "spool/%n"},         {"SlurmctldPidFile", "run/slurmctld.pid"},
    {"SlurmdPidFile", "run/slurmd-%n.pid"}, {"SlurmctldLogFile", "log/slurmctld.log"},
    {"SlurmdLogFile", "log/slurmd-%n.log"}, {"PlugStackConfig", "plugstack.conf"},
    {"PrologSlurmctld", "warmpool-prolog"},
};

static const struct named_file hooks[] = {
    {"ResumeProgram", "warmpool-resume"},
    {"SuspendProgram", "warmpool-suspend"},
    {"ResumeFailProgram", "warmpool-resume-fail"},
};

static void add_identity(struct buf *out, const struct sandbox *sandbox)
{
    const struct passwd *user = getpwuid(geteuid());
    char host[HOST_NAME_MAX + 1] = "localhost";
    char name[LOGIN_NAME_MAX];

    gethostname(host, sizeof host - 1);
    host[strcspn(host, ".")] = '\0';
    if (!user || !TEXT_COPY(name, user->pw_name))
        TEXT_FORMAT(name, "%lu", (unsigned long)geteuid());
    buf_printf(out, "SlurmctldHost=%s(%s)\n", host, sandbox->controller);
    buf_printf(out, "SlurmctldPort=%d\n", sandbox->claim.first_port + PORT_SLURMCTLD);
    buf_printf(out, "SlurmUser=%s\nSlurmdUser=%s\n", name, name);
}

/* Where the only address is 127.0.0.1, as in an offline container, the C library refuses Slurm's
 * IPv4-only requests even for a numeric address. It accepts a request for either family. */
static bool needs_both_families(void)
{
    struct addrinfo hints = {.ai_family = AF_INET, .ai_flags = AI_ADDRCONFIG | AI_NUMERICHOST};
    struct addrinfo *found;

    if (getaddrinfo(SANDBOX_LOOPBACK, NULL, &hints, &found) != 0)
        return true;
    freeaddrinfo(found);
    return false;
}

static void add_nodes(struct buf *out, const struct sandbox *sandbox)
{
    const struct hostlist_names *names = &sandbox->config->names;
    long cpus = sandbox->options.node_cpus;
    int port = sandbox->claim.first_port + PORT_FIRST_NODE;

    buf_printf(out, "NodeName=DEFAULT CPUs=%ld RealMemory=%ld\n", cpus, cpus * MEMORY_PER_CPU_MB);
    for (long i = 1; i <= sandbox->options.on_premises; i++)
        buf_printf(out, "NodeName=onprem-%ld NodeAddr=%s Port=%d\n", i, sandbox->controller,
                   port++);
    for (size_t i = 0; i < names->count; i++)
        buf_printf(out, "NodeName=%s NodeAddr=%s Port=%d State=CLOUD\n", names->names[i],
                   sandbox->config->placeholder_address,
                   sandbox->options.netns ? port : port + (int)i);
    buf_puts(out, "PartitionName=" SANDBOX_ARRAY " Default=YES Nodes=");
    hostlist_compress(out, (const char *const *)names->names, names->count);
    buf_puts(out, names->count ? "\n" : "\"\"\n");
    if (sandbox->options.on_premises > 0)
        buf_printf(out, "PartitionName=onprem Nodes=onprem-[1-%ld]\nSuspendExcParts=onprem\n",
                   sandbox->options.on_premises);
}

static void add_defaults(struct buf *out, const struct sandbox *sandbox)
{
    int resume_timeout = (int)(BOOTS_PER_RESUME_TIMEOUT * sandbox->options.boot_seconds);

    add_identity(out, sandbox);
    buf_puts(out, fixed_settings);
    if (needs_both_families())
        buf_puts(out, "CommunicationParameters=EnableIPv6\n");
    buf_printf(out, "ResumeTimeout=%d\n",
               resume_timeout > LEAST_RESUME_TIMEOUT ? resume_timeout : LEAST_RESUME_TIMEOUT);
    buf_printf(out, "DefMemPerCPU=%d\n", JOB_MEMORY_PER_CPU_MB);
    for (size_t i = 0; i < COUNT_OF(own_files); i++)
        buf_printf(out, "%s=%s/%s\n", own_files[i].key, sandbox->dir.text, own_files[i].file);
    for (size_t i = 0; i < COUNT_OF(hooks); i++)
        buf_printf(out, "%s=%s/sbin/%s\n", hooks[i].key, sandbox->dir.text, hooks[i].file);
    add_nodes(out, sandbox);
}

/* A node's or a partition's line is known by its name as well. */
static size_t key_length(const char *line)
{
    size_t length = strcspn(line, "=") + 1;

    if (strncasecmp(line, "NodeName=", length) == 0
        || strncasecmp(line, "PartitionName=", length) == 0)
        return strcspn(line, " \t");
    return length;
}

/* An override takes the place of the default, since the order of nodes and DEFAULT lines matters.
 */
static void merge(struct buf *out, char *defaults, const struct settings *lines)
{
    bool used[REPEAT_LIMIT] = {false};

    while (defaults && *defaults) {
        const char *line = strsep(&defaults, "\n");
        size_t length = key_length(line);

        for (size_t i = 0; i < lines->count; i++) {
            if (key_length(lines->items[i]) == length
                && strncasecmp(lines->items[i], line, length) == 0) {
                line = lines->items[i];
                used[i] = true;
            }
        }
        buf_printf(out, "%s\n", line);
    }
    for (size_t i = 0; i < lines->count; i++)
        if (!used[i])
            buf_printf(out, "%s\n", lines->items[i]);
}

static int write_file(const struct sandbox *sandbox, const char *file, const char *text,
                      struct error *err)
{
    struct path path = path_join(sandbox->dir.text, file);

    return files_replace(path.text, text, 0644, err);
}

/* Slurm's files have no way to quote every path that warmpool could be installed under. */
static int make_link(const struct sandbox *sandbox, const char *name, const char *target,
                     struct error *err)
{
    struct path path = path_join(sandbox->dir.text, name);

    if (symlink(target, path.text) < 0)
        return error_set(err, "cannot create %s: %s", path.text, strerror(errno));
    return 0;
}

static int write_plugstack(const struct sandbox *sandbox, struct error *err)
{
    struct path line = {""};

    if (sandbox->spank_plugin.text[0]) {
        if (make_link(sandbox, "spank_warmpool.so", sandbox->spank_plugin.text, err) < 0)
            return -1;
        TEXT_FORMAT(line.text, "optional %s/spank_warmpool.so\n", sandbox->dir.text);
    }
    return write_file(sandbox, "plugstack.conf", line.text, err);
}

/* slurmd would create its own, but only after logging errors about its absence. */
static int make_spools(const struct sandbox *sandbox, struct error *err)
{
    const struct hostlist_names *names = &sandbox->config->names;
    struct path path;
    int rc = 0;

    for (size_t i = 0; rc == 0 && i < names->count; i++) {
        TEXT_FORMAT(path.text, "%s/spool/%s", sandbox->dir.text, names->names[i]);
        rc = files_make_directory(path.text, 0755, err);
    }
    for (long i = 1; rc == 0 && i <= sandbox->options.on_premises; i++) {
        TEXT_FORMAT(path.text, "%s/spool/onprem-%ld", sandbox->dir.text, i);
        rc = files_make_directory(path.text, 0755, err);
    }
    return rc;
}

int slurm_conf_write(const struct sandbox *sandbox, struct error *err)
{
    struct buf defaults = {0};
    struct buf merged = {0};
    int rc;

    add_defaults(&defaults, sandbox);
    if (!defaults.failed)
        merge(&merged, defaults.data, &sandbox->options.slurm_lines);
    if (defaults.failed || merged.failed)
        rc = error_no_memory(err);
    else
        rc = write_file(sandbox, SLURM_CONF_FILE, buf_text(&merged), err);
    buf_free(&defaults);
    buf_free(&merged);
    if (rc < 0 || make_link(sandbox, "sbin", sandbox->sbin.text, err) < 0
        || make_link(sandbox, "warmpool-prolog", "sbin/warmpool-prolog", err) < 0
        || make_spools(sandbox, err) < 0 || write_plugstack(sandbox, err) < 0)
        return -1;
    /* The v2 plugin would need root and systemd. The v1 plugin does nothing until it is used. */
    return write_file(sandbox, "cgroup.conf",
                      sandbox->slurm_year < FIRST_YEAR_WITHOUT_CGROUPS ? "CgroupPlugin=cgroup/v1\n"
                                                                       : "CgroupPlugin=disabled\n",
                      err);
}
