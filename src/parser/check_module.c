// Checks a whole module, trying each generic function at the types that it allows.
#include "parser/typing.h"

enum {
    MOST_COMBINATIONS = 256, // past this, a function's type variables vary one at a time
    MOST_KEPT_WORK = 100000, // past this, the functions checked so far are freed
};

typedef struct {
    Checker checker;
    Scope scope; // one for all consts, so that a chain of them is computed once
    long kept_work;
} Survey;

static void try_types(Survey *survey, const Definition *definition, const Type *types) {
    Checker *checker = &survey->checker;
    if (survey->kept_work > MOST_KEPT_WORK) {
        arena_free(&checker->context->arena);
        *survey = (Survey){.checker = {.context = checker->context, .traits = checker->traits}};
    }
    checker->work = 0;
    Scope *scope = &survey->scope;
    if (!scope->body)
        *scope = start_body(checker, definition, NULL);
    if (definition->kind != DEFINITION_CONST) {
        instantiate(scope, definition, types, definition->span);
    } else {
        const Value *value = const_value(scope, definition, definition->span);
        if (value->kind == VALUE_LET && value->leaning.preferred)
            settle_freely(scope, value);
    }
    survey->kept_work += checker->work;
}

// Tries every choice of the variables from `first` on.
static void try_all(Survey *survey, const Definition *definition, Type *types, int first) {
    if (first == definition->variable_count) {
        try_types(survey, definition, types);
        return;
    }
    // From f64 down, so that a fault that has nothing to do with types shows at a familiar one.
    for (types[first] = EW_F64; types[first]; types[first]--)
        if (in_set(definition->variables[first].allowed, types[first]))
            try_all(survey, definition, types, first + 1);
}

// Tries each variable at each of its types, with the others at their usual ones.
static void try_each(Survey *survey, const Definition *definition, Type *types) {
    for (int i = 0; i < definition->variable_count; i++)
        types[i] = usual_type(definition->variables[i].allowed);
    for (int i = 0; i < definition->variable_count; i++) {
        Type usual = types[i];
        for (types[i] = EW_F64; types[i]; types[i]--)
            if (in_set(definition->variables[i].allowed, types[i]))
                try_types(survey, definition, types);
        types[i] = usual;
    }
}

static void check_definition(Survey *survey, const Definition *definition) {
    Type types[MAX_VARIABLES] = {0};
    int combinations = 1;
    for (int i = 0; i < definition->variable_count && combinations <= MOST_COMBINATIONS; i++)
        combinations *= __builtin_popcount(definition->variables[i].allowed);
    if (combinations <= MOST_COMBINATIONS)
        try_all(survey, definition, types, 0);
    else
        try_each(survey, definition, types);
}

void check_module(Context *context, const Module *module) {
    module = module ? module : library(context);
    for (int wide = 1; wide >= 0; wide--) {
        Traits traits = {.wide_tables = wide, .float_tools = wide};
        if (module->is_expression) {
            check_entry(context, &(Request){.module = module, .traits = traits});
            continue;
        }
        // The library's helpers hold only at the types and traits that its kernels call them with.
        Survey survey = {.checker = {.context = context, .traits = traits}};
        for (int i = 0; i < module->definition_count; i++)
            if (!module->is_library || module->definitions[i]->kind != DEFINITION_FN)
                check_definition(&survey, module->definitions[i]);
            else
                body_of(context, module->definitions[i]);
    }
}
