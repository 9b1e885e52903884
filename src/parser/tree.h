// The typed tree: one function at fixed types, with every name resolved and conversion explicit.
#ifndef EW_TREE_H
#define EW_TREE_H

#include "base/context.h"
#include "parser/ops.h"

// An integer or bool is in `bits`, extended by its sign. A float is in `real`, already rounded to
// the type that carries it.
typedef union {
    uint64_t bits;
    double real;
} Constant;

typedef struct {
    Constant *entries;
    int count;
} Table;

typedef enum { WRAPPING, CHECKED, SATURATING } Overflow;

typedef enum {
    TERM_CONSTANT, // value
    TERM_LOCAL,    // slot
    TERM_OP,       // op and overflow; for float // % **, `callee` is the library's implementation
    TERM_CAST,     // the language's cast to `type`, with overflow
    TERM_CARRY,    // to the type that carries `type`: like a cast, but does not round to a half
    TERM_BITCAST,
    TERM_SELECT, // condition, then, else
    TERM_CALL,   // callee; `type` is that of its first result
    // The rest occur only in the library.
    TERM_RARE,     // like select, where the condition is seldom true
    TERM_TRUNCATE, // float to integer, for values that fit
    TERM_POLY,     // table, at operand 0
    TERM_LOOKUP,   // table, at operand 0
    TERM_REPEAT,   // callee, applied to its own result at most `value.bits` times
} TermKind;

typedef struct Function Function;

typedef struct Term {
    TermKind kind;
    Type type;
    Span span;
    struct Term **operands;
    int operand_count;
    Op op;
    Overflow overflow;
    int slot;
    Constant value;
    const Table *table;
    const Function *callee;
} Term;

// A `require` has a message. A `let` has none, and fills `slot_count` slots from `slot` on: more
// than one only when its value is a call.
typedef struct Step {
    struct Step *next;
    const Term *value;
    int slot, slot_count;
    const char *message;
    Span span;
} Step;

struct Function {
    const char *name;
    bool from_library;
    int argument_count; // they fill the first slots
    int slot_count;
    const Step *steps;
    Term **results;
    int result_count;
};

// A kernel ready to lower. The function takes the signature's inputs and params, each of its
// `dtype` (an f16 or bf16 param unrounded, in f32), and gives its outputs before the final store.
typedef struct {
    ew_signature signature;
    const Function *function;
} Entry;

#endif
