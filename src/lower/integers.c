// Integer arithmetic: overflow, floored division without a vector divider, powers and shifts.
#include "lower/expand.h"

#include <assert.h>
#include <math.h>

static Node *highest(Graph *g, Node *like) {
    return integer(g, like->type, highest_of(like->type));
}

static Node *lowest(Graph *g, Node *like) {
    return integer(g, like->type, lowest_of(like->type));
}

static Node *as_unsigned(Graph *g, Node *a) {
    return bitcast(g, integer_type(bits_of(a->type), false), a);
}

static Node *is_below(Graph *g, Node *a, uint64_t bound) {
    a = as_unsigned(g, a);
    return op2(g, N_LT, a, integer(g, a->type, bound));
}

static Outcome add_or_subtract(Graph *g, bool adds, Node *a, Node *b, Overflow mode) {
    if (mode == SATURATING)
        return (Outcome){.value = op2(g, adds ? N_ADD_SATURATING : N_SUB_SATURATING, a, b)};
    Node *value = op2(g, adds ? N_ADD : N_SUB, a, b);
    if (!is_signed(a->type))
        return (Outcome){value, adds ? op2(g, N_LT, value, a) : op2(g, N_LT, a, b), NULL};
    Node *flipped = op2(g, N_XOR, a, value), *other = op2(g, N_XOR, b, adds ? value : a);
    return (Outcome){value, is_negative(g, op2(g, N_AND, flipped, other)), NULL};
}

// A product in floats is within a millionth of the true one.
static Node *product_may_overflow(Graph *g, Node *a, Node *b) {
    Type type = bits_of(a->type) == 32 ? EW_F32 : EW_F64;
    Node *size = op1(g, N_ABS, op2(g, N_MUL, convert(g, type, a), convert(g, type, b)));
    return op2(g, N_LT, real(g, type, 0.99999 * (double)highest_of(a->type)), size);
}

static Outcome multiply(Graph *g, Node *a, Node *b, Overflow mode) {
    Type type = a->type;
    Outcome outcome = {.value = op2(g, N_MUL, a, b)};
    if (mode == WRAPPING || is_exactly(a, 1) || is_exactly(b, 1))
        return outcome;
    if (bits_of(type) < 64) {
        Type wide = integer_type(2 * bits_of(type), is_signed(type));
        Node *product = op2(g, N_MUL, convert(g, wide, a), convert(g, wide, b));
        Outcome narrowed = expand_cast(g, type, product, mode);
        outcome.overflows = narrowed.overflows;
        if (mode == SATURATING || bits_of(type) == 8)
            outcome.value = narrowed.value;
    } else {
        outcome.overflows = op2(g, N_MUL_OVERFLOWS, a, b);
        Node *bound = choose(g, is_negative(g, op2(g, N_XOR, a, b)), lowest(g, a), highest(g, a));
        if (mode == SATURATING)
            outcome.value = choose(g, outcome.overflows, bound, outcome.value);
    }
    if (bits_of(type) >= 32)
        outcome.may_overflow = product_may_overflow(g, a, b);
    return outcome;
}

// Adding this to a whole number below half its size leaves that number in the low bits.
static Node *shifter(Graph *g, Type type) {
    return real(g, type, ldexp(1.5, DTYPES[type].precision - 1));
}

static Node *small_to_float(Graph *g, Type type, Node *a) {
    if (bits_of(a->type) < 64)
        return convert(g, type, a);
    Node *shifted = op2(g, N_ADD, a, bitcast(g, a->type, shifter(g, type)));
    return op2(g, N_SUB, bitcast(g, type, shifted), shifter(g, type));
}

// Needs operands at least three bits narrower than the float's precision. A quotient that is not
// whole is then too far from a whole number to round to one. With a hoisted reciprocal, half a
// step is added first, so that whole quotients stay clear as well.
static Node *divide_in_floats(Graph *g, Node *a, Node *b) {
    Type type = bits_of(a->type) <= 16 ? EW_F32 : EW_F64;
    Node *x = small_to_float(g, type, a), *y = small_to_float(g, type, b);
    Node *quotient = op2(g, N_DIV, x, y);
    if (!b->varies) {
        Node *step = op2(g, N_DIV, number(g, y, 1), y);
        quotient = op3(g, N_FMA, x, step, op2(g, N_MUL, op1(g, N_ABS, step), real(g, type, 0.5)));
    }
    Type whole = integer_type(bits_of(type), true);
    Node *shifted = bitcast(g, whole, op2(g, N_ADD, op1(g, N_FLOOR, quotient), shifter(g, type)));
    return op2(g, N_SUB, convert(g, a->type, shifted),
               convert(g, a->type, bitcast(g, whole, shifter(g, type))));
}

// Divides magnitudes, which cannot trap once the divisor is not zero.
static Node *divide_exactly(Graph *g, Node *a, Node *b) {
    Node *size = as_unsigned(g, op1(g, N_ABS, b));
    size = op2(g, N_MAX, size, number(g, size, 1));
    if (!is_signed(a->type))
        return op2(g, N_DIV, a, size);
    // With b > 0, a negative quotient is ~(~a / b). A negative b first negates a.
    Node *flips = is_negative(g, b), *zero = number(g, a, 0);
    Node *below = choose(g, flips, op2(g, N_LT, zero, a), is_negative(g, a));
    Node *ones = choose(g, below, number(g, a, -1), zero);
    Node *dividend = op2(g, N_XOR, choose(g, flips, op1(g, N_NEG, a), a), ones);
    return op2(g, N_XOR, bitcast(g, a->type, op2(g, N_DIV, as_unsigned(g, dividend), size)), ones);
}

