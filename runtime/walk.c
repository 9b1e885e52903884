// Cuts a nest into tiles in which every operand is packed, in its own memory or in a buffer.
//
// A tile has some rows, and each row is one call of the loop. A row covers the innermost dimensions
// of the nest: all of each but the last. The next dimension counts the rows.
#include "walk.h"

#include "copy.h"

enum {
    TILE_BYTES = 16 << 10,   // all the buffers of a tile, which stay in L1
    PATTERN_BYTES = 8 << 10, // when they only repeat a pattern, which the rest would push out of L1
    TRANSPOSE_BYTES =
        256 << 10,  // when an operand is transposed; past the cache, 1.5 times as fast as 64 KiB
    TILE_ROWS = 32, // at most
    TRANSPOSE_ROWS = 128, // so that each visit to that operand reads several cache lines
    ROW_MULTIPLE = 64,    // elements; such rows need no masked tail and keep their alignment
    SHORT_ROW = 64,       // shorter rows are joined, even if that takes copies
    MEDIUM_ROW = 512,     // shorter rows are joined if that takes none
    STREAMED_ROW = 256,   // shorter rows have too few whole cache lines to stream, so they join
};

typedef enum { ACCESS_DIRECT, ACCESS_GATHER, ACCESS_SCATTER, ACCESS_DISCARD } Access;

// The state of one operand.
typedef struct {
    Access access;
    char *start;      // of the first row: in the operand, or its buffer
    int64_t pitch;    // from row to row, as the loop sees them
    const char *held; // the tile that the buffer holds, and its extents
    int64_t held_length, held_rows;
} Track;

typedef struct {
    ew_loop *loop;
    Nest *nest;
    WalkMode mode;
    int row_rank;         // how many dimensions a row covers
    int64_t inner;        // the elements of those but the last
    int64_t length, rows; // of a whole tile, along that last dimension and the next
    Track *tracks;
    void **pointers;
    uint8_t *repeats;
    bool any_repeats;
    int64_t visited;
    ew_fault *fault;
} Walk;

static size_t state_bytes(int count) {
    return round_up(count * (int64_t)(sizeof(Track) + sizeof(void *) + 1), CACHE_LINE);
}

size_t ew_rt_walk_bytes(int count, int64_t elements, WalkMode mode) {
    int64_t widest = count * (int64_t)sizeof(double);
    int64_t buffers = larger(mode.transposes ? TRANSPOSE_BYTES : TILE_BYTES, widest * MEDIUM_ROW);
    if (elements < buffers)
        buffers = smaller(buffers, widest * elements);
    int64_t rows = smaller(mode.transposes ? TRANSPOSE_ROWS : TILE_ROWS, elements);
    int64_t padding = rows * count * 2 * CACHE_LINE;
    return state_bytes(count) + round_up(buffers + padding, CACHE_LINE);
}

static bool is_copied(const Track *track) {
    return track->access == ACCESS_GATHER || track->access == ACCESS_SCATTER;
}

static bool is_packed(const Nest *nest, const Operand *operand, int rank) {
    int64_t bytes = operand->size;
    for (int d = 0; d < rank; bytes *= nest->shape[d++])
        if (operand->stride[d] != bytes)
            return false;
    return true;
}

static bool is_constant(const Operand *operand, int rank) {
    for (int d = 0; d < rank; d++)
        if (operand->stride[d] != 0)
            return false;
    return true;
}

// Whether each operand is packed in `rank` dimensions, or is a pattern that repeats along `d`.
static bool is_patterned(const Nest *nest, int rank, int d) {
    for (const Operand *o = nest->operands; o < nest->operands + nest->count; o++)
        if (o->stride[d] != 0 && !is_packed(nest, o, rank))
            return false;
    return true;
}

// Whether rows can take in dimension d with no copies but of patterns that are used many times.
static bool joins_freely(const Nest *nest, int d) {
    return (nest->shape[d] >= 64 && is_patterned(nest, d + 1, d)) ||
           (d + 1 < nest->rank && nest->shape[d + 1] >= 4 && is_patterned(nest, d + 1, d + 1));
}

static void choose_rows(Walk *walk) {
    Nest *nest = walk->nest;
    int rank = 1;
    walk->inner = 1;
    for (; rank < nest->rank; rank++) {
        int64_t row = walk->inner * nest->shape[rank - 1];
        int64_t enough = walk->mode.stream ? STREAMED_ROW : SHORT_ROW;
        if (row >= (joins_freely(nest, rank) ? MEDIUM_ROW : enough))
            break;
        walk->inner = row;
    }
    walk->row_rank = rank;
    if (rank == nest->rank) {
        nest->shape[nest->rank++] = 1;
        for (int i = 0; i < nest->count; i++)
            nest->operands[i].stride[rank] = 0;
    }
}

