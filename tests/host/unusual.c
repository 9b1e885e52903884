// Kernels with odd names and shapes get through LLVM on every target, and give the right values.
#include "host.h"

static const char *const TARGETS[] = {"x86-64-v3", "x86-64-v4", "aarch64"};
enum { N = 70, MAX_ARGUMENTS = 256 };

static void assert_builds(const ew_module *module) {
    ew_error error;
    for (int i = 0; i < COUNT(TARGETS); i++) {
        ew_buffer text, object, header;
        ew_compile_options options = {.target = TARGETS[i]};
        assert_ok(ew_explain(module, NULL, &options, EW_FORM_LLVM, &text, &error), error);
        ew_build_item item = {.module = module};
        assert_ok(ew_build(&item, 1, "k_", TARGETS[i], &object, &header, &error), error);
        assert_memory_equal(object.data, "\177ELF", 4);
        free(text.data), free(object.data), free(header.data);
    }
}

// All arguments are f32. The i-th, counted from 1, holds i; `wanted` has a value for each output.
static void assert_gives(const char *source, const float *wanted) {
    ew_module *module;
    ew_kernel *kernel;
    ew_error error;
    assert_ok(ew_parse(NULL, source, strlen(source), &module, &error), error);
    assert_builds(module);
    assert_ok(ew_compile(module, NULL, NULL, &kernel, &error), error);
    const ew_signature *signature = ew_kernel_signature(kernel);
    int count = signature->argument_count, first_output = count - signature->output_count;
    static float data[MAX_ARGUMENTS][N];
    const int64_t length = N;
    ew_view views[MAX_ARGUMENTS];
    for (int i = 0; i < count; i++) {
        for (int k = 0; k < N; k++)
            data[i][k] = i < first_output ? (float)(i + 1) : NAN;
        views[i] =
            (ew_view){data[i], EW_F32, signature->arguments[i].role != EW_PARAM, &length, NULL};
    }
    assert_ok(ew_call(kernel, views, count, NULL, &error), error);
    for (int i = first_output; i < count; i++)
        for (int k = 0; k < N; k++)
            if (data[i][k] != wanted[i - first_output])
                fail_msg("output %d is %g in: %.200s", i - first_output, data[i][k], source);
    ew_kernel_free(kernel);
    ew_module_free(module);
}

#define GIVES(source, ...) assert_gives("kernel f" source, (const float[]){__VA_ARGS__})

TEST(names_that_mean_something_to_llvm_or_the_linker) {
    const char *const names[] = {"llvm", "memcpy", "main", "ew",   "ew_staging",           "_",
                                 "rax",  "x0",     "text", "loop", "_GLOBAL_OFFSET_TABLE_"};
    for (int i = 0; i < COUNT(names); i++) {
        char source[200];
        snprintf(source, sizeof source, "kernel %1$s(%1$s: f32) -> (%1$s: f32) { return -%1$s }",
                 names[i]);
        assert_gives(source, (float[]){-1});
        ew_module *module;
        ew_error error;
        assert_ok(ew_parse(NULL, source, strlen(source), &module, &error), error);
        for (int k = 0; k < COUNT(TARGETS); k++) {
            ew_buffer text;
            ew_compile_options options = {.target = TARGETS[k]};
            assert_ok(ew_explain(module, NULL, &options, EW_FORM_ASM, &text, &error), error);
            assert_non_null(strstr(text.data, names[i]));
            free(text.data);
        }
        ew_buffer object, header;
        ew_status status =
            ew_build(&(ew_build_item){.module = module}, 1, "", NULL, &object, &header, &error);
        assert_true(status == EW_OK ? strcmp(names[i], "llvm") != 0
                                    : strstr(error.message, "another prefix") != NULL);
        free(object.data), free(header.data);
        ew_module_free(module);
    }
}

