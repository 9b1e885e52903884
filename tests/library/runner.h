// What the tests send to the program that runs kernels under the emulator.
#ifndef EW_TEST_RUNNER_H
#define EW_TEST_RUNNER_H

#include <stdint.h>

enum { MAX_OPERANDS = 4 };

// With no operands it loads a kernel, and the answer is an int. Otherwise the bytes of each operand
// but the last follow, and the answer is the last.
typedef struct {
    int32_t kernel, operand_count;
    int64_t length, sizes[MAX_OPERANDS];
    char library[1024], symbol[64];
} Order;

#endif
