// What the checker's files share.
//
// An expression is first inferred, to a Value. If its operands give it a type, that is a finished
// Term. If not, the Value is flexible, and is settled into a Term once its context has a type.
#ifndef EW_TYPING_H
#define EW_TYPING_H

#include "parser/checker.h"
#include "parser/names.h"
#include "parser/number.h"

typedef struct {
    Context *context;
    Traits traits;
    Map instances; // by definition and types
    Map constants; // the Value of each const that is a number or a table, by definition
    Map tables;    // by expression and type
    int depth;
    long work;
    // The user's call that led into the library code being checked, if any.
    Span library_call;
    const char *library_callee;
} Checker;

// Steps that run one after another. A flexible `let` adds to its own when it is used.
typedef struct Steps {
    struct Steps *next;
    Step *first, *last;
} Steps;

// A function being checked.
typedef struct {
    Function function;
    Type *result_types;
    int size, depth; // after inlining
    bool finished;
} Instance;

typedef struct Value Value;

// What the checking of one function's body has built so far.
typedef struct {
    Instance *instance;
    Steps prologue, *current; // the prologue computes the consts that are not plain numbers
    Map constants;            // the Values of those, by definition
    Value **lets;             // the flexible ones
    int let_count;
    Type offered_type; // for a flexible result whose output has no type
} Body;

// Where an expression stands.
typedef struct {
    Checker *checker;
    Context *context;
    Body *body;
    const Definition *definition;
    const Type *types; // of its variables
    Map locals;
    const char **local_names;
    int local_count;
    Overflow overflow;
    bool promotes; // as NumPy does
} Scope;

// What is known of a flexible value's type.
typedef struct {
    TypeSet allowed;
    Type preferred; // f64 if a float is in it, else u64 or i64; none if only context can tell
} Leaning;

typedef enum {
    VALUE_TERM,  // term
    VALUE_TABLE, // expr
    // The rest are flexible.
    VALUE_NUMBER, // number
    VALUE_WEAK,   // term: a run-time number, computed in f64, i64 or u64 and converted at its use
    VALUE_OP,     // op, overflow and operands
    VALUE_SELECT, // term_kind, the condition in term, and two operands
    VALUE_CALL,   // callee, operands, and types but for that of its result
    VALUE_LET,    // binding
} ValueKind;

// A flexible value with a name. It is settled once for each type that it is used at.
typedef struct {
    const Value *value;
    Steps *steps;
    const Term *settled[DTYPE_END];
    bool used;
} Binding;

struct Value {
    ValueKind kind;
    Leaning leaning;
    Span span;
    Term *term;
    // A call or an integer power of weak numbers, as sqrt(k) and 10 ** -k are. It is computed in
    // f64 if its context is a float, and is otherwise like a VALUE_WEAK.
    bool is_wide;
    union {
        Number number;
        const Expr *expr;
        Binding *binding;
        struct {
            Value **operands;
            Op op;
            Overflow overflow;
            TermKind term_kind;
            const Definition *callee;
            Type *types;
        };
    };
};

static inline bool is_flexible(const Value *value) {
    return value->kind >= VALUE_NUMBER;
}

static inline bool is_weak(const Value *value) {
    return value->kind == VALUE_WEAK || value->is_wide;
}

// terms.c
_Noreturn void refuse(const Scope *scope, ew_status status, Span span, const char *pattern, ...)
    PRINTF_LIKE(4);
#define TYPE_ERROR(scope, span, ...) refuse(scope, EW_ERROR_TYPE, span, __VA_ARGS__)
#define SOURCE_ERROR(scope, span, ...) refuse(scope, EW_ERROR_SOURCE, span, __VA_ARGS__)

// Each recursive step of the checker stands between these, which enforce its limits.
void descend(const Scope *scope, Span span);
void ascend(const Scope *scope);

// Copies `term`, and the `count` operands.
Term *make_term(const Scope *scope, Term term, Term *const *operands, int count);
Term *make_constant(const Scope *scope, Type type, Constant value, Span span);
Term *make_local(const Scope *scope, Type type, int slot, Span span);
Term *make_conversion(const Scope *scope, TermKind kind, Type type, Overflow overflow, Term *from,
                      Span span);
Value *make_value(const Scope *scope, Value value);
Value *typed(const Scope *scope, Term *term);
Value *weak(const Scope *scope, Term *term);
void count_in_body(const Scope *scope, const Term *term);
void add_step(const Scope *scope, Steps *steps, Step step);
// Adds a step that computes `term`, and gives the first of its `count` slots.
int add_let(const Scope *scope, Steps *steps, const Term *term, int count);

// settle.c
Leaning join_leanings(Value *const *values, int count, TypeSet required);
// Whether all are numbers, and some known only at run time. NULL, for a default, is a number.
bool are_weak(Value *const *values, int count);
Type default_type(Leaning leaning);
Term *settle(const Scope *scope, const Value *value, Type type);
Term *settle_freely(const Scope *scope, const Value *value);
// The type that the values share, or none if all are flexible. `verb` is for "cannot add".
Type common_type(const Scope *scope, Value *const *values, int count, const char *verb, Span span);
// `what` is for "the condition is f32, not bool".
Term *coerce(const Scope *scope, const Value *value, Type type, const char *what);
Term *condition_of(const Scope *scope, const Value *value);
const char *cast_text(const Scope *scope, Type type, Span span);

// operators.c
Value *infer_literal(const Scope *scope, const Expr *literal);
Value *apply_op(const Scope *scope, Op op, Value **operands, Span span);
Term *settle_op(const Scope *scope, const Value *value, Type type);

// calls.c
Value *infer_call(Scope *scope, const Expr *call);
// A call with several results. `wanted` is NULL, or has a type or none for each.
Term *infer_multiple(Scope *scope, const Expr *call, int count, const Type *wanted);
Term *settle_call(const Scope *scope, const Value *call, Type type);
// The type that a variable takes under promotion, for operands of `type`; or else `type`.
Type promote_for(Context *context, const Definition *function, int variable, Type type);
const Definition *function_named(const Scope *scope, const char *name, Span span);

// builtins.c. NULL if no built-in has the call's name.
Value *infer_builtin(Scope *scope, const Expr *call);
Value *infer_operation(Scope *scope, Op op, const Expr *expr);
Value *infer_cast(Scope *scope, const Expr *cast);
Term *settle_select(const Scope *scope, const Value *select, Type type);
void consider_builtins(const Scope *scope, Nearest *nearest);

// expressions.c
Value *infer(Scope *scope, const Expr *expr);
Value *infer_or_table(Scope *scope, const Expr *expr);
Value *const_value(const Scope *scope, const Definition *definition, Span use);
// Makes a value that can be used many times, and is computed once, in `steps`.
Value *share(const Scope *scope, Value *value, Steps *steps);
Type resolve_type(TypeRef type, const Type *types);
// A scope with no locals, for a definition's constant expressions, in the same body.
Scope scope_of(const Scope *scope, const Definition *definition, const Type *types);
Constant constant_of(Scope *scope, const Expr *expr, Type type, const char *what);
Constant default_of(const Scope *scope, const Definition *function, int index, const Type *types);

// functions.c
Scope start_body(Checker *checker, const Definition *definition, const Type *types);
void bind_name(Scope *scope, const char *name, Value *value);
// Checks the statements, once the arguments are bound.
void check_body(Scope *scope);
const Instance *instantiate(const Scope *caller, const Definition *definition, const Type *types,
                            Span call);
// "with T = i8", or NULL.
const char *instance_note(Context *context, const Definition *definition, const Type *types);

#endif
