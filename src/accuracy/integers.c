// The language's integer and bool operations, on numbers wide enough for every type.
#include "accuracy/integers.h"

Wide saturate(Type type, Wide value) {
    Wide lowest = lowest_of(type), highest = highest_of(type);
    return value < lowest ? lowest : value > highest ? highest : value;
}

Wide fit(Type type, Overflow overflow, Wide value) {
    if (type == EW_BOOL)
        return value & 1;
    if (overflow == SATURATING)
        return saturate(type, value);
    Wide lowest = lowest_of(type);
    return lowest + ((value - lowest) & (highest_of(type) - lowest));
}

// Where the product is too large even for Wide, it keeps its sign, its low 64 bits and a large
// size.
static Wide multiply(Wide a, Wide b) {
    Wide product, large = (Wide)1 << 100;
    if (__builtin_mul_overflow(a, b, &product) || product > large || product < -large)
        return ((a < 0) != (b < 0) ? -large : large) + (uint64_t)product;
    return product;
}

static Wide power(Wide base, Wide exponent) {
    Wide result = exponent >= 0;
    for (; exponent > 0; exponent /= 2, base = multiply(base, base))
        if (exponent % 2)
            result = multiply(result, base);
    return result;
}

static Wide floor_quotient(Wide a, Wide b) {
    return b == 0 ? 0 : a / b - (a % b != 0 && (a < 0) != (b < 0));
}

static Wide unbounded(Op op, Type type, Wide a, Wide b) {
    bool shifts_out = b < 0 || b >= bits_of(type);
    switch (op) {
    case OP_ADD: return a + b;
    case OP_SUB: return a - b;
    case OP_MUL: return multiply(a, b);
    case OP_FLOOR_DIV: return floor_quotient(a, b);
    case OP_MOD: return b == 0 ? 0 : a - b * floor_quotient(a, b);
    case OP_POW: return power(a, b);
    case OP_NEG: return -a;
    case OP_SHL: return shifts_out ? 0 : fit(type, WRAPPING, (uint64_t)a << b);
    case OP_SHR: return a >> (shifts_out ? 64 : b);
    case OP_AND:
    case OP_BIT_AND: return a & b;
    case OP_OR:
    case OP_BIT_OR: return a | b;
    case OP_BIT_XOR: return a ^ b;
    case OP_NOT:
    case OP_BIT_NOT: return fit(type, WRAPPING, ~a);
    case OP_ABS: return a < 0 ? -a : a;
    case OP_MIN: return a < b ? a : b;
    case OP_MAX: return a > b ? a : b;
    default: return 0; // the rest are for floats, or for the library's compile-time choices
    }
}

Wide integer_op(Op op, Overflow overflow, Type type, Wide a, Wide b) {
    return fit(type, overflow, unbounded(op, type, a, b));
}
