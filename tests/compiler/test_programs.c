// JIT code gives the reference's bits, statuses and failing elements.
// Arguments: the target, and optionally the first program and how many random ones to add.
#include "programs.h"

#include <ew/ew.h>
#include <stdlib.h>

enum { SKIPPED = 77 };

static ew_status compile(const Program *program, const char *target, ew_kernel **kernel) {
    ew_buffer source = {0};
    FILE *out = open_memstream(&source.data, &source.size);
    fputs(PRELUDE, out);
    write_program(out, program);
    fclose(out);
    ew_module *module = NULL;
    ew_error error;
    ew_status status = ew_parse("program.ew", source.data, source.size, &module, &error);
    if (status == EW_OK)
        status = ew_compile(module, NULL, &(ew_compile_options){.target = target}, kernel, &error);
    if (status != EW_OK)
        fprintf(stderr, "%s%s\n", source.data, error.message);
    ew_module_free(module);
    free(source.data);
    return status;
}

int main(int count, char **arguments) {
    static Program program;
    int first = count > 2 ? atoi(arguments[2]) : 0, failures = 0;
    int end = systematic_count() + (count > 3 ? atoi(arguments[3]) : 300);
    for (int number = first; number < end && failures < 5; number++) {
        make_program(&program, number);
        ew_kernel *kernel = NULL;
        ew_status status = compile(&program, arguments[1], &kernel);
        if (status == EW_ERROR_CPU)
            return SKIPPED;
        failures += status != EW_OK || !agrees_with_reference(&program, kernel);
        ew_kernel_free(kernel);
    }
    return failures != 0;
}
