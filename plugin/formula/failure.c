#include "formula/failure.h"

#include <stdarg.h>
#include <stdio.h>

#include "base/text.h"

static const struct {
    const char *code;
    const char *message;
} failures[] = {
    [FAILURE_SYNTAX] = {"AutoScalingFormulaSyntaxError",
                        "The specified auto-scaling formula has a syntax error."},
    [FAILURE_TOO_LONG] = {"AutoScalingFormulaTooLong",
                          "The specified auto-scaling formula exceeds lengths limit."},
    [FAILURE_EVALUATION] = {"AutoScalingFormulaEvaluationError",
                            "The specified auto-scaling formula has evaluation error"},
    [FAILURE_SAMPLES] = {"InsufficientSampleData",
                         "Autoscale evaluation failed due to insufficient sample data"},
};

void formula_set_error(struct formula_error *err, enum failure failure, struct position where,
                       const char *format, ...)
{
    char cause[sizeof err->detail];
    va_list args;

    if (!err)
        return;
    va_start(args, format);
    vsnprintf(cause, sizeof cause, format, args);
    va_end(args);
    err->code = failures[failure].code;
    err->message = failures[failure].message;
    err->line = where.line;
    err->column = where.column;
    TEXT_FORMAT(err->detail, "Line %d, Col %d: %s", where.line, where.column, cause);
}
