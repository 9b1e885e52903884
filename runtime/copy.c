// Gathers, scatters, fills and transposes. Each routine is inlined at the four element sizes.
#include "copy.h"

#include "nest.h"
#include "vector.h"

enum { AHEAD = 16 }; // rows that a transpose prefetches, since the CPU does not foresee its jumps

// One dimension of a copy.
typedef struct {
    int64_t length, to, from;
} Axis;

// With constant steps the compiler turns this into loads, shuffles and stores of whole vectors.
VECTOR_INLINE void copy_evenly(char *restrict to, const char *restrict from, int64_t length,
                               int step, int size) {
    for (int64_t i = 0; i < length; i++)
        memcpy(to + i * size, from + i * step * size, size);
}

// No shuffle here crosses lanes, as the compiler's do.
VECTOR_INLINE Vector load_every_other(const char *from, int size) {
    return evens(load_lanes(from, 2 * LANE), load_lanes(from + LANE, 2 * LANE), size);
}

// The last element has no gap after it that may be read, so the last vector ends one short of it.
VECTOR_INLINE void copy_every_other(char *to, const char *from, int64_t length, int size) {
    int64_t last = (length - 1) * size;
    for (int64_t at = 0; at < last - VECTOR; at += VECTOR)
        store(to + at, load_every_other(from + 2 * at, size));
    store(to + last - VECTOR, load_every_other(from + 2 * (last - VECTOR), size));
    memcpy(to + last, from + 2 * last, size);
}

VECTOR_INLINE void copy_line(char *to, const char *from, Axis x, int size) {
    if (x.to == size && x.from == 2 * size && x.length > VECTOR / size) {
        copy_every_other(to, from, x.length, size);
    } else if (x.to == size && x.from == 3 * size) {
        copy_evenly(to, from, x.length, 3, size);
    } else if (x.to == size && x.from == 4 * size) {
        copy_evenly(to, from, x.length, 4, size);
    } else if (x.to == size && x.from == -size) {
        copy_evenly(to, from, x.length, -1, size);
    } else {
#pragma GCC unroll 4
        for (int64_t i = 0; i < x.length; i++)
            memcpy(to + i * x.to, from + i * x.from, size);
    }
}

// Copies rows of `piece` to twice `piece` bytes, each as two pieces that may overlap.
VECTOR_INLINE void copy_short_rows(char *to, const char *from, int64_t bytes, Axis y, int piece) {
    for (int64_t j = 0; j < y.length; j++) {
        memcpy(to + j * y.to, from + j * y.from, piece);
        memcpy(to + j * y.to + bytes - piece, from + j * y.from + bytes - piece, piece);
    }
}

VECTOR_CODE static void copy_rows(char *to, const char *from, int64_t bytes, Axis y) {
    if (bytes > 64) {
        for (int64_t j = 0; j < y.length; j++)
            memcpy(to + j * y.to, from + j * y.from, bytes);
    } else if (bytes >= 32) {
        copy_short_rows(to, from, bytes, y, 32);
    } else if (bytes >= 16) {
        copy_short_rows(to, from, bytes, y, 16);
    } else if (bytes >= 8) {
        copy_short_rows(to, from, bytes, y, 8);
    } else if (bytes >= 4) {
        copy_short_rows(to, from, bytes, y, 4);
    } else if (bytes >= 2) {
        copy_short_rows(to, from, bytes, y, 2);
    } else {
        copy_short_rows(to, from, bytes, y, 1);
    }
}

// Fills each row with one element, and returns how many rows it has done.
VECTOR_INLINE int64_t fill_rows(char *to, const char *from, int64_t bytes, Axis y, int size) {
    if (bytes >= VECTOR) {
        for (int64_t j = 0; j < y.length; j++) {
            Vector value = splat(from + j * y.from, size);
            for (int64_t at = 0; at < bytes - VECTOR; at += VECTOR)
                store(to + j * y.to + at, value);
            store(to + j * y.to + bytes - VECTOR, value);
        }
        return y.length;
    }
    // A store runs on into the next rows, which are written after it.
    int64_t rows = y.to == bytes ? y.length : 0;
    for (int64_t spill = VECTOR - bytes; rows > 0 && spill > 0; spill -= bytes)
        rows--;
#pragma GCC unroll 4
    for (int64_t j = 0; j < rows; j++)
        store(to + j * bytes, splat(from + j * y.from, size));
    return rows;
}

// Reads VECTOR / size rows of one lane each, and writes LANE / size rows of one vector each.
VECTOR_INLINE void transpose_block(char *to, int64_t to_pitch, const char *from, int64_t from_pitch,
                                   int size) {
    int n = LANE / size;
    Vector rows[LANE], zipped[LANE];
#pragma GCC unroll 16
    for (int i = 0; i < n; i++)
        rows[i] = load_lanes(from + i * from_pitch, n * from_pitch);
#pragma GCC unroll 4
    for (int round = 0; round < __builtin_ctz(n); round++) {
#pragma GCC unroll 16
        for (int i = 0; i < n; i++)
            zipped[i] = zip(rows[i / 2], rows[(i + n) / 2], i % 2, size);
#pragma GCC unroll 16
        for (int i = 0; i < n; i++)
            rows[i] = zipped[i];
    }
#pragma GCC unroll 16
    for (int i = 0; i < n; i++)
        store(to + i * to_pitch, rows[i]);
}

