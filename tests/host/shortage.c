// Each allocation and thread start of the compiler fails in turn. The linker wraps those functions.
#include "host.h"

#include <errno.h>
#include <locale.h>
#include <pthread.h>
#include <stdatomic.h>

static atomic_int countdown = -1; // the request that finds it at 0 fails

#define WRAP(type, name, parameters, arguments, failure)                                           \
    type real_##name parameters __asm__("__real_" #name);                                          \
    type failing_##name parameters __asm__("__wrap_" #name);                                       \
    type failing_##name parameters {                                                               \
        return countdown-- == 0 ? (failure) : real_##name arguments;                               \
    }
typedef void *Routine(void *);
WRAP(void *, malloc, (size_t size), (size), NULL)
WRAP(void *, calloc, (size_t count, size_t size), (count, size), NULL)
WRAP(FILE *, open_memstream, (char **data, size_t *size), (data, size), NULL)
WRAP(locale_t, newlocale, (int mask, const char *name, locale_t base), (mask, name, base), NULL)
WRAP(int, pthread_create, (pthread_t * id, const pthread_attr_t *how, Routine *run, void *closure),
     (id, how, run, closure), EAGAIN)

// An attempt checks what it gets, and frees it.
typedef ew_status Attempt(ew_error *error);

// Returns how many attempts failed.
static int fail_each_request(Attempt *attempt) {
    int failures = 0;
    // AddressSanitizer's build has thousands of requests, as it gives each object its own block.
    for (int request = 0;; request += 1 + (SANITIZED ? request / 8 : 0)) {
        ew_error error = {0};
        countdown = request;
        ew_status status = attempt(&error);
        if (atomic_exchange(&countdown, -1) >= 0) {
            assert_ok(status, error);
            return failures;
        }
        if (status == EW_OK)
            continue;
        failures++;
        assert_int_equal(status, EW_ERROR_MEMORY);
        assert_int_equal(error.status, EW_ERROR_MEMORY);
        assert_true(strstr(error.message, "memory") || strstr(error.message, "thread"));
    }
}

// The first round lets the library and LLVM set up what they keep.
static void assert_survives(Attempt *attempt) {
    assert_true(fail_each_request(attempt) > 0);
    size_t heap = heap_in_use();
    fail_each_request(attempt);
    assert_in_range(heap_in_use(), 0, heap + (60 << 10)); // less than one chunk of an arena
}

static ew_status find(ew_error *error) {
    const ew_signature *signature;
    ew_status status = ew_module_find(NULL, "tanh", &signature, error);
    assert_true((status == EW_OK) == (signature != NULL));
    return status;
}

static ew_status check(ew_error *error) {
    ew_module *module;
    ew_status status = ew_parse_expression("let y = a * 2; y, y - b", NULL, 0, &module, error);
    assert_true((status == EW_OK) == (module != NULL));
    if (status == EW_OK)
        status = ew_module_check(module, error);
    ew_module_free(module);
    return status;
}

static ew_status compile(ew_error *error) {
    ew_kernel *kernel;
    ew_status status = compile_text(WAVES, NULL, &kernel, error);
    assert_true((status == EW_OK) == (kernel != NULL));
    ew_kernel_free(kernel);
    return status;
}

// Without its stages or its threads, the call still gives the result.
static ew_status call(ew_error *error) {
    int left = atomic_exchange(&countdown, -1);
    ew_kernel *kernel;
    assert_int_equal(compile_text(WAVES, NULL, &kernel, NULL), EW_OK);
    countdown = left;
    bool right;
    ew_status status = run_waves(kernel, &right, error);
    assert_true(right || status != EW_OK);
    ew_kernel_free(kernel);
    return status;
}

static ew_status explain(ew_error *error) {
    ew_buffer text;
    ew_status status = ew_explain(NULL, "sub", NULL, EW_FORM_LOOP, &text, error);
    assert_true((status == EW_OK) == (text.data != NULL));
    free(text.data);
    return status;
}

static ew_status build(ew_error *error) {
    ew_buffer object, header;
    ew_build_item items[] = {{NULL, "neg", "f32"}, {NULL, "neg", "i8"}};
    ew_status status = ew_build(items, 2, "k_", NULL, &object, &header, error);
    assert_true((status == EW_OK) == (object.data != NULL));
    assert_true((status == EW_OK) == (header.data != NULL));
    free(object.data), free(header.data);
    return status;
}

static void survives(void **attempt) {
    assert_survives(*(Attempt **)*attempt);
}

#define SURVIVES(attempt)                                                                          \
    {                                                                                              \
#attempt, survives, .initial_state = &(Attempt *) {                                        \
            attempt                                                                                \
        }                                                                                          \
    }

int main(void) {
    // `find` is first, so that it is the one to parse the library.
    const struct CMUnitTest tests[] = {SURVIVES(find), SURVIVES(check),   SURVIVES(compile),
                                       SURVIVES(call), SURVIVES(explain), SURVIVES(build)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
