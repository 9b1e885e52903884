// Types calls of functions and kernels.
#include "parser/typing.h"

#include <string.h>

const Definition *function_named(const Scope *scope, const char *name, Span span) {
    Context *context = scope->context;
    const Module *module = scope->definition->module;
    const Definition *found = find_definition(context, module, name);
    if (found && found->kind != DEFINITION_CONST)
        return found;
    if (found || map_get(&scope->locals, name, strlen(name)))
        SOURCE_ERROR(scope, span, "'%s' is a value, not a function\nto multiply, write %s * (...)",
                     name, name);
    Nearest nearest = {.wanted = name};
    consider_definitions(context, &nearest, module, false);
    consider_builtins(scope, &nearest);
    SOURCE_ERROR(scope, span, "unknown function '%s'%s", name, nearest_help(context, &nearest));
}

static const char *usage_help(const Scope *scope, const Definition *callee) {
    Texts names = {0};
    for (int i = 0; i < callee->argument_count; i++)
        add_text(scope->context, &names, callee->arguments[i].name);
    return format(scope->context, "\nit is called as %s(%s)", callee->name,
                  join(scope->context, names, ", "));
}

// Which of the callee's arguments the call's operand `index` is for.
static int position_of(const Scope *scope, const Definition *callee, const Expr *call, int index) {
    const Expr *operand = call->operands[index];
    if (operand->kind == EXPR_NAMED) {
        int position = find_argument(callee->arguments, callee->argument_count, operand->text);
        if (position < 0)
            SOURCE_ERROR(scope, operand->span, "'%s' has no argument '%s'%s", callee->name,
                         operand->text, usage_help(scope, callee));
        return position;
    }
    if (index > 0 && call->operands[index - 1]->kind == EXPR_NAMED)
        SOURCE_ERROR(scope, operand->span, "an argument without a name follows one with a name");
    if (index >= callee->argument_count)
        SOURCE_ERROR(scope, operand->span, "'%s' takes %d argument%s, not %d%s", callee->name,
                     callee->argument_count, callee->argument_count == 1 ? "" : "s",
                     call->operand_count, usage_help(scope, callee));
    return index;
}

// One for each argument; NULL where its default stands.
static Value **infer_arguments(Scope *scope, const Definition *callee, const Expr *call) {
    Value **values = NEW(scope->context, Value *, callee->argument_count);
    for (int i = 0; i < call->operand_count; i++) {
        const Expr *operand = call->operands[i];
        int position = position_of(scope, callee, call, i);
        if (values[position])
            SOURCE_ERROR(scope, operand->span, "'%s' is given twice", operand->text);
        values[position] =
            infer(scope, operand->kind == EXPR_NAMED ? operand->operands[0] : operand);
    }
    for (int i = 0; i < callee->argument_count; i++)
        if (!values[i] && !callee->arguments[i].default_value)
            SOURCE_ERROR(scope, call->span, "'%s' needs its argument '%s'%s", callee->name,
                         callee->arguments[i].name, usage_help(scope, callee));
    return values;
}

// The values given for the arguments whose type is a variable. Gives their count.
static int values_of_variable(const Scope *scope, const Value *call, int variable,
                              Value ***values) {
    int count = 0;
    *values = NULL;
    for (int i = 0; i < call->callee->argument_count; i++)
        if (call->operands[i] && call->callee->arguments[i].type.variable == variable)
            PUSH(scope->context, *values, count, call->operands[i]);
    return count;
}

static Leaning leaning_of_variable(const Scope *scope, const Value *call, int variable) {
    Value **values;
    int count = values_of_variable(scope, call, variable, &values);
    return join_leanings(values, count, call->callee->variables[variable].allowed);
}

static bool is_library_quotient(Context *context, const Definition *function) {
    const Statement *first = function->module->is_library ? body_of(context, function) : NULL;
    return first && first->kind == STATEMENT_RETURN && first->results[0]->kind == EXPR_OP &&
           first->results[0]->op == OP_DIV;
}

// NumPy gives sqrt(u8) the narrowest float that holds it, but divides integers in f64.
Type promote_for(Context *context, const Definition *function, int variable, Type type) {
    TypeSet allowed = function->variables[variable].allowed;
    if (!type || in_set(allowed, type))
        return type;
    Type wider = promote_into(is_library_quotient(context, function) ? EW_F64 : type, allowed);
    return wider ? wider : type;
}

// Leaves open the type variables that only flexible values are given for.
static Value *bind_call(Scope *scope, const Definition *callee, const Expr *expr) {
    if (expr->type_count && expr->type_count != callee->variable_count)
        SOURCE_ERROR(scope, expr->span, "'%s' has %d type variable%s, not %d", callee->name,
                     callee->variable_count, callee->variable_count == 1 ? "" : "s",
                     expr->type_count);
    Value *call =
        make_value(scope, (Value){VALUE_CALL, .span = expr->span, .callee = callee,
                                  .operands = infer_arguments(scope, callee, expr),
                                  .types = NEW(scope->context, Type, callee->variable_count)});
    for (int i = 0; i < callee->variable_count; i++) {
        Value **values;
        int count = values_of_variable(scope, call, i, &values);
        call->types[i] = expr->type_count ? resolve_type(expr->types[i], scope->types)
                                          : common_type(scope, values, count, "mix", expr->span);
        if (scope->promotes && !expr->type_count)
            call->types[i] = promote_for(scope->context, callee, i, call->types[i]);
    }
    return call;
}

