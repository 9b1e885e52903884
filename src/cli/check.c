// `ew check`: reports the first fault in each file.
#include "cli.h"

const Syntax CHECK_SYNTAX = {
    .usage = "FILE.ew...",
    .summary = "Check source files, and say nothing when all is well.",
    .details = "Each generic kernel and function is tried at every type that it allows.\n\n"
               "  ew check act.ew\n",
};

int check_command(const Arguments *arguments) {
    if (arguments->kernels.count == 0)
        fail_usage("no file is named\n  help: ew check FILE.ew");
    int status = 0;
    for (int i = 0; i < arguments->kernels.count; i++) {
        ew_error error;
        ew_module *module = NULL;
        if (parse_source_file(arguments->kernels.items[i].text, &module, &error) != EW_OK ||
            ew_module_check(module, &error) != EW_OK)
            status = print_error(&error);
        ew_module_free(module);
    }
    return status;
}
