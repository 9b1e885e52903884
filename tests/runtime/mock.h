// A kernel written by hand, so that the runtime can be tested without the compiler.
#ifndef EW_TESTS_MOCK_H
#define EW_TESTS_MOCK_H

#include "abi.h"

#include <stdatomic.h>

// Its arguments are some inputs, one param, then some outputs. It treats them all as raw bits.
enum { MOCK_ARGUMENTS = 80, MOCK_POISON = 0xff, MOCK_BAD_PARAM = 0xbad };

typedef struct {
    ew_kernel kernel;
    ew_argument arguments[MOCK_ARGUMENTS];
    int inputs, outputs;
    _Atomic int64_t scrambled;  // how many elements have been through the costly part
    _Atomic int64_t wrong_mode; // how many runs found the thread in a mode other than the default
    void (*on_run)(void *const *operands, int stream); // if set, called by each run with elements
} Mock;

extern Mock mock;

// Sets up `mock` with every argument of one type. The param is a u64 that defaults to 0. If
// kernel.fails_per_element is then set, it fails where the first input's low byte is MOCK_POISON.
ew_kernel *make_mock(int inputs, int outputs, ew_dtype dtype);

// Cuts a mock of two or more inputs and no checks on elements into three stages.
const ew_staging *mock_staging(const ew_kernel *kernel);

// The bits of one output for the given inputs, before they are cut to its size.
uint64_t mock_result(const uint64_t *inputs, uint64_t param, int output);

// Flushes subnormals and rounds upward on this thread, or returns to the default.
void set_odd_fp_mode(bool odd);
bool in_default_fp_mode(void);

#endif
