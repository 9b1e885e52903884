// Settles a kernel's types from what its caller has, and checks it at those.
#include "parser/typing.h"

#include <ew/ew.h>
#include <string.h>

typedef struct {
    Context *context;
    const Request *request;
    const Definition *kernel;
    const ew_operand **operands; // for each argument and output, or NULL
    Type *types;                 // for each variable
    Type named[MAX_VARIABLES];   // from "T=f32,U=i8"
    Type common;                 // from "f32"
} Plan;

#define REFUSE(plan, status, ...) fail((plan)->context, status, NOWHERE, __VA_ARGS__)

static const char *shown(const Plan *plan, const char *text, size_t length) {
    return printable(plan->context, text,
                     strnlen(text, length < MAX_NAME_LENGTH ? length : MAX_NAME_LENGTH));
}

static const char *trimmed(const Plan *plan, const char *start, const char *end) {
    start += strspn(start, " ");
    while (end > start && end[-1] == ' ')
        end--;
    return shown(plan, start, end - start);
}

static void read_type_item(Plan *plan, const char *start, const char *end) {
    const char *equals = memchr(start, '=', end - start);
    const char *name = trimmed(plan, equals ? equals + 1 : start, end);
    Type type = ew_dtype_named(name), *place = &plan->common;
    if (!type)
        REFUSE(plan, EW_ERROR_USAGE, "unknown type '%s'%s", name,
               type_help(plan->context, name, false));
    if (equals) {
        name = trimmed(plan, start, equals);
        int variable = find_variable(plan->kernel, name);
        if (variable < 0)
            REFUSE(plan, EW_ERROR_USAGE, "'%s' has no type variable '%s'\nit is %s",
                   plan->kernel->name, name, plan->kernel->signature.text);
        place = &plan->named[variable];
    }
    if (*place && *place != type)
        REFUSE(plan, EW_ERROR_USAGE,
               "both %s and %s are given, where one type is needed\nname each variable, as in "
               "T=f32,U=i8",
               type_name(*place), type_name(type));
    *place = type;
}

static void read_types(Plan *plan) {
    for (const char *item = plan->request->types; item && *item;) {
        const char *end = strchrnul(item, ',');
        read_type_item(plan, item, end);
        item = *end ? end + 1 : end;
    }
}

// A name that an input and an output share means the input first.
static void match_operand(Plan *plan, const ew_operand *operand) {
    const Definition *kernel = plan->kernel;
    check_operand(plan->context, operand);
    bool taken = false;
    for (int i = 0; i < kernel->signature.argument_count; i++) {
        if (strcmp(operand->name, argument_at(kernel, i)->name) != 0)
            continue;
        taken = plan->operands[i];
        if (!taken) {
            plan->operands[i] = operand->dtype ? operand : NULL;
            return;
        }
    }
    if (taken)
        REFUSE(plan, EW_ERROR_USAGE, "'%s' is given twice", operand->name);
    REFUSE(plan, EW_ERROR_USAGE, "'%s' has no argument '%s'\nit is %s", kernel->name,
           shown(plan, operand->name, MAX_NAME_LENGTH), kernel->signature.text);
}

void check_operand(Context *context, const ew_operand *operand) {
    const TypeSet weak_types = 1 << EW_F64 | 1 << EW_I64 | 1 << EW_U64 | SET_BOOL;
    if (!operand->name || (unsigned)operand->dtype >= DTYPE_END)
        fail(context, EW_ERROR_USAGE, NOWHERE, "an operand has no name, or an unknown dtype");
    if (operand->weak && !in_set(weak_types, operand->dtype))
        fail(context, EW_ERROR_USAGE, NOWHERE, "a weak operand is f64, i64, u64 or bool, not %s",
             type_name(operand->dtype));
}

// The type of the operands in one role whose arguments have the variable, or none.
static Type type_from_operands(const Plan *plan, int variable, ew_role role, bool weak) {
    const ew_operand *first = NULL;
    Type type = EW_NO_DTYPE;
    for (int i = 0; i < plan->kernel->signature.argument_count; i++) {
        const Argument *argument = argument_at(plan->kernel, i);
        const ew_operand *operand = plan->operands[i];
        if (!operand || argument->type.variable != variable || argument->role != role ||
            operand->weak != weak)
            continue;
        first = first ? first : operand;
        if (operand->dtype != first->dtype && role == EW_INPUT && !plan->request->promote)
            REFUSE(plan, EW_ERROR_TYPE,
                   "'%s' is %s and '%s' is %s, but '%s' needs them to have one type\nconvert one "
                   "of them",
                   first->name, type_name(first->dtype), operand->name, type_name(operand->dtype),
                   plan->kernel->name);
        type = promote_types(type ? type : operand->dtype, operand->dtype);
    }
    return type;
}

