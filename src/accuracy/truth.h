// The true function that each of the library's float kernels stands for, and what it promises.
#ifndef EW_TRUTH_H
#define EW_TRUTH_H

#include "accuracy/formats.h"
#include <mpfr.h> // after <stdint.h>, which turns on its intmax_t functions

enum { MAX_ARITY = 3, PARAM_TRIALS = 6 };

// The periodic functions of one argument come last.
typedef enum { SMOOTH, STEPPED, SAWTOOTH, SINE, COSINE, TANGENT } Curve;

typedef struct {
    const char *name;
    int arity; // a param included
    union {
        int (*unary)(mpfr_ptr, mpfr_srcptr, mpfr_rnd_t);
        int (*binary)(mpfr_ptr, mpfr_srcptr, mpfr_srcptr, mpfr_rnd_t);
        int (*ternary)(mpfr_ptr, mpfr_srcptr, mpfr_srcptr, mpfr_srcptr, mpfr_rnd_t);
    } exact;
    union {
        long double (*unary)(long double);
        long double (*binary)(long double, long double);
        long double (*ternary)(long double, long double, long double);
    } quick;
    double bound;                // in ULP, for f32 and f64
    long double lowest, highest; // of its values
    Curve curve;
    bool rough;   // `quick` is ill-conditioned in a tail: enough for f32, and not for f64
    bool cancels; // errors count in ULP of the greater argument, where that is the larger unit
    bool checked; // overflow is an error
    bool has_param;
    double params[PARAM_TRIALS];               // its default, then other values to try
    double (*of_format)(Type, double, double); // in place of `exact` and `quick`
} Truth;

extern const Truth TRUTHS[];
extern const int TRUTH_COUNT;

// NULL for any other name.
const Truth *truth_named(const char *name);

// Sets `y`, which is none of `x`, to within a unit of its last place. Returns MPFR's ternary
// value, but only MPFR's inexact flag tells whether a result is exact.
int truth_exact(const Truth *truth, Type type, mpfr_ptr y, const mpfr_srcptr *x);

// From MPFR, and right to the last bit or so.
long double truth_sure(const Truth *truth, Type type, const double *x);

// From the C library where that is within about 0.01 ULP of `type`, which is 30 times as fast.
long double truth_quick(const Truth *truth, Type type, const double *x);

// Keeps the sign of a NaN, as mpfr_set_ld need not.
void set_real(mpfr_ptr y, long double value);

// Rounds once.
double real_in(Type type, mpfr_srcptr x);

#endif
