// Runs compiler work on a thread of its own, and gives it memory from an arena.
#include "base/context.h"

#include <fenv.h>
#include <locale.h>
#include <pthread.h>
#include <signal.h>
#include <stdalign.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { STACK_SIZE = 64 << 20, CHUNK_SIZE = 64 << 10, FIRST_CAPACITY = 4 };

// AddressSanitizer sees an overrun only of a block of its own. GCC and Clang announce it
// differently.
#ifndef __has_feature
#define __has_feature(name) 0
#endif
#if defined(__SANITIZE_ADDRESS__) || __has_feature(address_sanitizer)
enum { SEPARATE_BLOCKS = true };
#else
enum { SEPARATE_BLOCKS = false };
#endif

struct Chunk {
    struct Chunk *next;
    max_align_t bytes[];
};

// Apart from its caller, so that the context is not a local of the function that calls setjmp.
static void run_until_exit(Work *work, Context *context, void *closure) {
    if (setjmp(context->exit) == 0)
        work(context, closure);
}

ew_status run_here(Work *work, void *closure, Arena *keep, ew_error *error) {
    Context context = {0};
    run_until_exit(work, &context, closure);
    ew_status status = context.error.status;
    if (status == EW_OK && keep)
        *keep = context.arena;
    else
        arena_free(&context.arena);
    if (status != EW_OK && error)
        *error = context.error;
    return status;
}

typedef struct {
    Work *work;
    void *closure;
    Arena *keep;
    ew_error *error;
    locale_t locale;
    ew_status status;
} Job;

static void *run_job(void *argument) {
    Job *job = argument;
    fesetenv(FE_DFL_ENV);
    uselocale(job->locale);
    job->status = run_here(job->work, job->closure, job->keep, job->error);
    uselocale(LC_GLOBAL_LOCALE);
    return NULL;
}

// The host's signals stay with the host's threads, and cancelling the caller waits for the job.
static bool run_on_thread(Job *job) {
    pthread_attr_t attributes;
    if (pthread_attr_init(&attributes) != 0)
        return false;
    pthread_attr_setstacksize(&attributes, STACK_SIZE);
    int cancel_state;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
    sigset_t blocked, before;
    sigfillset(&blocked);
    sigdelset(&blocked, SIGSEGV);
    pthread_sigmask(SIG_BLOCK, &blocked, &before);
    pthread_t thread;
    bool started = pthread_create(&thread, &attributes, run_job, job) == 0;
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    if (started)
        pthread_join(thread, NULL);
    pthread_setcancelstate(cancel_state, NULL);
    pthread_attr_destroy(&attributes);
    return started;
}

ew_status run_guarded(Work *work, void *closure, Arena *keep, ew_error *error) {
    Job job = {work, closure, keep, error, .locale = newlocale(LC_ALL_MASK, "C", NULL)};
    if (!job.locale)
        return report(error, EW_ERROR_MEMORY, "out of memory");
    bool ran = run_on_thread(&job);
    freelocale(job.locale);
    return ran ? job.status : report(error, EW_ERROR_MEMORY, "cannot start the compiler's thread");
}

void arena_free(Arena *arena) {
    struct Chunk *chunk = arena->chunks;
    *arena = (Arena){0}; // first, since the arena may live in one of its own chunks
    while (chunk) {
        struct Chunk *next = chunk->next;
        free(chunk);
        chunk = next;
    }
}

static char *add_chunk(Context *context, size_t size) {
    struct Chunk *chunk = calloc(1, sizeof *chunk + size);
    if (!chunk)
        fail_for_memory(context);
    chunk->next = context->arena.chunks;
    context->arena.chunks = chunk;
    return (char *)chunk->bytes;
}

void *allocate(Context *context, size_t size) {
    Arena *arena = &context->arena;
    if (size > PTRDIFF_MAX)
        fail_for_memory(context);
    if (size > CHUNK_SIZE / 4 || SEPARATE_BLOCKS)
        return add_chunk(context, size);
    size = (size + alignof(max_align_t) - 1) & ~(alignof(max_align_t) - 1);
    if (!arena->next || size > (size_t)(arena->end - arena->next)) {
        arena->next = add_chunk(context, CHUNK_SIZE);
        arena->end = arena->next + CHUNK_SIZE;
    }
    char *bytes = arena->next;
    arena->next += size;
    return bytes;
}

// The capacity is not stored: it is the count rounded up to a power of two.
void *grow(Context *context, void *array, int count, size_t size) {
    if (!array)
        return allocate(context, FIRST_CAPACITY * size);
    if (count < FIRST_CAPACITY || (count & (count - 1)) != 0)
        return array;
    return memcpy(allocate(context, 2 * (size_t)count * size), array, count * size);
}

char *copy_text(Context *context, const char *text, size_t length) {
    char *copy = allocate(context, length + 1);
    return length ? memcpy(copy, text, length) : copy;
}

char *format_list(Context *context, const char *pattern, va_list arguments) {
    va_list again;
    va_copy(again, arguments);
    int length = vsnprintf(NULL, 0, pattern, again);
    va_end(again);
    if (length < 0)
        fail_for_memory(context);
    char *text = allocate(context, (size_t)length + 1);
    vsnprintf(text, (size_t)length + 1, pattern, arguments);
    return text;
}

char *format(Context *context, const char *pattern, ...) {
    va_list arguments;
    va_start(arguments, pattern);
    char *text = format_list(context, pattern, arguments);
    va_end(arguments);
    return text;
}
