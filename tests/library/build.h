// One kernel compiled for every target that can run here: in this process, or under qemu-user.
#ifndef EW_TEST_BUILD_H
#define EW_TEST_BUILD_H

#include "accuracy/truth.h"
#include <ew/ew.h>

enum { MAX_TARGETS = 3, BATCH = 4096 };

typedef struct {
    const char *target;
    ew_kernel *kernel; // NULL where it is emulated
    int emulated;      // which of the emulator's kernels it is
} Build;

// The inputs of one call of a kernel that has them all in one type, then perhaps a param.
typedef struct {
    Type type, result;
    int input_count, length;
    bool has_param;
    double param; // one of ew_param_dtype(type)'s values
    _Alignas(64) char inputs[MAX_ARITY][BATCH * sizeof(double)];
} Batch;

// Prints the message and ends the program.
_Noreturn void give_up(const char *what, const char *why);

// Returns how many it made. `only` is NULL, or text that holds the names of the targets wanted.
int open_builds(Build builds[MAX_TARGETS], const ew_module *module, const char *name, Type type,
                const char *only);
void close_builds(Build *builds, int count);

void run_build(const Build *build, const Batch *batch, void *results);

#endif
