/* samples.h - GetSample and the other methods of a metric */
#ifndef WARMPOOL_FORMULA_SAMPLES_H
#define WARMPOOL_FORMULA_SAMPLES_H

#include "formula/evaluation.h"

/* NULL when there is none of that name. */
const struct method *formula_find_method(const char *name);
/* Gives 0, or -1 with the error set. */
int formula_call_method(const struct call *call, const struct builtin *metric,
                        struct formula_value *result);
/* What a metric is worth as a plain number: its newest sample, or 0. */
double formula_newest_sample(const struct evaluation *run, const struct builtin *metric);

#endif
