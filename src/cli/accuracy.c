// ew accuracy: compares a compiled kernel with its formula in real numbers.
#include "accuracy/measure.h"
#include "cli.h"
#include "number.h"
#include "output.h"
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

const Syntax ACCURACY_SYNTAX = {
    .usage = "KERNEL [NAME=LOW:HIGH | NAME=VALUE]... [OPTION]...",
    .summary = "Measure a kernel's error in ULP",
    .details = "Compares the compiled kernel with its formula in real numbers, where each library\n"
               "function is the true function and a cast to a float type does not round.\n"
               "An input with no range takes any value of its type, and a param its default.\n"
               "\n"
               "  ew accuracy tanh --type f16\n"
               "  ew accuracy -e 'log(1 + exp(x))' x=-30:30 --plot error.svg\n",
    .takes_values = true,
    .options =
        {
            {"-e", "EXPR", "an expression in place of KERNEL"},
            {"--type", "TYPE", "f32 (the default), or T=f32,U=i8"},
            {"--samples", "N", "how many inputs to try (100000); all, if there are no more"},
            {"--plot", "FILE", "draw error against the first argument that varies, as SVG"},
        },
};

// An empty end of a range is the end of the type.
static long double parse_end(const ew_argument *argument, const char *text, long double if_empty) {
    ew_dtype dtype = value_dtype(argument);
    uint64_t element = 0;
    if (!*text)
        return if_empty;
    if (parse_number(text, dtype, &element) != NUMBER_OK)
        fail_usage("%s takes a number or LOW:HIGH of type %s, which '%s' is not", argument->name,
                   ew_dtype_name(dtype), text);
    return load_number(dtype, &element);
}

static Range parse_range(const ew_argument *argument, const char *text) {
    Range whole = whole_range(value_dtype(argument));
    if (!text && argument->role == EW_PARAM && !argument->default_value)
        fail_usage("param %s has no default: give %s=VALUE or %s=LOW:HIGH", argument->name,
                   argument->name, argument->name);
    if (!text && argument->role == EW_PARAM) {
        long double value = load_number(value_dtype(argument), argument->default_value);
        return (Range){value, value, false};
    }
    if (!text)
        return whole;
    if (!*text)
        fail_usage("%s= needs a number or LOW:HIGH", argument->name);
    const char *colon = strchr(text, ':');
    char *low = text_of("%.*s", (int)strcspn(text, ":"), text);
    Range range = {parse_end(argument, low, whole.low),
                   parse_end(argument, colon ? colon + 1 : low, whole.high), false};
    if (colon && !(range.low <= range.high))
        fail_usage("the range %s=%s is empty: write LOW:HIGH, the lesser first", argument->name,
                   text);
    if (colon && range.low == 0 && range.high == 0)
        range = (Range){-0.0, 0, false};
    return range;
}

static Range *parse_ranges(const ew_signature *signature, Words values) {
    int count = signature->argument_count - signature->output_count;
    for (int given = 0; given < values.count; given++) {
        int i = 0;
        while (i < count && strcmp(signature->arguments[i].name, values.items[given].name) != 0)
            i++;
        if (i == count)
            fail_usage("%s is not an argument of %s", values.items[given].name, signature->text);
    }
    Range *ranges = hold(count, sizeof *ranges);
    for (int i = 0; i < count; i++) {
        const ew_argument *argument = &signature->arguments[i];
        ranges[i] = parse_range(argument, find_word(values, argument->name, NULL));
    }
    return ranges;
}

static void show_progress(double fraction) {
    static int shown = -1;
    int percent = 100 * fraction;
    if (percent != shown)
        fprintf(stderr, percent < 100 ? "\rmeasuring: %d%%" : "\r\033[K", percent);
    shown = percent;
}

static char *text_of_number(ew_dtype dtype, long double value) {
    char text[NUMBER_TEXT_SIZE];
    uint64_t element = 0;
    store_number(value, dtype, &element);
    return text_of("%s", format_number(dtype, &element, text));
}

