/* operators.h - what the operators and a timestamp's members do to values */
#ifndef WARMPOOL_FORMULA_OPERATORS_H
#define WARMPOOL_FORMULA_OPERATORS_H

#include "formula/evaluation.h"

/* Each replaces *value, the (left) operand, with the result; or gives -1 with the error set. */
int formula_apply_unary(struct evaluation *run, const struct node *node,
                        struct formula_value *value);
/* Not for && and ||, which decide whether their right operand is evaluated. */
int formula_apply_binary(struct evaluation *run, const struct node *node,
                         struct formula_value *value, struct formula_value right);
int formula_apply_member(struct evaluation *run, const struct node *node,
                         struct formula_value *value);

#endif
