// Makes test programs, and writes them as source text.
#include "programs.h"

#include <ctype.h>
#include <math.h>
#include <string.h>

#define COUNT(array) ((int)(sizeof(array) / sizeof *(array)))
#define PICK(p, array) ((array)[below(&(p)->seed, COUNT(array))])

static const char *const CHECKABLE[] = {"+", "-", "*", "neg", "//", "**"};
static const char *const ON_INTEGERS[] = {"+",  "-", "*", "neg", "//", "**",  "%",   "<<",
                                          ">>", "&", "|", "^",   "~",  "abs", "min", "max"};
static const char *const ON_FLOATS[] = {"+",   "-",    "*",     "neg",  "/",     "abs",   "min",
                                        "max", "sqrt", "floor", "ceil", "trunc", "round", "fma"};
static const char *const ON_BOOLS[] = {"&", "|", "^", "~", "and", "or", "not"};
static const char *const COMPARISONS[] = {"<", "<=", ">", ">=", "==", "!="};

enum { TYPE_COUNT = EW_F64, FLOAT_CHECKABLE = 4 };

uint64_t next_random(uint64_t *seed) {
    uint64_t high = (*seed = *seed * 6364136223846793005 + 1) >> 32;
    return high << 32 | (*seed = *seed * 6364136223846793005 + 1) >> 32;
}

static int below(uint64_t *seed, int bound) {
    return (int)(next_random(seed) % bound);
}

Number random_number(uint64_t *seed, ew_dtype type, bool tame) {
    int sign = below(seed, 2) ? 1 : -1, kind = tame ? 0 : below(seed, 6);
    int width = 8 * (int)ew_dtype_size(type), near = below(seed, 3) - 1;
    if (kind == 1)
        return decoded(type, next_random(seed));
    uint64_t any = next_random(seed);
    int pick = below(seed, 1 << 20), scale = below(seed, 1 << 20), coin = below(seed, 2);
    if (!is_real(type)) {
        __int128 power = (__int128)1 << scale % (width + 1);
        __int128 tie = power + (power >> (coin ? 8 : 24)); // between two floats
        __int128 size = kind == 0   ? pick % 12
                        : kind == 2 ? any >> scale % 64
                        : kind == 3 ? tie + near
                        : kind == 4 ? (greatest(type) + 1) * coin + near
                                    : power + near;
        return (Number){.whole = wrapped(type, tame && !has_sign(type) ? size : sign * size)};
    }
    const double edges[] = {0, 0, 1, INFINITY, NAN, 65504, 65520, 0x1.ffp127, 0x1p-25, 0x1p-134};
    const double ties[] = {1, 1, 1 + 0x1p-8, 1 + 0x1p-11, 1 + 0x3p-8, 1 + 0x3p-11};
    double size = kind == 0   ? pick % 200 / 8.0
                  : kind == 2 ? edges[pick % COUNT(edges)]
                  : kind == 3 ? ldexp(1, 7 + 8 * (scale % 8) + coin) - pick % 3 / 2.0
                              : ldexp(ties[pick % COUNT(ties)], scale % 90 - 24);
    uint64_t bits = encoded(type, (Number){.real = sign * size});
    return decoded(type, kind == 0 || any % 2 ? bits : bits + near);
}

static const Expr *add(Program *p, Expr expr) {
    p->nodes[p->node_count] = expr;
    return &p->nodes[p->node_count++];
}

static const Expr *argument(Program *p, const char *role, ew_dtype type) {
    const Expr *expr = add(p, (Expr){role, type, .argument = p->argument_count});
    return p->arguments[p->argument_count++] = expr;
}

static const Expr *literal(Program *p, ew_dtype type) {
    bool tame = below(&p->seed, 2);
    Number value = random_number(&p->seed, type, tame);
    return add(p, (Expr){"literal", type, .literal = value});
}

static int arity(const char *op) {
    const char *const unary[] = {"neg",   "~",    "not",   "abs",  "sqrt",
                                 "floor", "ceil", "trunc", "round"};
    for (int i = 0; i < COUNT(unary); i++)
        if (strcmp(op, unary[i]) == 0)
            return 1;
    return strcmp(op, "fma") == 0 ? 3 : 2;
}