static void print_example(const ew_signature *signature, int output, const Example *example) {
    const ew_argument *arguments = signature->arguments;
    for (int i = 0; arguments[i].role != EW_OUTPUT; i++)
        printf("%s%s=%s", i ? " " : " at ", arguments[i].name,
               text_of_number(value_dtype(&arguments[i]), example->values[i]));
    ew_dtype dtype = arguments[output].dtype;
    int digits = dtype == EW_F16 || dtype == EW_BF16 ? 6 : dtype == EW_F32 ? 10 : 20;
    long double want = example->values[output];
    printf(": got %s, true %.*Lg\n", text_of_number(dtype, example->got), digits,
           isnan(want) ? NAN : want);
}

static void print_report(const Measurement *m, const ew_signature *signature) {
    printf("inputs: %" PRId64 " (%s)\n", m->tried, m->exhaustive ? "every one" : "sampled");
    if (m->refused)
        printf("refused by the kernel: %" PRId64 ", as in %.*s\n", m->refused,
               (int)strcspn(m->refusal.message, "\n"), m->refusal.message);
    if (m->unsettled)
        printf("left out, with no true value found: %" PRId64 "\n", m->unsettled);
    for (int i = 0; i < signature->output_count; i++) {
        int index = signature->argument_count - signature->output_count + i;
        const OutputErrors *output = &m->outputs[i];
        printf("%s (%s)\n", signature->arguments[index].name,
               ew_dtype_name(signature->arguments[index].dtype));
        if (output->all.count) {
            printf("  worst: %.3g ULP", output->all.worst);
            print_example(signature, index, &output->worst);
            printf("  mean: %.3g ULP\n", output->all.sum / output->all.count);
        }
        printf("  NaN or infinity mismatches: %" PRId64 "%s", output->all.mismatches,
               output->all.mismatches ? ", as" : "\n");
        if (output->all.mismatches)
            print_example(signature, index, &output->mismatch);
    }
}

static void save_plot(Output *file, const Measurement *m, const char *title) {
    if (m->axis < 0)
        fail_usage("--plot needs an argument that varies: give one a range, as in x=-1:1");
    ew_buffer svg;
    FILE *stream = open_memstream(&svg.data, &svg.size);
    if (stream)
        write_plot(stream, m, title);
    if (!stream || fclose(stream) != 0)
        fail_fault("out of memory");
    write_output(file, svg.data, svg.size);
    free(svg.data);
    commit_outputs();
}

int accuracy_command(const Arguments *arguments) {
    Word word = only_kernel(arguments);
    Source source = open_source(word, NULL, 0);
    ew_compile_options options = {.types = find_word(arguments->options, "--type", NULL)};
    ew_kernel *kernel = NULL;
    ew_error error;
    check(ew_compile(source.module, source.name, &options, &kernel, &error), &error);
    const ew_signature *signature = ew_kernel_signature(kernel);

    Measurement m = {
        .module = source.module,
        .name = source.name,
        .options = &options,
        .kernel = kernel,
        .ranges = parse_ranges(signature, arguments->values),
        .samples = count_option(arguments, "--samples", 1, INT64_MAX, 100000),
        .progress = isatty(STDERR_FILENO) ? show_progress : NULL,
        .outputs = hold(signature->output_count, sizeof *m.outputs),
    };
    for (int i = 0; i < signature->output_count; i++) {
        m.outputs[i].worst.values = hold(signature->argument_count, sizeof(long double));
        m.outputs[i].mismatch.values = hold(signature->argument_count, sizeof(long double));
    }
    const char *plot_path = find_word(arguments->options, "--plot", NULL);
    Output *plot = plot_path ? open_output(plot_path) : NULL;

    ew_status status = measure(&m, &error);
    if (m.progress)
        m.progress(1);
    check(status, &error);
    if (m.refused == m.tried)
        fail_fault("the kernel refused every input, as in\n%s", m.refusal.message);
    if (!plot || strcmp(plot_path, "-") != 0)
        print_report(&m, signature);
    if (plot)
        save_plot(plot, &m, word.text);
    ew_kernel_free(kernel);
    ew_module_free(source.module);
    return 0;
}
