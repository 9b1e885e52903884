// Runs a compiled test program beside the reference.
#include "programs.h"

#include "../../runtime/abi.h"

#include <math.h>
#include <string.h>

enum { LENGTH = 1104, ROUNDS = 7, MOST = MOST_ARGUMENTS + MOST_OUTPUTS + EW_MAX_TEMPORARIES };

typedef struct {
    const Program *program;
    uint64_t seed;
    Number row[MOST_ARGUMENTS];
    ew_view views[MOST];
    int64_t length;
    uint64_t expected[MOST_OUTPUTS][LENGTH];
    _Alignas(64) unsigned char data[MOST][8 * LENGTH];
} Trial;

static uint64_t element(const ew_view *view, int64_t index) {
    uint64_t bits = 0;
    size_t size = ew_dtype_size(view->dtype);
    memcpy(&bits, (char *)view->data + index * size, size);
    return bits;
}

static void draw(Trial *t, bool singles, bool tame, int64_t index) {
    for (int i = 0; i < t->program->argument_count; i++) {
        const Expr *argument = t->program->arguments[i];
        if ((t->views[i].rank == 0) != singles)
            continue;
        t->row[i] = random_number(&t->seed, argument->type, tame);
        uint64_t bits = encoded(argument->type, t->row[i]);
        if (argument->type == EW_BOOL && bits && argument->op[0] != 'p')
            bits = 1 + next_random(&t->seed) % 255;
        if (isnan(t->row[i].real)) { // quiet, signalling, or with every bit set
            uint64_t infinity = encoded(argument->type, (Number){.real = INFINITY});
            bits = (uint64_t[]){bits, infinity + 1, UINT64_MAX}[next_random(&t->seed) % 3];
        }
        size_t size = ew_dtype_size(argument->type);
        memcpy(t->data[i] + index * size, &bits, size);
    }
}

static ew_status draw_element(Trial *t, bool tame, int64_t index) {
    draw(t, false, tame, index);
    ew_status status = EW_OK;
    for (int i = 0; i < t->program->output_count; i++) {
        const Expr *output = t->program->outputs[i];
        t->expected[i][index] = encoded(output->type, evaluate(output, t->row, &status));
    }
    return status;
}

static bool complain(const Trial *t, int64_t index, const char *what, uint64_t got, uint64_t want) {
    write_program(stderr, t->program);
    for (int i = 0; i < t->program->argument_count; i++)
        fprintf(stderr, "a%d = %#llx\n", i,
                (unsigned long long)element(&t->views[i], t->views[i].rank ? index : 0));
    fprintf(stderr, "element %lld: %s is %#llx, not %#llx\n", (long long)index, what,
            (unsigned long long)got, (unsigned long long)want);
    return false;
}

static bool outputs_agree(Trial *t, const ew_kernel *kernel) {
    const Program *p = t->program;
    for (int i = 0; i < p->output_count; i++) {
        const ew_view *view = &t->views[p->argument_count + i];
        for (int64_t k = 0; k < t->length; k++) {
            uint64_t got = element(view, k); // Encoding it again makes all NaNs one.
            if ((is_real(view->dtype) ? encoded(view->dtype, decoded(view->dtype, got)) : got) !=
                t->expected[i][k])
                return complain(t, k,
                                ew_kernel_signature(kernel)->arguments[p->argument_count + i].name,
                                got, t->expected[i][k]);
        }
    }
    return true;
}

static bool values_agree(Trial *t, const ew_kernel *kernel) {
    const Program *p = t->program;
    ew_error error = {0};
    ew_status status = ew_call(kernel, t->views, p->argument_count + p->output_count, NULL, &error);
    if (status != EW_OK)
        return complain(t, error.index < 0 ? 0 : error.index, error.message, status, EW_OK);
    return outputs_agree(t, kernel);
}

// The loop, or the stages that broadcasts use, called directly and with streaming stores.
static bool stages_agree(Trial *t, const ew_kernel *kernel) {
    const Program *p = t->program;
    const ew_staging *staging = kernel->staging ? kernel->staging(kernel) : NULL;
    ew_stage whole = {kernel->loop, NULL, .operand_count = p->argument_count + p->output_count};
    ew_staging unstaged = {&whole, .stage_count = 1};
    staging = staging ? staging : &unstaged;
    memset(t->data[p->argument_count], 0x55, p->output_count * sizeof *t->data);
    for (int s = 0; s < staging->stage_count; s++) {
        const ew_stage *stage = &staging->stages[s];
        void *operands[MOST];
        float carried[MOST];
        for (int i = 0; i < stage->operand_count; i++) {
            int k = stage->operands ? stage->operands[i] : i;
            operands[i] = t->data[k];
            if (k < p->argument_count && !t->views[k].rank &&
                ew_param_dtype(t->views[k].dtype) == EW_F32) {
                carried[i] = (float)t->row[k].real;
                operands[i] = &carried[i];
            }
        }
        ew_fault fault = {0};
        ew_status status = stage->loop(t->length, operands, NULL, true, &fault);
        if (status != EW_OK)
            return complain(t, 0, "a stage's status", status, EW_OK);
    }
    return outputs_agree(t, kernel);
}

// Each failure is planted before the last, so the first must win over those after it.
static bool failures_agree(Trial *t, const ew_kernel *kernel) {
    const Program *p = t->program;
    for (int64_t index = t->length - 1; index >= 0; index -= 1 + next_random(&t->seed) % 60) {
        ew_status want = EW_OK;
        for (int tries = 0; tries < 8 && want == EW_OK; tries++)
            want = draw_element(t, false, index);
        if (want == EW_OK)
            continue;
        ew_error error = {0};
        ew_status got =
            ew_call(kernel, t->views, p->argument_count + p->output_count, NULL, &error);
        if (got != want)
            return complain(t, index, "the status", got, want);
        if (error.index != index)
            return complain(t, index, "the failing index", error.index, index);
    }
    return true;
}

bool agrees_with_reference(const Program *p, const ew_kernel *kernel) {
    static Trial trial;
    Trial *t = &trial;
    t->program = p;
    t->seed = p->seed;
    for (int round = 0; round < ROUNDS; round++) {
        bool broadcasts = round == ROUNDS - 1 && p->argument_count > 1; // its first input
        for (int i = 0; i < p->argument_count + p->output_count; i++) {
            const Expr *e =
                i < p->argument_count ? p->arguments[i] : p->outputs[i - p->argument_count];
            bool single = (i < p->argument_count && e->op[0] == 'p') || (broadcasts && i == 0);
            t->views[i] = (ew_view){t->data[i], e->type, !single, &t->length, NULL};
        }
        draw(t, true, round < 2, 0);
        t->length = 0;
        for (int tries = round ? 2 * LENGTH / 3 : 0; tries < LENGTH; tries++)
            t->length += draw_element(t, round % 3 == 0, t->length) == EW_OK;
        if (t->length && !(values_agree(t, kernel) && (broadcasts || stages_agree(t, kernel)) &&
                           failures_agree(t, kernel)))
            return false;
    }
    return true;
}