TEST(names_that_clash_after_their_suffixes_are_refused) {
    const char source[] = "kernel f<T: float>(x: T) -> T { return x }\n"
                          "kernel f_f32(x: f32) -> f32 { return x }\n"
                          "kernel f_f32_kernel(x: f32) -> f32 { return x }";
    const char *const pairs[][2] = {{"f", "f_f32"}, {"f", "f_f32_kernel"}, {"f_f32_kernel", "f"}};
    ew_module *module;
    ew_error error;
    assert_ok(ew_parse(NULL, source, strlen(source), &module, &error), error);
    for (int i = 0; i < COUNT(pairs); i++) {
        ew_build_item items[] = {{module, pairs[i][0], NULL}, {module, pairs[i][1], NULL}};
        ew_buffer object, header;
        assert_int_equal(ew_build(items, 2, "", NULL, &object, &header, &error), EW_ERROR_USAGE);
        assert_non_null(strstr(error.message, "two exports"));
    }
    ew_module_free(module);
}

TEST(kernels_that_compute_little_or_nothing) {
    GIVES("() -> f32 { return 7 }", 7);
    GIVES("() -> f32 { return 0 }", 0);
    GIVES("() -> f32 { require true, \"\"; return exp(0) }", 1);
    GIVES("(param p: f32) -> f32 { return p }", 1);
    GIVES("(param p: f32) -> f32 { return fmod(p + 1e30, 1) + sin(p - 1) }", 0);
    GIVES("(a: f32, b: f32, param p: f32) -> f32 { return 5 }", 5);
    GIVES("(a: f32, b: f32) -> f32 { let unused = sin(a); return b }", 2);
    GIVES("(a: f32, b: f32) -> f32 { require a < b, \"%s\"; return 4 }", 4);
    GIVES("(a: f32) -> f32 { return select(false, f32(1 // i8(a - 1)), a) }", 1);
}

TEST(outputs_that_are_shared_or_passed_through) {
    GIVES("(a: f32, b: f32) -> (b: f32, a: f32) { return b, a }", 2, 1);
    GIVES("(a: f32) -> (x: f32, y: f32, z: f32) { return a, a, a }", 1, 1, 1);
    GIVES("(a: f32, b: f32) -> (x: f32, y: f32) { let c = exp2(a) * exp2(b); return c, c }", 8, 8);
    GIVES("(a: f32, b: f32, param p: f32) -> (w: f32, x: f32, y: f32, z: f32) {"
          "    return exp2(a), 9, p, exp2(b) * exp2(p)"
          "}",
          2, 9, 3, 32);
}

static void write_list(FILE *out, const char *before, const char *after, const char *between,
                       int count) {
    for (int i = 0; i < count; i++)
        fprintf(out, "%s%s%d%s", i ? between : "", before, i, after);
}

// Output i is the sum of the arguments, plus i.
static void assert_sums(const char *role, int inputs) {
    int outputs = MAX_ARGUMENTS - inputs;
    ew_buffer source;
    FILE *out = open_memstream(&source.data, &source.size);
    fputs("kernel f(", out);
    write_list(out, role, ": f32", ", ", inputs);
    fputs(") -> (", out);
    write_list(out, "y", ": f32", ", ", outputs);
    fputs(") { let sum = ", out);
    write_list(out, "x", "", " + ", inputs);
    fputs("; return ", out);
    write_list(out, "sum + ", "", ", ", outputs);
    fputs(" }", out);
    fclose(out);
    float wanted[MAX_ARGUMENTS];
    for (int i = 0, sum = inputs * (inputs + 1) / 2; i < outputs; i++)
        wanted[i] = (float)(sum + i);
    assert_gives(source.data, wanted);
    free(source.data);
}

TEST(as_many_arguments_as_are_allowed) {
    assert_sums("x", MAX_ARGUMENTS - 1);
    assert_sums("param x", MAX_ARGUMENTS - 1);
    assert_sums("x", 1);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(names_that_mean_something_to_llvm_or_the_linker),
        cmocka_unit_test(names_that_clash_after_their_suffixes_are_refused),
        cmocka_unit_test(kernels_that_compute_little_or_nothing),
        cmocka_unit_test(outputs_that_are_shared_or_passed_through),
        cmocka_unit_test(as_many_arguments_as_are_allowed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
