#include "template/value.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/text.h"
#include "template/expression.h"
#include "template/operators.h"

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

int template_check_typing(const char *text, struct error *err)
{
    if (strstr(text, "\xc2\xa0") || strstr(text, "\xe2\x80\xaf") || strstr(text, "\xe2\x80\x8b"))
        return error_set(
            err, "found a no-break space or an invisible one; retype it with ordinary ones");
    if (strstr(text, "\xe2\x80\x9c") || strstr(text, "\xe2\x80\x9d") || strstr(text, "\xe2\x80\x98")
        || strstr(text, "\xe2\x80\x99"))
        return error_set(err, "found a curly quote; retype it as a straight one");
    return 0;
}

/* The text from start to end without its blanks and quotes, as a string that the scope owns. */
static const char *unquote(struct scope *scope, const char *start, const char *end, bool *quoted)
{
    while (start < end && isblank((unsigned char)*start))
        start++;
    while (end > start && isblank((unsigned char)end[-1]))
        end--;
    size_t len = (size_t)(end - start);
    if (len > 0 && is_quote(*start) && !memchr(start + 1, *start, len - 1))
        scope_fail(scope, "the opening %c is never closed", *start);
    *quoted = len >= 2 && is_quote(*start) && end[-1] == *start;

    struct json_object *text =
        *quoted ? scope_text(scope, start + 1, len - 2) : scope_text(scope, start, len);
    return text ? json_object_get_string(text) : "";
}

static bool is_reference(const char *at)
{
    return at[0] == '$' && (at[1] == '{' || expression_name_length(at + 1) > 0);
}

static struct json_object *read_reference(struct scope *scope, const char **at)
{
    const char *name = *at + 1;
    size_t len = expression_name_length(name);

    *at = name + len;
    if (len > 0)
        return scope_parameter(scope, name, len);
    ++*at;
    struct json_object *value = expression_evaluate(scope, at, '}');
    *at += !scope->failed;
    return value;
}

/* A reference that is the whole text keeps its type. One that is undefined makes the whole so. */
static struct json_object *interpolate(struct scope *scope, const char *text)
{
    struct buf joined = {0};
    bool defined = true;

    for (const char *at = text; *at && !scope->failed;) {
        if (!is_reference(at)) {
            buf_add(&joined, at++, 1);
            continue;
        }
        bool first = at == text;
        struct json_object *value = read_reference(scope, &at);
        if (first && *at == '\0')
            return value;
        if (value)
            value_append_text(scope, &joined, value);
        defined = defined && value;
    }
    struct json_object *whole = scope_take_text(scope, &joined);
    return defined ? whole : NULL;
}

static struct json_object *evaluate_item(struct scope *scope, const char *start, const char *end,
                                         bool typed)
{
    bool quoted = false;
    const char *text = unquote(scope, start, end, &quoted);

    return typed && !quoted && !strchr(text, '$') ? value_by_look(scope, text)
                                                  : interpolate(scope, text);
}

static struct json_object *evaluate_items(struct scope *scope, const char *raw, bool typed)
{
    if (*end_of_item(raw) == '\0')
        return evaluate_item(scope, raw, raw + strlen(raw), typed);

    struct json_object *list = scope_keep(scope, json_object_new_array());
    for (const char *at = raw; *at && !scope->failed;) {
        const char *end = end_of_item(at);
        struct json_object *item = evaluate_item(scope, at, end, typed);

        if (item)
            scope_append(scope, list, item);
        at = *end ? end + 1 : end;
    }
    /* A list must not shrink unnoticed because of a misspelt parameter. */
    return scope->failed || (scope->gap.name[0] && !scope->gap.optional) ? NULL : list;
}

/* What a plain value is wanted as. The other two forms have one reading each. */
enum reading {
    AS_VERBATIM,
    AS_TEXT,
    AS_LIST,
    AS_DEFAULT,
};

static struct json_object *evaluate(struct scope *scope, const struct template_attribute *attribute,
                                    enum reading reading)
{
    const char *raw = attribute->raw;
    size_t len = strlen(raw);
    bool quoted = false;
    struct error cause;

    if (attribute->form == TEMPLATE_LITERAL)
        return scope_text(scope, raw, len);
    if (reading != AS_VERBATIM && template_check_typing(raw, &cause) < 0)
        return scope_fail(scope, "%s", cause.text);
    if (!scope_charge(scope, len))
        return NULL;
    if (attribute->form == TEMPLATE_EXPRESSION)
        return expression_evaluate(scope, &raw, '\0');
    /* The stock templates write "DefaultValue = =undefined". */
    if (reading == AS_DEFAULT && *raw == '=') {
        raw++;
        return expression_evaluate(scope, &raw, '\0');
    }
    if (reading == AS_LIST || reading == AS_DEFAULT)
        return evaluate_items(scope, raw, reading == AS_DEFAULT);
    const char *text = unquote(scope, raw, raw + len, &quoted);
    return reading == AS_TEXT ? interpolate(scope, text) : scope_text(scope, text, strlen(text));
}

struct json_object *template_default(struct scope *scope,
                                     const struct template_attribute *attribute)
{
    return evaluate(scope, attribute, AS_DEFAULT);
}

/* NULL for undefined, and after a failure. */
static char *copy_as_text(struct scope *scope, struct json_object *value)
{
    const char *text = value ? value_text(scope, value) : NULL;
    char *copy = text && !scope->failed ? strdup(text) : NULL;

    if (text && !copy)
        scope_fail(scope, "out of memory");
    return copy;
}

static int outcome(const struct scope *scope, struct error *err)
{
    return scope->failed ? error_set(err, "%s", scope->cause.text) : 0;
}

int template_verbatim(struct scope *scope, const struct template_attribute *attribute, char **text,
                      struct error *err)
{
    scope_begin(scope);
    *text = copy_as_text(scope, evaluate(scope, attribute, AS_VERBATIM));
    return outcome(scope, err);
}

int template_text(struct scope *scope, const struct template_attribute *attribute, char **text,
                  struct error *err)
{
    scope_begin(scope);
    *text = copy_as_text(scope, evaluate(scope, attribute, AS_TEXT));
    return outcome(scope, err);
}

static void add_items(struct scope *scope, struct template_list *list, struct json_object *value)
{
    if (json_object_is_type(value, json_type_array)) {
        for (size_t i = 0; i < json_object_array_length(value) && scope_charge(scope, 1); i++)
            add_items(scope, list, json_object_array_get_idx(value, i));
        return;
    }
    if (value && list->count == TEMPLATE_LIST_LIMIT)
        scope_fail(scope, "a list holds at most %d items", TEMPLATE_LIST_LIMIT);
    char *item = copy_as_text(scope, value);
    if (item)
        list->items[list->count++] = item;
}

int template_list(struct scope *scope, const struct template_attribute *attribute,
                  struct template_list *list, struct error *err)
{
    scope_begin(scope);
    if (*attribute->raw || attribute->form != TEMPLATE_PLAIN)
        add_items(scope, list, evaluate(scope, attribute, AS_LIST));
    if (scope->failed)
        template_list_free(list);
    return outcome(scope, err);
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
    if (strlen(value) > SCOPE_TEXT_LIMIT)
        return error_set(err, "a value has at most %d bytes", SCOPE_TEXT_LIMIT);
    if (!strstr(value, "'''"))
        buf_printf(out, "'''%s'''", value);
    else if (!strpbrk(value, "\"$\n") && template_check_typing(value, NULL) == 0)
        buf_printf(out, "\"%s\"", value);
    else
        return error_set(err, "a value cannot hold ''' as well as \", $ or a new line");
    return 0;
}
