// Evaluates a kernel's formula in real numbers, with as many digits as each input needs.
//
// The precision doubles until two passes agree on every step. Agreement alone would prove little:
// 1 - exp(-1e-300) is 0 at both 128 and 256 bits. So each inexact step is pushed off by a few last
// places, and a later step that cancels brings up noise, which differs between passes.
#include "accuracy/evaluate.h"
#include "accuracy/integers.h"
#include "accuracy/truth.h"
#include <math.h>

enum {
    FIRST_PRECISION = 128,
    LAST_PRECISION = 8192,
    // sin and fmod take time in proportion to the exponent of their argument.
    LARGEST_EXPONENT_REDUCED = 1 << 16,
};

static const char *const FLOAT_OPS[OP_COUNT] = {
    [OP_ADD] = "add", [OP_SUB] = "sub", [OP_MUL] = "mul",       [OP_DIV] = "div",
    [OP_POW] = "pow", [OP_NEG] = "neg", [OP_MOD] = "remainder", [OP_FLOOR_DIV] = "floor_divide",

};

struct Evaluator {
    Context *context;
    const Entry *entry;
    mpfr_ptr *numbers; // each step of a pass takes the next, and never changes it
    int number_count, used;
    mpfr_srcptr *slots; // a stack of frames
    int slot_count, top;
    mpfr_prec_t precision;
    uint64_t trace;                 // a hash of the leading bits of every step
    bool off_scale, last_off_scale; // whether an earlier step was, and the latest
};

Evaluator *new_evaluator(Context *context, const Entry *entry) {
    Evaluator *evaluator = NEW(context, Evaluator, 1);
    *evaluator = (Evaluator){.context = context, .entry = entry};
    return evaluator;
}

static mpfr_ptr new_number(Evaluator *e) {
    if (e->used == e->number_count) {
        mpfr_ptr number = allocate(e->context, sizeof *number + LAST_PRECISION / 8);
        PUSH(e->context, e->numbers, e->number_count, number);
    }
    mpfr_ptr number = e->numbers[e->used++];
    mpfr_custom_init_set(number, MPFR_NAN_KIND, 0, e->precision, number + 1);
    return number;
}

static void push(Evaluator *e, mpfr_srcptr value) {
    if (e->top == e->slot_count)
        PUSH(e->context, e->slots, e->slot_count, NULL);
    e->slots[e->top++] = value;
}

static mpfr_srcptr number_of(Evaluator *e, long double value) {
    mpfr_ptr number = new_number(e);
    set_real(number, value);
    return number;
}

static Wide integer_of(Type type, mpfr_srcptr x) {
    if (is_signed(type))
        return saturate(type, mpfr_get_sj(x, MPFR_RNDZ));
    return saturate(type, mpfr_get_uj(x, MPFR_RNDZ));
}

// Moves `y` toward the true value and past it, so that cos(1e-300) stays below 1.
static void add_noise(Evaluator *e, mpfr_ptr y, int rounded_up) {
    MPFR_DECL_INIT(noise, 32);
    bool down = rounded_up ? rounded_up > 0 : !mpfr_signbit(y);
    long places = 1 + (e->used * 40503U) % 65521;
    mpfr_set_si_2exp(noise, down ? -places : places, mpfr_get_exp(y) - e->precision, MPFR_RNDN);
    mpfr_add(y, y, noise, MPFR_RNDN);
}

static bool is_too_large_to_reduce(const Truth *truth, const mpfr_srcptr *x) {
    bool reduces = truth->curve >= SINE || truth->curve == SAWTOOTH;
    for (int i = 0; reduces && i < truth->arity; i++)
        if (mpfr_regular_p(x[i]) && mpfr_get_exp(x[i]) * (i ? -1 : 1) > LARGEST_EXPONENT_REDUCED)
            return true;
    return false;
}

static mpfr_srcptr apply_truth(Evaluator *e, const Truth *truth, Type type, const mpfr_srcptr *x) {
    mpfr_ptr y = new_number(e);
    if (is_too_large_to_reduce(truth, x)) {
        e->off_scale = true;
        return y;
    }
    mpfr_clear_flags();
    int rounded_up = truth_exact(truth, type, y, x);
    e->off_scale |= e->last_off_scale;
    e->last_off_scale = mpfr_overflow_p() || mpfr_underflow_p();
    long exponent = 0;
    if (mpfr_inexflag_p() && mpfr_regular_p(y))
        add_noise(e, y, rounded_up);
    uint64_t leading = bits_of_real(EW_F64, mpfr_get_d_2exp(&exponent, y, MPFR_RNDN));
    e->trace = (e->trace + (mpfr_regular_p(y) ? leading + exponent : 0)) * 0x9e3779b97f4a7c15;
    return y;
}

static bool compare(Op op, mpfr_srcptr a, mpfr_srcptr b) {
    if (mpfr_unordered_p(a, b))
        return op == OP_NE;
    int order = mpfr_cmp(a, b);
    if (order == 0)
        return op == OP_LE || op == OP_GE || op == OP_EQ;
    return op == OP_NE || (order < 0 ? op == OP_LT || op == OP_LE : op == OP_GT || op == OP_GE);
}

