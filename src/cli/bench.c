// `ew bench`: times kernels side by side.
#include "dtype.h"
#include "number.h"
#include "values.h"
#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

const Syntax BENCH_SYNTAX = {
    .usage = "KERNEL... [NAME=VALUE...]",
    .summary = "Time kernels side by side.",
    .details =
        "FILE.ew stands for every kernel in it. The kernels take turns, and each one's best\n"
        "time is shown. An input without a value is random: floats from -4 to 4, and integers\n"
        "from 8 to 15 in the first input and 1 to 7 in the others. A param without a value or\n"
        "a default is 1.\n\n"
        "  ew bench tanh sigmoid --type f32,bf16\n"
        "  ew bench softshrink -e 'x - clamp(x, -0.5, 0.5)'\n"
        "  ew bench log --range 1e-3,1e3 --size 1e7 --threads 2\n",
    .takes_values = true,
    .options = {{"-e", "EXPR", "time an expression", .repeats = true},
                {"--type", "TYPES", "as in f32,bf16 or T=f32,U=i8; may be repeated",
                 .repeats = true},
                {"--size", "N", "elements, where no value gives a shape; 65536 by default"},
                {"--range", "LOW,HIGH", "of the random inputs"},
                {"--threads", "N", "use at most N threads; 1 by default"}},
};

enum { LEAST_ROUNDS = 5, PERIOD = 1 << 16, PAGE = 4096 };
static const double TURN_SECONDS = 2e-4, SECONDS_PER_ROW = 0.15;

typedef struct Row {
    const char *label;
    Call call;
    const ew_view *views;
    double elements, bytes; // of one call
    int64_t repeats;        // calls in one turn
    double best;            // seconds for one call
    struct Row *next;
} Row;

typedef struct {
    Words values;
    bool *value_used;
    int64_t size;
    const char *range;
    ew_call_options options;
    Row *rows, **end;
    int row_count;
} Bench;

static void input_range(const Bench *bench, ew_dtype dtype, int index, double range[2]) {
    range[0] = is_float(dtype) ? -4 : dtype == EW_BOOL ? 0 : index == 0 ? 8 : 1;
    range[1] = is_float(dtype) ? 4 : dtype == EW_BOOL ? 1 : index == 0 ? 15 : 7;
    if (!bench->range || dtype == EW_BOOL)
        return;
    char *rest = text_of("%s", bench->range);
    for (int i = 0; i < 2; i++) {
        const char *end = strsep(&rest, i ? "" : ",:");
        uint64_t element;
        if (!end || parse_number(end, dtype, &element) != NUMBER_OK ||
            parse_number(end, EW_F64, &range[i]) != NUMBER_OK || !isfinite(range[i]) ||
            (i == 1 && range[0] > range[1]))
            fail_usage("--range takes LOW,HIGH, two numbers of type %s, not '%s'",
                       ew_dtype_name(dtype), bench->range);
    }
}

// Every row gets the same numbers.
static void fill_random(const Bench *bench, Tensor *tensor, size_t size, int index) {
    ew_dtype dtype = tensor->dtype;
    double range[2];
    input_range(bench, dtype, index, range);
    size_t width = ew_dtype_size(dtype), period = PERIOD * width;
    unsigned short seed[3] = {1, 2, index};
    for (size_t at = 0; at < size && at < period; at += width) {
        long double span = (long double)range[1] - range[0] + !is_float(dtype);
        long double value = range[0] + erand48(seed) * span;
        if (!is_float(dtype))
            value = fminl(floorl(value), dtype == EW_BOOL ? 1 : highest_of(dtype));
        store_number(value, dtype, tensor->data + at);
    }
    for (size_t at = period; at < size; at += period)
        memcpy(tensor->data + at, tensor->data, size - at < period ? size - at : period);
}

static char *allocate_pages(size_t size) {
    char *data = hold(size + PAGE, 1);
    return data + (-(uintptr_t)data & (PAGE - 1));
}

static double count_elements(const Tensor *tensor) {
    double count = 1;
    for (int axis = 0; axis < tensor->rank; axis++)
        count *= (double)tensor->shape[axis];
    return count;
}

static void supply_arguments(const Bench *bench, Row *row) {
    Call *call = &row->call;
    if (call->result.rank == 0)
        call->result = (Tensor){.rank = 1, .shape = {bench->size}};
    row->elements = count_elements(&call->result);
    if (row->elements == 0)
        fail_fault("the inputs of %s are empty, so there is nothing to time", row->label);
    for (int i = 0; i < call->signature->argument_count; i++) {
        const ew_argument *argument = &call->signature->arguments[i];
        Tensor *tensor = &call->tensors[i];
        if (argument->role == EW_PARAM) {
            if (!tensor->data && !argument->default_value)
                *tensor = parse_tensor(argument->name, "1", tensor->dtype);
            continue;
        }
        if (!tensor->data) {
            size_t size = shape_like_result(call, i);
            tensor->data = allocate_pages(size);
            if (argument->role == EW_INPUT)
                fill_random(bench, tensor, size, i);
        }
        row->bytes += count_elements(tensor) * (double)ew_dtype_size(tensor->dtype);
    }
    row->views = views_of(call);
}

