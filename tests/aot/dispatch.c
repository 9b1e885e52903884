// Prints the status of a flat call and of a tensor call, and whether their results are right.
#include "ops.h"
#include <ew/runtime.h>
#include <stdio.h>

enum { N = 100 };

static void print(int status, const int32_t *out) {
    int right = 0, untouched = 0;
    for (int i = 0; i < N; i++) {
        right += out[i] == i * i + 1;
        untouched += out[i] == 0;
    }
    printf("status %d, %d right, %d untouched\n", status, right, untouched);
}

int main(void) {
    static int32_t a[N], b[N], flat[N], tensor[N];
    for (int i = 0; i < N; i++) {
        a[i] = i * i;
        b[i] = -1;
    }
    print(ops_sub_i32(N, a, b, flat), flat);
    const int64_t n = N;
    const ew_view views[] = {
        {a, EW_I32, 1, &n, NULL}, {b, EW_I32, 0, NULL, NULL}, {tensor, EW_I32, 1, &n, NULL}};
    print(ew_call(&ops_sub_i32_kernel, views, 3, NULL, NULL), tensor);
    return 0;
}
