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

TEST(stages_give_the_bits_of_the_flat_call) {
    enum { ROWS = 301, COLUMNS = 517 };
    static float row[COLUMNS], column[ROWS], out[ROWS][COLUMNS], same[COLUMNS], flat[COLUMNS];
    ew_kernel *kernel = compile("kernel k(a: f32, b: f32) -> f32 { return sin(a) * cos(b) + a }");
    for (int i = 0; i < COLUMNS; i++)
        row[i] = column[i % ROWS] = (float)(i * i) / 7;
    ew_view views[] = {PACKED(row, EW_F32, COLUMNS), PACKED(column, EW_F32, ROWS, 1),
                       PACKED(out, EW_F32, ROWS, COLUMNS)};
    assert_int_equal(ew_call(kernel, views, 3, NULL, NULL), EW_OK);
    assert_true(kernel->staging && kernel->staging(kernel));
    typedef int Flat(int64_t, const float *, const float *, float *);
    for (int r = 0; r < ROWS; r++) {
        for (int c = 0; c < COLUMNS; c++)
            same[c] = column[r];
        assert_int_equal(((Flat *)ew_kernel_function(kernel))(COLUMNS, row, same, flat), 0);
        assert_memory_equal(out[r], flat, sizeof flat);
    }
    ew_kernel_free(kernel);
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
        cmocka_unit_test(stages_give_the_bits_of_the_flat_call),
        cmocka_unit_test(more_than_two_to_the_31_elements),
        cmocka_unit_test(large_unaligned_results_ignore_the_callers_mode),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