static const Expr *apply(Program *p, const char *op, Mode mode, const Expr *a, const Expr *b) {
    return add(p, (Expr){op, a->type, mode,
                         .in = {a, arity(op) > 1 ? b : NULL, arity(op) > 2 ? a : NULL}});
}

static void output(Program *p, const Expr *expr) {
    p->outputs[p->output_count++] = expr;
}

static bool can_fail(const char *op, ew_dtype type) {
    return !is_real(type) && (!strcmp(op, "//") || !strcmp(op, "%") || !strcmp(op, "**"));
}

// The second operand of each is a tensor, a param or a literal, by `form`.
static void all_operations(Program *p, ew_dtype type, int form, bool failing) {
    const Expr *a = argument(p, "input", type);
    const Expr *b = form == 2 ? NULL : argument(p, form ? "param" : "input", type);
    const char *const *ops = type == EW_BOOL ? ON_BOOLS : is_real(type) ? ON_FLOATS : ON_INTEGERS;
    int count = type == EW_BOOL ? COUNT(ON_BOOLS)
                : is_real(type) ? COUNT(ON_FLOATS)
                                : COUNT(ON_INTEGERS);
    for (int i = 0; i < count; i++) {
        bool saturates = ops == ON_INTEGERS && i < COUNT(CHECKABLE);
        for (int k = 0; k <= saturates && can_fail(ops[i], type) == failing; k++) {
            const Expr *second = b ? b : literal(p, type);
            const Expr *result = apply(p, ops[i], k ? SATURATE : WRAP, a, second);
            if (failing) { // Guard it, so that each meets operands that the others refuse.
                const Expr *zero = add(p, (Expr){.op = "literal", .type = type});
                const char *test = strcmp(ops[i], "**") ? "!=" : ">=";
                const Expr *fine = add(p, (Expr){test, EW_BOOL, .in = {second, zero}});
                result = add(p, (Expr){"select", type, .in = {fine, result, a}});
            }
            output(p, result);
        }
    }
    for (int i = 0; i < COUNT(COMPARISONS) && (!failing || ops != ON_INTEGERS); i++)
        output(p, add(p, (Expr){COMPARISONS[i], EW_BOOL, .in = {a, b ? b : literal(p, type)}}));
}

// All ones make a dividend that is always large, which puts the exact division in the main loop.
static void divisions_of_all_ones(Program *p, ew_dtype type, int padding) {
    const Expr *b = argument(p, "input", type), *sum = b;
    const Expr *ones = add(p, (Expr){"literal", type, .literal.whole = wrapped(type, -1)});
    for (int i = 0; i < padding; i++)
        sum = apply(p, i % 2 ? "*" : "^", WRAP, sum, i % 2 ? b : ones);
    const Expr *quotient = apply(p, "//", WRAP, ones, sum);
    for (int i = 0; i < 4; i++)
        quotient = apply(p, i % 2 ? "*" : "+", WRAP, quotient, b);
    output(p, quotient);
}

// Only what can be done on the bits of a half type.
static void sign_and_order(Program *p, ew_dtype type) {
    const Expr *a = argument(p, "input", type), *b = argument(p, "input", type);
    const Expr *zero = add(p, (Expr){.op = "literal", .type = type});
    const Expr *pairs[][2] = {{a, b},
                              {a, a},
                              {a, zero},
                              {literal(p, type), a},
                              {apply(p, "abs", WRAP, a, NULL), apply(p, "neg", WRAP, b, NULL)}};
    for (int k = 0; k < COUNT(pairs); k++) {
        const Expr *x = pairs[k][0], *y = pairs[k][1];
        output(p, apply(p, "min", WRAP, x, y));
        output(p, apply(p, "max", WRAP, x, y));
        for (int i = 0; i < COUNT(COMPARISONS); i++)
            output(p, add(p, (Expr){COMPARISONS[i], EW_BOOL, .in = {x, y}}));
        output(p, add(p, (Expr){"select", type, .in = {p->outputs[p->output_count - 6], x, y}}));
    }
}

