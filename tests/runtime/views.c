// How the tensor call treats its arguments: shapes, params, overlaps and messages.
#include "mock.h"
#include "support.h"

#include <dlpack/dlpack.h>
#include <math.h>

static uint32_t a[4096], x[4096];

TEST(wrong_views_are_refused_by_their_cause) {
    const ew_kernel *kernel = make_mock(1, 1, EW_U32);
    const int64_t huge = INT64_C(1) << 40;
    const struct {
        ew_view input;
        ew_status status;
        const char *text;
    } cases[] = {
        {PACKED(a, EW_U32, 2), EW_ERROR_SHAPE, "broadcast a of shape [2] to x of shape [2, 3]"},
        {PACKED(a, EW_U32, 1, 2, 3), EW_ERROR_SHAPE, "broadcast a of shape [1, 2, 3]"},
        {PACKED(a, EW_U32, 0, 3), EW_ERROR_SHAPE, "broadcast a of shape [0, 3]"},
        {PACKED(a, EW_F32, 2, 3), EW_ERROR_TYPE, "a is f32, but the kernel was compiled for u32"},
        {PACKED(a, (ew_dtype)99, 2, 3), EW_ERROR_TYPE, "a is ?"},
        {PACKED(NULL, EW_U32, 2, 3), EW_ERROR_USAGE, "its data is NULL"},
        {PACKED(a, EW_U32, -1, -1), EW_ERROR_SHAPE, "negative length"},
        {PACKED(a, EW_U32, huge, huge), EW_ERROR_SHAPE, "too large"},
        {{a, EW_U32, 1, LIST(3), LIST(INT64_MIN / 2)}, EW_ERROR_SHAPE, "too large"},
        {{a, EW_U32, 33, LIST(3), NULL}, EW_ERROR_SHAPE, "rank 33"},
        {{a, EW_U32, -1, NULL, NULL}, EW_ERROR_SHAPE, "rank -1"},
        {{a, EW_U32, 2, NULL, NULL}, EW_ERROR_USAGE, "its shape is NULL"},
    };
    for (int i = 0; i < COUNT(cases); i++)
        assert_call_fails(kernel,
                          (ew_view[]){cases[i].input, DEFAULT_PARAM, PACKED(x, EW_U32, 2, 3)},
                          cases[i].status, cases[i].text);
}

TEST(wrong_calls_are_refused) {
    ew_kernel *kernel = make_mock(0, 1, EW_U32);
    ew_view views[] = {DEFAULT_PARAM, PACKED(x, EW_U32, 3)};
    assert_int_equal(ew_call(NULL, views, 2, NULL, NULL), EW_ERROR_USAGE);
    assert_int_equal(ew_call(kernel, NULL, 2, NULL, NULL), EW_ERROR_USAGE);
    assert_int_equal(ew_call(kernel, views, 1, NULL, NULL), EW_ERROR_USAGE);
    assert_int_equal(ew_call(kernel, views, 2, &(ew_call_options){.threads = -1}, NULL),
                     EW_ERROR_USAGE);
    mock.arguments[0].default_value = NULL;
    assert_call_fails(kernel, views, EW_ERROR_USAGE, "param key has no default");
    views[0] = PACKED(a, EW_U32, 2);
    assert_call_fails(kernel, views, EW_ERROR_SHAPE, "param key is one number");
    kernel->version++;
    assert_call_fails(kernel, views, EW_ERROR_USAGE, "build it again");
}

TEST(an_empty_call_tests_its_params_and_nothing_else) {
    const ew_kernel *kernel = make_mock(1, 1, EW_U32);
    ew_view views[] = {PACKED(a, EW_U32, 1, 1), DEFAULT_PARAM, PACKED(NULL, EW_U32, INT64_MAX, 0)};
    assert_int_equal(ew_call(kernel, views, 3, NULL, NULL), EW_OK);
    assert_int_equal(mock.scrambled, 0);
    views[1] = (ew_view){.data = &(int32_t){MOCK_BAD_PARAM}, .dtype = EW_I32};
    assert_call_fails(kernel, views, EW_ERROR_REQUIRE, "mock.ew:2:5: error: the key is bad\n");
}

