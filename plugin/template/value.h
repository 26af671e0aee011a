/* value.h - what the text of a template's attribute means. Messages name neither file nor key:
 * the caller puts those in front. */
#ifndef WARMPOOL_TEMPLATE_VALUE_H
#define WARMPOOL_TEMPLATE_VALUE_H

#include <stdbool.h>
#include <stddef.h>

#include "base/buf.h"
#include "base/error.h"
#include "template/template.h"

enum {
    TEMPLATE_LIST_LIMIT = 64
};

/* Start from {0}. The list owns its items. */
struct template_list {
    char *items[TEMPLATE_LIST_LIMIT];
    size_t count;
};

/* The value as one string, without its quotes, for the caller to free. Expressions and references
 * to parameters are refused. */
char *template_text(const struct template_attribute *attribute, struct error *err);
/* The same, but $ is an ordinary character. */
char *template_verbatim(const struct template_attribute *attribute, struct error *err);
/* The value split at the commas outside quotes. On failure the list is empty. */
int template_list(const struct template_attribute *attribute, struct template_list *list,
                  struct error *err);
void template_list_free(struct template_list *list);

/* Each is false if the text does not have that form. Numbers have no sign or exponent. */
bool template_to_bool(const char *text, bool *value);
bool template_to_number(const char *text, double *value);
bool template_to_seconds(const char *text, double *value);

/* Append what to write after "Key = " so that it reads back as value. A few values cannot be
 * written: those with a carriage return, or with ''' as well as ", $ or a new line. */
int template_quote(struct buf *out, const char *value, struct error *err);

/* For the parser: the length of the value that starts a line, up to its comment if it has one. */
size_t template_value_length(const char *line, enum template_form form);

#endif
