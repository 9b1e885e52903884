// Measures both forms of the AKG formula against the C library's tanh.
#include "akg_tanh.h"
#include <math.h>
#include <stdbool.h>
#include <stdio.h>

enum { N = 20001 };

static bool is_within(const char *name, int (*kernel)(int64_t, const float *, float *),
                      double bound) {
    static float x[N], out[N];
    for (int i = 0; i < N; i++)
        x[i] = (float)i / 1000 - 10;
    bool right = kernel(N, x, out) == 0;
    double worst = 0;
    for (int i = 0; i < N; i++) {
        double error = fabs(out[i] - tanh((double)x[i]));
        worst = fmax(worst, error);
        right &= error <= bound;
    }
    printf("%s: the worst absolute error on [-10, 10] is %.2g\n", name, worst);
    return right;
}

int main(void) {
    // Two units in the last place of 1, in each type.
    return !(is_within("f32", akg_tanh_single, 0x1p-22) &&
             is_within("via f16", akg_tanh_via_half, 0x1p-9));
}
