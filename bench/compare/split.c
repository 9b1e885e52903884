// Gives OpenMP threads to a peer that is a plain loop.
#include <stdint.h>

// Runs the loop over n elements on each thread. `tables` has `width` pointers for each.
int split(int (*loop)(int64_t, void **), int64_t n, void **tables, int width, int threads) {
    int status = 0;
#pragma omp parallel for num_threads(threads) reduction(| : status)
    for (int thread = 0; thread < threads; thread++) {
        status |= loop(n, tables + thread * width);
    }
    return status;
}
