// Opens an LLVM module, and renders it as text or an object file.
#include "codegen/backend.h"

#include <assert.h>
#include <llvm-c/Analysis.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

static void start_llvm(void) {
#define START(name)                                                                                \
    LLVMInitialize##name##TargetInfo();                                                            \
    LLVMInitialize##name##Target();                                                                \
    LLVMInitialize##name##TargetMC();                                                              \
    LLVMInitialize##name##AsmPrinter();                                                            \
    LLVMInitialize##name##AsmParser()
    START(X86);
    START(AArch64);
}

_Noreturn static void fail_in_llvm(Backend *b, char *message) {
    b->text = message;
    fail(b->context, EW_ERROR_CPU, NOWHERE, "LLVM cannot generate this code: %s", message);
}

void open_backend(Context *context, Targets targets, Purpose purpose, Backend **backend) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, start_llvm);
    Backend *b = *backend = calloc(1, sizeof *b);
    if (!b)
        fail_for_memory(context);
    *b = (Backend){context, targets, purpose, .llvm = LLVMContextCreate()};
    b->module = LLVMModuleCreateWithNameInContext("ew", b->llvm);
    b->builder = LLVMCreateBuilderInContext(b->llvm);
    b->i1 = LLVMInt1TypeInContext(b->llvm);
    b->i8 = LLVMInt8TypeInContext(b->llvm);
    b->i32 = LLVMInt32TypeInContext(b->llvm);
    b->i64 = LLVMInt64TypeInContext(b->llvm);
    b->pointer = LLVMPointerTypeInContext(b->llvm, 0);
    b->loop_type =
        LLVMFunctionType(b->i32, TYPES(b->i64, b->pointer, b->pointer, b->i32, b->pointer), false);

    const char *triple = targets.items[0]->triple;
    LLVMTargetRef architecture = NULL;
    char *message = NULL;
    if (LLVMGetTargetFromTriple(triple, &architecture, &message))
        fail_in_llvm(b, message);
    b->machine = LLVMCreateTargetMachine(architecture, triple, "", "", LLVMCodeGenLevelDefault,
                                         LLVMRelocPIC, LLVMCodeModelSmall);
    LLVMSetTarget(b->module, triple);
    LLVMTargetDataRef layout = LLVMCreateTargetDataLayout(b->machine);
    LLVMSetModuleDataLayout(b->module, layout);
    LLVMDisposeTargetData(layout);
}

void close_backend(Backend *b) {
    if (!b)
        return;
    LLVMDisposeMessage(b->text);
    LLVMDisposeMemoryBuffer(b->rendered);
    LLVMDisposeTargetMachine(b->machine);
    LLVMDisposeBuilder(b->builder);
    LLVMContextDispose(b->llvm); // and its module
    free(b);
}

// No LLVM pass runs first: the loop IR has already shared, folded and hoisted what it can.
const char *render(Backend *b, Rendering rendering, size_t *size) {
    assert(!LLVMVerifyModule(b->module, LLVMPrintMessageAction, NULL));
    if (rendering == AS_LLVM) {
        b->text = LLVMPrintModuleToString(b->module);
        *size = strlen(b->text);
        return b->text;
    }
    char *message = NULL;
    LLVMCodeGenFileType type = rendering == AS_OBJECT ? LLVMObjectFile : LLVMAssemblyFile;
    if (LLVMTargetMachineEmitToMemoryBuffer(b->machine, b->module, type, &message, &b->rendered))
        fail_in_llvm(b, message);
    *size = LLVMGetBufferSize(b->rendered);
    return LLVMGetBufferStart(b->rendered);
}
