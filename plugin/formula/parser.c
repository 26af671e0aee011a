/* parser.c - recursive descent from tokens to the tree of syntax.h
 *
 * Every parse function gives a node, or NULL with the error set. */
#include <stdlib.h>
#include <string.h>

#include "formula/functions.h"
#include "formula/samples.h"
#include "formula/syntax.h"

struct parser {
    struct formula *formula;
    struct lexer lexer;
    struct token token;           /* the next one to be used */
    struct position previous_end; /* just after the one before it */
    int depth;
    struct formula_error *err;
};

/* Higher binds tighter; 0 is not a binary operator. */
static const int precedence[TOKEN_KIND_COUNT] = {
    [TOKEN_OR] = 1,   [TOKEN_AND] = 2,        [TOKEN_EQUAL] = 3,   [TOKEN_NOT_EQUAL] = 3,
    [TOKEN_LESS] = 4, [TOKEN_LESS_EQUAL] = 4, [TOKEN_GREATER] = 4, [TOKEN_GREATER_EQUAL] = 4,
    [TOKEN_PLUS] = 5, [TOKEN_MINUS] = 5,      [TOKEN_TIMES] = 6,   [TOKEN_DIVIDE] = 6,
};

static struct node *parse_expression(struct parser *parser);

static int advance(struct parser *parser)
{
    parser->previous_end = parser->lexer.where;
    return formula_next_token(&parser->lexer, &parser->token, parser->err);
}

static int unexpected(struct parser *parser, const char *expected)
{
    const struct token *token = &parser->token;

    if (token->kind == TOKEN_END)
        return FORMULA_FAIL(parser->err, FAILURE_SYNTAX, parser->previous_end,
                            "Expected %s, but the formula ends", expected);
    return FORMULA_FAIL(parser->err, FAILURE_SYNTAX, token->where, "Expected %s, but found '%.*s'",
                        expected, token->length, token->start);
}

static int expect(struct parser *parser, enum token_kind kind, const char *expected)
{
    return parser->token.kind == kind ? advance(parser) : unexpected(parser, expected);
}

static struct node *no_memory(struct parser *parser)
{
    formula_set_error(parser->err, FAILURE_EVALUATION, parser->token.where, "Out of memory");
    return NULL;
}

static struct node *make_node(struct parser *parser, enum node_kind kind, struct position where)
{
    struct node *node = malloc(sizeof *node);

    if (!node)
        return no_memory(parser);
    *node = (struct node){
        .kind = kind, .where = where, .variable = -1, .made_before = parser->formula->made_last};
    parser->formula->made_last = node;
    return node;
}

/* Turn the next token into a node. */
static struct node *take_node(struct parser *parser, enum node_kind kind)
{
    const struct token *token = &parser->token;
    struct node *node = make_node(parser, kind, token->where);

    if (!node)
        return NULL;
    node->number = token->number;
    node->operation = token->kind;
    if (token->kind == TOKEN_NAME || token->kind == TOKEN_STRING) {
        size_t quote = token->kind == TOKEN_STRING;

        node->text = strndup(token->start + quote, (size_t)token->length - 2 * quote);
        if (!node->text)
            return no_memory(parser);
    }
    return advance(parser) < 0 ? NULL : node;
}

/* Gives the parent; or NULL if either is missing, so that a failure passes up. */
static struct node *add_child(struct node *parent, struct node *child)
{
    if (!parent || !child)
        return NULL;
    if (parent->last)
        parent->last->next = child;
    else
        parent->first = child;
    parent->last = child;
    parent->child_count++;
    return parent;
}

static struct node *add_step(struct parser *parser, struct node *operand, struct node *step)
{
    if (step && operand->kind != NODE_CHAIN)
        operand = add_child(make_node(parser, NODE_CHAIN, operand->where), operand);
    return add_child(operand, step);
}

