// The table of element types.
#ifndef EW_DTYPE_H
#define EW_DTYPE_H

#include <ew/runtime.h>

typedef enum { KIND_NONE, KIND_BOOL, KIND_SIGNED, KIND_UNSIGNED, KIND_FLOAT } DtypeKind;

typedef struct {
    const char *name;
    DtypeKind kind;
    int size;
    int precision;      // of a float: the bits of its significand, the hidden one included
    const char *c_type; // of an array element
} DtypeInfo;

enum { DTYPE_END = EW_F64 + 1 };

static const DtypeInfo DTYPES[DTYPE_END] = {
    [EW_NO_DTYPE] = {"?", KIND_NONE, 0, 0, "void"},
    [EW_BOOL] = {"bool", KIND_BOOL, 1, 0, "uint8_t"},
    [EW_I8] = {"i8", KIND_SIGNED, 1, 0, "int8_t"},
    [EW_I16] = {"i16", KIND_SIGNED, 2, 0, "int16_t"},
    [EW_I32] = {"i32", KIND_SIGNED, 4, 0, "int32_t"},
    [EW_I64] = {"i64", KIND_SIGNED, 8, 0, "int64_t"},
    [EW_U8] = {"u8", KIND_UNSIGNED, 1, 0, "uint8_t"},
    [EW_U16] = {"u16", KIND_UNSIGNED, 2, 0, "uint16_t"},
    [EW_U32] = {"u32", KIND_UNSIGNED, 4, 0, "uint32_t"},
    [EW_U64] = {"u64", KIND_UNSIGNED, 8, 0, "uint64_t"},
    [EW_F16] = {"f16", KIND_FLOAT, 2, 11, "uint16_t"},
    [EW_BF16] = {"bf16", KIND_FLOAT, 2, 8, "uint16_t"},
    [EW_F32] = {"f32", KIND_FLOAT, 4, 24, "float"},
    [EW_F64] = {"f64", KIND_FLOAT, 8, 53, "double"},
};

static inline bool is_float(ew_dtype t) {
    return DTYPES[t].kind == KIND_FLOAT;
}

static inline bool is_half(ew_dtype t) {
    return t == EW_F16 || t == EW_BF16;
}

static inline bool is_signed(ew_dtype t) {
    return DTYPES[t].kind == KIND_SIGNED;
}

static inline bool is_integer(ew_dtype t) {
    return is_signed(t) || DTYPES[t].kind == KIND_UNSIGNED;
}

static inline int bits_of(ew_dtype t) {
    return 8 * DTYPES[t].size;
}

// The largest value of an integer type.
static inline uint64_t highest_of(ew_dtype t) {
    return UINT64_MAX >> (64 - bits_of(t) + is_signed(t));
}

static inline int64_t lowest_of(ew_dtype t) {
    return is_signed(t) ? -(int64_t)highest_of(t) - 1 : 0;
}

#endif
