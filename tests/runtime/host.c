// How the tensor call lives in a host: threads, forks, small stacks, and resources that run out.
// It is linked with malloc and pthread_create wrapped.
#include "mock.h"
#include "support.h"
#include "threads.h"

#include <dirent.h>
#include <dlfcn.h>
#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

static _Atomic int allocations_left = -1; // none fails while this is negative
static _Atomic size_t allocated;
static _Atomic bool no_threads;

void *real_malloc(size_t size) __asm__("__real_malloc");
void *failing_malloc(size_t size) __asm__("__wrap_malloc");
void *failing_malloc(size_t size) {
    allocated += size;
    return allocations_left-- == 0 ? NULL : real_malloc(size);
}

typedef int ThreadStart(pthread_t *, const pthread_attr_t *, void *(*)(void *), void *);
ThreadStart real_start __asm__("__real_pthread_create");
ThreadStart failing_start __asm__("__wrap_pthread_create");
int failing_start(pthread_t *thread, const pthread_attr_t *attributes, void *(*run)(void *),
                  void *closure) {
    return no_threads ? EAGAIN : real_start(thread, attributes, run, closure);
}

enum { N = 20000, SIDE = 1500 };
static uint32_t a[N], big[SIDE][SIDE];
static __typeof__(ew_call) *call = ew_call;

static ew_kernel *costly_mock(int inputs) {
    ew_kernel *kernel = make_mock(inputs, 1, EW_U32);
    kernel->cost = 100000;
    for (int i = 0; i < N; i++)
        a[i] = i % MOCK_POISON;
    return kernel;
}

static bool gives_right_result(const ew_call_options *options) {
    uint32_t *x = calloc(N, sizeof *x);
    ew_view views[] = {PACKED(a, EW_U32, N), DEFAULT_PARAM, PACKED(x, EW_U32, N)};
    bool right = x && call(&mock.kernel, views, 3, options, NULL) == EW_OK;
    for (int i = 0; right && i < N; i++)
        right = x[i] == (uint32_t)mock_result((uint64_t[3]){a[i]}, 0, 0);
    free(x);
    return right && mock.wrong_mode == 0;
}

static int count_threads(void) {
    int count = 0;
    DIR *tasks = opendir("/proc/self/task");
    for (struct dirent *entry; (entry = readdir(tasks));)
        count += entry->d_name[0] != '.';
    closedir(tasks);
    return count;
}

static pthread_t caller;
static atomic_bool worker_ran, worker_takes_signals;

// Holds the caller until a worker has run, so that it cannot take every block itself.
static void meet_a_worker(void *const *operands, int stream) {
    (void)operands, (void)stream;
    if (!pthread_equal(pthread_self(), caller)) {
        sigset_t blocked;
        pthread_sigmask(SIG_BLOCK, NULL, &blocked);
        worker_takes_signals = !sigismember(&blocked, SIGINT);
        worker_ran = true;
    }
    while (!worker_ran)
        usleep(100);
}

static bool runs_on_a_worker(void) {
    costly_mock(1);
    mock.on_run = meet_a_worker;
    caller = pthread_self();
    worker_ran = false;
    return gives_right_result(&(ew_call_options){.threads = 2}) && !worker_takes_signals;
}

TEST(no_thread_starts_until_one_pays) {
    int before = count_threads();
    costly_mock(1)->cost = 25;
    assert_true(gives_right_result(&(ew_call_options){.threads = 4}));
    costly_mock(1);
    assert_true(gives_right_result(&(ew_call_options){.threads = 1}));
    no_threads = true;
    assert_true(gives_right_result(&(ew_call_options){.threads = 4}));
    no_threads = false;
    assert_int_equal(count_threads(), before);
    assert_true(runs_on_a_worker());
}

static void *call_often(void *right) {
    for (int i = 0; i < 20; i++)
        *(bool *)right &= gives_right_result(&(ew_call_options){.threads = 3});
    return NULL;
}

TEST(many_threads_with_small_stacks_call_at_once) {
    costly_mock(1);
    pthread_attr_t small;
    pthread_attr_init(&small);
    pthread_attr_setstacksize(&small, PTHREAD_STACK_MIN + (16 << 10));
    pthread_t callers[4];
    bool right[] = {true, true, true, true};
    for (int i = 0; i < COUNT(callers); i++)
        assert_int_equal(pthread_create(&callers[i], &small, call_often, &right[i]), 0);
    for (int i = 0; i < COUNT(callers); i++) {
        pthread_join(callers[i], NULL);
        assert_true(right[i]);
    }
    pthread_attr_destroy(&small);
}

// ThreadSanitizer otherwise ends a forked child that starts a thread.
EW_API const char *tsan_options(void) __asm__("__tsan_default_options");
const char *tsan_options(void) {
    return "die_after_fork=0";
}

TEST(a_forked_child_gets_workers_of_its_own) {
    assert_true(runs_on_a_worker());
    pid_t child = fork();
    if (child == 0) {
        alarm(60);
        _exit(runs_on_a_worker() ? 0 : 1);
    }
    int status;
    assert_int_equal(waitpid(child, &status, 0), child);
    assert_int_equal(status, 0);
    assert_true(runs_on_a_worker());
}

