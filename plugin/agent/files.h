/* files.h - making files and directories, for the agent and the sandbox */
#ifndef WARMPOOL_AGENT_FILES_H
#define WARMPOOL_AGENT_FILES_H

#include <limits.h>
#include <sys/types.h>

#include "base/error.h"

struct path {
    char text[PATH_MAX];
};

/* Empty if it is too long, which no system call accepts. */
struct path path_join(const char *directory, const char *name);

/* A reader sees the old text or the new, whenever the writer is killed. Both ignore the umask. */
int files_replace(const char *path, const char *text, mode_t mode, struct error *err);
/* One that exists is left as it is. */
int files_make_directory(const char *path, mode_t mode, struct error *err);

#endif
