/* control_socket.h - the listening socket and its file, for control_server.c */
#ifndef WARMPOOL_WIRE_CONTROL_SOCKET_H
#define WARMPOOL_WIRE_CONTROL_SOCKET_H

#include <sys/stat.h>

#include "wire/control_protocol.h"

struct control_socket {
    int fd; /* non-blocking */
    struct sockaddr_un address;
    struct stat file; /* all zero until the file is ours */
};

/* Call control_socket_close whether or not this succeeds. */
int control_socket_open(struct control_socket *listening, const char *path, struct error *err);
void control_socket_close(struct control_socket *listening);

#endif
