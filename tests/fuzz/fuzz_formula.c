/* Any text is refused or evaluated, and both entry points agree on the outcome. */
#include <assert.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/grow.h"
#include "formula/results.h"

static const double gappy[] = {3, NAN, 0, 8, 1e6, NAN, 2};

static const struct formula_input input = {
    .now = 1741790241.5,
    .target_dedicated = 5,
    .current_dedicated = 4,
    .task_slots_per_node = 1,
    .metrics = {[METRIC_PENDING_TASKS] = {.values = gappy, .count = COUNT_OF(gappy)},
                [METRIC_CPU_PERCENT] = {.count = 200, .constant = 0.5}},
};

static void check(const char *text, const struct formula_results *results)
{
    struct formula_targets targets = {.dedicated = 5};
    struct formula_error err = {0};
    struct formula *formula = formula_parse(text, &err);

    if (!formula || formula_evaluate(formula, &input, &targets, &err) < 0) {
        assert(results->failed);
        assert(err.code && err.line >= 1 && err.column >= 1);
        assert(targets.dedicated == 5 && targets.spot == 0 && !targets.deallocation_chosen);
    }
    assert(targets.dedicated >= 0 && targets.spot >= 0);
    assert(results->variables[0].value.number == (results->failed ? 5 : targets.dedicated));
    assert(!formula || formula_spot_line(formula) > 0 || targets.spot == 0);
    formula_destroy(formula);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *text = strndup((const char *)data, size);
    struct formula_results *results = text ? formula_results_create(text, &input) : NULL;

    if (results)
        check(text, results);
    formula_results_destroy(results);
    free(text);
    return 0;
}
