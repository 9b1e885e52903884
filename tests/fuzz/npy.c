// libFuzzer harness for the .npy reader: a refusal has a cause, and an accepted tensor lies inside
// the file and survives being written back.
#include "npy.h"

#include <stdlib.h>
#include <string.h>

static void insist(bool condition) {
    if (!condition)
        abort();
}

static void write_back(const Npy *npy) {
    char *file = calloc(NPY_HEADER_LIMIT + npy->size, 1);
    insist(file);
    Npy again;
    insist(parse_npy(file, format_npy_header(&npy->tensor, file) + npy->size, &again));
    insist(again.tensor.dtype == npy->tensor.dtype && again.tensor.rank == npy->tensor.rank);
    insist(memcmp(again.tensor.shape, npy->tensor.shape, sizeof again.tensor.shape) == 0);
    free(file);
}

static void try_file(char *file, size_t size) {
    Npy npy;
    if (!parse_npy(file, size, &npy)) {
        insist(npy.fault[0]);
        return;
    }
    if (npy.size > 0) {
        const char *last = npy.tensor.data;
        for (int axis = 0; axis < npy.tensor.rank; axis++)
            last += (npy.tensor.shape[axis] - 1) * npy.tensor.strides[axis];
        insist(last + ew_dtype_size(npy.tensor.dtype) == file + size);
    }
    swap_bytes(&npy);
    write_back(&npy);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    char *file = malloc(size + !size);
    insist(file);
    memcpy(file, data, size);
    try_file(file, size);
    // Again with the header's length put right, so that mutations may grow and shrink it.
    const char *newline = size > 10 ? memchr(file + 10, '\n', size - 10) : NULL;
    if (newline) {
        memcpy(file + 8, &(uint16_t){newline - file - 9}, 2);
        try_file(file, size);
    }
    free(file);
    return 0;
}
