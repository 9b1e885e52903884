// The functions that MPFR or the C library lacks, each in both, in forms that do not cancel.
// Only truth.c includes this.
#ifndef EW_DEFINITIONS_H
#define EW_DEFINITIONS_H

#include "accuracy/formats.h"
#include <math.h>
#include <mpfr.h>

// The guard bits cover the exponential's gain of an argument's error, for any result in range.
#define TEMPORARY(name) MPFR_DECL_INIT(name, mpfr_get_prec(y) + 64)
#define NEAR MPFR_RNDN
#define EXACT_UNARY(name) static int exact_##name(mpfr_ptr y, mpfr_srcptr x, mpfr_rnd_t mode)
#define EXACT_BINARY(name, a, b)                                                                   \
    static int exact_##name(mpfr_ptr y, mpfr_srcptr a, mpfr_srcptr b, mpfr_rnd_t mode)
#define QUICK_UNARY(name, value)                                                                   \
    static long double quick_##name(long double x) {                                               \
        return value;                                                                              \
    }
#define QUICK_BINARY(name, a, b, value)                                                            \
    static long double quick_##name(long double a, long double b) {                                \
        return value;                                                                              \
    }

// SELU's constants as PyTorch spells them.
#define SELU_ALPHA 1.6732632423543772848170429916717
#define SELU_SCALE 1.0507009873554804934193349852946
#define AS_TEXT(number) AS_TEXT_(number)
#define AS_TEXT_(number) #number
#define AS_LONG(number) AS_LONG_(number)
#define AS_LONG_(number) number##L
#define SELU_LIMIT (-AS_LONG(SELU_ALPHA) * AS_LONG(SELU_SCALE))

static bool is_negative(mpfr_srcptr x) {
    return !mpfr_nan_p(x) && mpfr_sgn(x) < 0;
}

// x * gate, where a zero gate outweighs an infinite x: the limit of each activation that uses it.
static int exact_gated(mpfr_ptr y, mpfr_srcptr x, mpfr_srcptr gate, mpfr_rnd_t mode) {
    if (mpfr_inf_p(x) && mpfr_zero_p(gate))
        return mpfr_mul_si(y, gate, mpfr_sgn(x), mode);
    return mpfr_mul(y, x, gate, mode);
}
QUICK_BINARY(gated, x, gate, (isinf(x) && gate == 0 ? copysignl(1, x) : x) * gate)

// Arithmetic.

QUICK_BINARY(add, a, b, a + b)
QUICK_BINARY(sub, a, b, a - b)
QUICK_BINARY(mul, a, b, (a * b))
QUICK_BINARY(div, a, b, a / b)
QUICK_UNARY(neg, -x)
QUICK_UNARY(square, (x * x))

EXACT_UNARY(sign) {
    return mpfr_nan_p(x) ? mpfr_set(y, x, mode) : mpfr_set_si(y, mpfr_sgn(x), mode);
}
QUICK_UNARY(sign, isnan(x) ? x : (x > 0) - (x < 0))

EXACT_UNARY(reciprocal) {
    return mpfr_ui_div(y, 1, x, mode);
}
QUICK_UNARY(reciprocal, 1 / x)

EXACT_UNARY(rsqrt) {
    return mpfr_zero_p(x) ? exact_reciprocal(y, x, mode) : mpfr_rec_sqrt(y, x, mode);
}
QUICK_UNARY(rsqrt, 1 / sqrtl(x))

EXACT_BINARY(min, a, b) {
    return mpfr_unordered_p(a, b) ? mpfr_add(y, a, b, mode) : mpfr_min(y, a, b, mode);
}
QUICK_BINARY(fmin, a, b, isnan(b) || a < b || (a == b && signbit(a)) ? a : b)
QUICK_BINARY(min, a, b, isunordered(a, b) ? NAN : quick_fmin(a, b))

