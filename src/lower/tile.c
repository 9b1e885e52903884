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
    if (getenv("EW_PARTS")) // TUNING
        parts = atoi(getenv("EW_PARTS"));
    loop->parts = parts;
}
