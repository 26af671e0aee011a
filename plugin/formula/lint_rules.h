/* lint_rules.h - what the linter's rules share */
#ifndef WARMPOOL_FORMULA_LINT_RULES_H
#define WARMPOOL_FORMULA_LINT_RULES_H

#include "formula/lint.h"
#include "formula/lint_flow.h"

struct lint {
    const struct formula *formula;
    const struct flow *flow;
    struct lint_findings *findings;
    struct lint_finding *latest; /* what lint_fix completes; NULL if it was left out */
    bool out_of_memory;
};

/* A rule reports once in one place. Every lint_warn is followed by a lint_fix. */
void lint_warn(struct lint *lint, const char *rule, struct position where, const char *format, ...)
    PRINTF_LIKE(4, 5);
void lint_fix(struct lint *lint, const char *format, ...) PRINTF_LIKE(2, 3);
/* A cleared note of that size for each term, for the caller to free; or NULL, which is reported. */
void *lint_notes(struct lint *lint, size_t size);

/* Whether two names are at most that many slips of the keyboard apart, case and "$" aside. */
bool lint_names_alike(const char *one, const char *other, int slips);

/* These read the text, so they work on what does not parse. The second reports if statements and
 * braces and overwrites them, keeping every position, so that the rest may parse; it gives whether
 * there were any. */
void lint_check_calls(struct lint *lint, const char *text);
bool lint_remove_blocks(struct lint *lint, char *text);
void lint_report_syntax(struct lint *lint, const struct formula_error *error);

/* What is wrong with an expression wherever it stands. */
void lint_check_expressions(struct lint *lint);
/* The rest hold only if the statements run in the order written. */
void lint_check_variables(struct lint *lint);
void lint_check_samples(struct lint *lint);
void lint_check_targets(struct lint *lint);
void lint_check_weekdays(struct lint *lint);
void lint_run_trials(struct lint *lint);

#endif
