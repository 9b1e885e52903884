// The tensor call: a short path for small packed tensors, and the steps that every other takes.
#include "copy.h"
#include "dtype.h"
#include "fp_mode.h"
#include "overlap.h"
#include "report.h"
#include "schedule.h"
#include "view.h"

#include <stdlib.h>

enum { SHORT_PATH_ARGUMENTS = 16 };

typedef struct {
    const ew_kernel *kernel;
    const ew_view *views;
    const ew_call_options *options;
    ew_error *error;
    int count, first_output;
    uint64_t *params; // a slot for each argument
    void **copies;    // of inputs, to free
    int copy_count;
    Nest nest;
} Call;

const ew_signature *ew_kernel_signature(const ew_kernel *kernel) {
    return kernel ? &kernel->signature : NULL;
}

// The elements of a small, valid, non-empty view, else 0.
static int64_t small_volume(const ew_view *view) {
    if ((unsigned)view->rank > EW_MAX_RANK || (view->rank > 0 && !view->shape))
        return 0;
    uint64_t n = 1;
    for (int d = 0; d < view->rank; d++)
        if ((uint64_t)view->shape[d] > WORK_PER_THREAD || (n *= view->shape[d]) > WORK_PER_THREAD)
            return 0;
    return (int64_t)n;
}

static bool is_packed_like(const ew_view *view, const ew_view *output, int64_t bytes,
                           bool fortran) {
    if (view->rank != output->rank || (view->rank > 0 && !view->shape) ||
        (fortran && !view->strides))
        return false;
    for (int k = 0; k < view->rank; k++) {
        int d = fortran ? k : view->rank - 1 - k;
        if (view->shape[d] != output->shape[d] ||
            (view->strides && view->strides[d] != bytes && view->shape[d] != 1))
            return false;
        bytes *= view->shape[d];
    }
    return true;
}

// Runs a call that is right as it stands and needs one run of the loop. Returns false, with the
// inputs as they were, for any other.
static bool run_if_simple(const ew_kernel *kernel, const ew_view *views, ew_status *status,
                          ew_error *error) {
    const ew_argument *arguments = kernel->signature.arguments;
    int count = kernel->signature.argument_count, inputs = 0;
    const ew_view *output = &views[count - 1];
    int64_t n = small_volume(output), moved = 0;
    if (n == 0 || count > SHORT_PATH_ARGUMENTS)
        return false;
    void *pointers[SHORT_PATH_ARGUMENTS];
    uint64_t params[SHORT_PATH_ARGUMENTS], bytes[SHORT_PATH_ARGUMENTS];
    uint8_t repeats[SHORT_PATH_ARGUMENTS] = {0};
    bool any_repeats = false;
    bool fortran = output->rank > 1 && output->strides && output->shape[0] > 1 &&
                   output->strides[0] == DTYPES[arguments[count - 1].dtype].size;
    for (int i = 0; i < count; i++) {
        const ew_view *view = &views[i];
        ew_role role = arguments[i].role;
        if (role == EW_PARAM) {
            pointers[i] = &params[i];
            bytes[i] = 0;
            if (ew_rt_read_param(&arguments[i], view, &params[i], NULL) != EW_OK)
                return false;
            continue;
        }
        if (view->dtype != arguments[i].dtype || !view->data)
            return false;
        int size = DTYPES[view->dtype].size;
        pointers[i] = view->data;
        bytes[i] = n * size;
        if (!is_packed_like(view, output, size, fortran)) {
            if (role == EW_OUTPUT || view->rank > output->rank || small_volume(view) != 1)
                return false;
            bytes[i] = size;
            repeats[i] = any_repeats = true;
        }
        moved += (int64_t)bytes[i];
        inputs += role == EW_INPUT;
        for (int k = 0; role == EW_OUTPUT && k < i; k++) {
            uintptr_t gap = (uintptr_t)pointers[i] - (uintptr_t)pointers[k];
            bool in_place = gap == 0 && bytes[k] == bytes[i] && !repeats[k] &&
                            arguments[k].role == EW_INPUT && !kernel->fails_per_element;
            if (!in_place && (gap < bytes[k] || -gap < bytes[i]))
                return false;
        }
    }
    int64_t work = n * kernel->cost;
    if (larger(work, moved * WORK_PER_BYTE) >= 2 * WORK_PER_THREAD ||
        (any_repeats && (inputs < 2 || (kernel->staging && work >= WORK_FOR_STAGES))))
        return false;
    ew_fault fault;
    *status = kernel->loop(n, pointers, any_repeats ? repeats : NULL, 0, &fault);
    if (*status != EW_OK && fortran)
        return false; // The general path finds the first fault in C order. The inputs are intact.
    if (*status != EW_OK)
        ew_rt_report_fault(error, *status, kernel, fault, output);
    return true;
}

