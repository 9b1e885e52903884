// Times the packed tensor call by size: its overhead, what threads gain, and its bandwidth.
// Usage: bench_sizes [overhead|threads|bandwidth]
#include <ew/ew.h>

#include <immintrin.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

enum { LARGEST = 1 << 27, PAST_CACHE = 1 << 26 };

// One thing to time: a kernel from `input` to `output`, or a copy.
typedef struct {
    const char *name;
    void (*copy)(int64_t n);
    const ew_kernel *kernel;
    int threads;
    double best; // ns for one call
} Entry;

static float *input, *output;

static ew_kernel *compile(const char *expression) {
    ew_module *module = NULL;
    ew_kernel *kernel = NULL;
    ew_error error;
    if (ew_parse_expression(expression, NULL, 0, &module, &error) != EW_OK ||
        ew_compile(module, NULL, NULL, &kernel, &error) != EW_OK) {
        fprintf(stderr, "%s\n", error.message);
        exit(1);
    }
    ew_module_free(module);
    return kernel;
}

static double now_ns(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec * 1e9 + (double)now.tv_nsec;
}

static double time_calls(const Entry *entry, int64_t n, int64_t calls) {
    ew_view views[] = {{input, EW_F32, 1, &n, NULL}, {output, EW_F32, 1, &n, NULL}};
    ew_call_options options = {.threads = entry->threads};
    double start = now_ns();
    for (int64_t i = 0; i < calls; i++) {
        if (entry->copy)
            entry->copy(n);
        else if (ew_call(entry->kernel, views, 2, &options, NULL) != EW_OK)
            abort();
    }
    return (now_ns() - start) / (double)calls;
}

// The entries take turns. With `idle`, each call follows a pause, in which workers fall asleep.
static void race(Entry *entries, int count, int64_t n, bool idle) {
    for (int i = 0; i < count; i++)
        entries[i].best = INFINITY;
    double end = now_ns() + 40e6;
    for (int round = 0; round < 4 || now_ns() < end; round++) {
        for (int i = 0; i < count; i++) {
            if (idle)
                usleep(200);
            else if (n < PAST_CACHE)
                time_calls(&entries[i], n, 1); // the one before may have emptied the cache
            int64_t calls = idle ? 1 : 1 + (1 << 21) / (n + 1000);
            entries[i].best = fmin(entries[i].best, time_calls(&entries[i], n, calls));
        }
    }
}

static void overhead(void) {
    Entry entries[] = {{.name = "x + x", .kernel = compile("x + x")},
                       {.name = "tanh(x)", .kernel = compile("tanh(x)")}};
    race(entries, 2, 16, false);
    for (int i = 0; i < 2; i++)
        printf("%-8s on 16 elements: %.1f ns\n", entries[i].name, entries[i].best);
}

static void threads(void) {
    const ew_kernel *kernels[] = {compile("x + x"), compile("tanh(x)"),
                                  compile("sin(exp(tanh(x))) + log(cos(x) + 2)")};
    printf("\nSpeed of the default over one thread, back to back (and after a pause)\n");
    printf("elements         x + x       tanh(x)  five functions\n");
    for (int power = 0; (1 << power) <= LARGEST; power += power < 12 ? 4 : power < 21 ? 1 : 3) {
        printf("2^%-6d", power);
        for (int k = 0; k < 3; k++) {
            Entry pair[] = {{.kernel = kernels[k], .threads = 1}, {.kernel = kernels[k]}};
            race(pair, 2, 1 << power, false);
            printf("   %.2f", pair[0].best / pair[1].best);
            if (power < 12 || power > 21) {
                printf("       ");
                continue;
            }
            race(pair, 2, 1 << power, true);
            printf(" (%.2f)", pair[0].best / pair[1].best);
        }
        printf("\n");
    }
}

static void library_copy(int64_t n) {
    memcpy(output, input, n * sizeof *input);
}

// The addition of zero keeps the compiler from calling memcpy.
static void cached_copy(int64_t n) {
    const float *restrict from = input;
    float *restrict to = output;
    for (int64_t i = 0; i < n; i++)
        to[i] = from[i] + 0.0F;
}

static void streaming_copy(int64_t n) {
    const float *from = input;
    float *to = output;
#ifdef __AVX512F__
    for (int64_t i = 0; i < n; i += 16)
        _mm512_stream_ps(to + i, _mm512_load_ps(from + i));
#else
    for (int64_t i = 0; i < n; i += 8)
        _mm256_stream_ps(to + i, _mm256_load_ps(from + i));
#endif
    _mm_sfence();
}

static void bandwidth(void) {
    Entry entries[] = {{.name = "ew", .kernel = compile("x + x"), .threads = 1},
                       {.name = "memcpy", .copy = library_copy},
                       {.name = "stores", .copy = cached_copy},
                       {.name = "streaming", .copy = streaming_copy}};
    printf("\nGB/s read and written on one thread, and ew's share of the best copy\n");
    for (int64_t n = PAST_CACHE / 32; n <= PAST_CACHE; n *= 2) {
        race(entries, 4, n, false);
        double best_copy = INFINITY;
        printf("2 x %3d MiB:", (int)(n * sizeof *input >> 20));
        for (int i = 0; i < 4; i++) {
            printf("  %s %5.1f", entries[i].name, 2.0 * sizeof *input * n / entries[i].best);
            best_copy = i > 0 ? fmin(best_copy, entries[i].best) : best_copy;
        }
        printf("  %3.0f%%\n", 100 * best_copy / entries[0].best);
    }
}

int main(int argc, char **argv) {
    input = aligned_alloc(4096, LARGEST * sizeof *input);
    output = aligned_alloc(4096, LARGEST * sizeof *output);
    if (!input || !output)
        return 1;
    for (int i = 0; i < LARGEST; i++)
        input[i] = output[i] = (float)(i % 1024) / 256 - 2;
    if (argc < 2 || strcmp(argv[1], "overhead") == 0)
        overhead();
    if (argc < 2 || strcmp(argv[1], "threads") == 0)
        threads();
    if (argc < 2 || strcmp(argv[1], "bandwidth") == 0)
        bandwidth();
    return 0;
}
