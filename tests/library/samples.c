// Chooses the inputs of a trial where there are too many to try them all.
#include "accuracy/sampling.h"
#include "trial.h"
#include <math.h>

static void try_reals(Trial *trial, const double *x) {
    uint64_t inputs[MAX_ARITY] = {0};
    for (int i = 0; i < trial->batch.input_count; i++)
        inputs[i] = bits_of_real(trial->type, round_to(trial->type, x[i]));
    try_bits(trial, inputs);
}

static void try_specials(Trial *trial) {
    int combinations = pow(SPECIAL_COUNT, trial->batch.input_count);
    for (int combination = 0; combination < combinations; combination++) {
        uint64_t inputs[MAX_ARITY];
        for (int i = 0, rest = combination; i < MAX_ARITY; i++, rest /= SPECIAL_COUNT)
            inputs[i] = special_bits(trial->type, rest % SPECIAL_COUNT);
        try_bits(trial, inputs);
    }
    // A base at the edge of pow's reduced range, with an exponent that magnifies its error.
    try_reals(trial, (double[MAX_ARITY]){0x1.6a09e6p0, 0x1.128664p7});
    // The f32 and the f64 that lie nearest to a multiple of pi / 2.
    try_reals(trial, (double[MAX_ARITY]){16367173 * 0x1p72});
    try_reals(trial, (double[MAX_ARITY]){6381956970095103 * 0x1p797});
}

// A second argument that makes a hard case with the first, for one function or another.
static double random_partner(Random *random, Type type, double a) {
    int top = highest_exponent(type), precision = DTYPES[type].precision;
    long double sign = random_bits(random) & 1 ? -1 : 1, log_size = log2l(fabsl(a));
    switch (random_between(random, 0, 9)) {
    case 0: return random_near(random, type, sign * a, precision);
    case 1: return a * random_uniform(random, -4, 4);
    case 2: return ldexpl(a * random_uniform(random, -1, 1), random_between(random, -70, 70));
    case 3: return a + random_uniform(random, -1, 1) * (1 << random_between(random, 0, 10));
    case 4: return random_between(random, -80, 80) / 2.0;
    case 5: return random_near(random, type, sign * a / random_between(random, 1, 1000), 2);
    // Powers of `a`: of any size that the type holds, and at the edge of overflow or underflow.
    case 6: return random_uniform(random, -top - precision, top + 2) / log_size;
    case 7: return random_near(random, type, sign * (top + 1) / log_size, precision - 4);
    default: return random_real(random, type);
    }
}

// The last quarter looks around the worst input so far.
static void try_random(Trial *trial, Random *random, int64_t count) {
    Type type = trial->type;
    for (int64_t i = 0; i < count; i++) {
        double x[MAX_ARITY] = {random_real(random, type)};
        if (trial->batch.input_count > 1) {
            x[1] = round_to(type, random_partner(random, type, x[0]));
            x[2] = random_partner(random, type, x[0] * x[1]);
        } else if (trial->batch.has_param && i % 8 == 0) {
            x[0] = random_near(random, type, copysign(trial->batch.param, x[0]), 4);
        } else if (trial->batch.has_param && i % 2 && trial->batch.param != 0) {
            x[0] /= trial->batch.param;
        }
        const Finding *worst = &trial->tallies[i % trial->build_count].worst;
        for (int input = 0; input < MAX_ARITY && 4 * i >= 3 * count && worst->count; input++) {
            double reach = ldexp(random_uniform(random, -1, 1), -random_between(random, 2, 12));
            x[input] = worst->x[input] * (1 + reach);
        }
        try_reals(trial, x);
    }
}

void try_samples(Trial *trial, int64_t count) {
    const Truth *truth = trial->truth;
    Random random = {1};
    int rounds = truth->has_param ? PARAM_TRIALS : 1;
    if (truth->rough && trial->type == EW_F64)
        count /= 4; // each takes MPFR
    // It ends at the default param.
    for (int round = rounds - 1; round >= 0; round--) {
        if (round > 0 && truth->params[round] == truth->params[0])
            continue;
        trial->batch.param = round_to(ew_param_dtype(trial->type), truth->params[round]);
        if (is_half(trial->type) && trial->batch.input_count == 1) {
            for (uint64_t bits = 0; bits <= UINT16_MAX; bits++)
                try_bits(trial, (uint64_t[MAX_ARITY]){bits});
        } else {
            try_specials(trial);
            try_random(trial, &random, count / rounds);
        }
        judge_batch(trial);
    }
}