/* All recursion that the text can repeat goes through here. */
static struct node *nested(struct parser *parser, struct node *(*parse)(struct parser *))
{
    if (parser->depth == FORMULA_NESTING_LIMIT) {
        formula_set_error(parser->err, FAILURE_SYNTAX, parser->token.where,
                          "The expression is nested more than %d deep", FORMULA_NESTING_LIMIT);
        return NULL;
    }
    parser->depth++;
    struct node *node = parse(parser);
    parser->depth--;
    return node;
}

static void resolve_name(const struct formula *formula, struct node *node)
{
    node->builtin = formula_find_builtin(node->text);
    for (size_t i = 0; i < formula->variable_count; i++) {
        if (strcmp(formula->variables[i], node->text) == 0)
            node->variable = (int)i;
    }
}

static struct node *parse_arguments(struct parser *parser, struct node *call)
{
    call->open = parser->token.where;
    if (advance(parser) < 0)
        return NULL;
    while (parser->token.kind != TOKEN_CLOSE) {
        if (call->first && expect(parser, TOKEN_COMMA, "',' or ')'") < 0)
            return NULL;
        if (!add_child(call, nested(parser, parse_expression)))
            return NULL;
    }
    return advance(parser) < 0 ? NULL : call;
}

static struct node *parse_name(struct parser *parser)
{
    struct node *node = take_node(parser, NODE_NAME);

    if (!node)
        return NULL;
    if (parser->token.kind != TOKEN_OPEN) {
        resolve_name(parser->formula, node);
        return node;
    }
    node->kind = NODE_CALL;
    node->function = formula_find_function(node->text);
    return parse_arguments(parser, node);
}

static struct node *parse_group(struct parser *parser)
{
    struct node *inner = advance(parser) < 0 ? NULL : nested(parser, parse_expression);

    return inner && expect(parser, TOKEN_CLOSE, "')'") == 0 ? inner : NULL;
}

static struct node *parse_primary(struct parser *parser)
{
    switch (parser->token.kind) {
    case TOKEN_NUMBER:
        return take_node(parser, NODE_NUMBER);
    case TOKEN_STRING:
        return take_node(parser, NODE_STRING);
    case TOKEN_NAME:
        return parse_name(parser);
    case TOKEN_OPEN:
        return parse_group(parser);
    default:
        unexpected(parser, "a value");
        return NULL;
    }
}

static struct node *parse_member(struct parser *parser)
{
    if (advance(parser) < 0)
        return NULL;
    if (parser->token.kind != TOKEN_NAME) {
        unexpected(parser, "a name after '.'");
        return NULL;
    }

    struct node *node = take_node(parser, NODE_MEMBER);
    if (!node || parser->token.kind != TOKEN_OPEN)
        return node;
    node->kind = NODE_METHOD;
    node->method = formula_find_method(node->text);
    return parse_arguments(parser, node);
}

static struct node *parse_unary(struct parser *parser)
{
    struct node *node;

    if (parser->token.kind == TOKEN_MINUS || parser->token.kind == TOKEN_NOT) {
        node = take_node(parser, NODE_UNARY);
        return node ? add_child(node, nested(parser, parse_unary)) : NULL;
    }
    node = parse_primary(parser);
    while (node && parser->token.kind == TOKEN_DOT)
        node = add_step(parser, node, parse_member(parser));
    return node;
}

static struct node *parse_binary(struct parser *parser, int loosest)
{
    struct node *node = parse_unary(parser);

    while (node && precedence[parser->token.kind] >= loosest) {
        struct node *step = take_node(parser, NODE_BINARY);

        if (step)
            step = add_child(step, parse_binary(parser, precedence[step->operation] + 1));
        node = add_step(parser, node, step);
    }
    return node;
}

static struct node *parse_expression(struct parser *parser)
{
    struct node *condition = parse_binary(parser, precedence[TOKEN_OR]);

    if (!condition || parser->token.kind != TOKEN_QUESTION)
        return condition;

