// The C API's modules: parsing, listing and checking.
#include "parser/module.h"
#include "parser/checker.h"

#include <ew/ew.h>

typedef struct {
    const char *name, *text;
    size_t length;
    const ew_operand *operands;
    int count;
    Module *module;
} Parse;

static void parse_source(Context *context, void *closure) {
    Parse *parse = closure;
    parse->module = parse_module(context, parse->name, parse->text, parse->length);
}

static void parse_expression(Context *context, void *closure) {
    Parse *parse = closure;
    Argument *arguments = parse->operands ? NEW(context, Argument, parse->count) : NULL;
    int count = arguments ? parse->count : 0;
    for (int i = 0; i < count; i++) {
        const ew_operand *operand = &parse->operands[i];
        check_operand(context, operand);
        arguments[i] = (Argument){operand->name, operand->weak ? EW_PARAM : EW_INPUT,
                                  .type.fixed = operand->dtype, .weak = operand->weak};
    }
    parse->module = parse_expression_module(context, parse->text, arguments, count);
}

static ew_status run_parse(Work *work, Parse parse, ew_module **module, ew_error *error) {
    if (!module)
        return report(error, EW_ERROR_USAGE, "the place for the module is NULL");
    *module = NULL;
    if (!parse.text)
        return report(error, EW_ERROR_USAGE, "the source is NULL");
    if (parse.count < 0)
        return report(error, EW_ERROR_USAGE, "the count of operands is negative");
    Arena arena;
    ew_status status = run_guarded(work, &parse, &arena, error);
    if (status == EW_OK) {
        parse.module->arena = arena;
        *module = parse.module;
    }
    return status;
}

ew_status ew_parse(const char *name, const char *source, size_t length, ew_module **module,
                   ew_error *error) {
    Parse parse = {name ? name : "<source>", length ? source : "", .length = length};
    return run_parse(parse_source, parse, module, error);
}

ew_status ew_parse_expression(const char *expression, const ew_operand *operands, int count,
                              ew_module **module, ew_error *error) {
    Parse parse = {.text = expression, .operands = operands, .count = count};
    return run_parse(parse_expression, parse, module, error);
}

void ew_module_free(ew_module *module) {
    if (module)
        arena_free(&module->arena);
}

static void check(Context *context, void *module) {
    check_module(context, module);
}

ew_status ew_module_check(const ew_module *module, ew_error *error) {
    return run_guarded(check, (void *)module, NULL, error);
}

const ew_signature *ew_module_kernel(const ew_module *module, int index) {
    module = module ? module : try_library(NULL);
    if (!module || index < 0 || index >= module->kernel_count)
        return NULL;
    return &module->kernels[index]->signature;
}

typedef struct {
    const Module *module;
    const char *name;
    const ew_signature **signature;
} Search;

static void find(Context *context, void *closure) {
    const Search *search = closure;
    *search->signature = &find_kernel(context, search->module, search->name)->signature;
}

ew_status ew_module_find(const ew_module *module, const char *name, const ew_signature **signature,
                         ew_error *error) {
    if (!signature)
        return report(error, EW_ERROR_USAGE, "the place for the signature is NULL");
    *signature = NULL;
    return run_here(find, &(Search){module, name, signature}, NULL, error);
}
