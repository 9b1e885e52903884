// Compares the tensor call with an index-by-index model, over random shapes, strides and overlaps.
// It needs only libc, so that it can be cross-compiled. Usage: model CASES [FIRST_SEED]
#include "mock.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { RANK = 5, TENSORS = 7, MAX_ELEMENTS = 60000, REGION = 4 << 20 };

// Each tensor lies in a region of its own, against an unmapped page, or in an earlier tensor's.
typedef struct {
    int rank, size, region;
    int64_t shape[RANK], strides[RANK];
    int64_t offset, low, high; // of the first element in the region; its bytes' range from there
} Tensor;

static uint64_t state;
static char *regions[TENSORS], *expected[TENSORS];
static int64_t used[TENSORS][2];
static Tensor tensors[TENSORS];
static int rank;
static int64_t shape[RANK], elements;

static int64_t below(int64_t limit) {
    state = state * 6364136223846793005U + 1442695040888963407U;
    return (int64_t)(state >> 33) % limit;
}

static bool one_in(int n) {
    return below(n) == 0;
}

static void choose_shape(void) {
    static const int64_t LIMITS[] = {2, 4, 4, 9, 40, 80, 300, 1200, 20000};
    do {
        rank = (int)below(RANK + 1);
        elements = 1;
        for (int d = 0; d < rank; d++) {
            shape[d] = 1 + below(LIMITS[below(9)]);
            elements = elements > MAX_ELEMENTS ? elements : elements * shape[d];
        }
    } while (elements > MAX_ELEMENTS);
}

static void measure(Tensor *t) {
    t->low = 0;
    t->high = t->size;
    for (int d = 0; d < t->rank; d++)
        *(t->strides[d] < 0 ? &t->low : &t->high) += t->strides[d] * (t->shape[d] - 1);
}

// A packed layout, at times permuted, stepped, padded to odd bytes or reversed.
static void choose_strides(Tensor *t, bool is_input) {
    int order[RANK];
    bool permuted = one_in(3), plain = one_in(2);
    for (int d = 0; d < t->rank; d++) {
        int other = permuted ? (int)below(d + 1) : d;
        order[d] = d;
        order[d] = order[other];
        order[other] = d;
    }
    int64_t step = t->size;
    for (int i = t->rank; i-- > 0;) {
        int d = order[i];
        if (!plain && one_in(3))
            step = one_in(2) ? step * 2 : step + below(9);
        t->strides[d] = !plain && one_in(4) ? -step : step;
        if (is_input && !plain && one_in(8))
            t->strides[d] = below(3) * t->size; // broadcast by its stride, or a sliding window
        else
            step *= t->shape[d];
    }
}

static void choose_tensor(Tensor *t, int size, bool is_input) {
    do {
        bool broadcast = is_input && one_in(2);
        *t = (Tensor){.rank = broadcast && one_in(2) ? (int)below(rank + 1) : rank, .size = size};
        for (int d = 0; d < t->rank; d++)
            t->shape[d] = broadcast && one_in(2) ? 1 : shape[rank - t->rank + d];
        choose_strides(t, is_input);
        measure(t);
    } while (t->high - t->low > REGION / 2);
    t->region = (int)(t - tensors);
    t->offset = one_in(2) ? -t->low : REGION - t->high;
}

// Moves an input onto an output: to the same place, near it, or near it with other strides.
static void overlap(Tensor *input, const Tensor *output) {
    Tensor moved = one_in(3) ? *input : *output;
    moved.size = input->size;
    moved.region = output->region;
    moved.offset = output->offset + (one_in(2) ? 0 : one_in(2) ? moved.size : below(41) - 20);
    measure(&moved);
    if (moved.offset + moved.low >= 0 && moved.offset + moved.high <= REGION)
        *input = moved;
}

static int64_t offset_of(const Tensor *t, int64_t index) {
    int64_t offset = t->offset;
    for (int d = t->rank, back = rank; d-- > 0; index /= shape[back])
        offset += index % shape[--back] % t->shape[d] * t->strides[d];
    return offset;
}

// Fills what the tensors span, and a margin, with random bytes other than the poison.
static void fill_regions(int count) {
    for (int r = 0; r < count; r++) {
        int64_t first = REGION, end = 0;
        for (const Tensor *t = tensors; t < tensors + count; t++) {
            if (t->region == r && t->offset + t->low - 64 < first)
                first = t->offset + t->low - 64;
            if (t->region == r && t->offset + t->high + 64 > end)
                end = t->offset + t->high + 64;
        }
        used[r][0] = first < 0 ? 0 : first;
        used[r][1] = end > REGION ? REGION : end > first ? end : first;
        for (int64_t at = used[r][0]; at < used[r][1]; at++)
            regions[r][at] = expected[r][at] = (char)below(MOCK_POISON);
    }
}