static void add_row(Bench *bench, Word kernel, const char *label, const char *types) {
    Binding binding = bind_values(kernel, bench->values, types, false);
    for (int i = 0; i < bench->values.count; i++)
        bench->value_used[i] |= input_index(binding.signature, bench->values.items[i].name) >= 0;
    Row *row = *bench->end = hold(1, sizeof *row);
    *row = (Row){.label = label, .call = prepare_call(&binding), .repeats = 1, .best = INFINITY};
    supply_arguments(bench, row);
    bench->end = &row->next;
    bench->row_count++;
}

static void add_rows(Bench *bench, Word kernel, const char *types) {
    Source source = open_source(kernel, NULL, 0);
    const ew_signature *signature;
    if (source.name)
        add_row(bench, kernel, kernel.text, types);
    else if (!nth_kernel(source, 0))
        fail_fault("%s has no kernel", kernel.text);
    for (int i = 0; !source.name && (signature = nth_kernel(source, i)); i++)
        add_row(bench, (Word){NULL, text_of("%s:%s", kernel.text, signature->name)},
                text_of("%s", signature->name), types);
    ew_module_free(source.module);
}

static double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

static void take_turn(const Bench *bench, Row *row) {
    ew_error error;
    double start = now();
    for (int64_t i = 0; i < row->repeats; i++)
        if (ew_call(row->call.kernel, row->views, row->call.signature->argument_count,
                    &bench->options, &error) != EW_OK) {
            print_error(&error);
            fail_fault("%s fails on these inputs\n  help: give others, by NAME=VALUE or --range",
                       row->label);
        }
    row->best = fmin(row->best, (now() - start) / (double)row->repeats);
    row->repeats = (int64_t)fmin(ceil(TURN_SECONDS / row->best), 2.0 * (double)row->repeats);
}

// The type variables' types, or where there are none the first argument's.
static const char *types_of(const ew_signature *signature) {
    if (signature->variable_count == 0)
        return ew_dtype_name(signature->arguments[0].dtype);
    const char *text = "";
    for (int i = 0; i < signature->variable_count; i++)
        text = text_of("%s%s%s", text, i ? "," : "", ew_dtype_name(signature->variables[i].dtype));
    return text;
}

static void print_table(const Bench *bench) {
    int width = (int)strlen("kernel");
    double fastest = INFINITY;
    for (const Row *row = bench->rows; row; row = row->next) {
        width = (int)strlen(row->label) > width ? (int)strlen(row->label) : width;
        fastest = fmin(fastest, row->best / row->elements);
    }
    printf("%-*s  %-9s %10s %11s %8s %9s\n", width, "kernel", "type", "elements", "ns/element",
           "GB/s", "relative");
    for (const Row *row = bench->rows; row; row = row->next)
        printf("%-*s  %-9s %10.0f %11.4f %8.1f %8.2fx\n", width, row->label,
               types_of(row->call.signature), row->elements, 1e9 * row->best / row->elements,
               1e-9 * row->bytes / row->best, row->best / row->elements / fastest);
}

int bench_command(const Arguments *arguments) {
    Bench bench = {
        .values = arguments->values,
        .value_used = hold(arguments->values.count, sizeof(bool)),
        .size = count_option(arguments, "--size", 1, INT64_MAX, 65536),
        .range = find_word(arguments->options, "--range", NULL),
        .options = {.threads = (int)count_option(arguments, "--threads", 1, INT_MAX, 1)},
        .end = &bench.rows,
    };
    if (arguments->kernels.count == 0)
        only_kernel(arguments);
    Words choices = type_choices(arguments);
    for (int c = 0; c < choices.count; c++)
        for (int i = 0; i < arguments->kernels.count; i++)
            add_rows(&bench, arguments->kernels.items[i], choices.items[c].text);
    for (int i = 0; i < bench.values.count; i++)
        if (!bench.value_used[i])
            fail_usage("none of the kernels has an argument '%s'", bench.values.items[i].name);

    double deadline = now() + SECONDS_PER_ROW * bench.row_count;
    for (int round = 0; round < LEAST_ROUNDS || now() < deadline; round++)
        for (Row *row = bench.rows; row; row = row->next)
            take_turn(&bench, row);
    print_table(&bench);
    for (Row *row = bench.rows; row; row = row->next)
        ew_kernel_free(row->call.kernel);
    return 0;
}
