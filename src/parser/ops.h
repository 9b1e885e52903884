// The table of primitives: the language's operators, and the calls that the compiler implements.
#ifndef EW_OPS_H
#define EW_OPS_H

#include "base/types.h"

// A name that starts with `_` is for the library only. Operands share one type, from the set.
//     id      spelling  noun            arity  operand types  gives bool
#define OPS(OP)                                                                                    \
    OP(ADD, "+", "addition", 2, SET_NUMBER, false)                                                 \
    OP(SUB, "-", "subtraction", 2, SET_NUMBER, false)                                              \
    OP(MUL, "*", "multiplication", 2, SET_NUMBER, false)                                           \
    OP(DIV, "/", "division", 2, SET_FLOAT, false)                                                  \
    OP(FLOOR_DIV, "//", "division", 2, SET_NUMBER, false)                                          \
    OP(MOD, "%", "remainder", 2, SET_NUMBER, false)                                                \
    OP(POW, "**", "power", 2, SET_NUMBER, false)                                                   \
    OP(NEG, "-", "negation", 1, SET_NUMBER, false)                                                 \
    OP(SHL, "<<", "shift", 2, SET_INT, false)                                                      \
    OP(SHR, ">>", "shift", 2, SET_INT, false)                                                      \
    OP(BIT_AND, "&", "bitwise and", 2, SET_INT | SET_BOOL, false)                                  \
    OP(BIT_OR, "|", "bitwise or", 2, SET_INT | SET_BOOL, false)                                    \
    OP(BIT_XOR, "^", "bitwise xor", 2, SET_INT | SET_BOOL, false)                                  \
    OP(BIT_NOT, "~", "bitwise not", 1, SET_INT | SET_BOOL, false)                                  \
    OP(LT, "<", "comparison", 2, SET_ANY, true)                                                    \
    OP(LE, "<=", "comparison", 2, SET_ANY, true)                                                   \
    OP(GT, ">", "comparison", 2, SET_ANY, true)                                                    \
    OP(GE, ">=", "comparison", 2, SET_ANY, true)                                                   \
    OP(EQ, "==", "comparison", 2, SET_ANY, true)                                                   \
    OP(NE, "!=", "comparison", 2, SET_ANY, true)                                                   \
    OP(NOT, "not", "logical not", 1, SET_BOOL, true)                                               \
    OP(AND, "and", "logical and", 2, SET_BOOL, true)                                               \
    OP(OR, "or", "logical or", 2, SET_BOOL, true)                                                  \
    OP(ABS, "_abs", "absolute value", 1, SET_NUMBER, false)                                        \
    OP(MIN, "_min", "minimum", 2, SET_NUMBER, false)                                               \
    OP(MAX, "_max", "maximum", 2, SET_NUMBER, false)                                               \
    OP(SQRT, "_sqrt", "square root", 1, SET_FLOAT, false)                                          \
    OP(FMA, "_fma", "fused multiply-add", 3, SET_FLOAT, false)                                     \
    OP(COPYSIGN, "_copysign", "sign copy", 2, SET_FLOAT, false)                                    \
    OP(FLOOR, "_floor", "rounding", 1, SET_FLOAT, false)                                           \
    OP(CEIL, "_ceil", "rounding", 1, SET_FLOAT, false)                                             \
    OP(TRUNC, "_trunc", "rounding", 1, SET_FLOAT, false)                                           \
    OP(ROUND, "_round", "rounding", 1, SET_FLOAT, false)                                           \
    OP(SCALE, "_scale", "scaling", 2, SET_FLOAT, false)                                            \
    OP(EXPONENT, "_exponent", "exponent", 1, SET_FLOAT, false)                                     \
    OP(MANTISSA, "_mantissa", "mantissa", 1, SET_FLOAT, false)                                     \
    OP(REDUCE, "_reduce", "reduction", 2, SET_FLOAT, false)                                        \
    OP(FRACTION, "_fraction", "fraction", 1, SET_FLOAT, false)                                     \
    OP(MIN_MAGNITUDE, "_min_magnitude", "minimum", 2, SET_FLOAT, false)                            \
    OP(MAX_MAGNITUDE, "_max_magnitude", "maximum", 2, SET_FLOAT, false)                            \
    OP(ROUGH_RSQRT, "_rough_rsqrt", "square root", 1, SET_FLOAT, false)                            \
    OP(KNOWN, "_known", "compile-time test", 1, SET_BOOL, true)

typedef enum {
#define OP(id, ...) OP_##id,
    OPS(OP)
#undef OP
} Op;

typedef struct {
    const char *spelling, *noun;
    int arity;
    TypeSet operands;
    bool gives_bool;
} OpInfo;

static const OpInfo OP_INFO[] = {
#define OP(id, ...) {__VA_ARGS__},
    OPS(OP)
#undef OP
};

enum { OP_COUNT = sizeof OP_INFO / sizeof *OP_INFO };

#endif
