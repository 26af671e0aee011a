#include "wire/control_client.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "base/buf.h"
#include "base/clock.h"
#include "base/text.h"

enum {
    STATUS_LINE_LIMIT = 4096
};

struct call {
    int fd;
    double deadline;
    struct buf input;
    size_t consumed; /* of input */
    struct error *err;
};

/* Give the next send, connect or receive the time that is left. Unlike poll, this also bounds a
 * connect to a daemon whose queue is full. */
static int limit_time(const struct call *call, int option)
{
    struct timeval left = clock_timeval(call->deadline - clock_steady());

    if (left.tv_sec == 0 && left.tv_usec == 0) { /* which would mean no limit */
        errno = EAGAIN;
        return -1;
    }
    return setsockopt(call->fd, SOL_SOCKET, option, &left, sizeof left);
}

static int fail_from_errno(const struct call *call)
{
    return error_set(call->err, "%s", errno == EAGAIN ? "no answer in time" : strerror(errno));
}

static int connect_to(struct call *call, const struct sockaddr_un *address)
{
    call->fd = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
    if (call->fd < 0)
        return -1;
    while (limit_time(call, SO_SNDTIMEO) == 0) {
        if (connect(call->fd, (const struct sockaddr *)address, sizeof *address) == 0)
            return 0;
        if (errno != EINTR)
            break;
    }
    return -1;
}

static int send_request(const struct call *call, const struct buf *request)
{
    /* The time limit applies to each wait within a send, so keep every send small. */
    const size_t block = 32768;

    for (size_t sent = 0; sent < request->len;) {
        size_t left = request->len - sent;
        ssize_t len = -1;

        if (limit_time(call, SO_SNDTIMEO) == 0)
            len = send(call->fd, request->data + sent, left < block ? left : block, MSG_NOSIGNAL);
        if (len >= 0)
            sent += (size_t)len;
        else if (errno == EPIPE || errno == ECONNRESET)
            break; /* the daemon may have said why it stopped listening */
        else if (errno != EINTR)
            return fail_from_errno(call);
    }
    return 0;
}

/* Gives 1 after reading more, 0 at the end, or -1. */
static int receive(struct call *call)
{
    char block[16384];
    ssize_t len = -1;

    while (len < 0) {
        if (limit_time(call, SO_RCVTIMEO) == 0)
            len = read(call->fd, block, sizeof block);
        if (len < 0 && errno != EINTR)
            return fail_from_errno(call);
    }
    buf_add(&call->input, block, (size_t)len);
    if (call->input.failed)
        return error_no_memory(call->err);
    if (call->input.len > CONTROL_REPLY_LIMIT)
        return error_set(call->err, "the reply is longer than %d bytes", CONTROL_REPLY_LIMIT);
    return len > 0;
}

static int read_line(struct call *call, char line[STATUS_LINE_LIMIT])
{
    for (;;) {
        const char *start = buf_text(&call->input) + call->consumed;
        size_t available = call->input.len - call->consumed;
        const char *end = memchr(start, '\n', available);

        if (end) {
            text_format(line, STATUS_LINE_LIMIT, "%.*s", (int)(end - start), start);
            text_make_printable(line);
            call->consumed += (size_t)(end - start) + 1;
            return 0;
        }
        if (available >= STATUS_LINE_LIMIT)
            return error_set(call->err, "the reply's first line is too long");
        int more = receive(call);
        if (more <= 0)
            return more < 0 ? -1 : error_set(call->err, "the connection closed with no answer");
    }
}

static int read_status(struct call *call, char line[STATUS_LINE_LIMIT])
{
    long seconds = 0;

    if (read_line(call, line) < 0)
        return -1;
    if (!text_starts_with(line, "wait ")
        || !text_to_long(line + strlen("wait "), 0, CONTROL_WAIT_LIMIT, &seconds))
        return 0;
    call->deadline = clock_steady() + (double)seconds;
    return read_line(call, line);
}

static int read_body(struct call *call, char **body)
{
    int more = 1;

    while (more > 0)
        more = receive(call);
    if (more < 0)
        return -1;
    *body = strdup(buf_text(&call->input) + call->consumed);
    return *body ? 0 : error_no_memory(call->err);
}

static enum control_result converse(struct call *call, const struct buf *request, char **body)
{
    char line[STATUS_LINE_LIMIT] = "";

    if (send_request(call, request) < 0 || read_status(call, line) < 0)
        return CONTROL_FAILED;
    if (text_equal(line, "ok"))
        return body && read_body(call, body) < 0 ? CONTROL_FAILED : CONTROL_OK;
    if (text_starts_with(line, "error ")) {
        error_set(call->err, "%s", line + strlen("error "));
        return CONTROL_REFUSED;
    }
    error_set(call->err, "unexpected reply \"%.60s\"", line);
    return CONTROL_FAILED;
}

static int format_request(struct buf *request, const char *verb, const char *argument,
                          struct error *err)
{
    buf_printf(request, "%s%s%s\n", verb, argument ? " " : "", argument ? argument : "");
    if (request->failed)
        return error_no_memory(err);
    if (strcspn(request->data, "\n") + 1 != request->len || request->len > CONTROL_REQUEST_LIMIT)
        return error_set(err, "a request is one line of at most %d bytes", CONTROL_REQUEST_LIMIT);
    return 0;
}

enum control_result control_call(const char *path, const char *verb, const char *argument,
                                 double timeout, char **body, struct error *err)
{
    struct call call = {.fd = -1, .deadline = clock_steady() + timeout, .err = err};
    enum control_result result = CONTROL_FAILED;
    struct sockaddr_un address;
    struct buf request = {0};

    if (body)
        *body = NULL;
    if (control_address(&address, path, err) < 0
        || format_request(&request, verb, argument, err) < 0)
        goto out;
    if (connect_to(&call, &address) == 0) {
        result = converse(&call, &request, body);
    } else if (errno == ENOENT || errno == ECONNREFUSED) {
        error_set(err, "warmpoold is not running: nothing listens at %s", path);
        result = CONTROL_NO_DAEMON;
    } else {
        fail_from_errno(&call);
    }
    if (result == CONTROL_FAILED)
        error_prefix(err, "cannot ask warmpoold at %s", path);
out:
    if (call.fd >= 0)
        close(call.fd);
    buf_free(&call.input);
    buf_free(&request);
    return result;
}
