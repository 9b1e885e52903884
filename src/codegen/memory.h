// How a loop reaches its operands: addresses, alignment, and whole or partial loads and stores.
#ifndef EW_MEMORY_H
#define EW_MEMORY_H

#include "codegen/backend.h"

typedef struct {
    Value base;
    Value advances; // a mask for the index: zero when the input repeats one element; or NULL
    Value spare;    // room for one vector, where the target cannot mask this type
    Value address;  // of the edge loop's current vector
    Value stores[MOST_PARTS]; // what the main loop is about to write
} Stream;

typedef struct {
    Backend *b;
    const Loop *loop;
    Stream *streams; // one for each operand
    Value index;     // of the first element at hand
    Value count;     // in the edge loop: how many lanes are in use
    Value active;    // and their mask
} Memory;

Memory open_operands(Backend *b, const Loop *loop, Value operands);
Value load_param(Memory *m, int operand);

// Needs n > 0. Points each repeating input at a tile of copies.
void follow_repeats(Memory *m, Value repeats);

// How many elements the edge loop takes first, so that the main loop is aligned. Clears
// `streaming` unless every output is then aligned.
Value elements_to_align(Memory *m, Value n, Value *streaming);

Value load_part(Memory *m, int operand, Value index, int part);

// `pieces` are an output's parts, or its pairs of parts.
void prepare_store(Memory *m, int operand, const Value *pieces);
void store_tile(Memory *m, Value index, Value streaming);

// Between these two, loads and stores touch only `count` elements.
void begin_edge(Memory *m, Value index, Value count);
Value load_edge(Memory *m, int operand);
void store_edge(Memory *m, int operand, Value value);
void end_edge(Memory *m);

#endif
