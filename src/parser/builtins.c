// Types casts, and the calls that the compiler itself implements.
#include "parser/typing.h"

#include <math.h>
#include <string.h>

static bool is_plain_number(const Value *value) {
    return value->kind == VALUE_NUMBER;
}

// The operand of a conversion to `type`, which is its context if it can take that.
static Term *settle_toward(const Scope *scope, const Value *value, Type type) {
    bool takes_it = is_flexible(value) && value->kind != VALUE_WEAK &&
                    in_set(value->leaning.allowed, type) &&
                    (is_float(type) || (value->leaning.preferred != EW_F64 && !value->is_wide));
    return takes_it ? settle(scope, value, type) : settle_freely(scope, value);
}

// Rounds once, from the literal's digits. Only a checked overflow is left for run time.
static Term *cast_number(const Scope *scope, const Value *value, Type type, Span span) {
    Constant rounded;
    number_as(value->number, type, &rounded);
    if (is_half(type))
        rounded.real = round_to_half(value->number, type);
    if (scope->overflow == CHECKED && isinf(rounded.real))
        return make_conversion(scope, TERM_CAST, type, CHECKED, settle(scope, value, EW_F64), span);
    return make_constant(scope, type, rounded, span);
}

Value *infer_cast(Scope *scope, const Expr *cast) {
    Type type = resolve_type(cast->types[0], scope->types);
    const Value *value = infer(scope, cast->operands[0]);
    if (is_plain_number(value) && is_float(type))
        return typed(scope, cast_number(scope, value, type, cast->span));
    Term *term = settle_toward(scope, value, type);
    if (term->kind == TERM_CONSTANT && term->type == type && !is_half(type))
        return typed(scope, make_constant(scope, type, term->value, cast->span));
    Overflow overflow = scope->overflow;
    if (is_weak(value) && is_integer(term->type) && is_integer(type) && !overflow)
        overflow = CHECKED; // as a literal that does not fit is an error
    return typed(scope, make_conversion(scope, TERM_CAST, type, overflow, term, cast->span));
}

Term *settle_select(const Scope *scope, const Value *select, Type type) {
    Term *operands[3] = {select->term};
    for (int i = 0; i < 2; i++)
        operands[i + 1] = settle(scope, select->operands[i], type);
    return make_term(scope, (Term){select->term_kind, type, .span = select->span}, operands, 3);
}

static Value **infer_operands(Scope *scope, Expr *const *operands, int count) {
    Value **values = NEW(scope->context, Value *, count);
    for (int i = 0; i < count; i++)
        values[i] = infer(scope, operands[i]);
    return values;
}

Value *infer_operation(Scope *scope, Op op, const Expr *expr) {
    return apply_op(scope, op, infer_operands(scope, expr->operands, expr->operand_count),
                    expr->span);
}

static Value *infer_choice(Scope *scope, const Expr *call, TermKind kind) {
    Term *condition = condition_of(scope, infer(scope, call->operands[0]));
    Value **arms = infer_operands(scope, call->operands + 1, 2);
    Value *select =
        make_value(scope, (Value){VALUE_SELECT, join_leanings(arms, 2, SET_ANY), call->span,
                                  condition, .operands = arms, .term_kind = kind});
    Type type = common_type(scope, arms, 2, "choose between", call->span);
    return type ? typed(scope, settle_select(scope, select, type)) : select;
}

static Value *infer_select(Scope *scope, const Expr *call) {
    return infer_choice(scope, call, TERM_SELECT);
}

static Value *infer_rare(Scope *scope, const Expr *call) {
    return infer_choice(scope, call, TERM_RARE);
}

static Value *infer_with_overflow(Scope *scope, const Expr *call, Overflow overflow) {
    Overflow outer = scope->overflow;
    scope->overflow = overflow;
    Value *value = make_value(scope, *infer(scope, call->operands[0]));
    scope->overflow = outer;
    value->span = call->span;
    return value;
}

static Value *infer_checked(Scope *scope, const Expr *call) {
    return infer_with_overflow(scope, call, CHECKED);
}

static Value *infer_saturating(Scope *scope, const Expr *call) {
    return infer_with_overflow(scope, call, SATURATING);
}

static Type given_type(const Scope *scope, const Expr *call) {
    return resolve_type(call->types[0], scope->types);
}

