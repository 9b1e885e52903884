// lifetime [CYCLES]: a kernel owns all that it needs, and gives all of it back.
#include "host.h"

#include <unistd.h>

static int cycles = 200;

TEST(a_kernel_outlives_its_module_and_its_text) {
    char *name = strdup("gone.ew"), *types = strdup("i8");
    char *source = strdup("# Takes some away.\n"
                          "kernel less<T: int>(x: T, param by: T = 100) -> T {\n"
                          "    return checked(x - by)\n"
                          "}");
    ew_module *module;
    ew_kernel *kernel;
    ew_error error;
    assert_ok(ew_parse(name, source, strlen(source), &module, &error), error);
    free(name), free(source);
    assert_ok(ew_compile(module, NULL, &(ew_compile_options){.types = types}, &kernel, &error),
              error);
    free(types);
    ew_module_free(module);

    const ew_signature *signature = ew_kernel_signature(kernel);
    assert_string_equal(signature->name, "less");
    assert_string_equal(signature->doc, "Takes some away.");
    assert_string_equal(signature->variables[0].name, "T");
    assert_string_equal(signature->arguments[1].default_text, "100");
    int8_t x[] = {1, -100}, out[2];
    ew_view views[] = {PACKED(x, EW_I8, 2), DEFAULT_PARAM, PACKED(out, EW_I8, 2)};
    assert_call_fails(kernel, views, EW_ERROR_OVERFLOW, "gone.ew:3:");
    assert_call_fails(kernel, views, EW_ERROR_OVERFLOW, "return checked(x - by)");
    x[1] = 101;
    assert_ok(ew_call(kernel, views, 3, NULL, &error), error);
    assert_memory_equal(out, ((int8_t[]){-99, 1}), 2);
    ew_kernel_free(kernel);
}

// Mapped code shows in the address space, and not in the heap.
static size_t mapped_bytes(void) {
    char pages[32] = "";
    FILE *file = fopen("/proc/self/statm", "r");
    assert_non_null(fgets(pages, sizeof pages, file));
    fclose(file);
    return strtoull(pages, NULL, 10) * getpagesize();
}

static void cycle(int count) {
    for (int i = 0; i < count; i++) {
        ew_kernel *kernel;
        assert_true(compiles_and_adds(i));
        assert_int_equal(compile_text("kernel f(x: f32) -> i8 { return x }", NULL, &kernel, NULL),
                         EW_ERROR_TYPE);
        if (i % 50 == 0) {
            assert_int_equal(compile_text(WAVES, NULL, &kernel, NULL), EW_OK);
            assert_true(makes_waves(kernel));
            ew_kernel_free(kernel);
        }
    }
}

TEST(compiling_and_freeing_keeps_memory_flat) {
    if (SANITIZED)
        skip(); // They hold freed memory back, and look for leaks themselves.
    cycle(60);
    size_t heap = heap_in_use(), mapped = mapped_bytes();
    cycle(cycles);
    print_message("[ %d cycles: heap %+zd bytes, mapped %+zd bytes ]\n", cycles,
                  (ssize_t)(heap_in_use() - heap), (ssize_t)(mapped_bytes() - mapped));
    assert_in_range(heap_in_use(), 1, heap + (64 << 10));
    assert_in_range(mapped_bytes(), 1, mapped + (4 << 20));
}

static ew_kernel *last;

// As the destructor of a C++ host's static cache would, it runs after LLVM's own exit handlers.
static void free_at_exit(void) {
    ew_kernel *late;
    if (!makes_waves(last) || ew_compile(NULL, "neg", NULL, &late, NULL) != EW_ERROR_USAGE)
        abort();
    ew_kernel_free(last);
}

TEST(a_kernel_may_be_called_and_freed_at_exit) {
    assert_int_equal(compile_text(WAVES, NULL, &last, NULL), EW_OK);
}

int main(int count, char **words) {
    if (count > 1)
        cycles = (int)strtol(words[1], NULL, 10);
    atexit(free_at_exit);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_kernel_outlives_its_module_and_its_text),
        cmocka_unit_test(compiling_and_freeing_keeps_memory_flat),
        cmocka_unit_test(a_kernel_may_be_called_and_freed_at_exit),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
