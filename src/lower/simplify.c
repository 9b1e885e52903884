// Folds constants, and applies the identities that hold for every input.
#include "lower/graph.h"

#include <math.h>

static bool is_real(Node *node, double value) {
    return is_constant(node) && is_float(node->type) && real_of(node) == value;
}

static bool is_opposite(Node *a, Node *b) {
    return (a->code == N_NOT && a->in[0] == b) || (b->code == N_NOT && b->in[0] == a);
}

static Node *fold_conversion(Graph *g, Type to, Node *a) {
    if (is_float(a->type)) {
        double x = real_of(a);
        if (is_float(to))
            return real(g, to, x);
        bool fits = x > -0x1p63 && x < 0x1p64;
        return integer(g, to, !fits ? 1ULL << 63 : x < 0 ? (uint64_t)(int64_t)x : (uint64_t)x);
    }
    if (to == EW_F32)
        return real(g, to, is_signed(a->type) ? (float)(int64_t)a->bits : (float)a->bits);
    if (to == EW_F64)
        return real(g, to, is_signed(a->type) ? (double)(int64_t)a->bits : (double)a->bits);
    return integer(g, to, a->bits);
}

// For these operations an f64 result, rounded again to f32, is the f32 result.
static Node *fold_float(Graph *g, Node *node) {
    Type t = node->type;
    double a = real_of(node->in[0]), b = node->in[1] ? real_of(node->in[1]) : 0;
    uint64_t sign = 1ULL << (bits_of(t) - 1);
    switch ((int)node->code) {
    case N_ADD: return real(g, t, a + b);
    case N_SUB: return real(g, t, a - b);
    case N_MUL: return real(g, t, a * b);
    case N_DIV: return real(g, t, a / b);
    case N_SQRT: return real(g, t, sqrt(a));
    case N_NEG: return integer(g, t, node->in[0]->bits ^ sign);
    case N_ABS: return integer(g, t, node->in[0]->bits & ~sign);
    case N_FLOOR: return real(g, t, floor(a));
    case N_CEIL: return real(g, t, ceil(a));
    case N_TRUNC: return real(g, t, trunc(a));
    case N_ROUND: return real(g, t, rint(a));
    case N_LT: return truth(g, a < b);
    case N_LE: return truth(g, a <= b);
    case N_EQ: return truth(g, a == b);
    default: return NULL;
    }
}

static Node *fold_integer(Graph *g, Node *node) {
    Type t = node->type;
    uint64_t a = node->in[0]->bits, b = node->in[1] ? node->in[1]->bits : 0;
    bool with_sign = is_signed(node->in[0]->type);
    bool less = with_sign ? (int64_t)a < (int64_t)b : a < b;
    switch ((int)node->code) {
    case N_ADD: return integer(g, t, a + b);
    case N_SUB: return integer(g, t, a - b);
    case N_MUL: return integer(g, t, a * b);
    case N_NEG: return integer(g, t, -a);
    case N_ABS: return integer(g, t, less ? -a : a);
    case N_MIN: return integer(g, t, less ? a : b);
    case N_MAX: return integer(g, t, less ? b : a);
    case N_SHL: return integer(g, t, a << (b & 63));
    case N_SHR:
        return integer(g, t, with_sign ? (uint64_t)((int64_t)a >> (b & 63)) : a >> (b & 63));
    case N_AND: return integer(g, t, a & b);
    case N_OR: return integer(g, t, a | b);
    case N_XOR: return integer(g, t, a ^ b);
    case N_NOT: return integer(g, t, ~a);
    case N_LT: return truth(g, less);
    case N_LE: return truth(g, less || a == b);
    case N_EQ: return truth(g, a == b);
    default: return NULL;
    }
}

static Node *fold(Graph *g, Node *node) {
    Node *a = node->in[0];
    for (int i = 0; i < arity(node); i++)
        if (!is_constant(node->in[i]))
            return NULL;
    if (node->code == N_CONVERT)
        return fold_conversion(g, node->type, a);
    if (node->code == N_BITCAST)
        return integer(g, node->type, a->bits);
    if (node->code == N_LOOKUP)
        return integer(g, node->type, node->table->bits[a->bits & (node->table->count - 1)]);
    return is_float(a->type) ? fold_float(g, node) : fold_integer(g, node);
}

