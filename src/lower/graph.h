// What one element computes: a graph of machine operations, in which equal nodes are one node.
#ifndef EW_GRAPH_H
#define EW_GRAPH_H

#include "parser/tree.h"

// No node has a half type: its bits are a u16, and its value an f32. The cost is in vector
// instructions, roughly.
//     id  name  arity  cost  commutes
#define CODES(CODE)                                                                                \
    CODE(CONSTANT, "constant", 0, 0, false)                                                        \
    CODE(ARGUMENT, "argument", 0, 1, false)                                                        \
    CODE(ADD, "add", 2, 1, true)                                                                   \
    CODE(SUB, "sub", 2, 1, false)                                                                  \
    CODE(MUL, "mul", 2, 1, true)                                                                   \
    CODE(DIV, "div", 2, 8, false) /* integers: toward zero, and must not trap */                   \
    CODE(NEG, "neg", 1, 1, false)                                                                  \
    CODE(ABS, "abs", 1, 1, false)                                                                  \
    CODE(MIN, "min", 2, 1, true)                                                                   \
    CODE(MAX, "max", 2, 1, true)                                                                   \
    CODE(ADD_SATURATING, "add.saturating", 2, 1, true)                                             \
    CODE(SUB_SATURATING, "sub.saturating", 2, 1, false)                                            \
    CODE(MUL_OVERFLOWS, "mul.overflows", 2, 16, true)                                              \
    CODE(SHL, "shl", 2, 1, false) /* by less than the width */                                     \
    CODE(SHR, "shr", 2, 1, false)                                                                  \
    CODE(AND, "and", 2, 1, true)                                                                   \
    CODE(OR, "or", 2, 1, true)                                                                     \
    CODE(XOR, "xor", 2, 1, true)                                                                   \
    CODE(NOT, "not", 1, 0, false)                                                                  \
    CODE(LT, "lt", 2, 1, false)                                                                    \
    CODE(LE, "le", 2, 1, false)                                                                    \
    CODE(EQ, "eq", 2, 1, true)                                                                     \
    CODE(SELECT, "select", 3, 1, false)                                                            \
    CODE(SQRT, "sqrt", 1, 12, false)                                                               \
    CODE(FMA, "fma", 3, 1, false)                                                                  \
    CODE(COPYSIGN, "copysign", 2, 1, false)                                                        \
    CODE(FLOOR, "floor", 1, 1, false)                                                              \
    CODE(CEIL, "ceil", 1, 1, false)                                                                \
    CODE(TRUNC, "trunc", 1, 1, false)                                                              \
    CODE(ROUND, "round", 1, 1, false)                                                              \
    CODE(SCALE, "scale", 2, 1, false)                                                              \
    CODE(EXPONENT, "exponent", 1, 1, false)                                                        \
    CODE(MANTISSA, "mantissa", 1, 1, false)                                                        \
    CODE(REDUCE, "reduce", 2, 1, false)                                                            \
    CODE(FRACTION, "fraction", 1, 1, false)                                                        \
    CODE(MIN_MAGNITUDE, "min.magnitude", 2, 1, true)                                               \
    CODE(MAX_MAGNITUDE, "max.magnitude", 2, 1, true)                                               \
    CODE(ROUGH_RSQRT, "rsqrt.rough", 1, 1, false)                                                  \
    CODE(CONVERT, "convert", 1, 1, false) /* float to integer: only for values that fit */         \
    CODE(BITCAST, "bitcast", 1, 0, false)                                                          \
    CODE(FROM_F16, "from_f16", 1, 1, false)                                                        \
    CODE(TO_F16, "to_f16", 1, 1, false)                                                            \
    CODE(FROM_BF16, "from_bf16", 1, 2, false)                                                      \
    CODE(TO_BF16, "to_bf16", 1, 5, false)                                                          \
    CODE(LOOKUP, "lookup", 1, 1, false)                                                            \
    CODE(RARE, "rare", 3, 0, false)      /* condition, slow, fast */                               \
    CODE(STATE, "state", 1, 0, false)    /* what a REPEAT changes, with its first value */         \
    CODE(REPEAT, "repeat", 2, 64, false) /* the STATE and its next value; `bits` is the bound */

typedef enum {
#define CODE(id, ...) N_##id,
    CODES(CODE)
#undef CODE
} Code;

typedef struct {
    const char *name;
    int arity, cost;
    bool commutes;
} CodeInfo;

static const CodeInfo CODE_INFO[] = {
#define CODE(id, ...) {__VA_ARGS__},
    CODES(CODE)
#undef CODE
};

// Entries in the form of a constant's `bits`.
typedef struct Entries {
    struct Entries *next;
    uint64_t *bits;
    int count, number;
} Entries;

typedef const struct Node Node;
struct Node {
    Code code;
    Type type;
    Node *in[3];
    uint64_t bits; // of a constant: a float's encoding, or an integer extended by its sign
    const Entries *table;
    int depth;       // the longest chain of operands below it
    int id;          // above those of its operands
    bool varies;     // from one element to the next
    bool tame_nan;   // if these bits are an f32 NaN, its low 16 bits are zero
    uint64_t inputs; // a bit for each input that it depends on; the last bit stands for the rest
};

typedef struct {
    Context *context;
    Node **nodes, **buckets;
    int count, capacity;
    Entries *tables;
} Graph;

static inline int arity(Node *node) {
    return CODE_INFO[node->code].arity;
}

static inline bool is_constant(Node *node) {
    return node->code == N_CONSTANT;
}

static inline bool is_exactly(Node *node, uint64_t bits) {
    return is_constant(node) && node->bits == bits;
}

double real_of(Node *constant);

// Finds or adds the node, after simplifying it.
Node *intern(Graph *g, struct Node node);

Node *integer(Graph *g, Type type, uint64_t bits);
Node *real(Graph *g, Type type, double value);
Node *typed_constant(Graph *g, Type type, Constant value);
Node *argument(Graph *g, Type type, int index, bool varies);
Node *lookup(Graph *g, Type type, const Table *table, Node *index);
Node *new_state(Graph *g, Node *first);

// The result's type follows from the operands'.
Node *op1(Graph *g, Code code, Node *a);
Node *op2(Graph *g, Code code, Node *a, Node *b);
Node *op3(Graph *g, Code code, Node *a, Node *b, Node *c);

static inline Node *convert(Graph *g, Type type, Node *a) {
    return intern(g, (struct Node){.code = N_CONVERT, .type = type, .in = {a}});
}

static inline Node *bitcast(Graph *g, Type type, Node *a) {
    return intern(g, (struct Node){.code = N_BITCAST, .type = type, .in = {a}});
}

static inline Node *choose(Graph *g, Node *condition, Node *a, Node *b) {
    return op3(g, N_SELECT, condition, a, b);
}

static inline Node *truth(Graph *g, bool value) {
    return integer(g, EW_BOOL, value);
}

// A small whole number in the type of `like`.
static inline Node *number(Graph *g, Node *like, int64_t value) {
    return is_float(like->type) ? real(g, like->type, (double)value)
                                : integer(g, like->type, value);
}

static inline Node *differs(Graph *g, Node *a, Node *b) {
    return op1(g, N_NOT, op2(g, N_EQ, a, b));
}

static inline Node *is_negative(Graph *g, Node *a) {
    return op2(g, N_LT, a, number(g, a, 0));
}

bool has_tame_nan(Node *node);

// A simpler node with the same bits, or NULL.
Node *simplify(Graph *g, Node *node);

#endif
