// Turns a typed tree into one graph, following calls and noting where each check applies.
#include "lower/expand.h"
#include "lower/program.h"

#include <assert.h>
#include <math.h>
#include <string.h>

typedef struct {
    Graph *graph;
    Program program;
    Checks *checks;
    Node **slots;
    Node *chosen;     // true in the lanes where the term at hand is evaluated
    const Span *call; // inside the library, the user's call that led there
} Inliner;

// The machine operation behind each primitive. A float power without a callee is a square.
// clang-format off
#define SAME(name) [OP_##name] = N_##name
static const Code CODE_OF[OP_COUNT] = {
    SAME(ADD), SAME(SUB), SAME(MUL), SAME(DIV), SAME(NEG), SAME(LT), SAME(LE), SAME(EQ), SAME(NOT),
    SAME(ABS), SAME(MIN), SAME(MAX), SAME(SQRT), SAME(FMA), SAME(COPYSIGN), SAME(FLOOR), SAME(CEIL),
    SAME(TRUNC), SAME(ROUND), SAME(SCALE), SAME(EXPONENT), SAME(MANTISSA),
    SAME(REDUCE), SAME(FRACTION), SAME(MIN_MAGNITUDE), SAME(MAX_MAGNITUDE),
    SAME(ROUGH_RSQRT),
    [OP_POW] = N_MUL, [OP_GT] = N_LT, [OP_GE] = N_LE, [OP_NE] = N_EQ,
    [OP_BIT_AND] = N_AND, [OP_BIT_OR] = N_OR, [OP_BIT_XOR] = N_XOR, [OP_BIT_NOT] = N_NOT,
};
// clang-format on

static Node *inline_term(Inliner *in, const Term *term);
static Node **inline_results(Inliner *in, const Term *term);

static void fail_where(Inliner *in, Node *happens, Node *may_happen, ew_status status, Span span,
                       const char *text) {
    Graph *g = in->graph;
    happens = op2(g, N_AND, happens, in->chosen);
    if (is_exactly(happens, 0))
        return;
    may_happen = may_happen ? op2(g, N_AND, may_happen, in->chosen) : happens;
    Location at = locate(g->context, in->call ? *in->call : span);
    ew_check check = {at.place, copy_text(g->context, text, strlen(text)), at.excerpt, at.line,
                      at.column};
    int fault = in->checks->count << FAULT_STATUS_BITS | (int)status;
    Timing timing = happens->varies              ? PER_ELEMENT
                    : status == EW_ERROR_REQUIRE ? AT_ENTRY
                                                 : IN_PREAMBLE;
    Verdict *verdict = &in->program.verdicts[timing];
    verdict->fault = choose(g, verdict->failed, verdict->fault, integer(g, EW_U32, fault));
    verdict->failed = op2(g, N_OR, verdict->failed, happens);
    PUSH(g->context, in->program.failures, in->program.failure_count, {happens, may_happen, fault});
    PUSH(g->context, in->checks->items, in->checks->count, check);
}

static Node *settle(Inliner *in, const Term *term, Outcome outcome) {
    if (term->overflow != CHECKED || !outcome.overflows)
        return outcome.value;
    Context *context = in->graph->context;
    const char *type = type_name(term->type);
    fail_where(in, outcome.overflows, outcome.may_overflow, EW_ERROR_OVERFLOW, term->span,
               term->kind == TERM_CAST
                   ? format(context, "overflow in a cast to %s", type)
                   : format(context, "overflow in %s %s", type, OP_INFO[term->op].noun));
    return outcome.value;
}

static Node **inline_function(Inliner *in, const Function *function, Node **arguments) {
    Context *context = in->graph->context;
    Node **outer = in->slots, **results = NEW(context, Node *, function->result_count);
    in->slots = NEW(context, Node *, function->slot_count);
    for (int i = 0; i < function->argument_count; i++)
        in->slots[i] = arguments[i];
    for (const Step *step = function->steps; step; step = step->next) {
        if (step->message)
            fail_where(in, op1(in->graph, N_NOT, inline_term(in, step->value)), NULL,
                       EW_ERROR_REQUIRE, step->span, step->message);
        else if (step->slot_count == 1)
            in->slots[step->slot] = inline_term(in, step->value);
        else
            memcpy(in->slots + step->slot, inline_results(in, step->value),
                   step->slot_count * sizeof(Node *));
    }
    for (int i = 0; i < function->result_count; i++)
        results[i] = inline_term(in, function->results[i]);
    in->slots = outer;
    return results;
}

