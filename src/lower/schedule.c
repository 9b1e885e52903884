// Orders a program's nodes into the blocks of a loop.
#include "lower/loop.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    Context *context;
    const Machine *machine;
    Loop *loop;
    int *operand_of; // one more than the operand that a node is loaded from, or 0
    bool *ready;     // computed on every path to the end of the block at hand
    int *seen;       // the number of the last search that met the node
    int *watched;    // a condition that the main loop watches
    int search;
    bool fast; // in the main loop
} Scheduler;

typedef struct {
    Node **items;
    int count;
} Nodes;

static void add(Scheduler *s, Block *block, Instruction instruction) {
    s->loop->uses_floats |= is_float(instruction.node->type);
    PUSH(s->context, block->items, block->count, instruction);
}

static bool is_loaded(const Scheduler *s, Node *node) {
    return s->operand_of[node->id] != 0;
}

// MAX_MAGNITUDE would lose a value to a signalling NaN, which arithmetic never gives.
static bool is_size_of_result(const Scheduler *s, Node *node) {
    Code code = node->code == N_ABS && !is_loaded(s, node) ? node->in[0]->code : N_ARGUMENT;
    return code == N_ADD || code == N_SUB || code == N_MUL || code == N_FMA;
}

static Instruction cheapest_watch(const Scheduler *s, Node *node) {
    Action action = DO_WATCH;
    if ((node->code == N_LT || node->code == N_LE) && !is_loaded(s, node) && !s->ready[node->id] &&
        node->in[0]->varies != node->in[1]->varies) {
        bool real = is_float(node->in[0]->type);
        if (real && s->machine->has_magnitudes && node->in[1]->varies &&
            is_size_of_result(s, node->in[1]))
            action = DO_WATCH_SIZE;
        else if (!real || !s->machine->has_masks)
            action = DO_WATCH_EXTREME;
    }
    return (Instruction){action, .node = node};
}

static void gather(Scheduler *s, Nodes *found, Node *node);

enum { WATCHED = 1, SPLIT };

// Each side of an `or` is watched alone, which spares the `or`.
static void gather_watch(Scheduler *s, Nodes *found, Node *node) {
    if (s->watched[node->id] || is_exactly(node, 0))
        return;
    s->watched[node->id] = WATCHED;
    if (node->code == N_OR && node->varies && !is_loaded(s, node)) {
        s->watched[node->id] = SPLIT;
        gather_watch(s, found, node->in[0]);
        gather_watch(s, found, node->in[1]);
        return;
    }
    PUSH(s->context, found->items, found->count, node);
    Instruction watch = cheapest_watch(s, node);
    Node *reads[3];
    for (int i = 0, count = reads_of(&watch, reads); i < count; i++)
        gather(s, found, reads[i]);
}

// Finds what `node` needs that is not ready, short of slow arms and the bodies of repeats.
static void gather(Scheduler *s, Nodes *found, Node *node) {
    if (is_constant(node) || s->ready[node->id] || s->seen[node->id] == s->search)
        return;
    s->seen[node->id] = s->search;
    PUSH(s->context, found->items, found->count, node);
    if (is_loaded(s, node))
        return;
    if (node->code == N_RARE) {
        (s->fast ? gather_watch : gather)(s, found, node->in[0]);
        gather(s, found, node->in[2]);
    } else if (node->code == N_REPEAT) {
        gather(s, found, node->in[0]->in[0]);
    } else {
        for (int i = 0; i < arity(node); i++)
            gather(s, found, node->in[i]);
    }
}

static void load(Scheduler *s, Block *block, Node *node) {
    if (!is_loaded(s, node) || s->ready[node->id])
        return;
    add(s, block, (Instruction){DO_LOAD, node, .operand = s->operand_of[node->id] - 1});
    s->ready[node->id] = true;
}

