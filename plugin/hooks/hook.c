#include "hooks/hook.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <syslog.h>
#include <unistd.h>

#include "base/text.h"

static const char *hook_program;

void hook_start(const char *program)
{
    sigset_t none;

    /* Otherwise the socket would become standard error. open takes the lowest free number. */
    for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
        if (fcntl(fd, F_GETFD) < 0 && open("/dev/null", O_RDWR) < 0)
            break;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
    signal(SIGCHLD, SIG_DFL); /* if ignored, a child's status would be lost */

    hook_program = program;
    log_init(program, LEVEL_INFO, false);
    openlog(program, LOG_PID, LOG_DAEMON);
}

bool hook_answered_option(int argc, char **argv, const char *help)
{
    if (argc != 2)
        return false;
    if (text_equal(argv[1], "--version")) {
        printf("%s %s\n", hook_program, PACKAGE_VERSION);
        return true;
    }
    if (text_equal(argv[1], "--help") || text_equal(argv[1], "-h")) {
        printf("%s\nThe configuration is $WARMPOOL_CONF, or warmpool.conf beside $SLURM_CONF.\n"
               "Messages go to standard error and syslog.\n",
               help);
        return true;
    }
    return false;
}

void hook_log(enum log_level level, const char *format, ...)
{
    char line[1024];
    va_list args;

    va_start(args, format);
    vsnprintf(line, sizeof line, format, args);
    va_end(args);
    text_make_printable(line);
    syslog(level == LEVEL_ERROR ? LOG_ERR : LOG_WARNING, "%s", line);
    log_message(level, "%s", line);
}

static void add_names(struct buf *out, const struct config *config,
                      const struct hostlist_names *all, bool ours)
{
    const char **chosen = (const char **)calloc(all->count + 1, sizeof *chosen);
    size_t count = 0;

    if (!chosen) {
        out->failed = true;
        return;
    }
    for (size_t i = 0; i < all->count; i++)
        if ((config_find_name(config, all->names[i]) >= 0) == ours)
            chosen[count++] = all->names[i];
    hostlist_compress(out, chosen, count);
    free((void *)chosen);
}

int hook_split_names(const struct config *config, const char *hostlist, struct buf *ours,
                     struct buf *others, struct error *err)
{
    struct hostlist_names all = {0};

    if (hostlist_expand(&all, hostlist, err) < 0)
        return -1;
    add_names(ours, config, &all, true);
    add_names(others, config, &all, false);
    hostlist_names_free(&all);
    return ours->failed || others->failed ? error_no_memory(err) : 0;
}

static bool is_this_program(const char *path)
{
    struct stat self;
    struct stat other;

    return stat("/proc/self/exe", &self) == 0 && stat(path, &other) == 0
           && self.st_dev == other.st_dev && self.st_ino == other.st_ino;
}

void hook_exec_site_program(char *program, char **argv)
{
    if (is_this_program(program)) {
        hook_log(LEVEL_ERROR, "the site's program %s is this hook, which would run for ever",
                 program);
        return;
    }
    argv[0] = program;
    execv(program, argv);
    hook_log(LEVEL_ERROR, "cannot run the site's program %s: %s", program, strerror(errno));
}
