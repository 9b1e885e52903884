// Numbers as text: one rounding on the way in, and the shortest exact form on the way out.
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include "number.h"
#include <cmocka.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static uint64_t bits_read(const char *text, ew_dtype dtype) {
    uint64_t bits = 0;
    assert_int_equal(parse_number(text, dtype, &bits), NUMBER_OK);
    return bits;
}

// The digits are those of NumPy's repr, but for whole numbers, which are exact.
static void known_values_read_and_print(void **state) {
    (void)state;
    static const struct {
        ew_dtype dtype;
        uint64_t bits;
        const char *text;
    } ROWS[] = {
        {EW_F64, 0x3fb999999999999a, "0.1"},
        {EW_F64, 0x0000000000000001, "5e-324"},
        {EW_F64, 0x7fefffffffffffff, "1.7976931348623157e308"},
        {EW_F64, 0x44b52d02c7e14af6, "1e23"},
        {EW_F64, 0x3d30000000000000, "5.684341886080802e-14"}, // 2^-44: not the nearest 16 digits
        {EW_F32, 0xbecccccc, "-0.39999998"},
        {EW_F32, 0x47c35000, "100000"},
        {EW_F32, 0x4b800000, "16777216"},
        {EW_F32, 0x38d1b717, "0.0001"},
        {EW_F32, 0x00000001, "1e-45"},
        {EW_F32, 0x80000000, "-0.0"},
        {EW_F16, 0x7bff, "65504"},
        {EW_F16, 0x0001, "6e-8"},
        {EW_F16, 0xfc00, "-inf"},
        {EW_F16, 0x7e00, "nan"},
        {EW_BF16, 0x4049, "3.14"},
        {EW_BF16, 0x7f7f, "3.39e38"},
        {EW_I8, 0x80, "-128"},
        {EW_I64, 0x8000000000000000, "-9223372036854775808"},
        {EW_U64, 0xffffffffffffffff, "18446744073709551615"},
        {EW_BOOL, 1, "true"},
    };
    for (size_t i = 0; i < sizeof ROWS / sizeof *ROWS; i++) {
        char text[NUMBER_TEXT_SIZE];
        assert_string_equal(format_number(ROWS[i].dtype, &ROWS[i].bits, text), ROWS[i].text);
        assert_int_equal(bits_read(ROWS[i].text, ROWS[i].dtype), ROWS[i].bits);
    }
}

static void text_rounds_once(void **state) {
    (void)state;
    assert_int_equal(bits_read("1.00048828125", EW_F16), 0x3c00);
    assert_int_equal(bits_read("1.000488281250000000000000000000001", EW_F16), 0x3c01);
    assert_int_equal(bits_read("1.001464843749999999999999999999999", EW_F16), 0x3c01);
    assert_int_equal(bits_read("1.003906250000000000000000000000001", EW_BF16), 0x3f81);
    assert_int_equal(bits_read("65519.99999999999999999999999", EW_F16), 0x7bff);
    assert_int_equal(bits_read("65520", EW_F16), 0x7c00);
    assert_int_equal(bits_read("0x1p-25", EW_F16), 0);
    assert_int_equal(bits_read("-1e-9999", EW_F16), 0x8000);
    assert_int_equal(bits_read("1e9999", EW_BF16), 0x7f80);
    assert_int_equal(bits_read("9007199254740993.000000000000001", EW_F64), 0x4340000000000001);
}

static void integers_are_exact_or_refused(void **state) {
    (void)state;
    uint64_t bits;
    assert_int_equal(bits_read("1e3", EW_I16), 1000);
    assert_int_equal(parse_number("-129", EW_I8, &bits), NUMBER_OUT_OF_RANGE);
    assert_int_equal(parse_number("-1", EW_U64, &bits), NUMBER_OUT_OF_RANGE);
    assert_int_equal(parse_number("18446744073709551616", EW_U64, &bits), NUMBER_OUT_OF_RANGE);
    assert_int_equal(parse_number("2", EW_BOOL, &bits), NUMBER_OUT_OF_RANGE);
    assert_int_equal(parse_number("1.0000000000000000000000001", EW_I8, &bits), NUMBER_NOT_WHOLE);
    assert_int_equal(parse_number("", EW_I8, &bits), NUMBER_MALFORMED);
}

static void every_half_reads_back(void **state) {
    (void)state;
    char text[NUMBER_TEXT_SIZE];
    for (uint16_t bits = 0; bits <= 0x7c00; bits++)
        assert_int_equal(bits_read(format_number(EW_F16, &bits, text), EW_F16), bits);
    for (uint16_t bits = 0x8000; bits <= 0xff80; bits++)
        assert_int_equal(bits_read(format_number(EW_BF16, &bits, text), EW_BF16), bits);
}

static void the_c_library_reads_back_what_is_printed(void **state) {
    (void)state;
    unsigned short seed[3] = {1, 2, 3};
    char text[NUMBER_TEXT_SIZE];
    for (int i = 0; i < 20000; i++) {
        double wide = ldexp(i % 4 ? erand48(seed) : 1, (int)(nrand48(seed) % 260) - 150);
        float narrow = (float)wide;
        assert_true(strtod(format_number(EW_F64, &wide, text), NULL) == wide);
        assert_true(strtof(format_number(EW_F32, &narrow, text), NULL) == narrow);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(known_values_read_and_print),
        cmocka_unit_test(text_rounds_once),
        cmocka_unit_test(integers_are_exact_or_refused),
        cmocka_unit_test(every_half_reads_back),
        cmocka_unit_test(the_c_library_reads_back_what_is_printed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