    struct node *choice = add_child(take_node(parser, NODE_CHOICE), condition);
    if (!choice || !add_child(choice, nested(parser, parse_expression))
        || expect(parser, TOKEN_COLON, "':'") < 0)
        return NULL;
    return add_child(choice, nested(parser, parse_expression));
}

static bool at_assignment(const struct parser *parser)
{
    struct lexer ahead = parser->lexer;
    struct token token;

    return parser->token.kind == TOKEN_NAME && formula_next_token(&ahead, &token, NULL) == 0
           && token.kind == TOKEN_ASSIGN;
}

static struct node *parse_assignment(struct parser *parser)
{
    struct formula *formula = parser->formula;
    struct node *node = take_node(parser, NODE_ASSIGN);

    if (!node || advance(parser) < 0 || !add_child(node, parse_expression(parser)))
        return NULL;

    /* Statements cannot be skipped, so a variable is set exactly from here on. */
    resolve_name(formula, node);
    if (!node->builtin && node->variable < 0) {
        node->variable = (int)formula->variable_count;
        formula->variables[formula->variable_count++] = node->text;
    }
    return node;
}

static bool at_if(const struct parser *parser)
{
    const struct token *token = &parser->token;

    return token->kind == TOKEN_NAME && token->length == 2 && strncmp(token->start, "if", 2) == 0;
}

static int parse_statement(struct parser *parser)
{
    struct formula *formula = parser->formula;
    struct position start = parser->token.where;
    bool assignment = at_assignment(parser);
    bool conditional = !assignment && at_if(parser);

    if (formula->statement_count == FORMULA_STATEMENT_LIMIT)
        return FORMULA_FAIL(parser->err, FAILURE_TOO_LONG, start,
                            "The formula has more than %d statements", FORMULA_STATEMENT_LIMIT);

    const struct node *node = assignment ? parse_assignment(parser) : parse_expression(parser);
    if (node && (parser->token.kind == TOKEN_SEMICOLON || parser->token.kind == TOKEN_END)) {
        formula->statements[formula->statement_count++] = node;
        return 0;
    }
    /* "if" is an ordinary name, so it is blamed only once the statement has failed. */
    if (node && conditional)
        return FORMULA_FAIL(parser->err, FAILURE_SYNTAX, start,
                            "There is no if statement; write x = condition ? a : b");
    return node ? unexpected(parser, "';'") : -1;
}

static int parse_statements(struct parser *parser)
{
    int rc = advance(parser);

    while (rc == 0 && parser->token.kind != TOKEN_END)
        rc = parser->token.kind == TOKEN_SEMICOLON ? advance(parser) : parse_statement(parser);
    if (rc == 0 && parser->formula->statement_count == 0)
        return FORMULA_FAIL(parser->err, FAILURE_SYNTAX, ((struct position){1, 1}),
                            "The formula has no statement");
    return rc;
}

struct formula *formula_parse(const char *text, struct formula_error *err)
{
    struct parser parser = {.lexer = {text, {1, 1}}, .token.where = {1, 1}, .err = err};

    if (strnlen(text, FORMULA_SIZE_LIMIT + 1) > FORMULA_SIZE_LIMIT) {
        formula_set_error(err, FAILURE_TOO_LONG, formula_position_of(text, FORMULA_SIZE_LIMIT),
                          "The formula is longer than %d bytes, comments included",
                          FORMULA_SIZE_LIMIT);
        return NULL;
    }
    parser.formula = calloc(1, sizeof *parser.formula);
    if (!parser.formula) {
        no_memory(&parser);
    } else if (parse_statements(&parser) < 0) {
        formula_destroy(parser.formula);
        return NULL;
    }
    return parser.formula;
}

void formula_destroy(struct formula *formula)
{
    if (!formula)
        return;
    while (formula->made_last) {
        struct node *node = formula->made_last;

        formula->made_last = node->made_before;
        free(node->text);
        free(node);
    }
    free(formula);
}
