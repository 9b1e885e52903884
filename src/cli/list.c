// `ew list`: prints signatures with their doc comments.
#include "cli.h"

#include <stdio.h>
#include <string.h>

const Syntax LIST_SYNTAX = {
    .usage = "[NAME | FILE.ew | FILE.ew:NAME]...",
    .summary = "List the library's kernels, or those of a file.",
    .details = "Each signature is followed by its doc comment.\n\n"
               "  ew list\n"
               "  ew list gelu act.ew\n",
};

static void print_signature(const ew_signature *signature) {
    puts(signature->text);
    for (const char *line = signature->doc; *line;) {
        int length = (int)strcspn(line, "\n");
        printf("%s%.*s\n", length ? "    " : "", length, line);
        line += length + (line[length] == '\n');
    }
}

static void print_source(Source source) {
    const ew_signature *signature;
    for (int i = 0; (signature = nth_kernel(source, i)); i++)
        print_signature(signature);
    ew_module_free(source.module);
}

int list_command(const Arguments *arguments) {
    if (arguments->kernels.count == 0)
        print_source((Source){0});
    for (int i = 0; i < arguments->kernels.count; i++)
        print_source(open_source(arguments->kernels.items[i], NULL, 0));
    return 0;
}
