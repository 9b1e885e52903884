// The types, constants and conversions that the checker puts in the tree, and in the signature.
#include "parser/checker.h"

#include "frontend.h"

static void print_term(FILE *out, const Term *term) {
    static const char *const CONVERSIONS[TERM_REPEAT + 1] = {[TERM_CAST] = "cast",
                                                             [TERM_CARRY] = "carry",
                                                             [TERM_BITCAST] = "bitcast",
                                                             [TERM_SELECT] = "select"};
    static const char *const OVERFLOWS[] = {"", "checked ", "saturating "};
    if (term->kind == TERM_LOCAL)
        fprintf(out, "$%d", term->slot);
    else if (term->kind == TERM_CONSTANT && is_float(term->type))
        fprintf(out, "%.17g:%s", term->value.real, type_name(term->type));
    else if (term->kind == TERM_CONSTANT)
        fprintf(out, is_signed(term->type) ? "%lld:%s" : "%llu:%s", (long long)term->value.bits,
                type_name(term->type));
    else {
        const char *name = term->callee            ? term->callee->name
                           : term->kind == TERM_OP ? OP_INFO[term->op].spelling
                                                   : CONVERSIONS[term->kind];
        fprintf(out, "(%s%s:%s", OVERFLOWS[term->overflow], name, type_name(term->type));
        for (int i = 0; i < term->operand_count; i++) {
            fputc(' ', out);
            print_term(out, term->operands[i]);
        }
        fputc(')', out);
    }
}

typedef struct {
    Request request;
    char tree[1024], dtypes[256];
} Outcome;

static void describe(Context *context, void *closure) {
    Outcome *outcome = closure;
    const Entry *entry = check_entry(context, &outcome->request);
    FILE *out = fmemopen(outcome->tree, sizeof outcome->tree, "w");
    for (const Step *step = entry->function->steps; step; step = step->next) {
        fprintf(out, "$%d=", step->slot);
        print_term(out, step->value);
        fputs("; ", out);
    }
    print_term(out, entry->function->results[0]);
    fclose(out);
    out = fmemopen(outcome->dtypes, sizeof outcome->dtypes, "w");
    for (int i = 0; i < entry->signature.argument_count; i++) {
        const ew_argument *argument = &entry->signature.arguments[i];
        fprintf(out, "%s%s%s", i ? " " : "", argument->role == EW_PARAM ? "param " : "",
                type_name(argument->dtype));
    }
    fclose(out);
}

// `operands` is like "a=f32 b=weak f64". Expected text that starts with ! is part of an error.
typedef struct {
    const char *code, *operands, *expected, *types;
} Row;

typedef enum { EXPRESSION, KERNEL } Subject;

static bool row_holds(const Row *row, Subject subject, bool promote) {
    char names[4][16], type[16];
    ew_operand operands[4];
    int count = 0, used = 0;
    for (const char *at = row->operands; sscanf(at, " %15[^=]=%n", names[count], &used) == 1;
         count++) {
        bool weak = strncmp(at + used, "weak ", 5) == 0;
        at += used + (weak ? 5 : 0);
        assert_int_equal(sscanf(at, "%15s%n", type, &used), 1);
        at += used;
        operands[count] = (ew_operand){names[count], ew_dtype_named(type), weak};
    }
    ew_module *module = NULL;
    ew_error error = {0};
    if (subject == EXPRESSION)
        assert_int_equal(ew_parse_expression(row->code, operands, count, &module, &error), EW_OK);
    Outcome outcome = {.request = {module, subject == KERNEL ? row->code : NULL, row->types,
                                   operands, count, .promote = promote}};
    run_guarded(describe, &outcome, NULL, &error);
    ew_module_free(module);
    const char *actual = error.status        ? error.message
                         : subject == KERNEL ? outcome.dtypes
                                             : outcome.tree;
    bool holds = row->expected[0] == '!' ? strstr(error.message, row->expected + 1) != NULL
                                         : strcmp(actual, row->expected) == 0;
    if (!holds)
        print_error("%s with %s\n  expected %s\n  found    %s\n", row->code, row->operands,
                    row->expected, actual);
    return holds;
}

static void check_rows(const Row *rows, int count, Subject subject, bool promote) {
    int failures = 0;
    for (int i = 0; i < count; i++)
        failures += !row_holds(&rows[i], subject, promote);
    assert_int_equal(failures, 0);
}

#define ROW(...)                                                                                   \
    { .code = __VA_ARGS__ }
#define ROWS(name, subject, promote, ...)                                                          \
    static void name(void **state) {                                                               \
        (void)state;                                                                               \
        static const Row rows[] = {__VA_ARGS__};                                                   \
        check_rows(rows, COUNT(rows), subject, promote);                                           \
    }

