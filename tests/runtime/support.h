// What the runtime's cmocka programs share.
#ifndef EW_TESTS_SUPPORT_H
#define EW_TESTS_SUPPORT_H

#include <ew/runtime.h>

#include <setjmp.h>
#include <stdarg.h>
#include <string.h>

#include <cmocka.h>

#define TEST(name) static void name(__attribute__((unused)) void **state)
#define LIST(...) ((const int64_t[]){__VA_ARGS__})
#define COUNT(array) ((int)(sizeof(array) / sizeof *(array)))

// A packed view whose shape is the last arguments.
#define PACKED(data, dtype, ...)                                                                   \
    ((ew_view){data, dtype, COUNT(LIST(__VA_ARGS__)), LIST(__VA_ARGS__), NULL})
#define DEFAULT_PARAM ((ew_view){0})

// Checks the status of a call, and that its message holds `text`.
static inline void assert_call_fails(const ew_kernel *kernel, const ew_view *views,
                                     ew_status status, const char *text) {
    ew_error error;
    int count = ew_kernel_signature(kernel)->argument_count;
    assert_int_equal(ew_call(kernel, views, count, NULL, NULL), status);
    assert_int_equal(ew_call(kernel, views, count, NULL, &error), status);
    assert_int_equal(error.status, status);
    if (!strstr(error.message, text))
        fail_msg("\"%s\" is not in: %s", text, error.message);
}

#endif
