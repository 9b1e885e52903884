// Converts between text and elements. The C library rounds in the current mode, which gives the
// two neighbours of any decimal, and from them a single rounding to any type.
#include "number.h"

#include "dtype.h"
#include <ctype.h>
#include <fenv.h>
#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

_Static_assert(LDBL_MANT_DIG >= 64, "long double holds every integer type");

// The value of a half type's least bit is 2 to this power.
static int least_exponent(ew_dtype half) {
    int precision = DTYPES[half].precision;
    return 3 - (1 << (15 - precision)) - precision;
}

static uint16_t half_infinity(ew_dtype half) {
    return 0x8000 - (1 << (DTYPES[half].precision - 1));
}

static uint16_t round_to_half(long double value, ew_dtype half) {
    int fraction = DTYPES[half].precision - 1, least = least_exponent(half);
    long bits = half_infinity(half);
    if (isnan(value)) {
        bits |= 1 << (fraction - 1);
    } else if (!isinf(value)) {
        int unit = fabsl(value) < ldexpl(1, least + fraction) ? least : ilogbl(value) - fraction;
        long finite = ((long)(unit - least) << fraction) + lrintl(ldexpl(fabsl(value), -unit));
        bits = finite < bits ? finite : bits;
    }
    return bits | (signbit(value) ? 0x8000 : 0);
}

static double widen_half(uint16_t bits, ew_dtype half) {
    int fraction = DTYPES[half].precision - 1, magnitude = bits & 0x7fff;
    int shift = magnitude >> fraction ? (magnitude >> fraction) - 1 : 0;
    double value = ldexp(magnitude - (shift << fraction), least_exponent(half) + shift);
    if (magnitude >= half_infinity(half))
        value = magnitude == half_infinity(half) ? INFINITY : NAN;
    return bits & 0x8000 ? -value : value;
}

// The bits of one element, in the low bytes: every target is little-endian.
typedef union {
    uint64_t integer;
    uint16_t half;
    float f32;
    double f64;
} Element;

void store_number(long double value, ew_dtype dtype, void *element) {
    Element bits;
    if (is_half(dtype))
        bits.half = round_to_half(value, dtype);
    else if (dtype == EW_F32)
        bits.f32 = (float)value;
    else if (dtype == EW_F64)
        bits.f64 = (double)value;
    else
        bits.integer = value < 0 ? (uint64_t)(int64_t)value : (uint64_t)value;
    memcpy(element, &bits, DTYPES[dtype].size);
}

static bool is_truth_value(const char *text) {
    return strcasecmp(text, "true") == 0 || strcasecmp(text, "false") == 0;
}

// The greatest long double that is not above `text`, and the least that is not below it.
static bool bracket(const char *text, long double *below, long double *above) {
    if (is_truth_value(text)) {
        *below = *above = strcasecmp(text, "true") == 0;
        return true;
    }
    char *end;
    fesetround(FE_DOWNWARD);
    *below = strtold(text, &end);
    fesetround(FE_UPWARD);
    *above = strtold(text, &end);
    fesetround(FE_TONEAREST);
    return end != text && !*end && !isspace((unsigned char)*text);
}

static bool is_odd(long double value) {
    int exponent;
    return fmodl(ldexpl(frexpl(value, &exponent), LDBL_MANT_DIG), 2) != 0;
}

NumberFault parse_number(const char *text, ew_dtype dtype, void *element) {
    long double below, above;
    if (!bracket(text, &below, &above))
        return NUMBER_MALFORMED;
    if (is_float(dtype)) {
        // An inexact value with its last bit set is never a tie in a narrower type.
        store_number(is_odd(below) ? below : above, dtype, element);
        return NUMBER_OK;
    }
    if (below < lowest_of(dtype) || above > (dtype == EW_BOOL ? 1 : highest_of(dtype)))
        return NUMBER_OUT_OF_RANGE;
    if (below != above || below != floorl(below))
        return NUMBER_NOT_WHOLE;
    store_number(below, dtype, element);
    return NUMBER_OK;
}

ew_dtype literal_dtype(const char *text) {
    Element ignored;
    if (parse_number(text, EW_F64, &ignored) != NUMBER_OK)
        return EW_NO_DTYPE;
    if (is_truth_value(text))
        return EW_BOOL;
    if (strpbrk(text, strpbrk(text, "xX") ? ".pP" : ".eEnN"))
        return EW_F64;
    if (parse_number(text, EW_I64, &ignored) == NUMBER_OK)
        return EW_I64;
    return parse_number(text, EW_U64, &ignored) == NUMBER_OK ? EW_U64 : EW_F64;
}

// Writes `value` with so many digits, if any such text reads back to `bits`. The nearest may not
// at a power of two, whose neighbour below is closer than the one above.
static bool try_digits(double value, int digits, ew_dtype dtype, Element bits, char *text) {
    int exponent;
    const int modes[] = {FE_TONEAREST, value > 0 ? FE_UPWARD : FE_DOWNWARD};
    for (int i = 0; i < (fabs(frexp(value, &exponent)) == 0.5 ? 2 : 1); i++) {
        fesetround(modes[i]);
        snprintf(text, NUMBER_TEXT_SIZE, "%.*e", digits - 1, value);
        fesetround(FE_TONEAREST);
        Element back = {0};
        parse_number(text, dtype, &back);
        if (back.integer == bits.integer)
            return true;
    }
    return false;
}

static void format_finite(double value, ew_dtype dtype, Element bits, char *text) {
    int digits = 1, enough = 2 + DTYPES[dtype].precision * 301 / 1000;
    while (digits < enough) {
        int middle = (digits + enough) / 2;
        if (try_digits(value, middle, dtype, bits, text))
            enough = middle;
        else
            digits = middle + 1;
    }
    try_digits(value, digits, dtype, bits, text);
    char *mark = strchr(text, 'e');
    int exponent = (int)strtol(mark + 1, NULL, 10);
    // Plain notation where it is short or no longer. A whole number then shows its exact digits.
    if (exponent < -4 || (exponent > 5 && exponent > digits + 2))
        snprintf(mark, 8, "e%d", exponent);
    else if (exponent >= digits - 1)
        snprintf(text, NUMBER_TEXT_SIZE, "%.0f", value);
    else
        snprintf(text, NUMBER_TEXT_SIZE, "%.*Lf", digits - 1 - exponent, strtold(text, NULL));
}

const char *format_number(ew_dtype dtype, const void *element, char text[NUMBER_TEXT_SIZE]) {
    Element bits = {0};
    memcpy(&bits, element, DTYPES[dtype].size);
    if (dtype == EW_BOOL) {
        snprintf(text, NUMBER_TEXT_SIZE, "%s", bits.integer ? "true" : "false");
    } else if (is_integer(dtype)) {
        bool negative = bits.integer > highest_of(dtype);
        snprintf(text, NUMBER_TEXT_SIZE, "%s%" PRIu64, negative ? "-" : "",
                 negative ? 2 * (highest_of(dtype) + 1) - bits.integer : bits.integer);
    } else {
        double value = is_half(dtype)    ? widen_half(bits.half, dtype)
                       : dtype == EW_F32 ? bits.f32
                                         : bits.f64;
        if (isfinite(value) && value != 0)
            format_finite(value, dtype, bits, text);
        else // -0 keeps its point, without which most readers take it for the integer 0
            snprintf(text, NUMBER_TEXT_SIZE, "%.*f", signbit(value) != 0,
                     isnan(value) ? NAN : value);
    }
    return text;
}
