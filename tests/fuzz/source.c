// libFuzzer harness for .ew text, read both as a module and as an expression: a refusal has a
// printable message, and what passes the checker gets through lowering and LLVM.
#include <ew/ew.h>
#include <stdlib.h>
#include <string.h>

static bool passed(ew_status status, const ew_error *error) {
    if (status == EW_OK)
        return true;
    if (status != error->status || !error->message[0])
        abort();
    for (const char *c = error->message; *c; c++)
        if ((unsigned char)*c < ' ' && *c != '\n')
            abort();
    return false;
}

static void lower(const ew_module *module, const char *name, const ew_compile_options *options) {
    ew_error error;
    ew_buffer text;
    for (ew_form form = EW_FORM_LOOP; form <= EW_FORM_LLVM; form++) { // The second is verified.
        if (!passed(ew_explain(module, name, options, form, &text, &error), &error))
            return;
        free(text.data);
    }
    ew_buffer object, header;
    ew_build_item item = {module, name, options->types};
    passed(ew_build(&item, 1, "k_", options->target, &object, &header, &error), &error);
    if (!object.data && error.status == EW_ERROR_CPU) // LLVM refused it.
        abort();
    free(object.data), free(header.data);
}

static void try_module(const char *text, size_t size, const ew_compile_options *options) {
    ew_error error;
    ew_module *module;
    if (!passed(ew_parse("fuzz.ew", text, size, &module, &error), &error))
        return;
    passed(ew_module_check(module, &error), &error);
    if (ew_module_kernel(module, 0))
        lower(module, ew_module_kernel(module, 0)->name, options);
    ew_module_free(module);
}

static void try_expression(const char *text, size_t size, const ew_compile_options *options) {
    enum { TYPE_COUNT = EW_F64, OPERAND_COUNT = 6 };
    const ew_operand operands[OPERAND_COUNT] = {
        {"x", EW_BOOL + size % TYPE_COUNT, false},
        {"n", EW_BOOL + size / 2 % TYPE_COUNT, false},
        {"c", EW_BOOL, false},
        {"a", EW_F32, false},
        {"b", EW_F64, true},
        {"k", size % 3 ? EW_I64 : EW_U64, true},
    };
    ew_error error;
    ew_module *module;
    char *expression = strndup(text, size);
    if (passed(ew_parse_expression(expression, operands, OPERAND_COUNT, &module, &error), &error))
        lower(module, NULL, options);
    ew_module_free(module);
    free(expression);
}

// The size picks the options, so that any source file is a seed as it stands.
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static const char *const TARGETS[] = {"x86-64-v3", "x86-64-v4", "aarch64"};
    static const char *const TYPES[] = {NULL, "f16", "f64", "i8", "u64"};
    ew_compile_options options = {TYPES[size % 5], .promote = size % 4,
                                  .target = TARGETS[size % 3]};
    try_module((const char *)data, size, &options);
    try_expression((const char *)data, size, &options);
    return 0;
}
