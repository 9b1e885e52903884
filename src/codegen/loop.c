// Emits a loop's control flow and its instructions.
#include "codegen/memory.h"

#include <math.h>

typedef struct {
    Backend *b;
    const Loop *loop;
    Memory memory;
    Value (*values)[MOST_PARTS]; // by node, then part
    Value fault;                 // the ew_fault to fill
    Value failing_index;         // outside the edge loop, what a failed check reports
    Value calm;                  // lanes in which no watched condition holds
} Emitter;

static void emit_block(Emitter *e, const Block *block, int parts);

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

// Leaves out lanes past the end.
static Value lanes_where(Emitter *e, Node *condition) {
    Value mask = value_of(e, condition, 0);
    return e->memory.active ? BUILD(e->b, And, mask, e->memory.active) : mask;
}

static Value emit_rare(Emitter *e, const Instruction *it) {
    Backend *b = e->b;
    Node *node = it->node;
    Label before = here(b), slow = new_label(b, "rare"), after = new_label(b, "rare.done");
    branch_seldom(b, any_lane(b, lanes_where(e, node->in[0])), slow, after);
    move_to(b, slow);
    emit_block(e, &it->body, 1);
    Value fast = value_of(e, node->in[2], 0);
    Value mended = BUILD(b, Select, value_of(e, node->in[0], 0), value_of(e, node->in[1], 0), fast);
    slow = here(b);
    LLVMBuildBr(b->builder, after);
    move_to(b, after);
    Value result = new_phi(b, fast, before);
    add_incoming(result, mended, slow);
    return result;
}

static Value emit_repeat(Emitter *e, const Instruction *it) {
    Backend *b = e->b;
    Node *node = it->node, *state = node->in[0];
    Label before = here(b), again = new_label(b, "repeat"), after = new_label(b, "repeat.done");
    LLVMBuildBr(b->builder, again);
    move_to(b, again);
    Value left = new_phi(b, i64(b, (int64_t)node->bits), before);
    Value current = e->values[state->id][0] = new_phi(b, value_of(e, state->in[0], 0), before);
    emit_block(e, &it->body, 1);
    Value next = value_of(e, node->in[1], 0), fewer = BUILD(b, Sub, left, i64(b, 1));
    add_incoming(current, next, here(b));
    add_incoming(left, fewer, here(b));

    Type bits = is_float(node->type) ? integer_type(bits_of(node->type), false) : node->type;
    LLVMTypeRef type = vector_type(b, bits, e->loop->lanes);
    Value was = BUILD(b, BitCast, current, type);
    Value changed = any_lane(b, BUILD(b, ICmp, LLVMIntNE, was, BUILD(b, BitCast, next, type)));
    LLVMBuildCondBr(b->builder, BUILD(b, And, changed, BUILD(b, IsNotNull, fewer)), again, after);
    move_to(b, after);
    return next;
}

// Two parts at once fill a register of the narrower type. The result stands for both.
static Value emit_pair(Emitter *e, Node *node, int first) {
    Value pair[] = {value_of(e, node->in[0], first), value_of(e, node->in[0], first + 1)};
    Value joined = join_vectors(e->b, pair, 2);
    if (node->code == N_TO_BF16)
        return emit_to_bf16(e->b, joined, node->in[0]->tame_nan, e->loop->dealt);
    return emit_operation(e->b, node, &joined);
}

static void watch(Emitter *e, Value condition) {
    Value calm = BUILD(e->b, Not, condition);
    e->calm = e->calm ? BUILD(e->b, And, e->calm, calm) : calm;
}

