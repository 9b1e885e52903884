// Writes a loop as text, for `ew explain`.
#include "lower/loop.h"

#include <inttypes.h>

typedef struct {
    FILE *out;
    const Loop *loop;
    int *names; // values are numbered in the order that they are shown
    int name_count;
} Printer;

static void print_constant(FILE *out, Node *node) {
    if (is_float(node->type))
        fprintf(out, "%.*g", node->type == EW_F32 ? 9 : 17, real_of(node));
    else if (node->type == EW_BOOL)
        fputs(node->bits ? "true" : "false", out);
    else
        fprintf(out, is_signed(node->type) ? "%" PRId64 : "%" PRIu64, node->bits);
}

static void print_value(Printer *p, const char *before, Node *node) {
    fputs(before, p->out);
    if (is_constant(node)) {
        print_constant(p->out, node);
        return;
    }
    if (!p->names[node->id])
        p->names[node->id] = ++p->name_count;
    fprintf(p->out, "%%%d", p->names[node->id]);
}

static void print_operation(Printer *p, Node *node) {
    fputs(CODE_INFO[node->code].name, p->out);
    if (node->table)
        fprintf(p->out, " table%d,", node->table->number);
    for (int i = 0; i < arity(node); i++)
        print_value(p, i ? ", " : " ", node->in[i]);
}

static void print_block(Printer *p, const Block *block, int depth);

static void print_body(Printer *p, const Instruction *it, int depth) {
    fputs(":\n", p->out);
    print_block(p, &it->body, depth + 1);
    fprintf(p->out, "%*s", 4 * (depth + 1), "");
    print_value(p, "yield ", it->node->in[1]);
}

static void print_instruction(Printer *p, const Instruction *it, int depth) {
    FILE *out = p->out;
    Node *node = it->node;
    const Operand *operand = &p->loop->program.operands[it->operand];
    if (defines(it)) {
        print_value(p, "", node);
        fprintf(out, ": %s = ", type_name(node->type));
    }
    switch (it->action) {
    case DO_LOAD:
        fprintf(out, operand->role == EW_PARAM ? "splat %s" : "load %s[i]", operand->name);
        break;
    case DO_COMPUTE: print_operation(p, node); break;
    case DO_PAIRS:
        print_operation(p, node);
        fputs(p->loop->dealt ? ", in pairs of even and odd elements" : ", in pairs", out);
        break;
    case DO_FAST: print_value(p, "", node->in[2]); break;
    case DO_RARE:
        print_value(p, "", node->in[2]);
        print_value(p, ", but in any lanes where ", node->in[0]);
        print_body(p, it, depth);
        break;
    case DO_REPEAT:
        print_value(p, "repeat ", node->in[0]);
        print_value(p, " from ", node->in[0]->in[0]);
        fprintf(out, " until it settles, at most %" PRIu64 " times", node->bits);
        print_body(p, it, depth);
        break;
    case DO_WATCH: print_value(p, "watch ", node); break;
    case DO_WATCH_EXTREME:
        fputs("watch extreme ", out);
        print_operation(p, node);
        break;
    case DO_WATCH_SIZE:
        print_value(p, "watch size of ", node->in[1]->in[0]);
        print_value(p, node->code == N_LT ? " above " : " at least ", node->in[0]);
        break;
    case DO_CHECK:
        print_value(p, "check not ", node);
        print_value(p, ", else fault ", it->fault);
        break;
    case DO_STORE:
        fprintf(out, "store %s[i]", operand->name);
        print_value(p, ", ", node);
        break;
    }
}

static void print_block(Printer *p, const Block *block, int depth) {
    for (int i = 0; i < block->count; i++) {
        if (i && block->items[i].phase != block->items[i - 1].phase)
            fputs("  on the next pass:\n", p->out);
        fprintf(p->out, "%*s", 4 * depth, "");
        print_instruction(p, &block->items[i], depth);
        fputc('\n', p->out);
    }
}

// Each table is shown once, where it is first used.
static void print_tables(Printer *p, const Block *block, bool *shown) {
    for (int i = 0; i < block->count; i++) {
        const Instruction *it = &block->items[i];
        print_tables(p, &it->body, shown);
        if (it->action != DO_COMPUTE || !it->node->table || shown[it->node->table->number])
            continue;
        const Entries *table = it->node->table;
        shown[table->number] = true;
        fprintf(p->out, "table%d:", table->number);
        for (int k = 0; k < table->count; k++) {
            fputs(k % 4 ? " " : "\n    ", p->out);
            print_constant(p->out, &(Node){N_CONSTANT, it->node->type, .bits = table->bits[k]});
        }
        fputc('\n', p->out);
    }
}

void print_loop(FILE *out, const Loop *loop, const Checks *checks) {
    const Graph *g = loop->program.graph;
    Printer p = {out, loop, NEW(g->context, int, g->count), 0};
    const Block *blocks[] = {&loop->entry, &loop->preamble, &loop->main, &loop->edge};
    const char *titles[] = {
        "on entry",
        "hoisted, if n > 0",
        format(g->context, "main loop, i += %d: %d interleaved x %d lanes, pipelined %d deep",
               loop->parts * loop->lanes, loop->parts, loop->lanes, loop->phases),
        format(g->context, "edge loop, i += %d: %d lanes, masked", loop->lanes, loop->lanes),
    };
    for (int i = 0; i < 4; i++) {
        if (blocks[i]->count)
            fprintf(out, "%s:\n", titles[i]);
        print_block(&p, blocks[i], 1);
    }
    for (int i = 0; i < loop->program.failure_count; i++) {
        const Failure *failure = &loop->program.failures[i];
        const ew_check *check = &checks->items[failure->fault >> FAULT_STATUS_BITS];
        fprintf(out, "fault %d: %s: %s\n", failure->fault, check->place, check->text);
    }
    bool *shown = NEW(g->context, bool, g->tables ? g->tables->number + 1 : 1);
    for (int i = 0; i < 4; i++)
        print_tables(&p, blocks[i], shown);
}
