/* orders.h - the administrator's orders and questions, as they come over the control socket */
#ifndef WARMPOOL_DAEMON_ORDERS_H
#define WARMPOOL_DAEMON_ORDERS_H

#include "daemon/daemon.h"
#include "wire/control_server.h"

/* Gives false, having done nothing, for another verb. Questions change nothing, so anyone may
 * ask them. */
bool orders_answer_question(struct daemon *daemon, struct control_request *request,
                            const char *verb, const char *argument);
/* Does nothing with a verb that is not an order. */
void orders_carry_out(struct daemon *daemon, struct control_request *request, const char *verb,
                      const char *argument);

#endif
