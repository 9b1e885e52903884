// Compares the test programs of a built object with the reference.
#include "programs.h"

extern const ew_kernel *const kernels[]; // in order, and then NULL

int main(void) {
    static Program program;
    int number = 0, failures = 0;
    for (; kernels[number] && failures < 5; number++) {
        make_program(&program, number);
        failures += !agrees_with_reference(&program, kernels[number]);
    }
    return failures || number < systematic_count();
}
