// NumPy's .npy format, versions 1 to 3.
#ifndef EW_NPY_H
#define EW_NPY_H

#include "tensor.h"

typedef struct {
    Tensor tensor; // points into the file's bytes
    size_t size;   // of the tensor's data
    bool big_endian;
    bool cut_short;  // after a failure: more bytes might have cured it
    char fault[256]; // after a failure: what follows the file's name in a message
} Npy;

// Reads a whole file's bytes, and changes none.
bool parse_npy(char *data, size_t size, Npy *npy);

// Turns big-endian elements round, in place.
void swap_bytes(Npy *npy);

enum { NPY_HEADER_LIMIT = 1024 };

// Writes what comes before the data of a tensor in C order, and gives its size.
size_t format_npy_header(const Tensor *tensor, char header[NPY_HEADER_LIMIT]);

#endif
