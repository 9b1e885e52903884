// The true function that each of the library's float kernels stands for, and what it promises.
#include "accuracy/truth.h"
#include "accuracy/definitions.h"
#include <string.h>

// Bounds in ULP.
#define EXACT 0
#define ROUNDED 0.5
#define ELEMENTARY 2
#define ACTIVATION 4
#define CANCELLING 6

// Ranges.
#define FROM(low, high) .lowest = (low), .highest = (high)
#define ALL FROM(-INFINITY, INFINITY)
#define POSITIVE FROM(0, INFINITY)
#define WITHIN(size) FROM(-(size), size)

#define UNARY(name, exact, quick)                                                                  \
#name, 1, {.unary = (exact) }, {                                                               \
        .unary = (quick)                                                                           \
    }
#define BINARY(name, exact, quick)                                                                 \
#name, 2, {.binary = (exact) }, {                                                              \
        .binary = (quick)                                                                          \
    }
#define TERNARY(name, exact, quick)                                                                \
#name, 3, {.ternary = (exact) }, {                                                             \
        .ternary = (quick)                                                                         \
    }
#define STANDARD(arity, name) arity(name, mpfr_##name, name##l)
#define OURS(arity, name) arity(name, exact_##name, quick_##name)
#define PARAMS(...) .has_param = true, .params = {__VA_ARGS__}

const Truth TRUTHS[] = {
    {BINARY(add, mpfr_add, quick_add), ROUNDED, ALL, .checked = true},
    {BINARY(sub, mpfr_sub, quick_sub), ROUNDED, ALL, .checked = true},
    {BINARY(mul, mpfr_mul, quick_mul), ROUNDED, ALL, .checked = true},
    {BINARY(div, mpfr_div, quick_div), ROUNDED, ALL},
    {UNARY(neg, mpfr_neg, quick_neg), EXACT, ALL},
    {UNARY(abs, mpfr_abs, fabsl), EXACT, POSITIVE},
    {OURS(UNARY, sign), EXACT, WITHIN(1)},
    {UNARY(square, mpfr_sqr, quick_square), ROUNDED, POSITIVE},
    {OURS(UNARY, reciprocal), ROUNDED, ALL},
    {STANDARD(UNARY, sqrt), ROUNDED, POSITIVE},
    {STANDARD(TERNARY, fma), ROUNDED, ALL},
    {STANDARD(BINARY, fmod), EXACT, ALL, .curve = SAWTOOTH},
    {OURS(BINARY, remainder), ROUNDED, ALL, .curve = SAWTOOTH},
    {OURS(BINARY, floor_divide), ELEMENTARY, ALL},
    {OURS(BINARY, min), EXACT, ALL},
    {OURS(BINARY, max), EXACT, ALL},
    {BINARY(fmin, mpfr_min, quick_fmin), EXACT, ALL},
    {BINARY(fmax, mpfr_max, quick_fmax), EXACT, ALL},
    {OURS(TERNARY, clamp), EXACT, ALL},
    {STANDARD(BINARY, copysign), EXACT, ALL},
    {BINARY(nextafter, NULL, NULL), EXACT, ALL, .of_format = next_after},
    {UNARY(floor, mpfr_rint_floor, floorl), EXACT, ALL, .curve = STEPPED},
    {UNARY(ceil, mpfr_rint_ceil, ceill), EXACT, ALL, .curve = STEPPED},
    {UNARY(trunc, mpfr_rint_trunc, truncl), EXACT, ALL, .curve = STEPPED},
    {UNARY(round, mpfr_rint_roundeven, rintl), EXACT, ALL, .curve = STEPPED},

    {OURS(UNARY, rsqrt), ELEMENTARY, ALL},
    {STANDARD(UNARY, cbrt), ELEMENTARY, ALL},
    {STANDARD(BINARY, pow), ELEMENTARY, ALL},
    {STANDARD(BINARY, hypot), ELEMENTARY, POSITIVE},
    {STANDARD(UNARY, exp), ELEMENTARY, POSITIVE},
    {STANDARD(UNARY, exp2), ELEMENTARY, POSITIVE},
    {STANDARD(UNARY, expm1), ELEMENTARY, FROM(-1, INFINITY)},
    {STANDARD(UNARY, log), ELEMENTARY, ALL},
    {STANDARD(UNARY, log2), ELEMENTARY, ALL},
    {STANDARD(UNARY, log10), ELEMENTARY, ALL},
    {STANDARD(UNARY, log1p), ELEMENTARY, ALL},
    {STANDARD(UNARY, sin), ELEMENTARY, WITHIN(1), .curve = SINE},
    {STANDARD(UNARY, cos), ELEMENTARY, WITHIN(1), .curve = COSINE},
    {STANDARD(UNARY, tan), ELEMENTARY, ALL, .curve = TANGENT},
    {STANDARD(UNARY, asin), ELEMENTARY, WITHIN(M_PI_2l)},
    {STANDARD(UNARY, acos), ELEMENTARY, FROM(0, M_PIl)},
    {STANDARD(UNARY, atan), ELEMENTARY, WITHIN(M_PI_2l)},
    {STANDARD(BINARY, atan2), ELEMENTARY, WITHIN(M_PIl)},
    {STANDARD(UNARY, sinh), ELEMENTARY, ALL},
    {STANDARD(UNARY, cosh), ELEMENTARY, FROM(1, INFINITY)},
    {STANDARD(UNARY, tanh), ELEMENTARY, WITHIN(1)},
    {STANDARD(UNARY, asinh), ELEMENTARY, ALL},
    {STANDARD(UNARY, acosh), ELEMENTARY, POSITIVE},
    {STANDARD(UNARY, atanh), ELEMENTARY, ALL},
    {STANDARD(UNARY, erf), ELEMENTARY, WITHIN(1)},

    {STANDARD(UNARY, erfc), ACTIVATION, FROM(0, 2)},
    {OURS(UNARY, ndtr), ACTIVATION, FROM(0, 1)},
    {OURS(BINARY, logaddexp), CANCELLING, ALL, .rough = true, .cancels = true},
    {OURS(UNARY, softplus), ACTIVATION, POSITIVE},
    {OURS(UNARY, sigmoid), ACTIVATION, FROM(0, 1)},
    {OURS(UNARY, logsigmoid), ACTIVATION, FROM(-INFINITY, 0)},
    {OURS(UNARY, silu), ACTIVATION, ALL},
    {OURS(UNARY, mish), ACTIVATION, ALL},
    {OURS(UNARY, gelu), ACTIVATION, ALL},
    {OURS(UNARY, gelu_tanh), ACTIVATION, ALL, .rough = true},
    {OURS(UNARY, relu), EXACT, POSITIVE},
    {OURS(UNARY, selu), ACTIVATION, FROM(SELU_LIMIT, INFINITY)},
    {OURS(UNARY, softsign), ACTIVATION, WITHIN(1)},
    {OURS(UNARY, hardsigmoid), ACTIVATION, FROM(0, 1)},
    {OURS(UNARY, hardswish), ACTIVATION, ALL},
    {BINARY(prelu, exact_leaky_relu, quick_leaky_relu), ROUNDED, ALL},
    {OURS(BINARY, softshrink), ROUNDED, ALL, PARAMS(0.5, 0, 0.3, 1, 9.99, 1e-8)},
    {OURS(BINARY, hardshrink), EXACT, ALL, PARAMS(0.5, 0, 0.3, 1, 9.99, 1e-8)},
    {OURS(BINARY, leaky_relu), ROUNDED, ALL, PARAMS(0.01, 0, 0.2, 1, 3, -0.5)},
    {OURS(BINARY, elu), ACTIVATION, ALL, PARAMS(1, 0.1, 0.5, 1.67, 100, -1)},
    {OURS(BINARY, celu), ACTIVATION, ALL, PARAMS(1, 0.1, 0.5, 1.67, 3, 100)},
    {OURS(BINARY, swish), ACTIVATION, ALL, .rough = true, PARAMS(1, 0, 0.1, 1.702, 10, -1)},
    {OURS(BINARY, soft_relu), ACTIVATION, ALL, .rough = true, PARAMS(1, 0.1, 2, 3, 100, -1)},
};

