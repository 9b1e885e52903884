// Seeded test programs: every operation and cast at every type, then random expressions.
#ifndef PROGRAMS_H
#define PROGRAMS_H

#include "reference.h"

#include <stdio.h>

enum { MOST_ARGUMENTS = 48, MOST_OUTPUTS = 64 };

typedef struct {
    int number;
    uint64_t seed;
    Expr nodes[1024];
    const Expr *arguments[MOST_ARGUMENTS], *outputs[MOST_OUTPUTS];
    int node_count, argument_count, output_count;
} Program;

// Programs below this number are the systematic ones.
int systematic_count(void);

void make_program(Program *program, int number);

// The kernel is named k and the program's number. Its file must start with the prelude.
#define PRELUDE "fn same<T: any>(x: T) -> T { return x }\n"
void write_program(FILE *out, const Program *program);

uint64_t next_random(uint64_t *seed);

// Tame values are small, so that whole tiles pass every check. Others crowd the type's edges.
Number random_number(uint64_t *seed, ew_dtype type, bool tame);

// Compares the kernel with the reference bit for bit, and prints the first difference.
bool agrees_with_reference(const Program *program, const ew_kernel *kernel);

#endif
