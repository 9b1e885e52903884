// Compiles kernels to bytes: an object and its header, or the text of one stage.
#include "api/guard.h"
#include "api/pipeline.h"
#include "base/map.h"
#include "codegen/header.h"

#include <stdlib.h>
#include <string.h>

// A buffer being written.
typedef struct {
    FILE *file;
    ew_buffer bytes;
} Sink;

typedef struct {
    Choice choice;
    ew_form form;
    const ew_build_item *items;
    int count;
    const char *prefix, *targets;
    Backend *backend;
    Sink sinks[2];
} Job;

static FILE *open_sink(Context *context, Sink *sink) {
    sink->file = open_memstream(&sink->bytes.data, &sink->bytes.size);
    if (!sink->file)
        fail_for_memory(context);
    return sink->file;
}

static void write_rendering(Context *context, Job *job, Rendering rendering) {
    size_t size = 0;
    const char *bytes = render(job->backend, rendering, &size);
    fwrite(bytes, 1, size, open_sink(context, &job->sinks[0]));
}

// Hands over every buffer, or none.
static ew_status run_job(void (*work)(Context *, void *), Job *job, ew_buffer **results, int count,
                         ew_error *error) {
    ew_status status = results[0] && results[count - 1]
                           ? run_with_backend(work, job, &job->backend, NULL, error)
                           : report(error, EW_ERROR_USAGE, "a result's buffer is NULL");
    for (int i = 0; i < count; i++) {
        FILE *file = job->sinks[i].file;
        bool failed = file && ferror(file);
        if (file && (fclose(file) != 0 || failed || !job->sinks[i].bytes.data) && status == EW_OK)
            status = report(error, EW_ERROR_MEMORY, "out of memory");
    }
    for (int i = 0; i < count; i++) {
        if (status != EW_OK)
            free(job->sinks[i].bytes.data);
        if (results[i])
            *results[i] = status == EW_OK ? job->sinks[i].bytes : (ew_buffer){0};
    }
    return status;
}

static void explain(Context *context, void *closure) {
    Job *job = closure;
    if ((unsigned)job->form > EW_FORM_ASM)
        fail(context, EW_ERROR_USAGE, NOWHERE, "unknown form");
    Targets targets = {{target_named(context, job->choice.options.target)}, 1};
    // A bare name could be one that LLVM keeps for itself.
    const char *prefix = job->form == EW_FORM_LOOP ? "" : "ew_";
    Unit unit = lower_choice(context, &job->choice, targets, prefix);
    if (job->form == EW_FORM_LOOP) {
        FILE *out = open_sink(context, &job->sinks[0]);
        fprintf(out, "%s for %s\n", unit.symbol, targets.items[0]->name);
        print_loop(out, &unit.variants[0].loop, &unit.checks);
        return;
    }
    open_backend(context, targets, FOR_JIT, &job->backend);
    emit_kernel(job->backend, &unit);
    write_rendering(context, job, job->form == EW_FORM_LLVM ? AS_LLVM : AS_ASSEMBLY);
}

ew_status ew_explain(const ew_module *module, const char *name, const ew_compile_options *options,
                     ew_form form, ew_buffer *text, ew_error *error) {
    Job job = {choice_of(module, name, options), .form = form};
    return run_job(explain, &job, &text, 1, error);
}

static void claim_symbol(Context *context, Map *taken, const char *symbol) {
    const char *fault = strcmp(symbol, "llvm") ? symbol_fault(symbol) : "LLVM keeps that name";
    if (fault)
        fail(context, EW_ERROR_USAGE, NOWHERE,
             "'%.100s' cannot be a C name: %s\nchoose another prefix", symbol, fault);
    if (map_get(taken, symbol, strlen(symbol)))
        fail(context, EW_ERROR_USAGE, NOWHERE,
             "two exports would be named '%.100s'\nrename a kernel, or list it once", symbol);
    map_put(context, taken, symbol, strlen(symbol), taken);
}

static void build(Context *context, void *closure) {
    Job *job = closure;
    if (!job->items || job->count < 1)
        fail(context, EW_ERROR_USAGE, NOWHERE, "there is no kernel to build");
    Targets targets = targets_named(context, job->targets);
    Export *exports = NEW(context, Export, job->count);
    Map taken = {0};
    open_backend(context, targets, FOR_SHIPPING, &job->backend);
    for (int i = 0; i < job->count; i++) {
        const ew_build_item *item = &job->items[i];
        Choice choice = {item->module, item->name, {.types = item->types}};
        Unit unit = lower_choice(context, &choice, targets, job->prefix);
        claim_symbol(context, &taken, unit.symbol);
        claim_symbol(context, &taken, format(context, "%s" DESCRIPTOR_SUFFIX, unit.symbol));
        emit_kernel(job->backend, &unit);
        exports[i] = (Export){unit.symbol, unit.signature};
    }
    write_rendering(context, job, AS_OBJECT);
    write_header(open_sink(context, &job->sinks[1]), exports, job->count);
}

ew_status ew_build(const ew_build_item *items, int count, const char *prefix, const char *target,
                   ew_buffer *object, ew_buffer *header, ew_error *error) {
    Job job = {.items = items, .count = count, .prefix = prefix ? prefix : "", .targets = target};
    return run_job(build, &job, (ew_buffer *[]){object, header}, 2, error);
}