static Node **inline_callee(Inliner *in, const Term *term, Node **arguments) {
    const Span *outer = in->call;
    if (term->callee->from_library && term->span.source && !term->span.source->is_library)
        in->call = &term->span;
    Node **results = inline_function(in, term->callee, arguments);
    in->call = outer;
    return results;
}

static Node **inline_operands(Inliner *in, const Term *term) {
    Node **operands = NEW(in->graph->context, Node *, term->operand_count + 1);
    for (int i = 0; i < term->operand_count; i++)
        operands[i] = inline_term(in, term->operands[i]);
    return operands;
}

static Node **inline_results(Inliner *in, const Term *term) {
    return inline_callee(in, term, inline_operands(in, term));
}

static Node *inline_where(Inliner *in, Node *condition, const Term *term) {
    Node *outer = in->chosen;
    in->chosen = op2(in->graph, N_AND, outer, condition);
    Node *value = inline_term(in, term);
    in->chosen = outer;
    return value;
}

// A lane that is not chosen needs no slow path, as in select(x > 0, log(x), 0).
static Node *only_where_chosen(Inliner *in, Node *rare) {
    Graph *g = in->graph;
    if (rare->code != N_RARE || !rare->varies)
        return rare;
    return op3(g, N_RARE, op2(g, N_AND, rare->in[0], in->chosen), rare->in[1], rare->in[2]);
}

static Node *inline_choice(Inliner *in, const Term *term) {
    Graph *g = in->graph;
    Node *condition = inline_term(in, term->operands[0]);
    if (is_constant(condition))
        return inline_term(in, term->operands[condition->bits ? 1 : 2]);
    if (term->kind == TERM_RARE) {
        Node *slow = inline_where(in, condition, term->operands[1]);
        return only_where_chosen(
            in, op3(g, N_RARE, condition, slow, inline_term(in, term->operands[2])));
    }
    Node *a = inline_where(in, condition, term->operands[1]);
    return choose(g, condition, a, inline_where(in, op1(g, N_NOT, condition), term->operands[2]));
}

static Node *compare(Graph *g, Code code, Node *a, Node *b) {
    if (a->type != EW_BOOL)
        return op2(g, code, a, b);
    return op2(g, code == N_LT ? N_AND : code == N_LE ? N_OR : N_XOR, op1(g, N_NOT, a), b);
}

static Node *integer_arithmetic(Inliner *in, const Term *term, Node *a, Node *b) {
    Graph *g = in->graph;
    if (term->op == OP_FLOOR_DIV || term->op == OP_MOD)
        fail_where(in, op2(g, N_EQ, b, number(g, b, 0)), NULL, EW_ERROR_ZERO_DIVISOR, term->span,
                   format(g->context, "zero divisor in %s %s", type_name(term->type),
                          OP_INFO[term->op].noun));
    if (term->op == OP_POW)
        fail_where(in, is_negative(g, b), NULL, EW_ERROR_REQUIRE, term->span,
                   "an integer exponent must not be negative");
    return settle(in, term, expand_integer(g, term->op, a, b, term->overflow));
}

static Node *arithmetic(Inliner *in, const Term *term, Code code, Node **x) {
    Graph *g = in->graph;
    if (!is_float(term->type))
        return integer_arithmetic(in, term, x[0], x[1]);
    Node *value = term->callee         ? inline_callee(in, term, x)[0]
                  : term->op == OP_NEG ? op1(g, code, x[0])
                                       : op2(g, code, x[0], x[term->op != OP_POW]);
    if (term->overflow != CHECKED || term->op == OP_MOD)
        return value;
    return settle(in, term, float_outcome(g, term->type, value, x, term->operand_count));
}

static Node *inline_op(Inliner *in, const Term *term) {
    Graph *g = in->graph;
    if (term->op == OP_AND || term->op == OP_OR) {
        bool both = term->op == OP_AND;
        Node *a = inline_term(in, term->operands[0]);
        Node *b = inline_where(in, both ? a : op1(g, N_NOT, a), term->operands[1]);
        return op2(g, both ? N_AND : N_OR, a, b);
    }
    Node **x = inline_operands(in, term);
    Code code = CODE_OF[term->op];
    switch ((int)term->op) {
    case OP_ADD:
    case OP_SUB:
    case OP_MUL:
    case OP_FLOOR_DIV:
    case OP_MOD:
    case OP_POW:
    case OP_NEG:
    case OP_SHL:
    case OP_SHR: return arithmetic(in, term, code, x);
    case OP_LT:
    case OP_LE:
    case OP_EQ: return compare(g, code, x[0], x[1]);
    case OP_GT:
    case OP_GE: return compare(g, code, x[1], x[0]);
    case OP_NE: return op1(g, N_NOT, compare(g, code, x[0], x[1]));
    case OP_KNOWN: return truth(g, is_exactly(x[0], 1));
    default:
        assert(CODE_INFO[code].arity == term->operand_count);
        return term->operand_count == 1   ? op1(g, code, x[0])
               : term->operand_count == 2 ? op2(g, code, x[0], x[1])
                                          : op3(g, code, x[0], x[1], x[2]);
    }
}

