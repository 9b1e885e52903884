// Prints the test programs as one .ew file.
#include "programs.h"

int main(void) {
    static Program program;
    fputs(PRELUDE, stdout);
    for (int number = 0; number < systematic_count() + 100; number++) {
        make_program(&program, number);
        write_program(stdout, &program);
    }
    return 0;
}
