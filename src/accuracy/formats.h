// The four float formats as numbers: their bits, their order, rounding to them, and errors in ULP.
#ifndef EW_FORMATS_H
#define EW_FORMATS_H

#include "base/types.h"

// The exponent of the type's largest value. That of its least normal value is 1 less this.
int highest_exponent(Type type);

double real_of_bits(Type type, uint64_t bits);
uint64_t bits_of_real(Type type, double value); // `value` must be one of the type's

uint64_t load_bits(Type type, const void *array, int64_t index);
void store_bits(Type type, void *array, int64_t index, uint64_t bits);
double load_real(Type type, const void *array, int64_t index);

// Values in rising order have consecutive ranks: -0 has -1, and +0 has 0. Past the infinities,
// value_at_rank stays at them.
int64_t rank_of_value(Type type, double value);
double value_at_rank(Type type, int64_t rank);

// To nearest, ties to even.
double round_to(Type type, long double value);

// The gap between the type's values around `value`, or at the top of the type if it is beyond.
long double ulp_at(Type type, long double value);

// How many `unit`s `got` is from `want`. An infinity is right where `want` rounds to it, and else
// stands for the power of two after the largest value. A wrong or missing NaN is infinitely far.
double error_in(long double unit, Type type, double got, long double want);

#endif
