// The loop IR: a program laid out as vector loops, with its loads, stores and checks in order.
//
// The main loop takes a tile of `parts` vectors at a time, and advances them step by step. It
// holds no slow path and no exact check: when a watched condition is true in any lane, it leaves
// the tile, before any store, to the edge loop. That takes one masked vector at a time, and also
// does the elements before the first aligned tile and after the last whole one.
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
    DO_BAIL,          // to the edge loop, if a watched condition held
    DO_CHECK,         // fails at the first lane where `node` is true, with that lane's `fault`
    DO_STORE,         // `node` to `operand`
} Action;

// A fault is a u32: the check's number, and the status below it.
enum { FAULT_STATUS_BITS = 4 };

enum { MOST_PARTS = 8 };

typedef struct {
    struct Instruction *items;
    int count;
} Block;

typedef struct Instruction {
    Action action;
    Node *node, *fault;
    int operand;
    Block body;
} Instruction;

// What the schedule needs to know of a target.
typedef struct {
    int vector_bytes, registers;
    bool has_masks; // comparisons give bits in registers of their own
} Machine;

typedef struct {
    Program program;
    Block entry;    // runs even for no elements
    Block preamble; // all that is the same for every element
    Block main, edge;
    int lanes, parts;
    int lag;          // how many instructions each part runs behind the one before
    int cost;         // as in ew_kernel
    bool dealt;       // each pair of parts holds the even and the odd elements of its span
    bool has_repeats; // as in ew_loop
    bool fails_per_element;
} Loop;

// Leaves nothing in the loops that is the same for every element.
Loop schedule(const Program *program, const Machine *machine);

// Sets the lanes, parts, lag and cost from the main loop, and pairs its narrowings.
void choose_tile(Loop *loop, const Machine *machine);

// Which of a node's operands an instruction reads itself, as a bit for each; bit 3 is the node.
unsigned operands_read(const Instruction *instruction);
enum { READS_NODE = 8 };

int cost_of(Node *node);

// Asserts that types agree, and that each value is defined where it is used.
void verify_loop(const Loop *loop);

void print_loop(FILE *out, const Loop *loop, const Checks *checks);

#endif