TEST(a_failure_names_its_place_and_element) {
    ew_kernel *kernel = make_mock(1, 1, EW_U32);
    kernel->fails_per_element = true;
    uint32_t values[2][3] = {{0, 0, 0}, {MOCK_POISON, 0, MOCK_POISON}};
    ew_view views[] = {PACKED(values, EW_U32, 2, 3), DEFAULT_PARAM, PACKED(x, EW_U32, 2, 3)};
    ew_error error;
    assert_int_equal(ew_call(kernel, views, 3, NULL, &error), EW_ERROR_OVERFLOW);
    assert_string_equal(error.message,
                        "mock.ew:3:16: error: overflow in mixing at element 3, index [1, 0]\n"
                        "    return mix(a)\n"
                        "           ^~~");
    assert_true(error.line == 3 && error.column == 16 && error.index == 3);
}

TEST(a_long_message_is_cut_between_characters) {
    const ew_kernel *kernel = make_mock(0, 1, EW_U32);
    char name[3001] = "";
    for (int i = 0; i < 3000; i++)
        name[i] = "\xe2\x82\xac"[i % 3];
    for (int pad = 0; pad < 3; pad++) {
        memset(name, 'x', 3);
        mock.arguments[1].name = name + pad;
        ew_error error;
        ew_call(kernel, (ew_view[]){DEFAULT_PARAM, PACKED(x, EW_F32, 3)}, 2, NULL, &error);
        assert_non_null(strstr(error.message, "\xe2\x82\xac..."));
    }
}

static ew_status old_cpu_loop(int64_t n, void *const *operands, const uint8_t *repeats, int stream,
                              ew_fault *fault) {
    (void)n, (void)operands, (void)repeats, (void)stream, (void)fault;
    return EW_ERROR_CPU;
}

TEST(an_old_cpu_is_a_status_on_both_paths) {
    ew_kernel *kernel = make_mock(1, 1, EW_U32);
    kernel->loop = old_cpu_loop;
    ew_view views[] = {PACKED(a, EW_U32, 99), DEFAULT_PARAM, PACKED(x, EW_U32, 99)};
    assert_call_fails(kernel, views, EW_ERROR_CPU, "this CPU");
    views[0] = (ew_view){x + 1, EW_U32, 1, LIST(99), LIST(8)};
    assert_call_fails(kernel, views, EW_ERROR_CPU, "this CPU");
}

static uint64_t seen_param;
static void *seen_input;

static void note_operands(void *const *operands, int stream) {
    (void)stream;
    seen_input = operands[0];
    seen_param = 0;
    memcpy(&seen_param, operands[mock.inputs],
           ew_dtype_size(ew_param_dtype(mock.arguments[mock.inputs].dtype)));
}

TEST(params_convert_without_loss_in_any_rounding_mode) {
    // The expected bits are those of IEEE 754 and two's complement.
    const struct {
        void *value;
        ew_dtype from, to;
        ew_status status;
        uint64_t bits;
    } cases[] = {
        {&(double){0.7}, EW_F64, EW_F32, EW_OK, 0x3f333333},
        {&(double){1e-8}, EW_F64, EW_F16, EW_OK, 0x322bcc77},
        {&(double){0x1p-149}, EW_F64, EW_F32, EW_OK, 1},
        {&(double){-INFINITY}, EW_F64, EW_F32, EW_OK, 0xff800000},
        {&(double){1e39}, EW_F64, EW_F32, EW_ERROR_OVERFLOW, 0},
        {&(int64_t){0x1000001000000001}, EW_I64, EW_F32, EW_OK, 0x5d800001}, // not through f64
        {&(uint64_t){UINT64_MAX}, EW_U64, EW_F64, EW_OK, 0x43f0000000000000},
        {&(int8_t){-128}, EW_I8, EW_F32, EW_OK, 0xc3000000},
        {&(uint16_t){0x8001}, EW_F16, EW_F32, EW_OK, 0xb3800000},
        {&(uint16_t){0x7c00}, EW_F16, EW_F16, EW_OK, 0x7f800000},
        {&(uint16_t){0x3fc0}, EW_BF16, EW_F64, EW_OK, 0x3ff8000000000000},
        {&(int64_t){INT64_MAX}, EW_I64, EW_U64, EW_OK, INT64_MAX},
        {&(int64_t){-128}, EW_I64, EW_I8, EW_OK, 0x80},
        {&(int64_t){-129}, EW_I64, EW_I8, EW_ERROR_OVERFLOW, 0},
        {&(int64_t){128}, EW_I64, EW_I8, EW_ERROR_OVERFLOW, 0},
        {&(int8_t){-1}, EW_I8, EW_U64, EW_ERROR_OVERFLOW, 0},
        {&(double){-0x1p63}, EW_F64, EW_I64, EW_OK, 0x8000000000000000},
        {&(double){0x1p63}, EW_F64, EW_I64, EW_ERROR_OVERFLOW, 0},
        {&(double){0x1p64}, EW_F64, EW_U64, EW_ERROR_OVERFLOW, 0},
        {&(float){-0.0F}, EW_F32, EW_U8, EW_OK, 0},
        {&(float){0x1p-149F}, EW_F32, EW_I32, EW_ERROR_TYPE, 0},
        {&(float){NAN}, EW_F32, EW_I32, EW_ERROR_TYPE, 0},
        {&(uint8_t){7}, EW_BOOL, EW_BOOL, EW_OK, 1},
        {&(uint8_t){7}, EW_BOOL, EW_I32, EW_OK, 1},
        {&(uint8_t){2}, EW_U8, EW_BOOL, EW_ERROR_OVERFLOW, 0},
        {&(uint8_t){2}, EW_NO_DTYPE, EW_U8, EW_ERROR_TYPE, 0},
    };
    const ew_kernel *kernel = make_mock(0, 1, EW_U32);
    mock.on_run = note_operands;
    for (int i = 0; i < COUNT(cases); i++) {
        mock.arguments[0].dtype = cases[i].to;
        ew_view views[] = {{.data = cases[i].value, .dtype = cases[i].from}, PACKED(x, EW_U32, 1)};
        set_odd_fp_mode(true);
        ew_status status = ew_call(kernel, views, 2, NULL, NULL);
        set_odd_fp_mode(false);
        assert_int_equal(status, cases[i].status);
        if (status == EW_OK)
            assert_int_equal(seen_param, cases[i].bits);
    }
}

