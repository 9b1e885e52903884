// `ew run`: compiles a kernel and calls it on files and typed values.
#include "npy.h"
#include "number.h"
#include "output.h"
#include "values.h"
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

const Syntax RUN_SYNTAX = {
    .usage = "KERNEL [NAME=VALUE...] [-o FILE.npy]...",
    .summary = "Run a kernel on .npy files or typed values.",
    .details = "A VALUE is a .npy file (- for standard input), a number or a nested list. A file\n"
               "keeps its dtype. Other type variables come from --type, or else are f32. Without\n"
               "-o, the result is printed.\n\n"
               "  ew run softshrink x=in.npy threshold=0.3 -o out.npy\n"
               "  ew run tanh x=[-1,0,0.5,inf] --type f16\n"
               "  ew run -e 'a * sigmoid(b)' a=a.npy b=b.npy -o out.npy\n"
               "  ew run fill value=7 --type i32 --shape 2,3\n",
    .takes_values = true,
    .options = {{"-e", "EXPR", "run an expression, whose arguments are the names given values"},
                {"-o", "FILE", "write an output; once for each, in order; - is standard output",
                 .repeats = true},
                {"--type", "TYPES", "as in f16, or T=f32,U=i8"},
                {"--shape", "N,...", "the outputs' shape, which the inputs broadcast to"},
                {"--threads", "N", "use at most N threads"}},
};

// Takes 2,3 and also (2, 3), [2, 3] and 2x3.
static void parse_shape(const char *text, Tensor *result) {
    result->rank = 0;
    char *rest = text_of("%s", text);
    for (const char *length; (length = strsep(&rest, ",x()[] "));) {
        if (!*length)
            continue;
        if (result->rank == EW_MAX_RANK)
            fail_usage("--shape has more than %d dimensions", EW_MAX_RANK);
        int64_t *slot = &result->shape[result->rank++];
        if (parse_number(length, EW_I64, slot) != NUMBER_OK || *slot < 0)
            fail_usage("--shape takes lengths such as 2,3, and '%s' is not a length", length);
    }
}

static void refuse_gaps(const ew_signature *signature, Words values, Words paths) {
    for (int i = 0; i < signature->argument_count; i++) {
        const ew_argument *argument = &signature->arguments[i];
        if (argument->role != EW_OUTPUT && !argument->default_text &&
            !find_word(values, argument->name, NULL))
            fail_usage("%s needs %s=VALUE\n  help: it is %s", signature->name, argument->name,
                       signature->text);
    }
    int count = signature->output_count;
    if (paths.count > 0 && paths.count != count)
        fail_usage("%s has %d output%s, so give -o %s, not %d time%s", signature->name, count,
                   count == 1 ? "" : "s", count == 1 ? "once" : "once for each", paths.count,
                   paths.count == 1 ? "" : "s");
    for (int i = 0; i < paths.count; i++)
        if (strcmp(paths.items[i].text, "-") == 0 && isatty(STDOUT_FILENO))
            fail_usage("-o - would write a binary file to the terminal\n"
                       "  help: leave -o out to print the values");
}

static void note_idle_type(const Call *call, const Binding *binding, const char *types) {
    ew_dtype asked = types ? ew_dtype_named(types) : EW_NO_DTYPE;
    for (int i = 0; i < call->signature->argument_count; i++)
        if (!asked || call->signature->arguments[i].dtype == asked)
            return;
    for (int i = 0; i < call->signature->variable_count; i++)
        if (call->signature->variables[i].dtype == asked)
            return;
    const char *cause = "the kernel's types are fixed";
    for (int i = 0; i < binding->count; i++)
        if (binding->values[i].is_file)
            cause = "a file keeps its dtype";
    note("--type %s changes nothing here, as %s", types, cause);
}

// The kernel writes straight into the new file's pages.
static char *start_npy(const char *path, const Tensor *tensor, size_t size) {
    char header[NPY_HEADER_LIMIT];
    size_t header_size = format_npy_header(tensor, header);
    char *file = map_output(open_output(path), header_size + size);
    memcpy(file, header, header_size);
    return file + header_size;
}

static void print_outputs(const Call *call) {
    for (int i = call->input_count; i < call->signature->argument_count; i++) {
        bool several = call->signature->output_count > 1;
        print_tensor(&call->tensors[i],
                     several ? printf("%s = ", call->signature->arguments[i].name) : 0);
    }
}

int run_command(const Arguments *arguments) {
    const char *types = find_word(arguments->options, "--type", NULL);
    const char *shape = find_word(arguments->options, "--shape", NULL);
    Words paths = all_words(arguments->options, "-o");
    ew_call_options options = {.threads = count_option(arguments, "--threads", 1, INT_MAX, 0)};

    Binding binding = bind_values(only_kernel(arguments), arguments->values, types, true);
    refuse_strangers(&binding);
    refuse_gaps(binding.signature, arguments->values, paths);
    Call call = prepare_call(&binding);
    note_idle_type(&call, &binding, types);
    if (shape)
        parse_shape(shape, &call.result);

    for (int i = 0; i < call.signature->output_count; i++) {
        Tensor *output = &call.tensors[call.input_count + i];
        size_t size = shape_like_result(&call, call.input_count + i);
        output->data = paths.count ? start_npy(paths.items[i].text, output, size) : hold(size, 1);
    }
    for (int i = 0; i < binding.count; i++)
        if (binding.values[i].is_file)
            protect_input(binding.values[i].word.text);

    ew_error error;
    check(ew_call(call.kernel, views_of(&call), call.signature->argument_count, &options, &error),
          &error);
    if (paths.count)
        commit_outputs();
    else
        print_outputs(&call);
    ew_kernel_free(call.kernel);
    return 0;
}
