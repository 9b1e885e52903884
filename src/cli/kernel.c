// Resolves a KERNEL word to a module and a name.
#include "cli.h"

#include "dtype.h"
#include "input.h"
#include <errno.h>
#include <stdio.h>
#include <string.h>

// Well past the parser's own limit, whose message then names it.
enum { ENDLESS_SOURCE = 256 << 20 };

static bool is_no_source(Input start) {
    return start.size >= ENDLESS_SOURCE || memchr(start.data, 0, start.size);
}

ew_status parse_source_file(const char *path, ew_module **module, ew_error *error) {
    Input input;
    if (read_input(path, is_no_source, &input))
        return ew_parse(strcmp(path, "-") ? path : "<stdin>", input.data, input.size, module,
                        error);
    *error = (ew_error){.status = EW_ERROR_SOURCE, .index = -1};
    snprintf(error->message, sizeof error->message, "cannot read %s: %s", path, strerror(errno));
    return error->status;
}

Word only_kernel(const Arguments *arguments) {
    Words kernels = arguments->kernels;
    if (kernels.count == 0)
        fail_usage("no kernel is named\n"
                   "  help: give a name from `ew list`, FILE.ew, FILE.ew:NAME or -e EXPR");
    if (kernels.count > 1)
        fail_usage("'%s' is one word too many, as the kernel is '%s'\n"
                   "  help: write a value as NAME=VALUE, and quote what has spaces in it",
                   kernels.items[1].text, kernels.items[0].text);
    return kernels.items[0];
}

Source open_source(Word kernel, const ew_operand *operands, int count) {
    ew_error error;
    Source source = {0};
    const char *path = kernel.text;
    if (kernel.name) {
        check(ew_parse_expression(kernel.text, operands, count, &source.module, &error), &error);
        source.name = "expr";
        return source;
    }
    if (!strpbrk(path, "./:") && strcmp(path, "-") != 0) {
        if (strpbrk(path, "(+* "))
            fail_usage("'%s' is not a kernel's name\n  help: an expression follows -e", path);
        return (Source){NULL, path};
    }
    const char *colon = strrchr(path, ':');
    if (colon && !strpbrk(colon, "./")) {
        source.name = colon + 1;
        path = text_of("%.*s", (int)(colon - path), path);
    }
    check(parse_source_file(path, &source.module, &error), &error);
    return source;
}

const ew_signature *signature_of(Source source) {
    ew_error error;
    const ew_signature *signature;
    check(ew_module_find(source.module, source.name, &signature, &error), &error);
    return signature;
}

const ew_signature *nth_kernel(Source source, int index) {
    if (!source.name)
        return ew_module_kernel(source.module, index);
    return index == 0 ? signature_of(source) : NULL;
}

ew_dtype dtype_option(const char *name) {
    ew_dtype dtype = ew_dtype_named(name);
    if (dtype)
        return dtype;
    const char *known = "";
    for (int each = EW_BOOL; each < DTYPE_END; each++)
        known = text_of("%s %s", known, ew_dtype_name(each));
    fail_usage("there is no type '%s'\n  help: the types are%s", name, known);
}

Words type_choices(const Arguments *arguments) {
    Words types = all_words(arguments->options, "--type");
    size_t most = 1;
    for (int i = 0; i < types.count; i++)
        most += strlen(types.items[i].text) + 1;
    Words choices = {hold(most, sizeof(Word)), 0};
    for (int i = 0; i < types.count; i++) {
        char *rest = text_of("%s", types.items[i].text);
        const char *separator = strchr(rest, '=') ? "" : ",";
        while (rest)
            choices.items[choices.count++].text = strsep(&rest, separator);
    }
    if (choices.count == 0)
        choices.items[choices.count++].text = "f32";
    return choices;
}
