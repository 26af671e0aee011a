/* lock.h - one daemon a cluster. The file lies in StateSaveLocation, which a backup controller
 * shares with the primary. */
#ifndef WARMPOOL_DAEMON_LOCK_H
#define WARMPOOL_DAEMON_LOCK_H

#include <limits.h>
#include <stdbool.h>

#include "base/error.h"

struct lock {
    int fd;
    char path[PATH_MAX];
};

/* Gives 1 once it is held, which it is until the process ends; 0, with err saying who, if
 * another daemon holds it; or -1. */
int lock_acquire(struct lock *lock, const char *directory, struct error *err);
/* Take it again if the file was deleted or replaced. Gives -1 if another daemon came first. */
int lock_confirm(struct lock *lock, struct error *err);

#endif