static Node *polynomial(Graph *g, const Table *table, Node *x) {
    Node *sum = typed_constant(g, x->type, table->entries[table->count - 1]);
    for (int i = table->count - 2; i >= 0; i--)
        sum = op3(g, N_FMA, sum, x, typed_constant(g, x->type, table->entries[i]));
    return sum;
}

static Node *inline_repeat(Inliner *in, const Term *term) {
    Node **arguments = inline_operands(in, term);
    Node *state = arguments[0] = new_state(in->graph, arguments[0]);
    Node *next = inline_callee(in, term, arguments)[0];
    return intern(in->graph,
                  (struct Node){N_REPEAT, state->type, {state, next}, .bits = term->value.bits});
}

static Node *inline_term(Inliner *in, const Term *term) {
    Graph *g = in->graph;
    Type type = term->type, carried = carrier(type);
    switch (term->kind) {
    case TERM_CONSTANT: return typed_constant(g, carried, term->value);
    case TERM_LOCAL: return in->slots[term->slot];
    case TERM_OP: return inline_op(in, term);
    case TERM_CAST:
        return settle(in, term,
                      expand_cast(g, type, inline_term(in, term->operands[0]), term->overflow));
    case TERM_CARRY:
        return expand_cast(g, carried, inline_term(in, term->operands[0]), WRAPPING).value;
    case TERM_BITCAST: {
        Node *stored = pack(g, term->operands[0]->type, inline_term(in, term->operands[0]));
        return unpack(g, type, bitcast(g, is_half(type) ? EW_U16 : type, stored));
    }
    case TERM_SELECT:
    case TERM_RARE: return inline_choice(in, term);
    case TERM_CALL: return inline_results(in, term)[0];
    case TERM_TRUNCATE: return convert(g, type, inline_term(in, term->operands[0]));
    case TERM_POLY: return polynomial(g, term->table, inline_term(in, term->operands[0]));
    case TERM_LOOKUP: return lookup(g, carried, term->table, inline_term(in, term->operands[0]));
    case TERM_REPEAT: return inline_repeat(in, term);
    }
    __builtin_unreachable();
}

Program inline_entry(Context *context, const Entry *entry, Checks *checks) {
    const ew_signature *signature = &entry->signature;
    int count = signature->argument_count, first_output = count - signature->output_count;
    Graph *g = NEW(context, Graph, 1);
    g->context = context;
    Operand *operands = NEW(context, Operand, count);
    Node **arguments = NEW(context, Node *, count);
    for (int i = 0; i < first_output; i++) {
        const ew_argument *a = &signature->arguments[i];
        bool varies = a->role == EW_INPUT;
        Node *node =
            argument(g, varies && is_half(a->dtype) ? EW_U16 : carrier(a->dtype), i, varies);
        operands[i] = (Operand){a->name, a->role, node};
        arguments[i] = varies ? unpack(g, a->dtype, node) : node;
        if (!varies && a->dtype == EW_BF16) // so that its NaN is tame
            arguments[i] = choose(g, op2(g, N_EQ, node, node), node, real(g, EW_F32, NAN));
    }
    Inliner in = {g, {g, operands, .operand_count = count}, checks, .chosen = truth(g, true)};
    for (int i = 0; i < TIMING_COUNT; i++)
        in.program.verdicts[i] = (Verdict){truth(g, false), integer(g, EW_U32, 0)};
    Node **results = inline_function(&in, entry->function, arguments);
    for (int i = first_output; i < count; i++) {
        const ew_argument *a = &signature->arguments[i];
        assert(results[i - first_output]->type == carrier(a->dtype));
        operands[i] = (Operand){a->name, a->role, pack(g, a->dtype, results[i - first_output])};
    }
    return in.program;
}