static mpfr_srcptr apply_op(Evaluator *e, const Term *term, const mpfr_srcptr *x) {
    Type type = term->operands[0]->type;
    mpfr_srcptr last = x[term->operand_count - 1];
    if (term->op >= OP_LT && term->op <= OP_NE)
        return number_of(e, compare(term->op, x[0], last));
    if (is_float(type))
        return apply_truth(e, truth_named(FLOAT_OPS[term->op]), type, x);
    Wide a = integer_of(type, x[0]), b = integer_of(type, last);
    return number_of(e, integer_op(term->op, term->overflow, type, a, b));
}

// A cast to a float type leaves the number as it is: what the kernel loses there is its error.
static mpfr_srcptr cast(Evaluator *e, const Term *term, mpfr_srcptr x) {
    Type from = term->operands[0]->type, to = term->type;
    if (is_float(to))
        return x;
    if (to == EW_BOOL)
        return number_of(e, !mpfr_zero_p(x));
    if (is_float(from))
        return number_of(e, integer_of(to, x));
    return number_of(e, fit(to, term->overflow, integer_of(from, x)));
}

static mpfr_srcptr bitcast(Evaluator *e, Type from, Type to, mpfr_srcptr x) {
    Wide bits = is_float(from) ? bits_of_real(from, real_in(from, x)) : integer_of(from, x);
    if (is_float(to))
        return number_of(e, real_of_bits(to, (uint64_t)bits));
    return number_of(e, fit(to, WRAPPING, bits));
}

static void call(Evaluator *e, const Function *function, int frame);

// Pushes the term's value, or each of a call's results.
static void evaluate(Evaluator *e, const Term *term, int frame) {
    int base = e->top;
    if (term->kind == TERM_SELECT) {
        evaluate(e, term->operands[0], frame);
        e->top = base;
        evaluate(e, term->operands[mpfr_zero_p(e->slots[base]) ? 2 : 1], frame);
        return;
    }
    for (int i = 0; i < term->operand_count; i++)
        evaluate(e, term->operands[i], frame);
    const mpfr_srcptr *x = e->slots + base;
    mpfr_srcptr value = NULL;
    switch (term->kind) {
    case TERM_CONSTANT:
        value = is_float(term->type) ? number_of(e, term->value.real)
                                     : number_of(e, fit(term->type, WRAPPING, term->value.bits));
        break;
    case TERM_LOCAL: value = e->slots[frame + term->slot]; break;
    case TERM_OP: value = apply_op(e, term, x); break;
    case TERM_CAST:
    case TERM_CARRY: value = cast(e, term, x[0]); break;
    case TERM_BITCAST: value = bitcast(e, term->operands[0]->type, term->type, x[0]); break;
    case TERM_CALL: call(e, term->callee, base); return;
    case TERM_SELECT:
    case TERM_RARE:
    case TERM_TRUNCATE:
    case TERM_POLY:
    case TERM_LOOKUP:
    case TERM_REPEAT:
        fail(e->context, EW_ERROR_SOURCE, term->span, "this library function has no true function");
    }
    e->top = base;
    push(e, value);
}

// Replaces the arguments, which start at `frame`, by the results.
static void call(Evaluator *e, const Function *function, int frame) {
    Type type = function->results[0]->type;
    const Truth *truth = function->from_library ? truth_named(function->name) : NULL;
    if (truth && is_float(type)) {
        e->slots[frame] = apply_truth(e, truth, type, e->slots + frame);
        e->top = frame + 1;
        return;
    }
    while (e->top < frame + function->slot_count)
        push(e, NULL);
    int base = e->top;
    for (const Step *step = function->steps; step; step = step->next) {
        if (step->message)
            continue; // the compiled kernel has passed it
        evaluate(e, step->value, frame);
        for (int i = 0; i < step->slot_count; i++)
            e->slots[frame + step->slot + i] = e->slots[base + i];
        e->top = base;
    }
    for (int i = 0; i < function->result_count; i++)
        evaluate(e, function->results[i], frame);
    for (int i = 0; i < function->result_count; i++)
        e->slots[frame + i] = e->slots[base + i];
    e->top = frame + function->result_count;
}

// Returns whether the outputs have stayed within a small part of an ULP of the pass before.
static bool run_pass(Evaluator *e, long double *values) {
    const ew_signature *signature = &e->entry->signature;
    int first_output = signature->argument_count - signature->output_count;
    e->used = e->top = 0;
    e->trace = 0;
    e->off_scale = e->last_off_scale = false;
    for (int i = 0; i < first_output; i++)
        push(e, number_of(e, values[i]));
    call(e, e->entry->function, 0);
    bool steady = true;
    for (int i = first_output; i < signature->argument_count; i++) {
        Type type = signature->arguments[i].dtype;
        long double before = values[i];
        values[i] = mpfr_get_ld(e->slots[i - first_output], MPFR_RNDN);
        long double unit = is_float(type) ? ulp_at(type, before) : 0;
        steady &= values[i] == before || fabsl(values[i] - before) <= unit / 1024;
    }
    return steady;
}

Outcome evaluate_formula(Evaluator *e, long double *values) {
    e->precision = FIRST_PRECISION;
    run_pass(e, values);
    for (bool steady = false; !steady;) {
        uint64_t trace = e->trace;
        e->precision *= 2;
        bool results_agree = run_pass(e, values);
        // A step that is truly zero, as in sin(x) - sin(x), is noise at every precision.
        steady = e->trace == trace || (e->precision == LAST_PRECISION && results_agree);
        if (!steady && e->precision == LAST_PRECISION)
            return UNSETTLED;
    }
    return e->off_scale ? OFF_SCALE : SETTLED;
}
