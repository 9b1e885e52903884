// Library functions inside other kernels: pow with a constant exponent, and halves that are carried
// in f32, at values and to results that no half can hold.
#include "accuracy/sampling.h"
#include "suite.h"
#include <math.h>

// The param only tells the trial which exponent to expect.
static void check_constant_exponents(const Truth *power, Type type) {
    static const double EXPONENTS[] = {2, 3, -1, 0.5, -0.5, 0, 1, -2, 4, 1.5};
    for (size_t i = 0; i < sizeof EXPONENTS / sizeof *EXPONENTS; i++) {
        char source[128];
        snprintf(source, sizeof source,
                 "kernel raise<T: float>(x: T, param b: T) -> T { return %s%g) }",
                 i % 2 ? "pow(x, " : "x ** (", EXPONENTS[i]);
        Truth truth = *power;
        truth.name = "raise";
        truth.has_param = true;
        for (int round = 0; round < PARAM_TRIALS; round++)
            truth.params[round] = EXPONENTS[i];
        ew_module *module = parse_or_fail(source);
        Trial *trial = open_trial(&truth, module, type, NULL);
        try_samples(trial, 60000);
        assert_no_faults(trial);
        close_trial(trial);
        ew_module_free(module);
    }
}

// An f16 or bf16 result is good to a unit of that type's precision, over all of f32's range.
static void check_carried_result(const Truth *truth, Type type, const Build *build, const double *x,
                                 double got) {
    long double want = truth_quick(truth, EW_F32, x), size = want;
    if (truth->cancels && fabs(fmax(x[0], x[1])) > fabsl(want))
        size = fmax(x[0], x[1]);
    long double unit =
        ldexpl(ulp_at(EW_F32, size), DTYPES[EW_F32].precision - DTYPES[type].precision);
    if (error_in(unit, EW_F32, got, want) > 1)
        fail_msg("on %s, at %a, %a: got %.9g, want %.9Lg", build->target, x[0], x[1], got, want);
}

// Multiplying by a param gives an argument any digits and any exponent of f32.
static void check_carried_halves(const Truth *truth, Type type) {
    static const float SCALES[] = {1.00037F, 0x1.3579bep-100F, 0x1.abcdep100F, 0x1.7531p-22F,
                                   777.7F};
    static Batch batch;
    static float results[BATCH];
    int inputs = truth->arity - truth->has_param;
    char source[200];
    snprintf(source, sizeof source,
             "kernel fused<T: float>(a: T, b: T, param s: T) -> f32 { return f32(%s(a * s%s)) }",
             truth->name, inputs == 2 ? ", b" : "");
    ew_module *module = parse_or_fail(source);
    Build builds[MAX_TARGETS];
    int count = open_builds(builds, module, "fused", type, NULL);
    Random random = {3};
    batch = (Batch){type, EW_F32, .input_count = 2, .length = 1000, .has_param = true};
    for (size_t scale = 0; scale < sizeof SCALES / sizeof *SCALES; scale++) {
        batch.param = SCALES[scale];
        for (int i = 0; i < 2 * batch.length; i++)
            store_bits(type, batch.inputs[i % 2], i / 2,
                       bits_of_real(type, random_real(&random, type)));
        for (int build = 0; build < count; build++) {
            run_build(&builds[build], &batch, results);
            for (int i = 0; i < batch.length; i++) {
                double x[MAX_ARITY] = {(float)load_real(type, batch.inputs[0], i) * SCALES[scale],
                                       truth->has_param ? (float)truth->params[0]
                                                        : load_real(type, batch.inputs[1], i)};
                check_carried_result(truth, type, &builds[build], x, results[i]);
            }
        }
    }
    close_builds(builds, count);
    ew_module_free(module);
}

static void works_inside_other_kernels(const Truth *truth, Type type) {
    if (truth == truth_named("pow"))
        check_constant_exponents(truth, type);
    // Only an approximation can have a cheaper form for halves.
    if (is_half(type) && truth->bound > 0.5)
        check_carried_halves(truth, type);
}

int main(int argc, char **argv) {
    return test_each_function(argc, argv, works_inside_other_kernels);
}
