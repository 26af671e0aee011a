#include "spank/hosts_wait.h"

#include <errno.h>
#include <poll.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include "base/text.h"

bool hosts_wait(const char *agent_dir, int milliseconds)
{
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    struct pollfd gate = {.events = POLLIN};
    bool in_time = true;

    /* Not blocking, since connect would wait without limit for an agent that is stopped. */
    gate.fd = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    if (gate.fd < 0)
        return true;
    if (TEXT_FORMAT(address.sun_path, "%s/" HOSTS_GATE_SOCKET, agent_dir)
        && connect(gate.fd, (struct sockaddr *)&address, sizeof address) == 0)
        in_time = TEMP_FAILURE_RETRY(poll(&gate, 1, milliseconds)) != 0;
    close(gate.fd);
    return in_time;
}
