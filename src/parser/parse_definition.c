// Parses statements, definitions and whole modules.
#include "abi.h"
#include "parser/names.h"
#include "parser/parser.h"

#include <string.h>

static Statement *parse_block(Parser *parser);

static bool take_comma(Parser *parser) {
    if (!take_if(parser, ','))
        return false;
    skip_newlines(parser);
    return true;
}

static const Expr *parse_assigned_value(Parser *parser) {
    expect(parser, '=', "'='");
    skip_newlines(parser);
    return parse_expression(parser);
}

static void skip_separators(Parser *parser) {
    while (take_if(parser, TOKEN_NEWLINE) || take_if(parser, ';'))
        continue;
}

static void end_statement(Parser *parser) {
    int kind = parser->token.kind;
    if (kind == '=')
        SYNTAX_ERROR(parser, parser->token.span,
                     "unexpected '='\nto compare, write ==; to name a value, start with 'let'");
    if (kind != TOKEN_NEWLINE && kind != ';' && kind != '}' && kind != TOKEN_END)
        fail_expecting(parser, "an operator or the end of the statement");
    skip_separators(parser);
}

static void limit_count(Parser *parser, int count, Span span) {
    if (count > EW_MAX_ARGUMENTS)
        SYNTAX_ERROR(parser, span, "a function is limited to %d arguments and outputs together",
                     EW_MAX_ARGUMENTS);
}

// let = "let" NAME { "," NAME } "=" expression
static void parse_let(Parser *parser, Statement *let) {
    let->kind = STATEMENT_LET;
    if (parser->token.kind == '(')
        SYNTAX_ERROR(parser, parser->token.span, "unexpected '('\nwrite let a, b = f(x)");
    do {
        Span span = parser->token.span;
        const char *name = expect_name(parser, "a name");
        for (int i = 0; i < let->count; i++)
            if (strcmp(name, let->names[i]) == 0 && strcmp(name, "_") != 0)
                SYNTAX_ERROR(parser, span, "'%s' is named twice", name);
        PUSH(parser->context, let->names, let->count, name);
        limit_count(parser, let->count, span);
    } while (take_comma(parser));
    if (parser->token.kind == ':')
        SYNTAX_ERROR(parser, parser->token.span,
                     "a 'let' takes the type of its value\nto choose one, cast: let %s = f32(...)",
                     let->names[0]);
    let->value = parse_assigned_value(parser);
    if (parser->token.kind == ',')
        SYNTAX_ERROR(parser, parser->token.span, "unexpected ','\ngive each value its own 'let'");
}

// A backslash keeps the quote or backslash after it.
static const char *string_value(Context *context, Span span) {
    char *text = printable(context, span.source->text + span.start + 1, span.end - span.start - 2);
    char *out = text;
    for (const char *in = text; *in; *out++ = *in++)
        in += *in == '\\' && in[1] && strchr("\"'\\", in[1]);
    *out = 0;
    return text;
}

// Whether a bracket comes next that holds a comma of its own.
static bool at_tuple(const Parser *parser) {
    Token token = parser->token;
    for (int open = token.kind == '('; open > 0 && token.kind != TOKEN_END;) {
        token = scan_token(token.span.source, token.span.end);
        if (token.kind == ',' && open == 1)
            return true;
        open += (token.kind == '(') - (token.kind == ')');
    }
    return false;
}

// require = "require" expression [ "," STRING ]
static void parse_require(Parser *parser, Statement *require) {
    Context *context = parser->context;
    require->kind = STATEMENT_REQUIRE;
    if (at_tuple(parser))
        SYNTAX_ERROR(parser, parser->token.span,
                     "'require' takes no brackets\nwrite require condition, \"text\"");
    require->value = parse_expression(parser);
    require->message =
        take_comma(parser)
            ? string_value(context, expect(parser, TOKEN_STRING, "a message in quotes").span)
            : format(context, "%s does not hold", quote(context, require->value->span));
}

static void parse_result(Parser *parser, Statement *statement) {
    PUSH(parser->context, statement->results, statement->count, parse_expression(parser));
    limit_count(parser, statement->count, statement->span);
}

// results = expression { "," expression }, which may stand in ( )
static void parse_results(Parser *parser, Statement *statement) {
    statement->kind = STATEMENT_RETURN;
    if (at_tuple(parser)) {
        for (Span opening = open_list(parser, '(');
             list_continues(parser, opening, statement->count);)
            parse_result(parser, statement);
        return;
    }
    do
        parse_result(parser, statement);
    while (take_comma(parser));
}

static Statement *new_statement(Parser *parser) {
    Statement *statement = NEW(parser->context, Statement, 1);
    statement->span = parser->token.span;
    return statement;
}

