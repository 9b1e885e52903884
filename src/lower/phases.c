// Cuts the main loop into phases where few values are alive.
#include "lower/loop.h"

#include <stdlib.h>

typedef struct {
    const Loop *loop;
    const Instruction **makers;
    bool *placed;
    Block order;
} Orderer;

static const Instruction **makers_of(const Loop *loop) {
    const Graph *g = loop->program.graph;
    const Instruction **makers = NEW(g->context, const Instruction *, g->count);
    for (int i = 0; i < loop->main.count; i++)
        if (defines(&loop->main.items[i]))
            makers[loop->main.items[i].node->id] = &loop->main.items[i];
    return makers;
}

// The computed value that must stay in a register for `node` to be had, or NULL.
static Node *held_for(const Instruction **makers, Node *node) {
    const Instruction *it = makers[node->id];
    Node *reads[3];
    if (it && is_free(it))
        return reads_of(it, reads) ? held_for(makers, reads[0]) : NULL;
    return it ? node : NULL;
}

// Waiting keeps no more values alive, and fewer when others need the same operand.
static bool can_wait(const Orderer *o, const Instruction *it) {
    Node *reads[3], *held = NULL;
    for (int i = reads_of(it, reads) - 1; i >= 0; i--) {
        Node *other = held_for(o->makers, reads[i]);
        if (held && other && other != held)
            return false;
        held = other ? other : held;
    }
    return is_free(it) || (it->action == DO_COMPUTE && CODE_INFO[it->node->code].cost <= 2);
}

static void append(Orderer *o, const Instruction *it) {
    Node *reads[3];
    for (int i = 0, count = reads_of(it, reads); i < count; i++)
        if (o->makers[reads[i]->id] && !o->placed[reads[i]->id])
            append(o, o->makers[reads[i]->id]);
    if (defines(it))
        o->placed[it->node->id] = true;
    PUSH(o->loop->program.graph->context, o->order.items, o->order.count, *it);
}

void delay_until_needed(Loop *loop) {
    const Graph *g = loop->program.graph;
    Orderer o = {loop, makers_of(loop), NEW(g->context, bool, g->count), {0}};
    Block stores = {0};
    for (int i = 0; i < loop->main.count; i++) {
        const Instruction *it = &loop->main.items[i];
        const Instruction *maker = o.makers[it->node->id];
        if (it->action != DO_STORE && !can_wait(&o, it))
            append(&o, it);
        if (it->action != DO_STORE)
            continue;
        if (maker && !o.placed[it->node->id])
            append(&o, maker);
        PUSH(g->context, stores.items, stores.count, *it);
    }
    for (int i = 0; i < stores.count; i++)
        append(&o, &stores.items[i]);
    loop->main = o.order;
}

static int registers_for(Node *node, int lanes, const Machine *machine) {
    if (node->type == EW_BOOL)
        return !machine->has_masks;
    return lanes * DTYPES[node->type].size > machine->vector_bytes ? 2 : 1;
}

int *registers_alive(const Loop *loop, const Machine *machine) {
    const Graph *g = loop->program.graph;
    const Instruction **makers = makers_of(loop);
    bool *alive = NEW(g->context, bool, g->count);
    int *before = NEW(g->context, int, loop->main.count), held = 0;
    for (int i = loop->main.count - 1; i >= 0; i--) {
        const Instruction *it = &loop->main.items[i];
        if (defines(it) && alive[it->node->id])
            held -= registers_for(it->node, loop->lanes, machine);
        Node *reads[3];
        for (int k = is_free(it) ? -1 : reads_of(it, reads) - 1; k >= 0; k--) {
            Node *read = held_for(makers, reads[k]);
            if (read && !alive[read->id]) {
                alive[read->id] = true;
                held += registers_for(read, loop->lanes, machine);
            }
        }
        before[i] = held;
    }
    return before;
}

// A cut may stray from an equal share of the work by a few instructions for each register saved.
int cut_into_phases(Loop *loop, const int *alive, int phases) {
    const Block *main = &loop->main;
    int total = work_in(main), carried = 0, from = 0;
    for (int phase = 0; phase < phases; phase++) {
        int best = main->count, best_score = INT32_MAX, done = 0;
        for (int i = 0; i < main->count && phase + 1 < phases; i++) {
            int stray = abs(done * phases - (phase + 1) * total);
            int score = alive[i] * total + 8 * stray;
            if (i >= from && done < total && score < best_score) {
                best = i;
                best_score = score;
            }
            done += is_work(&main->items[i]);
        }
        carried += best < main->count ? alive[best] : 0;
        for (; from < best; from++)
            main->items[from].phase = main->items[from].action == DO_STORE ? phases : phase;
    }
    loop->phases = phases;
    return carried;
}
