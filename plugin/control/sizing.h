/* sizing.h - from the targets and the demand to how many VMs are to be bought */
#ifndef WARMPOOL_CONTROL_SIZING_H
#define WARMPOOL_CONTROL_SIZING_H

#include "control/state.h"

void sizing_take_stock(struct controller *c, struct array *array);
/* Set the array's want, unwanted and limit. */
void sizing_plan(struct controller *c, struct array *array);
/* The same while one of its pools has never been seen: nothing more can be had. */
void sizing_plan_blind(struct array *array);

#endif