// A bound computed from a param may lie between two values of a half type.
static void comparisons_with_a_bound(Program *p, ew_dtype type) {
    const Expr *a = argument(p, "input", type), *b = argument(p, "param", type);
    const Expr *third = apply(p, "/", WRAP, b, add(p, (Expr){"literal", type, .literal.real = 3}));
    const Expr *near =
        apply(p, "*", WRAP, b, add(p, (Expr){"literal", type, .literal.real = 1 + 0x1p-14}));
    const Expr *bounds[] = {b, third, near};
    for (int k = 0; k < 2 * COUNT(bounds); k++)
        for (int i = 0; i < COUNT(COMPARISONS); i++) {
            const Expr *bound = bounds[k / 2];
            output(p, add(p, (Expr){COMPARISONS[i], EW_BOOL,
                                    .in = {k % 2 ? a : bound, k % 2 ? bound : a}}));
        }
}

static void all_casts(Program *p, ew_dtype type) {
    const Expr *a = argument(p, "input", type);
    for (ew_dtype to = EW_BOOL; to <= EW_F64; to++) {
        output(p, add(p, (Expr){"cast", to, WRAP, .in = {a}}));
        if (!is_real(to))
            output(p, add(p, (Expr){"cast", to, SATURATE, .in = {a}}));
        if (type != EW_BOOL && to != EW_BOOL && !is_real(type) &&
            ew_dtype_size(to) == ew_dtype_size(type))
            output(p, add(p, (Expr){"bitcast", to, .in = {a}}));
    }
}

static ew_dtype random_type(Program *p) {
    return EW_BOOL + below(&p->seed, TYPE_COUNT);
}

static const Expr *random_leaf(Program *p, ew_dtype type) {
    int kind = below(&p->seed, 8);
    for (int i = 0; i < p->argument_count && kind < 4; i++)
        if (p->arguments[i]->type == type && below(&p->seed, 2))
            return p->arguments[i];
    if (kind == 4 || p->argument_count == MOST_ARGUMENTS)
        return literal(p, type);
    return argument(p, kind == 5 ? "param" : "input", type);
}

static const Expr *random_expr(Program *p, ew_dtype type, int depth) {
    int kind = below(&p->seed, 10);
    Mode mode = (Mode[]){WRAP, WRAP, WRAP, CHECK, SATURATE}[below(&p->seed, 5)];
    if (depth == 0 || kind == 0)
        return random_leaf(p, type);
    Expr e = {"select", type, .in = {0}};
    ew_dtype types[3] = {EW_BOOL, type, type};
    int count = 3;
    if (kind == 1 || kind == 2) {
        e = (Expr){"cast", type, .mode = is_real(type) && mode == SATURATE ? WRAP : mode};
        types[0] = random_type(p);
        count = 1;
    } else if (kind > 3) {
        bool compares = type == EW_BOOL && kind > 5;
        e.op = compares          ? PICK(p, COMPARISONS)
               : type == EW_BOOL ? PICK(p, ON_BOOLS)
               : is_real(type)   ? PICK(p, ON_FLOATS)
                                 : PICK(p, ON_INTEGERS);
        for (int i = 0; i < COUNT(CHECKABLE); i++)
            if (strcmp(e.op, CHECKABLE[i]) == 0 && !(is_real(type) && mode == SATURATE))
                e.mode = mode;
        types[0] = types[1] = compares ? random_type(p) : type;
        count = arity(e.op);
    }
    for (int i = 0; i < count; i++)
        e.in[i] = random_expr(p, types[i], depth - 1);
    return add(p, e);
}

enum { UNCHECKED_KINDS = 8, KINDS = UNCHECKED_KINDS + COUNT(CHECKABLE) + TYPE_COUNT + 1 };

int systematic_count(void) {
    return KINDS * TYPE_COUNT;
}

void make_program(Program *p, int number) {
    *p = (Program){.number = number, .seed = 0x9e3779b97f4a7c15 * (number + 1)};
    ew_dtype type = EW_BOOL + number % TYPE_COUNT;
    int kind = number / TYPE_COUNT, op = kind - UNCHECKED_KINDS, to = op - COUNT(CHECKABLE);
    if (kind < UNCHECKED_KINDS - 2) {
        all_operations(p, type, kind / 2, kind % 2);
    } else if (kind < UNCHECKED_KINDS - 1 && type != EW_BOOL) {
        sign_and_order(p, type);
    } else if (kind < UNCHECKED_KINDS) {
        all_casts(p, type);
    } else if (to < 0 && type != EW_BOOL && (!is_real(type) || op < FLOAT_CHECKABLE)) {
        const Expr *a = argument(p, "input", type);
        output(p, apply(p, CHECKABLE[op], CHECK, a, argument(p, "input", type)));
    } else if (op == FLOAT_CHECKABLE && is_real(type)) {
        comparisons_with_a_bound(p, type);
    } else if (to >= 0 && to < TYPE_COUNT) {
        output(p, add(p, (Expr){"cast", EW_BOOL + to, CHECK, .in = {argument(p, "input", type)}}));
    } else if (to >= TYPE_COUNT && kind < KINDS) {
        divisions_of_all_ones(p, EW_U64, type);
    } else {
        for (int i = below(&p->seed, 2); i < 2; i++)
            output(p, random_expr(p, i ? type : random_type(p), 4));
    }
}

