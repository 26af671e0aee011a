/* keeper.h - the process that a sandbox lives in */
#ifndef WARMPOOL_SANDBOX_KEEPER_H
#define WARMPOOL_SANDBOX_KEEPER_H

#include "sandbox/sandbox.h"

/* Run the cluster until COMMAND ends or the lifeline closes, and give the exit status. Each byte
 * on the lifeline is a signal for COMMAND. The caller removes the files. */
int keeper_run(const struct sandbox *sandbox, int lifeline);

#endif