const int TRUTH_COUNT = sizeof TRUTHS / sizeof *TRUTHS;

const Truth *truth_named(const char *name) {
    for (int i = 0; i < TRUTH_COUNT; i++)
        if (strcmp(TRUTHS[i].name, name) == 0)
            return &TRUTHS[i];
    return NULL;
}

void set_real(mpfr_ptr y, long double value) {
    mpfr_set_ld(y, value, NEAR);
    mpfr_setsign(y, y, signbit(value), NEAR);
}

double real_in(Type type, mpfr_srcptr x) {
    // Rounding to odd keeps what the second rounding needs to know.
    MPFR_DECL_INIT(odd, 60);
    if (mpfr_set(odd, x, MPFR_RNDZ) != 0 && mpfr_min_prec(odd) < mpfr_get_prec(odd))
        mpfr_signbit(odd) ? mpfr_nextbelow(odd) : mpfr_nextabove(odd);
    return copysign(round_to(type, mpfr_get_ld(odd, NEAR)), mpfr_signbit(x) ? -1 : 1);
}

int truth_exact(const Truth *truth, Type type, mpfr_ptr y, const mpfr_srcptr *x) {
    if (truth->of_format)
        return mpfr_set_d(y, truth->of_format(type, real_in(type, x[0]), real_in(type, x[1])),
                          NEAR);
    switch (truth->arity) {
    case 1: return truth->exact.unary(y, x[0], NEAR);
    case 2: return truth->exact.binary(y, x[0], x[1], NEAR);
    default: return truth->exact.ternary(y, x[0], x[1], x[2], NEAR);
    }
}

long double truth_sure(const Truth *truth, Type type, const double *x) {
    MPFR_DECL_INIT(y, 64);
    MPFR_DECL_INIT(a, 53);
    MPFR_DECL_INIT(b, 53);
    MPFR_DECL_INIT(c, 53);
    mpfr_ptr arguments[MAX_ARITY] = {a, b, c};
    for (int i = 0; i < truth->arity && i < MAX_ARITY; i++)
        set_real(arguments[i], x[i]);
    truth_exact(truth, type, y, (const mpfr_srcptr *)arguments);
    return mpfr_get_ld(y, NEAR);
}

long double truth_quick(const Truth *truth, Type type, const double *x) {
    if (truth->of_format)
        return truth->of_format(type, x[0], x[1]);
    if (truth->rough && type == EW_F64)
        return truth_sure(truth, type, x);
    switch (truth->arity) {
    case 1: return truth->quick.unary(x[0]);
    case 2: return truth->quick.binary(x[0], x[1]);
    default: return truth->quick.ternary(x[0], x[1], x[2]);
    }
}
