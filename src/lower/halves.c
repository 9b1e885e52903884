// Keeps f16 and bf16 in their 16 bits when a program only compares, chooses and changes signs.
// It then has twice the lanes, and no conversions. One value that must widen leaves all as it was.
#include "lower/expand.h"
#include "lower/program.h"

#include <math.h>

typedef struct {
    Graph *g;
    Type type;
    Node **narrowed; // by node: a bool, an integer, or the bits of a half as an i16
    bool possible;
} Narrower;

static Node *constant(const Narrower *n, int bits) {
    return integer(n->g, EW_I16, bits);
}

static int infinity(const Narrower *n) {
    return n->type == EW_F16 ? 0x7c00 : 0x7f80;
}

static Node *magnitude(const Narrower *n, Node *x) {
    return op2(n->g, N_AND, x, constant(n, 0x7fff));
}

static Node *is_number(const Narrower *n, Node *x) {
    return op2(n->g, N_LT, magnitude(n, x), constant(n, infinity(n) + 1));
}

// An integer in the same order as the number, with both zeros at 0.
static Node *rank(const Narrower *n, Node *x) {
    if (x->code == N_AND && is_exactly(x->in[1], 0x7fff))
        return x;
    return choose(n->g, is_negative(n->g, x), op2(n->g, N_SUB, constant(n, 0x8000), x), x);
}

// Two numbers with the sign bit clear are in the order of their bits, and two with it set in the
// reverse order. That carries along a NaN of one sign; the largest bits show one of the other.
static Node *extreme(const Narrower *n, bool least, Node *a, Node *b) {
    Graph *g = n->g;
    Node *x = bitcast(g, EW_U16, a), *y = bitcast(g, EW_U16, b);
    Node *forward = op2(g, least ? N_MIN : N_MAX, a, b);
    Node *reverse = bitcast(g, EW_I16, op2(g, least ? N_MAX : N_MIN, x, y));
    Node *result = least ? choose(g, is_negative(g, reverse), reverse, forward)
                         : choose(g, is_negative(g, forward), reverse, forward);
    Node *largest = least ? op2(g, N_MAX, a, b) : op2(g, N_MAX, x, y);
    if (is_exactly(is_number(n, b), 1)) {
        result = b->bits & 0x8000 ? reverse : forward;
        largest = least ? a : x;
    }
    Node *bound = number(g, largest, infinity(n) | (least ? 0 : 0x8000));
    return choose(g, op2(g, N_LT, bound, largest), bitcast(g, EW_I16, largest), result);
}

// NULL unless it is a constant that the type holds exactly.
static Node *exact_bits(const Narrower *n, Node *node) {
    if (!is_constant(node))
        return NULL;
    double size = fabs(real_of(node));
    int sign = (int)(node->bits >> 16) & 0x8000, fraction_bits = DTYPES[n->type].precision - 1;
    if (!isfinite(size))
        return constant(n, isnan(size) ? 0x7fff : sign | infinity(n));
    int lowest = 1 - (infinity(n) >> fraction_bits) / 2;
    int exponent = ilogb(size) < lowest ? lowest : ilogb(size);
    double steps = ldexp(size, fraction_bits - exponent);
    int bits = ((exponent - lowest) << fraction_bits) + (int)steps;
    return steps == floor(steps) && bits < infinity(n) ? constant(n, sign | bits) : NULL;
}

static Node *narrow(Narrower *n, Node *node);

// A side of a comparison. An invariant may lie between two halves, and then has the ranks of both.
typedef struct {
    Node *bits, *below, *above;
} Side;

static Side side_of(Narrower *n, Node *node) {
    Graph *g = n->g;
    if (node->varies || exact_bits(n, node)) {
        Node *bits = narrow(n, node);
        return bits ? (Side){bits, rank(n, bits), rank(n, bits)} : (Side){0};
    }
    Node *nearest = pack(g, n->type, node), *back = unpack(g, n->type, nearest);
    Node *bits = bitcast(g, EW_I16, nearest), *at = rank(n, bits), *one = constant(n, 1);
    return (Side){bits, choose(g, op2(g, N_LT, node, back), op2(g, N_SUB, at, one), at),
                  choose(g, op2(g, N_LT, back, node), op2(g, N_ADD, at, one), at)};
}

