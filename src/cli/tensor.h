// A tensor that holds its own shape, and its form as text.
#ifndef EW_TENSOR_H
#define EW_TENSOR_H

#include <ew/runtime.h>

typedef struct {
    char *data;
    ew_dtype dtype;
    int rank;
    int64_t shape[EW_MAX_RANK];
    int64_t strides[EW_MAX_RANK];
} Tensor;

// Sets the strides of packed data, and gives its size in bytes, or -1 if that is past INT64_MAX.
static inline int64_t pack(Tensor *tensor, bool fortran_order) {
    int64_t size = (int64_t)ew_dtype_size(tensor->dtype);
    bool empty = false;
    for (int i = 0; i < tensor->rank; i++) {
        int axis = fortran_order ? i : tensor->rank - 1 - i;
        tensor->strides[axis] = size;
        if (tensor->shape[axis] == 0)
            empty = true;
        else if (__builtin_mul_overflow(size, tensor->shape[axis], &size))
            return -1;
    }
    return empty ? 0 : size;
}

// The view points into the tensor.
static inline ew_view view_of(const Tensor *tensor) {
    return (ew_view){tensor->data, tensor->dtype, tensor->rank, tensor->shape, tensor->strides};
}

// Whether `text` is a number or a list, and so not a file's name.
bool is_typed_value(const char *text);

// Reads a number or a nested list. `name` is for messages.
Tensor parse_tensor(const char *name, const char *text, ew_dtype dtype);

// Prints what parse_tensor reads, one row to a line. `indent` is the column that it starts in.
void print_tensor(const Tensor *tensor, int indent);

#endif
