// Turns one kernel of a module into a typed tree.
#ifndef EW_CHECKER_H
#define EW_CHECKER_H

#include "parser/tree.h"

struct ew_module;
struct ew_operand;

// What library code may ask about the target.
typedef struct {
    bool wide_tables, float_tools;
} Traits;

// The fields mean what those of ew_compile_options do.
typedef struct {
    const struct ew_module *module; // NULL for the library
    const char *name;               // NULL for the module's only kernel
    const char *types;
    const struct ew_operand *operands;
    int operand_count;
    bool promote;
    Traits traits;
} Request;

// The entry lives in the context's arena, and may point into the module. Its size and depth after
// inlining are within the limits.
const Entry *check_entry(Context *context, const Request *request);

// Fails for an operand that the C API does not allow.
void check_operand(Context *context, const struct ew_operand *operand);

#endif
