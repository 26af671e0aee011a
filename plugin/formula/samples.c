/* samples.c - a sample is addressed by its age in periods: 0 was taken now. Nothing here looks at
 * more of the history than the formula asked for. */
#include "formula/samples.h"

#include <math.h>
#include <string.h>

#include "base/grow.h"
#include "formula/calendar.h"
#include "formula/number.h"

#define PERIOD (FORMULA_SAMPLE_PERIOD * TICKS_PER_SECOND)

enum {
    DEFAULT_PERCENT = 70
};

struct history {
    const char *name;
    const struct formula_series *series;
};

struct method {
    const char *name;
    int (*call)(const struct call *call, struct history history, struct formula_value *result);
    size_t most_arguments;
    const char *usage;
};

/* The ages from newest up to but not including end, all within the series. */
struct window {
    size_t newest;
    size_t end;
    size_t found;
    double percent; /* of the samples expected */
};

static struct history history_of(const struct evaluation *run, const struct builtin *metric)
{
    static const struct formula_series none;
    const struct formula_series *series =
        metric->kind == BUILTIN_METRIC ? &run->input->metrics[metric->which] : &none;

    if (!series->values && isnan(series->constant))
        series = &none;
    return (struct history){metric->name, series};
}

static double sample_at(const struct formula_series *series, size_t age)
{
    return series->values ? series->values[series->count - 1 - age] : series->constant;
}

static size_t count_samples(const struct formula_series *series, size_t newest, size_t end)
{
    size_t found = 0;

    if (!series->values)
        return end - newest;
    for (size_t age = newest; age < end; age++)
        found += !isnan(sample_at(series, age));
    return found;
}

static struct window newest_samples(const struct formula_series *series, double wanted)
{
    struct window window = {0};

    for (; window.end < series->count && (double)(window.found + 1) <= wanted; window.end++)
        window.found += !isnan(sample_at(series, window.end));
    return window;
}

double formula_newest_sample(const struct evaluation *run, const struct builtin *metric)
{
    const struct formula_series *series = history_of(run, metric).series;
    struct window window = newest_samples(series, 1);

    return window.found > 0 ? sample_at(series, window.end - 1) : 0;
}

static bool is_bound(const struct call *call, size_t index)
{
    return index < call->count
           && (call->arguments[index].type == FORMULA_TIMESTAMP
               || call->arguments[index].type == FORMULA_INTERVAL);
}

/* How many of the leading arguments are bounds. */
static size_t count_bounds(const struct call *call)
{
    return is_bound(call, 0) ? 1 + (size_t)is_bound(call, 1) : 0;
}

static int64_t ticks_ago(const struct call *call, size_t index)
{
    const struct formula_value *bound = &call->arguments[index];

    return bound->type == FORMULA_TIMESTAMP ? call->run->now - bound->ticks : bound->ticks;
}

/* The age of the newest sample that is at least this old. */
static size_t age_at(const struct formula_series *series, int64_t ticks)
{
    uint64_t age = ticks > 0 ? (uint64_t)((ticks - 1) / PERIOD + 1) : 0;

    return age < series->count ? (size_t)age : series->count;
}

static struct window window_between(const struct call *call, const struct formula_series *series)
{
    int64_t one = ticks_ago(call, 0);
    int64_t other = count_bounds(call) == 2 ? ticks_ago(call, 1) : 0;
    int64_t near = one < other ? one : other;
    int64_t far = one < other ? other : one;
    uint64_t expected = ((uint64_t)far - (uint64_t)near) / PERIOD;
    struct window window = {.newest = age_at(series, near), .end = age_at(series, far)};

    window.found = count_samples(series, window.newest, window.end);
    window.percent = fmin(100, 100 * (double)window.found / fmax(1, (double)expected));
    return window;
}

static int collect(const struct call *call, const struct formula_series *series,
                   struct window window, struct formula_value *result)
{
    double *items = formula_allocate(call->run, call->node, window.found, sizeof *items);
    size_t count = 0;

    if (!items)
        return -1;
    for (size_t age = window.end; age > window.newest; age--) {
        double sample = sample_at(series, age - 1);

        if (!isnan(sample))
            items[count++] = sample;
    }
    *result = formula_vector(items, count);
    return 0;
}

static int wrong_arguments(const struct call *call)
{
    return EVALUATION_FAIL(call->run, call->node, "%s takes %s", call->node->text,
                           call->node->method->usage);
}

static int get_newest(const struct call *call, struct history history, struct formula_value *result)
{
    double wanted = call->arguments[0].number;

    if (!(wanted >= 0))
        return EVALUATION_FAIL(call->run, call->node, "Cannot take %s samples",
                               formula_number_text(wanted).text);
    return collect(call, history.series, newest_samples(history.series, wanted), result);
}

static int get_sample(const struct call *call, struct history history, struct formula_value *result)
{
    size_t bounds = count_bounds(call);
    bool number_last = call->count == bounds + 1 && call->arguments[bounds].type == FORMULA_DOUBLE;

    if (bounds == 0 && number_last)
        return get_newest(call, history, result);
    if (bounds == 0 || (call->count != bounds && !number_last))
        return wrong_arguments(call);

    double wanted = number_last ? call->arguments[bounds].number : DEFAULT_PERCENT;
    struct window window = window_between(call, history.series);
    if (!(window.percent >= wanted))
        return FORMULA_FAIL(call->run->err, FAILURE_SAMPLES, call->node->open,
                            "Insufficient data from data set: %s wanted %s%%, received %s%%",
                            history.name, formula_number_text(wanted).text,
                            formula_number_text(window.percent).text);
    return collect(call, history.series, window, result);
}

static int get_sample_percent(const struct call *call, struct history history,
                              struct formula_value *result)
{
    if (call->count == 0 || call->count != count_bounds(call))
        return wrong_arguments(call);
    *result = formula_double(window_between(call, history.series).percent);
    return 0;
}

static int get_count(const struct call *call, struct history history, struct formula_value *result)
{
    (void)call;
    *result = formula_double((double)count_samples(history.series, 0, history.series->count));
    return 0;
}

static int get_begin_time(const struct call *call, struct history history,
                          struct formula_value *result)
{
    for (size_t end = history.series->count; end > 0; end--) {
        if (!isnan(sample_at(history.series, end - 1))) {
            *result = formula_timestamp(call->run->now - (int64_t)(end - 1) * PERIOD);
            return 0;
        }
    }
    return EVALUATION_FAIL(call->run, call->node, "%s has no samples, so its history has no start",
                           history.name);
}

static int get_period(const struct call *call, struct history history, struct formula_value *result)
{
    (void)call;
    (void)history;
    *result = formula_interval(PERIOD);
    return 0;
}

static const struct method methods[] = {
    {"GetSample", get_sample, 3,
     "a count, or one or two timestamps or timeintervals and an optional percent"},
    {"GetSamplePercent", get_sample_percent, 2, "one or two timestamps or timeintervals"},
    {"Count", get_count, 0, "no arguments"},
    {"HistoryBeginTime", get_begin_time, 0, "no arguments"},
    {"GetSamplePeriod", get_period, 0, "no arguments"},
};

const struct method *formula_find_method(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(methods); i++) {
        if (strcmp(methods[i].name, name) == 0)
            return &methods[i];
    }
    return NULL;
}

int formula_call_method(const struct call *call, const struct builtin *metric,
                        struct formula_value *result)
{
    const struct method *method = call->node->method;

    if (call->count > method->most_arguments)
        return wrong_arguments(call);
    return method->call(call, history_of(call->run, metric), result);
}
