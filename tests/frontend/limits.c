// Generated sources, below and past each limit.
#include "frontend.h"

// `head`, then `count` times `piece`, as many times `closer`, and `tail`. In a piece, @ is its
// number from 1, and ` is one less. `error` is NULL for a source that must pass.
typedef struct {
    const char *head, *piece, *closer, *tail;
    int count;
    const char *error;
} Shape;

#define BODY "kernel k(x0: f32) -> f32 {\n"

static const Shape SHAPES[] = {
    {BODY "return x0", " + @ * x0", "", "}", 9000, NULL},
    {BODY "return x0", " + x0", "", "}", 11000, "nested more than 10000 deep"},
    {BODY "return ", "abs(", ")", "}", 11000, "nested more than 10000 deep"},
    {BODY "return ", "(", "", "", 1000000, "nested more than 10000 deep"},
    {BODY "return ", "-", "", "x0 }", 1000000, "nested more than 10000 deep"},
    {BODY "return 1", " + x0 * (1", ")", "}", 2000, NULL},
    {BODY, "let x@ = x` * 2\n", "", "return x0 }", 60000, NULL},
    {BODY "return x0", " + sin(@ * x0)", "", "}", 2000, NULL},
    {BODY "return x0", " + sin(@ * x0)", "", "}", 9000, "more than 2000000 terms"},
    {"", "# A line of 32 bytes, all told.\n", "", "\n", 65536, "limited to 2 MiB"},
    {"const ", "a", "", " = 1", 129, "limited to 128 characters"},
    {"const A = 0.", "3", "", "", 1199, "limited to 1200 characters"},
    {"kernel k(", "x@: f32,", "", ") -> f32 { return x1 }", 255, NULL},
    {"kernel k(", "x@: f32,", "", ") -> f32 { return x1 }", 256, "limited to 256 arguments"},
    {"kernel k<", "T@: any,", "", ">(x: T1) -> T2 { return T2(x) }", 16, NULL},
    {"kernel k<", "T@: any,", "", ">() -> f32 { return 1 }", 17, "limited to 16 type variables"},
    // Each of these doubles at every line, if nothing is shared.
    {"const C0 = sqrt(2)\n", "const C@ = C` + C`\n", "", BODY "return C100 }", 100, NULL},
    {BODY "let s0 = select(x0 < 0, 1, 2)\n", "let s@ = s` * s`\n", "", "return s100 }", 100, NULL},
    {"fn g0(x: f32) -> f32 { return x }\n", "fn g@(x: f32) -> f32 { return g`(g`(x)) }\n", "", "",
     100, "more than 2000000 terms"},
    // Chains through names.
    {"fn g0(x: f32) -> f32 { return x }\n", "fn g@(x: f32) -> f32 { return g`(x) }\n", "", "",
     20000, "nested more than 10000 deep"},
    {"", "fn g`(x: f32) -> f32 { return g@(x) }\n", "", "", 20000, "nested more than 10000 deep"},
    {"", "const C` = C@\n", "", "", 20000, "nested more than 10000 deep"},
    {"const C0 = 1\n", "const C@ = C` + 1\n", "", "", 3000, NULL},
    {"const C0 = sqrt(2)\n", "const C@ = C` + 1\n", "", "", 3000, NULL},
    {"", "kernel k@<T: float>(x: T) -> T { return abs(x) + @ }\n", "", "", 5000, NULL},
};

static char *generate(const Shape *shape) {
    char *text;
    size_t size;
    FILE *out = open_memstream(&text, &size);
    fputs(shape->head, out);
    for (int i = 1; i <= shape->count; i++)
        for (const char *c = shape->piece; *c; c++)
            if (*c == '@' || *c == '`')
                fprintf(out, "%d", i - (*c == '`'));
            else
                fputc(*c, out);
    for (int i = 0; i < shape->count; i++)
        fputs(shape->closer, out);
    fputs(shape->tail, out);
    fclose(out);
    return text;
}

static void large_sources_pass_or_name_their_limit(void **state) {
    (void)state;
    for (int i = 0; i < COUNT(SHAPES); i++) {
        char *text = generate(&SHAPES[i]);
        ew_error error = check_text(text);
        free(text);
        if (SHAPES[i].error)
            assert_contains(error.message, SHAPES[i].error);
        else
            assert_string_equal(error.message, "");
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(large_sources_pass_or_name_their_limit)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
