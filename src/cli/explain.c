// `ew explain`: prints one stage of a kernel's compilation.
#include "values.h"
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

const Syntax EXPLAIN_SYNTAX = {
    .usage = "KERNEL [NAME=VALUE...] [--emit loop|llvm|asm]",
    .summary = "Show the loop, LLVM IR or assembly of a kernel.",
    .details = "Values are optional. They give types, as they do in `ew run`.\n\n"
               "  ew explain softshrink --type f16\n"
               "  ew explain -e 'a * b + 1' --emit asm --target aarch64\n",
    .takes_values = true,
    .options = {{"-e", "EXPR", "explain an expression"},
                {"--type", "TYPES", "as in f16, or T=f32,U=i8; f32 by default"},
                {"--emit", "FORM", "loop (the default), llvm or asm"},
                {"--target", "TARGET", "native (the default), x86-64-v3, x86-64-v4 or aarch64"}},
};

static ew_form form_named(const char *name) {
    static const char *const NAMES[] = {
        [EW_FORM_LOOP] = "loop", [EW_FORM_LLVM] = "llvm", [EW_FORM_ASM] = "asm"};
    for (ew_form form = EW_FORM_LOOP; form <= EW_FORM_ASM; form++)
        if (strcmp(NAMES[form], name) == 0)
            return form;
    fail_usage("--emit takes loop, llvm or asm, not '%s'", name);
}

int explain_command(const Arguments *arguments) {
    ew_form form = form_named(find_word(arguments->options, "--emit", "loop"));
    Binding binding = bind_values(only_kernel(arguments), arguments->values,
                                  find_word(arguments->options, "--type", NULL), false);
    refuse_strangers(&binding);
    binding.options.target = find_word(arguments->options, "--target", NULL);
    ew_error error;
    ew_buffer text;
    Source source = binding.source;
    check(ew_explain(source.module, source.name, &binding.options, form, &text, &error), &error);
    fwrite(text.data, 1, text.size, stdout);
    free(text.data);
    ew_module_free(source.module);
    return 0;
}
