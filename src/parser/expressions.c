// Infers expressions, and resolves the names in them.
#include "parser/typing.h"

#include <string.h>

Type resolve_type(TypeRef type, const Type *types) {
    return type.variable < 0 ? type.fixed : types ? types[type.variable] : EW_NO_DTYPE;
}

Scope scope_of(const Scope *scope, const Definition *definition, const Type *types) {
    return (Scope){scope->checker, scope->context, scope->body, definition, .types = types};
}

Value *share(const Scope *scope, Value *value, Steps *steps) {
    if (value->kind == VALUE_NUMBER || value->kind == VALUE_TABLE || value->kind == VALUE_LET)
        return value;
    if (value->kind == VALUE_TERM || value->kind == VALUE_WEAK) {
        Term *term = value->term;
        Value *shared = make_value(scope, *value);
        if (term->kind != TERM_CONSTANT && term->kind != TERM_LOCAL)
            shared->term =
                make_local(scope, term->type, add_let(scope, steps, term, 1), term->span);
        return shared;
    }
    Binding *binding = NEW(scope->context, Binding, 1);
    binding->value = value;
    binding->steps = steps;
    return make_value(scope, (Value){VALUE_LET, value->leaning, value->span,
                                     .is_wide = value->is_wide, .binding = binding});
}

// A copy of a shared value that stands at the place of one use.
static Value *use_at(const Scope *scope, const Value *shared, Span span) {
    Value *use = make_value(scope, *shared);
    use->span = span;
    if (use->term) {
        Term term = *use->term;
        term.span = span;
        use->term = make_term(scope, term, NULL, 0);
    }
    return use;
}

// A const that is a number or a table is inferred once. Any other is computed in each function
// that uses it. While it is being inferred, its entry is the definition itself.
Value *const_value(const Scope *scope, const Definition *definition, Span use) {
    Context *context = scope->context;
    Map *everywhere = &scope->checker->constants, *here = &scope->body->constants;
    const void *key = &definition->name;
    void *found = map_get(everywhere, key, sizeof definition->name);
    if (found == definition)
        SOURCE_ERROR(scope, use, "'%s' is defined in terms of itself", definition->name);
    Value *value = found ? found : map_get(here, key, sizeof definition->name);
    if (!value) {
        map_put(context, everywhere, key, sizeof definition->name, (void *)definition);
        Scope inner = scope_of(scope, definition, NULL);
        value = share(scope, infer_or_table(&inner, value_of(context, definition)),
                      &scope->body->prologue);
        bool is_plain = value->kind == VALUE_NUMBER || value->kind == VALUE_TABLE;
        map_put(context, everywhere, key, sizeof definition->name, is_plain ? value : NULL);
        map_put(context, here, key, sizeof definition->name, value);
    }
    return use_at(scope, value, use);
}

static Value *infer_name(Scope *scope, const Expr *expr) {
    Context *context = scope->context;
    const char *name = expr->text;
    const Module *module = scope->definition->module;
    const Value *local = map_get(&scope->locals, name, strlen(name));
    if (local)
        return use_at(scope, local, expr->span);
    const Definition *definition = find_definition(context, module, name);
    if (definition && definition->kind == DEFINITION_CONST)
        return const_value(scope, definition, expr->span);
    if (definition)
        SOURCE_ERROR(scope, expr->span, "'%s' is a function, not a value\ncall it: %s(...)", name,
                     name);
    if (ew_dtype_named(name) || find_variable(scope->definition, name) >= 0)
        SOURCE_ERROR(scope, expr->span, "'%s' is a type, not a value\nto cast, write %s(...)", name,
                     name);
    Nearest nearest = {.wanted = name};
    for (int i = scope->local_count; i-- > 0;)
        consider(&nearest, scope->local_names[i]);
    consider_definitions(context, &nearest, module, true);
    const char *help = nearest_help(context, &nearest);
    SOURCE_ERROR(scope, expr->span, "unknown name '%s'%s", name,
                 !*help && module->is_expression ? "\ngive it a value" : help);
}

static Value *infer_by_kind(Scope *scope, const Expr *expr) {
    switch (expr->kind) {
    case EXPR_INTEGER:
    case EXPR_FLOAT: return infer_literal(scope, expr);
    case EXPR_TRUE:
    case EXPR_FALSE:
        return typed(
            scope, make_constant(scope, EW_BOOL, (Constant){expr->kind == EXPR_TRUE}, expr->span));
    case EXPR_NAME: return infer_name(scope, expr);
    case EXPR_OP: return infer_operation(scope, expr->op, expr);
    case EXPR_CAST: return infer_cast(scope, expr);
    case EXPR_CALL: return infer_call(scope, expr);
    case EXPR_TABLE:
        return make_value(scope, (Value){VALUE_TABLE, .span = expr->span, .expr = expr});
    case EXPR_IS: SOURCE_ERROR(scope, expr->span, "'is' belongs in the condition of an 'if'");
    case EXPR_NAMED: break;
    }
    SOURCE_ERROR(scope, expr->span, "this call takes no argument by name\nto compare, write ==");
}

Value *infer_or_table(Scope *scope, const Expr *expr) {
    descend(scope, expr->span);
    Value *value = infer_by_kind(scope, expr);
    ascend(scope);
    return value;
}

Value *infer(Scope *scope, const Expr *expr) {
    Value *value = infer_or_table(scope, expr);
    if (value->kind == VALUE_TABLE)
        SOURCE_ERROR(scope, expr->span, "a table is not a value\nread it with _poly or _lookup");
    return value;
}

Constant constant_of(Scope *scope, const Expr *expr, Type type, const char *what) {
    const Term *term = coerce(scope, infer(scope, expr), type, what);
    if (term->kind != TERM_CONSTANT)
        SOURCE_ERROR(scope, expr->span,
                     "%s must be a constant\nuse only numbers, consts and arithmetic on them",
                     what);
    return term->value;
}

Constant default_of(const Scope *scope, const Definition *function, int index, const Type *types) {
    const Argument *argument = &function->arguments[index];
    Scope outside = scope_of(scope, function, types);
    return constant_of(&outside, argument->default_value, resolve_type(argument->type, types),
                       "a default");
}
