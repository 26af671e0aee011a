#include "spank/evict.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/grow.h"
#include "base/text.h"

static const struct {
    const char *name;
    int number;
} signals[] = {
    {"HUP", SIGHUP},       {"INT", SIGINT},   {"QUIT", SIGQUIT},   {"ILL", SIGILL},
    {"TRAP", SIGTRAP},     {"ABRT", SIGABRT}, {"BUS", SIGBUS},     {"FPE", SIGFPE},
    {"KILL", SIGKILL},     {"USR1", SIGUSR1}, {"SEGV", SIGSEGV},   {"USR2", SIGUSR2},
    {"PIPE", SIGPIPE},     {"ALRM", SIGALRM}, {"TERM", SIGTERM},   {"CHLD", SIGCHLD},
    {"CONT", SIGCONT},     {"STOP", SIGSTOP}, {"TSTP", SIGTSTP},   {"TTIN", SIGTTIN},
    {"TTOU", SIGTTOU},     {"URG", SIGURG},   {"XCPU", SIGXCPU},   {"XFSZ", SIGXFSZ},
    {"VTALRM", SIGVTALRM}, {"PROF", SIGPROF}, {"WINCH", SIGWINCH}, {"IO", SIGIO},
    {"PWR", SIGPWR},       {"SYS", SIGSYS},
};

static int find_signal(const char *text)
{
    const char *name = strncasecmp(text, "SIG", 3) == 0 ? text + 3 : text;
    long number = -1;

    text_to_long(text, 1, SIGRTMAX, &number);
    for (size_t i = 0; i < COUNT_OF(signals); i++)
        if (signals[i].number == number || strcasecmp(signals[i].name, name) == 0)
            return signals[i].number;
    /* The C library keeps the numbers just below SIGRTMIN for itself. */
    return number >= SIGRTMIN ? (int)number : -1;
}

int evict_parse_signal(const char *text, struct error *err)
{
    int number = find_signal(text);

    if (number < 0)
        return error_set(err, "'%.40s' is not a signal; give a name such as USR1, or a number",
                         text);
    if (number == SIGKILL || number == SIGSTOP)
        return error_set(err, "a job cannot catch SIG%s; choose another signal, such as USR1",
                         number == SIGKILL ? "KILL" : "STOP");
    return number;
}

static bool record_path(char *path, const char *dir, uint32_t job, uint32_t step)
{
    return text_format(path, PATH_MAX, "%s/evict/%" PRIu32 ".%" PRIu32, dir, job, step);
}

int evict_record(const char *dir, uint32_t job, uint32_t step, int signal, struct error *err)
{
    char folder[PATH_MAX];
    char draft[PATH_MAX];
    char path[PATH_MAX];

    if (!TEXT_FORMAT(folder, "%s/evict", dir) || !TEXT_FORMAT(draft, "%s/.XXXXXX", folder)
        || !record_path(path, dir, job, step))
        return error_set(err, "the name of the agent's directory is too long");
    if (mkdir(folder, 0755) != 0 && errno != EEXIST)
        return errno == ENOENT ? 0
                               : error_set(err, "cannot create %s: %s", folder, strerror(errno));
    int fd = mkostemp(draft, O_CLOEXEC);
    int rc = 0;
    if (fd < 0 || fchmod(fd, 0644) != 0 || dprintf(fd, "%d\n", signal) < 0
        || rename(draft, path) != 0)
        rc = error_set(err, "cannot write %s: %s", path, strerror(errno));
    if (fd >= 0)
        close(fd);
    if (fd >= 0 && rc != 0)
        unlink(draft);
    return rc;
}

void evict_forget(const char *dir, uint32_t job, uint32_t step)
{
    char path[PATH_MAX];

    if (record_path(path, dir, job, step))
        unlink(path);
}
