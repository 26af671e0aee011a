/* Every event leads to reconcile(), which compares the record with the order and takes whatever
 * steps are possible now. */
#include "agent/slurmd.h"

#include <event2/event.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "agent/job_files.h"
#include "agent/launch.h"
#include "base/clock.h"
#include "base/log.h"
#include "base/text.h"

enum {
    BACKOFF_LIMIT_SECONDS = 30,
    HEALTHY_SECONDS = 60, /* a slurmd that ran this long starts the back-off afresh */
};

static const double adopted_poll_seconds = 0.05;

struct slurmd {
    struct event_base *base;
    struct slurmd_options options;
    struct record record;
    struct agent_order order;
    bool has_order;
    int lock;
    int adopted_fd;
    double launched_at;
    double backoff;
    struct event *child_exit;
    struct event *adopted_exit;
    struct event *kill_timer;
    struct event *backoff_timer;
};

static void arm(struct event *timer, double seconds)
{
    struct timeval delay = clock_timeval(seconds);

    evtimer_add(timer, &delay);
}

static void save(struct slurmd *slurmd)
{
    struct error err;

    if (record_save(slurmd->options.state_dir, &slurmd->record, &err) < 0)
        log_error("%s", err.text);
}

static void back_off(struct slurmd *slurmd)
{
    arm(slurmd->backoff_timer, slurmd->backoff);
    slurmd->backoff *= 2;
    if (slurmd->backoff > BACKOFF_LIMIT_SECONDS)
        slurmd->backoff = BACKOFF_LIMIT_SECONDS;
}

static void stop_watching_adopted(struct slurmd *slurmd)
{
    if (slurmd->adopted_exit)
        event_free(slurmd->adopted_exit);
    if (slurmd->adopted_fd >= 0)
        close(slurmd->adopted_fd);
    slurmd->adopted_exit = NULL;
    slurmd->adopted_fd = -1;
}

static void notice_exit(struct slurmd *slurmd)
{
    struct record *record = &slurmd->record;

    if (!record->slurmd.pid || process_is_alive(&record->slurmd))
        return;
    waitpid(record->slurmd.pid, NULL, WNOHANG);
    record->slurmd = (struct process){0};
    stop_watching_adopted(slurmd);
    evtimer_del(slurmd->kill_timer);
    if (record->stopping)
        return;
    if (clock_steady() - slurmd->launched_at > HEALTHY_SECONDS)
        slurmd->backoff = slurmd->options.restart_seconds;
    log_warning("slurmd for %s has exited; restarting it in %g s", record->name, slurmd->backoff);
    back_off(slurmd);
}

static bool is_superseded(const struct slurmd *slurmd)
{
    return slurmd->has_order && slurmd->record.name[0]
           && (!text_equal(slurmd->record.name, slurmd->order.name)
               || slurmd->record.start != slurmd->order.start);
}

static void terminate(struct slurmd *slurmd)
{
    log_info("stopping slurmd for %s", slurmd->record.name);
    process_signal(&slurmd->record.slurmd, SIGTERM);
    arm(slurmd->kill_timer, slurmd->options.stop_seconds);
}

static void give_up_name(struct slurmd *slurmd)
{
    log_info("slurmd for %s has stopped", slurmd->record.name);
    if (!text_equal(slurmd->record.name, slurmd->order.name))
        job_files_forget_signals(slurmd->options.state_dir);
    slurmd->record.name[0] = '\0';
    slurmd->record.stopping = false;
    save(slurmd);
    evtimer_del(slurmd->kill_timer);
    evtimer_del(slurmd->backoff_timer);
    slurmd->backoff = slurmd->options.restart_seconds;
}

static void launch(struct slurmd *slurmd)
{
    const struct slurmd_options *options = &slurmd->options;
    struct record next = slurmd->record;
    bool new_name = !next.name[0];
    struct error err;

    if (new_name) {
        TEXT_COPY(next.name, slurmd->order.name);
        next.start = slurmd->order.start;
        /* Jobs can do without these. */
        if (job_files_prepare(options->state_dir, options->pool, options->vm, &slurmd->order, &err)
            < 0)
            log_warning("%s", err.text);
    }
    if (launch_slurmd(options, &next, new_name, &err) < 0) {
        log_error("cannot start slurmd for %s: %s", next.name, err.text);
        save(slurmd);
        back_off(slurmd);
        return;
    }
    slurmd->record = next;
    slurmd->launched_at = clock_steady();
    log_info("started slurmd for %s as process %ld", next.name, (long)next.slurmd.pid);
}

