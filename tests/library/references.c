// The measuring tools themselves: the two references agree, and planted faults are found.
#include "accuracy/sampling.h"
#include "suite.h"
#include <math.h>

static void every_approximating_kernel_has_a_true_function(void **state) {
    (void)state;
    const ew_signature *kernel = NULL;
    for (int i = 0; (kernel = ew_module_kernel(NULL, i)); i++) {
        bool gives_bool = kernel->arguments[kernel->argument_count - 1].dtype == EW_BOOL;
        if (gives_bool || strcmp(kernel->name, "fill") == 0 || strcmp(kernel->name, "cast") == 0)
            continue;
        const Truth *truth = truth_named(kernel->name);
        if (!truth || truth->arity != kernel->argument_count - 1)
            fail_msg("%s needs its row in TRUTHS", kernel->name);
    }
}

static void compare_references(const Truth *truth, Type type, const double *x) {
    long double quick = truth_quick(truth, type, x), sure = truth_sure(truth, type, x);
    long double size = truth->cancels ? fmaxl(fabsl(sure), fabs(fmax(x[0], x[1]))) : sure;
    bool close = round_to(type, quick) == round_to(type, sure);
    if (isfinite(round_to(type, sure)))
        close = fabsl(quick - sure) < ulp_at(type, size) / 64 && !signbit(quick) == !signbit(sure);
    if (!close && !(isnan(quick) && isnan(sure)))
        fail_msg("%s(%a, %a) is %La or %La", truth->name, x[0], x[1], quick, sure);
}

static void the_c_library_agrees_with_mpfr(void **state) {
    (void)state;
    Random random = {4};
    for (const Truth *truth = TRUTHS; truth < TRUTHS + TRUTH_COUNT; truth++) {
        for (int i = 0; i < 3000; i++) {
            Type type = i % 2 ? EW_F32 : EW_F64;
            double x[MAX_ARITY];
            for (int k = 0; k < MAX_ARITY; k++) {
                int special = random_between(&random, 0, 3 * SPECIAL_COUNT);
                x[k] = special < SPECIAL_COUNT ? real_of_bits(type, special_bits(type, special))
                                               : random_real(&random, type);
            }
            if (truth->has_param)
                x[1] = truth->params[i / 2 % PARAM_TRIALS];
            compare_references(truth, type, x);
        }
    }
}

// The values are from mpmath, at 2000 bits, by the textbook formulas.
static void activations_have_their_published_definitions(void **state) {
    (void)state;
    static const struct {
        const char *name;
        double x[MAX_ARITY];
        long double value;
    } CASES[] = {
        {"softplus", {-700}, 9.85967654375977085671e-305L},
        {"softplus", {20}, 20.0000000020611536203L},
        {"sigmoid", {-700}, 9.85967654375977085671e-305L},
        {"logsigmoid", {700}, -9.85967654375977085671e-305L},
        {"silu", {-3}, -0.142277619532700342637L},
        {"mish", {-700}, -6.90177358063183959969e-302L},
        {"mish", {1}, 0.865098388267310346116L},
        {"gelu", {-37}, -2.11846135233409342439e-298L},
        {"gelu", {1}, 0.841344746068542948585L},
        {"ndtr", {-37}, 5.72557122252457682268e-300L},
        {"gelu_tanh", {-21}, -6.01664848763148467423e-301L},
        {"gelu_tanh", {1}, 0.841191990608276704782L},
        {"selu", {-1}, -1.1113307378125627618L},
        {"selu", {2}, 2.10140197471096098684L},
        {"softsign", {-2}, -0.666666666666666666667L},
        {"hardsigmoid", {-2}, 0.166666666666666666667L},
        {"hardswish", {-2}, -0.333333333333333333333L},
        {"elu", {-1e-30, 3}, -3.00000000000000025001e-30L},
        {"celu", {-1, 3}, -0.850406068278632248723L},
        {"swish", {-200, 3}, -5.30079310600862163268e-259L},
        {"soft_relu", {-200, 3}, 8.83465517668103605446e-262L},
        {"logaddexp", {-1000, -1001}, -999.686738312481777166L},
    };
    for (size_t i = 0; i < sizeof CASES / sizeof *CASES; i++) {
        long double value = truth_sure(truth_named(CASES[i].name), EW_F64, CASES[i].x);
        if (!(fabsl(value / CASES[i].value - 1) < 1e-18))
            fail_msg("%s(%g) is %.20Lg", CASES[i].name, CASES[i].x[0], value);
    }
}

// Sweeps a kernel that is `name` but at one input, and gives what the first target found.
static Tally sweep_with_fault(const char *name, const char *right, uint32_t bits,
                              const char *wrong) {
    char source[256];
    snprintf(source, sizeof source,
             "kernel planted<T: f32>(x: T) -> T {\n let y = %s\n"
             " return select(bitcast<u32>(x) == %u, %s, y) }",
             right, bits, wrong);
    Truth truth = *truth_named(name);
    truth.name = "planted";
    ew_module *module = parse_or_fail(source);
    Trial *trial = open_trial(&truth, module, EW_F32, "x86-64-v3,native");
    try_every_f32(trial, 1024);
    Tally tally = trial->tallies[0];
    assert_int_equal(trial->faults, 1);
    close_trial(trial);
    ew_module_free(module);
    return tally;
}

static void the_sweep_finds_one_wrong_result(void **state) {
    (void)state;
    const char *next = "bitcast<f32>(bitcast<u32>(y) + 1)";
    // The root of 4 + 2^-21 is a hair below the middle of 2 and the next float.
    Tally tally = sweep_with_fault("sqrt", "sqrt(x)", 0x40800001, next);
    assert_true(tally.worst.x[0] == 0x1.000002p2 && fabs(tally.worst.error - 0.5) < 1e-6);
    assert_int_equal(tally.faults[FAULT_BOUND].count, 1);
    tally = sweep_with_fault("floor", "floor(x)", 0x4a800101, "x");
    assert_int_equal(tally.faults[FAULT_BOUND].count, 1);
    tally = sweep_with_fault("sqrt", "sqrt(x)", 0xc0000777, "0");
    assert_int_equal(tally.faults[FAULT_NOT_FINITE].count, 1);
    tally = sweep_with_fault("square", "x * x", 0x00800777, "-0.0");
    assert_int_equal(tally.faults[FAULT_ZERO_SIGN].count, 1);
    tally = sweep_with_fault("softsign", "softsign(x)", 0x60000777, next);
    assert_int_equal(tally.faults[FAULT_RANGE].count, 1);
    tally = sweep_with_fault("sin", "sin(x)", 0x70000777, "y * 1.000001");
    assert_int_equal(tally.faults[FAULT_BOUND].count, 1);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_approximating_kernel_has_a_true_function),
        cmocka_unit_test(the_c_library_agrees_with_mpfr),
        cmocka_unit_test(activations_have_their_published_definitions),
        cmocka_unit_test(the_sweep_finds_one_wrong_result),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