static Type type_without_context(const Scope *scope, const Value *call, int variable) {
    const Definition *callee = call->callee;
    Leaning leaning = leaning_of_variable(scope, call, variable);
    if (!leaning.preferred && (leaning.allowed & (leaning.allowed - 1)))
        TYPE_ERROR(scope, call->span,
                   "nothing here tells the type %s of '%s'\ngive its types, as in %s<...>(...)",
                   callee->variables[variable].name, callee->name, callee->name);
    return default_type(leaning);
}

static void check_allowed(const Scope *scope, const Value *call, int variable, Type type) {
    Context *context = scope->context;
    const Definition *callee = call->callee;
    TypeSet allowed = callee->variables[variable].allowed;
    if (in_set(allowed, type))
        return;
    Value **values;
    int count = values_of_variable(scope, call, variable, &values);
    Texts casts = {0};
    for (int i = 0; i < count; i++)
        if (!is_flexible(values[i]) && values[i]->term->type == type)
            add_text(context, &casts, cast_text(scope, usual_type(allowed), values[i]->span));
    if (casts.count == 0 && callee->outputs[0].type.variable == variable && count > 0 &&
        is_flexible(values[0]))
        add_text(context, &casts, cast_text(scope, type, call->span));
    TYPE_ERROR(scope, call->span, "'%s' is for %s, not %s%s%s", callee->name,
               set_text(context, allowed), type_name(type), casts.count ? "\nwrite " : "",
               join(context, casts, " and "));
}

static Term *settle_argument(const Scope *scope, const Value *call, int index, const Type *types) {
    const Argument *argument = &call->callee->arguments[index];
    const Value *value = call->operands[index];
    Type type = resolve_type(argument->type, types);
    if (!value)
        return make_constant(scope, type, default_of(scope, call->callee, index, types),
                             call->span);
    if (is_flexible(value) || value->term->type == type ||
        (scope->promotes && promote_types(value->term->type, type) == type))
        return settle(scope, value, type);
    return coerce(
        scope, value, type,
        format(scope->context, "argument '%s' of '%s'", argument->name, call->callee->name));
}

// `wanted` is NULL, or has a type or none for each result.
static Term *finish_call(const Scope *scope, const Value *call, const Type *wanted) {
    const Definition *callee = call->callee;
    Type types[MAX_VARIABLES];
    memcpy(types, call->types, callee->variable_count * sizeof *types);
    for (int i = 0; wanted && i < callee->output_count; i++) {
        int variable = callee->outputs[i].type.variable;
        if (variable >= 0 && !types[variable])
            types[variable] = wanted[i];
    }
    for (int i = 0; i < callee->variable_count; i++) {
        if (!types[i])
            types[i] = type_without_context(scope, call, i);
        check_allowed(scope, call, i, types[i]);
    }
    Term **operands = NEW(scope->context, Term *, callee->argument_count);
    for (int i = 0; i < callee->argument_count; i++)
        operands[i] = settle_argument(scope, call, i, types);
    const Instance *instance = instantiate(scope, callee, types, call->span);
    Term term = {TERM_CALL, instance->result_types[0], call->span, .callee = &instance->function};
    return make_term(scope, term, operands, callee->argument_count);
}

Term *settle_call(const Scope *scope, const Value *call, Type type) {
    return finish_call(scope, call, &type);
}

Value *infer_call(Scope *scope, const Expr *expr) {
    Value *call = NULL;
    if (!find_definition(scope->context, scope->definition->module, expr->text))
        call = infer_builtin(scope, expr);
    if (call)
        return call;
    const Definition *callee = function_named(scope, expr->text, expr->span);
    if (callee->output_count > 1)
        SOURCE_ERROR(
            scope, expr->span,
            "'%s' gives %d results, where one is needed\nname them all: let %s, %s%s = ...",
            callee->name, callee->output_count, callee->outputs[0].name, callee->outputs[1].name,
            callee->output_count > 2 ? ", ..." : "");
    call = bind_call(scope, callee, expr);
    int variable = callee->outputs[0].type.variable;
    if (variable < 0 || call->types[variable])
        return typed(scope, finish_call(scope, call, NULL));
    call->leaning = leaning_of_variable(scope, call, variable);
    call->is_wide = callee->variable_count == 1 && are_weak(call->operands, callee->argument_count);
    return call;
}

Term *infer_multiple(Scope *scope, const Expr *call, int count, const Type *wanted) {
    const Definition *callee =
        call->kind == EXPR_CALL
            ? find_definition(scope->context, scope->definition->module, call->text)
            : NULL;
    int given = callee && callee->kind != DEFINITION_CONST ? callee->output_count : 1;
    if (given == 1)
        infer(scope, call); // an error inside it comes first
    if (given != count || !callee)
        SOURCE_ERROR(scope, call->span, "%d values are needed here, and this gives %d", count,
                     given);
    descend(scope, call->span);
    Term *term = finish_call(scope, bind_call(scope, callee, call), wanted);
    ascend(scope);
    return term;
}
