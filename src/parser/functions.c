// Checks the statements of a function, once for each set of types that it is used at.
#include "parser/typing.h"

#include <string.h>

Scope start_body(Checker *checker, const Definition *definition, const Type *types) {
    Context *context = checker->context;
    Instance *instance = NEW(context, Instance, 1);
    instance->function = (Function){
        .name = definition->name,
        .from_library = definition->module->is_library,
        .argument_count = definition->argument_count,
        .slot_count = definition->argument_count,
        .results = NEW(context, Term *, definition->output_count),
        .result_count = definition->output_count,
    };
    instance->result_types = NEW(context, Type, definition->output_count);
    for (int i = 0; i < definition->output_count; i++)
        instance->result_types[i] = resolve_type(definition->outputs[i].type, types);
    Body *body = NEW(context, Body, 1);
    body->instance = instance;
    body->current = body->prologue.next = NEW(context, Steps, 1);
    return (Scope){checker, context, body, definition, .types = types};
}

void bind_name(Scope *scope, const char *name, Value *value) {
    Body *body = scope->body;
    value = share(scope, value, body->current);
    if (value->kind == VALUE_LET) {
        PUSH(scope->context, body->lets, body->let_count, value);
        body->current = body->current->next = NEW(scope->context, Steps, 1);
    }
    map_put(scope->context, &scope->locals, name, strlen(name), value);
    PUSH(scope->context, scope->local_names, scope->local_count, name);
}

// The results of a call that gives `count`.
static Value **unpack(Scope *scope, const Expr *expr, int count, const Type *wanted) {
    const Term *call = infer_multiple(scope, expr, count, wanted);
    const Type *types = ((const Instance *)call->callee)->result_types;
    int slot = add_let(scope, scope->body->current, call, count);
    Value **values = NEW(scope->context, Value *, count);
    for (int i = 0; i < count; i++)
        values[i] = typed(scope, make_local(scope, types[i], slot + i, expr->span));
    return values;
}

static void check_let(Scope *scope, const Statement *let) {
    if (let->count == 1) {
        bind_name(scope, let->names[0], infer_or_table(scope, let->value));
        return;
    }
    Value **values = unpack(scope, let->value, let->count, NULL);
    for (int i = 0; i < let->count; i++)
        bind_name(scope, let->names[i], values[i]);
}

static void check_require(Scope *scope, const Statement *require) {
    const Term *condition = condition_of(scope, infer(scope, require->value));
    add_step(scope, scope->body->current,
             (Step){.value = condition, .message = require->message, .span = require->value->span});
}

static Term *settle_result(Scope *scope, const Value *value, int index) {
    const Definition *function = scope->definition;
    Type type = scope->body->instance->result_types[index];
    if (type)
        return coerce(scope, value, type,
                      function->output_count == 1
                          ? "the result"
                          : format(scope->context, "output '%s'", function->outputs[index].name));
    Type offered = scope->body->offered_type;
    if (is_flexible(value) && in_set(value->leaning.allowed, offered))
        return settle(scope, value, offered);
    return settle_freely(scope, value);
}

static void check_return(Scope *scope, const Statement *statement) {
    Instance *instance = scope->body->instance;
    int count = instance->function.result_count;
    Value **unpacked = NULL;
    if (statement->count == 1 && count > 1)
        unpacked = unpack(scope, statement->results[0], count, instance->result_types);
    else if (statement->count != count)
        SOURCE_ERROR(scope, statement->span, "'%s' has %d output%s, and this returns %d values",
                     scope->definition->name, count, count == 1 ? "" : "s", statement->count);
    for (int i = 0; i < count; i++) {
        Term *result =
            settle_result(scope, unpacked ? unpacked[i] : infer(scope, statement->results[i]), i);
        count_in_body(scope, result);
        instance->function.results[i] = result;
        instance->result_types[i] = result->type;
    }
}