static ew_status report(const Call *call, ew_status status, ew_fault fault) {
    return ew_rt_report_fault(call->error, status, call->kernel, fault,
                              &call->views[call->count - 1]);
}

// Reads the params, and lets the loop test them and the CPU.
static ew_status check_params(Call *call, void **pointers) {
    for (int i = 0; i < call->count; i++) {
        const ew_argument *argument = &call->kernel->signature.arguments[i];
        pointers[i] = &call->params[i];
        if (argument->role != EW_PARAM)
            continue;
        ew_status status =
            ew_rt_read_param(argument, &call->views[i], &call->params[i], call->error);
        if (status != EW_OK)
            return status;
    }
    ew_fault fault;
    ew_status status = call->kernel->loop(0, pointers, NULL, 0, &fault);
    return status == EW_OK ? EW_OK : report(call, status, fault);
}

static ew_status check_outputs(const Call *call) {
    const ew_argument *arguments = call->kernel->signature.arguments;
    const Operand *operands = call->nest.operands;
    for (int i = call->first_output; i < call->count; i++) {
        if (!ew_rt_is_injective(&call->nest, &operands[i]))
            return ew_rt_fail(call->error, EW_ERROR_SHAPE,
                              "the strides of output %s let its elements overlap; give each its "
                              "own memory",
                              arguments[i].name);
        for (int k = call->first_output; k < i; k++)
            if (ew_rt_overlap(&call->nest, &operands[k], &operands[i]) != OVERLAP_NONE)
                return ew_rt_fail(call->error, EW_ERROR_SHAPE,
                                  "outputs %s and %s may overlap; give each its own memory",
                                  arguments[k].name, arguments[i].name);
    }
    return EW_OK;
}

static bool move_to_copy(Call *call, int i) {
    Nest *nest = &call->nest;
    Operand *input = &nest->operands[i], original = *input;
    int64_t shape[NEST_DIMS];
    for (int d = 0; d < nest->rank; d++)
        shape[d] = input->stride[d] == 0 ? 1 : nest->shape[d];
    input->data = call->copies[call->copy_count++] = malloc(ew_rt_pack(input, shape, nest->rank));
    if (input->data)
        ew_rt_copy(input->data, input->stride, original.data, original.stride, shape, nest->rank,
                   input->size);
    return input->data;
}

// Copies each input that an output could overwrite before it is read. Returns false if it cannot.
static bool protect_inputs(Call *call, bool *overwrites) {
    const Operand *operands = call->nest.operands;
    for (int i = 0; i < call->first_output; i++) {
        for (int k = call->first_output; operands[i].role == EW_INPUT && k < call->count; k++) {
            Overlap overlap = ew_rt_overlap(&call->nest, &operands[i], &operands[k]);
            *overwrites |= overlap != OVERLAP_NONE;
            if (overlap != OVERLAP_UNKNOWN)
                continue;
            if (!move_to_copy(call, i))
                return false;
            break;
        }
    }
    return true;
}

