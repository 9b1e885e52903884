// The compiler works whatever state its host is in: modes, locale, signals, fork and exit.
#include "host.h"
#include "mock.h"

#include <fenv.h>
#include <float.h>
#include <locale.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

static const char NUMBERS[] =
    "kernel numbers(x: f32, param p: f32 = 0.7) -> (a: f32, b: f32, c: f32, d: f32, e: f32) {\n"
    "    return 0.1, 1 / 3, 0x1p-126 / 4, x * p, exp(x)\n"
    "}";

typedef struct {
    float values[5];
    ew_buffer loop, object, header;
} Results;

// It computes no float itself.
static Results compile_numbers(void) {
    Results r;
    ew_module *module;
    ew_kernel *kernel;
    ew_error error;
    assert_ok(ew_parse(NULL, NUMBERS, strlen(NUMBERS), &module, &error), error);
    assert_ok(ew_compile(module, NULL, NULL, &kernel, &error), error);
    float x = 3;
    ew_view views[7] = {{.data = &x, EW_F32}, DEFAULT_PARAM};
    for (int i = 0; i < 5; i++)
        views[2 + i] = (ew_view){.data = &r.values[i], EW_F32};
    assert_ok(ew_call(kernel, views, 7, NULL, &error), error);
    assert_ok(ew_explain(module, NULL, NULL, EW_FORM_LOOP, &r.loop, &error), error);
    ew_build_item item = {.module = module};
    assert_ok(ew_build(&item, 1, "k_", "x86-64-v3", &r.object, &r.header, &error), error);
    ew_kernel_free(kernel);
    ew_module_free(module);
    return r;
}

static void assert_same_bytes(ew_buffer a, ew_buffer b) {
    assert_int_equal(a.size, b.size);
    assert_memory_equal(a.data, b.data, a.size);
    free(a.data), free(b.data);
}

static void assert_as_usual(Results r) {
    const float exact[] = {0.1F, 1.0F / 3, FLT_MIN / 4, 3 * 0.7F};
    assert_memory_equal(r.values, exact, sizeof exact);
    assert_true(fabs(r.values[4] - exp(3)) < 4e-6);
    Results usual = compile_numbers();
    assert_memory_equal(r.values, usual.values, sizeof r.values);
    assert_same_bytes(r.loop, usual.loop);
    assert_same_bytes(r.object, usual.object);
    assert_same_bytes(r.header, usual.header);
}

// This comes first, so that the library too is parsed in that state.
TEST(a_comma_locale_and_flushing_change_nothing) {
    assert_non_null(setlocale(LC_ALL, "comma"));
    set_odd_fp_mode(true);
    assert_non_null(ew_module_kernel(NULL, 0));
    Results results = compile_numbers();
    assert_false(in_default_fp_mode());
    set_odd_fp_mode(false);
    assert_string_equal(localeconv()->decimal_point, ",");
    setlocale(LC_ALL, "C");
    assert_as_usual(results);
}

TEST(rounding_modes_and_traps_change_nothing) {
    const int modes[] = {FE_UPWARD, FE_DOWNWARD, FE_TOWARDZERO};
    for (int i = 0; i < COUNT(modes); i++) {
        fesetround(modes[i]);
        feclearexcept(FE_ALL_EXCEPT);
        feenableexcept(FE_ALL_EXCEPT);
        Results results = compile_numbers();
        int mode = fegetround();
        fesetenv(FE_DFL_ENV);
        assert_int_equal(mode, modes[i]);
        assert_as_usual(results);
    }
}

static pthread_t main_thread;
static atomic_int signals, strays;

static void count_signal(int number) {
    (void)number;
    signals++;
    strays += !pthread_equal(pthread_self(), main_thread);
}

TEST(signals_interrupt_nothing_and_stay_with_the_host) {
    main_thread = pthread_self();
    sigaction(SIGALRM, &(struct sigaction){.sa_handler = count_signal}, NULL);
    setitimer(ITIMER_REAL, &(struct itimerval){{0, 300}, {0, 300}}, NULL);
    bool right = true;
    while (signals < 50)
        right &= compiles_and_adds(signals);
    setitimer(ITIMER_REAL, &(struct itimerval){0}, NULL);
    signal(SIGALRM, SIG_DFL);
    assert_true(right);
    assert_int_equal(strays, 0);
}

static int status_of(pid_t child) {
    int status = -1;
    waitpid(child, &status, 0);
    return status;
}

// The child calls and frees the parent's kernel, if there is one, and compiles its own.
static bool works_in_a_child(ew_kernel *inherited) {
    pid_t child = fork();
    if (child == 0) {
        alarm(60);
        bool right = !inherited || makes_waves(inherited);
        ew_kernel_free(inherited);
        _exit(right && compiles_and_adds(3) ? 0 : 1);
    }
    return status_of(child) == 0;
}

TEST(a_forked_child_compiles) {
    ew_kernel *kernel;
    assert_int_equal(compile_text(WAVES, NULL, &kernel, NULL), EW_OK);
    assert_true(works_in_a_child(kernel));
    assert_true(makes_waves(kernel));
    assert_true(works_in_a_child(kernel));
    ew_kernel_free(kernel);
}

static atomic_bool stop, wrong;

static void *keep_compiling(void *unused) {
    while (!stop)
        if (!compiles_and_adds(4))
            wrong = true;
    return unused;
}

TEST(a_child_compiles_though_other_threads_were_compiling) {
    if (SANITIZED)
        skip(); // Their allocators leave locks held in the child.
    enum { FORKS = 30 };
    pthread_t threads[3];
    for (int i = 0; i < COUNT(threads); i++)
        assert_int_equal(pthread_create(&threads[i], NULL, keep_compiling, NULL), 0);
    int children = 0;
    while (children < FORKS && works_in_a_child(NULL))
        children++;
    stop = true;
    for (int i = 0; i < COUNT(threads); i++)
        pthread_join(threads[i], NULL);
    assert_int_equal(children, FORKS);
    assert_false(wrong);
}

TEST(a_process_exits_cleanly_while_threads_compile) {
    if (SANITIZED)
        skip(); // ThreadSanitizer allows no thread in a forked child.
    assert_true(compiles_and_adds(5));
    stop = false;
    for (int i = 0; i < 20; i++) {
        fflush(NULL);
        pid_t child = fork();
        if (child == 0) {
            alarm(60);
            signal(SIGSEGV, SIG_DFL);
            pthread_t thread;
            for (int k = 0; k < 3; k++)
                pthread_create(&thread, NULL, keep_compiling, NULL);
            usleep(1000 * i);
            exit(0);
        }
        assert_int_equal(status_of(child), 0);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_comma_locale_and_flushing_change_nothing),
        cmocka_unit_test(rounding_modes_and_traps_change_nothing),
        cmocka_unit_test(signals_interrupt_nothing_and_stay_with_the_host),
        cmocka_unit_test(a_forked_child_compiles),
        cmocka_unit_test(a_child_compiles_though_other_threads_were_compiling),
        cmocka_unit_test(a_process_exits_cleanly_while_threads_compile),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
