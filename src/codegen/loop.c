// Emits a loop's control flow: the edge loop, the pipelined main loop, and their turns.
#include "codegen/emitter.h"

// Rare values come in crowds, so the edge loop keeps this many more tiles after a bail.
enum { SHELTER = 4 };

// Where control leaves the main loop, and which elements the edge loop is to take there.
typedef struct {
    Label from;
    Value start, stop;
} Handover;

static Value least(Backend *b, Value x, Value y) {
    return call_intrinsic(b, "llvm.smin", TYPES(b->i64), VALUES(x, y));
}

static Value is_less(Backend *b, Value x, Value y) {
    return BUILD(b, ICmp, LLVMIntSLT, x, y);
}

static Value tiles(const Emitter *e, int count) {
    return i64(e->b, count * e->loop->parts * e->loop->lanes);
}

// Runs from `start` to `stop`, which is not below it.
static void emit_edge_loop(Emitter *e, Value start, Value stop) {
    Backend *b = e->b;
    Label before = here(b), edge = new_label(b, "edge"), after = new_label(b, "edge.done");
    LLVMBuildCondBr(b->builder, is_less(b, start, stop), edge, after);
    move_to(b, edge);
    Value index = new_phi(b, start, before), lanes = i64(b, e->loop->lanes);
    begin_edge(&e->memory, index, least(b, BUILD(b, Sub, stop, index), lanes));
    emit_long_block(e, &e->loop->edge);
    end_edge(&e->memory);
    Value next = BUILD(b, Add, index, lanes);
    add_incoming(index, next, here(b));
    LLVMBuildCondBr(b->builder, is_less(b, next, stop), edge, after);
    move_to(b, after);
}

static void emit_stores(Emitter *e, Value streaming) {
    const Loop *loop = e->loop;
    e->phase = &e->phases[loop->phases];
    for (int i = 0; i < loop->main.count; i++) {
        const Instruction *it = &loop->main.items[i];
        if (it->action != DO_STORE)
            continue;
        const Instruction *maker = e->makers[it->node->id];
        Parts pieces;
        for (int k = 0; k < loop->parts / (maker && maker->action == DO_PAIRS ? 2 : 1); k++)
            pieces[k] = vector_of(e, it->node, k);
        prepare_store(&e->memory, it->operand, pieces);
    }
    store_tile(&e->memory, e->phase->index, streaming);
}

// The phases advance side by side, an instruction at a time.
static void emit_phases(Emitter *e) {
    const Loop *loop = e->loop;
    int next[MOST_PHASES] = {0};
    for (bool more = true; more;) {
        more = false;
        for (int p = loop->phases - 1; p >= 0; p--) {
            const Instruction *it = NULL;
            while (!it && next[p] < loop->main.count) {
                it = &loop->main.items[next[p]++];
                it = it->phase == p && (loop->phases == 1 || !is_free(it)) ? it : NULL;
            }
            e->phase = &e->phases[p];
            for (int part = 0; it && part < loop->parts; part++)
                emit_instruction(e, it, part);
            more |= it != NULL;
        }
    }
}

static void close_carries(Emitter *e) {
    for (int i = 0; i < e->carry_count; i++) { // Closing one may open another.
        Carry carry = e->carries[i];
        e->phase = &e->phases[carry.from];
        Value value = vector_of(e, carry.node, carry.part);
        add_incoming(carry.phi, BUILD(e->b, SExtOrBitCast, value, LLVMTypeOf(carry.phi)),
                     here(e->b));
    }
}