static Value *converted(const Scope *scope, const Expr *call, TermKind kind, Term *term) {
    return typed(scope,
                 make_conversion(scope, kind, given_type(scope, call), WRAPPING, term, call->span));
}

// The type that a flexible value has when it is read as `bits` bits.
static Type type_of_width(const Value *value, int bits) {
    if (value->leaning.preferred == EW_F64)
        return bits == 16 ? EW_F16 : bits == 32 ? EW_F32 : EW_F64;
    return integer_type(bits, is_plain_number(value) && value->number.integer < 0);
}

static Value *infer_bitcast(Scope *scope, const Expr *call) {
    Type type = given_type(scope, call);
    const Value *value = infer(scope, call->operands[0]);
    Term *term = is_flexible(value) ? settle(scope, value, type_of_width(value, bits_of(type)))
                                    : value->term;
    if (type == EW_BOOL || term->type == EW_BOOL)
        TYPE_ERROR(scope, call->span, "bitcast is for numbers, not bool\nwrite %s",
                   cast_text(scope, type, value->span));
    if (bits_of(type) != bits_of(term->type))
        TYPE_ERROR(
            scope, call->span,
            "cannot bitcast %s to %s, since their sizes differ\nbitcast to %s, and then cast",
            type_name(term->type), type_name(type),
            type_name(integer_type(bits_of(term->type), is_signed(type))));
    return converted(scope, call, TERM_BITCAST, term);
}

static Value *infer_carry(Scope *scope, const Expr *call) {
    Type type = given_type(scope, call);
    Term *term = settle_toward(scope, infer(scope, call->operands[0]), type);
    return term->type == type ? typed(scope, term) : converted(scope, call, TERM_CARRY, term);
}

static Term *infer_float(Scope *scope, const Expr *expr) {
    Term *term = settle_toward(scope, infer(scope, expr), EW_F64);
    if (!is_float(term->type))
        TYPE_ERROR(scope, expr->span, "a float is needed here, not %s", type_name(term->type));
    return term;
}

static Value *infer_truncate(Scope *scope, const Expr *call) {
    if (!is_integer(given_type(scope, call)))
        TYPE_ERROR(scope, call->span, "_truncate gives an integer type");
    return converted(scope, call, TERM_TRUNCATE, infer_float(scope, call->operands[0]));
}

static const Table *infer_table(Scope *scope, const Expr *expr, Type type) {
    Context *context = scope->context;
    const Value *value = infer_or_table(scope, expr);
    if (value->kind != VALUE_TABLE)
        SOURCE_ERROR(scope, expr->span, "a table is needed here");
    uintptr_t *key = NEW(context, uintptr_t, 2);
    key[0] = (uintptr_t)value->expr;
    key[1] = type;
    Table *table = map_get(&scope->checker->tables, key, 2 * sizeof *key);
    if (table)
        return table;
    table = NEW(context, Table, 1);
    table->count = value->expr->operand_count;
    table->entries = NEW(context, Constant, table->count);
    Scope outside = scope_of(scope, scope->definition, scope->types);
    for (int i = 0; i < table->count; i++)
        table->entries[i] =
            constant_of(&outside, value->expr->operands[i], type, "a table's entry");
    map_put(context, &scope->checker->tables, key, 2 * sizeof *key, table);
    return table;
}

static Value *infer_poly(Scope *scope, const Expr *call) {
    Term *x = infer_float(scope, call->operands[0]);
    Term term = {TERM_POLY, x->type, call->span,
                 .table = infer_table(scope, call->operands[1], x->type)};
    return typed(scope, make_term(scope, term, &x, 1));
}

static Value *infer_lookup(Scope *scope, const Expr *call) {
    Type type = given_type(scope, call);
    int bits = bits_of(ew_param_dtype(type));
    const Table *table = infer_table(scope, call->operands[0], type);
    if (table->count & (table->count - 1))
        SOURCE_ERROR(scope, call->operands[0]->span,
                     "this table has %d entries, which is not a power of two", table->count);
    Term *index = settle_toward(scope, infer(scope, call->operands[1]), integer_type(bits, true));
    if (bits < 32 || !is_integer(index->type) || bits_of(index->type) != bits)
        TYPE_ERROR(
            scope, call->span,
            "cannot look up %s by %s\nthe index is an integer as wide as the entry, 32 or 64 bits",
            type_name(type), type_name(index->type));
    return typed(
        scope, make_term(scope, (Term){TERM_LOOKUP, type, call->span, .table = table}, &index, 1));
}