// `to` is packed along x and `from` along y. The last block of each overlaps the one before.
VECTOR_INLINE void transpose(char *to, const char *from, Axis x, Axis y, int size) {
    int64_t width = VECTOR / size, height = LANE / size;
    for (int64_t next_i = 0; next_i < x.length; next_i += width) {
        int64_t i = smaller(next_i, x.length - width);
        for (int64_t k = i + AHEAD; k < smaller(i + AHEAD + width, x.length); k++)
            for (int64_t at = 0; at < y.length * size; at += CACHE_LINE)
                __builtin_prefetch(from + k * x.from + at);
        for (int64_t next_j = 0; next_j < y.length; next_j += height) {
            int64_t j = smaller(next_j, y.length - height);
            transpose_block(to + i * size + j * y.to, y.to, from + i * x.from + j * size, x.from,
                            size);
        }
    }
}

// Merges a constant number of planes into pixels.
VECTOR_INLINE void interleave(char *restrict to, const char *restrict from, int64_t pitch,
                              int64_t length, int planes, int size) {
    for (int64_t i = 0; i < length; i++)
#pragma GCC unroll 4
        for (int plane = 0; plane < planes; plane++)
            memcpy(to + (i * planes + plane) * size, from + plane * pitch + i * size, size);
}

// Returns false if the plane is too narrow for vectors.
VECTOR_INLINE bool try_transpose(char *to, const char *from, Axis x, Axis y, int size) {
    bool to_pixels = y.to == x.length * size;
    if (x.length >= VECTOR / size && y.length >= LANE / size)
        transpose(to, from, x, y, size);
    else if (to_pixels && x.length == 2)
        interleave(to, from, x.from, y.length, 2, size);
    else if (to_pixels && x.length == 3)
        interleave(to, from, x.from, y.length, 3, size);
    else if (to_pixels && x.length == 4)
        interleave(to, from, x.from, y.length, 4, size);
    else
        return false;
    return true;
}

static void swap_axes(Axis *x, Axis *y) {
    Axis held = *x;
    *x = *y;
    *y = held;
}

VECTOR_INLINE void copy_sized_plane(char *to, const char *from, Axis x, Axis y, int size) {
    if (x.to == size && x.from == 0) {
        int64_t done = fill_rows(to, from, x.length * size, y, size);
        if (done == y.length)
            return;
        to += done * y.to;
        from += done * y.from;
        y.length -= done;
    }
    if (x.to == size && y.from == size && try_transpose(to, from, x, y, size))
        return;
    if (x.length < 8 && y.length > x.length)
        swap_axes(&x, &y);
    for (int64_t j = 0; j < y.length; j++)
        copy_line(to + j * y.to, from + j * y.from, x, size);
}

VECTOR_CODE static void copy_plane(char *to, const char *from, Axis x, Axis y, int size) {
    if (x.to != size && y.to == size)
        swap_axes(&x, &y);
    if (x.to == size && x.from == size)
        copy_rows(to, from, x.length * size, y);
    else if (size == 1)
        copy_sized_plane(to, from, x, y, 1);
    else if (size == 2)
        copy_sized_plane(to, from, x, y, 2);
    else if (size == 4)
        copy_sized_plane(to, from, x, y, 4);
    else
        copy_sized_plane(to, from, x, y, 8);
}

// Axes 0 and 1 make the planes.
static void copy_planes(char *to, const char *from, const Axis *axes, int last, int size) {
    if (last == 1) {
        copy_plane(to, from, axes[0], axes[1], size);
        return;
    }
    for (int64_t i = 0; i < axes[last].length; i++)
        copy_planes(to + i * axes[last].to, from + i * axes[last].from, axes, last - 1, size);
}

// How well an axis does as the second of the planes: best if a side is packed along it, else long.
static int64_t merit(Axis axis, int size) {
    bool packed = axis.to == size || axis.from == size;
    return packed && axis.length >= LANE / size ? INT64_MAX : axis.length;
}

void ew_rt_copy(char *to, const int64_t *to_stride, const char *from, const int64_t *from_stride,
                const int64_t *shape, int rank, int size) {
    Axis axes[NEST_DIMS];
    int count = 0;
    for (int d = 0; d < rank; d++) {
        Axis axis = {shape[d], to_stride[d], from_stride[d]}, *inner = &axes[count ? count - 1 : 0];
        if (count > 0 && axis.to == inner->to * inner->length &&
            axis.from == inner->from * inner->length)
            inner->length *= axis.length;
        else if (axis.length > 1)
            axes[count++] = axis;
    }
    for (; count < 2; count++)
        axes[count] = (Axis){.length = 1};
    for (int d = 2; d < count; d++)
        if (merit(axes[d], size) > merit(axes[1], size))
            swap_axes(&axes[1], &axes[d]);
    copy_planes(to, from, axes, count - 1, size);
}
