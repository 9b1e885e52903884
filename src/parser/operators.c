// Types the operators and the primitives.
#include "parser/typing.h"

#include <math.h>
#include <string.h>

static bool is_primitive(Op op) {
    return OP_INFO[op].spelling[0] == '_';
}

static bool is_comparison(Op op) {
    return op >= OP_LT && op <= OP_NE;
}

// Whether it may be done in floats in place of integers, at the cost of rounding.
static bool is_alike_in_floats(Op op) {
    return op <= OP_NEG && op != OP_FLOOR_DIV && op != OP_MOD;
}

static bool is_float_tool(Op op) {
    return op >= OP_SCALE && op <= OP_ROUGH_RSQRT;
}

// For "cannot add f32 and i32".
static const char *verb_of(Op op) {
    static const char *const VERBS[OP_COUNT] = {
        [OP_ADD] = "add",    [OP_SUB] = "subtract",     [OP_MUL] = "multiply",
        [OP_DIV] = "divide", [OP_FLOOR_DIV] = "divide", [OP_MOD] = "divide",
    };
    return VERBS[op] ? VERBS[op] : is_comparison(op) ? "compare" : "mix";
}

// Adds the source from `*at` to the end of `term`, with the innermost operands of its arithmetic
// cast to f32. A cast of the whole would come after it has wrapped.
static void cast_innermost(const Scope *scope, const Term *term, uint32_t *at, Texts *parts) {
    Context *context = scope->context;
    Span span = term->span;
    if (term->kind == TERM_CONSTANT || span.start < *at)
        return;
    if (term->kind == TERM_OP && is_alike_in_floats(term->op)) {
        for (int i = 0; i < term->operand_count; i++)
            cast_innermost(scope, term->operands[i], at, parts);
        return;
    }
    add_text(context, parts, printable(context, span.source->text + *at, span.start - *at));
    add_text(context, parts, cast_text(scope, EW_F32, span));
    *at = span.end;
}

// The cure for a binary operation on integers that needs floats.
static const char *float_help(const Scope *scope, Value *const *operands, Span span) {
    enum { LONGEST_REWRITE = 120 };
    Context *context = scope->context;
    Texts parts = {0};
    uint32_t at = span.start;
    for (int i = 0; i < 2 && span.end - span.start <= LONGEST_REWRITE; i++)
        if (!is_flexible(operands[i]))
            cast_innermost(scope, operands[i]->term, &at, &parts);
    if (parts.count == 0)
        return "\ncast the innermost operands to a float type";
    add_text(context, &parts, printable(context, span.source->text + at, span.end - at));
    return format(context, "\nwrite %s", join(context, parts, ""));
}

static _Noreturn void fail_for_operands(const Scope *scope, const Value *value, Type type) {
    Context *context = scope->context;
    Op op = value->op;
    const OpInfo *info = &OP_INFO[op];
    const Value *first = value->operands[info->arity > 1 && is_flexible(value->operands[0])];
    const char *help = "";
    if (op == OP_DIV && is_integer(type))
        help = format(context, "%s, or round down with //",
                      float_help(scope, value->operands, value->span));
    else if (op == OP_BIT_XOR)
        help = "\nfor a power, write **";
    else if (type == EW_BOOL)
        help = format(context, "\ncast it to a number, as in %s",
                      cast_text(scope, usual_type(info->operands), first->span));
    else if (op == OP_BIT_AND || op == OP_BIT_OR)
        help = "\ncast to an integer type; to join comparisons, put each in ( )";
    else if (is_float(type))
        help = "\ncast to an integer type first, and the result back";
    TYPE_ERROR(scope, value->span, "'%s' is for %s, not %s%s", info->spelling,
               set_text(context, info->operands), type_name(type), help);
}

// As in 0.299 * red, where the cure is to cast the integer.
static void refuse_float_beside_integer(const Scope *scope, const Value *value, Type type) {
    const OpInfo *info = &OP_INFO[value->op];
    if (info->arity != 2 || !is_integer(type) || !in_set(info->operands, EW_F32))
        return;
    for (int i = 0; i < 2; i++) {
        const Value *operand = value->operands[i];
        if (!is_flexible(operand) || (operand->leaning.allowed & SET_INT) ||
            is_flexible(value->operands[!i]))
            continue;
        TYPE_ERROR(scope, operand->span, "%s is a float, where %s is needed%s, or use an integer",
                   quote(scope->context, operand->span), type_name(type),
                   float_help(scope, value->operands, value->span));
    }
}

