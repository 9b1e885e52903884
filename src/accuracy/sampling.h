// Seeded random floats, drawn where functions tend to go wrong.
#ifndef EW_SAMPLING_H
#define EW_SAMPLING_H

#include "accuracy/formats.h"

// Any value is a seed.
typedef struct {
    uint64_t state;
} Random;

uint64_t random_bits(Random *random);

// From `low` to `high`, both included.
int64_t random_between(Random *random, int64_t low, int64_t high);

// From `low` to `high`, which are finite, evenly by value.
long double random_uniform(Random *random, long double low, long double high);

// A value of the type at most 2^`reach` places from `centre`, and most often within a few.
double random_near(Random *random, Type type, long double centre, int reach);

// Any value of the type but NaN: of any exponent, of everyday size, or next to a likely threshold.
double random_real(Random *random, Type type);

// Zeros, infinities, NaNs, the ends of the normal and subnormal ranges, and small round numbers.
enum { SPECIAL_COUNT = 34 };
uint64_t special_bits(Type type, int index);

#endif
