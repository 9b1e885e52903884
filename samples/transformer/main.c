// Runs the kernels of layers.ew through the runtime library, with no LLVM, against plain C.
#include "layers.h"
#include <ew/runtime.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { TOKENS = 37, HEADS = 4, PAIRS = 24, WIDTH = HEADS * PAIRS * 2, N = TOKENS * WIDTH };

#define SHAPE(...) ((const int64_t[]){__VA_ARGS__})
#define CALL(kernel, views) call(&(kernel), views, sizeof(views) / sizeof *(views))

static void call(const ew_kernel *kernel, const ew_view *views, int count) {
    ew_error error;
    if (ew_call(kernel, views, count, NULL, &error) != EW_OK) {
        fprintf(stderr, "%s\n", error.message);
        exit(1);
    }
}

static void expect(const char *what, double got, double want, double tolerance) {
    if (!(fabs(got - want) <= tolerance)) {
        fprintf(stderr, "%s gave %.9g, not %.9g\n", what, got, want);
        exit(1);
    }
}

// Between -4 and 4.
static float noise(void) {
    static uint32_t state = 1;
    state = state * 1664525 + 1013904223;
    return (float)(state >> 8) * 0x1p-21F - 4;
}

// A bf16 is the high half of a float.
typedef union {
    float value;
    uint32_t bits;
} Float;

static double from_bf16(uint16_t bits) {
    return (Float){.bits = (uint32_t)bits << 16}.value;
}

// The gate and the up projection are the two halves of each row of one matrix.
static void swiglu(void) {
    static uint16_t projected[TOKENS][2][WIDTH], out[TOKENS][WIDTH];
    for (int i = 0; i < 2 * N; i++)
        projected[i / WIDTH / 2][i / WIDTH % 2][i % WIDTH] = (Float){noise()}.bits >> 16;
    const int64_t shape[] = {TOKENS, WIDTH}, strides[] = {sizeof projected[0], sizeof(uint16_t)};
    const ew_view views[] = {
        {projected[0][0], EW_BF16, 2, shape, strides},
        {projected[0][1], EW_BF16, 2, shape, strides},
        {out, EW_BF16, 2, shape, NULL},
    };
    CALL(layers_swiglu_bf16_kernel, views);
    for (int t = 0; t < TOKENS; t++) {
        for (int i = 0; i < WIDTH; i++) {
            double gate = from_bf16(projected[t][0][i]), up = from_bf16(projected[t][1][i]);
            double want = gate / (1 + exp(-gate)) * up;
            expect("swiglu", from_bf16(out[t][i]), want, 0x1p-7 * fabs(want));
        }
    }
}

// A column of scales, one for each row, broadcasts along the rows.
static void quantize(void) {
    static float x[N], scale[TOKENS];
    static int8_t out[N];
    for (int i = 0; i < N; i++) {
        x[i] = noise();
        scale[i / WIDTH] = fmaxf(scale[i / WIDTH], fabsf(x[i]) / 140); // so that some clamp
    }
    const ew_view views[] = {
        {x, EW_F32, 2, SHAPE(TOKENS, WIDTH), NULL},
        {scale, EW_F32, 2, SHAPE(TOKENS, 1), NULL},
        {out, EW_I8, 2, SHAPE(TOKENS, WIDTH), NULL},
    };
    CALL(layers_quantize_kernel, views);
    for (int i = 0; i < N; i++) {
        float steps = rintf(x[i] / scale[i / WIDTH]);
        expect("quantize", out[i], fminf(fmaxf(steps, -127), 127), 0);
    }
}

// The pairs are interleaved, so they are two views of one buffer, and are turned in place.
static void rope(void) {
    static float q[N], before[N], frequency[PAIRS];
    static int32_t position[TOKENS];
    for (int i = 0; i < N; i++)
        q[i] = before[i] = noise();
    for (int t = 0; t < TOKENS; t++)
        position[t] = 1000 + t;
    for (int p = 0; p < PAIRS; p++)
        frequency[p] = powf(10000, -(float)p / PAIRS);
    const int64_t shape[] = {TOKENS, HEADS, PAIRS}, pair = 2 * sizeof(float);
    const int64_t strides[] = {pair * PAIRS * HEADS, pair * PAIRS, pair};
    const ew_view even = {q, EW_F32, 3, shape, strides}, odd = {q + 1, EW_F32, 3, shape, strides};
    const ew_view views[] = {
        even,
        odd,
        {position, EW_I32, 3, SHAPE(TOKENS, 1, 1), NULL},
        {frequency, EW_F32, 1, SHAPE(PAIRS), NULL},
        even,
        odd,
    };
    CALL(layers_rope_kernel, views);
    for (int i = 0; i < N; i += 2) {
        int token = i / WIDTH;
        double angle = (float)position[token] * frequency[i / 2 % PAIRS];
        expect("rope", q[i], before[i] * cos(angle) - before[i + 1] * sin(angle), 2e-6);
        expect("rope", q[i + 1], before[i] * sin(angle) + before[i + 1] * cos(angle), 2e-6);
    }
}

// Packed arrays of one length need only the flat call.
static void adam(void) {
    static float weight[N], gradient[N], m[N], v[N];
    static double want[N], mean[N], variance[N];
    const float rate = 0.01F, beta1 = 0.9F, beta2 = 0.999F, eps = 1e-8F;
    for (int i = 0; i < N; i++)
        want[i] = weight[i] = noise();
    for (int step = 1; step <= 5; step++) {
        for (int i = 0; i < N; i++)
            gradient[i] = noise();
        int status =
            layers_adam(N, weight, gradient, m, v, step, rate, beta1, beta2, eps, weight, m, v);
        expect("adam's status", status, EW_OK, 0);
        for (int i = 0; i < N; i++) {
            mean[i] = beta1 * mean[i] + (1.0 - beta1) * gradient[i];
            variance[i] = beta2 * variance[i] + (1.0 - beta2) * gradient[i] * gradient[i];
            want[i] -= rate * mean[i] / (1 - pow((double)beta1, step)) /
                       (sqrt(variance[i] / (1 - pow((double)beta2, step))) + eps);
            expect("adam", weight[i], want[i], 5e-6);
        }
    }
}

int main(void) {
    swiglu();
    quantize();
    rope();
    adam();
    puts("SwiGLU, quantisation, RoPE and Adam agree with plain C.");
    return 0;
}
