// Sources as editors save them, and what messages and signatures show of them.
#include "frontend.h"

static void a_message_has_the_place_the_source_and_the_cure(void **state) {
    (void)state;
    ew_error error = check_text("kernel k(x: f32, count: i32) -> f32 {\n    return x + count\n}");
    assert_string_equal(error.message, "test.ew:2:14: error: cannot add f32 and i32\n"
                                       "    return x + count\n"
                                       "           ~~^~~~~~~\n"
                                       "  help: write f32(count)");
    assert_int_equal(error.status, EW_ERROR_TYPE);
    assert_int_equal(error.line, 2);
    assert_int_equal(error.column, 14);
}

static void line_ends_marks_and_tabs_keep_the_place(void **state) {
    (void)state;
    const char *const sources[] = {
        "# caf\xc3\xa9\nkernel k() -> f32 {\n\trequire true, \"\xc3\xa9\"; return y\n}",
        "\xef\xbb\xbf# caf\xe9\r\nkernel k() -> f32 {\r\n\trequire true, \"\xc3\xa9\"; return "
        "y\r\n}",
        "#\rkernel k() -> f32 {\r\trequire true, \"\xc3\xa9\"; return y\r}",
    };
    for (int i = 0; i < COUNT(sources); i++)
        assert_string_equal(check_text(sources[i]).message,
                            "test.ew:3:28: error: unknown name 'y'\n"
                            " require true, \"\xc3\xa9\"; return y\n"
                            "                           ^");
}

static void wide_text_and_zero_bytes_are_refused_by_name(void **state) {
    (void)state;
    assert_contains(check_bytes("\xff\xfe#\0\n\0", 6).message, "UTF-16");
    assert_contains(check_bytes("\0#\0\n", 4).message, "UTF-16");
    assert_contains(check_bytes("const A = 1\n\0", 13).message,
                    ":2:1: error: the source has a zero byte");
}

static void control_characters_never_reach_a_message(void **state) {
    (void)state;
    assert_contains(check_text("const A = \x1b[2J \xc2\x9b \xff").message, "const A = ?[2J ?? ?\n");
}

static void a_long_line_is_shown_around_its_caret(void **state) {
    (void)state;
    char text[4096];
    snprintf(text, sizeof text, "const A = 1 +%2000s + 1 %2000s", "oops", "# far");
    ew_error error = check_text(text);
    const char *line = strchr(error.message, '\n') + 1, *carets = strchr(line, '\n') + 1;
    assert_int_equal(strstr(line, "oops") - line, strchr(carets, '^') - carets);
}

static void a_signature_has_the_declaration_and_the_comment(void **state) {
    (void)state;
    const char text[] =
        "# Not this.\r\n\r\n# One,  \r\n#   two.\r\n"
        "kernel k<T: f16|int>(x: T,\r\n param p: T = 2 * # why\r\n 3) -> (x: T, y: bool)\r\n"
        "{ return x, true }";
    ew_module *module;
    assert_int_equal(ew_parse("test.ew", text, sizeof text - 1, &module, NULL), EW_OK);
    const ew_signature *signature = ew_module_kernel(module, 0), *found;
    assert_string_equal(signature->text,
                        "k<T: int | f16>(x: T, param p: T = 2 * 3) -> (x: T, y: bool)");
    assert_string_equal(signature->doc, "One,\n  two.");
    assert_null(ew_module_kernel(module, 1));
    assert_int_equal(ew_module_find(module, NULL, &found, NULL), EW_OK);
    assert_ptr_equal(found, signature);
    assert_int_equal(ew_module_find(module, "sub", &found, NULL), EW_OK);
    assert_string_equal(found->text, "sub<T: number>(a: T, b: T) -> T");
    ew_module_free(module);
}

static void unknown_names_in_an_expression_are_its_inputs(void **state) {
    (void)state;
    ew_module *module;
    assert_int_equal(
        ew_parse_expression("let t = b * pi; abs(t), t + a + b", NULL, 0, &module, NULL), EW_OK);
    assert_string_equal(ew_module_kernel(module, 0)->text,
                        "expr<T: any>(b: T, a: T) -> (out0, out1)");
    assert_int_equal(ew_module_check(module, NULL), EW_OK);
    ew_module_free(module);
}

static void wrong_calls_are_usage_errors(void **state) {
    (void)state;
    ew_module *module;
    const ew_operand wrong[] = {{"a b", EW_F32, false}, {"let", EW_F32, false}, {"", EW_F32, false},
                                {NULL, EW_F32, false},  {"a", EW_F32, true},    {"a", 99, false}};
    for (int i = 0; i < COUNT(wrong); i++)
        assert_int_equal(ew_parse_expression("1", &wrong[i], 1, &module, NULL), EW_ERROR_USAGE);
    assert_int_equal(ew_parse("test.ew", NULL, 1, &module, NULL), EW_ERROR_USAGE);
    assert_int_equal(ew_parse("test.ew", "", 0, NULL, NULL), EW_ERROR_USAGE);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_message_has_the_place_the_source_and_the_cure),
        cmocka_unit_test(line_ends_marks_and_tabs_keep_the_place),
        cmocka_unit_test(wide_text_and_zero_bytes_are_refused_by_name),
        cmocka_unit_test(control_characters_never_reach_a_message),
        cmocka_unit_test(a_long_line_is_shown_around_its_caret),
        cmocka_unit_test(a_signature_has_the_declaration_and_the_comment),
        cmocka_unit_test(unknown_names_in_an_expression_are_its_inputs),
        cmocka_unit_test(wrong_calls_are_usage_errors),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
