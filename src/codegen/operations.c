// Emits one operation on one vector.
#include "codegen/backend.h"

#include <math.h>

static Value overloaded(Backend *b, const char *name, const Value *x, int count) {
    Value arguments[3] = {x[0], x[count > 1], x[count - 1]};
    return call_intrinsic(b, name, TYPES(LLVMTypeOf(x[0])), arguments, count);
}

Value per_register(Backend *b, Node *node, const Value *x, PerRegister *emit) {
    int lanes = lanes_of(x[0]), full = b->target->machine.vector_bytes / DTYPES[node->type].size;
    int count = lanes > full ? lanes / full : 1;
    Value results[8];
    for (int i = 0; i < count; i++) {
        Value pieces[3] = {0};
        for (int k = 0; k < arity(node); k++)
            pieces[k] = pick_lanes(b, x[k], NULL, i * full, 1, full);
        results[i] = emit(b, node, pieces);
    }
    return pick_lanes(b, join_vectors(b, results, count), NULL, 0, 1, lanes);
}

// The immediates are those of Intel's manual.
static Value emit_float_tool(Backend *b, Node *node, const Value *x) {
    enum { NONE = -1, CURRENT_ROUNDING = 4, QUIET = 8 };
    static const struct {
        const char *name;
        int vectors, immediate;
    } TOOLS[] = {
        [N_SCALE] = {"mask.scalef", 2, NONE},         [N_EXPONENT] = {"mask.getexp", 1, NONE},
        [N_MANTISSA] = {"mask.getmant", 1, 12},       [N_REDUCE] = {"mask.reduce", 1, QUIET},
        [N_FRACTION] = {"mask.reduce", 1, QUIET | 1}, [N_MIN_MAGNITUDE] = {"mask.range", 2, 10},
        [N_MAX_MAGNITUDE] = {"mask.range", 2, 11},    [N_ROUGH_RSQRT] = {"rsqrt14", 1, NONE},
    };
    Value function = intrinsic(b,
                               format(b->context, "llvm.x86.avx512.%s.%s.512",
                                      TOOLS[node->code].name, node->type == EW_F32 ? "ps" : "pd"),
                               NO_TYPES);
    Value arguments[6] = {x[0], x[TOOLS[node->code].vectors - 1]};
    int count = TOOLS[node->code].vectors, immediate = TOOLS[node->code].immediate;
    if (node->code == N_REDUCE)
        immediate |= (int)real_of(node->in[1]) << 4;
    if (immediate != NONE)
        arguments[count++] = i32(b, immediate);
    arguments[count++] = LLVMConstNull(LLVMTypeOf(x[0]));
    arguments[count++] = LLVMConstAllOnes(LLVMIntTypeInContext(b->llvm, lanes_of(x[0])));
    arguments[count] = i32(b, CURRENT_ROUNDING);
    return call_function(b, function, arguments, (int)LLVMCountParams(function));
}

// For NEON, LLVM would make a float choice against a constant into fmaxnm, which does not skip a
// signalling NaN.
static Value emit_choice(Backend *b, Value mask, Value x, Value y) {
    LLVMTypeKind kind = LLVMGetTypeKind(LLVMGetElementType(LLVMTypeOf(x)));
    if (b->target->isa != NEON || kind == LLVMIntegerTypeKind)
        return BUILD(b, Select, mask, x, y);
    LLVMTypeRef bits = vector_type(b, kind == LLVMFloatTypeKind ? EW_U32 : EW_U64, lanes_of(x));
    Value first = BUILD(b, BitCast, x, bits), second = BUILD(b, BitCast, y, bits);
    Value changes = BUILD(b, Xor, first, second);
    changes = BUILD(b, And, changes, BUILD(b, SExt, mask, bits));
    return BUILD(b, BitCast, BUILD(b, Xor, second, changes), LLVMTypeOf(x));
}

Value prefer_second(Backend *b, bool least, Value x, Value y) {
    return emit_choice(b, BUILD(b, FCmp, least ? LLVMRealOLT : LLVMRealOGT, x, y), x, y);
}