static void check_float_tool(const Scope *scope, Op op, Term *const *operands, Span span) {
    const char *name = OP_INFO[op].spelling;
    if (!scope->checker->traits.float_tools)
        SOURCE_ERROR(scope, span, "%s is used where FLOAT_TOOLS does not hold", name);
    if (op != OP_REDUCE)
        return;
    double bits = operands[1]->value.real;
    if (operands[1]->kind != TERM_CONSTANT || bits < 0 || bits > 15 || bits != floor(bits))
        SOURCE_ERROR(scope, operands[1]->span, "%s needs a constant from 0 to 15 here", name);
}

// The library's function behind a float operator, or NULL for an operator that needs none.
static const Function *implementation(const Scope *scope, Op op, Term *const *operands, Span span) {
    static const char *const NAMES[OP_COUNT] = {
        [OP_POW] = "pow", [OP_FLOOR_DIV] = "floor_divide", [OP_MOD] = "remainder"};
    Type type = operands[0]->type;
    if (!NAMES[op] || !is_float(type) ||
        (op == OP_POW && operands[1]->kind == TERM_CONSTANT && operands[1]->value.real == 2))
        return NULL;
    const Definition *callee = find_definition(scope->context, library(scope->context), NAMES[op]);
    if (!callee || callee->variable_count != 1 || callee->argument_count != 2)
        SOURCE_ERROR(scope, span, "'%s' on floats needs %s<T>(a, b), which the library lacks",
                     OP_INFO[op].spelling, NAMES[op]);
    return &instantiate(scope, callee, &type, span)->function;
}

static Value *number_value(const Scope *scope, Number number, Span span) {
    Leaning leaning = {SET_NUMBER, number.integer > INT64_MAX ? EW_U64 : EW_I64};
    return make_value(scope, (Value){VALUE_NUMBER,
                                     number.is_float ? (Leaning){SET_FLOAT, EW_F64} : leaning, span,
                                     .number = number});
}

Value *infer_literal(const Scope *scope, const Expr *literal) {
    return number_value(scope, read_number(literal), literal->span);
}

static Number fold_or_fail(const Scope *scope, Op op, Number a, Number b, Span span) {
    Number result;
    const char *fault = fold(op, a, b, &result);
    if (fault)
        SOURCE_ERROR(scope, span, "%s", fault);
    return result;
}

// Integer constants that waited for a type, because `~` depends on its width.
static Term *fold_in_type(const Scope *scope, Op op, Term *const *operands, Span span) {
    Type type = operands[0]->type;
    Number a = integer_of(operands[0]->value, type);
    Number b = integer_of(operands[OP_INFO[op].arity - 1]->value, type);
    Number result = fold_or_fail(scope, op, a, b, span);
    if (!is_signed(type) && (op == OP_BIT_NOT || op == OP_SHL))
        result.integer &= highest_of(type);
    return settle(scope, number_value(scope, result, span), type);
}

Term *settle_op(const Scope *scope, const Value *value, Type type) {
    Op op = value->op;
    const OpInfo *info = &OP_INFO[op];
    if (!in_set(info->operands, type))
        fail_for_operands(scope, value, type);
    refuse_float_beside_integer(scope, value, type);
    Term **operands = NEW(scope->context, Term *, info->arity);
    bool folds = is_integer(type) && !is_primitive(op) && !info->gives_bool;
    for (int i = 0; i < info->arity; i++) {
        operands[i] = settle(scope, value->operands[i], type);
        folds &= is_flexible(value->operands[i]) && operands[i]->kind == TERM_CONSTANT;
    }
    if (folds)
        return fold_in_type(scope, op, operands, value->span);
    if (is_float_tool(op))
        check_float_tool(scope, op, operands, value->span);
    Term term = {TERM_OP,
                 info->gives_bool ? EW_BOOL : type,
                 value->span,
                 .op = op,
                 .overflow = value->overflow,
                 .callee = implementation(scope, op, operands, value->span)};
    return make_term(scope, term, operands, info->arity);
}

static Term *binary(const Scope *scope, Op op, Term *a, Term *b, Span span) {
    return make_term(scope, (Term){TERM_OP, EW_BOOL, span, .op = op}, (Term *[]){a, b}, 2);
}

