// Emits a loop's control flow and its instructions.
#include "codegen/memory.h"

#include <math.h>

enum { MOST_PARTS = 8 };

typedef struct {
    Backend *b;
    const Loop *loop;
    Memory memory;
    Value (*values)[MOST_PARTS]; // by node, then part
    int parts;                   // of the block at hand
    Value fault;                 // the ew_fault to fill
    Value failing_index;         // outside the edge loop, what a failed check reports
    Value calm;                  // lanes in which no watched condition holds
    Label bail;
} Emitter;

static void emit_block(Emitter *e, const Block *block);

static Value value_of(Emitter *e, Node *node, int part) {
    Value *values = e->values[node->id];
    if (is_constant(node) && !values[0])
        values[0] = splat_bits(e->b, node->type, node->bits, e->loop->lanes);
    return values[node->varies ? part : 0];
}

static Value operate(Emitter *e, Node *node, int part) {
    Value operands[3];
    for (int i = 0; i < arity(node); i++)
        operands[i] = value_of(e, node->in[i], part);
    return emit_operation(e->b, node, operands);
}

// In which lanes a condition holds for some part, leaving out those past the end.
static Value lanes_where(Emitter *e, Node *condition) {
    Value mask = value_of(e, condition, 0);
    for (int part = 1; part < e->parts; part++)
        mask = BUILD(e->b, Or, mask, value_of(e, condition, part));
    return e->memory.active ? BUILD(e->b, And, mask, e->memory.active) : mask;
}

static void emit_rare(Emitter *e, const Instruction *it) {
    Backend *b = e->b;
    Node *node = it->node;
    Label before = here(b), slow = new_label(b, "rare"), after = new_label(b, "rare.done");
    branch_seldom(b, any_lane(b, lanes_where(e, node->in[0])), slow, after);
    move_to(b, slow);
    emit_block(e, &it->body);
    Value mended[MOST_PARTS];
    for (int part = 0; part < e->parts; part++)
        mended[part] = BUILD(b, Select, value_of(e, node->in[0], part),
                             value_of(e, node->in[1], part), value_of(e, node->in[2], part));
    slow = here(b);
    LLVMBuildBr(b->builder, after);
    move_to(b, after);
    for (int part = 0; part < e->parts; part++) {
        e->values[node->id][part] = new_phi(b, value_of(e, node->in[2], part), before);
        add_incoming(e->values[node->id][part], mended[part], slow);
    }
}

static void emit_repeat(Emitter *e, const Instruction *it) {
    Backend *b = e->b;
    Node *node = it->node, *state = node->in[0];
    Label before = here(b), again = new_label(b, "repeat"), after = new_label(b, "repeat.done");
    LLVMBuildBr(b->builder, again);
    move_to(b, again);
    Value left = new_phi(b, i64(b, (int64_t)node->bits), before), *current = e->values[state->id];
    for (int part = 0; part < e->parts; part++)
        current[part] = new_phi(b, value_of(e, state->in[0], part), before);
    emit_block(e, &it->body);

    Type bits = is_float(node->type) ? integer_type(bits_of(node->type), false) : node->type;
    LLVMTypeRef type = vector_type(b, bits, e->loop->lanes);
    Value changed = splat_bits(b, EW_BOOL, 0, e->loop->lanes);
    for (int part = 0; part < e->parts; part++) {
        Value next = e->values[node->id][part] = value_of(e, node->in[1], part);
        add_incoming(current[part], next, here(b));
        Value was = BUILD(b, BitCast, current[part], type);
        changed =
            BUILD(b, Or, changed, BUILD(b, ICmp, LLVMIntNE, was, BUILD(b, BitCast, next, type)));
    }
    Value fewer = BUILD(b, Sub, left, i64(b, 1));
    add_incoming(left, fewer, here(b));
    Value unsettled = any_lane(b, changed);
    LLVMBuildCondBr(b->builder, BUILD(b, And, unsettled, BUILD(b, IsNotNull, fewer)), again, after);
    move_to(b, after);
}

static void watch(Emitter *e, Value condition) {
    Value calm = BUILD(e->b, Not, condition);
    e->calm = e->calm ? BUILD(e->b, And, e->calm, calm) : calm;
}

