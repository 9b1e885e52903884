// The public view of the table of element types.
#include "dtype.h"

#include <string.h>

static const DtypeInfo *info(ew_dtype dtype) {
    return &DTYPES[(unsigned)dtype < DTYPE_END ? dtype : EW_NO_DTYPE];
}

const char *ew_dtype_name(ew_dtype dtype) {
    return info(dtype)->name;
}

ew_dtype ew_dtype_named(const char *name) {
    for (ew_dtype t = EW_BOOL; name && t <= EW_F64; t++)
        if (strcmp(name, DTYPES[t].name) == 0)
            return t;
    return EW_NO_DTYPE;
}

size_t ew_dtype_size(ew_dtype dtype) {
    return info(dtype)->size;
}

ew_dtype ew_param_dtype(ew_dtype dtype) {
    return is_half(dtype) ? EW_F32 : dtype;
}
