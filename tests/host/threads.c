// Many threads use the compiler at once.
#include "host.h"

#include <pthread.h>
#include <stdatomic.h>

enum { THREADS = 6 };
static pthread_barrier_t start;
static atomic_int next_number, successes;
static ew_module *module;
static ew_kernel *kernel;

typedef bool Task(int number);

static void *run_task(void *task) {
    int number = next_number++;
    pthread_barrier_wait(&start);
    successes += (*(Task **)task)(number);
    return NULL;
}

// The threads have small stacks, as in some language runtimes.
static void assert_all_succeed(Task *task) {
    pthread_attr_t small;
    pthread_attr_init(&small);
    pthread_attr_setstacksize(&small, PTHREAD_STACK_MIN + ((SANITIZED ? 256 : 16) << 10));
    pthread_barrier_init(&start, NULL, THREADS);
    next_number = successes = 0;
    pthread_t threads[THREADS];
    for (int i = 0; i < THREADS; i++)
        assert_int_equal(pthread_create(&threads[i], &small, run_task, &task), 0);
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
    pthread_barrier_destroy(&start);
    pthread_attr_destroy(&small);
    assert_int_equal(successes, THREADS);
}

static const ew_signature *first_kernels[THREADS];

static bool begin(int number) {
    if (number % 2)
        first_kernels[number] = ew_module_kernel(NULL, 0);
    bool right = true;
    for (int i = 0; i < 5; i++)
        right &= compiles_and_adds(10 * number + i);
    if (number % 2 == 0)
        first_kernels[number] = ew_module_kernel(NULL, 0);
    return right;
}

TEST(they_race_to_be_the_first_use_of_the_library) {
    assert_all_succeed(begin);
    assert_non_null(first_kernels[0]);
    for (int i = 1; i < THREADS; i++)
        assert_ptr_equal(first_kernels[i], first_kernels[0]);
}

static bool use_module(int number) {
    ew_kernel *own = NULL;
    ew_buffer text = {0}, object = {0}, header = {0};
    ew_build_item item = {module, "waves", NULL};
    const char *target = number % 2 ? "aarch64" : "x86-64-v3";
    bool right = !ew_module_check(module, NULL) && !ew_compile(module, NULL, NULL, &own, NULL) &&
                 makes_waves(own) && !ew_explain(module, NULL, NULL, number % 3, &text, NULL) &&
                 strstr(text.data, "waves") &&
                 !ew_build(&item, 1, "k_", target, &object, &header, NULL) &&
                 strstr(header.data, "k_waves");
    ew_kernel_free(own);
    free(text.data), free(object.data), free(header.data);
    return right;
}

TEST(they_share_a_module) {
    assert_int_equal(ew_parse(NULL, WAVES, strlen(WAVES), &module, NULL), EW_OK);
    assert_all_succeed(use_module);
    ew_module_free(module);
}

static bool call_kernel(int number) {
    return makes_waves(kernel) && compiles_and_adds(number) && makes_waves(kernel);
}

TEST(they_race_to_compile_the_stages_of_a_kernel) {
    assert_int_equal(compile_text(WAVES, NULL, &kernel, NULL), EW_OK);
    assert_all_succeed(call_kernel);
    ew_kernel_free(kernel);
}

static bool make_a_mistake(int number) {
    char source[100];
    snprintf(source, sizeof source, "%*skernel f(x: f32) -> f32 { return y }", number, "");
    ew_kernel *none;
    ew_error error;
    return compile_text(source, NULL, &none, &error) == EW_ERROR_SOURCE &&
           error.column == 1 + strchr(source, 'y') - source;
}

TEST(each_gets_its_own_error) {
    assert_all_succeed(make_a_mistake);
}

static bool compile_a_deep_sum(int number) {
    enum { TERMS = 2000 };
    char *text = calloc(TERMS, 2);
    for (int i = 0; i < 2 * TERMS - 1; i++)
        text[i] = i % 2 ? '+' : 'x';
    ew_module *sum;
    ew_kernel *own = NULL;
    float x = (float)number;
    bool right = !ew_parse_expression(text, NULL, 0, &sum, NULL) &&
                 !ew_compile(sum, NULL, NULL, &own, NULL) &&
                 !((Unary *)ew_kernel_function(own))(1, &x, &x) && x == TERMS * number;
    ew_kernel_free(own);
    ew_module_free(sum);
    free(text);
    return right;
}

TEST(a_deep_source_needs_no_deep_stack) {
    assert_all_succeed(compile_a_deep_sum);
}

// Cancellation would leave AddressSanitizer's marks on an inlined function's locals.
__attribute__((noinline)) static void compile_once(void) {
    successes += compiles_and_adds(1);
}

static void *compile_until_cancelled(void *unused) {
    for (;; pthread_testcancel())
        compile_once();
    return unused;
}

TEST(a_cancelled_thread_finishes_its_compile) {
    pthread_t thread;
    successes = 0;
    assert_int_equal(pthread_create(&thread, NULL, compile_until_cancelled, NULL), 0);
    pthread_cancel(thread);
    pthread_join(thread, NULL);
    assert_true(successes > 0);
    assert_true(compiles_and_adds(2));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(they_race_to_be_the_first_use_of_the_library),
        cmocka_unit_test(they_share_a_module),
        cmocka_unit_test(they_race_to_compile_the_stages_of_a_kernel),
        cmocka_unit_test(each_gets_its_own_error),
        cmocka_unit_test(a_deep_source_needs_no_deep_stack),
        cmocka_unit_test(a_cancelled_thread_finishes_its_compile),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
