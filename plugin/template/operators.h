/* operators.h - conversions and operators on values. Private to template/. */
#ifndef WARMPOOL_TEMPLATE_OPERATORS_H
#define WARMPOOL_TEMPLATE_OPERATORS_H

#include "template/scope.h"

enum truth {
    TRUTH_FALSE,
    TRUTH_TRUE,
    TRUTH_UNDEFINED,
};

enum operation {
    OPERATION_OR,
    OPERATION_AND,
    OPERATION_IS,
    OPERATION_IS_NOT,
    OPERATION_IN,
    OPERATION_EQUAL,
    OPERATION_NOT_EQUAL,
    OPERATION_LESS,
    OPERATION_AT_MOST,
    OPERATION_GREATER,
    OPERATION_AT_LEAST,
    OPERATION_ADD,
    OPERATION_SUBTRACT,
    OPERATION_MULTIPLY,
    OPERATION_DIVIDE,
    OPERATION_REMAINDER,
};

/* A boolean, a number or a text, whichever it looks like. */
struct json_object *value_by_look(struct scope *scope, const char *text);
struct json_object *value_from_number(struct scope *scope, double number, bool whole);

/* A text that looks like a boolean or a number serves as one: parameter files often quote them. */
enum truth value_truth(struct scope *scope, struct json_object *value);
double value_number(struct scope *scope, struct json_object *value);
/* The items of a list are joined by commas. value must be defined. */
void value_append_text(struct scope *scope, struct buf *out, struct json_object *value);
/* The same as a string that the scope owns; empty after a failure. */
const char *value_text(struct scope *scope, struct json_object *value);

struct json_object *value_operate(struct scope *scope, enum operation operation,
                                  struct json_object *left, struct json_object *right);
/* An item of a list, counted from 0, or a member of a record. */
struct json_object *value_select(struct scope *scope, struct json_object *from,
                                 struct json_object *key);

#endif
