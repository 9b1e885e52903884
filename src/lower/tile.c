// Chooses how many lanes a vector has, and how many vectors the main loop interleaves.
#include "lower/loop.h"

#include <stdlib.h>

static bool defines(const Instruction *instruction) {
    return instruction->action <= DO_REPEAT;
}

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
        if (main->items[i].node)
            sizes |= DTYPES[main->items[i].node->type].size;
    return sizes & 4 ? 4 : 1 << (31 - __builtin_clz(sizes));
}

static int registers_for(Node *node, int size, const Machine *machine) {
    if (!node->varies || (node->type == EW_BOOL && machine->has_masks))
        return 0;
    return DTYPES[node->type].size > size ? 2 : 1;
}

// The most registers that one part's values hold at once.
static int pressure(const Loop *loop, int size, const Machine *machine) {
    bool *live = NEW(loop->program.graph->context, bool, loop->program.graph->count);
    int held = 0, most = 1;
    for (int i = loop->main.count - 1; i >= 0; i--) {
        const Instruction *instruction = &loop->main.items[i];
        Node *node = instruction->node;
        if (defines(instruction) && live[node->id])
            held -= registers_for(node, size, machine);
        for (unsigned k = 0, reads = operands_read(instruction); k < 4; k++) {
            Node *read = !(reads >> k & 1) ? NULL : k == 3 ? node : node->in[k];
            if (read && !live[read->id]) {
                live[read->id] = true;
                held += registers_for(read, size, machine);
            }
        }
        most = held > most ? held : most;
    }
    return most;
}

static bool narrows(Node *node, int size) {
    return node->code == N_TO_BF16 || (node->code == N_CONVERT && is_integer(node->in[0]->type) &&
                                       is_integer(node->type) && DTYPES[node->type].size < size &&
                                       bits_of(node->type) < bits_of(node->in[0]->type));
}

static void pair_narrowings(Loop *loop, int size) {
    bool *used = NEW(loop->program.graph->context, bool, loop->program.graph->count);
    for (int i = loop->main.count - 1; i >= 0; i--) {
        Instruction *it = &loop->main.items[i];
        if (it->action == DO_COMPUTE && narrows(it->node, size) && !used[it->node->id])
            it->action = DO_PAIRS;
        for (unsigned k = 0, reads = operands_read(it); k < 3; k++)
            if (reads >> k & 1)
                used[it->node->in[k]->id] = true;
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

void choose_tile(Loop *loop, const Machine *machine) {
    int size = lane_size(&loop->main), quarters = 0;
    for (int i = 0; i < loop->main.count; i++) {
        const Instruction *instruction = &loop->main.items[i];
        if (instruction->action == DO_STORE || instruction->action == DO_LOAD)
            quarters += DTYPES[instruction->node->type].size;
        else if (instruction->node)
            quarters += cost_of(instruction->node);
    }
    loop->cost = (quarters + 3) / 4;
    loop->lanes = machine->vector_bytes / size;

    int held = pressure(loop, size, machine), parts = 4;
    while (parts > 1 &&
           (parts * held > machine->registers * 5 / 4 || parts * loop->main.count > 1000))
        parts--;
    if (getenv("EW_DUMP"))
        fprintf(stderr, "F %d %d\n", loop->main.count, held);
    if (getenv("EW_PARTS")) // TUNING
        parts = atoi(getenv("EW_PARTS"));
    for (int i = 0; i < loop->main.count; i++)
        if (loop->main.items[i].action == DO_REPEAT)
            parts = 1;
    loop->parts = parts;
    if (getenv("EW_LAG")) // TUNING
        loop->lag = atoi(getenv("EW_LAG"));
    if (parts % 2 == 0)
        pair_narrowings(loop, size);
    loop->dealt = can_deal(loop);
}
