// Asserts that a loop is well formed.
#undef NDEBUG
#include "lower/loop.h"

#include <assert.h>

static void verify_types(Node *node) {
    Node *a = node->in[0], *last = node->in[arity(node) - 1];
    switch ((int)node->code) {
    case N_SELECT:
    case N_RARE:
        assert(a->type == EW_BOOL && node->in[1]->type == node->type && last->type == node->type);
        break;
    case N_LT:
    case N_LE:
    case N_EQ:
    case N_MUL_OVERFLOWS: assert(node->type == EW_BOOL && a->type == last->type); break;
    case N_CONVERT: assert(a->type != EW_BOOL && node->type != EW_BOOL); break;
    case N_BITCAST:
    case N_LOOKUP: assert(bits_of(a->type) == bits_of(node->type)); break;
    case N_FROM_F16:
    case N_FROM_BF16: assert(a->type == EW_U16); break;
    case N_TO_F16:
    case N_TO_BF16: assert(a->type == EW_F32); break;
    default:
        for (int i = 0; i < arity(node); i++)
            assert(node->in[i]->type == node->type);
    }
    assert(!is_half(node->type));
}

static bool has(const bool *defined, Node *node) {
    return is_constant(node) || defined[node->id];
}

static void forget(const Block *block, bool *defined) {
    for (int i = 0; i < block->count; i++)
        if (defines(&block->items[i]))
            defined[block->items[i].node->id] = false;
}

static void verify_block(const Loop *loop, const Block *block, bool *defined, bool per_element) {
    bool stored = false;
    for (int i = 0; i < block->count; i++) {
        const Instruction *it = &block->items[i];
        Node *node = it->node;
        Node *reads[3];
        for (int k = reads_of(it, reads); k-- > 0;)
            assert(has(defined, reads[k]));
        assert(!stored || it->action == DO_STORE);
        assert(!i || it[-1].phase <= it->phase);
        stored = it->action == DO_STORE;
        if (it->action == DO_LOAD || it->action == DO_STORE)
            assert(loop->program.operands[it->operand].node == node);
        if (it->action == DO_REPEAT)
            defined[node->in[0]->id] = true;
        if (it->action == DO_RARE || it->action == DO_REPEAT) {
            verify_block(loop, &it->body, defined, per_element);
            assert(has(defined, node->in[1]));
            forget(&it->body, defined);
        }
        if (defines(it)) {
            assert(!defined[node->id] && (node->varies || !per_element));
            if (it->action != DO_LOAD)
                verify_types(node);
            defined[node->id] = true;
        }
    }
}

void verify_loop(const Loop *loop) {
    bool *defined = NEW(loop->program.graph->context, bool, loop->program.graph->count);
    verify_block(loop, &loop->entry, defined, false);
    verify_block(loop, &loop->preamble, defined, false);
    verify_block(loop, &loop->main, defined, true);
    forget(&loop->main, defined);
    verify_block(loop, &loop->edge, defined, true);
}
