// The tensor call on compiled kernels, where the runtime and generated code must agree.
#include "mock.h"
#include "support.h"

#include <ew/ew.h>

#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

static ew_kernel *compile(const char *source) {
    ew_module *module = NULL;
    ew_kernel *kernel = NULL;
    ew_error error;
    if (ew_parse("test.ew", source, strlen(source), &module, &error) != EW_OK ||
        ew_compile(module, NULL, NULL, &kernel, &error) != EW_OK)
        fail_msg("%s", error.message);
    ew_module_free(module);
    return kernel;
}

enum { PLANES = 3, ROWS = 101, COLUMNS = 517, ALL = PLANES * ROWS * COLUMNS };

// Calls a kernel of a row, a column and a value for each plane, broadcast or written out in full.
static void call_on_grid(const ew_kernel *kernel, bool written_out, char *out) {
    static char memory[3][ALL * sizeof(double)];
    const int64_t *full = LIST(PLANES, ROWS, COLUMNS);
    const int64_t *own[] = {LIST(1, 1, COLUMNS), LIST(1, ROWS, 1), LIST(PLANES, 1, 1)};
    const int64_t period[] = {1, COLUMNS, ROWS * COLUMNS};
    const ew_argument *arguments = ew_kernel_signature(kernel)->arguments;
    ew_view views[] = {[3] = DEFAULT_PARAM, {out, arguments[4].dtype, 3, full, NULL}};
    for (int k = 0; k < 3; k++) {
        size_t size = ew_dtype_size(arguments[k].dtype);
        for (int64_t i = 0; i < (written_out ? ALL : full[2 - k]); i++) {
            uint64_t at = written_out ? i / period[k] % full[2 - k] : i;
            // The top bits make a float of any width positive, finite and less than 2.
            uint64_t bits = ((at + k + 1) * 0x9e3779b97f4a7c15 >> 5 | 0x3800000000000000);
            bits >>= 64 - 8 * size;
            memcpy(memory[k] + i * size, &bits, size);
        }
        views[k] = (ew_view){memory[k], arguments[k].dtype, 3, written_out ? full : own[k], NULL};
    }
    assert_int_equal(ew_call(kernel, views, 5, NULL, NULL), EW_OK);
}

TEST(stages_give_the_bits_of_the_whole_loop) {
    static const char *const sources[] = {
        "kernel k(a: f32, b: f32, c: f32, param p: f32 = 2) -> f32 {"
        "    return sin(a * p) * cos(b) + a * c }",
        "kernel k(a: f16, b: f16, c: f16, param p: f16 = 0.1) -> f16 {"
        "    return exp(tanh(b) + c) * log(a + p) }",
        "kernel k(a: f64, b: bf16, c: u8, param p: u8 = 3) -> f64 {"
        "    return select(sin(a) > 1e-9, f64(erf(b)), f64(checked(c // p))) }",
    };
    static char staged[ALL * sizeof(double)], whole[sizeof staged];
    for (int i = 0; i < COUNT(sources); i++) {
        ew_kernel *kernel = compile(sources[i]);
        assert_true(kernel->staging && kernel->staging(kernel));
        call_on_grid(kernel, false, staged);
        call_on_grid(kernel, true, whole);
        assert_true(memcmp(staged, whole, sizeof whole) == 0);
        ew_kernel_free(kernel);
    }
}

enum { PIECE = 4 << 20, PIECES = 513 }; // just over 2^31 bytes

// Maps one small file over and over, and gives the last piece memory of its own.
static int8_t *map_huge(void) {
    int file = memfd_create("piece", 0), access = PROT_READ | PROT_WRITE;
    assert_int_equal(ftruncate(file, PIECE), 0);
    int8_t *data = mmap(NULL, (size_t)PIECE * PIECES, access,
                        MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    assert_ptr_not_equal(data, MAP_FAILED);
    for (size_t i = 0; i < PIECES - 1; i++)
        assert_ptr_not_equal(
            mmap(data + i * PIECE, PIECE, access, MAP_SHARED | MAP_FIXED | MAP_POPULATE, file, 0),
            MAP_FAILED);
    close(file);
    return data;
}

TEST(more_than_two_to_the_31_elements) {
    const int64_t n = (int64_t)PIECE * PIECES;
    ew_kernel *kernel = compile("kernel k(a: i8, b: i8) -> i8 { return checked(a - b) }");
    int8_t *a = map_huge(), *out = map_huge();
    ew_view views[] = {
        PACKED(a, EW_I8, n), {.data = &(int8_t){3}, .dtype = EW_I8}, PACKED(out, EW_I8, n)};
    ew_call_options one = {.threads = 1}; // one run of the loop, with n past 2^31
    a[n - 1] = 10;
    assert_int_equal(ew_call(kernel, views, 3, &one, NULL), EW_OK);
    assert_true(out[0] == -3 && out[n - 2] == -3 && out[n - 1] == 7);
    a[n - 5] = -128;
    ew_error error;
    assert_int_equal(ew_call(kernel, views, 3, &one, &error), EW_ERROR_OVERFLOW);
    assert_int_equal(error.index, n - 5);
    munmap(a, n);
    munmap(out, n);
    ew_kernel_free(kernel);
}

TEST(large_unaligned_results_ignore_the_callers_mode) {
    enum { N = 9000001 }; // enough for threads and streaming stores
    ew_kernel *kernel = compile("kernel k(a: f32, b: f32) -> f32 { return a / b }");
    float *a = malloc(N * sizeof *a), b = 3;
    char *out = malloc(N * sizeof *a + 4);
    assert_true(a && out);
    for (int i = 0; i < N; i++)
        a[i] = (float)i * (i % 4096 ? 1 : 0x1p-149F);
    for (int offset = 1; offset <= 4; offset += 3) {
        memset(out, 1, N * sizeof *a + 4);
        ew_view views[] = {
            PACKED(a, EW_F32, N), {.data = &b, .dtype = EW_F32}, PACKED(out + offset, EW_F32, N)};
        set_odd_fp_mode(true);
        assert_int_equal(ew_call(kernel, views, 3, NULL, NULL), EW_OK);
        assert_false(in_default_fp_mode());
        set_odd_fp_mode(false);
        int wrong = 0;
        for (int i = 0; i < N; i++) {
            float got;
            memcpy(&got, out + offset + i * sizeof got, sizeof got);
            wrong += got != a[i] / b;
        }
        assert_int_equal(wrong, 0);
    }
    free(a);
    free(out);
    ew_kernel_free(kernel);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(stages_give_the_bits_of_the_whole_loop),
        cmocka_unit_test(more_than_two_to_the_31_elements),
        cmocka_unit_test(large_unaligned_results_ignore_the_callers_mode),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
