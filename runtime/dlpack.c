// Makes a view of a DLPack tensor.
#include "dtype.h"
#include "report.h"

#include <dlpack/dlpack.h>

enum { DL_BOOL = 6 }; // kDLBool, which the header has only since DLPack 0.8

static ew_dtype dtype_of(DLDataType type) {
    static const int CODES[] = {[KIND_BOOL] = DL_BOOL,
                                [KIND_SIGNED] = kDLInt,
                                [KIND_UNSIGNED] = kDLUInt,
                                [KIND_FLOAT] = kDLFloat};
    for (ew_dtype t = EW_BOOL; t <= EW_F64; t++) {
        int code = t == EW_BF16 ? kDLBfloat : CODES[DTYPES[t].kind];
        if (type.code == code && type.bits == bits_of(t) && type.lanes == 1)
            return t;
    }
    return EW_NO_DTYPE;
}

ew_status ew_view_from_dlpack(const void *tensor, ew_view *view, int64_t strides[EW_MAX_RANK],
                              ew_error *error) {
    const DLTensor *from = tensor;
    if (!from || !view || !strides)
        return ew_rt_fail(error, EW_ERROR_USAGE, "ew_view_from_dlpack was given NULL");
    DLDeviceType device = from->device.device_type;
    if (device != kDLCPU && device != kDLCUDAHost && device != kDLROCMHost)
        return ew_rt_fail(error, EW_ERROR_USAGE,
                          "the tensor is on DLPack device type %d; copy it to the CPU", device);
    ew_dtype dtype = dtype_of(from->dtype);
    if (dtype == EW_NO_DTYPE)
        return ew_rt_fail(error, EW_ERROR_TYPE,
                          "ew has no type for DLPack type code %d with %d bits and %d lanes",
                          from->dtype.code, from->dtype.bits, from->dtype.lanes);
    if (from->ndim < 0 || from->ndim > EW_MAX_RANK)
        return ew_rt_fail(error, EW_ERROR_SHAPE, "the tensor has rank %d; a rank is from 0 to %d",
                          from->ndim, EW_MAX_RANK);
    for (int d = 0; from->strides && d < from->ndim; d++)
        if (__builtin_mul_overflow(from->strides[d], DTYPES[dtype].size, &strides[d]))
            return ew_rt_fail(error, EW_ERROR_SHAPE,
                              "stride %d of the tensor is too large for any memory", d);
    *view = (ew_view){.data = from->data ? (char *)from->data + from->byte_offset : NULL,
                      .dtype = dtype,
                      .rank = from->ndim,
                      .shape = from->shape,
                      .strides = from->strides ? strides : NULL};
    return EW_OK;
}
