// Casts: each rounds once, saturates or wraps as the language says.
#include "lower/expand.h"

#include <math.h>

Node *pack(Graph *g, Type type, Node *value) {
    return is_half(type) ? op1(g, type == EW_F16 ? N_TO_F16 : N_TO_BF16, value) : value;
}

Node *unpack(Graph *g, Type type, Node *stored) {
    return is_half(type) ? op1(g, type == EW_F16 ? N_FROM_F16 : N_FROM_BF16, stored) : stored;
}

Outcome float_outcome(Graph *g, Type type, Node *value, Node *const *operands, int count) {
    double limit = type == EW_F16 ? 0x1.ffep15 : type == EW_BF16 ? 0x1.ffp127 : INFINITY;
    Node *huge = op2(g, N_LE, real(g, value->type, limit), op1(g, N_ABS, value));
    Node *overflows = huge;
    for (int i = 0; i < count; i++) {
        Node *x = operands[i];
        if (is_float(x->type))
            overflows = op2(g, N_AND, overflows,
                            op2(g, N_LT, op1(g, N_ABS, x), real(g, x->type, INFINITY)));
    }
    return (Outcome){value, overflows, huge};
}

// Clears the low bits, and sets the next one if that lost anything. A later rounding to fewer bits
// then gives what one direct rounding would.
static Node *rounded_to_odd(Graph *g, Node *x, int cleared) {
    Node *low = number(g, x, (1LL << cleared) - 1);
    Node *sticky = op2(g, N_ADD, op2(g, N_AND, x, low), low);
    return op2(g, N_AND, op2(g, N_OR, x, sticky), op1(g, N_NOT, low));
}

static Node *integer_as_f64(Graph *g, Node *x) {
    if (bits_of(x->type) == 64) {
        Node *size = bitcast(g, EW_U64, op1(g, N_ABS, x));
        x = choose(g, op2(g, N_LT, size, number(g, size, 1LL << 53)), x, rounded_to_odd(g, x, 11));
    }
    return convert(g, EW_F64, x);
}

static Outcome to_float(Graph *g, Type to, Node *x) {
    Node *value = x;
    // Any integer that f32 cannot hold is far past the range of f16.
    if (to == EW_BF16 && is_integer(x->type) && bits_of(x->type) > 16)
        value = integer_as_f64(g, value);
    // f32 holds the 13 bits that remain, down to where every half type rounds to zero.
    if (is_half(to) && value->type == EW_F64)
        value = bitcast(g, EW_F64, rounded_to_odd(g, bitcast(g, EW_U64, value), 40));
    value = convert(g, carrier(to), value);
    Outcome outcome = float_outcome(g, to, value, &x, 1);
    outcome.value = unpack(g, to, pack(g, to, value));
    return outcome;
}

static Outcome float_to_integer(Graph *g, Type to, Node *x) {
    int magnitude_bits = bits_of(to) - is_signed(to);
    Node *lowest = real(g, x->type, (double)lowest_of(to));
    Node *past = real(g, x->type, ldexp(1, magnitude_bits));
    Node *fits = op2(g, N_AND, op2(g, N_LE, lowest, op1(g, N_TRUNC, x)), op2(g, N_LT, x, past));

    Node *y = choose(g, op2(g, N_LT, lowest, x), x, lowest);
    bool holds_highest = magnitude_bits <= DTYPES[x->type].precision;
    if (holds_highest) {
        Node *highest = real(g, x->type, (double)highest_of(to));
        y = choose(g, op2(g, N_LT, y, highest), y, highest);
    }
    Node *value = convert(g, bits_of(to) < 32 ? EW_I32 : to, y);
    if (!holds_highest)
        value = choose(g, op2(g, N_LE, past, x), integer(g, to, highest_of(to)), value);
    if (is_signed(to))
        value = choose(g, op2(g, N_EQ, x, x), value, number(g, value, 0));
    return (Outcome){convert(g, to, value), op1(g, N_NOT, fits), NULL};
}

static Outcome integer_to_integer(Graph *g, Type to, Node *x, Overflow mode) {
    Node *clamped = x, *overflows = truth(g, false);
    if (lowest_of(x->type) < lowest_of(to)) {
        Node *lowest = integer(g, x->type, lowest_of(to));
        clamped = op2(g, N_MAX, clamped, lowest);
        overflows = op2(g, N_LT, x, lowest);
    }
    if (highest_of(x->type) > highest_of(to)) {
        Node *highest = integer(g, x->type, highest_of(to));
        clamped = op2(g, N_MIN, clamped, highest);
        overflows = op2(g, N_OR, overflows, op2(g, N_LT, highest, x));
    }
    return (Outcome){convert(g, to, mode == SATURATING ? clamped : x), overflows, NULL};
}

Outcome expand_cast(Graph *g, Type to, Node *x, Overflow mode) {
    if (x->type == EW_BOOL && to != EW_BOOL) {
        Node *zero = integer(g, carrier(to), 0);
        return (Outcome){.value = choose(g, x, number(g, zero, 1), zero)};
    }
    if (x->type == to)
        return (Outcome){.value = x};
    if (to == EW_BOOL)
        return (Outcome){.value = differs(g, x, number(g, x, 0))};
    if (is_float(to))
        return to_float(g, to, x);
    return is_float(x->type) ? float_to_integer(g, to, x) : integer_to_integer(g, to, x, mode);
}
