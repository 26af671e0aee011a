#include "wire/control_protocol.h"

#include <sys/socket.h>

#include "base/text.h"

int control_address(struct sockaddr_un *address, const char *path, struct error *err)
{
    *address = (struct sockaddr_un){.sun_family = AF_UNIX};
    if (*path == '\0' || !TEXT_COPY(address->sun_path, path))
        return error_set(err, "a socket's path has 1 to %zu bytes: %s",
                         sizeof address->sun_path - 1, path);
    return 0;
}
