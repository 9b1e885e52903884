// What the tests of life inside a host share. Only the assert_ functions need cmocka's own thread.
#ifndef EW_TESTS_HOST_H
#define EW_TESTS_HOST_H

#include "support.h"

#include <ew/ew.h>
#include <malloc.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
enum { SANITIZED = true };
#else
enum { SANITIZED = false };
#endif

#define assert_ok(call, error)                                                                     \
    do {                                                                                           \
        if ((call) != EW_OK)                                                                       \
            fail_msg("%s", (error).message);                                                       \
    } while (0)

typedef int Unary(int64_t n, const float *x, float *out);

// Bytes that the allocator has handed out, or 0 under a sanitizer.
static inline size_t heap_in_use(void) {
    struct mallinfo2 info = mallinfo2();
    return info.uordblks + info.hblkhd;
}

// The module is freed before the kernel is handed over.
static inline ew_status compile_text(const char *source, const char *name, ew_kernel **kernel,
                                     ew_error *error) {
    ew_module *module;
    *kernel = NULL;
    ew_status status = ew_parse("test.ew", source, strlen(source), &module, error);
    if (status == EW_OK)
        status = ew_compile(module, name, NULL, kernel, error);
    ew_module_free(module);
    return status;
}

// Whether a new kernel that adds this number compiles, and adds it.
static inline bool compiles_and_adds(int number) {
    char source[100];
    snprintf(source, sizeof source, "kernel f(x: f32) -> f32 { return abs(x) + %d }", number);
    ew_kernel *kernel;
    float x = -2;
    bool right = compile_text(source, NULL, &kernel, NULL) == EW_OK &&
                 ((Unary *)ew_kernel_function(kernel))(1, &x, &x) == EW_OK && x == number + 2;
    ew_kernel_free(kernel);
    return right;
}

// On a row and a column, this kernel's first call compiles its stages.
#define WAVES "kernel waves(a: f32, b: f32) -> f32 { return tanh(a) * exp(b) }"

static inline ew_status run_waves(const ew_kernel *kernel, bool *right, ew_error *error) {
    enum { SIDE = 600 };
    float line[SIDE];
    for (int i = 0; i < SIDE; i++)
        line[i] = (float)i / SIDE;
    float(*out)[SIDE] = aligned_alloc(64, SIDE * sizeof *out);
    ew_view views[] = {PACKED(line, EW_F32, SIDE, 1), PACKED(line, EW_F32, SIDE),
                       PACKED(out, EW_F32, SIDE, SIDE)};
    ew_status status = ew_call(kernel, views, 3, &(ew_call_options){.threads = 2}, error);
    *right = status == EW_OK;
    for (int i = 0; *right && i < SIDE; i++) {
        int k = i * 7 % SIDE;
        *right = fabs(out[i][k] - tanh((double)line[i]) * exp((double)line[k])) < 2e-6;
    }
    free(out);
    return status;
}

static inline bool makes_waves(const ew_kernel *kernel) {
    bool right;
    run_waves(kernel, &right, NULL);
    return right;
}

#endif
