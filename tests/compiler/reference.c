// Evaluates expressions with 128-bit integers and the C library.
#include "reference.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define IS(name) (strcmp(e->op, name) == 0)

static int width(ew_dtype type) {
    return type == EW_BOOL ? 1 : 8 * (int)ew_dtype_size(type);
}

__int128 greatest(ew_dtype type) {
    return ((__int128)1 << (width(type) - has_sign(type))) - 1;
}

__int128 least(ew_dtype type) {
    return has_sign(type) ? -greatest(type) - 1 : 0;
}

__int128 wrapped(ew_dtype type, __int128 value) {
    __int128 span = (__int128)1 << width(type);
    value &= span - 1;
    return value > greatest(type) ? value - span : value;
}

static int fraction_bits(ew_dtype type) {
    return type == EW_F16 ? 10 : type == EW_BF16 ? 7 : type == EW_F32 ? 23 : 52;
}

static int bias(ew_dtype type) {
    return (1 << (width(type) - fraction_bits(type) - 2)) - 1;
}

static int exponent_of(ew_dtype type, long double value) {
    return ilogbl(value) < 1 - bias(type) ? 1 - bias(type) : ilogbl(value);
}

double rounded(ew_dtype type, long double value) {
    if (!isfinite(value) || value == 0)
        return (double)value;
    int last = exponent_of(type, value) - fraction_bits(type);
    value = ldexpl(nearbyintl(ldexpl(value, -last)), last);
    return fabsl(value) < ldexpl(2, bias(type)) ? (double)value : copysign(INFINITY, (double)value);
}

uint64_t encoded(ew_dtype type, Number value) {
    if (!is_real(type))
        return (uint64_t)value.whole & UINT64_MAX >> (64 - width(type));
    double x = rounded(type, value.real);
    int bits = fraction_bits(type);
    uint64_t sign = (uint64_t)(signbit(x) != 0) << (width(type) - 1);
    uint64_t infinity = (2ULL * bias(type) + 1) << bits;
    if (!isfinite(x))
        return isnan(x) ? infinity | 1ULL << (bits - 1) : sign | infinity;
    int exponent = exponent_of(type, x);
    return sign | (((uint64_t)(exponent + bias(type) - 1) << bits) +
                   (uint64_t)ldexp(fabs(x), bits - exponent));
}

Number decoded(ew_dtype type, uint64_t bits) {
    if (!is_real(type))
        return (Number){.whole = wrapped(type, bits)};
    int count = fraction_bits(type), field = (int)(bits >> count) & (2 * bias(type) + 1);
    double fraction = ldexp((double)(bits & ((1ULL << count) - 1)), -count);
    double size = field == 2 * bias(type) + 1 ? (fraction ? NAN : INFINITY)
                  : field                     ? ldexp(1 + fraction, field - bias(type))
                                              : ldexp(fraction, 1 - bias(type));
    return (Number){.real = bits >> (width(type) - 1) & 1 ? -size : size};
}

static Number failing(ew_status *status, ew_status cause) {
    if (*status == EW_OK)
        *status = cause;
    return (Number){0};
}

// `exact` may stand for a larger number of its sign, and then `low` has that one's low bits.
static Number fitted(const Expr *e, __int128 exact, __int128 low, ew_status *status) {
    bool fits = exact >= least(e->type) && exact <= greatest(e->type);
    if (!fits && e->mode == CHECK)
        return failing(status, EW_ERROR_OVERFLOW);
    if (!fits && e->mode == SATURATE)
        return (Number){.whole = exact < 0 ? least(e->type) : greatest(e->type)};
    return (Number){.whole = wrapped(e->type, low)};
}

static __int128 capped_product(__int128 a, __int128 b) {
    __int128 product = 0, cap = (__int128)1 << 100;
    if (__builtin_mul_overflow(a, b, &product) || product > cap || product < -cap)
        return (a < 0) != (b < 0) ? -cap : cap;
    return product;
}

static Number power(const Expr *e, __int128 base, __int128 exponent, ew_status *status) {
    if (exponent < 0)
        return failing(status, EW_ERROR_REQUIRE);
    __int128 exact = 1;
    for (int i = 0; i < (exponent > 128 ? 128 + exponent % 2 : exponent); i++)
        exact = capped_product(exact, base);
    uint64_t low = 1;
    for (uint64_t square = (uint64_t)base; exponent; exponent /= 2, square *= square)
        low *= exponent % 2 ? square : 1;
    return fitted(e, exact, low, status);
}

