// Validates views and broadcasts their shapes.
#include "view.h"

#include "report.h"

// More than any address space, and small enough that sums of a few spans do not overflow.
static const int64_t MAX_SPAN = INT64_C(1) << 60;

static ew_status check_shape(const char *name, const ew_view *view, ew_error *error) {
    if (view->rank < 0 || view->rank > EW_MAX_RANK)
        return ew_rt_fail(error, EW_ERROR_SHAPE, "%s has rank %d; a rank is from 0 to %d", name,
                          view->rank, EW_MAX_RANK);
    if (view->rank > 0 && !view->shape)
        return ew_rt_fail(error, EW_ERROR_USAGE, "%s has rank %d, but its shape is NULL", name,
                          view->rank);
    for (int d = 0; d < view->rank; d++) {
        if (view->shape[d] < 0) {
            ew_rt_fail(error, EW_ERROR_SHAPE, "%s has a negative length in its shape ", name);
            ew_rt_append_list(error, view->shape, view->rank);
            return EW_ERROR_SHAPE;
        }
    }
    return EW_OK;
}

static bool is_empty(const ew_view *view) {
    for (int d = 0; d < view->rank; d++)
        if (view->shape[d] == 0)
            return true;
    return false;
}

static bool fits_in_memory(const ew_view *view) {
    int64_t bytes = (int)ew_dtype_size(view->dtype), span = 0;
    for (int d = 0; d < view->rank; d++) {
        int64_t reach = 0;
        if (__builtin_mul_overflow(bytes, view->shape[d], &bytes) ||
            (view->strides && __builtin_mul_overflow(view->strides[d], view->shape[d] - 1, &reach)))
            return false;
        if (reach > MAX_SPAN || reach < -MAX_SPAN)
            return false;
        span += reach < 0 ? -reach : reach;
        if (bytes > MAX_SPAN || span > MAX_SPAN)
            return false;
    }
    return true;
}

static ew_status check_tensor(const ew_argument *argument, const ew_view *view, ew_error *error) {
    const char *name = argument->name;
    if (view->dtype != argument->dtype)
        return ew_rt_fail(error, EW_ERROR_TYPE,
                          "%s is %s, but the kernel was compiled for %s; convert the tensor, or "
                          "compile the kernel for its type",
                          name, ew_dtype_name(view->dtype), ew_dtype_name(argument->dtype));
    ew_status status = check_shape(name, view, error);
    if (status != EW_OK || is_empty(view))
        return status;
    if (!fits_in_memory(view)) {
        ew_rt_fail(error, EW_ERROR_SHAPE, "%s is too large for any memory: its shape is ", name);
        ew_rt_append_list(error, view->shape, view->rank);
        if (view->strides) {
            ew_rt_append(error, " and its strides are ");
            ew_rt_append_list(error, view->strides, view->rank);
        }
        return EW_ERROR_SHAPE;
    }
    if (!view->data)
        return ew_rt_fail(error, EW_ERROR_USAGE, "%s is not empty, but its data is NULL", name);
    return EW_OK;
}

static bool has_shape_of(const ew_view *view, const ew_view *output, bool may_broadcast) {
    int missing = output->rank - view->rank;
    if (missing < 0 || (missing > 0 && !may_broadcast))
        return false;
    for (int d = 0; d < view->rank; d++)
        if (view->shape[d] != output->shape[missing + d] && !(may_broadcast && view->shape[d] == 1))
            return false;
    return true;
}

ew_status ew_rt_check_tensors(const ew_signature *signature, const ew_view *views,
                              ew_error *error) {
    int last = signature->argument_count - 1;
    for (int i = 0; i <= last; i++) {
        const ew_argument *argument = &signature->arguments[i];
        ew_status status =
            argument->role == EW_PARAM ? EW_OK : check_tensor(argument, &views[i], error);
        if (status != EW_OK)
            return status;
    }
    for (int i = 0; i < last; i++) {
        const ew_argument *argument = &signature->arguments[i];
        bool is_input = argument->role == EW_INPUT;
        if (argument->role == EW_PARAM || has_shape_of(&views[i], &views[last], is_input))
            continue;
        ew_rt_fail(error, EW_ERROR_SHAPE, "cannot broadcast %s%s of shape ",
                   is_input ? "" : "the output ", argument->name);
        ew_rt_append_list(error, views[i].shape, views[i].rank);
        ew_rt_append(error, " to %s of shape ", signature->arguments[last].name);
        ew_rt_append_list(error, views[last].shape, views[last].rank);
        ew_rt_append(error, is_input ? "; from the right, each length must be the output's or 1"
                                     : "; all outputs must have one shape");
        return EW_ERROR_SHAPE;
    }
    return EW_OK;
}

// The length of the dimension that is `back` from the last.
static int64_t length_from_end(const ew_view *view, int back) {
    return back < view->rank ? view->shape[view->rank - 1 - back] : 1;
}

ew_status ew_broadcast_shape(const ew_view *views, int count, int *rank, int64_t shape[EW_MAX_RANK],
                             ew_error *error) {
    if (count < 0 || (count > 0 && !views) || !rank || !shape)
        return ew_rt_fail(error, EW_ERROR_USAGE,
                          "ew_broadcast_shape was given NULL or a negative count");
    int highest = 0;
    for (int i = 0; i < count; i++) {
        ew_status status = check_shape("a view", &views[i], error);
        if (status != EW_OK)
            return status;
        if (views[i].rank > highest)
            highest = views[i].rank;
    }
    int64_t result[EW_MAX_RANK]; // `shape` may be a view's own
    for (int back = 0; back < highest; back++) {
        const ew_view *decider = &views[0];
        for (const ew_view *view = views + 1; view < views + count; view++) {
            int64_t known = length_from_end(decider, back), length = length_from_end(view, back);
            if (known == 1) {
                decider = view;
            } else if (length != 1 && length != known) {
                ew_rt_fail(error, EW_ERROR_SHAPE, "cannot broadcast shapes ");
                ew_rt_append_list(error, decider->shape, decider->rank);
                ew_rt_append(error, " and ");
                ew_rt_append_list(error, view->shape, view->rank);
                ew_rt_append(error, "; from the right, lengths must be equal or 1");
                return EW_ERROR_SHAPE;
            }
        }
        result[highest - 1 - back] = length_from_end(decider, back);
    }
    for (int d = 0; d < highest; d++)
        shape[d] = result[d];
    *rank = highest;
    return EW_OK;
}
