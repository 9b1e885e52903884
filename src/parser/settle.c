// Gives flexible values their types, and makes types agree or says which cast would.
#include "parser/typing.h"

#include <string.h>

Leaning join_leanings(Value *const *values, int count, TypeSet required) {
    Leaning joined = {required, EW_NO_DTYPE};
    for (int i = 0; i < count; i++) {
        if (!is_flexible(values[i]))
            continue;
        joined.allowed &= values[i]->leaning.allowed;
        if (values[i]->leaning.preferred > joined.preferred)
            joined.preferred = values[i]->leaning.preferred;
    }
    if (!joined.allowed)
        joined.allowed = required; // settling then finds the operand at fault
    if (!(joined.allowed & ~SET_FLOAT))
        joined.preferred = EW_F64;
    return joined;
}

bool are_weak(Value *const *values, int count) {
    bool any = false;
    for (int i = 0; i < count; i++) {
        if (!values[i] || values[i]->kind == VALUE_NUMBER)
            continue;
        if (!is_weak(values[i]))
            return false;
        any = true;
    }
    return any;
}

Type default_type(Leaning leaning) {
    static const Type ORDER[] = {EW_I64, EW_U64, EW_I32, EW_U32, EW_I16,  EW_U16, EW_I8,
                                 EW_U8,  EW_F64, EW_F32, EW_F16, EW_BF16, EW_BOOL};
    if (in_set(leaning.allowed, leaning.preferred))
        return leaning.preferred;
    const Type *type = ORDER;
    while (!in_set(leaning.allowed, *type))
        type++;
    return *type;
}

// Whether the text is one group in round brackets.
static bool is_grouped(const char *text) {
    int open = 0;
    do
        open += (*text == '(') - (*text == ')');
    while (*text++ && open > 0);
    return open == 0 && text[-1] == ')' && !*text;
}

const char *cast_text(const Scope *scope, Type type, Span span) {
    const char *name = type_name(type), *text = quote(scope->context, span);
    for (int i = scope->definition->variable_count; scope->types && i-- > 0;)
        if (scope->types[i] == type && !scope->definition->module->is_expression)
            name = scope->definition->variables[i].name;
    return format(scope->context, is_grouped(text) ? "%s%s" : "%s(%s)", name, text);
}

static _Noreturn void fail_to_settle(const Scope *scope, const Value *value, Type type) {
    Context *context = scope->context;
    bool is_number = value->kind == VALUE_NUMBER;
    const char *text =
        is_number ? number_text(context, value->number) : quote(context, value->span);
    if (type == EW_BOOL)
        TYPE_ERROR(scope, value->span, "%s is a number, not a bool\n%s", text,
                   is_number ? "write true or false" : "compare it with 0");
    if (value->leaning.preferred == EW_F64)
        TYPE_ERROR(scope, value->span,
                   "%s is a float, where %s is needed\ncast the other side to a float type, or "
                   "drop the fraction with %s",
                   text, type_name(type), cast_text(scope, type, value->span));
    // As with a hash's multiplier, or the mask -16, only the bits may be meant.
    Constant bits;
    bool has_bits =
        is_number && number_as(value->number, integer_type(bits_of(type), !is_signed(type)), &bits);
    refuse(scope, scope->promotes ? EW_ERROR_OVERFLOW : EW_ERROR_TYPE, value->span,
           "%s does not fit %s\n%s holds %lld to %llu; compute in a wider type%s", text,
           type_name(type), type_name(type), (long long)lowest_of(type),
           (unsigned long long)highest_of(type),
           has_bits ? format(context, ", or for the same bits write bitcast<%s>(%s)",
                             type_name(type), quote(context, value->span))
                    : "");
}

static Term *settle_number(const Scope *scope, const Value *value, Type type) {
    Constant constant;
    if (!number_as(value->number, type, &constant))
        fail_to_settle(scope, value, type);
    return make_constant(scope, type, constant, value->span);
}

static Term *settle_weak(const Scope *scope, const Value *value, Type type) {
    if (value->term->type == type)
        return value->term;
    if (!in_set(value->leaning.allowed, type))
        fail_to_settle(scope, value, type);
    return make_conversion(scope, is_float(type) ? TERM_CARRY : TERM_CAST, type,
                           is_float(type) ? WRAPPING : CHECKED, value->term, value->span);
}

