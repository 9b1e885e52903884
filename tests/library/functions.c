// Each library function, in the type named on the command line and on every target, keeps its bound
// and its special values, is exact where people expect it, and ignores neighbouring elements.
#include "accuracy/sampling.h"
#include "suite.h"
#include <math.h>
#include <stdlib.h>

// The first argument and the result are rounded to the type under test.
static const struct {
    const char *name;
    long double x[2], result;
} EXACT_CASES[] = {
    {"cos", {M_PIl}, -1},
    {"cos", {-M_PIl}, -1},
    {"cos", {2 * M_PIl}, 1},
    {"sin", {M_PI_2l}, 1},
    {"sin", {-M_PI_2l}, -1},
    {"asin", {1}, M_PI_2l},
    {"asin", {-1}, -M_PI_2l},
    {"acos", {-1}, M_PIl},
    {"acos", {0}, M_PI_2l},
    {"atan", {1}, M_PI_4l},
    {"atan2", {0, -1}, M_PIl},
    {"atan2", {-0.0, -0.0}, -M_PIl},
    {"atan2", {3, 0}, M_PI_2l},
    {"atan2", {-3, -0.0}, -M_PI_2l},
    {"atan2", {2, 2}, M_PI_4l},
    {"pow", {1, NAN}, 1},
    {"pow", {9, 0.5}, 3},
    {"pow", {2, -2}, 0.25},
    {"pow", {0.25, -1.5}, 8},
    {"hypot", {3, 4}, 5},
    {"hypot", {-5, 12}, 13},
    {"hypot", {8, -15}, 17},
    {"hypot", {7480779, 0}, 7480779},
    {"rsqrt", {1}, 1},
    {"rsqrt", {4}, 0.5},
    {"rsqrt", {0.0625}, 4},
    {"tanh", {30}, 1},
    {"erf", {-10}, -1},
    {"sigmoid", {100}, 1},
    {"softplus", {100}, 100},
    {"gelu", {100}, 100},
    {"hardsigmoid", {3}, 1},
    {"hardswish", {3}, 3},
    {"hardswish", {5}, 5},
    {"softsign", {1}, 0.5},
    {"floor_divide", {7, -2}, -4},
    {"remainder", {-7, 2}, 1},
};

static void expect_exactly(Trial *trial, const char *name, double a, double b, double want) {
    Type type = trial->type;
    if (strcmp(name, trial->truth->name) != 0)
        return;
    Batch *batch = &trial->batch;
    store_bits(type, batch->inputs[0], 0, bits_of_real(type, a));
    store_bits(type, batch->inputs[1], 0, bits_of_real(type, b));
    batch->length = 1;
    for (int build = 0; build < trial->build_count; build++) {
        uint64_t result = 0;
        run_build(&trial->builds[build], batch, &result);
        if (real_of_bits(type, result) != want)
            fail_msg("%s(%.17g, %.17g) on %s is %.17g, not %.17g", name, a, b,
                     trial->builds[build].target, real_of_bits(type, result), want);
    }
    batch->length = 0;
}

static bool holds(Type type, long double value) {
    return round_to(type, value) == value;
}

static void check_exact_cases(Trial *trial) {
    Type type = trial->type;
    double default_param = trial->batch.param;
    trial->batch.param = -1;
    expect_exactly(trial, "celu", -1000, 0, -INFINITY);
    expect_exactly(trial, "celu", round_to(type, -1e30), 0, -INFINITY);
    expect_exactly(trial, "celu", -INFINITY, 0, -INFINITY);
    trial->batch.param = INFINITY;
    expect_exactly(trial, "softshrink", INFINITY, 0, 0);
    expect_exactly(trial, "softshrink", -INFINITY, 0, 0);
    trial->batch.param = default_param;
    for (size_t i = 0; i < sizeof EXACT_CASES / sizeof *EXACT_CASES; i++)
        expect_exactly(trial, EXACT_CASES[i].name, round_to(type, EXACT_CASES[i].x[0]),
                       EXACT_CASES[i].x[1], round_to(type, EXACT_CASES[i].result));
    for (int k = highest_exponent(type); holds(type, ldexpl(1, k)); k--) {
        expect_exactly(trial, "exp2", k, 0, ldexp(1, k));
        expect_exactly(trial, "log2", ldexp(1, k), 0, k);
        expect_exactly(trial, "pow", 2, k, ldexp(1, k));
    }
    for (int k = 0; holds(type, powl(10, k)); k++)
        expect_exactly(trial, "log10", powl(10, k), 0, k);
    for (int base = -12; base <= 12; base++) {
        if (holds(type, base * base * base))
            expect_exactly(trial, "cbrt", base * base * base, 0, base);
        for (int k = 0; k <= 6 && holds(type, powl(base, k)); k++)
            expect_exactly(trial, "pow", base, k, powl(base, k));
    }
}

