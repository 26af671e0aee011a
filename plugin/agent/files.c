#include "agent/files.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/text.h"

struct path path_join(const char *directory, const char *name)
{
    struct path path;

    if (!TEXT_FORMAT(path.text, "%s/%s", directory, name))
        path.text[0] = '\0';
    return path;
}

static int write_new(const char *path, const char *text, mode_t mode)
{
    int fd = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_NOFOLLOW | O_CLOEXEC, mode);
    int rc;

    if (fd < 0)
        return -1;
    rc = fchmod(fd, mode) == 0 && dprintf(fd, "%s", text) >= 0 ? 0 : -1;
    return close(fd) == 0 ? rc : -1;
}

/* No fsync: nothing written here is of use after the machine restarts. */
int files_replace(const char *path, const char *text, mode_t mode, struct error *err)
{
    struct path draft;

    if (!TEXT_FORMAT(draft.text, "%s.new", path))
        return error_set(err, "cannot write a file: its path is too long: %s", path);
    if (write_new(draft.text, text, mode) == 0 && rename(draft.text, path) == 0)
        return 0;
    error_set(err, "cannot write %s: %s", path, strerror(errno));
    unlink(draft.text);
    return -1;
}

int files_make_directory(const char *path, mode_t mode, struct error *err)
{
    if (mkdir(path, mode) == 0 ? chmod(path, mode) == 0 : errno == EEXIST)
        return 0;
    return error_set(err, "cannot create %s: %s", path, strerror(errno));
}
