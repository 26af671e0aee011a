#include "formula/calendar.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "base/text.h"
#include "formula/formula.h"

#define YEAR_1 INT64_C(-62135596800) /* in seconds since the epoch */
#define YEAR_10000 INT64_C(253402300800)

enum {
    FRACTION_DIGITS = 7
};

struct written_time {
    int year, month, day;
    int hour, minute, second;
    int64_t fraction; /* ticks */
    int64_t offset;   /* ticks ahead of UTC */
    int weekday;      /* -1 when not given */
};

bool formula_timestamp_valid(int64_t ticks)
{
    return ticks >= YEAR_1 * TICKS_PER_SECOND && ticks < YEAR_10000 * TICKS_PER_SECOND;
}

bool formula_timestamp_from_seconds(double seconds, int64_t *ticks)
{
    if (!(seconds >= (double)YEAR_1 && seconds < (double)YEAR_10000))
        return false;

    /* A double holds a present-day date to the microsecond; what lies below is noise. */
    double whole = floor(seconds);
    *ticks = (int64_t)whole * TICKS_PER_SECOND + llround((seconds - whole) * 1e6) * 10;
    return formula_timestamp_valid(*ticks);
}

/* Each take function moves *text past what it reads. */
static bool take(const char **text, const char *expected)
{
    if (!text_starts_with(*text, expected))
        return false;
    *text += strlen(expected);
    return true;
}

static int count_digits(const char *text)
{
    return (int)strspn(text, "0123456789");
}

static bool take_digits(const char **text, int digits, int *number)
{
    if (count_digits(*text) < digits)
        return false;
    for (*number = 0; digits > 0; digits--)
        *number = *number * 10 + *(*text)++ - '0';
    return true;
}

/* The index of the three-letter name in a run of them, or -1. */
static int take_name(const char **text, const char *names)
{
    for (int i = 0; *names; i++, names += 3) {
        if (strncmp(*text, names, 3) == 0) {
            *text += 3;
            return i;
        }
    }
    return -1;
}

static bool take_fraction(const char **text, int64_t *ticks)
{
    int digits = count_digits(*text);
    int number;

    if (digits < 1 || digits > FRACTION_DIGITS || !take_digits(text, digits, &number))
        return false;
    for (*ticks = number; digits < FRACTION_DIGITS; digits++)
        *ticks *= 10;
    return true;
}

static bool take_clock(const char **text, struct written_time *time)
{
    if (!take_digits(text, 2, &time->hour) || !take(text, ":")
        || !take_digits(text, 2, &time->minute))
        return false;
    if (!take(text, ":"))
        return true;
    return take_digits(text, 2, &time->second)
           && (!take(text, ".") || take_fraction(text, &time->fraction));
}

static bool take_offset(const char **text, const char *separator, int64_t *offset)
{
    bool behind = take(text, "-");
    int hours;
    int minutes;

    if ((!behind && !take(text, "+")) || !take_digits(text, 2, &hours) || !take(text, separator)
        || !take_digits(text, 2, &minutes))
        return false;
    *offset = (behind ? -1 : 1) * (hours * TICKS_PER_HOUR + minutes * TICKS_PER_MINUTE);
    return hours < 24 && minutes < 60;
}

/* W3C-DTF may end after the year, the month or the day. */
static bool read_w3c(const char *text, struct written_time *time)
{
    *time = (struct written_time){.month = 1, .day = 1, .weekday = -1};
    if (!take_digits(&text, 4, &time->year))
        return false;
    if (*text && !(take(&text, "-") && take_digits(&text, 2, &time->month)))
        return false;
    if (*text && !(take(&text, "-") && take_digits(&text, 2, &time->day)))
        return false;
    if (*text && !(take(&text, "T") && take_clock(&text, time)))
        return false;
    if (*text && !take(&text, "Z") && !take_offset(&text, ":", &time->offset))
        return false;
    return *text == '\0';
}

