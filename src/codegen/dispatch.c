// Emits the run-time choice between x86 levels.
#include "codegen/backend.h"

#include <string.h>

enum { EAX, EBX, ECX, EDX };

static Value assembly(Backend *b, const char *text, const char *constraints, int result_count,
                      Value *arguments, int count) {
    LLVMTypeRef words[] = {b->i32, b->i32, b->i32, b->i32};
    LLVMTypeRef type = LLVMFunctionType(
        LLVMStructTypeInContext(b->llvm, words, result_count, false), words, count, false);
    Value code = LLVMGetInlineAsm(type, text, strlen(text), constraints, strlen(constraints), true,
                                  false, LLVMInlineAsmDialectATT, false);
    return BUILD(b, Call2, type, code, arguments, count);
}

static Value cpuid(Backend *b, uint32_t leaf, int which) {
    Value all = assembly(b, "cpuid", "={ax},={bx},={cx},={dx},{ax},{cx}", 4,
                         VALUES(i32(b, leaf), i32(b, 0)));
    return BUILD(b, ExtractValue, all, which);
}

static Value has_all(Backend *b, Value word, uint32_t bits) {
    return BUILD(b, ICmp, LLVMIntEQ, BUILD(b, And, word, i32(b, bits)), i32(b, bits));
}

static void return_unless(Backend *b, Value condition, Value result) {
    Label no = new_label(b, "no"), yes = new_label(b, "yes");
    LLVMBuildCondBr(b->builder, condition, yes, no);
    move_to(b, no);
    LLVMBuildRet(b->builder, result);
    move_to(b, yes);
}

// Gives the highest Isa that the CPU has and the system saves the registers of, or -1.
static Value emit_cpu_test(Backend *b) {
    const uint32_t sse4 = 1 | 1 << 9 | 1 << 19 | 1 << 20, fma = 1 << 12, movbe = 1 << 22,
                   popcnt = 1 << 23, osxsave = 1 << 27, avx = 1 << 28, f16c = 1 << 29,
                   lzcnt = 1 << 5, avx2 = 1 << 5, bmi = 1 << 3 | 1 << 8,
                   avx512 = 1 << 16 | 1 << 17 | 1 << 28 | 1 << 30 | 1U << 31, saves_ymm = 0x06,
                   saves_zmm = 0xe6;
    Value function =
        begin_function(b, "ew.test_cpu", LLVMFunctionType(b->i32, NO_TYPES, false), false, NULL);
    Value none = i32(b, -1);
    return_unless(b, BUILD(b, ICmp, LLVMIntUGE, cpuid(b, 0, EAX), i32(b, 7)), none);
    return_unless(
        b, has_all(b, cpuid(b, 1, ECX), sse4 | fma | movbe | popcnt | osxsave | avx | f16c), none);
    return_unless(b, has_all(b, cpuid(b, 0x80000001, ECX), lzcnt), none);
    Value saved = BUILD(b, ExtractValue,
                        assembly(b, "xgetbv", "={ax},={dx},{cx}", 2, VALUES(i32(b, 0))), EAX);
    Value extended = cpuid(b, 7, EBX);
    return_unless(b, has_all(b, saved, saves_ymm), none);
    return_unless(b, has_all(b, extended, avx2 | bmi), none);
    return_unless(b, has_all(b, saved, saves_zmm), i32(b, AVX2));
    return_unless(b, has_all(b, extended, avx512), i32(b, AVX2));
    LLVMBuildRet(b->builder, i32(b, AVX512));
    return function;
}

// Asks once, since cpuid takes microseconds in a virtual machine. Racing threads store one answer.
static Value known_level(Backend *b) {
    Value cache = LLVMGetNamedGlobal(b->module, "ew.cpu");
    if (!cache) {
        cache = LLVMAddGlobal(b->module, b->i32, "ew.cpu");
        LLVMSetInitializer(cache, i32(b, 0));
        LLVMSetLinkage(cache, LLVMInternalLinkage);
    }
    Value cached = load_from(b, b->i32, cache, 4);
    LLVMSetOrdering(cached, LLVMAtomicOrderingMonotonic);
    Label before = here(b), ask = new_label(b, "ask"), known = new_label(b, "known");
    branch_seldom(b, BUILD(b, IsNull, cached), ask, known);
    move_to(b, ask);
    Value answer = call_function(b, b->cpu_test, NULL, 0);
    LLVMSetOrdering(store_to(b, answer, cache, 4), LLVMAtomicOrderingMonotonic);
    LLVMBuildBr(b->builder, known);
    move_to(b, known);
    Value level = new_phi(b, cached, before);
    add_incoming(level, answer, ask);
    return level;
}

Value emit_dispatcher(Backend *b, const char *name, const Value *choices, Value otherwise) {
    if (b->purpose == FOR_JIT || b->targets.items[0]->isa == NEON)
        return choices[0];
    if (!b->cpu_test)
        b->cpu_test = emit_cpu_test(b);
    Value function = begin_function(b, name, LLVMGlobalGetValueType(choices[0]), false, NULL);
    Value level = known_level(b), arguments[5];
    LLVMGetParams(function, arguments);
    for (int i = b->targets.count - 1; i >= 0; i--) {
        Label runs = new_label(b, b->targets.items[i]->name), lower = new_label(b, "lower");
        branch_seldom(b, BUILD(b, ICmp, LLVMIntSLT, level, i32(b, b->targets.items[i]->isa)), lower,
                      runs);
        move_to(b, runs);
        Value result = call_function(b, choices[i], arguments, (int)LLVMCountParams(function));
        LLVMSetTailCall(result, true);
        LLVMBuildRet(b->builder, result);
        move_to(b, lower);
    }
    LLVMBuildRet(b->builder, otherwise);
    return function;
}
