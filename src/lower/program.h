// A kernel with every call inlined: its operands, their values, and the ways that it can fail.
#ifndef EW_PROGRAM_H
#define EW_PROGRAM_H

#include "abi.h"
#include "lower/graph.h"

// Where an input or param arrives, or what an output receives, in the type that memory holds.
typedef struct {
    const char *name;
    ew_role role;
    Node *node;
} Operand;

typedef struct {
    Node *happens;
    Node *may_happen; // cheaper, and true at least where `happens` is
    int fault;
} Failure;

typedef enum { AT_ENTRY, IN_PREAMBLE, PER_ELEMENT, TIMING_COUNT } Timing;

// A fault is a u32: the check's number, and the status below it.
enum { FAULT_STATUS_BITS = 4 };

// All failures of one timing, so that the first element to fail is the one reported.
typedef struct {
    Node *failed, *fault;
} Verdict;

typedef struct {
    Graph *graph;
    Operand *operands; // outputs come last
    Failure *failures; // in the order of evaluation
    int operand_count, failure_count;
    Verdict verdicts[TIMING_COUNT];
} Program;

// A kernel's lowerings for several targets share one list, since they share one descriptor.
typedef struct {
    ew_check *items;
    int count;
} Checks;

// The program keeps no pointer into the module but its operands' names.
Program inline_entry(Context *context, const Entry *entry, Checks *checks);

void keep_halves_narrow(Program *program);

// A program's `operands` are numbered as ew_stage's are.
typedef struct {
    Program program;
    uint16_t *operands;
} Stage;

typedef struct {
    Stage *stages;
    Type *temporaries;
    int stage_count, temporary_count;
} Staging;

// Moves costly work that depends on only some inputs into stages. Gives none if there is none.
Staging cut_into_stages(const Program *program);

#endif