// Writes the outputs into `expected`, unless an element fails. Returns the first that does, or -1.
static int64_t run_model(uint64_t param) {
    for (int64_t i = 0; mock.kernel.fails_per_element && i < elements; i++)
        if ((uint8_t)regions[tensors[0].region][offset_of(tensors, i)] == MOCK_POISON)
            return i;
    for (int64_t i = 0; i < elements; i++) {
        uint64_t inputs[TENSORS] = {0};
        const Tensor *t = tensors;
        for (int k = 0; k < mock.inputs; k++, t++)
            memcpy(&inputs[k], regions[t->region] + offset_of(t, i), t->size);
        for (int o = 0; o < mock.outputs; o++, t++) {
            uint64_t bits = mock_result(inputs, param, o);
            memcpy(expected[t->region] + offset_of(t, i), &bits, t->size);
        }
    }
    return -1;
}

static const char *compare(int64_t failing) {
    for (int r = 0; failing < 0 && r < mock.inputs + mock.outputs; r++)
        if (memcmp(regions[r] + used[r][0], expected[r] + used[r][0], used[r][1] - used[r][0]) != 0)
            return "memory differs from the model's";
    for (const Tensor *t = tensors; failing >= 0 && t < tensors + mock.inputs; t++) {
        for (int64_t i = 0; i < elements; i++) {
            int64_t at = offset_of(t, i);
            if (memcmp(regions[t->region] + at, expected[t->region] + at, t->size) != 0)
                return "a failed call changed an input";
        }
    }
    return NULL;
}

static void choose_kernel(void) {
    ew_kernel *kernel = make_mock((int)below(5), 1 + one_in(4) + one_in(8), EW_U8);
    ew_dtype common = EW_U8 + below(4);
    for (int k = 0; k < kernel->signature.argument_count; k++)
        if (k != mock.inputs)
            mock.arguments[k].dtype = one_in(4) ? EW_U8 + below(4) : common;
    kernel->cost = one_in(2) ? 5 : 100000; // a high cost brings in threads and stages
    kernel->fails_per_element = mock.inputs > 0 && one_in(3);
    if (mock.inputs > 1 && !kernel->fails_per_element && one_in(2))
        kernel->staging = mock_staging;
}

// Returns what went wrong, or NULL.
static const char *run_case(void) {
    choose_shape();
    choose_kernel();
    int count = mock.inputs + mock.outputs;
    uint64_t param = below(256);
    ew_view views[TENSORS + 1];
    views[mock.inputs] = (ew_view){.data = &param, .dtype = EW_U64};
    for (int i = count; i-- > 0;) {
        Tensor *t = &tensors[i];
        int k = i + (i >= mock.inputs);
        choose_tensor(t, (int)ew_dtype_size(mock.arguments[k].dtype), i < mock.inputs);
        if (i < mock.inputs && one_in(5))
            overlap(t, &tensors[mock.inputs + below(mock.outputs)]);
        views[k] = (ew_view){regions[t->region] + t->offset, mock.arguments[k].dtype, t->rank,
                             t->shape, t->strides};
    }
    fill_regions(count);
    for (int64_t left = mock.kernel.fails_per_element ? below(3) : 0; left > 0; left--) {
        int64_t at = offset_of(tensors, below(elements));
        regions[tensors[0].region][at] = expected[tensors[0].region][at] = (char)MOCK_POISON;
    }
    int64_t failing = run_model(param);

    ew_call_options options = {.threads = (int)below(4)};
    ew_error error = {.index = -1};
    bool odd = one_in(2);
    set_odd_fp_mode(odd);
    ew_status status = ew_call(&mock.kernel, views, count + 1, &options, &error);
    if (mock.wrong_mode || in_default_fp_mode() == odd)
        return "the floating-point mode was wrong during or after the call";
    if (status != (failing < 0 ? EW_OK : EW_ERROR_OVERFLOW) || error.index != failing)
        return "the status or the failing index is wrong";
    return compare(failing);
}

int main(int argc, char **argv) {
    long cases = argc > 1 ? atol(argv[1]) : 1000, first = argc > 2 ? atol(argv[2]) : 0;
    int page = getpagesize();
    for (int r = 0; r < TENSORS; r++) {
        char *guarded =
            mmap(NULL, REGION + 2 * page, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        regions[r] = guarded + page;
        expected[r] = malloc(REGION);
        if (!expected[r] || mprotect(regions[r], REGION, PROT_READ | PROT_WRITE) != 0)
            return 2;
    }
    for (long seed = first; seed < first + cases; seed++) {
        state = seed * 0x9e3779b97f4a7c15U;
        const char *fault = run_case();
        if (fault) {
            printf("seed %ld: %s\n", seed, fault);
            return 1;
        }
    }
    return 0;
}