static void reconcile(struct slurmd *slurmd)
{
    struct record *record = &slurmd->record;
    struct record before = *record;

    notice_exit(slurmd);
    if (!record->stopping && is_superseded(slurmd)) {
        record->stopping = true;
        save(slurmd);
        terminate(slurmd);
    }
    if (record->stopping && !record->slurmd.pid)
        give_up_name(slurmd);
    if (!record->slurmd.pid && (record->name[0] || slurmd->order.name[0])
        && !evtimer_pending(slurmd->backoff_timer, NULL))
        launch(slurmd);
    if (!text_equal(before.name, record->name) || before.start != record->start)
        slurmd->options.changed(slurmd->options.context);
}

static void on_event(evutil_socket_t fd, short what, void *slurmd)
{
    (void)fd;
    (void)what;
    reconcile(slurmd);
}

static void on_stop_overdue(evutil_socket_t fd, short what, void *data)
{
    struct slurmd *slurmd = data;

    (void)fd;
    (void)what;
    log_warning("slurmd for %s ignored SIGTERM; killing it", slurmd->record.name);
    process_signal(&slurmd->record.slurmd, SIGKILL);
}

/* It is not our child, so no SIGCHLD will come. Kernels before 5.3 have no pidfd. */
static int watch_adopted(struct slurmd *slurmd)
{
    struct timeval period = clock_timeval(adopted_poll_seconds);
    bool polled;

#ifdef SYS_pidfd_open
    slurmd->adopted_fd = (int)syscall(SYS_pidfd_open, slurmd->record.slurmd.pid, 0);
#endif
    polled = slurmd->adopted_fd < 0;
    slurmd->adopted_exit = event_new(slurmd->base, slurmd->adopted_fd,
                                     polled ? EV_PERSIST : EV_PERSIST | EV_READ, on_event, slurmd);
    return slurmd->adopted_exit ? event_add(slurmd->adopted_exit, polled ? &period : NULL) : -1;
}

static int adopt(struct slurmd *slurmd, struct error *err)
{
    struct record *record = &slurmd->record;
    struct error problem;

    if (record_load(slurmd->options.state_dir, slurmd->options.boot_id, record, &problem) < 0)
        log_warning("%s; starting as a spare", problem.text);
    if (!record->name[0])
        job_files_forget_signals(slurmd->options.state_dir);
    if (process_is_alive(&record->slurmd)) {
        log_info("adopted slurmd for %s, process %ld", record->name, (long)record->slurmd.pid);
        if (watch_adopted(slurmd) < 0)
            return error_no_memory(err);
        if (record->stopping)
            terminate(slurmd);
    }
    event_active(slurmd->child_exit, EV_SIGNAL, 1);
    return 0;
}

static int set_up(struct slurmd *slurmd, struct error *err)
{
    slurmd->child_exit = evsignal_new(slurmd->base, SIGCHLD, on_event, slurmd);
    slurmd->kill_timer = evtimer_new(slurmd->base, on_stop_overdue, slurmd);
    slurmd->backoff_timer = evtimer_new(slurmd->base, on_event, slurmd);
    if (!slurmd->child_exit || !slurmd->kill_timer || !slurmd->backoff_timer
        || evsignal_add(slurmd->child_exit, NULL) < 0)
        return error_no_memory(err);
    slurmd->lock = launch_lock(slurmd->options.state_dir, err);
    return slurmd->lock < 0 ? -1 : adopt(slurmd, err);
}

struct slurmd *slurmd_create(struct event_base *base, const struct slurmd_options *options,
                             struct error *err)
{
    struct slurmd *slurmd = malloc(sizeof *slurmd);

    if (!slurmd) {
        error_no_memory(err);
        return NULL;
    }
    *slurmd = (struct slurmd){
        .base = base,
        .options = *options,
        .lock = -1,
        .adopted_fd = -1,
        .backoff = options->restart_seconds,
    };
    if (set_up(slurmd, err) < 0) {
        slurmd_destroy(slurmd);
        return NULL;
    }
    return slurmd;
}

void slurmd_destroy(struct slurmd *slurmd)
{
    if (!slurmd)
        return;
    stop_watching_adopted(slurmd);
    if (slurmd->child_exit)
        event_free(slurmd->child_exit);
    if (slurmd->kill_timer)
        event_free(slurmd->kill_timer);
    if (slurmd->backoff_timer)
        event_free(slurmd->backoff_timer);
    if (slurmd->lock >= 0)
        close(slurmd->lock);
    free(slurmd);
}

void slurmd_obey(struct slurmd *slurmd, const struct agent_order *order)
{
    slurmd->order = *order;
    slurmd->has_order = true;
    reconcile(slurmd);
}

const struct record *slurmd_record(const struct slurmd *slurmd)
{
    return &slurmd->record;
}
