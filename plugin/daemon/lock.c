#include "daemon/lock.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/text.h"

enum {
    HOLDER_SIZE = HOST_NAME_MAX + 32
};

/* For the message that a second daemon gives. The lock holds whether or not this can be written. */
static void sign(int fd)
{
    char host[HOST_NAME_MAX + 1] = "";
    char holder[HOLDER_SIZE];

    gethostname(host, sizeof host - 1);
    TEXT_FORMAT(holder, "process %ld on %s", (long)getpid(), host);
    if (ftruncate(fd, 0) == 0 && pwrite(fd, holder, strlen(holder), 0) < 0)
        errno = 0;
}

static int take(struct lock *lock, struct error *err)
{
    struct flock whole = {.l_type = F_WRLCK, .l_whence = SEEK_SET};
    int fd = open(lock->path, O_RDWR | O_CREAT | O_CLOEXEC | O_NOFOLLOW, 0600);
    char holder[HOLDER_SIZE] = "";
    int rc = -1;

    if (fd >= 0 && fcntl(fd, F_OFD_SETLK, &whole) == 0) {
        sign(fd);
        lock->fd = fd;
        return 1;
    }
    if (fd >= 0 && (errno == EAGAIN || errno == EACCES)) {
        bool named = pread(fd, holder, sizeof holder - 1, 0) > 0;

        error_set(err, "another warmpoold (%s) holds %s", named ? holder : "unknown", lock->path);
        rc = 0;
    } else {
        error_set(err, "cannot lock %s: %s; warmpoold runs as SlurmUser beside slurmctld",
                  lock->path, strerror(errno));
    }
    if (fd >= 0)
        close(fd);
    return rc;
}

int lock_acquire(struct lock *lock, const char *directory, struct error *err)
{
    if (!TEXT_FORMAT(lock->path, "%s/warmpoold.lock", directory))
        return error_set(err, "the path of StateSaveLocation is too long");
    return take(lock, err);
}

int lock_confirm(struct lock *lock, struct error *err)
{
    struct stat held;
    struct stat named;
    int old = lock->fd;

    if (fstat(old, &held) == 0 && stat(lock->path, &named) == 0 && held.st_ino == named.st_ino
        && held.st_dev == named.st_dev)
        return 0;
    int rc = take(lock, err);
    if (rc > 0)
        close(old);
    /* While the directory is out of reach no other daemon can get at it either. */
    return rc == 0 ? -1 : 0;
}
