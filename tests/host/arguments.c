// Every public function answers NULL and absurd arguments with a status or a harmless value.
#include "host.h"

#include <limits.h>

static ew_error error;
static ew_module *module;
static ew_kernel *kernel;
static ew_buffer bytes, header;

// Takes a call without its last argument, which is tried with an error object and without one.
#define assert_refuses(wanted, function, ...)                                                      \
    do {                                                                                           \
        error = (ew_error){0};                                                                     \
        assert_int_equal(function(__VA_ARGS__, NULL), wanted);                                     \
        assert_int_equal(function(__VA_ARGS__, &error), wanted);                                   \
        assert_int_equal(error.status, wanted);                                                    \
        assert_true(is_one_text(error.message));                                                   \
    } while (0)
#define assert_misuse(...) assert_refuses(EW_ERROR_USAGE, __VA_ARGS__)

// These tests' only non-ASCII bytes are not UTF-8, so none may come back.
static bool is_one_text(const char *message) {
    size_t length = strnlen(message, sizeof error.message);
    for (size_t i = 0; i < length; i++)
        if ((message[i] < ' ' || message[i] > '~') && message[i] != '\n')
            return false;
    return length > 0 && length < sizeof error.message;
}

static char long_name[100000];
static const char *const ODD[] = {"?", "%s%n", "\xff\x1b[2J", "=", "T=", ",,", long_name};

TEST(parsing) {
    assert_misuse(ew_parse, "a.ew", NULL, 1, &module);
    assert_misuse(ew_parse, "a.ew", "", 0, NULL);
    assert_refuses(EW_ERROR_SOURCE, ew_parse, NULL, "", SIZE_MAX, &module);
    assert_misuse(ew_parse_expression, NULL, NULL, 0, &module);
    assert_misuse(ew_parse_expression, "x", NULL, 0, NULL);
    assert_misuse(ew_parse_expression, "x", NULL, INT_MIN, &module);
    assert_misuse(ew_parse_expression, "x", &((ew_operand){NULL, EW_F32, false}), 1, &module);
    assert_misuse(ew_parse_expression, "x", &((ew_operand){"x", INT_MAX, false}), 1, &module);
    assert_misuse(ew_parse_expression, "x", &((ew_operand){"x", EW_I8, true}), 1, &module);
    assert_refuses(EW_ERROR_SOURCE, ew_parse_expression, "", NULL, 0, &module);
    for (int i = 0; i < COUNT(ODD); i++) {
        assert_refuses(EW_ERROR_SOURCE, ew_parse, ODD[i], ODD[i], strlen(ODD[i]), &module);
        assert_refuses(EW_ERROR_SOURCE, ew_parse_expression, ODD[i], NULL, 0, &module);
        assert_misuse(ew_parse_expression, "1", &((ew_operand){ODD[i], EW_F32, false}), 1, &module);
    }
    assert_null(module);
}

TEST(an_empty_module) {
    assert_ok(ew_parse(NULL, NULL, 0, &module, &error), error);
    assert_ok(ew_module_check(module, &error), error);
    assert_null(ew_module_kernel(module, 0));
    assert_misuse(ew_compile, module, NULL, NULL, &kernel);
    ew_module_free(module);
}

TEST(looking_up) {
    const ew_signature *signature;
    assert_null(ew_module_kernel(NULL, -1));
    assert_null(ew_module_kernel(NULL, INT_MAX));
    assert_misuse(ew_module_find, NULL, "tanh", NULL);
    assert_misuse(ew_module_find, NULL, NULL, &signature);
    assert_misuse(ew_module_find, NULL, "", &signature);
    for (int i = 0; i < COUNT(ODD); i++)
        assert_misuse(ew_module_find, NULL, ODD[i], &signature);
}

static void assert_wrong_choice(const char *name, ew_compile_options options) {
    assert_misuse(ew_compile, NULL, name, &options, &kernel);
    assert_misuse(ew_explain, NULL, name, &options, EW_FORM_ASM, &bytes);
    assert_null(kernel);
    assert_null(bytes.data);
}

TEST(compiling_and_explaining) {
    assert_misuse(ew_compile, NULL, "neg", NULL, NULL);
    assert_misuse(ew_explain, NULL, "neg", NULL, EW_FORM_LOOP, NULL);
    assert_misuse(ew_explain, NULL, "neg", NULL, -1, &bytes);
    assert_wrong_choice(NULL, (ew_compile_options){0});
    assert_wrong_choice("neg", (ew_compile_options){.operand_count = 1});
    assert_wrong_choice("neg", (ew_compile_options){.operand_count = -1});
    ew_operand operands[] = {{"x", EW_F32, false}, {"x", EW_F32, false}};
    ew_compile_options options = {.operands = operands, .operand_count = 2};
    assert_wrong_choice("neg", options);
    for (int i = 0; i < COUNT(ODD); i++) {
        operands[1].name = ODD[i];
        assert_wrong_choice("neg", options);
        assert_wrong_choice(ODD[i], (ew_compile_options){0});
        assert_wrong_choice("neg", (ew_compile_options){.types = ODD[i]});
        assert_wrong_choice("neg", (ew_compile_options){.target = ODD[i]});
    }
}

