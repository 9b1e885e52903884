// The names of type sets, and NumPy's rules of promotion.
#include "base/types.h"

#include <string.h>

const NamedSet CONSTRAINTS[CONSTRAINT_COUNT] = {
    {"any", SET_ANY}, {"number", SET_NUMBER}, {"float", SET_FLOAT},
    {"int", SET_INT}, {"signed", SET_SIGNED}, {"unsigned", SET_UNSIGNED},
};

TypeSet set_named(const char *name) {
    for (int i = 0; i < CONSTRAINT_COUNT; i++)
        if (strcmp(name, CONSTRAINTS[i].name) == 0)
            return CONSTRAINTS[i].set;
    Type type = ew_dtype_named(name);
    return type ? 1U << type : 0;
}

// NumPy's "safe" casts, among which it counts those of 64-bit integers to f64.
static bool widens_to(Type from, Type to) {
    if (from == to || from == EW_BOOL || to == EW_F64)
        return true;
    if (to == EW_BOOL || bits_of(to) <= bits_of(from))
        return false;
    return is_float(to) || (is_integer(from) && (is_signed(to) || !is_signed(from)));
}

// The narrowest type of the set that both widen to.
static Type first_common(Type a, Type b, TypeSet set) {
    static const Type ORDER[] = {EW_BOOL, EW_I8,  EW_U8,  EW_I16,  EW_U16, EW_I32, EW_U32,
                                 EW_I64,  EW_U64, EW_F16, EW_BF16, EW_F32, EW_F64};
    for (size_t i = 0; i < sizeof ORDER / sizeof *ORDER; i++)
        if (in_set(set, ORDER[i]) && widens_to(a, ORDER[i]) && widens_to(b, ORDER[i]))
            return ORDER[i];
    return EW_NO_DTYPE;
}

Type promote_types(Type a, Type b) {
    return first_common(a, b, SET_ANY);
}

Type promote_weakly(Type type, Type weak) {
    bool is_higher = is_float(weak) ? !is_float(type) : is_integer(weak) && type == EW_BOOL;
    return is_higher ? weak : type;
}

Type promote_into(Type type, TypeSet set) {
    return first_common(type, type, set);
}
