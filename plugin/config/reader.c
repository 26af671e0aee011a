#include "config/reader.h"

#include <errno.h>
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

#include "base/text.h"

enum {
    DURATION_LIMIT_DAYS = 365,
    PRICE_LIMIT = 1000000,
};

void reader_fail_at(struct reader *reader, int line, const char *format, ...)
{
    struct error cause;
    va_list args;

    if (reader->failed)
        return;
    va_start(args, format);
    vsnprintf(cause.text, sizeof cause.text, format, args);
    va_end(args);
    text_make_printable(cause.text);
    error_set(reader->err, "%s:%d: %s", reader->path, line, cause.text);
    reader->failed = true;
}

/* CycleCloud writes its own attributes in the node, and those of software in a configuration. */
static const struct template_attribute *find_in(const struct template_section *section,
                                                const char *key)
{
    if (text_starts_with(key, "slurm.") || text_starts_with(key, "autoscale.")
        || text_starts_with(key, "cyclecloud."))
        return template_find_configured(section, key);
    return template_find(section, key);
}

void reader_fail(struct reader *reader, const char *key, const char *format, ...)
{
    const struct template_attribute *attribute = find_in(reader->section, key);
    struct error cause;
    va_list args;

    va_start(args, format);
    vsnprintf(cause.text, sizeof cause.text, format, args);
    va_end(args);
    reader_fail_at(reader, attribute ? attribute->line : reader->section->line, "%s: %s", key,
                   cause.text);
}

void reader_no_memory(struct reader *reader)
{
    if (!reader->failed)
        error_no_memory(reader->err);
    reader->failed = true;
}

char *reader_format(struct reader *reader, const char *format, ...)
{
    char *text = NULL;
    va_list args;

    if (reader->failed)
        return NULL;
    va_start(args, format);
    int len = vasprintf(&text, format, args);
    va_end(args);
    if (len >= 0)
        return text;
    reader_no_memory(reader);
    return NULL;
}

void reader_enter_cluster(struct reader *reader, const struct template_section *cluster)
{
    reader->section = cluster;
    reader->base_count = 0;
}

static const struct template_section *find_node(const struct template_section *cluster,
                                                const char *name)
{
    for (size_t i = 0; i < cluster->child_count; i++)
        if (strcasecmp(cluster->children[i].name, name) == 0)
            return &cluster->children[i];
    return NULL;
}

static void add_base(struct reader *reader, const struct template_section *base, int line)
{
    for (size_t i = 0; i < reader->base_count; i++)
        if (reader->bases[i] == base)
            return;
    if (base == reader->section)
        reader_fail_at(reader, line, "Extends: %s ends up extending itself", base->name);
    else if (reader->base_count == READER_BASE_LIMIT)
        reader_fail_at(reader, line, "Extends: an array has at most %d bases", READER_BASE_LIMIT);
    else
        reader->bases[reader->base_count++] = base;
}

static void add_bases_of(struct reader *reader, const struct template_section *cluster,
                         const struct template_section *node)
{
    const struct template_attribute *extends = template_find(node, "Extends");
    struct template_list names = {0};
    struct error cause;

    if (!extends)
        return;
    if (template_list(extends, &names, &cause) < 0)
        reader_fail_at(reader, extends->line, "Extends: %s", cause.text);
    for (size_t i = 0; i < names.count; i++) {
        const struct template_section *base = find_node(cluster, names.items[i]);

        if (base)
            add_base(reader, base, extends->line);
        else
            reader_fail_at(reader, extends->line, "Extends: there is no node or nodearray \"%s\"",
                           names.items[i]);
    }
    template_list_free(&names);
}

void reader_enter_array(struct reader *reader, const struct template_section *cluster,
                        const struct template_section *array)
{
    const struct template_section *defaults = find_node(cluster, "defaults");

    reader->section = array;
    reader->base_count = 0;
    add_bases_of(reader, cluster, array);
    if (defaults && defaults != array)
        add_base(reader, defaults, array->line);
    for (size_t i = 0; i < reader->base_count && !reader->failed; i++)
        add_bases_of(reader, cluster, reader->bases[i]);
}