// Whether what every buffer holds stays the same along dimension d.
static bool buffers_repeat(const Walk *walk, int d) {
    for (int i = 0; i < walk->nest->count; i++)
        if (is_copied(&walk->tracks[i]) && walk->nest->operands[i].stride[d] != 0)
            return false;
    return true;
}

// Returns the bytes that one element of each buffered operand takes.
static int choose_access(Walk *walk) {
    const Nest *nest = walk->nest;
    int inputs = 0, bytes = 0;
    for (int i = 0; i < nest->count; i++)
        inputs += nest->operands[i].role == EW_INPUT;
    for (int i = 0; i < nest->count; i++) {
        const Operand *operand = &nest->operands[i];
        Access access = ACCESS_DIRECT;
        walk->repeats[i] =
            operand->role == EW_INPUT && inputs > 1 && is_constant(operand, walk->row_rank);
        walk->any_repeats |= walk->repeats[i];
        if (operand->role == EW_OUTPUT && walk->mode.dry)
            access = ACCESS_DISCARD;
        else if (operand->role != EW_PARAM && !walk->repeats[i] &&
                 !is_packed(nest, operand, walk->row_rank))
            access = operand->role == EW_INPUT ? ACCESS_GATHER : ACCESS_SCATTER;
        walk->tracks[i] = (Track){.access = access};
        bytes += access == ACCESS_DIRECT ? 0 : operand->size;
        walk->mode.stream &= operand->role != EW_OUTPUT || access == ACCESS_DIRECT;
    }
    return bytes;
}

// If a copied operand is finest along a dimension that rows do not cover, makes that count them.
static bool align_transpose(Walk *walk) {
    Nest *nest = walk->nest;
    for (int i = 0; i < nest->count; i++) {
        if (!is_copied(&walk->tracks[i]))
            continue;
        int finest = ew_rt_finest_dim(nest, &nest->operands[i]);
        if (finest >= walk->row_rank && !is_constant(&nest->operands[i], walk->row_rank)) {
            ew_rt_swap_dims(nest, walk->row_rank, finest);
            return true;
        }
    }
    return false;
}

static void choose_tile(Walk *walk, int buffered_bytes) {
    const int64_t *whole = &walk->nest->shape[walk->row_rank - 1];
    if (buffered_bytes == 0) {
        walk->length = whole[0];
        walk->rows = whole[1];
        return;
    }
    bool transposed = walk->mode.transposes && align_transpose(walk);
    int64_t bytes = buffers_repeat(walk, walk->row_rank - 1) ? PATTERN_BYTES : TILE_BYTES;
    int64_t room = (transposed ? TRANSPOSE_BYTES : bytes) / buffered_bytes;
    room = larger(room, larger(walk->inner, ROW_MULTIPLE));
    int64_t rows = smaller(whole[1], transposed ? TRANSPOSE_ROWS : TILE_ROWS);
    int64_t length = larger(larger(transposed ? room / rows : room, ROW_MULTIPLE) / walk->inner, 1);
    int64_t multiple = ROW_MULTIPLE >> __builtin_ctzll(walk->inner | ROW_MULTIPLE);
    walk->length = smaller(length > multiple ? length & -multiple : length, whole[0]);
    walk->rows = 1;
    bool whole_rows = walk->length == whole[0];
    if ((whole_rows || !walk->mode.in_order) && buffers_repeat(walk, walk->row_rank))
        walk->rows = rows;
    else if (whole_rows || transposed)
        walk->rows = smaller(room / (walk->inner * walk->length), rows);
}

static void place_buffers(Walk *walk, char *space) {
    for (int i = 0; i < walk->nest->count; i++) {
        const Operand *operand = &walk->nest->operands[i];
        Track *track = &walk->tracks[i];
        track->pitch = operand->stride[walk->row_rank];
        if (track->access == ACCESS_DIRECT)
            continue;
        // An odd number of cache lines spreads a column over the sets of the cache.
        int64_t bytes = round_up(walk->inner * walk->length * operand->size, CACHE_LINE);
        bytes |= CACHE_LINE;
        bool one_row = track->pitch == 0 || track->access == ACCESS_DISCARD;
        track->start = space;
        track->pitch = one_row ? 0 : bytes;
        space += one_row ? bytes : bytes * walk->rows;
    }
}