EXACT_BINARY(max, a, b) {
    return mpfr_unordered_p(a, b) ? mpfr_add(y, a, b, mode) : mpfr_max(y, a, b, mode);
}
QUICK_BINARY(fmax, a, b, -quick_fmin(-a, -b))
QUICK_BINARY(max, a, b, -quick_min(-a, -b))

static int exact_clamp(mpfr_ptr y, mpfr_srcptr x, mpfr_srcptr lo, mpfr_srcptr hi, mpfr_rnd_t mode) {
    TEMPORARY(raised);
    exact_max(raised, x, lo, NEAR);
    return exact_min(y, raised, hi, mode);
}

static long double quick_clamp(long double x, long double lo, long double hi) {
    return quick_min(quick_max(x, lo), hi);
}

EXACT_BINARY(remainder, a, b) {
    TEMPORARY(rest);
    mpfr_fmod(rest, a, b, NEAR);
    if (mpfr_zero_p(rest))
        return mpfr_copysign(y, rest, b, mode);
    return is_negative(rest) == is_negative(b) ? mpfr_set(y, rest, mode)
                                               : mpfr_add(y, rest, b, mode);
}

static long double quick_remainder(long double a, long double b) {
    long double rest = fmodl(a, b);
    return rest == 0 ? copysignl(0, b) : (rest < 0) == (b < 0) ? rest : rest + b;
}

// As in NumPy, an infinity over anything but zero is NaN, and -1 // inf is -1.
EXACT_BINARY(floor_divide, a, b) {
    TEMPORARY(quotient);
    mpfr_flags_t flags = mpfr_flags_save();
    mpfr_div(quotient, a, b, MPFR_RNDD);
    if (mpfr_inf_p(a) && !mpfr_zero_p(b))
        mpfr_set_nan(quotient);
    if (mpfr_inf_p(b) && mpfr_regular_p(a) && mpfr_signbit(quotient))
        mpfr_set_si(quotient, -1, NEAR);
    mpfr_flags_restore(flags, MPFR_FLAGS_INEXACT);
    return mpfr_rint_floor(y, quotient, mode);
}

static long double quick_floor_divide(long double a, long double b) {
    long double rest = fmodl(a, b);
    if (b == 0)
        return a / b;
    return copysignl(rintl((a - rest) / b) - (rest != 0 && (rest < 0) != (b < 0)), a / b);
}

static double next_after(Type type, double a, double b) {
    if (isunordered(a, b) || a == b)
        return isnan(a) ? a : b;
    double from = a == 0 ? copysign(0, b) : a;
    return value_at_rank(type, rank_of_value(type, from) + (a < b ? 1 : -1));
}

// Activations made of straight lines.

EXACT_UNARY(relu) {
    TEMPORARY(zero);
    mpfr_set_zero(zero, 1);
    return exact_max(y, x, zero, mode);
}
QUICK_UNARY(relu, quick_max(x, 0))

EXACT_BINARY(leaky_relu, x, slope) {
    return is_negative(x) ? exact_gated(y, x, slope, mode) : mpfr_set(y, x, mode);
}
QUICK_BINARY(leaky_relu, x, slope, x < 0 ? quick_gated(x, slope) : x)

EXACT_BINARY(hardshrink, x, threshold) {
    TEMPORARY(size);
    mpfr_abs(size, x, NEAR);
    return mpfr_lessequal_p(size, threshold) ? mpfr_set_ui(y, 0, mode) : mpfr_set(y, x, mode);
}
QUICK_BINARY(hardshrink, x, threshold, fabsl(x) <= threshold ? 0 : x)

EXACT_BINARY(softshrink, x, threshold) {
    int direction = exact_hardshrink(y, x, threshold, mode);
    if (mpfr_zero_p(y))
        return direction;
    return is_negative(x) ? mpfr_add(y, x, threshold, mode) : mpfr_sub(y, x, threshold, mode);
}
QUICK_BINARY(softshrink, x, threshold, fabsl(x) <= threshold ? 0 : x - copysignl(threshold, x))

