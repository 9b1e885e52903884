// The state of emitting one loop, which its control flow and its instructions share.
#ifndef EW_EMITTER_H
#define EW_EMITTER_H

#include "codegen/memory.h"

typedef Value Parts[MOST_PARTS];

typedef struct {
    Parts *values; // by node
    Value index;   // of the tile that it works on
    Value calm;    // lanes in which no watched condition holds
} Phase;

// A value that one phase hands to the next, on the following pass of the main loop.
typedef struct {
    Value phi;
    Node *node;
    int part, from;
} Carry;

typedef struct {
    Backend *b;
    const Loop *loop;
    Memory memory;
    Parts *values;       // by node: invariants, and everything outside the main loop
    Value fault;         // the ew_fault to fill
    Value failing_index; // outside the edge loop, what a failed check reports

    Phase phases[MOST_PHASES + 1]; // the last one only stores
    Phase *phase;                  // the one at hand, or NULL outside the main loop
    const Instruction **makers;    // by node, in the main loop
    Carry *carries;
    int carry_count;
    Label top, entrance; // the main loop's first block, and the block before the loop

    Value frame;  // shared by the functions of a split block, or NULL
    int *offsets; // by node: its place in the frame, or 0
    int frame_size;
} Emitter;

// In the main loop this may load the value, or carry it over from an earlier phase.
Value vector_of(Emitter *e, Node *node, int part);

void emit_instruction(Emitter *e, const Instruction *it, int part);
void emit_block(Emitter *e, const Block *block);

// Like emit_block, for a block of any length.
void emit_long_block(Emitter *e, const Block *block);

// The node's `value`, fetched if it was made in another function.
Value import_value(Emitter *e, Node *node, Value value);

#endif
