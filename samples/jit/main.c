// Compiles source text at run time, and calls it on tensors that broadcast.
#include <ew/ew.h>
#include <stdio.h>
#include <string.h>

static const char SOURCE[] = "kernel change<T: number>(now: T, before: T) -> T {\n"
                             "    return checked(now - before)\n"
                             "}\n";

int main(void) {
    ew_error error;
    ew_module *module = NULL;
    ew_kernel *kernel = NULL;
    ew_compile_options options = {.types = "i16"};
    if (ew_parse("change.ew", SOURCE, strlen(SOURCE), &module, &error) != EW_OK ||
        ew_compile(module, "change", &options, &kernel, &error) != EW_OK) {
        fprintf(stderr, "%s\n", error.message);
        ew_module_free(module);
        return 1;
    }
    ew_module_free(module);

    // One row is taken from each row of a matrix.
    int16_t now[2][3] = {{10, 20, 30}, {40, 50, 60}}, before[3] = {1, 2, 3}, out[2][3] = {0};
    const int64_t matrix[] = {2, 3}, row[] = {3};
    const ew_view views[] = {
        {now, EW_I16, 2, matrix, NULL},
        {before, EW_I16, 1, row, NULL},
        {out, EW_I16, 2, matrix, NULL},
    };
    const int16_t expected[2][3] = {{9, 18, 27}, {39, 48, 57}};
    bool right = ew_call(kernel, views, 3, NULL, &error) == EW_OK;
    right &= memcmp(out, expected, sizeof out) == 0;

    // The flat call is a plain C function over packed arrays.
    typedef int Change(int64_t n, const int16_t *now, const int16_t *before, int16_t *out);
    Change *change = (Change *)ew_kernel_function(kernel);
    right &= change(3, now[1], now[0], out[0]) == EW_OK && out[0][2] == 30;

    // A result that does not fit is reported, with its element.
    now[1][1] = INT16_MIN;
    if (ew_call(kernel, views, 3, NULL, &error) == EW_ERROR_OVERFLOW && error.index == 4)
        printf("As it should, this fails:\n%s\n", error.message);
    else
        right = false;

    ew_kernel_free(kernel);
    return !right;
}
