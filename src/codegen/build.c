// Builds the small pieces of LLVM IR that the rest of codegen is written in.
#include "codegen/backend.h"

#include <assert.h>
#include <string.h>

static void set_attribute(Backend *b, const char *key, const char *value) {
    LLVMAddAttributeAtIndex(
        b->function, LLVMAttributeFunctionIndex,
        LLVMCreateStringAttribute(b->llvm, key, strlen(key), value, strlen(value)));
}

Value begin_function(Backend *b, const char *name, LLVMTypeRef type, bool exported,
                     const Target *target) {
    b->function = LLVMAddFunction(b->module, name, type);
    b->target = target;
    if (!exported)
        LLVMSetLinkage(b->function, LLVMInternalLinkage);
    unsigned nounwind = LLVMGetEnumAttributeKindForName("nounwind", strlen("nounwind"));
    LLVMAddAttributeAtIndex(b->function, LLVMAttributeFunctionIndex,
                            LLVMCreateEnumAttribute(b->llvm, nounwind, 0));
    if (target)
        set_attribute(b, "target-cpu", target->cpu);
    // Only with a frame pointer does LLVM align spills. One across a page made a loop 3x slower.
    if (target && !exported)
        set_attribute(b, "frame-pointer", "all");
    set_attribute(b, "probe-stack", "inline-asm"); // A large frame must not step over a guard page.
    if (target && target->isa == AVX512)
        set_attribute(b, "prefer-vector-width", "512");
    move_to(b, new_label(b, "start"));
    return b->function;
}

Value call_function(Backend *b, Value function, Value *arguments, int count) {
    return BUILD(b, Call2, LLVMGlobalGetValueType(function), function, arguments, count);
}

Value intrinsic(Backend *b, const char *name, LLVMTypeRef *types, int type_count) {
    unsigned id = LLVMLookupIntrinsicID(name, strlen(name));
    assert(id);
    return LLVMGetIntrinsicDeclaration(b->module, id, types, type_count);
}

Value call_intrinsic(Backend *b, const char *name, LLVMTypeRef *types, int type_count,
                     Value *arguments, int count) {
    return call_function(b, intrinsic(b, name, types, type_count), arguments, count);
}

Value call_masked(Backend *b, const char *name, LLVMTypeRef data, LLVMTypeRef address,
                  Value *arguments, int count, int alignment_at) {
    Value function = intrinsic(b, name, TYPES(data, address)), all[4];
    int taken = (int)LLVMCountParams(function);
    for (int i = 0, next = 0; i < taken; i++)
        all[i] = taken > count && i == alignment_at ? i32(b, 1) : arguments[next++];
    return call_function(b, function, all, taken);
}

LLVMTypeRef scalar_type(Backend *b, Type type) {
    return type == EW_F32    ? LLVMFloatTypeInContext(b->llvm)
           : type == EW_F64  ? LLVMDoubleTypeInContext(b->llvm)
           : type == EW_BOOL ? b->i1
                             : LLVMIntTypeInContext(b->llvm, bits_of(type));
}

LLVMTypeRef vector_type(Backend *b, Type type, int lanes) {
    return LLVMVectorType(scalar_type(b, type), lanes);
}

Value scalar_constant(Backend *b, Type type, uint64_t bits) {
    int width = type == EW_BOOL ? 1 : bits_of(type);
    Value whole = LLVMConstInt(LLVMIntTypeInContext(b->llvm, width),
                               bits & UINT64_MAX >> (64 - width), false);
    return LLVMConstBitCast(whole, scalar_type(b, type));
}

Value splat(Backend *b, Value scalar, int lanes) {
    Value one = BUILD(b, InsertElement, LLVMGetPoison(LLVMVectorType(LLVMTypeOf(scalar), 1)),
                      scalar, i32(b, 0));
    return pick_lanes(b, one, NULL, 0, 0, lanes);
}

Value splat_bits(Backend *b, Type type, uint64_t bits, int lanes) {
    Value all[256], one = scalar_constant(b, type, bits);
    for (int i = 0; i < lanes; i++)
        all[i] = one;
    return LLVMConstVector(all, lanes);
}

Value private_constant(Backend *b, Value value) {
    Value global = LLVMAddGlobal(b->module, LLVMTypeOf(value), "");
    LLVMSetInitializer(global, value);
    LLVMSetGlobalConstant(global, true);
    LLVMSetLinkage(global, LLVMPrivateLinkage);
    LLVMSetUnnamedAddress(global, LLVMGlobalUnnamedAddr);
    return global;
}

Value pick_lanes(Backend *b, Value x, Value y, int first, int step, int count) {
    Value order[256];
    int end = y ? 2 * lanes_of(x) : lanes_of(x);
    if (!y && count == end && first == 0 && step == 1)
        return x;
    for (int i = 0; i < count; i++)
        order[i] = first + i * step < end ? i32(b, first + i * step) : LLVMGetPoison(b->i32);
    return BUILD(b, ShuffleVector, x, y ? y : LLVMGetPoison(LLVMTypeOf(x)),
                 LLVMConstVector(order, count));
}

Value join_vectors(Backend *b, const Value *vectors, int count) {
    if (count == 1)
        return vectors[0];
    Value low = join_vectors(b, vectors, count / 2);
    Value high = join_vectors(b, vectors + count / 2, count / 2);
    return pick_lanes(b, low, high, 0, 1, 2 * lanes_of(low));
}

Value any_lane(Backend *b, Value mask) {
    return call_intrinsic(b, "llvm.vector.reduce.or", TYPES(LLVMTypeOf(mask)), VALUES(mask));
}

Value stack_slot(Backend *b, LLVMTypeRef type, int alignment) {
    Label current = here(b), start = LLVMGetFirstBasicBlock(b->function);
    LLVMPositionBuilder(b->builder, start, LLVMGetFirstInstruction(start));
    Value slot = BUILD(b, Alloca, type);
    LLVMSetAlignment(slot, alignment);
    move_to(b, current);
    return slot;
}

Value load_from(Backend *b, LLVMTypeRef type, Value address, int alignment) {
    Value load = BUILD(b, Load2, type, address);
    LLVMSetAlignment(load, alignment);
    return load;
}

Value store_to(Backend *b, Value value, Value address, int alignment) {
    Value store = LLVMBuildStore(b->builder, value, address);
    LLVMSetAlignment(store, alignment);
    return store;
}

Value offset_by(Backend *b, Value address, Value bytes) {
    return BUILD(b, GEP2, b->i8, address, VALUES(bytes));
}

void branch_seldom(Backend *b, Value condition, Label seldom, Label usually) {
    const char name[] = "branch_weights";
    LLVMMetadataRef weights = LLVMMDNodeInContext2(
        b->llvm, LIST(LLVMMetadataRef, LLVMMDStringInContext2(b->llvm, name, sizeof name - 1),
                      LLVMValueAsMetadata(i32(b, 1)), LLVMValueAsMetadata(i32(b, 2000))));
    LLVMSetMetadata(LLVMBuildCondBr(b->builder, condition, seldom, usually),
                    LLVMGetMDKindIDInContext(b->llvm, "prof", 4),
                    LLVMMetadataAsValue(b->llvm, weights));
}

void add_incoming(Value phi, Value value, Label from) {
    LLVMAddIncoming(phi, &value, &from, 1);
}

Value new_phi(Backend *b, Value first, Label from) {
    Value phi = BUILD(b, Phi, LLVMTypeOf(first));
    add_incoming(phi, first, from);
    return phi;
}