static Node *simplify_logic(Graph *g, Node *node) {
    Node *a = node->in[0], *b = node->in[1];
    Node *absorbing = integer(g, node->type, node->code == N_AND ? 0 : UINT64_MAX);
    if (a == b || b == op1(g, N_NOT, absorbing))
        return a;
    return b == absorbing || is_opposite(a, b) ? absorbing : NULL;
}

static Node *simplify_not(Graph *g, Node *a) {
    if (a->code == N_NOT)
        return a->in[0];
    if ((a->code == N_LT || a->code == N_LE) && !is_float(a->in[0]->type))
        return op2(g, a->code == N_LT ? N_LE : N_LT, a->in[1], a->in[0]);
    return NULL;
}

static Node *simplify_choice(Graph *g, Node *node) {
    Node *condition = node->in[0], *a = node->in[1], *b = node->in[2];
    if (is_constant(condition) || a == b)
        return is_exactly(condition, 1) ? a : b;
    if (node->code == N_SELECT && condition->code == N_NOT)
        return choose(g, condition->in[0], b, a);
    return NULL;
}

// Division by a power of two is multiplication by its exact reciprocal.
static Node *simplify_division(Graph *g, Node *a, Node *b) {
    int exponent = 0;
    if (!is_float(b->type) || !is_constant(b) || fabs(frexp(real_of(b), &exponent)) != 0.5 ||
        exponent < -120 || exponent > 120)
        return NULL;
    return op2(g, N_MUL, a, real(g, b->type, 1 / real_of(b)));
}

static Node *simplify_conversion(Graph *g, Type to, Node *a) {
    if (a->type == to)
        return a;
    if (is_integer(a->type) && is_integer(to) && bits_of(a->type) == bits_of(to))
        return bitcast(g, to, a);
    if (to == EW_F32 && a->code == N_CONVERT && a->type == EW_F64 && a->in[0]->type == EW_F32)
        return a->in[0];
    return NULL;
}

Node *simplify(Graph *g, Node *node) {
    Node *folded = fold(g, node);
    if (folded)
        return folded;
    Node *a = node->in[0], *b = node->in[1];
    bool exact = !is_float(a->type);
    switch ((int)node->code) {
    case N_ADD: return is_exactly(b, exact ? 0 : 1ULL << (bits_of(a->type) - 1)) ? a : NULL;
    case N_SUB:
    case N_XOR:
    case N_SHL:
    case N_SHR: return is_exactly(b, 0) ? a : NULL;
    case N_MUL:
        if (is_real(b, -1))
            return op1(g, N_NEG, a);
        return (exact ? is_exactly(b, 1) : is_real(b, 1)) ? a : NULL;
    case N_DIV: return simplify_division(g, a, b);
    case N_NEG: return a->code == N_NEG ? a->in[0] : NULL;
    case N_ABS:
        if (exact && !is_signed(a->type))
            return a;
        return a->code == N_NEG || a->code == N_ABS ? op1(g, N_ABS, a->in[0]) : NULL;
    case N_MIN:
    case N_MAX: return a == b ? a : NULL;
    case N_AND:
        if (is_constant(b) && a->code == N_AND && a->in[1] == b)
            return a;
        return simplify_logic(g, node);
    case N_OR: return simplify_logic(g, node);
    case N_NOT: return simplify_not(g, a);
    case N_EQ: return exact && a == b ? truth(g, true) : NULL;
    case N_LT: return exact && !is_signed(a->type) && is_exactly(b, 0) ? truth(g, false) : NULL;
    case N_SELECT:
    case N_RARE: return simplify_choice(g, node);
    case N_CONVERT: return simplify_conversion(g, node->type, a);
    case N_BITCAST:
        if (a->type == node->type)
            return a;
        return a->code == N_BITCAST ? bitcast(g, node->type, a->in[0]) : NULL;
    case N_TO_F16: return a->code == N_FROM_F16 ? a->in[0] : NULL;
    case N_TO_BF16: return a->code == N_FROM_BF16 ? a->in[0] : NULL;
    default: return NULL;
    }
}
