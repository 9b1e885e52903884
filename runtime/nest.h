// A loop nest: one shape, and where each operand's elements lie along it.
#ifndef EW_NEST_H
#define EW_NEST_H

#include "abi.h"

enum {
    CACHE_LINE = 64,
    NEST_DIMS = EW_MAX_RANK + 1, // a walk may add one of length 1
};

typedef struct {
    char *data;
    int size; // of an element
    ew_role role;
    int64_t stride[NEST_DIMS]; // in bytes; 0 where it is broadcast, and everywhere for a param
} Operand;

// Dimension 0 is the innermost. A nest is never empty, and its last operand is an output.
typedef struct {
    Operand *operands;
    int count, rank;
    int64_t shape[NEST_DIMS];
} Nest;

static inline int64_t smaller(int64_t a, int64_t b) {
    return a < b ? a : b;
}

static inline int64_t larger(int64_t a, int64_t b) {
    return a > b ? a : b;
}

static inline int64_t magnitude(int64_t a) {
    return a < 0 ? -a : a;
}

static inline int64_t divide_up(int64_t a, int64_t b) {
    return (a + b - 1) / b;
}

static inline int64_t round_up(int64_t a, int64_t multiple) {
    return divide_up(a, multiple) * multiple;
}

static inline int64_t volume(const int64_t *shape, int rank) {
    int64_t product = 1;
    for (int d = 0; d < rank; d++)
        product *= shape[d];
    return product;
}

// Describes checked, non-empty views in C order. `nest->operands` must have room for them all.
void ew_rt_describe(Nest *nest, const ew_signature *signature, const ew_view *views,
                    uint64_t *params);

// Drops dimensions of length 1, and joins neighbours that every operand steps through evenly. Keeps
// the order of the elements, and at least one dimension.
void ew_rt_merge(Nest *nest);

// Sorts and flips dimensions so that the last output is written in the order of its addresses.
void ew_rt_reorder(Nest *nest);

void ew_rt_swap_dims(Nest *nest, int a, int b);

// The dimension along which an operand moves least, but moves; 0 if it never moves.
int ew_rt_finest_dim(const Nest *nest, const Operand *operand);

// How many elements an operand has, when those that are broadcast count once.
int64_t ew_rt_own_elements(const Nest *nest, const Operand *operand);

// Gives packed strides to the dimensions that have any, and returns the bytes that they cover.
int64_t ew_rt_pack(Operand *operand, const int64_t *shape, int rank);

#endif
