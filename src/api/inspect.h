// Shows a kernel's typed tree to tools inside the project.
#ifndef EW_INSPECT_H
#define EW_INSPECT_H

#include "parser/tree.h"
#include <ew/ew.h>

// Checks the kernel that ew_compile would compile, and calls `visit` on it, on another thread with
// a stack deep enough to walk any tree. The tree is freed when `visit` returns.
ew_status inspect_kernel(const ew_module *module, const char *name,
                         const ew_compile_options *options,
                         void (*visit)(const Entry *entry, void *closure), void *closure,
                         ew_error *error);

#endif
