// Writes the C header that goes with a built object.
#ifndef EW_HEADER_H
#define EW_HEADER_H

#include <ew/runtime.h>
#include <stdio.h>

// A kernel's descriptor is named by its flat call's symbol and this.
#define DESCRIPTOR_SUFFIX "_kernel"

typedef struct {
    const char *symbol; // of the flat call
    const ew_signature *signature;
} Export;

// Why `symbol` cannot name a function in both C and C++, or NULL if it can.
const char *symbol_fault(const char *symbol);

// Allocates nothing. The caller tests `out` for a failed write.
void write_header(FILE *out, const Export *exports, int count);

#endif
