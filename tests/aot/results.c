// Calls each descriptor that kernels.inc lists on seeded inputs, by the tensor call.
//
//     results >FILE        records what they give
//     results ULPS <FILE   compares with the record, and lets floats differ by so much
//
// With -DJIT each kernel is compiled afresh, from the file that SOURCE names in the environment.
#include "dtype.h"
#include <ew/ew.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define KERNEL(symbol) extern const ew_kernel symbol;
#include "kernels.inc"
#undef KERNEL
#define KERNEL(symbol) {#symbol, &(symbol)},
static const struct {
    const char *symbol;
    const ew_kernel *kernel;
} KERNELS[] = {
#include "kernels.inc"
};

enum { ROWS = 3, COLUMNS = 151, N = ROWS * COLUMNS, MAX_ARGUMENTS = 8 };

typedef enum { TAME, WILD, BROADCAST, TRIALS } Trial;

typedef struct {
    int64_t status, index;
    unsigned char data[MAX_ARGUMENTS][N * sizeof(uint64_t)];
} Record;

static uint64_t random_bits(void) {
    static uint64_t state = 88172645463325252;
    state ^= state << 13;
    state ^= state >> 7;
    return state ^= state << 17;
}

// Tame floats are near 1 in size, and only the first argument's may be negative, so that logaddexp
// does not cancel. Tame integers make no check fail.
static uint64_t draw(ew_dtype dtype, int argument, Trial trial) {
    uint64_t bits = random_bits();
    if (trial == WILD || dtype == EW_BOOL)
        return is_float(dtype) || bits % 2 ? bits : bits >> bits % 64;
    if (!is_float(dtype))
        return bits % 7 + (argument == 0 ? 8 : 1);
    int fraction = DTYPES[dtype].precision - 1, top = bits_of(dtype) - 1;
    uint64_t exponent = (1U << (top - fraction - 1)) - 5 + random_bits() % 8;
    uint64_t sign = argument == 0 ? bits >> 63 : 0;
    return sign << top | exponent << fraction | (bits & ((1ULL << fraction) - 1));
}

static void run(const ew_kernel *kernel, Trial trial, Record *record) {
    static const int64_t FULL[] = {ROWS, COLUMNS}, CROSSED[][2] = {{ROWS, 1}, {1, COLUMNS}};
    const ew_signature *signature = ew_kernel_signature(kernel);
    ew_view views[MAX_ARGUMENTS];
    for (int i = 0; i < signature->argument_count; i++) {
        const ew_argument *argument = &signature->arguments[i];
        int size = DTYPES[argument->dtype].size;
        for (int at = 0; at < N; at++) {
            uint64_t bits = draw(argument->dtype, i, trial);
            memcpy(record->data[i] + at * size, &bits, size);
        }
        bool crossed = trial == BROADCAST && argument->role == EW_INPUT;
        views[i] =
            (ew_view){argument->default_value ? NULL : record->data[i], argument->dtype,
                      argument->role == EW_PARAM ? 0 : 2, crossed ? CROSSED[i % 2] : FULL, NULL};
    }
    ew_error error = {0};
    record->status = ew_call(kernel, views, signature->argument_count, NULL, &error);
    record->index = trial == WILD ? error.index : 0;
}

static bool is_nan(uint64_t bits, ew_dtype dtype) {
    int fraction = DTYPES[dtype].precision - 1;
    uint64_t magnitude = UINT64_MAX >> (65 - bits_of(dtype));
    return (bits & magnitude) > magnitude >> fraction << fraction;
}

static bool agree(const ew_signature *signature, const Record *got, const Record *want, int ulps) {
    if (got->status != want->status || got->index != want->index) {
        printf("status %" PRId64 " at %" PRId64 ", not %" PRId64 " at %" PRId64, got->status,
               got->index, want->status, want->index);
        return false;
    }
    for (int i = 0; got->status == EW_OK && i < signature->argument_count; i++) {
        ew_dtype dtype = signature->arguments[i].dtype;
        uint64_t allowed = !is_float(dtype) ? 0 : is_half(dtype) && ulps ? 2 : ulps;
        for (int at = 0, size = DTYPES[dtype].size; at < N; at++) {
            uint64_t a = 0, b = 0;
            memcpy(&a, got->data[i] + at * size, size);
            memcpy(&b, want->data[i] + at * size, size);
            if ((a > b ? a - b : b - a) <= allowed ||
                (is_float(dtype) && is_nan(a, dtype) && is_nan(b, dtype)))
                continue;
            printf("%s[%d] is %#" PRIx64 ", not %#" PRIx64, signature->arguments[i].name, at, a, b);
            return false;
        }
    }
    return true;
}

#ifdef JIT
static const ew_kernel *recompile(const ew_kernel *built) {
    static ew_module *module;
    static ew_kernel *kernel;
    static char source[1 << 16];
    FILE *file = module ? NULL : fopen(getenv("SOURCE"), "r");
    if (file && ew_parse("source", source, fread(source, 1, sizeof source, file), &module, NULL))
        abort();
    const ew_signature *signature = ew_kernel_signature(built);
    char types[64] = "", *end = types;
    for (int i = 0; i < signature->variable_count; i++)
        end += sprintf(end, "%s%s=%s", i ? "," : "", signature->variables[i].name,
                       ew_dtype_name(signature->variables[i].dtype));
    ew_kernel_free(kernel);
    ew_compile_options options = {.types = *types ? types : NULL};
    if (ew_compile(module, signature->name, &options, &kernel, NULL) != EW_OK)
        abort();
    return kernel;
}
#else
#define recompile(built) built
#endif

int main(int count, char **arguments) {
    static Record got, want;
    int failures = 0;
    for (size_t k = 0; k < sizeof KERNELS / sizeof *KERNELS; k++) {
        const ew_kernel *kernel = recompile(KERNELS[k].kernel);
        for (Trial trial = TAME; trial < TRIALS; trial++) {
            run(kernel, trial, &got);
            if (count < 2) {
                fwrite(&got, sizeof got, 1, stdout);
                failures += trial != WILD && got.status != EW_OK;
            } else if (fread(&want, sizeof want, 1, stdin) != 1 ||
                       !agree(ew_kernel_signature(kernel), &got, &want,
                              (int)strtol(arguments[1], NULL, 10))) {
                printf(" in trial %d of %s\n", trial, KERNELS[k].symbol);
                failures++;
            }
        }
    }
    return failures > 0;
}
