// Emits a loop's loads and stores.
#include "codegen/memory.h"

static const Operand *operand_at(const Memory *m, int operand) {
    return &m->loop->program.operands[operand];
}

static int size_of(const Memory *m, int operand) {
    return DTYPES[operand_at(m, operand)->node->type].size;
}

static Type stored_type(const Memory *m, int operand) {
    Type type = operand_at(m, operand)->node->type;
    return type == EW_BOOL ? EW_U8 : type;
}

static LLVMTypeRef stored_vector(const Memory *m, int operand) {
    return vector_type(m->b, stored_type(m, operand), m->loop->lanes);
}

static Value from_stored(Memory *m, int operand, Value value) {
    return operand_at(m, operand)->node->type == EW_BOOL ? BUILD(m->b, IsNotNull, value) : value;
}

static Value to_stored(Memory *m, int operand, Value value) {
    if (operand_at(m, operand)->node->type != EW_BOOL)
        return value;
    return BUILD(m->b, ZExt, value, vector_type(m->b, EW_U8, lanes_of(value)));
}

static bool can_mask(const Memory *m, int operand) {
    Isa isa = m->b->target->isa;
    return isa == AVX512 || (isa == AVX2 && size_of(m, operand) >= 4);
}

static Value element_address(Memory *m, int operand, Value base, Value index) {
    return BUILD(m->b, GEP2, scalar_type(m->b, stored_type(m, operand)), base, VALUES(index));
}

static Value address_of(Memory *m, int operand, int ahead) {
    const Stream *stream = &m->streams[operand];
    Value index = stream->advances ? BUILD(m->b, And, m->index, stream->advances) : m->index;
    return element_address(m, operand, element_address(m, operand, stream->base, index),
                           i64(m->b, ahead));
}

static Value splat_first(Memory *m, int operand) {
    LLVMTypeRef type = scalar_type(m->b, stored_type(m, operand));
    return splat(m->b, load_from(m->b, type, m->streams[operand].base, 1), m->loop->lanes);
}

Memory open_operands(Backend *b, const Loop *loop, Value operands) {
    Memory m = {b, loop, .streams = NEW(b->context, Stream, loop->program.operand_count)};
    for (int i = 0; i < loop->program.operand_count; i++) {
        m.streams[i].base = load_from(b, b->pointer, offset_by(b, operands, i64(b, 8 * i)), 8);
        if (operand_at(&m, i)->role != EW_PARAM && !can_mask(&m, i))
            m.streams[i].spare = stack_slot(b, stored_vector(&m, i), 16);
    }
    return m;
}

Value load_param(Memory *m, int operand) {
    return from_stored(m, operand, splat_first(m, operand));
}

static void follow_repeat(Memory *m, int operand, Value repeats) {
    Backend *b = m->b;
    const Loop *loop = m->loop;
    Stream *stream = &m->streams[operand];
    Label before = here(b), fill = new_label(b, "fill"), after = new_label(b, "filled");
    Value flag = load_from(b, b->i8, offset_by(b, repeats, i64(b, operand)), 1);
    branch_seldom(b, BUILD(b, IsNotNull, flag), fill, after);
    move_to(b, fill);
    Value copies = stack_slot(b, LLVMArrayType2(stored_vector(m, operand), loop->parts),
                              b->target->machine.vector_bytes);
    Value first = splat_first(m, operand);
    for (int part = 0; part < loop->parts; part++)
        store_to(b, first, element_address(m, operand, copies, i64(b, part * loop->lanes)), 1);
    LLVMBuildBr(b->builder, after);
    move_to(b, after);
    add_incoming(stream->base = new_phi(b, stream->base, before), copies, fill);
    add_incoming(stream->advances = new_phi(b, i64(b, -1), before), i64(b, 0), fill);
}

void follow_repeats(Memory *m, Value repeats) {
    Backend *b = m->b;
    int count = m->loop->program.operand_count;
    Value none = private_constant(b, LLVMConstNull(LLVMArrayType2(b->i8, count)));
    repeats = BUILD(b, Select, BUILD(b, IsNull, repeats), none, repeats);
    for (int i = 0; i < count; i++)
        if (operand_at(m, i)->role == EW_INPUT)
            follow_repeat(m, i, repeats);
}