TEST(building) {
    ew_build_item items[] = {{NULL, "neg", NULL}, {NULL, "neg", "f32"}};
    assert_misuse(ew_build, NULL, 1, "k_", NULL, &bytes, &header);
    assert_misuse(ew_build, items, 0, "k_", NULL, &bytes, &header);
    assert_misuse(ew_build, items, INT_MIN, "k_", NULL, &bytes, &header);
    assert_misuse(ew_build, items, 1, "k_", NULL, NULL, &header);
    assert_misuse(ew_build, items, 1, "k_", NULL, &bytes, NULL);
    assert_misuse(ew_build, items, 2, "k_", NULL, &bytes, &header);
    assert_misuse(ew_build, items, 1, "llvm.", NULL, &bytes, &header);
    assert_misuse(ew_build, items, 1, "k_", "x86-64-v3,aarch64", &bytes, &header);
    assert_misuse(ew_build, &((ew_build_item){0}), 1, "k_", NULL, &bytes, &header);
    for (int i = 0; i < COUNT(ODD); i++) {
        assert_misuse(ew_build, items, 1, "k_", ODD[i], &bytes, &header);
        if (ODD[i] != long_name)
            assert_misuse(ew_build, items, 1, ODD[i], NULL, &bytes, &header);
    }
}

TEST(a_refusal_leaves_nothing_to_free) {
    ew_buffer stale = {long_name, 1}, a = stale, b = stale, c = stale, d = stale;
    assert_misuse(ew_explain, NULL, "neg", NULL, 3, &a);
    assert_misuse(ew_build, NULL, 0, NULL, NULL, &b, &c);
    assert_misuse(ew_build, &((ew_build_item){NULL, "neg", NULL}), 1, NULL, NULL, NULL, &d);
    assert_true(!a.data && !b.data && !c.data && !d.data);
}

TEST(calling) {
    assert_ok(ew_compile(NULL, "neg", NULL, &kernel, &error), error);
    float x = 1;
    ew_view views[] = {PACKED(&x, EW_F32, 1), PACKED(&x, EW_F32, 1)};
    assert_misuse(ew_call, NULL, views, 2, NULL);
    assert_misuse(ew_call, kernel, NULL, 2, NULL);
    assert_misuse(ew_call, kernel, views, INT_MAX, NULL);
    assert_misuse(ew_call, kernel, views, 2, &((ew_call_options){.threads = INT_MIN}));
    assert_ok(ew_call(kernel, views, 2, &(ew_call_options){.threads = INT_MAX}, &error), error);
    assert_true(x == -1);
    views[0] = views[1] = PACKED(NULL, EW_F32, 1);
    assert_misuse(ew_call, kernel, views, 2, NULL);
    views[0] = views[1] = PACKED(&x, EW_F32, INT64_MAX, INT64_MAX);
    assert_refuses(EW_ERROR_SHAPE, ew_call, kernel, views, 2, NULL);
    views[0] = views[1] = PACKED(&x, -1, 1);
    assert_refuses(EW_ERROR_TYPE, ew_call, kernel, views, 2, NULL);
    assert_int_equal(((Unary *)ew_kernel_function(kernel))(0, NULL, NULL), EW_OK);
    ew_kernel_free(kernel);
}

TEST(a_flat_call_of_negative_length_touches_nothing) {
    assert_ok(ew_compile(NULL, "neg", NULL, &kernel, &error), error);
    const int64_t lengths[] = {-1, -17, -1000, INT64_MIN};
    for (int i = 0; i < COUNT(lengths); i++)
        assert_int_equal(((Unary *)ew_kernel_function(kernel))(lengths[i], NULL, NULL), EW_OK);
    ew_kernel_free(kernel);
}

TEST(small_functions) {
    int rank;
    int64_t shape[EW_MAX_RANK];
    ew_view view = {.rank = INT_MAX};
    assert_misuse(ew_broadcast_shape, NULL, 1, &rank, shape);
    assert_misuse(ew_broadcast_shape, &view, 1, NULL, NULL);
    assert_refuses(EW_ERROR_SHAPE, ew_broadcast_shape, &view, 1, &rank, shape);
    assert_misuse(ew_view_from_dlpack, NULL, &view, shape);
    ew_module_free(NULL);
    ew_kernel_free(NULL);
    assert_null(ew_kernel_signature(NULL));
    assert_null(ew_kernel_function(NULL));
    assert_string_equal(ew_dtype_name(INT_MIN), "?");
    assert_int_equal(ew_dtype_named(NULL), EW_NO_DTYPE);
    assert_int_equal(ew_dtype_size(INT_MAX), 0);
    assert_int_equal(ew_param_dtype(INT_MAX), INT_MAX);
    assert_string_equal(ew_status_text(-1), "unknown status");
}

int main(void) {
    memset(long_name, 'a', sizeof long_name - 1);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(parsing),
        cmocka_unit_test(an_empty_module),
        cmocka_unit_test(looking_up),
        cmocka_unit_test(compiling_and_explaining),
        cmocka_unit_test(building),
        cmocka_unit_test(a_refusal_leaves_nothing_to_free),
        cmocka_unit_test(calling),
        cmocka_unit_test(a_flat_call_of_negative_length_touches_nothing),
        cmocka_unit_test(small_functions),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
