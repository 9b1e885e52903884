// Evaluates a kernel's formula in real numbers, with as many digits as each input needs.
#ifndef EW_EVALUATE_H
#define EW_EVALUATE_H

#include "parser/tree.h"

typedef struct Evaluator Evaluator;

typedef enum {
    SETTLED,
    OFF_SCALE, // an inner step overflowed even MPFR, so a NaN or an infinite result may be false
    UNSETTLED, // more digits kept changing the results
} Outcome;

Evaluator *new_evaluator(Context *context, const Entry *entry);

// `values` has one for each argument of the signature: it reads inputs and params, and writes
// outputs. A long double holds any value of any type.
Outcome evaluate_formula(Evaluator *evaluator, long double *values);

#endif