// if = "if" expression block [ "else" ( if | block ) ]
static Statement *parse_if(Parser *parser) {
    Statement *branch = new_statement(parser);
    if (!parser->module->is_library)
        SYNTAX_ERROR(
            parser, branch->span,
            "there is no 'if' statement\nchoose between values with select(condition, a, b)");
    take(parser);
    branch->kind = STATEMENT_IF;
    branch->value = parse_expression(parser);
    branch->then = parse_block(parser);
    skip_separators(parser);
    if (take_if(parser, TOKEN_ELSE))
        branch->otherwise = parser->token.kind == TOKEN_IF ? parse_if(parser) : parse_block(parser);
    skip_separators(parser);
    return branch;
}

static void refuse_leading_operator(Parser *parser) {
    if (parser->token.kind == TOKEN_OPERATOR && !at_operator(parser, OP_FLOOR_DIV))
        SYNTAX_ERROR(parser, parser->token.span,
                     "a statement cannot start with an operator\nto run on, end the line before "
                     "with the operator, or put the whole expression in ( )");
}

static _Noreturn void fail_for_statement(Parser *parser) {
    Span span = parser->token.span;
    refuse_leading_operator(parser);
    if (at_word(parser, "for") || at_word(parser, "while"))
        SYNTAX_ERROR(parser, span, "there are no loops\na kernel says what happens to one element");
    if (parser->token.kind == TOKEN_NAME && scan_token(span.source, span.end).kind == '=')
        SYNTAX_ERROR(parser, span, "a value is named with 'let'\nwrite let %s = ...",
                     quote(parser->context, span));
    if (parser->token.kind == TOKEN_CONST)
        SYNTAX_ERROR(parser, span, "a 'const' stands outside functions\nhere, write 'let'");
    fail_expecting(parser, "'let', 'require' or 'return'");
}

// statement = let | require | "return" results | if. An expression module may leave out "return".
static Statement *parse_statement(Parser *parser) {
    if (parser->token.kind == TOKEN_IF)
        return parse_if(parser);
    Statement *statement = new_statement(parser);
    if (take_if(parser, TOKEN_LET))
        parse_let(parser, statement);
    else if (take_if(parser, TOKEN_REQUIRE))
        parse_require(parser, statement);
    else if (take_if(parser, TOKEN_RETURN) || parser->module->is_expression)
        parse_results(parser, statement);
    else
        fail_for_statement(parser);
    statement->span = span_since(parser, statement->span);
    end_statement(parser);
    return statement;
}

// Up to a "}" or the end. Only the library's may lack a `return`, which may be in a branch.
static Statement *parse_statements(Parser *parser) {
    Statement *first = NULL, **link = &first;
    bool returned = false;
    skip_separators(parser);
    while (parser->token.kind != '}' && parser->token.kind != TOKEN_END) {
        if (returned) {
            refuse_leading_operator(parser);
            fail_expecting(parser, parser->module->is_expression ? "nothing after the result"
                                                                 : "'}' after the 'return'");
        }
        *link = parse_statement(parser);
        returned = (*link)->kind == STATEMENT_RETURN;
        link = &(*link)->next;
    }
    if (!returned && !parser->module->is_library)
        fail_expecting(parser, parser->module->is_expression ? "a value" : "'return'");
    return first;
}

// block = "{" { statement } "}"
static Statement *parse_block(Parser *parser) {
    skip_newlines(parser);
    Span opening = expect(parser, '{', "'{'").span;
    Statement *statements = parse_statements(parser);
    if (!take_if(parser, '}'))
        SYNTAX_ERROR(parser, opening, "this brace is never closed\nadd '}'");
    return statements;
}

// A compile uses little of the library, so its bodies and tables are skipped until they are needed.
static bool defer(Parser *parser, int opener, int closer) {
    skip_newlines(parser);
    if (!parser->module->is_library || parser->token.kind != opener)
        return false;
    Span start = parser->definition->deferred = parser->token.span;
    for (int open = 1; open > 0;) {
        parser->token = scan_token(start.source, parser->token.span.end);
        if (parser->token.kind == TOKEN_END)
            SYNTAX_ERROR(parser, start, "this is never closed\nadd '%c'", closer);
        open += (parser->token.kind == opener) - (parser->token.kind == closer);
    }
    take(parser);
    return true;
}

const Statement *body_of(Context *context, const Definition *function) {
    if (!function->deferred.source)
        return function->body;
    Parser parser = parser_at(context, function, function->deferred);
    return parse_block(&parser);
}

const Expr *value_of(Context *context, const Definition *constant) {
    if (!constant->deferred.source)
        return constant->value;
    Parser parser = parser_at(context, constant, constant->deferred);
    return parse_expression(&parser);
}

