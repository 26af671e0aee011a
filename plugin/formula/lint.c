/* lint.c - runs the rules and collects what they find */
#include "formula/lint.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/grow.h"
#include "base/text.h"
#include "formula/lint_rules.h"

/* Cuts at a character boundary, which vsnprintf would not. */
static void PRINTF_LIKE(3, 0)
    write_sentence(char *to, size_t size, const char *format, va_list args)
{
    char whole[1024];

    vsnprintf(whole, sizeof whole, format, args);
    text_copy(to, size, whole);
    text_make_printable(to);
}

static int in_order(const void *a, const void *b)
{
    const struct lint_finding *one = a;
    const struct lint_finding *other = b;

    if (one->line != other->line)
        return one->line - other->line;
    if (one->column != other->column)
        return one->column - other->column;
    return strcmp(one->rule, other->rule);
}

void lint_warn(struct lint *lint, const char *rule, struct position where, const char *format, ...)
{
    struct lint_findings *findings = lint->findings;
    struct lint_finding finding = {.rule = rule, .line = where.line, .column = where.column};
    va_list args;

    lint->latest = NULL;
    for (size_t i = 0; i < findings->count; i++) {
        if (in_order(&findings->items[i], &finding) == 0)
            return;
    }
    if (GROW(findings->items, findings->capacity, findings->count + 1) < 0) {
        lint->out_of_memory = true;
        return;
    }
    va_start(args, format);
    write_sentence(finding.text, sizeof finding.text, format, args);
    va_end(args);
    lint->latest = &findings->items[findings->count++];
    *lint->latest = finding;
}

void lint_fix(struct lint *lint, const char *format, ...)
{
    va_list args;

    if (!lint->latest)
        return;
    va_start(args, format);
    write_sentence(lint->latest->fix, sizeof lint->latest->fix, format, args);
    va_end(args);
}

void *lint_notes(struct lint *lint, size_t size)
{
    void *notes = calloc(lint->flow->count, size);

    lint->out_of_memory |= !notes;
    return notes;
}

static void check_formula(struct lint *lint, const struct formula *formula, bool as_written)
{
    struct flow *flow = flow_create(formula);

    if (!flow) {
        lint->out_of_memory = true;
        return;
    }
    lint->formula = formula;
    lint->flow = flow;
    lint_check_expressions(lint);
    if (as_written) {
        lint_check_variables(lint);
        lint_check_samples(lint);
        lint_check_targets(lint);
        lint_check_weekdays(lint);
        lint_run_trials(lint);
    }
    flow_destroy(flow);
}

/* Someone who wrote an if statement should hear of their other mistakes at the same time. */
static void check_unparsed(struct lint *lint, const char *text, struct formula_error *error)
{
    char *repaired = strdup(text);
    struct formula *formula = NULL;

    if (!repaired) {
        lint->out_of_memory = true;
        return;
    }
    if (lint_remove_blocks(lint, repaired))
        formula = formula_parse(repaired, error);
    if (formula)
        check_formula(lint, formula, false);
    else
        lint_report_syntax(lint, error);
    formula_destroy(formula);
    free(repaired);
}

int formula_lint(const char *text, struct lint_findings *findings)
{
    struct lint lint = {.findings = findings};
    struct formula_error error;
    struct formula *formula = formula_parse(text, &error);

    *findings = (struct lint_findings){0};
    if (strlen(text) > FORMULA_SIZE_LIMIT) {
        lint_report_syntax(&lint, &error);
    } else {
        lint_check_calls(&lint, text);
        if (formula)
            check_formula(&lint, formula, true);
        else
            check_unparsed(&lint, text, &error);
    }
    formula_destroy(formula);
    if (findings->count > 1)
        qsort(findings->items, findings->count, sizeof *findings->items, in_order);
    return lint.out_of_memory ? -1 : 0;
}

void lint_findings_free(struct lint_findings *findings)
{
    free(findings->items);
    *findings = (struct lint_findings){0};
}