// Everyday values come in long runs, and then again with special and huge values among them, at
// other positions in their vectors.
static void check_repeatability(Trial *trial) {
    enum { LENGTH = 1000, SHIFT = 5, GAP = 37 };
    static Batch alone, mixed;
    static char before[sizeof alone.inputs[0]], after[sizeof before];
    Type type = trial->type;
    Random random = {2};
    alone = mixed = trial->batch;
    alone.length = LENGTH;
    mixed.length = LENGTH + SHIFT;
    for (int input = 0; input < alone.input_count; input++) {
        for (int i = -SHIFT; i < LENGTH; i++) {
            long double value =
                random_uniform(&random, i < LENGTH / 2 ? 0.1 : -9, i % 500 < 250 ? 1 : 9);
            uint64_t bits = bits_of_real(type, round_to(type, value));
            if (i >= 0)
                store_bits(type, alone.inputs[input], i, bits);
            if (i % GAP == 0 && !trial->truth->checked)
                bits = special_bits(type, random_between(&random, 0, SPECIAL_COUNT - 1));
            store_bits(type, mixed.inputs[input], i + SHIFT, bits);
        }
    }
    for (int build = 0; build < trial->build_count; build++) {
        run_build(&trial->builds[build], &alone, before);
        run_build(&trial->builds[build], &mixed, after);
        for (int i = 0; i < LENGTH; i++) {
            double first = load_real(type, before, i), second = load_real(type, after, i + SHIFT);
            if (i % GAP && bits_of_real(type, first) != bits_of_real(type, second) &&
                !(isnan(first) && isnan(second)))
                fail_msg("on %s, %a gives %a or %a, by its neighbours", trial->builds[build].target,
                         load_real(type, alone.inputs[0], i), first, second);
        }
    }
}

// A row is the function, the type, the target, the error, and then the input that the sweep found.
static void try_worst_inputs(Trial *trial) {
    char start[64], line[256];
    int length =
        snprintf(start, sizeof start, "%s\t%s\t", trial->truth->name, type_name(trial->type));
    Batch *batch = &trial->batch;
    double default_param = batch->param;
    FILE *record = fopen(MEASURED, "r");
    assert_non_null(record);
    while (fgets(line, sizeof line, record)) {
        if (strncmp(line, start, length) != 0)
            continue;
        char *rest = strchr(strchr(line + length, '\t') + 1, '\t');
        uint64_t inputs[MAX_ARITY] = {0};
        for (int i = 0; i < batch->input_count; i++)
            inputs[i] = bits_of_real(trial->type, strtod(rest + 1, &rest));
        batch->param = batch->has_param ? strtod(rest + 1, NULL) : 0;
        try_bits(trial, inputs);
        judge_batch(trial);
    }
    fclose(record);
    batch->param = default_param;
}

static void check_default(const Trial *trial) {
    const ew_argument *last = &ew_kernel_signature(trial->builds[0].kernel)->arguments[1];
    Type carrier = ew_param_dtype(trial->type);
    assert_int_equal(last->role == EW_PARAM, trial->truth->has_param);
    if (trial->truth->has_param)
        assert_int_equal(load_bits(carrier, last->default_value, 0),
                         bits_of_real(carrier, trial->truth->params[0]));
}

static void keeps_its_promises(const Truth *truth, Type type) {
    Trial *trial = open_trial(truth, NULL, type, NULL);
    check_default(trial);
    try_worst_inputs(trial);
    try_samples(trial, 20000);
    if (type == EW_F32 && trial->batch.input_count == 1)
        try_every_f32(trial, 2039);
    assert_no_faults(trial);
    check_exact_cases(trial);
    check_repeatability(trial);
    close_trial(trial);
}

int main(int argc, char **argv) {
    return test_each_function(argc, argv, keeps_its_promises);
}
