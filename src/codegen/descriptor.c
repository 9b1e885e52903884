// Emits a kernel: its loops, and the structures of abi.h that describe them to the runtime.
#include "codegen/backend.h"
#include "codegen/header.h"

#include <string.h>

// Every target lays out these fields as the host's C compiler does.
#define RECORD(b, ...) LLVMConstStructInContext((b)->llvm, VALUES(__VA_ARGS__), false)
_Static_assert(sizeof(ew_kernel) == 96 && sizeof(ew_argument) == 40 && sizeof(ew_check) == 32 &&
                   sizeof(ew_type_variable) == 16 && sizeof(ew_stage) == 32 &&
                   sizeof(ew_staging) == 24,
               "the records below must follow abi.h");

static Value bytes(Backend *b, const void *data, size_t size) {
    if (!data)
        return LLVMConstNull(b->pointer);
    return private_constant(b, LLVMConstStringInContext2(b->llvm, data, size, true));
}

static Value text(Backend *b, const char *string) {
    return bytes(b, string, string ? strlen(string) + 1 : 0);
}

static Value numbers(Backend *b, const void *data, size_t size) {
    Value global = bytes(b, data, size);
    if (data)
        LLVMSetAlignment(global, 8);
    return global;
}

static Value array(Backend *b, Value *items, int count) {
    if (count < 1)
        return LLVMConstNull(b->pointer);
    return private_constant(b, LLVMConstArray2(LLVMTypeOf(items[0]), items, count));
}

static Value signature_record(Backend *b, const ew_signature *s) {
    Value *variables = NEW(b->context, Value, s->variable_count);
    for (int i = 0; i < s->variable_count; i++) {
        const ew_type_variable *v = &s->variables[i];
        variables[i] = RECORD(b, text(b, v->name), i32(b, v->allowed), i32(b, v->dtype));
    }
    Value *arguments = NEW(b->context, Value, s->argument_count);
    for (int i = 0; i < s->argument_count; i++) {
        const ew_argument *a = &s->arguments[i];
        Value name = text(b, a->name), default_text = text(b, a->default_text);
        arguments[i] =
            RECORD(b, name, i32(b, a->role), i32(b, a->dtype), i32(b, a->variable), default_text,
                   numbers(b, a->default_value, ew_dtype_size(ew_param_dtype(a->dtype))));
    }
    return RECORD(b, text(b, s->name), text(b, s->text), text(b, s->doc),
                  array(b, variables, s->variable_count), array(b, arguments, s->argument_count),
                  i32(b, s->variable_count), i32(b, s->argument_count), i32(b, s->output_count));
}

static Value check_array(Backend *b, const Checks *checks) {
    Value *items = NEW(b->context, Value, checks->count);
    for (int i = 0; i < checks->count; i++) {
        const ew_check *c = &checks->items[i];
        items[i] = RECORD(b, text(b, c->place), text(b, c->text), text(b, c->excerpt),
                          i32(b, c->line), i32(b, c->column));
    }
    return array(b, items, checks->count);
}

static Value staging_record(Backend *b, const char *symbol, const Variant *variant) {
    const Staging *staging = &variant->staging;
    Value stages[EW_MAX_STAGES];
    for (int i = 0; i < staging->stage_count; i++) {
        const Loop *loop = &variant->stage_loops[i];
        int count = loop->program.operand_count, outputs = 0;
        for (int k = 0; k < count; k++)
            outputs += loop->program.operands[k].role == EW_OUTPUT;
        const char *name = format(b->context, "%s.%s.stage%d", symbol, variant->target->name, i);
        stages[i] = RECORD(b, emit_loop(b, name, loop, variant->target),
                           numbers(b, staging->stages[i].operands, count * sizeof(uint16_t)),
                           i32(b, count), i32(b, outputs), i32(b, loop->cost));
    }
    return RECORD(b, array(b, stages, staging->stage_count),
                  numbers(b, staging->temporaries, staging->temporary_count * sizeof(ew_dtype)),
                  i32(b, staging->stage_count), i32(b, staging->temporary_count));
}

static void export_constant(Backend *b, const char *symbol, Value value) {
    Value global = LLVMAddGlobal(b->module, LLVMTypeOf(value), symbol);
    LLVMSetInitializer(global, value);
    LLVMSetGlobalConstant(global, true);
}

void emit_staging(Backend *b, const char *symbol, const Variant *variant) {
    export_constant(b, symbol, staging_record(b, symbol, variant));
}

static Value staging_function(Backend *b, const Unit *unit) {
    Value none = LLVMConstNull(b->pointer), choices[2];
    bool any = false;
    for (int i = 0; i < b->targets.count; i++)
        any |= unit->variants[i].staging.stage_count > 0;
    if (!any || b->purpose == FOR_JIT)
        return none;
    const char *name = format(b->context, "%s.staging", unit->symbol);
    for (int i = 0; i < b->targets.count; i++) {
        const Variant *variant = &unit->variants[i];
        Value staging = variant->staging.stage_count
                            ? private_constant(b, staging_record(b, unit->symbol, variant))
                            : none;
        choices[i] = begin_function(b, name, LLVMFunctionType(b->pointer, TYPES(b->pointer), false),
                                    false, NULL);
        LLVMBuildRet(b->builder, staging);
    }
    return emit_dispatcher(b, name, choices, none);
}

void emit_kernel(Backend *b, const Unit *unit) {
    Value loops[2];
    bool fails = false;
    for (int i = 0; i < b->targets.count; i++) {
        const Variant *variant = &unit->variants[i];
        const char *name = format(b->context, "%s.%s", unit->symbol, variant->target->name);
        loops[i] = emit_loop(b, name, &variant->loop, variant->target);
        fails |= variant->loop.fails_per_element;
    }
    Value loop = emit_dispatcher(b, format(b->context, "%s.loop", unit->symbol), loops,
                                 i32(b, EW_ERROR_CPU));
    emit_flat_call(b, unit, loop);
    int cost = unit->variants[b->targets.count - 1].loop.cost;
    export_constant(b, format(b->context, "%s" DESCRIPTOR_SUFFIX, unit->symbol),
                    RECORD(b, i32(b, EW_ABI_VERSION), i32(b, cost), i32(b, fails), loop,
                           staging_function(b, unit), check_array(b, &unit->checks),
                           signature_record(b, unit->signature)));
}