static Type promoted(const Plan *plan, int variable, Type type) {
    return plan->request->promote ? promote_for(plan->context, plan->kernel, variable, type) : type;
}

static Type choose_type(const Plan *plan, int variable) {
    const Definition *kernel = plan->kernel;
    bool promote = plan->request->promote;
    // In an expression, a weak operand takes its type from where it is used.
    Type weak = promote && !kernel->module->is_expression
                    ? type_from_operands(plan, variable, EW_INPUT, true)
                    : EW_NO_DTYPE;
    Type inputs = type_from_operands(plan, variable, EW_INPUT, false);
    Type choices[] = {
        plan->named[variable],
        promoted(plan, variable, inputs ? promote_weakly(inputs, weak) : inputs),
        type_from_operands(plan, variable, EW_OUTPUT, false),
        promoted(plan, variable, type_from_operands(plan, variable, EW_PARAM, false)),
        plan->common,
        promoted(plan, variable, weak),
        promote ? promoted(plan, variable, type_from_operands(plan, variable, EW_PARAM, true))
                : EW_NO_DTYPE,
    };
    const char *name = kernel->variables[variable].name;
    TypeSet allowed = kernel->variables[variable].allowed;
    for (size_t i = 0; i < sizeof choices / sizeof *choices; i++) {
        if (in_set(allowed, choices[i]))
            return choices[i];
        if (choices[i])
            REFUSE(plan, EW_ERROR_TYPE,
                   "'%s' is for %s, not %s\nuse another type, such as %s; it is %s", kernel->name,
                   set_text(plan->context, allowed), type_name(choices[i]),
                   type_name(usual_type(allowed)), kernel->signature.text);
    }
    if (!in_set(allowed, EW_F32) && (allowed & (allowed - 1)))
        REFUSE(plan, EW_ERROR_TYPE,
               "'%s' needs a type for %s, which may be %s\ngive one, such as %s=%s", kernel->name,
               name, set_text(plan->context, allowed), name, type_name(usual_type(allowed)));
    return usual_type(allowed);
}

static _Noreturn void fail_for_operand(const Plan *plan, const ew_operand *operand, Type type) {
    const char *has = !operand->weak              ? type_name(operand->dtype)
                      : is_float(operand->dtype)  ? "a float"
                      : operand->dtype == EW_BOOL ? "a bool"
                                                  : "an integer";
    plan->context->note = NULL;
    REFUSE(plan, EW_ERROR_TYPE, "'%s' is %s, but '%s' needs %s there\nconvert it to %s",
           operand->name, has, plan->kernel->name, type_name(type), type_name(type));
}

static void take_as(ew_argument *argument, Type dtype) {
    if (argument->dtype != dtype)
        argument->variable = -1;
    argument->dtype = dtype;
}

// Names the argument in the kernel's scope, converted from what the caller has.
static void bind_argument(const Plan *plan, Scope *scope, int index, ew_argument *described) {
    const Argument *argument = &plan->kernel->arguments[index];
    const ew_operand *operand = plan->operands[index];
    bool is_expression = plan->kernel->module->is_expression;
    Type type = described->dtype;
    bool is_lone = argument->weak;
    if (operand && (argument->role == EW_INPUT || (is_lone && operand->weak))) {
        is_lone = operand->weak;
        bool fits = is_lone && operand->dtype != EW_BOOL
                        ? promote_weakly(type, operand->dtype) == type
                        : operand->dtype == type || (plan->request->promote &&
                                                     promote_types(operand->dtype, type) == type);
        if (!fits && !(is_lone && is_expression))
            fail_for_operand(plan, operand, type);
        take_as(described, operand->dtype);
        described->role = is_lone ? EW_PARAM : EW_INPUT;
    }
    Term *local = make_local(scope, described->dtype, index, argument->span);
    Value *value = is_lone ? weak(scope, local) : typed(scope, local);
    bind_name(scope, argument->name,
              is_lone && is_expression ? value : typed(scope, settle(scope, value, type)));
}