static Number on_integers(const Expr *e, __int128 a, __int128 b, ew_status *status) {
    if (IS("+") || IS("-") || IS("neg")) {
        __int128 exact = IS("+") ? a + b : IS("-") ? a - b : -a;
        return fitted(e, exact, exact, status);
    }
    if (IS("*"))
        return fitted(e, capped_product(a, b), (uint64_t)a * (uint64_t)b, status);
    if (IS("**"))
        return power(e, a, b, status);
    if (IS("//") || IS("%")) {
        if (b == 0)
            return failing(status, EW_ERROR_ZERO_DIVISOR);
        __int128 quotient = a / b - (a % b != 0 && (a < 0) != (b < 0));
        return IS("%") ? (Number){.whole = a - quotient * b}
                       : fitted(e, quotient, quotient, status);
    }
    int count = b < 0 || b > 64 ? 64 : (int)b;
    __int128 result = IS("<<")    ? (__int128)((unsigned __int128)a << count)
                      : IS(">>")  ? a >> count
                      : IS("&")   ? a & b
                      : IS("|")   ? a | b
                      : IS("^")   ? a ^ b
                      : IS("abs") ? (a < 0 ? -a : a)
                      : IS("min") ? (a < b ? a : b)
                      : IS("max") ? (a > b ? a : b)
                                  : ~a;
    return (Number){.whole = wrapped(e->type, result)};
}

static double float_function(const Expr *e, double a, double b, double c) {
    if (IS("min") || IS("max")) {
        bool a_is_less = a == b ? signbit(a) : a < b;
        return isnan(a) || isnan(b) ? NAN : a_is_less == IS("min") ? a : b;
    }
    if (IS("fma"))
        return e->type == EW_F64 ? fma(a, b, c) : fmaf((float)a, (float)b, (float)c);
    return IS("+")       ? a + b
           : IS("-")     ? a - b
           : IS("*")     ? a * b
           : IS("/")     ? a / b
           : IS("neg")   ? -a
           : IS("abs")   ? fabs(a)
           : IS("sqrt")  ? sqrt(a)
           : IS("floor") ? floor(a)
           : IS("ceil")  ? ceil(a)
           : IS("trunc") ? trunc(a)
                         : nearbyint(a);
}

static Number float_result(const Expr *e, double x, bool from_finite, ew_status *status) {
    if (e->mode == CHECK && from_finite && isinf(rounded(e->type, x)))
        return failing(status, EW_ERROR_OVERFLOW);
    return (Number){.real = x};
}

static Number cast(const Expr *e, Number x, ew_status *status) {
    bool from_real = is_real(e->in[0]->type);
    if (e->type == EW_BOOL)
        return (Number){.whole = from_real ? x.real != 0 : x.whole != 0};
    if (is_real(e->type))
        return float_result(e, rounded(e->type, from_real ? x.real : (long double)x.whole),
                            isfinite(x.real), status);
    if (!from_real)
        return fitted(e, x.whole, x.whole, status);
    if (isnan(x.real))
        return e->mode == CHECK ? failing(status, EW_ERROR_OVERFLOW) : (Number){0};
    Expr clamping = {.type = e->type, .mode = e->mode == CHECK ? CHECK : SATURATE};
    __int128 whole = (__int128)fmax(fmin(x.real, 1e30), -1e30);
    return fitted(&clamping, whole, whole, status);
}

static bool compared(const Expr *e, Number a, Number b) {
    bool real = is_real(e->in[0]->type);
    bool less = real ? a.real < b.real : a.whole < b.whole;
    bool more = real ? a.real > b.real : a.whole > b.whole;
    bool same = real ? a.real == b.real : a.whole == b.whole;
    return IS("!=") ? !same
                    : (less && e->op[0] == '<') || (more && e->op[0] == '>') ||
                          (same && e->op[1] == '=');
}

Number evaluate(const Expr *e, const Number *arguments, ew_status *status) {
    if (!e->in[0])
        return IS("literal") ? e->literal : arguments[e->argument];
    Number x[3] = {evaluate(e->in[0], arguments, status)};
    if (IS("select"))
        return evaluate(e->in[x[0].whole ? 1 : 2], arguments, status);
    if (IS("and") || IS("or"))
        return x[0].whole == IS("and") ? evaluate(e->in[1], arguments, status) : x[0];
    for (int i = 1; i < 3 && e->in[i]; i++)
        x[i] = evaluate(e->in[i], arguments, status);
    if (IS("cast"))
        return cast(e, x[0], status);
    if (IS("bitcast"))
        return decoded(e->type, encoded(e->in[0]->type, x[0]));
    if (IS("<") || IS("<=") || IS(">") || IS(">=") || IS("==") || IS("!="))
        return (Number){.whole = compared(e, x[0], x[1])};
    if (!is_real(e->type))
        return on_integers(e, x[0].whole, x[1].whole, status);
    double result = rounded(e->type == EW_F64 ? EW_F64 : EW_F32,
                            float_function(e, x[0].real, x[1].real, x[2].real));
    return float_result(e, result, isfinite(x[0].real) && isfinite(x[1].real), status);
}
