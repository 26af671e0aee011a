/* warmpool-agent - joins the uplink, slurmd and the eviction watch */
#include <event2/event.h>
#include <pwd.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "agent/eviction.h"
#include "agent/job_files.h"
#include "agent/machine.h"
#include "agent/options.h"
#include "agent/slurmd.h"
#include "base/clock.h"
#include "base/grow.h"
#include "base/log.h"
#include "base/text.h"

#define DEFAULT_DAEMON_USER "slurm"

enum {
    STOP_SECONDS = 5,
    RESTART_SECONDS = 1,
};

struct agent {
    struct agent_options options;
    struct event_base *base;
    struct agent_seal *seal;
    struct slurmd *slurmd;
    struct uplink *uplink;
    struct eviction_watch *eviction;
    struct agent_report report;
    struct evict_signal signals[EVICT_SIGNAL_LIMIT];
    struct cpu_meter meter;
    double evicted_at;
};

static const struct agent_report *current_report(void *context)
{
    struct agent *agent = context;
    const struct record *record = slurmd_record(agent->slurmd);
    double left = agent->evicted_at - clock_steady();

    TEXT_COPY(agent->report.name, record->name);
    agent->report.start = record->start;
    agent->report.cpu_use = cpu_meter_read(&agent->meter, "/proc/stat");
    agent->report.evicted_in = left > 0 ? left : 0;
    return &agent->report;
}

static void on_order(const struct agent_order *order, void *context)
{
    struct agent *agent = context;

    slurmd_obey(agent->slurmd, order);
}

static void on_slurmd_changed(void *context)
{
    struct agent *agent = context;

    uplink_report_now(agent->uplink);
}

static void on_eviction_reading(const struct eviction_notice *notice, void *context)
{
    struct agent *agent = context;
    struct evict_signal signals[EVICT_SIGNAL_LIMIT];
    size_t count = notice->given ? job_files_read_signals(agent->options.state_dir, signals) : 0;
    double evicted_at = clock_steady() + notice->seconds_left;
    bool brought_forward = notice->given && evicted_at < agent->evicted_at - 1;

    agent->evicted_at = evicted_at;
    if (notice->given == agent->report.evicting && !brought_forward
        && count == agent->report.signal_count
        && memcmp(signals, agent->signals, count * sizeof *signals) == 0)
        return;
    if (notice->given)
        log_warning("this VM will be evicted in %.0f s", notice->seconds_left);
    else
        log_info("the eviction was called off");
    memcpy(agent->signals, signals, count * sizeof *signals);
    agent->report.signal_count = count;
    agent->report.evicting = notice->given;
    uplink_report_now(agent->uplink);
}

static int find_daemon_user(const char *given, uid_t *uid, struct error *err)
{
    const struct passwd *user = getpwnam(given ? given : DEFAULT_DAEMON_USER);
    long number = 0;

    if (!user && given && !text_to_long(given, 0, UINT32_MAX - 1L, &number))
        return error_set(err, "--daemon-user: there is no user \"%s\"", given);
    if (!user && !given)
        log_warning("there is no user " DEFAULT_DAEMON_USER ", so only root's replies are trusted");
    *uid = user ? user->pw_uid : (uid_t)number;
    return 0;
}

static int describe_machine(struct agent *agent, struct error *err)
{
    const struct agent_options *options = &agent->options;
    struct agent_report *report = &agent->report;

    TEXT_COPY(report->pool, options->pool);
    TEXT_COPY(report->vm, options->vm);
    report->cpus = options->cpus ? (int)options->cpus : machine_cpus();
    report->memory_mb = options->memory_mb ? options->memory_mb : machine_memory_mb();
    report->signals = agent->signals;
    return machine_boot_id(options->boot_id_file, report->boot_id, err);
}

static int take_over_slurmd(struct agent *agent, struct error *err)
{
    struct slurmd_options options = {
        .program = agent->options.slurmd,
        .arguments = agent->options.slurmd_arguments,
        .state_dir = agent->options.state_dir,
        .boot_id = agent->report.boot_id,
        .pool = agent->report.pool,
        .vm = agent->report.vm,
        .stop_seconds = STOP_SECONDS,
        .restart_seconds = RESTART_SECONDS,
        .changed = on_slurmd_changed,
        .context = agent,
    };

    agent->slurmd = slurmd_create(agent->base, &options, err);
    return agent->slurmd ? 0 : -1;
}

static int open_uplink(struct agent *agent, struct error *err)
{
    uid_t trusted[2] = {0};
    struct uplink_options options = {
        .controllers = agent->options.controllers,
        .controller_count = agent->options.controller_count,
        .source_address = agent->options.source_address,
        .report = current_report,
        .order = on_order,
        .context = agent,
    };

    if (find_daemon_user(agent->options.daemon_user, &trusted[1], err) < 0)
        return -1;
    agent->seal = agent_seal_create(agent->options.munge_socket, trusted, COUNT_OF(trusted), err);
    if (!agent->seal)
        return -1;
    options.seal = agent->seal;
    agent->uplink = uplink_create(agent->base, &options);
    return agent->uplink ? 0 : error_no_memory(err);
}

static int run(struct agent *agent, struct error *err)
{
    agent->base = event_base_new();
    if (!agent->base)
        return error_set(err, "cannot create an event loop");
    if (describe_machine(agent, err) < 0 || open_uplink(agent, err) < 0
        || take_over_slurmd(agent, err) < 0)
        return -1;
    if (agent->options.metadata.host[0]) {
        agent->eviction = eviction_watch_create(agent->base, &agent->options.metadata,
                                                on_eviction_reading, agent);
        if (!agent->eviction)
            return error_no_memory(err);
    }
    log_info("running on %s of pool %s", agent->report.vm, agent->report.pool);
    /* It may be killed at any instant, so SIGTERM needs no handler. */
    event_base_dispatch(agent->base);
    return error_set(err, "the event loop failed");
}

/* libevent would repeat, at every retry, what the uplink says once. */
static void log_libevent(int severity, const char *message)
{
    log_message(severity == EVENT_LOG_ERR ? LEVEL_ERROR : LEVEL_DEBUG, "%s", message);
}

int main(int argc, char **argv)
{
    static struct agent agent;
    struct error err;

    process_tidy_inheritance();
    log_init("warmpool-agent", LEVEL_INFO, false);
    if (agent_options_parse(argc, argv, &agent.options, &err) < 0) {
        log_error("%s (see --help)", err.text);
        return 2;
    }
    if (agent.options.help || agent.options.version) {
        fputs(agent.options.help ? agent_usage : "warmpool-agent " PACKAGE_VERSION "\n", stdout);
        return 0;
    }
    log_init("warmpool-agent", LEVEL_INFO, true);
    event_set_log_callback(log_libevent);
    signal(SIGPIPE, SIG_IGN);
    run(&agent, &err);
    log_error("%s", err.text);
    return 1;
}
