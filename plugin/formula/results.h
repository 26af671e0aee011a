/* results.h - an evaluation with everything it worked out, for people to read */
#ifndef WARMPOOL_FORMULA_RESULTS_H
#define WARMPOOL_FORMULA_RESULTS_H

#include "formula/formula.h"
#include "formula/value.h"

struct formula_variable {
    const char *name;
    struct formula_value value;
    char *text; /* the value as the results string has it */
};

/* The variables are in Batch's order: the three writable ones, then the user's by name. */
struct formula_results {
    char *text; /* Batch's results string */
    struct formula_variable *variables;
    size_t variable_count;
    bool failed;
    struct formula_error error; /* when failed */
    struct formula *formula;    /* private, like the next: what the variables point into */
    struct evaluation *run;
};

/* Parse and evaluate text. A formula that fails still has results: the input's targets and the
 * variables set so far. NULL only when memory runs out. */
struct formula_results *formula_results_create(const char *text, const struct formula_input *input);
void formula_results_destroy(struct formula_results *results);

#endif