// Loads come just before their first use.
static void add_with_loads(Scheduler *s, Block *block, Instruction instruction) {
    Node *reads[3];
    for (int i = 0, count = reads_of(&instruction, reads); i < count; i++)
        load(s, block, reads[i]);
    add(s, block, instruction);
}

static void place(Scheduler *s, Block *block, Nodes roots, Nodes watches);

// What a nested block computes is gone at its end.
static Block nested(Scheduler *s, Node *root, Node *state) {
    Block body = {0};
    bool fast = s->fast;
    s->fast = false;
    if (state)
        s->ready[state->id] = true;
    place(s, &body, (Nodes){&root, 1}, (Nodes){0});
    load(s, &body, root);
    for (int i = 0; i < body.count; i++)
        s->ready[body.items[i].node->id] = false;
    s->fast = fast;
    return body;
}

static void compute(Scheduler *s, Block *block, Node *node) {
    Instruction instruction = {.action = DO_COMPUTE, .node = node};
    if (node->code == N_RARE)
        instruction.action = s->fast ? DO_FAST : DO_RARE;
    else if (node->code == N_REPEAT)
        instruction.action = DO_REPEAT;
    add_with_loads(s, block, instruction);
    if (instruction.action == DO_RARE || instruction.action == DO_REPEAT)
        block->items[block->count - 1].body =
            nested(s, node->in[1], node->code == N_REPEAT ? node->in[0] : NULL);
    s->ready[node->id] = true;
}

static int by_id(const void *a, const void *b) {
    return (*(Node *const *)a)->id - (*(Node *const *)b)->id;
}

// Keeps the source's order, in which values tend to be used soon after they are made.
static void place(Scheduler *s, Block *block, Nodes roots, Nodes watches) {
    Nodes found = {0};
    s->search++;
    for (int i = 0; i < roots.count; i++)
        gather(s, &found, roots.items[i]);
    for (int i = 0; i < watches.count; i++)
        gather_watch(s, &found, watches.items[i]);
    if (!found.count)
        return;
    qsort(found.items, found.count, sizeof *found.items, by_id);
    bool *needed = NEW(s->context, bool, found.count);
    for (int i = 0; i < found.count; i++)
        needed[i] = s->seen[found.items[i]->id] == s->search;
    for (int i = 0; i < found.count; i++) {
        Node *node = found.items[i];
        if (i && node == found.items[i - 1])
            continue;
        if (needed[i] && !is_loaded(s, node))
            compute(s, block, node);
        if (s->fast && s->watched[node->id] == WATCHED)
            add_with_loads(s, block, cheapest_watch(s, node));
    }
}

// Finds the invariants that `node` uses directly, and the inputs, on any path.
static void find_leaves(Scheduler *s, Nodes *invariants, Nodes *inputs, Node *node) {
    if (s->seen[node->id] == s->search)
        return;
    s->seen[node->id] = s->search;
    if (!node->varies)
        PUSH(s->context, invariants->items, invariants->count, node);
    else if (is_loaded(s, node))
        PUSH(s->context, inputs->items, inputs->count, node);
    else
        for (int i = 0; i < arity(node); i++)
            find_leaves(s, invariants, inputs, node->in[i]);
}

// Computes `others` along with the check, so that values need not outlive it.
static void place_check(Scheduler *s, Block *block, Verdict verdict, Nodes others) {
    Nodes roots = {0};
    for (int i = 0; i < others.count; i++)
        PUSH(s->context, roots.items, roots.count, others.items[i]);
    PUSH(s->context, roots.items, roots.count, verdict.failed);
    PUSH(s->context, roots.items, roots.count, verdict.fault);
    place(s, block, roots, (Nodes){0});
    if (!is_exactly(verdict.failed, 0))
        add_with_loads(s, block, (Instruction){DO_CHECK, verdict.failed, .fault = verdict.fault});
}

