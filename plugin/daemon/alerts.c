#include "daemon/alerts.h"

#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/grow.h"
#include "base/log.h"
#include "base/text.h"

/* A fault that comes and goes must not wake anybody every minute. */
static const double quiet_time = 3600;
static const double run_limit = 60;

static const char *const alert_words[ALERT_KINDS] = {
    [ALERT_BUDGET] = "budget",
    [ALERT_BREAKER] = "breaker",
    [ALERT_FORMULA] = "formula",
    [ALERT_STUCK_LEAVING] = "stuck-leaving",
};

/* There is one for each kind and subject at most, so their number is bounded by the pools'. */
struct sent {
    enum alert alert;
    char subject[VM_ID_SIZE];
    double at;
    pid_t pid; /* 0 once the program has ended */
};

struct alerts {
    struct daemon *daemon;
    struct sent *sent;
    size_t count;
    size_t capacity;
};

struct alerts *alerts_create(struct daemon *daemon, struct error *err)
{
    struct alerts *alerts = calloc(1, sizeof *alerts);

    if (alerts)
        alerts->daemon = daemon;
    else
        error_no_memory(err);
    return alerts;
}

void alerts_destroy(struct alerts *alerts)
{
    if (alerts)
        free(alerts->sent);
    free(alerts);
}

/* Gives 0 or an error number. The program gets a group of its own, so that all of it can be
 * ended, and nothing of our environment, descriptors or signal settings. */
static int spawn(pid_t *pid, char *const *arguments, char *const *environment)
{
    posix_spawn_file_actions_t files;
    posix_spawnattr_t attributes;
    sigset_t all;

    sigfillset(&all);
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigdefault(&attributes, &all);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGDEF);
    posix_spawn_file_actions_init(&files);
    posix_spawn_file_actions_addopen(&files, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
#if __GLIBC_PREREQ(2, 34)
    posix_spawn_file_actions_addclosefrom_np(&files, STDERR_FILENO + 1);
#endif
    int code = posix_spawn(pid, arguments[0], &files, &attributes, arguments, environment);
    posix_spawn_file_actions_destroy(&files);
    posix_spawnattr_destroy(&attributes);
    return code;
}

static void run_program(const struct config *config, const struct command *event, struct sent *sent)
{
    char cluster[2 * NAME_SIZE];
    char array[2 * NAME_SIZE];
    char *const arguments[] = {config->alert_program, (char *)alert_words[sent->alert],
                               sent->subject, (char *)event->reason, NULL};
    char *const environment[] = {"PATH=/usr/local/bin:/usr/bin:/bin", cluster, array, NULL};

    TEXT_FORMAT(cluster, "WARMPOOL_CLUSTER=%s", config->cluster);
    TEXT_FORMAT(array, "WARMPOOL_ARRAY=%s", config->arrays[event->array].name);
    int code = spawn(&sent->pid, arguments, environment);
    if (code != 0) {
        log_error("cannot run the AlertProgram %s: %s", config->alert_program, strerror(code));
        sent->pid = 0;
        sent->at = -quiet_time;
    }
}

static void send_one(struct alerts *alerts, const struct command *event)
{
    struct sent *sent = NULL;

    for (size_t i = 0; i < alerts->count; i++)
        if (alerts->sent[i].alert == event->event.alert
            && text_equal(alerts->sent[i].subject, event->event.subject))
            sent = &alerts->sent[i];
    if (sent && (sent->pid > 0 || clock_steady() < sent->at + quiet_time))
        return;
    if (!sent && GROW(alerts->sent, alerts->capacity, alerts->count + 1) < 0) {
        log_error("cannot run the AlertProgram: out of memory");
        return;
    }
    if (!sent)
        sent = &alerts->sent[alerts->count++];
    *sent = (struct sent){.alert = event->event.alert, .at = clock_steady()};
    TEXT_COPY(sent->subject, event->event.subject);
    run_program(alerts->daemon->config, event, sent);
}

static void look_after(struct sent *sent)
{
    int status = 0;
    pid_t ended = waitpid(sent->pid, &status, WNOHANG);

    if (ended == 0 && clock_steady() > sent->at + run_limit)
        kill(-sent->pid, SIGKILL);
    if (ended == 0)
        return;
    sent->pid = 0;
    if (WIFSIGNALED(status))
        log_warning("the AlertProgram was ended by signal %d; it may take %.0f s", WTERMSIG(status),
                    run_limit);
    else if (WEXITSTATUS(status) != 0)
        log_warning("the AlertProgram failed with status %d", WEXITSTATUS(status));
}

void alerts_send(struct alerts *alerts, const struct plan *plan)
{
    for (size_t i = 0; i < alerts->count; i++)
        if (alerts->sent[i].pid > 0)
            look_after(&alerts->sent[i]);
    for (size_t i = 0; alerts->daemon->config->alert_program && i < plan->command_count; i++)
        if (plan->commands[i].kind == COMMAND_RECORD_EVENT
            && plan->commands[i].event.alert != ALERT_NONE)
            send_one(alerts, &plan->commands[i]);
}
