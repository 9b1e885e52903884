// Emits the instructions of a loop's blocks.
#include "codegen/emitter.h"

#include <math.h>

static Value *slots_of(Emitter *e, Node *node) {
    return (e->phase && node->varies ? e->phase->values : e->values)[node->id];
}

// Without mask registers a bool travels as a whole lane, the form that comparisons give.
static Value carry(Emitter *e, const Instruction *maker, int part) {
    Backend *b = e->b;
    Node *node = maker->node;
    int lanes = e->loop->lanes;
    bool widened = node->type == EW_BOOL && !b->target->machine.has_masks;
    Type type =
        widened ? integer_type(8 * b->target->machine.vector_bytes / lanes, true) : node->type;
    int count = maker->action == DO_PAIRS ? 2 * lanes : lanes;
    // Until a tile arrives, it is a value that no phase can trap on: an integer may be a divisor.
    Value filler = splat_bits(b, type, is_integer(node->type), count);
    Label current = here(b);
    LLVMPositionBuilder(b->builder, e->top, LLVMGetFirstInstruction(e->top));
    Value phi = new_phi(b, filler, e->entrance);
    move_to(b, current);
    PUSH(b->context, e->carries, e->carry_count,
         {phi, node, part, (int)(e->phase - e->phases) - 1});
    return widened ? BUILD(b, ICmp, LLVMIntSLT, phi, filler) : phi;
}

Value vector_of(Emitter *e, Node *node, int part) {
    Value *slot = &slots_of(e, node)[node->varies ? part : 0];
    if (*slot)
        return import_value(e, node, *slot);
    const Instruction *maker = e->makers[node->id];
    if (is_constant(node))
        *slot = splat_bits(e->b, node->type, node->bits, e->loop->lanes);
    else if (is_free(maker))
        emit_instruction(e, maker, part);
    else
        *slot = carry(e, maker, part);
    return *slot;
}

static Value operate(Emitter *e, Node *node, int part) {
    Value operands[3];
    for (int i = 0; i < arity(node); i++)
        operands[i] = vector_of(e, node->in[i], part);
    return emit_operation(e->b, node, operands);
}

// Leaves out lanes past the end.
static Value lanes_where(Emitter *e, Node *condition) {
    Value mask = vector_of(e, condition, 0);
    return e->memory.active ? BUILD(e->b, And, mask, e->memory.active) : mask;
}

static Value emit_rare(Emitter *e, const Instruction *it) {
    Backend *b = e->b;
    Node *node = it->node;
    Value fast = vector_of(e, node->in[2], 0);
    Label before = here(b), slow = new_label(b, "rare"), after = new_label(b, "rare.done");
    branch_seldom(b, any_lane(b, lanes_where(e, node->in[0])), slow, after);
    move_to(b, slow);
    emit_block(e, &it->body);
    Value mended =
        BUILD(b, Select, vector_of(e, node->in[0], 0), vector_of(e, node->in[1], 0), fast);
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
    Value first = vector_of(e, state->in[0], 0);
    Label before = here(b), again = new_label(b, "repeat"), after = new_label(b, "repeat.done");
    LLVMBuildBr(b->builder, again);
    move_to(b, again);
    Value left = new_phi(b, i64(b, (int64_t)node->bits), before);
    Value current = slots_of(e, state)[0] = new_phi(b, first, before);
    emit_block(e, &it->body);
    Value next = vector_of(e, node->in[1], 0), fewer = BUILD(b, Sub, left, i64(b, 1));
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
    Value pair[] = {vector_of(e, node->in[0], first), vector_of(e, node->in[0], first + 1)};
    Value joined = join_vectors(e->b, pair, 2);
    if (node->code == N_TO_BF16)
        return emit_to_bf16(e->b, joined, node->in[0]->tame_nan, e->loop->dealt);
    return emit_operation(e->b, node, &joined);
}

static void watch(Emitter *e, Value condition) {
    Value calm = BUILD(e->b, Not, condition);
    e->phase->calm = e->phase->calm ? BUILD(e->b, And, e->phase->calm, calm) : calm;
}

// A float extreme starts at an infinity and skips NaN, which makes no ordering true.
static void watch_extreme(Emitter *e, const Instruction *it, int part) {
    Backend *b = e->b;
    Node *ordering = it->node, *sides[3];
    reads_of(it, sides);
    bool least = sides[0]->varies;
    Node *side = sides[!least];
    Value x = vector_of(e, side, part), *extreme = slots_of(e, ordering);
    Node step = {it->action == DO_WATCH_SIZE ? N_MAX_MAGNITUDE
                 : least                     ? N_MIN
                                             : N_MAX,
                 side->type, .in = {side, side}};
    if (it->action == DO_WATCH_SIZE) {
        *extreme = part || e->loop->parts == 1
                       ? emit_operation(b, &step, (Value[]){x, part ? *extreme : x})
                       : x;
    } else if (is_float(side->type)) {
        Value start = LLVMConstReal(scalar_type(b, side->type), least ? INFINITY : -INFINITY);
        *extreme = prefer_second(b, least, x, part ? *extreme : splat(b, start, e->loop->lanes));
    } else {
        *extreme = part ? emit_operation(b, &step, (Value[]){x, *extreme}) : x;
    }
    if (part + 1 < e->loop->parts)
        return;
    Value operands[2] = {*extreme, *extreme};
    operands[least] = vector_of(e, ordering->in[least], 0);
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
    Value fault = BUILD(b, ExtractElement, vector_of(e, it->fault, 0), lane);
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
                            : load_part(&e->memory, it->operand, e->phase->index, part);
}

void emit_instruction(Emitter *e, const Instruction *it, int part) {
    Node *node = it->node;
    switch (it->action) {
    case DO_LOAD: slots_of(e, node)[part] = emit_load(e, it, part); break;
    case DO_COMPUTE: slots_of(e, node)[part] = operate(e, node, part); break;
    case DO_PAIRS:
        if (part % 2)
            slots_of(e, node)[part / 2] = emit_pair(e, node, part - 1);
        break;
    case DO_FAST: slots_of(e, node)[part] = vector_of(e, node->in[2], part); break;
    case DO_RARE: slots_of(e, node)[part] = emit_rare(e, it); break;
    case DO_REPEAT: slots_of(e, node)[part] = emit_repeat(e, it); break;
    case DO_WATCH: watch(e, vector_of(e, node, part)); break;
    case DO_WATCH_EXTREME:
    case DO_WATCH_SIZE: watch_extreme(e, it, part); break;
    case DO_CHECK: emit_check(e, it); break;
    case DO_STORE: store_edge(&e->memory, it->operand, vector_of(e, node, 0)); break;
    }
}

void emit_block(Emitter *e, const Block *block) {
    for (int i = 0; i < block->count; i++)
        emit_instruction(e, &block->items[i], 0);
}
