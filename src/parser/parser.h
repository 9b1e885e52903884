// What the parser's files share.
#ifndef EW_PARSER_H
#define EW_PARSER_H

#include "parser/lexer.h"
#include "parser/module.h"

typedef struct {
    Context *context;
    Module *module;
    Definition *definition; // the one being parsed
    Token token;            // the next, not yet taken
    uint32_t taken_end;     // where the token before it ends
    int open_brackets;      // inside any, a newline is a space
    int depth;
} Parser;

#define SYNTAX_ERROR(parser, span, ...) fail((parser)->context, EW_ERROR_SOURCE, span, __VA_ARGS__)

// tokens.c
Parser start_parser(Context *context, Module *module, const char *name, const char *text,
                    size_t length);
Parser parser_at(Context *context, const Definition *definition, Span start);
Token take(Parser *parser);
bool take_if(Parser *parser, int kind);
bool at_operator(const Parser *parser, Op op);
bool at_word(const Parser *parser, const char *word);
void skip_newlines(Parser *parser);
_Noreturn void fail_expecting(Parser *parser, const char *what);
Token expect(Parser *parser, int kind, const char *what);
const char *expect_name(Parser *parser, const char *what);
Span span_since(const Parser *parser, Span start);

// Between them go items that commas part: `for (open_list(...); list_continues(...); ...)`.
Span open_list(Parser *parser, int bracket);
bool list_continues(Parser *parser, Span opening, int items_so_far);
void close_bracket(Parser *parser, Span opening, const char *expected);

// parse_expression.c
Expr *parse_expression(Parser *parser);
TypeRef parse_type(Parser *parser);
TypeSet parse_constraint(Parser *parser);

// signature.c. `start` is where the declaration starts, below its comment.
void describe_kernel(Context *context, Definition *kernel, Span start);

#endif
