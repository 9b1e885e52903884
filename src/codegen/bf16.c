// Emits conversions to and from bf16 as integer operations: x86's own instruction flushes
// subnormals, and LLVM's calls a library.
#include "codegen/backend.h"

Value emit_from_bf16(Backend *b, Value x) {
    int lanes = lanes_of(x);
    Value wide = BUILD(b, ZExt, x, vector_type(b, EW_U32, lanes));
    return BUILD(b, BitCast, BUILD(b, Shl, wide, splat_bits(b, EW_U32, 16, lanes)),
                 vector_type(b, EW_F32, lanes));
}

// The low or high 16 bits of each float.
static Value halves(Backend *b, Value x, int high, bool alternating) {
    int lanes = lanes_of(x);
    Value bits = BUILD(b, BitCast, x, vector_type(b, EW_U32, lanes)), sides[2], order[64];
    bool blends = alternating && b->target->isa == AVX2; // which has no permute of 16-bit lanes
    for (int i = 0; i < 2; i++) {
        Value side = pick_lanes(b, bits, NULL, i * lanes / 2, 1, lanes / 2);
        if (blends && i != high)
            side = BUILD(b, BinOp, high ? LLVMLShr : LLVMShl, side,
                         splat_bits(b, EW_U32, 16, lanes / 2));
        sides[i] = BUILD(b, BitCast, side, vector_type(b, EW_U16, lanes));
    }
    for (int i = 0; i < lanes; i++)
        order[i] = i32(b, blends ? i + i % 2 * lanes
                                 : high + (alternating ? (i & ~1) + i % 2 * lanes : 2 * i));
    return BUILD(b, ShuffleVector, sides[0], sides[1], LLVMConstVector(order, lanes));
}

// Works on the halves apart, so that one operation serves twice the lanes.
Value emit_to_bf16(Backend *b, Value x, bool tame_nan, bool alternating) {
    int lanes = lanes_of(x);
    if (!tame_nan)
        x = BUILD(b, Select, BUILD(b, FCmp, LLVMRealUNO, x, x),
                  splat_bits(b, EW_F32, 0x7fc00000, lanes), x);
    Value low = halves(b, x, 0, alternating), high = halves(b, x, 1, alternating);
    // An even result rounds up only past the middle, and an odd one from the middle on.
    Value even = BUILD(b, And, BUILD(b, Not, high), splat_bits(b, EW_U16, 1, lanes));
    Value rest = call_intrinsic(b, "llvm.usub.sat", TYPES(LLVMTypeOf(low)), VALUES(low, even));
    return BUILD(b, Add, high, BUILD(b, LShr, rest, splat_bits(b, EW_U16, 15, lanes)));
}
