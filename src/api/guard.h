// The only ways into LLVM, which keep it apart from the host's fork and exit.
#ifndef EW_GUARD_H
#define EW_GUARD_H

#include "codegen/codegen.h"

// As run_guarded, for work that may open `*backend`, which is closed afterwards.
ew_status run_with_backend(Work *work, void *closure, Backend **backend, Arena *keep,
                           ew_error *error);

// Takes NULL.
void free_jit(Jit *jit);

#endif