// Narrow results are stored several parts at a time, to fill a register.
static int parts_per_store(const Memory *m, int operand) {
    int parts = 1;
    if (operand_at(m, operand)->node->code == N_TO_F16)
        return 1; // The conversion itself stores.
    while (m->loop->parts % (2 * parts) == 0 &&
           2 * parts * m->loop->lanes * size_of(m, operand) <= m->b->target->machine.vector_bytes)
        parts *= 2;
    return parts;
}

static int alignment_of(const Memory *m, int operand) {
    int bytes = parts_per_store(m, operand) * m->loop->lanes * size_of(m, operand);
    return bytes < m->b->target->machine.vector_bytes ? bytes : m->b->target->machine.vector_bytes;
}

static Value misalignment(Memory *m, int operand, Value address) {
    Backend *b = m->b;
    return BUILD(b, And, BUILD(b, Neg, BUILD(b, PtrToInt, address, b->i64)),
                 i64(b, alignment_of(m, operand) - 1));
}

Value elements_to_align(Memory *m, Value n, Value *streaming) {
    enum { TILES_WORTH_ALIGNING = 8 };
    Backend *b = m->b;
    int count = m->loop->program.operand_count, last = count - 1;
    Value head =
        BUILD(b, UDiv, misalignment(m, last, m->streams[last].base), i64(b, size_of(m, last)));
    Value enough = i64(b, TILES_WORTH_ALIGNING * m->loop->parts * m->loop->lanes);
    head = BUILD(b, Select, BUILD(b, ICmp, LLVMIntSGE, n, enough), head, i64(b, 0));
    for (int i = 0; i < count; i++) {
        if (operand_at(m, i)->role != EW_OUTPUT)
            continue;
        Value start = element_address(m, i, m->streams[i].base, head);
        *streaming = BUILD(b, And, *streaming, BUILD(b, IsNull, misalignment(m, i, start)));
    }
    return head;
}

Value load_part(Memory *m, int operand, Value index, int part) {
    Backend *b = m->b;
    m->index = index;
    int lanes = m->loop->lanes;
    LLVMTypeRef type = stored_vector(m, operand);
    if (!m->loop->dealt)
        return from_stored(m, operand, load_from(b, type, address_of(m, operand, part * lanes), 1));
    Value both =
        load_from(b, vector_type(b, EW_U32, lanes), address_of(m, operand, (part & ~1) * lanes), 1);
    return BUILD(b, Trunc, part % 2 ? BUILD(b, LShr, both, splat_bits(b, EW_U32, 16, lanes)) : both,
                 type);
}

void prepare_store(Memory *m, int operand, const Value *pieces) {
    int parts = parts_per_store(m, operand), group = parts * m->loop->lanes / lanes_of(pieces[0]);
    for (int i = 0; i < m->loop->parts / parts; i++)
        m->streams[operand].stores[i] =
            to_stored(m, operand, join_vectors(m->b, pieces + i * group, group));
}

static void store_output(Memory *m, int operand, bool streaming) {
    Backend *b = m->b;
    int parts = parts_per_store(m, operand);
    for (int i = 0; i < m->loop->parts / parts; i++) {
        Value store = store_to(b, m->streams[operand].stores[i],
                               address_of(m, operand, i * parts * m->loop->lanes),
                               streaming ? alignment_of(m, operand) : 1);
        LLVMMetadataRef one = LLVMValueAsMetadata(i32(b, 1));
        if (streaming)
            LLVMSetMetadata(store, LLVMGetMDKindIDInContext(b->llvm, "nontemporal", 11),
                            LLVMMetadataAsValue(b->llvm, LLVMMDNodeInContext2(b->llvm, &one, 1)));
    }
}

void store_tile(Memory *m, Value index, Value streaming) {
    Backend *b = m->b;
    m->index = index;
    Label ways[] = {new_label(b, "store"), new_label(b, "stream")},
          after = new_label(b, "main.next");
    branch_seldom(b, streaming, ways[1], ways[0]);
    for (int streams = 0; streams < 2; streams++) {
        move_to(b, ways[streams]);
        for (int i = 0; i < m->loop->program.operand_count; i++)
            if (operand_at(m, i)->role == EW_OUTPUT)
                store_output(m, i, streams);
        LLVMBuildBr(b->builder, after);
    }
    move_to(b, after);
}

static Value is_partial(Memory *m) {
    return BUILD(m->b, ICmp, LLVMIntNE, m->count, i64(m->b, m->loop->lanes));
}