// clang-format off
ROWS(operators_bind_as_in_python, EXPRESSION, false,
    ROW("1 + 2 * 3 - 4", "", "3:i64"),
    ROW("-2 ** 2", "", "-4:i64"),
    ROW("2 ** 3 ** 2", "", "512:i64"),
    ROW("2 ** -1", "", "0.5:f64"),
    ROW("1 | 6 ^ 3 & 5 << 1 - 1", "", "7:i64"),
    ROW("not a == 1 or b and b", "a=u8 b=bool",
        "(or:bool (not:bool (==:bool $0 1:u8)) (and:bool $1 $1))"))

ROWS(constants_fold_as_in_python, EXPRESSION, false,
    ROW("-7 // 2", "", "-4:i64"),
    ROW("7 % -2", "", "-1:i64"),
    ROW("-7.5 // 2", "", "-4:f64"),
    ROW("-7.5 % 2", "", "0.5:f64"),
    ROW("1 // 0.1", "", "9:f64"),
    ROW("7 / 2", "", "3.5:f64"),
    ROW("2 ** 64 - 1", "", "18446744073709551615:u64"),
    ROW("(1 << 100) >> 98", "", "4:i64"),
    ROW("-8 >> -1", "", "-1:i64"),
    ROW("10 ** 40", "", "1e+40:f64"),
    ROW("9007199254740993 > 9007199254740992", "", "1:bool"),
    ROW("nan != nan", "", "1:bool"),
    ROW("nan >= nan", "", "0:bool"),
    ROW("-0.0", "", "-0:f64"),
    ROW("0x1.8p3 + .5 + 1.", "", "13.5:f64"),
    ROW("u8(~1)", "", "254:u8"),
    ROW("u32(~0 >> 1)", "", "2147483647:u32"),
    ROW("u8(~0 << 4)", "", "240:u8"),
    ROW("i8(~1)", "", "-2:i8"))

// Each literal is just past a tie of the narrow type, and is that tie in f64.
ROWS(a_literal_rounds_once, EXPRESSION, false,
    ROW("f32(1.00000005960464477539062500001)", "", "1.0000001192092896:f32"),
    ROW("f32(-1.00000005960464477539062500001)", "", "-1.0000001192092896:f32"),
    ROW("f32(1.00000005960464477539062500001 + 0)", "", "1:f32"),
    ROW("f32(0x1000001000000001)", "", "1.1529216420458004e+18:f32"),
    ROW("f16(1.00048828125000000000001)", "", "1.0009765625:f16"),
    ROW("f16(1.00048828125)", "", "1:f16"),
    ROW("bf16(0x1010000000000001)", "", "1.161928703861588e+18:bf16"),
    ROW("f16(65519)", "", "65504:f16"),
    ROW("f16(65520)", "", "inf:f16"),
    ROW("checked(f16(65520))", "", "(checked cast:f16 65520:f64)"),
    ROW("checked(f16(1.00048828125000000000001))", "", "1.0009765625:f16"),
    ROW("f16(0x1.8p-24)", "", "1.1920928955078125e-07:f16"),
    ROW("x + 0.1", "x=f16", "(+:f16 $0 0.10000000149011612:f16)"),
    ROW("x + f16(0.1)", "x=f16", "(+:f16 $0 0.0999755859375:f16)"))

ROWS(context_gives_the_type, EXPRESSION, false,
    ROW("x * select(c, 1, -1)", "x=f32 c=bool", "(*:f32 $0 (select:f32 $1 1:f32 -1:f32))"),
    ROW("select(c, 1, 0.5)", "c=bool", "(select:f64 $0 1:f64 0.5:f64)"),
    ROW("x + abs(-2)", "x=i8", "(+:i8 $0 (abs:i8 -2:i8))"),
    ROW("sqrt(2)", "", "(sqrt:f64 2:f64)"),
    ROW("sqrt(2)", "", "(sqrt:f32 2:f32)", "f32"),
    ROW("i32(2.7)", "", "(cast:i32 2.7000000000000002:f64)"),
    ROW("bitcast<u32>(1.0)", "", "(bitcast:u32 1:f32)"),
    ROW("let k = 3; f32(n * k) * k", "n=u8", "(*:f32 (cast:f32 (*:u8 $0 3:u8)) 3:f32)"),
    ROW("let k = select(c, 1, 2); let y = -x; y * k * k", "c=bool x=f32",
        "$3=(select:f32 $0 1:f32 2:f32); $2=(-:f32 $1); (*:f32 (*:f32 $2 $3) $3)"),
    ROW("f16(x)", "x=f16", "(cast:f16 $0)"),
    ROW("x ** 2", "x=f32", "(**:f32 $0 2:f32)"),
    ROW("x ** 3", "x=f32", "(pow:f32 $0 3:f32)"),
    ROW("checked(i8(a + saturating(a * a))) - 1", "a=u8",
        "(-:i8 (checked cast:i8 (checked +:u8 $0 (saturating *:u8 $0 $0))) 1:i8)"))