static Value *infer_repeat(Scope *scope, const Expr *call) {
    const Expr *step = call->operands[0];
    if (step->kind != EXPR_NAME)
        SOURCE_ERROR(scope, step->span, "a function's name is needed here");
    Constant times = constant_of(scope, call->operands[1], EW_U16, "the count");
    Expr first = {EXPR_CALL, .span = call->span, .text = step->text, .operands = call->operands + 2,
                  .operand_count = call->operand_count - 2};
    function_named(scope, step->text, step->span);
    Term *term = settle_freely(scope, infer_call(scope, &first));
    if (term->type != term->operands[0]->type)
        TYPE_ERROR(scope, call->span, "'%s' must give the type of its first argument", step->text);
    term->kind = TERM_REPEAT;
    term->value = times;
    return typed(scope, term);
}

// A name that starts with `_` is for the library only.
typedef struct {
    const char *name, *usage;
    int type_count, operand_count;
    bool takes_more;
    Value *(*infer)(Scope *scope, const Expr *call);
} Builtin;

static const Builtin BUILTINS[] = {
    {"select", "(condition, a, b)", 0, 3, false, infer_select},
    {"where", "(condition, a, b)", 0, 3, false, infer_select},
    {"checked", "(a + b)", 0, 1, false, infer_checked},
    {"saturating", "(a + b)", 0, 1, false, infer_saturating},
    {"bitcast", "<u32>(x)", 1, 1, false, infer_bitcast},
    {"_rare", "(condition, slow, fast)", 0, 3, false, infer_rare},
    {"_carry", "<T>(x)", 1, 1, false, infer_carry},
    {"_truncate", "<i32>(x)", 1, 1, false, infer_truncate},
    {"_poly", "(x, TABLE)", 0, 2, false, infer_poly},
    {"_lookup", "<f32>(TABLE, index)", 1, 2, false, infer_lookup},
    {"_repeat", "(step, count, x, ...)", 0, 3, true, infer_repeat},
};

enum { BUILTIN_COUNT = sizeof BUILTINS / sizeof *BUILTINS };

static bool may_use(const Scope *scope, const char *name) {
    return name[0] != '_' || scope->definition->module->is_library;
}

static void check_form(const Scope *scope, const Expr *call, Builtin builtin) {
    if (!may_use(scope, builtin.name)) {
        bool has_public =
            find_definition(scope->context, scope->definition->module, builtin.name + 1);
        SOURCE_ERROR(scope, call->span, "'%s' is for the standard library only%s%s", builtin.name,
                     has_public ? "\nwrite " : "", has_public ? builtin.name + 1 : "");
    }
    if (call->type_count != builtin.type_count || call->operand_count < builtin.operand_count ||
        (call->operand_count > builtin.operand_count && !builtin.takes_more))
        SOURCE_ERROR(scope, call->span, "wrong arguments for '%s'\nit is called as %s%s",
                     builtin.name, builtin.name, builtin.usage);
}

Value *infer_builtin(Scope *scope, const Expr *call) {
    static const char *const USAGES[] = {"()", "(x)", "(a, b)", "(a, b, c)"};
    for (int i = 0; i < BUILTIN_COUNT; i++)
        if (strcmp(call->text, BUILTINS[i].name) == 0) {
            check_form(scope, call, BUILTINS[i]);
            return BUILTINS[i].infer(scope, call);
        }
    for (Op op = 0; op < (Op)OP_COUNT; op++) {
        const OpInfo *info = &OP_INFO[op];
        if (strcmp(call->text, info->spelling) == 0) {
            check_form(
                scope, call,
                (Builtin){info->spelling, USAGES[info->arity], .operand_count = info->arity});
            return infer_operation(scope, op, call);
        }
    }
    return NULL;
}

void consider_builtins(const Scope *scope, Nearest *nearest) {
    for (int i = 0; i < BUILTIN_COUNT; i++)
        if (may_use(scope, BUILTINS[i].name))
            consider(nearest, BUILTINS[i].name);
    for (int op = 0; op < OP_COUNT && scope->definition->module->is_library; op++)
        consider(nearest, OP_INFO[op].spelling);
}
