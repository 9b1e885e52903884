// The syntax tree: source as it was written, with no name resolved and no type known.
#ifndef EW_SYNTAX_H
#define EW_SYNTAX_H

#include "base/map.h"
#include "parser/ops.h"

enum {
    MAX_SOURCE_BYTES = 2 << 20,
    MAX_NAME_LENGTH = 128,
    MAX_NUMBER_LENGTH = 1200, // enough to write out any f64 exactly
    MAX_DEPTH = 10000,        // of operators, brackets and calls inside each other, after inlining
    MAX_TERMS = 2000000,      // after inlining
    MAX_VARIABLES = 16,
};

// A type, or a type variable of the definition around it, or neither where it is inferred.
typedef struct {
    Type fixed;
    int variable;
} TypeRef;

typedef enum {
    EXPR_INTEGER, // text, in the source and not terminated
    EXPR_FLOAT,   // likewise
    EXPR_TRUE,
    EXPR_FALSE,
    EXPR_NAME,  // text
    EXPR_OP,    // op and operands
    EXPR_CAST,  // types[0] and one operand
    EXPR_CALL,  // text, types and operands
    EXPR_NAMED, // `text = operand`, in a call
    EXPR_TABLE, // operands
    EXPR_IS,    // types[0] and set
} ExprKind;

typedef struct Expr {
    ExprKind kind : 8;
    Op op : 8;
    TypeSet set : 16;
    uint16_t height, type_count;
    int operand_count;
    Span span;
    const char *text;
    struct Expr **operands;
    const TypeRef *types;
} Expr;

typedef enum {
    STATEMENT_LET,     // names and value
    STATEMENT_REQUIRE, // value and message
    STATEMENT_RETURN,  // results
    STATEMENT_IF,      // value, then and otherwise
} StatementKind;

typedef struct Statement {
    StatementKind kind;
    int count; // of names or results
    struct Statement *next, *then, *otherwise;
    Span span;
    const Expr *value;
    const char **names, *message;
    Expr **results;
} Statement;

// An input, a param or an output.
typedef struct {
    const char *name;
    ew_role role;
    TypeRef type;
    bool weak; // as in ew_operand
    const Expr *default_value;
    Span span;
} Argument;

typedef enum { DEFINITION_CONST, DEFINITION_FN, DEFINITION_KERNEL } DefinitionKind;

typedef struct {
    DefinitionKind kind;
    const char *name;
    Span span; // of the name
    const struct ew_module *module;
    const Expr *value; // of a const
    ew_type_variable *variables;
    Argument *arguments, *outputs;
    int variable_count, argument_count, output_count;
    const Statement *body;
    // In the library, where a body or a table starts that is parsed only when it is used.
    Span deferred;
    ew_signature signature; // of a kernel
} Definition;

// It lives in its own arena.
typedef struct ew_module {
    Arena arena;
    const char *name;
    bool is_library, is_expression;
    Map names;
    Definition **definitions, **kernels;
    int definition_count, kernel_count;
} Module;

#endif