ROWS(a_weak_operand_is_typed_as_a_literal_is, EXPRESSION, false,
    ROW("x * w", "x=f16 w=weak f64", "(*:f16 $0 (carry:f16 $1))"),
    ROW("x + w", "x=u8 w=weak i64", "(+:u8 $0 (checked cast:u8 $1))"),
    ROW("x * (1 - w)", "x=f32 w=weak f64", "(*:f32 $0 (carry:f32 (-:f64 1:f64 $1)))"),
    ROW("w / 2", "w=weak i64", "(/:f64 (carry:f64 $0) 2:f64)"),
    ROW("w * w", "w=weak i64", "(checked *:i64 $0 $0)"),
    ROW("x * w", "x=i32 w=weak f64", "!w is a float, where i32 is needed"))

// The types are those of NumPy 2.
ROWS(expressions_promote, EXPRESSION, true,
    ROW("a + b", "a=i8 b=u8", "(+:i16 (cast:i16 $0) (cast:i16 $1))"),
    ROW("a + b", "a=i16 b=f16", "(+:f32 (cast:f32 $0) (cast:f32 $1))"),
    ROW("a + b", "a=i32 b=f32", "(+:f64 (cast:f64 $0) (cast:f64 $1))"),
    ROW("a + b", "a=i64 b=u64", "(+:f64 (cast:f64 $0) (cast:f64 $1))"),
    ROW("a + b", "a=f16 b=bf16", "(+:f32 (cast:f32 $0) (cast:f32 $1))"),
    ROW("a + b", "a=bool b=bool", "(|:bool $0 $1)"),
    ROW("a - b", "a=bool b=bool", "!'-' is for number, not bool"),
    ROW("a + 1", "a=bool", "(+:i64 (cast:i64 $0) 1:i64)"),
    ROW("a / a", "a=i8", "(/:f64 (cast:f64 $0) (cast:f64 $0))"),
    ROW("a * 0.5", "a=u8", "(*:f64 (cast:f64 $0) 0.5:f64)"),
    ROW("a * w", "a=u8 w=weak f64", "(*:f64 (cast:f64 $0) $1)"),
    ROW("sqrt(a)", "a=u8", "(sqrt:f16 (cast:f16 $0))"),
    ROW("sqrt(a)", "a=i16", "(sqrt:f32 (cast:f32 $0))"),
    ROW("where(a, b, 0)", "a=f32 b=i8", "(select:i8 (cast:bool $0) $1 0:i8)"),
    ROW("a < 300", "a=u8",
        "(select:bool (&:bool (>=:bool 300:i64 0:i64) (<=:bool 300:i64 255:i64)) "
        "(<:bool $0 (cast:u8 300:i64)) (<:bool 0:i64 300:i64))"))

ROWS(operands_and_types_settle_a_kernel, KERNEL, false,
    ROW("sub", "", "f32 f32 f32"),
    ROW("sub", "a=i8", "i8 i8 i8", "f64"),
    ROW("sub", "a=u8 b=weak i64", "u8 param i64 u8"),
    ROW("cast", "x=f16", "f16 i8", "i8"),
    ROW("cast", "", "f64 u8", "U=u8, T=f64"),
    ROW("cast", "x=f16 out=bool", "f16 bool"),
    ROW("fill", "value=weak i64", "param f32 f32"),
    ROW("sub", "a=i8 b=f32", "!'a' is i8 and 'b' is f32"),
    ROW("sub", "a=i8 b=weak f64", "!'b' is a float, but 'sub' needs i8"),
    ROW("sub", "a=i8", "!'a' is i8, but 'sub' needs f32", "T=f32"),
    ROW("sqrt", "x=u8", "!'sqrt' is for float, not u8"),
    ROW("sqrt", "y=f32", "!'sqrt' has no argument 'y'"),
    ROW("sqrt", "", "!write f32", "float32"),
    ROW("sqrt", "", "!has no type variable 'U'", "U=f32"),
    ROW("sqtr", "", "!did you mean 'sqrt'?"),
    ROW("xor_sign", "", "!unknown kernel"))

ROWS(kernels_promote, KERNEL, true,
    ROW("sub", "a=i8 b=u8", "i8 u8 i16"),
    ROW("sub", "a=i8 b=weak f64", "i8 param f64 f64"),
    ROW("sub", "a=f16 b=weak f64", "f16 param f64 f16"),
    ROW("sub", "a=weak i64 b=weak i64", "param i64 param i64 i64"),
    ROW("sqrt", "x=i32", "i32 f64"),
    ROW("sqrt", "x=f64 out=f32", "f64 f32"),
    ROW("sqrt", "x=f64 out=i32", "!the result 'out' is f64, which cannot be stored as i32"),
    ROW("fill", "value=weak i64", "param i64 i64"))
// clang-format on

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(operators_bind_as_in_python),
        cmocka_unit_test(constants_fold_as_in_python),
        cmocka_unit_test(a_literal_rounds_once),
        cmocka_unit_test(context_gives_the_type),
        cmocka_unit_test(a_weak_operand_is_typed_as_a_literal_is),
        cmocka_unit_test(expressions_promote),
        cmocka_unit_test(operands_and_types_settle_a_kernel),
        cmocka_unit_test(kernels_promote),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
