// Holds a kernel's results, on each target, against a true function and what the library promises.
#ifndef EW_TEST_TRIAL_H
#define EW_TEST_TRIAL_H

#include "build.h"
#include <stdio.h>

typedef enum {
    FAULT_BOUND,
    FAULT_NOT_FINITE,
    FAULT_RANGE,
    FAULT_SPECIAL,
    FAULT_ZERO_SIGN,
    FAULT_COUNT
} Fault;

typedef struct {
    int64_t count;
    double x[MAX_ARITY], got, error; // of the worst
    long double want;
} Finding;

typedef struct {
    Finding worst, faults[FAULT_COUNT];
} Tally;

typedef struct {
    const Truth *truth;
    Type type;
    double bound, lowest, highest;
    int build_count;
    Build builds[MAX_TARGETS];
    Tally tallies[MAX_TARGETS];
    int64_t tried, faults;
    uint64_t checksum; // of the results of every batch judged
    Batch batch;
} Trial;

static inline void mix(uint64_t *sum, uint64_t value) {
    *sum = (*sum ^ value) * 0x9e3779b97f4a7c15;
    *sum ^= *sum >> 32;
}

// The kernel has the truth's name, in `module` or else the library. `only` is as in open_builds.
Trial *open_trial(const Truth *truth, const ew_module *module, Type type, const char *only);
void close_trial(Trial *trial);

// Adds an element's inputs, as bits, to the batch, which is judged when it is full.
void try_bits(Trial *trial, const uint64_t *inputs);
void judge_batch(Trial *trial);

// Judges one result of one build. `x` ends with the param, if there is one.
void judge(Trial *trial, int build, const double *x, double got);

// Every combination of special values, then `count` samples, shared among the params to try.
// A half type's function of one input gets every value instead.
void try_samples(Trial *trial, int64_t count);

// Each `stride`th block of the f32 inputs of a function of one input, at the param's default.
void try_every_f32(Trial *trial, int stride);

// Changes with the kernel's definition, its helpers' included, and with any result seen so far.
uint64_t fingerprint(const Trial *trial, const ew_module *module);

// One line for each target's worst error, and one for each kind of fault.
void print_trial(FILE *out, const Trial *trial);

#endif