// In a partial vector, moves the elements of each operand that cannot be masked, one by one.
static void copy_spares(Memory *m, ew_role role) {
    Backend *b = m->b;
    Label before = here(b), copy = NULL;
    Value lane = NULL;
    for (int i = 0; i < m->loop->program.operand_count; i++) {
        if (operand_at(m, i)->role != role || !m->streams[i].spare)
            continue;
        Value tensor = m->streams[i].address, spare = m->streams[i].spare;
        if (role == EW_INPUT) {
            move_to(b, before);
            store_to(b, LLVMConstNull(stored_vector(m, i)), spare, 16);
        }
        move_to(b, copy = copy ? copy : new_label(b, "edge.copy"));
        lane = lane ? lane : new_phi(b, i64(b, 0), before);
        Value from = element_address(m, i, role == EW_INPUT ? tensor : spare, lane);
        Value to = element_address(m, i, role == EW_INPUT ? spare : tensor, lane);
        store_to(b, load_from(b, scalar_type(b, stored_type(m, i)), from, 1), to, 1);
    }
    if (!copy)
        return;
    Label after = new_label(b, "edge.copied");
    Value next = BUILD(b, Add, lane, i64(b, 1));
    add_incoming(lane, next, copy);
    LLVMBuildCondBr(b->builder, BUILD(b, ICmp, LLVMIntEQ, next, m->count), after, copy);
    move_to(b, before);
    branch_seldom(b, is_partial(m), copy, after);
    move_to(b, after);
}

void begin_edge(Memory *m, Value index, Value count) {
    Backend *b = m->b;
    int lanes = m->loop->lanes;
    m->index = index;
    m->count = count;
    Type type = integer_type(8 * b->target->machine.vector_bytes / lanes, true);
    Value numbers[64];
    for (int i = 0; i < lanes; i++)
        numbers[i] = scalar_constant(b, type, i);
    m->active = BUILD(b, ICmp, LLVMIntSLT, LLVMConstVector(numbers, lanes),
                      splat(b, BUILD(b, TruncOrBitCast, count, scalar_type(b, type)), lanes));
    for (int i = 0; i < m->loop->program.operand_count; i++)
        if (m->streams[i].spare)
            m->streams[i].address = address_of(m, i, 0);
    copy_spares(m, EW_INPUT);
}

static Value whole_vector_at(Memory *m, int operand) {
    const Stream *stream = &m->streams[operand];
    return BUILD(m->b, Select, is_partial(m), stream->spare, stream->address);
}

Value load_edge(Memory *m, int operand) {
    Backend *b = m->b;
    LLVMTypeRef type = stored_vector(m, operand);
    if (!can_mask(m, operand))
        return from_stored(m, operand, load_from(b, type, whole_vector_at(m, operand), 1));
    return from_stored(
        m, operand,
        call_masked(b, "llvm.masked.load", type, b->pointer,
                    VALUES(address_of(m, operand, 0), m->active, LLVMConstNull(type)), 1));
}

static void store_masked(Memory *m, Value value, Value address) {
    call_masked(m->b, "llvm.masked.store", LLVMTypeOf(value), m->b->pointer,
                VALUES(value, address, m->active), 2);
}

// AVX2's masked store is microcode on a Zen 3, so whole vectors go around it.
static void store_masked_if_partial(Memory *m, Value value, Value address) {
    Backend *b = m->b;
    Label part = new_label(b, "edge.part"), whole = new_label(b, "edge.whole");
    Label after = new_label(b, "edge.stored");
    branch_seldom(b, is_partial(m), part, whole);
    move_to(b, part);
    store_masked(m, value, address);
    LLVMBuildBr(b->builder, after);
    move_to(b, whole);
    store_to(b, value, address, 1);
    LLVMBuildBr(b->builder, after);
    move_to(b, after);
}

void store_edge(Memory *m, int operand, Value value) {
    value = to_stored(m, operand, value);
    if (!can_mask(m, operand))
        store_to(m->b, value, whole_vector_at(m, operand), 1);
    else if (m->b->target->isa == AVX2)
        store_masked_if_partial(m, value, address_of(m, operand, 0));
    else
        store_masked(m, value, address_of(m, operand, 0));
}

void end_edge(Memory *m) {
    copy_spares(m, EW_OUTPUT);
    m->count = m->active = NULL;
}
