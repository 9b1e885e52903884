// Builds loop nests from views, and brings them to their simplest form.
#include "nest.h"

void ew_rt_describe(Nest *nest, const ew_signature *signature, const ew_view *views,
                    uint64_t *params) {
    nest->count = signature->argument_count;
    const ew_view *output = &views[nest->count - 1];
    nest->rank = output->rank;
    for (int d = 0; d < nest->rank; d++)
        nest->shape[d] = output->shape[nest->rank - 1 - d];
    for (int i = 0; i < nest->count; i++) {
        const ew_view *view = &views[i];
        Operand *operand = &nest->operands[i];
        operand->role = signature->arguments[i].role;
        operand->size = (int)ew_dtype_size(signature->arguments[i].dtype);
        operand->data = operand->role == EW_PARAM ? (void *)&params[i] : view->data;
        int own = operand->role == EW_PARAM ? 0 : view->rank;
        int64_t packed = operand->size;
        for (int d = 0; d < nest->rank; d++) {
            int64_t length = own > 0 ? view->shape[--own] : 1;
            operand->stride[d] = length == 1 ? 0 : view->strides ? view->strides[own] : packed;
            packed *= length;
        }
    }
    ew_rt_merge(nest);
}

static bool continues(const Nest *nest, int inner, int outer) {
    for (const Operand *o = nest->operands; o < nest->operands + nest->count; o++)
        if (o->stride[outer] != o->stride[inner] * nest->shape[inner])
            return false;
    return true;
}

void ew_rt_merge(Nest *nest) {
    int rank = 0;
    for (int d = 0; d < nest->rank; d++) {
        if (nest->shape[d] == 1)
            continue;
        if (rank > 0 && continues(nest, rank - 1, d)) {
            nest->shape[rank - 1] *= nest->shape[d];
            continue;
        }
        if (rank != d)
            ew_rt_swap_dims(nest, rank, d);
        rank++;
    }
    if (rank == 0) {
        nest->shape[rank++] = 1;
        for (Operand *o = nest->operands; o < nest->operands + nest->count; o++)
            o->stride[0] = o->role == EW_PARAM ? 0 : o->size;
    }
    nest->rank = rank;
}

static void swap(int64_t *values, int a, int b) {
    int64_t held = values[a];
    values[a] = values[b];
    values[b] = held;
}

void ew_rt_swap_dims(Nest *nest, int a, int b) {
    swap(nest->shape, a, b);
    for (int i = 0; i < nest->count; i++)
        swap(nest->operands[i].stride, a, b);
}

static void flip(Nest *nest, int d) {
    for (Operand *o = nest->operands; o < nest->operands + nest->count; o++) {
        o->data += o->stride[d] * (nest->shape[d] - 1);
        o->stride[d] = -o->stride[d];
    }
}

void ew_rt_reorder(Nest *nest) {
    const int64_t *stride = nest->operands[nest->count - 1].stride;
    for (int d = 0; d < nest->rank; d++) {
        if (stride[d] < 0)
            flip(nest, d);
        for (int at = d; at > 0 && stride[at] < stride[at - 1]; at--)
            ew_rt_swap_dims(nest, at, at - 1);
    }
    ew_rt_merge(nest);
}

int ew_rt_finest_dim(const Nest *nest, const Operand *operand) {
    int finest = 0;
    for (int d = 1; d < nest->rank; d++) {
        int64_t step = magnitude(operand->stride[d]), least = magnitude(operand->stride[finest]);
        if (step != 0 && (least == 0 || step < least))
            finest = d;
    }
    return finest;
}

int64_t ew_rt_own_elements(const Nest *nest, const Operand *operand) {
    int64_t elements = 1;
    for (int d = 0; d < nest->rank; d++)
        if (operand->stride[d] != 0)
            elements *= nest->shape[d];
    return elements;
}

int64_t ew_rt_pack(Operand *operand, const int64_t *shape, int rank) {
    int64_t bytes = operand->size;
    for (int d = 0; d < rank; d++) {
        if (operand->stride[d] != 0) {
            operand->stride[d] = bytes;
            bytes *= shape[d];
        }
    }
    return bytes;
}