static Term *settle_wide(const Scope *scope, const Value *value, Type type) {
    Type wide = is_float(type) ? EW_F64 : default_type(value->leaning);
    Term *term = (value->kind == VALUE_CALL ? settle_call : settle_op)(scope, value, wide);
    return settle_weak(scope, weak(scope, term), type);
}

static Term *settle_let(const Scope *scope, const Value *use, Type type) {
    Binding *binding = use->binding;
    binding->used = true;
    if (!binding->settled[type]) {
        Term *term = settle(scope, binding->value, type);
        if (term->kind != TERM_CONSTANT)
            term = make_local(scope, type, add_let(scope, binding->steps, term, 1), use->span);
        binding->settled[type] = term;
    }
    Term term = *binding->settled[type];
    term.span = use->span;
    return make_term(scope, term, NULL, 0);
}

// A value that has a type already is cast, so the caller must have allowed for that.
Term *settle(const Scope *scope, const Value *value, Type type) {
    Term *term = value->term;
    descend(scope, value->span);
    switch (value->kind) {
    case VALUE_TERM:
        if (term->type != type)
            term = make_conversion(scope, TERM_CAST, type, WRAPPING, term, value->span);
        break;
    case VALUE_TABLE: SOURCE_ERROR(scope, value->span, "a table is not a value");
    case VALUE_NUMBER: term = settle_number(scope, value, type); break;
    case VALUE_WEAK: term = settle_weak(scope, value, type); break;
    case VALUE_OP: term = (value->is_wide ? settle_wide : settle_op)(scope, value, type); break;
    case VALUE_SELECT: term = settle_select(scope, value, type); break;
    case VALUE_CALL: term = (value->is_wide ? settle_wide : settle_call)(scope, value, type); break;
    case VALUE_LET: term = settle_let(scope, value, type); break;
    }
    ascend(scope);
    return term;
}

Term *settle_freely(const Scope *scope, const Value *value) {
    if (!is_flexible(value))
        return value->term;
    Leaning leaning = value->leaning;
    if (!leaning.preferred && (leaning.allowed & (leaning.allowed - 1)))
        TYPE_ERROR(scope, value->span, "nothing here tells the type of %s\nwrite %s",
                   quote(scope->context, value->span),
                   cast_text(scope, usual_type(leaning.allowed), value->span));
    return settle(scope, value, default_type(leaning));
}

static _Noreturn void fail_to_agree(const Scope *scope, const Value *a, const Value *b,
                                    const char *verb, Span span) {
    Type left = a->term->type, right = b->term->type, type = promote_types(left, right);
    if (is_float(left) != is_float(right))
        type = is_float(left) ? left : right;
    else if (is_float(type) && !is_float(left))
        type = EW_I64;
    Texts casts = {0};
    if (left != type)
        add_text(scope->context, &casts, cast_text(scope, type, a->span));
    if (right != type)
        add_text(scope->context, &casts, cast_text(scope, type, b->span));
    TYPE_ERROR(scope, span, "cannot %s %s and %s\nwrite %s", verb, type_name(left),
               type_name(right), join(scope->context, casts, " and "));
}

Type common_type(const Scope *scope, Value *const *values, int count, const char *verb, Span span) {
    const Value *first = NULL;
    Type type = EW_NO_DTYPE;
    for (int i = 0; i < count; i++) {
        if (is_flexible(values[i]))
            continue;
        if (!first)
            first = values[i];
        if (values[i]->term->type != first->term->type && !scope->promotes)
            fail_to_agree(scope, first, values[i], verb, span);
        type = promote_types(type ? type : first->term->type, values[i]->term->type);
    }
    if (!type || !scope->promotes)
        return type;
    return promote_weakly(type, join_leanings(values, count, SET_ANY).preferred);
}

Term *coerce(const Scope *scope, const Value *value, Type type, const char *what) {
    if (!is_flexible(value) && value->term->type != type)
        TYPE_ERROR(scope, value->span, "%s is %s, not %s\nwrite %s", what,
                   type_name(value->term->type), type_name(type),
                   cast_text(scope, type, value->span));
    return settle(scope, value, type);
}

Term *condition_of(const Scope *scope, const Value *value) {
    if (scope->promotes)
        value = typed(scope, settle(scope, typed(scope, settle_freely(scope, value)), EW_BOOL));
    return coerce(scope, value, EW_BOOL, "the condition");
}
