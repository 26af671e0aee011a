/* lexer.h - a formula's text as tokens */
#ifndef WARMPOOL_FORMULA_LEXER_H
#define WARMPOOL_FORMULA_LEXER_H

#include "formula/failure.h"

enum token_kind {
    TOKEN_END,
    TOKEN_NUMBER,
    TOKEN_STRING,
    TOKEN_NAME,
    /* Two-character symbols come before those they start with. */
    TOKEN_OR,
    TOKEN_AND,
    TOKEN_EQUAL,
    TOKEN_NOT_EQUAL,
    TOKEN_LESS_EQUAL,
    TOKEN_GREATER_EQUAL,
    TOKEN_LESS,
    TOKEN_GREATER,
    TOKEN_PLUS,
    TOKEN_MINUS,
    TOKEN_TIMES,
    TOKEN_DIVIDE,
    TOKEN_NOT,
    TOKEN_ASSIGN,
    TOKEN_QUESTION,
    TOKEN_COLON,
    TOKEN_DOT,
    TOKEN_COMMA,
    TOKEN_SEMICOLON,
    TOKEN_OPEN,
    TOKEN_CLOSE,
    TOKEN_KIND_COUNT,
};

struct token {
    enum token_kind kind;
    struct position where;
    const char *start; /* in the formula's text; a string includes its quotes */
    int length;
    double number;
};

/* Start from {text, {1, 1}}. A copy reads ahead without disturbing the original. */
struct lexer {
    const char *next;
    struct position where;
};

int formula_next_token(struct lexer *lexer, struct token *token, struct formula_error *err);
/* Where the byte at this offset of text is. */
struct position formula_position_of(const char *text, size_t offset);
/* "<=" and so on; static. Only for the kinds from TOKEN_OR on. */
const char *formula_symbol_text(enum token_kind kind);

#endif
