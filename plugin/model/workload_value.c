/* The numbers, durations and times in a workload's rows. */
#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "base/text.h"
#include "model/workload_private.h"

#define DIGITS "0123456789"
#define TIME_LIMIT 1e11 /* seconds; milliseconds since 1970 are beyond it */

enum {
    NUMBER_SIZE = 48
};

/* "1,234" is a thousand and more to some, and little over one to others. */
static bool may_group_thousands(const char *text)
{
    size_t before = strspn(text, DIGITS);

    return *text != '0' && before >= 1 && before <= 3 && text[before] == ','
           && strspn(text + before + 1, DIGITS) == 3;
}

/* The problem with the text, or NULL if it is a number from 0. */
static const char *parse_number(struct reading *reading, const char *text, const char *expected,
                                double *value)
{
    char plain[NUMBER_SIZE];
    char *end;

    /* strtod alone would take "nan", "inf" and hexadecimal. */
    if (!*text || text[strspn(text, DIGITS ".,+-eE")] || !TEXT_COPY(plain, text))
        return expected;
    if (!reading->comma_is_decimal && may_group_thousands(text))
        return "write numbers with a decimal point, and no separator of thousands";
    char *mark = strpbrk(plain, ".,");
    if (mark && reading->decimal_mark && reading->decimal_mark != *mark)
        return "the file has numbers with both ',' and '.'; write them without a separator of "
               "thousands";
    if (mark) {
        reading->decimal_mark = *mark;
        *mark = '.';
    }
    *value = strtod(plain, &end);
    if (*end)
        return expected;
    return *value < 0 ? "it cannot be negative" : NULL;
}

/* [DAYS-]HOURS:MINUTES:SECONDS or MINUTES:SECONDS, perhaps with a fraction. */
static bool parse_clock(const char *text, double *seconds)
{
    size_t digits = strspn(text, DIGITS);
    double days = 0;
    int parts = 0;

    if (digits > 0 && text[digits] == '-') {
        days = strtod(text, NULL);
        text += digits + 1;
    }
    for (*seconds = 0;; text++) {
        double part = 0;

        if (!isdigit((unsigned char)*text))
            return false;
        for (; isdigit((unsigned char)*text); text++)
            part = part * 10 + (*text - '0');
        if (parts++ > 0 && part >= 60)
            return false;
        *seconds = *seconds * 60 + part;
        if (*text != ':')
            break;
    }
    if (*text == '.' && !text[1 + strspn(text + 1, DIGITS)])
        *seconds += strtod(text, NULL);
    else if (*text)
        return false;
    *seconds += days * SECONDS_PER_DAY;
    return parts == 3 || (parts == 2 && days == 0);
}

int value_runtime(struct reading *reading, const char *column, const char *text, double *seconds)
{
    const char *expected = "expected seconds, or [DAYS-]HH:MM:SS";
    const char *problem;

    if (strchr(text, ':'))
        problem = parse_clock(text, seconds) ? NULL : expected;
    else
        problem = parse_number(reading, text, expected, seconds);
    if (problem)
        return reading_refuse(reading, column, text, problem);
    if (*seconds > WORKLOAD_RUNTIME_LIMIT_DAYS * SECONDS_PER_DAY)
        return reading_fail(reading, "%s is longer than the limit of %d days", column,
                            WORKLOAD_RUNTIME_LIMIT_DAYS);
    return 0;
}

/* A time without a zone is taken as UTC: only differences matter. */
static bool parse_date(const char *text, double *seconds)
{
    struct tm time = {0};
    struct tm zone = {0};
    double fraction = 0;
    const char *rest = strptime(text, "%Y-%m-%d", &time);

    if (!rest || strspn(text, DIGITS) != 4 || (*rest != 'T' && *rest != ' '))
        return false;
    rest = strptime(rest + 1, "%H:%M:%S", &time);
    if (rest && *rest == '.') {
        double weight = 1;

        for (rest++; isdigit((unsigned char)*rest); rest++) {
            weight /= 10;
            fraction += (*rest - '0') * weight;
        }
    }
    if (rest && *rest)
        rest = strptime(rest, "%z", &zone);
    if (!rest || *rest)
        return false;
    int day = time.tm_mday;
    *seconds = (double)(timegm(&time) - zone.tm_gmtoff) + fraction;
    return time.tm_mday == day; /* timegm turns 30 February into March */
}

int value_time(struct reading *reading, const char *column, const char *text, double *seconds)
{
    const char *expected = "expected seconds, or a time such as 2025-03-12T14:37:21";
    const char *problem;

    if (strchr(text, ':'))
        problem = parse_date(text, seconds) ? NULL : expected;
    else
        problem = parse_number(reading, text, expected, seconds);
    if (!problem && *seconds > TIME_LIMIT)
        problem = "that is too large for a time in seconds";
    return problem ? reading_refuse(reading, column, text, problem) : 0;
}

int value_count(struct reading *reading, const char *column, const char *text, int *count)
{
    const char *expected = "expected a whole number";
    char number[NUMBER_SIZE];
    double unit = 1;
    double value = 0;

    if (!TEXT_COPY(number, text) || !*number)
        return reading_refuse(reading, column, text, expected);
    char *last = number + strlen(number) - 1;
    if (*last == 'K' || *last == 'M') {
        unit = *last == 'K' ? 1024 : 1024 * 1024;
        *last = '\0';
    }
    const char *problem = parse_number(reading, number, expected, &value);
    if (!problem && unit == 1 && value != floor(value))
        problem = expected;
    if (!problem && value * unit > WORKLOAD_SIZE_LIMIT)
        problem = "no job is that large";
    if (problem)
        return reading_refuse(reading, column, text, problem);
    *count = (int)lround(value * unit);
    return 0;
}
