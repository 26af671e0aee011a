/* reader.h - typed attributes of one section, with errors that name the file and line. Private
 * to config/. */
#ifndef WARMPOOL_CONFIG_READER_H
#define WARMPOOL_CONFIG_READER_H

#include <stdbool.h>

#include "base/error.h"
#include "template/template.h"
#include "template/value.h"

enum {
    READER_BASE_LIMIT = 16
};

/* The first failure is kept and turns every later call into a no-op, so a caller reads a run of
 * attributes and checks `failed` once. */
struct reader {
    const char *path;
    const struct template_section *section;
    /* What the section would inherit from. Relying on that is refused rather than ignored. */
    const struct template_section *bases[READER_BASE_LIMIT];
    size_t base_count;
    bool failed;
    struct error *err;
};

/* Move to the cluster's own attributes, or to those of one of its arrays. */
void reader_enter_cluster(struct reader *reader, const struct template_section *cluster);
void reader_enter_array(struct reader *reader, const struct template_section *cluster,
                        const struct template_section *array);

/* NULL if the section does not have it, or after a failure. */
const struct template_attribute *reader_find(struct reader *reader, const char *key);
void reader_require(struct reader *reader, const char *key);

/* Each leaves *value alone when the attribute is absent. Strings are the caller's to free. */
void reader_bool(struct reader *reader, const char *key, bool *value);
void reader_integer(struct reader *reader, const char *key, int low, int high, int *value);
void reader_duration(struct reader *reader, const char *key, double low, double *value);
void reader_price(struct reader *reader, const char *key, double *value);
void reader_list(struct reader *reader, const char *key, struct template_list *value);
/* These give a copy of fallback, which may be NULL, when it is absent. Text may be empty; a word
 * or path may not. A relative path starts at the directory of the configuration file. */
char *reader_text(struct reader *reader, const char *key, const char *fallback);
char *reader_word(struct reader *reader, const char *key, const char *fallback);
char *reader_path(struct reader *reader, const char *key, const char *fallback);
/* A new string, or NULL and a failure. */
char *reader_format(struct reader *reader, const char *format, ...) PRINTF_LIKE(2, 3);

/* Fail at the attribute's line, or at the section's if it is absent. */
void reader_fail(struct reader *reader, const char *key, const char *format, ...) PRINTF_LIKE(3, 4);
void reader_fail_at(struct reader *reader, int line, const char *format, ...) PRINTF_LIKE(3, 4);
void reader_no_memory(struct reader *reader);

#endif