static Value emit_float_extreme(Backend *b, Node *node, Value x, Value y) {
    bool least = node->code == N_MIN;
    if (b->target->isa == NEON)
        return overloaded(b, least ? "llvm.minimum" : "llvm.maximum", VALUES(x, y));
    uint64_t sign = 1ULL << (bits_of(node->type) - 1);
    Node *bound = node->in[1];
    if (is_constant(bound) && !isnan(real_of(bound))) {
        if (bound->bits != (least ? sign : 0))
            return prefer_second(b, least, y, x);
        return BUILD(b, Select, BUILD(b, FCmp, least ? LLVMRealOGE : LLVMRealOLE, x, y), y, x);
    }
    // The two orders differ only for two zeros or a NaN. Joining their bits keeps the NaN.
    Type whole = integer_type(bits_of(node->type), false);
    LLVMTypeRef type = vector_type(b, whole, lanes_of(x));
    Value one = BUILD(b, BitCast, prefer_second(b, least, x, y), type);
    Value other = BUILD(b, BitCast, prefer_second(b, least, y, x), type);
    Value bits = BUILD(b, Or, one, other);
    if (!least) {
        Value signs_differ =
            BUILD(b, And, BUILD(b, Xor, one, other), splat_bits(b, whole, sign, lanes_of(x)));
        bits = BUILD(b, Xor, bits, signs_differ);
    }
    return BUILD(b, BitCast, bits, LLVMTypeOf(x));
}

static Value emit_conversion(Backend *b, Type from, Type to, Value x) {
    LLVMTypeRef type = vector_type(b, to, lanes_of(x));
    if (is_float(from) && is_float(to))
        return BUILD(b, FPCast, x, type);
    if (is_float(from))
        return is_signed(to) ? BUILD(b, FPToSI, x, type) : BUILD(b, FPToUI, x, type);
    LLVMOpcode to_float = is_signed(from) ? LLVMSIToFP : LLVMUIToFP;
    if (to == EW_F32 && bits_of(from) == 64 && b->target->isa == NEON) {
        Value result = LLVMGetPoison(type); // For a whole vector LLVM rounds twice, through f64.
        for (int i = 0; i < lanes_of(x); i++) {
            Value lane = BUILD(b, Cast, to_float, BUILD(b, ExtractElement, x, i32(b, i)),
                               scalar_type(b, to));
            result = BUILD(b, InsertElement, result, lane, i32(b, i));
        }
        return result;
    }
    if (is_float(to))
        return BUILD(b, Cast, to_float, x, type);
    return BUILD(b, IntCast2, x, type, is_signed(from));
}

static Value emit_comparison(Backend *b, Node *node, Value x, Value y) {
    static const struct {
        LLVMRealPredicate real;
        LLVMIntPredicate with_sign, without;
    } PREDICATES[] = {[N_LT] = {LLVMRealOLT, LLVMIntSLT, LLVMIntULT},
                      [N_LE] = {LLVMRealOLE, LLVMIntSLE, LLVMIntULE},
                      [N_EQ] = {LLVMRealOEQ, LLVMIntEQ, LLVMIntEQ}};
    Type type = node->in[0]->type;
    if (is_float(type))
        return BUILD(b, FCmp, PREDICATES[node->code].real, x, y);
    return BUILD(
        b, ICmp,
        is_signed(type) ? PREDICATES[node->code].with_sign : PREDICATES[node->code].without, x, y);
}