static const void *store_constant(Context *context, Constant constant, Type type) {
    void *bytes = NEW(context, Constant, 1);
    if (ew_param_dtype(type) == EW_F32)
        *(float *)bytes = (float)constant.real;
    else
        memcpy(bytes, &constant, DTYPES[type].size); // every target is little-endian
    return bytes;
}

// NumPy's "same kind" rule: an output may be narrower than the result, but not of a lower kind.
static bool may_store(Type from, Type to) {
    static const int RANK[] = {[KIND_UNSIGNED] = 1, [KIND_SIGNED] = 2, [KIND_FLOAT] = 3};
    return RANK[DTYPES[from].kind] <= RANK[DTYPES[to].kind];
}

static void convert_result(const Plan *plan, const Scope *scope, int index,
                           ew_argument *described) {
    Term **result = &scope->body->instance->function.results[index];
    const ew_operand *operand = plan->operands[plan->kernel->argument_count + index];
    Type type = described->dtype = (*result)->type;
    if (!operand || operand->dtype == type)
        return;
    if (!plan->request->promote)
        fail_for_operand(plan, operand, type);
    if (!may_store(type, operand->dtype)) {
        plan->context->note = NULL;
        REFUSE(plan, EW_ERROR_TYPE,
               "the result '%s' is %s, which cannot be stored as %s\nask for %s, or cast it with "
               "%s(...)",
               operand->name, type_name(type), type_name(operand->dtype), type_name(type),
               type_name(operand->dtype));
    }
    // What is checked or saturates must not wrap on its way into a narrower output.
    Overflow overflow = (*result)->overflow;
    if (is_half(type))
        *result = make_conversion(scope, TERM_CAST, type, WRAPPING, *result, (*result)->span);
    *result = make_conversion(scope, TERM_CAST, operand->dtype, overflow, *result, (*result)->span);
    take_as(described, operand->dtype);
}

static const Entry *check_planned(const Plan *plan) {
    Context *context = plan->context;
    const Definition *kernel = plan->kernel;
    Entry *entry = NEW(context, Entry, 1);
    ew_type_variable *variables = NEW(context, ew_type_variable, kernel->variable_count);
    ew_argument *arguments = NEW(context, ew_argument, kernel->signature.argument_count);
    entry->signature = kernel->signature;
    entry->signature.variables = variables;
    entry->signature.arguments = arguments;
    for (int i = 0; i < kernel->variable_count; i++) {
        variables[i] = kernel->variables[i];
        variables[i].dtype = plan->types[i];
    }
    for (int i = 0; i < kernel->signature.argument_count; i++) {
        arguments[i] = kernel->signature.arguments[i];
        arguments[i].dtype = resolve_type(argument_at(kernel, i)->type, plan->types);
    }

    Checker checker = {.context = context, .traits = plan->request->traits};
    Scope scope = start_body(&checker, kernel, plan->types);
    scope.promotes = plan->request->promote && kernel->module->is_expression;
    scope.body->offered_type = plan->common;
    context->note = instance_note(context, kernel, plan->types);
    for (int i = 0; i < kernel->argument_count; i++) {
        bind_argument(plan, &scope, i, &arguments[i]);
        if (kernel->arguments[i].default_value)
            arguments[i].default_value = store_constant(
                context, default_of(&scope, kernel, i, plan->types), arguments[i].dtype);
    }
    check_body(&scope);
    for (int i = 0; i < kernel->output_count; i++)
        convert_result(plan, &scope, i, &arguments[kernel->argument_count + i]);
    context->note = NULL;
    if (kernel->module->is_expression)
        entry->signature.text = declaration_text(context, &entry->signature);
    entry->function = &scope.body->instance->function;
    return entry;
}

const Entry *check_entry(Context *context, const Request *request) {
    const Definition *kernel = find_kernel(context, request->module, request->name);
    Plan plan = {
        .context = context,
        .request = request,
        .kernel = kernel,
        .operands = NEW(context, const ew_operand *, kernel->signature.argument_count),
        .types = NEW(context, Type, kernel->variable_count),
    };
    if (request->operand_count < 0 || (request->operand_count > 0 && !request->operands))
        REFUSE(&plan, EW_ERROR_USAGE, "the operands are NULL, or their count is negative");
    read_types(&plan);
    for (int i = 0; i < request->operand_count; i++)
        match_operand(&plan, &request->operands[i]);
    for (int i = 0; i < kernel->variable_count; i++)
        plan.types[i] = choose_type(&plan, i);
    return check_planned(&plan);
}
