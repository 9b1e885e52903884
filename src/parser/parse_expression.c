// Parses expressions and types.
#include "parser/names.h"
#include "parser/parser.h"

#include <string.h>

typedef enum {
    LEVEL_NONE,
    LEVEL_OR,
    LEVEL_AND,
    LEVEL_NOT,
    LEVEL_COMPARISON,
    LEVEL_BIT_OR,
    LEVEL_BIT_XOR,
    LEVEL_BIT_AND,
    LEVEL_SHIFT,
    LEVEL_SUM,
    LEVEL_PRODUCT,
    LEVEL_UNARY,
    LEVEL_POWER,
} Level;

static const Level BINARY_LEVEL[OP_COUNT] = {
    [OP_OR] = LEVEL_OR,           [OP_AND] = LEVEL_AND,         [OP_LT] = LEVEL_COMPARISON,
    [OP_LE] = LEVEL_COMPARISON,   [OP_GT] = LEVEL_COMPARISON,   [OP_GE] = LEVEL_COMPARISON,
    [OP_EQ] = LEVEL_COMPARISON,   [OP_NE] = LEVEL_COMPARISON,   [OP_BIT_OR] = LEVEL_BIT_OR,
    [OP_BIT_XOR] = LEVEL_BIT_XOR, [OP_BIT_AND] = LEVEL_BIT_AND, [OP_SHL] = LEVEL_SHIFT,
    [OP_SHR] = LEVEL_SHIFT,       [OP_ADD] = LEVEL_SUM,         [OP_SUB] = LEVEL_SUM,
    [OP_MUL] = LEVEL_PRODUCT,     [OP_DIV] = LEVEL_PRODUCT,     [OP_FLOOR_DIV] = LEVEL_PRODUCT,
    [OP_MOD] = LEVEL_PRODUCT,     [OP_POW] = LEVEL_POWER,
};

static Expr *parse_level(Parser *parser, Level lowest);

static Expr *new_expr(Parser *parser, ExprKind kind, Span span) {
    Expr *expr = NEW(parser->context, Expr, 1);
    expr->kind = kind;
    expr->span = span;
    return expr;
}

static void add_operand(Parser *parser, Expr *expr, Expr *operand) {
    if (operand->height >= expr->height)
        expr->height = operand->height + 1;
    if (expr->height > MAX_DEPTH)
        fail_for_depth(parser->context, expr->span);
    PUSH(parser->context, expr->operands, expr->operand_count, operand);
}

static void add_type(Parser *parser, Expr *expr, TypeRef type) {
    if (expr->type_count == MAX_VARIABLES)
        SYNTAX_ERROR(parser, expr->span, "a call is limited to %d types", MAX_VARIABLES);
    TypeRef *types = (TypeRef *)expr->types;
    PUSH(parser->context, types, expr->type_count, type);
    expr->types = types;
}

static bool find_type(const Parser *parser, const char *name, TypeRef *type) {
    const Definition *definition = parser->definition;
    *type = (TypeRef){EW_NO_DTYPE, find_variable(definition, name)};
    if (type->variable < 0)
        type->fixed = ew_dtype_named(name);
    return type->fixed || type->variable >= 0;
}

// type = NAME
TypeRef parse_type(Parser *parser) {
    Span span = parser->token.span;
    const char *name = expect_name(parser, "a type");
    TypeRef type;
    if (find_type(parser, name, &type))
        return type;
    if (set_named(name))
        SYNTAX_ERROR(parser, span,
                     "'%s' is a constraint, not a type\nname one type, such as %s, or declare "
                     "<T: %s> after the function's name and write T",
                     name, type_name(usual_type(set_named(name))), name);
    if (strlen(name) == 1 && name[0] >= 'A' && name[0] <= 'Z')
        SYNTAX_ERROR(parser, span,
                     "unknown type '%s'\ndeclare <%s: float> after the function's name", name,
                     name);
    SYNTAX_ERROR(parser, span, "unknown type '%s'%s", name,
                 type_help(parser->context, name, false));
}