static bool is_power_of_two(Node *b) {
    return is_constant(b) && b->bits <= highest_of(b->type) && __builtin_popcountll(b->bits) == 1;
}

static Node *divide(Graph *g, Node *a, Node *b) {
    if (is_power_of_two(b))
        return op2(g, N_SHR, a, number(g, a, __builtin_ctzll(b->bits)));
    if (bits_of(a->type) < 64)
        return is_constant(b) ? divide_exactly(g, a, b) : divide_in_floats(g, a, b);
    int64_t bound = 1LL << 49;
    Node *offset = number(g, a, is_signed(a->type) ? bound : 0);
    Node *both = op2(g, N_OR, op2(g, N_ADD, a, offset), op2(g, N_ADD, b, offset));
    return op3(g, N_RARE, op1(g, N_NOT, is_below(g, both, 2 * bound)), divide_exactly(g, a, b),
               divide_in_floats(g, a, b));
}

static Outcome floor_divide(Graph *g, Node *a, Node *b, Overflow mode) {
    Outcome outcome = {.value = divide(g, a, b)};
    if (!is_signed(a->type))
        return outcome;
    outcome.overflows =
        op2(g, N_AND, op2(g, N_EQ, a, lowest(g, a)), op2(g, N_EQ, b, number(g, b, -1)));
    if (mode == SATURATING)
        outcome.value = choose(g, outcome.overflows, highest(g, a), outcome.value);
    return outcome;
}

static Node *modulo(Graph *g, Node *a, Node *b) {
    if (is_power_of_two(b))
        return op2(g, N_AND, a, integer(g, a->type, b->bits - 1));
    return op2(g, N_SUB, a, op2(g, N_MUL, divide(g, a, b), b));
}

static void multiply_into(Graph *g, Outcome *total, Node *factor, Overflow mode) {
    Outcome step = multiply(g, total->value, factor, mode);
    total->value = step.value;
    if (step.overflows) {
        Node *may = step.may_overflow ? step.may_overflow : step.overflows;
        total->overflows = op2(g, N_OR, total->overflows, step.overflows);
        total->may_overflow = op2(g, N_OR, total->may_overflow, may);
    }
}

// Works from the top bit down, so that no step is larger than the result.
static Outcome power_by_bits(Graph *g, Node *a, Node *b, int bits, Overflow mode) {
    Node *one = number(g, a, 1);
    Outcome total = {one, truth(g, false), truth(g, false)};
    while (bits--) {
        Node *bit = op2(g, N_AND, b, integer(g, b->type, 1ULL << bits));
        multiply_into(g, &total, total.value, mode);
        multiply_into(g, &total, choose(g, differs(g, bit, number(g, b, 0)), a, one), mode);
    }
    return total;
}

static Outcome power(Graph *g, Node *a, Node *b, Overflow mode) {
    int width = bits_of(a->type), enough = __builtin_ctz(width);
    Node *small = is_below(g, b, width);
    if (mode != WRAPPING) { // From the width on, only 0, 1 and -1 fit, so only parity matters.
        Node *capped = op2(g, N_OR, op2(g, N_AND, b, number(g, b, 1)), number(g, b, width));
        return power_by_bits(g, a, choose(g, small, b, capped), enough + 1, mode);
    }
    return (Outcome){.value = op3(g, N_RARE, op1(g, N_NOT, small),
                                  power_by_bits(g, a, b, width, mode).value,
                                  power_by_bits(g, a, b, enough, mode).value)};
}

static Node *shift(Graph *g, Code code, Node *a, Node *b) {
    Node *last = number(g, b, bits_of(a->type) - 1), *zero = number(g, a, 0);
    if (code == N_SHR && is_signed(a->type))
        return op2(g, code, a,
                   bitcast(g, a->type, op2(g, N_MIN, as_unsigned(g, b), as_unsigned(g, last))));
    return choose(g, is_below(g, b, bits_of(a->type)), op2(g, code, a, b), zero);
}

Outcome expand_integer(Graph *g, Op op, Node *a, Node *b, Overflow mode) {
    switch ((int)op) {
    case OP_ADD:
    case OP_SUB: return add_or_subtract(g, op == OP_ADD, a, b, mode);
    case OP_NEG: return add_or_subtract(g, false, number(g, a, 0), a, mode);
    case OP_MUL: return multiply(g, a, b, mode);
    case OP_FLOOR_DIV: return floor_divide(g, a, b, mode);
    case OP_MOD: return (Outcome){.value = modulo(g, a, b)};
    case OP_POW: return power(g, a, b, mode);
    default:
        assert(op == OP_SHL || op == OP_SHR);
        return (Outcome){.value = shift(g, op == OP_SHL ? N_SHL : N_SHR, a, b)};
    }
}