// Every load comes before any store, since an output may be an input.
static void place_stores(Scheduler *s, Block *block, Nodes outputs) {
    for (int i = 0; i < outputs.count; i++)
        load(s, block, outputs.items[i]);
    int first = s->loop->program.operand_count - outputs.count;
    for (int i = 0; i < outputs.count; i++)
        add(s, block, (Instruction){DO_STORE, outputs.items[i], .operand = first + i});
}

static void place_main(Scheduler *s, Nodes outputs, Nodes watches) {
    Block *main = &s->loop->main;
    s->fast = true;
    place(s, main, outputs, watches);
    s->fast = false;
    place_stores(s, main, outputs);
    for (int i = 0; i < main->count; i++)
        if (main->items[i].node->varies)
            s->ready[main->items[i].node->id] = false;
}

Loop schedule(const Program *program, const Machine *machine) {
    Context *context = program->graph->context;
    const Verdict *verdicts = program->verdicts;
    int count = program->graph->count;
    Loop loop = {*program, .fails_per_element = !is_exactly(verdicts[PER_ELEMENT].failed, 0)};
    Scheduler s = {context,
                   machine,
                   &loop,
                   NEW(context, int, count),
                   NEW(context, bool, count),
                   NEW(context, int, count),
                   NEW(context, int, count),
                   .search = 1};

    Nodes outputs = {0}, watches = {0}, invariants = {0}, inputs = {0};
    int input_count = 0;
    for (int i = 0; i < program->operand_count; i++) {
        const Operand *operand = &program->operands[i];
        input_count += operand->role == EW_INPUT;
        if (operand->role == EW_OUTPUT)
            PUSH(context, outputs.items, outputs.count, operand->node);
        else
            s.operand_of[operand->node->id] = i + 1;
    }
    loop.has_repeats = input_count > 1;
    for (int i = 0; i < program->failure_count; i++)
        if (program->failures[i].happens->varies)
            PUSH(context, watches.items, watches.count, program->failures[i].may_happen);
    for (int i = 0; i < outputs.count; i++)
        find_leaves(&s, &invariants, &inputs, outputs.items[i]);
    for (int i = 0; i < watches.count; i++)
        find_leaves(&s, &invariants, &inputs, watches.items[i]);
    find_leaves(&s, &invariants, &inputs, verdicts[PER_ELEMENT].failed);
    find_leaves(&s, &invariants, &inputs, verdicts[PER_ELEMENT].fault);

    place_check(&s, &loop.entry, verdicts[AT_ENTRY], (Nodes){0});
    place_check(&s, &loop.preamble, verdicts[IN_PREAMBLE], invariants);
    for (int i = 0; i < invariants.count; i++)
        load(&s, &loop.preamble, invariants.items[i]);

    place_main(&s, outputs, watches);

    for (int i = 0; i < inputs.count; i++)
        load(&s, &loop.edge, inputs.items[i]);
    place_check(&s, &loop.edge, verdicts[PER_ELEMENT], outputs);
    place_stores(&s, &loop.edge, outputs);

    choose_tile(&loop, machine);
    verify_loop(&loop);
    return loop;
}

int reads_of(const Instruction *it, Node *values[3]) {
    Node *node = it->node;
    memcpy(values, node->in, sizeof node->in);
    switch (it->action) {
    case DO_LOAD: return 0;
    case DO_COMPUTE:
    case DO_PAIRS:
    case DO_WATCH_EXTREME: return arity(node);
    case DO_FAST: values[0] = node->in[2]; return 1;
    case DO_RARE: values[1] = node->in[2]; return 2;
    case DO_REPEAT: values[0] = node->in[0]->in[0]; return 1;
    case DO_WATCH_SIZE: values[1] = node->in[1]->in[0]; return 2;
    case DO_WATCH:
    case DO_CHECK:
    case DO_STORE:
        values[0] = node;
        values[1] = it->fault;
        return it->fault ? 2 : 1;
    }
    __builtin_unreachable();
}