// A float extreme starts at an infinity and skips NaN, which makes no ordering true.
static void watch_extreme(Emitter *e, Node *ordering) {
    Backend *b = e->b;
    bool least = ordering->in[0]->varies;
    Node *side = ordering->in[!least];
    struct Node step = {least ? N_MIN : N_MAX, side->type, .in = {side, side}};
    Value extreme = value_of(e, side, 0);
    if (is_float(side->type))
        extreme = splat(b, LLVMConstReal(scalar_type(b, side->type), least ? INFINITY : -INFINITY),
                        e->loop->lanes);
    for (int part = !is_float(side->type); part < e->parts; part++) {
        Value x = value_of(e, side, part);
        extreme = is_float(side->type) ? prefer_second(b, least, x, extreme)
                                       : emit_operation(b, &step, (Value[]){x, extreme});
    }
    Value operands[2] = {extreme, extreme};
    operands[least] = value_of(e, ordering->in[least], 0);
    watch(e, emit_operation(b, ordering, operands));
}

static void emit_check(Emitter *e, const Instruction *it) {
    Backend *b = e->b;
    Label failed = new_label(b, "failed"), passed = new_label(b, "passed");
    Value mask = lanes_where(e, it->node);
    branch_seldom(b, any_lane(b, mask), failed, passed);
    move_to(b, failed);
    Value bits = BUILD(b, BitCast, mask, LLVMIntTypeInContext(b->llvm, e->loop->lanes));
    Value lane =
        call_intrinsic(b, "llvm.cttz", TYPES(b->i64),
                       VALUES(BUILD(b, ZExtOrBitCast, bits, b->i64), LLVMConstNull(b->i1)));
    Value fault = BUILD(b, ExtractElement, value_of(e, it->fault, 0), lane);
    store_to(b, e->memory.active ? BUILD(b, Add, e->memory.index, lane) : e->failing_index,
             e->fault, 8);
    store_to(b, BUILD(b, LShr, fault, i32(b, FAULT_STATUS_BITS)),
             offset_by(b, e->fault, i64(b, offsetof(ew_fault, check))), 4);
    LLVMBuildRet(b->builder, BUILD(b, And, fault, i32(b, (1 << FAULT_STATUS_BITS) - 1)));
    move_to(b, passed);
}

static Value emit_load(Emitter *e, const Instruction *it, int part) {
    if (!it->node->varies)
        return load_param(&e->memory, it->operand);
    return e->memory.active ? load_edge(&e->memory, it->operand)
                            : load_part(&e->memory, it->operand, part);
}

static void emit_instruction(Emitter *e, const Instruction *it) {
    Backend *b = e->b;
    Node *node = it->node;
    switch (it->action) {
    case DO_LOAD:
        for (int part = 0; part < e->parts; part++)
            e->values[node->id][part] = emit_load(e, it, part);
        break;
    case DO_COMPUTE:
        for (int part = 0; part < e->parts; part++)
            e->values[node->id][part] = operate(e, node, part);
        break;
    case DO_FAST:
        for (int part = 0; part < e->parts; part++)
            e->values[node->id][part] = value_of(e, node->in[2], part);
        break;
    case DO_RARE: emit_rare(e, it); break;
    case DO_REPEAT: emit_repeat(e, it); break;
    case DO_WATCH:
        for (int part = 0; part < e->parts; part++)
            watch(e, value_of(e, node, part));
        break;
    case DO_WATCH_EXTREME: watch_extreme(e, node); break;
    case DO_BAIL: {
        Label calm = new_label(b, "main.calm");
        branch_seldom(b, any_lane(b, BUILD(b, Not, e->calm)), e->bail, calm);
        move_to(b, calm);
        break;
    }
    case DO_CHECK: emit_check(e, it); break;
    case DO_STORE:
        if (e->memory.active) // The main loop has two forms of its stores.
            store_edge(&e->memory, it->operand, value_of(e, node, 0));
        break;
    }
}

static void emit_block(Emitter *e, const Block *block) {
    for (int i = 0; i < block->count; i++)
        emit_instruction(e, &block->items[i]);
}

static void emit_tile_stores(Emitter *e, bool streaming, Label from, Label to) {
    move_to(e->b, from);
    for (int i = 0; i < e->loop->main.count; i++) {
        const Instruction *it = &e->loop->main.items[i];
        if (it->action != DO_STORE)
            continue;
        Value parts[MOST_PARTS];
        for (int part = 0; part < e->parts; part++)
            parts[part] = value_of(e, it->node, part);
        store_tile(&e->memory, it->operand, parts, streaming);
    }
    LLVMBuildBr(e->b->builder, to);
}