EXACT_UNARY(hardsigmoid) {
    TEMPORARY(sum);
    if (!mpfr_nan_p(x) && mpfr_cmpabs_ui(x, 3) >= 0)
        return mpfr_set_ui(y, !is_negative(x), mode);
    mpfr_add_ui(sum, x, 3, NEAR);
    return mpfr_div_ui(y, sum, 6, mode);
}
QUICK_UNARY(hardsigmoid, quick_clamp(x + 3, 0, 6) / 6)

EXACT_UNARY(hardswish) {
    TEMPORARY(gate);
    exact_hardsigmoid(gate, x, NEAR);
    return exact_gated(y, x, gate, mode);
}
QUICK_UNARY(hardswish, quick_gated(x, quick_hardsigmoid(x)))

EXACT_UNARY(softsign) {
    TEMPORARY(size);
    if (mpfr_inf_p(x))
        return exact_sign(y, x, mode);
    mpfr_abs(size, x, NEAR);
    mpfr_add_ui(size, size, 1, NEAR);
    return mpfr_div(y, x, size, mode);
}
QUICK_UNARY(softsign, isinf(x) ? quick_sign(x) : x / (1 + fabsl(x)))

// Activations made of exponentials.

EXACT_UNARY(sigmoid) {
    TEMPORARY(power);
    TEMPORARY(sum);
    mpfr_setsign(power, x, true, NEAR);
    mpfr_exp(power, power, NEAR);
    mpfr_add_ui(sum, power, 1, NEAR);
    return is_negative(x) ? mpfr_div(y, power, sum, mode) : mpfr_ui_div(y, 1, sum, mode);
}
QUICK_UNARY(sigmoid, 1 / (1 + expl(-x)))

EXACT_BINARY(logaddexp, a, b) {
    TEMPORARY(greater);
    TEMPORARY(rest);
    exact_max(greater, a, b, NEAR);
    if (mpfr_inf_p(greater))
        return mpfr_set(y, greater, mode);
    mpfr_sub(rest, a, b, NEAR);
    mpfr_setsign(rest, rest, true, NEAR);
    mpfr_exp(rest, rest, NEAR);
    mpfr_log1p(rest, rest, NEAR);
    return mpfr_add(y, greater, rest, mode);
}
QUICK_BINARY(logaddexp, a, b, quick_max(a, b) + log1pl(expl(a == b ? 0 : -fabsl(a - b))))

EXACT_UNARY(softplus) {
    TEMPORARY(zero);
    mpfr_set_zero(zero, 1);
    return exact_logaddexp(y, x, zero, mode);
}
QUICK_UNARY(softplus, quick_logaddexp(x, 0))

EXACT_UNARY(logsigmoid) {
    TEMPORARY(opposite);
    mpfr_neg(opposite, x, NEAR);
    int direction = exact_softplus(y, opposite, mode);
    mpfr_neg(y, y, NEAR);
    return -direction;
}
QUICK_UNARY(logsigmoid, -quick_softplus(-x))

EXACT_BINARY(soft_relu, x, beta) {
    TEMPORARY(scaled);
    mpfr_mul(scaled, x, beta, NEAR);
    exact_softplus(scaled, scaled, NEAR);
    return mpfr_div(y, scaled, beta, mode);
}
QUICK_BINARY(soft_relu, x, beta, quick_softplus((beta * x)) / beta)

EXACT_UNARY(silu) {
    TEMPORARY(gate);
    exact_sigmoid(gate, x, NEAR);
    return exact_gated(y, x, gate, mode);
}
QUICK_UNARY(silu, quick_gated(x, quick_sigmoid(x)))

EXACT_BINARY(swish, x, beta) {
    TEMPORARY(gate);
    exact_gated(gate, x, beta, NEAR);
    exact_sigmoid(gate, gate, NEAR);
    return exact_gated(y, x, gate, mode);
}
QUICK_BINARY(swish, x, beta, quick_gated(x, quick_sigmoid(quick_gated(x, beta))))