TEST(unloading_the_library_ends_its_workers) {
    int before = count_threads();
    void *library = dlopen(RUNTIME_MODULE, RTLD_NOW);
    assert_non_null(library);
    *(void **)&call = dlsym(library, "ew_call");
    assert_true(runs_on_a_worker());
    call = ew_call;
    assert_int_equal(count_threads(), before + 1);
    dlclose(library);
    for (int i = 0; i < 10000 && count_threads() != before; i++)
        usleep(1000); // a joined thread stays listed for a moment
    assert_int_equal(count_threads(), before);
}

static void run_backwards(void *context, int count, void (*task)(void *, int), void *closure) {
    *(int *)context = count;
    set_odd_fp_mode(true);
    while (count-- > 0)
        task(closure, count);
    assert_false(in_default_fp_mode());
    set_odd_fp_mode(false);
}

TEST(the_host_can_run_the_tasks) {
    costly_mock(1);
    int tasks = 0;
    assert_true(gives_right_result(&(ew_call_options){5, run_backwards, &tasks}));
    assert_int_equal(tasks, 5);
    setenv("EW_THREADS", "3", 1);
    assert_true(gives_right_result(&(ew_call_options){0, run_backwards, &tasks}));
    assert_int_equal(tasks, 3);
    unsetenv("EW_THREADS");
}

TEST(the_default_count_follows_affinity) {
    unsetenv("EW_THREADS");
    cpu_set_t all, one = {0};
    sched_getaffinity(0, sizeof all, &all);
    CPU_SET(sched_getcpu(), &one);
    assert_int_equal(sched_setaffinity(0, sizeof one, &one), 0);
    assert_int_equal(ew_rt_thread_limit(0), 1);
    sched_setaffinity(0, sizeof all, &all);
}

TEST(the_tightest_cgroup_quota_counts) {
    assert_int_equal(ew_rt_cgroup_cpus(CGROUPS "/in-v1", CGROUPS), 2);
    assert_int_equal(ew_rt_cgroup_cpus(CGROUPS "/in-v2", CGROUPS), 3);
    assert_int_equal(ew_rt_cgroup_cpus(CGROUPS "/in-v2", CGROUPS "/cpu"), MAX_THREADS);
    assert_int_equal(ew_rt_cgroup_cpus(CGROUPS "/missing", CGROUPS), MAX_THREADS);
}

TEST(a_failed_allocation_is_a_status_and_spares_the_inputs) {
    costly_mock(1)->fails_per_element = true;
    ew_view views[] = {PACKED(a + 1, EW_U32, N - 1), DEFAULT_PARAM, PACKED(a, EW_U32, N - 1)};
    int failures = 0;
    for (;; failures++) {
        allocations_left = failures;
        ew_status status = ew_call(&mock.kernel, views, 3, NULL, NULL);
        allocations_left = -1;
        if (status == EW_OK)
            break;
        assert_int_equal(status, EW_ERROR_MEMORY);
        for (int i = 0; i < N; i++)
            assert_int_equal(a[i], i % MOCK_POISON);
    }
    assert_true(failures >= 2);
}

TEST(memory_does_not_grow_with_the_tensor) {
    ew_kernel *kernel = make_mock(2, 1, EW_U32);
    kernel->cost = 60;
    kernel->staging = mock_staging;
    const int64_t *shape = LIST(SIDE / 2, SIDE), *strides = LIST(8, 4 * SIDE);
    ew_view views[] = {{&big[0][1], EW_U32, 2, shape, strides},
                       PACKED(a, EW_U32, SIDE),
                       DEFAULT_PARAM,
                       {big, EW_U32, 2, shape, strides}};
    allocated = 0;
    assert_int_equal(ew_call(kernel, views, 4, &(ew_call_options){.threads = 1}, NULL), EW_OK);
    assert_in_range(allocated, 1, sizeof big / 8);
}

TEST(work_on_a_row_and_a_column_is_done_at_their_size) {
    costly_mock(2)->staging = mock_staging;
    ew_view views[] = {PACKED(a, EW_U32, SIDE), PACKED(a, EW_U32, SIDE, 1), DEFAULT_PARAM,
                       PACKED(big, EW_U32, SIDE, SIDE)};
    for (int threads = 1; threads <= 2; threads++) {
        mock.scrambled = 0;
        assert_int_equal(
            ew_call(&mock.kernel, views, 4, &(ew_call_options){.threads = threads}, NULL), EW_OK);
        assert_in_range(mock.scrambled, 2 * SIDE, threads == 1 ? 2 * SIDE : SIDE * SIDE / 16);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(no_thread_starts_until_one_pays),
        cmocka_unit_test(many_threads_with_small_stacks_call_at_once),
        cmocka_unit_test(a_forked_child_gets_workers_of_its_own),
        cmocka_unit_test(unloading_the_library_ends_its_workers),
        cmocka_unit_test(the_host_can_run_the_tasks),
        cmocka_unit_test(the_default_count_follows_affinity),
        cmocka_unit_test(the_tightest_cgroup_quota_counts),
        cmocka_unit_test(a_failed_allocation_is_a_status_and_spares_the_inputs),
        cmocka_unit_test(memory_does_not_grow_with_the_tensor),
        cmocka_unit_test(work_on_a_row_and_a_column_is_done_at_their_size),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