static ew_status run_nest(Call *call, ew_fault *fault) {
    const ew_kernel *kernel = call->kernel;
    bool overwrites = false;
    if (!protect_inputs(call, &overwrites))
        return EW_ERROR_MEMORY;
    if (overwrites && kernel->fails_per_element) {
        ew_status status = ew_rt_schedule(kernel, &call->nest, PASS_DRY, call->options, fault);
        if (status != EW_OK)
            return status;
    }
    return ew_rt_schedule(kernel, &call->nest, overwrites ? PASS_OVERWRITE : PASS_WRITE,
                          call->options, fault);
}

// Tiles and threads meet faults in any order. The inputs are intact, so one more run finds the
// first.
static void find_first_fault(Call *call, ew_status *status, ew_fault *fault) {
    ew_rt_describe(&call->nest, &call->kernel->signature, call->views, call->params);
    ew_fault first;
    ew_status found = ew_rt_schedule(call->kernel, &call->nest, PASS_LOCATE, NULL, &first);
    if (found != EW_OK && found != EW_ERROR_MEMORY) {
        *status = found;
        *fault = first;
    }
}

static ew_status run_tensors(Call *call) {
    const ew_view *output = &call->views[call->count - 1];
    for (int d = 0; d < output->rank; d++)
        if (output->shape[d] == 0)
            return EW_OK;
    ew_rt_describe(&call->nest, &call->kernel->signature, call->views, call->params);
    ew_rt_reorder(&call->nest);
    ew_status status = check_outputs(call);
    if (status != EW_OK)
        return status;
    ew_fault fault = {0};
    status = run_nest(call, &fault);
    if (status == EW_OK)
        return EW_OK;
    if (status != EW_ERROR_MEMORY)
        find_first_fault(call, &status, &fault);
    return report(call, status, fault);
}

// Not inlined, to keep its frame out of the short path.
__attribute__((noinline)) static ew_status run_any(const ew_kernel *kernel, const ew_view *views,
                                                   const ew_call_options *options,
                                                   ew_error *error) {
    static const ew_call_options DEFAULTS = {0};
    ew_status status = ew_rt_check_tensors(&kernel->signature, views, error);
    if (status != EW_OK)
        return status;
    int count = kernel->signature.argument_count;
    Call call = {.kernel = kernel,
                 .views = views,
                 .options = options ? options : &DEFAULTS,
                 .error = error,
                 .count = count,
                 .first_output = count - kernel->signature.output_count};
    call.nest.operands = malloc(count * (sizeof(Operand) + sizeof(uint64_t) + 2 * sizeof(void *)));
    if (!call.nest.operands)
        return report(&call, EW_ERROR_MEMORY, (ew_fault){0});
    call.params = (uint64_t *)(call.nest.operands + count);
    call.copies = (void **)(call.params + count);
    status = check_params(&call, call.copies + count);
    if (status == EW_OK)
        status = run_tensors(&call);
    for (int i = 0; i < call.copy_count; i++)
        free(call.copies[i]);
    free(call.nest.operands);
    return status;
}

ew_status ew_call(const ew_kernel *kernel, const ew_view *views, int count,
                  const ew_call_options *options, ew_error *error) {
    if (!kernel || !views)
        return ew_rt_fail(error, EW_ERROR_USAGE, "ew_call was given NULL for its %s",
                          kernel ? "views" : "kernel");
    if (kernel->version != EW_ABI_VERSION)
        return ew_rt_fail(error, EW_ERROR_USAGE,
                          "the kernel was built for version %d of the runtime's interface, and "
                          "this is version %d; build it again",
                          kernel->version, EW_ABI_VERSION);
    if (count != kernel->signature.argument_count)
        return ew_rt_fail(error, EW_ERROR_USAGE,
                          "%s takes %d views, one for each input, param and output, but got %d",
                          kernel->signature.name, kernel->signature.argument_count, count);
    if (options && options->threads < 0)
        return ew_rt_fail(error, EW_ERROR_USAGE,
                          "the thread count is %d; pass a positive one, or 0 for the default",
                          options->threads);
    FpMode found = enter_default_mode();
    ew_status status;
    if (!run_if_simple(kernel, views, &status, error))
        status = run_any(kernel, views, options, error);
    leave_default_mode(found);
    return status;
}
