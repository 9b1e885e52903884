// Finds out whether operands share memory.
#ifndef EW_OVERLAP_H
#define EW_OVERLAP_H

#include "nest.h"

typedef enum {
    OVERLAP_NONE,    // proved: no byte is in both
    OVERLAP_EXACT,   // the same elements at the same indices
    OVERLAP_UNKNOWN, // anything else
} Overlap;

Overlap ew_rt_overlap(const Nest *nest, const Operand *a, const Operand *b);

// True when no two elements of the operand can share a byte.
bool ew_rt_is_injective(const Nest *nest, const Operand *operand);

#endif
