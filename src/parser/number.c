// Reads, folds and rounds numbers that have no type yet.
#include "parser/number.h"

#include <fenv.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

// Integers stay within 2^126, so that a sum, a negation or a quotient cannot overflow.
static const __int128 INTEGER_LIMIT = (__int128)1 << 126;

static Number whole(__int128 integer) {
    if (integer > INTEGER_LIMIT - 1 || integer < -INTEGER_LIMIT)
        return (Number){.real = (double)integer, .is_float = true};
    return (Number){.integer = integer, .real = (double)integer};
}

static Number real(double value) {
    return (Number){.real = value, .is_float = true};
}

Number read_number(const Expr *literal) {
    char *end;
    Number number = {
        .real = strtod(literal->text, &end), .literal = literal->text, .is_float = true};
    if (literal->kind == EXPR_FLOAT || number.real >= (double)INTEGER_LIMIT)
        return number;
    bool is_hex = strncasecmp(literal->text, "0x", 2) == 0;
    __int128 integer = 0;
    for (const char *digit = literal->text + (is_hex ? 2 : 0); digit < end; digit++)
        integer = integer * (is_hex ? 16 : 10) +
                  (*digit <= '9' ? *digit - '0' : (*digit | ('a' - 'A')) - 'a' + 10);
    return whole(integer);
}

static bool holds(Op op, bool less, bool equal, bool greater) {
    if (op == OP_NE)
        return !equal;
    return (less && (op == OP_LT || op == OP_LE)) || (greater && (op == OP_GT || op == OP_GE)) ||
           (equal && op != OP_LT && op != OP_GT);
}

// NumPy's `//` and `%`: the remainder has the divisor's sign.
static double divide_down(Op op, double a, double b) {
    double rest = fmod(a, b), quotient = (a - rest) / b;
    if (b == 0)
        return op == OP_MOD ? rest : a / b;
    if (rest != 0 && (rest < 0) != (b < 0)) {
        rest += b;
        quotient -= 1;
    }
    if (op == OP_MOD)
        return rest == 0 ? copysign(0, b) : rest;
    return quotient == 0 ? copysign(0, a / b)
                         : floor(quotient) + (quotient - floor(quotient) > 0.5);
}

static Number fold_floats(Op op, double a, double b) {
    switch (op) {
    case OP_ADD: return real(a + b);
    case OP_SUB: return real(a - b);
    case OP_MUL: return real(a * b);
    case OP_DIV: return real(a / b);
    case OP_POW: return real(b == 2 ? a * a : pow(a, b));
    case OP_FLOOR_DIV:
    case OP_MOD: return real(divide_down(op, a, b));
    default: return whole(holds(op, a < b, a == b, b < a));
    }
}

static Number multiply(Number a, Number b) {
    __int128 product;
    if (__builtin_mul_overflow(a.integer, b.integer, &product))
        return real(a.real * b.real);
    return whole(product);
}

static Number raise_integer(Number base, Number exponent) {
    if (exponent.integer < 0 || fabs(pow(base.real, exponent.real)) >= (double)INTEGER_LIMIT)
        return fold_floats(OP_POW, base.real, exponent.real);
    Number power = whole(1);
    for (__int128 rest = exponent.integer; rest; rest >>= 1, base = multiply(base, base))
        if (rest & 1)
            power = multiply(power, base);
    return power;
}

static Number fold_integers(Op op, Number left, Number right) {
    __int128 a = left.integer, b = right.integer;
    bool rounds_down = (op == OP_FLOOR_DIV || op == OP_MOD) && a % b != 0 && (a < 0) != (b < 0);
    switch (op) {
    case OP_ADD: return whole(a + b);
    case OP_SUB: return whole(a - b);
    case OP_NEG: return whole(-a);
    case OP_MUL: return multiply(left, right);
    case OP_POW: return raise_integer(left, right);
    case OP_FLOOR_DIV: return whole(a / b - rounds_down);
    case OP_MOD: return whole(a % b + (rounds_down ? b : 0));
    case OP_SHL:
        if (b < 0 || a == 0)
            return whole(0);
        return b < 126 ? multiply(left, whole((__int128)1 << b))
                       : real(left.real * exp2(right.real));
    case OP_SHR: return whole(a >> (b < 0 || b > 127 ? 127 : b));
    case OP_BIT_AND: return whole(a & b);
    case OP_BIT_OR: return whole(a | b);
    case OP_BIT_XOR: return whole(a ^ b);
    case OP_BIT_NOT: return whole(~a);
    default: return whole(holds(op, a < b, a == b, b < a));
    }
}

const char *fold(Op op, Number a, Number b, Number *result) {
    if (op == OP_NEG && a.is_float) {
        *result = a;
        result->real = -a.real;
    } else if (a.is_float || b.is_float || op == OP_DIV) {
        *result = fold_floats(op, a.real, b.real);
    } else if ((op == OP_FLOOR_DIV || op == OP_MOD) && b.integer == 0) {
        return "integer division by zero";
    } else {
        *result = fold_integers(op, a, b);
    }
    return NULL;
}

bool number_as(Number number, Type type, Constant *constant) {
    if (type == EW_F64)
        constant->real = number.real;
    else if (is_float(type) && number.literal)
        constant->real = copysign(strtof(number.literal, NULL), number.real);
    else if (is_float(type))
        constant->real = number.is_float ? (float)number.real : (float)number.integer;
    else
        constant->bits = (uint64_t)number.integer;
    return is_float(type) ||
           (is_integer(type) && !number.is_float && number.integer >= lowest_of(type) &&
            number.integer <= highest_of(type));
}

// The sign of abs(number) - abs(number.real), which decides what looks like a tie in f64.
static int excess(Number number) {
    double magnitude = fabs(number.real);
    if (!number.is_float) {
        __int128 lost = (number.integer - (__int128)number.real) * (number.integer < 0 ? -1 : 1);
        return (lost > 0) - (lost < 0);
    }
    if (!number.literal)
        return 0;
    fesetround(FE_UPWARD);
    double above = strtod(number.literal, NULL);
    fesetround(FE_DOWNWARD);
    double below = strtod(number.literal, NULL);
    fesetround(FE_TONEAREST);
    return (above > magnitude) - (below < magnitude);
}

double round_to_half(Number number, Type type) {
    double magnitude = fabs(number.real);
    if (magnitude == 0 || !isfinite(magnitude))
        return number.real;
    int highest = type == EW_F16 ? 15 : 127, exponent = ilogb(magnitude);
    int last_place = (exponent > -highest ? exponent : 1 - highest) - (DTYPES[type].precision - 1);
    double units = ldexp(magnitude, -last_place);
    if (units - floor(units) == 0.5)
        units += 0.25 * excess(number);
    double rounded = ldexp(nearbyint(units), last_place);
    return copysign(rounded < ldexp(2, highest) ? rounded : INFINITY, number.real);
}

Number integer_of(Constant constant, Type type) {
    return whole(is_signed(type) ? (__int128)(int64_t)constant.bits : (__int128)constant.bits);
}

const char *number_text(Context *context, Number number) {
    __int128 magnitude = number.integer < 0 ? -number.integer : number.integer;
    if (!number.is_float && magnitude <= UINT64_MAX)
        return format(context, "%s%llu", number.integer < 0 ? "-" : "",
                      (unsigned long long)magnitude);
    const char *text = format(context, "%.15g", number.real);
    return strpbrk(text, ".en") ? text : format(context, "%s.0", text);
}
