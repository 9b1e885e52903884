// Links an object into this process with ORC. Each has a JIT of its own, so freeing it frees all.
#include "codegen/backend.h"

#include <llvm-c/LLJIT.h>

static void insist(Context *context, LLVMErrorRef error) {
    if (!error)
        return;
    char *message = LLVMGetErrorMessage(error), copy[256];
    snprintf(copy, sizeof copy, "%s", message);
    LLVMDisposeErrorMessage(message);
    fail(context, EW_ERROR_MEMORY, NOWHERE, "cannot load the compiled code: %s", copy);
}

// The failed lookup reports it. ORC would print it too.
static void stay_silent(void *unused, LLVMErrorRef error) {
    (void)unused;
    LLVMConsumeError(error);
}

void load_jit(Backend *b, Jit **jit) {
    size_t size = 0;
    render(b, AS_OBJECT, &size);
    insist(b->context, LLVMOrcCreateLLJIT(jit, NULL));
    LLVMOrcExecutionSessionSetErrorReporter(LLVMOrcLLJITGetExecutionSession(*jit), stay_silent,
                                            NULL);
    LLVMMemoryBufferRef object = b->rendered;
    b->rendered = NULL; // ORC takes it.
    insist(b->context, LLVMOrcLLJITAddObjectFile(*jit, LLVMOrcLLJITGetMainJITDylib(*jit), object));
}

void *find_symbol(Context *context, Jit *jit, const char *symbol) {
    LLVMOrcExecutorAddress address = 0;
    insist(context, LLVMOrcLLJITLookup(jit, &address, symbol));
    return (void *)(uintptr_t)address; // NOLINT(performance-no-int-to-ptr)
}

void unload_jit(Jit *jit) {
    if (jit)
        LLVMConsumeError(LLVMOrcDisposeLLJIT(jit));
}
