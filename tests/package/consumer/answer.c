// Prints a number that depends on the text of kernels/math.ew.
#include "math.h"
#include <answer_library.h>
#include <math.h>
#include <stdio.h>

int main(void) {
    int32_t x = 5, three = (int32_t)M_PI;
    return my_answer(1, &x, &x) || my_sub_i32(1, &x, &three, &x) || printf("%d\n", x) < 0;
}
