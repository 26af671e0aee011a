/* A lock is an abstract Unix socket: binding one is atomic, needs no file that users would have to
 * share, has the same scope as the ports (the network namespace), and ends with its process. */
#include "sandbox/claim.h"

#include <errno.h>
#include <netinet/in.h>
#include <stdlib.h>
#include <string.h>
#include <sys/un.h>
#include <unistd.h>

#include "base/text.h"
#include "base/textfile.h"

enum {
    FIRST_UNIT = 10240 / CLAIM_UNIT_PORTS,
    END_UNIT = 65536 / CLAIM_UNIT_PORTS,
    UNIT_ZERO_ADDRESS = 0x7f640000, /* 127.100.0.0 */
    BLOCK_SIZE = 256,
    FIRST_HOST = 10,
};

struct port_range {
    long low;
    long high;
};

/* The kernel may give any of these to an outgoing connection at any moment. */
static struct port_range ephemeral_ports(void)
{
    char *text = textfile_read("/proc/sys/net/ipv4/ip_local_port_range", 64, NULL);
    struct port_range range = {32768, 60999};
    char *rest;

    if (text) {
        range.low = strtol(text, &rest, 10);
        range.high = strtol(rest, NULL, 10);
    }
    free(text);
    return range;
}

bool claim_port_is_busy(int port)
{
    struct sockaddr_in address = {.sin_family = AF_INET, .sin_port = htons((uint16_t)port)};
    int fd = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
    int yes = 1;
    bool busy;

    if (fd < 0)
        return true;
    setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &yes, sizeof yes);
    busy = bind(fd, (struct sockaddr *)&address, sizeof address) < 0;
    close(fd);
    return busy;
}

static bool add_unit(struct claim *claim, int unit)
{
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    int fd = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);

    if (fd < 0)
        return false;
    claim->locks[claim->lock_count++] = fd;
    text_format(address.sun_path + 1, sizeof address.sun_path - 1, "warmpool-sandbox/%d", unit);
    if (bind(fd, (struct sockaddr *)&address, sizeof address) < 0)
        return false;
    for (int i = 0; i < CLAIM_UNIT_PORTS; i++)
        if (claim_port_is_busy(unit * CLAIM_UNIT_PORTS + i))
            return false;
    return true;
}

static bool take_run(struct claim *claim, size_t units, struct port_range avoided)
{
    for (int unit = FIRST_UNIT; unit < END_UNIT; unit++) {
        int port = unit * CLAIM_UNIT_PORTS;

        if ((port + CLAIM_UNIT_PORTS > avoided.low && port <= avoided.high)
            || !add_unit(claim, unit)) {
            claim_release(claim);
        } else if (claim->lock_count == units) {
            int first = unit + 1 - (int)units;

            claim->first_port = first * CLAIM_UNIT_PORTS;
            claim->first_address = (uint32_t)(UNIT_ZERO_ADDRESS + first * BLOCK_SIZE + FIRST_HOST);
            return true;
        }
    }
    claim_release(claim);
    return false;
}

int claim_take(struct claim *claim, size_t port_count, struct error *err)
{
    size_t units = (port_count + CLAIM_UNIT_PORTS - 1) / CLAIM_UNIT_PORTS;

    claim->lock_count = 0;
    if (units > CLAIM_UNIT_LIMIT)
        return error_set(err, "a sandbox has at most %d ports, and this one needs %zu (one a name)",
                         CLAIM_UNIT_LIMIT * CLAIM_UNIT_PORTS, port_count);
    /* Some machines make every port ephemeral; a small risk is better than no sandbox. */
    if (take_run(claim, units, ephemeral_ports()) || take_run(claim, units, (struct port_range){0}))
        return 0;
    return error_set(err, "cannot find %zu free TCP ports in a row", port_count);
}

void claim_release(struct claim *claim)
{
    while (claim->lock_count > 0)
        close(claim->locks[--claim->lock_count]);
}
