// Splits a very long block among functions, since LLVM's time grows faster than a function's size.
// A value that another function needs passes through a frame on the loop's stack.
#include "codegen/emitter.h"

enum { LONGEST_WHOLE = 1000, PIECE = 300, SLOT_ALIGNMENT = 64 };

static int size_of(const Instruction *it) {
    int size = 1;
    for (int i = 0; i < it->body.count; i++)
        size += size_of(&it->body.items[i]);
    return size;
}

static bool can_move(const Instruction *it) {
    return defines(it) && it->action != DO_LOAD;
}

static Value function_of(Value instruction) {
    return LLVMGetBasicBlockParent(LLVMGetInstructionParent(instruction));
}

static Value slot_address(Emitter *e, Value function, Node *node) {
    Value frame = function == function_of(e->frame) ? e->frame : LLVMGetParam(function, 0);
    return offset_by(e->b, frame, i64(e->b, e->offsets[node->id]));
}

Value import_value(Emitter *e, Node *node, Value value) {
    Backend *b = e->b;
    if (!e->frame || !LLVMIsAInstruction(value) || function_of(value) == b->function)
        return value;
    if (!e->offsets[node->id]) {
        e->offsets[node->id] = e->frame_size;
        e->frame_size += e->loop->lanes * DTYPES[node->type].size;
        LLVMSetOperand(e->frame, 0, i32(b, e->frame_size));
        Label current = here(b);
        Value after = LLVMGetNextInstruction(value);
        while (LLVMIsAPHINode(after))
            after = LLVMGetNextInstruction(after);
        LLVMPositionBuilderBefore(b->builder, after);
        store_to(b, value, slot_address(e, function_of(value), node), 1);
        move_to(b, current);
    }
    return load_from(b, LLVMTypeOf(value), slot_address(e, b->function, node), 1);
}

// Returns the position after the last instruction that it took.
static int emit_piece(Emitter *e, const Block *block, int at) {
    Backend *b = e->b;
    Value caller = b->function, active = e->memory.active;
    Label resume = here(b);
    if (!e->frame) {
        e->frame = stack_slot(b, b->i8, SLOT_ALIGNMENT);
        e->frame_size = SLOT_ALIGNMENT; // so that no slot is at 0
        e->offsets = NEW(b->context, int, e->loop->program.graph->count);
    }
    LLVMTypeRef types[] = {b->pointer, vector_type(b, EW_BOOL, e->loop->lanes)};
    LLVMTypeRef type =
        LLVMFunctionType(LLVMVoidTypeInContext(b->llvm), types, active ? 2 : 1, false);
    Value piece = begin_function(b, "ew.piece", type, false, b->target);
    Label start = here(b);
    move_to(b, resume);
    call_function(b, piece, (Value[]){e->frame, active}, active ? 2 : 1);

    move_to(b, start);
    e->memory.active = active ? LLVMGetParam(piece, 1) : NULL;
    for (int size = 0; at < block->count && can_move(&block->items[at]) && size < PIECE; at++) {
        emit_instruction(e, &block->items[at], 0);
        size += size_of(&block->items[at]);
    }
    LLVMBuildRetVoid(b->builder);
    e->memory.active = active;
    b->function = caller;
    move_to(b, resume);
    return at;
}

void emit_long_block(Emitter *e, const Block *block) {
    if (size_of(&(Instruction){.body = *block}) <= LONGEST_WHOLE) {
        emit_block(e, block);
        return;
    }
    for (int at = 0; at < block->count;) {
        if (can_move(&block->items[at]))
            at = emit_piece(e, block, at);
        else
            emit_instruction(e, &block->items[at++], 0);
    }
}
