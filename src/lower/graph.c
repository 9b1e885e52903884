// Makes nodes, each at most once.
#include "lower/graph.h"

#include <string.h>

// LLVM takes about 20 microseconds for each node, and the passes recurse along chains.
enum { MOST_NODES = 500000, DEEPEST = 100000 };

typedef union {
    float value;
    uint32_t bits;
} Single;

double real_of(Node *constant) {
    return constant->type == EW_F32 ? (Single){.bits = (uint32_t)constant->bits}.value
                                    : (Constant){.bits = constant->bits}.real;
}

static uint64_t encode(Type type, Constant value) {
    if (type == EW_F32)
        return (Single){.value = (float)value.real}.bits;
    return value.bits;
}

static bool same(Node *a, Node *b) {
    return a->code == b->code && a->type == b->type && a->bits == b->bits && a->table == b->table &&
           a->in[0] == b->in[0] && a->in[1] == b->in[1] && a->in[2] == b->in[2];
}

static Node **bucket_of(const Graph *g, Node *node) {
    const uint64_t mixer = 0x9e3779b97f4a7c15;
    uint64_t hash = (node->bits ^ node->bits >> 32) * mixer + node->code * 16ULL + node->type;
    for (int i = 0; i < arity(node); i++) // NOLINTNEXTLINE(*NullDereference): a leaf has arity 0
        hash = hash * mixer + node->in[i]->id;
    hash = (hash + (node->table ? node->table->number : 0)) * mixer;
    for (hash >>= 32;; hash++) {
        Node **bucket = &g->buckets[hash & (g->capacity - 1)];
        if (!*bucket || same(*bucket, node))
            return bucket;
    }
}

static void make_room(Graph *g) {
    if (2 * g->count < g->capacity)
        return;
    g->capacity = g->capacity ? 4 * g->capacity : 512;
    g->buckets = NEW(g->context, Node *, g->capacity);
    for (int i = 0; i < g->count; i++)
        *bucket_of(g, g->nodes[i]) = g->nodes[i];
}

// Constants come last, so that rules look for them in one place.
static bool out_of_order(Node *a, Node *b) {
    return is_constant(a) != is_constant(b) ? is_constant(a) : a->id > b->id;
}

Node *intern(Graph *g, struct Node node) {
    if (node.in[1] && CODE_INFO[node.code].commutes && out_of_order(node.in[0], node.in[1])) {
        Node *first = node.in[0];
        node.in[0] = node.in[1];
        node.in[1] = first;
    }
    Node *simpler = arity(&node) ? simplify(g, &node) : NULL;
    if (simpler)
        return simpler;
    make_room(g);
    Node **bucket = bucket_of(g, &node);
    if (*bucket)
        return *bucket;
    for (int i = 0; i < arity(&node); i++) {
        // NOLINTNEXTLINE(*NullDereference): a leaf has arity 0
        node.varies |= node.in[i]->varies;
        node.inputs |= node.in[i]->inputs;
        node.depth = node.in[i]->depth >= node.depth ? node.in[i]->depth + 1 : node.depth;
    }
    if (g->count >= MOST_NODES || node.depth > DEEPEST)
        fail(g->context, EW_ERROR_SOURCE, NOWHERE,
             "the kernel needs more than %d machine operations, or %d in one chain\n"
             "split it into several kernels",
             MOST_NODES, DEEPEST);
    if (node.code == N_REPEAT) // Its state varies only inside it.
        node.varies = node.inputs != 0;
    node.tame_nan = has_tame_nan(&node);
    node.id = g->count;
    *bucket = memcpy(NEW(g->context, struct Node, 1), &node, sizeof node);
    PUSH(g->context, g->nodes, g->count, *bucket);
    return *bucket;
}

// Takes the encoding of a float too.
Node *integer(Graph *g, Type type, uint64_t bits) {
    int spare = type == EW_BOOL ? 63 : 64 - bits_of(type);
    bits <<= spare;
    bits = is_signed(type) ? (uint64_t)((int64_t)bits >> spare) : bits >> spare;
    return intern(g, (struct Node){.code = N_CONSTANT, .type = type, .bits = bits});
}

Node *typed_constant(Graph *g, Type type, Constant value) {
    return integer(g, type, encode(type, value));
}

Node *real(Graph *g, Type type, double value) {
    return typed_constant(g, type, (Constant){.real = value});
}

Node *argument(Graph *g, Type type, int index, bool varies) {
    uint64_t inputs = (uint64_t)varies << (index < 63 ? index : 63);
    struct Node node = {N_ARGUMENT, type, .bits = index, .varies = varies, .inputs = inputs};
    return intern(g, node);
}

Node *new_state(Graph *g, Node *first) {
    return intern(g, (struct Node){N_STATE, first->type, {first}, g->count, .varies = true});
}

Node *lookup(Graph *g, Type type, const Table *table, Node *index) {
    uint64_t *bits = NEW(g->context, uint64_t, table->count);
    for (int i = 0; i < table->count; i++)
        bits[i] = encode(type, table->entries[i]);
    Entries *found = g->tables;
    while (found && (found->count != table->count ||
                     memcmp(found->bits, bits, table->count * sizeof *bits) != 0))
        found = found->next;
    if (!found) {
        found = NEW(g->context, Entries, 1);
        *found = (Entries){g->tables, bits, table->count, g->tables ? g->tables->number + 1 : 0};
        g->tables = found;
    }
    return intern(g, (struct Node){N_LOOKUP, type, {index}, .table = found});
}

Node *op1(Graph *g, Code code, Node *a) {
    Type type = code == N_FROM_F16 || code == N_FROM_BF16 ? EW_F32
                : code == N_TO_F16 || code == N_TO_BF16   ? EW_U16
                                                          : a->type;
    return intern(g, (struct Node){.code = code, .type = type, .in = {a}});
}

Node *op2(Graph *g, Code code, Node *a, Node *b) {
    bool tests = code == N_LT || code == N_LE || code == N_EQ || code == N_MUL_OVERFLOWS;
    return intern(g, (struct Node){.code = code, .type = tests ? EW_BOOL : a->type, .in = {a, b}});
}

Node *op3(Graph *g, Code code, Node *a, Node *b, Node *c) {
    return intern(g, (struct Node){.code = code, .type = c->type, .in = {a, b, c}});
}