// constraint = NAME { "|" NAME }
TypeSet parse_constraint(Parser *parser) {
    TypeSet set = 0;
    for (;;) {
        Span span = parser->token.span;
        const char *name = expect_name(parser, "a constraint, such as float");
        if (!set_named(name))
            SYNTAX_ERROR(parser, span, "unknown constraint '%s'%s", name,
                         type_help(parser->context, name, true));
        set |= set_named(name);
        if (!at_operator(parser, OP_BIT_OR))
            return set;
        take(parser);
        skip_newlines(parser);
    }
}

// Tells `f<T, i8>(x)` from the comparisons in `select(a < b, c > (d), e)`: it lists only types, or
// one name, which as `a < b > (c)` would be an error.
static bool at_type_list(const Parser *parser) {
    if (!at_operator(parser, OP_LT))
        return false;
    Parser ahead = *parser;
    bool all_types = true;
    int count = 0;
    do {
        take(&ahead);
        if (ahead.token.kind != TOKEN_NAME)
            return false;
        TypeRef type;
        all_types &= find_type(parser, expect_name(&ahead, "a type"), &type);
        count++;
    } while (all_types && ahead.token.kind == ',');
    if (!at_operator(&ahead, OP_GT))
        return false;
    take(&ahead);
    return ahead.token.kind == '(' && (all_types || count == 1);
}

// argument = [ NAME "=" ] expression
static Expr *parse_call_argument(Parser *parser) {
    Expr *argument = parse_expression(parser);
    if (argument->kind == EXPR_NAME && take_if(parser, '=')) {
        argument->kind = EXPR_NAMED;
        add_operand(parser, argument, parse_expression(parser));
    }
    return argument;
}

// call = NAME [ "<" type { "," type } ">" ] "(" [ argument { "," argument } ] ")"
static Expr *parse_call(Parser *parser, Expr *call) {
    call->kind = EXPR_CALL;
    if (at_operator(parser, OP_LT)) {
        do {
            take(parser);
            add_type(parser, call, parse_type(parser));
        } while (parser->token.kind == ',');
        take(parser);
    }
    for (Span opening = open_list(parser, '(');
         list_continues(parser, opening, call->operand_count);)
        add_operand(parser, call, parse_call_argument(parser));
    call->span = span_since(parser, call->span);
    TypeRef type;
    if (find_type(parser, call->text, &type)) {
        if (call->type_count || call->operand_count != 1)
            SYNTAX_ERROR(parser, call->span, "a cast takes one value\nwrite %s(x)", call->text);
        call->kind = EXPR_CAST;
        add_type(parser, call, type);
    }
    return call;
}

// NAME | call | type "is" constraint
static Expr *parse_named(Parser *parser) {
    Expr *expr = new_expr(parser, EXPR_NAME, parser->token.span);
    expr->text = expect_name(parser, "a name");
    if (parser->token.kind == '(' || at_type_list(parser))
        return parse_call(parser, expr);
    TypeRef type;
    if (parser->module->is_library && at_word(parser, "is") &&
        find_type(parser, expr->text, &type)) {
        take(parser);
        expr->kind = EXPR_IS;
        add_type(parser, expr, type);
        expr->set = parse_constraint(parser);
    }
    return expr;
}

static Expr *parse_literal(Parser *parser, ExprKind kind) {
    Expr *expr = new_expr(parser, kind, take(parser).span);
    if (expr->span.end - expr->span.start > MAX_NUMBER_LENGTH)
        SYNTAX_ERROR(parser, expr->span, "a number is limited to %d characters", MAX_NUMBER_LENGTH);
    expr->text = expr->span.source->text + expr->span.start;
    return expr;
}

// "(" expression ")"
static Expr *parse_group(Parser *parser) {
    Span opening = open_list(parser, '(');
    Expr *expr = parse_expression(parser);
    close_bracket(parser, opening, "')'");
    TypeRef type;
    if (expr->kind == EXPR_NAME && parser->token.kind == TOKEN_NAME &&
        find_type(parser, expr->text, &type))
        SYNTAX_ERROR(parser, expr->span, "a type is not a value\nto cast, write %s(...)",
                     expr->text);
    expr->span.start = opening.start;
    expr->span.end = parser->taken_end;
    return expr;
}

// "[" expression { "," expression } "]"
static Expr *parse_table(Parser *parser) {
    Expr *table = new_expr(parser, EXPR_TABLE, open_list(parser, '['));
    while (list_continues(parser, table->span, table->operand_count))
        add_operand(parser, table, parse_expression(parser));
    if (table->operand_count == 0)
        SYNTAX_ERROR(parser, table->span, "a table cannot be empty");
    return table;
}

