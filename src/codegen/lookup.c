// Emits table lookups: by permuting registers where the table fits in a few, else from memory.
#include "codegen/backend.h"

typedef struct {
    const uint64_t *bits;
    int count;
    Type type;
} Slice;

// The entries from `first` on, repeated as needed, as one register of `as`.
static Value table_register(Backend *b, Slice table, int first, Type as) {
    int bytes = b->target->machine.vector_bytes, lanes = bytes / DTYPES[table.type].size;
    Value entries[16];
    for (int i = 0; i < lanes; i++)
        entries[i] = scalar_constant(b, table.type, table.bits[(first + i) % table.count]);
    return BUILD(b, BitCast, LLVMConstVector(entries, lanes),
                 vector_type(b, as, bytes / DTYPES[as].size));
}

static Value permute_avx512(Backend *b, Slice table, Value index) {
    bool wide = bits_of(table.type) == 64;
    Type as = wide ? EW_F64 : EW_F32;
    Value low = table_register(b, table, 0, as);
    if (table.count <= lanes_of(index))
        return call_intrinsic(
            b, wide ? "llvm.x86.avx512.permvar.df.512" : "llvm.x86.avx512.permvar.sf.512", NO_TYPES,
            VALUES(low, index));
    return call_intrinsic(
        b, wide ? "llvm.x86.avx512.vpermi2var.pd.512" : "llvm.x86.avx512.vpermi2var.ps.512",
        NO_TYPES, VALUES(low, index, table_register(b, table, lanes_of(index), as)));
}

// Each 64-bit index's low word, twice.
static Value index_twice(Backend *b, Value index) {
    int count = 2 * lanes_of(index);
    Value words = BUILD(b, BitCast, index, vector_type(b, EW_U32, count)), order[8];
    for (int i = 0; i < count; i++)
        order[i] = i32(b, i & ~1);
    return BUILD(b, ShuffleVector, words, words, LLVMConstVector(order, count));
}

// The indices of the two 32-bit halves of each 64-bit entry.
static Value index_halves(Backend *b, Value index) {
    Value words = index_twice(b, index), odd = splat_bits(b, EW_U64, 1ULL << 32, lanes_of(index));
    return BUILD(b, Or, BUILD(b, Add, words, words), BUILD(b, BitCast, odd, LLVMTypeOf(words)));
}

static Value permute_avx2(Backend *b, Slice table, Value words) {
    bool in_lane = table.count * DTYPES[table.type].size <= 16;
    return call_intrinsic(b, in_lane ? "llvm.x86.avx.vpermilvar.ps.256" : "llvm.x86.avx2.permps",
                          NO_TYPES, VALUES(table_register(b, table, 0, EW_F32), words));
}

// Eight 64-bit entries are a register of low words and a register of high words.
static Value permute_avx2_by_words(Backend *b, Slice table, Value index) {
    uint64_t low[8], high[8];
    Value words = index_twice(b, index), order[8];
    for (int i = 0; i < 8; i++) {
        low[i] = (uint32_t)table.bits[i];
        high[i] = table.bits[i] >> 32;
        order[i] = i32(b, i % 2 ? 8 + i : i);
    }
    Value lows = permute_avx2(b, (Slice){low, 8, EW_U32}, words);
    Value highs = permute_avx2(b, (Slice){high, 8, EW_U32}, words);
    return BUILD(b, ShuffleVector, lows, highs, LLVMConstVector(order, 8));
}

static Value permute_neon(Backend *b, Slice table, Value words) {
    int size = DTYPES[table.type].size, word_count = table.count * size / 4;
    Value bytes = BUILD(b, And, words, splat_bits(b, EW_U32, word_count - 1, 4));
    bytes = BUILD(b, Add, BUILD(b, Mul, bytes, splat_bits(b, EW_U32, 0x04040404, 4)),
                  splat_bits(b, EW_U32, 0x03020100, 4));
    LLVMTypeRef type = vector_type(b, EW_U8, 16);
    Value arguments[5];
    int count = (word_count + 3) / 4;
    for (int i = 0; i < count; i++)
        arguments[i] = table_register(b, table, i * 16 / size, EW_U8);
    arguments[count] = BUILD(b, BitCast, bytes, type);
    return call_intrinsic(b, format(b->context, "llvm.aarch64.neon.tbl%d", count), TYPES(type),
                          arguments, count + 1);
}

static int bytes_per_permute(const Backend *b) {
    return b->target->isa == AVX512 ? 128 : b->target->isa == AVX2 ? 32 : 64;
}

static Value permute(Backend *b, Slice table, Value index) {
    int lanes = lanes_of(index), width = bits_of(table.type);
    LLVMTypeRef type = vector_type(b, table.type, lanes);
    if (b->target->isa == AVX2 && width == 64 && table.count == 8)
        return BUILD(b, BitCast, permute_avx2_by_words(b, table, index), type);
    if (table.count * DTYPES[table.type].size > bytes_per_permute(b)) {
        Slice low = {table.bits, table.count / 2, table.type}, high = low;
        high.bits += low.count;
        Value to_sign =
            splat_bits(b, integer_type(width, true), width - 1 - __builtin_ctz(low.count), lanes);
        Value in_high = BUILD(b, ICmp, LLVMIntSLT, BUILD(b, Shl, index, to_sign),
                              LLVMConstNull(LLVMTypeOf(index)));
        Value from_high = permute(b, high, index);
        return BUILD(b, Select, in_high, from_high, permute(b, low, index));
    }
    Value entries = NULL;
    if (b->target->isa == AVX512)
        entries = permute_avx512(b, table, index);
    else
        entries = (b->target->isa == AVX2 ? permute_avx2 : permute_neon)(
            b, table, width == 64 ? index_halves(b, index) : index);
    return BUILD(b, BitCast, entries, type);
}

static Value permute_register(Backend *b, Node *node, const Value *index) {
    return permute(b, (Slice){node->table->bits, node->table->count, node->type}, *index);
}

static Value table_in_memory(Backend *b, Node *node) {
    const Entries *table = node->table;
    Value *entries = NEW(b->context, Value, table->count);
    for (int i = 0; i < table->count; i++)
        entries[i] = scalar_constant(b, node->type, table->bits[i]);
    Value array = LLVMConstArray2(scalar_type(b, node->type), entries, table->count);
    for (Value global = LLVMGetFirstGlobal(b->module); global; global = LLVMGetNextGlobal(global))
        if (LLVMGetInitializer(global) == array)
            return global;
    return private_constant(b, array);
}

Value emit_lookup(Backend *b, Node *node, Value index) {
    int lanes = lanes_of(index), count = node->table->count;
    if (count * DTYPES[node->type].size <= 2 * bytes_per_permute(b))
        return per_register(b, node, &index, permute_register);
    index = BUILD(b, And, index, splat_bits(b, node->in[0]->type, count - 1, lanes));
    Value addresses =
        BUILD(b, GEP2, scalar_type(b, node->type), table_in_memory(b, node), VALUES(index));
    LLVMTypeRef type = vector_type(b, node->type, lanes);
    return call_masked(b, "llvm.masked.gather", type, LLVMTypeOf(addresses),
                       VALUES(addresses, splat_bits(b, EW_BOOL, 1, lanes), LLVMConstNull(type)), 1);
}
