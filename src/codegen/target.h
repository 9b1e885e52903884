// The instruction sets that ew generates code for.
#ifndef EW_TARGET_H
#define EW_TARGET_H

#include "lower/loop.h"
#include "parser/checker.h"

// x86 levels are in rising order, from 1.
typedef enum { AVX2 = 1, AVX512, NEON } Isa;

typedef struct {
    const char *name, *triple, *cpu;
    Isa isa;
    Machine machine;
    Traits traits;
} Target;

// All of one architecture, the highest level last.
typedef struct {
    const Target *items[2];
    int count;
} Targets;

// NULL stands for EW_TARGET, else "native".
const Target *target_named(Context *context, const char *name);

// Takes names parted by commas. NULL stands for every level of this machine's architecture.
Targets targets_named(Context *context, const char *names);

// Fails unless this CPU can run the target's code.
void require_runnable(Context *context, const Target *target);

#endif
