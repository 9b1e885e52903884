// A host that is not linked to libew loads and unloads it, as with a plug-in.
#include "host.h"

#include <dlfcn.h>

#define LOADED(function) ((__typeof__(function) *)dlsym(library, #function))

static void load_and_use(void) {
    enum { N = 1 << 20 }; // enough for threads
    static float x[N];
    x[N - 1] = 1;
    void *library = dlopen(LIBEW, RTLD_NOW);
    assert_non_null(library);
    ew_kernel *kernel;
    ew_error error;
    assert_ok(LOADED(ew_compile)(NULL, "tanh", NULL, &kernel, &error), error);
    ew_view views[] = {PACKED(x, EW_F32, N), PACKED(x, EW_F32, N)};
    assert_ok(LOADED(ew_call)(kernel, views, 2, &(ew_call_options){.threads = 2}, &error), error);
    assert_true(fabs(x[N - 1] - tanh(1)) < 2e-7);
    LOADED(ew_kernel_free)(kernel);
    assert_int_equal(dlclose(library), 0);
}

TEST(loading_again_and_again_works_and_leaks_nothing) {
    for (int i = 0; i < 5; i++)
        load_and_use();
    size_t heap = heap_in_use();
    for (int i = 0; i < 10; i++)
        load_and_use();
    assert_in_range(heap_in_use(), 0, heap + (64 << 10));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(loading_again_and_again_works_and_leaks_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
