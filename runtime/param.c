// Converts a scalar of any dtype to a param's type. Both supported CPUs are little-endian.
#include "dtype.h"
#include "report.h"
#include "view.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

// Holds every value of every dtype exactly.
typedef struct {
    bool is_real, negative;
    uint64_t magnitude; // of an integer
    double real;
} Number;

// A copy of variable size would be a call.
static uint64_t load_bits(const void *data, int size) {
    uint64_t bits = 0;
    switch (size) {
    case 1: memcpy(&bits, data, 1); break;
    case 2: memcpy(&bits, data, 2); break;
    case 4: memcpy(&bits, data, 4); break;
    default: memcpy(&bits, data, 8); break;
    }
    return bits;
}

static double real_of(uint64_t bits, ew_dtype dtype) {
    union {
        uint64_t bits;
        double f64;
        float f32;
    } value = {dtype == EW_BF16 ? bits << 16 : bits};
    if (dtype != EW_F16)
        return dtype == EW_F64 ? value.f64 : value.f32;
    // The fields move to their places in an f32, and a product corrects the exponent's bias.
    value.bits = (bits & 0x8000) << 16 | (bits & 0x7fff) << 13;
    if ((bits & 0x7c00) == 0x7c00)
        value.bits |= 0x7f800000;
    return value.f32 * 0x1p112;
}

static Number load_number(const ew_view *view) {
    ew_dtype dtype = view->dtype;
    uint64_t bits = load_bits(view->data, DTYPES[dtype].size);
    if (is_float(dtype))
        return (Number){.is_real = true, .real = real_of(bits, dtype)};
    if (is_signed(dtype) && bits > highest_of(dtype))
        return (Number){.negative = true, .magnitude = (~bits & highest_of(dtype)) + 1};
    return (Number){.magnitude = dtype == EW_BOOL ? bits != 0 : bits};
}

static ew_status store_real(Number number, ew_dtype dtype, uint64_t *slot) {
    if (dtype == EW_F64) {
        double value = number.is_real ? number.real : (double)number.magnitude;
        value = number.negative ? -value : value;
        memcpy(slot, &value, sizeof value);
        return EW_OK;
    }
    float value = number.is_real ? (float)number.real : (float)number.magnitude;
    value = number.negative ? -value : value;
    memcpy(slot, &value, sizeof value);
    return isinf(value) && !isinf(number.real) ? EW_ERROR_OVERFLOW : EW_OK;
}

static ew_status store_integer(Number number, ew_dtype dtype, uint64_t *slot) {
    if (number.is_real) {
        number.negative = number.real < 0;
        double magnitude = number.negative ? -number.real : number.real;
        if (!(magnitude < 0x1p64))
            return isnan(magnitude) ? EW_ERROR_TYPE : EW_ERROR_OVERFLOW;
        number.magnitude = (uint64_t)magnitude;
        if ((double)number.magnitude != magnitude)
            return EW_ERROR_TYPE;
    }
    uint64_t highest = dtype == EW_BOOL ? 1 : highest_of(dtype);
    *slot = number.negative ? -number.magnitude : number.magnitude;
    return number.magnitude > (number.negative ? -(uint64_t)lowest_of(dtype) : highest)
               ? EW_ERROR_OVERFLOW
               : EW_OK;
}

static ew_status refuse(const ew_argument *argument, Number number, ew_status status,
                        ew_error *error) {
    ew_rt_fail(error, status, "%sparam %s is %s, which cannot hold ",
               status == EW_ERROR_OVERFLOW ? "overflow: " : "", argument->name,
               ew_dtype_name(argument->dtype));
    if (number.is_real)
        ew_rt_append(error, "%.17g", number.real);
    else
        ew_rt_append(error, "%s%" PRIu64, number.negative ? "-" : "", number.magnitude);
    if (status == EW_ERROR_TYPE)
        ew_rt_append(error, "; pass a whole number");
    return status;
}

ew_status ew_rt_read_param(const ew_argument *argument, const ew_view *view, uint64_t *slot,
                           ew_error *error) {
    ew_dtype dtype = is_half(argument->dtype) ? EW_F32 : argument->dtype;
    if (!view->data && !argument->default_value)
        return ew_rt_fail(error, EW_ERROR_USAGE, "param %s has no default; pass a value",
                          argument->name);
    if (view->data && view->rank != 0)
        return ew_rt_fail(error, EW_ERROR_SHAPE,
                          "param %s is one number, but its view has rank %d; pass rank 0",
                          argument->name, view->rank);
    if (!view->data || (view->dtype == dtype && dtype != EW_BOOL)) {
        *slot = load_bits(view->data ? view->data : argument->default_value, DTYPES[dtype].size);
        return EW_OK;
    }
    if (view->dtype < EW_BOOL || view->dtype > EW_F64)
        return ew_rt_fail(error, EW_ERROR_TYPE, "the view of param %s has no dtype",
                          argument->name);
    Number number = load_number(view);
    ew_status status =
        is_float(dtype) ? store_real(number, dtype, slot) : store_integer(number, dtype, slot);
    return status == EW_OK ? EW_OK : refuse(argument, number, status, error);
}
