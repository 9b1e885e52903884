// Runs a loop over a nest on the calling thread.
#ifndef EW_WALK_H
#define EW_WALK_H

#include "nest.h"

typedef struct {
    bool dry;        // write no output: only find out whether some element fails
    bool in_order;   // visit elements in the nest's order
    bool transposes; // there is room to tile a transposed operand; never with in_order
    bool stream;     // the outputs are too large for the cache
} WalkMode;

// The scratch memory for a walk over `count` operands and no more than `elements` elements.
size_t ew_rt_walk_bytes(int count, int64_t elements, WalkMode mode);

// Needs a merged nest, which it may rearrange, and scratch memory that starts on a cache line.
// The index of a fault counts elements in the order of their visits.
ew_status ew_rt_walk(ew_loop *loop, Nest *nest, WalkMode mode, char *scratch, ew_fault *fault);

#endif
