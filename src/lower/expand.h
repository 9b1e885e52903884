// Spells the language's casts and integer operations in machine operations.
#ifndef EW_EXPAND_H
#define EW_EXPAND_H

#include "lower/graph.h"

// `overflows` is NULL where the result always fits. `may_overflow`, unless NULL, is cheaper, and is
// true at least where `overflows` is.
typedef struct {
    Node *value, *overflows, *may_overflow;
} Outcome;

static inline Type carrier(Type type) {
    return is_half(type) ? EW_F32 : type;
}

// Between a value as it is carried and as it is stored.
Node *pack(Graph *g, Type type, Node *value);
Node *unpack(Graph *g, Type type, Node *stored);

Outcome expand_cast(Graph *g, Type to, Node *value, Overflow mode);

// A float `value` of `type`, which overflows if it rounds to infinity from finite operands.
Outcome float_outcome(Graph *g, Type type, Node *value, Node *const *operands, int count);

// + - * // % ** << >> or negation. A zero divisor or a negative exponent gives any value.
Outcome expand_integer(Graph *g, Op op, Node *a, Node *b, Overflow mode);

#endif
