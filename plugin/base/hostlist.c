#include "base/hostlist.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "base/grow.h"
#include "base/text.h"

#define SEPARATORS ", \t\r\n"
#define DIGITS "0123456789"

enum {
    DIGIT_LIMIT = 18, /* what a long long always holds */
    QUOTE_LIMIT = 60, /* how much of a bad item a message repeats */
};

/* The numbers from low to high, padded with zeros to width. */
struct range {
    long long low;
    long long high;
    int width;
};

struct expansion {
    struct hostlist_names *list;
    const char *end; /* of the item being expanded */
    char name[NAME_SIZE];
    struct error *err;
};

static int expand_from(struct expansion *expansion, const char *at, size_t len);

static int name_too_long(struct error *err)
{
    return error_set(err, "a name is longer than %d characters", NAME_SIZE - 1);
}

static int add_name(struct expansion *expansion, size_t len)
{
    struct hostlist_names *list = expansion->list;

    if (list->count >= HOSTLIST_LIMIT)
        return error_set(expansion->err, "more than %d names", HOSTLIST_LIMIT);
    if (GROW(list->names, list->capacity, list->count + 1) < 0)
        return error_no_memory(expansion->err);
    list->names[list->count] = strndup(expansion->name, len);
    if (!list->names[list->count])
        return error_no_memory(expansion->err);
    list->count++;
    return 0;
}

/* Gives the number of digits read, or 0. */
static int read_number(const char **at, long long *number)
{
    size_t len = strspn(*at, DIGITS);

    if (len == 0 || len > DIGIT_LIMIT)
        return 0;
    *number = strtoll(*at, NULL, 10);
    *at += len;
    return (int)len;
}

static int read_range(const char **at, struct range *range, struct error *err)
{
    range->width = read_number(at, &range->low);
    range->high = range->low;
    bool valid = range->width > 0;
    if (valid && **at == '-') {
        (*at)++;
        valid = read_number(at, &range->high) > 0;
    }
    if (!valid || (**at != ',' && **at != ']'))
        return error_set(err, "brackets hold numbers and ranges, as in [1-4,7]");
    if (range->high < range->low)
        return error_set(err, "the range %lld-%lld runs backwards", range->low, range->high);
    return 0;
}

/* Every level of the recursion lengthens the name, so NAME_SIZE bounds its depth. */
static int expand_brackets(struct expansion *expansion, const char *at, size_t len)
{
    const char *closing = memchr(at, ']', (size_t)(expansion->end - at));
    struct range range = {0};

    if (!closing)
        return error_set(expansion->err, "a [ is never closed");
    while (at < closing) {
        at++; /* the bracket, or a comma */
        if (read_range(&at, &range, expansion->err) < 0)
            return -1;
        for (long long number = range.low; number <= range.high; number++) {
            char *tail = expansion->name + len;

            if (!text_format(tail, NAME_SIZE - len, "%0*lld", range.width, number))
                return name_too_long(expansion->err);
            if (expand_from(expansion, closing + 1, len + strlen(tail)) < 0)
                return -1;
        }
    }
    return 0;
}

/* The first len characters of the name are settled; at is what remains of the item. */
static int expand_from(struct expansion *expansion, const char *at, size_t len)
{
    for (; at < expansion->end; at++) {
        if (*at == '[')
            return expand_brackets(expansion, at, len);
        if (!isalnum((unsigned char)*at) && !strchr("-_.", *at))
            return error_set(expansion->err, "a name holds only letters, digits, -, _ and .");
        if (len == NAME_SIZE - 1)
            return name_too_long(expansion->err);
        expansion->name[len++] = *at;
    }
    return add_name(expansion, len);
}

static const char *end_of_item(const char *at)
{
    bool in_brackets = false;

    for (; *at && (in_brackets || !strchr(SEPARATORS, *at)); at++)
        if (*at == '[' || *at == ']')
            in_brackets = *at == '[';
    return at;
}

static void shorten(struct hostlist_names *list, size_t count)
{
    while (list->count > count)
        free(list->names[--list->count]);
}

int hostlist_expand(struct hostlist_names *list, const char *expression, struct error *err)
{
    struct expansion expansion = {.list = list, .err = err};
    const char *at = expression + strspn(expression, SEPARATORS);
    size_t before = list->count;

    while (*at) {
        expansion.end = end_of_item(at);
        if (expand_from(&expansion, at, 0) < 0) {
            int len = expansion.end - at < QUOTE_LIMIT ? (int)(expansion.end - at) : QUOTE_LIMIT;

            shorten(list, before);
            if (before == 0)
                hostlist_names_free(list);
            return error_prefix(err, "bad host list \"%.*s\"", len, at);
        }
        at = expansion.end + strspn(expansion.end, SEPARATORS);
    }
    return 0;
}

/* The length of what comes before a name's final number, or 0 if it cannot go in brackets. */
static size_t prefix_length(const char *name)
{
    size_t len = strlen(name);
    size_t prefix = len;

    while (prefix > 0 && isdigit((unsigned char)name[prefix - 1]))
        prefix--;
    return prefix == len || len - prefix > DIGIT_LIMIT ? 0 : prefix;
}

static size_t count_same_prefix(const char *const *names, size_t count, size_t prefix)
{
    size_t same = 1;

    while (prefix > 0 && same < count && prefix_length(names[same]) == prefix
           && strncmp(names[same], names[0], prefix) == 0)
        same++;
    return same;
}

static size_t count_consecutive(const char *const *names, size_t count, size_t prefix)
{
    long long low = strtoll(names[0] + prefix, NULL, 10);
    int width = (int)strlen(names[0] + prefix);
    char expected[NAME_SIZE];
    size_t run = 1;

    for (; run < count; run++) {
        TEXT_FORMAT(expected, "%0*lld", width, low + (long long)run);
        if (!text_equal(names[run] + prefix, expected))
            break;
    }
    return run;
}

static void add_brackets(struct buf *out, const char *const *names, size_t count, size_t prefix)
{
    buf_add(out, names[0], prefix);
    for (size_t at = 0; at < count;) {
        size_t run = count_consecutive(names + at, count - at, prefix);

        buf_printf(out, "%c%s", at == 0 ? '[' : ',', names[at] + prefix);
        if (run > 1)
            buf_printf(out, "-%s", names[at + run - 1] + prefix);
        at += run;
    }
    buf_puts(out, "]");
}

void hostlist_compress(struct buf *out, const char *const *names, size_t count)
{
    for (size_t at = 0; at < count;) {
        size_t prefix = prefix_length(names[at]);
        size_t same = count_same_prefix(names + at, count - at, prefix);

        if (at > 0)
            buf_puts(out, ",");
        if (same > 1)
            add_brackets(out, names + at, same, prefix);
        else
            buf_puts(out, names[at]);
        at += same;
    }
}

void hostlist_names_free(struct hostlist_names *list)
{
    shorten(list, 0);
    free((void *)list->names);
    *list = (struct hostlist_names){0};
}
