// Copies a box of elements from one layout to another.
#ifndef EW_COPY_H
#define EW_COPY_H

#include <stdint.h>

// Strides are in bytes, innermost first, and the two sides do not overlap. On x86 this needs AVX2,
// as every kernel does: call it only after a loop has accepted the CPU.
void ew_rt_copy(char *to, const int64_t *to_stride, const char *from, const int64_t *from_stride,
                const int64_t *shape, int rank, int size);

#endif
