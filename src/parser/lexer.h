// Cuts source text into tokens.
#ifndef EW_LEXER_H
#define EW_LEXER_H

#include "base/context.h"
#include "parser/ops.h"

// A mark of one character is its own kind.
typedef enum {
    TOKEN_END = 0,
    TOKEN_NEWLINE = '\n',
    TOKEN_NAME = 128,
    TOKEN_INTEGER,
    TOKEN_FLOAT,
    TOKEN_STRING,
    TOKEN_OPERATOR,
    TOKEN_ARROW,
    TOKEN_INVALID,
    // Keywords, from here on.
    TOKEN_CONST,
    TOKEN_FN,
    TOKEN_KERNEL,
    TOKEN_PARAM,
    TOKEN_LET,
    TOKEN_REQUIRE,
    TOKEN_RETURN,
    TOKEN_IF,
    TOKEN_ELSE,
    TOKEN_TRUE,
    TOKEN_FALSE,
} TokenKind;

typedef struct {
    int kind;
    Op op; // of an operator
    Span span;
    const char *fault; // of an invalid token: a message with its help
} Token;

// The first token at or after `offset`. The source's only zero byte follows its text.
Token scan_token(const Source *source, uint32_t offset);

#endif
