// Checks both forms of softshrink against plain C, and shows where they differ.
#include "softshrink.h"
#include <math.h>
#include <stdio.h>

enum { N = 1001 };

int main(void) {
    float x[N], selected[N], masked[N], threshold = 0.3F;
    for (int i = 0; i < N; i++)
        x[i] = (float)i / 250 - 2;
    x[0] = INFINITY;
    if (softshrink_by_select_f32(N, x, threshold, selected) != 0 ||
        softshrink_by_masks_f32(N, x, threshold, masked) != 0)
        return 1;
    for (int i = 1; i < N; i++) {
        float want = x[i] > threshold ? x[i] - threshold : x[i] < -threshold ? x[i] + threshold : 0;
        if (selected[i] != want || masked[i] != want) {
            printf("at %g: %g and %g, not %g\n", x[i], selected[i], masked[i], want);
            return 1;
        }
    }
    printf("They agree on finite inputs. At infinity, select gives %g and masks give %g.\n",
           selected[0], masked[0]);
    return !(selected[0] == INFINITY && isnan(masked[0]));
}
