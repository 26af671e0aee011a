/* failure.h - a formula's errors, with Batch's codes and in Batch's shape */
#ifndef WARMPOOL_FORMULA_FAILURE_H
#define WARMPOOL_FORMULA_FAILURE_H

#include "base/error.h"
#include "formula/formula.h"

/* Both count from 1. A column is a character, not a byte. */
struct position {
    int line;
    int column;
};

enum failure {
    FAILURE_SYNTAX,
    FAILURE_TOO_LONG,
    FAILURE_EVALUATION,
    FAILURE_SAMPLES,
};

/* err may be NULL. */
void formula_set_error(struct formula_error *err, enum failure failure, struct position where,
                       const char *format, ...) PRINTF_LIKE(4, 5);

/* The same, giving -1. A macro, because static analysis does not look into variadic functions. */
#define FORMULA_FAIL(...) (formula_set_error(__VA_ARGS__), -1)

#endif
