// Proves operands disjoint by a bounded search for a byte that they share.
#include "overlap.h"

// Slices of one array take a few steps for each dimension. Giving up costs a copy or a refusal.
enum { MAX_SEARCH_STEPS = 4096 };

// Any of 0, step, ..., count * step.
typedef struct {
    int64_t step, count;
    int64_t reach, divisor; // of this term and the later ones: their largest sum, and their gcd
} Term;

typedef struct {
    Term terms[2 * EW_MAX_RANK + 1]; // by falling step, then one of zeros
    int count, steps_left;
    int64_t slack; // the bytes within the two elements make up any sum to here
} Search;

typedef struct {
    uintptr_t first, last;
} Span;

static Span span_of(const Nest *nest, const Operand *operand) {
    Span span = {(uintptr_t)operand->data, (uintptr_t)operand->data + operand->size - 1};
    for (int d = 0; d < nest->rank; d++) {
        int64_t reach = operand->stride[d] * (nest->shape[d] - 1);
        *(reach < 0 ? &span.first : &span.last) += reach;
    }
    return span;
}

static int64_t gcd(int64_t a, int64_t b) {
    return b == 0 ? a : gcd(b, a % b);
}

static void add_term(Search *search, int64_t step, int64_t count) {
    if (step == 0)
        return;
    for (int i = 0; i < search->count; i++) {
        if (search->terms[i].step == step) {
            search->terms[i].count += count;
            return;
        }
    }
    int at = search->count++;
    for (; at > 0 && search->terms[at - 1].step < step; at--)
        search->terms[at] = search->terms[at - 1];
    search->terms[at] = (Term){.step = step, .count = count};
}

// False only if no choice of the terms from `term` on, and of the slack, adds up to `sum`.
static bool may_add_up(Search *search, const Term *term, int64_t sum) {
    if (term->step == 0)
        return sum <= search->slack;
    if (sum % term->divisor > search->slack)
        return false;
    int64_t least = divide_up(larger(sum - term[1].reach - search->slack, 0), term->step);
    for (int64_t k = smaller(term->count, sum / term->step); k >= least; k--)
        if (--search->steps_left < 0 || may_add_up(search, term + 1, sum - k * term->step))
            return true;
    return false;
}

// A shared byte is some steps up from a's first byte and some steps down from b's last, so all
// those steps add up to the `distance` between the two.
static bool may_share(const Nest *nest, const Operand *a, const Operand *b, int64_t distance) {
    Search search;
    search.count = 0;
    search.steps_left = MAX_SEARCH_STEPS;
    search.slack = a->size + b->size - 2;
    for (int d = 0; d < nest->rank; d++) {
        add_term(&search, magnitude(a->stride[d]), nest->shape[d] - 1);
        add_term(&search, magnitude(b->stride[d]), nest->shape[d] - 1);
    }
    search.terms[search.count] = (Term){0};
    for (int i = search.count; i-- > 0;) {
        Term *term = &search.terms[i];
        term->reach = term[1].reach + term->step * term->count;
        term->divisor = gcd(term->step, term[1].divisor);
    }
    return may_add_up(&search, search.terms, distance);
}

Overlap ew_rt_overlap(const Nest *nest, const Operand *a, const Operand *b) {
    bool exact = a->data == b->data && a->size == b->size;
    for (int d = 0; exact && d < nest->rank; d++)
        exact = a->stride[d] == b->stride[d];
    if (exact)
        return OVERLAP_EXACT;
    Span of_a = span_of(nest, a), of_b = span_of(nest, b);
    if (of_a.last < of_b.first || of_b.last < of_a.first)
        return OVERLAP_NONE;
    return may_share(nest, a, b, (int64_t)(of_b.last - of_a.first)) ? OVERLAP_UNKNOWN
                                                                    : OVERLAP_NONE;
}

// Each step must clear all that the dimensions with no larger steps cover.
bool ew_rt_is_injective(const Nest *nest, const Operand *operand) {
    for (int d = 0; d < nest->rank; d++) {
        int64_t step = magnitude(operand->stride[d]), covered = operand->size;
        for (int other = 0; other < nest->rank; other++)
            if (other != d && magnitude(operand->stride[other]) <= step)
                covered += magnitude(operand->stride[other]) * (nest->shape[other] - 1);
        if (step < covered)
            return false;
    }
    return true;
}
