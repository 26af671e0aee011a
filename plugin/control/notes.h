/* notes.h - telling a job's owner why it waits */
#ifndef WARMPOOL_CONTROL_NOTES_H
#define WARMPOOL_CONTROL_NOTES_H

#include "control/state.h"
#include "control/waiters.h"

void notes_update(struct controller *c, struct array *array, const struct waiters *waiters);

#endif
