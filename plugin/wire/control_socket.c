#include "wire/control_socket.h"

#include <errno.h>
#include <libgen.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

static int new_socket(void)
{
    return socket(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
}

/* A failure here shows when the socket is bound. */
static void make_directory(struct sockaddr_un address)
{
    const char *directory = dirname(address.sun_path);

    if (mkdir(directory, 0755) == 0)
        chmod(directory, 0755); /* whatever the umask */
}

static int remove_stale_file(const struct sockaddr_un *address, struct error *err)
{
    struct stat file;

    if (lstat(address->sun_path, &file) < 0)
        return 0;
    if (!S_ISSOCK(file.st_mode))
        return error_set(err, "it exists and is not a socket");
    int probe = new_socket();
    if (probe < 0)
        return error_set(err, "%s", strerror(errno));
    int cause = connect(probe, (const struct sockaddr *)address, sizeof *address) < 0 ? errno : 0;
    close(probe);
    if (cause == 0 || cause == EAGAIN)
        return error_set(err, "another process is listening there; is warmpoold already running?");
    if (cause != ECONNREFUSED)
        return error_set(err, "%s", strerror(cause));
    return unlink(address->sun_path) < 0 ? error_set(err, "%s", strerror(errno)) : 0;
}

int control_socket_open(struct control_socket *listening, const char *path, struct error *err)
{
    const struct sockaddr *address = (const struct sockaddr *)&listening->address;

    *listening = (struct control_socket){.fd = -1};
    if (control_address(&listening->address, path, err) < 0)
        return -1;
    make_directory(listening->address);
    if (remove_stale_file(&listening->address, err) < 0)
        return error_prefix(err, "cannot listen at %s", path);
    listening->fd = new_socket();
    if (listening->fd < 0 || bind(listening->fd, address, sizeof listening->address) < 0
        || lstat(path, &listening->file) < 0 || listen(listening->fd, SOMAXCONN) < 0
        || chmod(path, 0666) < 0)
        return error_set(err, "cannot listen at %s: %s", path, strerror(errno));
    return 0;
}

void control_socket_close(struct control_socket *listening)
{
    const char *path = listening->address.sun_path;
    struct stat file;

    if (listening->fd < 0)
        return;
    /* The path may by now be a successor's socket. */
    if (lstat(path, &file) == 0 && file.st_dev == listening->file.st_dev
        && file.st_ino == listening->file.st_ino)
        unlink(path);
    close(listening->fd);
    listening->fd = -1;
}
