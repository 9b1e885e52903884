// Calls a kernel that was compiled ahead of time. The program links to libc and nothing else:
//     ew build act.ew --type f32 -o act.o && cc main.c act.o
#include "act.h"
#include <stdio.h>

int main(void) {
    const float x[] = {-8, -1, 0, 2.5F, 100}, expected[] = {-2, -0.25F, 0, 2.5F, 6};
    float out[5];
    int status = act_capped_relu_f32(5, x, 0.25F, 6, out);
    if (status != 0) {
        fprintf(stderr, "the kernel failed with status %d\n", status);
        return 1;
    }
    for (int i = 0; i < 5; i++) {
        printf("%g -> %g\n", x[i], out[i]);
        if (out[i] != expected[i])
            return 1;
    }
    return act_capped_relu_f32(5, x, 0.25F, -1, out) == 0; // the `require` must refuse this cap
}
