// Cuts a program where its work depends on only some inputs, so that broadcasts need not repeat it.
#include "lower/loop.h"

#include <stdlib.h>

// A stage costs a store and a load for each temporary. Less work than this, in quarters of an
// operation for each, is cheaper to repeat.
enum { WORTH_A_TEMPORARY = 24, MOST_GROUPS = 64 };

// The nodes that depend on one set of inputs.
typedef struct {
    uint64_t inputs;
    int cost;
    Node **exits; // those that other groups, or the outputs, use
    int exit_count;
} Group;

typedef struct {
    Context *context;
    const Program *program;
    Group groups[MOST_GROUPS];
    int group_count;
    Node *never;
    bool *visited, *leaves_group;
    int *number_of; // one more than the node's number as a stage's operand, or 0
} Cutter;

static Group *group_of(Cutter *c, Node *node) {
    for (int i = 0; i < c->group_count; i++)
        if (c->groups[i].inputs == node->inputs)
            return &c->groups[i];
    if (c->group_count == MOST_GROUPS)
        return NULL;
    c->groups[c->group_count].inputs = node->inputs;
    return &c->groups[c->group_count++];
}

// Follows what the main loop computes. Slow arms work out what they need again.
static void visit(Cutter *c, Node *node, uint64_t user) {
    if (!node->inputs || node->code == N_ARGUMENT)
        return;
    Group *group = group_of(c, node);
    if (group && user != node->inputs && !c->leaves_group[node->id]) {
        c->leaves_group[node->id] = true;
        PUSH(c->context, group->exits, group->exit_count, node);
    }
    if (c->visited[node->id])
        return;
    c->visited[node->id] = true;
    if (group)
        group->cost += cost_of(node);
    for (int i = 0; i < arity(node) && node->code != N_REPEAT; i++)
        if (node->code != N_RARE || i != 1)
            visit(c, node->in[i], node->inputs);
}

static int fewest_inputs_first(const void *a, const void *b) {
    uint64_t x = ((const Group *)a)->inputs, y = ((const Group *)b)->inputs;
    return (x > y) - (x < y); // A subset's bits are the smaller number.
}

static void add_operand(Cutter *c, Stage *stage, Operand operand, int number) {
    int count = stage->program.operand_count;
    PUSH(c->context, stage->operands, count, number);
    PUSH(c->context, stage->program.operands, stage->program.operand_count, operand);
}

static void add_reads(Cutter *c, Stage *stage, bool *met, Node *node) {
    if (met[node->id])
        return;
    met[node->id] = true;
    if (c->number_of[node->id])
        add_operand(c, stage, (Operand){"operand", node->varies ? EW_INPUT : EW_PARAM, node},
                    c->number_of[node->id] - 1);
    else
        for (int i = 0; i < arity(node); i++)
            add_reads(c, stage, met, node->in[i]);
}

static Stage early_stage(Cutter *c, const Group *group, Staging *staging) {
    Stage stage = {.program.graph = c->program->graph};
    for (int i = 0; i < TIMING_COUNT; i++)
        stage.program.verdicts[i] = (Verdict){c->never, c->never};
    bool *met = NEW(c->context, bool, c->program->graph->count);
    for (int i = 0; i < group->exit_count; i++)
        add_reads(c, &stage, met, group->exits[i]);
    for (int i = 0; i < group->exit_count; i++) {
        Node *node = group->exits[i];
        int number = c->program->operand_count + staging->temporary_count;
        add_operand(c, &stage, (Operand){"temporary", EW_OUTPUT, node}, number);
        c->number_of[node->id] = number + 1;
        PUSH(c->context, staging->temporaries, staging->temporary_count, node->type);
    }
    return stage;
}

static Stage last_stage(Cutter *c) {
    const Program *p = c->program;
    Stage stage = {.program = *p};
    stage.program.operands = NULL;
    stage.program.operand_count = 0;
    bool *met = NEW(c->context, bool, p->graph->count);
    for (int i = 0; i < p->failure_count; i++) {
        add_reads(c, &stage, met, p->failures[i].happens);
        add_reads(c, &stage, met, p->failures[i].may_happen);
    }
    for (int i = 0; i < p->operand_count; i++)
        if (p->operands[i].role == EW_OUTPUT)
            add_reads(c, &stage, met, p->operands[i].node);
    for (int i = 0; i < p->operand_count; i++)
        if (p->operands[i].role == EW_OUTPUT)
            add_operand(c, &stage, p->operands[i], i);
    return stage;
}

Staging cut_into_stages(const Program *program) {
    Context *context = program->graph->context;
    int count = program->graph->count;
    Cutter c = {context,
                program,
                .never = truth(program->graph, false),
                .visited = NEW(context, bool, count),
                .leaves_group = NEW(context, bool, count),
                .number_of = NEW(context, int, count)};
    uint64_t all = 0;
    for (int i = 0; i < program->operand_count; i++) {
        const Operand *operand = &program->operands[i];
        all |= operand->node->inputs;
        if (operand->role == EW_OUTPUT)
            visit(&c, operand->node, 0);
        else
            c.number_of[operand->node->id] = i + 1;
    }
    qsort(c.groups, c.group_count, sizeof *c.groups, fewest_inputs_first);

    Staging staging = {0};
    for (int i = 0; i < c.group_count && staging.stage_count < EW_MAX_STAGES - 1; i++) {
        const Group *group = &c.groups[i];
        int temporaries = staging.temporary_count + group->exit_count;
        if (group->inputs != all && group->cost >= WORTH_A_TEMPORARY * group->exit_count &&
            temporaries <= EW_MAX_TEMPORARIES &&
            program->operand_count + temporaries <= EW_MAX_ARGUMENTS)
            PUSH(context, staging.stages, staging.stage_count, early_stage(&c, group, &staging));
    }
    if (staging.stage_count)
        PUSH(context, staging.stages, staging.stage_count, last_stage(&c));
    return staging;
}
