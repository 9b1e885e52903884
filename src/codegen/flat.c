// Emits the flat call: it gathers its arguments and runs the loop in the default floating-point
// mode.
#include "codegen/backend.h"

enum { MXCSR_DEFAULT = 0x1f80, MXCSR_FLAGS = 0x3f };

static bool is_arm(const Backend *b) {
    return b->targets.items[0]->isa == NEON;
}

static Value read_mode(Backend *b, Value slot) {
    if (is_arm(b))
        return call_intrinsic(b, "llvm.aarch64.get.fpcr", NO_TYPES, NULL, 0);
    call_intrinsic(b, "llvm.x86.sse.stmxcsr", NO_TYPES, VALUES(slot));
    return load_from(b, b->i32, slot, 4);
}

static void write_mode(Backend *b, Value slot, Value mode) {
    if (!is_arm(b))
        store_to(b, mode, slot, 4);
    call_intrinsic(b, is_arm(b) ? "llvm.aarch64.set.fpcr" : "llvm.x86.sse.ldmxcsr", NO_TYPES,
                   VALUES(is_arm(b) ? mode : slot));
}

static LLVMTypeRef flat_type(Backend *b, const ew_signature *signature) {
    LLVMTypeRef *types = NEW(b->context, LLVMTypeRef, signature->argument_count + 1);
    types[0] = b->i64;
    for (int i = 0; i < signature->argument_count; i++) {
        const ew_argument *argument = &signature->arguments[i];
        Type type = argument->dtype == EW_BOOL ? EW_U8 : ew_param_dtype(argument->dtype);
        types[i + 1] = argument->role == EW_PARAM ? scalar_type(b, type) : b->pointer;
    }
    return LLVMFunctionType(b->i32, types, signature->argument_count + 1, false);
}

void emit_flat_call(Backend *b, const Unit *unit, Value loop) {
    const ew_signature *signature = unit->signature;
    Value function = begin_function(b, unit->symbol, flat_type(b, signature), true, glue_target(b));
    Value operands = stack_slot(b, LLVMArrayType2(b->pointer, signature->argument_count), 8);
    for (int i = 0; i < signature->argument_count; i++) {
        Value operand = LLVMGetParam(function, i + 1);
        if (signature->arguments[i].role == EW_PARAM) {
            Value slot = stack_slot(b, b->i64, 8);
            store_to(b, operand, slot, 8);
            operand = slot;
        }
        store_to(b, operand, offset_by(b, operands, i64(b, 8 * i)), 8);
    }
    Value fault = stack_slot(b, LLVMArrayType2(b->i8, sizeof(ew_fault)), 8);
    Value arguments[] = {LLVMGetParam(function, 0), operands, LLVMConstNull(b->pointer), i32(b, 0),
                         fault};

    bool uses_floats = false;
    for (int i = 0; i < b->targets.count; i++)
        uses_floats |= unit->variants[i].loop.uses_floats;
    if (!uses_floats) { // Reading the mode takes 5 ns on a Zen 5.
        LLVMBuildRet(b->builder, call_function(b, loop, arguments, 5));
        return;
    }
    Value slot = stack_slot(b, b->i32, 4), mode = read_mode(b, slot);
    Value usual = is_arm(b) ? i64(b, 0) : i32(b, MXCSR_DEFAULT);
    Value controls = is_arm(b) ? mode : BUILD(b, And, mode, i32(b, ~MXCSR_FLAGS));
    Label direct = new_label(b, "direct"), other = new_label(b, "other_mode");
    branch_seldom(b, BUILD(b, ICmp, LLVMIntNE, controls, usual), other, direct);
    move_to(b, direct);
    LLVMBuildRet(b->builder, call_function(b, loop, arguments, 5));
    move_to(b, other);
    write_mode(b, slot, usual);
    Value status = call_function(b, loop, arguments, 5);
    write_mode(b, slot, mode);
    LLVMBuildRet(b->builder, status);
}
