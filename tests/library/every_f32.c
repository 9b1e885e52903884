// Tries all 2^32 inputs of an f32 function, at about a nanosecond each.
//
// Consecutive floats lie so close that, over a block of them, a polynomial through a few true
// values gives all the others in f64. Vector code screens every result against those, and only
// results that might be a fault or a new worst go on to be judged one by one.
#include "trial.h"
#include <math.h>
#include <string.h>

enum { NODES = 5, PROBES = 2 * NODES - 1, SMALLEST_FIT = 32, ENOUGH_FAULTS = 1000000 };

// In ULP of f32: how far an estimate may be from the truth at the points that test it.
static const double ESTIMATE_ERROR = 0x1p-12;

typedef struct {
    Trial *trial;
    const float *x;
    double estimates[BATCH];
    // For the sine and its kin: those of each multiple of `step`, the gap between the inputs.
    double step, sines[BATCH], cosines[BATCH];
} Block;

// Outside f32's range only the sign matters, so those values all become the same.
static double true_value(const Block *block, int index) {
    double x[MAX_ARITY] = {block->x[index], block->trial->batch.param};
    long double value = truth_quick(block->trial->truth, EW_F32, x);
    if (fabsl(value) >= 0x1p129)
        return copysignl(INFINITY, value);
    return fabsl(value) < 0x1p-170 ? copysignl(0x1p-170, value) : value;
}

static double f32_ulp(double value) {
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    bits &= (uint64_t)0x7ff << 52;
    memcpy(&value, &bits, sizeof bits);
    value = value < 0x1p127 ? value : 0x1p127;
    return (value > 0x1p-126 ? value : 0x1p-126) * 0x1p-23;
}

// A polynomial in Newton's form.
typedef struct {
    double nodes[NODES], differences[NODES];
} Fit;

static double fit_at(const Fit *fit, double position) {
    double value = fit->differences[NODES - 1];
    for (int i = NODES - 2; i >= 0; i--)
        value = fma(value, position - fit->nodes[i], fit->differences[i]);
    return value;
}

// Fits through every other probe, the two ends among them, and tests the fit at the rest.
static bool fit_probes(Fit *fit, const int *positions, const double *values) {
    for (int i = 0; i < NODES; i++) {
        fit->nodes[i] = positions[2 * i];
        fit->differences[i] = values[2 * i];
    }
    for (int order = 1; order < NODES; order++)
        for (int i = NODES - 1; i >= order; i--)
            fit->differences[i] = (fit->differences[i] - fit->differences[i - 1]) /
                                  (fit->nodes[i] - fit->nodes[i - order]);
    double smallest = INFINITY, miss = 0;
    for (int i = 0; i < PROBES; i++) {
        if (!isfinite(values[i]) || (values[i] < 0) != (values[0] < 0))
            return false;
        smallest = fmin(smallest, fabs(values[i]));
        miss = fmax(miss, fabs(fit_at(fit, positions[i]) - values[i]));
    }
    return miss <= ESTIMATE_ERROR * f32_ulp(smallest);
}

static void estimate_by_fit(Block *block, int first, int count) {
    double *estimates = block->estimates + first;
    if (count < SMALLEST_FIT) {
        for (int i = 0; i < count; i++)
            estimates[i] = true_value(block, first + i);
        return;
    }
    static const double CHEBYSHEV[PROBES] = {0, 0.038, 0.146, 0.309, 0.5, 0.691, 0.854, 0.962, 1};
    int positions[PROBES];
    double values[PROBES];
    bool constant = true;
    for (int i = 0; i < PROBES; i++) {
        positions[i] = CHEBYSHEV[i] * (count - 1);
        values[i] = true_value(block, first + positions[i]);
        constant &= values[i] == values[0] || (isnan(values[i]) && isnan(values[0]));
    }
    // A staircase can pass for a line at the probes, until every float is a whole number.
    bool has_steps = block->trial->truth->curve == STEPPED && fabsf(block->x[0]) < 0x1p23F;
    Fit fit;
    if (constant) {
        for (int i = 0; i < count; i++)
            estimates[i] = values[0];
    } else if (!has_steps && fit_probes(&fit, positions, values)) {
        for (int i = 0; i < count; i++)
            estimates[i] = fit_at(&fit, i);
    } else {
        estimate_by_fit(block, first, count / 2);
        estimate_by_fit(block, first + count / 2, count / 2);
    }
}