static bool read_rfc1123(const char *text, struct written_time *time)
{
    *time = (struct written_time){.weekday = take_name(&text, "SunMonTueWedThuFriSat")};
    if (time->weekday >= 0 && !take(&text, ", "))
        return false;
    if (!take_digits(&text, count_digits(text) == 1 ? 1 : 2, &time->day) || !take(&text, " "))
        return false;
    time->month = 1 + take_name(&text, "JanFebMarAprMayJunJulAugSepOctNovDec");
    return take(&text, " ") && take_digits(&text, 4, &time->year) && take(&text, " ")
           && take_clock(&text, time) && take(&text, " ")
           && (take(&text, "GMT") || take(&text, "UT") || take_offset(&text, "", &time->offset))
           && *text == '\0';
}

bool formula_timestamp_parse(const char *text, int64_t *ticks)
{
    struct written_time time;

    if (!read_w3c(text, &time) && !read_rfc1123(text, &time))
        return false;

    /* timegm carries 30 February over into March, which gives it away. */
    struct tm date = {.tm_year = time.year - 1900, .tm_mon = time.month - 1, .tm_mday = time.day};
    int64_t midnight = timegm(&date);
    if (date.tm_mon != time.month - 1 || date.tm_mday != time.day
        || (time.weekday >= 0 && date.tm_wday != time.weekday) || time.hour > 23 || time.minute > 59
        || time.second > 59)
        return false;
    *ticks = (midnight + time.second) * TICKS_PER_SECOND + time.hour * TICKS_PER_HOUR
             + time.minute * TICKS_PER_MINUTE + time.fraction - time.offset;
    return formula_timestamp_valid(*ticks);
}

/* Never negative, also before the epoch. */
static int64_t fraction_of(int64_t ticks)
{
    return (ticks % TICKS_PER_SECOND + TICKS_PER_SECOND) % TICKS_PER_SECOND;
}

static time_t seconds_of(int64_t ticks)
{
    return (ticks - fraction_of(ticks)) / TICKS_PER_SECOND;
}

bool formula_parse_time(const char *text, double *seconds)
{
    int64_t ticks;

    if (!formula_timestamp_parse(text, &ticks))
        return false;
    *seconds = (double)seconds_of(ticks) + (double)fraction_of(ticks) / (double)TICKS_PER_SECOND;
    return true;
}

struct tm formula_timestamp_split(int64_t ticks)
{
    time_t seconds = seconds_of(ticks);
    struct tm parts = {0};

    gmtime_r(&seconds, &parts);
    return parts;
}

void formula_timestamp_print(struct buf *out, int64_t ticks)
{
    struct tm parts = formula_timestamp_split(ticks);

    buf_printf(out, "%04d-%02d-%02dT%02d:%02d:%02d.%03dZ", parts.tm_year + 1900, parts.tm_mon + 1,
               parts.tm_mday, parts.tm_hour, parts.tm_min, parts.tm_sec,
               (int)(fraction_of(ticks) * 1000 / TICKS_PER_SECOND));
}

static void print_seconds(struct buf *out, uint64_t ticks)
{
    uint64_t fraction = ticks % TICKS_PER_SECOND;
    int digits = FRACTION_DIGITS;

    buf_printf(out, "%" PRIu64, ticks / TICKS_PER_SECOND);
    if (fraction > 0) {
        for (; fraction % 10 == 0; digits--)
            fraction /= 10;
        buf_printf(out, ".%0*" PRIu64, digits, fraction);
    }
    buf_puts(out, "S");
}

static void print_unit(struct buf *out, uint64_t count, char unit)
{
    if (count > 0)
        buf_printf(out, "%" PRIu64 "%c", count, unit);
}

void formula_interval_print(struct buf *out, int64_t ticks)
{
    uint64_t length = ticks < 0 ? -(uint64_t)ticks : (uint64_t)ticks;

    buf_puts(out, ticks < 0 ? "-P" : "P");
    print_unit(out, length / TICKS_PER_DAY, 'D');
    if (length > 0 && length % TICKS_PER_DAY == 0)
        return;
    buf_puts(out, "T");
    print_unit(out, length % TICKS_PER_DAY / TICKS_PER_HOUR, 'H');
    print_unit(out, length % TICKS_PER_HOUR / TICKS_PER_MINUTE, 'M');
    if (length == 0 || length % TICKS_PER_MINUTE > 0)
        print_seconds(out, length % TICKS_PER_MINUTE);
}