// variables = "<" NAME ":" constraint { "," NAME ":" constraint } ">"
static void parse_variables(Parser *parser) {
    Definition *function = parser->definition;
    parser->open_brackets++;
    take(parser);
    do {
        Span span = parser->token.span;
        const char *name = expect_name(parser, "a type variable, such as T");
        if (set_named(name) || find_variable(function, name) >= 0)
            SYNTAX_ERROR(parser, span, "'%s' already names a type\nwrite <T: float, U: int>", name);
        if (function->variable_count == MAX_VARIABLES)
            SYNTAX_ERROR(parser, span, "a function is limited to %d type variables", MAX_VARIABLES);
        if (!take_if(parser, ':'))
            fail_expecting(parser, format(parser->context, "a constraint, as in %s: float", name));
        PUSH(parser->context, function->variables, function->variable_count,
             {.name = name, .allowed = parse_constraint(parser)});
    } while (take_if(parser, ',') && !at_operator(parser, OP_GT));
    parser->open_brackets--;
    if (!at_operator(parser, OP_GT))
        fail_expecting(parser, "',' or '>'");
    take(parser);
}

static void add_argument(Parser *parser, Argument argument) {
    Definition *function = parser->definition;
    bool is_output = argument.role == EW_OUTPUT;
    Argument **list = is_output ? &function->outputs : &function->arguments;
    int *count = is_output ? &function->output_count : &function->argument_count;
    if (find_argument(*list, *count, argument.name) >= 0)
        SYNTAX_ERROR(parser, argument.span, "two %s are named '%s'",
                     is_output ? "outputs" : "arguments", argument.name);
    PUSH(parser->context, *list, *count, argument);
    limit_count(parser, function->argument_count + function->output_count, argument.span);
}

// argument = [ "param" ] NAME ":" type [ "=" expression ]
static void parse_argument(Parser *parser, ew_role role) {
    if (role == EW_INPUT && take_if(parser, TOKEN_PARAM))
        role = EW_PARAM;
    Argument argument = {.role = role, .span = parser->token.span};
    argument.name = expect_name(parser, "a name");
    if (!take_if(parser, ':'))
        fail_expecting(parser, "a name and its type, as in x: f32");
    argument.type = parse_type(parser);
    if (parser->token.kind == '=') {
        if (role != EW_PARAM)
            SYNTAX_ERROR(parser, parser->token.span,
                         "only a param has a default\nwrite param %s: ...", argument.name);
        argument.default_value = parse_assigned_value(parser);
    }
    add_argument(parser, argument);
}

static void parse_arguments(Parser *parser, ew_role role) {
    int count = 0;
    for (Span opening = open_list(parser, '('); list_continues(parser, opening, count); count++)
        parse_argument(parser, role);
}

// function = [ variables ] "(" arguments ")" "->" ( type | "(" arguments ")" ) block
static void parse_function(Parser *parser) {
    Definition *function = parser->definition;
    if (at_operator(parser, OP_LT))
        parse_variables(parser);
    skip_newlines(parser);
    parse_arguments(parser, EW_INPUT);
    skip_newlines(parser);
    expect(parser, TOKEN_ARROW, "'->' and the result's type");
    skip_newlines(parser);
    Span span = parser->token.span;
    if (parser->token.kind == '(')
        parse_arguments(parser, EW_OUTPUT);
    else
        add_argument(parser, (Argument){"out", EW_OUTPUT, parse_type(parser), .span = span});
    if (function->output_count == 0)
        SYNTAX_ERROR(parser, span, "a function needs at least one output");
    if (!defer(parser, '{', '}'))
        function->body = parse_block(parser);
}

static Definition *add_definition(Parser *parser, DefinitionKind kind, const char *name,
                                  Span span) {
    Context *context = parser->context;
    Module *module = parser->module;
    const Definition *earlier = map_get(&module->names, name, strlen(name));
    if (earlier)
        SYNTAX_ERROR(parser, span, "'%s' is defined twice\nthe first is at %s", name,
                     locate(context, earlier->span).place);
    if (ew_dtype_named(name))
        SYNTAX_ERROR(parser, span, "'%s' is the name of a type\nchoose another", name);
    Definition *definition = NEW(context, Definition, 1);
    *definition = (Definition){.kind = kind, .name = name, .span = span, .module = module};
    map_put(context, &module->names, name, strlen(name), definition);
    PUSH(context, module->definitions, module->definition_count, definition);
    if (kind == DEFINITION_KERNEL)
        PUSH(context, module->kernels, module->kernel_count, definition);
    return parser->definition = definition;
}

