// Turns loops into machine code, as an object file or inside this process.
#ifndef EW_CODEGEN_H
#define EW_CODEGEN_H

#include "codegen/target.h"

// A kernel lowered for one target.
typedef struct {
    const Target *target;
    Loop loop;
    Staging staging;
    Loop *stage_loops;
} Variant;

typedef struct {
    const char *symbol;
    const ew_signature *signature;
    Checks checks;
    Variant variants[2]; // one for each of the backend's targets
} Unit;

typedef enum {
    FOR_JIT,     // this CPU is known to run it, and stages are left for later
    FOR_SHIPPING // it tests the CPU, and holds the stages
} Purpose;

// One LLVM module. It lives outside any arena, so whoever holds the pointer closes it, also after
// a failure. close_backend takes NULL.
typedef struct Backend Backend;
void open_backend(Context *context, Targets targets, Purpose purpose, Backend **backend);
void close_backend(Backend *backend);

// Exports the flat call and the descriptor.
void emit_kernel(Backend *backend, const Unit *unit);

// Exports an ew_staging.
void emit_staging(Backend *backend, const char *symbol, const Variant *variant);

typedef enum { AS_LLVM, AS_ASSEMBLY, AS_OBJECT } Rendering;

// The bytes belong to the backend, which renders only once.
const char *render(Backend *backend, Rendering rendering, size_t *size);

// Code loaded into this process. As with a backend, the holder unloads it; NULL is fine.
typedef struct LLVMOrcOpaqueLLJIT Jit;
void load_jit(Backend *backend, Jit **jit);
void *find_symbol(Context *context, Jit *jit, const char *symbol);
void unload_jit(Jit *jit);

#endif
