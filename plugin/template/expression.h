/* expression.h - the ClassAd expressions of ${...} and :=. Private to template/. */
#ifndef WARMPOOL_TEMPLATE_EXPRESSION_H
#define WARMPOOL_TEMPLATE_EXPRESSION_H

#include "template/scope.h"

/* Evaluate the expression at *text, which `closing` must follow, and move up to that character. */
struct json_object *expression_evaluate(struct scope *scope, const char **text, char closing);
/* The length of the parameter's name that starts text. */
size_t expression_name_length(const char *text);

/* Any function but ifThenElse and ifUndefined, which leave an argument unevaluated. */
struct json_object *function_call(struct scope *scope, const char *name,
                                  struct json_object *arguments);

/* options may hold i, to ignore case. Every match is replaced; $1 to $9 are its groups. */
struct json_object *pattern_matches(struct scope *scope, const char *pattern, const char *subject,
                                    const char *options);
struct json_object *pattern_replace(struct scope *scope, const char *pattern, const char *subject,
                                    const char *replacement, const char *options);

#endif