const struct template_attribute *reader_find(struct reader *reader, const char *key)
{
    const struct template_attribute *own = reader->failed ? NULL : find_in(reader->section, key);

    /* A base is abstract for itself alone. */
    if (own || text_equal(key, "Abstract"))
        return own;
    for (size_t i = 0; i < reader->base_count && !reader->failed; i++) {
        const struct template_attribute *inherited = find_in(reader->bases[i], key);

        if (inherited)
            reader_fail_at(reader, inherited->line,
                           "%s: inheriting it from %s is not supported; set it in nodearray %s",
                           key, reader->bases[i]->name, reader->section->name);
    }
    return NULL;
}

void reader_require(struct reader *reader, const char *key)
{
    if (!reader_find(reader, key))
        reader_fail_at(reader, reader->section->line, "%s %s needs %s", reader->section->kind,
                       reader->section->name, key);
}

char *reader_text(struct reader *reader, const char *key, const char *fallback)
{
    const struct template_attribute *attribute = reader_find(reader, key);
    struct error cause;

    if (!attribute)
        return fallback ? reader_format(reader, "%s", fallback) : NULL;
    char *text = template_text(attribute, &cause);
    if (!text)
        reader_fail(reader, key, "%s", cause.text);
    return text;
}

char *reader_word(struct reader *reader, const char *key, const char *fallback)
{
    char *text = reader_text(reader, key, fallback);

    if (!text || (*text && !strchr(text, '\n')))
        return text;
    reader_fail(reader, key, *text ? "the value must be on one line" : "the value is empty");
    free(text);
    return NULL;
}

/* The result is absolute, so that it survives a change of directory. */
static char *resolve(struct reader *reader, const char *key, const char *relative)
{
    const char *slash = strrchr(reader->path, '/');
    int directory_length = slash ? (int)(slash + 1 - reader->path) : 0;
    char working[PATH_MAX];

    if (reader->path[0] == '/')
        return reader_format(reader, "%.*s%s", directory_length, reader->path, relative);
    if (getcwd(working, sizeof working))
        return reader_format(reader, "%s/%.*s%s", working, directory_length, reader->path,
                             relative);
    reader_fail(reader, key, "cannot find the working directory: %s", strerror(errno));
    return NULL;
}

char *reader_path(struct reader *reader, const char *key, const char *fallback)
{
    char *text = reader_word(reader, key, fallback);

    if (!text || *text == '/')
        return text;
    if (*text == '~')
        reader_fail(reader, key, "~ is not expanded; write the whole path");
    char *path = resolve(reader, key, text);
    free(text);
    return path;
}

void reader_bool(struct reader *reader, const char *key, bool *value)
{
    char *text = reader_word(reader, key, NULL);

    if (text && !template_to_bool(text, value))
        reader_fail(reader, key, "expected true or false, not \"%.40s\"", text);
    free(text);
}

void reader_integer(struct reader *reader, const char *key, int low, int high, int *value)
{
    char *text = reader_word(reader, key, NULL);
    long number = *value;

    if (text && !text_to_long(text, low, high, &number))
        reader_fail(reader, key, "expected a whole number from %d to %d, not \"%.40s\"", low, high,
                    text);
    *value = (int)number;
    free(text);
}

void reader_duration(struct reader *reader, const char *key, double low, double *value)
{
    char *text = reader_word(reader, key, NULL);

    if (text && !template_to_seconds(text, value))
        reader_fail(reader, key, "expected a duration such as 90s, 5m or 2h, not \"%.40s\"", text);
    else if (text && (*value < low || *value > DURATION_LIMIT_DAYS * 86400.0))
        reader_fail(reader, key, "expected a duration from %gs to %dd, not \"%.40s\"", low,
                    DURATION_LIMIT_DAYS, text);
    free(text);
}

void reader_price(struct reader *reader, const char *key, double *value)
{
    char *text = reader_word(reader, key, NULL);

    if (text && (!template_to_number(text, value) || *value > PRICE_LIMIT))
        reader_fail(reader, key, "expected a number from 0 to %d such as 0.34, not \"%.40s\"",
                    PRICE_LIMIT, text);
    free(text);
}

void reader_list(struct reader *reader, const char *key, struct template_list *value)
{
    const struct template_attribute *attribute = reader_find(reader, key);
    struct error cause;

    if (attribute && template_list(attribute, value, &cause) < 0)
        reader_fail(reader, key, "%s", cause.text);
}
