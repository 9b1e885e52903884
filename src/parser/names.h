// Looks names up, suggests near ones, and words the pieces of messages.
#ifndef EW_NAMES_H
#define EW_NAMES_H

#include "parser/module.h"

// These give an index, or -1.
int find_variable(const Definition *definition, const char *name);
int find_argument(const Argument *arguments, int count, const char *name);

// Counts through the arguments and then the outputs.
const Argument *argument_at(const Definition *definition, int index);

// The search for the name nearest to `wanted`. The other fields start as zeros.
typedef struct {
    const char *wanted, *best;
    int distance;
} Nearest;

void consider(Nearest *nearest, const char *candidate);

// Considers the constants, or else the functions, that the code of `module` can see.
void consider_definitions(Context *context, Nearest *nearest, const Module *module, bool constants);

// These give a message's help, with the newline before it, or "".
const char *nearest_help(Context *context, const Nearest *nearest);
const char *type_help(Context *context, const char *name, bool or_constraint);

typedef struct {
    const char **items;
    int count;
} Texts;

void add_text(Context *context, Texts *texts, const char *text);
const char *join(Context *context, Texts texts, const char *separator);

// The source of a span if it is short and on one line, else its start and "...".
const char *quote(Context *context, Span span);

// As a constraint spells it: "float | i32".
const char *set_text(Context *context, TypeSet set);

// f32 or i32 if the set has it, else its first type.
Type usual_type(TypeSet set);

const char *declaration_text(Context *context, const ew_signature *signature);

_Noreturn void fail_for_depth(Context *context, Span span);

#endif