// definition = "const" NAME "=" expression | ( "fn" | "kernel" ) NAME function
static void parse_definition(Parser *parser) {
    Span start = parser->token.span;
    DefinitionKind kind = DEFINITION_KERNEL;
    if (take_if(parser, TOKEN_CONST))
        kind = DEFINITION_CONST;
    else if (take_if(parser, TOKEN_FN))
        kind = DEFINITION_FN;
    else
        expect(parser, TOKEN_KERNEL, "'kernel', 'fn' or 'const'");
    Span span = parser->token.span;
    Definition *definition = add_definition(parser, kind, expect_name(parser, "a name"), span);
    if (kind == DEFINITION_CONST) {
        expect(parser, '=', "'='");
        if (!defer(parser, '[', ']'))
            definition->value = parse_expression(parser);
        end_statement(parser);
    } else {
        parse_function(parser);
    }
    if (kind == DEFINITION_KERNEL)
        describe_kernel(parser->context, definition, start);
}

void parse_file(Context *context, Module *module, const char *name, const char *text,
                size_t length) {
    Parser parser = start_parser(context, module, name, text, length);
    for (skip_separators(&parser); parser.token.kind != TOKEN_END; skip_separators(&parser))
        parse_definition(&parser);
}

static Module *new_module(Context *context, const char *name, size_t length) {
    Module *module = NEW(context, Module, 1);
    module->name = printable(context, name, strlen(name));
    if (length > MAX_SOURCE_BYTES)
        fail(context, EW_ERROR_SOURCE, NOWHERE,
             "%s has %zu bytes, and a source is limited to %d MiB", module->name, length,
             MAX_SOURCE_BYTES >> 20);
    return module;
}

Module *parse_module(Context *context, const char *name, const char *text, size_t length) {
    Module *module = new_module(context, name, length);
    parse_file(context, module, module->name, copy_text(context, text, length), length);
    return module;
}

// Modules of one expression

static void add_given_argument(Parser *parser, Argument argument) {
    Context *context = parser->context;
    Definition *kernel = parser->definition;
    Source name = {.text = argument.name};
    Token token = scan_token(&name, 0);
    size_t length = strlen(argument.name);
    if (token.kind != TOKEN_NAME || token.span.end - token.span.start != length ||
        length > MAX_NAME_LENGTH)
        fail(context, EW_ERROR_USAGE, NOWHERE,
             "'%.*s' cannot name an argument\nuse letters, digits and _, and no keyword",
             MAX_NAME_LENGTH, printable(context, argument.name, length));
    argument.name = copy_text(context, argument.name, length);
    argument.type.variable = argument.type.fixed ? -1 : 0;
    if (!argument.type.fixed && kernel->variable_count == 0)
        PUSH(context, kernel->variables, kernel->variable_count, {.name = "T", .allowed = SET_ANY});
    add_argument(parser, argument);
}

static void add_unknown_names(Parser *parser, Map *known, const Expr *expr) {
    for (int i = 0; i < expr->operand_count; i++)
        add_unknown_names(parser, known, expr->operands[i]);
    if (expr->kind != EXPR_NAME || map_get(known, expr->text, strlen(expr->text)))
        return;
    const Definition *definition = find_definition(parser->context, parser->module, expr->text);
    if (!definition || definition->kind != DEFINITION_CONST)
        add_given_argument(parser, (Argument){expr->text, EW_INPUT, .span = expr->span});
    map_put(parser->context, known, expr->text, strlen(expr->text), known);
}

static void infer_arguments(Parser *parser) {
    Map known = {0};
    for (const Statement *step = parser->definition->body; step; step = step->next) {
        if (step->value)
            add_unknown_names(parser, &known, step->value);
        for (int i = 0; i < step->count; i++)
            if (step->kind == STATEMENT_LET)
                map_put(parser->context, &known, step->names[i], strlen(step->names[i]), &known);
            else
                add_unknown_names(parser, &known, step->results[i]);
    }
}

static void add_outputs(Parser *parser, const Statement *last) {
    for (int i = 0; i < last->count; i++) {
        const char *name = last->count == 1 ? "out" : format(parser->context, "out%d", i);
        add_argument(parser,
                     (Argument){name, EW_OUTPUT, {.variable = -1}, .span = last->results[i]->span});
    }
}

Module *parse_expression_module(Context *context, const char *text, const Argument *arguments,
                                int count) {
    size_t length = strlen(text);
    Module *module = new_module(context, "<expression>", length);
    module->is_expression = true;
    Parser parser =
        start_parser(context, module, module->name, copy_text(context, text, length), length);
    Span start = parser.token.span;
    Definition *kernel = add_definition(&parser, DEFINITION_KERNEL, "expr", start);
    for (int i = 0; i < count; i++)
        add_given_argument(&parser, arguments[i]);
    kernel->body = parse_statements(&parser);
    expect(&parser, TOKEN_END, "the end of the expression");
    if (!arguments)
        infer_arguments(&parser);
    for (const Statement *step = kernel->body; step; step = step->next)
        if (step->kind == STATEMENT_RETURN)
            add_outputs(&parser, step);
    describe_kernel(context, kernel, start);
    return module;
}