static Node *compare(Narrower *n, Node *node) {
    Graph *g = n->g;
    Side a = side_of(n, node->in[0]), b = side_of(n, node->in[1]);
    if (!n->possible)
        return NULL;
    Node *holds = node->code == N_LT   ? op2(g, N_LT, a.below, b.above)
                  : node->code == N_LE ? op2(g, N_LE, a.above, b.below)
                                       : op2(g, N_AND, op2(g, N_EQ, a.below, b.below),
                                             op2(g, N_EQ, a.above, b.above));
    return op2(g, N_AND, holds, op2(g, N_AND, is_number(n, a.bits), is_number(n, b.bits)));
}

static Node *narrow_float(Narrower *n, Node *node, Node **x) {
    Graph *g = n->g;
    Node *sign = constant(n, 0x8000);
    switch ((int)node->code) {
    case N_NEG: return op2(g, N_XOR, x[0], sign);
    case N_ABS: return magnitude(n, x[0]);
    case N_COPYSIGN: return op2(g, N_OR, magnitude(n, x[0]), op2(g, N_AND, x[1], sign));
    case N_MIN:
    case N_MAX: return extreme(n, node->code == N_MIN, x[0], x[1]);
    case N_TO_F16:
    case N_TO_BF16:
        return node->code == (n->type == EW_F16 ? N_TO_F16 : N_TO_BF16) ? bitcast(g, EW_U16, x[0])
                                                                        : NULL;
    default: return NULL;
    }
}

static Node *rewrite(Narrower *n, Node *node) {
    Graph *g = n->g;
    if (node->type == EW_F32 && is_constant(node))
        return exact_bits(n, node);
    if (!node->varies || node->code == N_ARGUMENT)
        return bits_of(node->type) <= 16 ? node : NULL;
    if (node->type == EW_BOOL && node->in[0]->type == EW_F32)
        return compare(n, node);
    Node *x[3];
    for (int i = 0; i < 3; i++)
        x[i] = i < arity(node) ? narrow(n, node->in[i]) : node;
    if (!n->possible)
        return NULL;
    if (node->code == N_FROM_F16 || node->code == N_FROM_BF16)
        return node->code == (n->type == EW_F16 ? N_FROM_F16 : N_FROM_BF16)
                   ? bitcast(g, EW_I16, x[0])
                   : NULL;
    if (node->code == N_SELECT)
        return choose(g, x[0], x[1], x[2]);
    if (node->in[0]->type == EW_F32)
        return narrow_float(n, node, x);
    if (bits_of(node->type) > 16 || node->code >= N_RARE)
        return NULL;
    struct Node rebuilt = {.code = node->code, .type = node->type};
    for (int i = 0; i < arity(node) && i < 3; i++)
        rebuilt.in[i] = x[i];
    return intern(g, rebuilt);
}

static Node *narrow(Narrower *n, Node *node) {
    if (n->possible && !n->narrowed[node->id]) {
        n->narrowed[node->id] = rewrite(n, node);
        n->possible = n->narrowed[node->id] != NULL;
    }
    return n->narrowed[node->id];
}

void keep_halves_narrow(Program *program) {
    Graph *g = program->graph;
    int count = g->count;
    for (Type type = EW_F16; type <= EW_BF16; type++) {
        Narrower n = {g, type, NEW(g->context, Node *, count),
                      is_exactly(program->verdicts[PER_ELEMENT].failed, 0)};
        for (int i = 0; i < program->operand_count; i++) {
            Node *node = program->operands[i].node;
            if (program->operands[i].role == EW_OUTPUT)
                n.possible = node->type != EW_F32 && narrow(&n, node) && n.possible;
        }
        for (int i = 0; i < program->operand_count && n.possible; i++)
            if (program->operands[i].role == EW_OUTPUT)
                program->operands[i].node = n.narrowed[program->operands[i].node->id];
        if (n.possible)
            return;
    }
}
