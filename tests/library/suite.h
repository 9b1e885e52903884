// Makes one cmocka test of each library function.
#ifndef EW_TEST_SUITE_H
#define EW_TEST_SUITE_H

#include "trial.h"
#include <setjmp.h>
#include <stdarg.h>
#include <string.h>

#include <cmocka.h>

typedef struct {
    void (*check)(const Truth *truth, Type type);
    const Truth *truth;
    Type type;
} Case;

static inline void run_case(void **state) {
    const Case *test = *state;
    test->check(test->truth, test->type);
}

static inline ew_module *parse_or_fail(const char *source) {
    ew_module *module = NULL;
    ew_error error;
    if (ew_parse("test.ew", source, strlen(source), &module, &error))
        fail_msg("%s", error.message);
    return module;
}

static inline void assert_no_faults(const Trial *trial) {
    if (trial->faults)
        print_trial(stderr, trial);
    assert_true(trial->tried > 0);
    assert_int_equal(trial->faults, 0);
}

// The command line is a type, and perhaps a pattern for the functions' names.
static inline int test_each_function(int argc, char **argv, void (*check)(const Truth *, Type)) {
    Type type = argc > 1 ? ew_dtype_named(argv[1]) : EW_NO_DTYPE;
    if (!is_float(type))
        give_up(argv[0], "give a float type, and perhaps a function's name");
    if (argc > 2)
        cmocka_set_test_filter(argv[2]);
    Case cases[TRUTH_COUNT];
    struct CMUnitTest tests[TRUTH_COUNT];
    for (int i = 0; i < TRUTH_COUNT; i++) {
        cases[i] = (Case){check, &TRUTHS[i], type};
        tests[i] = (struct CMUnitTest){TRUTHS[i].name, run_case, .initial_state = &cases[i]};
    }
    return cmocka_run_group_tests(tests, NULL, NULL);
}

#endif
