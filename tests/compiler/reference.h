// The language's rules for one element, in plain scalar C that shares nothing with the compiler.
#ifndef REFERENCE_H
#define REFERENCE_H

#include <ew/runtime.h>

// A float is in `real`, and anything else in `whole`.
typedef struct {
    __int128 whole;
    double real;
} Number;

typedef enum { WRAP, CHECK, SATURATE } Mode;

// An input, a param, a literal, a cast, "bitcast", "select", an operator or a library function.
typedef struct Expr {
    const char *op;
    ew_dtype type;
    Mode mode;
    const struct Expr *in[3];
    int argument;
    Number literal;
} Expr;

static inline bool is_real(ew_dtype type) {
    return type >= EW_F16;
}

static inline bool has_sign(ew_dtype type) {
    return type >= EW_I8 && type <= EW_I64;
}

__int128 least(ew_dtype type);
__int128 greatest(ew_dtype type);
__int128 wrapped(ew_dtype type, __int128 value);

// To the nearest value of a float type, ties to even.
double rounded(ew_dtype type, long double value);

uint64_t encoded(ew_dtype type, Number value);
Number decoded(ew_dtype type, uint64_t bits);

// Keeps the first failure in `status`, which starts as EW_OK.
Number evaluate(const Expr *expr, const Number *arguments, ew_status *status);

#endif