Value emit_operation(Backend *b, Node *node, const Value *x) {
    int lanes = lanes_of(x[0]), count = arity(node);
    bool real = is_float(node->in[0]->type), sign = is_signed(node->in[0]->type);
    LLVMTypeRef type = vector_type(b, node->type, lanes);
    LLVMTypeRef halves = LLVMVectorType(LLVMHalfTypeInContext(b->llvm), lanes);
    switch (node->code) {
    case N_ADD: return BUILD(b, BinOp, real ? LLVMFAdd : LLVMAdd, x[0], x[1]);
    case N_SUB: return BUILD(b, BinOp, real ? LLVMFSub : LLVMSub, x[0], x[1]);
    case N_MUL: return BUILD(b, BinOp, real ? LLVMFMul : LLVMMul, x[0], x[1]);
    case N_DIV: return BUILD(b, BinOp, real ? LLVMFDiv : sign ? LLVMSDiv : LLVMUDiv, x[0], x[1]);
    case N_NEG: return real ? BUILD(b, FNeg, x[0]) : BUILD(b, Neg, x[0]);
    case N_ABS:
        return real ? overloaded(b, "llvm.fabs", x, 1)
                    : overloaded(b, "llvm.abs", VALUES(x[0], LLVMConstNull(b->i1)));
    case N_MIN:
    case N_MAX:
        if (real)
            return emit_float_extreme(b, node, x[0], x[1]);
        return overloaded(
            b, format(b->context, "llvm.%c%s", "us"[sign], CODE_INFO[node->code].name), x, count);
    case N_ADD_SATURATING: return overloaded(b, sign ? "llvm.sadd.sat" : "llvm.uadd.sat", x, count);
    case N_SUB_SATURATING: return overloaded(b, sign ? "llvm.ssub.sat" : "llvm.usub.sat", x, count);
    case N_MUL_OVERFLOWS:
        return BUILD(
            b, ExtractValue,
            overloaded(b, sign ? "llvm.smul.with.overflow" : "llvm.umul.with.overflow", x, count),
            1);
    case N_SHL: return BUILD(b, Shl, x[0], x[1]);
    case N_SHR: return BUILD(b, BinOp, sign ? LLVMAShr : LLVMLShr, x[0], x[1]);
    case N_AND: return BUILD(b, And, x[0], x[1]);
    case N_OR: return BUILD(b, Or, x[0], x[1]);
    case N_XOR: return BUILD(b, Xor, x[0], x[1]);
    case N_NOT: return BUILD(b, Not, x[0]);
    case N_LT:
    case N_LE:
    case N_EQ: return emit_comparison(b, node, x[0], x[1]);
    case N_SELECT: return emit_choice(b, x[0], x[1], x[2]);
    case N_SQRT: return overloaded(b, "llvm.sqrt", x, count);
    case N_FMA: return overloaded(b, "llvm.fma", x, count);
    case N_COPYSIGN: return overloaded(b, "llvm.copysign", x, count);
    case N_FLOOR: return overloaded(b, "llvm.floor", x, count);
    case N_CEIL: return overloaded(b, "llvm.ceil", x, count);
    case N_TRUNC: return overloaded(b, "llvm.trunc", x, count);
    case N_ROUND: return overloaded(b, "llvm.roundeven", x, count);
    case N_SCALE:
    case N_EXPONENT:
    case N_MANTISSA:
    case N_REDUCE:
    case N_FRACTION:
    case N_MIN_MAGNITUDE:
    case N_MAX_MAGNITUDE:
    case N_ROUGH_RSQRT: return per_register(b, node, x, emit_float_tool);
    case N_CONVERT: return emit_conversion(b, node->in[0]->type, node->type, x[0]);
    case N_BITCAST: return BUILD(b, BitCast, x[0], type);
    case N_FROM_F16: return BUILD(b, FPExt, BUILD(b, BitCast, x[0], halves), type);
    case N_TO_F16: return BUILD(b, BitCast, BUILD(b, FPTrunc, x[0], halves), type);
    case N_FROM_BF16: return emit_from_bf16(b, x[0]);
    case N_TO_BF16: return emit_to_bf16(b, x[0], node->in[0]->tame_nan, false);
    case N_LOOKUP: return emit_lookup(b, node, x[0]);
    case N_CONSTANT:
    case N_ARGUMENT:
    case N_RARE:
    case N_STATE:
    case N_REPEAT: break; // The loop has instructions of its own for these.
    }
    __builtin_unreachable();
}
