#include "template/value.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/text.h"

#define BLANKS " \t"

static bool is_quote(char c)
{
    return c == '"' || c == '\'';
}

static bool starts_comment(const char *start, const char *at)
{
    return *at == '#' && at > start && isblank((unsigned char)at[-1]);
}

/* Past the double-quoted string of an expression. */
static const char *skip_string(const char *at)
{
    for (at++; *at && *at != '"'; at++)
        if (*at == '\\' && at[1])
            at++;
    return *at ? at + 1 : at;
}

/* Past a ${...}, which may hold strings and further braces. */
static const char *skip_braces(const char *at)
{
    size_t depth = 1;

    at += 2;
    while (*at && depth > 0) {
        depth += *at == '{';
        depth -= *at == '}';
        at = *at == '"' ? skip_string(at) : at + 1;
    }
    return at;
}

/* The comma, comment or NUL that ends the item. A quote counts only at an item's start. */
static const char *end_of_item(const char *start)
{
    const char *at = start + strspn(start, BLANKS);
    const char *closing = is_quote(*at) ? strchr(at + 1, *at) : NULL;

    if (closing)
        at = closing + 1;
    while (*at && *at != ',' && !starts_comment(start, at))
        at = text_starts_with(at, "${") ? skip_braces(at) : at + 1;
    return at;
}

size_t template_value_length(const char *line, enum template_form form)
{
    const char *at = line;

    if (form == TEMPLATE_EXPRESSION) {
        while (*at && !starts_comment(line, at))
            at = *at == '"' ? skip_string(at) : at + 1;
    } else {
        at = end_of_item(at);
        while (*at == ',')
            at = end_of_item(at + 1);
    }
    return (size_t)(at - line);
}

static char *copy_text(const char *start, size_t len, struct error *err)
{
    char *text = strndup(start, len);

    if (!text)
        error_no_memory(err);
    return text;
}

static char *unquote(const char *start, const char *end, struct error *err)
{
    while (start < end && isblank((unsigned char)*start))
        start++;
    while (end > start && isblank((unsigned char)end[-1]))
        end--;
    size_t len = (size_t)(end - start);
    if (len == 0 || !is_quote(*start))
        return copy_text(start, len, err);
    if (!memchr(start + 1, *start, len - 1)) {
        error_set(err, "the opening %c is never closed", *start);
        return NULL;
    }
    return end[-1] == *start ? copy_text(start + 1, len - 2, err) : copy_text(start, len, err);
}

static int refuse_expression(const struct template_attribute *attribute, struct error *err)
{
    if (attribute->form == TEMPLATE_EXPRESSION)
        return error_set(err, "expressions (:=) are not supported; write the value after =");
    return 0;
}

static int check_plain_value(const struct template_attribute *attribute, struct error *err)
{
    if (attribute->form != TEMPLATE_PLAIN)
        return refuse_expression(attribute, err);
    /* It comes with text pasted from a web page, and nobody would see it in a later message. */
    if (strstr(attribute->raw, "\xc2\xa0"))
        return error_set(err, "the value holds a no-break space; retype it with ordinary ones");
    for (const char *at = strchr(attribute->raw, '$'); at; at = strchr(at + 1, '$'))
        if (isalnum((unsigned char)at[1]) || at[1] == '_' || at[1] == '{')
            return error_set(err, "parameters ($Name and ${...}) are not supported; write the "
                                  "value itself, between ''' marks if its $ is plain text");
    return 0;
}

char *template_verbatim(const struct template_attribute *attribute, struct error *err)
{
    size_t len = strlen(attribute->raw);

    if (refuse_expression(attribute, err) < 0)
        return NULL;
    if (attribute->form == TEMPLATE_LITERAL)
        return copy_text(attribute->raw, len, err);
    return unquote(attribute->raw, attribute->raw + len, err);
}

char *template_text(const struct template_attribute *attribute, struct error *err)
{
    return check_plain_value(attribute, err) < 0 ? NULL : template_verbatim(attribute, err);
}

/* Takes over item, which is NULL if making it failed. */
static int add_item(struct template_list *list, char *item, struct error *err)
{
    if (item && list->count < TEMPLATE_LIST_LIMIT) {
        list->items[list->count++] = item;
        return 0;
    }
    if (item)
        error_set(err, "a list holds at most %d items", TEMPLATE_LIST_LIMIT);
    free(item);
    template_list_free(list);
    return -1;
}

int template_list(const struct template_attribute *attribute, struct template_list *list,
                  struct error *err)
{
    if (check_plain_value(attribute, err) < 0)
        return -1;
    if (attribute->form == TEMPLATE_LITERAL)
        return add_item(list, template_verbatim(attribute, err), err);
    for (const char *at = attribute->raw; *at;) {
        const char *end = end_of_item(at);

        if (add_item(list, unquote(at, end, err), err) < 0)
            return -1;
        at = *end ? end + 1 : end;
    }
    return 0;
}

void template_list_free(struct template_list *list)
{
    while (list->count > 0)
        free(list->items[--list->count]);
}

bool template_to_bool(const char *text, bool *value)
{
    if (strcasecmp(text, "true") != 0 && strcasecmp(text, "false") != 0)
        return false;
    *value = strcasecmp(text, "true") == 0;
    return true;
}

/* Gives what follows the number, or NULL. Not strtod, whose decimal point follows the locale. */
static const char *read_decimal(const char *at, double *value)
{
    enum {
        DIGIT_LIMIT = 30
    };
    double whole = 0;
    double scale = 1;
    bool after_point = false;
    int digits = 0;

    for (; isdigit((unsigned char)*at) || (*at == '.' && !after_point); at++) {
        if (*at == '.') {
            after_point = true;
            continue;
        }
        if (++digits > DIGIT_LIMIT)
            return NULL;
        whole = whole * 10 + (*at - '0');
        scale *= after_point ? 10 : 1;
    }
    *value = whole / scale;
    return digits > 0 ? at : NULL;
}

bool template_to_number(const char *text, double *value)
{
    const char *rest = read_decimal(text, value);

    return rest && *rest == '\0';
}

bool template_to_seconds(const char *text, double *value)
{
    static const char units[] = "smhd";
    static const double seconds[] = {1, 60, 3600, 86400};
    bool ticked = *text == '`';
    const char *rest = read_decimal(text + ticked, value);

    if (!rest)
        return false;
    rest += strspn(rest, BLANKS);
    const char *unit = *rest ? strchr(units, tolower((unsigned char)*rest)) : NULL;
    if (unit) {
        *value *= seconds[unit - units];
        rest++;
    }
    /* Only zero means the same in every unit. */
    return (unit || *value == 0) && text_equal(rest, ticked ? "`" : "");
}

int template_quote(struct buf *out, const char *value, struct error *err)
{
    if (strchr(value, '\r'))
        return error_set(err, "a value cannot hold a carriage return");
    if (!strstr(value, "'''"))
        buf_printf(out, "'''%s'''", value);
    else if (!strpbrk(value, "\"$\n"))
        buf_printf(out, "\"%s\"", value);
    else
        return error_set(err, "a value cannot hold ''' as well as \", $ or a new line");
    return 0;
}
