#include "sandbox/family.h"

#include <dirent.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "agent/process.h"
#include "base/clock.h"
#include "base/grow.h"
#include "base/log.h"
#include "base/text.h"
#include "sandbox/sandbox.h"

enum {
    GIVE_UP_SECONDS = 20,
    PAUSE_MICROSECONDS = 2000,
};

struct census {
    struct process *all;
    size_t count;
    size_t capacity;
};

void family_adopt_orphans(void)
{
    prctl(PR_SET_CHILD_SUBREAPER, 1);
}

static void take_census(struct census *census)
{
    DIR *processes = opendir("/proc");
    const struct dirent *entry;
    long pid;

    census->count = 0;
    if (!processes)
        return;
    while ((entry = readdir(processes)))
        if (text_to_long(entry->d_name, 1, INT_MAX, &pid)
            && GROW(census->all, census->capacity, census->count + 1) == 0
            && process_identify((pid_t)pid, &census->all[census->count]) == 0)
            census->count++;
    closedir(processes);
}

/* Parents go first. A slurmstepd that saw its task die would report a failed job, and a VM that
 * loses power reports nothing. The killed gather at the front of the census, as a queue. */
static void kill_generations(struct census *census)
{
    pid_t parent = getpid();
    size_t killed = 0;

    for (size_t next = 0;; next++) {
        for (size_t i = killed; i < census->count; i++) {
            struct process child = census->all[i];

            if (child.parent != parent)
                continue;
            process_signal(&child, SIGKILL);
            census->all[i] = census->all[killed];
            census->all[killed++] = child;
        }
        if (next == killed)
            return;
        parent = census->all[next].pid;
    }
}

static bool has_children(void)
{
    pid_t reaped;

    do
        reaped = waitpid(-1, NULL, WNOHANG);
    while (reaped > 0);
    return reaped == 0;
}

void family_kill(void)
{
    double deadline = clock_steady() + GIVE_UP_SECONDS;
    struct census census = {0};

    while (has_children()) {
        if (clock_steady() > deadline) {
            log_warning("some processes survived SIGKILL for %d s", GIVE_UP_SECONDS);
            break;
        }
        take_census(&census);
        kill_generations(&census);
        usleep(PAUSE_MICROSECONDS);
    }
    free(census.all);
}

int family_exit_status(int wait_status)
{
    return WIFSIGNALED(wait_status) ? EXIT_SIGNALLED + WTERMSIG(wait_status)
                                    : WEXITSTATUS(wait_status);
}
