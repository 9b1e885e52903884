// Sets of element types, and the relations between types that the compiler needs.
#ifndef EW_TYPES_H
#define EW_TYPES_H

#include "dtype.h"

typedef ew_dtype Type;
typedef uint32_t TypeSet;

enum {
    SET_BOOL = 1 << EW_BOOL,
    SET_SIGNED = 1 << EW_I8 | 1 << EW_I16 | 1 << EW_I32 | 1 << EW_I64,
    SET_UNSIGNED = 1 << EW_U8 | 1 << EW_U16 | 1 << EW_U32 | 1 << EW_U64,
    SET_FLOAT = 1 << EW_F16 | 1 << EW_BF16 | 1 << EW_F32 | 1 << EW_F64,
    SET_INT = SET_SIGNED | SET_UNSIGNED,
    SET_NUMBER = SET_INT | SET_FLOAT,
    SET_ANY = SET_NUMBER | SET_BOOL,
};

static inline bool in_set(TypeSet set, Type type) {
    return set >> type & 1;
}

static inline const char *type_name(Type type) {
    return DTYPES[type].name;
}

static inline Type integer_type(int bits, bool with_sign) {
    return (with_sign ? EW_I8 : EW_U8) + __builtin_ctz(bits / 8);
}

typedef struct {
    const char *name;
    TypeSet set;
} NamedSet;

// Each comes before those that it contains.
enum { CONSTRAINT_COUNT = 6 };
extern const NamedSet CONSTRAINTS[CONSTRAINT_COUNT];

// The set that a constraint or a type's name stands for, or 0.
TypeSet set_named(const char *name);

// NumPy 2's result type. bf16 goes as f16 does, and the two together give f32.
Type promote_types(Type a, Type b);

// The same for `type` with a Python scalar, whose type `weak` counts only by its kind, or is none.
Type promote_weakly(Type type, Type weak);

// The first type of the set that NumPy would convert `type` to, or EW_NO_DTYPE.
Type promote_into(Type type, TypeSet set);

#endif
