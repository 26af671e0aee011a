/* services.h - munged, slurmctld, the ordinary nodes and warmpoold */
#ifndef WARMPOOL_SANDBOX_SERVICES_H
#define WARMPOOL_SANDBOX_SERVICES_H

#include "sandbox/sandbox.h"

/* Give each a supervisor, without starting it. */
int services_create(const struct sandbox *sandbox, struct error *err);
/* Start each in turn and wait for it. The daemon needs the emulator, so the keeper must not call
 * this itself. On failure, problem has one or more lines. */
int services_start(const struct sandbox *sandbox, struct buf *problem);

#endif
