// The flat call at every length and alignment: in place, against guard pages, in any rounding mode.
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <ew/ew.h>
#include <fenv.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>

#include "reference.h"

enum { ROOM = 1 << 16, LONGEST = 2400 }; // past the length where the byte loops align themselves

typedef int Binary(int64_t n, const void *a, const void *b, void *out);

static const char *const TARGETS[] = {"x86-64-v3", "x86-64-v4", "aarch64"};

static char *between_guards(void) {
    char *pages = mmap(NULL, 3 * ROOM, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    assert_int_equal(mprotect(pages + ROOM, ROOM, PROT_READ | PROT_WRITE), 0);
    return pages + ROOM;
}

// NULL where this CPU cannot run the target.
static ew_kernel *compiled(const char *name, ew_dtype type, const char *target) {
    ew_kernel *kernel = NULL;
    ew_compile_options options = {.types = ew_dtype_name(type), .target = target};
    ew_status status = ew_compile(NULL, name, &options, &kernel, NULL);
    assert_true(status == EW_OK || status == EW_ERROR_CPU);
    return kernel;
}

static void fill(char *data, ew_dtype type, int first, int period) {
    size_t size = ew_dtype_size(type);
    for (int i = 0; i < LONGEST; i++) {
        uint64_t bits = encoded(type, (Number){first + i % period, first + i % period});
        memcpy(data + i * size, &bits, size);
    }
}

static void try_lengths(Binary *sub, ew_dtype type, char *const rooms[3]) {
    static char a[8 * LONGEST], b[8 * LONGEST], difference[8 * LONGEST];
    fill(a, type, 20, 97);
    fill(b, type, 7, 1);
    fill(difference, type, 13, 97);
    for (int n = 0; n <= LONGEST; n++) {
        size_t bytes = n * ew_dtype_size(type), start = n % 5 ? ROOM - bytes : 0;
        char *x = memcpy(rooms[0] + start, a, bytes), *y = memcpy(rooms[1] + start, b, bytes);
        char *out = (char *)memset(rooms[2], 0x55, ROOM) + start;
        assert_int_equal(sub(n, x, y, out), EW_OK);
        assert_int_equal(memcmp(out, difference, bytes), 0);
        assert_int_equal(start ? out[-1] : out[bytes], 0x55);
        assert_int_equal(sub(n, x, y, x), EW_OK);
        assert_int_equal(memcmp(x, difference, bytes), 0);
    }
}

static void every_length_stays_within_its_arrays(void **state) {
    (void)state;
    char *rooms[] = {between_guards(), between_guards(), between_guards()};
    for (int i = 0; i < 3; i++)
        for (ew_dtype type = EW_I8; type <= EW_F64; type++) {
            ew_kernel *kernel = compiled("sub", type, TARGETS[i]);
            if (kernel)
                try_lengths((Binary *)ew_kernel_function(kernel), type, rooms);
            ew_kernel_free(kernel);
        }
}

static void the_callers_rounding_mode_is_ignored_and_kept(void **state) {
    (void)state;
    ew_kernel *kernel = compiled("add", EW_F32, NULL);
    volatile float one = 1, tiny = 0x1p-30F;
    float a = one, b = tiny, sum = 0;
    fesetround(FE_UPWARD);
    int status = ((Binary *)ew_kernel_function(kernel))(1, &a, &b, &sum);
    volatile float own_sum = one + tiny;
    fesetround(FE_TONEAREST);
    assert_int_equal(status, EW_OK);
    assert_true(sum == 1 && own_sum > 1);
    ew_kernel_free(kernel);
}

static void a_require_on_params_is_tested_for_no_elements(void **state) {
    (void)state;
    ew_kernel *kernel = compiled("softshrink", EW_F32, NULL);
    int (*call)(int64_t, const float *, float, float *) =
        (int (*)(int64_t, const float *, float, float *))ew_kernel_function(kernel);
    assert_int_equal(call(0, NULL, 1, NULL), EW_OK);
    assert_int_equal(call(0, NULL, -1, NULL), EW_ERROR_REQUIRE);
    ew_kernel_free(kernel);
}

// Long enough to be split among functions, with values that cross them, checks and rare paths.
static void a_very_long_body_gives_its_sum_and_its_first_failure(void **state) {
    (void)state;
    enum { TERMS = 300, LENGTH = 37 };
    static char source[100 * TERMS];
    char *end = source + sprintf(source, "kernel k(x: i64, param p: i64) -> i64 {\n");
    for (int i = 0; i < TERMS; i++)
        end += sprintf(end, "let v%d = (x + p * %d) // (x %% 5 + %d)\n", i, i, i + 1);
    end += sprintf(end, "return checked(x");
    for (int i = 0; i < TERMS; i++)
        end += sprintf(end, " + v%d", i);
    end += sprintf(end, ") }");
    ew_module *module = NULL;
    assert_int_equal(ew_parse("long.ew", source, end - source, &module, NULL), EW_OK);
    for (int t = 0; t < 3; t++) {
        ew_kernel *kernel = NULL;
        ew_compile_options options = {.target = TARGETS[t]};
        if (ew_compile(module, NULL, &options, &kernel, NULL) == EW_ERROR_CPU)
            continue;
        int64_t x[LENGTH], out[LENGTH], p = 12345, n = LENGTH;
        for (int k = 0; k < LENGTH; k++)
            x[k] = (3LL << (k + 18)) + k;
        ew_view views[] = {
            {x, EW_I64, 1, &n, NULL}, {&p, EW_I64, 0, NULL, NULL}, {out, EW_I64, 1, &n, NULL}};
        assert_int_equal(ew_call(kernel, views, 3, NULL, NULL), EW_OK);
        for (int k = 0; k < LENGTH; k++) {
            int64_t sum = x[k];
            for (int i = 0; i < TERMS; i++)
                sum += (x[k] + p * i) / (x[k] % 5 + i + 1);
            assert_int_equal(out[k], sum);
        }
        x[21] = x[30] = INT64_MAX / 2;
        ew_error error;
        assert_int_equal(ew_call(kernel, views, 3, NULL, &error), EW_ERROR_OVERFLOW);
        assert_int_equal(error.index, 21);
        ew_kernel_free(kernel);
    }
    ew_module_free(module);
}

// Each helper calls the one before twice, so the last is a chain of 2^17 additions.
static void too_long_a_chain_is_refused(void **state) {
    (void)state;
    char source[2000], *end = source;
    end += sprintf(end, "fn g0(x: i16) -> i16 { return x + x }\n");
    for (int i = 1; i <= 17; i++)
        end += sprintf(end, "%s g%d(x: i16) -> i16 { return g%d(g%d(x)) }\n",
                       i < 17 ? "fn" : "kernel", i, i - 1, i - 1);
    ew_module *module = NULL;
    ew_kernel *kernel = NULL;
    ew_error error;
    assert_int_equal(ew_parse("chain.ew", source, end - source, &module, NULL), EW_OK);
    assert_int_equal(ew_compile(module, NULL, NULL, &kernel, &error), EW_ERROR_SOURCE);
    assert_non_null(strstr(error.message, "100000 in one chain"));
    ew_module_free(module);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_length_stays_within_its_arrays),
        cmocka_unit_test(the_callers_rounding_mode_is_ignored_and_kept),
        cmocka_unit_test(a_require_on_params_is_tested_for_no_elements),
        cmocka_unit_test(a_very_long_body_gives_its_sum_and_its_first_failure),
        cmocka_unit_test(too_long_a_chain_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