// NumPy compares any two integers exactly. Operand `wide` is converted to the other's type if it
// fits. If not, it compares with any value of that type as it does with 0.
static Term *compare_exactly(const Scope *scope, const Value *comparison, int wide) {
    Span span = comparison->span;
    Term *narrow = comparison->operands[!wide]->term;
    Term *k = settle_freely(scope, comparison->operands[wide]);
    uint64_t highest =
        highest_of(highest_of(k->type) < highest_of(narrow->type) ? k->type : narrow->type);
    uint64_t lowest = is_signed(k->type) ? lowest_of(narrow->type) : 0;
    Term *fits = binary(
        scope, OP_BIT_AND,
        binary(scope, OP_GE, k, make_constant(scope, k->type, (Constant){lowest}, span), span),
        binary(scope, OP_LE, k, make_constant(scope, k->type, (Constant){highest}, span), span),
        span);
    Term *inside[2], *outside[2];
    inside[wide] = make_conversion(scope, TERM_CAST, narrow->type, WRAPPING, k, span);
    inside[!wide] = narrow;
    outside[wide] = k;
    outside[!wide] = make_constant(scope, k->type, (Constant){0}, span);
    Term *operands[] = {fits, binary(scope, comparison->op, inside[0], inside[1], span),
                        binary(scope, comparison->op, outside[0], outside[1], span)};
    return make_term(scope, (Term){TERM_SELECT, EW_BOOL, .span = span}, operands, 3);
}

// Whether `wide` is an integer that promotion would not compare exactly with `narrow`.
static bool may_not_fit(const Value *wide, const Value *narrow) {
    if (is_flexible(narrow) || !is_integer(narrow->term->type))
        return false;
    Constant unused;
    if (wide->kind == VALUE_NUMBER)
        return !wide->number.is_float && !number_as(wide->number, narrow->term->type, &unused);
    if (is_weak(wide))
        return is_integer(wide->leaning.preferred) && wide->leaning.preferred != narrow->term->type;
    return !is_flexible(wide) && is_signed(wide->term->type) && narrow->term->type == EW_U64;
}

// Where NumPy's operators differ from plain promotion.
static Term *apply_as_numpy(const Scope *scope, Value *value, Type type) {
    Op op = value->op;
    const OpInfo *info = &OP_INFO[op];
    for (int wide = 0; wide < 2 && is_comparison(op); wide++)
        if (may_not_fit(value->operands[wide], value->operands[!wide]))
            return compare_exactly(scope, value, wide);
    if (type == EW_BOOL && (op == OP_ADD || op == OP_MUL))
        value->op = op == OP_ADD ? OP_BIT_OR : OP_BIT_AND;
    else if (op == OP_DIV && !is_float(type))
        type = EW_F64;
    else if (type == EW_BOOL && !in_set(info->operands, type) && op != OP_SUB && op != OP_NEG)
        type = promote_into(type, info->operands);
    return settle_op(scope, value, type);
}

static Value *apply_to_flexible(const Scope *scope, Value *value) {
    Op op = value->op;
    const OpInfo *info = &OP_INFO[op];
    const Value *a = value->operands[0], *b = value->operands[info->arity - 1];
    value->leaning = join_leanings(value->operands, info->arity, info->operands);
    if (a->kind == VALUE_NUMBER && b->kind == VALUE_NUMBER && !is_primitive(op) &&
        op != OP_BIT_NOT && (a->leaning.allowed & b->leaning.allowed & info->operands)) {
        Number result = fold_or_fail(scope, op, a->number, b->number, value->span);
        if (!info->gives_bool)
            return number_value(scope, result, value->span);
        return typed(scope, make_constant(scope, EW_BOOL, (Constant){result.integer}, value->span));
    }
    // Run-time numbers combine in their own wide types, as constants do, and stay weak.
    if (are_weak(value->operands, info->arity)) {
        Type type = default_type(value->leaning);
        if (is_integer(type) && op <= OP_NEG && value->overflow == WRAPPING)
            value->overflow = CHECKED;
        value->is_wide =
            is_integer(type) && ((op == OP_POW && is_weak(b)) ||
                                 (is_alike_in_floats(op) && (a->is_wide || b->is_wide)));
        return value->is_wide ? value : weak(scope, settle_op(scope, value, type));
    }
    return info->gives_bool ? typed(scope, settle_op(scope, value, default_type(value->leaning)))
                            : value;
}

Value *apply_op(const Scope *scope, Op op, Value **operands, Span span) {
    const OpInfo *info = &OP_INFO[op];
    Value *value = make_value(scope, (Value){VALUE_OP, .span = span, .operands = operands, .op = op,
                                             .overflow = scope->overflow});
    for (int i = 0; i < info->arity && info->operands == SET_BOOL; i++)
        if (!is_flexible(operands[i]) && operands[i]->term->type != EW_BOOL)
            operands[i] = typed(scope, condition_of(scope, operands[i]));
    Type type = common_type(scope, operands, info->arity, verb_of(op), span);
    if (!type)
        return apply_to_flexible(scope, value);
    return typed(scope, scope->promotes ? apply_as_numpy(scope, value, type)
                                        : settle_op(scope, value, type));
}