TEST(outputs_must_be_provably_disjoint) {
    const struct {
        const int64_t *strides;
        int gap; // in bytes, from the first output to the second
        ew_status status;
    } cases[] = {
        {LIST(32, 8), 4, EW_OK},
        {LIST(32, 4), 16, EW_OK},
        {LIST(4, 64), 32, EW_OK},
        {LIST(-36, 9), -5, EW_OK},
        {LIST(32, 8), 0, EW_ERROR_SHAPE},
        {LIST(32, 8), 5, EW_ERROR_SHAPE},
        {LIST(32, 4), 12, EW_ERROR_SHAPE},
        {LIST(0, 4), 999, EW_ERROR_SHAPE},
        {LIST(12, 4), 999, EW_ERROR_SHAPE},
        {LIST(16, 3), 999, EW_ERROR_SHAPE},
    };
    const ew_kernel *kernel = make_mock(0, 2, EW_U32);
    char *middle = (char *)(x + 1024);
    for (int i = 0; i < COUNT(cases); i++) {
        ew_view views[] = {DEFAULT_PARAM,
                           {middle, EW_U32, 2, LIST(8, 4), cases[i].strides},
                           {middle + cases[i].gap, EW_U32, 2, LIST(8, 4), cases[i].strides}};
        if (cases[i].status == EW_OK)
            assert_int_equal(ew_call(kernel, views, 3, NULL, NULL), EW_OK);
        else
            assert_call_fails(kernel, views, cases[i].status, "overlap");
    }
    assert_call_fails(kernel,
                      (ew_view[]){DEFAULT_PARAM, PACKED(a, EW_U32, 1), PACKED(x, EW_U32, 2)},
                      EW_ERROR_SHAPE, "all outputs must have one shape");
}

TEST(the_loop_reads_exact_and_interleaved_inputs_where_they_lie) {
    const ew_kernel *kernel = make_mock(1, 1, EW_U32);
    mock.on_run = note_operands;
    for (int gap = 0; gap <= 1024; gap += 1024) {
        ew_view views[] = {{x, EW_U32, 2, LIST(2, 1024), LIST(8192, 4)},
                           DEFAULT_PARAM,
                           {x + gap, EW_U32, 2, LIST(2, 1024), LIST(8192, 4)}};
        assert_int_equal(ew_call(kernel, views, 3, NULL, NULL), EW_OK);
        assert_ptr_equal(seen_input, x + 2048);
    }
}

