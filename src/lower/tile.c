// Chooses how many lanes a vector has, and how many vectors the main loop interleaves.
#include "lower/loop.h"

// Past this the edge loop is about as fast, so it does everything.
enum { LONGEST_MAIN = 1200 };

static int widest_size(Node *node) {
    int size = DTYPES[node->type].size;
    if (arity(node) && DTYPES[node->in[0]->type].size > size)
        size = DTYPES[node->in[0]->type].size;
    return size;
}

// In quarters of an operation on 32-bit lanes.
int cost_of(Node *node) {
    return CODE_INFO[node->code].cost * widest_size(node);
}

// The widest type fills a register. But where 32-bit values occur they do, and wider ones take two.
static int lane_size(const Block *main) {
    unsigned sizes = 1;
    for (int i = 0; i < main->count; i++)
        sizes |= DTYPES[main->items[i].node->type].size;
    return sizes & 4 ? 4 : 1 << (31 - __builtin_clz(sizes));
}

int work_in(const Block *block) {
    int work = 0;
    for (int i = 0; i < block->count; i++)
        work += is_work(&block->items[i]);
    return work;
}

static bool narrows(Node *node, int size) {
    return node->code == N_TO_BF16 ||
           (node->code == N_CONVERT && is_integer(node->in[0]->type) && is_integer(node->type) &&
            DTYPES[node->type].size < size && bits_of(node->type) < bits_of(node->in[0]->type));
}

static void pair_narrowings(Loop *loop, int size) {
    bool *used = NEW(loop->program.graph->context, bool, loop->program.graph->count);
    for (int i = loop->main.count - 1; i >= 0; i--) {
        Instruction *it = &loop->main.items[i];
        if (it->action == DO_COMPUTE && narrows(it->node, size) && !used[it->node->id])
            it->action = DO_PAIRS;
        Node *reads[3];
        for (int k = it->action == DO_STORE ? 0 : reads_of(it, reads); k-- > 0;)
            used[reads[k]->id] = true;
    }
}

// Where all tensors are bf16, two parts can share a load, and neither needs a shuffle.
static bool can_deal(const Loop *loop) {
    int stores = 0, pairs = 0;
    for (int i = 0; i < loop->main.count; i++) {
        const Instruction *it = &loop->main.items[i];
        if ((it->action == DO_LOAD && it->node->type != EW_U16) ||
            (it->action == DO_COMPUTE && it->node->code == N_FROM_F16))
            return false;
        stores += it->action == DO_STORE;
        pairs += it->action == DO_PAIRS && it->node->code == N_TO_BF16;
    }
    return pairs == stores;
}

typedef struct {
    int parts, phases;
} Shape;

typedef struct {
    int work, lookups, divisions, watches;
    int waits;            // float arithmetic and other operations that take several cycles
    int by_two, by_three; // the registers that one part carries, with that many phases
    bool even;            // its narrowings want parts in pairs
} Body;

// Eight or more vectors in flight hide the latency of a long body, unless what the phases carry
// drives its tables out of the registers. The bounds are fitted to timings of the library and of
// fused formulas on a Zen 5 core.
static Shape shape_for_32_registers(Body b) {
    if (b.by_two > 6 && b.by_three > 12)
        return (Shape){2, 3};
    if (b.work < 15 && b.divisions && !b.watches && !b.even) // a short body with a long wait
        return (Shape){2, 4};
    if (b.work < 15 || (b.work < 20 && b.lookups > 3))
        return (Shape){4, 2};
    if (b.even)
        return b.work > 60 || b.by_two > 5 ? (Shape){4, 2} : (Shape){6, 2};
    return b.lookups > 5 || b.by_three > 10 || b.work > 60 ? (Shape){2, 3} : (Shape){3, 3};
}

// A body with no latency to hide is up to a third faster without phases, on a Zen 3 core.
static Shape shape_for_16_registers(Body b) {
    if (!b.waits && !b.even)
        return (Shape){3, 1};
    if (b.even || (b.work > 43 && b.lookups <= 2))
        return b.by_two > 7 ? (Shape){2, 2} : (Shape){4, 2};
    int phases = b.work > 26 && b.by_three <= 8 ? 3 : 2;
    return (Shape){b.lookups > 1 || b.by_two > 5 ? 2 : 3, phases};
}

static bool has_latency(Node *node) {
    Code code = node->code;
    return CODE_INFO[code].cost > 1 || code == N_MUL || code == N_FMA || code == N_LOOKUP ||
           (is_float(node->type) && (code == N_ADD || code == N_SUB));
}

static Shape best_shape(Loop *loop, const Machine *machine, bool even) {
    Body body = {work_in(&loop->main), .even = even};
    for (int i = 0; i < loop->main.count; i++) {
        const Instruction *it = &loop->main.items[i];
        if (it->action == DO_REPEAT)
            return (Shape){1, 1};
        body.lookups += it->node->code == N_LOOKUP;
        body.divisions += it->node->code == N_DIV;
        body.waits += has_latency(it->node);
        body.watches += !defines(it) && it->action != DO_STORE;
    }
    if (body.work < 7)
        return (Shape){4, 1};
    if (body.work > 200) // Here compile time counts for more.
        return body.work > 600 ? (Shape){1, 1} : (Shape){2, 2};
    int *alive = registers_alive(loop, machine);
    body.by_two = cut_into_phases(loop, alive, 2);
    body.by_three = cut_into_phases(loop, alive, 3);
    return machine->registers < 32 ? shape_for_16_registers(body) : shape_for_32_registers(body);
}

void choose_tile(Loop *loop, const Machine *machine) {
    int size = lane_size(&loop->main), quarters = 0;
    bool pairs = false;
    for (int i = 0; i < loop->main.count; i++) {
        const Instruction *it = &loop->main.items[i];
        bool moves = it->action == DO_STORE || it->action == DO_LOAD;
        quarters += moves ? DTYPES[it->node->type].size : cost_of(it->node);
        pairs |= it->action == DO_STORE && narrows(it->node, size);
    }
    loop->cost = (quarters + 3) / 4;
    loop->lanes = machine->vector_bytes / size;

    if (work_in(&loop->main) > LONGEST_MAIN) {
        loop->main = (Block){0};
        loop->parts = 1;
        return;
    }
    delay_until_needed(loop);
    Shape shape = best_shape(loop, machine, pairs);
    loop->parts = shape.parts;
    cut_into_phases(loop, registers_alive(loop, machine), shape.phases);
    if (shape.parts % 2 == 0)
        pair_narrowings(loop, size);
    loop->dealt = can_deal(loop);
}
