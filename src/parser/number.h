// Numbers that have no type yet, and arithmetic on them.
#ifndef EW_NUMBER_H
#define EW_NUMBER_H

#include "parser/syntax.h"
#include "parser/tree.h"

typedef struct {
    __int128 integer;
    double real;
    const char *literal; // the text of abs(real), until arithmetic makes that out of date
    bool is_float;
} Number;

Number read_number(const Expr *literal);

// Applies one of the language's operators but `not`, `and` and `or`; a comparison gives 0 or 1. An
// integer too large for 128 bits becomes a float. Gives NULL, or why there is no result.
const char *fold(Op op, Number a, Number b, Number *result);

// False if the type cannot hold the number. A float type holds any, rounded to its carrier.
bool number_as(Number number, Type type, Constant *constant);

// Rounds once, to f16 or bf16 itself.
double round_to_half(Number number, Type type);

Number integer_of(Constant constant, Type type);

const char *number_text(Context *context, Number number);

#endif