TEST(many_inputs_at_the_highest_rank) {
    enum { INPUTS = 70 };
    const ew_kernel *kernel = make_mock(INPUTS, 1, EW_U32);
    int64_t shape[EW_MAX_RANK], strides[EW_MAX_RANK];
    for (int d = 0; d < EW_MAX_RANK; d++) {
        shape[d] = d % 4 == 0 ? 2 : 1;
        strides[d] = 4 << d / 4; // the bits of an index, reversed
    }
    ew_view views[INPUTS + 2] = {[INPUTS + 1] = {x, EW_U32, EW_MAX_RANK, shape, NULL}};
    for (int k = 0; k < INPUTS; k++)
        views[k] = (ew_view){a + k, EW_U32, EW_MAX_RANK, shape, strides};
    for (int i = 0; i < COUNT(a); i++)
        a[i] = i;
    assert_int_equal(ew_call(kernel, views, INPUTS + 2, NULL, NULL), EW_OK);
    for (int i = 0; i < 256; i++) {
        uint64_t inputs[INPUTS], reversed = 0;
        for (int bit = 0; bit < 8; bit++)
            reversed |= (i >> bit & 1) << (7 - bit);
        for (int k = 0; k < INPUTS; k++)
            inputs[k] = reversed + k;
        assert_int_equal(x[i], (uint32_t)mock_result(inputs, 0, 0));
    }
}

TEST(shapes_broadcast_as_in_numpy) {
    int rank;
    int64_t shape[EW_MAX_RANK];
    ew_view views[] = {PACKED(a, EW_U8, 8, 1, 0, 1), DEFAULT_PARAM, PACKED(a, EW_U8, 7, 1, 5),
                       PACKED(a, EW_U8, 4)};
    assert_int_equal(ew_broadcast_shape(views, 3, &rank, shape, NULL), EW_OK);
    assert_int_equal(rank, 4);
    assert_memory_equal(shape, LIST(8, 7, 0, 5), 4 * sizeof *shape);
    ew_error error;
    assert_int_equal(ew_broadcast_shape(views, 4, &rank, shape, &error), EW_ERROR_SHAPE);
    assert_non_null(strstr(error.message, "cannot broadcast shapes [7, 1, 5] and [4]"));
    assert_int_equal(ew_broadcast_shape(NULL, 0, &rank, shape, NULL), EW_OK);
    assert_int_equal(rank, 0);
}

TEST(a_dlpack_tensor_becomes_a_view_in_bytes) {
    DLTensor tensor = {a, {kDLCPU, 0}, 2, {kDLBfloat, 16, 1}, (int64_t[]){2, 3}, (int64_t[]){-1, 2},
                       8};
    ew_view view;
    int64_t strides[EW_MAX_RANK];
    assert_int_equal(ew_view_from_dlpack(&tensor, &view, strides, NULL), EW_OK);
    assert_true(view.data == a + 2 && view.dtype == EW_BF16 && view.rank == 2);
    assert_memory_equal(view.strides, LIST(-2, 4), 2 * sizeof *strides);
    tensor.strides = NULL;
    tensor.dtype.code = kDLFloat;
    assert_int_equal(ew_view_from_dlpack(&tensor, &view, strides, NULL), EW_OK);
    assert_true(view.dtype == EW_F16 && !view.strides);
    tensor.dtype.lanes = 4;
    assert_int_equal(ew_view_from_dlpack(&tensor, &view, strides, NULL), EW_ERROR_TYPE);
    tensor.device.device_type = kDLCUDA;
    assert_int_equal(ew_view_from_dlpack(&tensor, &view, strides, NULL), EW_ERROR_USAGE);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(wrong_views_are_refused_by_their_cause),
        cmocka_unit_test(wrong_calls_are_refused),
        cmocka_unit_test(an_empty_call_tests_its_params_and_nothing_else),
        cmocka_unit_test(a_failure_names_its_place_and_element),
        cmocka_unit_test(a_long_message_is_cut_between_characters),
        cmocka_unit_test(an_old_cpu_is_a_status_on_both_paths),
        cmocka_unit_test(params_convert_without_loss_in_any_rounding_mode),
        cmocka_unit_test(outputs_must_be_provably_disjoint),
        cmocka_unit_test(the_loop_reads_exact_and_interleaved_inputs_where_they_lie),
        cmocka_unit_test(many_inputs_at_the_highest_rank),
        cmocka_unit_test(shapes_broadcast_as_in_numpy),
        cmocka_unit_test(a_dlpack_tensor_becomes_a_view_in_bytes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
