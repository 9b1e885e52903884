// The parser's view of the token stream, and its errors about what comes next.
#include "parser/names.h"
#include "parser/parser.h"

#include <string.h>

static const Source *make_source(Context *context, const char *name, const char *text,
                                 size_t length, bool is_library) {
    Source *source = NEW(context, Source, 1);
    *source = (Source){.name = name, .text = text, .length = length, .is_library = is_library};
    for (const char *at = text;;) {
        PUSH(context, source->line_starts, source->line_count, at - text);
        at += strcspn(at, "\r\n");
        if (!*at) {
            uint32_t end = at - text;
            if (end < length)
                fail(context, EW_ERROR_SOURCE, (Span){source, end, end, end + 1},
                     "the source has a zero byte\nsave it as UTF-8 text");
            return source;
        }
        at += at[0] == '\r' && at[1] == '\n' ? 2 : 1;
    }
}

Parser start_parser(Context *context, Module *module, const char *name, const char *text,
                    size_t length) {
    bool has_wide_mark = strncmp(text, "\xff\xfe", 2) == 0 || strncmp(text, "\xfe\xff", 2) == 0;
    if (has_wide_mark || (length >= 4 && !text[0] != !text[1] && !text[2] != !text[3]))
        fail(context, EW_ERROR_SOURCE, NOWHERE, "%s is UTF-16 text\nsave it as UTF-8", name);
    size_t mark = strncmp(text, "\xef\xbb\xbf", 3) == 0 ? 3 : 0;
    const Source *source =
        make_source(context, name, text + mark, length - mark, module->is_library);
    Parser parser = {.context = context, .module = module, .token.span.source = source};
    take(&parser);
    return parser;
}

Parser parser_at(Context *context, const Definition *definition, Span start) {
    // Only declarations change a module or a definition, and no body holds one.
    return (Parser){context, (Module *)definition->module, (Definition *)definition,
                    .token = scan_token(start.source, start.start)};
}

Token take(Parser *parser) {
    Token taken = parser->token, next = taken;
    do
        next = scan_token(next.span.source, next.span.end);
    while (next.kind == TOKEN_NEWLINE && parser->open_brackets);
    if (next.kind == TOKEN_NAME && next.span.end - next.span.start > MAX_NAME_LENGTH)
        SYNTAX_ERROR(parser, next.span, "a name is limited to %d characters", MAX_NAME_LENGTH);
    parser->taken_end = taken.span.end;
    parser->token = next;
    return taken;
}

bool take_if(Parser *parser, int kind) {
    if (parser->token.kind != kind)
        return false;
    take(parser);
    return true;
}

bool at_operator(const Parser *parser, Op op) {
    return parser->token.kind == TOKEN_OPERATOR && parser->token.op == op;
}

bool at_word(const Parser *parser, const char *word) {
    Span span = parser->token.span;
    return span.end - span.start == strlen(word) &&
           memcmp(span.source->text + span.start, word, span.end - span.start) == 0;
}

void skip_newlines(Parser *parser) {
    while (take_if(parser, TOKEN_NEWLINE))
        continue;
}

// The habit from another language that probably put the next token there.
static const char *habit_help(const Parser *parser) {
    int kind = parser->token.kind;
    if (kind == TOKEN_IF || kind == TOKEN_ELSE)
        return "\nchoose between values with select(condition, a, b)";
    if (kind == '[')
        return "\na kernel sees one element of each input, so there is no list or index";
    if (at_operator(parser, OP_FLOOR_DIV))
        return "\na comment starts with #";
    if (at_word(parser, "as"))
        return "\na cast is written f32(x)";
    if (at_word(parser, "assert"))
        return "\nwrite require condition, \"text\"";
    if (at_word(parser, "def") || at_word(parser, "func") || at_word(parser, "function"))
        return "\na definition looks like: kernel twice(x: f32) -> f32 { return 2 * x }";
    return "";
}

void fail_expecting(Parser *parser, const char *what) {
    Token token = parser->token;
    if (token.kind == TOKEN_INVALID)
        SYNTAX_ERROR(parser, token.span, "%s", token.fault);
    const char *found =
        token.kind == TOKEN_END ? "the end of the source"
        : token.kind == TOKEN_NEWLINE
            ? "the end of the line"
            : format(parser->context, "%s'%s'", token.kind >= TOKEN_CONST ? "the keyword " : "",
                     quote(parser->context, token.span));
    SYNTAX_ERROR(parser, token.span, "expected %s, found %s%s", what, found, habit_help(parser));
}

Token expect(Parser *parser, int kind, const char *what) {
    if (parser->token.kind != kind)
        fail_expecting(parser, what);
    return take(parser);
}

const char *expect_name(Parser *parser, const char *what) {
    Span span = expect(parser, TOKEN_NAME, what).span;
    return copy_text(parser->context, span.source->text + span.start, span.end - span.start);
}

Span span_since(const Parser *parser, Span start) {
    start.end = parser->taken_end;
    return start;
}

Span open_list(Parser *parser, int bracket) {
    parser->open_brackets++;
    return expect(parser, bracket, bracket == '(' ? "'('" : "'['").span;
}

static int closer_of(Span opening) {
    return opening.source->text[opening.start] == '(' ? ')' : ']';
}

void close_bracket(Parser *parser, Span opening, const char *expected) {
    int kind = parser->token.kind;
    if (kind == TOKEN_END || kind == '}' || kind == TOKEN_LET || kind == TOKEN_RETURN)
        SYNTAX_ERROR(parser, opening, "this bracket is never closed\nadd '%c'", closer_of(opening));
    if (kind == '=')
        SYNTAX_ERROR(parser, parser->token.span, "unexpected '='\nto compare, write ==");
    parser->open_brackets--;
    expect(parser, closer_of(opening), expected);
}

bool list_continues(Parser *parser, Span opening, int items_so_far) {
    if ((items_so_far == 0 || take_if(parser, ',')) && parser->token.kind != closer_of(opening))
        return true;
    close_bracket(parser, opening, closer_of(opening) == ')' ? "',' or ')'" : "',' or ']'");
    return false;
}
