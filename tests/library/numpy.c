// Every row of NumPy's validation sets is within 2.5 ULP: our bound, and the rounding of theirs.
#include "suite.h"
#include <glob.h>
#include <math.h>
#include <stdlib.h>

static void check_file(const char *path, const char *name, Type type) {
    static Batch batch;
    static double wanted[BATCH], results[BATCH];
    batch = (Batch){type, type, .input_count = 1};
    const char *prefix = type == EW_F32 ? "np.float32," : "np.float64,";
    FILE *file = fopen(path, "r");
    assert_non_null(file);
    for (char line[256], *rest; fgets(line, sizeof line, file);) {
        if (strncmp(line, prefix, strlen(prefix)) != 0)
            continue;
        assert_true(batch.length < BATCH);
        store_bits(type, batch.inputs[0], batch.length, strtoull(line + strlen(prefix), &rest, 16));
        wanted[batch.length++] = real_of_bits(type, strtoull(rest + 1, NULL, 16));
    }
    fclose(file);
    assert_true(batch.length > 0);

    Build builds[MAX_TARGETS];
    int count = open_builds(builds, NULL, name, type, NULL);
    for (int build = 0; build < count; build++) {
        run_build(&builds[build], &batch, results);
        for (int i = 0; i < batch.length; i++) {
            double got = load_real(type, results, i);
            if (error_in(ulp_at(type, wanted[i]), type, got, wanted[i]) > 2.5)
                fail_msg("%s(%a) in %s on %s: got %a, want %a", name,
                         load_real(type, batch.inputs[0], i), type_name(type), builds[build].target,
                         got, wanted[i]);
        }
    }
    close_builds(builds, count);
}

static void every_row_is_within_the_bound(void **state) {
    (void)state;
    glob_t files;
    assert_int_equal(glob(VECTORS "/umath-validation-set-*.csv", 0, NULL, &files), 0);
    for (size_t i = 0; i < files.gl_pathc; i++) {
        const char *theirs = strrchr(files.gl_pathv[i], '-') + 1;
        bool inverse = strncmp(theirs, "arc", 3) == 0;
        const char *stem = inverse ? theirs + 3 : theirs;
        char name[32];
        snprintf(name, sizeof name, "%s%.*s", inverse ? "a" : "", (int)strcspn(stem, "."), stem);
        check_file(files.gl_pathv[i], name, EW_F32);
        check_file(files.gl_pathv[i], name, EW_F64);
    }
    globfree(&files);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(every_row_is_within_the_bound)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