// No polynomial follows a sine over large arguments, but the angle-sum formulas do.
static void estimate_by_rotation(Block *block) {
    double step = (double)block->x[1] - block->x[0];
    if (step != block->step)
        for (int i = 0; i < BATCH; i++)
            sincos(i * step, &block->sines[i], &block->cosines[i]);
    block->step = step;
    Curve curve = block->trial->truth->curve;
    double first_sine, first_cosine, near_zero = 0x1p-14;
    sincos(block->x[0], &first_sine, &first_cosine);
    int cancelled = 0;
    for (int i = 0; i < BATCH; i++) {
        double sine = first_sine * block->cosines[i] + first_cosine * block->sines[i];
        double cosine = first_cosine * block->cosines[i] - first_sine * block->sines[i];
        double value = (curve == COSINE ? cosine : sine) / (curve == TANGENT ? cosine : 1);
        bool cancels = fabs(sine * cosine) < near_zero;
        block->estimates[i] = cancels ? 0 : value;
        cancelled += cancels;
    }
    for (int i = 0; cancelled > 0; i++)
        if (block->estimates[i] == 0) {
            block->estimates[i] = true_value(block, i);
            cancelled--;
        }
}

typedef struct {
    double ulps, lowest, highest;
} Screen;

// Has no branch, so that the compiler vectorises it.
static int is_suspect(Screen screen, double got, double estimate) {
    int close = (fabs(got - estimate) <= screen.ulps * f32_ulp(estimate)) | (got == estimate) |
                ((got != got) & (estimate != estimate));
    int signs_differ = (got == got) & (copysign(1, got) != copysign(1, estimate));
    return (close == 0) | signs_differ | (got < screen.lowest) | (got > screen.highest);
}

static void screen_results(const Block *block, int build, const float *results) {
    enum { RUN = 256 };
    Trial *trial = block->trial;
    for (int first = 0; first < BATCH; first += RUN) {
        // A result a full step from an exact one is suspect, whatever the estimate's own error.
        double worst = trial->tallies[build].worst.error + 4 * ESTIMATE_ERROR;
        double allowed = trial->faults ? INFINITY : fmax(trial->bound, 0.5) - 4 * ESTIMATE_ERROR;
        Screen screen = {fmin(worst, allowed), trial->lowest, trial->highest};
        int suspects = 0;
        for (int i = first; i < first + RUN; i++)
            suspects |= is_suspect(screen, results[i], block->estimates[i]);
        for (int i = first; suspects && i < first + RUN; i++)
            if (is_suspect(screen, results[i], block->estimates[i]))
                judge(trial, build, (double[MAX_ARITY]){block->x[i], trial->batch.param},
                      results[i]);
    }
}

void try_every_f32(Trial *trial, int stride) {
    static Block block;
    static _Alignas(64) float results[BATCH];
    Batch *batch = &trial->batch;
    float *x = (float *)batch->inputs[0];
    block.trial = trial;
    block.x = x;
    batch->length = BATCH;
    for (uint64_t first = 0; first <= UINT32_MAX && trial->faults < ENOUGH_FAULTS;
         first += (uint64_t)stride * BATCH) {
        for (uint32_t i = 0, bits = first; i < BATCH; i++, bits++)
            memcpy(&x[i], &bits, sizeof bits);
        if (trial->truth->curve >= SINE && fabsf(x[0]) >= 1 && isfinite(x[0]))
            estimate_by_rotation(&block);
        else
            estimate_by_fit(&block, 0, BATCH);
        for (int build = 0; build < trial->build_count; build++) {
            if (!trial->builds[build].kernel)
                continue; // emulation would take hours
            run_build(&trial->builds[build], batch, results);
            screen_results(&block, build, results);
        }
        trial->tried += BATCH;
    }
    batch->length = 0;
}
