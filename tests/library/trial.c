// Holds a kernel's results, on each target, against a true function and what the library promises.
#include "trial.h"
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

static const char *const FAULT_NAMES[FAULT_COUNT] = {
    [FAULT_BOUND] = "over the bound",
    [FAULT_NOT_FINITE] = "wrong or missing NaN or infinity",
    [FAULT_RANGE] = "outside the range",
    [FAULT_SPECIAL] = "inexact special value",
    [FAULT_ZERO_SIGN] = "zero of the wrong sign",
};

Trial *open_trial(const Truth *truth, const ew_module *module, Type type, const char *only) {
    Trial *trial = aligned_alloc(_Alignof(Trial), sizeof *trial);
    if (!trial)
        give_up(truth->name, "out of memory");
    *trial = (Trial){
        .truth = truth,
        .type = type,
        .bound = is_half(type) && truth->bound > 0 ? 1 : truth->bound,
        .lowest = round_to(type, truth->lowest),
        .highest = round_to(type, truth->highest),
        .batch = {.type = type,
                  .result = type,
                  .input_count = truth->arity - truth->has_param,
                  .has_param = truth->has_param,
                  .param = round_to(ew_param_dtype(type), truth->params[0])},
    };
    trial->build_count = open_builds(trial->builds, module, truth->name, type, only);
    return trial;
}

void close_trial(Trial *trial) {
    close_builds(trial->builds, trial->build_count);
    free(trial);
}

typedef struct {
    long double want, unit;
    bool special; // only `want`, rounded, will do
} Expected;

// Limits at an infinity, true zeros, and values at zero that the type can hold are special.
static Expected expect(const Trial *trial, const double *x, long double want) {
    Expected expected = {want, ulp_at(trial->type, want), want == 0};
    if (trial->truth->cancels && isfinite(fmax(x[0], x[1])))
        expected.unit = fmaxl(expected.unit, ulp_at(trial->type, fmax(x[0], x[1])));
    for (int i = 0; i < trial->batch.input_count; i++)
        expected.special |= isinf(x[i]) || (x[i] == 0 && round_to(trial->type, want) == want);
    return expected;
}

// FAULT_COUNT if there is none.
static Fault fault_of(const Trial *trial, const Expected *expected, double got, double error) {
    if (error > trial->bound) {
        bool finite = isfinite(got) && isfinite(round_to(trial->type, expected->want));
        return finite ? FAULT_BOUND : FAULT_NOT_FINITE;
    }
    if (got < trial->lowest || got > trial->highest)
        return FAULT_RANGE;
    if (expected->special && !isnan(got) && got != round_to(trial->type, expected->want))
        return FAULT_SPECIAL;
    if (got != 0 || !signbit(got) == !signbit(expected->want))
        return FAULT_COUNT;
    // Where the result cancels, the bound itself reaches past zero.
    return expected->unit > ulp_at(trial->type, expected->want) ? FAULT_COUNT : FAULT_ZERO_SIGN;
}

static void note(Finding *finding, const double *x, double got, long double want, double error) {
    if (finding->count++ == 0 || error > finding->error)
        *finding = (Finding){finding->count, {x[0], x[1], x[2]}, got, error, want};
}

// MPFR has the last word on each new worst error, and on the first faults of each kind.
static void judge_against(Trial *trial, int build, const double *x, double got, Expected expected) {
    Tally *tally = &trial->tallies[build];
    double error = error_in(expected.unit, trial->type, got, expected.want);
    Fault fault = fault_of(trial, &expected, got, error);
    bool is_worst = error > tally->worst.error && fault != FAULT_NOT_FINITE;
    if (!is_worst && fault == FAULT_COUNT)
        return;
    if (is_worst || tally->faults[fault].count < 100) {
        expected = expect(trial, x, truth_sure(trial->truth, trial->type, x));
        error = error_in(expected.unit, trial->type, got, expected.want);
        fault = fault_of(trial, &expected, got, error);
    }
    if (fault != FAULT_NOT_FINITE)
        note(&tally->worst, x, got, expected.want, error);
    if (fault != FAULT_COUNT) {
        note(&tally->faults[fault], x, got, expected.want, error);
        trial->faults++;
    }
}

void judge(Trial *trial, int build, const double *x, double got) {
    judge_against(trial, build, x, got,
                  expect(trial, x, truth_quick(trial->truth, trial->type, x)));
}

void judge_batch(Trial *trial) {
    static char results[MAX_TARGETS][BATCH * sizeof(double)];
    Batch *batch = &trial->batch;
    for (int build = 0; build < trial->build_count && batch->length > 0; build++)
        run_build(&trial->builds[build], batch, results[build]);
    for (int i = 0; i < batch->length; i++) {
        double x[MAX_ARITY] = {0, batch->param};
        for (int input = 0; input < batch->input_count; input++)
            x[input] = load_real(trial->type, batch->inputs[input], i);
        Expected expected = expect(trial, x, truth_quick(trial->truth, trial->type, x));
        for (int build = 0; build < trial->build_count; build++) {
            double got = load_real(trial->type, results[build], i);
            judge_against(trial, build, x, got, expected);
            mix(&trial->checksum, isnan(got) ? 1 : bits_of_real(EW_F64, got));
        }
    }
    trial->tried += batch->length;
    batch->length = 0;
}

static bool overflows(const Trial *trial, const uint64_t *inputs) {
    double x[MAX_ARITY] = {real_of_bits(trial->type, inputs[0]),
                           real_of_bits(trial->type, inputs[1])};
    return isfinite(x[0]) && isfinite(x[1]) &&
           isinf(round_to(trial->type, truth_quick(trial->truth, trial->type, x)));
}

void try_bits(Trial *trial, const uint64_t *inputs) {
    Batch *batch = &trial->batch;
    if (trial->truth->checked && overflows(trial, inputs))
        return;
    for (int input = 0; input < batch->input_count; input++)
        store_bits(trial->type, batch->inputs[input], batch->length, inputs[input]);
    if (++batch->length == BATCH)
        judge_batch(trial);
}

static void print_finding(FILE *out, const Trial *trial, const Finding *finding) {
    int digits = trial->type == EW_F64 ? 17 : 9;
    for (int i = 0; i < trial->truth->arity; i++)
        fprintf(out, "%s%a (%.*g)", i ? ", " : " at ", finding->x[i], digits, finding->x[i]);
    fprintf(out, ": got %.*g, want %.*Lg\n", digits, finding->got, digits + 2, finding->want);
}

void print_trial(FILE *out, const Trial *trial) {
    for (int build = 0; build < trial->build_count; build++) {
        const Tally *tally = &trial->tallies[build];
        fprintf(out, "%-12s %-4s %-9s %6.3f ULP", trial->truth->name, type_name(trial->type),
                trial->builds[build].target, tally->worst.error);
        if (tally->worst.count)
            print_finding(out, trial, &tally->worst);
        else
            fputc('\n', out);
        for (Fault fault = 0; fault < FAULT_COUNT; fault++) {
            if (tally->faults[fault].count == 0)
                continue;
            fprintf(out, "  FAIL: %" PRId64 " %s, as", tally->faults[fault].count,
                    FAULT_NAMES[fault]);
            print_finding(out, trial, &tally->faults[fault]);
        }
    }
}
