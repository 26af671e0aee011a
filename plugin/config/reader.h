/* reader.h - typed attributes of one section, with errors that name the file and line. Private
 * to config/. */
#ifndef WARMPOOL_CONFIG_READER_H
#define WARMPOOL_CONFIG_READER_H

#include <stdbool.h>

#include "base/error.h"
#include "config/config.h"
#include "config/outline.h"
#include "template/template.h"
#include "template/value.h"

enum {
    READER_BASE_LIMIT = 32
};

/* The first failure is kept and turns every later call into a no-op, so a caller reads a run of
 * attributes and checks `failed` once. */
struct reader {
    const char *path; /* of the file that reader_fail_at names */
    struct outline *outline;
    const struct template_section *section;
    /* The section and its bases, the lowest rank first. */
    const struct template_section *layers[OUTLINE_FILE_COUNT * (READER_BASE_LIMIT + 1)];
    size_t layer_count;
    struct strmap in_force; /* attributes, by folded key */
    struct strmap asked_for;

    /* While set, an attribute that lacks a parameter is absent; the first such is kept in gap. */
    bool lenient;
    /* Read neither spelling nor policy: only what it takes to reach the daemon. */
    bool forgiving;
    struct error gap;

    struct config *explained; /* where settings are recorded; NULL if they are not */
    int array;                /* whose they are, or CONFIG_CLUSTER */
    bool failed;
    struct error *err;
};

/* Move to the cluster's own attributes, or to those of a node or nodearray. */
void reader_enter_cluster(struct reader *reader);
void reader_enter_node(struct reader *reader, const struct outline_entry *node);
void reader_leave(struct reader *reader);

/* The attribute in force, whatever its value; NULL if there is none. */
const struct template_attribute *reader_written(const struct reader *reader, const char *key);
/* The same, but NULL too if its value is undefined, or after a failure. */
const struct template_attribute *reader_find(struct reader *reader, const char *key);
/* A sentence, with file and line, on why key has no value, for the caller to free. */
char *reader_describe_absence(struct reader *reader, const char *key);
void reader_require(struct reader *reader, const char *key);

/* Each leaves *value alone when the attribute is absent. Strings are the caller's to free. */
void reader_bool(struct reader *reader, const char *key, bool *value);
void reader_integer(struct reader *reader, const char *key, int low, int high, int *value);
void reader_duration(struct reader *reader, const char *key, double low, double *value);
void reader_price(struct reader *reader, const char *key, double *value);
void reader_list(struct reader *reader, const char *key, struct template_list *value);
/* attribute may be NULL. */
void reader_list_of(struct reader *reader, const struct template_attribute *attribute,
                    struct template_list *value);
/* Text in which $ is an ordinary character; NULL when it is absent. */
char *reader_verbatim(struct reader *reader, const char *key);
/* These give a copy of fallback, which may be NULL, when it is absent. Text may be empty; a word
 * or path may not. A relative path starts at the directory of the file that holds it. */
char *reader_text(struct reader *reader, const char *key, const char *fallback);
char *reader_word(struct reader *reader, const char *key, const char *fallback);
char *reader_path(struct reader *reader, const char *key, const char *fallback);
/* A new string, or NULL and a failure. */
char *reader_format(struct reader *reader, const char *format, ...) PRINTF_LIKE(2, 3);

/* Fail at the attribute's line, or at the section's if it is absent. */
void reader_fail(struct reader *reader, const char *key, const char *format, ...) PRINTF_LIKE(3, 4);
void reader_fail_at(struct reader *reader, int line, const char *format, ...) PRINTF_LIKE(3, 4);
void reader_fail_on(struct reader *reader, const struct template_attribute *attribute,
                    const char *format, ...) PRINTF_LIKE(3, 4);
/* message already names its file and line. */
void reader_fail_with(struct reader *reader, const char *message);
void reader_no_memory(struct reader *reader);

/* Record a setting's final value, unless that is NULL. The readers above do so themselves. */
void reader_note(struct reader *reader, const char *key, const char *value);
/* Record as having no effect a whole section, or all that nobody asked for in the current one. */
void reader_note_section(struct reader *reader, const struct template_section *section);
void reader_note_unread(struct reader *reader);

#endif
