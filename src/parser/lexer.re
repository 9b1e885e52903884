// The language's tokens, for re2c.
#include "parser/lexer.h"

#define TOKEN(...) return finish((Token){.kind = __VA_ARGS__}, source, start, cursor)
#define OPERATOR(id) TOKEN(TOKEN_OPERATOR, .op = OP_##id)
#define INVALID(message) TOKEN(TOKEN_INVALID, .fault = (message))

static Token finish(Token token, const Source *source, const uint8_t *start, const uint8_t *end) {
    const uint8_t *text = (const uint8_t *)source->text;
    token.span = (Span){source, start - text, start - text, end - text};
    return token;
}

Token scan_token(const Source *source, uint32_t offset) {
    const uint8_t *cursor = (const uint8_t *)source->text + offset, *marker = cursor;
    for (;;) {
        const uint8_t *start = cursor;
        /*!re2c
        re2c:define:YYCTYPE = uint8_t;
        re2c:define:YYCURSOR = cursor;
        re2c:define:YYMARKER = marker;
        re2c:yyfill:enable = 0;

        digits = [0-9]+;
        hex = [0-9a-fA-F]+;
        exponent = [eE] [+-]? digits;
        integer = "0"+ | [1-9] [0-9]* | '0x' hex;
        float = (digits "." digits? | "." digits) exponent? | digits exponent
              | '0x' (hex "."? | hex? "." hex) [pP] [+-]? digits;
        name = [a-zA-Z_] [a-zA-Z0-9_]*;
        in_line = [^\x00\r\n];
        no_break_space = "\xc2\xa0";
        byte_order_mark = "\xef\xbb\xbf";

        ([ \t\f] | no_break_space | byte_order_mark)+ | "#" in_line* { continue; }
        "\x00"             { cursor = start; TOKEN(TOKEN_END); }
        "\r\n" | [\r\n]    { TOKEN(TOKEN_NEWLINE); }
        [(){}[\],:;=]      { TOKEN(*start); }
        "->"               { TOKEN(TOKEN_ARROW); }

        "+"   { OPERATOR(ADD); }
        "-"   { OPERATOR(SUB); }
        "*"   { OPERATOR(MUL); }
        "/"   { OPERATOR(DIV); }
        "//"  { OPERATOR(FLOOR_DIV); }
        "%"   { OPERATOR(MOD); }
        "**"  { OPERATOR(POW); }
        "<<"  { OPERATOR(SHL); }
        ">>"  { OPERATOR(SHR); }
        "&"   { OPERATOR(BIT_AND); }
        "|"   { OPERATOR(BIT_OR); }
        "^"   { OPERATOR(BIT_XOR); }
        "~"   { OPERATOR(BIT_NOT); }
        "<"   { OPERATOR(LT); }
        "<="  { OPERATOR(LE); }
        ">"   { OPERATOR(GT); }
        ">="  { OPERATOR(GE); }
        "=="  { OPERATOR(EQ); }
        "!="  { OPERATOR(NE); }
        "not" { OPERATOR(NOT); }
        "and" { OPERATOR(AND); }
        "or"  { OPERATOR(OR); }

        "const"   { TOKEN(TOKEN_CONST); }
        "fn"      { TOKEN(TOKEN_FN); }
        "kernel"  { TOKEN(TOKEN_KERNEL); }
        "param"   { TOKEN(TOKEN_PARAM); }
        "let"     { TOKEN(TOKEN_LET); }
        "require" { TOKEN(TOKEN_REQUIRE); }
        "return"  { TOKEN(TOKEN_RETURN); }
        "if"      { TOKEN(TOKEN_IF); }
        "else"    { TOKEN(TOKEN_ELSE); }
        "true"    { TOKEN(TOKEN_TRUE); }
        "false"   { TOKEN(TOKEN_FALSE); }

        integer               { TOKEN(TOKEN_INTEGER); }
        float | "inf" | "nan" { TOKEN(TOKEN_FLOAT); }
        name                  { TOKEN(TOKEN_NAME); }
        ["] (in_line \ ["\\] | "\\" in_line)* ["] | ['] (in_line \ ['\\] | "\\" in_line)* [']
                              { TOKEN(TOKEN_STRING); }

        digits { INVALID("an integer cannot start with 0\nthere is no octal; drop the zeros"); }
        (digits | integer | float) [a-zA-Z0-9_.]+ {
            INVALID("this is not a number\nnumbers look like 1, 0.5, 1e-3, 0xff or 0x1.8p3, with "
                    "no suffix; to multiply, write *");
        }
        ["']  { INVALID("this text has no closing quote on its line"); }
        "&&"  { INVALID("there is no operator &&\nwrite 'and'"); }
        "||"  { INVALID("there is no operator ||\nwrite 'or'"); }
        "!"   { INVALID("there is no operator !\nwrite 'not'"); }
        "?"   { INVALID("there is no operator ?:\nwrite select(condition, a, b)"); }
        "/*"  { INVALID("unexpected '/*'\na comment starts with # and ends with its line"); }
        "."   { INVALID("unexpected '.'\nnames have no prefix: write sin(x), not np.sin(x)"); }
        "\\"  { INVALID("unexpected '\\'\na statement runs on inside ( ) or after an operator"); }
        [-+*/%&|^] "=" {
            INVALID("a value cannot be changed\nname the new value, as in: let y = x + 1");
        }
        [\xc2-\xf4] [\x80-\xbf]+ {
            INVALID("unexpected character\noutside comments and quotes, write ASCII only");
        }
        *     { INVALID("unexpected character"); }
        */
    }
}
