// Proves that a NaN has no payload in its low 16 bits, so that rounding it to bf16 needs no test.
//
// A float operation makes the default NaN, or passes on an operand's. bf16 inputs start out tame.
#include "lower/graph.h"

#include <math.h>

static bool is_tame(uint64_t bits) {
    return (bits & 0x7fffffff) <= 0x7f800000 || !(bits & 0xffff);
}

static bool is_only_sign(Node *node) {
    if (node->code == N_AND || node->code == N_SHL)
        return is_constant(node->in[1]) &&
               (uint32_t)node->in[1]->bits == (node->code == N_AND ? 0x80000000 : 31);
    return is_constant(node) && (uint32_t)node->bits == 0x80000000;
}

static bool is_compared_with_itself(Node *condition, Node *node) {
    return condition->code == N_EQ && condition->in[0] == node && condition->in[1] == node;
}

bool has_tame_nan(Node *node) {
    Node *a = node->in[0], *b = node->in[1];
    if (bits_of(node->type) != 32)
        return false;
    bool all = true;
    switch ((int)node->code) {
    case N_CONSTANT: return is_tame(node->bits);
    case N_FROM_BF16: return true;
    case N_CONVERT: return node->type == EW_F32 && is_integer(a->type);
    case N_BITCAST: return a->tame_nan;
    case N_SHL: return is_constant(b) && b->bits >= 16;
    case N_OR:
    case N_XOR: return (a->tame_nan && is_only_sign(b)) || (b->tame_nan && is_only_sign(a));
    case N_COPYSIGN: return a->tame_nan;
    case N_SELECT:
    case N_RARE: return (b->tame_nan || is_compared_with_itself(a, b)) && node->in[2]->tame_nan;
    case N_LOOKUP:
        for (int i = 0; i < node->table->count; i++)
            all &= is_tame(node->table->bits[i]);
        return all;
    case N_MIN:
    case N_MAX: // Of two floats that vary, x86 joins the bits of a NaN and a number.
        if (node->type != EW_F32)
            return a->tame_nan && b->tame_nan;
        return a->tame_nan && is_constant(b) && isfinite(real_of(b));
    case N_ARGUMENT:
    case N_STATE:
    case N_FROM_F16: return false;
    default:
        for (int i = 0; i < arity(node); i++)
            all &= node->in[i]->tame_nan;
        return all && node->type == EW_F32;
    }
}