static bool branch_is_taken(const Scope *scope, const Expr *condition) {
    Expr *const *operands = condition->operands;
    if (condition->kind == EXPR_IS)
        return in_set(condition->set, resolve_type(condition->types[0], scope->types));
    if (condition->kind == EXPR_NAME && strcmp(condition->text, "WIDE_TABLES") == 0)
        return scope->checker->traits.wide_tables;
    if (condition->kind == EXPR_NAME && strcmp(condition->text, "FLOAT_TOOLS") == 0)
        return scope->checker->traits.float_tools;
    if (condition->kind == EXPR_OP && condition->op == OP_NOT)
        return !branch_is_taken(scope, operands[0]);
    if (condition->kind == EXPR_OP && condition->op == OP_AND)
        return branch_is_taken(scope, operands[0]) && branch_is_taken(scope, operands[1]);
    if (condition->kind == EXPR_OP && condition->op == OP_OR)
        return branch_is_taken(scope, operands[0]) || branch_is_taken(scope, operands[1]);
    SOURCE_ERROR(scope, condition->span,
                 "an 'if' tests only types and traits\nchoose between values with select");
}

// Gives whether they returned.
static bool check_statements(Scope *scope, const Statement *statement) {
    for (; statement; statement = statement->next)
        switch (statement->kind) {
        case STATEMENT_LET: check_let(scope, statement); break;
        case STATEMENT_REQUIRE: check_require(scope, statement); break;
        case STATEMENT_RETURN: check_return(scope, statement); return true;
        case STATEMENT_IF:
            if (check_statements(scope, branch_is_taken(scope, statement->value)
                                            ? statement->then
                                            : statement->otherwise))
                return true;
            break;
        }
    return false;
}

void check_body(Scope *scope) {
    Body *body = scope->body;
    if (!check_statements(scope, body_of(scope->context, scope->definition)))
        SOURCE_ERROR(scope, scope->definition->span, "'%s' ends without a 'return'",
                     scope->definition->name);
    // An unused `let` still runs, and may fail.
    for (int i = body->let_count; i-- > 0;)
        if (!body->lets[i]->binding->used)
            settle_freely(scope, body->lets[i]);
    Step *first = NULL, **link = &first;
    for (const Steps *steps = &body->prologue; steps; steps = steps->next)
        if (steps->first) {
            *link = steps->first;
            link = &steps->last->next;
        }
    body->instance->function.steps = first;
    body->instance->finished = true;
}

const char *instance_note(Context *context, const Definition *definition, const Type *types) {
    Texts parts = {0};
    for (int i = 0; i < definition->variable_count; i++)
        add_text(context, &parts,
                 format(context, "%s = %s", definition->variables[i].name, type_name(types[i])));
    return parts.count ? format(context, "with %s", join(context, parts, ", ")) : NULL;
}

typedef struct {
    const Definition *definition;
    Type types[MAX_VARIABLES];
} InstanceKey;

static const Instance *check_instance(Checker *checker, const InstanceKey *key) {
    const Definition *definition = key->definition;
    Scope scope = start_body(checker, definition, key->types);
    map_put(checker->context, &checker->instances, key, sizeof *key, scope.body->instance);
    for (int i = 0; i < definition->argument_count; i++) {
        const Argument *argument = &definition->arguments[i];
        Term *local =
            make_local(&scope, resolve_type(argument->type, key->types), i, argument->span);
        bind_name(&scope, argument->name, typed(&scope, local));
        if (argument->default_value)
            default_of(&scope, definition, i, key->types);
    }
    check_body(&scope);
    return scope.body->instance;
}

const Instance *instantiate(const Scope *caller, const Definition *definition, const Type *types,
                            Span call) {
    Checker *checker = caller->checker;
    Context *context = caller->context;
    InstanceKey key = {.definition = definition};
    memcpy(key.types, types, definition->variable_count * sizeof *types);
    const Instance *instance = map_get(&checker->instances, &key, sizeof key);
    if (instance && !instance->finished)
        SOURCE_ERROR(caller, call, "'%s' calls itself, and there is no recursion%s",
                     definition->name,
                     !definition->module->is_library &&
                             find_definition(context, library(context), definition->name)
                         ? "\nit hides the library's function of that name, so give it another"
                         : "");
    if (instance)
        return instance;

    const char *outer_note = context->note, *outer_callee = checker->library_callee;
    if (definition->module->is_library && !call.source->is_library) {
        checker->library_call = call;
        checker->library_callee = definition->name;
    }
    context->note = instance_note(context, definition, types);
    instance = check_instance(checker, memcpy(NEW(context, InstanceKey, 1), &key, sizeof key));
    context->note = outer_note;
    checker->library_callee = outer_callee;
    return instance;
}
