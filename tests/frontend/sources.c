// Checks each paragraph of sources/*.ew as a module of its own. A line that ends in `# error: TEXT`
// must fail there, and a `# help: TEXT` must be its help. Any other paragraph must pass.
#include "frontend.h"

#include <glob.h>

// Whether the message has the rest of the line that starts at `text`.
static bool has_line(const char *message, const char *text) {
    return memmem(message, strlen(message), text, strcspn(text, "\n"));
}

static bool behaves(const char *paragraph, const ew_error *error) {
    const char *expected = strstr(paragraph, "# error: "), *help = strstr(paragraph, "# help: ");
    if (!expected)
        return error->status == EW_OK;
    int line = 1;
    for (const char *c = paragraph; c < expected; c++)
        line += *c == '\n';
    // The excerpt quotes the expectation, so it must not count.
    char *headline = strndup(error->message, strcspn(error->message, "\n"));
    const char *last_line = strrchr(error->message, '\n');
    bool matches = error->line == line && has_line(headline, expected + 2) &&
                   (!help || (last_line && has_line(last_line, help + 2)));
    free(headline);
    return matches;
}

static int count_failures(const char *path) {
    char *text = NULL;
    size_t size = 0;
    FILE *file = fopen(path, "r");
    assert_true(getdelim(&text, &size, 0, file) > 0);
    fclose(file);
    int failures = 0;
    for (char *paragraph = text, *end; paragraph; paragraph = end ? end + 2 : NULL) {
        end = strstr(paragraph, "\n\n");
        if (end)
            *end = 0;
        ew_error error = check_text(paragraph);
        if (!behaves(paragraph, &error)) {
            print_error("%s\n  gave: %s\n\n", paragraph, error.message);
            failures++;
        }
    }
    free(text);
    return failures;
}

static void each_paragraph_gives_its_error_or_none(void **state) {
    (void)state;
    glob_t files;
    assert_int_equal(glob(SOURCES "/*.ew", 0, NULL, &files), 0);
    int failures = 0;
    for (size_t i = 0; i < files.gl_pathc; i++)
        failures += count_failures(files.gl_pathv[i]);
    globfree(&files);
    assert_int_equal(failures, 0);
}

static void the_library_holds_at_every_type(void **state) {
    (void)state;
    ew_error error = {0};
    ew_module_check(NULL, &error);
    assert_string_equal(error.message, "");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_paragraph_gives_its_error_or_none),
        cmocka_unit_test(the_library_holds_at_every_type),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
