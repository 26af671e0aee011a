/* syntax.h - the tree that the parser builds
 *
 * Names are looked up once, while parsing, because a formula is evaluated far more often than it is
 * read. One that means nothing stays in the tree: Batch fails only if evaluation reaches it. */
#ifndef WARMPOOL_FORMULA_SYNTAX_H
#define WARMPOOL_FORMULA_SYNTAX_H

#include "formula/lexer.h"
#include "formula/names.h"

enum node_kind {
    NODE_NUMBER,
    NODE_STRING,
    NODE_NAME,
    NODE_CALL,   /* children: the arguments */
    NODE_UNARY,  /* children: the operand */
    NODE_CHOICE, /* children: the condition and the two branches */
    /* Children: an operand, then steps that each apply to the value so far. So a + b + c + ...
     * is flat, and only what the author nested makes the tree deep. */
    NODE_CHAIN,
    NODE_BINARY, /* a step; children: the right operand */
    NODE_MEMBER, /* a step */
    NODE_METHOD, /* a step; children: the arguments */
    NODE_ASSIGN, /* a statement; children: the value */
};

struct node {
    enum node_kind kind;
    struct position where; /* of its own token: the name, the literal or the operator */
    struct position open;  /* of the "(" of a call or a method */
    struct node *first;    /* child */
    struct node *last;
    struct node *next; /* sibling */
    size_t child_count;

    char *text; /* the name, or the string without its quotes */
    double number;
    enum token_kind operation;

    const struct builtin *builtin;
    int variable; /* an index into the formula's variables, or -1 */
    const struct function *function;
    const struct method *method;

    struct node *made_before; /* so that a half-built tree can be freed */
};

struct formula {
    const struct node *statements[FORMULA_STATEMENT_LIMIT];
    size_t statement_count;
    const char *variables[FORMULA_STATEMENT_LIMIT]; /* the user's, by first assignment */
    size_t variable_count;
    struct node *made_last;
};

#endif
