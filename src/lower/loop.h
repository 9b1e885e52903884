// The loop IR: a program laid out as vector loops, with its loads, stores and checks in order.
//
// The main loop takes tiles of `parts` vectors, and advances them step by step. A long body is cut
// into phases, which run side by side on successive tiles, so that the CPU always has independent
// work. It holds no slow path and no exact check: when a watched condition is true in any lane, it
// leaves the tiles under way, none yet stored, to the edge loop. That takes one masked vector at a
// time, and also does the elements before the first aligned tile and after the last whole one.
#ifndef EW_LOOP_H
#define EW_LOOP_H

#include "lower/program.h"

#include <stdio.h>

typedef enum {
    DO_LOAD,          // `node` is `operand`; a param fills every lane
    DO_COMPUTE,       // `node`
    DO_PAIRS,         // a narrowing `node` that is only stored, for two parts at once
    DO_FAST,          // a RARE `node` is its fast arm
    DO_RARE,          // if any lane needs the slow arm of `node`, `body` computes it
    DO_REPEAT,        // `body` computes the next state of `node`
    DO_WATCH,         // the condition `node`
    DO_WATCH_EXTREME, // the ordering `node`, tested once on the extreme of its varying side
    DO_WATCH_SIZE,    // likewise `bound < abs(x)`, without computing abs(x)
    DO_CHECK,         // fails at the first lane where `node` is true, with that lane's `fault`
    DO_STORE,         // `node` to `operand`
} Action;

enum { MOST_PARTS = 6, MOST_PHASES = 4 };

typedef struct {
    struct Instruction *items;
    int count;
} Block;

typedef struct Instruction {
    Action action;
    Node *node, *fault;
    int operand, phase;
    Block body;
} Instruction;

static inline bool defines(const Instruction *it) {
    return it->action <= DO_REPEAT;
}

// Whether each phase that needs the value does better to make it again than to be handed it.
static inline bool is_free(const Instruction *it) {
    Code code = it->node->code;
    return it->action == DO_LOAD || it->action == DO_FAST ||
           (it->action == DO_COMPUTE && (code == N_BITCAST || code == N_NOT || code == N_NEG));
}

// What the schedule needs to know of a target.
typedef struct {
    int vector_bytes, registers;
    bool has_masks;      // comparisons give bits in registers of their own
    bool has_magnitudes; // MAX_MAGNITUDE is an instruction
} Machine;

typedef struct {
    Program program;
    Block entry;      // runs even for no elements
    Block preamble;   // all that is the same for every element
    Block main, edge; // a very long body has no main loop
    int lanes, parts, phases;
    int cost;         // as in ew_kernel
    bool dealt;       // each pair of parts holds the even and the odd elements of its span
    bool has_repeats; // as in ew_loop
    bool fails_per_element, uses_floats;
} Loop;

// Leaves nothing in the loops that is the same for every element.
Loop schedule(const Program *program, const Machine *machine);

static inline bool is_work(const Instruction *it) {
    return !is_free(it) && it->action != DO_STORE;
}

int work_in(const Block *block);

// Moves instructions of the main loop down to their first use, where that frees registers.
void delay_until_needed(Loop *loop);

// How many registers one part holds before each instruction of the main loop.
int *registers_alive(const Loop *loop, const Machine *machine);

// Returns how many registers one part carries from phase to phase.
int cut_into_phases(Loop *loop, const int *alive, int phases);

// Sets the lanes, parts, phases and cost from the main loop, and pairs its narrowings.
void choose_tile(Loop *loop, const Machine *machine);

// Lists the values that an instruction reads outside its body, and returns how many.
int reads_of(const Instruction *it, Node *values[3]);

int cost_of(Node *node);

// Asserts that types agree, and that each value is defined where it is used.
void verify_loop(const Loop *loop);

void print_loop(FILE *out, const Loop *loop, const Checks *checks);

#endif
