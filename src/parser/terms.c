// Builds terms and steps, within the limits on size and depth.
#include "parser/typing.h"

#include <string.h>
#include <sys/param.h>

// Folded constants make no terms, so the work of checking has a limit of its own.
enum { MAX_WORK = MAX_TERMS / 2 };

typedef struct {
    Term term;
    int size, depth; // after inlining
} MeasuredTerm;

void refuse(const Scope *scope, ew_status status, Span span, const char *pattern, ...) {
    Context *context = scope->context;
    const Checker *checker = scope->checker;
    va_list arguments;
    va_start(arguments, pattern);
    const char *message = format_list(context, pattern, arguments);
    va_end(arguments);
    if (span.source && span.source->is_library && checker->library_callee)
        fail(context, status, checker->library_call, "in the library's '%s', at %s: %s",
             checker->library_callee, locate(context, span).place, message);
    fail(context, status, span, "%s", message);
}

static _Noreturn void fail_for_size(const Scope *scope, Span span) {
    SOURCE_ERROR(scope, span,
                 "with its calls inlined, this has more than %d terms\nsplit it into several "
                 "kernels, or name a repeated call with 'let'",
                 MAX_TERMS);
}

void descend(const Scope *scope, Span span) {
    Checker *checker = scope->checker;
    if (++checker->depth > MAX_DEPTH)
        fail_for_depth(scope->context, checker->library_callee ? checker->library_call : span);
    if (++checker->work > MAX_WORK)
        fail_for_size(scope, span);
}

void ascend(const Scope *scope) {
    scope->checker->depth--;
}

Term *make_term(const Scope *scope, Term term, Term *const *operands, int count) {
    MeasuredTerm *made = NEW(scope->context, MeasuredTerm, 1);
    if (term.callee) {
        const Instance *callee = (const Instance *)term.callee;
        made->size = callee->size;
        made->depth = callee->depth;
    }
    made->size += term.table && term.kind == TERM_POLY ? term.table->count : 1;
    term.operands = NEW(scope->context, Term *, count);
    term.operand_count = count;
    for (int i = 0; i < count; i++) {
        const MeasuredTerm *operand = (const MeasuredTerm *)operands[i];
        term.operands[i] = operands[i];
        made->size += operand->size;
        made->depth = MAX(made->depth, operand->depth);
    }
    if (made->size > MAX_TERMS)
        fail_for_size(scope, term.span);
    if (++made->depth > MAX_DEPTH)
        fail_for_depth(scope->context, term.span);
    made->term = term;
    return &made->term;
}

Term *make_constant(const Scope *scope, Type type, Constant value, Span span) {
    return make_term(scope, (Term){TERM_CONSTANT, type, span, .value = value}, NULL, 0);
}

Term *make_local(const Scope *scope, Type type, int slot, Span span) {
    return make_term(scope, (Term){TERM_LOCAL, type, span, .slot = slot}, NULL, 0);
}

Term *make_conversion(const Scope *scope, TermKind kind, Type type, Overflow overflow, Term *from,
                      Span span) {
    return make_term(scope, (Term){kind, type, span, .overflow = overflow}, &from, 1);
}

Value *make_value(const Scope *scope, Value value) {
    return memcpy(NEW(scope->context, Value, 1), &value, sizeof value);
}

Value *typed(const Scope *scope, Term *term) {
    return make_value(scope, (Value){VALUE_TERM, .span = term->span, .term = term});
}

Value *weak(const Scope *scope, Term *term) {
    Value *value = typed(scope, term);
    if (term->type != EW_BOOL) {
        value->kind = VALUE_WEAK;
        value->leaning = (Leaning){is_float(term->type) ? SET_FLOAT : SET_NUMBER, term->type};
    }
    return value;
}

void count_in_body(const Scope *scope, const Term *term) {
    const MeasuredTerm *measured = (const MeasuredTerm *)term;
    Instance *instance = scope->body->instance;
    instance->size += measured->size;
    instance->depth = MAX(instance->depth, measured->depth);
    if (instance->size > MAX_TERMS)
        fail_for_size(scope, term->span);
}

void add_step(const Scope *scope, Steps *steps, Step step) {
    count_in_body(scope, step.value);
    Step *added = memcpy(NEW(scope->context, Step, 1), &step, sizeof step);
    *(steps->last ? &steps->last->next : &steps->first) = added;
    steps->last = added;
}

int add_let(const Scope *scope, Steps *steps, const Term *term, int count) {
    Function *function = &scope->body->instance->function;
    int slot = function->slot_count;
    function->slot_count += count;
    add_step(scope, steps,
             (Step){.value = term, .slot = slot, .slot_count = count, .span = term->span});
    return slot;
}
