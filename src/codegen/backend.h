// The LLVM state that all of codegen shares, and short forms of the calls that it makes most.
#ifndef EW_BACKEND_H
#define EW_BACKEND_H

#include "codegen/codegen.h"

#include <llvm-c/Core.h>
#include <llvm-c/TargetMachine.h>

typedef LLVMValueRef Value;
typedef LLVMBasicBlockRef Label;

struct Backend {
    Context *context;
    Targets targets;
    Purpose purpose;
    LLVMContextRef llvm;
    LLVMModuleRef module;
    LLVMBuilderRef builder;
    LLVMTargetMachineRef machine;
    LLVMMemoryBufferRef rendered;
    char *text;
    LLVMTypeRef i1, i8, i32, i64, pointer, loop_type;
    Value function;       // the one being written
    const Target *target; // its target, or NULL where it must run on any CPU
    Value cpu_test;
};

// A list and its length, as LLVM's calls take them.
#define LIST(type, ...) (type[]){__VA_ARGS__}, sizeof((type[]){__VA_ARGS__}) / sizeof(type)
#define VALUES(...) LIST(Value, __VA_ARGS__)
#define TYPES(...) LIST(LLVMTypeRef, __VA_ARGS__)
#define NO_TYPES NULL, 0

// BUILD(b, Add, x, y) is an unnamed LLVMBuildAdd.
#define BUILD(b, what, ...) LLVMBuild##what((b)->builder, __VA_ARGS__, "")

static inline Value i32(Backend *b, int64_t value) {
    return LLVMConstInt(b->i32, (uint32_t)value, false);
}

static inline Value i64(Backend *b, int64_t value) {
    return LLVMConstInt(b->i64, value, false);
}

static inline int lanes_of(Value vector) {
    return (int)LLVMGetVectorSize(LLVMTypeOf(vector));
}

static inline void move_to(Backend *b, Label label) {
    LLVMPositionBuilderAtEnd(b->builder, label);
}

static inline Label here(Backend *b) {
    return LLVMGetInsertBlock(b->builder);
}

static inline Label new_label(Backend *b, const char *name) {
    return LLVMAppendBasicBlockInContext(b->llvm, b->function, name);
}

// Starts a function, at its first block.
Value begin_function(Backend *b, const char *name, LLVMTypeRef type, bool exported,
                     const Target *target);
Value call_function(Backend *b, Value function, Value *arguments, int count);

// `types` are those that the intrinsic is overloaded on.
Value intrinsic(Backend *b, const char *name, LLVMTypeRef *types, int type_count);
Value call_intrinsic(Backend *b, const char *name, LLVMTypeRef *types, int type_count,
                     Value *arguments, int count);

// A masked load, store or gather. Leave out the alignment, which older LLVM takes at that position.
Value call_masked(Backend *b, const char *name, LLVMTypeRef data, LLVMTypeRef address,
                  Value *arguments, int count, int alignment_at);

// A bool is an i1.
LLVMTypeRef scalar_type(Backend *b, Type type);
LLVMTypeRef vector_type(Backend *b, Type type, int lanes);
Value scalar_constant(Backend *b, Type type, uint64_t bits);
Value splat(Backend *b, Value scalar, int lanes);
Value splat_bits(Backend *b, Type type, uint64_t bits, int lanes);
Value private_constant(Backend *b, Value value);

// Lanes first, first + step, ... of x and then y, which may be NULL. Those past the end are unset.
Value pick_lanes(Backend *b, Value x, Value y, int first, int step, int count);
Value join_vectors(Backend *b, const Value *vectors, int count); // a power of two
Value any_lane(Backend *b, Value mask);

Value stack_slot(Backend *b, LLVMTypeRef type, int alignment);
Value load_from(Backend *b, LLVMTypeRef type, Value address, int alignment);
Value store_to(Backend *b, Value value, Value address, int alignment);
Value offset_by(Backend *b, Value address, Value bytes);

// Branches to `seldom` or `usually`, and lays the code out for the second.
void branch_seldom(Backend *b, Value condition, Label seldom, Label usually);
Value new_phi(Backend *b, Value first, Label from);
void add_incoming(Value phi, Value value, Label from);

// The vector that `node` gives for these operands, on the current function's target.
Value emit_operation(Backend *b, Node *node, const Value *operands);
Value emit_from_bf16(Backend *b, Value x);
// With `alternating`, the result takes its lanes from the two halves of `x` in turn.
Value emit_to_bf16(Backend *b, Value x, bool tame_nan, bool alternating);
Value emit_lookup(Backend *b, Node *node, Value index);

// The lesser or greater float, but `y` on a tie and for any NaN: one instruction on x86.
Value prefer_second(Backend *b, bool least, Value x, Value y);

// Applies `emit` to whole registers, whatever the vectors' length. Results are as long.
typedef Value PerRegister(Backend *b, Node *node, const Value *operands);
Value per_register(Backend *b, Node *node, const Value *operands, PerRegister *emit);

// An ew_loop.
Value emit_loop(Backend *b, const char *name, const Loop *loop, const Target *target);

// A function that passes its arguments to the best of `choices`, one for each target, that the CPU
// can run. If it can run none, the function returns `otherwise`.
Value emit_dispatcher(Backend *b, const char *name, const Value *choices, Value otherwise);

void emit_flat_call(Backend *b, const Unit *unit, Value loop);

// The target for code outside the loops.
static inline const Target *glue_target(const Backend *b) {
    return b->purpose == FOR_JIT ? b->targets.items[0] : NULL;
}

#endif