// Gathers or scatters one operand's part of a tile.
static void copy_tile(const Walk *walk, int i, int64_t length, int64_t rows) {
    const Operand *operand = &walk->nest->operands[i];
    const Track *track = &walk->tracks[i];
    int64_t shape[NEST_DIMS], packed[NEST_DIMS], bytes = operand->size;
    int rank = walk->row_rank;
    for (int d = 0; d < rank; bytes *= shape[d++]) {
        shape[d] = d == rank - 1 ? length : walk->nest->shape[d];
        packed[d] = bytes;
    }
    shape[rank] = track->pitch == 0 ? 1 : rows;
    packed[rank++] = track->pitch;
    if (track->access == ACCESS_GATHER)
        ew_rt_copy(track->start, packed, operand->data, operand->stride, shape, rank,
                   operand->size);
    else
        ew_rt_copy(operand->data, operand->stride, track->start, packed, shape, rank,
                   operand->size);
}

__attribute__((always_inline)) static inline ew_status loop_over_rows(Walk *walk,
                                                                      const Track *tracks,
                                                                      void **pointers, int count,
                                                                      int64_t n, int64_t rows) {
    const uint8_t *repeats = walk->any_repeats ? walk->repeats : NULL;
    int stream = walk->mode.stream && n >= STREAMED_ROW;
    for (int64_t row = 0; row < rows; row++) {
#pragma GCC unroll 4
        for (int i = 0; i < count; i++)
            pointers[i] = tracks[i].start + row * tracks[i].pitch;
        ew_status status = walk->loop(n, pointers, repeats, stream, walk->fault);
        if (status != EW_OK) {
            walk->fault->index += walk->visited + row * n;
            return status;
        }
    }
    walk->visited += rows * n;
    return EW_OK;
}

// The cheapest kernels have three operands. Holding those in registers takes a fifth off the time
// of rows of 64 to 256 elements.
__attribute__((noinline)) static ew_status run_rows(Walk *walk, int64_t n, int64_t rows) {
    const Track *t = walk->tracks;
    if (walk->nest->count == 3)
        return loop_over_rows(walk, (Track[]){t[0], t[1], t[2]}, (void *[3]){0}, 3, n, rows);
    return loop_over_rows(walk, t, walk->pointers, walk->nest->count, n, rows);
}

static ew_status run_tile(Walk *walk, int64_t length, int64_t rows) {
    int count = walk->nest->count;
    for (int i = 0; i < count; i++) {
        Track *track = &walk->tracks[i];
        char *data = walk->nest->operands[i].data;
        if (track->access == ACCESS_DIRECT)
            track->start = data;
        if (track->access == ACCESS_GATHER &&
            (track->held != data || track->held_length < length || track->held_rows < rows)) {
            copy_tile(walk, i, length, rows);
            track->held = data;
            track->held_length = length;
            track->held_rows = rows;
        }
    }
    ew_status status = run_rows(walk, walk->inner * length, rows);
    if (status != EW_OK)
        return status;
    for (int i = 0; i < count; i++)
        if (walk->tracks[i].access == ACCESS_SCATTER)
            copy_tile(walk, i, length, rows);
    return EW_OK;
}

static void advance(Nest *nest, int d, int64_t steps) {
    for (Operand *o = nest->operands; o < nest->operands + nest->count; o++)
        o->data += o->stride[d] * steps;
}

// Runs the tiles of dimension d and those within it, and leaves the operands where they were.
static ew_status run_dim(Walk *walk, int d, int64_t rows) {
    int64_t whole = walk->nest->shape[d];
    int64_t step = d > walk->row_rank ? 1 : d == walk->row_rank ? walk->rows : walk->length;
    for (int64_t at = 0;; at += step) {
        int64_t extent = smaller(step, whole - at);
        ew_status status =
            d < walk->row_rank ? run_tile(walk, extent, rows) : run_dim(walk, d - 1, extent);
        if (status != EW_OK || at + step >= whole) {
            advance(walk->nest, d, -at);
            return status;
        }
        advance(walk->nest, d, step);
    }
}

ew_status ew_rt_walk(ew_loop *loop, Nest *nest, WalkMode mode, char *scratch, ew_fault *fault) {
    Walk walk = {.loop = loop, .nest = nest, .mode = mode, .fault = fault};
    walk.tracks = (Track *)scratch;
    walk.pointers = (void **)(walk.tracks + nest->count);
    walk.repeats = (uint8_t *)(walk.pointers + nest->count);
    choose_rows(&walk);
    choose_tile(&walk, choose_access(&walk));
    place_buffers(&walk, scratch + state_bytes(nest->count));
    ew_status status = run_dim(&walk, nest->rank - 1, 1);
#if defined(__x86_64__)
    if (walk.mode.stream)
        __builtin_ia32_sfence(); // nothing else orders streaming stores; aarch64's are as others
#endif
    return status;
}