EXACT_UNARY(mish) {
    TEMPORARY(gate);
    exact_softplus(gate, x, NEAR);
    mpfr_tanh(gate, gate, NEAR);
    return exact_gated(y, x, gate, mode);
}
QUICK_UNARY(mish, quick_gated(x, tanhl(quick_softplus(x))))

// (1 + tanh(u)) / 2 is sigmoid(2 u), and 2 u is sqrt(8 / pi) (x + 0.044715 x^3).
EXACT_UNARY(gelu_tanh) {
    TEMPORARY(gate);
    TEMPORARY(scale);
    mpfr_const_pi(scale, NEAR);
    mpfr_ui_div(scale, 8, scale, NEAR);
    mpfr_sqrt(scale, scale, NEAR);
    mpfr_pow_ui(gate, x, 3, NEAR);
    mpfr_mul_ui(gate, gate, 44715, NEAR);
    mpfr_div_ui(gate, gate, 1000000, NEAR);
    mpfr_add(gate, gate, x, NEAR);
    mpfr_mul(gate, gate, scale, NEAR);
    exact_sigmoid(gate, gate, NEAR);
    return exact_gated(y, x, gate, mode);
}
QUICK_UNARY(gelu_tanh,
            quick_gated(x, quick_sigmoid(sqrtl(8 / M_PIl) * (x + 0.044715L * x * x * x))))

EXACT_BINARY(elu, x, alpha) {
    TEMPORARY(fall);
    if (!is_negative(x))
        return mpfr_set(y, x, mode);
    mpfr_expm1(fall, x, NEAR);
    return mpfr_mul(y, fall, alpha, mode);
}
QUICK_BINARY(elu, x, alpha, x < 0 ? alpha * expm1l(x) : x)

EXACT_BINARY(celu, x, alpha) {
    TEMPORARY(fall);
    if (!is_negative(x))
        return mpfr_set(y, x, mode);
    mpfr_div(fall, x, alpha, NEAR);
    mpfr_expm1(fall, fall, NEAR);
    return mpfr_mul(y, fall, alpha, mode);
}
QUICK_BINARY(celu, x, alpha, x < 0 ? alpha * expm1l(x / alpha) : x)

EXACT_UNARY(selu) {
    TEMPORARY(constant);
    TEMPORARY(unscaled);
    mpfr_set_str(constant, AS_TEXT(SELU_ALPHA), 10, NEAR);
    exact_elu(unscaled, x, constant, NEAR);
    mpfr_set_str(constant, AS_TEXT(SELU_SCALE), 10, NEAR);
    return mpfr_mul(y, unscaled, constant, mode);
}
QUICK_UNARY(selu, AS_LONG(SELU_SCALE) * quick_elu(x, AS_LONG(SELU_ALPHA)))

// The normal distribution.

EXACT_UNARY(ndtr) {
    TEMPORARY(twice);
    mpfr_sqrt_ui(twice, 2, NEAR);
    mpfr_div(twice, x, twice, NEAR);
    mpfr_neg(twice, twice, NEAR);
    mpfr_erfc(twice, twice, NEAR);
    return mpfr_div_ui(y, twice, 2, mode);
}

// In the tail erfc(z) goes as exp(-z^2), so the last factor undoes the rounding of z.
static long double quick_ndtr(long double x) {
    long double z = -x * M_SQRT1_2l, half_square = x * x / 2, value = erfcl(z) / 2;
    if (x > -2 || value == 0)
        return value;
    return value * (1 + (fmal(z, z, -half_square) - fmal(x / 2, x, -half_square)));
}

EXACT_UNARY(gelu) {
    TEMPORARY(gate);
    exact_ndtr(gate, x, NEAR);
    return exact_gated(y, x, gate, mode);
}
QUICK_UNARY(gelu, quick_gated(x, quick_ndtr(x)))

#endif