// Each pass stores one tile, and moves each later one through a phase. The first passes have no
// tile to store yet, and the last ones load the last tile again, so there is no other copy of the
// body. All arithmetic is in the one block that loops, out of which LLVM cannot sink it.
static void emit_main_loop(Emitter *e, Value first, Value n, Value streaming, Handover ways[2]) {
    Backend *b = e->b;
    int count = e->loop->phases;
    Value last = BUILD(b, Sub, n, tiles(e, 1));
    Value early = BUILD(b, Sub, first, tiles(e, count));
    e->entrance = here(b);
    e->top = new_label(b, "main");
    LLVMBuildBr(b->builder, e->top);
    move_to(b, e->top);
    for (int p = 0; p <= count; p++)
        e->phases[p] = (Phase){NEW(b->context, Parts, e->loop->program.graph->count),
                               new_phi(b, p < count ? first : early, e->entrance), NULL};
    Value stored = e->phases[count].index, pending = BUILD(b, Add, stored, tiles(e, 1));

    Label store = new_label(b, "main.store"), body = new_label(b, "main.body");
    Label end = new_label(b, "main.end"), bail = new_label(b, "bail");
    branch_seldom(b, is_less(b, stored, first), body, store);
    move_to(b, store);
    emit_stores(e, streaming);
    branch_seldom(b, is_less(b, last, pending), end, body);

    move_to(b, body);
    emit_phases(e);
    close_carries(e);
    Value ahead = BUILD(b, Add, pending, tiles(e, count)), alarm = LLVMConstNull(b->i1);
    add_incoming(e->phases[0].index, count > 1 ? least(b, ahead, last) : ahead, here(b));
    add_incoming(stored, pending, here(b));
    for (int p = 0; p < count; p++) {
        const Phase *phase = &e->phases[p];
        if (p > 0)
            add_incoming(phase->index, phase[-1].index, here(b));
        if (!phase->calm)
            continue;
        Value held = any_lane(b, BUILD(b, Not, phase->calm));
        if (p > 0) // Until a tile reaches it, a phase works on filler.
            held =
                BUILD(b, And, held, is_less(b, first, BUILD(b, Add, pending, tiles(e, count - p))));
        alarm = BUILD(b, Or, alarm, held);
    }
    branch_seldom(b, alarm, bail, e->top);
    e->phase = NULL;

    move_to(b, bail);
    Value start = BUILD(b, Select, is_less(b, pending, first), first, pending);
    ways[0] = (Handover){bail, start, least(b, BUILD(b, Add, ahead, tiles(e, SHELTER)), n)};
    ways[1] = (Handover){end, pending, n};
}

// The two loops take turns: the edge loop has [start, stop), and the main loop goes on from there.
static void emit_turns(Emitter *e, Value n, Value streaming) {
    Backend *b = e->b;
    Value head = elements_to_align(&e->memory, n, &streaming);
    Label before = here(b), turn = new_label(b, "turn");
    LLVMBuildBr(b->builder, turn);
    move_to(b, turn);
    Value start = new_phi(b, i64(b, 0), before), stop = new_phi(b, head, before);
    emit_edge_loop(e, start, stop);

    Label main = new_label(b, "main.start"), few = new_label(b, "few"), done = new_label(b, "done");
    Value enough = tiles(e, 2 * e->loop->phases - 1);
    LLVMBuildCondBr(b->builder, is_less(b, BUILD(b, Sub, n, stop), enough), few, main);
    move_to(b, main);
    Handover ways[3] = {[2] = {few, stop, n}};
    emit_main_loop(e, stop, n, streaming, ways);
    for (int i = 0; i < 3; i++) {
        move_to(b, ways[i].from);
        add_incoming(start, ways[i].start, ways[i].from);
        add_incoming(stop, ways[i].stop, ways[i].from);
        LLVMBuildCondBr(b->builder, is_less(b, ways[i].start, n), turn, done);
    }
    move_to(b, done);
}

Value emit_loop(Backend *b, const char *name, const Loop *loop, const Target *target) {
    Value function = begin_function(b, name, b->loop_type, false, target);
    Value n = LLVMGetParam(function, 0);
    Emitter e = {b,
                 loop,
                 open_operands(b, loop, LLVMGetParam(function, 1)),
                 NEW(b->context, Parts, loop->program.graph->count),
                 .makers = NEW(b->context, const Instruction *, loop->program.graph->count),
                 .fault = LLVMGetParam(function, 4),
                 .failing_index = i64(b, -1)};
    for (int i = 0; i < loop->main.count; i++)
        if (defines(&loop->main.items[i]))
            e.makers[loop->main.items[i].node->id] = &loop->main.items[i];
    emit_long_block(&e, &loop->entry);
    Label empty = new_label(b, "empty"), preamble = new_label(b, "preamble");
    branch_seldom(b, BUILD(b, ICmp, LLVMIntSLE, n, i64(b, 0)), empty, preamble);
    move_to(b, empty);
    LLVMBuildRet(b->builder, i32(b, EW_OK));

    move_to(b, preamble);
    e.failing_index = i64(b, 0);
    emit_long_block(&e, &loop->preamble);
    if (loop->has_repeats)
        follow_repeats(&e.memory, LLVMGetParam(function, 2));
    if (!loop->main.count)
        emit_edge_loop(&e, i64(b, 0), n);
    else
        emit_turns(&e, n, BUILD(b, IsNotNull, LLVMGetParam(function, 3)));
    LLVMBuildRet(b->builder, i32(b, EW_OK));
    return function;
}