// A float extreme starts at an infinity and skips NaN, which makes no ordering true.
static void watch_extreme(Emitter *e, Node *ordering, int part) {
    Backend *b = e->b;
    bool least = ordering->in[0]->varies;
    Node *side = ordering->in[!least];
    Value x = value_of(e, side, part), *extreme = e->values[ordering->id];
    if (is_float(side->type)) {
        Value start = LLVMConstReal(scalar_type(b, side->type), least ? INFINITY : -INFINITY);
        *extreme = prefer_second(b, least, x, part ? *extreme : splat(b, start, e->loop->lanes));
    } else {
        Node step = {least ? N_MIN : N_MAX, side->type, .in = {side, side}};
        *extreme = part ? emit_operation(b, &step, (Value[]){x, *extreme}) : x;
    }
    if (part + 1 < e->loop->parts)
        return;
    Value operands[2] = {*extreme, *extreme};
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

static void emit_instruction(Emitter *e, const Instruction *it, int part) {
    Node *node = it->node;
    switch (it->action) {
    case DO_LOAD: e->values[node->id][part] = emit_load(e, it, part); break;
    case DO_COMPUTE: e->values[node->id][part] = operate(e, node, part); break;
    case DO_PAIRS:
        if (part % 2)
            e->values[node->id][part / 2] = emit_pair(e, node, part - 1);
        break;
    case DO_FAST: e->values[node->id][part] = value_of(e, node->in[2], part); break;
    case DO_RARE: e->values[node->id][part] = emit_rare(e, it); break;
    case DO_REPEAT: e->values[node->id][part] = emit_repeat(e, it); break;
    case DO_WATCH: watch(e, value_of(e, node, part)); break;
    case DO_WATCH_EXTREME: watch_extreme(e, node, part); break;
    case DO_BAIL: break; // finish_tile does it, and the main loop's stores.
    case DO_CHECK: emit_check(e, it); break;
    case DO_STORE:
        if (e->memory.active)
            store_edge(&e->memory, it->operand, value_of(e, node, 0));
        break;
    }
}

static void emit_block(Emitter *e, const Block *block, int parts) {
    int lag = e->loop->lag;
    for (int step = 0; step < block->count + lag * (parts - 1); step++)
        for (int part = 0, i = step; part < parts && i >= 0; part++, i -= lag)
            if (i < block->count)
                emit_instruction(e, &block->items[i], part);
}

static void finish_tile(Emitter *e, Value streaming, Label bail) {
    Backend *b = e->b;
    const Block *main = &e->loop->main;
    for (int i = 0; i < main->count; i++) {
        const Instruction *it = &main->items[i];
        if (it->action != DO_STORE)
            continue;
        Value pieces[MOST_PARTS];
        for (int part = 0; part < e->loop->parts; part++)
            pieces[part] = value_of(e, it->node, part);
        prepare_store(&e->memory, it->operand, pieces);
    }
    if (e->calm) {
        Label calm = new_label(b, "main.calm");
        branch_seldom(b, any_lane(b, BUILD(b, Not, e->calm)), bail, calm);
        move_to(b, calm);
    }
    store_tile(&e->memory, streaming);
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
    emit_block(e, &e->loop->edge, 1);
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
    Label bail = new_label(b, "bail");
    emit_block(e, &e->loop->main, e->loop->parts);
    finish_tile(e, streaming, bail);
    Label stored = here(b);
    Value next = BUILD(b, Add, index, tile);
    add_incoming(index, next, stored);
    branch_seldom(b, BUILD(b, ICmp, LLVMIntSGT, next, last), rest, main);

    move_to(b, bail);
    add_incoming(start, index, bail);
    add_incoming(stop, BUILD(b, Add, index, tile), bail);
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
                 .fault = LLVMGetParam(function, 4),
                 .failing_index = i64(b, -1)};
    emit_block(&e, &loop->entry, 1);
    Label empty = new_label(b, "empty"), preamble = new_label(b, "preamble");
    branch_seldom(b, BUILD(b, ICmp, LLVMIntSLE, n, i64(b, 0)), empty, preamble);
    move_to(b, empty);
    LLVMBuildRet(b->builder, i32(b, EW_OK));

    move_to(b, preamble);
    e.failing_index = i64(b, 0);
    emit_block(&e, &loop->preamble, 1);
    if (loop->has_repeats)
        follow_repeats(&e.memory, LLVMGetParam(function, 2));
    emit_turns(&e, n, BUILD(b, IsNotNull, LLVMGetParam(function, 3)));
    LLVMBuildRet(b->builder, i32(b, EW_OK));
    return function;
}
