// Compiles kernels into this process.
#include "api/guard.h"
#include "api/pipeline.h"
#include "codegen/header.h"

#include <stdatomic.h>
#include <stdlib.h>

typedef struct {
    Jit *jit;
    const ew_staging *staging;
} Stages;

typedef struct {
    ew_kernel descriptor; // first, so that one pointer serves for both
    ew_function flat;
    Jit *jit;
    // Only a kernel with stages keeps its loops, to compile them if a call ever wants them.
    Arena arena;
    Variant variant;
    _Atomic(Stages *) stages;
} Compiled;

typedef struct {
    Choice choice;
    Compiled *kernel;
    Stages *stages;
    Backend *backend;
} Job;

static void free_stages(Stages *stages) {
    if (stages)
        free_jit(stages->jit);
    free(stages);
}

static void compile_stages(Context *context, void *closure) {
    Job *job = closure;
    const Variant *variant = &job->kernel->variant;
    open_backend(context, (Targets){{variant->target}, 1}, FOR_JIT, &job->backend);
    emit_staging(job->backend, "ew_staging", variant);
    load_jit(job->backend, &job->stages->jit);
    job->stages->staging = find_symbol(context, job->stages->jit, "ew_staging");
}

// Of threads that race, all but one waste their work.
static const ew_staging *staging_on_demand(const ew_kernel *descriptor) {
    Compiled *kernel = (Compiled *)descriptor;
    Stages *known = atomic_load(&kernel->stages);
    if (known)
        return known->staging;
    Job job = {.kernel = kernel, .stages = calloc(1, sizeof(Stages))};
    bool made =
        job.stages && run_with_backend(compile_stages, &job, &job.backend, NULL, NULL) == EW_OK;
    if (made && atomic_compare_exchange_strong(&kernel->stages, &known, job.stages))
        return job.stages->staging;
    free_stages(job.stages);
    return known ? known->staging : NULL;
}

static void compile(Context *context, void *closure) {
    Job *job = closure;
    Compiled *kernel = job->kernel;
    Targets targets = {{target_named(context, job->choice.options.target)}, 1};
    require_runnable(context, targets.items[0]);
    Unit unit = lower_choice(context, &job->choice, targets, "ew_jit_");
    open_backend(context, targets, FOR_JIT, &job->backend);
    emit_kernel(job->backend, &unit);
    load_jit(job->backend, &kernel->jit);
    kernel->flat = (ew_function)find_symbol(context, kernel->jit, unit.symbol);
    kernel->descriptor = *(const ew_kernel *)find_symbol(
        context, kernel->jit, format(context, "%s" DESCRIPTOR_SUFFIX, unit.symbol));
    kernel->variant = unit.variants[0];
}

ew_status ew_compile(const ew_module *module, const char *name, const ew_compile_options *options,
                     ew_kernel **result, ew_error *error) {
    if (!result)
        return report(error, EW_ERROR_USAGE, "ew_compile needs a place for the kernel");
    *result = NULL;
    Compiled *kernel = calloc(1, sizeof *kernel);
    if (!kernel)
        return report(error, EW_ERROR_MEMORY, "out of memory");
    Job job = {choice_of(module, name, options), .kernel = kernel};
    ew_status status = run_with_backend(compile, &job, &job.backend, &kernel->arena, error);
    if (status != EW_OK) {
        ew_kernel_free(&kernel->descriptor);
        return status;
    }
    if (kernel->variant.staging.stage_count) {
        kernel->descriptor.staging = staging_on_demand;
    } else {
        arena_free(&kernel->arena);
        kernel->arena = (Arena){0};
    }
    *result = &kernel->descriptor;
    return EW_OK;
}

void ew_kernel_free(ew_kernel *descriptor) {
    Compiled *kernel = (Compiled *)descriptor;
    if (!kernel)
        return;
    free_stages(atomic_load(&kernel->stages));
    free_jit(kernel->jit);
    arena_free(&kernel->arena);
    free(kernel);
}

ew_function ew_kernel_function(const ew_kernel *descriptor) {
    return descriptor ? ((const Compiled *)descriptor)->flat : NULL;
}
