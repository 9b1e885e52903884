// The language's integer and bool operations, on numbers wide enough for every type.
#ifndef EW_INTEGERS_H
#define EW_INTEGERS_H

#include "parser/tree.h"

typedef __int128 Wide;

Wide saturate(Type type, Wide value);

// Clamps if `overflow` is SATURATING, and else wraps.
Wide fit(Type type, Overflow overflow, Wide value);

// Any operation but a comparison. A unary one reads `a`. What would be a run-time error gives 0.
Wide integer_op(Op op, Overflow overflow, Type type, Wide a, Wide b);

#endif