static Expr *parse_primary(Parser *parser) {
    switch (parser->token.kind) {
    case TOKEN_INTEGER: return parse_literal(parser, EXPR_INTEGER);
    case TOKEN_FLOAT: return parse_literal(parser, EXPR_FLOAT);
    case TOKEN_TRUE: return parse_literal(parser, EXPR_TRUE);
    case TOKEN_FALSE: return parse_literal(parser, EXPR_FALSE);
    case TOKEN_NAME: return parse_named(parser);
    case '(': return parse_group(parser);
    default: break;
    }
    if (parser->token.kind != '[' || !parser->module->is_library)
        fail_expecting(parser, "a value");
    return parse_table(parser);
}

// Takes the operator and what follows it. `left` is NULL for a prefix.
static Expr *parse_operation(Parser *parser, Op op, Expr *left, Level right_level) {
    Expr *expr = new_expr(parser, EXPR_OP, take(parser).span);
    expr->op = op;
    if (left) {
        add_operand(parser, expr, left);
        expr->span.start = left->span.start;
    }
    skip_newlines(parser);
    add_operand(parser, expr, parse_level(parser, right_level));
    expr->span.end = parser->taken_end;
    return expr;
}

// prefixed = ( "not" | "-" | "+" | "~" ) operand | primary
static Expr *parse_prefixed(Parser *parser, Level lowest) {
    if (at_operator(parser, OP_NOT)) {
        if (lowest > LEVEL_NOT)
            SYNTAX_ERROR(parser, parser->token.span,
                         "'not' binds more loosely than the operator before it\nwrite (not ...)");
        return parse_operation(parser, OP_NOT, NULL, LEVEL_NOT);
    }
    if (at_operator(parser, OP_SUB))
        return parse_operation(parser, OP_NEG, NULL, LEVEL_UNARY);
    if (at_operator(parser, OP_BIT_NOT))
        return parse_operation(parser, OP_BIT_NOT, NULL, LEVEL_UNARY);
    if (at_operator(parser, OP_ADD))
        return parse_operation(parser, OP_ADD, NULL, LEVEL_UNARY)->operands[0];
    return parse_primary(parser);
}

static Level binary_level(const Parser *parser) {
    return parser->token.kind == TOKEN_OPERATOR ? BINARY_LEVEL[parser->token.op] : LEVEL_NONE;
}

static _Noreturn void fail_for_chain(Parser *parser, const Expr *first) {
    Context *context = parser->context;
    const Expr *middle = first->operands[1];
    Token second = take(parser);
    if (middle->kind == EXPR_OP && (middle->op == OP_BIT_AND || middle->op == OP_BIT_OR))
        SYNTAX_ERROR(
            parser, second.span,
            "comparisons do not chain, and %s binds more tightly than they do\nwrite '%s', "
            "or put each comparison in ( )",
            OP_INFO[middle->op].spelling, middle->op == OP_BIT_AND ? "and" : "or");
    const Expr *last = parse_level(parser, LEVEL_BIT_OR);
    SYNTAX_ERROR(parser, second.span, "comparisons do not chain\nwrite %s and %s %s %s",
                 quote(context, first->span), quote(context, middle->span),
                 OP_INFO[second.op].spelling, quote(context, last->span));
}

// level = prefixed { OPERATOR level }, of operators that bind at least as tightly as `lowest`
static Expr *parse_level(Parser *parser, Level lowest) {
    if (++parser->depth > MAX_DEPTH)
        fail_for_depth(parser->context, parser->token.span);
    Expr *left = parse_prefixed(parser, lowest);
    for (Level level; (level = binary_level(parser)) >= lowest;) {
        left = parse_operation(parser, parser->token.op, left,
                               level == LEVEL_POWER ? LEVEL_UNARY : level + 1);
        if (level == LEVEL_COMPARISON && binary_level(parser) == LEVEL_COMPARISON)
            fail_for_chain(parser, left);
    }
    parser->depth--;
    return left;
}

Expr *parse_expression(Parser *parser) {
    return parse_level(parser, LEVEL_OR);
}