static void write_literal(FILE *out, const Expr *e) {
    __int128 whole = e->literal.whole;
    fprintf(out, "same<%s>(", ew_dtype_name(e->type));
    if (is_real(e->type))
        fprintf(out, "%a)", isnan(e->literal.real) ? NAN : e->literal.real);
    else if (e->type == EW_BOOL)
        fputs(whole ? "true)" : "false)", out);
    else
        fprintf(out, "%s%llu)", whole < 0 ? "-" : "",
                (unsigned long long)(whole < 0 ? -whole : whole));
}

// `checked` reaches all that is written in it, so an operation with a mode is a helper of its own.
static void write_expr(FILE *out, const Program *p, const Expr *e, bool in_helper) {
    const char *type = ew_dtype_name(e->type), *between = ", ";
    if (!e->in[0]) {
        if (strcmp(e->op, "literal") == 0)
            write_literal(out, e);
        else
            fprintf(out, "a%d", e->argument);
        return;
    }
    char infix[8];
    if (e->mode != WRAP && !in_helper) {
        fprintf(out, "k%d_%td(", p->number, e - p->nodes);
    } else if (strcmp(e->op, "cast") == 0 || strcmp(e->op, "bitcast") == 0) {
        fprintf(out, e->op[0] == 'c' ? "%s(" : "bitcast<%s>(", type);
    } else if (!strcmp(e->op, "neg") || !strcmp(e->op, "~") || !strcmp(e->op, "not")) {
        fprintf(out, "(%s ", strcmp(e->op, "neg") ? e->op : "-");
    } else if (!isalpha(e->op[0]) || !strcmp(e->op, "and") || !strcmp(e->op, "or")) {
        snprintf(infix, sizeof infix, " %s ", e->op);
        between = infix;
        fputc('(', out);
    } else {
        fprintf(out, "%s(", e->op);
    }
    for (int i = 0; i < 3 && e->in[i]; i++) {
        fputs(i ? between : "", out);
        if (in_helper)
            fprintf(out, "x%d", i);
        else
            write_expr(out, p, e->in[i], false);
    }
    fputc(')', out);
}

void write_program(FILE *out, const Program *p) {
    for (const Expr *e = p->nodes; e < p->nodes + p->node_count; e++) {
        if (e->mode == WRAP)
            continue;
        fprintf(out, "fn k%d_%td(", p->number, e - p->nodes);
        for (int i = 0; i < 3 && e->in[i]; i++)
            fprintf(out, "%sx%d: %s", i ? ", " : "", i, ew_dtype_name(e->in[i]->type));
        fprintf(out, ") -> %s { return %s(", ew_dtype_name(e->type),
                e->mode == CHECK ? "checked" : "saturating");
        write_expr(out, p, e, true);
        fputs(") }\n", out);
    }
    fprintf(out, "kernel k%d(", p->number);
    for (int i = 0; i < p->argument_count; i++)
        fprintf(out, "%s%sa%d: %s", i ? ", " : "", p->arguments[i]->op[0] == 'p' ? "param " : "", i,
                ew_dtype_name(p->arguments[i]->type));
    for (int i = 0; i < p->output_count; i++)
        fprintf(out, "%so%d: %s", i ? ", " : ") -> (", i, ew_dtype_name(p->outputs[i]->type));
    for (int i = 0; i < p->output_count; i++) {
        fputs(i ? ",\n        " : ") {\n    return ", out);
        write_expr(out, p, p->outputs[i], false);
    }
    fputs("\n}\n", out);
}
