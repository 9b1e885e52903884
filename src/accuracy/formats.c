// The four float formats as numbers: their bits, their order, rounding to them, and errors in ULP.
#include "accuracy/formats.h"
#include <math.h>
#include <string.h>

typedef union {
    float real;
    uint32_t bits;
} Single;

typedef union {
    double real;
    uint64_t bits;
} Double;

enum { F16_SIGN = 0x8000, F16_INFINITY = 0x7c00, F16_NAN = 0x7e00, F16_SHIFT = 13 };

// An f16's exponent and fraction, read as the same fields of an f32, are this much too small.
static const float F16_SCALE = 0x1p112F;

int highest_exponent(Type type) {
    return (1 << (bits_of(type) - DTYPES[type].precision - 1)) - 1;
}

double real_of_bits(Type type, uint64_t bits) {
    if (type == EW_F64)
        return (Double){.bits = bits}.real;
    if (type != EW_F16)
        return (Single){.bits = bits << (32 - bits_of(type))}.real;
    uint32_t fields = bits & (F16_SIGN - 1);
    double size = (Single){.bits = fields << F16_SHIFT}.real * F16_SCALE;
    if (fields >= F16_INFINITY)
        size = fields == F16_INFINITY ? INFINITY : NAN;
    return bits & F16_SIGN ? -size : size;
}

uint64_t bits_of_real(Type type, double value) {
    if (type == EW_F64)
        return (Double){value}.bits;
    if (type != EW_F16)
        return (Single){value}.bits >> (32 - bits_of(type));
    uint32_t fields = (Single){fabs(value) / F16_SCALE}.bits >> F16_SHIFT;
    if (!isfinite(value))
        fields = isinf(value) ? F16_INFINITY : F16_NAN;
    return fields | (signbit(value) ? F16_SIGN : 0);
}

// Every target is little-endian.
uint64_t load_bits(Type type, const void *array, int64_t index) {
    uint64_t bits = 0;
    memcpy(&bits, (const char *)array + index * DTYPES[type].size, DTYPES[type].size);
    return bits;
}

void store_bits(Type type, void *array, int64_t index, uint64_t bits) {
    memcpy((char *)array + index * DTYPES[type].size, &bits, DTYPES[type].size);
}

double load_real(Type type, const void *array, int64_t index) {
    return real_of_bits(type, load_bits(type, array, index));
}

int64_t rank_of_value(Type type, double value) {
    int64_t size = bits_of_real(type, fabs(value));
    return signbit(value) ? ~size : size;
}

double value_at_rank(Type type, int64_t rank) {
    uint64_t size = rank < 0 ? ~rank : rank;
    double value = size < bits_of_real(type, INFINITY) ? real_of_bits(type, size) : INFINITY;
    return rank < 0 ? -value : value;
}

double round_to(Type type, long double value) {
    if (!is_half(type))
        return type == EW_F64 ? (double)value : (float)value;
    long double unit = ulp_at(type, value), rounded = rintl(value / unit) * unit;
    return fabsl(rounded) >= ldexp(2, highest_exponent(type)) ? copysignl(INFINITY, value)
                                                              : rounded;
}

long double ulp_at(Type type, long double value) {
    int highest = highest_exponent(type), exponent = highest;
    if (isfinite(value))
        exponent = value == 0 ? 1 - highest : ilogbl(value);
    exponent = exponent > highest ? highest : exponent < 1 - highest ? 1 - highest : exponent;
    return ldexp(2, exponent - DTYPES[type].precision);
}

double error_in(long double unit, Type type, double got, long double want) {
    if (isnan(got) || isnan(want))
        return isnan(got) && isnan(want) ? 0 : INFINITY;
    if (!isinf(got))
        return fabsl(got - want) / unit;
    if (round_to(type, want) == got)
        return 0;
    return fabsl(ldexpl(copysign(2, got), highest_exponent(type)) - want) / unit;
}