// Runs from `start` to `stop`, which is not below it.
static void emit_edge_loop(Emitter *e, Value start, Value stop) {
    Backend *b = e->b;
    Label before = here(b), edge = new_label(b, "edge"), after = new_label(b, "edge.done");
    LLVMBuildCondBr(b->builder, BUILD(b, ICmp, LLVMIntSLT, start, stop), edge, after);
    move_to(b, edge);
    Value index = new_phi(b, start, before), lanes = i64(b, e->loop->lanes);
    begin_edge(
        &e->memory, index,
        call_intrinsic(b, "llvm.smin", TYPES(b->i64), VALUES(BUILD(b, Sub, stop, index), lanes)));
    e->parts = 1;
    emit_block(e, &e->loop->edge);
    end_edge(&e->memory);
    Value next = BUILD(b, Add, index, lanes);
    add_incoming(index, next, here(b));
    LLVMBuildCondBr(b->builder, BUILD(b, ICmp, LLVMIntSLT, next, stop), edge, after);
    move_to(b, after);
}

// The two loops take turns: the edge loop has [start, stop), and the main loop goes on from there.
static void emit_turns(Emitter *e, Value n, Value streaming) {
    Backend *b = e->b;
    Value tile = i64(b, e->loop->parts * e->loop->lanes), last = BUILD(b, Sub, n, tile);
    Value head = elements_to_align(&e->memory, n, &streaming);
    Label before = here(b), turn = new_label(b, "turn");
    LLVMBuildBr(b->builder, turn);
    move_to(b, turn);
    Value start = new_phi(b, i64(b, 0), before), stop = new_phi(b, head, before);
    emit_edge_loop(e, start, stop);

    Label resumed = here(b), main = new_label(b, "main"), rest = new_label(b, "rest");
    Value fits = BUILD(b, ICmp, LLVMIntSGE, BUILD(b, Sub, n, stop), tile);
    LLVMBuildCondBr(b->builder, fits, main, rest);
    move_to(b, main);
    Value index = e->memory.index = new_phi(b, stop, resumed);
    e->bail = new_label(b, "bail");
    e->parts = e->loop->parts;
    emit_block(e, &e->loop->main);
    Label cached = new_label(b, "store"), streamed = new_label(b, "stream");
    Label stored = new_label(b, "main.next");
    branch_seldom(b, streaming, streamed, cached);
    emit_tile_stores(e, false, cached, stored);
    emit_tile_stores(e, true, streamed, stored);
    move_to(b, stored);
    Value next = BUILD(b, Add, index, tile);
    add_incoming(index, next, stored);
    branch_seldom(b, BUILD(b, ICmp, LLVMIntSGT, next, last), rest, main);

    move_to(b, e->bail);
    add_incoming(start, index, e->bail);
    add_incoming(stop, BUILD(b, Add, index, tile), e->bail);
    LLVMBuildBr(b->builder, turn);

    move_to(b, rest);
    Value reached = new_phi(b, stop, resumed);
    add_incoming(reached, next, stored);
    add_incoming(start, reached, rest);
    add_incoming(stop, n, rest);
    Label done = new_label(b, "done");
    LLVMBuildCondBr(b->builder, BUILD(b, ICmp, LLVMIntEQ, reached, n), done, turn);
    move_to(b, done);
}

Value emit_loop(Backend *b, const char *name, const Loop *loop, const Target *target) {
    Value function = begin_function(b, name, b->loop_type, false, target);
    Value n = LLVMGetParam(function, 0);
    Emitter e = {b,
                 loop,
                 open_operands(b, loop, LLVMGetParam(function, 1)),
                 allocate(b->context, loop->program.graph->count * sizeof *e.values),
                 .parts = 1,
                 .fault = LLVMGetParam(function, 4),
                 .failing_index = i64(b, -1)};
    emit_block(&e, &loop->entry);
    Label empty = new_label(b, "empty"), preamble = new_label(b, "preamble");
    branch_seldom(b, BUILD(b, ICmp, LLVMIntSLE, n, i64(b, 0)), empty, preamble);
    move_to(b, empty);
    LLVMBuildRet(b->builder, i32(b, EW_OK));

    move_to(b, preamble);
    e.failing_index = i64(b, 0);
    emit_block(&e, &loop->preamble);
    if (loop->has_repeats)
        follow_repeats(&e.memory, LLVMGetParam(function, 2));
    emit_turns(&e, n, BUILD(b, IsNotNull, LLVMGetParam(function, 3)));
    LLVMBuildRet(b->builder, i32(b, EW_OK));
    return function;
}
